//! The caller of the function under test, and the functions that it only declares.
//!
//! Every choice comes from the seed and from what the world itself holds, never from a count or a
//! death, so a source and a target that make the same calls get the same answers. Most faults
//! need an object's last reference to go at the wrong moment, so the world lets go often.

use std::hash::BuildHasher;

use fastrand::Rng;
use irvet_interp::{Cell, Cells, ExternalCall, ObjectId, ObjectKind, Stop};
use irvet_ir::attr::{MemoryLocation, ModRef};
use irvet_ir::{AttrKind, AttrPosition, GlobalId, Op, TypeId};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::conventions::{Conventions, Equation, Fact, ParamUse, Party, Slot};
use super::log::{Act, Instance};
use super::scene::{Event, INSTANCE_SIZE, NULL, Occasion, Scene, Seen};

/// The references that keep a surveyed instance from dying.
pub(super) const SURVEY_RESERVE: u32 = 1 << 20;

/// What the source's declaration and conventions allow one call of the world to do.
#[derive(Clone, Debug)]
pub(super) struct Terms {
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
    pub(super) fn of(scene: &Scene, call: &ExternalCall) -> Option<Self> {
        let (module, at) = (scene.machine.program.module, call.site?);
        let has = |position, kind| call.attrs(position).any(|set| set.has(kind));
        let writes = |set: &irvet_ir::AttrSet| {
            set.memory().get(MemoryLocation::Other).contains(ModRef::WRITE)
        };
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
    /// `address_of` finds a global of the source in the module that runs.
    pub(super) fn new(
        scene: Scene<'a, 'p>,
        conventions: &'a Conventions,
        (seed, is_survey): (u64, bool),
        address_of: impl Fn(GlobalId) -> Option<(GlobalId, bool)>,
    ) -> Result<Self, Stop> {
        let mut rng = Rng::with_seed(seed);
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
        for &(slot, is_weak) in &conventions.slots {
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

    /// In a survey, enters something in the books of the instance at `pointer`.
    fn book(&mut self, pointer: Cell, entry: impl FnOnce(&mut Equation)) {
        if let Some(books) = &mut self.books
            && let Some(equation) =
                self.scene.instance(pointer).and_then(|it| books.get_mut(it.index()))
        {
            entry(equation);
        }
    }

    /// A new instance at +1, with `levels` of fields below it.
    fn create(&mut self, rng: &mut Rng, levels: u8) -> Result<Cell, Stop> {
        let pointer = self.scene.make()?;
        let id = self.scene.machine.object_of(pointer);
        if let Some(books) = &mut self.books {
            books.push(Equation::default());
            self.scene.machine.retain(id, SURVEY_RESERVE - 1)?;
        }
        for &(slot, is_weak) in &self.conventions.slots {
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

    /// Chooses the arguments of `entry`, a function of the source, and fills the globals.
    pub(super) fn prepare(
        &mut self,
        source: &irvet_ir::Module,
        entry: GlobalId,
    ) -> Result<Cells, Stop> {
        let (function, mut args) = (source.function(entry), Cells::new());
        for (index, &ty) in (0..).zip(&source.cx.signature(function.ty).params) {
            let mut rng = self.fork();
            if !source.cx[ty].is_ptr() {
                args.extend(self.plain_value(&mut rng, ty)?);
                self.params.push(None);
                continue;
            }
            let consumes = Fact::Consumes(Party::Function(entry), index);
            let attrs = &source.cx[function.attrs.get(AttrPosition::Param(index))];
            let is_pinned =
                self.conventions.params.get(index as usize) == Some(&ParamUse::Uncounted);
            let arg = if is_pinned || attrs.has(AttrKind::NoAlias) {
                self.create(&mut rng, 2)?
            } else {
                self.supply(&mut rng, !attrs.implies(AttrKind::NonNull, false))?
            };
            self.book(arg, |equation| equation.add(consumes, 1));
            match () {
                () if self.conventions.holds(consumes) && !self.is_survey() => {}
                () if is_pinned => self.pinned.push(arg),
                () => self.held.push(arg),
            }
            args.push(arg);
            self.params.push(self.scene.instance(arg));
        }
        for index in 0..self.globals.len() {
            let GlobalSlot { slot, address, is_weak, is_visible } = self.globals[index];
            if is_visible && self.scene.machine.pointer_at(address).is_none_or(|it| it.bits == 0) {
                let mut rng = self.fork();
                let content = self.supply(&mut rng, true)?;
                self.fill(slot, is_weak, address, content)?;
            }
        }
        Ok(args)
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

    /// Checks that the world may use `values`, and describes them and all that it can reach.
    pub(super) fn observe(&mut self, what: Occasion, values: &[Cell]) -> Result<Event, Stop> {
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
                for &(slot, is_weak) in &self.conventions.slots {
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

    /// Answers a call that can release nothing. It is no event, since it may be deleted or merged.
    pub(super) fn answer_quietly(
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
    pub(super) fn answer(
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

    /// Takes the result of `entry` and what it has left in unretained slots of its parameters.
    pub(super) fn receive(&mut self, entry: GlobalId, result: &[Cell]) -> Result<(), Stop> {
        let is_owned = Fact::ReturnsOwned(Party::Function(entry));
        if let &[result] = result {
            self.book(result, |equation| equation.add(is_owned, -1));
        }
        if self.is_survey() {
            return Ok(());
        }
        if let &[result] = result {
            self.scene.touch(result)?;
            if !self.conventions.holds(is_owned) {
                self.scene.hold_result(result)?;
            }
            self.held.push(result);
        }
        if self.conventions.slots.contains(&(Slot::Field(0), false)) {
            for out in self.pinned.clone() {
                let content = self.scene.machine.pointer_at(out).unwrap_or(NULL);
                self.scene.touch(content)?;
                self.scene.hold(content)?;
                self.held.push(content);
            }
        }
        self.scene.log.push(Act::ReleasePoint);
        Ok(())
    }

    /// Lets go of everything, and gives the counts that remain.
    pub(super) fn leave(&mut self) -> Result<Vec<(Instance, u64)>, Stop> {
        // The pools that the program has left open, and then the world's own.
        self.scene.log.push(Act::PopPools(0));
        self.scene.log.push(Act::PopPools(0));
        self.scene.machine.drain_pools()?;
        if self.is_survey() {
            self.close_books();
        } else {
            (0..self.globals.len()).try_for_each(|index| match self.globals[index].is_visible {
                true => self.clear_global(index),
                false => Ok(()),
            })?;
            for &object in self.held.iter().chain(&self.pinned).chain(&self.unretained) {
                self.scene.drop(object)?;
            }
        }
        let instances: SmallVec<[_; 32]> = self.scene.instances().collect();
        let counts =
            instances.into_iter().map(|(instance, id)| (instance, self.scene.machine.count(id)));
        Ok(counts.filter(|&(_, count)| count > 0).collect())
    }

    /// Enters what each slot holds at the end, and what the program did to each count.
    fn close_books(&mut self) {
        let made = self.scene.made.clone();
        let mut slots: Vec<_> =
            self.globals.iter().filter(|it| !it.is_weak).map(|it| (it.slot, it.address)).collect();
        for &(slot, _) in self.conventions.slots.iter().filter(|(_, is_weak)| !is_weak) {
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
