//! Makes integers smaller, and the elements of initializers zero.

use irvet_ir::{ConstId, ConstKind, Context, GlobalId, Int, Module};

use super::operands::replace_operands;
use super::variables::is_special;
use crate::sites::Sites;
use crate::size::magnitude;
use crate::stand_ins::stand_in;

pub(super) fn shrink(module: &mut Module, sites: &mut Sites) {
    let cx = module.cx.clone();
    replace_operands(module, sites, |_, operand| {
        let number = operand.as_const().and_then(|id| cx[id].as_int());
        number.into_iter().flat_map(smaller).map(|number| cx.const_int(number).into()).collect()
    });
    for id in module.global_ids() {
        let Some(old) = module[id].as_variable().and_then(|variable| variable.init) else {
            continue;
        };
        if !is_special(module, id) {
            let new = zero_parts(&cx, old, sites, id, &mut Vec::new());
            if new != old
                && let Some(variable) = module[id].as_variable_mut()
            {
                variable.init = Some(new);
            }
        }
    }
}

/// Numbers with a half of the bits and with one bit less. Zero and one are other reductions'.
fn smaller(number: &Int) -> impl Iterator<Item = Int> {
    let bits = magnitude(number);
    let shifts = [bits.saturating_sub(2), bits / 2, 1];
    shifts
        .into_iter()
        .filter(move |&shift| shift > 0 && bits >= shift + 2)
        .map(|shift| number.ashr(shift))
}

/// `path` leads from the initializer of `variable` to `id`.
fn zero_parts(
    cx: &Context,
    id: ConstId,
    sites: &mut Sites,
    variable: GlobalId,
    path: &mut Vec<usize>,
) -> ConstId {
    let constant = &cx[id];
    let zero = stand_in(cx, constant.ty).and_then(|zero| zero.as_const());
    match (&constant.kind, zero) {
        (_, Some(zero)) if zero != id && sites.take((variable, &*path)) => zero,
        (ConstKind::Aggregate(parts), _) => {
            let parts = parts.iter().enumerate().map(|(index, &part)| {
                path.push(index);
                let part = zero_parts(cx, part, sites, variable, path);
                path.pop();
                part
            });
            cx.constant(constant.ty, ConstKind::Aggregate(parts.collect()))
        }
        _ => id,
    }
}
