//! Turns `invoke`s into calls, and drops the handlers that are no longer reached.

use irvet_ir::{Module, Op};

use crate::edit::{At, defined_functions};
use crate::sites::Sites;

pub(super) fn to_calls(module: &mut Module, sites: &mut Sites) {
    let cx = module.cx.clone();
    for function in defined_functions(module) {
        let applies = |at: &At| matches!(at.inst.op, Op::Invoke(_));
        let chosen =
            At::each_in(module, function).rev().filter(|at| applies(at) && sites.take(at.place()));
        let chosen: Vec<_> = chosen.map(|at| at.id).collect();
        if !chosen.is_empty() {
            let body = module.body_mut(function);
            chosen.into_iter().for_each(|invoke| body.invoke_to_call(invoke));
            body.remove_unreachable_blocks(&cx);
        }
    }
}
