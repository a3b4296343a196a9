//! The entry points: check a pair of modules, repeat a witness, explain a counterexample.

use irvet_ir::Module;

use crate::duel::{Duel, Outcome};
use crate::pair::{Pair, Selection};
use crate::search::Search;
use crate::{
    Class, Counterexample, Explanation, Ownership, Reason, Report, Witness, arc, claims, graft,
};

#[derive(Clone, Debug)]
pub struct Options {
    /// The most runs for each visible function. Long runs use the allowance up sooner.
    pub runs: u32,
    /// The search of a function ends once so many runs in a row have reached no new code.
    pub patience: u32,
    /// The most instructions that the source executes in one run.
    pub fuel: u64,
    pub seed: u64,
    /// Calls only this function, whose name is given without the `@`.
    pub function: Option<String>,
    /// What `function` is compared with, if that has another name. Both names may then go on with
    /// any common suffix, as in `src_a` and `tgt_a`.
    pub target_function: Option<String>,
    /// Counterexamples of these classes are passed over.
    pub ignore: Vec<Class>,
    /// Whether to make the witness of a counterexample as plain as possible.
    pub shrink: bool,
    /// For a module that counts references: the conventions that are not to be inferred.
    pub ownership: Ownership,
}

/// A thorough check of one pair.
impl Default for Options {
    fn default() -> Self {
        Self { runs: 2_000, patience: u32::MAX, fuel: 20_000, shrink: true, ..Self::quick() }
    }
}

impl Options {
    /// For a campaign, which gains more from another case than from another run.
    pub fn quick() -> Self {
        Self {
            runs: 12,
            patience: 2,
            fuel: 1_500,
            seed: 0,
            function: None,
            target_function: None,
            ignore: Vec::new(),
            shrink: false,
            ownership: Ownership::default(),
        }
    }
}

/// From this many runs on, collecting the operands of comparisons is worth its cost.
const RUNS_FOR_HINTS: u32 = 100;

/// Both modules must have passed the verifier, and share one context.
#[derive(Default)]
pub struct Checker {
    /// Hears, before each function, how many have been checked and how many there are.
    pub progress: Option<Box<dyn Fn(usize, usize) + Send>>,
    /// The functions that the last check compared, which a witness of it refers to.
    selection: Selection,
}

impl Checker {
    pub fn new() -> Self {
        Self::default()
    }

    fn with_duel<T>(
        &self,
        source: &Module,
        target: &Module,
        wants_hints: bool,
        act: impl FnOnce(&mut Duel) -> T,
    ) -> Result<T, Reason> {
        let target = graft::with_dropped_bodies(source, target)?;
        let pair = Pair::new(source, &target, &self.selection, wants_hints)?;
        Ok(act(&mut Duel::new(&pair)?))
    }

    pub fn check(&mut self, source: &Module, target: &Module, options: &Options) -> Report {
        self.selection = options.into();
        if arc::applies(source) {
            return arc::Judge::new(source, target, &self.selection).check(options);
        }
        let mut report = Report::default();
        let searched = self.with_duel(source, target, options.runs >= RUNS_FOR_HINTS, |duel| {
            report.claims = duel.pair.claims().to_vec();
            let mut search = Search { duel, options, report: &mut report };
            for entry in 0..search.duel.pair.entries.len() {
                if !search.is_finished() {
                    self.progress
                        .iter()
                        .for_each(|tell| tell(entry, search.duel.pair.entries.len()));
                    search.entry(entry);
                }
            }
            claims::mark_reached(&mut report.claims, &duel.pair.target);
            if options.shrink {
                report.counterexample =
                    report.counterexample.take().map(|found| duel.shrink(found));
            }
        });
        searched.unwrap_or_else(|reason| report.count(reason));
        report.inconclusive.sort_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        report
    }

    /// Runs only `witness`, which may have been found on a larger pair: on the function in its
    /// old place first, and then on each other one.
    pub fn recheck(
        &mut self,
        source: &Module,
        target: &Module,
        witness: &Witness,
    ) -> Option<Counterexample> {
        if arc::applies(source) {
            return arc::Judge::new(source, target, &self.selection).recheck(witness);
        }
        let repeat = |duel: &mut Duel| {
            let count = duel.pair.entries.len();
            (0..count).find_map(|step| {
                let mut witness = witness.clone();
                witness.entry = (witness.entry.min(count - 1) + step) % count;
                duel.counterexample(&witness)
            })
        };
        self.with_duel(source, target, false, repeat).ok()?
    }

    /// Tells the story of a counterexample that was found on this very pair. The witness is
    /// shrunk first, if it has not been.
    pub fn explain(
        &mut self,
        source: &Module,
        target: &Module,
        found: &Counterexample,
    ) -> Explanation {
        let tell = |duel: &mut Duel| {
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
        };
        let told = if arc::applies(source) {
            arc::Judge::new(source, target, &self.selection).explain(found)
        } else {
            self.with_duel(source, target, false, tell).ok().flatten()
        };
        told.unwrap_or_else(|| Explanation { summary: found.cause(), ..Explanation::default() })
    }
}
