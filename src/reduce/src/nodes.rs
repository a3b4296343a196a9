//! Which metadata nodes a module still prints.

use irvet_ir::{Body, ConstKind, MdId, MdValue, Module, RecordArg};

/// The nodes that `module` refers to, each after the first node that refers to it.
pub(crate) fn reachable_nodes(module: &Module) -> Vec<MdId> {
    let named = module.metadata().named.iter().flat_map(|(_, nodes)| nodes.iter().copied());
    closure(module, named.chain(attached_nodes(module)))
}

/// The nodes that globals and instructions refer to directly.
pub(crate) fn attached_nodes(module: &Module) -> impl Iterator<Item = MdId> {
    module.globals().flat_map(|(_, global)| {
        let of_body = global.body().into_iter().flat_map(|body| nodes_of_body(module, body));
        global.metadata.iter().map(|(_, node)| node).chain(of_body)
    })
}

fn nodes_of_body(module: &Module, body: &Body) -> impl Iterator<Item = MdId> {
    body.insts().flat_map(move |(id, inst)| {
        let passed = inst.args().iter().filter_map(|arg| match module.cx[arg.as_const()?].kind {
            ConstKind::Metadata(value) => value.as_node(),
            _ => None,
        });
        let records = body.debug_records.get(&id).into_iter().flatten();
        let recorded = records.flat_map(|record| &record.args).filter_map(|arg| match *arg {
            RecordArg::Node(node) => Some(node),
            _ => None,
        });
        inst.metadata.iter().map(|(_, node)| node).chain(passed).chain(recorded)
    })
}

/// `roots` and all that they refer to, breadth first.
pub(crate) fn closure(module: &Module, roots: impl Iterator<Item = MdId>) -> Vec<MdId> {
    let mut seen = vec![false; module.metadata().nodes.len()];
    if seen.is_empty() {
        return Vec::new();
    }
    let mut is_new = |node: &MdId| !std::mem::replace(&mut seen[node.as_u32() as usize], true);
    let mut found: Vec<MdId> = roots.filter(&mut is_new).collect();
    let mut next = 0;
    while let Some(&node) = found.get(next) {
        found.extend(module[node].values().filter_map(MdValue::as_node).filter(&mut is_new));
        next += 1;
    }
    found
}
