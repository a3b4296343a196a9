//! Calls of the outside world that can change it, and so must happen alike on both sides.
//!
//! The world does to the source what the [callee](super::callee) may. The same is then done to the
//! target, whose attributes are claims to be tested.

use irvet_interp::{Cell, Cells, ExternalCall, ObjectKind, Stop, region};
use irvet_ir::attr::{MemoryLocation, ModRef};
use irvet_ir::{AttrKind, TypeId};
use smallvec::SmallVec;

use super::callee::{Ending, HIDDEN, Temperament, has, is_read_only};
use super::{Departure, Duel};
use crate::Reason;
use crate::choices::{Choices, Key, Topic};
use crate::inputs::Values;
use crate::pair::Twin;

/// After so many events the world exits, if it may. A run that has twice as many is given up.
const MAX_EVENTS: usize = 24;
const MAX_CALLBACK_DEPTH: u32 = 2;
/// The most objects that one call writes to.
const MAX_WRITES: usize = 8;

#[derive(Default)]
pub(super) struct Events {
    pub(super) count: usize,
    /// How many of them could write inaccessible memory.
    pub(super) epoch: u64,
    pub(super) temperament: Temperament,
    /// The address of the callee of each. The last is that of the latest to start or to go on.
    pub(super) callees: Vec<u64>,
}

impl Events {
    pub(super) fn reset(&mut self, choices: &Choices) {
        let quiet = Temperament::default();
        self.temperament = match choices.mood(Topic::Event).below(10) {
            0 => quiet,
            1 => Temperament { writes: 85, ..quiet },
            2..=3 => Temperament { writes: 50, frees: 60, exits: 10, ..quiet },
            4 => Temperament { writes: 40, calls_back: 70, ..quiet },
            5..=6 => Temperament { writes: 50, unwinds: 60, ..quiet },
            7..=8 => Temperament { writes: 50, exits: 55, ..quiet },
            _ => Temperament { writes: 50, frees: 10, calls_back: 20, unwinds: 20, exits: 10 },
        };
        (self.count, self.epoch) = (0, 0);
        self.callees.clear();
    }
}

impl<'p> Duel<'p> {
    pub(super) fn is_same_callee(&self, source: &ExternalCall, target: &ExternalCall) -> bool {
        self.source.object(source.callee).base == self.target.object(target.callee).base
            && self.source.object(source.callee).base < region::LOCAL
    }

    /// `twin` is the target's call, unless the target has departed.
    pub(super) fn answer_event(
        &mut self,
        call: &ExternalCall<'p>,
        twin: Option<&ExternalCall<'p>>,
        depth: u32,
    ) -> Result<(), Stop> {
        let key = Key::ROOT.on(Topic::Event).nth(self.events.count);
        self.note_event(call)?;
        self.tell(|duel| duel.tell_external(call, depth));
        let args = self.compare_call(call, twin)?;
        self.touch_hidden_state(call);
        // With the target gone, the shortest defined run of the source is the best evidence.
        let is_over = self.departure.is_some() || self.events.count > MAX_EVENTS;
        let ending = self.draw_ending(key, call, is_over);
        if ending != Ending::Never {
            let seen = std::mem::take(&mut self.sight.found);
            self.write_and_free(key, &seen, !is_read_only(call), depth)?;
            if !is_read_only(call) {
                self.call_back(key, call, &seen, depth)?;
                // What it called back lies within it, and not between it and the next call.
                self.events.callees.push(self.source.object(call.callee).base);
            }
            self.sight.found = seen;
        }
        match ending {
            Ending::Return => {
                self.initialize_arguments(key, call, &args)?;
                let result = self.draw_result(key, call, &args)?;
                self.tell(|duel| duel.tell_answer(call, &result, depth));
                self.source.answer(&result.iter().map(|cell| cell.source).collect::<Cells>())?;
                self.on_target(|target| {
                    target.answer(&result.iter().map(|cell| cell.target).collect::<Cells>())
                });
            }
            Ending::Unwind => {
                self.tell_act(depth, |_| "unwinds".to_owned());
                let (object, selector) = (self.exception()?, self.draw_selector(key));
                self.source.throw(&[object.source, selector])?;
                self.on_target(|target| target.throw(&[object.target, selector]));
            }
            Ending::Never => {
                self.tell_act(depth, |_| "ends the program".to_owned());
                self.on_target(|target| {
                    if let stop @ Stop::Undefined(_) = target.end_program(Stop::Exit(0)) {
                        Err(stop)
                    } else {
                        Ok(())
                    }
                });
                return Err(self.source.end_program(Stop::Exit(0)));
            }
        }
        Ok(())
    }

    fn note_event(&mut self, call: &ExternalCall) -> Result<(), Stop> {
        let callee = self.source.object(call.callee).base;
        // LLVM merges two calls in a row of a function that only writes.
        let reads = self.source.forbids(MemoryLocation::Inaccessible, ModRef::READ).is_none();
        if !reads && self.events.callees.last() == Some(&callee) || self.queries.has_callee(callee)
        {
            self.doubt = Some(Reason::AmbiguousCalls);
        }
        self.events.callees.push(callee);
        self.events.count += 1;
        self.events.epoch +=
            u64::from(self.source.forbids(MemoryLocation::Inaccessible, ModRef::WRITE).is_none());
        self.source.note_progress();
        self.target.note_progress();
        if self.events.count > 2 * MAX_EVENTS {
            self.departure = Some(Departure::Undecided(Reason::CallLimit));
            return Err(Stop::Undecided);
        }
        Ok(())
    }

    fn touch_hidden_state(&mut self, call: &ExternalCall) {
        for (location, kind) in HIDDEN
            .into_iter()
            .flat_map(|location| [(location, ModRef::WRITE), (location, ModRef::READ)])
        {
            if self.source.forbids(location, kind).is_none() {
                self.on_target(|target| target.touch(location, kind));
            }
        }
        if !is_read_only(call) && self.source.synchronize(None).is_ok() {
            self.on_target(|target| target.synchronize(None));
        }
    }

    /// One of the numbers that `llvm.eh.typeid.for` gives.
    fn draw_selector(&mut self, key: Key) -> Cell {
        Cell::int(1 + self.choices.draw(key.on(Topic::Pick), |rng| rng.below(3)) % 3)
    }

    fn store_both(&mut self, at: Twin<Cell>, ty: TypeId, value: Twin<Cell>) -> Result<(), Stop> {
        self.source.store(at.source, ty, &[value.source])?;
        self.on_target(|target| target.store(at.target, ty, &[value.target]));
        Ok(())
    }

    /// Writes to and frees what the world has just `seen`, and then what it knew before.
    fn write_and_free(
        &mut self,
        key: Key,
        seen: &[Twin<Cell>],
        may_free: bool,
        depth: u32,
    ) -> Result<(), Stop> {
        let Temperament { writes, frees, .. } = self.events.temperament;
        let pointers: SmallVec<[_; MAX_WRITES]> =
            seen.iter().chain(self.world.known.iter().rev()).copied().take(MAX_WRITES).collect();
        // With the target gone, a pointer's counterpart may be missing.
        let writable = if self.departure.is_none() { &pointers[..] } else { &[] };
        for (index, &pointer) in writable.iter().enumerate() {
            let key = key.on(Topic::Write).nth(index);
            if !self.choices.flag(key, writes) {
                continue;
            }
            let offset = self.choices.draw(key.on(Topic::Offset), |rng| {
                [0, 0, 0, 0, 8, 8, 4, 16][rng.below(8) as usize]
            }) % 64;
            let at = [pointer.offset(offset as i64), pointer]
                .into_iter()
                .find(|at| self.may_write(at.source, 1));
            let Some(at) = at else { continue };
            if let Some((ty, value)) =
                self.draw_store(key, at.source, |duel, len| duel.may_write(at.source, len))?
            {
                self.tell_act(depth, |duel| duel.show_store(at.source, ty, value.source));
                self.store_both(at, ty, value)?;
            }
        }
        for (index, &pointer) in pointers.iter().enumerate().filter(|_| may_free) {
            let base = self.source.object(self.source.object_of(pointer.source)).base;
            let block = pointer.offset(base.wrapping_sub(pointer.source.bits) as i64);
            if self.choices.flag(key.on(Topic::Free).nth(index), frees / (1 + index as u64))
                && self.source.may_free(block.source)
            {
                self.tell_act(depth, |duel| format!("frees {}", duel.show_pointer(block.source)));
                self.source.free(block.source)?;
                self.on_target(|target| target.free(block.target));
            }
        }
        Ok(())
    }

    /// Calls a visible function, or one whose address the world has.
    fn call_back(
        &mut self,
        key: Key,
        call: &ExternalCall,
        seen: &[Twin<Cell>],
        depth: u32,
    ) -> Result<(), Stop> {
        let (key, module) = (key.on(Topic::Callback), self.pair.source.module);
        let odds = self.events.temperament.calls_back / (1 + 2 * u64::from(depth));
        let is_possible = depth < MAX_CALLBACK_DEPTH
            && !has(call, AttrKind::NoCallback)
            && !self.world.is_starting;
        if !is_possible || self.departure.is_some() || !self.choices.flag(key, odds) {
            return Ok(());
        }
        let mut callees = Vec::new();
        for &pointer in seen.iter().chain(&self.world.known) {
            if let ObjectKind::Function(Some(function)) =
                self.source.object(self.source.object_of(pointer.source)).kind
            {
                callees.push((function, pointer));
            }
        }
        for entry in &self.pair.entries {
            if let Ok(target) = entry.target {
                callees
                    .push((entry.source, self.address_of(Twin { source: entry.source, target })?));
            }
        }
        let may_recur = self.source.standing_promise(AttrKind::NoRecurse).is_none();
        callees.retain(|&(function, pointer)| {
            let twin = match self.target.object(self.target.object_of(pointer.target)).kind {
                ObjectKind::Function(Some(twin)) => Some(twin),
                _ => None,
            };
            module[function].body().is_some()
                && self.pair.main != Some(function)
                && !self.is_replaced(function)
                && (may_recur || !self.source.is_running(function))
                && twin.is_some_and(|twin| {
                    self.pair.is_called_alike(function, twin)
                        && self.pair.target.module[twin].body().is_some()
                })
        });
        match self.choices.one_of(key.on(Topic::Callee), &callees) {
            Some((function, pointer)) => self.call_both(key, pointer, function, depth + 1),
            None => Ok(()),
        }
    }

    /// Writes the bytes that `initializes` promises.
    fn initialize_arguments(
        &mut self,
        key: Key,
        call: &ExternalCall,
        args: &[Twin<Cell>],
    ) -> Result<(), Stop> {
        for (at, byte) in self.draw_initialization(key, call)? {
            let at = args[at.0].offset(at.1);
            if self.may_write(at.source, 1) {
                self.store_both(at, TypeId::I8, Twin::same(byte))?;
            }
        }
        Ok(())
    }

    fn draw_result(
        &mut self,
        key: Key,
        call: &ExternalCall<'p>,
        args: &[Twin<Cell>],
    ) -> Result<Values, Stop> {
        let (key, wanted, mut result) =
            (key.on(Topic::Result), self.wanted_result(call), Values::new());
        if let Some(range) = self.returned_argument(call)? {
            result.extend_from_slice(&args[range]);
        } else if let Some(cell) = self.draw_passed_pointer(key, call, wanted)? {
            result.push(args[cell]);
        } else {
            self.draw_value(key, call.result, wanted, &mut result)?;
        }
        Ok(result)
    }
}
