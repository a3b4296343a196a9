//! The runs of one entry point: survey, late run, early run, and the target beside them.

use std::fmt::Write;

use irvet_interp::{Cell, Cells, FaultKind, Limits, Machine, Pause, Program, RunChoices, Stop};
use irvet_ir::{GlobalId, Module};
use smallvec::SmallVec;

use super::conventions::{Conventions, Equation, ParamUse};
use super::departure::Departure;
use super::log::{Act, Instance, InstanceSet, Log};
use super::replay::Replay;
use super::scene::{Event, Occasion, Scene, Seen, admit};
use super::tracer::{Tracer, may_release};
use super::world::{Purpose, Terms, World};
use crate::Reason;
use crate::pair::Twin;

/// A target may take so many times the steps of its source.
const TARGET_ALLOWANCE: u64 = 8;
/// How often a survey is repeated because it has found another slot.
const MAX_SURVEY_REPEATS: usize = 4;
/// The seeds that decide whether a source is ownership-correct on all its paths.
const AUDITS: u64 = 48;

/// What the late run of the source did.
#[derive(Default)]
struct Transcript {
    args: Vec<Seen>,
    /// Each call of the world with its terms, and then the end, unless the world cut the run short.
    events: Vec<(Event, Option<Terms>)>,
    /// The counts that were left when the world had let go.
    leftovers: Vec<(Instance, u64)>,
    params: Vec<Option<Instance>>,
}

pub(super) struct Session<'p> {
    source: Machine<'p>,
    pub(super) target: Machine<'p>,
    pub(super) entry: Twin<GlobalId>,
    pub(super) conventions: Conventions,
    surveys_left: u32,
    /// Whether the source is ownership-correct, once a departure has raised the question.
    pub(super) is_correct: Option<bool>,
    log: Log,
    tracer: Tracer,
    replay: Replay,
    transcript: Transcript,
}

impl<'p> Session<'p> {
    pub(super) fn new(programs: Twin<&'p Program<'p>>, fuel: u64) -> Result<Self, Stop> {
        let limits = |steps| Limits { steps, depth: 200, memory: 1 << 20 };
        let mut source = Machine::new(programs.source, limits(fuel))?;
        source.allow_hand_overs(false);
        Ok(Self {
            source,
            target: Machine::new(programs.target, limits(fuel * TARGET_ALLOWANCE))?,
            entry: Twin::same(GlobalId::from_u32(0)),
            conventions: Conventions::default(),
            surveys_left: 0,
            is_correct: None,
            log: Log::default(),
            tracer: Tracer::default(),
            replay: Replay::default(),
            transcript: Transcript::default(),
        })
    }

    pub(super) fn enter(&mut self, entry: Twin<GlobalId>, conventions: Conventions, runs: u32) {
        (self.entry, self.conventions, self.surveys_left) = (entry, conventions, 6 + runs / 8);
        self.is_correct = None;
    }

    /// `Ok(None)` if the target does what the source allows on this seed.
    pub(super) fn judge(&mut self, seed: u64) -> Result<Option<Departure>, Reason> {
        let departure = self.judge_as_known(seed)?;
        if departure.is_none() || self.is_correct.is_some() {
            return Ok(departure);
        }
        // Two wrong conventions can cancel out on one path, and make a right pass look wrong.
        self.is_correct = Some(self.audit());
        self.judge_as_known(seed)
    }

    fn judge_as_known(&mut self, seed: u64) -> Result<Option<Departure>, Reason> {
        let mut verdict = self.run_late_and_early(seed);
        // A fault, a leak or a new slot may only mean that the world has the conventions wrong.
        let has_news = self.note_slots();
        if (has_news || verdict.is_err() || !self.transcript.leftovers.is_empty())
            && (self.survey(seed) || has_news)
        {
            verdict = self.run_late_and_early(seed);
            // The target's world would know of a slot that the source's did not.
            if self.note_slots() {
                verdict = self.run_late_and_early(seed);
                self.tracer.slots.clear();
            }
        }
        verdict?;
        let params = self.params_noted(Purpose::Trial);
        let outcome = self.run_target(seed);
        // A departure must repeat under the same conventions.
        if outcome.is_ok() {
            self.conventions.params = params;
        }
        match outcome {
            Ok(()) => {
                self.target.keep_coverage();
                Ok(None)
            }
            Err(Departure::Stopped(
                stop @ (Stop::Limit(_) | Stop::Unsupported(_) | Stop::Undecided),
            )) => Err(Reason::of(stop)),
            Err(departure) => Ok(Some(departure)),
        }
    }

    fn run_late_and_early(&mut self, seed: u64) -> Result<(), Reason> {
        self.run_source(seed, Purpose::Trial).map_err(Reason::of)?;
        self.replay.run(&self.log).map_err(|_| Reason::Timing)
    }

    fn note_slots(&mut self) -> bool {
        let slots = self.tracer.slots.drain(..);
        slots.fold(false, |any, used| self.conventions.note_slot(used) | any)
    }

    /// Outside a survey, two parameters may be one instance, so only a pinned one can be judged.
    fn params_noted(&self, purpose: Purpose) -> SmallVec<[ParamUse; 8]> {
        let (log, mut known) = (&self.log, self.conventions.params.clone());
        known.resize(self.transcript.params.len(), ParamUse::Unseen);
        for (known, &instance) in known.iter_mut().zip(&self.transcript.params) {
            if purpose == Purpose::Trial && *known != ParamUse::Uncounted {
                continue;
            }
            let uses = log.acts.iter().filter_map(|act| match *act {
                Act::Retain(name, _)
                | Act::Release { name, .. }
                | Act::Autorelease { name, .. } => Some((name, ParamUse::Counted)),
                Act::Use(name, _) | Act::Pass(name, _) => Some((name, ParamUse::Uncounted)),
                _ => None,
            });
            let own = uses.filter(|&(name, _)| Some(log.instance(name)) == instance);
            *known = own.map(|(_, manner)| manner).fold(*known, Ord::max);
        }
        known
    }

    /// Says whether it has learnt anything.
    fn survey(&mut self, seed: u64) -> bool {
        let Some(left) = self.surveys_left.checked_sub(1) else { return false };
        self.surveys_left = left;
        // If it teaches nothing, the late run that came before it still stands.
        let late = std::mem::take(&mut self.transcript);
        let has_news = self.survey_until_settled(seed);
        self.transcript = late;
        has_news
    }

    /// Learns the conventions from many paths. Says whether under them the source gives up each
    /// reference that it takes and no other, and never touches a dead object.
    fn audit(&mut self) -> bool {
        use FaultKind::{OverRelease, RetainAfterFree, UseAfterFree};
        (0..AUDITS).for_each(|seed| _ = self.survey_until_settled(seed));
        let is_balanced = self.conventions.balance();
        let touches_dead = |seed| {
            matches!(self.run_source(seed, Purpose::Trial), Err(Stop::Undefined(fault))
                if matches!(fault.kind, OverRelease | RetainAfterFree | UseAfterFree))
        };
        is_balanced && !(0..AUDITS).any(touches_dead)
    }

    fn survey_until_settled(&mut self, seed: u64) -> bool {
        let mut has_news = false;
        for _ in 0..MAX_SURVEY_REPEATS {
            let books = self.run_source(seed, Purpose::Survey);
            let params = self.params_noted(Purpose::Survey);
            let pins = |params: &[ParamUse]| {
                let places =
                    params.iter().enumerate().filter(|(_, it)| **it == ParamUse::Uncounted);
                places.map(|(place, _)| place).collect::<SmallVec<[usize; 8]>>()
            };
            has_news |= pins(&params) != pins(&self.conventions.params);
            self.conventions.params = params;
            if !self.note_slots() {
                return self.conventions.learn(&books.ok().flatten().unwrap_or_default())
                    || has_news;
            }
            has_news = true;
        }
        has_news
    }

    /// Gives the books of a survey that ran to its end.
    fn run_source(&mut self, seed: u64, purpose: Purpose) -> Result<Option<Vec<Equation>>, Stop> {
        let Self { source: machine, log, tracer, transcript, entry, .. } = self;
        let module = machine.program.module;
        machine.reset(&RunChoices::default())?;
        log.restart(true);
        tracer.restart();
        transcript.events.clear();
        transcript.leftovers.clear();
        let scene = Scene { machine, log, made: Default::default() };
        let locate = |id: GlobalId| Some((id, !module[id].linkage.is_local()));
        let mut world = World::new(scene, &self.conventions, seed, purpose, locate)?;
        let args = world.prepare(module, entry.source)?;
        transcript.args.clear();
        transcript.args.extend(args.iter().map(|&arg| world.scene.see(arg)));
        transcript.params.clone_from(&world.params);
        let callee = world.scene.machine.global(entry.source)?;
        world.scene.machine.call(callee, &args)?;
        loop {
            let pause = match tracer.run(&mut world.scene) {
                Err(Stop::Abort | Stop::Exit(_)) => return Ok(None),
                pause => pause?,
            };
            let Some((event, call)) =
                meet(&mut world, pause, entry.source, transcript.events.len())?
            else {
                continue;
            };
            let Some((call, args)) = call else {
                transcript.events.push((event, None));
                transcript.leftovers = world.leave()?;
                break;
            };
            let terms = Terms::of(&world.scene, &call).ok_or(Stop::Undecided)?;
            transcript.events.push((event, Some(terms.clone())));
            match world.answer(&terms, &args, call.result) {
                Err(Stop::Abort) => return Ok(None),
                answered => answered?,
            }
        }
        // Where the source was free to go either way, the target may have gone the other.
        if world.scene.machine.decisions() > 0 { Err(Stop::Undecided) } else { Ok(world.books) }
    }

    fn run_target(&mut self, seed: u64) -> Result<(), Departure> {
        let (source, target) = (self.source.program.module, self.target.program.module);
        self.target.reset(&RunChoices::default())?;
        self.target.allow_hand_overs(seed.is_multiple_of(2));
        self.log.restart(false);
        let scene =
            Scene { machine: &mut self.target, log: &mut self.log, made: Default::default() };
        let locate = |id: GlobalId| {
            let twin = target.find(source.name(id)).filter(|_| !source[id].linkage.is_local())?;
            Some((twin, true))
        };
        let mut world = World::new(scene, &self.conventions, seed, Purpose::Trial, locate)?;
        let args = world.prepare(source, self.entry.source)?;
        let callee = world.scene.machine.global(self.entry.target)?;
        world.scene.machine.call(callee, &args)?;
        let is_cut_short = self.transcript.events.last().is_none_or(|(_, terms)| terms.is_some());
        let mut index = 0;
        loop {
            let pause = match world.scene.machine.run() {
                Err(Stop::Abort | Stop::Exit(_))
                    if is_cut_short && index == self.transcript.events.len() =>
                {
                    return Ok(());
                }
                pause => pause?,
            };
            let Some((event, call)) = meet(&mut world, pause, self.entry.source, index)? else {
                continue;
            };
            let Some((expected, terms)) = self.transcript.events.get(index) else {
                return Err(Departure::Event { expected: None, found: event.into() });
            };
            compare(expected, &event, self.replay.promised[index])?;
            index += 1;
            let Some(((call, args), terms)) = call.zip(terms.as_ref()) else {
                let leftovers = world.leave().map_err(Departure::WhileLeaving)?;
                return compare_counts(&self.transcript.leftovers, &leftovers);
            };
            match world.answer(terms, &args, call.result) {
                Err(Stop::Abort) => return Ok(()),
                answered => answered?,
            }
        }
    }

    /// What the source did in the latest run: its input, and its calls.
    pub(super) fn tell_source(&self) -> (String, String) {
        let module: &Module = self.source.program.module;
        let name = module.show_global(self.entry.source);
        let mut input = format!("call {name}({})", Seen::show_all(&self.transcript.args, module));
        for assumption in self.conventions.describe(module) {
            write!(input, "\nassumed: {assumption}").expect("a string takes any text");
        }
        let events = self.transcript.events.iter().map(|(event, _)| event.show(module));
        (input, events.collect::<Vec<_>>().join("\n"))
    }
}

type Call<'p> = (irvet_interp::ExternalCall<'p>, Cells);

/// Deals with a pause as far as the source and the target have it in common. Gives the event, with
/// the call that awaits its answer, if there is one.
fn meet<'p>(
    world: &mut World<'_, 'p>,
    pause: Pause,
    entry: GlobalId,
    events: usize,
) -> Result<Option<(Event, Option<Call<'p>>)>, Stop> {
    let module = world.scene.machine.program.module;
    if pause != Pause::External {
        let (what, result): (_, &[Cell]) = match pause {
            Pause::Returned => (Occasion::Return, world.scene.machine.result()),
            _ => (Occasion::Unwind, &[]),
        };
        let result = Cells::from_slice(result);
        world.receive(entry, &result)?;
        return Ok(Some((world.observe(what, &result)?, None)));
    }
    let call = world.scene.machine.external_call()?;
    if call.cells.len() != call.types.len() {
        return Err(Stop::unsupported("aggregate argument in a module that counts references"));
    }
    let args = Cells::from_slice(&call.cells[..call.arg_count]);
    if call.site.is_some_and(|at| !may_release(module, at.inst(module))) {
        return world.answer_quietly(&call, &args, events).map(|()| None);
    }
    let event =
        world.observe(Occasion::Call(call.function.and_then(|id| module[id].name())), &args)?;
    Ok(Some((event, Some((call, args)))))
}

fn compare(expected: &Event, found: &Event, promised: InstanceSet) -> Result<(), Departure> {
    if expected.what != found.what || !admit(&expected.args, &found.args) {
        return Err(Departure::Event {
            expected: Some(expected.clone().into()),
            found: found.clone().into(),
        });
    }
    if let Some(instance) = promised.first_not_in(found.alive) {
        return Err(Departure::EarlyDeath(instance, found.clone().into()));
    }
    if !admit(&expected.memory, &found.memory) {
        return Err(Departure::Memory {
            expected: expected.clone().into(),
            found: found.clone().into(),
        });
    }
    // Inside the function, a release may be delayed.
    match found.alive.first_not_in(expected.alive) {
        Some(instance) if !matches!(found.what, Occasion::Call(_)) => {
            Err(Departure::LateDeath(instance))
        }
        _ => Ok(()),
    }
}

fn compare_counts(source: &[(Instance, u64)], target: &[(Instance, u64)]) -> Result<(), Departure> {
    let count = |counts: &[(Instance, u64)], instance| {
        counts.iter().find(|&&(own, _)| own == instance).map_or(0, |&(_, count)| count)
    };
    for &(instance, _) in source.iter().chain(target) {
        let counts = Twin { source, target }.map(|counts| count(counts, instance));
        if counts.source != counts.target {
            return Err(Departure::Count(instance, counts));
        }
    }
    Ok(())
}
