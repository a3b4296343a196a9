//! Run-time values.
//!
//! Every value is flattened into [`Cell`]s: one for each scalar of up to 64 bits, several for a
//! wider one, and those of all elements in order for a vector or an aggregate.
//!
//! The bits of a cell are always one behaviour that LangRef allows. Its mask says which of them
//! might as well be otherwise, and its [`Taint`] says why.

use irvet_ir::Int;
use smallvec::SmallVec;

use crate::OriginId;

pub type Cells = SmallVec<[Cell; 2]>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Cell {
    /// Zero above the width of the type.
    pub bits: u64,
    /// Not zero exactly if the taint is undef or chosen.
    pub unknown: u64,
    /// A pointer's provenance. An integer has one if it is an untouched copy of a pointer's
    /// bytes, or, together with a taint, if it is the chosen address of that object.
    pub origin: OriginId,
    pub taint: Taint,
}

impl Cell {
    pub const POISON: Self = Self::poison(Taint::POISON);

    #[inline]
    pub const fn int(bits: u64) -> Self {
        Self::pointer(bits, OriginId::NONE)
    }

    #[inline]
    pub const fn pointer(address: u64, origin: OriginId) -> Self {
        Self { bits: address, unknown: 0, origin, taint: Taint::NONE }
    }

    pub const fn undef(width: u32) -> Self {
        Self { unknown: low_bits(width), taint: Taint::UNDEF, ..Self::int(0) }
    }

    /// `bits`, of which those in `unknown` are the implementation's choice.
    pub const fn chosen(bits: u64, unknown: u64) -> Self {
        let taint = if unknown == 0 { Taint::NONE } else { Taint::CHOSEN };
        Self { unknown, taint, ..Self::int(bits) }
    }

    pub(crate) const fn poison(taint: Taint) -> Self {
        Self { taint, ..Self::int(0) }
    }

    /// Whether every bit is known.
    #[inline]
    pub fn is_known(self) -> bool {
        self.taint == Taint::NONE
    }

    /// Whether this is a known number and nothing more.
    #[inline]
    pub fn is_plain(self) -> bool {
        self.marks() == 0
    }

    /// Zero exactly if the cell is plain.
    #[inline(always)]
    pub(crate) fn marks(self) -> u32 {
        self.origin.as_u32() | self.taint.0
    }

    /// The same cell, read field by field. A wide read of what was just written in narrow pieces
    /// stalls the host.
    #[inline(always)]
    pub(crate) fn reread(&self) -> Self {
        // SAFETY: each pointer comes from a reference. Only volatile reads are never merged.
        unsafe {
            use std::ptr::read_volatile as read;
            Self {
                bits: read(&self.bits),
                unknown: read(&self.unknown),
                origin: read(&self.origin),
                taint: read(&self.taint),
            }
        }
    }

    #[inline]
    pub fn is_poison(self) -> bool {
        self.taint.is_poison()
    }

    /// This pointer moved by `bytes`, with no check.
    #[must_use]
    pub fn offset(self, bytes: i64) -> Self {
        Self { bits: self.bits.wrapping_add_signed(bytes), ..self }
    }
}

/// A mask of the lowest `width` bits, or of all 64.
#[inline]
pub(crate) const fn low_bits(width: u32) -> u64 {
    !u64::MAX.unbounded_shl(width)
}

#[inline]
pub(crate) const fn sign_extend(bits: u64, width: u32) -> i64 {
    (bits << (64 - width)) as i64 >> (64 - width)
}

/// What is not known about a value, and a number under which the machine files its [`Cause`].
///
/// [`Cause`]: crate::Cause
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Taint(pub(crate) u32);

impl Taint {
    pub const NONE: Self = Self(0);
    pub const POISON: Self = Self(1);
    /// The unknown bits may differ at each use. Together with poison: an undef value led to it.
    pub const UNDEF: Self = Self(2);
    /// The unknown bits are fixed, but the implementation picks them.
    pub const CHOSEN: Self = Self(4);
    /// The mask may cover bits that cannot really vary, or not independently.
    pub const INEXACT: Self = Self(8);

    const FLAG_BITS: u32 = 4;
    /// How many bits a taint occupies, so that one fits in a byte's shadow.
    pub(crate) const BITS: u32 = 23;
    pub(crate) const MAX_CAUSE: usize = (1 << (Self::BITS - Self::FLAG_BITS)) - 1;

    #[inline]
    pub fn has(self, flag: Self) -> bool {
        self.0 & flag.0 != 0
    }

    #[inline]
    pub fn is_poison(self) -> bool {
        self.has(Self::POISON)
    }

    /// Whether each unknown bit can certainly take either value at each use.
    pub fn is_exact_undef(self) -> bool {
        self.flags() == Self::UNDEF.0
    }

    /// Whether `noundef` certainly rejects the value.
    pub fn is_ill_defined(self) -> bool {
        self.is_poison() || self.is_exact_undef()
    }

    /// Whether `noundef` might reject the value.
    pub fn may_be_ill_defined(self) -> bool {
        self.has(Self(Self::POISON.0 | Self::UNDEF.0))
    }

    fn flags(self) -> u32 {
        self.0 & ((1 << Self::FLAG_BITS) - 1)
    }

    /// Zero if no cause is on file.
    pub(crate) fn cause(self) -> usize {
        (self.0 >> Self::FLAG_BITS) as usize
    }

    pub(crate) fn with_cause(self, cause: usize) -> Self {
        Self(self.flags() | (cause as u32) << Self::FLAG_BITS)
    }

    /// The taint of a value computed from both. Poison wins, and otherwise the first cause.
    #[must_use]
    pub fn join(self, other: Self) -> Self {
        match (self.is_poison(), other.is_poison()) {
            (true, _) => self,
            (_, true) => other,
            _ if self.cause() == 0 => Self(self.0 | other.0),
            _ => Self(self.0 | other.flags()),
        }
    }

    /// Poison that arises from a value with this taint.
    pub(crate) fn into_poison(self) -> Self {
        if self.is_poison() { self } else { Self(Self::POISON.0 | self.0 & Self::UNDEF.0) }
    }
}

/// One scalar of any width, decoded from its cells.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Lane {
    pub(crate) bits: Int,
    pub(crate) unknown: Int,
    pub(crate) taint: Taint,
}

impl Lane {
    pub(crate) fn known(bits: Int) -> Self {
        Self { unknown: Int::zero(bits.bits()), bits, taint: Taint::NONE }
    }

    pub(crate) fn bool(value: bool) -> Self {
        Self::known(Int::new(1, value.into()))
    }

    /// Poison that arises from a value with the taint `from`.
    pub(crate) fn poison(width: u32, from: Taint) -> Self {
        Self { taint: from.into_poison(), ..Self::known(Int::zero(width)) }
    }

    pub(crate) fn partly_known(bits: Int, unknown: Int, taint: Taint) -> Self {
        if taint.is_poison() {
            Self::poison(bits.bits(), taint)
        } else if unknown.is_zero() || taint == Taint::NONE {
            Self::known(bits)
        } else {
            Self { bits, unknown, taint }
        }
    }

    /// The result of an operation that is not followed bit by bit: all of it is unknown if any
    /// bit of an operand is.
    pub(crate) fn derived(bits: Int, operands: Taint) -> Self {
        if operands == Taint::NONE {
            return Self::known(bits);
        }
        let unknown = Int::all_ones(bits.bits());
        Self::partly_known(bits, unknown, operands.join(Taint::INEXACT))
    }

    pub(crate) fn from_cells(width: u32, cells: &[Cell]) -> Self {
        let taint = cells.iter().fold(Taint::NONE, |taint, cell| taint.join(cell.taint));
        let gather = |word: fn(&Cell) -> u64| match cells {
            [cell] => Int::new(width, word(cell)),
            _ => {
                let bytes: Vec<u8> = cells.iter().flat_map(|c| word(c).to_le_bytes()).collect();
                Int::from_le_bytes(width, &bytes)
            }
        };
        Self::partly_known(gather(|cell| cell.bits), gather(|cell| cell.unknown), taint)
    }

    pub(crate) fn push_cells(&self, out: &mut Cells) {
        let word = |value: &Int, shift| match value.to_u64() {
            Some(word) => word.unbounded_shr(shift),
            None => value.lshr(shift).zext(64).to_u64().unwrap_or_default(),
        };
        for shift in (0..self.width()).step_by(64) {
            let unknown = word(&self.unknown, shift);
            let taint = if unknown != 0 || self.is_poison() { self.taint } else { Taint::NONE };
            out.push(Cell { unknown, taint, ..Cell::int(word(&self.bits, shift)) });
        }
    }

    pub(crate) fn width(&self) -> u32 {
        self.bits.bits()
    }

    pub(crate) fn is_known(&self) -> bool {
        self.taint == Taint::NONE
    }

    pub(crate) fn is_poison(&self) -> bool {
        self.taint.is_poison()
    }

    /// The least value that the mask admits, read as unsigned.
    pub(crate) fn least(&self) -> Int {
        self.bits.and(&self.unknown.not())
    }

    /// The greatest value that the mask admits, read as unsigned.
    pub(crate) fn greatest(&self) -> Int {
        self.bits.or(&self.unknown)
    }

    pub(crate) fn admits(&self, value: &Int) -> bool {
        self.bits.xor(value).and(&self.unknown.not()).is_zero()
    }

    /// Applies an operation that only moves, drops or adds zero bits.
    pub(crate) fn rearranged(&self, arrange: impl Fn(&Int) -> Int) -> Self {
        Self::partly_known(arrange(&self.bits), arrange(&self.unknown), self.taint)
    }

    pub(crate) fn inexact(self) -> Self {
        if self.is_known() { self } else { Self { taint: self.taint.join(Taint::INEXACT), ..self } }
    }
}
