//! What a rule of refinement can be asked about one pair of modules.

use crate::{Counterexample, Explanation, Options, Report, Witness};

/// Hears, before each function, how many have been checked and how many there are.
pub(crate) type Progress<'a> = &'a dyn Fn(usize, usize);

/// The methods are those of [`Checker`](crate::Checker), which picks the oracle.
pub(crate) trait Oracle {
    fn check(&self, options: &Options, progress: Progress) -> Report;

    fn recheck(&self, witness: &Witness) -> Option<Counterexample>;

    /// `None` if the fault does not show again.
    fn explain(&self, found: &Counterexample) -> Option<Explanation>;
}
