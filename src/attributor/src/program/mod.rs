//! The module as the deductions see it: functions, and densely numbered positions.
//!
//! LLVM's positions map to these. A function is a [`FuncId`] and a call site a [`Site`]. A return
//! value, an argument, a floating value or call-site return, and a call-site argument are each a
//! [`Position`] with the [`Place`] of that name. Two more kinds of place make facts sparse: a
//! value under a branch condition, and a slot of memory.

mod accesses;
mod build;
mod callbacks;
mod function;
mod leaders;
mod objects;
mod operands;
mod stops;

use std::ops::Index;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use irvet_ir::{
    AttrKind, AttrSet, AttrSetId, BlockId, CallSite, ConstId, GlobalId, Inst, InstId, IntPred,
    Module, ParamId, Threads, TypeId,
};

pub(crate) use self::callbacks::Callback;
pub(crate) use self::function::{Call, Function};
pub(crate) use self::objects::{Objects, Reaching, SlotId, Source};
pub(crate) use self::stops::{Leaving, Reason, Stop, Stops, Tested};

/// A function that has a body.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FuncId(u32);
entity_impl!(FuncId, "func");

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Position(u32);
entity_impl!(Position, "position");

/// A block, numbered across all functions.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct BlockKey(u32);
entity_impl!(BlockKey, "block");

/// An instruction, with its function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Site {
    pub(crate) function: FuncId,
    pub(crate) inst: InstId,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Place {
    /// What the function returns, after its return attributes have been applied.
    Return(FuncId),
    Param(FuncId, ParamId),
    Inst(Site),
    Const(ConstId),
    /// `value` as it is passed to a call, returned, or fed to a phi. For a call's argument, that
    /// is after the attributes have been applied.
    Operand {
        site: Site,
        operand: u32,
        value: Position,
    },
    /// `value` where it is known to stand in the relation `pred` to `other`.
    Guarded {
        value: Position,
        pred: IntPred,
        other: Position,
    },
    /// Whatever the slot ever holds.
    Slot(SlotId),
}

impl Position {
    fn counted_from(self, base: Self) -> Self {
        Self(base.0 + self.0)
    }
}

/// What is kept for each position.
#[derive(Clone, Copy)]
struct Entry {
    place: Place,
    ty: TypeId,
    /// See [`Program::leader`].
    leader: PackedOption<Position>,
    /// `noundef` stands on the position.
    is_noundef: bool,
    /// Some other attribute does, or metadata about the value.
    has_promises: bool,
}

impl Entry {
    fn new(place: Place, ty: TypeId, own: Position) -> Self {
        Self { place, ty, leader: own.into(), is_noundef: false, has_promises: false }
    }

    /// This entry, whose positions were counted from zero, in a function that starts at `base`.
    fn moved_to(mut self, base: Position) -> Self {
        match &mut self.place {
            Place::Operand { value, .. } => *value = value.counted_from(base),
            Place::Guarded { value, other, .. } => {
                (*value, *other) = (value.counted_from(base), other.counted_from(base));
            }
            _ => {}
        }
        Self { leader: self.leader.map(|leader| leader.counted_from(base)).into(), ..self }
    }
}

type Positions = PrimaryMap<Position, Entry>;
type FunctionIds = SecondaryMap<GlobalId, PackedOption<FuncId>>;

pub(crate) struct Program<'m> {
    pub(crate) module: &'m Module,
    pub(crate) functions: PrimaryMap<FuncId, Function<'m>>,
    /// Callees before their callers, as far as cycles allow.
    pub(crate) bottom_up: Vec<FuncId>,
    pub(crate) objects: Objects,
    pub(crate) threads: Threads,
    /// Whether some function, defined or not, has `null_pointer_is_valid`.
    pub(crate) has_valid_null: bool,
    /// Whether a call that may reach any open function marks an argument `writable`.
    pub(crate) has_indirect_writable: bool,
    by_global: FunctionIds,
    positions: Positions,
    blocks: PrimaryMap<BlockKey, FuncId>,
}

impl<'m> Program<'m> {
    #[inline]
    pub(crate) fn place(&self, position: Position) -> Place {
        self.positions[position].place
    }

    #[inline]
    pub(crate) fn type_of(&self, position: Position) -> TypeId {
        self.positions[position].ty
    }

    /// A position of which nothing is gained by looking at `position` if that may be any value:
    /// the base of a step, for example, or the address of a load. It is `position` itself if there is
    /// no other, and `None` if `position` may always be any value.
    #[inline]
    pub(crate) fn leader(&self, position: Position) -> Option<Position> {
        self.positions[position].leader.expand()
    }

    #[inline]
    pub(crate) fn is_noundef(&self, position: Position) -> bool {
        self.positions[position].is_noundef
    }

    /// Whether metadata, or an attribute other than `noundef`, says something of the value.
    #[inline]
    pub(crate) fn has_promises(&self, position: Position) -> bool {
        self.positions[position].has_promises
    }

    #[inline]
    pub(crate) fn is_pointer(&self, position: Position) -> bool {
        let ty = self.type_of(position);
        ty == TypeId::PTR || self.module.cx[ty].is_ptr()
    }

    pub(crate) fn block_count(&self) -> usize {
        self.blocks.len()
    }

    pub(crate) fn position_count(&self) -> usize {
        self.positions.len()
    }

    #[inline]
    pub(crate) fn block(&self, key: BlockKey) -> (&Function<'m>, BlockId) {
        let function = &self.functions[self.blocks[key]];
        (function, BlockId::from_u32(key.0 - function.first_block.0))
    }

    #[inline]
    pub(crate) fn function_of(&self, global: GlobalId) -> Option<FuncId> {
        self.by_global[global].expand()
    }

    /// The function whose body a call of `global` surely runs.
    #[inline]
    pub(crate) fn exact_body(&self, global: GlobalId) -> Option<FuncId> {
        self.function_of(global).filter(|&function| self[function].is_exact)
    }

    #[inline]
    pub(crate) fn inst(&self, site: Site) -> &'m Inst {
        &self[site.function].flow.body[site.inst]
    }

    /// # Panics
    /// If `site` is not a call.
    #[inline]
    pub(crate) fn call(&self, site: Site) -> CallSite<'m> {
        self.call_info(site).described
    }

    /// # Panics
    /// If `site` is not a reachable call.
    #[inline]
    pub(crate) fn call_info(&self, site: Site) -> &Call<'m> {
        self[site.function].call(site.inst).expect("the instruction is a reachable call")
    }

    #[inline]
    pub(crate) fn result(&self, site: Site) -> Position {
        self[site.function].result(site.inst)
    }

    #[inline]
    pub(crate) fn operand(&self, site: Site, index: usize) -> Position {
        self[site.function].operand(site.inst, index)
    }

    #[inline]
    pub(crate) fn argument(&self, call: Site, index: u32) -> Position {
        self.operand(call, index as usize + 1)
    }

    /// The sets of attributes that stand on `position`.
    #[inline]
    pub(crate) fn attr_sets(&self, position: Position) -> impl Iterator<Item = &'m AttrSet> {
        let place = self.place(position);
        let sets = match place {
            Place::Return(function) | Place::Param(function, _) => self[function].attr_sets(place),
            Place::Inst(site) | Place::Operand { site, .. } => self[site.function].attr_sets(place),
            Place::Const(_) | Place::Guarded { .. } | Place::Slot(_) => [AttrSetId::EMPTY; 2],
        };
        let cx = &self.module.cx;
        sets.into_iter().filter(|&set| set != AttrSetId::EMPTY).map(|set| &cx[set])
    }

    /// Whether an object may lie at the null pointer, as seen from `position`.
    pub(crate) fn null_is_valid(&self, position: Position) -> bool {
        let function = match self.place(position) {
            Place::Return(function) | Place::Param(function, _) => function,
            Place::Inst(site) | Place::Operand { site, .. } => site.function,
            Place::Const(_) | Place::Guarded { .. } | Place::Slot(_) => return true,
        };
        // The attributes of a call come from its callee too, and mean what they mean there.
        let callee_allows = || match self.place(position) {
            Place::Inst(site) | Place::Operand { site, .. } => {
                self[function].call(site.inst).is_some_and(|call| {
                    call.described.target.is_none() || call.has(AttrKind::NullPointerIsValid)
                })
            }
            _ => false,
        };
        self[function].flow.null_is_valid(self.type_of(position))
            || self.has_valid_null && callee_allows()
    }
}

/// Whether a parameter with these attributes points to the callee's own copy of the argument.
#[inline]
pub(crate) fn is_copied(attrs: &AttrSet) -> bool {
    [AttrKind::ByVal, AttrKind::InAlloca, AttrKind::Preallocated]
        .iter()
        .any(|&kind| attrs.has(kind))
}

impl<'m> Index<FuncId> for Program<'m> {
    type Output = Function<'m>;

    #[inline]
    fn index(&self, id: FuncId) -> &Function<'m> {
        &self.functions[id]
    }
}
