//! Weak references. A weak slot changes through the weak calls, and when its object dies.

use irvet_ir::{InstId, Intrinsic, Op, Uses, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::calls::is_must_tail;
use crate::analysis::lifetime::is_null;
use crate::analysis::provenance::{Origin, Provenance, used_operands};
use crate::{Editor, Kind, Rewrite};

/// How many slots' contents are remembered at a time.
const MAX_KNOWN_SLOTS: usize = 16;

#[derive(Clone, Copy)]
struct Known {
    slot: Value,
    value: Value,
    /// Whether the current pool holds a reference to the value.
    is_pooled: bool,
}

/// Within a block, gives a weak load the value that the slot is known to hold.
pub(super) fn forward_loads(function: &mut Editor) {
    if !function.has(|kind| matches!(kind, Kind::LoadWeak | Kind::LoadWeakRetained)) {
        return;
    }
    let (mut known, mut forwarded) = (SmallVec::<[Known; 4]>::new(), Vec::new());
    for &id in &function.order {
        let (kind, inst) = (function.kinds[id], &function.body[id]);
        let written = match kind {
            Kind::LoadWeak | Kind::LoadWeakRetained => {
                let (slot, is_pooled) = (function.object(id), kind == Kind::LoadWeak);
                match known.iter().find(|it| it.slot == slot) {
                    Some(&found) if !is_must_tail(function, id) => forwarded.push((id, found)),
                    _ => known.push(Known { slot, value: id.into(), is_pooled }),
                }
                &[][..]
            }
            _ if kind.weak_slots() > 0 => &inst.args()[..kind.weak_slots()],
            // Contraction initializes a weak slot with a plain store of null, and nothing else does.
            Kind::NoCall if matches!(inst.op, Op::Store(_)) => {
                let is_null = is_null(function, function.identity.root(inst.operands[0]));
                if is_null { &inst.operands[1..] } else { &[] }
            }
            _ if keeps_weak_slots(function, id) => &[],
            _ => {
                known.clear();
                &[]
            }
        };
        for &slot in written {
            known.retain(|it| are_apart(function, it.slot, function.identity.root(slot)));
        }
        if matches!(kind, Kind::InitWeak | Kind::StoreWeak) {
            known.push(Known {
                slot: function.object(id),
                value: inst.args()[1],
                is_pooled: false,
            });
        }
        if known.len() > MAX_KNOWN_SLOTS {
            known.remove(0);
        }
    }
    if !forwarded.is_empty() {
        replace_loads(function, &forwarded);
    }
}

fn keeps_weak_slots(function: &Editor, id: InstId) -> bool {
    let inst = &function.body[id];
    match function.kinds[id] {
        // Another thread's store becomes visible at an atomic operation.
        Kind::NoCall => {
            !inst.op.is_terminator()
                && !matches!(inst.op, Op::Fence(_))
                && inst.op.access().is_none_or(|access| access.atomic.is_none())
        }
        Kind::QuietCall => {
            let is_plain =
                function.module.call_site(inst).is_some_and(|it| it.intrinsic().is_none());
            is_plain && !inst.op.is_terminator()
        }
        Kind::PoolPush => false,
        kind => !kind.may_release(),
    }
}

fn are_apart(function: &Editor, first: Value, second: Value) -> bool {
    let is_variable = |slot: Value| match slot {
        Value::Inst(id) => matches!(function.body[id].op, Op::Alloca { .. }),
        _ => function
            .module
            .as_global(slot)
            .is_some_and(|id| function.module[id].as_variable().is_some()),
    };
    let base = |slot: Value| match slot.as_inst().map(|id| &function.body[id]) {
        Some(field) if matches!(field.op, Op::Gep(_)) => function.identity.root(field.operands[0]),
        _ => slot,
    };
    let (first, second) = (base(first), base(second));
    first != second && is_variable(first) && is_variable(second)
}

fn replace_loads(function: &mut Editor, forwarded: &[(InstId, Known)]) {
    let lasting = used_after_release_point(function);
    keep_precise_lifetimes(function, forwarded);
    for &(load, Known { value, is_pooled, .. }) in forwarded {
        if function.kinds[load] == Kind::LoadWeakRetained {
            function.convert(load, Intrinsic::ObjcRetain, value);
        } else if !is_pooled && lasting.contains(&load.into()) {
            // `loadWeak` gives the pool a reference, which LLVM forgets.
            function.convert(load, Intrinsic::ObjcRetainAutorelease, value);
        } else {
            function.replace_uses(load, value);
            function.remove(load);
        }
        function.record(Rewrite::ForwardedWeakLoad);
    }
}

/// Two names become one, and so may the phis of them. Their releases may then pair crosswise, and
/// the lifetime that a precise one promised must not come to rest on an imprecise one.
fn keep_precise_lifetimes(function: &mut Editor, forwarded: &[(InstId, Known)]) {
    let mut releases = function.find(|kind| kind == Kind::Release);
    if !releases.iter().any(|&release| function.is_precise(release)) {
        return;
    }
    let provenance = Provenance::new(function);
    let names = forwarded.iter().flat_map(|&(load, known)| [load.into(), known.value]);
    let merged: FxHashSet<Origin> =
        names.flat_map(|name| provenance.origins(function, name)).collect();
    releases.retain(|&release| {
        let origins = provenance.origins(function, function.object(release));
        merged.contains(&Origin::Unknown)
            || origins.iter().any(|origin| *origin == Origin::Unknown || merged.contains(origin))
    });
    if releases.iter().any(|&release| function.is_precise(release)) {
        releases.into_iter().for_each(|release| function.make_precise(release));
    }
}

/// The results of `loadWeak` that may be wanted after the next release point.
fn used_after_release_point(function: &Editor) -> FxHashSet<Value> {
    let (mut lasting, mut loaded_in) = (FxHashSet::default(), FxHashMap::default());
    let mut epoch = 0;
    for &id in &function.order {
        if function.kinds[id] == Kind::LoadWeak {
            loaded_in.insert(Value::from(id), epoch);
        }
        let (kind, inst) = (function.kinds[id], &function.body[id]);
        // Only a call is sure to be done with its operand: the others pass it on.
        let ends_here = matches!(
            kind,
            Kind::Call | Kind::QuietCall | Kind::Use | Kind::InitWeak | Kind::StoreWeak
        ) || kind.retains();
        let is_idle = kind == Kind::Release
            || kind == Kind::NoCall
                && (function.identity.is_copy(id)
                    || matches!(inst.op, Op::ICmp(_)) && used_operands(function, id).is_empty());
        for name in inst.operands.iter().map(|&it| function.identity.root(it)) {
            // A phi may come before the load in the order.
            if !(is_idle || ends_here && loaded_in.get(&name) == Some(&epoch)) {
                lasting.insert(name);
            }
        }
        epoch += u32::from(kind.may_release() || inst.op.is_terminator());
    }
    lasting
}

/// Deletes the weak loads that nothing uses, and the weak variables that nothing loads.
pub(super) fn delete_unread(function: &mut Editor) {
    let calls = function.find(|kind| matches!(kind, Kind::LoadWeak | Kind::DestroyWeak));
    if calls.is_empty() {
        return;
    }
    let uses = Uses::new(&function.body);
    let mut examined = FxHashSet::default();
    for call in calls {
        if function.kinds[call] == Kind::LoadWeak {
            if uses.of(call).is_empty() {
                function.remove(call);
                function.record(Rewrite::UnusedWeakLoad);
            }
            continue;
        }
        let Some(slot) = function.body[call].args()[0].as_inst() else { continue };
        let only_writes = |&irvet_ir::Use { user, operand }: &irvet_ir::Use| {
            let intrinsic =
                function.module.call_site(&function.body[user]).and_then(|it| it.intrinsic());
            let writes = matches!(
                function.kinds[user],
                Kind::InitWeak | Kind::StoreWeak | Kind::DestroyWeak
            );
            function.cfg.is_reachable(function.block_of(user))
                && (writes && operand == 1
                    || matches!(intrinsic, Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd)))
        };
        if examined.insert(slot)
            && matches!(function.body[slot].op, Op::Alloca { .. })
            && uses.of(slot).iter().all(only_writes)
        {
            uses.of(slot).iter().for_each(|it| function.remove(it.user));
            function.remove(slot);
            function.record(Rewrite::UnreadWeakSlot);
        }
    }
}
