//! Removes calls of the Objective-C runtime two at a time. One alone would leave a leak or an
//! over-release, which a test for a fault in reference counting does not accept.

use irvet_ir::{Body, InstId, Intrinsic, Module, Op, Value};
use rustc_hash::FxHashMap;

use crate::edit::{At, defined_functions, substitute};
use crate::sites::Sites;
use crate::stand_ins::stand_in;

/// How many of the next calls on its object a call may be paired with.
const REACH: usize = 6;

/// Keeps the walk back through a pointer's copies short, and ends it in a cycle of phis.
const MAX_COPIES: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Effect {
    /// Takes a reference, or pushes a pool.
    Opens,
    Closes,
}

fn effect(module: &Module, body: &Body, id: InstId) -> Option<Effect> {
    use Intrinsic::*;
    match module.call_site(&body[id]).filter(|_| !body[id].is_must_tail())?.intrinsic()? {
        ObjcRetain
        | ObjcRetainAutoreleasedReturnValue
        | ObjcClaimAutoreleasedReturnValue
        | ObjcAutoreleasePoolPush => Some(Effect::Opens),
        ObjcRelease | ObjcAutorelease | ObjcAutoreleaseReturnValue | ObjcAutoreleasePoolPop => {
            Some(Effect::Closes)
        }
        _ => None,
    }
}

/// What `call` is probably about: a pool's push, or the pointer that its operand is a copy of.
fn subject(module: &Module, body: &Body, call: InstId) -> Value {
    let original = |value: &Value| {
        let (id, inst) = value.as_inst().map(|id| (id, &body[id]))?;
        match inst.op {
            Op::Phi | Op::Gep(_) | Op::Cast(_) => inst.operands.first().copied(),
            _ => effect(module, body, id).and(inst.args().first().copied()),
        }
    };
    let copies = std::iter::successors(Some(call.into()), original);
    copies.take(MAX_COPIES).last().unwrap_or(call.into())
}

pub(super) fn remove(module: &mut Module, sites: &mut Sites) {
    for function in defined_functions(module) {
        let mut earlier: FxHashMap<Value, Vec<(InstId, Effect)>> = FxHashMap::default();
        let mut removed = Vec::new();
        for at in At::each_in(module, function) {
            let Some(own) = effect(module, at.body, at.id) else { continue };
            let calls = earlier.entry(subject(module, at.body, at.id)).or_default();
            for &(other, _) in calls.iter().rev().take(REACH).filter(|call| call.1 != own) {
                if sites.take((function, other, at.id)) {
                    removed.extend([other, at.id]);
                }
            }
            calls.push((at.id, own));
        }
        removed.sort_unstable();
        removed.dedup();
        let null = module.cx.zero(irvet_ir::TypeId::PTR).into();
        let body = module.body(function);
        // A counting call returns its operand.
        let result = |id: InstId| {
            let fits = |&&value: &&Value| body.type_of(&module.cx, value) == body[id].ty;
            let stand_in = stand_in(&module.cx, body[id].ty).unwrap_or(null);
            (id, body[id].args().first().filter(fits).copied().unwrap_or(stand_in))
        };
        let replaced: Vec<_> = removed.into_iter().map(result).collect();
        if !replaced.is_empty() {
            substitute(module.body_mut(function), replaced);
        }
    }
}
