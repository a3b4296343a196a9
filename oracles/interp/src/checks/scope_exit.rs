//! What a call's attributes demand, and what they do to memory, as its [scopes](super::scope) close.

use std::ops::Range;

use irvet_ir::attr::{CaptureParts, MemoryLocation, ModRef};
use irvet_ir::{AttrKind, AttrPosition};
use smallvec::SmallVec;

use super::scope::{Scope, Tag, Writes};
use crate::exec::call::Exit;
use crate::lower::{Contract, Duties};
use crate::machine::Frame;
use crate::memory::{Exclusion, Link};
use crate::{
    Cell, ClaimSite, Fault, Machine, Object, ObjectId, ObjectKind, OriginId, Role, Stop, Taint,
};

impl<'p> Machine<'p> {
    #[inline]
    pub(crate) fn close_scopes(&mut self, frame: &Frame<'p>, exit: Exit) -> Result<(), Stop> {
        while self.scopes.len() > frame.scopes_at as usize {
            self.close_scope(exit)?;
        }
        let is_exclusive = |contract: &&Contract| contract.result.duties.contains(Duties::TAG);
        let promiser = frame
            .contract
            .filter(is_exclusive)
            .or(frame.site.map(|site| &site.contract).filter(is_exclusive));
        if let Some(contract) = promiser.filter(|_| exit == Exit::Return) {
            self.make_exclusive(frame, contract.claim(AttrPosition::Return, AttrKind::NoAlias))?;
        }
        Ok(())
    }

    fn close_scope(&mut self, exit: Exit) -> Result<(), Stop> {
        let Scope { contract, serial, memory, tags_at, .. } =
            *self.scopes.last().expect("a scope is open");
        if exit == Exit::Return && !memory.get(MemoryLocation::Inaccessible).contains(ModRef::WRITE)
        {
            // An allocation that stays inside the call cannot be observed; one that is returned can.
            let is_new_block = |object: &Object| {
                object.kind == ObjectKind::Heap
                    && object.born >= serial
                    && object.is_live()
                    && object.allocated_at.is_some()
            };
            if self
                .result
                .iter()
                .any(|cell| is_new_block(&self.memory.objects[self.memory.object_of(cell.origin)]))
            {
                let claim = contract.memory_claim(
                    &self.module.cx,
                    MemoryLocation::Inaccessible,
                    ModRef::WRITE,
                );
                return Err(Fault::broken(claim).into());
            }
        }
        for index in (tags_at..self.tags.len()).rev() {
            for cell in (0..self.result.len()).filter(|_| exit == Exit::Return) {
                self.result[cell].origin = self.returned_origin(index, self.result[cell].origin);
            }
            if let Some(writes) = self.tags[index].writes.take() {
                let mut tags = std::mem::take(&mut self.tags);
                let (outer, own) = tags.split_at_mut(index);
                let spoiled = self.spoil_bytes(contract, &own[0], outer, &writes, exit);
                self.tags = tags;
                spoiled?;
            }
        }
        self.drop_scope();
        Ok(())
    }

    /// Ends the innermost scope and its tags, with no check.
    #[inline]
    pub(crate) fn drop_scope(&mut self) {
        let Scope { tags_at, outer_bars, .. } = *self.scopes.last().expect("a scope is open");
        for tag in &self.tags[tags_at..] {
            let origin = &mut self.memory.origins[tag.origin];
            (origin.link, origin.cleared) = (Link::Ended, [0; 2]);
        }
        self.tags.truncate(tags_at);
        self.scopes.truncate(self.scopes.len() - 1);
        self.routes.forget();
        (self.bars, self.context) =
            (outer_bars, self.scopes.last().map_or(1, |scope| scope.serial));
    }

    /// The origin of a returned pointer once the tag `index` ends: a copy of that argument keeps
    /// what `captures(ret: ...)` allows.
    #[inline]
    pub(crate) fn returned_origin(&mut self, index: usize, origin: OriginId) -> OriginId {
        let Tag { origin: tagged, captures, .. } = self.tags[index];
        // A result that is not restricted is faster to use through the origin that was passed.
        let is_unrestricted = self.role == Role::Standalone && captures.other.is_all();
        if captures.ret == captures.other && !is_unrestricted
            || self.memory.settle(origin).0 != tagged
        {
            return origin;
        }
        let allowed =
            if self.role.is_source() { captures.ret } else { captures.ret | captures.other };
        let mut returned = self.memory.origins[tagged].parent;
        if origin == tagged && allowed.is_all() {
            return returned;
        }
        let steps = self.memory.lineage(origin).take_while(|&(id, _)| id != tagged);
        let mut steps: SmallVec<[_; 2]> = steps.map(|(_, step)| (step.keeps, step.claim)).collect();
        steps.push((allowed, self.memory.origins[tagged].claim));
        for (keeps, claim) in steps.into_iter().rev() {
            if let Some(claim) = claim.filter(|_| !keeps.contains(self.memory.settle(returned).1)) {
                returned = self.memory.derive(returned, Link::Ended, keeps, claim);
            }
        }
        returned
    }

    /// The undef that `initializes` leaves is written through each parameter that `origin` is based on.
    fn note_initialized(&self, tags: &mut [Tag], origin: OriginId, offset: u64) {
        for (_, step) in self.memory.lineage(origin) {
            if let Link::Live(tag) = step.link
                && let Some(writes) = tags.get_mut(tag as usize).and_then(|tag| tag.writes.as_mut())
            {
                writes.stored.insert(&(offset..offset + 1));
                writes.touched.insert(&(offset..offset + 1));
            }
        }
    }

    /// Applies `initializes`, `dead_on_unwind` and `dead_on_return` as a call ends. `tags` are those
    /// before `tag`.
    fn spoil_bytes(
        &mut self,
        contract: &Contract,
        tag: &Tag,
        tags: &mut [Tag],
        writes: &Writes,
        exit: Exit,
    ) -> Result<(), Stop> {
        let claim = |kind| contract.claim(tag.position, kind);
        let object = &self.memory.objects[tag.object];
        let mut spoiled: Vec<(u64, AttrKind)> = Vec::new();
        if exit == Exit::Return {
            let covered = |range: Range<u64>| range.end - range.start;
            let stated: u64 = tag
                .attrs
                .initializes()
                .iter()
                .map(|range| range.end.abs_diff(range.start))
                .fold(0, u64::saturating_add);
            let unwritten =
                tag.initialized_ranges(object).flat_map(|range| writes.stored.missing(&range));
            spoiled.extend(unwritten.map(|offset| (offset, AttrKind::Initializes)));
            let is_possible = tag.initialized_ranges(object).map(covered).sum::<u64>() == stated
                && !(object.is_constant && stated > 0);
            if self.role.is_source() && !is_possible {
                return Err(Fault::broken(claim(AttrKind::Initializes)).on(tag.object).into());
            }
        }
        let dead = [AttrKind::DeadOnReturn, AttrKind::DeadOnUnwind];
        if let Some(&kind) = dead[..if exit == Exit::Unwind { 2 } else { 1 }]
            .iter()
            .find(|&&kind| tag.attrs.has(kind))
        {
            // Later dialects may limit `dead_on_return` to a number of bytes.
            let start = tag.address.wrapping_sub(object.base);
            let is_covered = |offset: &u64| match tag.attrs.arg(kind) {
                Some(&irvet_ir::AttrArg::Int(len)) => offset.wrapping_sub(start) < len,
                _ => true,
            };
            spoiled.extend(writes.touched.iter().filter(is_covered).map(|offset| (offset, kind)));
        }
        if object.is_live() && !object.is_constant && tag.object != ObjectId::NONE {
            for (offset, kind) in spoiled {
                if kind == AttrKind::Initializes {
                    self.note_initialized(tags, tag.origin, offset);
                }
                let byte = if kind == AttrKind::Initializes {
                    Cell::undef(8)
                } else {
                    Cell::poison(Taint::POISON)
                };
                let byte = Cell { taint: self.blame(byte.taint, Some(claim(kind))), ..byte };
                self.prepare_write(tag.object);
                self.memory.objects[tag.object]
                    .bytes
                    .fill(offset as usize..offset as usize + 1, byte);
            }
        }
        Ok(())
    }

    /// Applies `noalias` to the result of the call in `frame`.
    fn make_exclusive(&mut self, frame: &Frame, claim: ClaimSite) -> Result<(), Stop> {
        let (result, id) = (self.result[0], self.memory.object_of(self.result[0].origin));
        let object = &self.memory.objects[id];
        let is_new = object.born >= frame.serial;
        if self.role.is_source() && !is_new && result.bits != 0 && !result.is_poison() {
            return Err(Fault::broken(claim).on(id).into());
        }
        // Only a body can keep a second pointer to a new object. Following each access to every
        // block that an allocation wrapper returns would slow a whole program down too much.
        let is_trusted = is_new && (frame.code.is_none() || self.role == Role::Standalone);
        if id != ObjectId::NONE && object.is_live() && !is_trusted {
            let origin =
                self.memory.derive(result.origin, Link::Exclusive, CaptureParts::all(), claim);
            self.note_restriction(origin);
            self.memory.revoke_clearance(id);
            let exclusive = &mut self.memory.objects[id].watch().exclusive;
            // A pool hands the same bytes out again, so only a new object keeps earlier promises.
            exclusive.retain(|_| is_new);
            exclusive.push((origin, Exclusion::default()));
            self.result[0].origin = origin;
        }
        Ok(())
    }
}
