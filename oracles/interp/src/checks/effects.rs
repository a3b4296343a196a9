//! Function attributes that forbid an act to everything that a call does.

use irvet_ir::attr::{CaptureParts, MemoryLocation, ModRef};
use irvet_ir::{Atomicity, AttrKind, Dialect, Ordering};

use super::access::Request;
use crate::machine::Frame;
use crate::memory::Link;
use crate::{Cell, ClaimSite, Fault, FaultKind, Machine, ObjectId, ObjectKind, Stop};

fn keep(claim: Option<ClaimSite>) -> Result<(), Stop> {
    claim.map_or(Ok(()), |claim| Err(Fault::broken(claim).into()))
}

impl<'p> Machine<'p> {
    /// The function attribute `kind` of a frame's callee, or else of its site.
    pub(crate) fn promise(&self, frame: &Frame, kind: AttrKind) -> Option<ClaimSite> {
        frame.contracts().rev().find_map(|contract| contract.promise(&self.module.cx, kind))
    }

    /// The function attribute `kind` of the innermost call in progress that has it.
    pub fn standing_promise(&self, kind: AttrKind) -> Option<ClaimSite> {
        self.frames.iter().rev().find_map(|frame| self.promise(frame, kind))
    }

    pub(crate) fn check_unwind(&self, frame: &Frame) -> Result<(), Stop> {
        keep(self.promise(frame, AttrKind::NoUnwind))
    }

    /// `frame`, the top one, enters a function that is already running.
    #[inline]
    pub(crate) fn check_recursion(&self, frame: &Frame) -> Result<(), Stop> {
        if frame.contracts().any(|contract| contract.is_norecurse) {
            return keep(self.promise(frame, AttrKind::NoRecurse));
        }
        if !self.role.is_source() {
            return Ok(());
        }
        // LangRef forbids every function on the cycle. LLVM is held only to the one that recurs.
        let below = &self.frames[..self.frames.len() - 1];
        let cycle =
            &below[below.iter().rposition(|outer| outer.callee == frame.callee).unwrap_or(0)..];
        keep(cycle.iter().find_map(|outer| self.promise(outer, AttrKind::NoRecurse)))
    }

    /// `end`, unless a call in progress promised to come back.
    pub fn end_program(&self, end: Stop) -> Stop {
        keep(self.standing_promise(AttrKind::WillReturn)).err().unwrap_or(end)
    }

    /// The `memory` of a call in progress that forbids `kind` of access to `location`.
    pub fn forbids(&self, location: MemoryLocation, kind: ModRef) -> Option<ClaimSite> {
        let scope = self.scopes.iter().rfind(|scope| !scope.memory.get(location).contains(kind))?;
        Some(scope.contract.memory_claim(&self.module.cx, location, kind))
    }

    /// Accesses state that is no object of the program.
    pub fn touch(&self, location: MemoryLocation, kind: ModRef) -> Result<(), Stop> {
        keep(self.forbids(location, kind))
    }

    /// Synchronizes with another thread, through `object` if there is one.
    pub fn synchronize(&mut self, object: Option<ObjectId>) -> Result<(), Stop> {
        self.progress.effects += 1;
        let object = object.map(|id| &self.memory.objects[id]);
        // A target may use a call's own stack slots, which no other thread need know of.
        let born = object
            .filter(|object| object.kind == ObjectKind::Stack && !self.role.is_source())
            .map(|object| object.born);
        let mut bound = self
            .frames
            .iter()
            .rev()
            .take_while(|frame| born.is_none_or(|born| born < frame.serial));
        keep(bound.find_map(|frame| self.promise(frame, AttrKind::NoSync)))?;
        // LLVM takes a call that cannot write to be unable to synchronize.
        let is_read_only =
            |scope: &&super::scope::Scope| !scope.memory.anywhere().contains(ModRef::WRITE);
        let read_only =
            self.scopes.iter().rev().filter(|_| self.role.is_source()).find(is_read_only);
        keep(read_only.map(|scope| {
            scope.contract.memory_claim(&self.module.cx, MemoryLocation::Other, ModRef::WRITE)
        }))
    }

    /// An atomic access to `object`, or a fence.
    pub(crate) fn order(
        &mut self,
        atomicity: Atomicity,
        object: Option<ObjectId>,
    ) -> Result<(), Stop> {
        let is_one_thread =
            atomicity.scope.is_some_and(|scope| self.module.cx[scope] == "singlethread");
        // No thread can have released a constant.
        let is_constant = object.is_some_and(|id| self.memory.objects[id].is_constant);
        if matches!(atomicity.ordering, Ordering::Unordered | Ordering::Monotonic)
            || (is_one_thread || is_constant) && !self.role.is_source()
        {
            // Any atomic counts as progress in a target, and only an ordered one in a source.
            self.progress.effects += u64::from(!self.role.is_source());
            return Ok(());
        }
        self.synchronize(object)
    }

    /// LangRef, "Pointer Capture": a volatile load or store captures its address. A volatile
    /// `memcpy` does not, by its own declaration.
    pub(crate) fn capture_address(&self, pointer: Cell) -> Result<(), Stop> {
        match self.memory.rights(pointer.origin).contains(CaptureParts::ADDRESS) {
            true => Ok(()),
            false => keep(self.memory.denier(pointer.origin, CaptureParts::ADDRESS)),
        }
    }

    pub(crate) fn check_volatile(&mut self, pointer: Cell) -> Result<(), Stop> {
        self.note_progress();
        // LLVM deletes a call that claims to leave hidden state alone, with its volatile accesses.
        if self.role.is_source() {
            self.touch(MemoryLocation::Inaccessible, ModRef::WRITE)?;
        }
        if self.module.dialect >= Dialect::LLVM_23 {
            return Ok(());
        }
        self.synchronize(Some(self.memory.object_of(pointer.origin)))
    }

    /// Checks all that forbids freeing `pointer`, but for the write that this counts as.
    pub(crate) fn judge_free(&self, pointer: Cell) -> Result<ObjectId, Stop> {
        let pointer = self.require_known(pointer, FaultKind::IllDefinedPointer)?;
        let id = self.object_for(pointer, Default::default());
        let object = &self.memory.objects[id];
        if object.kind != ObjectKind::Heap || !object.is_live() || object.base != pointer.bits {
            return Err(Fault::new(FaultKind::BadFree).on(id).into());
        }
        let mut younger = self.frames.iter().rev().take_while(|frame| frame.serial > object.born);
        let of_parameter = |(_, step): (_, &crate::memory::Origin)| match step.link {
            Link::Live(tag) if self.tags[tag as usize].attrs.has(AttrKind::NoFree) => {
                let what = crate::Claimed::Attr(self.tags[tag as usize].position, AttrKind::NoFree);
                step.claim.map(|claim| ClaimSite { what, ..claim })
            }
            _ => None,
        };
        let claim = self
            .memory
            .lineage(pointer.origin)
            .find_map(of_parameter)
            .or_else(|| younger.find_map(|frame| self.promise(frame, AttrKind::NoFree)))
            .or_else(|| object.watch.as_ref()?.never_freed);
        if let Some(claim) = claim {
            return Err(Fault::broken(claim).on(id).into());
        }
        // The top frame is the deallocator's, whose own `dereferenceable` ends with the block.
        if self.pinned.iter().any(|&(depth, pinned)| pinned == id && depth < self.frames.len()) {
            return Err(Stop::unsupported(
                "freeing an object that is still marked dereferenceable",
            ));
        }
        Ok(id)
    }

    /// Frees the heap block that `pointer` points to the start of.
    pub fn free(&mut self, pointer: Cell) -> Result<(), Stop> {
        let id = self.judge_free(pointer)?;
        let request = Request {
            is_nominal: true,
            ..Request::new(ModRef::WRITE, self.memory.objects[id].size)
        };
        self.authorize(pointer, request)?;
        self.memory.objects[id].freed_at = self.location();
        self.memory.kill(id);
        Ok(())
    }
}
