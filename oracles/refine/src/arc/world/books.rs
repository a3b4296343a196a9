//! The books of a survey: one [`Equation`] for each instance.

use irvet_interp::Cell;

use super::{SURVEY_RESERVE, World};
use crate::arc::conventions::{Equation, Slot, UsedSlot};
use crate::arc::scene::NULL;

impl World<'_, '_> {
    /// In a survey, enters something in the books of the instance at `pointer`.
    pub(super) fn book(&mut self, pointer: Cell, entry: impl FnOnce(&mut Equation)) {
        if let Some(books) = &mut self.books
            && let Some(equation) =
                self.scene.instance(pointer).and_then(|it| books.get_mut(it.index()))
        {
            entry(equation);
        }
    }

    /// Enters what each slot holds at the end, and what the program did to each count.
    pub(super) fn close_books(&mut self) {
        let made = self.scene.made.clone();
        let mut slots: Vec<_> =
            self.globals.iter().filter(|it| !it.is_weak).map(|it| (it.slot, it.address)).collect();
        for &UsedSlot { slot, .. } in self.conventions.slots.iter().filter(|it| !it.is_weak) {
            if let Slot::Field(offset) = slot {
                slots.extend(
                    made.iter()
                        .map(|&id| (slot, self.scene.machine.start_of(id).offset(offset.into()))),
                );
            }
        }
        for (slot, address) in slots {
            let content = self.scene.machine.pointer_at(address).unwrap_or(NULL);
            self.book(content, |equation| equation.add_slot(slot, -1));
        }
        // A block that has escaped still owns its captures, which is none of the world's doing.
        for block in self.scene.machine.block_copies().to_vec() {
            for captured in self.scene.machine.strong_fields(block) {
                self.book(self.scene.machine.start_of(captured), |equation| equation.balance -= 1);
            }
        }
        for id in made {
            let net = self.scene.machine.count(id) as i64 - i64::from(SURVEY_RESERVE);
            self.book(self.scene.machine.start_of(id), |equation| equation.balance += net);
        }
    }
}
