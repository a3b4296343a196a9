//! Makes the witness of a counterexample as plain as it can be.

use super::{Duel, Variation};
use crate::{Counterexample, Witness};

/// The most runs that shrinking a witness takes.
const MAX_SHRINKS: usize = 600;

impl Duel<'_> {
    /// Sets to zero, or else lowers, each choice on which the fault does not depend.
    pub(crate) fn shrink(&mut self, found: Counterexample) -> Counterexample {
        // The caller may have blamed another claim than the one that a run shows.
        let Some(mut best) = self.counterexample(&found.witness) else { return found };
        let (cause, mut budget) = (best.cause(), MAX_SHRINKS);
        let mut attempt = |duel: &mut Self, best: &mut Counterexample, witness: Witness| {
            budget = budget.saturating_sub(1);
            let next = (budget > 0).then(|| duel.counterexample(&witness)).flatten();
            next.filter(|next| next.cause() == cause && next.class <= best.class)
                .map(|next| *best = next)
                .is_some()
        };
        self.play(&best.witness, &Variation::default());
        let made: Vec<_> =
            self.choices.made.iter().copied().filter(|choice| choice.1 != 0).collect();
        let unseeded = best.witness.with_fixed(&made).seeded(None);
        if !attempt(self, &mut best, unseeded) {
            return best;
        }
        // In the order in which they were made, so that what a choice leads to goes with it.
        for &(key, _) in made.iter().chain(&made) {
            let Some(&(_, value)) = best.witness.fixed().iter().find(|choice| choice.0 == key)
            else {
                continue;
            };
            let mut witness = best.witness.clone();
            witness.release(key);
            let mut is_done = attempt(self, &mut best, witness);
            for lower in [1, value & 0xff, value & 0xffff_ffff]
                .into_iter()
                .filter(|&lower| 0 < lower && lower < value && value > 8)
            {
                let mut witness = best.witness.clone();
                witness.fix(key, lower);
                is_done = is_done || attempt(self, &mut best, witness);
            }
        }
        best
    }
}
