//! `noundef`, a [`ValueFact`] that holds or may not: no bit of the value is `undef` or poison.
//!
//! It is the one fact that poison breaks. So each flag, attribute or piece of metadata that can
//! make poison must be shown to be met, and the condition of a `select` counts as well as its arms.

use irvet_analysis::Demand;
use irvet_analysis::pointer::GlobalAddress;
use irvet_ir::{
    AttrKind, AttrSet, BinOp, CastOp, ConstId, ConstKind, Flags, Inst, Intrinsic, MdKind, Op,
};

use super::value_fact::{self, ValueFact};
use super::values::int_bits;
use super::{Alignment, Dereferenceable, FpClass, NonNull, Values};
use crate::program::{Place, Position, Program, Site, is_copied};
use crate::solver::{Deduction, Lattice, Solver};

pub(crate) struct NoUndef;

impl Deduction for NoUndef {
    type Key = Position;
    type State = bool;

    #[inline]
    fn shortcut(solver: &mut Solver, position: Position) -> Option<bool> {
        solver
            .program
            .is_noundef(position)
            .then_some(true)
            .or_else(|| value_fact::shortcut::<Self>(solver, position))
    }

    fn update(solver: &mut Solver, position: Position, _: bool) -> bool {
        value_fact::promised::<Self>(solver, position)
            || value_fact::derived::<Self>(solver, position) && makes_no_poison(solver, position)
    }
}

/// Whether what stands on `position` itself lets a defined value through.
fn makes_no_poison(solver: &mut Solver, position: Position) -> bool {
    let program = solver.program;
    let mut metadata = None;
    if let Place::Inst(site) = program.place(position) {
        let inst = program.inst(site);
        let is_undefined = match inst.op {
            Op::Select => !solver.get::<NoUndef>(program.operand(site, 0)),
            // LangRef, `memory`: under a caller that may only write a variable, reading it first
            // gives poison.
            Op::Load(_) => {
                let is_free = match program.objects.slot_of(site) {
                    Some(slot) => slot.is_own || program.objects.reaching(site).is_some(),
                    None => solver.reads_constant(&program[site.function], site.inst),
                };
                !is_free || inst.metadata.get(MdKind::NoFpClass).is_some()
            }
            _ => false,
        };
        if is_undefined
            || inst.flags.intersects(Flags::NNAN | Flags::NINF)
            || inst.unknown_flags.is_some()
        {
            return false;
        }
        metadata = Some((site, inst)).filter(|_| !inst.metadata.is_empty());
    }
    !program.has_promises(position)
        || is_met::<NonNull>(solver, position, metadata)
            && is_met::<Alignment>(solver, position, metadata)
            && is_met::<Values>(solver, position, metadata)
            && is_met::<FpClass>(solver, position, metadata)
            && !may_violate_untracked(program, position, metadata)
}

/// Whether the value has the fact `F` that the attributes and metadata on it ask for.
fn is_met<F: ValueFact>(
    solver: &mut Solver,
    position: Position,
    metadata: Option<(Site, &Inst)>,
) -> bool {
    let program = solver.program;
    let of_attrs = program.attr_sets(position).map(|attrs| F::of_attrs(program, position, attrs));
    let mut asked =
        of_attrs.chain(metadata.map(|(site, inst)| F::of_metadata(program, site, inst)));
    asked.all(|asked| {
        asked.is_worst() || value_fact::derived::<F>(solver, position).join(asked) == asked
    })
}

/// Whether a range is asked for that the lattice of values holds only in part, or not at all.
fn may_violate_untracked(
    program: &Program,
    position: Position,
    metadata: Option<(Site, &Inst)>,
) -> bool {
    let is_tracked = int_bits(program, program.type_of(position)).is_some();
    let listed = metadata.and_then(|(_, inst)| inst.metadata.get(MdKind::Range));
    listed.is_some_and(|node| !is_tracked || program.module[node].elements().len() > 2)
        || program
            .attr_sets(position)
            .filter_map(AttrSet::range)
            .any(|range| !is_tracked || range.start == range.end)
}

impl ValueFact for NoUndef {
    /// The callee's attributes may turn the argument into poison.
    const SURVIVES_CALLS: bool = false;

    fn of_constant(program: &Program, id: ConstId) -> bool {
        let (module, constant) = (program.module, &program.module.cx[id]);
        match &constant.kind {
            ConstKind::Undef | ConstKind::Poison => false,
            ConstKind::Expr(expr) if !expr.flags.is_empty() || expr.in_range.is_some() => {
                GlobalAddress::of(module, id).is_some_and(|address| {
                    module[address.global].linkage != irvet_ir::Linkage::ExternWeak
                        && address.bytes_left(module).is_some()
                })
            }
            ConstKind::Expr(expr) if !matches!(expr.op, Op::Gep(_) | Op::Cast(_)) => false,
            _ => constant.children().iter().all(|&child| Self::of_constant(program, child)),
        }
    }

    fn of_attrs(program: &Program, position: Position, attrs: &AttrSet) -> bool {
        // LangRef: such a pointer "is exactly one of `dereferenceable` or null", and so no poison.
        attrs.has(AttrKind::DereferenceableOrNull)
            || attrs.implies(AttrKind::NoUndef, true)
            || is_copied(attrs) && matches!(program.place(position), Place::Param(..))
    }

    fn of_metadata(_: &Program, _: Site, inst: &Inst) -> bool {
        [MdKind::NoUndef, MdKind::Dereferenceable, MdKind::DereferenceableOrNull]
            .into_iter()
            .any(|kind| inst.metadata.get(kind).is_some())
    }

    fn of_any_part(program: &Program, numbers: ConstId) -> bool {
        Self::of_constant(program, numbers)
    }

    fn of_demand(demand: Demand) -> bool {
        demand.noundef
    }

    fn of_inst(solver: &mut Solver, site: Site, inst: &Inst) -> bool {
        let program = solver.program;
        let flags = inst.flags - Flags::FAST;
        let operands = match &inst.op {
            Op::Alloca { .. } | Op::Freeze => return true,
            Op::Call(_) if program.call(site).intrinsic().is_some_and(is_total) => {
                1..inst.operands.len()
            }
            &Op::Binary(op) if arithmetic_is_defined(solver, site, op, flags) => 0..2,
            Op::Gep(_) if flags.is_empty() || stays_in_bounds(solver, site) => {
                0..inst.operands.len()
            }
            Op::Cast(CastOp::FpToSi | CastOp::FpToUi) => return false,
            Op::Cast(_)
            | Op::ICmp(_)
            | Op::FCmp(_)
            | Op::FNeg
            | Op::ExtractValue(_)
            | Op::InsertValue(_)
                if flags.is_empty() =>
            {
                0..inst.operands.len()
            }
            _ => return false,
        };
        operands.into_iter().all(|index| solver.get::<Self>(program.operand(site, index)))
    }
}

/// Whether the intrinsic gives a defined result for all defined arguments.
fn is_total(intrinsic: Intrinsic) -> bool {
    use Intrinsic::*;
    matches!(
        intrinsic,
        SMax | SMin
            | UMax
            | UMin
            | SCmp
            | UCmp
            | BitReverse
            | BSwap
            | CtPop
            | FShl
            | FShr
            | SAddWithOverflow
            | UAddWithOverflow
            | SSubWithOverflow
            | USubWithOverflow
            | SMulWithOverflow
            | UMulWithOverflow
            | SAddSat
            | UAddSat
            | SSubSat
            | USubSat
            | Sqrt
            | Fma
            | FMulAdd
            | FAbs
            | CopySign
            | MinNum
            | MaxNum
            | Minimum
            | Maximum
            | Floor
            | Ceil
            | Trunc
            | Rint
            | Round
            | IsFpClass
            | FpToSiSat
            | FpToUiSat
    )
}

/// Whether the operation makes no poison from the values that its operands may have.
fn arithmetic_is_defined(solver: &mut Solver, site: Site, op: BinOp, flags: Flags) -> bool {
    let (program, inst) = (solver.program, solver.program.inst(site));
    let is_shift = matches!(op, BinOp::Shl | BinOp::LShr | BinOp::AShr);
    if flags.is_empty() && !is_shift {
        return true;
    }
    let Some(bits) =
        int_bits(program, inst.ty).filter(|_| (flags - Flags::NUW - Flags::NSW).is_empty())
    else {
        return false;
    };
    let [a, b] =
        [0, 1].map(|index| solver.ints(program.operand(site, index), bits).map(|set| set.range()));
    a.zip(b).is_none_or(|(a, b)| {
        (!is_shift || b.bounds(false).1 < bits.into())
            && (flags.is_empty() || !a.may_wrap(op, flags, b))
    })
}

fn stays_in_bounds(solver: &mut Solver, site: Site) -> bool {
    let program = solver.program;
    let step = program[site.function].flow.step(site.inst.into());
    let offset = step.and_then(|(_, step)| step.offset.filter(|_| step.is_forward));
    let base = program.operand(site, 0);
    offset.map(i32::unsigned_abs).is_some_and(|offset| {
        offset == 0 || {
            let bytes = solver.get::<Dereferenceable>(base);
            // An object that another function has at null is not one here.
            let is_object = !program.has_valid_null
                || program[site.function].flow.null_is_valid(program.type_of(base));
            bytes.surely >= offset && is_object
                || bytes.unless_null >= offset && solver.get::<NonNull>(base)
        }
    })
}
