//! Which loops end.
//!
//! A cycle of the control-flow graph is broken by any of its retreating edges, so a body ends if
//! each such edge is taken a finite number of times. An edge to a block that dominates its source
//! closes a natural loop. The loop ends if a test that every iteration passes must fail in the
//! end, or if it is bound to make progress and can make none. Irreducible cycles have only the
//! second argument.

use cranelift_entity::EntityRef;
use irvet_ir::{BinOp, BlockId, Flags, Inst, InstId, Int, IntPred, MdKind, MdValue, Op, Value};

use crate::{Flow, fold};

/// How many dominators of a latch are searched for the test that ends its loop, and how many
/// operations may lie between that test and its counter.
const SEARCH_DEPTH: usize = 16;

/// The edges that close a cycle, as `(from, to)`.
pub fn retreating_edges<'a>(flow: &'a Flow) -> impl Iterator<Item = (BlockId, BlockId)> + 'a {
    let blocks = if flow.has_cycle() { flow.cfg.reverse_postorder() } else { &[] };
    blocks.iter().flat_map(move |&from| {
        let targets = flow.body.successors(from).filter(move |&to| flow.retreats(from, to));
        targets.map(move |to| (from, to))
    })
}

/// The headers of the natural loops that surely end, in the order of their ids.
///
/// `must_progress` is the function's attribute. `may_interact` says whether an instruction may be
/// progress in LangRef's sense, or may itself run for ever.
pub fn finite_loops(
    flow: &Flow,
    must_progress: bool,
    mut may_interact: impl FnMut(InstId) -> bool,
) -> Vec<BlockId> {
    let mut finite = Vec::new();
    if !flow.has_cycle() {
        return finite;
    }
    let mut edges: Vec<_> = retreating_edges(flow).map(|(latch, header)| (header, latch)).collect();
    edges.sort_unstable();
    edges.dedup();
    let mut walk = LoopWalk::new(flow);
    for edges in edges.chunk_by(|a, b| a.0 == b.0) {
        let (header, latches) = (edges[0].0, edges.iter().map(|edge| edge.1));
        if !latches.clone().all(|latch| flow.dominators.dominates(header, latch)) {
            continue;
        }
        let Some(blocks) = walk.blocks(header, latches.clone()) else { continue };
        let counted = Loop { flow, header, latch: edges[0].1, members: &walk.members };
        let ends = edges.len() == 1 && counted.is_counted()
            || (must_progress || latches.clone().all(|latch| is_marked_must_progress(flow, latch)))
                && !blocks
                    .iter()
                    .flat_map(|&block| flow.body[block].insts())
                    .any(|&inst| may_interact(inst));
        finite.extend(ends.then_some(header));
    }
    finite
}

fn is_marked_must_progress(flow: &Flow, latch: BlockId) -> bool {
    let module = flow.module;
    let branch = flow.body.terminator(latch).map(|branch| &flow.body[branch]);
    let Some(properties) = branch.and_then(|branch| branch.metadata.get(MdKind::Loop)) else {
        return false;
    };
    module[properties].elements().iter().filter_map(|value| value.as_node()).any(|property| {
        matches!(module[property].elements(),
            [MdValue::String(name)] if module.cx[*name] == "llvm.loop.mustprogress")
    })
}

/// Finds the blocks of one loop after another.
struct LoopWalk<'a> {
    flow: &'a Flow<'a>,
    /// For each block, the header of the last loop that was found to hold it.
    members: Vec<Option<BlockId>>,
    /// Nested loops are walked once for each level, so a limit keeps deep nests linear.
    budget: usize,
}

impl<'a> LoopWalk<'a> {
    fn new(flow: &'a Flow<'a>) -> Self {
        let count = flow.body.block_id_bound();
        Self { flow, members: vec![None; count], budget: SEARCH_DEPTH * count }
    }

    fn blocks(
        &mut self,
        header: BlockId,
        latches: impl Iterator<Item = BlockId>,
    ) -> Option<Vec<BlockId>> {
        let mut blocks = Vec::new();
        let mut add = |blocks: &mut Vec<BlockId>, block: BlockId| {
            if self.members[block.index()].replace(header) != Some(header) {
                blocks.push(block);
            }
        };
        [header].into_iter().chain(latches).for_each(|block| add(&mut blocks, block));
        let mut done = 1;
        while let Some(&block) = blocks.get(done) {
            self.budget = self.budget.checked_sub(1)?;
            let cfg = &self.flow.cfg;
            for &from in cfg.predecessors(block).iter().filter(|&&from| cfg.is_reachable(from)) {
                add(&mut blocks, from);
            }
            done += 1;
        }
        Some(blocks)
    }
}

/// A natural loop with one latch.
struct Loop<'a> {
    flow: &'a Flow<'a>,
    header: BlockId,
    latch: BlockId,
    members: &'a [Option<BlockId>],
}

/// A value that moves by the same amount in each iteration.
struct Counter {
    step: Int,
    /// Whether it becomes poison, and stays so, rather than wrap.
    cannot_wrap: bool,
}

impl Loop<'_> {
    fn contains(&self, block: BlockId) -> bool {
        self.members[block.index()] == Some(self.header)
    }

    fn definition(&self, value: Value) -> Option<&Inst> {
        let inst = value.as_inst().filter(|&inst| self.contains(self.flow.block(inst)))?;
        Some(&self.flow.body[inst])
    }

    fn constant(&self, value: Value) -> Option<&Int> {
        self.flow.module.cx[value.as_const()?].as_int()
    }

    fn is_counted(&self) -> bool {
        let body = self.flow.body;
        let dominators = std::iter::successors(Some(self.latch), |&block| {
            self.flow.dominators.immediate(block).filter(|_| block != self.header)
        });
        dominators.take(SEARCH_DEPTH).filter_map(|block| body.terminator(block)).any(
            |branch| match (&body[branch].op, &body[branch].operands[..]) {
                (Op::Br, &[condition, Value::Block(then), Value::Block(otherwise)]) => {
                    self.is_poison_in_the_end(condition, SEARCH_DEPTH / 4)
                        || self.contains(then) != self.contains(otherwise)
                            && self.changes_in_the_end(condition, self.contains(then))
                }
                _ => false,
            },
        )
    }

    /// Whether `value` would be poison after enough iterations, so that a branch on it ends them.
    fn is_poison_in_the_end(&self, value: Value, depth: usize) -> bool {
        let Some(inst) = self.definition(value) else { return false };
        match inst.op {
            Op::Phi => self.counter(value).is_some_and(|counter| counter.cannot_wrap),
            Op::ICmp(_) | Op::Binary(_) | Op::Cast(_) | Op::Gep(_) if depth > 0 => {
                inst.operands.iter().any(|&operand| self.is_poison_in_the_end(operand, depth - 1))
            }
            _ => false,
        }
    }

    /// Whether `condition` cannot equal `stays` in every iteration.
    fn changes_in_the_end(&self, condition: Value, stays: bool) -> bool {
        let Some(compare @ Inst { op: Op::ICmp(pred), .. }) = self.definition(condition) else {
            return false;
        };
        let pred = if stays { *pred } else { fold::negated(*pred) };
        let (left, right) = (compare.operands[0], compare.operands[1]);
        self.fails_in_the_end(pred, left, right)
            || self.fails_in_the_end(fold::swapped(pred), right, left)
    }

    fn fails_in_the_end(&self, pred: IntPred, moving: Value, bound: Value) -> bool {
        let moving = self.addition(moving).map_or(moving, |(base, _)| base);
        let Some(Counter { step, .. }) = self.counter(moving) else { return false };
        if self.definition(bound).is_some()
            || !self.flow.module.cx[self.flow.type_of(bound)].is_int()
        {
            return false;
        }
        // The counter takes every value of its residue class modulo this power of two. One value
        // of the class lies among that many least values, and one among the greatest.
        let (bits, signed) = (step.bits(), fold::is_signed(pred));
        let slack = Int::new(bits, 1).shl(step.trailing_zeros()).sub(&Int::new(bits, 1));
        let least = if signed { Int::signed_min(bits) } else { Int::zero(bits) };
        let extreme = match pred {
            IntPred::Eq => return true,
            IntPred::Ne => return slack.is_zero(),
            IntPred::Ult | IntPred::Slt | IntPred::Ugt | IntPred::Sgt if slack.is_zero() => {
                return true;
            }
            IntPred::Ult | IntPred::Slt | IntPred::Ule | IntPred::Sle => least.not().sub(&slack),
            IntPred::Ugt | IntPred::Sgt | IntPred::Uge | IntPred::Sge => least.add(&slack),
        };
        self.constant(bound).is_some_and(|bound| !fold::compare(pred, &extreme, bound))
    }

    /// `value` as a base plus a constant other than zero.
    fn addition(&self, value: Value) -> Option<(Value, Counter)> {
        let inst = self.definition(value)?;
        let cannot_wrap = inst.flags.intersects(Flags::NUW | Flags::NSW | Flags::INBOUNDS);
        let (base, step) = match (&inst.op, &inst.operands[..]) {
            (Op::Binary(BinOp::Sub), &[base, step]) => (base, self.constant(step)?.neg()),
            (Op::Binary(BinOp::Add), &[a, b]) => match self.constant(b) {
                Some(step) => (a, step.clone()),
                None => (b, self.constant(a)?.clone()),
            },
            _ => {
                let (base, step) = self.flow.step(value)?;
                (base, Int::from_i64(64, step.offset?.into()))
            }
        };
        (!step.is_zero()).then_some((base, Counter { step, cannot_wrap }))
    }

    /// How `value` moves, if it is a phi of the header to which each iteration adds a constant.
    fn counter(&self, value: Value) -> Option<Counter> {
        let phi = value.as_inst().filter(|&phi| self.flow.block(phi) == self.header)?;
        let (next, _) = self.flow.body[phi].incoming().find(|&(_, from)| from == self.latch)?;
        self.addition(next).filter(|(base, _)| *base == value).map(|(_, counter)| counter)
    }
}
