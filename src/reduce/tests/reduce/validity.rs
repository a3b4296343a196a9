//! Every step of every reduction gives valid IR.

use std::fs;
use std::path::Path;

use irvet_ir::Module;
use irvet_reduce::{Step, steps};
use irvet_testing::{in_workspace, ir_files, outside};

use crate::{case_files, read};

/// How many steps of each reduction are taken from one module.
const SAMPLE: usize = 40;

/// What is wrong with the first invalid step from `module`.
fn first_invalid(path: &Path, module: &Module) -> Option<String> {
    let steps: Vec<Step> = steps(module).collect();
    let runs = steps.chunk_by(|a, b| a.reduction() == b.reduction());
    runs.flat_map(|run| run.iter().step_by(run.len().div_ceil(SAMPLE))).find_map(|step| {
        let candidate = step.take();
        let error = irvet_ir::verify(&candidate)
            .and_then(|()| irvet_ir::read(candidate.to_string()))
            .err()?;
        Some(format!("{}: {}: {error}", path.display(), step.reduction()))
    })
}

#[test]
fn steps_from_the_cases_are_valid() {
    let delicate = ir_files(in_workspace("src/reduce/tests/reduce/delicate"));
    for path in case_files().into_iter().chain(delicate) {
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
