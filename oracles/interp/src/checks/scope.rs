//! Scopes: the state that a call's attributes need while the call lasts.
//!
//! A site and its callee each open one if their attributes restrict memory or speak of pointers
//! based on an argument. Each such argument gets a tag, which its new origin refers to.

use std::ops::Range;

use irvet_ir::attr::{CaptureParts, Captures, MemoryEffects, MemoryLocation, ModRef};
use irvet_ir::{AttrKind, AttrPosition, AttrSet, AttrSetId};
use smallvec::SmallVec;

use super::access::{Place, Request};
use super::alias::AliasLists;
use crate::exec::call::Exit;
use crate::lower::{Contract, Duties};
use crate::machine::Frame;
use crate::memory::{ByteSet, Exclusion, Link};
use crate::{
    Cell, ClaimSite, Disguise, Fault, Machine, Object, ObjectId, ObjectKind, OriginId, Role, Stop,
    Taint,
};

pub(crate) struct Scope<'p> {
    /// The machine's clock as it opened.
    pub(crate) serial: u64,
    pub(crate) contract: &'p Contract,
    pub(crate) memory: MemoryEffects,
    /// Where its tags begin among the machine's.
    pub(crate) tags_at: usize,
    /// For a `tail` call, the birth times of the caller's stack objects.
    pub(crate) callers_stack: Range<u64>,
    /// For a call with scoped alias metadata, the caller's depth and the lists.
    pub(crate) alias_lists: Option<(usize, AliasLists)>,
    /// What the call has written, of the objects where that decides what it may read.
    written: rustc_hash::FxHashMap<ObjectId, ByteSet>,
}

impl Scope<'_> {
    pub(crate) fn written(&mut self, object: ObjectId) -> &mut ByteSet {
        self.written.entry(object).or_default()
    }

    /// Makes poison of what a read finds that the call has not written itself.
    pub(crate) fn hide_unwritten(&self, place: &mut Place, claim: ClaimSite) {
        let nothing = ByteSet::default();
        let written = self.written.get(&place.object).unwrap_or(&nothing);
        place.hidden.extend(written.missing(&place.range).map(|offset| (offset, claim)));
    }
}

pub(crate) struct Tag<'p> {
    pub(crate) origin: OriginId,
    pub(crate) object: ObjectId,
    /// The address that was passed.
    address: u64,
    pub(crate) position: AttrPosition,
    pub(crate) attrs: &'p AttrSet,
    pub(crate) access: ModRef,
    /// For `noalias`.
    pub(crate) exclusion: Option<Exclusion>,
    /// Whether `stored` and `touched` are needed.
    pub(crate) follows_bytes: bool,
    /// The bytes that were written through the pointer.
    pub(crate) stored: ByteSet,
    /// The same, with those that `writable` stores back.
    pub(crate) touched: ByteSet,
}

impl Tag<'_> {
    /// The offsets into `object` that `initializes` covers.
    pub(crate) fn initialized_ranges(
        &self,
        object: &Object,
    ) -> impl Iterator<Item = Range<u64>> + use<'_> {
        let (start, size) =
            (i128::from(self.address.wrapping_sub(object.base) as i64), object.size);
        let offset = move |bound: i64| (start + i128::from(bound)).clamp(0, size.into()) as u64;
        self.attrs.initializes().iter().map(move |range| offset(range.start)..offset(range.end))
    }
}

impl<'p> Machine<'p> {
    #[inline]
    pub(crate) fn open_scopes(&mut self, frame: &Frame<'p>, is_external: bool) -> Result<(), Stop> {
        if let Some(site) = frame.site {
            let depth = self.frames.len() - 2;
            let caller = &self.frames[depth];
            let guards_stack = site.is_tail && frame.stack_at > caller.stack_at;
            if site.contract.duties.contains(Duties::SCOPE)
                || guards_stack
                || site.alias_lists.is_some()
            {
                let callers_stack = if guards_stack { caller.serial..frame.serial } else { 0..0 };
                let scope = self.open_scope(frame, &site.contract, site.contract.memory);
                (scope.callers_stack, scope.alias_lists) =
                    (callers_stack, site.alias_lists.map(|lists| (depth, lists)));
            }
        }
        if let Some(contract) =
            frame.contract.filter(|contract| contract.duties.contains(Duties::SCOPE))
        {
            // LangRef, "Function Attributes": operand bundles widen what a callee declares.
            let bundled = frame
                .site
                .filter(|_| is_external)
                .and_then(|site| self.module.call_site(self.site_inst(site)));
            let widening = bundled.map_or(MemoryEffects::NONE, |site| site.bundle_memory());
            self.open_scope(frame, contract, contract.memory | widening);
        }
        match frame.contracts().any(|contract| contract.duties.contains(Duties::EXTENT)) {
            true => self.store_back_writable(frame),
            false => Ok(()),
        }
    }

    fn open_scope(
        &mut self,
        frame: &Frame<'p>,
        contract: &'p Contract,
        memory: MemoryEffects,
    ) -> &mut Scope<'p> {
        let (tags_at, args_at) = (self.tags.len(), frame.args_at as usize);
        let mut tagged = SmallVec::<[u32; 8]>::new();
        for slot in contract.params.iter().filter(|slot| slot.duties.contains(Duties::TAG)) {
            self.tag(contract, slot.position, slot.attrs, args_at + slot.cells.start as usize);
            tagged.push(slot.cells.start);
        }
        if contract.tells_arguments_apart() {
            // Only the site knows the pointers among variable arguments.
            let pointers = frame.site.map_or(&contract.pointers, |site| &site.contract.pointers);
            for &cell in pointers.iter().filter(|cell| !tagged.contains(cell)) {
                self.tag(
                    contract,
                    AttrPosition::Function,
                    AttrSetId::EMPTY,
                    args_at + cell as usize,
                );
            }
        }
        self.clock += 1;
        self.context = self.clock;
        self.scopes.push_mut(Scope {
            serial: self.clock,
            contract,
            memory,
            tags_at,
            callers_stack: 0..0,
            alias_lists: None,
            written: Default::default(),
        })
    }

    /// Gives the argument in the cell `index` a new origin.
    fn tag(&mut self, contract: &Contract, position: AttrPosition, attrs: AttrSetId, index: usize) {
        let (attrs, pointer) = (&self.module.cx[attrs], self.args[index]);
        if pointer.is_poison() || pointer.origin == OriginId::NONE && !pointer.is_known() {
            return;
        }
        let claim = contract.claim(position, AttrKind::Captures);
        let link = Link::Live(self.tags.len() as u32);
        let origin = self.memory.derive(pointer.origin, link, attrs.captures().other, claim);
        self.args[index].origin = origin;
        let mut tag = Tag {
            origin,
            object: self.memory.object_of(origin),
            address: pointer.bits,
            position,
            attrs,
            access: attrs.pointer_access(),
            exclusion: attrs.has(AttrKind::NoAlias).then(Exclusion::default),
            follows_bytes: [AttrKind::Initializes, AttrKind::DeadOnUnwind, AttrKind::DeadOnReturn]
                .iter()
                .any(|&kind| attrs.has(kind)),
            stored: ByteSet::default(),
            touched: ByteSet::default(),
        };
        // A disguised pointer must behave as if its false address were true.
        match self.choices.disguise.filter(|&(disguised, _)| disguised == claim) {
            Some((_, Disguise::Above | Disguise::Below)) => {
                tag.exclusion = Some(Exclusion::default())
            }
            Some((_, Disguise::Odd | Disguise::Null)) => tag.access = ModRef::empty(),
            None => {}
        }
        self.tags.push(tag);
    }

    /// `writable` acts as a store, on entry, of the bytes that are known to be dereferenceable.
    fn store_back_writable(&mut self, frame: &Frame<'p>) -> Result<(), Stop> {
        let cx = &self.module.cx;
        let slots = || {
            frame
                .contracts()
                .flat_map(|contract| contract.params.iter().map(move |slot| (contract, slot)))
        };
        for (contract, slot) in slots().filter(|(_, slot)| cx[slot.attrs].has(AttrKind::Writable)) {
            let pointer = self.args[(frame.args_at + slot.cells.start) as usize];
            let extents = slots()
                .filter(|(_, own)| own.position == slot.position)
                .flat_map(|(_, own)| self.extents(&cx[own.attrs]));
            let len = extents
                .map(|(_, len)| len)
                .max()
                .filter(|_| pointer.is_known() && pointer.bits != 0);
            let Some(len) = len else { continue };
            let request = Request { is_nominal: true, ..Request::new(ModRef::WRITE, len) };
            self.authorize(pointer, request).map_err(|stop| match stop {
                Stop::Undefined(fault) => Fault {
                    object: fault.object,
                    range: fault.range,
                    ..Fault::broken(contract.claim(slot.position, AttrKind::Writable))
                }
                .into(),
                stop => stop,
            })?;
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn close_scopes(&mut self, frame: &Frame<'p>, exit: Exit) -> Result<(), Stop> {
        while self.scopes.len() > frame.scopes_at as usize {
            self.close_scope(exit)?;
        }
        let mut contracts = frame.contracts();
        if let Some(contract) = contracts
            .rfind(|contract| exit == Exit::Return && contract.result.duties.contains(Duties::TAG))
        {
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
        while self.tags.len() > tags_at {
            let tag = self.tags.pop().expect("the scope has a tag");
            let captures = tag.attrs.captures();
            if exit == Exit::Return && captures.ret != captures.other {
                self.retag_result(tag.origin, captures);
            }
            let origin = &mut self.memory.origins[tag.origin];
            (origin.link, origin.cleared) = (Link::Ended, [0; 2]);
            if tag.follows_bytes {
                self.spoil_bytes(contract, &tag, exit)?;
            }
        }
        self.scopes.pop();
        self.context = self.scopes.last().map_or(1, |scope| scope.serial);
        Ok(())
    }

    /// Lets each returned copy of an argument keep what `captures(ret: ...)` allows.
    fn retag_result(&mut self, tagged: OriginId, captures: Captures) {
        let allowed =
            if self.role.is_source() { captures.ret } else { captures.ret | captures.other };
        for index in 0..self.result.len() {
            let mut origin = self.result[index].origin;
            if self.memory.settle(origin).0 != tagged {
                continue;
            }
            let steps = self.memory.lineage(origin).take_while(|&(id, _)| id != tagged);
            let mut steps: SmallVec<[_; 2]> =
                steps.map(|(_, step)| (step.keeps, step.claim)).collect();
            steps.push((allowed, self.memory.origins[tagged].claim));
            origin = self.memory.origins[tagged].parent;
            for (keeps, claim) in steps.into_iter().rev() {
                if let Some(claim) = claim.filter(|_| !keeps.contains(self.memory.settle(origin).1))
                {
                    origin = self.memory.derive(origin, Link::Ended, keeps, claim);
                }
            }
            self.result[index].origin = origin;
        }
    }

    /// Applies `initializes`, `dead_on_unwind` and `dead_on_return` as a call ends.
    fn spoil_bytes(&mut self, contract: &Contract, tag: &Tag, exit: Exit) -> Result<(), Stop> {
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
                tag.initialized_ranges(object).flat_map(|range| tag.stored.missing(&range));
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
            spoiled.extend(tag.touched.iter().filter(is_covered).map(|offset| (offset, kind)));
        }
        if object.is_live() && !object.is_constant && tag.object != ObjectId::NONE {
            for (offset, kind) in spoiled {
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
