//! Register code.
//!
//! The instructions that programs spend their time in get steps of their own, which handle known
//! values and legal accesses without a look at the IR. Whenever such a step meets anything else,
//! and for all other instructions, the general interpreter takes the whole instruction afresh.

use std::cell::Cell as Flag;

use cranelift_entity::EntityRef;
use irvet_ir::{
    Align, BinOp, BlockId, CastOp, ConstId, FloatPred, GlobalId, InstId, Intrinsic, Value,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Contract, Glance};
use crate::Stop;
use crate::checks::alias::{AliasLists, Memberships};

/// The index of a cell in a function's register window.
pub(crate) type Reg = u32;
/// An index into [`Code::edges`].
pub(crate) type EdgeIndex = u32;

/// The operands of a step on integers of up to 64 bits, or on `float` or `double`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Operands {
    pub(crate) dst: Reg,
    pub(crate) a: Reg,
    pub(crate) b: Reg,
    pub(crate) width: u8,
    pub(crate) flags: WordFlags,
}

bitflags::bitflags! {
    /// The flags that can make poison of an operation on words.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct WordFlags: u8 {
        const NUW = 1;
        const NSW = 2;
        /// `exact`, `disjoint`, `nneg` or `samesign`, whichever the operation has.
        const OWN = 4;
        const INBOUNDS = 8;
    }
}

/// An `icmp`, as `eq`, `ult` or `slt`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Comparison {
    pub(crate) dst: Reg,
    pub(crate) a: Reg,
    pub(crate) b: Reg,
    pub(crate) width: u8,
    pub(crate) flags: WordFlags,
    pub(crate) is_negated: bool,
    /// Whether it takes pointers, whose addresses are nobody's concern.
    pub(crate) takes_addresses: bool,
    /// A copy of the next step's, if that branches on the result, and else [`Fork::NONE`].
    pub(crate) fork: Fork,
}

/// The two ways out of a block.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fork {
    /// The edge for true. That for false is the one after it.
    pub(crate) first: EdgeIndex,
    /// Each edge's [`Edge::pc`]. With a copy here, the host need not wait for the edge to load.
    pub(crate) pcs: [u32; 2],
}

impl Fork {
    pub(crate) const NONE: Self = Self { first: EdgeIndex::MAX, pcs: [0; 2] };

    #[inline(always)]
    pub(crate) fn is_none(&self) -> bool {
        self.first == Self::NONE.first
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Transfer {
    pub(crate) value: Reg,
    pub(crate) pointer: Reg,
    /// The alignment less one.
    pub(crate) align_mask: u32,
    /// Of a vector's lane from the pointer.
    pub(crate) offset: u16,
}

#[derive(Clone, Copy, Debug)]
#[repr(u8)]
pub(crate) enum Step {
    General,
    Add32(Operands),
    Add64(Operands),
    Add(Operands),
    Sub(Operands),
    Mul(Operands),
    And(Operands),
    Or(Operands),
    Xor(Operands),
    Shl(Operands),
    LShr(Operands),
    AShr(Operands),
    Divide(BinOp, Operands),
    Equal(Comparison),
    Below(Comparison),
    Less(Comparison),
    /// To `width` bits, from `from`.
    Trunc {
        from: u8,
        of: Operands,
    },
    ZExt(Operands),
    /// To `width` bits, from `from`.
    SExt {
        from: u8,
        of: Operands,
    },
    /// Passes on any cell.
    Move {
        dst: Reg,
        src: Reg,
    },
    /// Passes on a known cell.
    Copy {
        dst: Reg,
        src: Reg,
    },
    /// A pointer's address, where that is nobody's concern.
    AddressOf {
        dst: Reg,
        src: Reg,
    },
    Select {
        dst: Reg,
        condition: Reg,
        arms: [Reg; 2],
    },
    Float(BinOp, Operands),
    CompareFloats(FloatPred, Operands),
    Negate(Operands),
    /// A cast to or from a float: to `width` bits, from `from`.
    Convert {
        op: CastOp,
        from: u8,
        of: Operands,
    },
    Intrinsic {
        intrinsic: Intrinsic,
        width: u8,
        dst: Reg,
        args: [Reg; 3],
    },
    Assume(Reg),
    /// `glance` indexes [`Code::glances`].
    Test {
        value: Reg,
        glance: u32,
    },
    /// Records the access that was just made. `lists` indexes [`Code::alias_lists`].
    Scoped {
        pointer: Reg,
        len: u16,
        is_store: bool,
        lists: u32,
    },
    /// `is_scoped` if it is among [`Code::scoped_allocas`].
    Alloca {
        dst: Reg,
        size: u32,
        align: Align,
        is_scoped: bool,
    },
    /// `base + offset`
    Offset {
        dst: Reg,
        base: Reg,
        offset: i32,
        flags: WordFlags,
    },
    /// `a + b * scale + offset`, where `b` has `width` bits
    Index {
        scale: u32,
        offset: u16,
        of: Operands,
    },
    Load1(Transfer),
    Load2(Transfer),
    Load4(Transfer),
    Load8(Transfer),
    Store1(Transfer),
    Store2(Transfer),
    Store4(Transfer),
    Store8(Transfer),
    /// `pc` is that of the edge.
    Jump {
        edge: EdgeIndex,
        pc: u32,
    },
    Branch {
        condition: Reg,
        fork: Fork,
    },
    /// `table` indexes [`Code::switches`].
    Switch {
        value: Reg,
        table: u32,
    },
    /// An index into [`Code::sites`].
    Call(u32),
    /// The same, for an intrinsic that marks, copies or fills memory.
    MemoryCall(Intrinsic, u32),
    Return {
        value: Reg,
        cells: u32,
    },
}

impl Step {
    /// Of those that the hot loop uses.
    fn highest_register(&self) -> Option<Reg> {
        use Step::*;
        Some(match *self {
            General | Jump { .. } | Call(_) | MemoryCall(..) | Return { .. } | Alloca { .. } => {
                return None;
            }
            Add32(of)
            | Add64(of)
            | Add(of)
            | Sub(of)
            | Mul(of)
            | And(of)
            | Or(of)
            | Xor(of)
            | Shl(of)
            | LShr(of)
            | AShr(of)
            | Divide(_, of)
            | Trunc { of, .. }
            | ZExt(of)
            | SExt { of, .. }
            | Float(_, of)
            | Negate(of)
            | CompareFloats(_, of)
            | Convert { of, .. }
            | Index { of, .. } => of.dst.max(of.a).max(of.b),
            Equal(it) | Below(it) | Less(it) => it.dst.max(it.a).max(it.b),
            Move { dst, src }
            | Copy { dst, src }
            | AddressOf { dst, src }
            | Offset { dst, base: src, .. } => dst.max(src),
            Select { dst, condition: a, arms: [b, c] } | Intrinsic { dst, args: [a, b, c], .. } => {
                dst.max(a).max(b).max(c)
            }
            Load1(it) | Load2(it) | Load4(it) | Load8(it) | Store1(it) | Store2(it)
            | Store4(it) | Store8(it) => it.value.max(it.pointer),
            Assume(value)
            | Test { value, .. }
            | Scoped { pointer: value, .. }
            | Branch { condition: value, .. }
            | Switch { value, .. } => value,
        })
    }
}

#[derive(Debug)]
pub(crate) struct Edge {
    pub(crate) pc: u32,
    /// The number of instructions in the block.
    pub(crate) cost: u32,
    /// Sets the block's phis. Each is a destination and a source.
    pub(crate) moves: Box<[(Reg, Reg)]>,
    pub(crate) block: BlockId,
    /// Whether it leads to no later place in the code. Every cycle has such an edge.
    pub(crate) is_backward: bool,
    pub(crate) taken: Flag<bool>,
}

#[derive(Debug)]
pub(crate) struct SwitchTable {
    /// Sorted by value.
    pub(crate) cases: Vec<(u64, EdgeIndex)>,
    /// `None` for an `indirectbr`.
    pub(crate) default: Option<EdgeIndex>,
}

impl SwitchTable {
    #[inline]
    pub(crate) fn edge(&self, value: u64) -> Option<EdgeIndex> {
        // Most tables have no holes, so that a case stands at its distance from the first.
        let distance = value.wrapping_sub(self.cases.first().map_or(0, |case| case.0));
        match self.cases.get(distance as usize) {
            Some(&(case, edge)) if case == value => Some(edge),
            _ => match self.cases.binary_search_by_key(&value, |case| case.0) {
                Ok(index) => Some(self.cases[index].1),
                Err(_) => self.default,
            },
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum CallTarget {
    Direct(GlobalId),
    Indirect(Reg),
    Barrier(Barrier),
}

/// Inline assembly without instructions, as in `black_box` and compiler fences.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Barrier {
    /// The cell among the arguments that is also the result.
    pub(crate) passed: Option<u32>,
}

/// A `call` or `invoke`.
#[derive(Debug)]
pub(crate) struct Site {
    pub(crate) target: CallTarget,
    /// A register for each cell of each argument.
    pub(crate) args: SmallVec<[Reg; 6]>,
    pub(crate) result: Reg,
    pub(crate) contract: Contract,
    /// For an `invoke`, the normal edge. The unwind edge is the one after it.
    pub(crate) edges: Option<EdgeIndex>,
    pub(crate) is_tail: bool,
    /// Whether the site asks for no scope and no copy.
    pub(crate) is_plain: bool,
    pub(crate) is_nobuiltin: bool,
    /// Whether it has `!callees`.
    pub(crate) lists_callees: bool,
    /// Whether the result needs [`Machine::annotate`](crate::Machine::annotate).
    pub(crate) is_annotated: bool,
    pub(crate) alias_lists: Option<AliasLists>,
}

#[derive(Debug)]
pub(crate) struct Code {
    pub(crate) function: GlobalId,
    pub(crate) steps: Vec<Step>,
    /// The instruction behind each step, but for a last one that stops the hot loop from running on.
    pub(crate) insts: Vec<InstId>,
    /// The size of the register window. The parameters come first.
    pub(crate) window: usize,
    pub(crate) param_registers: SmallVec<[Reg; 6]>,
    pub(crate) inst_registers: Vec<Reg>,
    /// Set once for each window, and never written again.
    pub(crate) constants: FxHashMap<ConstId, Reg>,
    pub(crate) edges: Vec<Edge>,
    /// For each terminator that runs in the general interpreter, the first of its edges.
    pub(crate) first_edges: Vec<EdgeIndex>,
    pub(crate) glances: Vec<Glance>,
    pub(crate) alias_lists: Vec<Memberships>,
    /// The site of each call whose steps try to do without a frame.
    pub(crate) frameless: FxHashMap<InstId, u32>,
    pub(crate) switches: Vec<SwitchTable>,
    pub(crate) sites: Vec<Result<Site, Stop>>,
    /// The allocas that are dead until `llvm.lifetime.start`, sorted.
    pub(crate) scoped_allocas: Vec<InstId>,
    pub(crate) entry_cost: u32,
    pub(crate) is_null_valid: bool,
    /// Whether `denormal-fp-math` lets subnormal numbers be flushed.
    pub(crate) flushes_subnormals: bool,
}

impl Code {
    /// Gives each edge, and each step that takes one, the index of its block's first step.
    pub(crate) fn link(&mut self, starts: &[u32]) {
        self.edges.iter_mut().for_each(|edge| edge.pc = starts[edge.block.index()]);
        let pc_of = |edge: EdgeIndex| self.edges[edge as usize].pc;
        for step in &mut self.steps {
            match step {
                Step::Jump { edge, pc } => *pc = pc_of(*edge),
                Step::Branch { fork, .. }
                | Step::Equal(Comparison { fork, .. })
                | Step::Below(Comparison { fork, .. })
                | Step::Less(Comparison { fork, .. })
                    if !fork.is_none() =>
                {
                    fork.pcs = [pc_of(fork.first), pc_of(fork.first + 1)]
                }
                _ => {}
            }
        }
    }

    /// Whether the hot loop, which checks no index of a step or a register, is safe to run.
    pub(crate) fn is_self_contained(&self) -> bool {
        let stops = matches!(self.steps.last(), Some(Step::General));
        stops
            && self.edges.iter().all(|edge| (edge.pc as usize) < self.steps.len())
            && self.stays_in_window()
    }

    fn stays_in_window(&self) -> bool {
        let mut moved =
            self.edges.iter().flat_map(|edge| &edge.moves).map(|&(dst, src)| dst.max(src));
        let is_inside = |register: Reg| (register as usize) < self.window;
        self.steps.iter().filter_map(Step::highest_register).all(is_inside) && moved.all(is_inside)
    }

    /// The call that the step at `pc` makes, if it is one.
    pub(crate) fn site_at(&self, pc: u32) -> Option<&Site> {
        let &Step::Call(site) = self.steps.get(pc as usize)? else { return None };
        self.sites[site as usize].as_ref().ok()
    }

    /// The first register of a value that the function uses.
    #[inline]
    pub(crate) fn register(&self, value: Value) -> Reg {
        match value {
            Value::Inst(inst) => self.inst_registers[inst.index()],
            Value::Param(param) => self.param_registers[param.index()],
            Value::Const(constant) => self.constants.get(&constant).copied().unwrap_or(0),
            Value::Block(_) => 0,
        }
    }
}
