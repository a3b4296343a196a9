//! Analyses that passes share. Each reads a module and changes nothing.
//!
//! All of them take time in proportion to what they read, and none recurses on the host stack
//! over blocks or functions. The oracles must not use this crate: a shared mistake would hide
//! itself.

pub mod allocation;
mod components;
mod demand;
pub mod explorer;
mod flow;
pub mod fold;
mod int_set;
pub mod library;
pub mod loops;
pub mod pointer;
mod range;
mod scoped;

pub use components::Components;
pub use demand::Demand;
pub use flow::{Flow, Local, Time};
pub use int_set::IntSet;
pub use range::Range;
pub use scoped::ScopedTable;
