//! The Objective-C runtime: reference counts, pools, weak slots and blocks.
//!
//! Every heap object is an instance, born with a count of one. Null, globals and stack objects are
//! immortal, and the counting calls ignore them. At a count of zero an instance dies: its weak
//! slots become null, and its strong fields are released. No `dealloc` method runs.

mod calls;
mod weak;

use std::fmt::{self, Write};

pub(crate) use calls::is_marker;
pub use calls::{attached_call, runtime_function};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Cell, Fault, FaultKind, Location, Machine, ObjectId, ObjectKind, Role, Stop};

/// An object's history keeps its first change and so many of the latest.
const HISTORY_KEPT: usize = 24;
/// Where the captured variables of a block begin, in pointers: after the class, the flags, the
/// function and the descriptor.
const BLOCK_HEADER_WORDS: u64 = 4;

pub type Instances = SmallVec<[ObjectId; 4]>;

#[derive(Clone, Default)]
struct Instance {
    /// Tells the object from an earlier one with the same id.
    base: u64,
    count: u64,
    /// The offsets of the fields that own what they point to.
    strong_fields: SmallVec<[u32; 4]>,
    weak_slots: SmallVec<[Cell; 1]>,
    history: Vec<Change>,
    forgotten_changes: usize,
}

#[derive(Clone, Copy)]
struct Change {
    what: &'static str,
    /// `None` if the driver made it while no call was in progress.
    at: Option<Location>,
    count: u64,
}

#[derive(Default)]
pub(crate) struct Runtime {
    instances: SecondaryMap<ObjectId, Instance>,
    /// The references of all pools, and where each pool's begin.
    pooled: Vec<ObjectId>,
    pools: Vec<usize>,
    /// A reference on its way to a caller, and the depth of the call that gave it up.
    offered: Option<(ObjectId, usize)>,
    /// For the address of each weak slot, the last value that a weak call stored there.
    weak_values: FxHashMap<u64, Cell>,
    block_copies: Vec<ObjectId>,
    refuses_hand_overs: bool,
    keeps_history: bool,
}

impl Runtime {
    pub(crate) fn reset(&mut self) {
        self.instances.clear();
        self.pooled.clear();
        self.pools.clear();
        self.weak_values.clear();
        self.block_copies.clear();
        self.offered = None;
    }
}

impl Machine<'_> {
    /// Whether a caller that asks for a callee's autoreleased result gets it without the pool.
    /// The real handshake may always fail.
    pub fn allow_hand_overs(&mut self, allowed: bool) {
        self.objc.refuses_hand_overs = !allowed;
    }

    /// Makes [`Machine::report`] list an object's retains and releases, as a whole program's does.
    pub fn keep_histories(&mut self) {
        self.objc.keeps_history = true;
    }

    /// The instance, dead or alive, that `pointer` leads into.
    pub fn instance_of(&self, pointer: Cell) -> Option<ObjectId> {
        let id = self.memory.object_of(pointer.origin);
        (self.memory.objects[id].kind == ObjectKind::Heap).then_some(id)
    }

    /// As [`Machine::instance_of`], for a use that needs it alive.
    pub fn live_instance(&self, pointer: Cell) -> Result<Option<ObjectId>, Stop> {
        let pointer = self.require_known(pointer, FaultKind::IllDefinedPointer)?;
        self.instance_of(pointer).map(|id| self.alive(id, FaultKind::UseAfterFree)).transpose()
    }

    fn alive(&self, id: ObjectId, otherwise: FaultKind) -> Result<ObjectId, Stop> {
        if self.memory.objects[id].is_live() {
            Ok(id)
        } else {
            Err(Fault::new(otherwise).on(id).into())
        }
    }

    fn instance(&mut self, id: ObjectId) -> &mut Instance {
        let (base, instance) = (self.memory.objects[id].base, &mut self.objc.instances[id]);
        if instance.base != base {
            *instance = Instance { base, count: 1, ..Instance::default() };
        }
        instance
    }

    /// Zero for a dead instance.
    pub fn count(&mut self, id: ObjectId) -> u64 {
        if self.memory.objects[id].is_live() { self.instance(id).count } else { 0 }
    }

    fn change_count(&mut self, id: ObjectId, by: i64, what: &'static str) -> u64 {
        let at =
            (self.objc.keeps_history || self.role == Role::Standalone).then(|| self.location());
        let instance = self.instance(id);
        instance.count = instance.count.saturating_add_signed(by);
        if let Some(at) = at {
            if instance.history.len() > HISTORY_KEPT {
                instance.history.remove(1);
                instance.forgotten_changes += 1;
            }
            instance.history.push(Change { what, at, count: instance.count });
        }
        instance.count
    }

    pub fn retain(&mut self, id: ObjectId, times: u32) -> Result<(), Stop> {
        self.alive(id, FaultKind::RetainAfterFree)?;
        self.change_count(id, times.into(), "retained");
        Ok(())
    }

    pub fn release(&mut self, id: ObjectId) -> Result<(), Stop> {
        self.release_as(id, "released")
    }

    fn release_as(&mut self, id: ObjectId, what: &'static str) -> Result<(), Stop> {
        let mut pending: SmallVec<[_; 4]> = smallvec::smallvec![(id, what)];
        while let Some((id, what)) = pending.pop() {
            if self.change_count(self.alive(id, FaultKind::OverRelease)?, -1, what) > 0 {
                continue;
            }
            self.clear_weak_slots(id)?;
            let fields = self.strong_fields(id);
            pending.extend(fields.into_iter().map(|field| (field, "released by its dying owner")));
            self.memory.objects[id].freed_at = self.location();
            self.memory.kill(id);
        }
        Ok(())
    }

    /// Makes the field at `offset` own what it points to, now and later.
    pub fn make_field_strong(&mut self, id: ObjectId, offset: u64) {
        let fields = &mut self.instance(id).strong_fields;
        if !fields.contains(&(offset as u32)) {
            fields.push(offset as u32);
        }
    }

    /// The instances that `id` owns.
    pub fn strong_fields(&mut self, id: ObjectId) -> Instances {
        let (start, offsets) = (self.start_of(id), self.instance(id).strong_fields.clone());
        let content = |offset: u32| self.instance_of(self.pointer_at(start.offset(offset.into()))?);
        offsets.into_iter().filter_map(content).collect()
    }

    pub fn autorelease(&mut self, id: ObjectId) -> Result<(), Stop> {
        self.give_up_offer();
        self.change_count(self.alive(id, FaultKind::OverRelease)?, 0, "autoreleased");
        self.objc.pooled.push(id);
        Ok(())
    }

    /// Autoreleases the result of the call in progress, unless its caller takes it over.
    pub fn hand_over(&mut self, id: ObjectId) -> Result<(), Stop> {
        self.hand_over_from(id, self.frames.len())
    }

    fn hand_over_from(&mut self, id: ObjectId, depth: usize) -> Result<(), Stop> {
        self.autorelease(id)?;
        self.objc.offered = Some((id, depth)).filter(|_| !self.objc.refuses_hand_overs);
        Ok(())
    }

    /// Leaves a reference that was offered to a caller in the pool.
    pub fn give_up_offer(&mut self) {
        self.objc.offered = None;
    }

    /// Takes the reference that a callee of the function at `depth` has offered, if there is one.
    fn take_offer(&mut self, id: ObjectId, depth: usize) -> bool {
        let is_offered =
            self.objc.offered.take().is_some_and(|(own, from)| own == id && from > depth);
        if is_offered {
            self.objc.pooled.pop();
            self.change_count(id, 0, "taken back from the pool");
        }
        is_offered
    }

    /// Gives the driver a reference to the result of its call, as `retainRV` does.
    pub fn retain_result(&mut self, id: ObjectId) -> Result<(), Stop> {
        if self.take_offer(id, self.frames.len()) { Ok(()) } else { self.retain(id, 1) }
    }

    /// The number of pools that the program has pushed and not popped.
    pub fn pool_depth(&self) -> usize {
        self.objc.pools.len()
    }

    /// Empties every pool, the outermost one of the driver too.
    pub fn drain_pools(&mut self) -> Result<(), Stop> {
        self.objc.pools.clear();
        self.drain_from(0)
    }

    fn drain_from(&mut self, first: usize) -> Result<(), Stop> {
        self.give_up_offer();
        while self.objc.pooled.len() > first {
            let id = self.objc.pooled.pop().expect("the pool is not empty");
            self.release_as(id, "released by the pool")?;
        }
        Ok(())
    }

    /// The heap blocks that `retainBlock` has made, oldest first. A whole program keeps no list.
    pub fn block_copies(&self) -> &[ObjectId] {
        &self.objc.block_copies
    }

    fn pointer_size(&self) -> u64 {
        u64::from(self.program.pointer_bits / 8)
    }

    /// The pointer at `address`, read with no check. `None` unless a whole one lies there.
    pub fn pointer_at(&self, address: Cell) -> Option<Cell> {
        let object = &self.memory.objects[self.memory.object_of(address.origin)];
        let span = object.span(address.bits, self.pointer_size())?;
        object
            .bytes
            .whole(span.start as usize..span.end as usize, self.module.layout.is_big_endian())
    }

    /// Writes a pointer with no check.
    pub fn put_pointer(&mut self, address: Cell, pointer: Cell) {
        self.initialize(address, self.pointer_size() as usize, pointer);
    }

    /// Each pointer to an instance that the block at `block` has captured, with its address.
    pub fn captures(&self, block: Cell) -> impl Iterator<Item = (Cell, ObjectId)> {
        let (object, word) =
            (self.object(self.memory.object_of(block.origin)), self.pointer_size());
        let words = (object.base + object.size).saturating_sub(block.bits) / word;
        (BLOCK_HEADER_WORDS..words).filter_map(move |index| {
            let slot = block.offset((index * word) as i64);
            Some((slot, self.instance_of(self.pointer_at(slot)?)?))
        })
    }

    pub(crate) fn write_history(&self, id: ObjectId, out: &mut String) -> fmt::Result {
        let instance = &self.objc.instances[id];
        if instance.base != self.memory.objects[id].base || instance.history.is_empty() {
            return Ok(());
        }
        write!(out, "\n  it began with a reference count of 1, and was")?;
        for (index, Change { what, at, count }) in instance.history.iter().enumerate() {
            if index == 1 && instance.forgotten_changes > 0 {
                write!(out, "\n    ({} more changes)", instance.forgotten_changes)?;
            }
            let place =
                at.map_or("by the caller".into(), |at| format!("at {}", self.show_location(at)));
            write!(out, "\n    {what} (count {count}) {place}")?;
        }
        Ok(())
    }
}
