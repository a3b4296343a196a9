//! What each operation computes, and when it gives poison or is undefined.
//!
//! These are pure functions of their operands. Each takes the [`Role`](crate::Role), because
//! unknown bits are read in two ways. In a source, the result must cover everything that any
//! filling of them could give, and may cover more. Elsewhere, the result's bits must be what one
//! filling really gives, and poison or a fault must really be possible.

pub(crate) mod float;
pub(crate) mod float_intrinsic;
pub(crate) mod int;
pub(crate) mod int_intrinsic;
pub(crate) mod word;
