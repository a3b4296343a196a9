//! Straightens control flow without changing what the function does, and drops a switch's cases.

use irvet_ir::{BlockId, Body, Cfg, MdKind, Module, Op, Value};
use rustc_hash::FxHashSet;

use super::basic_blocks::is_plain_branch;
use crate::edit::{defined_functions, substitute};
use crate::sites::Sites;

/// A block joins its only predecessor, if that goes nowhere else.
pub(super) fn merge_blocks(module: &mut Module, sites: &mut Sites) {
    for function in defined_functions(module) {
        let mut chosen: FxHashSet<BlockId> = FxHashSet::default();
        chosen.extend(
            mergeable(module.body(function))
                .into_iter()
                .filter(|&block| sites.take((function, block))),
        );
        if !chosen.is_empty() {
            merge_into_predecessors(module.body_mut(function), |block| chosen.contains(&block));
        }
    }
}

/// The block that `block` jumps to, if it does so whatever happens.
fn jump_target(body: &Body, block: BlockId) -> Option<BlockId> {
    let last = &body[body.terminator(block)?];
    if last.op == Op::Br { last.operands[0].as_block() } else { None }
}

fn mergeable(body: &Body) -> Vec<BlockId> {
    let cfg = Cfg::new(body);
    let follows_jump =
        |block| matches!(*cfg.predecessors(block), [only] if jump_target(body, only).is_some());
    cfg.reverse_postorder().iter().copied().filter(|&block| follows_jump(block)).collect()
}

pub(super) fn merge_into_predecessors(body: &mut Body, is_chosen: impl Fn(BlockId) -> bool) {
    let merged: FxHashSet<BlockId> =
        mergeable(body).into_iter().filter(|&block| is_chosen(block)).collect();
    let phis = merged.iter().flat_map(|&block| body.phis(block));
    let replaced: Vec<_> = phis.map(|&phi| (phi, body[phi].operands[0])).collect();
    substitute(body, replaced);
    for head in body.blocks().to_vec().into_iter().filter(|block| !merged.contains(block)) {
        while let Some(next) = jump_target(body, head).filter(|next| merged.contains(next)) {
            let jump = body.terminator(head).expect("the block jumps");
            body.move_tail(next, 0, head);
            body.remove_inst(jump);
        }
    }
    body.retain_blocks(|block| !merged.contains(&block));
}

/// Branches to a block that only jumps on go straight to where it jumps.
pub(super) fn skip_empty_blocks(module: &mut Module, sites: &mut Sites) {
    for function in defined_functions(module) {
        let body = module.body(function);
        let mut cfg = Cfg::new(body);
        let mut chosen = body.blocks()[1..].to_vec();
        chosen.retain(|&block| {
            skip_target(body, &cfg, block).is_some() && sites.take((function, block))
        });
        for block in chosen {
            let Some(to) = skip_target(module.body(function), &cfg, block) else { continue };
            let body = module.body_mut(function);
            for &from in cfg.predecessors(block) {
                let branch = body.terminator(from).expect("a predecessor branches");
                let edge =
                    body[branch].operands.iter_mut().find(|operand| **operand == block.into());
                *edge.expect("each edge is listed once") = to.into();
                for phi in body.phis(to).to_vec() {
                    let value = body[phi]
                        .incoming()
                        .find(|&(_, other)| other == block)
                        .map(|(value, _)| value);
                    body[phi].operands.extend(value.into_iter().chain([from.into()]));
                }
            }
            body.retain_blocks(|other| other != block);
            cfg = Cfg::new(body);
        }
    }
}

fn skip_target(body: &Body, cfg: &Cfg, block: BlockId) -> Option<BlockId> {
    let to =
        jump_target(body, block).filter(|&to| to != block && body[block].insts().len() == 1)?;
    // A phi cannot tell two edges from one block apart.
    let fits = |from: &BlockId| {
        is_plain_branch(body, *from)
            && (body.phis(to).is_empty() || !cfg.predecessors(to).contains(from))
    };
    cfg.predecessors(block).iter().all(fits).then_some(to)
}

pub(super) fn switch_cases(module: &mut Module, sites: &mut Sites) {
    let cx = module.cx.clone();
    for function in defined_functions(module) {
        let mut changes = Vec::new();
        for (id, old) in module.body(function).insts().filter(|(_, inst)| inst.op == Op::Switch) {
            let kept = old.cases().filter(|&(value, _)| !sites.take((function, id, value)));
            let mut new = old.clone();
            new.operands.truncate(2);
            new.operands.extend(kept.flat_map(|(value, to)| [value, Value::from(to)]));
            new.metadata.remove(MdKind::Prof);
            if new.operands != old.operands {
                changes.push((id, new));
            }
        }
        if !changes.is_empty() {
            let body = module.body_mut(function);
            for (id, new) in changes {
                // Keeping the id keeps the names of the switch's other sites.
                let (block, _) = body.locate(id);
                let lost: Vec<_> = body[id]
                    .cases()
                    .filter(|case| !new.cases().any(|kept| kept == *case))
                    .collect();
                lost.into_iter().for_each(|(_, to)| body.remove_phi_edge(block, to));
                body[id] = new;
            }
            body.remove_unreachable_blocks(&cx);
        }
    }
}
