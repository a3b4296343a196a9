//! One run of a source and its target, side by side against one outside world.
//!
//! The source runs up to its next *event*: a call that can change the world, or the end of the
//! call from outside. The target must then arrive at the same event. The world compares all that
//! the source lets it see, does to both what the source lets it do, and both go on.
//!
//! Once the target has departed, the source runs on alone: the departure counts only if the source
//! is defined to its end, since undefined behaviour reaches back in time.

mod compare;
mod event;
mod judge;
mod mismatch;
mod query;
mod shrink;
mod story;

use irvet_interp::{
    Cell, Cells, ClaimSite, Claimed, Disguise, ExternalCall, Limits, Machine, NewObject,
    ObjectKind, Pause, RunChoices, Speculation, Stop, region,
};
use irvet_ir::{AttrKind, AttrPosition, GlobalId, TypeId};
pub(crate) use mismatch::{Difference, Mismatch};

use crate::choices::{Choices, Key, Topic};
use crate::inputs::objects::Made;
use crate::inputs::{Slant, Values, Wanted};
use crate::pair::{Entry, Pair, Twin};
use crate::{Reason, Witness};

/// How many times the source's fuel the target gets.
const TARGET_FUEL_FACTOR: u64 = 4;
const LIMITS: Limits = Limits { steps: 1 << 24, depth: 2_000, memory: 16 << 20 };
/// The most calls from outside in one run.
const MAX_CALLS: usize = 4;

/// How to repeat a witness's run differently.
#[derive(Clone, Debug, Default)]
pub(crate) struct Variation {
    /// See [`RunChoices::flips`].
    pub(crate) flips: Vec<bool>,
    pub(crate) disguise: Option<(ClaimSite, Disguise)>,
    pub(crate) speculation: Option<Speculation>,
}

pub(crate) enum Outcome {
    Agreed,
    Departed(Mismatch),
    Inconclusive(Reason),
}

/// The state of the outside world during one run.
#[derive(Default)]
pub(crate) struct World {
    /// The pointers that it has: to visible variables, to its own objects, and those it has kept.
    pub(crate) known: Vec<Twin<Cell>>,
    /// How many of those, at the front, are to variables.
    variable_count: usize,
    pub(crate) made: Vec<Made>,
    pub(crate) free_address: u64,
    /// The integers that it has handed out.
    pub(crate) numbers: Vec<u64>,
    pub(crate) has_given_undef: bool,
    pub(crate) slant: Slant,
    /// The pointer that ends one object where a global starts, if there is one.
    pub(crate) abutting: Option<Key>,
    pub(crate) is_answering_query: bool,
    exception: Option<Twin<Cell>>,
    /// The constructors that each side has yet to run, last first.
    constructors: Twin<Vec<Cell>>,
    is_starting: bool,
    replaces_weak: bool,
}

/// Where a machine has come to rest.
enum Halt<'p> {
    Returned,
    Unwound,
    Event(ExternalCall<'p>),
    /// The program has exited, aborted, or is proved to hang.
    Ended(Stop),
}

pub(crate) struct Duel<'p> {
    pub(crate) pair: &'p Pair<'p>,
    pub(crate) source: Machine<'p>,
    pub(crate) target: Machine<'p>,
    pub(crate) choices: Choices,
    pub(crate) world: World,
    pub(crate) measures_footprints: bool,
    /// Why the target is no longer being run.
    departure: Option<Result<Mismatch, Reason>>,
    /// Why a departure in this run would not be certain.
    doubt: Option<Reason>,
    sight: compare::Sight,
    events: event::Events,
    queries: query::Queries,
    pub(crate) story: story::Story,
}

fn is_defined_end(stop: &Stop) -> bool {
    matches!(stop, Stop::Exit(_) | Stop::Abort | Stop::Hang(_))
}

impl<'p> Duel<'p> {
    pub(crate) fn new(pair: &'p Pair<'p>) -> Result<Self, Reason> {
        Ok(Self {
            pair,
            source: Machine::new(&pair.source, LIMITS).map_err(Reason::of)?,
            target: Machine::new(&pair.target, LIMITS).map_err(Reason::of)?,
            choices: Choices::new(),
            world: World::default(),
            measures_footprints: false,
            departure: None,
            doubt: None,
            sight: Default::default(),
            events: Default::default(),
            queries: Default::default(),
            story: Default::default(),
        })
    }

    pub(crate) fn play(&mut self, witness: &Witness, variation: &Variation) -> Outcome {
        let end = self.start(witness, variation).and_then(|()| self.make_calls());
        if let Err(stop) = &end {
            self.tell(|duel| duel.story.source = duel.source.report(stop));
        }
        let source_hangs = matches!(end, Err(Stop::Hang(_)));
        if let Err(stop) = end
            && !is_defined_end(&stop)
        {
            return match self.departure.take() {
                Some(Err(reason)) => Outcome::Inconclusive(reason),
                _ => Outcome::Inconclusive(Reason::of(stop)),
            };
        }
        self.check_added_calls();
        match (self.departure.take(), self.doubt.take()) {
            (None, _) => Outcome::Agreed,
            (Some(Err(reason)), _) | (_, Some(reason)) => Outcome::Inconclusive(reason),
            (Some(Ok(mismatch)), None) => Outcome::Departed(self.classify(mismatch, source_hangs)),
        }
    }

    fn start(&mut self, witness: &Witness, variation: &Variation) -> Result<(), Stop> {
        self.choices.start(witness);
        self.departure = None;
        self.doubt = self.pair.has_doubtful_broker.then(|| {
            Reason::Unsupported("!callback on a function that does more than forward".into())
        });
        let World { mut known, mut made, mut numbers, .. } = std::mem::take(&mut self.world);
        known.clear();
        made.clear();
        numbers.clear();
        let (slant, free_address) = (Slant::new(&self.choices), region::OUTSIDE);
        self.world = World { known, made, numbers, slant, free_address, ..World::default() };
        self.sight.reset();
        self.events.reset(&self.choices);
        self.queries.reset();

        let (survey, root) = (&self.pair.survey, Key::ROOT);
        let mut choices = RunChoices {
            pick: self.choices.draw(root.on(Topic::Pick), |rng| {
                [0, u64::MAX, rng.word(), rng.word()][rng.below(4) as usize]
            }),
            is_stack_shifted: self.choices.flag(root.on(Topic::StackShift), 25),
            replaces_weak: survey.has_weak
                && !self.is_weak(self.pair.entries[witness.entry].source)
                && self.choices.flag(root.on(Topic::ReplacesWeak), 40),
            weak_is_null: survey.has_extern_weak
                && self.choices.flag(root.on(Topic::WeakIsNull), 30),
            flips: variation.flips.clone(),
            ..RunChoices::default()
        };
        (self.source.limits.steps, self.target.limits.steps) =
            (witness.fuel, witness.fuel * TARGET_FUEL_FACTOR);
        self.source.reset(&choices)?;
        (choices.disguise, choices.speculation) = (variation.disguise, variation.speculation);
        self.target.reset(&choices)?;
        self.tell(|duel| duel.tell_link(&choices));
        self.world.replaces_weak = choices.replaces_weak;
        self.load()?;
        self.run_constructors()
    }

    pub(crate) fn address_of(&mut self, global: Twin<GlobalId>) -> Result<Twin<Cell>, Stop> {
        Ok(Twin {
            source: self.source.global(global.source)?,
            target: self.target.global(global.target)?,
        })
    }

    fn is_weak(&self, global: GlobalId) -> bool {
        self.pair.source.module[global].linkage.is_interposable()
    }

    /// Whether another definition stands in for the source's `global` in this run.
    fn is_replaced(&self, global: GlobalId) -> bool {
        self.world.replaces_weak && self.is_weak(global)
    }

    /// Fills what the linker or the loader may fill otherwise than the module says.
    fn load(&mut self) -> Result<(), Stop> {
        let (pair, key) = (self.pair, Key::ROOT.on(Topic::Global));
        for &variable in &pair.variables {
            let address = self.address_of(variable)?;
            self.world.known.extend(Some(address).filter(|address| address.source.bits != 0));
        }
        self.world.variable_count = self.world.known.len();
        if pair.survey.uses_null {
            let page =
                self.add_object(&NewObject::new(ObjectKind::Outside, 64, 1), Some(0), false)?;
            self.fill_object(key.on(Topic::Form), page, 0, 64, 1)?;
            self.sight.zero_page = Some(page);
        }
        for (index, &variable) in pair.variables.iter().enumerate() {
            let global = &pair.source.module[variable.source];
            let is_preset =
                global.as_variable().is_some_and(|variable| variable.externally_initialized);
            if global.is_declaration() || is_preset || self.is_replaced(variable.source) {
                let address = self.address_of(variable)?;
                self.fill_global(key.nth(index), address, variable.source)?;
            }
        }
        for (index, &(id, twin)) in pair.preset.iter().enumerate() {
            let target = twin.map_or(Ok(Cell::int(0)), |twin| self.target.global(twin))?;
            let address = Twin { source: self.source.global(id)?, target };
            self.fill_global(key.on(Topic::State).nth(index), address, id)?;
        }
        Ok(())
    }

    fn run_constructors(&mut self) -> Result<(), Stop> {
        let Some(list) = self.pair.constructors else { return Ok(()) };
        let mut lists = Twin {
            source: self.source.listed_functions(list)?,
            target: self.target.listed_functions(list)?,
        };
        // Constructors of equal priority may run in any order, and one may have been folded.
        let is_folded = lists.source.len() != lists.target.len();
        lists.source.reverse();
        lists.target.reverse();
        (self.world.constructors, self.world.is_starting) = (lists, true);
        self.tell(|duel| duel.story.lines.push("the constructors run".to_owned()));
        let end = self.converse(TypeId::VOID, 0);
        self.world.is_starting = false;
        if is_folded && self.events.count > 0 {
            self.doubt = Some(Reason::AmbiguousCalls);
        }
        end
    }

    fn make_calls(&mut self) -> Result<(), Stop> {
        let (pair, first) = (self.pair, self.choices.witness.entry);
        let is_main = |entry: &Entry| pair.main == Some(entry.source);
        let mut has_run_main = false;
        for call in 0..MAX_CALLS {
            let key = Key::ROOT.on(Topic::Call).nth(call);
            let odds =
                if pair.survey.has_hidden_state || pair.survey.outlasts_calls { 45 } else { 4 };
            if self.departure.is_some() || call > 0 && !self.choices.flag(key, odds) {
                break;
            }
            let entry = if call == 0 {
                Some(pair.entries[first])
            } else {
                self.choices.one_of(key.on(Topic::Callee), &pair.entries)
            };
            let Some(entry) = entry.filter(|entry| {
                !(has_run_main && is_main(entry) || self.is_replaced(entry.source))
            }) else {
                break;
            };
            has_run_main |= is_main(&entry);
            if call == 0 {
                self.vary_globals()?;
            }
            self.call_entry(key, entry, 0)?;
        }
        Ok(())
    }

    /// Other modules may have stored to a visible variable before the first call.
    fn vary_globals(&mut self) -> Result<(), Stop> {
        let (pair, key) = (self.pair, Key::ROOT.on(Topic::Global).on(Topic::Write));
        for (index, &variable) in pair.variables.iter().enumerate() {
            let is_mutable = pair.source.module[variable.source]
                .as_variable()
                .is_some_and(|v| !v.is_constant && v.init.is_some());
            if is_mutable && self.choices.flag(key.nth(index), 50) {
                let address = self.address_of(variable)?;
                // A constructor may have made it invariant.
                if self.source.object(self.source.object_of(address.source)).invariance().is_some()
                {
                    continue;
                }
                let object = self.target.object(self.target.object_of(address.target));
                if object.is_constant {
                    self.depart(Difference::Constant(variable.source));
                }
                self.fill_global(key.nth(index).on(Topic::Contents), address, variable.source)?;
            }
        }
        Ok(())
    }

    fn call_entry(&mut self, key: Key, entry: Entry, depth: u32) -> Result<(), Stop> {
        match entry.target {
            Ok(target) => {
                let callee = self.address_of(Twin { source: entry.source, target })?;
                self.call_both(key, callee, entry.source, depth)
            }
            Err(loss) => {
                self.depart(Difference::Interface(entry.source, loss));
                Ok(())
            }
        }
    }

    /// Calls `callee`, which in the source is `function`, and sees the call through.
    fn call_both(
        &mut self,
        key: Key,
        callee: Twin<Cell>,
        function: GlobalId,
        depth: u32,
    ) -> Result<(), Stop> {
        let module = self.pair.source.module;
        let (signature, attrs) =
            (module.cx.signature(module.function(function).ty), &module.function(function).attrs);
        let mut args = Values::new();
        for (index, &ty) in signature.params.iter().enumerate() {
            let mut wanted =
                Wanted::by(module, [&module.cx[attrs.get(AttrPosition::Param(index as u32))]]);
            wanted.is_called = self.pair.survey.called_params.contains(&(function, index));
            self.draw_value(key.on(Topic::Argument).nth(index), ty, wanted, &mut args)?;
        }
        if signature.variadic {
            let (key, word) = (
                key.on(Topic::Varargs),
                module.cx.int_type(module.layout.pointer_bits(Default::default())),
            );
            for index in 0..self.choices.draw(key, |rng| rng.below(5)).min(8) {
                self.draw_value(key.nth(index as usize), word, Wanted::stored(0), &mut args)?;
            }
        }
        self.tell(|duel| duel.tell_call(function, &args, depth));
        let cells = |side: fn(&Twin<Cell>) -> Cell| {
            args.iter().map(side).collect::<smallvec::SmallVec<[Cell; 8]>>()
        };
        self.source.call(callee.source, &cells(|arg| arg.source))?;
        self.on_target(|target| target.call(callee.target, &cells(|arg| arg.target)));
        match self.converse(signature.ret, depth) {
            Err(Stop::Undefined(_))
                if depth == 0 && self.breaks_speculatable(function, callee.target) =>
            {
                Ok(())
            }
            end => end,
        }
    }

    /// A function that gains `speculatable` must be defined even where its source is not.
    fn breaks_speculatable(&mut self, function: GlobalId, callee: Cell) -> bool {
        let ObjectKind::Function(Some(twin)) =
            self.target.object(self.target.object_of(callee)).kind
        else {
            return false;
        };
        let has_it = |module: &irvet_ir::Module, id| {
            module.function(id).attrs.has(
                &module.cx,
                AttrPosition::Function,
                AttrKind::Speculatable,
            )
        };
        let is_new =
            has_it(self.pair.target.module, twin) && !has_it(self.pair.source.module, function);
        if !is_new || self.departure.is_some() || self.events.count > 0 {
            return false;
        }
        let Err(stop @ Stop::Undefined(_)) = self.target.run() else { return false };
        self.tell(|duel| duel.story.source = "undefined behaviour, which it is allowed".to_owned());
        self.target_stopped(stop);
        self.reassign(ClaimSite {
            function: twin,
            inst: None,
            what: Claimed::Attr(AttrPosition::Function, AttrKind::Speculatable),
        });
        true
    }

    /// Runs both sides until the latest call from outside, which gives a `result`, has ended.
    /// An end of the whole program is an `Err` like any other stop of the source.
    fn converse(&mut self, result: TypeId, depth: u32) -> Result<(), Stop> {
        loop {
            let halt = self.advance_source(depth)?;
            let twin = self.advance_target(&halt, depth);
            if let Some(Err(_)) = self.departure {
                return Err(Stop::Undecided);
            }
            match (&halt, &twin) {
                (_, None)
                | (Halt::Returned, Some(Halt::Returned))
                | (Halt::Unwound, Some(Halt::Unwound)) => {}
                (Halt::Event(call), Some(Halt::Event(other)))
                    if self.is_same_callee(call, other) => {}
                (Halt::Ended(a), Some(Halt::Ended(b))) if is_same_end(a, b) => {}
                (halt, Some(twin)) => self.halts_differ(halt, twin),
            }
            self.compare_logs();
            match halt {
                Halt::Event(call) => {
                    let twin = if let Some(Halt::Event(twin)) = twin { Some(twin) } else { None };
                    self.answer_event(&call, twin.as_ref(), depth)?;
                }
                Halt::Ended(stop) => {
                    // Exit handlers can read memory.
                    if let Stop::Exit(_) = stop {
                        self.compare_memory(false)?;
                    }
                    return Err(stop);
                }
                Halt::Returned | Halt::Unwound => {
                    let result = Some(result).filter(|_| matches!(halt, Halt::Returned));
                    self.tell(|duel| duel.tell_end(result, depth));
                    return self.compare_end(result, depth == 0);
                }
            }
        }
    }

    fn advance_source(&mut self, depth: u32) -> Result<Halt<'p>, Stop> {
        loop {
            let pause = run(
                &mut self.source,
                &mut self.world.constructors.source,
                self.world.is_starting && depth == 0,
            );
            let step = pause.and_then(|pause| match pause {
                Pause::Returned => Ok(Some(Halt::Returned)),
                Pause::Unwound => Ok(Some(Halt::Unwound)),
                Pause::External => self.source_calls_out(),
            });
            match step {
                Ok(None) => {}
                Ok(Some(halt)) => return Ok(halt),
                Err(stop) if is_defined_end(&stop) => return Ok(Halt::Ended(stop)),
                Err(stop) => return Err(stop),
            }
        }
    }

    /// `None` if the target has departed. `expected` is where the source has come to rest.
    fn advance_target(&mut self, expected: &Halt<'p>, depth: u32) -> Option<Halt<'p>> {
        while self.departure.is_none() {
            let pause = run(
                &mut self.target,
                &mut self.world.constructors.target,
                self.world.is_starting && depth == 0,
            );
            let step = pause.and_then(|pause| match pause {
                Pause::Returned => Ok(Some(Halt::Returned)),
                Pause::Unwound => Ok(Some(Halt::Unwound)),
                Pause::External => self.target_calls_out(expected),
            });
            match step {
                Ok(None) => {}
                Ok(Some(halt)) => return Some(halt),
                Err(stop) if is_defined_end(&stop) => return Some(Halt::Ended(stop)),
                Err(stop) => self.target_stopped(stop),
            }
        }
        None
    }

    /// Does something to the target, unless it has departed or now does.
    fn on_target<T>(&mut self, act: impl FnOnce(&mut Machine<'p>) -> Result<T, Stop>) -> Option<T> {
        if self.departure.is_some() {
            return None;
        }
        act(&mut self.target).map_err(|stop| self.target_stopped(stop)).ok()
    }

    fn result_cells(&self) -> Twin<Cells> {
        Twin {
            source: Cells::from_slice(self.source.result()),
            target: Cells::from_slice(self.target.result()),
        }
    }
}

/// Runs a machine on. While the program starts, its constructors count as one call.
fn run(
    machine: &mut Machine,
    constructors: &mut Vec<Cell>,
    is_starting: bool,
) -> Result<Pause, Stop> {
    loop {
        if is_starting && machine.is_idle() {
            let Some(constructor) = constructors.pop() else { return Ok(Pause::Returned) };
            machine.call(constructor, &[])?;
        }
        match machine.run()? {
            Pause::Returned if is_starting => {}
            Pause::Unwound if is_starting => return Err(Stop::Abort),
            pause => return Ok(pause),
        }
    }
}

fn is_same_end(a: &Stop, b: &Stop) -> bool {
    match (a, b) {
        (Stop::Exit(a), Stop::Exit(b)) => a == b,
        _ => std::mem::discriminant(a) == std::mem::discriminant(b),
    }
}
