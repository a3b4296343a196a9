//! Variations of a defined run that are likelier to show a fault than a random run is.
//!
//! Its objects are cut down to what the source needs, each new claim on a parameter is attacked, an
//! input that was compared is replaced by what it was compared with, and choices are drawn anew.

use irvet_interp::{ClaimSite, Claimed, LaneType};
use irvet_ir::{AttrKind, AttrPosition};

use super::Search;
use crate::choices::{Key, Rng, Topic};
use crate::inputs::Defect;
use crate::inputs::numbers::float_of_class;
use crate::inputs::objects::{Form, State};
use crate::{Claim, Witness};

impl Search<'_, '_> {
    /// Adds to `leads` the variations of the defined run `base`, which has just ended.
    pub(super) fn follow_up(&self, base: &Witness, rng: &mut Rng, leads: &mut Vec<Witness>) {
        let tight = self.tightened(base);
        let entry = self.duel.pair.entries[base.entry];
        let on_entry =
            self.report.claims.iter().filter(|claim| {
                Ok(claim.site.function) == entry.target && claim.site.inst.is_none()
            });
        for &Claim { site, .. } in on_entry {
            leads.extend(self.attacked(tight.as_ref().unwrap_or(base), site, rng));
        }
        leads.extend(tight);
        let comparisons = self.duel.source.comparisons();
        for _ in 0..comparisons.len().min(4) {
            let Some((a, b)) = rng.pick(comparisons) else { break };
            let (old, new) = if rng.percent(50) { (a, b) } else { (b, a) };
            leads.extend(steered(
                base,
                old,
                new.wrapping_add([0, 0, 1, u64::MAX][rng.below(4) as usize]),
                rng,
            ));
        }
    }

    /// The same run, with each object as small, as misaligned and as constant as the source allows.
    fn tightened(&self, base: &Witness) -> Option<Witness> {
        let mut tight = None;
        for made in &self.duel.world.made {
            let Some(footprint) = &self.duel.source.object(made.object).footprint else { continue };
            let used = footprint.offsets.clone().unwrap_or(made.lead..made.lead);
            let witness = tight.get_or_insert_with(|| base.clone());
            witness.fix(made.key.on(Topic::Lead), made.lead.saturating_sub(used.start));
            witness.fix(made.key.on(Topic::Size), 1 + used.end.saturating_sub(made.lead));
            let has = (self.duel.source.object(made.object).base + made.lead).trailing_zeros();
            witness.fix(
                made.key.on(Topic::Align),
                1 + u64::from(footprint.align.max(1).ilog2().min(has)),
            );
            if !footprint.is_written && base.seed.is_some_and(|seed| seed & 1 == 0) {
                witness.fix(made.key.on(Topic::State), State::Constant as u64);
            }
        }
        tight
    }

    /// The same run, with an argument that a claim on its parameter excludes, or that a claim on
    /// the result would exclude if it were returned.
    fn attacked(&self, base: &Witness, claim: ClaimSite, rng: &mut Rng) -> Option<Witness> {
        let Claimed::Attr(position, kind) = claim.what else { return None };
        let module = self.duel.pair.target.module;
        let function = module.function(claim.function);
        let (attrs, signature) =
            (&module.cx[function.attrs.get(position)], module.cx.signature(function.ty));
        let index = match position {
            AttrPosition::Param(index) => index as usize,
            AttrPosition::Return => {
                let (params, first) =
                    (&signature.params, rng.below(signature.params.len() as u64) as usize);
                (first..params.len())
                    .chain(0..first)
                    .find(|&index| params[index] == signature.ret)?
            }
            AttrPosition::Function => return None,
        };
        let key = Key::argument(0, index);
        let (topic, value) = match kind {
            AttrKind::NoUndef => (Topic::Defect, Defect::Poison as u64),
            AttrKind::NonNull | AttrKind::Dereferenceable => (Topic::Form, Form::Null as u64),
            AttrKind::NoAlias => (Topic::Form, Form::Alias as u64),
            AttrKind::Range => {
                let range = attrs.range()?;
                (
                    Topic::Value,
                    if rng.percent(50) {
                        range.end.to_u64()?
                    } else {
                        range.start.to_u64()?.wrapping_sub(1)
                    },
                )
            }
            AttrKind::NoFpClass => {
                let lane = LaneType::of(module, signature.params[index])?;
                (Topic::Value, float_of_class(rng, lane, attrs.no_fp_class())?)
            }
            _ => return None,
        };
        let mut witness = base.clone();
        witness.fix(key.on(topic), value);
        Some(witness)
    }
}

/// `base`, with a few choices drawn anew.
pub(super) fn varied(base: &Witness, rng: &mut Rng) -> Witness {
    let mut witness = base.clone().seeded(Some(rng.word()));
    for _ in 0..=rng.below(2 + base.fixed().len() as u64 / 2) {
        if let Some((key, _)) = rng.pick(witness.fixed()) {
            witness.release(key);
        }
    }
    witness
}

/// `base`, with an input moved so that a value which was `old` may become `new`.
fn steered(base: &Witness, old: u64, new: u64, rng: &mut Rng) -> Option<Witness> {
    let holds_old = |&&(_, value): &&(Key, u64)| {
        [u64::MAX, 0xffff_ffff, 0xff].iter().any(|mask| value & mask == old)
    };
    let mut inputs: Vec<_> = base.fixed().iter().filter(holds_old).copied().collect();
    if inputs.is_empty() {
        // The value may be an input plus a constant.
        inputs.extend(base.fixed().iter().filter(|choice| choice.1 > 8));
    }
    let (key, value) = rng.pick(&inputs)?;
    let mut witness = base.clone();
    witness.fix(key, value.wrapping_add(new.wrapping_sub(old)));
    Some(witness)
}
