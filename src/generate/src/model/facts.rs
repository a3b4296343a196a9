//! What holds of a value in every run.
//!
//! The same type states a demand, such as what a parameter needs of its arguments: a value
//! [meets](Facts::meets) a demand if its own facts are at least as strong.

use irvet_ir::attr::FpClasses;
use irvet_ir::{Align, Context, Type, TypeId, Value};

use super::{CalleeId, Roots, ShapeId};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Known {
    pub value: Value,
    pub facts: Facts,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Facts {
    pub ty: TypeId,
    /// The value may be poison or undef, or depend on an address. It may be passed around, but it
    /// decides no branch, address or divisor. `kind` describes it when it is none of these.
    pub suspect: bool,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Kind {
    /// An integer of at most 64 bits.
    Int(Bounds),
    /// The classes that the number may be in.
    Float(FpClasses),
    Data(Pointer),
    /// A function with the module's callback signature.
    Code(Targets),
    Other,
}

/// The least and greatest value, read as unsigned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bounds {
    pub min: u64,
    pub max: u64,
}

impl Bounds {
    pub(crate) fn full(bits: u32) -> Self {
        Self::up_to(u64::MAX >> (64 - bits))
    }

    pub(crate) fn up_to(max: u64) -> Self {
        Self { min: 0, max }
    }

    pub(crate) fn exactly(value: u64) -> Self {
        Self { min: value, max: value }
    }

    pub(crate) fn contains(self, other: Self) -> bool {
        self.min <= other.min && other.max <= self.max
    }

    pub(crate) fn join(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }
}

/// A pointer at a known distance from a live piece of memory.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pointer {
    /// The piece of memory, which may be part of a larger object.
    pub shape: ShapeId,
    /// Where the pointer is, from the start of that piece. It may lie outside.
    pub offset: i64,
    /// The alignment of the start of that piece.
    pub align: Align,
    pub nullable: bool,
    pub mutability: Mutability,
    /// The numbers in this memory are [suspect](Facts::suspect).
    pub dirty: bool,
    pub life: Life,
    pub roots: Roots,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mutability {
    Writable,
    /// Not to be written through this pointer.
    ReadOnly,
    /// Never written at all.
    Constant,
}

/// How long memory is sure to last, the longest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Life {
    Static,
    /// Beyond the return of this function.
    Caller,
    /// Until this function returns.
    Frame,
    /// Until a `free` or a lifetime marker in this function.
    Scope,
}

/// The functions that a pointer may name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Targets {
    One(CalleeId),
    Two(CalleeId, CalleeId),
    Unknown,
}

impl Pointer {
    /// To the start of writable memory that lasts, and of which nothing else is known.
    pub(crate) fn to(shape: ShapeId, align: Align) -> Self {
        Self {
            shape,
            offset: 0,
            align,
            nullable: false,
            mutability: Mutability::Writable,
            dirty: false,
            life: Life::Static,
            roots: Roots::OUTSIDE,
        }
    }

    pub(crate) fn is_writable(&self) -> bool {
        self.mutability == Mutability::Writable
    }

    pub(crate) fn align_at(&self, offset: i64) -> Align {
        self.align.min(Align::of_offset(offset as u64))
    }

    /// The alignment of the address itself.
    pub(crate) fn own_align(&self) -> Align {
        self.align_at(self.offset)
    }

    /// The same address, seen as a pointer relative to the piece `shape` that begins at `start`.
    pub(crate) fn narrowed(self, shape: ShapeId, start: i64) -> Self {
        Self { shape, offset: self.offset - start, align: self.align_at(start), ..self }
    }

    /// Whether this allows all that `demand` does, leaving aside where it points.
    pub(crate) fn has_rights_of(&self, demand: &Self) -> bool {
        (demand.nullable || !self.nullable)
            && self.life <= demand.life
            && if demand.is_writable() {
                self.is_writable() && self.dirty == demand.dirty
            } else {
                demand.dirty || !self.dirty
            }
    }

    fn join(self, other: Self) -> Self {
        debug_assert!(self.shape == other.shape && self.offset == other.offset);
        let agree = self.mutability == other.mutability && self.dirty == other.dirty;
        Self {
            align: self.align.min(other.align),
            nullable: self.nullable || other.nullable,
            mutability: if agree { self.mutability } else { Mutability::ReadOnly },
            dirty: self.dirty || other.dirty,
            life: self.life.max(other.life),
            roots: self.roots | other.roots,
            ..self
        }
    }
}

impl From<Pointer> for Facts {
    fn from(pointer: Pointer) -> Self {
        Self::new(TypeId::PTR, Kind::Data(pointer))
    }
}

impl Facts {
    pub(crate) const BOOL: Self = Self::int(TypeId::I1, Bounds { min: 0, max: 1 });
    pub(crate) const CODE: Self = Self::new(TypeId::PTR, Kind::Code(Targets::Unknown));

    pub(crate) const fn new(ty: TypeId, kind: Kind) -> Self {
        Self { ty, suspect: false, kind }
    }

    pub(crate) const fn int(ty: TypeId, bounds: Bounds) -> Self {
        Self::new(ty, Kind::Int(bounds))
    }

    /// Any well-defined value of a type that holds no pointer.
    pub(crate) fn any(cx: &Context, ty: TypeId) -> Self {
        match cx[ty] {
            Type::Int(bits @ ..=64) => Self::int(ty, Bounds::full(bits)),
            Type::Float(_) => Self::new(ty, Kind::Float(FpClasses::ALL)),
            _ => Self::new(ty, Kind::Other),
        }
    }

    pub(crate) fn suspect_if(self, suspect: bool) -> Self {
        Self { suspect: self.suspect || suspect, ..self }
    }

    pub(crate) fn bounds(&self) -> Option<Bounds> {
        if let Kind::Int(bounds) = self.kind { Some(bounds) } else { None }
    }

    pub(crate) fn pointer(&self) -> Option<Pointer> {
        if let Kind::Data(pointer) = self.kind { Some(pointer) } else { None }
    }

    /// The pointer, if memory may be reached through it without a test.
    pub(crate) fn usable_pointer(&self) -> Option<Pointer> {
        self.pointer().filter(|pointer| !self.suspect && !pointer.nullable)
    }

    pub(crate) fn map_pointer(self, map: impl FnOnce(Pointer) -> Pointer) -> Self {
        self.pointer().map_or(self, |pointer| Self { kind: Kind::Data(map(pointer)), ..self })
    }

    pub(crate) fn roots(&self) -> Roots {
        self.pointer().map_or(Roots::NONE, |pointer| pointer.roots)
    }

    pub(crate) fn life(&self) -> Life {
        self.pointer().map_or(Life::Static, |pointer| pointer.life)
    }

    pub(crate) fn meets(&self, demand: &Self) -> bool {
        self.ty == demand.ty
            && (demand.suspect || !self.suspect)
            && match (self.kind, demand.kind) {
                (Kind::Int(own), Kind::Int(wanted)) => wanted.contains(own),
                (Kind::Float(own), Kind::Float(wanted)) => wanted.contains(own),
                (Kind::Data(own), Kind::Data(wanted)) => {
                    (own.shape, own.offset) == (wanted.shape, wanted.offset)
                        && own.align >= wanted.align
                        && own.has_rights_of(&wanted)
                }
                (Kind::Code(_), Kind::Code(_)) | (Kind::Other, Kind::Other) => true,
                _ => false,
            }
    }

    /// What holds of either of two values that meet one demand.
    pub(crate) fn join(self, other: Self) -> Self {
        let kind = match (self.kind, other.kind) {
            (Kind::Int(a), Kind::Int(b)) => Kind::Int(a.join(b)),
            (Kind::Float(a), Kind::Float(b)) => Kind::Float(a | b),
            (Kind::Data(a), Kind::Data(b)) => Kind::Data(a.join(b)),
            (Kind::Code(a), Kind::Code(b)) => Kind::Code(match (a, b) {
                _ if a == b => a,
                (Targets::One(a), Targets::One(b)) => Targets::Two(a, b),
                _ => Targets::Unknown,
            }),
            _ => Kind::Other,
        };
        Self { kind, ..self.suspect_if(other.suspect) }
    }
}
