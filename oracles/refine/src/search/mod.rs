//! Looks for a witness.
//!
//! Random runs come first. Each one that is defined and reaches new code is kept, and gives
//! [leads] to follow.

mod leads;

use crate::choices::{Key, Rng, Topic, mix};
use crate::duel::{Duel, Outcome};
use crate::inputs::Defect;
use crate::oracle::Progress;
use crate::{Class, Options, Report, Witness};

/// The steps that a function's runs may take together, for each run that it is allotted.
const STEPS_PER_RUN: u64 = 250;
const USUAL_FUEL: u64 = 1_500;

pub(crate) struct Search<'a, 'p> {
    pub(crate) duel: &'a mut Duel<'p>,
    pub(crate) options: &'a Options,
    pub(crate) report: &'a mut Report,
}

impl Search<'_, '_> {
    /// Searches each entry in turn, until a definite fault is found.
    pub(crate) fn all_entries(&mut self, progress: Progress) {
        let count = self.duel.pair.entries.len();
        for entry in 0..count {
            if self.is_finished() {
                return;
            }
            progress(entry, count);
            self.entry(entry);
        }
    }

    /// Searches the runs that start with a call of the `entry`th function.
    fn entry(&mut self, entry: usize) {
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
                witness = leads::varied(&kept[rng.below(kept.len() as u64) as usize], &mut rng);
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

    fn is_finished(&self) -> bool {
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
}
