//! Removes global variables and their initializers.

use irvet_ir::{GlobalId, Linkage, Module, Op, Value};
use rustc_hash::FxHashMap;

use crate::mend::{make_declaration, retain_elements};
use crate::references::{reachable_globals, use_counts};
use crate::rules::fixed_globals;
use crate::signatures::{Signatures, add_params};
use crate::sites::Sites;
use crate::undefined::nonzero_values;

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

/// The uses become `null`, unless one is an access.
pub(super) fn used(module: &mut Module, sites: &mut Sites) {
    let mut fixed = fixed_globals(module);
    let addresses = module.bodies().flat_map(|(_, body)| nonzero_values(body));
    fixed.extend(addresses.filter_map(|address| module.as_global(address)));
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
    let (signatures, fixed, uses) =
        (Signatures::new(module), fixed_globals(module), use_counts(module));
    let mut chosen = Vec::new();
    for (function, body) in
        module.bodies().filter(|&(id, _)| signatures.takes_new_params(module, id))
    {
        let insts = body.insts().filter(|(_, inst)| inst.op != Op::LandingPad);
        let mut seen: FxHashMap<GlobalId, usize> = FxHashMap::default();
        for id in insts
            .flat_map(|(_, inst)| &inst.operands)
            .filter_map(|&operand| module.as_global(operand))
        {
            let count = seen.entry(id).or_default();
            *count += 1;
            if *count == uses[&id]
                && module[id].as_variable().is_some()
                && !fixed.contains(&id)
                && sites.take(id)
            {
                chosen.push((function, id, module.address_of(id)));
            }
        }
    }
    let types: Vec<_> =
        chosen.iter().map(|&(function, _, address)| (function, module.cx[address].ty)).collect();
    let addresses = chosen.iter().map(|&(.., address)| Value::from(address));
    let params: FxHashMap<Value, Value> = addresses.zip(add_params(module, &types)).collect();
    for run in chosen.chunk_by(|a, b| a.0 == b.0) {
        module.body_mut(run[0].0).replace_values(&params);
        run.iter().for_each(|&(_, id, _)| module.remove(id));
    }
}
