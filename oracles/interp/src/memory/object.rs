//! Allocated objects.

use std::ops::Range;

use cranelift_entity::entity_impl;
use irvet_ir::{GlobalId, MdId};

use super::{ByteSet, Bytes, Exclusion};
use crate::{ClaimSite, Location, OriginId, Role};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(u32);
entity_impl!(ObjectId, "object");

impl ObjectId {
    /// The empty object at address zero, on which null and bare addresses are based.
    pub const NONE: Self = Self(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjectKind {
    Nothing,
    Variable(GlobalId),
    /// `None` for a function that the module does not name.
    Function(Option<GlobalId>),
    Stack,
    Heap,
    /// Memory of the outside world that cannot be freed.
    Outside,
}

/// How much a program may know about where an object lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Address {
    /// The same in a source and its target.
    Fixed,
    /// The implementation's choice, apart from the alignment and that live objects are disjoint.
    Chosen,
    /// Chosen, and possibly that of another constant.
    Insignificant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Liveness {
    Live,
    /// A stack object outside its lifetime markers.
    Dormant,
    Dead,
}

#[derive(Clone, Copy, Debug)]
pub struct NewObject {
    pub kind: ObjectKind,
    pub size: u64,
    pub align: u64,
}

impl NewObject {
    pub fn new(kind: ObjectKind, size: u64, align: u64) -> Self {
        Self { kind, size, align }
    }
}

/// What the program has demanded of an object.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Footprint {
    /// Covers every offset that was accessed or promised to be accessible.
    pub offsets: Option<Range<u64>>,
    /// The largest alignment that was asked of a pointer into the object.
    pub align: u64,
    pub is_written: bool,
}

impl Footprint {
    pub(crate) fn cover(&mut self, range: Range<u64>) {
        let old = self.offsets.take().unwrap_or(range.clone());
        self.offsets = Some(old.start.min(range.start)..old.end.max(range.end));
    }
}

/// Promises about an object that outlast the call in which they were made.
#[derive(Debug, Default)]
pub(crate) struct Watch {
    /// The bytes that each `!invariant.load` has read.
    pub(crate) invariant: Vec<(ClaimSite, ByteSet)>,
    pub(crate) never_freed: Option<ClaimSite>,
    /// For each time that it was returned as `noalias`: the origin of that result.
    pub(crate) exclusive: Vec<(OriginId, Exclusion)>,
    /// For each `!tbaa` tag: the bytes that were accessed with it, and those that were written.
    pub(crate) typed: Vec<(MdId, ByteSet, ByteSet)>,
}

#[derive(Debug)]
pub struct Object {
    pub base: u64,
    /// Empty unless the object is live, so that one bounds check covers both.
    pub(crate) bytes: Bytes,
    pub size: u64,
    /// The alignment if no better one may be relied on, and else zero. It is or-ed into an
    /// address before that is tested for alignment.
    pub(crate) align_bound: u64,
    pub align: u64,
    pub kind: ObjectKind,
    pub address: Address,
    pub liveness: Liveness,
    pub is_constant: bool,
    pub(crate) root: OriginId,
    /// The machine's clock when the object came to be.
    pub(crate) born: u64,
    pub(crate) allocated_at: Option<Location>,
    pub(crate) freed_at: Option<Location>,
    pub(crate) is_written: bool,
    /// Whether its address was ever turned into an integer.
    pub(crate) is_exposed: bool,
    /// In a source: whether a pointer to it ever carried a restriction.
    pub(crate) is_tagged: bool,
    pub(crate) watch: Option<Box<Watch>>,
    /// Kept only for objects that the driver asks about.
    pub footprint: Option<Footprint>,
}

impl Object {
    pub(crate) fn new(new: &NewObject, base: u64, root: OriginId, bytes: Bytes) -> Self {
        Self {
            base,
            bytes,
            size: new.size,
            align_bound: 0,
            align: new.align,
            kind: new.kind,
            address: Address::Fixed,
            liveness: Liveness::Live,
            is_constant: matches!(new.kind, ObjectKind::Function(_)),
            root,
            born: 0,
            allocated_at: None,
            freed_at: None,
            is_written: false,
            is_exposed: false,
            is_tagged: false,
            watch: None,
            footprint: None,
        }
    }

    /// Leaves the address to the implementation, so that a source may rely on no better
    /// alignment than was asked for.
    pub(crate) fn choose_address(&mut self, role: Role, address: Address) {
        self.address = address;
        self.align_bound = if role.is_source() { self.align } else { 0 };
    }

    pub fn bytes(&self) -> &Bytes {
        &self.bytes
    }

    /// Whether a checked access has written it in this run.
    pub fn is_written(&self) -> bool {
        self.is_written
    }

    pub fn is_live(&self) -> bool {
        self.liveness == Liveness::Live
    }

    /// Whether `address` is inside the object or at its end.
    #[inline]
    pub fn reaches(&self, address: u64) -> bool {
        address.wrapping_sub(self.base) <= self.size
    }

    /// The offsets of `len` bytes at `address`, if they all lie inside.
    pub fn span(&self, address: u64, len: u64) -> Option<Range<u64>> {
        let start = address.wrapping_sub(self.base);
        let end = start.checked_add(len).filter(|&end| end <= self.size)?;
        Some(start..end)
    }

    /// The `!invariant.load` that forbids any change to part of the object.
    pub fn invariance(&self) -> Option<ClaimSite> {
        self.watch.as_ref()?.invariant.first().map(|&(claim, _)| claim)
    }

    pub(crate) fn watch(&mut self) -> &mut Watch {
        self.watch.get_or_insert_default()
    }
}
