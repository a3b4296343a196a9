//! Every step of every reduction gives valid IR.

use std::fs;
use std::path::Path;

use irvet_ir::Module;
use irvet_reduce::steps;
use irvet_testing::{ir_files, outside};

use crate::{case_files, read};

/// What is wrong with the first invalid step from `module`.
fn first_invalid(path: &Path, module: &Module) -> Option<String> {
    steps(module).find_map(|step| {
        let error = irvet_ir::verify(&step.module)
            .and_then(|()| irvet_ir::read(step.module.to_string()))
            .err()?;
        Some(format!("{}: {}: {error}", path.display(), step.reduction))
    })
}

#[test]
fn steps_from_the_cases_are_valid() {
    for path in case_files() {
        assert_eq!(first_invalid(&path, &read(&fs::read_to_string(&path).unwrap())), None);
    }
}

#[test]
fn steps_from_llvms_tests_are_valid() {
    let (mut modules, mut faults) = (0, Vec::new());
    for path in ir_files(outside("llvm")) {
        if let Ok(module) = irvet_ir::read(fs::read(&path).unwrap()) {
            modules += 1;
            faults.extend(first_invalid(&path, &module));
        }
    }
    assert!(modules > 100, "only {modules} modules were read");
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
