//! Objects that are made for later statements to use, some of which die before the function ends.

use irvet_ir::{Dialect, Intrinsic, TypeId};

use crate::Feature;
use crate::build::{Generator, Storage};
use crate::model::{Effects, Hazards, Known, Life, Mutability, Pointer};

impl Generator {
    fn object(&mut self, storage: Storage) -> Option<()> {
        let mut demand = self.fresh_pointer_demand();
        if storage == Storage::Global && self.dice.chance(30) {
            demand.mutability = Mutability::ReadOnly;
        }
        let object = self.new_object(demand, storage);
        self.offer_object(object);
        Some(())
    }

    pub(super) fn stack_object(&mut self) -> Option<()> {
        self.object(Storage::Stack)
    }

    pub(super) fn heap_object(&mut self) -> Option<()> {
        self.object(Storage::Heap)
    }

    pub(super) fn global_object(&mut self) -> Option<()> {
        self.object(Storage::Global)
    }

    /// Lends `object` to some statements, and then forgets every pointer that may lead to it.
    fn lend(&mut self, object: Known) {
        let mark = self.frame.pool.mark();
        let facts = object.facts.map_pointer(|pointer| Pointer { life: Life::Scope, ..pointer });
        self.frame.pool.offer(Known { facts, ..object });
        self.frame.nesting += 1;
        let count = self.dice.between(1, 4);
        self.statements(count);
        self.frame.nesting -= 1;
        self.frame.pool.forget_since(mark, |facts| facts.life() == Life::Scope);
    }

    pub(super) fn heap_scope(&mut self) -> Option<()> {
        let demand = self.fresh_pointer_demand();
        let mut block = self.new_object(demand, Storage::Heap);
        self.lend(block);
        if self.dice.chance(12) {
            block = self.reallocate(block);
            self.lend(block);
        }
        let block = self.perhaps_copy(block);
        if !self.sometimes(Feature::Branches, 20) {
            self.free(block);
            return Some(());
        }
        let condition = self.condition();
        self.only_if(condition, |g| g.free(block));
        Some(())
    }

    /// An object that `llvm.stackrestore` removes.
    pub(super) fn stack_scope(&mut self) -> Option<()> {
        let (demand, features) = (self.fresh_pointer_demand(), self.frame.features);
        self.frame.effects.include_ambient(&Effects { hazards: Hazards::empty(), ..Effects::ANY });
        let saved = self.call_intrinsic(Intrinsic::StackSave, &[TypeId::PTR], TypeId::PTR, &[]);
        let object = self.alloca(demand);
        // Other objects are to outlive the scope, so they go into the entry block.
        self.frame.features.remove(Feature::DynamicAllocas);
        self.initialize(object);
        self.lend(object);
        self.frame.features = features;
        self.call_intrinsic(Intrinsic::StackRestore, &[TypeId::PTR], TypeId::VOID, &[saved.into()]);
        Some(())
    }

    pub(super) fn lifetime_scope(&mut self) -> Option<()> {
        let demand = self.fresh_pointer_demand();
        let object = self.alloca(demand);
        let object = Known {
            facts: object.facts.map_pointer(|p| Pointer { life: Life::Scope, ..p }),
            ..object
        };
        let size = self.int(TypeId::I64, u64::MAX).value;
        let args =
            if self.since(Dialect::LLVM_22) { &[object.value][..] } else { &[size, object.value] };
        for _ in 0..self.dice.pick(&[1, 1, 2]) {
            self.call_intrinsic(Intrinsic::LifetimeStart, &[TypeId::PTR], TypeId::VOID, args);
            self.initialize(object);
            self.lend(object);
            self.call_intrinsic(Intrinsic::LifetimeEnd, &[TypeId::PTR], TypeId::VOID, args);
        }
        Some(())
    }
}
