//! Scopes: the state that a call's attributes need while the call lasts.
//!
//! A site and its callee each open one if their attributes restrict memory or speak of pointers
//! based on an argument. Each such argument gets a tag, which its new origin refers to.

use std::ops::Range;

use irvet_ir::attr::{CaptureParts, Captures, MemoryEffects, MemoryLocation, ModRef};
use irvet_ir::{AttrKind, AttrPosition, AttrSet, AttrSetId};

use super::access::{Place, Request};
use super::alias::AliasLists;
use crate::lower::{Contract, Duties, Usage};
use crate::machine::Frame;
use crate::memory::{ByteSet, Exclusion, Link};
use crate::{ClaimSite, Disguise, Fault, Machine, Object, ObjectId, OriginId, Role, Stop};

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
    pub(super) address: u64,
    pub(crate) position: AttrPosition,
    pub(crate) attrs: &'p AttrSet,
    pub(crate) access: ModRef,
    pub(super) captures: Captures,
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
    /// Whether a read of `object` through it finds only what the call has written. A bare address
    /// may lead to any object.
    pub(crate) fn hides_unwritten(&self, object: ObjectId) -> bool {
        self.access == ModRef::WRITE && [object, ObjectId::NONE].contains(&self.object)
    }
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
            let minds = |it: &Tag| {
                it.hides_unwritten(tag.object) || it.object == tag.object && it.exclusion.is_some()
            };
            let is_minded = tag.writes.is_some() || has_watcher && tags.iter().any(minds);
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
                    span: fault.span,
                    ..Fault::broken(contract.claim(slot.position, AttrKind::Writable))
                }
                .into(),
                stop => stop,
            })?;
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
