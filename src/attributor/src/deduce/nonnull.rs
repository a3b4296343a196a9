//! `nonnull`, a [`ValueFact`] that holds or may not.
//!
//! Where null is a valid address, under `null_pointer_is_valid` or outside address space 0, neither
//! an access nor an allocation nor `inbounds` proves anything.

use irvet_analysis::Demand;
use irvet_analysis::pointer::GlobalAddress;
use irvet_ir::{
    AddrSpace, AttrKind, AttrSet, CastOp, ConstId, ConstKind, Flags, GlobalKind, Inst, IntPred,
    Linkage, MdKind, Op,
};

use super::NoUndef;
use super::value_fact::{self, ValueFact};
use super::values::int_bits;
use crate::program::{Position, Program, Site, is_copied};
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
        value_fact::update::<Self>(solver, position)
    }
}

impl ValueFact for NonNull {
    fn unknown() -> bool {
        false
    }

    fn meet(a: bool, b: bool) -> bool {
        a || b
    }

    fn of_constant(program: &Program, constant: ConstId) -> bool {
        let module = program.module;
        module.cx[constant].kind == ConstKind::Poison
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
            Op::Load(_) => {
                solver.constant_load(site).is_some_and(|loaded| Self::of_constant(program, loaded))
            }
            _ => false,
        }
    }
}
