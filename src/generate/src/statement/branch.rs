//! Control flow that parts and meets again, or leaves.

use std::rc::Rc;

use irvet_ir::attr::ModRef;
use irvet_ir::{BlockId, ConstKind, Inst, IntPred, Intrinsic, Op, TypeId, Value};
use smallvec::SmallVec;

use crate::Feature;
use crate::build::Generator;
use crate::model::{Bounds, Facts, Hazards, Known, Pointer, Signature, Summary};

/// A block where paths meet, and the phi that it may begin with.
pub(super) struct Join {
    pub block: BlockId,
    demand: Option<Facts>,
    incoming: SmallVec<[(Known, BlockId); 4]>,
}

impl Join {
    /// Records an edge from `from` that brings `value`.
    pub(super) fn bring(&mut self, value: Option<Known>, from: BlockId) {
        self.incoming.extend(value.map(|value| (value, from)));
    }
}

impl Generator {
    pub(super) fn new_join(&mut self, demand: Option<Facts>) -> Join {
        Join { block: self.new_block(), demand, incoming: SmallVec::new() }
    }

    fn some_join(&mut self) -> Join {
        let demand = self.dice.chance(65).then(|| self.some_demand());
        self.new_join(demand)
    }

    /// Prepares an edge to `join` from the current block, which the caller then terminates.
    pub(super) fn prepare_edge(&mut self, join: &mut Join) {
        let value = join.demand.map(|demand| match join.incoming.last() {
            Some((previous, _)) => self.supply_other(demand, previous.value),
            None => self.supply(demand),
        });
        join.bring(value, self.frame.block);
    }

    pub(super) fn jump(&mut self, join: &mut Join) {
        self.prepare_edge(join);
        self.emit(Inst::branch(join.block));
    }

    /// Goes on in `join`, which at least one edge leads to.
    pub(super) fn arrive(&mut self, join: Join) {
        self.frame.enter(join.block);
        if let Some(facts) = join.incoming.iter().map(|(known, _)| known.facts).reduce(Facts::join)
        {
            let operands =
                join.incoming.iter().flat_map(|&(known, from)| [known.value, from.into()]);
            self.define(Inst::new(Op::Phi, facts.ty, operands), facts);
        }
    }

    /// A block that knows `learnt`, and then goes to `join` or, if it `may_leave`, elsewhere.
    fn arm(&mut self, block: BlockId, learnt: Option<Known>, join: &mut Join, may_leave: bool) {
        self.within(block, |g| {
            if let Some(learnt) = learnt {
                g.frame.pool.offer(learnt);
                g.statements(1);
            }
            g.few_statements();
            if !(may_leave && g.dice.chance(40) && g.leave().is_some()) {
                g.jump(join);
            }
        });
    }

    /// Branches on `condition`, which shows `learnt` to hold when it equals `when`.
    fn fork(&mut self, condition: Value, when: bool, learnt: Option<Known>) {
        let mut join = self.some_join();
        let first = self.new_block();
        let second = self.dice.chance(50).then(|| self.new_block());
        if second.is_none() {
            self.prepare_edge(&mut join);
        }
        let other = second.unwrap_or(join.block);
        let (then, otherwise) = if when { (first, other) } else { (other, first) };
        self.branch_on(condition, then, otherwise);
        self.arm(first, learnt, &mut join, true);
        if let Some(second) = second {
            self.arm(second, None, &mut join, false);
        }
        if self.sometimes(Feature::Unreachable, 15) {
            let orphan = self.new_block();
            self.arm(orphan, None, &mut join, true);
        }
        self.arrive(join);
    }

    /// Has `write` run only if `condition` holds.
    pub(super) fn only_if(&mut self, condition: Value, write: impl FnOnce(&mut Self)) {
        let (then, after) = (self.new_block(), self.new_block());
        self.branch_on(condition, then, after);
        self.within(then, |g| {
            write(g);
            g.emit(Inst::branch(after));
        });
        self.frame.enter(after);
    }

    pub(super) fn conditional(&mut self) -> Option<()> {
        if self.sometimes(Feature::Unreachable, 25) {
            return self.impossible_branch();
        }
        let (condition, when) = (self.condition(), self.dice.chance(50));
        self.fork(condition, when, None);
        Some(())
    }

    /// A branch that no run takes, to `unreachable`.
    fn impossible_branch(&mut self) -> Option<()> {
        let subject = self.find(|facts, _| {
            !facts.suspect && (facts.bounds().is_some() || facts.pointer().is_some())
        })?;
        let condition = self.true_condition(subject)?;
        let (after, never) = (self.new_block(), self.new_block());
        self.branch_on(condition.value, after, never);
        self.within(never, |g| {
            g.few_statements();
            g.emit(Inst::unreachable());
        });
        self.frame.enter(after);
        Some(())
    }

    pub(super) fn bounds_test(&mut self) -> Option<()> {
        let subject =
            self.find(|facts, _| !facts.suspect && facts.bounds().is_some_and(|own| own.max > 7))?;
        let limit = self.dice.between(1, 7) as u64;
        let (predicate, when, bounds) = self.dice.pick(&[
            (IntPred::Ult, true, Bounds::up_to(limit - 1)),
            (IntPred::Ugt, false, Bounds::up_to(limit)),
            (IntPred::Eq, true, Bounds::exactly(limit)),
        ]);
        let condition = self.compare(predicate, subject, self.int(subject.facts.ty, limit));
        self.fork(
            condition.value,
            when,
            Some(Known { facts: Facts::int(subject.facts.ty, bounds), ..subject }),
        );
        Some(())
    }

    pub(super) fn null_test(&mut self) -> Option<()> {
        let is_needless = self.dice.chance(25);
        let is_tested = |pointer: Pointer| pointer.nullable || is_needless && pointer.offset == 0;
        let subject =
            self.find(|facts, _| !facts.suspect && facts.pointer().is_some_and(is_tested))?;
        let (predicate, when) = self.dice.pick(&[(IntPred::Ne, true), (IntPred::Eq, false)]);
        let condition = self.compare_with_null(predicate, subject);
        let facts = subject.facts.map_pointer(|pointer| Pointer { nullable: false, ..pointer });
        self.fork(condition.value, when, Some(Known { facts, ..subject }));
        Some(())
    }

    /// Uses a pointer where it is known to equal another.
    pub(super) fn equality_test(&mut self) -> Option<()> {
        let (left, right) = self.comparable_pointers()?;
        let (predicate, when) = self.dice.pick(&[(IntPred::Eq, true), (IntPred::Ne, false)]);
        let condition = self.compare(predicate, left, right);
        self.fork(condition.value, when, Some(left));
        Some(())
    }

    pub(super) fn switch(&mut self) -> Option<()> {
        let subject =
            self.find(|facts, _| !facts.suspect && facts.bounds().is_some_and(|own| own.max > 1))?;
        let ty = subject.facts.ty;
        let mut join = self.some_join();
        let default = self.new_block();
        let mut operands = vec![subject.value, default.into()];
        let mut arms = SmallVec::<[(BlockId, Option<Known>); 4]>::new();
        for _ in 0..self.dice.between(1, 3) {
            let case = self.constant(Facts::any(&self.cx, ty));
            if operands.contains(&case.value) {
                continue;
            }
            match arms.last_mut() {
                Some((_, learnt)) if self.dice.chance(25) => *learnt = None,
                _ => arms.push((self.new_block(), Some(Known { facts: case.facts, ..subject }))),
            }
            operands.extend([case.value, arms.last()?.0.into()]);
        }
        self.emit(Inst::new(Op::Switch, TypeId::VOID, operands));
        for (block, learnt) in arms {
            let learnt = learnt.filter(|_| self.dice.chance(30));
            self.arm(block, learnt, &mut join, true);
        }
        self.arm(default, None, &mut join, false);
        self.arrive(join);
        Some(())
    }

    pub(super) fn indirect_branch(&mut self) -> Option<()> {
        let function = self.frame.id?;
        let mut join = self.some_join();
        let blocks = [self.new_block(), self.new_block()];
        let [first, second] = blocks.map(|block| {
            self.cx.constant(TypeId::PTR, ConstKind::BlockAddress(function, block)).into()
        });
        let condition = self.condition();
        let address = self.emit(Inst::new(Op::Select, TypeId::PTR, [condition, first, second]));
        self.emit(Inst::new(
            Op::IndirectBr,
            TypeId::VOID,
            [address.into(), blocks[0].into(), blocks[1].into()],
        ));
        self.arm(blocks[0], None, &mut join, true);
        self.arm(blocks[1], None, &mut join, false);
        self.arrive(join);
        Some(())
    }

    /// Ends the current block by leaving the loop or the function, if the features allow a way.
    pub(super) fn leave(&mut self) -> Option<()> {
        if let Some(&Some(exit)) = self.frame.loops.last().filter(|_| self.dice.chance(50)) {
            self.emit(Inst::branch(exit));
            return Some(());
        }
        if self.dice.chance(35) && self.dead_end().is_some() {
            return Some(());
        }
        self.has(Feature::EarlyReturns).then(|| self.return_now())
    }

    /// Ends the current block so that the function does not return, if the features allow a way.
    pub(crate) fn dead_end(&mut self) -> Option<()> {
        if self.sometimes(Feature::EndlessLoops, 50) {
            let spin = self.new_block();
            self.emit(Inst::branch(spin));
            self.frame.enter(spin);
            self.note_spin();
            self.emit(Inst::branch(spin));
            return Some(());
        }
        if !self.has(Feature::Unreachable) && !self.has(Feature::Exceptions) {
            return None;
        }
        if self.sometimes(Feature::Unreachable, 25) {
            self.frame.note_hazards(Hazards::DIVERGES);
            self.frame.effects.inaccessible |= ModRef::WRITE;
            self.call_intrinsic(Intrinsic::Trap, &[], TypeId::VOID, &[]);
        } else {
            // It throws or exits.
            let signature = Rc::<Signature>::default();
            let mut summary = Summary { may_return: false, ..Summary::unknown(&signature) };
            summary.effects.hazards -= Hazards::REENTERS | Hazards::DISPATCHES;
            summary
                .effects
                .hazards
                .set(Hazards::DIVERGES, !self.sometimes(Feature::Exceptions, 60));
            let callee = self.declare_with(signature, summary);
            self.plain_call(callee, &[]);
        }
        self.emit(Inst::unreachable());
        Some(())
    }
}
