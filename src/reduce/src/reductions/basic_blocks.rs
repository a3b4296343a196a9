//! Removes blocks.

use irvet_ir::{BlockId, Body, Cfg, Inst, MdKind, Module, Op, Value};
use rustc_hash::FxHashSet;

use crate::edit::defined_functions;
use crate::sites::Sites;
use crate::stand_ins::early_return;

/// All the blocks of a function that its entry cannot reach.
pub(super) fn unreachable(module: &mut Module, sites: &mut Sites) {
    let cx = module.cx.clone();
    for function in defined_functions(module) {
        let body = module.body(function);
        if Cfg::new(body).reverse_postorder().len() < body.blocks().len() && sites.take(function) {
            module.body_mut(function).remove_unreachable_blocks(&cx);
        }
    }
}

/// Branches lose their edges to a removed block, and return if they have no other.
pub(super) fn remove(module: &mut Module, sites: &mut Sites) {
    let cx = module.cx.clone();
    for function in defined_functions(module) {
        let body = module.body(function);
        let cfg = Cfg::new(body);
        let is_branched_to =
            |block| cfg.predecessors(block).iter().all(|&from| is_plain_branch(body, from));
        let removed: FxHashSet<BlockId> = (body.blocks()[1..].iter().rev().copied())
            .filter(|&block| is_branched_to(block) && sites.take((function, block)))
            .collect();
        if removed.is_empty() {
            continue;
        }
        let ret = early_return(module, function);
        let body = module.body_mut(function);
        for block in body.blocks().to_vec() {
            if let Some(last) = body.terminator(block)
                && body[last].successors().any(|to| removed.contains(&to))
            {
                let terminator = without_edges(&body[last], |to| removed.contains(&to));
                body.truncate_at(last, terminator.unwrap_or_else(|| ret.clone()));
            }
        }
        body.remove_unreachable_blocks(&cx);
    }
}

pub(super) fn is_plain_branch(body: &Body, block: BlockId) -> bool {
    body.terminator(block)
        .is_some_and(|last| matches!(body[last].op, Op::Br | Op::Switch | Op::IndirectBr))
}

/// `branch` without its edges to the blocks that `is_gone` names; `None` if it has no others.
fn without_edges(branch: &Inst, is_gone: impl Fn(BlockId) -> bool) -> Option<Inst> {
    let kept: Vec<BlockId> = branch.successors().filter(|&to| !is_gone(to)).collect();
    if let [only] = kept[..] {
        return Some(Inst::branch(only));
    }
    let mut narrower = branch.clone();
    narrower.metadata.remove(MdKind::Prof);
    narrower.operands.truncate(1);
    narrower.operands.push(kept.first().copied()?.into());
    if branch.op == Op::Switch {
        // If the default is gone, the first case that is left takes its place.
        let cases: Vec<_> = branch.cases().filter(|&(_, to)| !is_gone(to)).collect();
        let cases = &cases[cases.len() + 1 - kept.len()..];
        narrower.operands.extend(cases.iter().flat_map(|&(value, to)| [value, to.into()]));
    } else {
        narrower.operands.extend(kept[1..].iter().copied().map(Value::from));
    }
    Some(narrower)
}
