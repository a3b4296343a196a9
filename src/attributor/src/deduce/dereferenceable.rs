//! `dereferenceable` and `dereferenceable_or_null`, a [`ValueFact`].
//!
//! The state counts bytes, and joins to the smaller count. The attributes speak of one instant, so
//! the state also says how many of the bytes outlast a call that may free: those of the stack and
//! of globals. No byte of a function's own stack outlasts its return.

use irvet_analysis::Demand;
use irvet_analysis::pointer::{GlobalAddress, alloca_size};
use irvet_ir::attr::CaptureParts;
use irvet_ir::{AttrKind, AttrSet, ConstId, ConstKind, Inst, Linkage, MdKind, Op};

use super::align::metadata_number;
use super::value_fact::{self, Passage, ValueFact};
use super::{NonNull, PointerUsage};
use crate::program::{FuncId, Place, Position, Program, Site, is_copied};
use crate::solver::{Deduction, Lattice, Solver};

/// Counts of dereferenceable bytes. All but `surely` are for a pointer that is not null.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Bytes {
    pub(crate) unless_null: u32,
    pub(crate) surely: u32,
    /// These stay until the function returns.
    in_frame: u32,
    for_ever: u32,
}

impl Bytes {
    const NONE: Self = Self::now(0);

    const fn now(count: u32) -> Self {
        Self { unless_null: count, surely: count, in_frame: 0, for_ever: 0 }
    }

    fn of(count: u64) -> Self {
        Self::now(count.try_into().unwrap_or(u32::MAX - 1))
    }

    fn or_null(self) -> Self {
        Self { surely: 0, ..self }
    }

    fn zip(self, other: Self, apply: impl Fn(u32, u32) -> u32) -> Self {
        Self {
            unless_null: apply(self.unless_null, other.unless_null),
            surely: apply(self.surely, other.surely),
            in_frame: apply(self.in_frame, other.in_frame),
            for_ever: apply(self.for_ever, other.for_ever),
        }
    }

    fn map(self, apply: impl Fn(u32) -> u32) -> Self {
        self.zip(self, |count, _| apply(count))
    }

    fn lasting(self, for_ever: bool) -> Self {
        Self {
            in_frame: self.unless_null,
            for_ever: if for_ever { self.unless_null } else { 0 },
            ..self
        }
    }
}

impl Lattice for Bytes {
    fn best() -> Self {
        Self::now(u32::MAX).lasting(true)
    }

    fn join(self, other: Self) -> Self {
        self.zip(other, u32::min)
    }

    fn is_worst(&self) -> bool {
        self.unless_null == 0
    }
}

/// A pointer that steps through an object loses a few bytes in each round. After this many, it
/// loses all that it did not start with.
const PATIENCE: u8 = 12;

pub(crate) struct Dereferenceable;

impl Deduction for Dereferenceable {
    type Key = Position;
    type State = Bytes;

    fn update(solver: &mut Solver, position: Position, old: Bytes) -> Bytes {
        let new = value_fact::update::<Self>(solver, position);
        if solver.changes() < PATIENCE || new.join(old) == old {
            return new;
        }
        value_fact::promised::<Self>(solver, position)
    }
}

impl ValueFact for Dereferenceable {
    const SURVIVES_CALLS: bool = false;

    fn unknown() -> Bytes {
        Bytes::NONE
    }

    fn meet(a: Bytes, b: Bytes) -> Bytes {
        a.zip(b, u32::max)
    }

    fn of_constant(program: &Program, constant: ConstId) -> Bytes {
        let module = program.module;
        match (&module.cx[constant].kind, GlobalAddress::of(module, constant)) {
            (ConstKind::Poison, _) => Bytes::best(),
            (ConstKind::Zero, _) => Bytes::best().or_null(),
            (_, Some(address)) => {
                let (global, bytes) =
                    (&module[address.global], Bytes::of(address.bytes_left(module).unwrap_or(0)));
                match global.linkage {
                    Linkage::ExternWeak if address.offset != 0 => Bytes::NONE,
                    Linkage::ExternWeak => bytes.lasting(true).or_null(),
                    _ => bytes.lasting(global.thread_local.is_none()),
                }
            }
            _ => Bytes::NONE,
        }
    }

    fn of_attrs(program: &Program, position: Position, attrs: &AttrSet) -> Bytes {
        let size = |kind| {
            Bytes::of(attrs.type_arg(kind).map_or(0, |ty| program.module.layout.store_size(ty)))
        };
        let copy = match program.place(position) {
            Place::Param(..) => size(AttrKind::ByVal).lasting(false),
            // The other attributes of a `byval` argument describe the copy.
            Place::Operand { .. } if program.attr_sets(position).any(is_copied) => {
                return Bytes::NONE;
            }
            _ => Bytes::NONE,
        };
        let stated = [
            Bytes::of(attrs.dereferenceable()),
            Bytes::of(attrs.dereferenceable_or_null()).or_null(),
        ];
        stated
            .into_iter()
            .chain([size(AttrKind::SRet), size(AttrKind::ByRef)])
            .fold(copy, Self::meet)
    }

    fn of_metadata(program: &Program, _: Site, inst: &Inst) -> Bytes {
        let bytes = |kind| Bytes::of(metadata_number(program, inst, kind).unwrap_or(0));
        Self::meet(bytes(MdKind::Dereferenceable), bytes(MdKind::DereferenceableOrNull).or_null())
    }

    fn of_demand(demand: Demand) -> Bytes {
        Bytes::of(demand.bytes.into())
    }

    fn of_inst(solver: &mut Solver, site: Site, inst: &Inst) -> Bytes {
        let (program, function) = (solver.program, &solver.program[site.function]);
        match (&inst.op, function.flow.step(site.inst.into())) {
            (Op::Alloca { .. }, _) => {
                let bytes = Bytes::of(alloca_size(program.module, inst).unwrap_or(0));
                if function.traits.restores_stack { bytes } else { bytes.lasting(false) }
            }
            (_, Some((_, step))) => {
                let Some(Ok(offset)) = step.offset.map(u32::try_from) else { return Bytes::NONE };
                let base = program.operand(site, 0);
                let mut bytes = solver.get::<Self>(base);
                // A step from null is not null, unless `inbounds` makes it poison.
                let avoids_null =
                    offset == 0 || step.in_bounds && !function.flow.null_is_valid(inst.ty);
                if bytes.unless_null > bytes.surely && !avoids_null && !solver.get::<NonNull>(base)
                {
                    bytes = bytes.map(|count| count.min(bytes.surely));
                }
                bytes.map(
                    |count| if count == u32::MAX { count } else { count.saturating_sub(offset) },
                )
            }
            (Op::Load(_), _) => solver
                .constant_load(site)
                .map_or(Bytes::NONE, |loaded| Self::of_constant(program, loaded)),
            _ => Bytes::NONE,
        }
    }

    fn carried(solver: &mut Solver, bytes: Bytes, passage: Passage) -> Bytes {
        let kept = match passage {
            Passage::PastFree => bytes.in_frame,
            Passage::ThroughMemory => bytes.for_ever,
            Passage::OutOf(function)
                if bytes.unless_null > bytes.for_ever && may_leak_stack(solver, function) =>
            {
                bytes.for_ever
            }
            Passage::OutOf(_) => return bytes,
        };
        bytes.map(|count| count.min(kept))
    }
}

/// Whether a pointer that the function returns might point into its own frame.
fn may_leak_stack(solver: &mut Solver, function: FuncId) -> bool {
    let function = &solver.program[function];
    let copies = function.params().filter(|&(param, _)| is_copied(function.param_attrs(param)));
    let mut objects =
        function.allocas.iter().map(|&inst| function.result(inst)).chain(copies.map(|copy| copy.1));
    // A variadic function reaches its frame through its list of arguments.
    function.flow.module.cx.signature(function.definition.ty).variadic
        || objects.any(|object| {
            let captures = solver.get::<PointerUsage>(object).captures;
            (captures.other | captures.ret).intersects(CaptureParts::PROVENANCE)
        })
}
