//! Undefined behaviour that shows in a single instruction.
//!
//! A reproducer that loads through `null` invites the answer "that is undefined anyway". So the
//! order of sizes admits such an operand only in exchange for an instruction or a block.

use irvet_ir::{BinOp, ConstKind, Context, Inst, Op, Value};

/// The index of the constant operand that makes `inst` undefined whenever it runs.
pub(crate) fn undefined_operand(cx: &Context, inst: &Inst) -> Option<usize> {
    let (index, zero_is_undefined) = match inst.op {
        Op::Store(_) | Op::Binary(BinOp::UDiv | BinOp::SDiv | BinOp::URem | BinOp::SRem) => {
            (1, true)
        }
        Op::Load(_)
        | Op::CmpXchg { .. }
        | Op::AtomicRmw(..)
        | Op::Call(_)
        | Op::Invoke(_)
        | Op::IndirectBr => (0, true),
        Op::Br | Op::Switch => (0, false),
        _ => return None,
    };
    let Value::Const(constant) = inst.operands[index] else { return None };
    let constant = &cx[constant];
    let is_unset = matches!(constant.kind, ConstKind::Undef | ConstKind::Poison);
    (is_unset || zero_is_undefined && constant.is_zero()).then_some(index)
}
