//! Register code: one step for each instruction.
//!
//! The instructions that programs spend their time in get a step of their own, which handles
//! known values and legal accesses without a look at the IR. Whenever such a step meets anything
//! else, and for all other instructions, the general interpreter takes the instruction itself.

use std::cell::Cell as Flag;
use std::ops::Range;

use cranelift_entity::EntityRef;
use irvet_ir::{BinOp, BlockId, ConstId, FloatPred, GlobalId, InstId, IntPred, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Contract;
use crate::checks::alias::AliasLists;
use crate::{Cell, Stop};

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

#[derive(Clone, Copy, Debug)]
pub(crate) struct Transfer {
    pub(crate) value: Reg,
    pub(crate) pointer: Reg,
    /// The alignment less one.
    pub(crate) align_mask: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Step {
    General,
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
    Compare(IntPred, Operands),
    /// Of pointers whose addresses are nobody's concern.
    CompareAddresses(IntPred, Operands),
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
    /// From a signed integer of `from` bits.
    IntToFloat {
        from: u8,
        of: Operands,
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
    Jump(EdgeIndex),
    /// The edges for true and false are `first` and the one after it.
    Branch {
        condition: Reg,
        first: EdgeIndex,
    },
    /// `table` indexes [`Code::switches`].
    Switch {
        value: Reg,
        table: u32,
    },
    /// An index into [`Code::sites`].
    Call(u32),
    Return {
        value: Reg,
        cells: u32,
    },
}

#[derive(Debug)]
pub(crate) struct Edge {
    pub(crate) pc: u32,
    /// The number of instructions in the block.
    pub(crate) cost: u32,
    /// The part of [`Code::moves`] that sets the block's phis.
    pub(crate) moves: Range<u32>,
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
    pub(crate) is_nobuiltin: bool,
    /// Whether the result needs [`Machine::annotate`](crate::Machine::annotate).
    pub(crate) is_annotated: bool,
    pub(crate) alias_lists: Option<AliasLists>,
}

#[derive(Debug)]
pub(crate) struct Code {
    pub(crate) function: GlobalId,
    pub(crate) steps: Vec<Step>,
    /// The instruction behind each step.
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
    /// Each is a destination and a source.
    pub(crate) moves: Vec<(Reg, Reg)>,
    pub(crate) switches: Vec<SwitchTable>,
    pub(crate) sites: Vec<Result<Site, Stop>>,
    /// The allocas that are dead until `llvm.lifetime.start`.
    pub(crate) scoped_allocas: Vec<InstId>,
    pub(crate) entry_cost: u32,
    pub(crate) is_null_valid: bool,
    /// Whether `denormal-fp-math` lets subnormal numbers be flushed.
    pub(crate) flushes_subnormals: bool,
}

impl Code {
    #[inline(always)]
    pub(crate) fn set_phis(&self, edge: &Edge, window: &mut [Cell]) {
        for index in edge.moves.clone() {
            let (dst, src) = self.moves[index as usize];
            window[dst as usize] = window[src as usize];
        }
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
