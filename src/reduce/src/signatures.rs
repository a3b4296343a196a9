//! Which signatures may change, and changing them.

use irvet_ir::signature::{NewParam, Repair, SignatureChange, change_signatures};
use irvet_ir::{
    AttrKind, AttrPosition, Body, Builder, CallingConv, Context, Function, GlobalId, GlobalKind,
    InstId, Module, ParamId, Symbol, TypeId, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::reductions::names;
use crate::rules::{TIED, calls_named, is_tail_bound};
use crate::stand_ins::stand_in;

/// What the rest of the module demands of each function's signature.
pub(crate) struct Signatures {
    fixed: FxHashSet<GlobalId>,
    called: FxHashSet<GlobalId>,
}

impl Signatures {
    pub(crate) fn new(module: &Module) -> Self {
        let (mut fixed, mut called) = (FxHashSet::default(), FxHashSet::default());
        for (id, global) in module.globals() {
            match &global.kind {
                GlobalKind::IFunc(ifunc) => module
                    .cx
                    .walk_constant(ifunc.target, &mut |_, part| fixed.extend(part.named_global())),
                GlobalKind::Function(function)
                    if !has_own_rules(&module.cx, function) && global.intrinsic().is_none() => {}
                _ => drop(fixed.insert(id)),
            }
            if let Some(twin) = global.as_function().and_then(|it| zeroing_twin(&module.cx, it)) {
                fixed.extend(module.find(&module.cx[twin]).into_iter().chain([id]));
            }
            for (_, inst) in global.body().into_iter().flat_map(Body::insts) {
                let Some(call) = inst.op.call() else { continue };
                let callee = module.as_global(inst.operands[0]);
                called.extend(callee);
                if is_tail_bound(module, inst) || calls_named(module, inst, "llvm.localescape") {
                    fixed.extend(callee.into_iter().chain([id]));
                }
                if call
                    .attrs
                    .iter()
                    .any(|(_, set)| TIED.into_iter().any(|kind| module.cx[set].has(kind)))
                {
                    fixed.extend(callee);
                }
            }
        }
        Self { fixed, called }
    }

    pub(crate) fn may_change(&self, function: GlobalId) -> bool {
        !self.fixed.contains(&function)
    }

    /// Whether a new parameter would get its values from outside. The start-up code, which calls
    /// `main`, would pass none.
    pub(crate) fn takes_new_params(&self, module: &Module, function: GlobalId) -> bool {
        self.may_change(function)
            && !self.called.contains(&function)
            && module.name(function) != "main"
    }
}

/// The name of the allocator that `function` names as its zeroing variant. The two must agree in
/// signature and family.
pub(crate) fn zeroing_twin(cx: &Context, function: &Function) -> Option<Symbol> {
    cx[function.attrs.get(AttrPosition::Function)].string(cx, "alloc-variant-zeroed")
}

fn has_own_rules(cx: &Context, function: &Function) -> bool {
    let binds = [AttrKind::InAlloca, AttrKind::Preallocated, AttrKind::Naked];
    function.attrs.iter().any(|(_, set)| binds.into_iter().any(|kind| cx[set].has(kind)))
        || is_interrupt_handler(cx, function)
}

/// Such a function's first parameter must be `byval`.
pub(crate) fn is_interrupt_handler(cx: &Context, function: &Function) -> bool {
    has_conv(cx, function, &["x86_intrcc", "cc 83"])
}

/// Whether `sret` or the calling convention keeps `function` from returning a value.
pub(crate) fn must_return_void(cx: &Context, function: &Function) -> bool {
    let entry_points = [
        "amdgpu_kernel",
        "cc 91",
        "spir_kernel",
        "cc 76",
        "ptx_kernel",
        "cc 71",
        "amdgpu_cs_chain",
        "cc 104",
        "amdgpu_cs_chain_preserve",
        "cc 105",
    ];
    function.attrs.iter().any(|(_, set)| cx[set].has(AttrKind::SRet))
        || has_conv(cx, function, &entry_points)
}

fn has_conv(cx: &Context, function: &Function, names: &[&str]) -> bool {
    matches!(function.conv, CallingConv::Other(own) if names.iter().any(|&name| cx[own] == name))
}

/// Appends parameters to functions, and returns them in the same order.
pub(crate) fn add_params(module: &mut Module, added: &[(GlobalId, TypeId)]) -> Vec<Value> {
    let (mut changes, mut params) = (Vec::new(), Vec::new());
    for run in added.chunk_by(|a, b| a.0 == b.0) {
        let mut change = SignatureChange::identity(module, run[0].0);
        for &(_, ty) in run {
            params.push(ParamId::from_u32(change.params.len() as u32));
            change.params.push(NewParam::Added(ty));
        }
        changes.push(change);
    }
    change_with_stand_ins(module, &changes);
    for (&(function, ty), &param) in added.iter().zip(&params) {
        module.body_mut(function)[param].name =
            Some(module.cx.symbol(names::of_param(&module.cx, ty)));
    }
    params.into_iter().map(Value::from).collect()
}

pub(crate) fn change_with_stand_ins(module: &mut Module, changes: &[SignatureChange]) {
    if !changes.is_empty() {
        change_signatures(module, changes, &mut StandIns::default());
    }
}

/// Fills the gaps of a signature change with stand-ins.
#[derive(Default)]
pub(crate) struct StandIns {
    /// Better values for some of the dropped parameters.
    pub(crate) params: FxHashMap<(GlobalId, ParamId), Value>,
}

fn passable_stand_in(cx: &Context, ty: TypeId) -> Value {
    stand_in(cx, ty).unwrap_or_else(|| cx.poison(ty).into())
}

impl Repair for StandIns {
    fn argument(
        &mut self,
        at: &mut Builder,
        _: GlobalId,
        _: ParamId,
        ty: TypeId,
        _: &[Value],
    ) -> Value {
        passable_stand_in(at.cx, ty)
    }

    fn dropped_param(
        &mut self,
        at: &mut Builder,
        function: GlobalId,
        old: ParamId,
        ty: TypeId,
    ) -> Value {
        self.params.get(&(function, old)).copied().unwrap_or_else(|| passable_stand_in(at.cx, ty))
    }

    fn returned(&mut self, at: &mut Builder, _: GlobalId, _: InstId, ty: TypeId) -> Value {
        passable_stand_in(at.cx, ty)
    }

    fn lost_result(&mut self, cx: &Context, _: GlobalId, ty: TypeId) -> Value {
        passable_stand_in(cx, ty)
    }
}
