//! Drops parameters, and the arguments that calls pass for them.

use irvet_ir::signature::{NewParam, SignatureChange, change_signatures};
use irvet_ir::{
    AttrKind, AttrList, AttrPosition, CallSite, GlobalId, Module, ParamId, TypeId, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::edit::{At, rewrite_insts};
use crate::rules::{calls_named, fixed_values, is_fixed_operand};
use crate::signatures::{Signatures, StandIns};
use crate::sites::Sites;
use crate::undefined::nonzero_values;

/// Parameters that their definition does not use.
pub(super) fn unused(module: &mut Module, sites: &mut Sites) {
    drop_params(module, sites, |module, function| {
        let Some(body) = module[function].body() else { return Vec::new() };
        let used = used_params(module, function);
        body.params().filter(|param| !used.contains(param)).collect()
    });
}

/// Parameters that are used, and those of declarations. The uses get a constant that some call
/// passes, or else zero.
pub(super) fn used(module: &mut Module, sites: &mut Sites) {
    let constants = constant_arguments(module);
    drop_params(module, sites, |module, function| match module[function].body() {
        Some(body) => {
            let (used, mut fixed) = (used_params(module, function), fixed_values(module, function));
            let gets_zero = |value: &Value| {
                value.as_param().is_some_and(|param| !constants.contains_key(&(function, param)))
            };
            fixed.extend(nonzero_values(body).filter(gets_zero));
            body.params()
                .filter(|&param| used.contains(&param) && !fixed.contains(&param.into()))
                .collect()
        }
        None => {
            let count = module.cx.signature(module.function(function).ty).params.len();
            (0..count as u32).map(ParamId::from_u32).collect()
        }
    });
}

/// The arguments that no parameter describes: those of indirect calls, and variable ones.
pub(super) fn undeclared(module: &mut Module, sites: &mut Sites) {
    rewrite_insts(module, |at| {
        let (cx, site) = (at.cx(), at.module.call_site(at.inst)?);
        let (old, args) = (cx.signature(site.call.fn_ty), at.inst.args());
        if is_fixed_operand(at, 0)
            || at.inst.is_must_tail()
            || site.call.attrs.has(cx, AttrPosition::Function, AttrKind::AllocSize)
        {
            return None;
        }
        let declared = if site.target.is_some() { old.params.len() } else { 0 };
        let is_dropped = |&index: &usize| {
            index >= declared && !is_fixed_operand(at, index + 1) && sites.take((at.place(), index))
        };
        let (dropped, kept): (Vec<usize>, Vec<usize>) = (0..args.len()).partition(is_dropped);
        let mut inst = (!dropped.is_empty()).then(|| at.inst.clone())?;
        for index in dropped.into_iter().rev() {
            inst.operands.remove(index + 1);
        }

        let (call, attrs) = (inst.op.call_mut()?, &site.call.attrs);
        let params: Vec<TypeId> =
            kept.iter().filter_map(|&index| old.params.get(index).copied()).collect();
        let sets = kept.iter().map(|&index| attrs.get(AttrPosition::Param(index as u32)));
        call.attrs =
            AttrList::new(attrs.get(AttrPosition::Function), attrs.get(AttrPosition::Return), sets);
        call.fn_ty = cx.fn_type(old.ret, &params, old.variadic);
        call.arg_count = kept.len() as u32;
        Some(inst)
    });
}

/// A `...` for which no call passes anything: that of a function and its calls, or of another call.
pub(super) fn ellipses(module: &mut Module, sites: &mut Sites) {
    let (cx, signatures) = (module.cx.clone(), Signatures::new(module));
    let without_ellipsis = |ty| {
        let old = Some(cx.signature(ty)).filter(|signature| signature.variadic)?;
        Some(cx.fn_type(old.ret, &old.params, false))
    };
    let passes_more =
        |site: &CallSite| site.inst.args().len() > cx.signature(site.call.fn_ty).params.len();
    let mut needed = FxHashSet::default();
    for at in At::each(module) {
        let site = module.call_site(at.inst).filter(passes_more);
        needed.extend(site.and_then(|site| site.target).map(|(callee, _)| callee));
        needed.extend(calls_named(module, at.inst, "llvm.va_start").then_some(at.function));
    }
    let chosen: FxHashMap<GlobalId, TypeId> = (module.functions())
        .filter(|(id, _)| signatures.may_change(*id) && !needed.contains(id))
        .filter_map(|(id, function)| Some((id, without_ellipsis(function.ty)?)))
        .filter(|&(id, _)| sites.take(id))
        .collect();
    rewrite_insts(module, |at| {
        let site = at.module.call_site(at.inst).filter(|site| !passes_more(site))?;
        let fn_ty = match site.target {
            Some((callee, _)) => *chosen.get(&callee)?,
            None if at.inst.is_must_tail() => return None,
            None => without_ellipsis(site.call.fn_ty).filter(|_| sites.take(at.place()))?,
        };
        let mut inst = at.inst.clone();
        inst.op.call_mut()?.fn_ty = fn_ty;
        Some(inst)
    });
    chosen.into_iter().for_each(|(id, ty)| module.function_mut(id).ty = ty);
}

fn used_params(module: &Module, function: GlobalId) -> FxHashSet<ParamId> {
    let operands = module.body(function).insts().flat_map(|(_, inst)| &inst.operands);
    operands.filter_map(|operand| operand.as_param()).collect()
}

fn drop_params(
    module: &mut Module,
    sites: &mut Sites,
    droppable: impl Fn(&Module, GlobalId) -> Vec<ParamId>,
) {
    let signatures = Signatures::new(module);
    let mut changes = Vec::new();
    for (function, _) in module.functions().filter(|&(id, _)| signatures.may_change(id)) {
        let dropped: FxHashSet<ParamId> = droppable(module, function)
            .into_iter()
            .filter(|&param| sites.take((function, param)))
            .collect();
        if !dropped.is_empty() {
            let mut change = SignatureChange::identity(module, function);
            change
                .params
                .retain(|param| !matches!(param, NewParam::Kept(old) if dropped.contains(old)));
            changes.push(change);
        }
    }
    if !changes.is_empty() {
        let mut repair = StandIns { params: constant_arguments(module) };
        change_signatures(module, &changes, &mut repair);
    }
}

/// For each parameter, the first constant other than zero that a call passes.
fn constant_arguments(module: &Module) -> FxHashMap<(GlobalId, ParamId), Value> {
    let mut constants = FxHashMap::default();
    for at in At::each(module) {
        let Some((callee, _)) = module.call_site(at.inst).and_then(|site| site.target) else {
            continue;
        };
        for (index, &arg) in (0..)
            .zip(at.inst.args())
            .filter(|(_, arg)| arg.as_const().is_some_and(|id| !module.cx[id].is_zero()))
        {
            constants.entry((callee, ParamId::from_u32(index))).or_insert(arg);
        }
    }
    constants
}
