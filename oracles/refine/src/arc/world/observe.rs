//! What the world sees at a call or a return.

use irvet_interp::{Cell, ObjectKind, Stop};
use smallvec::SmallVec;

use super::World;
use crate::arc::conventions::{Slot, UsedSlot};
use crate::arc::log::Act;
use crate::arc::scene::{Event, NULL, Occasion, Scene, Seen};

impl World<'_, '_> {
    /// Checks that the world may use `values`, and describes them and all that it can reach.
    pub(in crate::arc) fn observe(
        &mut self,
        what: Occasion,
        values: &[Cell],
    ) -> Result<Event, Stop> {
        let mut memory = SmallVec::new();
        let mut look = |scene: &Scene, address, is_weak: bool| {
            let machine = &scene.machine;
            let content = if is_weak {
                // A plain store may stand in for a weak store of null, which leaves no record.
                machine.weak_value(address).filter(|value| value.bits != 0)
            } else {
                machine.pointer_at(address)
            };
            memory.push(content.map_or(Seen::Unknown, |content| scene.see(content)));
        };
        for global in self.globals.iter().filter(|global| global.is_visible) {
            look(&self.scene, global.address, global.is_weak);
        }
        let pinned = if matches!(what, Occasion::Call(_)) { &[][..] } else { &self.pinned };
        for &value in values.iter().chain(pinned).filter(|value| value.is_known()) {
            self.scene.touch(value)?;
            let id = self.scene.machine.object_of(value);
            if self.scene.made.contains(&id) {
                let start = self.scene.machine.start_of(id);
                for &UsedSlot { slot, is_weak } in &self.conventions.slots {
                    if let Slot::Field(offset) = slot {
                        look(&self.scene, start.offset(offset.into()), is_weak);
                    }
                }
            } else if matches!(
                self.scene.machine.object(id).kind,
                ObjectKind::Stack | ObjectKind::Heap
            ) {
                // This may be a block, which the world may call.
                for (slot, _) in self.scene.machine.captures(value).collect::<SmallVec<[_; 2]>>() {
                    if self.scene.machine.weak_value(slot).is_none() {
                        look(&self.scene, slot, false);
                        self.scene.touch(self.scene.machine.pointer_at(slot).unwrap_or(NULL))?;
                    }
                }
            }
        }
        self.scene.log.push(Act::Event);
        self.scene.machine.note_progress();
        let args = values.iter().map(|&value| self.scene.see(value)).collect();
        Ok(Event { what, args, memory, alive: self.scene.alive() })
    }
}
