//! Removes attachments, the entries of named metadata, and the operands of distinct tuples.

use irvet_ir::{MdId, MdKind, MdNode, MdShape, MdValue, Module};

use super::debug_info::{UNITS, nodes_in_use};

use crate::edit::{At, rewrite_insts};
use crate::sites::Sites;

pub(super) fn attachments(module: &mut Module, sites: &mut Sites) {
    rewrite_insts(module, |at| {
        // In a function with debug info, a call needs its location.
        let is_needed = |kind| kind == MdKind::Dbg && at.inst.op.call().is_some();
        let mut metadata = at.inst.metadata.clone();
        metadata.retain(|kind, _| is_needed(kind) || !sites.take((at.place(), kind)));
        (metadata != at.inst.metadata).then(|| irvet_ir::Inst { metadata, ..at.inst.clone() })
    });
    for id in module.global_ids() {
        let mut metadata = module[id].metadata.clone();
        metadata.retain(|kind, node| kind == MdKind::Dbg || !sites.take((id, kind, node)));
        if metadata != module[id].metadata {
            module[id].metadata = metadata;
        }
    }
}

pub(super) fn named(module: &mut Module, sites: &mut Sites) {
    let cx = module.cx.clone();
    let old = &module.metadata().named;
    let in_use = nodes_in_use(module);
    let has_debug_info = !module.metadata().named(&cx, UNITS).is_empty()
        || in_use.iter().any(|&id| matches!(module[id].shape, MdShape::Specialized { .. }));
    let flags = module.metadata().named(&cx, "llvm.module.flags");
    let is_needed = |node: MdId| match module[node].elements() {
        // Without this flag, LLVM drops all debug info as it reads the module.
        &[_, MdValue::String(key), _] if flags.contains(&node) => {
            has_debug_info && cx[key] == "Debug Info Version"
                || is_required(module, flags, MdValue::String(key))
        }
        _ => module[node].is(&cx, "DICompileUnit") && in_use.contains(&node),
    };
    let mut named = old.clone();
    named.retain_mut(|(name, nodes)| {
        if nodes.is_empty() {
            return !sites.take(*name);
        }
        nodes.retain(|&node| is_needed(node) || !sites.take((*name, node)));
        !nodes.is_empty()
    });
    if named != *old {
        module.metadata_mut().named = named;
    }
}

/// Whether another module flag, of the behaviour `Require`, names the flag `key`.
fn is_required(module: &Module, flags: &[MdId], key: MdValue) -> bool {
    let demands = flags.iter().filter_map(|&flag| module[flag].elements().get(2)?.as_node());
    demands.into_iter().any(|demand| module[demand].elements().first() == Some(&key))
}

/// Shortens the distinct tuples whose shape the verifier leaves open: loop ids, and those under a
/// name that is not LLVM's.
pub(super) fn operands(module: &mut Module, sites: &mut Sites) {
    let loops = At::each(module).filter_map(|at| at.inst.metadata.get(MdKind::Loop));
    let named =
        module.metadata().named.iter().filter(|(name, _)| !module.cx[*name].starts_with(b"llvm."));
    let roots: Vec<MdId> =
        loops.chain(named.flat_map(|(_, nodes)| nodes.iter().copied())).collect();
    for id in roots {
        let old = module[id].elements();
        if module[id].distinct {
            let kept = MdNode::tuple(
                old.iter()
                    .copied()
                    .filter(|&value| value == MdValue::Node(id) || !sites.take((id, value))),
            );
            if kept.elements().len() < old.len() {
                module.metadata_mut().nodes[id].shape = kept.shape;
            }
        }
    }
}
