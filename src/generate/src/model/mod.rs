//! What the generator knows of the program that it writes. Nothing here is random or emits code.

mod effects;
mod facts;
mod shape;
mod signature;

pub(crate) use effects::{Effects, Hazards, Roots, Usage};
pub(crate) use facts::{Bounds, Facts, Kind, Known, Life, Mutability, Pointer, Targets};
pub(crate) use shape::{Content, Part, ShapeId, Shapes};
pub(crate) use signature::{Callee, CalleeId, MAX_PARAMS, Parameter, Passing, Signature, Summary};
