//! Finds miscompilations in LLVM's interprocedural and ARC passes.

pub mod bitcode;
pub mod files;
pub mod pipeline;
pub mod process;
pub mod script;
mod setup;
pub mod subject;

pub use irvet_ir as ir;
pub use pipeline::Pipeline;
pub use setup::Setup;
