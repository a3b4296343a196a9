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
use crate::lower::{Contract, Duties, Usage};
use crate::machine::Frame;
use crate::memory::{ByteSet, Exclusion, Link};
use crate::{
    Cell, ClaimSite, Disguise, Fault, Machine, Object, ObjectId, ObjectKind, OriginId, Role, Stop,
    Taint,
};

pub(crate) struct Scope<'p> {
    /// The machine's clock as it opened.
    pub(crate) serial: u64,
    /// The machine's [bars](Machine::bars) before it opened.
    pub(crate) outer_bars: [u64; 2],
    pub(crate) contract: &'p Contract,
    pub(crate) memory: MemoryEffects,
    /// Where its tags begin among the machine's.
    pub(crate) tags_at: usize,
    /// For a `tail` call, the birth times of the caller's stack objects.
    pub(crate) callers_stack: Range<u64>,
    /// For a call with scoped alias metadata, the caller's depth and the lists.
    pub(crate) alias_lists: Option<(usize, AliasLists)>,
    /// What the call has written, of the objects where that decides what it may read.
    written: Option<Box<rustc_hash::FxHashMap<ObjectId, ByteSet>>>,
}

impl Scope<'_> {
    pub(crate) fn written(&mut self, object: ObjectId) -> &mut ByteSet {
        self.written.get_or_insert_default().entry(object).or_default()
    }

    /// Makes poison of what a read finds that the call has not written itself.
    pub(crate) fn hide_unwritten(&self, place: &mut Place, claim: ClaimSite) {
        let nothing = ByteSet::default();
        let written =
            self.written.as_ref().and_then(|it| it.get(&place.object)).unwrap_or(&nothing);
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
    captures: Captures,
    /// For `noalias`.
    pub(crate) exclusion: Option<Exclusion>,
    /// For `initializes`, `dead_on_unwind` and `dead_on_return`.
    pub(crate) writes: Option<Box<Writes>>,
}

/// The bytes that were written through a parameter.
#[derive(Default)]
pub(crate) struct Writes {
    pub(crate) stored: ByteSet,
    /// Also those that `writable` stores back.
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
        // Only the site knows the pointers among variable arguments.
        let (args_at, pointers) =
            (frame.args_at as usize, frame.contracts().next().map_or(&[][..], |it| &it.pointers));
        if let Some(site) = frame.site {
            let depth = self.frames.len() - 2;
            let caller = &self.frames[depth];
            let guards_stack = site.is_tail && frame.stack_at > caller.stack_at;
            if site.contract.duties.contains(Duties::SCOPE)
                || guards_stack
                || site.alias_lists.is_some()
            {
                let callers_stack = if guards_stack { caller.serial..frame.serial } else { 0..0 };
                let minds_all = guards_stack || site.alias_lists.is_some();
                let scope = self.open_scope(
                    args_at,
                    pointers,
                    &site.contract,
                    site.contract.memory,
                    minds_all,
                );
                (scope.callers_stack, scope.alias_lists) =
                    (callers_stack, site.alias_lists.map(|lists| (depth, lists)));
            }
            // A callee cannot know its call sites, so in a target its promises do not cover their stores.
            if !self.role.is_source() {
                self.store_back_writable(frame, &site.contract)?;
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
            self.open_scope(args_at, pointers, contract, contract.memory | widening, false);
        }
        let is_source = self.role.is_source();
        let mut due = frame.contracts().filter(|contract| is_source || contract.inst.is_none());
        due.try_for_each(|contract| self.store_back_writable(frame, contract))
    }

    /// The arguments begin at `args_at`, and `pointers` says which of their cells are pointers.
    pub(crate) fn open_scope(
        &mut self,
        args_at: usize,
        pointers: &[u32],
        contract: &'p Contract,
        memory: MemoryEffects,
        minds_all: bool,
    ) -> &mut Scope<'p> {
        let tags_at = self.tags.len();
        for slot in &contract.params {
            if slot.duties.contains(Duties::TAG) {
                self.tag(
                    contract,
                    slot.position,
                    slot.attrs,
                    slot.usage,
                    args_at + slot.cells.start as usize,
                );
            }
        }
        let (on_arguments, on_other) =
            (memory.get(MemoryLocation::Argument), memory.get(MemoryLocation::Other));
        if contract.tells_arguments_apart() {
            let is_tagged = |cell| {
                contract
                    .params
                    .iter()
                    .any(|slot| slot.duties.contains(Duties::TAG) && slot.cells.start == cell)
            };
            for &cell in pointers.iter().filter(|&&cell| !is_tagged(cell)) {
                self.tag(
                    contract,
                    AttrPosition::Function,
                    AttrSetId::EMPTY,
                    Usage::ANY,
                    args_at + cell as usize,
                );
            }
        }
        self.routes.forget();
        self.clock += 1;
        self.context = self.clock;
        let outer_bars = self.bars;
        let hides_unwritten = on_arguments == ModRef::WRITE || on_other == ModRef::WRITE;
        match minds_all || hides_unwritten {
            true => self.raise_bars(ModRef::empty(), ModRef::empty(), tags_at),
            false => self.raise_bars(on_arguments, on_other, tags_at),
        }
        push_in_place(&mut self.scopes, || Scope {
            outer_bars,
            serial: self.clock,
            contract,
            memory,
            tags_at,
            callers_stack: 0..0,
            alias_lists: None,
            written: None,
        })
    }

    /// Withdraws the clearance of each access that the scope which is opening may forbid or must
    /// record. Its tags begin at `tags_at`, and it does not mind the accesses `on_arguments` and
    /// `on_other`.
    #[inline(always)]
    fn raise_bars(&mut self, on_arguments: ModRef, mut on_other: ModRef, tags_at: usize) {
        let (tags, context, bars) = (&self.tags[tags_at..], self.context, self.bars);
        let watches = |tag: &Tag| tag.exclusion.is_some() || tag.access == ModRef::WRITE;
        let has_watcher = tags.iter().any(watches);
        for tag in tags {
            let origin = &mut self.memory.origins[tag.origin];
            let is_minded = tag.writes.is_some()
                || has_watcher && tags.iter().any(|it| it.object == tag.object && watches(it));
            let free = if is_minded { ModRef::empty() } else { tag.access & on_arguments };
            let renewed = |index: usize, kind, needed| {
                let stays = free.contains(kind)
                    && origin.rights.contains(needed)
                    && origin.cleared[index] >= bars[index];
                if stays { context } else { 0 }
            };
            origin.cleared = [
                renewed(0, ModRef::READ, CaptureParts::READ_PROVENANCE),
                renewed(1, ModRef::WRITE, CaptureParts::PROVENANCE),
            ];
        }
        if has_watcher {
            on_other = ModRef::empty();
        }
        let bar = |index: usize, kind| if on_other.contains(kind) { bars[index] } else { context };
        self.bars = [bar(0, ModRef::READ), bar(1, ModRef::WRITE)];
    }

    /// Gives the argument in the cell `index` a new origin.
    #[inline(always)]
    fn tag(
        &mut self,
        contract: &Contract,
        position: AttrPosition,
        attrs: AttrSetId,
        usage: Usage,
        index: usize,
    ) {
        let (attrs, pointer) = (&self.module.cx[attrs], self.args[index].reread());
        // A whole program has nothing at address zero.
        let is_nowhere = !pointer.is_known() || pointer.bits == 0 && self.role == Role::Standalone;
        if pointer.is_poison() || pointer.origin == OriginId::NONE && is_nowhere {
            return;
        }
        let claim = contract.claim(position, AttrKind::Captures);
        let link = Link::Live(self.tags.len() as u32);
        let origin = self.memory.derive(pointer.origin, link, usage.captures.other, claim);
        self.args[index].origin = origin;
        self.note_restriction(origin);
        let tag = push_in_place(&mut self.tags, || Tag {
            origin,
            object: self.memory.object_of(origin),
            address: pointer.bits,
            position,
            attrs,
            access: usage.access,
            captures: usage.captures,
            exclusion: usage.is_exclusive.then(Exclusion::default),
            writes: usage.follows_bytes.then(Box::default),
        });
        // A disguised pointer must behave as if its false address were true.
        match self.choices.disguise.filter(|&(disguised, _)| disguised == claim) {
            Some((_, Disguise::Above | Disguise::Below)) => {
                tag.exclusion = Some(Exclusion::default())
            }
            Some((_, Disguise::Odd | Disguise::Null)) => tag.access = ModRef::empty(),
            None => {}
        }
    }

    /// A source must not escape a restriction by way of an integer.
    #[inline]
    pub(crate) fn note_restriction(&mut self, origin: OriginId) {
        if self.role.is_source() {
            let object = self.memory.object_of(origin);
            self.memory.objects[object].is_tagged = true;
        }
    }

    /// `writable` acts as a store, on entry, of the bytes that are known to be dereferenceable.
    #[inline]
    fn store_back_writable(&mut self, frame: &Frame<'p>, contract: &Contract) -> Result<(), Stop> {
        if !contract.duties.contains(Duties::WRITABLE) {
            return Ok(());
        }
        let cx = &self.module.cx;
        for slot in contract.params.iter().filter(|slot| slot.duties.contains(Duties::WRITABLE)) {
            let pointer = self.args[(frame.args_at + slot.cells.start) as usize];
            let extents = frame
                .contracts()
                .flat_map(|contract| &contract.params)
                .filter(|own| own.position == slot.position)
                .flat_map(|own| self.extents(&cx[own.attrs]));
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

/// Makes room before it makes the item. `push` would make it on the stack, and the host stalls on
/// a wide copy of what was just written in narrow pieces.
#[inline(always)]
fn push_in_place<T>(items: &mut Vec<T>, make: impl FnOnce() -> T) -> &mut T {
    items.extend(std::iter::once_with(make));
    items.last_mut().expect("it was just pushed")
}
