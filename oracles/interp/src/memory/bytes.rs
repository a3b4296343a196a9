//! Bytes, each with a shadow that says what else it holds: part of a pointer, or a taint.

use std::ops::Range;

use crate::{Cell, OriginId, Taint};

/// Zero for a plain byte. With the top bit set, a taint and an 8-bit mask of unknown bits.
/// Otherwise a pointer's origin and the byte's place in that pointer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Shadow(pub(crate) u32);

impl Shadow {
    const TAINTED: u32 = 1 << (Taint::BITS + 8);
    pub(crate) const PLAIN: Self = Self(0);
    pub(crate) const UNDEF: Self = Self::tainted(Taint::UNDEF, u8::MAX);

    pub(crate) const fn tainted(taint: Taint, unknown: u8) -> Self {
        Self(Self::TAINTED | taint.0 << 8 | unknown as u32)
    }

    #[inline]
    pub(crate) fn fragment(origin: OriginId, place: usize) -> Self {
        if origin == OriginId::NONE {
            Self::PLAIN
        } else {
            Self(origin.as_u32() << 3 | place as u32)
        }
    }

    /// The shadows of `N` known bytes that are one value.
    #[inline(always)]
    pub(crate) fn of_whole<const N: usize>(origin: OriginId) -> [Self; N] {
        let places = if origin == OriginId::NONE { 0 } else { u32::MAX };
        std::array::from_fn(|place| Self(origin.as_u32() << 3 | place as u32 & places))
    }

    /// [`OriginId::NONE`] unless the byte is part of a pointer.
    #[inline]
    pub(crate) fn origin(self) -> OriginId {
        OriginId::from_u32(if self.0 & Self::TAINTED == 0 { self.0 >> 3 } else { 0 })
    }
}

/// The contents of an object, or a copy of part of them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bytes {
    pub(crate) data: Vec<u8>,
    pub(crate) shadow: Vec<Shadow>,
}

impl Bytes {
    pub fn len(&self) -> usize {
        self.data.len()
    }

    pub fn is_empty(&self) -> bool {
        self.data.is_empty()
    }

    /// The bytes in `range` if they are all known, and no part of a pointer.
    pub fn plain(&self, range: Range<usize>) -> Option<&[u8]> {
        let any = self.shadow.get(range.clone())?.iter().fold(0, |any, shadow| any | shadow.0);
        (any == 0).then(|| &self.data[range])
    }

    /// One byte as an 8-bit value. Part of a pointer has that pointer's origin.
    pub fn byte(&self, offset: usize) -> Cell {
        let (bits, shadow) = (u64::from(self.data[offset]), self.shadow[offset]);
        if shadow.0 & Shadow::TAINTED == 0 {
            return Cell::pointer(bits, shadow.origin());
        }
        let taint = Taint((shadow.0 & !Shadow::TAINTED) >> 8);
        Cell { unknown: u64::from(shadow.0 as u8), taint, ..Cell::int(bits) }
    }

    /// The value of the up to eight bytes in `range`, if they are plain or one whole pointer.
    #[inline]
    pub fn whole(&self, range: Range<usize>, is_big_endian: bool) -> Option<Cell> {
        let shadow = self.shadow.get(range.clone())?;
        let origin = shadow.first()?.origin();
        let is_whole =
            (0..).zip(shadow).all(|(place, &own)| own == Shadow::fragment(origin, place));
        let append = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        let data = self.data[range].iter();
        let bits = if is_big_endian { data.fold(0, append) } else { data.rfold(0, append) };
        is_whole.then_some(Cell::pointer(bits, origin))
    }

    /// Writes the low bytes of `cell` to the up to eight bytes in `range`.
    pub(crate) fn put(&mut self, range: Range<usize>, cell: Cell, is_big_endian: bool) {
        let len = range.len();
        for (place, offset) in range.enumerate() {
            let shift = 8 * if is_big_endian { len - 1 - place } else { place };
            let unknown = (cell.unknown >> shift) as u8;
            self.data[offset] = (cell.bits >> shift) as u8;
            self.shadow[offset] = if cell.is_known() {
                Shadow::fragment(cell.origin, place)
            } else if cell.is_poison() || unknown != 0 {
                Shadow::tainted(cell.taint, unknown)
            } else {
                Shadow::PLAIN
            };
        }
    }

    /// Sets each byte in `range` to the 8-bit value `byte`.
    pub(crate) fn fill(&mut self, range: Range<usize>, byte: Cell) {
        let shadow = if byte.is_known() {
            Shadow::PLAIN
        } else {
            Shadow::tainted(byte.taint, byte.unknown as u8)
        };
        self.data[range.clone()].fill(byte.bits as u8);
        self.shadow[range].fill(shadow);
    }

    pub(crate) fn put_plain(&mut self, offset: usize, data: &[u8]) {
        self.data[offset..][..data.len()].copy_from_slice(data);
        self.shadow[offset..][..data.len()].fill(Shadow::PLAIN);
    }

    pub(crate) fn copy_from(&mut self, offset: usize, source: &Self, range: Range<usize>) {
        self.data[offset..][..range.len()].copy_from_slice(&source.data[range.clone()]);
        self.shadow[offset..][..range.len()].copy_from_slice(&source.shadow[range]);
    }

    /// Makes this `len` zero bytes with the same `shadow`, in the same allocation if possible.
    pub(crate) fn reset(&mut self, len: usize, shadow: Shadow) {
        self.data.clear();
        self.data.resize(len, 0);
        self.shadow.clear();
        self.shadow.resize(len, shadow);
    }

    /// Makes this a copy of part of `source`.
    pub(crate) fn assign(&mut self, source: &Self, range: Range<usize>) {
        source.data[range.clone()].clone_into(&mut self.data);
        source.shadow[range].clone_into(&mut self.shadow);
    }
}
