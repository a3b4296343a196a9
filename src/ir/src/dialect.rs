//! Which LLVM version's spelling and semantics apply.

use std::fmt;
use std::str::FromStr;

/// An LLVM major version, 19 or later. Older text is read, and upgraded to 19.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Dialect(u32);

impl Dialect {
    pub const LLVM_19: Self = Self(19);
    /// Adds `samesign`.
    pub const LLVM_20: Self = Self(20);
    /// Adds `captures(...)` in place of `nocapture`, `errnomem` and `dead_on_return`.
    pub const LLVM_21: Self = Self(21);
    /// Adds `ptrtoaddr`, `nocreateundeforpoison` and `target_mem`; lifetime markers lose their size.
    pub const LLVM_22: Self = Self(22);
    /// Respells floating-point literals, and no longer counts volatile accesses against `nosync`.
    pub const LLVM_23: Self = Self(23);

    pub fn new(major: u32) -> Option<Self> {
        (major >= Self::LLVM_19.0).then_some(Self(major))
    }

    pub fn major(self) -> u32 {
        self.0
    }
}

impl Default for Dialect {
    fn default() -> Self {
        Self::LLVM_22
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for Dialect {
    type Err = &'static str;
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().ok().and_then(Self::new).ok_or("expected an LLVM major version, 19 or later")
    }
}
