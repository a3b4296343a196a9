//! Which objects outlive a call that may free: a forward data-flow analysis over the first 64
//! pointers that are parameters or are passed on.
//!
//! A pointer's bit says that its object is still live, if it was when the pointer was defined. An
//! access sets the bit, for a run that gets past it has proved that. A call that may free clears
//! all bits but those of the arguments that its callee, by this same analysis, leaves live.

use cranelift_entity::EntityRef;
use irvet_ir::{BlockId, InstId, Op, Value};

use super::Surroundings;
use super::needs::Needs;
use crate::{Flow, Local};

/// Each level of a loop nest may take one pass to agree. In a deeper nest, nothing survives.
const MAX_PASSES: usize = 8;

/// A set of pointers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Alive(u64);

/// What some instructions do to a set.
#[derive(Clone, Copy)]
struct Effect {
    kept: u64,
    added: u64,
}

impl Effect {
    const NONE: Self = Self { kept: u64::MAX, added: 0 };

    fn on(self, alive: Alive) -> Alive {
        Alive(alive.0 & self.kept | self.added)
    }

    fn then(self, next: Self) -> Self {
        Self { kept: self.kept & next.kept, added: self.added & next.kept | next.added }
    }
}

pub(super) struct Survivors {
    /// By local: the number of its bit, or 64 for none.
    bits: Vec<u8>,
    /// By instruction id: the effect of its block up to and including it.
    effects: Vec<Effect>,
    /// By block id.
    at_start: Vec<Alive>,
}

impl Survivors {
    pub(super) fn new(flow: &Flow, needs: &Needs, surroundings: &mut impl Surroundings) -> Self {
        let body = flow.body;
        let mut found = Self {
            bits: numbered(flow),
            effects: vec![Effect::NONE; body.inst_id_bound()],
            at_start: vec![Alive(u64::MAX); body.block_id_bound()],
        };
        for &block in flow.cfg.reverse_postorder() {
            let mut all = Effect::NONE;
            for &id in body[block].insts() {
                all = all.then(found.effect(flow, needs, id, surroundings));
                found.effects[id.index()] = all;
            }
        }
        if (0..MAX_PASSES).all(|_| found.pass(flow)) {
            found.at_start.fill(Alive(0));
        }
        found
    }

    #[inline]
    fn bit(&self, local: Local) -> u64 {
        1u64.unbounded_shl(self.bits[local.index()].into())
    }

    fn bit_of(&self, flow: &Flow, pointer: Value) -> u64 {
        flow.local(flow.root(pointer)).map_or(0, |root| self.bit(root))
    }

    fn effect(
        &self,
        flow: &Flow,
        needs: &Needs,
        id: InstId,
        surroundings: &mut impl Surroundings,
    ) -> Effect {
        let summary = needs.summary(id);
        let accessed = needs.of(summary).iter().filter(|(_, demand)| demand.is_live);
        let accessed = accessed.fold(0, |all, &(local, _)| all | self.bit(local));
        let mut kept = u64::MAX;
        if summary.may_free {
            // A callee's answer is about its `ret`s, and an `invoke` may be left otherwise.
            let inst = &flow.body[id];
            let args = if matches!(inst.op, Op::Call(_)) { inst.args() } else { &[] };
            let spared = (0..).zip(args).filter(|&(index, _)| surroundings.spares(id, index));
            kept = spared.fold(0, |all, (_, &arg)| all | self.bit_of(flow, arg));
        }
        Effect { kept, added: accessed & kept | self.bit(flow.result(id)) }
    }

    /// Says whether another pass is needed.
    fn pass(&mut self, flow: &Flow) -> bool {
        let mut changed = false;
        for &block in flow.cfg.reverse_postorder() {
            let Alive(at_end) = self.at_end(flow, block);
            for next in flow.body.successors(block) {
                let Alive(at_start) = &mut self.at_start[next.index()];
                changed |= *at_start & !at_end != 0 && flow.retreats(block, next);
                *at_start &= at_end;
            }
        }
        changed
    }

    #[inline]
    pub(super) fn at_start(&self, block: BlockId) -> Alive {
        self.at_start[block.index()]
    }

    #[inline]
    pub(super) fn after(&self, block: BlockId, inst: InstId) -> Alive {
        self.effects[inst.index()].on(self.at_start(block))
    }

    fn at_end(&self, flow: &Flow, block: BlockId) -> Alive {
        let last = flow.body[block].insts().last().expect("a block has a terminator");
        self.after(block, *last)
    }

    pub(super) fn contains(&self, flow: &Flow, alive: Alive, pointer: Value) -> bool {
        alive.0 & self.bit_of(flow, pointer) != 0
    }

    /// What survives whenever the function returns.
    pub(super) fn at_returns(&self, flow: &Flow) -> Alive {
        let returns = flow.cfg.reverse_postorder().iter().filter(|&&block| {
            flow.body.terminator(block).is_some_and(|last| flow.body[last].op == Op::Ret)
        });
        Alive(returns.fold(u64::MAX, |all, &block| all & self.at_end(flow, block).0))
    }
}

fn numbered(flow: &Flow) -> Vec<u8> {
    const NONE: u8 = u64::BITS as u8;
    let (mut bits, mut next) = (vec![NONE; flow.local_count()], 0);
    let passed = flow.insts().flat_map(|id| flow.body[id].args()).copied();
    for value in flow.body.params().map(Value::from).chain(passed) {
        if let Some(root) = flow.local(flow.root(value))
            && bits[root.index()] == NONE
            && flow.module.cx[flow.type_of(value)].is_ptr()
        {
            bits[root.index()] = next;
            next += 1;
            if next == NONE {
                break;
            }
        }
    }
    bits
}
