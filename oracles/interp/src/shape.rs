//! How a value of each type is laid out in cells and in memory.

use irvet_ir::{AddrSpace, FloatKind, Module, Type, TypeId};
use smallvec::SmallVec;

use crate::Stop;

/// Values with more cells than this are refused, so that one instruction takes bounded time.
const MAX_CELLS: usize = 1 << 14;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Int,
    Float(FloatKind),
    Ptr(AddrSpace),
}

/// A scalar type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LaneType {
    pub class: Class,
    pub bits: u32,
}

impl LaneType {
    pub const fn int(bits: u32) -> Self {
        Self { class: Class::Int, bits }
    }

    /// `None` unless `ty` is a scalar that the interpreter supports.
    #[inline]
    pub fn of(module: &Module, ty: TypeId) -> Option<Self> {
        match module.cx[ty] {
            Type::Int(bits) => Some(Self::int(bits)),
            Type::Float(kind) => Some(Self { class: Class::Float(kind), bits: kind.bits() }),
            Type::Ptr(space) => {
                let bits = module.layout.pointer_bits(space);
                matches!(bits, 32 | 64).then_some(Self { class: Class::Ptr(space), bits })
            }
            _ => None,
        }
    }

    pub fn is_ptr(self) -> bool {
        matches!(self.class, Class::Ptr(_))
    }

    pub fn cells(self) -> usize {
        self.bits.div_ceil(64) as usize
    }

    /// The width of each cell, least significant first.
    pub fn cell_widths(self) -> impl Iterator<Item = u32> + Clone {
        (0..self.bits).step_by(64).map(move |low| (self.bits - low).min(64))
    }
}

/// A run of lanes that lie back to back in memory, with no padding: a scalar or a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Piece {
    pub(crate) offset: usize,
    pub(crate) lane: LaneType,
    pub(crate) count: usize,
}

/// A type flattened into scalars. Two modules' types are interchangeable if their shapes are equal.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Shape {
    pub(crate) pieces: SmallVec<[Piece; 1]>,
    pub cells: usize,
    /// The bytes that a load or store touches.
    pub size: u64,
}

impl Shape {
    pub(crate) fn new(module: &Module, ty: TypeId) -> Result<Self, Stop> {
        let mut shape = Self { size: module.layout.store_size(ty), ..Self::default() };
        match shape.flatten(module, ty, 0) {
            Some(()) => Ok(shape),
            None => Err(Stop::unsupported(match module.cx[ty] {
                Type::Vector { scalable: true, .. } => "scalable vectors".to_owned(),
                _ => format!("values of type {}", module.cx.show_type(ty)),
            })),
        }
    }

    fn flatten(&mut self, module: &Module, ty: TypeId, offset: u64) -> Option<()> {
        let (element, count) = match module.cx[ty] {
            Type::Void | Type::Token | Type::Metadata | Type::Label => return Some(()),
            Type::Array { element, len } => {
                let stride = module.layout.alloc_size(element);
                let len = if stride == 0 { 0 } else { len };
                return (0..len)
                    .try_for_each(|i| self.flatten(module, element, offset + i * stride));
            }
            Type::Struct(ref record) => {
                let layout = module.layout.struct_layout(ty);
                let mut fields = record.fields().iter().zip(&layout.offsets);
                return fields
                    .try_for_each(|(&field, at)| self.flatten(module, field, offset + at));
            }
            Type::Vector { element, len, scalable: false } => (element, len as usize),
            _ => (ty, 1),
        };
        let lane = LaneType::of(module, element)?;
        self.pieces.push(Piece { offset: offset as usize, lane, count });
        self.cells += lane.cells() * count;
        (self.cells <= MAX_CELLS).then_some(())
    }

    pub fn lanes(&self) -> impl Iterator<Item = LaneType> + '_ {
        self.pieces.iter().flat_map(|piece| std::iter::repeat_n(piece.lane, piece.count))
    }

    /// Each lane with the range of its cells.
    pub fn lane_cells(&self) -> impl Iterator<Item = (LaneType, std::ops::Range<usize>)> + '_ {
        self.lanes().scan(0, |start, lane| {
            let cells = *start..*start + lane.cells();
            *start = cells.end;
            Some((lane, cells))
        })
    }

    pub fn cell_widths(&self) -> impl Iterator<Item = u32> + '_ {
        self.lanes().flat_map(LaneType::cell_widths)
    }
}
