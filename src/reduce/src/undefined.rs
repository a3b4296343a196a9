//! Undefined behaviour that shows in a single instruction.
//!
//! A reproducer that loads through `null` invites the answer "that is undefined anyway". So the
//! order of sizes admits such an operand only in exchange for an instruction or a block.

use irvet_ir::{BinOp, Body, ConstKind, Context, Inst, Op, Value};

/// The operand that must not be `undef` or `poison`, and whether it must not be zero either.
fn critical_operand(op: &Op) -> Option<(usize, bool)> {
    match op {
        Op::Store(_) | Op::Binary(BinOp::UDiv | BinOp::SDiv | BinOp::URem | BinOp::SRem) => {
            Some((1, true))
        }
        Op::Load(_)
        | Op::CmpXchg { .. }
        | Op::AtomicRmw(..)
        | Op::Call(_)
        | Op::Invoke(_)
        | Op::IndirectBr => Some((0, true)),
        Op::Br | Op::Switch => Some((0, false)),
        _ => None,
    }
}

/// Whether `op` is undefined each time that it runs with `value` as its operand `index`.
pub(crate) fn is_undefined_with(cx: &Context, op: &Op, index: usize, value: Value) -> bool {
    let (Some((critical, rejects_zero)), Value::Const(constant)) = (critical_operand(op), value)
    else {
        return false;
    };
    let constant = &cx[constant];
    index == critical
        && (matches!(constant.kind, ConstKind::Undef | ConstKind::Poison)
            || rejects_zero && constant.is_zero())
}

pub(crate) fn is_undefined(cx: &Context, inst: &Inst) -> bool {
    critical_operand(&inst.op)
        .is_some_and(|(index, _)| is_undefined_with(cx, &inst.op, index, inst.operands[index]))
}

/// The addresses, callees and divisors of `body`.
pub(crate) fn nonzero_values(body: &Body) -> impl Iterator<Item = Value> {
    body.insts().filter_map(|(_, inst)| match critical_operand(&inst.op)? {
        (index, true) => Some(inst.operands[index]),
        _ => None,
    })
}
