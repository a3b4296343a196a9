//! Which instructions, stores, parameters and results are needed.
//!
//! Marking starts from what has an effect, and follows operands as they will be after
//! simplification. It crosses calls: an argument is needed only if its parameter is, and the
//! operand of a `ret` only if some caller uses the result. A store to a tracked object is needed
//! only if something that may read it is. So a value that is only passed around in a cycle goes.

use cranelift_entity::{EntityRef, PrimaryMap};
use fixedbitset::FixedBitSet;
use irvet_analysis::allocation::AllocatorCall;
use irvet_analysis::pointer::constant_word;
use irvet_ir::{Flags, InstId, Intrinsic, Op, ParamId, TypeId, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::BodyEdits;
use super::signatures::can_change;
use crate::deduce::{NoUnwind, WillReturn, may_write};
use crate::program::{Call, FuncId, Function, Place, Position, Program, Site, SlotId};
use crate::solver::Solver;
use crate::{Feature, Options, Statistics};

/// The positions of the needed instructions, parameters and return values.
pub(super) struct Needed {
    marks: FixedBitSet,
}

/// Takes the functions in the order of their ids, each while it is in the cache from being planned.
pub(super) struct Marking {
    /// Of the functions so far. `None` for one that stays as it is.
    edits: PrimaryMap<FuncId, Option<BodyEdits>>,
    /// The writes that are needed only if something reads them.
    optional: FxHashSet<Site>,
    /// The slots whose stores are needed once the key is.
    slots_read: FxHashMap<Site, SmallVec<[SlotId; 1]>>,
    marked_slots: FixedBitSet,
    marks: FixedBitSet,
    pending: Vec<Position>,
    /// Marked in a function whose edits were not yet known.
    postponed: Vec<Position>,
}

impl Marking {
    pub(super) fn new(program: &Program, options: &Options) -> Self {
        let mut marking = Self {
            edits: PrimaryMap::with_capacity(program.functions.len()),
            optional: FxHashSet::default(),
            slots_read: FxHashMap::default(),
            marked_slots: FixedBitSet::with_capacity(program.objects.slots.len()),
            marks: FixedBitSet::with_capacity(program.position_count()),
            pending: Vec::new(),
            postponed: Vec::new(),
        };
        if options.allows(Feature::DeadStores) {
            marking.optional.extend(&program.objects.unread_writes);
            for (id, slot) in &program.objects.slots {
                let Some(readers) = &slot.readers else { continue };
                marking.optional.extend(&slot.stores);
                for &reader in readers {
                    marking.slots_read.entry(reader).or_default().push(id);
                }
            }
        }
        marking
    }

    pub(super) fn add(&mut self, solver: &mut Solver, options: &Options, edits: Option<BodyEdits>) {
        let function = &solver.program[self.edits.next_key()];
        let blocks = edits.iter().flat_map(|edits| &edits.stack_blocks);
        self.optional
            .extend(blocks.flat_map(|block| &block.frees).map(|&free| function.site(free)));
        self.edits.push(edits);
        if solver.is_called(function.id) {
            self.mark_roots(solver, function, options);
        }
        while let Some(position) = self.pending.pop() {
            match position.index() < function.results().end {
                true => self.follow(solver, position),
                false => self.postponed.push(position),
            }
        }
    }

    /// Also gives back the edits.
    pub(super) fn finish(mut self, solver: &mut Solver) -> (Needed, Vec<BodyEdits>) {
        while let Some(position) = self.pending.pop().or_else(|| self.postponed.pop()) {
            self.follow(solver, position);
        }
        (Needed { marks: self.marks }, Vec::from(self.edits).into_iter().flatten().collect())
    }
}

impl Needed {
    pub(super) fn contains(&self, position: Position) -> bool {
        self.marks.contains(position.index())
    }

    pub(super) fn remove_the_rest(
        &self,
        solver: &mut Solver,
        edits: &mut BodyEdits,
        statistics: &mut Statistics,
    ) {
        let (program, function) = (solver.program, &solver.program[edits.id]);
        let body = function.flow.body;
        for &block in function.flow.cfg.reverse_postorder() {
            let executed = solver.executed(function, block);
            for &id in executed.iter().filter(|&&id| !self.contains(function.result(id))) {
                let feature = match marked_slot(program, function.site(id)) {
                    Some(slot) if self.contains(slot) => continue,
                    Some(_) => Some(Feature::DeadInstructions),
                    None if function.allocator_call(id) == Some(AllocatorCall::Free) => None,
                    None if program.objects.is_tracked_write(function.site(id), &body[id]) => {
                        Some(Feature::DeadStores)
                    }
                    None => Some(Feature::DeadInstructions),
                };
                feature.into_iter().for_each(|feature| statistics.add(feature, 1));
                edits.removed.push(id);
            }
        }
    }
}

/// The `alloca` of a lifetime marker, which stays only as long as that does.
fn marked_slot(program: &Program, site: Site) -> Option<Position> {
    let Call { described: call, intrinsic, .. } = program[site.function].call(site.inst)?;
    intrinsic.filter(|intrinsic| intrinsic.is_lifetime_marker())?;
    let slot = Site { inst: call.inst.args().last()?.as_inst()?, ..site };
    matches!(program.inst(slot).op, Op::Alloca { .. }).then(|| program.result(slot))
}

impl Marking {
    fn mark(&mut self, position: Position) {
        if !self.marks.put(position.index()) {
            self.pending.push(position);
        }
    }

    fn mark_roots(&mut self, solver: &mut Solver, function: &Function, options: &Options) {
        let program = solver.program;
        let is_fixed = !can_change(program, function);
        if is_fixed || !options.allows(Feature::DeadArguments) {
            function.params().for_each(|(_, param)| self.mark(param));
        }
        if is_fixed || !options.allows(Feature::DeadResults) {
            self.mark(function.returned());
        }
        for &block in function.flow.cfg.reverse_postorder() {
            for &id in solver.executed(function, block) {
                let site = function.site(id);
                let is_optional = self.edits[function.id].as_ref().is_some_and(|edits| {
                    matches!(program.inst(site).op, Op::Store(_) | Op::Call(_))
                        && self.optional.contains(&site)
                        || options.allows(Feature::DeadInstructions)
                            && Self::has_no_effect(solver, function, edits, id)
                });
                if !is_optional {
                    self.mark(function.result(id));
                }
            }
        }
    }

    fn has_no_effect(
        solver: &mut Solver,
        function: &Function,
        edits: &BodyEdits,
        id: InstId,
    ) -> bool {
        let (program, site, inst) = (solver.program, function.site(id), &function.flow.body[id]);
        match &inst.op {
            _ if inst.ty == TypeId::TOKEN
                || inst.flags.intersects(Flags::VOLATILE | Flags::SWIFTERROR | Flags::INALLOCA) =>
            {
                false
            }
            Op::Load(access) => access.atomic.is_none(),
            Op::Invoke(_) if !edits.control.becomes_jump(id) => false,
            Op::Call(call) | Op::Invoke(call) => {
                let described = program.call(site);
                if call.is_must_tail() || !call.bundles.is_empty() || described.is_inline_asm() {
                    return false;
                }
                if described.intrinsic() == Some(Intrinsic::Assume) {
                    return constant_word(program.module, edits.resolve(inst.args()[0])) == Some(1);
                }
                marked_slot(program, site).is_some()
                    || matches!(function.allocator_call(id), Some(AllocatorCall::Allocate { .. }))
                    || solver.call_has::<WillReturn>(site)
                        && solver.call_has::<NoUnwind>(site)
                        && !may_write(solver.call_effects(site))
            }
            Op::Store(_) | Op::Fence(_) | Op::CmpXchg { .. } | Op::AtomicRmw(..) | Op::VaArg => {
                false
            }
            op => !op.is_terminator() && !op.is_eh_pad(),
        }
    }

    fn mark_operand(&mut self, program: &Program, site: Site, index: usize) {
        let operand = program.inst(site).operands[index];
        let value =
            self.edits[site.function].as_ref().map_or(operand, |edits| edits.resolve(operand));
        let Some(position) = program[site.function].position(value) else { return };
        self.mark(position);
        if let Value::Inst(inst) = value
            && let Some(callee) = named_callee(program, Site { inst, ..site })
        {
            self.mark(callee.returned());
        }
    }

    fn follow(&mut self, solver: &mut Solver, position: Position) {
        let program = solver.program;
        match program.place(position) {
            Place::Return(function) => {
                for ret in program[function].rets.iter().map(|&ret| program[function].site(ret)) {
                    if !program.inst(ret).operands.is_empty() && solver.is_live(ret) {
                        self.mark_operand(program, ret, 0);
                    }
                }
            }
            Place::Param(function, param) => {
                for &call in &program[function].callers {
                    if self.marks.contains(program.result(call).index()) {
                        self.mark_operand(program, call, param.index() + 1);
                    }
                }
            }
            Place::Inst(site) => self.follow_inst(solver, site),
            place => unreachable!("{place:?} is never marked"),
        }
    }

    fn follow_inst(&mut self, solver: &mut Solver, site: Site) {
        let (program, function) = (solver.program, &solver.program[site.function]);
        let inst = program.inst(site);
        match inst.op {
            Op::Ret => {}
            Op::Br | Op::Switch
                if self.edits[site.function]
                    .as_ref()
                    .is_some_and(|edits| edits.control.becomes_jump(site.inst)) => {}
            Op::Phi => {
                for (index, (_, from)) in inst.incoming().enumerate() {
                    if solver.is_edge_live(function, from, function.flow.block(site.inst)) {
                        self.mark_operand(program, site, 2 * index);
                    }
                }
            }
            _ => {
                let callee = named_callee(program, site);
                for index in 0..inst.operands.len() {
                    let param = callee
                        .zip(index.checked_sub(1))
                        .filter(|(callee, param)| *param < callee.flow.body.params().len());
                    if param.is_none_or(|(callee, param)| {
                        self.marks.contains(callee.param(ParamId::new(param)).index())
                    }) {
                        self.mark_operand(program, site, index);
                    }
                }
            }
        }
        if matches!(inst.op, Op::Load(_) | Op::Call(_) | Op::Invoke(_)) {
            for slot in self.slots_read.remove(&site).unwrap_or_default() {
                let stores = if self.marked_slots.put(slot.index()) {
                    &[]
                } else {
                    &program.objects.slots[slot].stores[..]
                };
                for &store in stores {
                    if solver.may_run(store) {
                        self.mark(program.result(store));
                    }
                }
            }
        }
    }
}

/// The defined function that `site` calls by name, if its signature might change.
fn named_callee<'p>(program: &'p Program<'p>, site: Site) -> Option<&'p Function<'p>> {
    Some(&program[program[site.function].call(site.inst)?.body?]).filter(|callee| !callee.is_open)
}
