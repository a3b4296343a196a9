//! The caller of the function under test, and the functions that it only declares.
//!
//! Every choice comes from the seed and from what the world itself holds, never from a count or a
//! death, so a source and a target that make the same calls get the same answers. Most faults
//! need an object's last reference to go at the wrong moment, so the world lets go often.

mod books;
mod callee;
mod caller;
mod observe;

pub(super) use callee::Terms;
use fastrand::Rng;
use irvet_interp::{Cell, Cells, Stop};
use irvet_ir::{GlobalId, TypeId};
use smallvec::SmallVec;

use super::conventions::{Conventions, Equation, Slot, UsedSlot};
use super::log::Instance;
use super::scene::{NULL, Scene};

/// The references that keep a surveyed instance from dying.
const SURVEY_RESERVE: u32 = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// To learn the [conventions](super::conventions), with instances that never die.
    Survey,
    /// To compare the source and the target.
    Trial,
}

pub(super) struct World<'a, 'p> {
    pub(super) scene: Scene<'a, 'p>,
    conventions: &'a Conventions,
    seed: u64,
    rng: Rng,
    /// Out of four calls, how many let go of what the world holds.
    temper: u8,
    held: SmallVec<[Cell; 8]>,
    /// The parameters that the world keeps alive to the end.
    pinned: SmallVec<[Cell; 4]>,
    /// What unretained slots held at first. Nobody would clear those, so it stays alive too.
    unretained: SmallVec<[Cell; 4]>,
    /// The instance of each parameter.
    pub(super) params: Vec<Option<Instance>>,
    globals: SmallVec<[GlobalSlot; 4]>,
    /// In a survey, the books of each instance.
    pub(super) books: Option<Vec<Equation>>,
}

#[derive(Clone, Copy)]
struct GlobalSlot {
    slot: Slot,
    address: Cell,
    is_weak: bool,
    is_visible: bool,
}

impl<'a, 'p> World<'a, 'p> {
    /// `address_of` finds a global of the source in the module that runs, and says if it is visible.
    pub(super) fn new(
        scene: Scene<'a, 'p>,
        conventions: &'a Conventions,
        seed: u64,
        purpose: Purpose,
        address_of: impl Fn(GlobalId) -> Option<(GlobalId, bool)>,
    ) -> Result<Self, Stop> {
        let (mut rng, is_survey) = (Rng::with_seed(seed), purpose == Purpose::Survey);
        // A survey draws it too, so as to take the path of the run with its seed.
        let temper = [2, 4, 3, 1][rng.usize(..4)];
        let mut world = Self {
            temper: if is_survey { 0 } else { temper },
            books: is_survey.then(Vec::new),
            held: SmallVec::new(),
            pinned: SmallVec::new(),
            unretained: SmallVec::new(),
            params: Vec::new(),
            globals: SmallVec::new(),
            scene,
            conventions,
            seed,
            rng,
        };
        for &UsedSlot { slot, is_weak } in &conventions.slots {
            if let Slot::Global(global, offset) = slot
                && let Some((global, is_visible)) = address_of(global)
            {
                let address = world.scene.machine.global(global)?.offset(offset.into());
                world.globals.push(GlobalSlot { slot, address, is_weak, is_visible });
            }
        }
        Ok(world)
    }

    /// One choice, made from a stream of its own, so that a survey makes the same ones that steer
    /// the program as the run with its seed does.
    fn fork(&mut self) -> Rng {
        self.rng.fork()
    }

    fn is_survey(&self) -> bool {
        self.books.is_some()
    }

    /// A new instance at +1, with `levels` of fields below it.
    fn create(&mut self, rng: &mut Rng, levels: u8) -> Result<Cell, Stop> {
        let pointer = self.scene.make()?;
        let id = self.scene.machine.object_of(pointer);
        if let Some(books) = &mut self.books {
            books.push(Equation::default());
            self.scene.machine.retain(id, SURVEY_RESERVE - 1)?;
        }
        for &UsedSlot { slot, is_weak } in &self.conventions.slots {
            let Slot::Field(offset) = slot else { continue };
            if !is_weak && self.conventions.owns(slot) {
                self.scene.machine.make_field_strong(id, offset.into());
            }
            if levels > 0 && rng.u8(..8) > 0 {
                let deeper = if rng.u8(..4) == 0 { levels - 1 } else { 0 };
                let content = self.create(rng, deeper)?;
                self.fill(slot, is_weak, pointer.offset(offset.into()), content)?;
            }
        }
        self.scene.note_fields(pointer);
        Ok(pointer)
    }

    /// Puts `content`, to which the world has a reference to spare, into an empty slot.
    fn fill(
        &mut self,
        slot: Slot,
        is_weak: bool,
        address: Cell,
        content: Cell,
    ) -> Result<(), Stop> {
        if is_weak {
            self.held.push(content);
            return self.scene.machine.set_weak(address, content);
        }
        self.scene.machine.put_pointer(address, content);
        self.book(content, |equation| equation.add_slot(slot, 1));
        if !self.conventions.owns(slot) {
            self.unretained.push(content);
        }
        Ok(())
    }

    /// An instance at +1: null, new, or one that the world holds already.
    fn supply(&mut self, rng: &mut Rng, may_be_null: bool) -> Result<Cell, Stop> {
        match rng.u8(..16) {
            0 | 1 if may_be_null => Ok(NULL),
            2..=5 if !self.is_survey() && !self.held.is_empty() => {
                let known = self.held[rng.usize(..self.held.len())];
                self.scene.hold(known).map(|()| known)
            }
            _ => self.create(rng, 2),
        }
    }

    /// Small numbers decide most branches. Anything else is zero.
    fn plain_value(&self, rng: &mut Rng, ty: TypeId) -> Result<Cells, Stop> {
        let program = self.scene.machine.program;
        Ok(match program.module.cx[ty].int_bits() {
            _ if ty == TypeId::VOID => Cells::new(),
            Some(bits @ ..=64) => Cells::from_slice(&[Cell::int(
                [0, 1, 0, 1, 2, 3][rng.usize(..if bits == 1 { 2 } else { 6 })],
            )]),
            _ => Cells::from_elem(NULL, program.shape(ty)?.cells),
        })
    }

    fn clear_global(&mut self, index: usize) -> Result<(), Stop> {
        let GlobalSlot { slot, address, is_weak, .. } = self.globals[index];
        match self.scene.machine.pointer_at(address) {
            Some(content) if !is_weak && self.conventions.owns(slot) => {
                self.scene.machine.put_pointer(address, NULL);
                self.scene.drop(content)
            }
            _ => Ok(()),
        }
    }
}
