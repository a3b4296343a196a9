//! Whether a memory access is allowed, and what a read may see.

use std::ops::Range;

use irvet_ir::attr::{CaptureParts, MemoryLocation, ModRef};
use irvet_ir::{AddrSpace, AttrKind};
use smallvec::SmallVec;

use super::route::Route;
use super::scope::{Scope, Tag};
use crate::memory::Link;
use crate::{
    Cell, ClaimSite, Fault, FaultKind, Liveness, Machine, Object, ObjectId, ObjectKind, OriginId,
    Role, Speculation, Stop,
};

#[derive(Clone, Copy)]
pub(crate) struct Request {
    /// A read or a write, not both.
    pub(crate) kind: ModRef,
    pub(crate) len: u64,
    pub(crate) align: u64,
    pub(crate) space: AddrSpace,
    /// Whether it is volatile or atomic.
    pub(crate) is_ordered: bool,
    /// Whether it is a write that leaves the bytes as they were.
    pub(crate) is_nominal: bool,
}

impl Request {
    pub(crate) fn new(kind: ModRef, len: u64) -> Self {
        Self {
            kind,
            len,
            align: 1,
            space: AddrSpace::DEFAULT,
            is_ordered: false,
            is_nominal: false,
        }
    }

    fn is_write(self) -> bool {
        self.kind == ModRef::WRITE
    }
}

/// Bytes to which an access has been granted.
pub(crate) struct Place {
    pub(crate) object: ObjectId,
    pub(crate) range: Range<u64>,
    /// The offsets that read as poison, each with the promise that says so.
    pub(crate) hidden: Vec<(u64, ClaimSite)>,
}

impl Place {
    pub(crate) fn new(object: ObjectId, range: Range<u64>) -> Self {
        Self { object, range, hidden: Vec::new() }
    }

    pub(crate) fn offsets(&self) -> Range<usize> {
        self.range.start as usize..self.range.end as usize
    }
}

/// An access that breaks no rule by itself.
pub(crate) struct Grant {
    pub(crate) place: Place,
    /// Whether it was made through a bare address, which may be based on any pointer.
    is_bare: bool,
    /// The scopes that judge later accesses by this one, each with the tag that the pointer carries.
    witnesses: SmallVec<[(usize, Option<usize>); 2]>,
    /// Whether it could conflict with another access, by some `noalias`.
    pub(crate) is_contested: bool,
    /// `None` if more than `noalias` tags must record it.
    route: Option<Route>,
}

impl<'p> Machine<'p> {
    /// The object that `pointer` may access.
    #[inline]
    pub(crate) fn object_for(&self, pointer: Cell, space: AddrSpace) -> ObjectId {
        match self.memory.object_of(pointer.origin) {
            ObjectId::NONE => {
                let is_reachable = |&id: &ObjectId| match self.memory.objects[id].base {
                    0 if pointer.bits == 0 || self.role.is_source() => self.is_null_valid(space),
                    _ => !self.role.is_source(),
                };
                self.memory.object_at(pointer.bits).filter(is_reachable).unwrap_or(ObjectId::NONE)
            }
            object => object,
        }
    }

    /// Checks an access and records it.
    #[inline]
    pub(crate) fn authorize(&mut self, pointer: Cell, request: Request) -> Result<Place, Stop> {
        let (origin, kind) =
            (&self.memory.origins[pointer.origin], usize::from(request.is_write()));
        let object = &self.memory.objects[origin.object];
        let is_cleared = pointer.is_known()
            && origin.cleared[kind] >= self.bars[kind]
            && object.is_live()
            && (pointer.bits | object.align_bound) & (request.align - 1) == 0;
        match object.span(pointer.bits, request.len).filter(|_| is_cleared) {
            Some(range) => {
                let place = Place::new(origin.object, range);
                self.charge(request.len).map(|()| place)
            }
            None => self.authorize_anew(pointer, request),
        }
    }

    fn authorize_anew(&mut self, pointer: Cell, request: Request) -> Result<Place, Stop> {
        let mut grant = self.judge(pointer, request)?;
        if let Some(claim) = self.speculated(&grant, pointer.bits, request) {
            grant.place.hidden.extend(grant.place.range.clone().map(|offset| (offset, claim)));
            return Ok(grant.place);
        }
        let (id, range) = (grant.place.object, &grant.place.range);
        self.charge(request.len)?;
        let broken = |claim| Stop::from(Fault::broken(claim).on(id).at(pointer.bits, request.len));
        for &(scope, carried) in &grant.witnesses {
            self.record(scope, carried, &grant, request).map_err(broken)?;
        }
        if self.memory.objects[id].watch.is_some() && !grant.is_bare {
            self.record_exclusive(pointer.origin, &grant.place, request.kind).map_err(broken)?;
        }
        if request.is_write() {
            self.prepare_write(id);
        }
        let object = &mut self.memory.objects[id];
        if let Some(footprint) = object.footprint.as_mut().filter(|_| !self.is_paused) {
            footprint.cover(range.clone());
            footprint.align = footprint.align.max(request.align);
            footprint.is_written |= request.is_write();
        }
        let is_routine =
            grant.witnesses.is_empty() && grant.place.hidden.is_empty() && !grant.is_bare;
        if is_routine && object.watch.is_none() && object.footprint.is_none() {
            // An ended origin has its parent's rights, which may shrink unless that is a root.
            let (settled, _) = self.memory.settle(pointer.origin);
            let is_stable = self.memory.origins[settled].link == Link::Root;
            for origin in [settled, if is_stable { pointer.origin } else { settled }] {
                self.memory.origins[origin].cleared[usize::from(request.is_write())] = self.context;
            }
            if is_stable || settled == pointer.origin {
                return Ok(grant.place);
            }
        }
        if self.role == Role::Standalone
            && !grant.is_bare
            && grant.place.hidden.is_empty()
            && let Some(route) = grant.route
        {
            self.routes.remember(pointer.origin, usize::from(request.is_write()), route);
        }
        Ok(grant.place)
    }

    /// The `noalias` on whose account a read is [taken to be speculative](crate::Speculation).
    #[inline]
    fn speculated(&self, grant: &Grant, address: u64, request: Request) -> Option<ClaimSite> {
        let Speculation { claim, is_inside, span } = self.choices.speculation?;
        let is_concerned = |&(index, carried): &(usize, Option<usize>)| {
            let contract = self.scopes[index].contract;
            let is_through = carried.is_some_and(|tag| {
                contract.claim(self.tags[tag].position, AttrKind::NoAlias) == claim
            });
            (contract.function, contract.inst) == (claim.function, claim.inst)
                && is_through == is_inside
        };
        let overlaps = address < span.address + span.size && span.address < address + request.len;
        (!request.is_write()
            && !self.is_paused
            && overlaps
            && grant.witnesses.iter().any(is_concerned))
        .then_some(claim)
    }

    /// Checks an access against all but earlier accesses, and changes nothing.
    pub(crate) fn judge(&self, pointer: Cell, request: Request) -> Result<Grant, Stop> {
        let pointer = self.require_known(pointer, FaultKind::IllDefinedPointer)?;
        let id = self.object_for(pointer, request.space);
        let object = &self.memory.objects[id];
        let stop = |fault: Fault| Stop::from(fault.on(id).at(pointer.bits, request.len));
        let fault = |kind| stop(Fault::new(kind));
        let range = match object.span(pointer.bits, request.len) {
            _ if id == ObjectId::NONE => return Err(fault(FaultKind::NoObject)),
            _ if object.liveness == Liveness::Dead => return Err(fault(FaultKind::DeadObject)),
            None => return Err(fault(FaultKind::OutOfBounds)),
            _ if request.is_write() && !object.is_live() => {
                return Err(fault(FaultKind::DeadObject));
            }
            _ if request.is_write() && object.is_constant => {
                return Err(fault(FaultKind::WriteToConstant));
            }
            _ if !(pointer.bits | object.align_bound).is_multiple_of(request.align) => {
                return Err(fault(FaultKind::Misaligned));
            }
            Some(range) => range,
        };
        let needed = if request.is_write() {
            CaptureParts::PROVENANCE
        } else {
            CaptureParts::READ_PROVENANCE
        };
        let (mut origin, keeps) = self.memory.settle(pointer.origin);
        let is_bare = self.memory.origins[origin].object != id && object.base != 0;
        if !(keeps & self.memory.origins[origin].rights).contains(needed)
            && !is_bare
            && let Some(claim) = self.memory.denier(pointer.origin, needed)
        {
            return Err(stop(Fault::broken(claim)));
        }

        let mut grant = Grant {
            place: Place::new(id, range),
            is_bare: self.memory.origins[origin].object != id,
            witnesses: SmallVec::new(),
            is_contested: false,
            route: Some(Route::new()),
        };
        let mut tags_end = self.tags.len();
        let kind = usize::from(request.is_write());
        let mut bar = self.bars[kind];
        for (index, scope) in self.scopes.iter().enumerate().rev() {
            let node = &self.memory.origins[origin];
            if node.cleared[kind] >= bar || bar == 1 && node.link == Link::Root {
                break;
            }
            bar = scope.outer_bars[kind];
            let carried = match node.link {
                Link::Live(tag) if tag as usize >= scope.tags_at => {
                    origin = self.memory.settle(node.parent).0;
                    Some(tag as usize)
                }
                _ => None,
            };
            let mut is_witness = self
                .judge_effects(scope, carried.is_some(), object, request, &mut grant)
                .map_err(stop)?;
            let mut excludes = false;
            for (tag_index, tag) in self.tags[..tags_end].iter().enumerate().skip(scope.tags_at) {
                if carried == Some(tag_index) {
                    // A tag on a bare address does not know its object, and so cannot follow its bytes.
                    if grant.is_bare
                        && self.role.is_source()
                        && (tag.writes.is_some() || tag.exclusion.is_some())
                    {
                        return Err(Stop::Undecided);
                    }
                    tag.judge(scope, object, request, &mut grant.place)
                        .map_err(|claim| stop(Fault::broken(claim)))?;
                    is_witness |= tag.writes.is_some();
                }
                is_witness |= tag.hides_unwritten(id);
                if tag.object == id {
                    excludes |= tag.exclusion.is_some();
                    if let Some(route) = grant.route.as_mut().filter(|_| tag.exclusion.is_some()) {
                        route.push((tag_index as u32, carried == Some(tag_index)));
                    }
                    grant.is_contested |= tag.exclusion.is_some() && carried != Some(tag_index);
                }
            }
            grant.is_contested |= scope.alias_lists.is_some();
            is_witness |= scope.alias_lists.is_some();
            if is_witness {
                grant.route = None;
            }
            if is_witness || excludes {
                grant.witnesses.push((index, carried));
            }
            tags_end = scope.tags_at;
        }
        Ok(grant)
    }

    /// Applies a scope's `memory(...)` and `tail`. Tells whether the scope must record the access.
    fn judge_effects(
        &self,
        scope: &Scope,
        is_argument: bool,
        object: &Object,
        request: Request,
        grant: &mut Grant,
    ) -> Result<bool, Fault> {
        if object.kind == ObjectKind::Stack && scope.callers_stack.contains(&object.born) {
            return Err(Fault::new(FaultKind::TailCallUsesStack));
        }
        // LLVM counts a new heap block as other memory, though nobody outside could tell.
        let is_own = object.born >= scope.serial
            && (object.kind == ObjectKind::Stack || !self.role.is_source());
        // A source may count only on the constants that LLVM can see to be constant.
        let is_constant = object.is_constant
            && (matches!(object.kind, ObjectKind::Variable(_)) || !self.role.is_source());
        if is_own || is_constant {
            return Ok(false);
        }
        let (on_arguments, on_other) =
            (scope.memory.get(MemoryLocation::Argument), scope.memory.get(MemoryLocation::Other));
        let (location, allowed) = match () {
            () if is_argument => (MemoryLocation::Argument, on_arguments),
            () if grant.is_bare && !self.role.is_source() => {
                (MemoryLocation::Other, on_arguments | on_other)
            }
            () => (MemoryLocation::Other, on_other),
        };
        if !allowed.contains(request.kind) {
            let claim = scope.contract.memory_claim(&self.module.cx, location, request.kind);
            // `memory` is worded by what can be observed, so a target may read in vain.
            if request.is_write() || allowed.is_empty() && self.role.is_source() {
                return Err(Fault::broken(claim));
            }
            scope.hide_unwritten(&mut grant.place, claim);
            return Ok(true);
        }
        Ok(request.is_write() && (on_arguments == ModRef::WRITE || on_other == ModRef::WRITE))
    }

    fn record(
        &mut self,
        index: usize,
        carried: Option<usize>,
        grant: &Grant,
        request: Request,
    ) -> Result<(), ClaimSite> {
        let Place { object, ref range, .. } = grant.place;
        let tags_end = self.scopes.get(index + 1).map_or(self.tags.len(), |next| next.tags_at);
        let scope = &mut self.scopes[index];
        let hides_unwritten = |tag: &Tag| tag.hides_unwritten(object);
        let is_remembered = !scope.memory.get(MemoryLocation::Argument).contains(ModRef::READ)
            || !scope.memory.get(MemoryLocation::Other).contains(ModRef::READ)
            || self.tags[scope.tags_at..tags_end].iter().any(hides_unwritten);
        // A pass may drop a store that changes nothing. So in a source, the outside may not count on
        // what it has called back to have written.
        let is_called_back = || {
            let owner = self.frames.iter().rposition(|frame| frame.scopes_at as usize <= index);
            owner.is_some_and(|at| self.frames[at].code.is_none() && at + 1 < self.frames.len())
        };
        if request.is_write()
            && !request.is_nominal
            && is_remembered
            && !(self.role.is_source() && is_called_back())
        {
            scope.written(object).insert(range);
        }
        for (tag_index, tag) in self.tags[..tags_end].iter_mut().enumerate().skip(scope.tags_at) {
            let is_carried = carried == Some(tag_index);
            if let Some(exclusion) =
                tag.exclusion.as_mut().filter(|_| tag.object == object && !grant.is_bare)
                && !exclusion.admit(is_carried, range, request.kind)
            {
                return Err(scope.contract.claim(tag.position, AttrKind::NoAlias));
            }
            if let Some(writes) = tag.writes.as_mut().filter(|_| is_carried && request.is_write()) {
                writes.touched.insert(range);
                if !request.is_nominal {
                    writes.stored.insert(range);
                }
            }
        }
        match scope.alias_lists {
            Some((depth, lists)) => {
                self.record_alias_scopes(depth, lists, &grant.place, request.kind)
            }
            None => Ok(()),
        }
    }

    /// Holds each `noalias` result to being the only way to its object.
    fn record_exclusive(
        &mut self,
        origin: OriginId,
        place: &Place,
        kind: ModRef,
    ) -> Result<(), ClaimSite> {
        let mut exclusive =
            std::mem::take(&mut self.memory.objects[place.object].watch().exclusive);
        let mut broken = None;
        for (result, exclusion) in &mut exclusive {
            let is_based = self.memory.lineage(origin).any(|(id, _)| id == *result);
            if !exclusion.admit(is_based, &place.range, kind) {
                broken = broken.or(self.memory.origins[*result].claim);
            }
        }
        self.memory.objects[place.object].watch().exclusive = exclusive;
        broken.map_or(Ok(()), Err)
    }
}

impl Tag<'_> {
    /// Applies the attributes of a parameter to an access through a pointer that is based on it.
    fn judge(
        &self,
        scope: &Scope,
        object: &Object,
        request: Request,
        place: &mut Place,
    ) -> Result<(), ClaimSite> {
        let claim = |kind| scope.contract.claim(self.position, kind);
        if !self.access.contains(request.kind) {
            if request.is_write() || self.access.is_empty() {
                return Err(claim(if self.attrs.has(AttrKind::ReadOnly) && request.is_write() {
                    AttrKind::ReadOnly
                } else {
                    AttrKind::ReadNone
                }));
            }
            scope.hide_unwritten(place, claim(AttrKind::WriteOnly));
        }
        if let Some(writes) =
            self.writes.as_ref().filter(|_| !request.is_write() || request.is_ordered)
        {
            for range in self.initialized_ranges(object) {
                let overlap = range.start.max(place.range.start)..range.end.min(place.range.end);
                let mut unwritten = writes.stored.missing(&overlap);
                if !request.is_write() {
                    place
                        .hidden
                        .extend(unwritten.map(|offset| (offset, claim(AttrKind::Initializes))));
                } else if unwritten.next().is_some() {
                    return Err(claim(AttrKind::Initializes));
                }
            }
        }
        Ok(())
    }
}
