//! An instruction: opcode, operands and flags. Where it sits is the [`Body`](crate::Body)'s concern.

use smallvec::SmallVec;

use crate::{Attachments, BlockId, ConstId, InstId, Op, ParamId, Symbol, TypeId};

/// An operand. Globals, inline assembly and metadata are constants.
///
/// Where an intrinsic's parameter has type `metadata` and the operand has another type, the
/// operand stands for that value wrapped as metadata (`metadata i32 %x`).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Inst(InstId),
    Param(ParamId),
    Const(ConstId),
    Block(BlockId),
}

macro_rules! value_variants {
    ($($variant:ident($id:ty) $accessor:ident,)*) => {$(
        impl From<$id> for Value {
            #[inline]
            fn from(id: $id) -> Self {
                Self::$variant(id)
            }
        }

        impl Value {
            #[inline]
            pub fn $accessor(self) -> Option<$id> {
                if let Self::$variant(id) = self { Some(id) } else { None }
            }
        }
    )*};
}
value_variants! {
    Inst(InstId) as_inst,
    Param(ParamId) as_param,
    Const(ConstId) as_const,
    Block(BlockId) as_block,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
        /// Implies `nusw`, whether or not that bit is set.
        const INBOUNDS = 1 << 0;
        const NUSW = 1 << 1;
        const NUW = 1 << 2;
        const NSW = 1 << 3;
        const EXACT = 1 << 4;
        const DISJOINT = 1 << 5;
        const NNEG = 1 << 6;
        const SAMESIGN = 1 << 7;
        const REASSOC = 1 << 8;
        const NNAN = 1 << 9;
        const NINF = 1 << 10;
        const NSZ = 1 << 11;
        const ARCP = 1 << 12;
        const CONTRACT = 1 << 13;
        const AFN = 1 << 14;
        /// All the fast-math flags.
        const FAST = 0x7f << 8;
        const WEAK = 1 << 15;
        const VOLATILE = 1 << 16;
        const INALLOCA = 1 << 17;
        const SWIFTERROR = 1 << 18;
        const CLEANUP = 1 << 19;
        /// The text gave no alignment, and left the data layout to the target triple. The
        /// printer leaves the alignment out again, so that LLVM derives the same one.
        const TARGET_ALIGN = 1 << 20;
    }
}

impl Flags {
    /// The flags that follow an opcode, in the order in which they are printed.
    pub const KEYWORDS: &[(&str, Self)] = &[
        ("inbounds", Self::INBOUNDS),
        ("nusw", Self::NUSW),
        ("nuw", Self::NUW),
        ("nsw", Self::NSW),
        ("exact", Self::EXACT),
        ("disjoint", Self::DISJOINT),
        ("nneg", Self::NNEG),
        ("samesign", Self::SAMESIGN),
        ("fast", Self::FAST),
        ("reassoc", Self::REASSOC),
        ("nnan", Self::NNAN),
        ("ninf", Self::NINF),
        ("nsz", Self::NSZ),
        ("arcp", Self::ARCP),
        ("contract", Self::CONTRACT),
        ("afn", Self::AFN),
        ("weak", Self::WEAK),
        ("volatile", Self::VOLATILE),
        ("inalloca", Self::INALLOCA),
        ("swifterror", Self::SWIFTERROR),
    ];

    pub fn from_keyword(keyword: &str) -> Option<Self> {
        Self::KEYWORDS.iter().find(|row| row.0 == keyword).map(|row| row.1)
    }
}

/// A byte offset into the text that an instruction or global was parsed from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourcePos(pub u32);

pub type Operands = SmallVec<[Value; 3]>;

#[derive(Clone, Debug)]
pub struct Inst {
    pub op: Op,
    /// The type of the result; `void` if there is none.
    pub ty: TypeId,
    pub operands: Operands,
    pub flags: Flags,
    /// Flags of a later LLVM, separated by spaces. They are kept, but nothing checks them.
    pub unknown_flags: Option<Symbol>,
    /// Need not be unique: the printer tells equal names apart.
    pub name: Option<Symbol>,
    pub metadata: Attachments,
    pub pos: Option<SourcePos>,
}

impl Inst {
    pub fn new(op: Op, ty: TypeId, operands: impl IntoIterator<Item = Value>) -> Self {
        Self {
            op,
            ty,
            operands: operands.into_iter().collect(),
            flags: Flags::empty(),
            unknown_flags: None,
            name: None,
            metadata: Attachments::default(),
            pos: None,
        }
    }

    pub fn branch(to: BlockId) -> Self {
        Self::new(Op::Br, TypeId::VOID, [to.into()])
    }

    pub fn ret(value: Option<Value>) -> Self {
        Self::new(Op::Ret, TypeId::VOID, value)
    }

    pub fn unreachable() -> Self {
        Self::new(Op::Unreachable, TypeId::VOID, [])
    }

    #[must_use]
    pub fn with_flags(mut self, flags: Flags) -> Self {
        self.flags |= flags;
        self
    }

    pub fn is_volatile(&self) -> bool {
        self.flags.contains(Flags::VOLATILE)
    }

    /// The block at the end of each outgoing edge; none unless this is a terminator.
    pub fn successors(&self) -> impl DoubleEndedIterator<Item = BlockId> + Clone + '_ {
        let operands = match &self.op {
            Op::Invoke(call) | Op::CallBr(call) => &self.operands[call.data_operand_count()..],
            op if op.is_terminator() => &self.operands[..],
            _ => &[],
        };
        operands.iter().filter_map(|operand| operand.as_block())
    }

    /// A phi's value on each incoming edge.
    pub fn incoming(&self) -> impl Iterator<Item = (Value, BlockId)> + Clone + '_ {
        value_block_pairs(if self.op == Op::Phi { &self.operands } else { &[] })
    }

    /// A switch's cases, without the default.
    pub fn cases(&self) -> impl Iterator<Item = (Value, BlockId)> + Clone + '_ {
        value_block_pairs(if self.op == Op::Switch { &self.operands[2..] } else { &[] })
    }

    /// The address that a load, store, `cmpxchg` or `atomicrmw` accesses.
    pub fn address(&self) -> Option<Value> {
        self.op.access()?;
        Some(self.operands[usize::from(matches!(self.op, Op::Store(_)))])
    }
}

fn value_block_pairs(operands: &[Value]) -> impl Iterator<Item = (Value, BlockId)> + Clone + '_ {
    operands.chunks_exact(2).filter_map(|pair| Some((pair[0], pair[1].as_block()?)))
}
