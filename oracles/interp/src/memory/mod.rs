//! Objects, their bytes, and the provenance of the pointers into them.
//!
//! This module stores; it judges nothing. Whether an access is allowed is for
//! [`checks`](crate::checks) to say.

mod byte_set;
mod bytes;
mod collect;
mod object;
mod origin;

pub(crate) use byte_set::{ByteSet, Exclusion};
pub use bytes::Bytes;
pub(crate) use bytes::Shadow;
use cranelift_entity::{EntityRef, PrimaryMap};

pub use object::{Address, Footprint, Liveness, NewObject, Object, ObjectId, ObjectKind};
pub use origin::OriginId;
pub(crate) use origin::{Link, Origin};

use crate::{Cell, Limit, Stop};

/// Buffers larger than this are given back to the allocator when their object dies.
const LARGEST_SPARE: usize = 1024;

pub(crate) struct Memory {
    pub(crate) objects: PrimaryMap<ObjectId, Object>,
    pub(crate) origins: PrimaryMap<OriginId, Origin>,
    /// The live stack objects, by rising address.
    pub(crate) stack: Vec<ObjectId>,
    /// Every other object with its address, by rising address. Dead ones may be missing.
    by_address: Vec<(u64, ObjectId)>,
    /// The size of all live objects together.
    pub(crate) used: u64,
    limit: u64,
    spare_buffers: Vec<Bytes>,
    vacancies: collect::Vacancies,
}

impl Memory {
    pub(crate) fn new(limit: u64) -> Self {
        let mut memory = Self {
            objects: PrimaryMap::with_capacity(32),
            origins: PrimaryMap::with_capacity(64),
            stack: Vec::new(),
            by_address: Vec::with_capacity(32),
            used: 0,
            limit,
            spare_buffers: Vec::new(),
            vacancies: collect::Vacancies::default(),
        };
        let nothing = NewObject::new(ObjectKind::Nothing, 0, 1);
        memory.objects.push(Object::new(&nothing, 0, OriginId::NONE, Bytes::default()));
        memory.origins.push(Origin::root(ObjectId::NONE, 0, 0));
        memory
    }

    /// Makes an object whose bytes are all undef.
    pub(crate) fn allocate(&mut self, new: &NewObject, base: u64) -> Result<ObjectId, Stop> {
        if new.size > self.limit - self.used {
            return Err(Stop::Limit(Limit::Memory));
        }
        self.used += new.size;
        let mut bytes = self.spare_buffers.pop().unwrap_or_default();
        bytes.reset(new.size as usize, Shadow::UNDEF);
        let id = self.vacancies.objects.pop().unwrap_or(self.objects.next_key());
        let root = self.add_origin(Origin::root(id, base, new.size));
        let object = Object::new(new, base, root, bytes);
        match self.objects.get_mut(id) {
            Some(slot) => *slot = object,
            None => drop(self.objects.push(object)),
        }
        if new.kind == ObjectKind::Stack {
            self.stack.push(id);
        } else if self.by_address.last().is_none_or(|&(last, _)| last < base) {
            self.by_address.push((base, id));
        } else {
            let index = self.by_address.partition_point(|&(address, _)| address < base);
            self.by_address.insert(index, (base, id));
        }
        Ok(id)
    }

    #[inline(always)]
    pub(crate) fn add_origin(&mut self, origin: Origin) -> OriginId {
        match self.vacancies.origins.pop() {
            Some(id) => {
                self.origins[id] = origin;
                id
            }
            None => self.origins.push(origin),
        }
    }

    pub(crate) fn kill(&mut self, id: ObjectId) {
        let object = &mut self.objects[id];
        if object.liveness != Liveness::Dead {
            object.liveness = Liveness::Dead;
            self.used -= object.size;
            let bytes = std::mem::take(&mut object.bytes);
            if object.size as usize <= LARGEST_SPARE {
                self.spare_buffers.push(bytes);
            }
        }
    }

    /// Forgets all but the first `count` objects, which must each own just the origin of that number.
    pub(crate) fn truncate(&mut self, count: usize) {
        for index in count..self.objects.len() {
            self.kill(ObjectId::new(index));
        }
        truncate(&mut self.objects, count);
        truncate(&mut self.origins, count);
        self.origins.values_mut().for_each(|origin| origin.cleared = [0; 2]);
        self.by_address.retain(|&(_, id)| id.index() < count);
        self.stack.clear();
        self.vacancies = collect::Vacancies::default();
    }

    #[inline]
    pub(crate) fn object_of(&self, origin: OriginId) -> ObjectId {
        self.origins[origin].object
    }

    #[inline]
    pub(crate) fn start_of(&self, id: ObjectId) -> Cell {
        Cell::pointer(self.objects[id].base, self.objects[id].root)
    }

    /// The object that holds `address` or ends there.
    pub(crate) fn object_at(&self, address: u64) -> Option<ObjectId> {
        let above = self.stack.partition_point(|&id| self.objects[id].base <= address);
        let on_stack = self.stack[..above].last().copied();
        let above = self.by_address.partition_point(|&(base, _)| base <= address);
        let elsewhere = self.by_address[..above].last().map(|&(_, id)| id);
        on_stack.into_iter().chain(elsewhere).find(|&id| self.objects[id].reaches(address))
    }
}

fn truncate<K: EntityRef, V>(map: &mut PrimaryMap<K, V>, len: usize) {
    let mut items = Vec::from(std::mem::take(map));
    items.truncate(len);
    *map = items.into();
}
