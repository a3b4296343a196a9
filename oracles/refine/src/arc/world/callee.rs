//! The world as the functions that the module only declares.

use std::hash::BuildHasher;

use fastrand::Rng;
use irvet_interp::{Cell, Cells, ExternalCall, ObjectId, Stop};
use irvet_ir::attr::{MemoryLocation, ModRef};
use irvet_ir::{AttrKind, AttrPosition, AttrSet, Op, TypeId};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::{GlobalSlot, World};
use crate::arc::conventions::{Fact, Party};
use crate::arc::log::Act;
use crate::arc::scene::{INSTANCE_SIZE, NULL, Scene};

/// What the source's declaration and conventions allow one call of the world to do.
#[derive(Clone, Debug)]
pub(in crate::arc) struct Terms {
    party: Party,
    may_throw: bool,
    never_returns: bool,
    may_write_globals: bool,
    may_return_null: bool,
    /// The argument that is marked `returned`.
    returned: Option<usize>,
}

impl Terms {
    /// `None` if the world called itself.
    pub(in crate::arc) fn of(scene: &Scene, call: &ExternalCall) -> Option<Self> {
        let (module, at) = (scene.machine.program.module, call.site?);
        let has = |position, kind| call.attrs(position).any(|set| set.has(kind));
        let writes =
            |set: &AttrSet| set.memory().get(MemoryLocation::Other).contains(ModRef::WRITE);
        let is_returned =
            |&index: &usize| has(AttrPosition::Param(index as u32), AttrKind::Returned);
        Some(Self {
            party: Party::of_call(module, at.function, at.inst),
            may_throw: matches!(at.inst(module).op, Op::Invoke(_))
                && !has(AttrPosition::Function, AttrKind::NoUnwind),
            never_returns: has(AttrPosition::Function, AttrKind::NoReturn),
            may_write_globals: call.attrs(AttrPosition::Function).all(writes),
            may_return_null: !call
                .attrs(AttrPosition::Return)
                .any(|it| it.implies(AttrKind::NonNull, false)),
            returned: (0..call.arg_count).find(is_returned),
        })
    }
}

impl World<'_, '_> {
    /// Answers a call that can release nothing. It is no event, since it may be deleted or merged.
    pub(in crate::arc) fn answer_quietly(
        &mut self,
        call: &ExternalCall,
        args: &[Cell],
        events: usize,
    ) -> Result<(), Stop> {
        args.iter().filter(|arg| arg.is_known()).try_for_each(|&arg| self.scene.touch(arg))?;
        let module = self.scene.machine.program.module;
        let name = call.function.map(|id| module.name(id));
        let is_constant = call
            .attrs(AttrPosition::Function)
            .any(|it| !it.memory().anywhere().contains(ModRef::READ));
        let mut rng = Rng::with_seed(FxBuildHasher.hash_one((
            self.seed,
            name,
            (!is_constant).then_some(events),
        )));
        let returned = Terms::of(&self.scene, call).and_then(|terms| args.get(terms.returned?));
        let result = match returned {
            Some(&arg) => Cells::from_slice(&[arg]),
            None => self.plain_value(&mut rng, call.result)?,
        };
        self.scene.machine.answer(&result)
    }

    /// Plays a function that may do anything that a correct one could.
    pub(in crate::arc) fn answer(
        &mut self,
        terms: &Terms,
        args: &[Cell],
        result: TypeId,
    ) -> Result<(), Stop> {
        let (mut steer, mut rng) = (self.fork(), self.fork());
        let throws = terms.may_throw && (terms.never_returns || steer.u8(..4) == 0);
        if terms.never_returns && !throws {
            return Err(Stop::Abort);
        }
        self.scene.machine.give_up_offer();
        // The world's own pointers are free of the promises made for this call's parameters.
        let own = |arg: &Cell| {
            let id = self.scene.machine.instance_of(*arg).filter(|_| arg.is_known());
            id.map_or(NULL, |id| self.scene.machine.start_of(id))
        };
        let objects: SmallVec<[Cell; 4]> = args.iter().map(own).collect();
        objects.iter().try_for_each(|&object| self.scene.hold(object))?;
        let mut has_released = rng.u8(..4) < self.temper;
        if has_released {
            self.let_go(&mut rng, terms.may_write_globals)?;
        }
        if !self.is_survey() {
            self.meddle(&mut rng, terms, &objects)?;
        }
        for (index, &object) in (0..).zip(&objects) {
            let consumes = Fact::Consumes(terms.party, index);
            self.book(object, |equation| equation.add(consumes, -1));
            if self.conventions.holds(consumes) && !self.is_survey() {
                has_released = true;
                self.scene.drop(object)?;
            }
        }
        let (mut cells, mut is_offered) =
            (Cells::from_slice(&[NULL, Cell::int(steer.u64(..3))]), false);
        if throws {
            // The exception is no instance, and its selector picks a handler.
        } else if let Some(&arg) = terms.returned.and_then(|index| args.get(index)) {
            cells = Cells::from_slice(&[arg]);
        } else if self.scene.machine.program.module.cx[result].is_ptr() {
            let lender = objects.first().filter(|_| !has_released).copied();
            let (pointer, offers) = self.choose_result(&mut steer, terms, lender)?;
            (cells, is_offered) = (Cells::from_slice(&[pointer]), offers);
        } else {
            cells = self.plain_value(&mut steer, result)?;
        }
        objects.iter().try_for_each(|&object| self.scene.drop(object))?;
        self.scene.log.push(Act::ReleasePoint);
        if is_offered {
            self.scene.offer(cells[0])?;
        }
        if throws { self.scene.machine.throw(&cells) } else { self.scene.machine.answer(&cells) }
    }

    /// The result, and whether it is to be handed over.
    fn choose_result(
        &mut self,
        rng: &mut Rng,
        terms: &Terms,
        lender: Option<Cell>,
    ) -> Result<(Cell, bool), Stop> {
        let (is_owned, manner) = (Fact::ReturnsOwned(terms.party), rng.u8(..8));
        if self.is_survey() || self.conventions.holds(is_owned) {
            let result = self.supply(rng, terms.may_return_null)?;
            self.book(result, |equation| equation.add(is_owned, 1));
            return Ok((result, false));
        }
        // A getter returns a field as it is.
        let lender =
            lender.and_then(|it| self.scene.machine.instance_of(it)).filter(|_| manner == 0);
        if let Some(owner) = lender.filter(|id| self.scene.made.contains(id)) {
            return Ok((self.private_field(rng, owner)?, false));
        }
        let result = self.supply(rng, terms.may_return_null)?;
        if manner < 4 {
            self.held.push(result);
        }
        Ok((result, manner >= 4))
    }

    /// The content of a strong field that only the world knows of, and fills on first use.
    fn private_field(&mut self, rng: &mut Rng, owner: ObjectId) -> Result<Cell, Stop> {
        const OFFSET: u64 = INSTANCE_SIZE - 8;
        let start = self.scene.machine.start_of(owner);
        let field = start.offset(OFFSET as i64);
        if let Some(content) = self.scene.machine.pointer_at(field).filter(|it| it.bits != 0) {
            return Ok(content);
        }
        let content = self.create(rng, 1)?;
        self.scene.machine.put_pointer(field, content);
        self.scene.machine.make_field_strong(owner, OFFSET);
        self.scene.note_fields(start);
        Ok(content)
    }

    /// Drops all or some of the world's references, those in strong globals too.
    fn let_go(&mut self, rng: &mut Rng, may_write_globals: bool) -> Result<(), Stop> {
        let is_thorough = rng.u8(..4) > 0;
        for object in std::mem::take(&mut self.held) {
            if is_thorough || rng.bool() {
                self.scene.drop(object)?
            } else {
                self.held.push(object)
            }
        }
        for index in 0..self.globals.len() {
            if may_write_globals && self.globals[index].is_visible && (is_thorough || rng.bool()) {
                self.clear_global(index)?;
            }
        }
        Ok(())
    }

    /// Keeps an argument, autoreleases something, or stores to a weak global.
    fn meddle(&mut self, rng: &mut Rng, terms: &Terms, objects: &[Cell]) -> Result<(), Stop> {
        if let (0, Some(&kept)) = (rng.u8(..8), rng.choice(objects)) {
            self.scene.hold(kept)?;
            self.held.push(kept);
        }
        if self.scene.machine.pool_depth() > 0 && rng.bool() {
            let garbage = self.create(rng, 0)?;
            self.scene.pool(garbage)?;
        }
        for index in 0..self.globals.len() {
            let GlobalSlot { slot, address, is_weak, is_visible } = self.globals[index];
            if is_weak && is_visible && terms.may_write_globals && rng.u8(..3) == 0 {
                let content = self.supply(rng, true)?;
                self.fill(slot, true, address, content)?;
            }
        }
        Ok(())
    }
}
