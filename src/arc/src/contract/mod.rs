//! `objc-arc-contract`, and `objc-arc-expand`, which undoes its last step.

mod fuse;
pub(crate) mod results;

use irvet_ir::{
    Access, ConstKind, Dialect, InlineAsm, Inst, InstId, Intrinsic, Module, Op, Symbol, TailKind,
    TypeId,
};

use crate::analysis::lifetime::is_null;
use crate::kind::ATTACHED_CALL;
use crate::{Editor, Kind, Rewrite};

pub(crate) const CALLEES: &[Intrinsic] = &[
    Intrinsic::ObjcRetainAutorelease,
    Intrinsic::ObjcRetainAutoreleaseReturnValue,
    Intrinsic::ObjcStoreStrong,
    Intrinsic::ObjcRetainAutoreleasedReturnValue,
    Intrinsic::ObjcClaimAutoreleasedReturnValue,
];

/// For each Apple system, the first major version whose runtime has
/// `objc_claimAutoreleasedReturnValue`.
const CLAIM_SINCE: [(&str, u32); 7] = [
    ("macosx", 13),
    ("macos", 13),
    ("darwin", 22),
    ("ios", 16),
    ("tvos", 16),
    ("watchos", 9),
    ("xros", 0),
];

/// What the module says of the runtime that it will meet.
pub(crate) struct Target {
    /// The instruction by which the runtime recognises a caller that takes a hand-over.
    marker: Option<Symbol>,
    has_claim: bool,
}

impl Target {
    pub(crate) fn new(module: &Module) -> Self {
        let cx = &module.cx;
        let marker = module.hand_over_marker();
        let triple = module.triple.map(|triple| cx[triple].to_string()).unwrap_or_default();
        Self { marker, has_claim: module.dialect >= Dialect::LLVM_21 && has_claim(&triple) }
    }
}

fn has_claim(triple: &str) -> bool {
    let mut parts = triple.split('-');
    let (Some("arm64" | "arm64e" | "aarch64"), Some("apple"), Some(system)) =
        (parts.next(), parts.next(), parts.next())
    else {
        return false;
    };
    CLAIM_SINCE.iter().any(|&(name, since)| {
        let major = system.strip_prefix(name).and_then(|version| version.split('.').next());
        major.and_then(|major| major.parse::<u32>().ok()).is_some_and(|major| major >= since)
    })
}

pub(crate) fn run(function: &mut Editor, target: &Target) {
    fuse::autoreleases(function);
    function.commit();
    fuse::strong_stores(function);
    function.commit();
    for index in 0..function.order.len() {
        let id = function.order[index];
        match function.kinds[id] {
            Kind::Retain | Kind::RetainRv if function.follows_its_call(index) => {
                take_hand_over(function, id, target);
            }
            Kind::InitWeak => store_null_plainly(function, id),
            Kind::Use | Kind::NoopUse => {
                function.remove(id);
                function.record(Rewrite::UseMarker);
            }
            Kind::Call => prepare_attached_call(function, id, target),
            _ => {}
        }
    }
    function.commit();
    results::use_for_operands(function);
}

fn take_hand_over(function: &mut Editor, retain: InstId, target: &Target) {
    let object = function.body[retain].args()[0];
    if function.object(retain).as_inst().is_some_and(|call| function.attached(call).is_some()) {
        return;
    }
    if function.kinds[retain] == Kind::Retain {
        function.convert(retain, Intrinsic::ObjcRetainAutoreleasedReturnValue, object);
        function.record(Rewrite::PromotedRetain);
    }
    let Some(text) = target.marker else { return };
    let assembly = InlineAsm {
        text,
        constraints: function.cx.symbol(""),
        side_effect: true,
        align_stack: false,
        intel_dialect: false,
        unwind: false,
    };
    let callee = function.cx.constant(TypeId::PTR, ConstKind::InlineAsm(Box::new(assembly)));
    let fn_ty = function.cx.fn_type(TypeId::VOID, &[], false);
    function.insert(retain, function.call_like(retain, fn_ty, callee.into(), &[]));
    function.record(Rewrite::Marker);
}

/// A slot that holds null is an empty weak slot, registered or not.
fn store_null_plainly(function: &mut Editor, init: InstId) {
    let &[slot, value] = function.body[init].args() else { return };
    if is_null(function, function.identity.root(value)) {
        let access = Access::plain(function.module.layout.abi_align(TypeId::PTR));
        let null = function.cx.zero(TypeId::PTR).into();
        function.insert(init, Inst::new(Op::Store(access), TypeId::VOID, [null, slot]));
        function.remove(init);
        function.record(Rewrite::NullWeakInit);
    }
}

fn prepare_attached_call(function: &mut Editor, id: InstId, target: &Target) {
    let Some(attached) = function.attached(id) else { return };
    // The attached call runs after this one returns, so this one cannot be a jump.
    if let Op::Call(call) = &mut function.body[id].op
        && matches!(call.tail, None | Some(TailKind::Tail))
    {
        call.tail = Some(TailKind::NoTail);
        function.record(Rewrite::NoTail);
    }
    if target.has_claim && attached == Kind::RetainRv {
        let (_, claim) = function.runtime.callee(Intrinsic::ObjcClaimAutoreleasedReturnValue);
        let inst = &function.body[id];
        let earlier = inst.bundles().take_while(|&(tag, _)| function.cx[tag] != ATTACHED_CALL);
        let operand = 1 + inst.args().len() + earlier.map(|(_, it)| it.len()).sum::<usize>();
        if std::mem::replace(&mut function.body[id].operands[operand], claim) != claim {
            function.record(Rewrite::Claim);
        }
    }
}
