//! Executes instructions.

mod aggregate;
mod atomic;
pub(crate) mod call;
pub(crate) mod compute;
mod constant;
mod encoding;
mod general;
mod intrinsic;
mod pointer;
mod shortcut;
mod specialized;
mod transfer;
mod varargs;

use irvet_ir::{Context, Type, TypeId};

use crate::Cells;

/// An operand of the general interpreter.
#[derive(Clone, Debug)]
pub(crate) struct Typed {
    pub(crate) ty: TypeId,
    pub(crate) cells: Cells,
}

/// Whether the size of `ty` depends on `vscale`.
pub(crate) fn is_scalable(cx: &Context, ty: TypeId) -> bool {
    matches!(cx[ty], Type::Vector { scalable: true, .. })
        || cx[ty].members().iter().any(|&member| is_scalable(cx, member))
}
