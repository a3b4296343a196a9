//! Whatever the bytes and features, the module is valid.

use arbitrary::Unstructured;
use irvet_generate::{Config, Feature, Features, generate};
use irvet_ir::Dialect;
use irvet_testing::run_tool;

use crate::{assert_valid, case, random_bytes};

#[test]
fn swarm_cases_verify_and_have_the_size_asked_for() {
    const CASES: u64 = 20_000;
    let mut instructions = 0;
    for seed in 0..CASES {
        let module = case(seed, if seed % 5 == 0 { Dialect::LLVM_19 } else { Dialect::LLVM_22 });
        assert_valid(&module, format_args!("seed {seed}"));
        instructions += module.inst_count() as u64;
    }
    let mean = instructions / CASES;
    assert!((50..60).contains(&mean), "{mean} instructions on average");
}

#[test]
fn each_feature_works_alone_and_can_be_left_out() {
    for &feature in Feature::ALL {
        let alone = Features::from_iter([feature]);
        let arc = Features::from_iter([Feature::Arc]);
        let others = Features::all() - alone;
        for features in [alone, others - arc, alone | arc, others | arc] {
            for seed in 0..30 {
                let config = Config { features, ..Config::default() };
                let module = generate(&mut Unstructured::new(&random_bytes(seed)), &config);
                assert_valid(&module, format_args!("seed {seed} with {features}"));
            }
        }
    }
}

#[test]
fn short_and_uniform_bytes_give_a_module() {
    let config = Config {
        features: Features::all() - Features::from_iter([Feature::Arc]),
        ..Config::default()
    };
    let uniform = (0..=255).map(|byte| vec![byte; config.bytes_wanted()]);
    let short = (0..500).map(|len| random_bytes(len)[..len as usize].to_vec());
    for bytes in uniform.chain(short) {
        let module = generate(&mut Unstructured::new(&bytes), &config);
        assert_valid(&module, format_args!("{} bytes from {:?}", bytes.len(), bytes.first()));
        assert!((1..2000).contains(&module.inst_count()), "{module}");
    }
}

#[test]
fn equal_bytes_give_equal_modules() {
    for seed in 0..100 {
        assert_eq!(
            case(seed, Dialect::LLVM_22).to_string(),
            case(seed, Dialect::LLVM_22).to_string()
        );
    }
}

#[test]
fn llvm_accepts_each_dialect() {
    for dialect in [Dialect::LLVM_19, Dialect::LLVM_22] {
        for seed in 0..100 {
            let text = case(seed, dialect).to_string();
            let tool = format!("llvm-as-{dialect}");
            if let Err(error) = run_tool(&tool, &["--disable-output"], &text) {
                panic!("{tool} rejects seed {seed}: {error}\n{text}");
            }
        }
    }
}
