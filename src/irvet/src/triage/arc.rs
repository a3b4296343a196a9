//! Naming the cause of a minimized fault in reference counting.
//!
//! One wrong rewrite shows as a retain, a use or a release of a dead object, or as an early death,
//! whichever comes first. So the name leaves the symptom out, and says what the pass did to the
//! runtime's calls and what the source needed for it to go wrong.

use irvet_ir::{Cfg, Inst, Intrinsic, Module, Op};

/// `None` unless `source` counts references.
pub(super) fn name(source: &Module, target: &Module, kind: &str) -> Option<String> {
    use Intrinsic::*;
    if !insts(source).any(|inst| runtime_calls(source, inst).next().is_some()) {
        return None;
    }
    let change = |functions: &[Intrinsic]| {
        let count = |module| {
            let all = insts(module).flat_map(|inst| runtime_calls(module, inst));
            all.filter(|function| functions.contains(function)).count() as isize
        };
        count(target) - count(source)
    };
    let retains = change(&[ObjcRetain, ObjcRetainAutoreleasedReturnValue]);
    let autoreleases = change(&[ObjcAutorelease, ObjcAutoreleaseReturnValue]);
    let ends_early = kind == "object dies early";
    let (rewrite, circumstance) = match () {
        () if change(&[ObjcAutoreleasePoolPop]) < 0 && retains == 0 => ("pool removed", None),
        () if change(&[ObjcLoadWeak]) < 0 => ("weak load forwarded or removed", None),
        () if change(&[ObjcLoadWeakRetained]) < 0 => ("retaining weak load forwarded", None),
        () if change(&[ObjcStoreStrong]) > 0 => {
            ("strong store formed", ends_early.then_some("a precise release"))
        }
        () if change(&[ObjcRetainAutorelease, ObjcRetainAutoreleaseReturnValue]) > 0 => {
            ("retain and autorelease fused", has_loop(source).then_some("a loop"))
        }
        () if autoreleases < 0 && retains < 0 => ("retain and autorelease removed", None),
        () if autoreleases < 0 => ("autorelease made a release", None),
        () if retains < 0 => ("retain and release removed", circumstance(source, ends_early)),
        () => ("retain or release moved", circumstance(source, ends_early)),
    };
    Some(circumstance.map_or(rewrite.into(), |what| format!("{rewrite}, with {what}")))
}

fn circumstance(source: &Module, ends_early: bool) -> Option<&'static str> {
    let has = |wanted: &dyn Fn(&Inst) -> bool| insts(source).any(wanted);
    let loads = |inst: &Inst| matches!(inst.op, Op::Load(_));
    let stores_weakly = |inst: &Inst| {
        runtime_calls(source, inst)
            .any(|function| matches!(function, Intrinsic::ObjcStoreWeak | Intrinsic::ObjcInitWeak))
    };
    [
        (has_loop(source), "a loop"),
        (ends_early, "a precise release"),
        (has(&|inst| loads(inst) && inst.operands[0].as_const().is_none()), "a field"),
        (has(&|inst| matches!(inst.op, Op::Select | Op::Phi)), "a select or phi"),
        (has(&stores_weakly), "a weak store"),
        (has(&loads), "a global"),
        (has(&|inst| matches!(inst.op, Op::Invoke(_))), "an invoke"),
    ]
    .into_iter()
    .find_map(|(holds, what)| holds.then_some(what))
}

fn insts(module: &Module) -> impl Iterator<Item = &Inst> {
    module.bodies().flat_map(|(_, body)| body.insts()).map(|(_, inst)| inst)
}

/// The functions of the runtime that `inst` calls, or has attached.
fn runtime_calls<'a>(module: &'a Module, inst: &'a Inst) -> impl Iterator<Item = Intrinsic> + 'a {
    let named = inst.operands.iter().filter_map(|&operand| module.as_global(operand));
    named.filter_map(|id| module[id].intrinsic()).filter(|function| function.is_objc())
}

fn has_loop(module: &Module) -> bool {
    module.bodies().any(|(_, body)| {
        let cfg = Cfg::new(body);
        let goes_back =
            |&block| body.successors(block).any(|next| cfg.rank(next) <= cfg.rank(block));
        cfg.reverse_postorder().iter().any(goes_back)
    })
}
