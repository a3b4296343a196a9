//! An interprocedural optimizer that deduces attributes and simplifies code, in the manner of
//! LLVM's Attributor.
//!
//! ```
//! let mut module = irvet_ir::read("define i8 @get(ptr %p) {\n  %v = load i8, ptr %p\n  ret i8 %v\n}")?;
//! let statistics = irvet_attributor::run(&mut module, &"only=nonnull".parse()?);
//! assert_eq!(statistics.count(irvet_attributor::Feature::NonNull), 1);
//! assert!(module.to_string().contains("ptr nonnull %p"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A run has four steps:
//!
//! 1. `program` numbers every position of the module, and finds which stores reach which loads.
//! 2. `context` finds what the instructions that are sure to run need of each value.
//! 3. `solver` takes the abstract attributes of `deduce` to their fixpoint, each as it is asked for.
//! 4. `annotate` and `rewrite` turn the answers into edits, which are applied at the end.
//!
//! Every fact is about the input, and holds in each of its runs that has no undefined behaviour.
//! Step 3 is optimistic, which is sound for facts that follow from the past of a run, by induction
//! on its length. The facts of step 2 follow from its future, and an optimistic fixpoint would let
//! them prove themselves: "`p` is not null, so the test for null is dead, so the load of `p` is
//! sure to run". That is why they are settled apart, and never from the solver's states.

mod annotate;
mod context;
mod deduce;
mod options;
mod program;
mod rewrite;
mod solver;
mod statistics;
mod strength;

use irvet_ir::Module;

pub use options::{Feature, Options, OptionsError};
pub use statistics::{Statistics, Work};
pub use strength::implies;

use self::annotate::Annotations;
use self::program::Program;
use self::rewrite::Rewrites;
use self::solver::Solver;
use self::statistics::Step;

/// Optimizes `module`, which must be valid. The result depends on nothing but the arguments.
pub fn run(module: &mut Module, options: &Options) -> Statistics {
    let mut statistics = Statistics::new(options.timed);
    // What is known of intrinsics and the C library helps, but is not written into the module.
    let mut informed = module.clone();
    for (function, attrs) in irvet_analysis::library::known_attrs(module) {
        informed.function_mut(function).attrs = attrs;
    }
    let (annotations, rewrites) = plan(&informed, options, &mut statistics);
    drop(informed);
    statistics.time_step(Step::Edits, || annotations.apply(module));
    rewrites.apply(module, &mut statistics);
    statistics
}

fn plan(
    module: &Module,
    options: &Options,
    statistics: &mut Statistics,
) -> (Annotations, Rewrites) {
    let program = statistics.time_step(Step::Positions, || Program::new(module, options));
    if program.threads.are_worthwhile() {
        return plan_side_by_side(&program, options, statistics);
    }
    let context = statistics.time_step(Step::Context, || context::explore(&program));
    let mut solver = statistics.time_step(Step::Liveness, || Solver::new(&program, Some(&context)));
    let annotations = annotate::plan(&mut solver, options, statistics);
    let rewrites = rewrite::plan(&mut solver, options, statistics);
    statistics.work += solver.work;
    (annotations, rewrites)
}

/// Liveness cannot be shared among threads, so it is settled beside the context and not after it.
/// The price is that a test for null which only the context decides then keeps both its arms.
fn plan_side_by_side(
    program: &Program,
    options: &Options,
    statistics: &mut Statistics,
) -> (Annotations, Rewrites) {
    let mut of_second = Statistics::new(options.timed);
    let (mut solver, context) = rayon::join(
        || statistics.time_step(Step::Liveness, || Solver::new(program, None)),
        || of_second.time_step(Step::Context, || context::explore(program)),
    );
    solver.learn(&context);
    let second = options.rewrites().then(|| solver.clone());
    let plans = rayon::join(
        || {
            let annotations = annotate::plan(&mut solver, options, statistics);
            statistics.work += solver.work;
            drop(solver);
            annotations
        },
        || {
            let Some(mut second) = second else { return Rewrites::default() };
            second.work = Work::default();
            let rewrites = rewrite::plan(&mut second, options, &mut of_second);
            of_second.work = second.work;
            rewrites
        },
    );
    *statistics += &of_second;
    plans
}
