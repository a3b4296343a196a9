//! The outcome of a witness, where one run does not settle it.
//!
//! A source may have several behaviours, a load may be speculative, and a look at an address may be
//! harmless. Each such doubt is decided by playing the witness again with a [`Variation`].

use irvet_interp::{ClaimSite, Claimed, Disguise, Inspection, Speculation};
use irvet_ir::{AttrKind, AttrPosition};

use super::{Duel, Mismatch, Outcome, Variation};
use crate::choices::{Key, Topic};
use crate::inputs::objects::Form;
use crate::{Class, Counterexample, Reason, Witness};

/// The most behaviours of a source that are tried before a departure counts as undecided.
const MAX_BEHAVIOURS: usize = 32;

impl Duel<'_> {
    /// Judges a witness by all the runs that it takes, and gives the one that shows the outcome.
    pub(crate) fn judge(&mut self, witness: &Witness) -> (Outcome, Variation) {
        let plain = Variation::default();
        match self.play(witness, &plain) {
            Outcome::Departed(mismatch) if self.is_speculative(witness, mismatch) => {
                (Outcome::Inconclusive(Reason::Speculation), plain)
            }
            Outcome::Departed(mismatch) if self.source.decisions() > 0 => {
                self.try_other_behaviours(witness, mismatch)
            }
            Outcome::Departed(mismatch)
                if let (None, Some(key)) = (mismatch.claim, self.world.abutting) =>
            {
                (Outcome::Departed(self.try_apart(witness, key, mismatch)), plain)
            }
            Outcome::Agreed
                if !self.target.inspections().is_empty() && self.source.decisions() == 0 =>
            {
                self.try_disguises(witness)
            }
            outcome => (outcome, plain),
        }
    }

    pub(crate) fn counterexample(&mut self, witness: &Witness) -> Option<Counterexample> {
        match self.judge(witness).0 {
            Outcome::Departed(mismatch) => Some(mismatch.found_with(witness.clone())),
            _ => None,
        }
    }

    /// Makes other runs for the sake of a question, and then the plain run of `witness` again. Its
    /// decisions, steps, choices and coverage are read from the machines later, and a repeat in
    /// these rare cases costs less than a copy of them after every run.
    fn digress<T>(&mut self, witness: &Witness, ask: impl FnOnce(&mut Self) -> T) -> T {
        let answer = ask(self);
        self.play(witness, &Variation::default());
        answer
    }

    /// Whether the target breaks a `noalias` of the source's only by a load whose value it ignores.
    /// LLVM speculates any load of dereferenceable memory, though LangRef makes no exception for it.
    fn is_speculative(&mut self, witness: &Witness, mismatch: Mismatch) -> bool {
        let (Some(claim), Some(span)) = (mismatch.claim, mismatch.span) else { return false };
        if !matches!(claim.what, Claimed::Attr(AttrPosition::Param(_), AttrKind::NoAlias))
            || self.pair.is_new(claim)
        {
            return false;
        }
        let is_harmless = |duel: &mut Self, is_inside| {
            let speculation = Some(Speculation { claim, is_inside, span });
            match duel.play(witness, &Variation { speculation, ..Variation::default() }) {
                // Another load may have been speculated as well.
                Outcome::Departed(next) => {
                    next.claim == Some(claim) && next.span.is_some_and(|next| next != span)
                }
                _ => true,
            }
        };
        self.digress(witness, |duel| is_harmless(duel, false) || is_harmless(duel, true))
    }

    /// The target has departed only if it fits none of the source's behaviours, and all are defined.
    /// The one that it follows the furthest shows best how.
    fn try_other_behaviours(&mut self, witness: &Witness, first: Mismatch) -> (Outcome, Variation) {
        let (mut flips, mut untried) = (Vec::new(), Vec::new());
        // Steps count by whole blocks, and a fault of the target's own is the later within one.
        let progress = |duel: &Self, it: Mismatch| (duel.target.steps(), it.is_ill_defined);
        let mut best = (progress(self, first), first, Variation::default());
        for _ in 0..MAX_BEHAVIOURS {
            for decision in (flips.len()..self.source.decisions()).take(MAX_BEHAVIOURS) {
                let mut other = flips.clone();
                other.resize(decision, false);
                other.push(true);
                untried.push(other);
            }
            let Some(next) = untried.pop() else { return (Outcome::Departed(best.1), best.2) };
            flips = next;
            let variation = Variation { flips: flips.clone(), ..Variation::default() };
            match self.play(witness, &variation) {
                Outcome::Departed(mismatch) if progress(self, mismatch) > best.0 => {
                    best = (progress(self, mismatch), mismatch, variation);
                }
                Outcome::Departed(_) => {}
                outcome => return (outcome, variation),
            }
        }
        (Outcome::Inconclusive(Reason::Choice), Variation::default())
    }

    /// Labels `mismatch` if it needs the pointer `key` to have the address of a global.
    fn try_apart(&mut self, witness: &Witness, key: Key, mismatch: Mismatch) -> Mismatch {
        let mut apart = witness.clone();
        apart.fix(key.on(Topic::Form), Form::Fresh as u64);
        match self.digress(witness, |duel| duel.play(&apart, &Variation::default())) {
            Outcome::Agreed => mismatch.at_equal_address(),
            _ => mismatch,
        }
    }

    /// The target has looked at an address that it promises not to capture. Did that matter?
    fn try_disguises(&mut self, witness: &Witness) -> (Outcome, Variation) {
        for Inspection { claim, is_null_test } in self.target.inspections().to_vec() {
            let disguises: &[Disguise] = match is_null_test {
                true if self
                    .is_promised(claim, &[AttrKind::NonNull, AttrKind::Dereferenceable]) =>
                {
                    &[]
                }
                true => &[Disguise::Null],
                false if self.is_promised(claim, &[AttrKind::Align]) => {
                    &[Disguise::Above, Disguise::Below]
                }
                false => &[Disguise::Above, Disguise::Below, Disguise::Odd],
            };
            for &disguise in disguises {
                let variation =
                    Variation { disguise: Some((claim, disguise)), ..Variation::default() };
                if let Outcome::Departed(mismatch) = self.play(witness, &variation)
                    && mismatch.class != Class::Termination
                    && !mismatch.is_ill_defined
                {
                    return (Outcome::Departed(mismatch.blaming(claim)), variation);
                }
            }
        }
        (self.play(witness, &Variation::default()), Variation::default())
    }

    /// Whether one of `kinds` stands beside `claim`.
    fn is_promised(&self, claim: ClaimSite, kinds: &[AttrKind]) -> bool {
        let module = self.pair.target.module;
        let Claimed::Attr(position, _) = claim.what else { return false };
        let site = claim.inst.and_then(|inst| module.call_site(&module.body(claim.function)[inst]));
        kinds.iter().any(|&kind| match site {
            Some(site) => site.has_attr(position, kind),
            None => module.function(claim.function).attrs.has(&module.cx, position, kind),
        })
    }
}
