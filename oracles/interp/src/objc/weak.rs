//! Weak slots. Any slot that holds null is an empty one, registered or not.

use irvet_ir::TypeId;

use crate::{Cell, Fault, FaultKind, Machine, ObjectId, ObjectKind, Stop};

const NULL: Cell = Cell::int(0);

impl Machine<'_> {
    /// What a weak call last stored at `slot`, even if that has died since.
    pub fn weak_value(&self, slot: Cell) -> Option<Cell> {
        self.objc.weak_values.get(&slot.bits).copied()
    }

    /// Stores to a weak slot with no check of the access.
    pub fn set_weak(&mut self, slot: Cell, value: Cell) -> Result<(), Stop> {
        let instance = self.live_instance(value)?;
        self.unregister(slot);
        // The runtime's own pointers are based on no parameter, whose promises could end.
        let holder = self.memory.object_of(slot.origin);
        let slot = Cell { bits: slot.bits, ..self.start_of(holder) };
        self.put_pointer(slot, value);
        self.objc.weak_values.insert(slot.bits, value);
        if let Some(id) = instance {
            self.instance(id).weak_slots.push(slot);
        }
        Ok(())
    }

    pub(super) fn store_weak(&mut self, slot: Cell, value: Cell) -> Result<(), Stop> {
        self.live_instance(value)?;
        self.store(slot, TypeId::PTR, &[value])?;
        self.set_weak(slot, value)
    }

    pub(super) fn load_weak(&mut self, slot: Cell) -> Result<Cell, Stop> {
        let value = self.load(slot, TypeId::PTR)?[0];
        self.live_instance(value).map(|_| value)
    }

    pub(super) fn unregister(&mut self, slot: Cell) {
        let old = self.objc.weak_values.remove(&slot.bits);
        if let Some(id) = old.and_then(|old| self.instance_of(old)) {
            self.instance(id).weak_slots.retain(|other| other.bits != slot.bits);
        }
    }

    pub(super) fn clear_weak_slots(&mut self, dying: ObjectId) -> Result<(), Stop> {
        for slot in std::mem::take(&mut self.instance(dying).weak_slots) {
            let holder = self.memory.object_of(slot.origin);
            let object = &self.memory.objects[holder];
            // An instance destroys its weak fields as it dies, but a frame must do so itself.
            if !object.is_live() && object.kind == ObjectKind::Stack {
                return Err(Fault::new(FaultKind::StaleWeakSlot).on(holder).into());
            }
            self.put_pointer(slot, NULL);
        }
        Ok(())
    }
}
