//! A counting call returns its operand. Using the result afterwards frees a register across the
//! call; using the operand shows other passes that the two are one pointer.

use cranelift_entity::SecondaryMap;
use irvet_ir::{AttrPosition, BlockId, Dominators, InstId, Op, TailKind, Uses, Value};
use rustc_hash::FxHashMap;

use crate::{Editor, Kind, Rewrite};

pub(crate) fn expand(function: &mut Editor) {
    let uses = Uses::new(&function.body);
    for call in function.find(Kind::hands_back_operand) {
        let inst = &function.body[call];
        let tail = inst.op.call().and_then(|call| call.tail);
        if !uses.of(call).is_empty() && tail != Some(TailKind::MustTail) {
            function.replace_uses(call, inst.args()[0]);
            function.record(Rewrite::OperandForResult);
        }
    }
}

enum Step {
    Enter(BlockId),
    /// Leaving a block brings back the result that stood for a name before it.
    Restore(Value, Option<InstId>),
}

/// Gives each use of a name the result of the nearest counting call that dominates it.
pub(super) fn use_for_operands(function: &mut Editor) {
    let dominators = Dominators::new(&function.body, &function.cfg);
    let mut children = SecondaryMap::<BlockId, Vec<BlockId>>::new();
    // A phi uses its operand at the end of the predecessor.
    let mut phi_operands = SecondaryMap::<BlockId, Vec<(InstId, usize)>>::new();
    for &block in function.cfg.reverse_postorder() {
        if let Some(parent) = dominators.immediate(block) {
            children[parent].push(block);
        }
        for &phi in function.body.phis(block) {
            for (index, (_, from)) in function.body[phi].incoming().enumerate() {
                phi_operands[from].push((phi, 2 * index));
            }
        }
    }
    let mut latest = FxHashMap::<Value, InstId>::default();
    let mut steps = vec![Step::Enter(function.body.entry())];
    while let Some(step) = steps.pop() {
        let block = match step {
            Step::Enter(block) => block,
            Step::Restore(name, earlier) => {
                latest.remove(&name);
                latest.extend(earlier.map(|call| (name, call)));
                continue;
            }
        };
        for index in function.body.phis(block).len()..function.body[block].insts().len() {
            let id = function.body[block].insts()[index];
            for operand in 0..function.body[id].operands.len() {
                substitute(function, &latest, id, operand);
            }
            if offers_result(function, id) {
                let name = function.object(id);
                steps.push(Step::Restore(name, latest.insert(name, id)));
            }
        }
        for &(phi, operand) in &phi_operands[block] {
            substitute(function, &latest, phi, operand);
        }
        steps.extend(children[block].iter().copied().map(Step::Enter));
    }
}

fn offers_result(function: &Editor, id: InstId) -> bool {
    // A constant or a stack slot needs no register, and an attribute may make the result poison.
    let takes_register = |name: Value| match name {
        Value::Inst(definition) => !matches!(function.body[definition].op, Op::Alloca { .. }),
        other => other.as_param().is_some(),
    };
    let is_bare = |call: &irvet_ir::Call| {
        call.attrs.iter().all(|(position, _)| position == AttrPosition::Function)
    };
    function.kinds[id].hands_back_operand()
        && takes_register(function.object(id))
        && function.body[id].op.call().is_some_and(is_bare)
}

fn substitute(
    function: &mut Editor,
    latest: &FxHashMap<Value, InstId>,
    user: InstId,
    operand: usize,
) {
    let old = function.body[user].operands[operand];
    let is_pinned = |id: InstId| {
        function.body[id].op.call().is_some_and(|call| call.tail == Some(TailKind::MustTail))
    };
    if let Some(&result) = latest.get(&function.identity.root(old))
        && old != result.into()
        && !old.as_inst().is_some_and(is_pinned)
    {
        function.body[user].operands[operand] = result.into();
        function.record(Rewrite::ResultForOperand);
    }
}
