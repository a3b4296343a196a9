//! `dereferenceable` and `dereferenceable_or_null`, a [`ValueFact`].
//!
//! The attributes speak of one instant, and need two things: that the bytes lie within the
//! pointer's object, and that the object is live. The first stays true once it is known. The second
//! ends at a call that may free, unless the object is on the stack or a global, and is known again
//! wherever any byte of the object is sure to be accessed. Each part joins to the smaller.

use irvet_analysis::Demand;
use irvet_analysis::pointer::{GlobalAddress, alloca_size};
use irvet_ir::{AttrKind, AttrSet, ConstId, ConstKind, Inst, Linkage, MdKind, Op};

use super::align::metadata_number;
use super::value_fact::{self, Meet, Passage, ValueFact};
use super::{NonNull, PointerUsage};
use crate::program::{FuncId, Place, Position, Program, Site, is_copied};
use crate::solver::{Deduction, Lattice, Solver};

/// How long an object is known to stay.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Life {
    Unknown,
    Now,
    /// Until the function returns.
    Frame,
    Program,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Extent {
    /// The bytes that lie within the object, if the pointer is not null.
    pub(crate) unless_null: u32,
    /// Those that do even if it is.
    pub(crate) surely: u32,
    pub(crate) life: Life,
}

impl Extent {
    const NONE: Self = Self { unless_null: 0, surely: 0, life: Life::Unknown };

    /// What `dereferenceable(bytes)` says, for as long as `life`.
    fn new(bytes: u64, life: Life) -> Self {
        let count = bytes.min(u64::from(u32::MAX - 1)) as u32;
        if count == 0 { Self::NONE } else { Self { unless_null: count, surely: count, life } }
    }

    fn or_null(self) -> Self {
        Self { surely: 0, ..self }
    }
}

impl Lattice for Extent {
    const WORST: Option<Self> = Some(Self::NONE);

    fn best() -> Self {
        Self { unless_null: u32::MAX, surely: u32::MAX, life: Life::Program }
    }

    fn join(self, other: Self) -> Self {
        match self.unless_null.min(other.unless_null) {
            0 => Self::NONE,
            unless_null => Self {
                unless_null,
                surely: self.surely.min(other.surely),
                life: self.life.min(other.life),
            },
        }
    }

    fn is_worst(&self) -> bool {
        self.unless_null == 0
    }
}

impl Meet for Extent {
    const UNKNOWN: Self = Self::NONE;

    fn meet(self, other: Self) -> Self {
        Self {
            unless_null: self.unless_null.max(other.unless_null),
            surely: self.surely.max(other.surely),
            life: self.life.max(other.life),
        }
    }
}

/// A pointer that steps through an object loses a few bytes in each round. After this many, it
/// loses all that it did not start with.
const PATIENCE: u8 = 12;

pub(crate) struct Dereferenceable;

impl Deduction for Dereferenceable {
    type Key = Position;
    type State = Extent;

    #[inline]
    fn shortcut(solver: &mut Solver, position: Position) -> Option<Extent> {
        value_fact::shortcut::<Self>(solver, position)
    }

    fn update(solver: &mut Solver, position: Position, old: Extent) -> Extent {
        let new = value_fact::update::<Self>(solver, position);
        if solver.changes() < PATIENCE || new.join(old) == old {
            return new;
        }
        value_fact::promised::<Self>(solver, position)
    }
}

impl ValueFact for Dereferenceable {
    const SURVIVES_CALLS: bool = false;

    fn of_constant(program: &Program, constant: ConstId) -> Extent {
        let module = program.module;
        match (&module.cx[constant].kind, GlobalAddress::of(module, constant)) {
            (ConstKind::Poison, _) => Extent::best(),
            (ConstKind::Zero, _) => Extent::best().or_null(),
            (_, Some(address)) => {
                let global = &module[address.global];
                let life = if global.thread_local.is_some() { Life::Frame } else { Life::Program };
                let extent = Extent::new(address.bytes_left(module).unwrap_or(0), life);
                match global.linkage {
                    Linkage::ExternWeak if address.offset != 0 => Extent::NONE,
                    Linkage::ExternWeak => extent.or_null(),
                    _ => extent,
                }
            }
            _ => Extent::NONE,
        }
    }

    fn of_attrs(program: &Program, position: Position, attrs: &AttrSet) -> Extent {
        let size = |kind| attrs.type_arg(kind).map_or(0, |ty| program.module.layout.store_size(ty));
        let copy = match program.place(position) {
            Place::Param(..) => Extent::new(size(AttrKind::ByVal), Life::Frame)
                .meet(Extent::new(size(AttrKind::InAlloca), Life::Now)),
            // The other attributes of a `byval` argument describe the copy.
            Place::Operand { .. } if program.attr_sets(position).any(is_copied) => {
                return Extent::NONE;
            }
            _ => Extent::NONE,
        };
        let stated = attrs.dereferenceable().max(size(AttrKind::SRet)).max(size(AttrKind::ByRef));
        copy.meet(promise(stated, attrs.dereferenceable_or_null()))
    }

    fn of_metadata(program: &Program, _: Site, inst: &Inst) -> Extent {
        let bytes = |kind| metadata_number(program, inst, kind).unwrap_or(0);
        promise(bytes(MdKind::Dereferenceable), bytes(MdKind::DereferenceableOrNull))
    }

    fn of_demand(demand: Demand) -> Extent {
        let life = if demand.is_live { Life::Now } else { Life::Unknown };
        Extent { life, ..Extent::new(demand.bytes.into(), life) }
    }

    fn of_inst(solver: &mut Solver, site: Site, inst: &Inst) -> Extent {
        let (program, function) = (solver.program, &solver.program[site.function]);
        match (&inst.op, function.flow.step(site.inst.into())) {
            (Op::Alloca { .. }, _) => {
                let life = if function.traits.restores_stack { Life::Now } else { Life::Frame };
                Extent::new(alloca_size(program.module, inst).unwrap_or(0), life)
            }
            (_, Some((_, step))) => {
                let Some(Ok(offset)) = step.offset.map(u32::try_from) else { return Extent::NONE };
                let base = program.operand(site, 0);
                let Extent { mut unless_null, surely, life } = solver.get::<Self>(base);
                // A step from null is not null, unless `inbounds` makes it poison.
                let avoids_null =
                    offset == 0 || step.in_bounds && !function.flow.null_is_valid(inst.ty);
                if unless_null > surely && !avoids_null && !solver.get::<NonNull>(base) {
                    unless_null = surely;
                }
                let left = |count: u32| {
                    if count == u32::MAX { count } else { count.saturating_sub(offset) }
                };
                Extent { unless_null: left(unless_null), surely: left(surely), life }
            }
            _ => Extent::NONE,
        }
    }

    fn carried(solver: &mut Solver, extent: Extent, passage: Passage) -> Extent {
        let stays = match (extent.life, passage) {
            (Life::Program | Life::Unknown, _) | (Life::Frame, Passage::PastFree) => true,
            (_, Passage::OutOf(function)) => !may_leak_stack(solver, function),
            _ => false,
        };
        if stays { extent } else { Extent { life: Life::Unknown, ..extent } }
    }
}

fn promise(bytes: u64, bytes_unless_null: u64) -> Extent {
    let unless_null = Extent::new(bytes_unless_null, Life::Now).or_null();
    Extent::new(bytes, Life::Now).meet(unless_null)
}

/// Whether a pointer that the function returns might point into its own frame.
fn may_leak_stack(solver: &mut Solver, function: FuncId) -> bool {
    let function = &solver.program[function];
    let copies = function.params().filter(|&(param, _)| is_copied(function.param_attrs(param)));
    let mut objects =
        function.allocas.iter().map(|&inst| function.result(inst)).chain(copies.map(|copy| copy.1));
    // A variadic function reaches its frame through its list of arguments.
    function.flow.module.cx.signature(function.definition.ty).variadic
        || objects.any(|object| solver.get::<PointerUsage>(object).captures.has_provenance())
}
