//! Refinement for modules that count no references: both run side by side, in a [`Duel`].

use irvet_ir::Module;

use crate::duel::{Duel, Outcome};
use crate::oracle::{Oracle, Progress};
use crate::pair::{Pair, Selection};
use crate::search::Search;
use crate::{Counterexample, Explanation, Options, Reason, Report, Witness, claims, graft};

/// From this many runs on, collecting the operands of comparisons is worth its cost.
const RUNS_FOR_HINTS: u32 = 100;

pub(crate) struct Lockstep<'m> {
    pub(crate) source: &'m Module,
    pub(crate) target: &'m Module,
    pub(crate) selection: &'m Selection,
}

impl Lockstep<'_> {
    fn with_duel<T>(
        &self,
        wants_hints: bool,
        act: impl FnOnce(&mut Duel) -> T,
    ) -> Result<T, Reason> {
        let target = graft::with_dropped_bodies(self.source, self.target)?;
        let pair = Pair::new(self.source, &target, self.selection, wants_hints)?;
        Ok(act(&mut Duel::new(&pair)?))
    }
}

impl Oracle for Lockstep<'_> {
    fn check(&self, options: &Options, progress: Progress) -> Report {
        let mut report = Report::default();
        let searched = self.with_duel(options.runs >= RUNS_FOR_HINTS, |duel| {
            report.claims = duel.pair.claims().to_vec();
            Search { duel, options, report: &mut report }.all_entries(progress);
            claims::mark_reached(&mut report.claims, &duel.pair.target);
            if options.shrink {
                report.counterexample =
                    report.counterexample.take().map(|found| duel.shrink(found));
            }
        });
        searched.unwrap_or_else(|reason| report.count(reason));
        report
    }

    fn recheck(&self, witness: &Witness) -> Option<Counterexample> {
        let repeat = |duel: &mut Duel| {
            witness.entries_to_try(duel.pair.entries.len()).find_map(|entry| {
                let mut witness = witness.clone();
                witness.entry = entry;
                duel.counterexample(&witness)
            })
        };
        self.with_duel(false, repeat).ok()?
    }

    fn explain(&self, found: &Counterexample) -> Option<Explanation> {
        self.with_duel(false, |duel| tell(duel, found)).ok()?
    }
}

fn tell(duel: &mut Duel, found: &Counterexample) -> Option<Explanation> {
    if found.witness.entry >= duel.pair.entries.len() {
        return None;
    }
    let witness = match found.witness.seed {
        Some(_) => duel.shrink(found.clone()).witness,
        None => found.witness.clone(),
    };
    let (Outcome::Departed(_), variation) = duel.judge(&witness) else { return None };
    duel.story.is_told = true;
    duel.play(&witness, &variation);
    let story = std::mem::take(&mut duel.story);
    let summary = match found.claim {
        Some(claim) => format!("{} does not hold", claim.describe(duel.pair.target.module)),
        None => match story.target.lines().next().unwrap_or_default() {
            line if line.starts_with("undefined") => format!("the target has {line}"),
            line => format!("{}: {line}", found.kind),
        },
    };
    Some(Explanation {
        summary,
        input: story.lines.join("\n"),
        source: story.source,
        target: story.target,
    })
}
