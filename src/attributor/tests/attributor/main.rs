//! The Attributor's tests. Whether its results are *true* is for irvet's oracle to judge, in the
//! tests of that crate; these say what it finds, and that LLVM accepts what it writes.

mod cases;
mod options;
mod scale;
mod suites;
