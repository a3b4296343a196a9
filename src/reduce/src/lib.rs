//! Makes a module small while a [`Test`] still finds it interesting.
//!
//! A *reduction* is one kind of edit, and a *site* is one place where it can be made. Reductions
//! only propose. The search decides which sites to try together, and owns the best module, the
//! order of [`Size`] and the verdicts.
//!
//! - Each candidate is valid IR, and is smaller than the best module so far.
//! - The result depends on the input and the verdicts alone, not on how many tests run at once.
//! - Unless a budget ran out, reducing the result again changes nothing.
//!
//! ```
//! use irvet_ir::Module;
//!
//! let input = irvet_ir::read(
//!     "define i32 @ratio(i32 %a, i32 %b) {
//!        %sum = add i32 %a, %b
//!        %ratio = udiv i32 %sum, %b
//!        %twice = shl i32 %ratio, 1
//!        ret i32 %twice
//!      }",
//! )?;
//! let mut divides = |candidate: &Module| candidate.to_string().contains("= udiv");
//! let reduced = irvet_reduce::reduce(input, &mut divides, &Default::default());
//! assert_eq!(reduced.module.inst_count(), 2);
//! # Ok::<(), irvet_ir::Diagnostic>(())
//! ```

mod edit;
mod mend;
mod nodes;
mod passes;
mod reductions;
mod references;
mod rules;
mod search;
mod signatures;
mod sites;
mod size;
mod stand_ins;
mod steps;
mod undefined;

use std::time::Duration;

use irvet_ir::{Diagnostic, Module};

pub use passes::{Passes, UnknownPass};
pub use search::reduce;
pub use size::Size;
pub use steps::{Step, candidates, steps};

/// Says which modules are interesting. Every `FnMut(&Module) -> bool` is one.
pub trait Test {
    fn is_interesting(&mut self, candidate: &Module) -> bool;

    /// Receives each new best module at once.
    fn improved(&mut self, best: &Module) {
        let _ = best;
    }

    /// Hears of each verdict that the search uses.
    fn judged(&mut self, attempt: Attempt, is_interesting: bool) {
        let _ = (attempt, is_interesting);
    }

    /// How many candidates [`Test::first_interesting`] would like to have at a time.
    fn jobs(&self) -> usize {
        1
    }

    /// The index of the first interesting candidate. Those after it need no verdict.
    fn first_interesting(&mut self, candidates: &[Module]) -> Option<usize> {
        candidates.iter().position(|candidate| self.is_interesting(candidate))
    }

    /// What an optimizer makes of `module`, if there is one at hand. This is `ir-passes`.
    fn optimized(&mut self, module: &Module) -> Option<Module> {
        let _ = module;
        None
    }

    /// Whether the search is to end now, with the best module so far.
    fn should_stop(&self) -> bool {
        false
    }
}

impl<F: FnMut(&Module) -> bool> Test for F {
    fn is_interesting(&mut self, candidate: &Module) -> bool {
        self(candidate)
    }
}

/// How a candidate was made.
#[derive(Clone, Copy, Debug)]
pub struct Attempt {
    /// The reduction of its first site.
    pub reduction: &'static str,
    pub sites: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub budget: Budget,
    pub passes: Passes,
    /// How often each site may be tried. Without a limit, the search ends at a fixed point.
    pub max_rounds: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Budget {
    pub tests: Option<u64>,
    pub time: Option<Duration>,
}

#[derive(Clone, Debug)]
pub struct Reduced {
    pub module: Module,
    /// The verdicts that the search used. Tests that ran ahead in vain are not counted.
    pub tests: u64,
    /// Whether the search reached its fixed point.
    pub is_minimal: bool,
    /// The candidates that the verifier kept from the test. Each is a fault of a reduction.
    pub invalid: Vec<(Attempt, Diagnostic)>,
}
