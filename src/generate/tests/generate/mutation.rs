//! Mutants are valid and differ from their originals.

use arbitrary::Unstructured;
use irvet_generate::{Config, mutate};
use irvet_ir::{Dialect, Module};
use irvet_testing::{ir_files, llvm_reads, outside};

use crate::{assert_valid, case, random_bytes};

fn mutant(module: &Module, seed: u64) -> Module {
    mutate(module, &mut Unstructured::new(&random_bytes(seed)), &Config::default())
}

#[test]
fn mutants_of_generated_modules_are_valid_and_new() {
    const CASES: usize = 3000;
    let changed = (0..CASES as u64).filter(|&seed| {
        let original = case(seed, Dialect::LLVM_22);
        let text = original.to_string();
        let mutant = mutant(&original, !seed);
        assert_valid(&mutant, format_args!("seed {seed}"));
        assert_eq!(original.to_string(), text, "the original must not change");
        mutant.to_string() != text
    });
    assert!(changed.count() > CASES * 98 / 100);
}

#[test]
fn mutants_of_llvms_tests_are_valid() {
    let mut tested = 0;
    for path in ir_files(outside("llvm/Transforms")) {
        let Ok(original) = irvet_ir::read(std::fs::read(&path).unwrap()) else { continue };
        let mut last = original.clone();
        for seed in 0..12 {
            last = mutant(if seed < 8 { &original } else { &last }, seed + 12 * tested);
            assert_valid(&last, format_args!("{} with seed {seed}", path.display()));
        }
        // LLVM's verifier takes far longer to start than ours to run.
        if tested % 4 == 0
            && let Err(error) = llvm_reads(last.to_string())
        {
            assert!(llvm_reads(original.to_string()).is_err(), "{}: {error}", path.display());
        }
        tested += 1;
    }
    assert!(tested > 100, "only {tested} files were read");
}

#[test]
fn a_module_without_definitions_stays_as_it_is() {
    let module = irvet_ir::read("declare void @f()").unwrap();
    assert_eq!(mutant(&module, 1).to_string(), module.to_string());
}
