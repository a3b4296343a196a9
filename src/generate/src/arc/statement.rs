//! The table of statements, and those that get, count and use a pointer.

use irvet_ir::{Attr, AttrArg, AttrKind, CastOp, Inst, IntPred, Intrinsic, Op, TypeId, Value};

use super::emit::Outside;
use super::{Loan, MAX_POINTERS, Parameter, Passing, Pointer, Writer};
use crate::Feature::{self, *};

/// `None` if the statement has nothing to work on here. It has then written nothing.
type Statement = fn(&mut Writer) -> Option<()>;

const STATEMENTS: &[(u8, Feature, Statement)] = &[
    (16, Arc, Writer::work),
    (18, Arc, Writer::use_pointer),
    (12, Arc, Writer::obtain),
    (9, Arc, |writer| writer.usable().map(|index| writer.retain(index))),
    (10, Arc, |writer| writer.spendable().map(|index| writer.release(index))),
    (8, Arc, Writer::bracket),
    (4, Arc, Writer::consume),
    (8, ArcAutoreleases, |writer| writer.spendable().map(|index| writer.autorelease(index))),
    (3, ArcContracted, Writer::retain_autorelease),
    (6, ArcCasts, Writer::cast),
    (8, ArcInlined, Writer::inlined_return),
    (6, ArcConstants, Writer::constant),
    (8, Selects, Writer::select),
    (14, Calls, Writer::call_defined),
    (10, Globals, Writer::load_global),
    (10, Globals, Writer::store_global),
    (14, ArcFields, Writer::load_field),
    (6, ArcFields, Writer::store_field),
    (4, OutParameters, Writer::store_out),
    (6, ArcWeak, Writer::weak_local),
    (10, ArcWeak, Writer::store_weak),
    (8, ArcWeak, |writer| writer.weak_slot().map(|slot| writer.load_weak(slot))),
    (8, ArcBlocks, Writer::block_literal),
    (7, ArcPools, Writer::pool),
    (10, Branches, Writer::diamond),
    (8, Loops, Writer::repeat),
    (3, Exceptions, Writer::catch),
    (2, Exceptions, Writer::invoke_into_join),
    (3, UndefinedPaths, Writer::undefined_path),
];

impl Writer {
    /// Writes up to `count` statements, while the function has room.
    pub(super) fn statements(&mut self, count: usize) {
        let mut table = [(0, 0); STATEMENTS.len()];
        for (index, &(weight, feature, _)) in STATEMENTS.iter().enumerate() {
            table[index] = (if self.has(feature) { weight } else { 0 }, index);
        }
        let mut written = 0;
        while written < count && self.body.inst_id_bound() < self.size && !self.dice.is_spent() {
            let statement = STATEMENTS[self.dice.weighted(&table)].2;
            written += usize::from(statement(self).is_some());
        }
    }

    /// Whether another pointer may come into scope.
    pub(super) fn room(&self) -> Option<()> {
        let usable =
            self.scope.pointers.iter().filter(|it| it.is_usable() && it.loan != Loan::Forever);
        (usable.count() < MAX_POINTERS).then_some(())
    }

    /// Brings a borrowed pointer into scope, and mostly retains it.
    pub(super) fn borrow(&mut self, value: Value, retain_percent: u8) -> usize {
        let index = self.add(Pointer::new(value, 0, Loan::UntilReleasePoint));
        if self.dice.chance(retain_percent) {
            self.retain(index);
        }
        index
    }

    fn work(&mut self) -> Option<()> {
        self.outside(Outside::Work, &[]);
        Some(())
    }

    pub(super) fn use_pointer(&mut self) -> Option<()> {
        let (first, second) = (self.usable()?, self.usable()?);
        let args = [self.operand(first), self.operand(second)];
        match self.dice.below(16) {
            0..10 => {
                self.scope.pointers[first].has_escaped = true;
                self.outside(Outside::Use, &args[..1])
            }
            10 => self.outside(Outside::UseTwo, &args),
            11..14 => self.outside(Outside::Peek, &args[..1]),
            14 => self.runtime(Intrinsic::ObjcClangArcUse, &args[..1]),
            _ => {
                let scratch = self.stack_slot(TypeId::I64);
                self.outside(Outside::Fill, &[scratch])
            }
        };
        Some(())
    }

    fn consume(&mut self) -> Option<()> {
        let index = self.usable()?;
        self.spend(index);
        let operand = self.operand(index);
        self.outside(Outside::Consume, &[operand]);
        Some(())
    }

    /// Takes a reference of the pointer for the caller to pass on, retaining if it must or the dice say so.
    pub(super) fn spend(&mut self, index: usize) {
        if self.scope.pointers[index].owned <= u8::from(index < self.loop_floor)
            || self.dice.chance(60)
        {
            self.retain(index);
        }
        self.scope.pointers[index].owned -= 1;
    }

    /// A retain and a release around a few statements, as a local variable has.
    fn bracket(&mut self) -> Option<()> {
        let index = self.usable()?;
        self.retain(index);
        let count = self.dice.below(4);
        self.statements(count);
        if self.scope.pointers[index].owned > u8::from(index < self.loop_floor) {
            if self.sometimes(ArcAutoreleases, 15) {
                self.autorelease(index)
            } else {
                self.release(index)
            }
        }
        Some(())
    }

    fn retain_autorelease(&mut self) -> Option<()> {
        let index = self.pick(|_, pointer| pointer.is_usable() && pointer.has_escaped)?;
        self.count(Intrinsic::ObjcRetainAutorelease, index);
        self.scope.pointers[index].loan = self.scope.pointers[index].loan.max(self.pool_loan());
        Some(())
    }

    pub(super) fn obtain(&mut self) -> Option<()> {
        self.room()?;
        if self.dice.chance(40) {
            let made = self.outside(Outside::Make, &[]);
            self.add(Pointer {
                is_nonnull: self.has(ArcFields),
                ..Pointer::new(made, 1, Loan::None)
            });
        } else {
            self.get();
        }
        Some(())
    }

    pub(super) fn get(&mut self) -> usize {
        let call = match self.usable().filter(|_| self.dice.chance(35)) {
            Some(owner) => {
                let operand = self.operand(owner);
                self.outside_call(Outside::GetFrom, &[operand])
            }
            None => self.outside_call(Outside::Get, &[]),
        };
        let may_unwind = self.sometimes(Exceptions, 25);
        self.receive(call, may_unwind)
    }

    /// Places a call that returns +0, and takes its result in one of the ways that there are.
    fn receive(&mut self, mut call: Inst, may_unwind: bool) -> usize {
        use Intrinsic::*;
        let taking = self.dice.weighted(&[
            (12, Some(ObjcRetainAutoreleasedReturnValue)),
            (4, Some(ObjcRetain)),
            (1, Some(ObjcUnsafeClaimAutoreleasedReturnValue)),
            (2, None),
        ]);
        let attached =
            taking.filter(|&function| function != ObjcRetain && self.sometimes(ArcBundles, 75));
        if let Some(function) = attached {
            self.attach(&mut call, function);
        }
        let result = self.place_call(call, may_unwind);
        let (owned, loan) = match taking {
            None => (0, Loan::UntilReleasePoint),
            Some(ObjcUnsafeClaimAutoreleasedReturnValue) => (0, Loan::None),
            Some(_) => (1, Loan::None),
        };
        let index = self.add(Pointer::new(result, owned, loan));
        match (attached, taking) {
            (Some(_), _) => _ = self.runtime(ObjcClangArcNoopUse, &[result]),
            (None, Some(function)) => self.count(function, index),
            (None, None) => {}
        }
        index
    }

    fn call_defined(&mut self) -> Option<()> {
        self.room().and(self.usable())?;
        let callee = self.finished.get(self.dice.below(self.finished.len()))?.clone();
        let chosen: Vec<_> = callee.params.iter().map(|_| self.usable()).collect::<Option<_>>()?;
        let mut args = Vec::new();
        for (&param, index) in callee.params.iter().zip(chosen) {
            if let Parameter::Object { passing: Passing::Owned, .. } = param {
                // The pointer may be passed again as a borrowed argument, so it keeps what it has.
                self.retain(index);
                self.scope.pointers[index].owned -= 1;
            }
            args.push(if param == Parameter::Flag { self.flag() } else { self.operand(index) });
        }
        let call = self.call_of(callee.id, self.module.function(callee.id).ty, &args);
        if callee.result == Some(Passing::Borrowed) {
            self.receive(call, callee.may_unwind);
        } else {
            let result = self.place_call(call, callee.may_unwind);
            self.scope.pointers.extend(callee.result.map(|_| Pointer::new(result, 1, Loan::None)));
        }
        Some(())
    }

    /// The parameter that every function has for its conditions.
    pub(super) fn flag(&self) -> Value {
        let is_flag = |&param: &irvet_ir::ParamId| self.body[param].ty == TypeId::I1;
        self.body.params().find(is_flag).expect("every function has a flag").into()
    }

    fn cast(&mut self) -> Option<()> {
        let index = self.usable()?;
        let operand = self.operand(index);
        self.scope.pointers[index].twin = Some(self.cast_of(operand));
        Some(())
    }

    pub(super) fn cast_of(&mut self, value: Value) -> Value {
        use Intrinsic::*;
        match self.dice.below(3) {
            0 => self.compute(Op::Cast(CastOp::BitCast), TypeId::PTR, &[value]),
            1 => self.offset(value, 0),
            _ => {
                let function = self.dice.pick(&[
                    ObjcRetainedObject,
                    ObjcUnretainedObject,
                    ObjcUnretainedPointer,
                ]);
                self.runtime(function, &[value])
            }
        }
    }

    /// What inlining leaves of a callee's return and its caller's retain.
    pub(super) fn inlined_return(&mut self) -> Option<()> {
        let index = self.spendable()?;
        let Pointer { value, twin, .. } = self.scope.pointers[index];
        let is_claimed = self.dice.chance(20);
        self.runtime(Intrinsic::ObjcAutoreleaseReturnValue, &[value]);
        let taken = twin.unwrap_or(value);
        if is_claimed {
            self.runtime(Intrinsic::ObjcUnsafeClaimAutoreleasedReturnValue, &[taken]);
            self.scope.pointers[index].owned -= 1;
            self.pass_release_point();
        } else if let Some(other) =
            self.usable().filter(|&other| other != index && self.dice.chance(15))
        {
            // A near miss: the two calls are about different objects.
            self.scope.pointers[index].owned -= 1;
            self.count(Intrinsic::ObjcRetainAutoreleasedReturnValue, other);
            self.scope.pointers[other].owned += 1;
        } else {
            self.runtime(Intrinsic::ObjcRetainAutoreleasedReturnValue, &[taken]);
        }
        Some(())
    }

    fn constant(&mut self) -> Option<()> {
        let value = match self.dice.below(3) {
            0 => self.null(),
            1 => self.variable("literal", |writer, variable| {
                let cx = &writer.module.cx;
                let text = AttrArg::Keyed(cx.symbol("objc_arc_inert"), cx.symbol(""));
                variable.attrs = cx.attr_set([Attr::new(AttrKind::String, text)]);
            }),
            _ => {
                let reference =
                    self.variable("class", |_, it| (it.init, it.is_constant) = (None, true));
                self.load(reference)
            }
        };
        let index = self.add(Pointer::new(value, 0, Loan::Forever));
        self.retain(index);
        Some(())
    }

    fn select(&mut self) -> Option<()> {
        self.room()?;
        let (first, second) = (self.usable()?, self.usable()?);
        let otherwise = if first == second { self.null() } else { self.operand(second) };
        let operands = [self.flag(), self.operand(first), otherwise];
        let chosen = self.compute(Op::Select, TypeId::PTR, &operands);
        self.borrow(chosen, 80);
        // As in `x = c ? x : y`, where the variable's old value is released after a test of the new.
        if self.scope.pointers[first].owned > u8::from(first < self.loop_floor)
            && self.dice.chance(30)
        {
            let operands = [chosen, self.null()];
            self.compute(Op::ICmp(IntPred::Eq), TypeId::I1, &operands);
            self.release(first);
        }
        Some(())
    }
}
