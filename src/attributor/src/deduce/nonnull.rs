//! `nonnull`, a [`ValueFact`] that holds or may not.
//!
//! Where null is a valid address, under `null_pointer_is_valid` or outside address space 0, neither
//! an access nor an allocation nor `inbounds` proves anything.

use irvet_analysis::Demand;
use irvet_analysis::pointer::{GlobalAddress, numeric_address};
use irvet_ir::{
    AddrSpace, AttrKind, AttrSet, CastOp, ConstId, ConstKind, Flags, GlobalKind, Inst, IntPred,
    Linkage, MdKind, Op,
};

use super::NoUndef;
use super::value_fact::{self, ValueFact};
use super::values::int_bits;
use crate::program::{Place, Position, Program, Site, is_copied};
use crate::solver::{Deduction, Solver};

pub(crate) struct NonNull;

impl Deduction for NonNull {
    type Key = Position;
    type State = bool;

    #[inline]
    fn shortcut(solver: &mut Solver, position: Position) -> Option<bool> {
        value_fact::shortcut::<Self>(solver, position)
    }

    fn update(solver: &mut Solver, position: Position, _: bool) -> bool {
        value_fact::update::<Self>(solver, position) || replaces_null(solver, position)
    }
}

/// Whether `position` is `select (p != null), p, q` of a `q` that is not null. Unlike a branch, a
/// `select` may test `undef`, which might then be null where it is chosen.
fn replaces_null(solver: &mut Solver, position: Position) -> bool {
    let program = solver.program;
    let Place::Inst(site) = program.place(position) else { return false };
    let (body, inst) = (program[site.function].flow.body, program.inst(site));
    let test = inst.operands.first().and_then(|test| test.as_inst()).map(|test| &body[test]);
    let Some(test) = test.filter(|_| inst.op == Op::Select) else { return false };
    let (tested, other) = match test.op {
        Op::ICmp(IntPred::Ne) => (1, 2),
        Op::ICmp(IntPred::Eq) => (2, 1),
        _ => return false,
    };
    test.operands[0] == inst.operands[tested]
        && test.operands[1].as_const().is_some_and(|id| program.module.cx[id].is_zero())
        && solver.get::<NonNull>(program.operand(site, other))
        && solver.get::<NoUndef>(program.operand(site, tested))
}

impl ValueFact for NonNull {
    fn of_constant(program: &Program, constant: ConstId) -> bool {
        let module = program.module;
        module.cx[constant].kind == ConstKind::Poison
            || numeric_address(module, constant).is_some_and(|address| address != 0)
            || GlobalAddress::of(module, constant).is_some_and(|address| {
                let global = &module[address.global];
                matches!(global.kind, GlobalKind::Function(_) | GlobalKind::Variable(_))
                    && global.linkage != Linkage::ExternWeak
                    && global.addr_space == AddrSpace::DEFAULT
                    && address.bytes_left(module).is_some()
            })
    }

    fn of_attrs(program: &Program, position: Position, attrs: &AttrSet) -> bool {
        attrs.has(AttrKind::NonNull)
            || (attrs.has(AttrKind::Dereferenceable) || is_copied(attrs))
                && !program.null_is_valid(position)
    }

    fn of_metadata(program: &Program, site: Site, inst: &Inst) -> bool {
        inst.metadata.get(MdKind::NonNull).is_some()
            || inst.metadata.get(MdKind::Dereferenceable).is_some()
                && !program[site.function].flow.null_is_valid(inst.ty)
    }

    fn of_demand(demand: Demand) -> bool {
        demand.nonnull
    }

    /// The only condition that a pointer is ever given is that it is not null.
    fn of_guard(_: &mut Solver, _: bool, _: IntPred, _: Position) -> bool {
        true
    }

    fn of_inst(solver: &mut Solver, site: Site, inst: &Inst) -> bool {
        let (program, flow) = (solver.program, &solver.program[site.function].flow);
        let operand = |index| program.operand(site, index);
        match inst.op {
            Op::Alloca { .. } => !flow.null_is_valid(inst.ty),
            Op::Gep(_) => flow.step(site.inst.into()).is_some_and(|(_, step)| {
                let avoids_null = inst.flags.contains(Flags::NUW)
                    || step.in_bounds && !flow.null_is_valid(inst.ty);
                match step.offset {
                    Some(0) => solver.get::<Self>(operand(0)),
                    Some(_) => avoids_null,
                    None => avoids_null && solver.get::<Self>(operand(0)),
                }
            }),
            Op::Cast(CastOp::BitCast) => {
                program.is_pointer(operand(0)) && solver.get::<Self>(operand(0))
            }
            Op::Cast(CastOp::IntToPtr) => {
                let space = program.module.cx[inst.ty].addr_space();
                let address_bits = space.map(|space| program.module.layout.index_bits(space));
                int_bits(program, program.type_of(operand(0)))
                    .filter(|&bits| Some(bits) <= address_bits)
                    .is_some_and(|bits| {
                        solver.ints(operand(0), bits).is_none_or(|set| !set.contains(0))
                    })
            }
            Op::Freeze => solver.get::<NoUndef>(operand(0)) && solver.get::<Self>(operand(0)),
            _ => false,
        }
    }
}
