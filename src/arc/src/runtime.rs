//! What the passes may add to a module. Functions are optimized side by side, with the module
//! read-only, so all of it is added first, and what no function came to use is taken out again.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use irvet_ir::{
    AttrKind, AttrSetId, Function, Global, GlobalId, GlobalKind, Intrinsic, Linkage, MdId, MdKind,
    MdNode, Module, TypeId, Value,
};

pub(crate) struct Runtime {
    callees: Vec<Callee>,
    pub(crate) imprecise: MdKind,
    /// The operand of `!clang.imprecise_release`.
    pub(crate) empty_node: MdId,
    pub(crate) only_nounwind: AttrSetId,
}

struct Callee {
    intrinsic: Intrinsic,
    id: GlobalId,
    fn_ty: TypeId,
    address: Value,
    /// Whether the module had the declaration, or has come to call it.
    is_wanted: AtomicBool,
}

impl Runtime {
    pub(crate) fn declare(module: &mut Module, callees: &[Intrinsic]) -> Self {
        let empty = MdNode::tuple([]);
        let existing = module.metadata().nodes.iter().find(|(_, node)| **node == empty);
        Self {
            empty_node: existing.map(|(id, _)| id).unwrap_or_else(|| module.add_node(empty)),
            callees: callees.iter().map(|&it| Callee::declare(module, it)).collect(),
            imprecise: MdKind::new(&module.cx, b"clang.imprecise_release"),
            only_nounwind: module.cx.attr_set([AttrKind::NoUnwind.into()]),
        }
    }

    /// The type and address of one of the declared functions, for a new call.
    pub(crate) fn callee(&self, intrinsic: Intrinsic) -> (TypeId, Value) {
        let callee = self.callees.iter().find(|it| it.intrinsic == intrinsic);
        let callee = callee.expect("a pass lists the functions that it calls");
        callee.is_wanted.store(true, Relaxed);
        (callee.fn_ty, callee.address)
    }

    pub(crate) fn remove_unused(self, module: &mut Module) {
        let unused = self.callees.iter().filter(|callee| !callee.is_wanted.load(Relaxed));
        unused.for_each(|callee| module.remove(callee.id));
    }
}

impl Callee {
    fn declare(module: &mut Module, intrinsic: Intrinsic) -> Self {
        let (ret, params): (_, &[_]) = match intrinsic {
            Intrinsic::ObjcStoreStrong => (TypeId::VOID, &[TypeId::PTR; 2]),
            Intrinsic::ObjcRelease => (TypeId::VOID, &[TypeId::PTR]),
            _ => (TypeId::PTR, &[TypeId::PTR]),
        };
        let fn_ty = module.cx.fn_type(ret, params, false);
        let name = format!("llvm.{}", intrinsic.base_name().expect("a known intrinsic"));
        let existing = module.find(&name);
        let id = existing.unwrap_or_else(|| {
            let attrs = intrinsic.attrs(&module.cx, module.cx.signature(fn_ty));
            let function = GlobalKind::Function(Function { attrs, ..Function::declaration(fn_ty) });
            module.add(&name, Global::new(Linkage::External, function))
        });
        let address = module.address_of(id).into();
        Self { intrinsic, id, fn_ty, address, is_wanted: existing.is_some().into() }
    }
}
