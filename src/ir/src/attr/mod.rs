//! Attributes: interned sets, and lists that hold one set for each position.

mod effects;
mod kind;
mod list;
mod set;
mod values;

pub use effects::{CaptureParts, Captures, MemoryEffects, MemoryLocation, ModRef};
pub use kind::{ArgSyntax, AttrKind, Places};
pub use list::{AttrList, AttrPosition};
pub use set::{Attr, AttrArg, AttrSet, AttrSetId};
pub use values::{AllocKind, FpClasses, IntRange};
