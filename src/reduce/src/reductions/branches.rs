//! Makes branches go one way, and drops the blocks that are no longer reached.

use irvet_ir::{BlockId, Body, Cfg, Dominators, Inst, Module, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use super::basic_blocks::is_plain_branch;
use crate::edit::defined_functions;
use crate::sites::Sites;
use crate::stand_ins::early_return;

pub(super) fn always_true(module: &mut Module, sites: &mut Sites) {
    fold(module, sites, |_, body| {
        choices(body).filter_map(|block| Some((block, body.successors(block).next()?))).collect()
    });
}

pub(super) fn always_false(module: &mut Module, sites: &mut Sites) {
    fold(module, sites, |_, body| {
        choices(body)
            .filter_map(|block| Some((block, body.successors(block).next_back()?)))
            .collect()
    });
}

/// A branch on a constant goes where it would go. Failing that, a branch takes the way on which the
/// most instructions lie: those that are left are the ones that the test needs.
pub(super) fn heaviest_path(module: &mut Module, sites: &mut Sites) {
    fold(module, sites, |module, body| {
        let cfg = Cfg::new(body);
        let mut ahead: FxHashMap<BlockId, usize> = FxHashMap::default();
        let mut ways = Vec::new();
        for &block in cfg.reverse_postorder().iter().rev() {
            // The target of a back edge has no weight yet, which puts it last.
            let heaviest = body.successors(block).max_by_key(|to| ahead.get(to));
            let way = constant_target(module, body, block).or(heaviest);
            let last = body.terminator(block).map(|last| &body[last].op);
            let insts = body[block].insts();
            let records = insts.iter().filter(|inst| body.debug_records.contains_key(inst)).count();
            let own = 2 * (insts.len() - 1 + records) + usize::from(last == Some(&Op::Ret));
            ahead.insert(block, own + way.and_then(|to| ahead.get(&to)).unwrap_or(&0));
            if has_choice(body, block) {
                ways.extend([way, heaviest].into_iter().flatten().map(|to| (block, to)));
            }
        }
        ways
    });
}

/// The head of a loop takes a way out of it, so that the loop does not run.
///
/// Loops go before their instructions do: one that has lost its counter never ends, and a test
/// that runs the program then waits for its whole time limit.
pub(super) fn skip_loops(module: &mut Module, sites: &mut Sites) {
    fold(module, sites, |_, body| {
        let cfg = Cfg::new(body);
        let dominators = Dominators::new(body, &cfg);
        let way_out = |head: BlockId| {
            let latch = cfg.predecessors(head).iter().copied();
            let latches =
                latch.filter(|&from| cfg.is_reachable(from) && dominators.dominates(head, from));
            let stays =
                |to| to == head || latches.clone().any(|latch| dominators.dominates(to, latch));
            let exit = body.successors(head).find(|&to| !stays(to))?;
            body.successors(head).any(stays).then_some((head, exit))
        };
        choices(body).filter_map(way_out).collect()
    });
}

/// A branch back to the head of a loop returns instead, so that the loop runs once.
pub(super) fn leave_loops(module: &mut Module, sites: &mut Sites) {
    let cx = module.cx.clone();
    for function in defined_functions(module) {
        let body = module.body(function);
        let cfg = Cfg::new(body);
        let dominators = Dominators::new(body, &cfg);
        let loops_back = |block| {
            is_plain_branch(body, block)
                && body.successors(block).all(|to| dominators.dominates(to, block))
        };
        let latches = cfg
            .reverse_postorder()
            .iter()
            .filter(|&&block| loops_back(block) && sites.take((function, block)));
        let branches: Vec<_> = latches.filter_map(|&block| body.terminator(block)).collect();
        if !branches.is_empty() {
            let ret = early_return(module, function);
            let body = module.body_mut(function);
            for branch in branches {
                body.truncate_at(branch, ret.clone());
            }
            body.remove_unreachable_blocks(&cx);
        }
    }
}

fn has_choice(body: &Body, block: BlockId) -> bool {
    is_plain_branch(body, block)
        && body.terminator(block).is_some_and(|last| body[last].operands.len() > 1)
}

fn choices(body: &Body) -> impl Iterator<Item = BlockId> {
    body.blocks().iter().copied().filter(|&block| has_choice(body, block))
}

fn constant_target(module: &Module, body: &Body, block: BlockId) -> Option<BlockId> {
    let branch = &body[body.terminator(block)?];
    let condition = *branch.operands.first()?;
    let number = module.cx[condition.as_const()?].as_int()?;
    match branch.op {
        Op::Br => branch.successors().nth(number.is_zero().into()),
        Op::Switch => {
            let case = branch.cases().find(|&(value, _)| value == condition);
            case.map(|(_, to)| to).or_else(|| branch.successors().next())
        }
        _ => None,
    }
}

/// `ways` lists the blocks whose branch can go one way, each with that way. Of two chosen ways
/// of a block, the first counts.
fn fold(
    module: &mut Module,
    sites: &mut Sites,
    ways: impl Fn(&Module, &Body) -> Vec<(BlockId, BlockId)>,
) {
    let cx = module.cx.clone();
    for function in defined_functions(module) {
        let mut ways = ways(module, module.body(function));
        let mut folded = FxHashSet::default();
        ways.retain(|&way| sites.take((function, way)) && folded.insert(way.0));
        if ways.is_empty() {
            continue;
        }
        let body = module.body_mut(function);
        for (block, to) in ways {
            let branch = body.terminator(block).expect("the block branches");
            body.truncate_at(branch, Inst::branch(to));
        }
        body.remove_unreachable_blocks(&cx);
    }
}
