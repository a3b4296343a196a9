//! The module as the deductions see it: functions, and densely numbered positions.
//!
//! LLVM's positions map to these. A function is a [`FuncId`] and a call site a [`Site`]. A return
//! value, an argument, a floating value or call-site return, and a call-site argument are each a
//! [`Position`] with the [`Place`] of that name. Two more kinds of place make facts sparse: a
//! value under a branch condition, and a slot of memory.

mod accesses;
mod build;
mod objects;
mod operands;

use std::ops::Index;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};
use irvet_analysis::allocation::AllocatorCall;
use irvet_analysis::{Flow, Local};
use irvet_ir::{
    AttrKind, AttrPosition, AttrSet, BlockId, CallSite, ConstId, GlobalId, Inst, InstId, IntPred,
    Module, ParamId, TypeId, Use, Value,
};

pub(crate) use self::objects::{Objects, Reaching, SlotId, Source};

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

pub(crate) struct Function<'m> {
    pub(crate) id: FuncId,
    pub(crate) flow: Flow<'m>,
    pub(crate) definition: &'m irvet_ir::Function,
    /// The function's own attributes.
    pub(crate) attrs: &'m AttrSet,
    /// The position of the return value, which those of the locals follow.
    base: Position,
    first_block: BlockKey,
    /// The positions of all operands; an instruction's first is at its entry in `operand_starts`.
    operands: Vec<Position>,
    operand_starts: Vec<u32>,
    /// The reachable instructions that call, touch memory or unwind.
    pub(crate) effects: Vec<InstId>,
    pub(crate) calls: Vec<InstId>,
    pub(crate) rets: Vec<InstId>,
    pub(crate) allocas: Vec<InstId>,
    /// The reachable calls that name this function with its own type.
    pub(crate) callers: Vec<Site>,
    /// Whether this very body is what a call runs, so that callers may learn from it.
    pub(crate) is_exact: bool,
    /// Whether there may be calls besides `callers`.
    pub(crate) is_open: bool,
    /// Whether attributes may be added within the body.
    pub(crate) is_annotatable: bool,
    /// Whether the body may be rewritten.
    pub(crate) is_editable: bool,
    pub(crate) traits: Traits,
}

/// What a body holds that limits what may be done with it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Traits {
    pub(crate) makes_must_tail_call: bool,
    pub(crate) calls_returns_twice: bool,
    pub(crate) restores_stack: bool,
    pub(crate) has_funclets: bool,
    pub(crate) has_block_address: bool,
    pub(crate) allows_builtins: bool,
}

pub(crate) struct Program<'m> {
    pub(crate) module: &'m Module,
    pub(crate) functions: PrimaryMap<FuncId, Function<'m>>,
    /// Callees before their callers, as far as cycles allow.
    pub(crate) bottom_up: Vec<FuncId>,
    pub(crate) objects: Objects,
    by_global: SecondaryMap<GlobalId, PackedOption<FuncId>>,
    positions: PrimaryMap<Position, (Place, TypeId)>,
    blocks: PrimaryMap<BlockKey, FuncId>,
}

impl<'m> Function<'m> {
    #[inline]
    pub(crate) fn site(&self, inst: InstId) -> Site {
        Site { function: self.id, inst }
    }

    #[inline]
    pub(crate) fn returned(&self) -> Position {
        self.base
    }

    #[inline]
    pub(crate) fn local(&self, local: Local) -> Position {
        Position(self.base.0 + 1 + local.as_u32())
    }

    #[inline]
    pub(crate) fn param(&self, param: ParamId) -> Position {
        Position(self.base.0 + 1 + param.as_u32())
    }

    pub(crate) fn params(&self) -> impl Iterator<Item = (ParamId, Position)> + '_ {
        self.flow.body.params().map(|param| (param, self.param(param)))
    }

    #[inline]
    pub(crate) fn result(&self, inst: InstId) -> Position {
        self.local(self.flow.result(inst))
    }

    /// The position of a parameter or an instruction.
    #[inline]
    pub(crate) fn position(&self, value: Value) -> Option<Position> {
        self.flow.local(value).map(|local| self.local(local))
    }

    /// The position of operand `index` of a reachable instruction, under the conditions that lead
    /// there.
    #[inline]
    pub(crate) fn operand(&self, inst: InstId, index: usize) -> Position {
        self.operands[self.operand_starts[inst.index()] as usize + index]
    }

    #[inline]
    pub(crate) fn operand_at(&self, at: Use) -> Position {
        self.operand(at.user, at.operand as usize)
    }

    /// The position of the address that a load, store or atomic update accesses.
    #[inline]
    pub(crate) fn address(&self, inst: InstId) -> Position {
        self.operand(inst, usize::from(matches!(self.flow.body[inst].op, irvet_ir::Op::Store(_))))
    }

    #[inline]
    pub(crate) fn block_key(&self, block: BlockId) -> BlockKey {
        BlockKey(self.first_block.0 + block.as_u32())
    }

    #[inline]
    pub(crate) fn param_attrs(&self, param: ParamId) -> &'m AttrSet {
        &self.flow.module.cx[self.definition.attrs.get(param.into())]
    }

    pub(crate) fn allocator_call(&self, inst: InstId) -> Option<AllocatorCall> {
        AllocatorCall::of(self.flow.module, self.traits.allows_builtins, &self.flow.body[inst])
    }
}

impl<'m> Program<'m> {
    #[inline]
    pub(crate) fn place(&self, position: Position) -> Place {
        self.positions[position].0
    }

    #[inline]
    pub(crate) fn type_of(&self, position: Position) -> TypeId {
        self.positions[position].1
    }

    #[inline]
    pub(crate) fn is_pointer(&self, position: Position) -> bool {
        let ty = self.type_of(position);
        ty == TypeId::PTR || self.module.cx[ty].is_ptr()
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
        self.module.call_site(self.inst(site)).expect("the instruction is a call")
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
        let own = |function: FuncId, at| [Some(self[function].definition.attrs.get(at)), None];
        let of_call = |site, at| match self.module.call_site(self.inst(site)) {
            Some(call) => [Some(call.call.attrs.get(at)), call.target.map(|to| to.1.attrs.get(at))],
            None => [None; 2],
        };
        let sets = match self.place(position) {
            Place::Return(function) => own(function, AttrPosition::Return),
            Place::Param(function, param) => own(function, param.into()),
            Place::Inst(site) => of_call(site, AttrPosition::Return),
            Place::Operand { site, operand: operand @ 1.., .. } => {
                of_call(site, AttrPosition::Param(operand - 1))
            }
            _ => [None; 2],
        };
        let cx = &self.module.cx;
        sets.into_iter().flatten().filter(|&set| set != Default::default()).map(|set| &cx[set])
    }

    /// Whether an object may lie at the null pointer, as seen from `position`.
    pub(crate) fn null_is_valid(&self, position: Position) -> bool {
        let function = match self.place(position) {
            Place::Return(function) | Place::Param(function, _) => function,
            Place::Inst(site) | Place::Operand { site, .. } => site.function,
            Place::Const(_) | Place::Guarded { .. } | Place::Slot(_) => return true,
        };
        self[function].flow.null_is_valid(self.type_of(position))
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
