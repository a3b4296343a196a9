//! Replaces single operands by something lighter: a constant, a parameter, or an earlier value.

use irvet_ir::{Module, Op, Value};
use rustc_hash::FxHashSet;

use crate::edit::{At, replace_insts, rewrite_insts};
use crate::rules::{is_fixed_operand, is_free_to_use};
use crate::signatures::{Signatures, add_params};
use crate::sites::Sites;
use crate::stand_ins::{self, stand_in};
use crate::undefined::is_undefined_with;

pub(super) fn zero(module: &mut Module, sites: &mut Sites) {
    replace_operands(module, sites, |at, old| {
        stand_in(at.cx(), at.type_of(old)).filter(|&zero| zero != old).into_iter().collect()
    });
}

pub(super) fn one(module: &mut Module, sites: &mut Sites) {
    replace_operands(module, sites, |at, old| {
        let one = stand_ins::one(at.cx(), at.type_of(old)).map(Value::from);
        let is_zero = old.as_const().is_some_and(|id| at.cx()[id].is_zero());
        one.filter(|&one| one != old && !is_zero).into_iter().collect()
    });
}

pub(super) fn nan(module: &mut Module, sites: &mut Sites) {
    replace_operands(module, sites, |at, old| {
        let nan = stand_ins::nan(at.cx(), at.type_of(old)).map(Value::from);
        nan.filter(|_| old.as_const().is_none()).into_iter().collect()
    });
}

/// `poison` makes a reproducer harder to trust, so it is put only where it saves an instruction.
pub(super) fn poison(module: &mut Module, sites: &mut Sites) {
    let (mut used, mut fixed) = (FxHashSet::default(), FxHashSet::default());
    for at in At::each(module) {
        used.extend(at.inst.operands.iter().map(|&value| (at.function, value)));
        fixed.extend(at.fixed_operands().map(|value| (at.function, value)));
    }
    replace_insts(module, |at| {
        let result = (at.function, at.id.into());
        let applies = used.contains(&result)
            && !fixed.contains(&result)
            && !super::instructions::is_anchor(at);
        (applies && sites.take(at.place())).then(|| at.cx().poison(at.inst.ty).into())
    });
}

/// A result gives way to one of the values that it was made from, or to a parameter. A parameter
/// gives way to an earlier one.
pub(super) fn skip(module: &mut Module, sites: &mut Sites) {
    replace_operands(module, sites, |at, old| {
        let inputs = old.as_inst().map_or(&[][..], |def| &at.body[def].operands[..]);
        let inputs = inputs.iter().copied().filter(|input| input.as_inst().is_none());
        let params = at.body.params().map(Value::from).filter(|_| old.as_inst().is_some());
        let fits = |&new: &Value| at.type_of(new) == at.type_of(old) && is_free_to_use(at, new);
        inputs.filter(fits).take(1).chain(params.filter(fits).take(2)).collect()
    });
}

/// A result, or a constant that is undefined where it stands, gives way to a new parameter.
pub(super) fn to_arguments(module: &mut Module, sites: &mut Sites) {
    let signatures = Signatures::new(module);
    let mut chosen = Vec::new();
    for at in At::each(module).filter(|at| signatures.takes_new_params(module, at.function)) {
        for (index, &old) in at.inst.operands.iter().enumerate() {
            // The entries of a phi for one predecessor must stay equal.
            if (old.as_inst().is_some() || is_undefined_with(at.cx(), &at.inst.op, index, old))
                && at.inst.op != Op::Phi
                && !is_fixed_operand(at, index)
                && sites.take((at.place(), index))
            {
                chosen.push((at.place(), index, at.type_of(old)));
            }
        }
    }
    let types: Vec<_> = chosen.iter().map(|&((function, _), _, ty)| (function, ty)).collect();
    for (((function, inst), index, _), param) in chosen.into_iter().zip(add_params(module, &types))
    {
        module.body_mut(function)[inst].operands[index] = param;
    }
}

/// Offers the values that `offers` gives for each operand that may change. Callees stay: a call of
/// `null` says nothing.
pub(super) fn replace_operands(
    module: &mut Module,
    sites: &mut Sites,
    offers: impl Fn(At, Value) -> Vec<Value>,
) {
    rewrite_insts(module, |at| {
        let mut changed = None;
        for (index, &old) in
            at.inst.operands.iter().enumerate().skip(at.inst.op.call().is_some().into())
        {
            if is_fixed_operand(at, index) {
                continue;
            }
            // The entries of a phi for one predecessor must stay equal, so they are one site.
            let slot =
                if at.inst.op == Op::Phi { Err(at.inst.operands[index + 1]) } else { Ok(index) };
            if let Some(new) = offers(at, old).into_iter().find(|&new| {
                !is_undefined_with(at.cx(), &at.inst.op, index, new)
                    && sites.take((at.place(), slot, new))
            }) {
                changed.get_or_insert_with(|| at.inst.clone()).operands[index] = new;
            }
        }
        changed
    });
}
