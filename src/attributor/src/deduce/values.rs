//! Potential values and constant ranges, a [`ValueFact`] over the lattice of `potential`.
//!
//! Integer operations are folded over the sets of their operands, and loads over memory that never
//! changes. A range that keeps growing where values merge is widened, so that a loop's counter
//! settles in a few steps; the loop's own test then narrows it again for the body.

use irvet_analysis::pointer::{GlobalAddress, Step};
use irvet_analysis::{IntSet, Range, fold};
use irvet_ir::{
    AttrSet, CastOp, ConstExpr, ConstId, ConstKind, Flags, Inst, IntPred, Intrinsic, MdKind,
    Module, Op, TypeId,
};

use super::potential::{Potential, ValueSet};
use super::value_fact::{self, Passage, ValueFact};
use super::{NoUndef, NonNull};
use crate::program::{Place, Position, Program, Site};
use crate::solver::{Deduction, Lattice, Solver};

pub(crate) struct Values;

impl Deduction for Values {
    type Key = Position;
    type State = ValueSet;

    #[inline]
    fn shortcut(solver: &mut Solver, position: Position) -> Option<ValueSet> {
        let program = solver.program;
        let Some(leader) = program.leader(position).filter(|_| !solver.is_structural) else {
            return Some(ValueSet::ANYTHING);
        };
        if leader != position && solver.get::<Self>(leader).is_worst() {
            return Some(ValueSet::ANYTHING);
        }
        value_fact::shortcut::<Self>(solver, position)
    }

    fn update(solver: &mut Solver, position: Position, old: ValueSet) -> ValueSet {
        let program = solver.program;
        let new = value_fact::update::<Self>(solver, position).join(old);
        let (Potential::Ints(before), Potential::Ints(after)) = (old.defined(), new.defined())
        else {
            return new;
        };
        // Every cycle of values passes one of the first two kinds of position.
        let patience = match program.place(position) {
            Place::Inst(site) if program.inst(site).op == Op::Phi => {
                if program[site.function].flow.is_on_cycle(site.inst) { 3 } else { 12 }
            }
            Place::Param(..) | Place::Return(_) | Place::Slot(_) => 12,
            _ => 24,
        };
        if before == after || solver.changes() < patience {
            return new;
        }
        new.with_values(Some(after.range().widened(before.range()).into()).into())
    }
}

impl ValueFact for Values {
    const USES_CONTEXT: bool = false;

    fn of_constant(program: &Program, constant: ConstId) -> ValueSet {
        let module = program.module;
        if let ConstKind::Int(_) = module.cx[constant].kind {
            return ValueSet::of(&module.cx, constant);
        }
        let mut is_movable = true;
        module.cx.walk_constant(constant, &mut |_, part| {
            is_movable &= match part.kind {
                ConstKind::InlineAsm(_) | ConstKind::Metadata(_) | ConstKind::BlockAddress(..) => {
                    false
                }
                _ => part.named_global().is_none_or(|global| module[global].thread_local.is_none()),
            };
        });
        match GlobalAddress::of(module, constant) {
            _ if !is_movable => ValueSet::ANYTHING,
            Some(address) if !module.cx[constant].children().is_empty() => {
                ValueSet::of(&module.cx, plain_address(module, address))
            }
            _ => ValueSet::of(&module.cx, constant),
        }
    }

    fn of_attrs(program: &Program, position: Position, attrs: &AttrSet) -> ValueSet {
        // On a `callbr`, a valid module may state a range of another width.
        let bits = || program.module.cx[program.type_of(position)].int_bits();
        let range = attrs.range().filter(|range| bits() == Some(range.start.bits()));
        within(range.and_then(|range| Range::half_open(&range.start, &range.end)))
    }

    fn of_metadata(program: &Program, _: Site, inst: &Inst) -> ValueSet {
        let module = program.module;
        let node = inst.metadata.get(MdKind::Range).filter(|_| module.cx[inst.ty].is_int());
        let ranges =
            node.into_iter().flat_map(|node| module[node].elements().chunks_exact(2)).map(|pair| {
                let bound = |index: usize| module.cx[pair[index].as_const()?].as_int();
                Range::half_open(bound(0)?, bound(1)?)
            });
        within(ranges.reduce(|a, b| Some(a?.union(b?))).flatten())
    }

    fn of_guard(solver: &mut Solver, state: ValueSet, pred: IntPred, other: Position) -> ValueSet {
        let Some(bits) = int_bits(solver.program, solver.program.type_of(other)) else {
            return state;
        };
        let (own, other) = (state.each_use().ints(bits), solver.ints(other, bits));
        Potential::from(own.zip(other).and_then(|(own, other)| own.constrained(pred, &other)))
            .into()
    }

    /// A global in place of a pointer parameter would change what is argument memory, and a
    /// broker's call cannot be told so.
    fn carried(_: &mut Solver, state: ValueSet, passage: Passage) -> ValueSet {
        match (passage, state.defined()) {
            (Passage::ThroughBroker, Potential::Constants(_)) => ValueSet::ANYTHING,
            _ => state,
        }
    }

    fn of_inst(solver: &mut Solver, site: Site, inst: &Inst) -> ValueSet {
        let (program, module) = (solver.program, solver.program.module);
        let operand = |index| program.operand(site, index);
        let width = |index| int_bits(program, program.type_of(operand(index)));
        match (&inst.op, int_bits(program, inst.ty)) {
            (&Op::Binary(op), Some(bits)) => {
                let operands = solver.ints(operand(0), bits).zip(solver.ints(operand(1), bits));
                Potential::from(operands.and_then(|(a, b)| a.binary(op, inst.flags, &b))).into()
            }
            (&Op::Cast(op @ (CastOp::Trunc | CastOp::ZExt | CastOp::SExt)), Some(bits)) => {
                let Some(from) = width(0) else { return ValueSet::ANYTHING };
                Potential::from(
                    solver.ints(operand(0), from).and_then(|set| set.cast(op, inst.flags, bits)),
                )
                .into()
            }
            (&Op::ICmp(pred), Some(_)) => match width(0) {
                Some(bits) => {
                    match solver.ints(operand(0), bits).zip(solver.ints(operand(1), bits)) {
                        Some((a, b)) => truth(a.compare(pred, &b)),
                        None => ValueSet::best(),
                    }
                }
                None => compare_others(solver, pred, operand(0), operand(1)),
            },
            (Op::Freeze, _) if solver.get::<NoUndef>(operand(0)) => solver.get::<Self>(operand(0)),
            (Op::ExtractValue(path), _) => fold_each(solver, operand(0), |aggregate| {
                path.iter().try_fold(aggregate, |outer, &index| {
                    module.cx.const_element(outer, index.into())
                })
            }),
            (Op::Gep(_), _) => fold_step(solver, site, inst),
            (Op::Cast(CastOp::BitCast), _) if program.type_of(operand(0)) == inst.ty => {
                solver.get::<Self>(operand(0))
            }
            (Op::Call(_), Some(bits)) => fold_intrinsic(solver, site, bits),
            _ => ValueSet::ANYTHING,
        }
    }
}

impl Solver<'_> {
    /// What a use of an integer that is `bits` wide may see; `None` if only poison.
    #[inline]
    pub(super) fn ints(&mut self, position: Position, bits: u32) -> Option<IntSet> {
        self.get::<Values>(position).each_use().ints(bits)
    }
}

/// The width of `ty`, if it is an integer type that sets can hold.
pub(super) fn int_bits(program: &Program, ty: TypeId) -> Option<u32> {
    program.module.cx[ty].int_bits().filter(|&bits| bits <= Range::MAX_BITS)
}

fn within(range: Option<Range>) -> ValueSet {
    range.map_or(ValueSet::ANYTHING, |range| Potential::from(Some(range.into())).into())
}

fn truth(result: Option<bool>) -> ValueSet {
    within(result.map(|result| Range::single(1, result.into())))
}

/// The join of what `fold` makes of each constant that `position` may be.
fn fold_each(
    solver: &mut Solver,
    position: Position,
    fold: impl Fn(ConstId) -> Option<ConstId>,
) -> ValueSet {
    match solver.get::<Values>(position).each_use() {
        Potential::Nothing => ValueSet::best(),
        Potential::Constants(constants) => {
            constants.iter().fold(ValueSet::best(), |all, constant| {
                let folded =
                    fold(constant).map(|folded| Values::of_constant(solver.program, folded));
                folded.unwrap_or(ValueSet::ANYTHING).join(all)
            })
        }
        _ => ValueSet::ANYTHING,
    }
}

/// A step from a global by constant indices is a constant. It loses its flags, and so at most some
/// poison.
fn fold_step(solver: &mut Solver, site: Site, inst: &Inst) -> ValueSet {
    let (program, module) = (solver.program, solver.program.module);
    let (&Op::Gep(source), base) = (&inst.op, program.operand(site, 0)) else {
        unreachable!("a step")
    };
    match solver.get::<Values>(base).each_use() {
        Potential::Nothing => return ValueSet::best(),
        Potential::Constants(_) => {}
        _ => return ValueSet::ANYTHING,
    }
    let mut is_poison = false;
    let indices = (1..inst.operands.len()).map(|index| {
        match solver.get::<Values>(program.operand(site, index)).each_use() {
            Potential::Ints(set) => set.as_single()?.to_i64(),
            values => {
                is_poison |= values == Potential::Nothing;
                None
            }
        }
    });
    let offset =
        Step::new(module, source, inst.ty, inst.flags, indices).and_then(|step| step.offset);
    if is_poison {
        return ValueSet::best();
    }
    fold_each(solver, base, |base| {
        let base = GlobalAddress::of(module, base)?;
        let offset = base.offset.checked_add(offset?)?;
        Some(plain_address(module, GlobalAddress { offset, ..base }))
    })
}

/// The one spelling of an address. With two, a parameter could stay while a pointer that is based on
/// it became a constant, and so stopped being argument memory.
fn plain_address(module: &Module, address: GlobalAddress) -> ConstId {
    let (cx, global) = (&module.cx, module.address_of(address.global));
    if address.offset == 0 {
        return global;
    }
    let operands = [global, cx.int(TypeId::I64, address.offset.into())].into();
    let step =
        ConstExpr { op: Op::Gep(TypeId::I8), flags: Flags::empty(), operands, in_range: None };
    cx.constant(cx[global].ty, ConstKind::Expr(step.into()))
}

/// `icmp` of pointers or of wide integers.
fn compare_others(solver: &mut Solver, pred: IntPred, left: Position, right: Position) -> ValueSet {
    let cx = &solver.program.module.cx;
    let [a, b] = [left, right].map(|side| solver.get::<Values>(side).each_use());
    if a == Potential::Nothing || b == Potential::Nothing {
        return ValueSet::best();
    }
    if let Some((a, b)) = a.single(cx).zip(b.single(cx)) {
        if let Some((a, b)) = cx[a].as_int().zip(cx[b].as_int()) {
            return truth(Some(fold::compare(pred, a, b)));
        }
        if a == b && cx[a].children().is_empty() {
            return truth(Some(fold::holds(pred, std::cmp::Ordering::Equal)));
        }
    }
    let differ = matches!(pred, IntPred::Eq | IntPred::Ne)
        && solver.program.is_pointer(left)
        && (b.is_zero(cx) && solver.get::<NonNull>(left)
            || a.is_zero(cx) && solver.get::<NonNull>(right));
    truth(differ.then_some(pred == IntPred::Ne))
}

fn fold_intrinsic(solver: &mut Solver, site: Site, bits: u32) -> ValueSet {
    let program = solver.program;
    let (signed, pick): (bool, fn(i128, i128) -> i128) = match program.call(site).intrinsic() {
        Some(Intrinsic::SMax) => (true, i128::max),
        Some(Intrinsic::SMin) => (true, i128::min),
        Some(Intrinsic::UMax) => (false, i128::max),
        Some(Intrinsic::UMin) => (false, i128::min),
        Some(Intrinsic::CtPop | Intrinsic::Ctlz | Intrinsic::Cttz) => {
            return within(Range::between(bits, (0, bits.into())));
        }
        Some(Intrinsic::Abs) => return within(Range::between(bits, (0, 1 << (bits - 1)))),
        _ => return ValueSet::ANYTHING,
    };
    let [a, b] = [0, 1].map(|index| solver.ints(program.argument(site, index), bits));
    let Some((a, b)) = a.zip(b) else { return ValueSet::best() };
    let (a, b) = (a.range().bounds(signed), b.range().bounds(signed));
    within(Range::between(bits, (pick(a.0, b.0), pick(a.1, b.1))))
}
