//! Calls of the outside world that can change it, and so must happen alike on both sides.
//!
//! What the world may do follows from the source alone: from the callee's declaration, the call
//! site, and every call in progress. The same is then done to the target, whose attributes are
//! claims to be tested.

use irvet_interp::{Cell, Cells, ExternalCall, NewObject, ObjectKind, OriginId, Stop};
use irvet_ir::attr::{CaptureParts, MemoryLocation, ModRef};
use irvet_ir::{AttrArg, AttrKind, AttrPosition, CallOperand, TypeId};
use smallvec::SmallVec;

use super::mismatch::Spot;
use super::{Difference, Duel};
use crate::Reason;
use crate::choices::{Choices, Key, Topic};
use crate::inputs::{Values, Wanted};
use crate::pair::Twin;

/// After so many events the world exits, if it may. A run that has twice as many is given up.
const MAX_EVENTS: usize = 24;
const MAX_CALLBACK_DEPTH: u32 = 2;
/// The most objects that one call writes to.
const MAX_WRITES: usize = 8;

/// The locations of `memory(...)` in which the world has state of its own.
pub(super) const HIDDEN: [MemoryLocation; 3] =
    [MemoryLocation::Inaccessible, MemoryLocation::Errno, MemoryLocation::Other];

/// How likely the world is to do each thing that it may, in percent.
#[derive(Clone, Copy, Default)]
pub(super) struct Temperament {
    pub(super) writes: u64,
    pub(super) frees: u64,
    calls_back: u64,
    pub(super) unwinds: u64,
    pub(super) exits: u64,
}

#[derive(Default)]
pub(super) struct Events {
    pub(super) count: usize,
    /// How many of them could write inaccessible memory.
    pub(super) epoch: u64,
    pub(super) temperament: Temperament,
    /// The address of the callee of each.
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ending {
    Return,
    Unwind,
    /// Exit, or hang.
    Never,
}

/// The cell of a pointer argument, and an offset from that pointer.
pub(super) type ArgumentOffset = (usize, i64);

/// The cells of each argument and bundle operand.
pub(super) fn operand_ranges(
    machine: &irvet_interp::Machine,
    call: &ExternalCall,
) -> Result<SmallVec<[std::ops::Range<usize>; 6]>, Stop> {
    let mut end = 0;
    let range = |&ty: &TypeId| {
        let start = end;
        end += machine.program.cell_count(ty)?;
        Ok(start..end)
    };
    call.types.iter().map(range).collect()
}

pub(super) fn has(call: &ExternalCall, kind: AttrKind) -> bool {
    call.attrs(AttrPosition::Function).any(|attrs| attrs.has(kind))
}

/// Whether the callee itself cannot write, whatever the call's operand bundles do. LLVM concludes
/// that it neither frees nor synchronizes.
pub(super) fn is_read_only(call: &ExternalCall) -> bool {
    call.attrs(AttrPosition::Function)
        .any(|attrs| !attrs.memory().anywhere().contains(ModRef::WRITE))
}

impl<'p> Duel<'p> {
    pub(super) fn is_same_callee(&self, source: &ExternalCall, target: &ExternalCall) -> bool {
        self.source.object(source.callee).base == self.target.object(target.callee).base
            && self.source.object(source.callee).base < irvet_interp::region::LOCAL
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
            self.departure = Some(Err(Reason::CallLimit));
            return Err(Stop::Undecided);
        }
        Ok(())
    }

    /// Compares the arguments and all that the callee may read. Gives the arguments' cells.
    fn compare_call(
        &mut self,
        call: &ExternalCall,
        twin: Option<&ExternalCall>,
    ) -> Result<Values, Stop> {
        self.sight.found.clear();
        let ranges = operand_ranges(&self.source, call)?;
        let arg_cells = ranges[..call.arg_count].last().map_or(0, |last| last.end);
        let twin = twin.filter(|_| self.departure.is_none());
        if let Some(twin) = twin {
            // The result must fit too, in case the callee is called with another type.
            let result_cells = (
                self.pair.source.cell_count(call.result)?,
                self.pair.target.cell_count(twin.result)?,
            );
            if call.arg_count != twin.arg_count
                || twin.cells.len() < arg_cells
                || result_cells.0 != result_cells.1
            {
                self.depart(Difference::Calls);
            }
            // Inlining and lowering add and drop bundles.
            let compared = if call.types.len() == twin.types.len() {
                call.types.len()
            } else {
                call.arg_count
            };
            for (index, range) in ranges.into_iter().enumerate().take(compared) {
                let cells = Twin {
                    source: &call.cells[range.clone()],
                    target: twin.cells.get(range).unwrap_or_default(),
                };
                if !self.is_lent(call, index) || cells.source.len() != 1 {
                    self.compare_values(Spot::Argument(index), call.types[index], cells)?;
                } else if let ([source], [target]) = (cells.source, cells.target) {
                    self.compare_lent(
                        index,
                        call.types[index],
                        Twin { source: *source, target: *target },
                    )?;
                }
            }
            self.compare_memory(false)?;
            self.keep_found();
        }
        let target =
            |index| twin.and_then(|twin| twin.cells.get(index).copied()).unwrap_or(Cell::POISON);
        Ok(call
            .cells
            .iter()
            .enumerate()
            .map(|(index, &source)| Twin { source, target: target(index) })
            .collect())
    }

    /// Whether an operand is read, but not written or kept. LangRef says so of a `deopt` bundle's.
    /// And as no bundle changes what the callee itself does, one that only reads keeps no argument.
    fn is_lent(&self, call: &ExternalCall, index: usize) -> bool {
        let module = self.pair.source.module;
        let Some(own) = call.site.and_then(|at| at.inst(module).op.call()) else { return false };
        match own.operand_role(1 + index) {
            Some(CallOperand::Bundle { bundle, .. }) => {
                module.cx[own.bundles[bundle as usize].tag] == "deopt"
            }
            _ => !own.bundles.is_empty() && is_read_only(call) && has(call, AttrKind::NoUnwind),
        }
    }

    fn compare_lent(&mut self, index: usize, ty: TypeId, cells: Twin<Cell>) -> Result<(), Stop> {
        if cells.source.origin == OriginId::NONE {
            return self.compare_values(
                Spot::Argument(index),
                ty,
                Twin { source: &[cells.source], target: &[cells.target] },
            );
        }
        if self.source.may_access(cells.source, 1, ModRef::READ) {
            let source = self.source.load(cells.source, TypeId::I8)?;
            if let Some(target) = self.on_target(|target| target.load(cells.target, TypeId::I8)) {
                self.compare_values(
                    Spot::Argument(index),
                    TypeId::I8,
                    Twin { source: &source, target: &target },
                )?;
            }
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

    pub(super) fn draw_ending(&mut self, key: Key, call: &ExternalCall, is_over: bool) -> Ending {
        let is_read_only = is_read_only(call)
            || MemoryLocation::ALL
                .iter()
                .all(|&location| self.source.forbids(location, ModRef::WRITE).is_some());
        let must_come_back = self.source.standing_promise(AttrKind::WillReturn).is_some()
            || is_read_only && has(call, AttrKind::MustProgress);
        let may_unwind = !has(call, AttrKind::NoUnwind)
            && !has(call, AttrKind::Speculatable)
            && (self.pair.survey.catches
                || self.source.standing_promise(AttrKind::NoUnwind).is_none());
        let Temperament { unwinds, exits, .. } = self.events.temperament;
        let drawn = self.choices.weighted(
            key.on(Topic::Outcome),
            [
                (Ending::Return, 100 - unwinds - exits),
                (Ending::Unwind, unwinds),
                (Ending::Never, exits),
            ],
        );
        let is_allowed = |ending: &Ending| match ending {
            Ending::Return => !has(call, AttrKind::NoReturn),
            Ending::Unwind => may_unwind,
            Ending::Never => !must_come_back,
        };
        let preferred = if is_over && !must_come_back { Ending::Never } else { drawn };
        [preferred, Ending::Return, Ending::Never, Ending::Unwind]
            .into_iter()
            .find(is_allowed)
            .unwrap_or(Ending::Return)
    }

    pub(super) fn exception(&mut self) -> Result<Twin<Cell>, Stop> {
        let object = match self.world.exception {
            Some(object) => object,
            None => self.add_object(&NewObject::new(ObjectKind::Outside, 16, 16), None, false)?,
        };
        Ok(*self.world.exception.insert(object))
    }

    /// One of the numbers that `llvm.eh.typeid.for` gives.
    pub(super) fn draw_selector(&mut self, key: Key) -> Cell {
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
        for (index, &pointer) in pointers
            .iter()
            .enumerate()
            .filter(|_| self.departure.is_none())
            .collect::<SmallVec<[_; MAX_WRITES]>>()
        {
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

    /// A value for each byte that `initializes` promises.
    pub(super) fn draw_initialization(
        &mut self,
        key: Key,
        call: &ExternalCall,
    ) -> Result<Vec<(ArgumentOffset, Cell)>, Stop> {
        let mut bytes = Vec::new();
        for (index, cells) in (0..call.arg_count as u32).zip(operand_ranges(&self.source, call)?) {
            for range in
                call.attrs(AttrPosition::Param(index)).flat_map(|attrs| attrs.initializes())
            {
                let word = self
                    .choices
                    .draw(key.on(Topic::Contents).nth(index as usize), |rng| rng.below(4) * 0x55);
                bytes.extend(
                    range
                        .clone()
                        .take(256)
                        .map(|offset| ((cells.start, offset), Cell::int(word & 0xff))),
                );
            }
        }
        Ok(bytes)
    }

    /// The cells of the argument that the call is promised to return.
    pub(super) fn returned_argument(
        &self,
        call: &ExternalCall,
    ) -> Result<Option<std::ops::Range<usize>>, Stop> {
        let is_returned = |&index: &usize| {
            call.attrs(AttrPosition::Param(index as u32)).any(|attrs| attrs.has(AttrKind::Returned))
        };
        let Some(index) = (0..call.arg_count).find(is_returned) else { return Ok(None) };
        let range = operand_ranges(&self.source, call)?.swap_remove(index);
        match range.len() == self.pair.source.cell_count(call.result)? {
            true => Ok(Some(range)),
            false => {
                Err(Stop::unsupported("`returned` on an argument of another shape than the result"))
            }
        }
    }

    pub(super) fn wanted_result(&self, call: &ExternalCall<'p>) -> Wanted<'p> {
        let mut wanted = Wanted::by(self.pair.source.module, call.attrs(AttrPosition::Return));
        wanted.is_new = wanted.is_unaliased;
        wanted.is_defined |= has(call, AttrKind::NoCreateUndefOrPoison);
        let factor = |index: u32| call.cells.get(index as usize).map_or(0, |cell| cell.bits);
        for attrs in call.attrs(AttrPosition::Function) {
            if let Some(&AttrArg::IntPair(size, count)) = attrs.arg(AttrKind::AllocSize) {
                wanted.extent = wanted
                    .extent
                    .max(factor(size).saturating_mul(count.map_or(1, factor)).min(1 << 30));
                wanted.is_defined = true;
            }
        }
        for index in (0..call.arg_count as u32).filter(|&index| {
            call.attrs(AttrPosition::Param(index)).any(|attrs| attrs.has(AttrKind::AllocAlign))
        }) {
            wanted.align = wanted.align.max(factor(index).min(1 << 20).next_power_of_two());
        }
        wanted
    }

    /// The cell of a pointer argument that the callee may return, if it chooses to.
    pub(super) fn draw_passed_pointer(
        &mut self,
        key: Key,
        call: &ExternalCall,
        wanted: Wanted,
    ) -> Result<Option<usize>, Stop> {
        let module = self.pair.source.module;
        if !module.cx[call.result].is_ptr()
            || wanted.is_new
            || wanted.extent > 0
            || wanted.align > 1
        {
            return Ok(None);
        }
        let may_return = |index: usize| {
            call.attrs(AttrPosition::Param(index as u32)).all(|attrs| {
                attrs.captures().ret == CaptureParts::all() && !attrs.has(AttrKind::ByVal)
            })
        };
        let ranges = operand_ranges(&self.source, call)?;
        let passed = (0..call.arg_count)
            .filter(|&index| call.types[index] == call.result && may_return(index));
        let passed: SmallVec<[usize; 4]> = passed.map(|index| ranges[index].start).collect();
        let key = key.on(Topic::Argument);
        Ok(if !passed.is_empty() && self.choices.flag(key, 35) {
            self.choices.one_of(key.on(Topic::Callee), &passed)
        } else {
            None
        })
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
