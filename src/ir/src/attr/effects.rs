//! The arguments of `memory(...)` and `captures(...)`. Both are sets of permissions: `|` allows
//! what either side allows, and `&` only what both do.

use std::ops::{BitAnd, BitOr};

use super::AttrKind;
use crate::Dialect;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct ModRef: u8 {
        const READ = 1;
        const WRITE = 2;
    }
}

impl ModRef {
    /// Indexed by the bits.
    const KEYWORDS: [&str; 4] = ["none", "read", "write", "readwrite"];

    pub fn keyword(self) -> &'static str {
        Self::KEYWORDS[usize::from(self.bits())]
    }

    pub fn from_keyword(keyword: &str) -> Option<Self> {
        Self::from_bits(Self::KEYWORDS.iter().position(|&other| other == keyword)? as u8)
    }

    /// What `readnone`, `readonly` or `writeonly` allows; any other attribute allows all.
    pub fn allowed_by(kind: AttrKind) -> Self {
        match kind {
            AttrKind::ReadNone => Self::empty(),
            AttrKind::ReadOnly => Self::READ,
            AttrKind::WriteOnly => Self::WRITE,
            _ => Self::all(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumString, strum::IntoStaticStr)]
pub enum MemoryLocation {
    #[strum(serialize = "argmem")]
    Argument,
    #[strum(serialize = "inaccessiblemem")]
    Inaccessible,
    #[strum(serialize = "errnomem")]
    Errno,
    /// Whatever no other location covers. It has no keyword: it is the default of `memory(...)`.
    #[strum(serialize = "")]
    Other,
    #[strum(serialize = "target_mem0")]
    Target0,
    #[strum(serialize = "target_mem1")]
    Target1,
}

impl MemoryLocation {
    pub const ALL: [Self; 6] = [
        Self::Argument,
        Self::Inaccessible,
        Self::Errno,
        Self::Other,
        Self::Target0,
        Self::Target1,
    ];

    /// The first dialect that has a keyword for this.
    pub fn first_dialect(self) -> Dialect {
        match self {
            Self::Errno => Dialect::LLVM_21,
            Self::Target0 | Self::Target1 => Dialect::LLVM_22,
            _ => Dialect::LLVM_19,
        }
    }
}

/// A [`ModRef`] for each [`MemoryLocation`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemoryEffects(u16);

impl MemoryEffects {
    pub const NONE: Self = Self(0);
    pub const ANY: Self = Self::everywhere(ModRef::all());

    pub const fn everywhere(access: ModRef) -> Self {
        Self(access.bits() as u16 * 0b01_01_01_01_01_01)
    }

    pub const fn only(location: MemoryLocation, access: ModRef) -> Self {
        Self::NONE.with(location, access)
    }

    #[inline]
    pub const fn get(self, location: MemoryLocation) -> ModRef {
        ModRef::from_bits_truncate((self.0 >> (2 * location as u16)) as u8)
    }

    #[must_use]
    pub const fn with(self, location: MemoryLocation, access: ModRef) -> Self {
        let shift = 2 * location as u16;
        Self(self.0 & !(3 << shift) | (access.bits() as u16) << shift)
    }

    /// The least effects that cover these and name only the locations that `dialect` has.
    #[must_use]
    pub fn in_dialect(self, dialect: Dialect) -> Self {
        use MemoryLocation::*;
        let split_from = [(Target0, Inaccessible), (Target1, Inaccessible), (Errno, Other)];
        let lacking = split_from.into_iter().filter(|(part, _)| dialect < part.first_dialect());
        // A location that was never named has the default access, which is no claim of its own.
        let merged = lacking.clone().fold(self, |effects, (part, whole)| {
            let is_named = self.get(part) != self.get(Other);
            if is_named { effects | Self::only(whole, self.get(part)) } else { effects }
        });
        lacking.fold(merged, |effects, (part, _)| effects.with(part, merged.get(Other)))
    }

    /// What is allowed in at least one location.
    pub fn anywhere(self) -> ModRef {
        MemoryLocation::ALL.into_iter().map(|location| self.get(location)).collect()
    }

    pub fn contains(self, other: Self) -> bool {
        self | other == self
    }
}

impl BitOr for MemoryEffects {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for MemoryEffects {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

bitflags::bitflags! {
    /// What may be learnt or kept of a pointer. `ADDRESS` and `PROVENANCE` include their weaker form.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct CaptureParts: u8 {
        const ADDRESS_IS_NULL = 0b0001;
        const ADDRESS = 0b0011;
        const READ_PROVENANCE = 0b0100;
        const PROVENANCE = 0b1100;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Captures {
    /// What may be captured in any way but through the return value.
    pub other: CaptureParts,
    /// What may be captured through the return value.
    pub ret: CaptureParts,
}

impl Captures {
    pub const NONE: Self = Self::anyhow(CaptureParts::empty());
    pub const ALL: Self = Self::anyhow(CaptureParts::all());

    pub const fn anyhow(parts: CaptureParts) -> Self {
        Self { other: parts, ret: parts }
    }

    /// Whether a copy that can access memory may be kept or returned.
    #[inline]
    pub fn has_provenance(self) -> bool {
        (self.other | self.ret).intersects(CaptureParts::PROVENANCE)
    }

    pub fn contains(self, other: Self) -> bool {
        self | other == self
    }
}

impl BitOr for Captures {
    type Output = Self;
    fn bitor(self, rhs: Self) -> Self {
        Self { other: self.other | rhs.other, ret: self.ret | rhs.ret }
    }
}

impl BitAnd for Captures {
    type Output = Self;
    fn bitand(self, rhs: Self) -> Self {
        Self { other: self.other & rhs.other, ret: self.ret & rhs.ret }
    }
}
