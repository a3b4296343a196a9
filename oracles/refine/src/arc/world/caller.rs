//! The world as the caller of the function under test.

use irvet_interp::{Cell, Cells, Stop};
use irvet_ir::{AttrKind, AttrPosition, GlobalId, Module};
use smallvec::SmallVec;

use super::{GlobalSlot, World};
use crate::arc::conventions::{Fact, ParamUse, Party, Slot, UsedSlot};
use crate::arc::log::{Act, Instance};
use crate::arc::scene::NULL;

impl World<'_, '_> {
    /// Chooses the arguments of `entry`, a function of the source, and fills the globals.
    pub(in crate::arc) fn prepare(
        &mut self,
        source: &Module,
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

    /// Takes the result of `entry` and what it has left in unretained slots of its parameters.
    pub(in crate::arc) fn receive(&mut self, entry: GlobalId, result: &[Cell]) -> Result<(), Stop> {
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
        if self.conventions.slots.contains(&UsedSlot { slot: Slot::Field(0), is_weak: false }) {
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
    pub(in crate::arc) fn leave(&mut self) -> Result<Vec<(Instance, u64)>, Stop> {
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
}
