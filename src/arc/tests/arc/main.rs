//! Tests of the ARC optimizer.

mod cases;
mod generated;

use irvet_ir::Module;
use irvet_refine::{Checker, Options};

type Pass = fn(&mut Module) -> irvet_arc::Statistics;

const PIPELINES: [&[Pass]; 4] = [
    &[irvet_arc::optimize],
    &[irvet_arc::contract],
    &[irvet_arc::expand],
    &[irvet_arc::expand, irvet_arc::optimize, irvet_arc::contract],
];

/// Runs `passes`, and asserts that the result is valid and that the oracle finds no fault in it.
fn run_checked(
    source: &Module,
    passes: &[Pass],
    options: &Options,
) -> (Module, Vec<irvet_arc::Statistics>, bool) {
    let mut target = source.clone();
    let statistics = passes.iter().map(|pass| pass(&mut target)).collect();
    if let Err(error) = irvet_ir::verify(&target) {
        panic!("{error} in\n{target}\nfrom\n{source}");
    }
    let mut checker = Checker::new();
    let report = checker.check(source, &target, options);
    if let Some(found) = &report.counterexample {
        panic!("{}\nin\n{target}\nfrom\n{source}", checker.explain(source, &target, found));
    }
    (target, statistics, report.defined_runs > 0)
}

fn runtime_calls(module: &Module) -> usize {
    module.bodies().map(|(id, _)| irvet_arc::runtime_calls(module, id)).sum()
}
