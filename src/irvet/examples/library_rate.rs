//! `library_rate SIZE CASES` prints how many generated modules a second go through irvet's
//! Attributor and the oracle, by each of the library's two ways in.

use std::error::Error;
use std::time::Instant;

use irvet::testing::{check_pass, config, modules};
use irvet::{FuzzTarget, Generator};
use proptest::test_runner::{Config, TestRunner};

fn main() -> Result<(), Box<dyn Error>> {
    let numbers: Vec<u32> =
        std::env::args().skip(1).map(|it| it.parse()).collect::<Result<_, _>>()?;
    let [size, cases] = numbers[..] else { return Err("usage: library_rate SIZE CASES".into()) };
    let generator = Generator { size: Some(size), ..modules() };
    let rate = |start: Instant| f64::from(cases) / start.elapsed().as_secs_f64();

    let (start, options) = (Instant::now(), irvet_attributor::Options::default());
    let mut runner = TestRunner::new(Config { cases, failure_persistence: None, ..config() });
    let pass = |module: &mut _| _ = irvet_attributor::run(module, &options);
    runner.run(&generator, |case| check_pass(&case, pass)).map_err(|why| why.to_string())?;
    println!("proptest, size {size}: {:.0} cases a second", rate(start));

    let start = Instant::now();
    (0..cases.into()).for_each(|index| FuzzTarget::Attributor.run(&generator.case_bytes(1, index)));
    println!("fuzz target: {:.0} inputs a second", rate(start));
    Ok(())
}
