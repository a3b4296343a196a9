//! A [`ValueFact`] that holds or may not: the pointer is null, or is based on a global or a stack
//! slot. To free such an object is undefined, so the pointer is `nofree` whatever is done with it.

use irvet_analysis::pointer::GlobalAddress;
use irvet_ir::{AttrKind, AttrSet, ConstId, ConstKind, Inst, Op};

use super::value_fact::{ValueFact, deduce_value_fact};
use crate::program::{Place, Position, Program, Site};
use crate::solver::Solver;

pub(crate) struct OffHeap;
deduce_value_fact!(OffHeap: bool);

impl ValueFact for OffHeap {
    const USES_CONTEXT: bool = false;

    fn of_constant(program: &Program, constant: ConstId) -> bool {
        match program.module.cx[constant].kind {
            ConstKind::Poison | ConstKind::Undef => true,
            ConstKind::Zero => !program.has_valid_null,
            _ => GlobalAddress::of(program.module, constant).is_some(),
        }
    }

    fn of_attrs(program: &Program, position: Position, attrs: &AttrSet) -> bool {
        attrs.has(AttrKind::ByVal) && matches!(program.place(position), Place::Param(..))
    }

    fn of_inst(solver: &mut Solver, site: Site, inst: &Inst) -> bool {
        let program = solver.program;
        matches!(inst.op, Op::Alloca { .. })
            || program[site.function].flow.step(site.inst.into()).is_some()
                && solver.get::<Self>(program.operand(site, 0))
    }
}
