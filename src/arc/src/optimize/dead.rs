//! Erases the pointers that deleted calls leave unused. A dead load still counts as a use of its
//! address, and would keep a pair alive.

use cranelift_entity::SecondaryMap;
use irvet_ir::{Inst, InstId, Op, TypeId};

use crate::{Editor, Rewrite};

pub(super) fn erase_operands(function: &mut Editor) {
    if !std::mem::take(&mut function.has_lost_uses) {
        return;
    }
    let mut pending: Vec<InstId> =
        function.order.iter().copied().filter(|&id| is_erasable(&function.body[id])).collect();
    if pending.is_empty() {
        return;
    }
    let mut uses = SecondaryMap::<InstId, u32>::new();
    uses.resize(function.body.inst_id_bound());
    for (id, inst) in function.body.insts() {
        operands(id, inst).for_each(|operand| uses[operand] += 1);
    }
    while let Some(id) = pending.pop() {
        if uses[id] > 0 || function.is_removed(id) || !is_erasable(&function.body[id]) {
            continue;
        }
        for operand in operands(id, &function.body[id]) {
            uses[operand] -= 1;
            pending.push(operand);
        }
        function.remove(id);
        function.record(Rewrite::DeadOperand);
    }
    function.has_lost_uses = false;
}

fn operands(id: InstId, inst: &Inst) -> impl Iterator<Item = InstId> {
    inst.operands.iter().filter_map(|operand| operand.as_inst()).filter(move |&other| other != id)
}

fn is_erasable(inst: &Inst) -> bool {
    inst.ty == TypeId::PTR
        && match inst.op {
            Op::Phi | Op::Select | Op::Gep(_) | Op::Cast(_) => true,
            Op::Load(access) => access.atomic.is_none() && !inst.is_volatile(),
            _ => false,
        }
}
