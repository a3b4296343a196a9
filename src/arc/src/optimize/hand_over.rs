//! The calls that hand a return value from callee to caller without the pool.

use irvet_ir::{Inst, InstId, Intrinsic, Op, Value};
use rustc_hash::FxHashSet;

use super::calls::is_must_tail;
use crate::analysis::lifetime::arms;
use crate::kind::ATTACHED_CALL;
use crate::{Editor, Kind, Rewrite};

/// How far before a `ret` the call that gave its value is looked for.
const MAX_DISTANCE_FROM_RETURN: usize = 256;

/// Gives the attached call of each `invoke` a block of its own to run in.
pub(super) fn split_critical_edges(function: &mut Editor) {
    let mut changed = false;
    for invoke in function.find(|kind| kind == Kind::Call) {
        let Some(normal) = function.body[invoke].successors().next() else { continue };
        if function.attached(invoke).is_none() || function.cfg.predecessors(normal).len() == 1 {
            continue;
        }
        let (from, middle) = (function.block_of(invoke), function.body.add_block());
        function.body.append(middle, Inst::branch(normal));
        function.body.redirect_phi_edges(normal, from, middle);
        let operands = &mut function.body[invoke].operands;
        let edge = operands.iter_mut().find(|operand| **operand == normal.into());
        *edge.expect("an invoke names its successors") = middle.into();
        function.record(Rewrite::SplitEdge);
        changed = true;
    }
    if changed {
        function.refresh_cfg();
    }
}

/// Inlining puts a callee's `autoreleaseRV` next to its caller's `retainRV` or claim. This does
/// their handshake at compile time.
pub(super) fn cancel_inlined(function: &mut Editor) {
    if !function.has(|kind| kind == Kind::AutoreleaseRv) {
        return;
    }
    let mut offered: Option<InstId> = None;
    for index in 0..function.order.len() {
        let id = function.order[index];
        let kind = function.kinds[id];
        match (kind, offered) {
            (Kind::AutoreleaseRv, _) => offered = Some(id),
            (Kind::RetainRv | Kind::UnsafeClaimRv, Some(offer))
                if function.object(offer) == function.object(id) && !is_must_tail(function, id) =>
            {
                function.remove(offer);
                if kind == Kind::RetainRv {
                    function.remove(id);
                    function.record(Rewrite::HandOver);
                } else {
                    function.convert(id, Intrinsic::ObjcRelease, function.object(id));
                    function.record(Rewrite::HandOverToRelease);
                }
                offered = None;
            }
            _ if kind.may_release() || function.body[id].op.is_terminator() => offered = None,
            _ => {}
        }
    }
}

/// Where no handshake can happen, the plain calls do the same, and the other rules know them.
pub(super) fn demote(function: &mut Editor) {
    let returned = returned_names(function);
    for index in 0..function.order.len() {
        let id = function.order[index];
        let (plain, rewrite) = match function.kinds[id] {
            Kind::RetainRv if !function.follows_its_call(index) => {
                (Intrinsic::ObjcRetain, Rewrite::DemotedRetain)
            }
            Kind::AutoreleaseRv if !returned.contains(&function.object(id)) => {
                (Intrinsic::ObjcAutorelease, Rewrite::DemotedAutorelease)
            }
            _ => continue,
        };
        if !is_must_tail(function, id) {
            function.convert(id, plain, function.body[id].args()[0]);
            function.record(rewrite);
        }
    }
}

/// Each `ret` of a value, as its index in [`Editor::order`] and the value's name.
fn returns<'a>(function: &'a Editor) -> impl Iterator<Item = (usize, Value)> + 'a {
    function.order.iter().enumerate().filter_map(|(index, &id)| {
        let inst = Some(&function.body[id]).filter(|inst| inst.op == Op::Ret)?;
        Some((index, function.identity.root(*inst.operands.first()?)))
    })
}

fn returned_names(function: &Editor) -> FxHashSet<Value> {
    let mut names = FxHashSet::default();
    let mut pending: Vec<Value> = returns(function).map(|(_, name)| name).collect();
    while let Some(name) = pending.pop() {
        if let (true, Some(inst)) = (names.insert(name), name.as_inst()) {
            pending.extend(arms(function, inst));
        }
    }
    names
}

/// A result that is retained, autoreleased and returned may as well be returned as it came.
///
/// It is then only borrowed, so nothing may release on the whole way from the call to the `ret`.
/// LLVM does not look at the part after the autorelease.
pub(super) fn delete_returned_pairs(function: &mut Editor) {
    if !function.has(|kind| matches!(kind, Kind::Autorelease | Kind::AutoreleaseRv)) {
        return;
    }
    let is_result = |call: &InstId| matches!(function.kinds[*call], Kind::Call | Kind::QuietCall);
    let pairs: Vec<_> = returns(function)
        .filter_map(|(index, name)| {
            returned_pair(function, index, name.as_inst().filter(is_result)?)
        })
        .collect();
    for (retain, autorelease) in pairs {
        if function.kinds[retain].retains() {
            function.remove(retain);
        } else {
            function.body[retain].retain_bundles(|tag| function.cx[tag] != ATTACHED_CALL);
            // Without the bundle, an effect that the call was assumed to have may be gone.
            function.kinds[retain] = Kind::of(function.module, &function.body[retain]);
        }
        function.remove(autorelease);
        function.record(Rewrite::ReturnedPair);
    }
}

/// The retain, which is `call` itself if it is attached, and the autorelease.
fn returned_pair(function: &Editor, ret: usize, call: InstId) -> Option<(InstId, InstId)> {
    let (mut retain, mut autorelease) = (None, None);
    for id in straight_line_before(function, ret).take(MAX_DISTANCE_FROM_RETURN) {
        let kind = function.kinds[id];
        if id == call {
            let attached = function.attached(call);
            return retain.or((attached == Some(Kind::RetainRv)).then_some(call)).zip(autorelease);
        }
        let is_on_result = kind.counts() && function.object(id) == call.into();
        match kind {
            Kind::Autorelease | Kind::AutoreleaseRv if is_on_result => {
                autorelease.get_or_insert(id);
            }
            Kind::Retain | Kind::RetainRv if is_on_result && autorelease.is_some() => {
                retain.get_or_insert(id);
            }
            _ if kind.may_release() => return None,
            _ => {}
        }
    }
    None
}

/// Going backward, the instructions that run before `order[index]`, and never without it unless
/// they are terminators.
fn straight_line_before(function: &Editor, index: usize) -> impl Iterator<Item = InstId> {
    let (body, block) = (&function.body, function.block_of(function.order[index]));
    let only_predecessor = |block| match *function.cfg.predecessors(block) {
        [previous] => Some(previous),
        _ => None,
    };
    let mut has_forked = false;
    let blocks = std::iter::successors(Some(block), move |&block| only_predecessor(block));
    blocks.flat_map(|block| body[block].insts().iter().rev().copied()).take_while(move |&id| {
        !std::mem::replace(&mut has_forked, body[id].successors().nth(1).is_some())
    })
}
