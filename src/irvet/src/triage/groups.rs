//! Which faults are worth minimizing. A common one must not take all the time.

use std::collections::BTreeMap;

use super::is_on_undef;
use crate::Fault;

/// The faults that look alike before reduction.
#[derive(Default)]
pub(crate) struct Group {
    seen: u32,
    /// Whether the last reduction led to no new signature.
    pub(crate) is_exhausted: bool,
    pub(crate) last_signature: Option<String>,
}

impl Group {
    /// Several causes may look alike, so even an exhausted group is sampled, ever more rarely.
    pub(crate) fn is_due(&self) -> bool {
        !self.is_exhausted || (self.seen.is_power_of_two() && self.seen.ilog2().is_multiple_of(3))
    }
}

#[derive(Default)]
pub(crate) struct Groups(BTreeMap<String, Group>);

impl Groups {
    /// Counts `fault`, and gives its group.
    pub(crate) fn meet(&mut self, fault: &Fault) -> &mut Group {
        let group = self.0.entry(first_impression(fault)).or_default();
        group.seen += 1;
        group
    }
}

/// The cheap signature: what tells faults apart before they are minimized.
fn first_impression(fault: &Fault) -> String {
    let Fault::Miscompilation(wrong) = fault else { return fault.symptom() };
    match wrong.counterexample.claim {
        Some(claim) if is_on_undef(&wrong.target, &claim) => format!("undef on {}", claim.place()),
        Some(_) => fault.symptom(),
        None => format!("{} {}", fault.symptom(), wrong.counterexample.kind),
    }
}
