//! Landing pads, and the funclets of LLVM's "Exception Handling" guide.

use rustc_hash::{FxHashMap, FxHashSet};

use super::body::Flow;
use super::{Check, Verifier};
use crate::{BlockId, Body, Flags, Inst, InstId, Op, TypeId, Value};

/// A `catchswitch`, `catchpad` or `cleanuppad`; `None` is the function itself, or its caller.
type Pad = Option<InstId>;

/// The block that `inst` unwinds to. `Some(None)` is the caller.
fn unwind_destination(inst: &Inst) -> Option<Option<BlockId>> {
    match inst.op {
        Op::CatchSwitch { unwinds_to_caller: true } => Some(None),
        Op::Invoke(_) | Op::CatchSwitch { .. } | Op::CleanupRet => {
            Some(inst.successors().next_back())
        }
        _ => None,
    }
}

fn pad_of(body: &Body, block: BlockId) -> Pad {
    body.first_non_phi(block).filter(|&first| body[first].op.is_eh_pad())
}

/// The pad that a funclet instruction is within, or returns from.
fn parent(body: &Body, inst: InstId) -> Pad {
    body[inst].operands[0].as_inst()
}

impl Verifier<'_> {
    pub(super) fn exceptions(&self, flow: &Flow) -> Check {
        let body = flow.body;
        let mut exception_type = None;
        let mut has_funclets = false;
        for (id, inst) in body.insts() {
            if inst.op.is_eh_pad()
                || matches!(inst.op, Op::Invoke(_) | Op::Resume | Op::CatchRet | Op::CleanupRet)
            {
                self.handling(flow, id, &mut exception_type).map_err(|fault| fault.at(id))?;
                has_funclets |= inst.op.is_eh_pad() && inst.op != Op::LandingPad;
            }
        }
        if has_funclets { self.funclet_exits(body) } else { Ok(()) }
    }

    fn handling(&self, flow: &Flow, id: InstId, exception_type: &mut Option<TypeId>) -> Check {
        let (cx, body, inst) = (self.cx, flow.body, &flow.body[id]);
        require!(
            flow.function.personality.is_some(),
            "handling exceptions needs a personality function"
        );
        if inst.op.is_eh_pad() {
            entered_by_unwinding(flow, id)?;
        }
        if let Some(Some(destination)) = unwind_destination(inst) {
            let fits = |pad: InstId| {
                body[pad].op != Op::CatchPad
                    && (body[pad].op != Op::LandingPad || inst.op.call().is_some())
            };
            require!(
                pad_of(body, destination).is_some_and(fits),
                "the unwind destination must start with a pad that fits"
            );
        }
        let parent_op = || parent(body, id).map(|pad| &body[pad].op);
        match inst.op {
            Op::LandingPad | Op::Resume => {
                let ty = if inst.op == Op::Resume {
                    body.type_of(cx, inst.operands[0])
                } else {
                    inst.ty
                };
                self.require_type("the exception", ty, *exception_type.get_or_insert(ty))?;
                require!(
                    !inst.operands.is_empty() || inst.flags.contains(Flags::CLEANUP),
                    "a landing pad needs a clause or `cleanup`"
                );
                let is_clause = |clause: &Value| {
                    clause.as_const().is_some_and(|id| {
                        matches!(cx[cx[id].ty], crate::Type::Ptr(_) | crate::Type::Array { .. })
                    })
                };
                require!(
                    inst.op == Op::Resume || inst.operands.iter().all(is_clause),
                    "a clause is a constant pointer or array"
                );
            }
            Op::CatchPad => require!(
                matches!(parent_op(), Some(Op::CatchSwitch { .. })),
                "a `catchpad` is within a `catchswitch`"
            ),
            Op::CatchRet => {
                require!(parent_op() == Some(&Op::CatchPad), "`catchret` leaves a `catchpad`")
            }
            Op::CleanupRet => {
                require!(parent_op() == Some(&Op::CleanupPad), "`cleanupret` leaves a `cleanuppad`")
            }
            Op::CleanupPad | Op::CatchSwitch { .. } => {
                require!(
                    inst.operands[0] == cx.zero(TypeId::TOKEN).into()
                        || matches!(parent_op(), Some(Op::CatchPad | Op::CleanupPad)),
                    "this pad is within a `catchpad`, a `cleanuppad` or `none`"
                );
                let unwinds = usize::from(matches!(unwind_destination(inst), Some(Some(_))));
                require!(
                    inst.successors().rev().skip(unwinds).all(|handler| pad_of(body, handler)
                        .is_some_and(|pad| body[pad].op == Op::CatchPad)),
                    "a handler starts with a `catchpad`"
                );
            }
            _ => {}
        }
        Ok(())
    }

    /// An edge may leave several nested funclets, but enters one; and each has one way out.
    fn funclet_exits(&self, body: &Body) -> Check {
        let mut exits: FxHashMap<InstId, Pad> = FxHashMap::default();
        for (id, inst) in body.insts() {
            let Some(destination) = unwind_destination(inst) else { continue };
            let destination = destination.and_then(|block| pad_of(body, block));
            let from = match inst.op {
                Op::CleanupRet => parent(body, id),
                Op::CatchSwitch { .. } => Some(id),
                _ => inst
                    .bundles()
                    .find(|(tag, _)| self.cx[*tag] == "funclet")
                    .and_then(|(_, pad)| pad[0].as_inst()),
            };
            // An intrinsic that cannot unwind takes no such edge.
            let is_inert =
                self.module.call_site(inst).is_some_and(|site| site.intrinsic().is_some());
            if !is_inert && destination.is_none_or(|pad| body[pad].op != Op::LandingPad) {
                record_exit(body, &mut exits, id, from, destination)
                    .map_err(|fault| fault.at(id))?;
            }
        }
        let mut cleared = FxHashSet::default();
        for start in body.inst_ids().filter(|pad| exits.contains_key(pad)) {
            let mut path = FxHashSet::default();
            for pad in std::iter::successors(Some(start), |pad| *exits.get(pad)?)
                .take_while(|pad| !cleared.contains(pad))
            {
                if !path.insert(pad) {
                    return Err(
                        super::Fault::from("pads cannot handle each other's exceptions").at(pad)
                    );
                }
            }
            cleared.extend(path);
        }
        Ok(())
    }
}

fn record_exit(
    body: &Body,
    exits: &mut FxHashMap<InstId, Pad>,
    edge: InstId,
    mut from: Pad,
    to: Pad,
) -> Check {
    let outside = to.and_then(|pad| parent(body, pad));
    require!(body[edge].op != Op::CleanupRet || from != outside, "`cleanupret` must leave its pad");
    while from != outside {
        let pad = from.ok_or("an unwind edge can enter only one pad")?;
        require!(from != to, "a pad cannot handle its own exceptions");
        match exits.insert(pad, to) {
            None => from = parent(body, pad),
            Some(earlier) if earlier == to => break,
            Some(_) => {
                return Err("the edges that unwind out of a pad must have one destination".into());
            }
        }
        // Such a `catchswitch` may be one that never unwinds at all.
        if matches!(body[edge].op, Op::CatchSwitch { unwinds_to_caller: true }) {
            break;
        }
    }
    Ok(())
}

fn entered_by_unwinding(flow: &Flow, pad: InstId) -> Check {
    let body = flow.body;
    let block = body.block_of(pad).expect("the pad is placed");
    require!(pad_of(body, block) == Some(pad), "only phis can come before a pad");
    require!(block != body.entry(), "the entry block cannot be a pad");
    for from in flow.cfg.predecessors(block).iter().filter_map(|&from| body.terminator(from)) {
        let is_allowed = match body[pad].op {
            Op::CatchPad => parent(body, pad) == Some(from),
            _ => {
                unwind_destination(&body[from]) == Some(Some(block))
                    && body[from].successors().filter(|&to| to == block).count() == 1
            }
        };
        require!(is_allowed, "a pad can only be entered by unwinding");
    }
    Ok(())
}
