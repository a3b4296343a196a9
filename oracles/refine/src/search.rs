//! Looks for a witness, and makes the one that it finds as plain as it can.
//!
//! Random runs come first. Each one that is defined and reaches new code is kept, and varied: its
//! objects are cut down to what the source needs, each new claim on a parameter is attacked, an
//! input that was compared is replaced by what it was compared with, and choices are drawn anew.

use irvet_interp::{ClaimSite, Claimed, Disguise, Inspection, LaneType, Speculation};
use irvet_ir::{AttrKind, AttrPosition};

use crate::choices::{Key, Rng, Topic, mix};
use crate::duel::{Duel, Mismatch, Outcome, Variation};
use crate::inputs::Defect;
use crate::inputs::objects::{Form, State};
use crate::{Claim, Class, Counterexample, Options, Reason, Report, Witness};

/// The most behaviours of a source that are tried before a departure counts as undecided.
const MAX_BEHAVIOURS: usize = 32;
/// The most runs that shrinking a witness takes.
const MAX_SHRINKS: usize = 600;
/// The steps that a function's runs may take together, for each run that it is allotted.
const STEPS_PER_RUN: u64 = 250;
const USUAL_FUEL: u64 = 1_500;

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

    /// Whether the target breaks a `noalias` of the source's only by a load whose value it ignores.
    /// LLVM speculates any load of dereferenceable memory, though LangRef makes no exception for it.
    fn is_speculative(&mut self, witness: &Witness, mismatch: Mismatch) -> bool {
        let (Some(claim), Some(range)) = (mismatch.claim, mismatch.range) else { return false };
        if !matches!(claim.what, Claimed::Attr(AttrPosition::Param(_), AttrKind::NoAlias))
            || self.pair.is_new(claim)
        {
            return false;
        }
        let is_harmless = [false, true].into_iter().any(|is_inside| {
            let speculation = Some(Speculation { claim, is_inside, range });
            match self.play(witness, &Variation { speculation, ..Variation::default() }) {
                // Another load may have been speculated as well.
                Outcome::Departed(next) => {
                    next.claim == Some(claim) && next.range.is_some_and(|next| next != range)
                }
                _ => true,
            }
        });
        self.play(witness, &Variation::default());
        is_harmless
    }

    /// The target has departed only if it fits none of the source's behaviours, and all are defined.
    /// The one that it follows the furthest shows best how.
    fn try_other_behaviours(&mut self, witness: &Witness, first: Mismatch) -> (Outcome, Variation) {
        let (mut flips, mut untried) = (Vec::new(), Vec::new());
        let mut best = (self.target.steps(), first, Variation::default());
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
                Outcome::Departed(mismatch) if self.target.steps() > best.0 => {
                    best = (self.target.steps(), mismatch, variation);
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
        let is_needed = matches!(self.play(&apart, &Variation::default()), Outcome::Agreed);
        self.play(witness, &Variation::default());
        if is_needed { mismatch.at_equal_address() } else { mismatch }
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

    pub(crate) fn counterexample(&mut self, witness: &Witness) -> Option<Counterexample> {
        match self.judge(witness).0 {
            Outcome::Departed(mismatch) => Some(mismatch.found_with(witness.clone())),
            _ => None,
        }
    }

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

pub(crate) struct Search<'a, 'p> {
    pub(crate) duel: &'a mut Duel<'p>,
    pub(crate) options: &'a Options,
    pub(crate) report: &'a mut Report,
}

impl Search<'_, '_> {
    /// Searches the runs that start with a call of the `entry`th function.
    pub(crate) fn entry(&mut self, entry: usize) {
        let runs = u64::from(self.options.runs);
        let mut rng = Rng(mix(self.options.seed) ^ entry as u64);
        let (mut kept, mut leads): (Vec<Witness>, Vec<Witness>) = (Vec::new(), Vec::new());
        let (mut steps, mut enumerated) = (0, self.small_inputs(entry));
        let mut last_news = 0;
        for run in 0..runs {
            // Most runs that need much fuel need more than there is, so few are given all.
            let fuel =
                if run % 16 == 0 { self.options.fuel } else { self.options.fuel.min(USUAL_FUEL) };
            let mut witness = Witness::new(entry, rng.word(), fuel);
            // A short search has time for few leads, as it must also find new paths.
            let is_lead = !leads.is_empty() && (run % 2 == 1 || run > 8 && run % 3 == 1);
            if is_lead {
                witness = leads.swap_remove(rng.below(leads.len() as u64) as usize);
            } else if let Some(values) = enumerated.next() {
                witness = witness.with_fixed(&values);
            } else if !kept.is_empty() && run > 4 && rng.percent(40) {
                witness = varied(&kept[rng.below(kept.len() as u64) as usize], &mut rng);
            } else {
                let is_late = run > runs - runs / 8
                    || run + 1 - last_news >= u64::from(self.options.patience);
                witness.draws_undef =
                    is_late && !kept.is_empty() && !self.options.ignore.contains(&Class::Undef);
            }
            self.duel.measures_footprints = !is_lead && (kept.is_empty() || run % 2 == 0);
            let is_defined = self.run(&witness);
            if self.is_finished() {
                return;
            }
            steps += self.duel.source.steps();
            if steps > runs * STEPS_PER_RUN + 2 * self.options.fuel {
                return;
            }
            let is_new =
                is_defined && (self.duel.source.keep_coverage() | self.duel.target.keep_coverage());
            last_news = if is_new { run } else { last_news };
            if !kept.is_empty() && run - last_news >= u64::from(self.options.patience) {
                return;
            }
            if is_new
                || is_defined && self.duel.measures_footprints && leads.len() < 4 && rng.percent(50)
            {
                let base = witness.with_fixed(&self.duel.choices.made);
                self.follow_up(&base, &mut rng, &mut leads);
                kept.extend(is_new.then_some(base));
            }
        }
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.report.counterexample.as_ref().is_some_and(|found| found.class == Class::Definite)
    }

    /// Tells whether the run was conclusive.
    fn run(&mut self, witness: &Witness) -> bool {
        self.report.runs += 1;
        match self.duel.judge(witness).0 {
            Outcome::Inconclusive(reason) => {
                self.report.count(reason);
                return false;
            }
            Outcome::Departed(mismatch) => {
                let is_better = self
                    .report
                    .counterexample
                    .as_ref()
                    .is_none_or(|best| mismatch.class < best.class);
                if is_better && !self.options.ignore.contains(&mismatch.class) {
                    self.report.counterexample = Some(mismatch.found_with(witness.clone()));
                    self.duel.target.keep_coverage();
                }
            }
            Outcome::Agreed => {}
        }
        self.report.defined_runs += 1;
        true
    }

    /// Every assignment of the entry's parameters, if they are integers and half the runs cover them.
    fn small_inputs(&self, entry: usize) -> impl Iterator<Item = Vec<(Key, u64)>> + use<> {
        let module = self.duel.pair.source.module;
        let params =
            &module.cx.signature(module.function(self.duel.pair.entries[entry].source).ty).params;
        let widths: Vec<u32> =
            params.iter().map(|&ty| module.cx[ty].int_bits().unwrap_or(64)).collect();
        let count = 1u64.unbounded_shl(widths.iter().sum());
        let count = if count > 1 && count <= u64::from(self.options.runs / 2) { count } else { 0 };
        (0..count).map(move |mut rest| {
            let assign = |(index, &width): (usize, &u32)| {
                let (key, value) = (Key::argument(0, index), rest & ((1 << width) - 1));
                rest >>= width;
                [(key.on(Topic::Defect), Defect::None as u64), (key.on(Topic::Value), value)]
            };
            widths.iter().enumerate().flat_map(assign).collect()
        })
    }

    /// Adds to `leads` the variations of the defined run `base`, which has just ended.
    fn follow_up(&self, base: &Witness, rng: &mut Rng, leads: &mut Vec<Witness>) {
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
                (
                    Topic::Value,
                    crate::inputs::numbers::float_of_class(rng, lane, attrs.no_fp_class())?,
                )
            }
            _ => return None,
        };
        let mut witness = base.clone();
        witness.fix(key.on(topic), value);
        Some(witness)
    }
}

/// `base`, with a few choices drawn anew.
fn varied(base: &Witness, rng: &mut Rng) -> Witness {
    let mut witness = base.clone().seeded(Some(rng.word()));
    for _ in 0..=rng.below(2 + base.fixed().len() as u64 / 2) {
        rng.pick(witness.fixed()).into_iter().for_each(|(key, _)| witness.release(key));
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
