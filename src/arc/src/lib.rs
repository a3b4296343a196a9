//! An optimizer for Objective-C's automatic reference counting.
//!
//! ```
//! let mut module = irvet_ir::read(
//!     "declare ptr @llvm.objc.retain(ptr)
//!      declare void @llvm.objc.release(ptr)
//!      define void @f(ptr %x) {
//!        call ptr @llvm.objc.retain(ptr %x)
//!        call void @llvm.objc.release(ptr %x)
//!        ret void
//!      }",
//! )?;
//! let statistics = irvet_arc::optimize(&mut module);
//! assert_eq!(statistics.count(irvet_arc::Rewrite::UnneededPair), 1);
//! # Ok::<(), irvet_ir::Diagnostic>(())
//! ```
//!
//! Three words recur. A *name* is a value together with its copies. A *release point* is an
//! instruction that may lower a reference count. A release is *precise* unless it is marked
//! `!clang.imprecise_release`: it then promises that its object lives that long, used or not.
//! `docs/arc.md` says what the passes assume of their input.

mod analysis;
mod contract;
mod driver;
mod editor;
mod kind;
mod optimize;
mod runtime;
mod statistics;

use irvet_ir::{GlobalId, Module};

use driver::Functions;
use editor::Editor;
use kind::Kind;
pub use statistics::{Pass, Rewrite, Statistics};

/// `objc-arc`: removes and moves reference-counting calls.
pub fn optimize(module: &mut Module) -> Statistics {
    let functions = Functions::classify(module);
    let autoreleasers = optimize::pools::Autoreleasers::new(module, &functions);
    let run = |editor: &mut Editor| optimize::run(editor, &autoreleasers);
    functions.run(module, Pass::Optimize, optimize::CALLEES, run)
}

/// `objc-arc-contract`: fuses calls and prepares them for code generation. It deletes the
/// `clang.arc.use` markers that [`optimize`] depends on, so it comes last.
pub fn contract(module: &mut Module) -> Statistics {
    let target = contract::Target::new(module);
    let run = |editor: &mut Editor| contract::run(editor, &target);
    Functions::classify(module).run(module, Pass::Contract, contract::CALLEES, run)
}

/// `objc-arc-expand`: uses a call's operand wherever its result, which is the same, was used.
pub fn expand(module: &mut Module) -> Statistics {
    Functions::classify(module).run(module, Pass::Expand, &[], contract::results::expand)
}

/// How many calls of the runtime a function makes, attached ones included.
pub fn runtime_calls(module: &Module, function: GlobalId) -> usize {
    let insts = module[function].body().into_iter().flat_map(|body| body.insts());
    let calls = |(_, inst)| {
        usize::from(Kind::of(module, inst).is_runtime_call())
            + usize::from(Kind::attached_to(module, inst).is_some())
    };
    insts.map(calls).sum()
}
