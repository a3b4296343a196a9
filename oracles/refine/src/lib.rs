//! Judges whether a target module refines its source, by running both on the same inputs.
//!
//! A counterexample needs a run in which the source is certainly defined and the target is
//! certainly outside what the source permits. Every doubt makes a run inconclusive instead.
//! Finding no counterexample proves nothing. `docs/semantics.md` gives the rules.
//!
//! ```
//! use irvet_refine::{Checker, Options};
//!
//! let reader = irvet_ir::Reader::default();
//! let (source, _) = reader.read("define ptr @f(ptr %p) { ret ptr %p }")?;
//! let (target, _) = reader.read("define nonnull ptr @f(ptr %p) { ret ptr %p }")?;
//! let report = Checker::new().check(&source, &target, &Options::default());
//! assert_eq!(report.counterexample.unwrap().cause(), "nonnull on return");
//! # Ok::<(), irvet_ir::Diagnostic>(())
//! ```

mod arc;
mod checker;
mod choices;
mod claims;
mod duel;
mod graft;
mod inputs;
mod lockstep;
mod oracle;
mod pair;
mod search;
mod survey;
mod verdict;
mod vicinity;

pub use arc::{Ownership, OwnershipError};
pub use checker::{Checker, Options};
pub use choices::Witness;
pub use claims::{Claim, ClaimStatus};
pub use irvet_interp::{ClaimSite, Claimed, Limit, Location, Rule};
pub use verdict::{Class, Counterexample, Explanation, Reason, Report, Verdict};
