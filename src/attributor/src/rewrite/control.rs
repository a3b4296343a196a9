//! Deleting what control never reaches.
//!
//! A block ends in `unreachable` where control stops, and a branch with one live edge becomes a
//! jump. A block that is never entered goes, or is emptied if something still names it.

use cranelift_entity::EntityRef;
use fixedbitset::FixedBitSet;
use irvet_ir::{BlockId, Body, Cfg, Inst, InstId, MdKind, Op, Value};

use super::planned;
use crate::program::Function;
use crate::solver::Solver;
use crate::{Feature, Options, Statistics};

#[derive(Default)]
pub(super) struct ControlEdits {
    /// Each of these is the first of its block to go.
    cuts: Vec<InstId>,
    /// Branches, switches and `invoke`s, in the order of their ids, each with its one way on.
    jumps: Vec<(InstId, BlockId)>,
    /// Whether a constant may name a block.
    keeps_blocks: bool,
}

impl ControlEdits {
    pub(super) fn plan(
        solver: &mut Solver,
        function: &Function,
        options: &Options,
        statistics: &mut Statistics,
    ) -> Self {
        let count = |edits: &Self| edits.cuts.len() + edits.jumps.len();
        let mut edits = planned(
            Feature::DeadBlocks,
            options,
            statistics,
            || dead_edges(solver, function),
            count,
        );
        edits.cuts.extend(planned(
            Feature::Unreachable,
            options,
            statistics,
            || stops(solver, function),
            Vec::len,
        ));
        edits.keeps_blocks = function.traits.has_block_address;
        edits
    }

    pub(super) fn is_empty(&self) -> bool {
        self.cuts.is_empty() && self.jumps.is_empty()
    }

    /// Whether the terminator becomes a jump, after the call if it is an `invoke`.
    pub(super) fn becomes_jump(&self, terminator: InstId) -> bool {
        self.jumps.binary_search_by_key(&terminator, |jump| jump.0).is_ok()
    }

    /// Also takes out the `removed` instructions. Uses of all that goes are left dangling.
    pub(super) fn apply(&self, body: &mut Body, mut removed: FixedBitSet) {
        removed.grow(body.inst_id_bound());
        let mut endings = Vec::new();
        let mut end_at = |body: &Body, first: InstId, mut terminator: Inst| {
            let (block, index) = body.locate(first);
            removed.extend(body[block].insts()[index..].iter().map(|inst| inst.index()));
            for kind in [MdKind::Dbg, MdKind::Loop] {
                let node = body[first]
                    .metadata
                    .get(kind)
                    .filter(|_| kind == MdKind::Dbg || terminator.op == Op::Br);
                node.into_iter().for_each(|node| terminator.metadata.set(kind, node));
            }
            endings.push((block, terminator));
        };
        self.cuts.iter().for_each(|&first| end_at(body, first, Inst::unreachable()));
        for &(terminator, to) in &self.jumps {
            match body[terminator].op {
                Op::Invoke(_) => body.invoke_to_call(terminator),
                _ => end_at(body, terminator, Inst::branch(to)),
            }
        }
        body.retain_insts(|inst, _| !removed.contains(inst.index()));
        if self.is_empty() {
            return;
        }
        for (block, terminator) in endings {
            body.append(block, terminator);
        }
        let cfg = Cfg::new(body);
        mend_phis(body, &cfg);
        if !self.keeps_blocks {
            body.retain_blocks(|block| cfg.is_reachable(block));
        }
    }
}

fn dead_edges(solver: &mut Solver, function: &Function) -> ControlEdits {
    let body = function.flow.body;
    let mut edits = ControlEdits::default();
    for &block in body.blocks() {
        let (reach, insts) = (solver.reach(function, block), body[block].insts());
        if !reach.is_entered {
            // A block that an `invoke` may still name must start with its landing pad.
            let pad = insts.iter().position(|&inst| body[inst].op.is_eh_pad());
            let first = insts[pad.map_or(0, |pad| pad + 1)];
            let is_empty =
                body[first].op == Op::Unreachable && function.flow.cfg.is_reachable(block);
            edits.cuts.extend((!is_empty).then_some(first));
            continue;
        }
        let Some(&last) = insts.last().filter(|_| reach.split(insts).1.is_empty()) else {
            continue;
        };
        let mut live = body[last].successors().filter(|&to| reach.exits.contains(to));
        let only = match (&body[last].op, &body[last].operands[..]) {
            (Op::Invoke(_), &[.., Value::Block(normal), Value::Block(handler)]) => {
                (!reach.exits.contains(handler)).then_some(normal)
            }
            (Op::Br | Op::Switch, [_, _, ..]) => {
                live.next().filter(|&first| live.all(|to| to == first))
            }
            _ => None,
        };
        edits.jumps.extend(only.map(|to| (last, to)));
    }
    edits.jumps.sort_unstable();
    edits
}

/// The first instruction that never runs, of each block that is entered.
fn stops(solver: &mut Solver, function: &Function) -> Vec<InstId> {
    let body = function.flow.body;
    let stop = |&block: &BlockId| {
        let reach = Some(solver.reach(function, block)).filter(|reach| reach.is_entered)?;
        let (before, after) = reach.split(body[block].insts());
        let first = after.first().copied().filter(|&first| body[first].op != Op::Unreachable)?;
        // A `ret` must follow a `musttail` call.
        (!before.iter().any(|&inst| body[inst].is_must_tail())).then_some(first)
    };
    function.flow.cfg.reverse_postorder().iter().filter_map(stop).collect()
}

/// Leaves each phi one entry for each edge that remains, and removes those that have none.
fn mend_phis(body: &mut Body, cfg: &Cfg) {
    let mut edges = vec![0u32; body.block_id_bound()];
    for block in body.blocks().to_vec() {
        for phi in body.phis(block).to_vec() {
            if body[phi].operands.len() == 2 * cfg.predecessors(block).len() {
                break;
            }
            cfg.predecessors(block).iter().for_each(|from| edges[from.index()] += 1);
            let entries = body[phi].incoming().filter(|(_, from)| {
                let left = &mut edges[from.index()];
                std::mem::replace(left, left.saturating_sub(1)) > 0
            });
            body[phi].operands = entries.flat_map(|(value, from)| [value, from.into()]).collect();
        }
    }
    body.retain_insts(|_, inst| inst.op != Op::Phi || !inst.operands.is_empty());
}
