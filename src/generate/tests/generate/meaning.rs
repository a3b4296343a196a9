//! The oracle confirms what the generator believes of its modules.

use irvet_ir::{AttrKind, AttrList, Context, Dialect, Module};
use irvet_refine::{Checker, Options};

use crate::case;

#[test]
fn most_runs_are_defined() {
    const CASES: u64 = 1500;
    let mut checker = Checker::new();
    let (mut runs, mut defined, mut checked) = (0, 0, 0);
    for seed in 0..CASES {
        let module = case(seed, Dialect::LLVM_22);
        // An untouched copy would need no run, so each function gets an attribute without effect.
        let mut target = module.clone();
        for (id, _) in module.bodies() {
            let attrs = &mut target.function_mut(id).attrs;
            attrs.add(&module.cx, irvet_ir::AttrPosition::Function, AttrKind::NoRedZone);
        }
        let report = checker.check(&module, &target, &Options::quick());
        runs += report.runs;
        defined += report.defined_runs;
        checked += u64::from(report.defined_runs > 0);
    }
    println!("{defined} of {runs} runs defined, {checked} of {CASES} cases checked");
    assert!(defined * 100 >= runs * 60, "{defined} of {runs} runs are defined");
    assert!(checked * 100 >= CASES * 90, "{checked} of {CASES} cases have a defined run");
}

fn drop_effect_attrs(cx: &Context, attrs: &mut AttrList) {
    use AttrKind::*;
    let effects = [
        Memory,
        NoUnwind,
        WillReturn,
        NoFree,
        NoSync,
        NoRecurse,
        NoReturn,
        MustProgress,
        Captures,
        ReadNone,
        ReadOnly,
        WriteOnly,
    ];
    for (position, set) in attrs.clone().iter() {
        attrs.set(position, cx.retain_attrs(set, |attr| !effects.contains(&attr.kind)));
    }
}

/// `module` without what its definitions and calls say of their effects.
fn without_effect_attrs(module: &Module) -> Module {
    let mut bare = module.clone();
    for (id, _) in module.bodies() {
        drop_effect_attrs(&module.cx, &mut bare.function_mut(id).attrs);
        for call in bare.body_mut(id).insts_mut().filter_map(|(_, inst)| inst.op.call_mut()) {
            drop_effect_attrs(&module.cx, &mut call.attrs);
        }
    }
    bare
}

#[test]
fn attributes_of_effects_are_true() {
    let mut checker = Checker::new();
    let mut refuted = Vec::new();
    for seed in 0..4000 {
        let module = case(seed, Dialect::LLVM_22);
        // The attributes of a body that may be replaced bind its replacement too.
        if module.bodies().any(|(id, _)| module[id].linkage.is_interposable()) {
            continue;
        }
        let bare = without_effect_attrs(&module);
        if let Some(found) = checker.check(&bare, &module, &Options::quick()).counterexample {
            let summary = checker.explain(&bare, &module, &found).summary;
            refuted.push(format!("seed {seed}: {summary}\n{module:#}"));
        }
    }
    assert!(refuted.is_empty(), "{}", refuted.join("\n"));
}
