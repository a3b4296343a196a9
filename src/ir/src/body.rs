//! A function's parameters, blocks and instructions.
//!
//! Ids are never reused or renumbered: a removed block or instruction stays in its arena, and
//! only the layout forgets it. There are no use lists; [`Uses`](crate::Uses) computes them.

use std::ops::{Index, IndexMut};

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::FxHashMap;

use crate::{AttrPosition, Context, DebugRecord, Inst, Op, Symbol, TypeId, Value};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InstId(u32);
entity_impl!(InstId, "inst");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(u32);
entity_impl!(BlockId, "block");

/// A parameter's place in the signature, counted from zero.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ParamId(u32);
entity_impl!(ParamId, "param");

impl From<ParamId> for AttrPosition {
    fn from(param: ParamId) -> Self {
        Self::Param(param.0)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Param {
    pub ty: TypeId,
    pub name: Option<Symbol>,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub name: Option<Symbol>,
    pub(crate) insts: Vec<InstId>,
    /// Whether [`Body::blocks`] lists this block.
    pub(crate) placed: bool,
}

impl Block {
    #[inline]
    pub fn insts(&self) -> &[InstId] {
        &self.insts
    }
}

/// Index it with an id: `body[inst]`, `body[block]`, `body[param]`.
#[derive(Clone, Debug, Default)]
pub struct Body {
    pub(crate) params: PrimaryMap<ParamId, Param>,
    pub(crate) insts: PrimaryMap<InstId, Inst>,
    pub(crate) blocks: PrimaryMap<BlockId, Block>,
    /// The placed blocks, entry first.
    pub(crate) order: Vec<BlockId>,
    /// The placed block whose list holds each instruction.
    pub(crate) parents: SecondaryMap<InstId, PackedOption<BlockId>>,
    /// The debug records that stand directly before an instruction.
    pub debug_records: FxHashMap<InstId, Vec<DebugRecord>>,
}

impl Body {
    /// A body without blocks.
    pub fn new(params: &[TypeId]) -> Self {
        Self {
            params: params.iter().map(|&ty| Param { ty, name: None }).collect(),
            ..Self::default()
        }
    }

    pub fn params(&self) -> impl ExactSizeIterator<Item = ParamId> + DoubleEndedIterator + use<> {
        self.params.keys()
    }

    #[inline]
    pub fn blocks(&self) -> &[BlockId] {
        &self.order
    }

    #[inline]
    pub fn entry(&self) -> BlockId {
        self.order[0]
    }

    /// The placed instructions, in layout order.
    pub fn inst_ids(&self) -> impl DoubleEndedIterator<Item = InstId> + '_ {
        self.order.iter().flat_map(|&block| self.blocks[block].insts.iter().copied())
    }

    /// The placed instructions, in layout order.
    pub fn insts(&self) -> impl DoubleEndedIterator<Item = (InstId, &Inst)> {
        self.inst_ids().map(|id| (id, &self.insts[id]))
    }

    /// The placed instructions, in the order of their ids.
    pub fn insts_mut(&mut self) -> impl Iterator<Item = (InstId, &mut Inst)> {
        let parents = &self.parents;
        self.insts.iter_mut().filter(|(id, _)| parents[*id].is_some())
    }

    pub fn inst_count(&self) -> usize {
        self.order.iter().map(|&block| self.blocks[block].insts.len()).sum()
    }

    /// One more than the largest instruction id, to size side tables.
    pub fn inst_id_bound(&self) -> usize {
        self.insts.len()
    }

    /// One more than the largest block id, to size side tables.
    pub fn block_id_bound(&self) -> usize {
        self.blocks.len()
    }

    /// The block that holds `inst`, or `None` if it is not placed.
    #[inline]
    pub fn block_of(&self, inst: InstId) -> Option<BlockId> {
        self.parents[inst].expand()
    }

    /// Whether `value` is a constant, a parameter, or a placed block or instruction.
    #[inline]
    pub fn contains(&self, value: Value) -> bool {
        match value {
            Value::Inst(inst) => self.block_of(inst).is_some(),
            Value::Param(param) => self.params.is_valid(param),
            Value::Block(block) => self.blocks.get(block).is_some_and(|block| block.placed),
            Value::Const(_) => true,
        }
    }

    /// The last instruction of `block`, if it is a terminator.
    #[inline]
    pub fn terminator(&self, block: BlockId) -> Option<InstId> {
        self[block].insts.last().copied().filter(|&last| self[last].op.is_terminator())
    }

    pub fn successors(
        &self,
        block: BlockId,
    ) -> impl DoubleEndedIterator<Item = BlockId> + Clone + '_ {
        self.terminator(block).into_iter().flat_map(|last| self[last].successors())
    }

    /// The phis that `block` starts with.
    pub fn phis(&self, block: BlockId) -> &[InstId] {
        let insts = self[block].insts();
        &insts[..insts.iter().take_while(|&&inst| self[inst].op == Op::Phi).count()]
    }

    pub fn first_non_phi(&self, block: BlockId) -> Option<InstId> {
        self[block].insts.get(self.phis(block).len()).copied()
    }

    #[inline]
    pub fn type_of(&self, cx: &Context, value: Value) -> TypeId {
        match value {
            Value::Inst(inst) => self[inst].ty,
            Value::Param(param) => self[param].ty,
            Value::Const(constant) => cx[constant].ty,
            Value::Block(_) => TypeId::LABEL,
        }
    }

    /// The type that a load, store, `cmpxchg` or `atomicrmw` reads or writes.
    pub fn accessed_type(&self, cx: &Context, inst: &Inst) -> Option<TypeId> {
        match inst.op {
            Op::Load(_) | Op::AtomicRmw(..) => Some(inst.ty),
            Op::Store(_) => Some(self.type_of(cx, inst.operands[0])),
            Op::CmpXchg { .. } => Some(self.type_of(cx, inst.operands[1])),
            _ => None,
        }
    }
}

macro_rules! index_arena {
    ($id:ty, $item:ty, $arena:ident) => {
        impl Index<$id> for Body {
            type Output = $item;
            #[inline]
            fn index(&self, id: $id) -> &$item {
                &self.$arena[id]
            }
        }

        impl IndexMut<$id> for Body {
            #[inline]
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$arena[id]
            }
        }
    };
}
index_arena!(InstId, Inst, insts);
index_arena!(BlockId, Block, blocks);
index_arena!(ParamId, Param, params);
