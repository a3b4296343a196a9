//! Refinement for modules that count references with the Objective-C runtime.
//!
//! An optimizer may shorten an object's life, so the source has no one behaviour to compare with.
//! It runs *late*, as written and with every hand-over failing, while a [`tracer`] logs what it
//! does with each name. The log is then [replayed](replay) *early*, with each reference given up
//! as soon as the language allows. A seed on which the two differ is discarded. On any other the
//! target must be free of faults, make the same calls, keep alive at each what the early run does,
//! have freed at its return what the late run has, and leave the same counts behind.
//! `docs/arc.md` gives the reasons.

mod conventions;
mod departure;
mod log;
mod ownership;
mod plan;
mod renaming;
mod replay;
mod scene;
mod session;
mod tracer;
mod world;

use irvet_interp::{Placement, Program, Role, runtime_function};
use irvet_ir::{GlobalId, Module};
pub use ownership::{Ownership, OwnershipError};
use rustc_hash::FxHashSet;

use crate::oracle::{Oracle, Progress};
use crate::pair::{Selection, Twin};
use crate::{Counterexample, Explanation, Options, Reason, Report, Witness, claims};
use conventions::Conventions;
use session::Session;

/// A witness's seed and those that follow it. The world's choices shift when a reduction removes a
/// call, so it mostly takes another seed to show the same fault on the smaller module.
const RUNS_TO_RECHECK: u32 = 32;
const RUNS_TO_EXPLAIN: u32 = 4096;

/// Whether this is the rule for `source`: it declares a function of the runtime, and uses it.
pub(crate) fn applies(source: &Module) -> bool {
    let is_runtime = |id| runtime_function(source, id).is_some();
    let named = |constant: irvet_ir::ConstId| source.cx[constant].as_global();
    source.functions().any(|(id, _)| is_runtime(id))
        && source
            .globals()
            .flat_map(|(_, global)| global.constants())
            .filter_map(named)
            .any(is_runtime)
}

pub(crate) struct Judge<'m> {
    source: Program<'m>,
    target: Program<'m>,
    selection: &'m Selection,
    entries: Vec<Twin<GlobalId>>,
}

impl<'m> Judge<'m> {
    pub(crate) fn new(source: &'m Module, target: &'m Module, selection: &'m Selection) -> Self {
        let placement = Placement::new(source, target);
        Self {
            source: Program::new(source, Role::Source, &placement),
            target: Program::new(target, Role::Target, &placement),
            entries: entries(source, target, selection),
            selection,
        }
    }

    fn session(&self, fuel: u64) -> Result<Session<'_>, Reason> {
        if !self.source.module.cx.is_same(&self.target.module.cx) {
            return Err(Reason::Incomparable);
        }
        if self.entries.is_empty() {
            return Err(Reason::NothingToCall);
        }
        Session::new(Twin { source: &self.source, target: &self.target }, fuel).map_err(Reason::of)
    }

    fn conventions(&self) -> Conventions {
        Conventions::new(&self.selection.ownership.facts(self.source.module))
    }

    /// Tries the witness on each entry point, its own first. `accept` also gets the seed of the run.
    fn repeat<T>(
        &self,
        witness: &Witness,
        runs: u32,
        accept: impl Fn(&mut Session, Counterexample, u64) -> Option<T>,
    ) -> Option<T> {
        let (mut session, first) = (self.session(witness.fuel).ok()?, witness.seed?);
        witness.entries_to_try(self.entries.len()).find_map(|place| {
            session.enter(self.entries[place], self.conventions(), runs);
            // The witness's own seed comes again once the others have taught the conventions.
            (0..runs).chain([0]).find_map(|run| {
                let seed = first.wrapping_add(run.into());
                let departure = session.judge(seed).ok()??;
                // Each run learns from those before it, so the new witness starts where this did.
                let witness = Witness::new(place, first, witness.fuel);
                let found = departure.counterexample(&session, witness);
                accept(&mut session, found, seed)
            })
        })
    }
}

impl Oracle for Judge<'_> {
    fn check(&self, options: &Options, progress: Progress) -> Report {
        let (source, target) = (self.source.module, self.target.module);
        let mut report =
            Report { claims: claims::added(source, target, self.selection), ..Report::default() };
        let mut session = match self.session(options.fuel) {
            Ok(session) => session,
            Err(reason) => {
                report.count(reason);
                return report;
            }
        };
        // Each seed costs three runs or more, and the few inputs that matter are drawn often.
        let runs = options.runs.div_ceil(2);
        'entries: for (place, &entry) in self.entries.iter().enumerate() {
            progress(place, self.entries.len());
            session.enter(entry, self.conventions(), runs);
            for run in 0..runs {
                let seed =
                    options.seed.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(run.into());
                report.runs += 1;
                match session.judge(seed) {
                    Err(reason) => report.count(reason),
                    Ok(departure) => {
                        report.defined_runs += 1;
                        let witness = Witness::new(place, seed, options.fuel);
                        let found = departure.map(|it| it.counterexample(&session, witness));
                        report.counterexample =
                            found.filter(|it| !options.ignore.contains(&it.class));
                        if report.counterexample.is_some() {
                            break 'entries;
                        }
                    }
                }
            }
            if options.shrink {
                for assumption in session.conventions.describe(source) {
                    if !report.assumptions.contains(&assumption) {
                        report.assumptions.push(assumption);
                    }
                }
            }
        }
        claims::mark_reached(&mut report.claims, &self.target);
        report
    }

    fn recheck(&self, witness: &Witness) -> Option<Counterexample> {
        self.repeat(witness, RUNS_TO_RECHECK, |_, found, _| Some(found))
    }

    fn explain(&self, found: &Counterexample) -> Option<Explanation> {
        self.repeat(&found.witness, RUNS_TO_EXPLAIN, |session, again, seed| {
            if again.kind != found.kind {
                return None;
            }
            session.target.keep_histories();
            let target = session.judge(seed).ok()??.tell(&session.target);
            let (mut input, source) = session.tell_source();
            if found.label.is_some() {
                input += "\nthe source itself leaks, or touches a dead object on other inputs";
            }
            let first_line = target.lines().next().unwrap_or_default();
            let summary = match first_line.contains(found.kind) {
                true => format!("in the target, {first_line}"),
                false => format!("{}: {first_line}", found.kind),
            };
            Some(Explanation { summary, input, source, target })
        })
    }
}

/// The functions that the outside can call in both modules: the visible ones, and those whose
/// address is taken, as that of every method and block is.
fn entries(source: &Module, target: &Module, selection: &Selection) -> Vec<Twin<GlobalId>> {
    let mut taken = FxHashSet::default();
    if source.bodies().any(|(id, _)| source[id].linkage.is_local()) {
        let insts = source.bodies().flat_map(|(_, body)| body.insts());
        let operands =
            insts.flat_map(|(_, inst)| &inst.operands[usize::from(inst.callee().is_some())..]);
        let headers = source.globals().flat_map(|(_, global)| global.header_constants());
        for constant in operands.filter_map(|operand| operand.as_const()).chain(headers) {
            source.cx.walk_constant(constant, &mut |_, part| taken.extend(part.as_global()));
        }
    }
    let entry = |(id, _): (GlobalId, _)| {
        let name = match &selection.function {
            Some(wanted) if source.name(id) != wanted.as_str() => return None,
            Some(wanted) => selection.target_function.as_ref().unwrap_or(wanted).as_bytes(),
            None if source[id].linkage.is_local() && !taken.contains(&id) => return None,
            None => source.name(id),
        };
        let twin = target.find(name).filter(|&twin| target[twin].body().is_some())?;
        (source.function(id).ty == target.function(twin).ty)
            .then_some(Twin { source: id, target: twin })
    };
    source.bodies().filter_map(entry).collect()
}
