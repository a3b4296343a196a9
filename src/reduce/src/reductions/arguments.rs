//! Drops parameters, and the arguments that calls pass for them.

use irvet_ir::signature::{NewParam, SignatureChange, change_signatures};
use irvet_ir::{GlobalId, Module, ParamId, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::edit::{At, StandIns};
use crate::rules::{Signatures, fixed_values};
use crate::sites::Sites;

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
    drop_params(module, sites, |module, function| match module[function].body() {
        Some(body) => {
            let (used, fixed) = (used_params(module, function), fixed_values(module, function));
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

/// For each parameter, the first constant that a call passes.
fn constant_arguments(module: &Module) -> FxHashMap<(GlobalId, ParamId), Value> {
    let mut constants = FxHashMap::default();
    for at in At::each(module) {
        let Some((callee, _)) = module.call_site(at.inst).and_then(|site| site.target) else {
            continue;
        };
        for (index, &arg) in (0..).zip(at.inst.args()).filter(|(_, arg)| arg.as_const().is_some()) {
            constants.entry((callee, ParamId::from_u32(index))).or_insert(arg);
        }
    }
    constants
}
