//! The arguments of `range`, `nofpclass` and `allockind`.

use crate::Int;

/// The half-open range `[start, end)`, which may wrap. Equal bounds make it empty.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct IntRange {
    pub start: Int,
    pub end: Int,
}

bitflags::bitflags! {
    /// Classes of floating-point value, numbered as in `llvm.is.fpclass`. Each name, in lower
    /// case, is the keyword; groups come before their members so that they print first.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct FpClasses: u16 {
        const ALL = 0x3ff;
        const NAN = 0x3;
        const SNAN = 0x1;
        const QNAN = 0x2;
        const INF = 0x204;
        const NINF = 0x4;
        const PINF = 0x200;
        const ZERO = 0x60;
        const NZERO = 0x20;
        const PZERO = 0x40;
        const SUB = 0x90;
        const NSUB = 0x10;
        const PSUB = 0x80;
        const NORM = 0x108;
        const NNORM = 0x8;
        const PNORM = 0x100;
    }
}

bitflags::bitflags! {
    /// Each name, in lower case, is the keyword.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct AllocKind: u8 {
        const ALLOC = 1;
        const REALLOC = 2;
        const FREE = 4;
        const UNINITIALIZED = 8;
        const ZEROED = 16;
        const ALIGNED = 32;
    }
}
