//! `align`, a [`ValueFact`]. The state is a power of two that divides the address, and joins to
//! the smaller. A step keeps only the alignment that its offset has too.

use irvet_analysis::Demand;
use irvet_analysis::pointer::{GlobalAddress, constant_word, has_fixed_size, numeric_address};
use irvet_ir::{Align, AttrKind, AttrSet, ConstId, ConstKind, Inst, MdKind, Op};

use super::value_fact::{Meet, ValueFact, deduce_value_fact};
use crate::program::{Place, Position, Program, Site, is_copied};
use crate::solver::{Lattice, Solver};

impl Lattice for Align {
    const WORST: Option<Self> = Some(Self::ONE);

    fn best() -> Self {
        Self::MAX
    }

    fn join(self, other: Self) -> Self {
        self.min(other)
    }

    fn is_worst(&self) -> bool {
        *self == Self::ONE
    }
}

impl Meet for Align {
    const UNKNOWN: Self = Self::ONE;

    fn meet(self, other: Self) -> Self {
        self.max(other)
    }
}

pub(crate) struct Alignment;
deduce_value_fact!(Alignment: Align);

impl ValueFact for Alignment {
    fn of_constant(program: &Program, constant: ConstId) -> Align {
        let module = program.module;
        if matches!(module.cx[constant].kind, ConstKind::Poison | ConstKind::Zero) {
            return Align::MAX;
        }
        let align = GlobalAddress::of(module, constant).and_then(|address| {
            let global = &module[address.global];
            // A function's address may carry a tag in its low bits.
            let ty = global.as_variable()?.ty;
            let own =
                global.align.or(has_fixed_size(module, ty).then(|| module.layout.abi_align(ty)))?;
            Some(own.min(Align::of_offset(address.offset as u64)))
        });
        align.or(numeric_address(module, constant).map(Align::of_offset)).unwrap_or(Align::ONE)
    }

    /// On a `byval` argument, `align` is that of the callee's copy.
    fn of_attrs(program: &Program, position: Position, attrs: &AttrSet) -> Align {
        let is_original = || {
            matches!(program.place(position), Place::Operand { .. })
                && program.attr_sets(position).any(is_copied)
        };
        let of_result =
            attrs.type_arg(AttrKind::SRet).map(|ty| program.module.layout.abi_align(ty));
        attrs.align().filter(|_| !is_original()).or(of_result).unwrap_or(Align::ONE)
    }

    fn of_metadata(program: &Program, _: Site, inst: &Inst) -> Align {
        metadata_number(program, inst, MdKind::Align).and_then(Align::new).unwrap_or(Align::ONE)
    }

    fn of_demand(demand: Demand) -> Align {
        demand.align
    }

    fn of_inst(solver: &mut Solver, site: Site, inst: &Inst) -> Align {
        let program = solver.program;
        match (&inst.op, program[site.function].flow.step(site.inst.into())) {
            (&Op::Alloca { align, .. }, _) => align,
            (_, Some((_, step))) if step.align > Align::ONE => {
                step.align.min(solver.get::<Self>(program.operand(site, 0)))
            }
            _ => Align::ONE,
        }
    }
}

/// The number in an attachment such as `!align !{i64 8}`.
pub(super) fn metadata_number(program: &Program, inst: &Inst, kind: MdKind) -> Option<u64> {
    let node = &program.module[inst.metadata.get(kind)?];
    constant_word(program.module, node.elements().first()?.as_const()?.into())
}
