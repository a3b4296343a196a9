//! What the instructions that are sure to run later need: a backward data-flow analysis.
//!
//! A value leaves the set at its definition, so the sets stay small. An edge that closes a cycle
//! carries nothing, since the cycle might run for ever, unless its loop surely ends. Then the
//! analysis starts from "everything holds" and repeats until the sets agree.

use std::ops::Range;

use cranelift_entity::EntityRef;
use irvet_ir::{BlockId, Op, Value};

use super::needs::Needs;
use super::{MAX_STEPS, Point, Surroundings, gather, passed_operands, spread};
use crate::{Demand, Flow, Local, loops};

/// The values that a set carries into another block. This keeps the analysis linear.
const MAX_CARRIED: usize = 64;

/// Each level of a loop nest may take one pass to agree. Deeper nests are taken not to end.
const MAX_PASSES: usize = 8;

#[derive(Clone)]
struct Entry {
    /// The block's entries in `Future::carried`, ordered by value.
    demands: Range<usize>,
    /// Every path from here is undefined, so an arm that starts here agrees with any other.
    is_doomed: bool,
}

pub(super) struct Future {
    entries: Vec<Entry>,
    carried: Vec<(Local, Demand)>,
    pub(super) found: Vec<(Point, Demand)>,
}

/// A demand for each value, of which few are set.
struct Table {
    demands: Vec<Demand>,
    /// May repeat a value, or list one that has been taken.
    keys: Vec<Local>,
}

impl Table {
    fn new(flow: &Flow) -> Self {
        Self { demands: vec![Demand::NONE; flow.local_count()], keys: Vec::new() }
    }

    #[inline]
    fn get(&self, local: Local) -> Demand {
        self.demands[local.index()]
    }

    #[inline]
    fn add(&mut self, local: Local, demand: Demand) {
        let entry = &mut self.demands[local.index()];
        if entry.is_none() {
            self.keys.push(local);
        }
        *entry = entry.and(demand);
    }

    #[inline]
    fn take(&mut self, local: Local) -> Demand {
        std::mem::take(&mut self.demands[local.index()])
    }

    fn clear(&mut self) {
        self.keys.drain(..).for_each(|local| self.demands[local.index()] = Demand::NONE);
    }
}

struct Pass<'a> {
    flow: &'a Flow<'a>,
    needs: &'a Needs,
    /// By block id.
    ends: Vec<bool>,
    now: Table,
    arm: Table,
}

impl Future {
    pub(super) fn new(flow: &Flow, needs: &Needs, surroundings: &mut impl Surroundings) -> Self {
        let count = flow.body.block_id_bound();
        let mut ends = vec![false; count];
        for (_, header) in loops::retreating_edges(flow) {
            ends[header.index()] = surroundings.ends(header);
        }
        let mut pass = Pass { flow, needs, ends, now: Table::new(flow), arm: Table::new(flow) };
        let entries = vec![Entry { demands: 0..0, is_doomed: true }; count];
        let mut future = Self { entries, carried: Vec::new(), found: Vec::new() };
        if (0..MAX_PASSES).all(|_| pass.run(&mut future)) {
            pass.ends.fill(false);
            pass.run(&mut future);
        }
        future
    }

    /// What holds as `block` is entered, its phis included.
    pub(super) fn at_start(&self, block: BlockId) -> &[(Local, Demand)] {
        &self.carried[self.entries[block.index()].demands.clone()]
    }
}

impl Pass<'_> {
    /// Says whether the set of a loop that ends has changed, so that another pass is needed.
    fn run(&mut self, future: &mut Future) -> bool {
        future.found.clear();
        let mut changed = false;
        for &block in self.flow.cfg.reverse_postorder().iter().rev() {
            let mut is_doomed = self.leave(future, block);
            is_doomed &= !self.walk_back(block, &mut future.found);
            if block == self.flow.body.entry() {
                let params = (0..self.flow.body.params().len()).map(Local::new);
                future
                    .found
                    .extend(params.map(|param| (Point::Definition(param), self.now.get(param))));
            }
            let start = future.carried.len();
            self.now.keys.sort_unstable();
            for local in self.now.keys.drain(..) {
                let demand = std::mem::take(&mut self.now.demands[local.index()]);
                if !demand.is_none() && future.carried.len() < start + MAX_CARRIED {
                    future.carried.push((local, demand));
                }
            }
            changed |= self.ends[block.index()]
                && (future.entries[block.index()].is_doomed != is_doomed
                    || *future.at_start(block) != future.carried[start..]);
            future.entries[block.index()] =
                Entry { demands: start..future.carried.len(), is_doomed };
        }
        changed
    }

    /// Sets `now` to what all arms out of `block` agree on, and says whether all are doomed.
    fn leave(&mut self, future: &Future, block: BlockId) -> bool {
        let flow = self.flow;
        let mut is_first = true;
        for next in flow.body.successors(block) {
            if flow.retreats(block, next) && !self.ends[next.index()] {
                self.now.clear();
                return false;
            }
            if future.entries[next.index()].is_doomed {
                continue;
            }
            if std::mem::take(&mut is_first) {
                cross_edge(flow, future, (block, next), &mut self.now);
            } else {
                cross_edge(flow, future, (block, next), &mut self.arm);
                let Table { demands, keys } = &mut self.now;
                keys.retain(|&local| {
                    let agreed = &mut demands[local.index()];
                    *agreed = agreed.or(self.arm.get(local));
                    !agreed.is_none()
                });
                self.arm.clear();
            }
            if self.now.keys.is_empty() {
                return false;
            }
        }
        // Where every arm is doomed anything holds, and what one of them needs is of most use.
        let mut onward = flow.body.successors(block).filter(|&next| !flow.retreats(block, next));
        if is_first && let Some(next) = onward.next() {
            cross_edge(flow, future, (block, next), &mut self.now);
        }
        let last = flow.body.terminator(block).map(|last| &flow.body[last].op);
        is_first && !matches!(last, Some(Op::Ret | Op::Resume))
    }

    /// Takes `now` from the end of `block` to just after its phis, and says whether control may
    /// stop on the way.
    fn walk_back(&mut self, block: BlockId, found: &mut Vec<(Point, Demand)>) -> bool {
        let flow = self.flow;
        let mut may_stop = false;
        let mut report = |point, demand: Demand| {
            if !demand.is_none() {
                found.push((point, demand));
            }
        };
        for &id in flow.body[block].insts().iter().rev() {
            let result = flow.result(id);
            if matches!(flow.body[id].op, Op::Phi) {
                report(Point::Definition(result), self.now.get(result));
                continue;
            }
            report(Point::Definition(result), self.now.take(result));
            let summary = self.needs.summary(id);
            if summary.may_stop {
                self.now.clear();
                may_stop = true;
            }
            self.needs.of(summary).iter().for_each(|&(local, demand)| self.now.add(local, demand));
            for (at, value) in passed_operands(flow, id) {
                report(
                    Point::Operand(at),
                    gather(flow, value, MAX_STEPS, &|local| self.now.get(local)),
                );
            }
        }
        may_stop
    }
}

/// Adds to `table` what holds as control takes the edge. What a phi needs, its operand needs.
fn cross_edge(flow: &Flow, future: &Future, (from, to): (BlockId, BlockId), table: &mut Table) {
    let demands = future.at_start(to);
    let mut has_phis = false;
    for &(local, demand) in demands {
        match flow.value(local) {
            Value::Inst(phi) if flow.block(phi) == to => has_phis = true,
            _ => table.add(local, demand),
        }
    }
    for at in if has_phis { flow.edge_uses(from, to) } else { &[] } {
        if let Ok(index) = demands.binary_search_by_key(&flow.result(at.user), |entry| entry.0) {
            let value = flow.body[at.user].operands[at.operand as usize];
            spread(flow, value, demands[index].1, |local, demand| table.add(local, demand));
        }
    }
}
