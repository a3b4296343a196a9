//! What the instructions that dominate a point have needed, and what was sure to follow them.
//!
//! A pointer that was not null stays so, but its object may be freed. So the walk numbers the
//! stretches in which nothing is freed, much as memory SSA numbers the states of memory, and
//! an object counts as live only within the stretch in which it was accessed.

use cranelift_entity::EntityRef;
use irvet_ir::{CastOp, InstId, Op, Value};
use smallvec::SmallVec;

use super::future::Future;
use super::needs::Needs;
use super::survivors::{Alive, Survivors};
use super::{Findings, MAX_STEPS, Point, gather, passed_operands};
use crate::{Demand, Flow, Local, ScopedTable, Time};

/// A stretch of a run in which nothing is freed, named after what starts it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Epoch {
    Join(irvet_ir::BlockId),
    After(InstId),
}

struct Past<'a> {
    flow: &'a Flow<'a>,
    known: ScopedTable<(Demand, Epoch)>,
    /// The epoch in which each value was defined.
    births: Vec<Epoch>,
    now: Epoch,
    /// `None` if the function frees nothing.
    survivors: Option<(&'a Survivors, Alive)>,
}

impl Past<'_> {
    fn get(&self, local: Local) -> Demand {
        let (demand, epoch) = self.known.get(local);
        let stays = !demand.is_live || epoch == self.now || self.survives(self.flow.value(local));
        if stays { demand } else { demand.after_free() }
    }

    fn survives(&self, pointer: Value) -> bool {
        self.survivors
            .is_none_or(|(survivors, alive)| survivors.contains(self.flow, alive, pointer))
    }

    fn learn(&mut self, facts: &[(Local, Demand)]) {
        for &(local, demand) in facts {
            let old = self.get(local);
            if old.and(demand) != old {
                self.known.set(local, (old.and(demand), self.now));
            }
        }
    }

    fn may_be_gone(&self, value: Value) -> bool {
        self.flow.local(value).is_some_and(|local| self.births[local.index()] != self.now)
            && !self.survives(value)
    }

    fn report(&self, point: Point, value: Value, findings: &mut impl Findings) {
        let demand = gather(self.flow, value, MAX_STEPS, &|local| self.get(local));
        if !demand.is_none() {
            findings.holds(point, demand);
        }
    }

    fn report_operand(&self, at: irvet_ir::Use, findings: &mut impl Findings) {
        let value = self.flow.body[at.user].operands[at.operand as usize];
        self.report(Point::Operand(at), value, findings);
        if self.may_be_gone(value) {
            findings.may_be_freed(Point::Operand(at));
        }
    }
}

pub(super) fn walk(
    flow: &Flow,
    needs: &Needs,
    future: &Future,
    survivors: Option<&Survivors>,
    findings: &mut impl Findings,
) {
    let (body, start) = (flow.body, Epoch::Join(flow.body.entry()));
    let epochs = epochs_at_start(flow, needs);
    let mut past = Past {
        flow,
        known: ScopedTable::new(vec![(Demand::NONE, start); flow.local_count()]),
        births: vec![start; flow.local_count()],
        now: start,
        survivors: None,
    };
    for &(block, depth) in flow.tree_order() {
        past.known.enter(depth);
        past.now = epochs[block.index()];
        past.survivors = survivors.map(|all| (all, all.at_start(block)));
        past.learn(future.at_start(block));
        for &id in body[block].insts() {
            let (inst, summary) = (&body[id], needs.summary(id));
            past.learn(needs.of(summary));
            passed_operands(flow, id).for_each(|(at, _)| past.report_operand(at, findings));
            if summary.may_free {
                past.now = Epoch::After(id);
            }
            past.survivors = survivors.map(|all| (all, all.after(block, id)));
            let result = flow.result(id);
            past.births[result.index()] = past.now;
            let sources = match inst.op {
                Op::Gep(_) | Op::Cast(CastOp::BitCast) | Op::Freeze => &inst.operands[..1],
                Op::Select => &inst.operands[1..],
                _ => continue,
            };
            if sources.iter().any(|&source| past.may_be_gone(source)) {
                findings.may_be_freed(Point::Definition(result));
            }
        }
        for &at in flow.phi_uses(block) {
            if flow.module.cx[body[at.user].ty].is_ptr() {
                past.report_operand(at, findings);
            }
        }
    }
}

/// The epoch in which each block is entered.
fn epochs_at_start(flow: &Flow, needs: &Needs) -> Vec<Epoch> {
    let (body, order) = (flow.body, flow.cfg.reverse_postorder());
    let mut at_end: Vec<Option<Epoch>> = vec![None; body.block_id_bound()];
    let mut freeing_cycles = SmallVec::<[Time; 8]>::new();
    for &block in order {
        if let Some(&last) = body[block].insts().iter().rfind(|&&id| needs.summary(id).may_free) {
            at_end[block.index()] = Some(Epoch::After(last));
            freeing_cycles.extend(flow.is_on_cycle(last).then(|| flow.time(last)));
        }
    }
    freeing_cycles.sort_unstable();
    let mut at_start = vec![Epoch::Join(body.entry()); body.block_id_bound()];
    for &block in order {
        let own = Epoch::Join(block);
        let edges =
            flow.cfg.predecessors(block).iter().filter(|&&from| flow.cfg.is_reachable(from));
        let epochs = edges.filter_map(|&from| {
            if !flow.retreats(from, block) {
                return at_end[from.index()];
            }
            let frees = freeing_cycles.binary_search(&flow.time(body[block].insts()[0])).is_ok();
            (frees || !flow.dominators.dominates(block, from)).then_some(own)
        });
        let epoch = epochs.reduce(|a, b| if a == b { a } else { own }).unwrap_or(own);
        at_start[block.index()] = epoch;
        at_end[block.index()].get_or_insert(epoch);
    }
    at_start
}
