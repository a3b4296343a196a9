//! irvet as its users meet it. The LLVM tests need `cargo build -p irvet-llvm` first.

mod arc;
mod bad_input;
mod campaigns;
mod check;
mod compare;
mod desk;
mod docs;
mod found;
mod gates;
mod properties;
mod reduce;
mod reports;
mod subjects;
