//! Rules about one call at a time.

use irvet_ir::{
    Access, Align, AttrKind, AttrPosition, AttrSetId, Inst, InstId, Intrinsic, Op, TailKind,
    TypeId, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::lifetime::{Inert, is_null};
use crate::analysis::provenance::used_operands;
use crate::editor::wants_tail;
use crate::{Editor, Kind, Rewrite};

/// How far into a block a call on one of its phis is looked for.
const MAX_DISTANCE_FROM_PHI: usize = 64;

pub(super) fn delete_no_ops(function: &mut Editor) {
    if !std::mem::take(&mut function.has_new_names) {
        return;
    }
    let inert = Inert::new(function);
    for call in function.find(Kind::is_runtime_call) {
        let (kind, args) = (function.kinds[call], function.body[call].args());
        let is_null_slot = |&slot: &Value| is_null(function, function.identity.root(slot));
        let rewrite = if kind == Kind::NoopCast {
            Rewrite::NoopCast
        } else if kind.counts() && inert.contains(function, function.object(call)) {
            if kind == Kind::RetainBlock {
                function.replace_uses(call, args[0]);
            }
            Rewrite::InertCall
        } else if args[..kind.weak_slots()].iter().any(is_null_slot) {
            // A store to poison is undefined too, and unlike `unreachable` it ends no block.
            let poison = Value::from(function.cx.poison(TypeId::PTR));
            let operands = [function.cx.bool(true).into(), poison];
            let store = Inst::new(Op::Store(Access::plain(Align::ONE)), TypeId::VOID, operands);
            function.insert(call, store);
            function.replace_uses(call, poison);
            Rewrite::NullWeakSlot
        } else {
            continue;
        };
        function.remove(call);
        function.record(rewrite);
    }
}

/// Turns the autorelease of a parameter or result that nothing else wants into a release.
///
/// Unlike in LLVM, a retain that may come after the autorelease counts as wanting it. And the
/// release goes next to a release point or the return, so that it cuts no borrowed pointer short.
pub(super) fn release_unused(function: &mut Editor) {
    let autoreleases = function.find(|kind| kind == Kind::Autorelease);
    let is_own = |&name: &Value| match name {
        Value::Inst(call) => matches!(
            function.kinds[call],
            Kind::Call | Kind::QuietCall | Kind::LoadWeakRetained | Kind::RetainBlock
        ),
        other => other.as_param().is_some(),
    };
    let mut unused: FxHashSet<Value> =
        autoreleases.iter().map(|&call| function.object(call)).filter(is_own).collect();
    if unused.is_empty() {
        return;
    }
    let mut given_up = FxHashSet::default();
    for &id in &function.order {
        match function.kinds[id] {
            Kind::Autorelease => _ = given_up.insert(function.object(id)),
            Kind::Release | Kind::NoopUse => {}
            // The block that defines a name cannot run again without defining it anew.
            Kind::Retain | Kind::RetainRv
                if is_at_home(function, id) && !given_up.contains(&function.object(id)) => {}
            Kind::NoCall if function.identity.is_copy(id) => {}
            _ => {
                for &operand in &function.body[id].operands {
                    unused.remove(&function.identity.root(operand));
                }
            }
        }
    }
    // Going backward: the next place in this block where a new release point harms nothing.
    let mut harmless = None;
    let mut conversions = Vec::new();
    for (index, &id) in function.order.iter().enumerate().rev() {
        let (kind, inst) = (function.kinds[id], &function.body[id]);
        if inst.op.is_terminator() {
            harmless = None;
        }
        if kind == Kind::Autorelease
            && unused.contains(&function.object(id))
            && !is_must_tail(function, id)
        {
            conversions.extend(harmless.map(|anchor| (id, anchor)));
        }
        let ends_loans = kind.may_release() || matches!(inst.op, Op::Ret | Op::Resume);
        if ends_loans && !uses_pointer(function, id) && kind != Kind::UnsafeClaimRv {
            harmless = Some(id);
        } else if ends_loans && inst.ty == TypeId::VOID && matches!(inst.op, Op::Call(_)) {
            harmless = Some(function.order[index + 1]);
        }
        // Nothing may stand between this and its `ret`.
        if is_must_tail(function, id) {
            harmless = None;
        }
    }
    for (call, anchor) in conversions.into_iter().rev() {
        let name = function.object(call);
        let release = function.runtime_call(call, Intrinsic::ObjcRelease, &[name]);
        let release = function.insert(anchor, release);
        if !function.were_precise.contains(&name) {
            function.make_imprecise(release);
        }
        function.remove(call);
        function.record(Rewrite::UnusedAutorelease);
    }
}

fn uses_pointer(function: &Editor, id: InstId) -> bool {
    used_operands(function, id).iter().any(|&operand| {
        operand.as_const().is_none()
            && function.cx[function.body.type_of(function.cx, operand)].is_ptr()
    })
}

fn is_at_home(function: &Editor, call: InstId) -> bool {
    let home = function.object(call).as_inst().map(|definition| function.block_of(definition));
    function.block_of(call) == home.unwrap_or(function.body.entry())
}

pub(super) fn is_must_tail(function: &Editor, call: InstId) -> bool {
    function.body[call].op.call().is_some_and(|call| call.tail == Some(TailKind::MustTail))
}

/// Moves an imprecise release or an autorelease of a phi to the only edge on which it is not null,
/// where it may meet its retain.
pub(super) fn move_to_live_arm(function: &mut Editor) {
    let mut moves = FxHashMap::default();
    for &block in function.cfg.reverse_postorder() {
        let phis = function.body.phis(block).len();
        let insts = &function.body[block].insts()[phis..];
        // An earlier release must not free what the instructions that it passes have borrowed.
        let mut may_release = true;
        for &id in insts.iter().take(if phis == 0 { 0 } else { MAX_DISTANCE_FROM_PHI }) {
            let is_movable = match function.kinds[id] {
                Kind::Release => may_release && !function.is_precise(id),
                Kind::Autorelease => !is_must_tail(function, id),
                Kind::PoolPush | Kind::PoolPop => break,
                _ => false,
            };
            if is_movable
                && let Some(phi) = function.object(id).as_inst()
                && function.block_of(phi) == block
            {
                moves.extend(only_live_arm(function, phi).map(|arm| (id, arm)));
            }
            may_release &=
                !matches!(function.body[id].op, Op::Store(_)) && !uses_pointer(function, id);
        }
    }
    if moves.is_empty() || function.has_funclets() {
        return;
    }
    for call in function.find(Kind::counts) {
        let Some(&(value, branch)) = moves.get(&call) else { continue };
        function.insert(branch, function.copy_call(call, value));
        function.remove(call);
        function.record(Rewrite::NullArm);
    }
}

/// The value on that edge, and the unconditional branch that takes it.
fn only_live_arm(function: &Editor, phi: InstId) -> Option<(Value, InstId)> {
    let is_live = |&(value, _): &(Value, _)| !is_null(function, function.identity.root(value));
    let mut arms = function.body[phi].incoming().filter(is_live);
    let (value, from) = arms.next().filter(|_| arms.next().is_none())?;
    let branch = function.body.terminator(from).filter(|_| function.cfg.is_reachable(from))?;
    (function.body[branch].op == Op::Br && function.body[branch].operands.len() == 1)
        .then_some((value, branch))
}

/// No runtime call unwinds, and some are better as tail calls.
pub(super) fn set_markers(function: &mut Editor) {
    for id in function.find(Kind::is_runtime_call) {
        let Some(call) = function.body[id].op.call_mut() else { continue };
        let old = (call.tail, call.attrs.get(AttrPosition::Function));
        let attrs = match old.1 {
            // Interning takes a lock that all threads share.
            AttrSetId::EMPTY => function.runtime.only_nounwind,
            set if function.cx[set].has(AttrKind::NoUnwind) => set,
            set => function.cx.add_attrs(set, [AttrKind::NoUnwind.into()]),
        };
        call.attrs.set(AttrPosition::Function, attrs);
        call.tail = match (call.tail, function.kinds[id]) {
            (None, kind) if wants_tail(kind) => Some(TailKind::Tail),
            (Some(TailKind::Tail), Kind::Autorelease) => None,
            (tail, _) => tail,
        };
        if old != (call.tail, attrs) {
            function.record(Rewrite::CallMarkers);
        }
    }
}
