//! One run of a source and its target, side by side against one outside world.
//!
//! The source runs up to its next *event*: a call that can change the world, or the end of the
//! call from outside. The target must then arrive at the same event. The world compares all that
//! the source lets it see, does to both what the source lets it do, and both go on.
//!
//! Once the target has departed, the source runs on alone: the departure counts only if the source
//! is defined to its end, since undefined behaviour reaches back in time.

mod callee;
mod caller;
mod compare;
mod event;
mod judge;
mod mismatch;
mod operands;
mod query;
mod setup;
mod shrink;
mod story;

use irvet_interp::{
    Cell, Cells, ClaimSite, Disguise, ExternalCall, Limits, Machine, Pause, Speculation, Stop,
};
use irvet_ir::{AttrKind, AttrPosition, GlobalId, Module, TypeId};
pub(crate) use mismatch::{Difference, Mismatch};

use crate::choices::{Choices, Key};
use crate::inputs::Slant;
use crate::inputs::objects::Made;
use crate::pair::{Pair, Twin};
use crate::{Reason, Witness};

const LIMITS: Limits = Limits { steps: 1 << 24, depth: 2_000, memory: 16 << 20 };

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

/// Why the target is no longer being run.
enum Departure {
    Shown(Mismatch),
    Undecided(Reason),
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
    departure: Option<Departure>,
    /// Why a departure in this run would not be certain.
    doubt: Option<Reason>,
    sight: compare::Sight,
    events: event::Events,
    queries: query::Queries,
    pub(crate) story: story::Story,
}

fn has_function_attr(module: &Module, id: GlobalId, kind: AttrKind) -> bool {
    module.function(id).attrs.has(&module.cx, AttrPosition::Function, kind)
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
                Some(Departure::Undecided(reason)) => Outcome::Inconclusive(reason),
                _ => Outcome::Inconclusive(Reason::of(stop)),
            };
        }
        self.check_added_calls();
        match (self.departure.take(), self.doubt.take()) {
            (None, _) => Outcome::Agreed,
            (Some(Departure::Undecided(reason)), _) | (_, Some(reason)) => {
                Outcome::Inconclusive(reason)
            }
            (Some(Departure::Shown(mismatch)), None) => {
                Outcome::Departed(self.classify(mismatch, source_hangs))
            }
        }
    }

    pub(crate) fn address_of(&mut self, global: Twin<GlobalId>) -> Result<Twin<Cell>, Stop> {
        Ok(Twin {
            source: self.source.global(global.source)?,
            target: self.target.global(global.target)?,
        })
    }

    /// Runs both sides until the latest call from outside, which gives a `result`, has ended.
    /// An end of the whole program is an `Err` like any other stop of the source.
    fn converse(&mut self, result: TypeId, depth: u32) -> Result<(), Stop> {
        loop {
            let halt = self.advance_source(depth)?;
            let twin = self.advance_target(&halt, depth);
            if let Some(Departure::Undecided(_)) = self.departure {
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
