//! `norecurse`: the function lies on no cycle of the dynamic call graph.
//!
//! The graph has the live call edges, and one more node for all code outside the module. Calls that
//! may call back lead to that node, and it leads to every function that it can name. A function
//! that is declared `norecurse` is on no cycle of a defined run, so no edge leaves it. This is
//! computed once, from liveness that is final.

use cranelift_entity::EntityRef;
use irvet_analysis::Components;
use irvet_ir::{AttrKind, AttrPosition, Buckets, Intrinsic};

use crate::program::{Call, FuncId};
use crate::solver::Solver;

#[derive(Clone, Default)]
pub(crate) struct Recursion {
    on_cycle: Vec<bool>,
    /// Each function's component in the graph without the outside.
    components: Vec<usize>,
}

impl Recursion {
    pub(crate) fn new(solver: &mut Solver) -> Self {
        let program = solver.program;
        let outside = program.functions.len();
        let mut edges = Vec::new();
        for (id, function) in &program.functions {
            edges.extend(function.is_open.then_some((outside, id.index())));
            if function.attrs.has(AttrKind::NoRecurse) || !solver.is_called(id) {
                continue;
            }
            for &Call { site, described: call, body, intrinsic, .. } in &function.calls {
                if intrinsic.is_some_and(never_calls_back) || !solver.is_live(site) {
                    continue;
                }
                if let Some(callee) = body {
                    edges.push((id.index(), callee.index()));
                    continue;
                }
                for callee in solver.callees(site, call) {
                    let named = callee.global.and_then(|(global, _)| program.function_of(global));
                    edges.extend(named.or(callee.code).map(|to| (id.index(), to.index())));
                    // `nocallback` has no effect on a function that the module defines.
                    let is_leaf = callee.has(program, AttrKind::NoRecurse)
                        || named.is_none()
                            && (callee.has(program, AttrKind::NoCallback)
                                || callee.global.is_some()
                                    && call.has_attr(AttrPosition::Function, AttrKind::NoCallback));
                    if callee.code.is_none() && !is_leaf {
                        edges.push((id.index(), outside));
                    }
                }
            }
        }
        let edges = Buckets::new(outside + 1, &edges);
        let all = Components::new(outside + 1, |node| edges.get(node).iter().copied());
        let inside = Components::new(outside, |node| {
            edges.get(node).iter().copied().filter(|&to| to != outside)
        });
        Self {
            on_cycle: (0..outside).map(|node| all.is_on_cycle(node)).collect(),
            components: (0..outside).map(|node| inside.of(node)).collect(),
        }
    }

    pub(crate) fn may_recurse(&self, function: FuncId) -> bool {
        self.on_cycle[function.index()]
    }

    /// Whether a call from `caller` to `callee` may lead back to `caller` through known bodies.
    pub(crate) fn closes_cycle(&self, caller: FuncId, callee: FuncId) -> bool {
        self.components[caller.index()] == self.components[callee.index()]
    }
}

fn never_calls_back(intrinsic: Intrinsic) -> bool {
    matches!(intrinsic, Intrinsic::Trap | Intrinsic::UbsanTrap | Intrinsic::DebugTrap)
}
