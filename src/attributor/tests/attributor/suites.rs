//! LLVM's own regression tests and the known faults of its passes, as inputs.

use irvet_attributor::{Feature, Options, run};
use irvet_testing::{ir_files, llvm_reads, outside};

/// The output must be valid with every feature on and with each rewrite alone, and the same in
/// every run.
#[test]
fn llvms_tests_stay_valid() {
    let mut count = 0;
    for path in ["Attributor", "FunctionAttrs"]
        .iter()
        .flat_map(|suite| ir_files(outside(&format!("llvm/Transforms/{suite}"))))
    {
        let Ok(source) = irvet_ir::read(std::fs::read(&path).unwrap()) else { continue };
        let optimize = |options: &Options| {
            let mut module = source.clone();
            run(&mut module, options);
            irvet_ir::verify(&module)
                .unwrap_or_else(|error| panic!("{}: {options:?}: {error}", path.display()));
            module
        };
        for &feature in Feature::ALL.iter().filter(|feature| feature.is_rewrite()) {
            optimize(&Options::only(feature));
        }
        let output = optimize(&Options::default()).to_string();
        assert_eq!(output, optimize(&Options::default()).to_string(), "{}", path.display());
        if let Err(error) = llvm_reads(output) {
            assert!(llvm_reads(source.to_string()).is_err(), "{}: {error}", path.display());
        }
        count += 1;
    }
    assert!(count > 90, "only {count} files were read");
}
