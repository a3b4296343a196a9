//! Removes global variables and their initializers.

use irvet_ir::{GlobalId, Linkage, Module, Value};
use rustc_hash::FxHashMap;

use crate::edit::{At, add_params, mentions, reachable_globals};
use crate::mend::{make_declaration, retain_elements};
use crate::rules::{Signatures, fixed_globals};
use crate::sites::Sites;

/// Whether LLVM gives the global a meaning, and a shape, by its name: `llvm.used` and its like.
pub(super) fn is_special(module: &Module, id: GlobalId) -> bool {
    module[id].linkage == Linkage::Appending || module.name(id).starts_with(b"llvm.")
}

/// The variables and declarations that no body, alias or special global leads to.
pub(super) fn unused_globals(module: &Module) -> Vec<GlobalId> {
    let is_root = |&id: &GlobalId| match module[id].as_variable() {
        Some(_) => is_special(module, id),
        None => !module[id].is_declaration(),
    };
    let ids = module.global_ids();
    let used = reachable_globals(module, ids.iter().copied().filter(is_root));
    ids.into_iter().filter(|id| !used.contains(id)).collect()
}

pub(super) fn unused(module: &mut Module, sites: &mut Sites) {
    for id in unused_globals(module) {
        if module[id].as_variable().is_some() && sites.take(id) {
            module.remove(id);
        }
    }
}

/// The uses become `null`.
pub(super) fn used(module: &mut Module, sites: &mut Sites) {
    let fixed = fixed_globals(module);
    for id in module.global_ids() {
        if module[id].as_variable().is_some() && !fixed.contains(&id) && sites.take(id) {
            module.remove(id);
        }
    }
}

/// The entries of `llvm.used`, `llvm.global_ctors` and their like.
pub(super) fn special(module: &mut Module, sites: &mut Sites) {
    for id in module.global_ids() {
        if is_special(module, id) {
            retain_elements(module, id, |entry| !sites.take((id, entry)));
        }
    }
}

pub(super) fn initializers(module: &mut Module, sites: &mut Sites) {
    let fixed = fixed_globals(module);
    for id in module.global_ids() {
        let is_defined = module[id].as_variable().is_some_and(|variable| variable.init.is_some());
        if is_defined && !is_special(module, id) && !fixed.contains(&id) && sites.take(id) {
            make_declaration(module, id);
        }
    }
}

/// A variable that one function uses, and only as a whole operand, becomes its parameter.
pub(super) fn to_arguments(module: &mut Module, sites: &mut Sites) {
    let (signatures, fixed) = (Signatures::new(module), fixed_globals(module));
    let mut users: FxHashMap<GlobalId, Vec<GlobalId>> = FxHashMap::default();
    for (user, global) in module.globals() {
        mentions(&module.cx, global)
            .into_iter()
            .for_each(|id| users.entry(id).or_default().push(user));
    }
    for id in module.global_ids() {
        let Some(users @ &[user, ..]) = users.get(&id).map(Vec::as_slice) else { continue };
        if module[id].as_variable().is_none()
            || fixed.contains(&id)
            || module.get(user).and_then(|user| user.body()).is_none()
        {
            continue;
        }
        let address = module.address_of(id);
        let operands = At::each_in(module, user)
            .filter(|at| at.inst.op != irvet_ir::Op::LandingPad)
            .flat_map(|at| &at.inst.operands);
        let whole = operands.filter(|&&operand| operand == address.into()).count();
        if whole == users.len() && signatures.takes_new_params(module, user) && sites.take(id) {
            let param = add_params(module, &[(user, module.cx[address].ty)])[0];
            module.body_mut(user).replace_all_uses(Value::Const(address), param);
            module.remove(id);
        }
    }
}
