//! Runs of calls for which the runtime has one function.

use std::ops::Range;

use irvet_ir::{InstId, Intrinsic, Op, TypeId, Uses, Value};

use crate::analysis::flow::{Flow, Index, Point};
use crate::analysis::provenance::used_operands;
use crate::{Editor, Kind, Rewrite};

/// How many instructions apart the parts of a strong store may be.
const MAX_SPREAD: usize = 32;

/// Makes a retain and a later autorelease one call, in the place of the retain.
///
/// The two must alternate on every path and feed one pool. LLVM only looks back from the
/// autorelease, and so fuses it with a retain inside a loop.
pub(super) fn autoreleases(function: &mut Editor) {
    if !function.has(|kind| matches!(kind, Kind::Autorelease | Kind::AutoreleaseRv))
        || !function.has(|kind| kind == Kind::Retain)
    {
        return;
    }
    let (mut counts, mut pools, mut calls) = (Vec::new(), Vec::new(), Vec::new());
    for (point, &id) in (0..).map(Point::at).zip(&function.order) {
        match function.kinds[id] {
            Kind::Retain | Kind::Autorelease | Kind::AutoreleaseRv => {
                counts.push((function.object(id), point));
            }
            Kind::PoolPush | Kind::PoolPop => pools.push(((), point)),
            _ if function.body[id].ty == TypeId::PTR && !function.identity.is_copy(id) => {
                counts.push((id.into(), point));
            }
            _ => {}
        }
        if function.kinds[id] != Kind::NoCall {
            calls.push(((), point));
        }
    }
    let (counts, pools, calls) = (Index::new(counts), Index::new(pools), Index::new(calls));
    let mut flow = Flow::new(function);
    for end in (0..function.order.len() as u32).map(Point::at) {
        let autorelease = end.inst(function);
        // Any call between a hand-over and the return spoils the handshake.
        let (barriers, fused, rewrite) = match function.kinds[autorelease] {
            Kind::Autorelease => {
                (&pools, Intrinsic::ObjcRetainAutorelease, Rewrite::FusedAutorelease)
            }
            Kind::AutoreleaseRv => {
                (&calls, Intrinsic::ObjcRetainAutoreleaseReturnValue, Rewrite::FusedHandOver)
            }
            _ => continue,
        };
        let name = function.object(autorelease);
        let first_in = |range: Range<Point>| {
            counts.first(name, range.clone()).into_iter().chain(barriers.first((), range)).min()
        };
        let last_in =
            |range: Range<Point>| counts.last(name, range.clone()).max(barriers.last((), range));
        let (trail, mut start) = (flow.new_trail(), None);
        let is_single = flow.backward(function, (end, trail), last_in, |point| {
            start.replace(point).is_none().then_some(())
        });
        let Some(start) = is_single.and(start) else { continue };
        let retain = start.inst(function);
        if function.kinds[retain] == Kind::Retain
            && function.object(retain) == function.object(autorelease)
            && (flow.forward(function, (start, trail), first_in, |stretch| {
                let goes_on = || function.body.successors(stretch.block).next().is_some();
                stretch.stop.map_or_else(goes_on, |stop| stop == end).then_some(())
            }))
            .is_some()
        {
            function.convert(retain, fused, function.body[retain].args()[0]);
            function.remove(autorelease);
            function.record(rewrite);
        }
    }
}

/// `old = load p; retain new; store new, p; release old`, within one block.
struct StrongStore {
    load: InstId,
    retain: InstId,
    release: InstId,
}

/// Makes each such run one `storeStrong`, in the place of the store.
pub(super) fn strong_stores(function: &mut Editor) {
    let mut uses = None;
    for block in function.cfg.reverse_postorder().to_vec() {
        for index in 0..function.body[block].insts().len() {
            let insts = function.body[block].insts();
            let Some(StrongStore { load, retain, release }) = strong_store(function, insts, index)
            else {
                continue;
            };
            let store = insts[index];
            let args = [function.body[store].operands[1], function.body[store].operands[0]];
            if uses.get_or_insert_with(|| Uses::new(&function.body)).of(load).len() == 1
                && function.body[release].args()[0] == load.into()
            {
                function.remove(load);
            }
            let call = function.runtime_call(release, Intrinsic::ObjcStoreStrong, &args);
            function.insert(store, call);
            [retain, store, release].into_iter().for_each(|part| function.remove(part));
            function.record(Rewrite::StoreStrong);
        }
    }
}

fn strong_store(function: &Editor, insts: &[InstId], store: usize) -> Option<StrongStore> {
    let (body, root) = (&function.body, |value| function.identity.root(value));
    let is_plain = |id: InstId| {
        body[id].op.access().is_some_and(|access| access.atomic.is_none())
            && !body[id].is_volatile()
    };
    let &[new, address] = &body[insts[store]].operands[..] else { return None };
    if !matches!(body[insts[store]].op, Op::Store(_))
        || !is_plain(insts[store])
        || [new, address].iter().any(|&it| body.type_of(function.cx, it) != TypeId::PTR)
    {
        return None;
    }
    let before = || insts[store.saturating_sub(MAX_SPREAD)..store].iter().rev().copied();
    let is_release_of = |id, old: InstId| {
        function.kinds[id] == Kind::Release
            && function.object(id) == old.into()
            && !function.is_removed(id)
    };

    let load = before().find(|&id| {
        matches!(body[id].op, Op::Load(_))
            && body[id].ty == TypeId::PTR
            && is_plain(id)
            && root(body[id].operands[0]) == root(address)
    })?;
    // The slot must still hold the old value at the store. A release before it may sink.
    let mut early_release = None;
    for id in before().take_while(|&id| id != load) {
        match function.kinds[id] {
            _ if is_release_of(id, load) && early_release.is_none() => early_release = Some(id),
            Kind::Retain | Kind::RetainRv | Kind::Use | Kind::NoopUse => {}
            Kind::NoCall if !writes(&body[id].op) => {}
            _ => return None,
        }
    }
    // A release after it rises, past nothing that could tell. LLVM lets it pass calls, which
    // ends a precise lifetime early, and retains, whose object may be the old value.
    let release = early_release.or_else(|| {
        let is_pointer = |&it: &Value| function.cx[body.type_of(function.cx, it)].is_ptr();
        let is_idle = |id| {
            function.kinds[id] == Kind::NoCall
                && !used_operands(function, id).iter().any(is_pointer)
        };
        let next = insts[store + 1..].iter().take(MAX_SPREAD).copied().find(|&id| !is_idle(id));
        next.filter(|&id| is_release_of(id, load))
    })?;
    let is_retain = |id| {
        function.kinds[id] == Kind::Retain
            && function.object(id) == root(new)
            && !function.is_removed(id)
    };
    let may_free =
        |id: InstId| id != release && (function.kinds[id].may_release() || function.is_removed(id));
    let retain = before().take_while(|&id| !may_free(id)).find(|&id| is_retain(id))?;
    Some(StrongStore { load, retain, release })
}

fn writes(op: &Op) -> bool {
    !matches!(op, Op::Load(_)) && op.access().is_some() || matches!(op, Op::Fence(_) | Op::VaArg)
}
