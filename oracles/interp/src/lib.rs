//! An interpreter for LLVM IR that enforces every attribute.
//!
//! A [`Program`] is a module lowered to register code, one function at a time and only once. A
//! [`Machine`] runs it any number of times on reused memory. Guest calls do not use the host
//! stack, so a machine can pause at a call of a declared function and let its driver play the
//! outside world. [`run_main`] is the simplest driver.
//!
//! Where LangRef leaves a choice or a doubt, the program's [`Role`] settles it. `docs/semantics.md`
//! lists the rules.

mod builtins;
mod checks;
mod claim;
mod exec;
mod fault;
mod lower;
mod machine;
mod memory;
mod objc;
mod outside;
mod process;
mod program;
mod report;
mod semantics;
mod shape;
mod step;
mod value;

pub use builtins::is_library_name;
pub use checks::capture::{Disguise, Inspection};
pub use checks::progress::Cycle;
pub use claim::{Cause, ClaimSite, Claimed, Location};
pub use fault::{Fault, FaultKind, Limit, Rule, Span, Stop};
pub use machine::{Limits, Machine, Pause, RunChoices, Speculation, VolatileAccess};
pub use memory::{
    Address, Bytes, Footprint, Liveness, NewObject, Object, ObjectId, ObjectKind, OriginId,
};
pub use objc::{Instances, attached_call, runtime_function};
pub use outside::ExternalCall;
pub use process::{Process, Stopped, run_main};
pub use program::{Placement, Program, Role, region, visible_globals};
pub use semantics::float::classify;
pub use shape::{Class, LaneType, Shape};
pub use value::{Cell, Cells, Taint};
