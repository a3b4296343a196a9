//! Pointers in memory: strong globals and fields, out-parameters, weak slots and blocks.

use irvet_ir::{Intrinsic, TypeId, Value};

use super::emit::Outside;
use super::{Loan, Parameter, Pointer, Writer};
use crate::Feature;

const FIELD_OFFSET: i64 = 8;
/// A block's one capture follows four words of header.
const CAPTURE_OFFSET: i64 = 32;

impl Writer {
    fn strong_global(&mut self) -> Value {
        let name = self.dice.pick(&["g", "g", "h"]);
        self.variable(name, |_, _| ())
    }

    /// The address of a field.
    fn field(&mut self) -> Option<Value> {
        let owner = self.pick(|_, pointer| pointer.is_nonnull && pointer.is_usable())?;
        let base = self.operand(owner);
        Some(self.offset(base, FIELD_OFFSET))
    }

    pub(super) fn load_global(&mut self) -> Option<()> {
        self.room()?;
        let global = self.strong_global();
        let loaded = self.load(global);
        self.borrow(loaded, 80);
        Some(())
    }

    pub(super) fn load_field(&mut self) -> Option<()> {
        self.room()?;
        let field = self.field()?;
        let loaded = self.load(field);
        let index = self.borrow(loaded, 60);
        if self.scope.pointers[index].owned == 0 {
            self.outside(Outside::Use, &[loaded]);
        }
        Some(())
    }

    pub(super) fn store_global(&mut self) -> Option<()> {
        let (value, global) = (self.usable()?, self.strong_global());
        self.store_strong(value, global);
        Some(())
    }

    pub(super) fn store_field(&mut self) -> Option<()> {
        let (value, field) = (self.usable()?, self.field()?);
        self.store_strong(value, field);
        Some(())
    }

    fn store_strong(&mut self, index: usize, slot: Value) {
        let value = self.operand(index);
        if self.sometimes(Feature::ArcContracted, 60) {
            self.runtime(Intrinsic::ObjcStoreStrong, &[slot, value]);
            return self.pass_release_point();
        }
        let early_load = self.dice.chance(50).then(|| self.load(slot));
        self.spend(index);
        let old = early_load.unwrap_or_else(|| self.load(slot));
        self.store(value, slot);
        // The slot keeps the object alive until something can overwrite it.
        let pointer = &mut self.scope.pointers[index];
        pointer.loan = pointer.loan.max(Loan::UntilReleasePoint);
        let old = self.add(Pointer::new(old, 1, Loan::None));
        if self.dice.chance(25) {
            self.statements(1);
        }
        if self.scope.pointers[old].owned > 0 {
            self.release(old);
        }
    }

    pub(super) fn store_out(&mut self) -> Option<()> {
        let place = self.interface.params.iter().position(|&param| param == Parameter::Out)?;
        let out = self.body.params().nth(place).filter(|_| self.scope.pools.is_empty())?.into();
        let Some(index) = self.usable().filter(|_| self.dice.chance(70)) else {
            self.store(self.null(), out);
            return Some(());
        };
        self.spend(index);
        let value = self.operand(index);
        self.store(value, out);
        self.count(Intrinsic::ObjcAutorelease, index);
        Some(())
    }

    pub(super) fn weak_slot(&mut self) -> Option<Value> {
        self.room()?;
        let locals = self.scope.weak_slots.clone();
        let local = self.dice.try_pick(&locals).filter(|_| self.dice.chance(60));
        let name = self.dice.pick(&["w", "w", "v"]);
        Some(local.unwrap_or_else(|| self.variable(name, |_, _| ())))
    }

    pub(super) fn weak_local(&mut self) -> Option<()> {
        let (from, slot) = (self.weak_slot()?, self.stack_slot(TypeId::PTR));
        match (self.dice.below(8), self.usable()) {
            (0..5, Some(index)) => {
                let value = self.operand(index);
                self.runtime(Intrinsic::ObjcInitWeak, &[slot, value])
            }
            (5, _) => self.runtime(Intrinsic::ObjcCopyWeak, &[slot, from]),
            (6, _) => {
                let temporary = self.stack_slot(TypeId::PTR);
                self.runtime(Intrinsic::ObjcCopyWeak, &[temporary, from]);
                self.runtime(Intrinsic::ObjcMoveWeak, &[slot, temporary]);
                self.runtime(Intrinsic::ObjcDestroyWeak, &[temporary])
            }
            _ => self.runtime(Intrinsic::ObjcInitWeak, &[slot, self.null()]),
        };
        self.scope.weak_slots.push(slot);
        Some(())
    }

    pub(super) fn store_weak(&mut self) -> Option<()> {
        let (index, slot) = (self.usable()?, self.weak_slot()?);
        let value = self.operand(index);
        self.runtime(Intrinsic::ObjcStoreWeak, &[slot, value]);
        if self.dice.chance(50) {
            self.load_weak(slot);
        }
        Some(())
    }

    pub(super) fn load_weak(&mut self, slot: Value) {
        let pointer = if self.dice.chance(35) {
            Pointer::new(self.runtime(Intrinsic::ObjcLoadWeak, &[slot]), 0, self.pool_loan())
        } else {
            Pointer::new(self.runtime(Intrinsic::ObjcLoadWeakRetained, &[slot]), 1, Loan::None)
        };
        self.add(pointer);
    }

    /// A block on the stack that captures one pointer, and is called or copied.
    pub(super) fn block_literal(&mut self) -> Option<()> {
        self.room()?;
        let index = self.usable()?;
        let block = self.stack_slot(self.module.cx.array_type(TypeId::PTR, 5));
        let capture = self.offset(block, CAPTURE_OFFSET);
        self.retain(index);
        let value = self.operand(index);
        self.store(value, capture);
        if self.dice.chance(50) {
            let copy = self.runtime(Intrinsic::ObjcRetainBlock, &[block]);
            self.add(Pointer::new(copy, 1, Loan::None));
        } else {
            self.outside(Outside::Use, &[block]);
        }
        if self.dice.chance(50) {
            self.runtime(Intrinsic::ObjcClangArcUse, &[value]);
            self.release(index);
        } else {
            self.scope.pointers[index].owned -= 1;
            let captured = self.load(capture);
            let captured = self.add(Pointer::new(captured, 1, Loan::None));
            self.release(captured);
        }
        Some(())
    }
}
