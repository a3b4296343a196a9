//! Finds miscompilations in LLVM's interprocedural and ARC passes.
//!
//! A [`Generator`] makes a module. A [`Tester`] has a [`subject`] optimize it and the oracle compare
//! the two, which may give a [`Fault`]. [`triage`] minimizes that, and a [`Finding`] describes it. A
//! [`campaign`] does all this in a loop.
//!
//! To test a pass of your own with proptest, start at [`testing`].
//!
//! ```
//! use irvet::subject::SubjectConfig;
//! use irvet::{Setup, ir};
//!
//! let source = ir::read("define ptr @id(ptr %p) { ret ptr %p }")?;
//! let reader = ir::Reader { cx: source.cx.clone(), dialect: None };
//! let target = reader.parse("define nonnull ptr @id(ptr %p) { ret ptr %p }")?;
//!
//! let mut tester = Setup::new(SubjectConfig::default(), None)?.tester()?;
//! let faults = tester.compare(&source, target).faults;
//! assert_eq!(faults[0].symptom(), "false nonnull");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod bitcode;
pub mod campaign;
mod case;
pub mod compare;
mod fault;
pub mod files;
pub mod finding;
mod fuzz_target;
pub mod pipeline;
pub mod process;
mod property;
pub mod report;
pub mod script;
mod setup;
mod store;
mod stored;
pub mod subject;
mod tester;
pub mod testing;
pub mod triage;

pub use case::Generator;
pub use fault::{Fault, Miscompilation};
pub use finding::Finding;
pub use fuzz_target::FuzzTarget;
pub use irvet_generate as generate;
pub use irvet_ir as ir;
pub use irvet_reduce as reduce;
pub use irvet_refine as refine;
pub use irvet_refine::Class;
pub use pipeline::Pipeline;
pub use property::Property;
pub use setup::Setup;
pub use store::Store;
pub use tester::{Examination, Tester, Trial};
