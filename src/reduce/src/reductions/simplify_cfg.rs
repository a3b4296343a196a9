//! Straightens control flow without changing what the function does, and drops a switch's cases.

use irvet_ir::{BlockId, Body, Cfg, MdKind, Module, Op, TypeId, Value};
use rustc_hash::{FxHashMap, FxHashSet};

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
    // No convergent operation may come before the heart of a loop, a call with a bundle that
    // yields a token.
    let has_heart = |block: BlockId| {
        let mut insts = body[block].insts().iter().map(|&id| &body[id]);
        insts.any(|inst| inst.ty == TypeId::TOKEN && inst.bundles().next().is_some())
    };
    let blocks = cfg.reverse_postorder().iter().copied();
    blocks.filter(|&block| follows_jump(block) && !has_heart(block)).collect()
}

pub(super) fn merge_into_predecessors(body: &mut Body, is_chosen: impl Fn(BlockId) -> bool) {
    let merged: FxHashSet<BlockId> =
        mergeable(body).into_iter().filter(|&block| is_chosen(block)).collect();
    let phis = merged.iter().flat_map(|&block| body.phis(block));
    let replaced: Vec<_> = phis.map(|&phi| (phi, body[phi].operands[0])).collect();
    substitute(body, replaced);
    let mut jumps = FxHashSet::default();
    for head in body.blocks().to_vec().into_iter().filter(|block| !merged.contains(block)) {
        while let Some(next) = jump_target(body, head).filter(|next| merged.contains(next)) {
            jumps.extend(body.terminator(head));
            body.move_tail(next, 0, head);
        }
    }
    body.retain_insts(|id, _| !jumps.contains(&id));
    body.retain_blocks(|block| !merged.contains(&block));
}

/// Branches to a block that only jumps on go straight to where it jumps.
pub(super) fn skip_empty_blocks(module: &mut Module, sites: &mut Sites) {
    for function in defined_functions(module) {
        let body = module.body(function);
        let cfg = Cfg::new(body);
        let mut sources: Predecessors =
            body.blocks().iter().map(|&block| (block, cfg.predecessors(block).to_vec())).collect();
        let mut chosen = body.blocks()[1..].to_vec();
        chosen.retain(|&block| {
            skip_target(body, &sources, block).is_some() && sites.take((function, block))
        });
        if !chosen.is_empty() {
            let body = module.body_mut(function);
            let skipped: FxHashSet<BlockId> = chosen
                .into_iter()
                .filter(|&block| skip(body, &mut sources, block).is_some())
                .collect();
            body.retain_blocks(|block| !skipped.contains(&block));
        }
    }
}

/// The source of each edge into a block.
type Predecessors = FxHashMap<BlockId, Vec<BlockId>>;

fn skip_target(body: &Body, sources: &Predecessors, block: BlockId) -> Option<BlockId> {
    let to =
        jump_target(body, block).filter(|&to| to != block && body[block].insts().len() == 1)?;
    // A phi cannot tell two edges from one block apart.
    let fits = |from: &BlockId| {
        is_plain_branch(body, *from) && (body.phis(to).is_empty() || !sources[&to].contains(from))
    };
    sources[&block].iter().all(fits).then_some(to)
}

/// Leads the edges into `block` past it, unless an earlier skip has ruled that out.
fn skip(body: &mut Body, sources: &mut Predecessors, block: BlockId) -> Option<()> {
    let to = skip_target(body, sources, block)?;
    let moved = sources.remove(&block)?;
    for &from in &moved {
        let branch = body.terminator(from)?;
        *body[branch].operands.iter_mut().find(|operand| **operand == block.into())? = to.into();
        for phi in body.phis(to).to_vec() {
            let (value, _) = body[phi].incoming().find(|&(_, other)| other == block)?;
            body[phi].operands.extend([value, from.into()]);
        }
    }
    let into_target = sources.get_mut(&to)?;
    into_target.retain(|&from| from != block);
    into_target.extend(moved);
    Some(())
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
