//! irvet's properties for proptest and cargo-fuzz.
//!
//! ```
//! use irvet::ir::{Flags, Module};
//! use irvet::testing::{check_pass, config, modules};
//!
//! /// The pass under test: dropping `nsw` and `nuw` only makes a module more defined.
//! fn drop_wrap_flags(module: &mut Module) {
//!     for function in module.bodies().map(|(id, _)| id).collect::<Vec<_>>() {
//!         for (_, inst) in module.body_mut(function).insts_mut() {
//!             inst.flags -= Flags::NSW | Flags::NUW;
//!         }
//!     }
//! }
//!
//! proptest::proptest!(config(), |(case in modules())| {
//!     check_pass(&case, drop_wrap_flags)?;
//! });
//! ```

use std::fmt;

use irvet_ir::Module;
use proptest::prelude::Rng;
use proptest::strategy::{NewTree, Strategy, ValueTree};
use proptest::test_runner::{Config, TestCaseError, TestCaseResult, TestRunner};

use crate::report::{diff, text};
use crate::subject::Closure;
use crate::{Finding, Generator, Tester, Trial};

/// A generated module, and the seed of the inputs that it is run on. It prints as IR.
#[derive(Clone)]
pub struct Case {
    pub module: Module,
    pub seed: u64,
}

impl fmt::Debug for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{:#}", self.module)
    }
}

/// proptest's defaults, with enough steps to shrink a module to the end.
pub fn config() -> Config {
    Config { max_shrink_iters: 100_000, ..Config::default() }
}

/// Valid modules for interprocedural passes. Any [`Generator`] is a strategy like this one.
pub fn modules() -> Generator {
    Generator::default()
}

/// Fails if `pass` panics, breaks the module, or changes what it does.
pub fn check_pass(case: &Case, mut pass: impl FnMut(&mut Module)) -> TestCaseResult {
    let outcome = Closure(&mut pass).run(&case.module);
    let mut tester = Tester::new(Box::new(Closure(|_: &mut Module| ())));
    tester.oracle.seed = case.seed;
    let faults = crate::property::refinement::judge(&mut tester, &case.module, outcome).faults;
    faults.first().map_or(Ok(()), |fault| Err(failure(&mut tester, case, fault)))
}

/// Fails if the case fails `trial` with the tester's subject.
pub fn check(tester: &mut Tester, trial: &Trial, case: &Case) -> TestCaseResult {
    tester.oracle.seed = case.seed;
    let faults = tester.examine(trial, &case.module)?.faults;
    faults.first().map_or(Ok(()), |fault| Err(failure(tester, case, fault)))
}

fn failure(tester: &mut Tester, case: &Case, fault: &crate::Fault) -> TestCaseError {
    let finding = Finding::describe(&mut tester.checker, &case.module, fault);
    let changes = finding.target.as_ref().map(|target| diff::unified(&finding.source, target));
    TestCaseError::fail(text::finding(&finding) + &changes.unwrap_or_default())
}

/// A case depends only on the runner's seed, so proptest's own files persist a failure.
impl Strategy for Generator {
    type Tree = Shrinker;
    type Value = Case;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let seed = runner.rng().next_u64();
        let module = self.module(&self.case_bytes(seed, 0));
        Ok(Shrinker {
            failing: module,
            seed,
            on_trial: None,
            rest: Box::new(std::iter::empty()),
            rejected: 0,
            skipped: 0,
        })
    }
}

/// Shrinks a [`Case`] with irvet's reducer, so each step is a valid, smaller module.
pub struct Shrinker {
    failing: Module,
    seed: u64,
    on_trial: Option<Module>,
    /// The candidates of `failing` that are still to be tried.
    rest: Box<dyn Iterator<Item = Module>>,
    /// How many candidates lie before `on_trial`.
    rejected: usize,
    /// How many of those were passed over, as their like had just failed on a larger module.
    skipped: usize,
}

impl Shrinker {
    fn restart(&mut self, skipped: usize) -> bool {
        self.rest = Box::new(irvet_reduce::candidates(&self.failing).skip(skipped));
        (self.rejected, self.skipped) = (skipped, skipped);
        self.advance()
    }

    fn advance(&mut self) -> bool {
        self.on_trial = self.rest.next();
        self.on_trial.is_some() || (self.skipped > 0 && self.restart(0))
    }
}

impl ValueTree for Shrinker {
    type Value = Case;

    fn current(&self) -> Case {
        Case { module: self.on_trial.as_ref().unwrap_or(&self.failing).clone(), seed: self.seed }
    }

    fn simplify(&mut self) -> bool {
        if let Some(smaller) = self.on_trial.take() {
            self.failing = smaller;
        }
        self.restart(self.rejected)
    }

    fn complicate(&mut self) -> bool {
        self.rejected += 1;
        self.on_trial.is_some() && self.advance()
    }
}
