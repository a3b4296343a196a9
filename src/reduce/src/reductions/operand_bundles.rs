//! Removes operand bundles from calls.

use irvet_ir::Module;

use crate::edit::rewrite_insts;
use crate::rules::calls_named;
use crate::sites::Sites;

pub(super) fn remove(module: &mut Module, sites: &mut Sites) {
    rewrite_insts(module, |at| {
        // These intrinsics are defined by their bundles, and these bundles pair two instructions.
        if calls_named(at.module, at.inst, "llvm.experimental.") {
            return None;
        }
        let is_paired = |tag| {
            ["preallocated", "convergencectrl", "funclet"].iter().any(|&name| at.cx()[tag] == name)
        };
        let tags = at.inst.bundles().map(|(tag, _)| tag);
        let removed: Vec<_> =
            tags.filter(|&tag| !is_paired(tag) && sites.take((at.place(), tag))).collect();
        let mut inst = (!removed.is_empty()).then(|| at.inst.clone())?;
        inst.retain_bundles(|tag| !removed.contains(&tag));
        Some(inst)
    });
}
