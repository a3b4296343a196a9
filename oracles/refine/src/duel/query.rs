//! Calls of the outside world that cannot change it: they write at most their arguments and `errno`.
//!
//! A pass may drop, merge or move such a call, so it is no event. Its callee is a function of the
//! arguments and the bytes that it may read, and the world makes that function up as it goes. Two
//! calls get the same answer unless what they show the callee certainly differs. So a target that
//! fills in what the source left undef, poison or chosen is answered like the source.

use irvet_interp::{
    Address, Bytes, Cell, Cells, Claimed, Cycle, ExternalCall, Location, Machine, ObjectId,
    ObjectKind, OriginId, Stop, Taint, is_library_name,
};
use irvet_ir::attr::{CaptureParts, MemoryEffects, MemoryLocation, ModRef};
use irvet_ir::{AttrKind, GlobalId, MdKind, TypeId};
use smallvec::SmallVec;

use super::event::{ArgumentOffset, Ending, HIDDEN, has, is_read_only, operand_ranges};
use super::{Difference, Duel, Halt};
use crate::Reason;
use crate::choices::{Key, Topic};
use crate::inputs::Values;
use crate::pair::Twin;

/// How many bytes the callee reads behind each pointer, and of how many globals.
const WINDOW: usize = 16;
const READ_GLOBALS: usize = 6;
const MAX_QUERIES: usize = 96;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Source,
    Target,
}

impl<T> Twin<T> {
    fn on(self, side: Side) -> T {
        if side == Side::Source { self.source } else { self.target }
    }
}

/// Up to 64 bits that a call shows its callee.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Shown {
    bits: u64,
    known: u64,
    /// For a target, why some bits are not known.
    taint: Taint,
}

const HIDDEN_FROM_VIEW: Shown = Shown { bits: 0, known: 0, taint: Taint::NONE };

struct Query {
    /// The callee's address.
    callee: u64,
    side: Side,
    shown: Vec<Shown>,
    /// An index into [`Queries::plans`].
    plan: usize,
    /// What the call may do with the world's own state.
    effects: MemoryEffects,
    synchronizes: bool,
    /// For a target's call, where it stands if it must have a counterpart in the source.
    obligation: Option<Option<Location>>,
}

impl Query {
    fn agrees_with(&self, callee: u64, shown: &[Shown]) -> bool {
        let agree = |(a, b): (&Shown, &Shown)| (a.bits ^ b.bits) & a.known & b.known == 0;
        self.callee == callee
            && self.shown.len() == shown.len()
            && self.shown.iter().zip(shown).all(agree)
    }

    /// The first thing that the source's query shows and the target's `shown` does not.
    fn lacking(&self, shown: &[Shown]) -> Option<Taint> {
        let lacks =
            |(old, new): &(&Shown, &Shown)| old.known & !new.known != 0 && new.taint != Taint::NONE;
        self.shown.iter().zip(shown).find(lacks).map(|(_, new)| new.taint)
    }
}

/// What the callee does. Arguments are named by their cell.
#[derive(Clone)]
struct Plan {
    stores: Vec<(ArgumentOffset, TypeId, Twin<Cell>)>,
    frees: Option<usize>,
    ending: Ending,
    /// The result or the exception, unless it is the arguments in `passed`.
    result: Values,
    passed: Option<std::ops::Range<usize>>,
}

#[derive(Default)]
pub(super) struct Queries {
    asked: Vec<Query>,
    plans: Vec<Plan>,
    bytes: Bytes,
}

impl Queries {
    pub(super) fn reset(&mut self) {
        self.asked.clear();
        self.plans.clear();
    }

    pub(super) fn has_callee(&self, callee: u64) -> bool {
        self.asked.iter().any(|query| query.callee == callee && query.side == Side::Source)
    }
}

/// What the calls in progress leave an external callee of the world's own state.
fn hidden_effects(machine: &Machine) -> MemoryEffects {
    let allowed = |location| {
        [ModRef::READ, ModRef::WRITE]
            .into_iter()
            .filter(move |&kind| machine.forbids(location, kind).is_none())
    };
    HIDDEN.into_iter().fold(MemoryEffects::NONE, |effects, location| {
        effects.with(location, allowed(location).collect())
    })
}

fn changes_world(effects: MemoryEffects) -> bool {
    (effects.get(MemoryLocation::Inaccessible) | effects.get(MemoryLocation::Other))
        .contains(ModRef::WRITE)
}

impl<'p> Duel<'p> {
    fn machine(&mut self, side: Side) -> &mut Machine<'p> {
        if side == Side::Source { &mut self.source } else { &mut self.target }
    }

    fn external_call(&mut self, side: Side) -> Result<ExternalCall<'p>, Stop> {
        let machine = self.machine(side);
        let call = machine.external_call()?;
        let module = machine.program.module;
        let is_special = |id: GlobalId| {
            is_library_name(module.name(id))
                || module.function(id).attrs.has(
                    &module.cx,
                    irvet_ir::AttrPosition::Function,
                    AttrKind::AllocKind,
                )
        };
        let bundles = call.site.into_iter().flat_map(|at| at.inst(module).bundles());
        let has_attached_call =
            bundles.into_iter().any(|(tag, _)| module.cx[tag] == "clang.arc.attachedcall");
        if call.function.is_some_and(is_special) || has_attached_call {
            self.doubt = Some(Reason::LibraryFunction);
        }
        // The world does not keep the promise to only pass the arguments on.
        if call.function.is_some_and(|id| module[id].metadata.get(MdKind::Callback).is_some()) {
            self.doubt = Some(Reason::Unsupported("!callback on a declaration".into()));
        }
        Ok(call)
    }

    /// Answers the source's external call if it is a query, and else gives it as an event.
    pub(super) fn source_calls_out(&mut self) -> Result<Option<Halt<'p>>, Stop> {
        let (call, effects) = (self.external_call(Side::Source)?, hidden_effects(&self.source));
        if changes_world(effects) {
            return Ok(Some(Halt::Event(call)));
        }
        if self.events.callees.contains(&self.source.object(call.callee).base) {
            self.doubt = Some(Reason::AmbiguousCalls);
        }
        let shown = self.show_callee(Side::Source, &call, effects, None)?;
        self.answer_query(Side::Source, &call, shown, effects).map(|()| None)
    }

    /// Likewise for the target, whose own attributes must not decide which of the two it is.
    pub(super) fn target_calls_out(
        &mut self,
        expected: &Halt<'p>,
    ) -> Result<Option<Halt<'p>>, Stop> {
        let call = self.external_call(Side::Target)?;
        let callee = self.target.object(call.callee).base;
        let is_expected =
            matches!(expected, Halt::Event(event) if self.is_same_callee(event, &call));
        let (claimed, is_asked) = (hidden_effects(&self.target), self.queries.has_callee(callee));
        if is_expected && (!is_asked || changes_world(claimed))
            || !is_asked && changes_world(claimed)
        {
            return Ok(Some(Halt::Event(call)));
        }
        let glimpse = self.show_callee(Side::Target, &call, MemoryEffects::ANY, None)?;
        let is_counterpart =
            |query: &&Query| query.side == Side::Source && query.agrees_with(callee, &glimpse);
        let counterparts: Vec<&Query> = self.queries.asked.iter().filter(is_counterpart).collect();
        if counterparts.is_empty() {
            return self.answer_query(Side::Target, &call, glimpse, claimed).map(|()| None);
        }
        // The callee does to the target what it could do at each of the source's like calls.
        let effects =
            counterparts.iter().fold(MemoryEffects::ANY, |all, query| all & query.effects);
        let synchronizes = counterparts.iter().all(|query| query.synchronizes);
        let read: Vec<bool> = (0..glimpse.len())
            .map(|index| counterparts.iter().all(|query| query.shown[index].known != 0))
            .collect();
        let mut shown = self.show_callee(Side::Target, &call, effects, Some(&read))?;
        for location in HIDDEN {
            if effects.get(location).contains(ModRef::WRITE) {
                self.target.touch(location, ModRef::WRITE)?;
            }
            let unread = effects
                .get(location)
                .contains(ModRef::READ)
                .then(|| self.target.forbids(location, ModRef::READ));
            if let Some(claim) = unread.flatten() {
                shown[0] =
                    Shown { known: 0, taint: self.target.poison_for(claim).taint, ..shown[0] };
            }
        }
        if synchronizes {
            self.target.synchronize(None)?;
        }
        self.answer_query(Side::Target, &call, shown, effects).map(|()| None)
    }

    /// The world's own state, the arguments, and the first bytes behind them and of some globals.
    /// A source shows what its callee may read. A target shows everything, but only the entries
    /// marked in `read` are really read, and so checked.
    fn show_callee(
        &mut self,
        side: Side,
        call: &ExternalCall,
        effects: MemoryEffects,
        read: Option<&[bool]>,
    ) -> Result<Vec<Shown>, Stop> {
        let reads_state = effects.get(MemoryLocation::Inaccessible).contains(ModRef::READ);
        // The top bit stands for all other state that the callee may read.
        let known = if reads_state {
            u64::MAX
        } else {
            u64::from(effects.anywhere().contains(ModRef::READ)) << 63
        };
        let mut shown = vec![Shown { bits: self.events.epoch, known, taint: Taint::NONE }];
        let mut pointers: SmallVec<[Cell; 8]> = SmallVec::new();
        let variables = self.world.variable_count.min(READ_GLOBALS);
        let globals: SmallVec<[Cell; READ_GLOBALS]> =
            self.world.known[..variables].iter().map(|pointer| pointer.on(side)).collect();
        let mut bytes = std::mem::take(&mut self.queries.bytes);
        let machine = self.machine(side);
        let mut cells = &call.cells[..];
        for &ty in &call.types[..call.arg_count] {
            for lane in machine.program.shape(ty)?.lanes() {
                for &cell in cells.split_off(..lane.cells()).unwrap_or_default() {
                    shown.push(show(machine, side, cell, u64::MAX));
                    pointers.extend(lane.is_ptr().then_some(cell));
                }
            }
        }
        for pointer in pointers.into_iter().chain(globals) {
            let object = machine.object(machine.object_of(pointer));
            let offset =
                pointer.bits.wrapping_sub(object.base).min(object.bytes().len() as u64) as usize;
            let len =
                if pointer.is_known() { (object.bytes().len() - offset).min(WINDOW) } else { 0 };
            let is_read = match side {
                Side::Source => machine.may_access(pointer, len as u64, ModRef::READ),
                Side::Target => {
                    read.is_some_and(|read| read[shown.len()..][..WINDOW / 8].contains(&true))
                }
            };
            if is_read && len > 0 {
                machine.read(pointer, len as u64, &mut bytes)?;
            }
            let (bytes, offset) = if is_read {
                (&bytes, 0)
            } else {
                (machine.object(machine.object_of(pointer)).bytes(), offset)
            };
            let len = if is_read || side == Side::Target { len } else { 0 };
            for start in (0..WINDOW).step_by(8) {
                let join = |word: Shown, index: usize| {
                    let (byte, shift) = (
                        show(machine, side, bytes.byte(offset + index), 0xff),
                        8 * (index - start),
                    );
                    Shown {
                        bits: word.bits | byte.bits << shift,
                        known: word.known | byte.known << shift,
                        taint: word.taint.join(byte.taint),
                    }
                };
                shown.push((start..len.min(start + 8)).fold(HIDDEN_FROM_VIEW, join));
            }
        }
        self.queries.bytes = bytes;
        Ok(shown)
    }

    fn answer_query(
        &mut self,
        side: Side,
        call: &ExternalCall<'p>,
        shown: Vec<Shown>,
        effects: MemoryEffects,
    ) -> Result<(), Stop> {
        let callee = self.machine(side).object(call.callee).base;
        let plans = self
            .queries
            .asked
            .iter()
            .filter(|query| query.agrees_with(callee, &shown))
            .map(|query| query.plan);
        let plans: SmallVec<[usize; 4]> = plans.collect();
        if plans.windows(2).any(|pair| pair[0] != pair[1]) || self.queries.asked.len() > MAX_QUERIES
        {
            let is_crowded = self.queries.asked.len() > MAX_QUERIES;
            self.departure =
                Some(Err(if is_crowded { Reason::CallLimit } else { Reason::AmbiguousCalls }));
            return Err(Stop::Undecided);
        }
        let index = match plans.first() {
            Some(&index) => index,
            None => {
                self.world.is_answering_query = true;
                let plan = if side == Side::Source {
                    self.draw_plan(call)
                } else {
                    self.draw_target_plan(call)
                };
                self.world.is_answering_query = false;
                self.queries.plans.push(plan?);
                self.queries.plans.len() - 1
            }
        };
        let mut plan = self.queries.plans[index].clone();
        let is_speculatable = has(call, AttrKind::Speculatable)
            && call.function.is_some_and(|id| self.was_speculatable(side, id));
        // A speculatable callee may be handed poison, which it hands back.
        let mut counterparts = self
            .queries
            .asked
            .iter()
            .filter(|query| query.side == Side::Source && query.agrees_with(callee, &shown));
        let lacking = counterparts
            .try_fold(Taint::NONE, |_, query| query.lacking(&shown))
            .filter(|taint| taint.is_poison());
        // A read that an attribute forbids matters only if what it finds does.
        let is_hidden_read =
            lacking.and_then(|taint| self.target.cause(taint)?.claim).is_some_and(|claim| {
                matches!(claim.what, Claimed::Attr(_, AttrKind::Memory | AttrKind::WriteOnly))
            });
        if let Some(taint) = lacking
            .filter(|_| is_hidden_read || is_speculatable && !self.wanted_result(call).is_defined)
        {
            plan.stores
                .iter_mut()
                .for_each(|store| store.2.target = Cell { taint, ..Cell::POISON });
            plan.result.iter_mut().for_each(|cell| cell.target = Cell { taint, ..Cell::POISON });
        }
        // The callee has no other way to synchronize than to write through an argument.
        let synchronizes = side == Side::Source
            && self.source.standing_promise(AttrKind::NoSync).is_none()
            && !is_read_only(call)
            && call.cells.iter().any(|&cell| {
                cell.origin != OriginId::NONE
                    && self.may_write(cell, 1)
                    && self.source.object(self.source.object_of(cell)).kind != ObjectKind::Stack
            });
        let is_repeated = |query: &Query| {
            (query.side, query.callee, query.effects, query.synchronizes)
                == (side, callee, effects, synchronizes)
                && query.shown == shown
        };
        if !self.queries.asked.iter().any(is_repeated) {
            let obligation =
                (side == Side::Target && !is_speculatable && !is_hidden_read).then_some(call.site);
            self.queries.asked.push(Query {
                callee,
                side,
                shown,
                plan: index,
                effects,
                synchronizes,
                obligation,
            });
            if side == Side::Source {
                self.tell(|duel| {
                    duel.tell_query(
                        call,
                        plan.ending,
                        plan.passed.is_none().then_some(&plan.result),
                        plan.stores.len(),
                        plan.frees.is_some(),
                    )
                });
            }
        }
        self.carry_out(side, call, &plan)
    }

    /// Whether the source declares `speculatable` the function that is `id` on `side`.
    fn was_speculatable(&self, side: Side, id: GlobalId) -> bool {
        let module = self.pair.source.module;
        let twin = self.pair.functions.iter().find(|function| function.on(side) == id);
        twin.is_none_or(|twin| {
            module.function(twin.source).attrs.has(
                &module.cx,
                irvet_ir::AttrPosition::Function,
                AttrKind::Speculatable,
            )
        })
    }

    fn plan_key(&self) -> Key {
        Key::ROOT.on(Topic::Query).nth(self.queries.plans.len())
    }

    fn draw_plan(&mut self, call: &ExternalCall<'p>) -> Result<Plan, Stop> {
        let (key, temperament) = (self.plan_key(), self.events.temperament);
        let mut plan = Plan {
            stores: Vec::new(),
            frees: None,
            ending: self.draw_ending(key, call, false),
            result: Values::new(),
            passed: None,
        };
        let arg_cells =
            operand_ranges(&self.source, call)?[..call.arg_count].last().map_or(0, |last| last.end);
        for (index, &cell) in call.cells[..arg_cells]
            .iter()
            .enumerate()
            .filter(|(_, cell)| cell.origin != OriginId::NONE)
        {
            let key = key.on(Topic::Write).nth(index);
            if self.may_write(cell, 1) && self.choices.flag(key, temperament.writes.max(40)) {
                let store = self.draw_store(key, cell, |duel, len| duel.may_write(cell, len))?;
                plan.stores.extend(store.map(|(ty, value)| ((index, 0), ty, value)));
            }
            if self.source.may_free(cell)
                && self.choices.flag(key.on(Topic::Free), temperament.frees)
            {
                plan.frees = Some(index);
            }
        }
        match plan.ending {
            Ending::Return => {
                let bytes = self.draw_initialization(key, call)?.into_iter();
                plan.stores.extend(bytes.map(|(at, byte)| (at, TypeId::I8, Twin::same(byte))));
                self.draw_answer(key, call, &mut plan)?;
            }
            Ending::Unwind => plan.result.extend([self.exception()?, Twin::same(Cell::int(1))]),
            Ending::Never => {}
        }
        Ok(plan)
    }

    /// The target asks first, or alone. The callee then only returns a value.
    fn draw_target_plan(&mut self, call: &ExternalCall<'p>) -> Result<Plan, Stop> {
        let mut plan = Plan {
            stores: Vec::new(),
            frees: None,
            ending: Ending::Return,
            result: Values::new(),
            passed: None,
        };
        if has(call, AttrKind::NoReturn) {
            plan.ending = Ending::Never;
        } else {
            self.draw_answer(self.plan_key(), call, &mut plan)?;
        }
        Ok(plan)
    }

    fn draw_answer(
        &mut self,
        key: Key,
        call: &ExternalCall<'p>,
        plan: &mut Plan,
    ) -> Result<(), Stop> {
        let (key, wanted) = (key.on(Topic::Result), self.wanted_result(call));
        if wanted.is_new {
            // Such calls may be merged, so no two of them can be promised different objects.
            plan.result.push(Twin::same(Cell::int(0)));
            return Ok(());
        }
        plan.passed = match self.returned_argument(call)? {
            Some(range) => Some(range),
            None => self.draw_passed_pointer(key, call, wanted)?.map(|cell| cell..cell + 1),
        };
        if plan.passed.is_none() {
            self.draw_value(key, call.result, wanted, &mut plan.result)
        } else {
            Ok(())
        }
    }

    fn carry_out(&mut self, side: Side, call: &ExternalCall, plan: &Plan) -> Result<(), Stop> {
        let machine = self.machine(side);
        let argument = |cell: usize| call.cells.get(cell).copied().unwrap_or(Cell::POISON);
        for &((cell, offset), ty, value) in &plan.stores {
            machine.store(argument(cell).offset(offset), ty, &[value.on(side)])?;
        }
        plan.frees.map_or(Ok(()), |cell| machine.free(argument(cell)))?;
        let result: Cells = match plan.passed.clone() {
            Some(range) => range.map(argument).collect(),
            None => plan.result.iter().map(|cell| cell.on(side)).collect(),
        };
        match plan.ending {
            Ending::Return if result.len() != machine.program.cell_count(call.result)? => {
                Err(Stop::unsupported("calls of one function with several types"))
            }
            Ending::Return => machine.answer(&result),
            Ending::Unwind => machine.throw(&result),
            Ending::Never => Err(machine.end_program(Stop::Hang(Cycle::Outside))),
        }
    }

    /// A callee that is not `speculatable` may be undefined for whatever the source does not show it.
    pub(super) fn check_added_calls(&mut self) {
        let asked = &self.queries.asked;
        // A call that cut the source's run short may have changed places with another.
        if self.queries.plans.iter().any(|plan| plan.ending != Ending::Return) {
            return;
        }
        let added = asked.iter().find_map(|query| {
            let site = query.obligation?;
            let mut counterparts = asked.iter().filter(|old| {
                old.side == Side::Source && old.agrees_with(query.callee, &query.shown)
            });
            counterparts
                .try_fold(Taint::NONE, |_, old| old.lacking(&query.shown))
                .map(|taint| Difference::AddedCall(site, taint))
        });
        added.into_iter().for_each(|difference| self.depart(difference));
    }
}

/// What a callee learns from the bits `mask` of `cell`.
fn show(machine: &Machine, side: Side, cell: Cell, mask: u64) -> Shown {
    let object = || machine.object_of(cell);
    let known = match side {
        _ if cell.is_poison() => 0,
        Side::Target if cell.taint.is_exact_undef() => !cell.unknown,
        Side::Target => u64::MAX,
        Side::Source if cell.origin == OriginId::NONE || object() == ObjectId::NONE => {
            !cell.unknown
        }
        Side::Source
            if machine.object(object()).address == Address::Fixed
                && machine.rights(cell).contains(CaptureParts::ADDRESS) =>
        {
            !cell.unknown
        }
        Side::Source => 0,
    };
    let taint = if side == Side::Target && known != u64::MAX { cell.taint } else { Taint::NONE };
    Shown { bits: cell.bits & known & mask, known: known & mask, taint }
}
