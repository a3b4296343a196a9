//! Calls of the C allocator, known by name as LLVM knows them.

use bstr::ByteSlice;
use irvet_ir::{Align, AttrKind, AttrPosition, CallSite, Function, Module, Op, TypeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AllocatorCall {
    /// `malloc(size)`, or `calloc(count, size)` if `zeroed`.
    Allocate {
        zeroed: bool,
    },
    Free,
}

impl AllocatorCall {
    /// What C promises of a block: it suits every basic type.
    pub fn block_align() -> Align {
        Align::of_offset(16)
    }

    /// `None` for anything but a plain `call` of a declared `malloc`, `calloc` or `free`.
    pub fn of(module: &Module, caller: &Function, site: CallSite) -> Option<Self> {
        let inst = Some(site.inst).filter(|inst| matches!(inst.op, Op::Call(_)))?;
        let (id, _) = site.target.filter(|(_, callee)| callee.body.is_none())?;
        let signature = module.cx.signature(site.call.fn_ty);
        let takes_sizes = signature.ret == TypeId::PTR
            && signature.params.iter().all(|&ty| ty == TypeId::I32 || ty == TypeId::I64);
        let call = match (module.name(id).as_bytes(), inst.args()) {
            (b"malloc", [_]) if takes_sizes => Self::Allocate { zeroed: false },
            (b"calloc", [_, _]) if takes_sizes => Self::Allocate { zeroed: true },
            (b"free", [_]) if *signature.params == [TypeId::PTR] && inst.ty == TypeId::VOID => {
                Self::Free
            }
            _ => return None,
        };
        let has = |kind| site.has_attr(AttrPosition::Function, kind);
        let is_builtin =
            has(AttrKind::Builtin) || allows_builtins(module, caller) && !has(AttrKind::NoBuiltin);
        (is_builtin && site.call.bundles.is_empty()).then_some(call)
    }
}

/// Whether library functions that `caller` calls may be known by their names.
pub(crate) fn allows_builtins(module: &Module, caller: &Function) -> bool {
    let attrs = &module.cx[caller.attrs.get(AttrPosition::Function)];
    !attrs.iter().any(|attr| match attr.arg {
        irvet_ir::AttrArg::Keyed(key, _) => module.cx[key].starts_with(b"no-builtin"),
        _ => false,
    })
}
