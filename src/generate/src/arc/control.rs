//! Branches, loops, pools, handlers and returns. Every path out of one owns the same references.

use irvet_ir::{BlockId, Inst, IntPred, Intrinsic, Op, TypeId, Value};

use super::emit::Outside;
use super::{Loan, Passing, Pointer, Scope, Writer};
use crate::Feature;

const MAX_NESTING: usize = 3;

/// A path that has yet to reach its join.
struct Arm {
    block: BlockId,
    scope: Scope,
    /// What it gives to a phi, with a reference if the phi is to own one.
    offer: Value,
}

impl Writer {
    fn may_nest(&self) -> Option<()> {
        (self.nesting < MAX_NESTING).then_some(())
    }

    fn nested(&mut self, least: usize, most: usize) {
        let count = self.dice.between(least, most);
        self.nesting += 1;
        self.statements(count);
        self.nesting -= 1;
    }

    /// Ends all that has come into scope since `outer`.
    pub(super) fn close_scope(&mut self, outer: &Scope) {
        while self.scope.weak_slots.len() > outer.weak_slots.len() {
            let slot = self.scope.weak_slots.pop().expect("there is a slot");
            self.runtime(Intrinsic::ObjcDestroyWeak, &[slot]);
        }
        let mut inner: Vec<_> = (outer.pointers.len()..self.scope.pointers.len()).rev().collect();
        if self.dice.chance(25) {
            inner.reverse();
        }
        inner.into_iter().for_each(|index| self.settle(index, 0));
        self.scope.pointers.truncate(outer.pointers.len());
        while self.scope.pools.len() > outer.pools.len() {
            let loan = self.pool_loan();
            let token = self.scope.pools.pop().expect("there is a pool");
            self.runtime(Intrinsic::ObjcAutoreleasePoolPop, &[token]);
            self.scope
                .pointers
                .iter_mut()
                .filter(|it| it.loan <= loan)
                .for_each(|it| it.loan = Loan::None);
        }
    }

    /// Retains or releases until the pointer owns so many references.
    fn settle(&mut self, index: usize, owned: u8) {
        while self.scope.pointers[index].owned > owned {
            self.release(index);
        }
        while self.scope.pointers[index].owned < owned {
            self.retain(index);
        }
    }

    fn condition(&mut self) -> Value {
        match (self.dice.below(8), self.usable()) {
            (0..3, _) => self.flag(),
            (3, Some(index)) => {
                let operand = self.operand(index);
                self.outside(Outside::Peek, &[operand])
            }
            (4, Some(index)) => {
                let operands = [self.operand(index), self.null()];
                self.compute(Op::ICmp(IntPred::Eq), TypeId::I1, &operands)
            }
            _ => self.outside(Outside::Condition, &[]),
        }
    }

    pub(super) fn diamond(&mut self) -> Option<()> {
        self.may_nest()?;
        let condition = self.condition();
        let blocks = [self.body.add_block(), self.body.add_block()];
        self.branch(condition, blocks[0], blocks[1]);
        self.fork(blocks);
        Some(())
    }

    /// A call whose exception is caught, so that both of its edges meet again.
    pub(super) fn catch(&mut self) -> Option<()> {
        self.may_nest()?;
        let index = self.usable()?;
        let operand = self.operand(index);
        let (call, normal) = (self.outside_call(Outside::Use, &[operand]), self.body.add_block());
        self.pass_release_point();
        self.invoke(call, normal);
        self.fork([normal, self.block]);
        Some(())
    }

    /// Writes both arms, and joins those that do not return.
    fn fork(&mut self, blocks: [BlockId; 2]) {
        let outer = self.scope.clone();
        let has_phi = self.room().is_some() && self.sometimes(Feature::ArcPhis, 70);
        let mut arms = Vec::new();
        for block in blocks {
            (self.block, self.scope) = (block, outer.clone());
            self.nested(0, 3);
            if block == blocks[0] && self.sometimes(Feature::EarlyReturns, 25) {
                self.leave();
                continue;
            }
            let mut offer = self.null();
            if let Some(index) = self.usable().filter(|_| has_phi && self.dice.chance(70)) {
                self.spend(index);
                offer = self.operand(index);
            }
            self.close_scope(&outer);
            arms.push(Arm { block: self.block, scope: self.scope.clone(), offer });
        }
        self.join(&outer, &mut arms);
        if has_phi {
            self.merge_offers(&arms);
        }
        if self.sometimes(Feature::ArcPhis, 40) {
            self.merge_borrowed(&arms);
        }
        if has_phi && self.sometimes(Feature::ArcInlined, 60) {
            self.inlined_return();
        }
    }

    fn join(&mut self, outer: &Scope, arms: &mut [Arm]) {
        let least = |index: usize| arms.iter().map(|arm| arm.scope.pointers[index].owned).min();
        let owned: Vec<u8> = (0..outer.pointers.len()).filter_map(least).collect();
        let (join, mut joined) = (self.body.add_block(), outer.clone());
        joined.pointers.iter_mut().for_each(|pointer| pointer.loan = Loan::Forever);
        for arm in arms {
            (self.block, self.scope) = (arm.block, arm.scope.clone());
            owned.iter().enumerate().for_each(|(index, &owned)| self.settle(index, owned));
            for (pointer, own) in joined.pointers.iter_mut().zip(&self.scope.pointers) {
                (pointer.owned, pointer.loan) = (own.owned, pointer.loan.min(own.loan));
            }
            self.emit(Inst::branch(join));
        }
        (self.block, self.scope) = (join, joined);
    }

    fn merge_offers(&mut self, arms: &[Arm]) {
        let mut edges: Vec<_> = arms.iter().map(|arm| (arm.offer, arm.block)).collect();
        let mut pointer = Pointer::new(self.phi(&edges), 1, Loan::None);
        if self.dice.chance(50) {
            edges.reverse();
            pointer.twin = Some(self.phi(&edges));
        }
        self.add(pointer);
    }

    /// Phis of the pointers around the branch: one, and another that differs on an edge or on both.
    fn merge_borrowed(&mut self, arms: &[Arm]) {
        let outer = arms[0].scope.pointers.len();
        let mut choose = || {
            let index = self.pick(|index, pointer| index < outer && pointer.is_usable());
            index
                .filter(|_| self.dice.chance(85))
                .map_or(self.null(), |it| self.scope.pointers[it].value)
        };
        let [first, second, third] = [choose(), choose(), choose()];
        let variants = [[first, second], [first, third], [second, first]];
        let chosen = [variants[0], self.dice.pick(&variants)];
        let phis = chosen.map(|values| {
            let edges: Vec<_> = values.into_iter().zip(arms.iter().map(|arm| arm.block)).collect();
            self.phi(&edges)
        });
        for phi in phis {
            self.borrow(phi, 60);
        }
    }

    /// An `invoke` with an attached call whose normal edge is critical.
    pub(super) fn invoke_into_join(&mut self) -> Option<()> {
        self.room().filter(|()| self.has(Feature::ArcBundles))?;
        let (before, call_block, join) = (self.block, self.body.add_block(), self.body.add_block());
        self.branch(self.flag(), call_block, join);
        self.block = call_block;
        let mut call = self.outside_call(Outside::Get, &[]);
        self.attach(&mut call, Intrinsic::ObjcRetainAutoreleasedReturnValue);
        self.pass_release_point();
        let result = self.invoke_with_cleanup(call, join);
        self.block = join;
        let phi = self.phi(&[(result, call_block), (self.null(), before)]);
        self.add(Pointer::new(phi, 1, Loan::None));
        Some(())
    }

    pub(super) fn repeat(&mut self) -> Option<()> {
        self.may_nest()?;
        // A loop variable owns a reference, which each iteration exchanges for another.
        let start = self.usable().filter(|_| self.sometimes(Feature::ArcPhis, 30)).map(|index| {
            self.spend(index);
            self.operand(index)
        });
        let (before, head) = (self.block, self.body.add_block());
        self.emit(Inst::branch(head));
        self.block = head;
        self.pass_release_point();
        let outer = self.scope.clone();
        let outer_floor = std::mem::replace(&mut self.loop_floor, outer.pointers.len());
        let variable = start.map(|start| self.phi(&[(start, before)]));
        self.scope.pointers.extend(variable.map(|phi| Pointer::new(phi, 1, Loan::None)));

        self.nested(1, 4);
        let mut next = self.null();
        if let Some(index) = self.usable().filter(|_| variable.is_some()) {
            self.spend(index);
            next = self.operand(index);
        }
        self.close_scope(&outer);
        outer.pointers.iter().enumerate().for_each(|(index, it)| self.settle(index, it.owned));
        let again = self.outside_call(Outside::Condition, &[]);
        let (again, exit) = (self.emit(again).into(), self.body.add_block());
        self.branch(again, head, exit);
        let latch = std::mem::replace(&mut self.block, exit);
        (self.scope, self.loop_floor) = (outer, outer_floor);
        if let Some(phi) = variable.and_then(Value::as_inst) {
            self.body[phi].operands.extend([next, latch.into()]);
            self.add(Pointer::new(next, 1, Loan::None));
        }
        Some(())
    }

    pub(super) fn pool(&mut self) -> Option<()> {
        self.may_nest()?;
        let outer = self.scope.clone();
        let token = self.runtime(Intrinsic::ObjcAutoreleasePoolPush, &[]);
        self.scope.pools.push(token);
        self.nested(0, 3);
        self.close_scope(&outer);
        Some(())
    }

    /// A weak load from null, on a path that no small number takes.
    pub(super) fn undefined_path(&mut self) -> Option<()> {
        let operands =
            [self.outside(Outside::Choice, &[]), self.module.cx.int(TypeId::I32, 77).into()];
        let is_taken = self.compute(Op::ICmp(IntPred::Eq), TypeId::I1, &operands);
        let (path, join) = (self.body.add_block(), self.body.add_block());
        self.branch(is_taken, path, join);
        self.block = path;
        self.runtime(Intrinsic::ObjcLoadWeak, &[self.null()]);
        self.emit(Inst::branch(join));
        self.block = join;
        Some(())
    }

    /// Gives up every reference, and returns.
    pub(super) fn leave(&mut self) {
        let floor = std::mem::take(&mut self.loop_floor);
        let result = self.interface.result.map(|passing| self.result(passing));
        if result.is_none() {
            self.close_scope(&Scope::default());
        }
        self.emit(Inst::ret(result));
        self.loop_floor = floor;
    }

    fn result(&mut self, passing: Passing) -> Value {
        let mut chosen = self.usable().filter(|_| self.dice.chance(70));
        if chosen.is_none() && self.dice.chance(70) {
            // A function that ends by passing on another's result.
            self.close_scope(&Scope::default());
            chosen = Some(self.get()).filter(|&index| self.scope.pointers[index].is_usable());
        }
        let Some(index) = chosen else {
            self.close_scope(&Scope::default());
            return self.null();
        };
        let is_last = self.scope.pointers.len() == 1 && self.scope.pointers[0].owned == 1;
        if is_last {
            self.scope.pointers[0].owned = 0
        } else {
            self.spend(index)
        }
        let pointer = self.scope.pointers[index];
        self.close_scope(&Scope::default());
        let index = self.add(Pointer { owned: 0, ..pointer });
        if passing == Passing::Borrowed && self.sometimes(Feature::ArcAutoreleases, 35) {
            self.count(Intrinsic::ObjcAutorelease, index);
            if self.dice.chance(50) {
                self.outside(Outside::Work, &[]);
            }
        } else if passing == Passing::Borrowed {
            self.count(Intrinsic::ObjcAutoreleaseReturnValue, index);
        }
        self.operand(index)
    }
}
