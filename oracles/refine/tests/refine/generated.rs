//! Properties of the oracle on generated modules.

use arbitrary::Unstructured;
use irvet_generate::{Config, Features, generate};
use irvet_ir::{AttrKind, AttrPosition, Module};
use irvet_refine::{Checker, Options, Verdict};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

const CASES: u64 = 1_500;

/// Checks each module against what `transform` makes of it, which must refine it.
fn assert_no_alarm(transform: impl Fn(&Module) -> Module) {
    let mut rng = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let (mut checker, mut conclusive) = (Checker::new(), 0);
    for seed in 0..CASES {
        let config = if seed % 2 == 0 {
            Config::default()
        } else {
            Config { features: Features::all(), ..Config::default() }
        };
        let mut bytes = vec![0; config.bytes_wanted()];
        rng.fill_bytes(&mut bytes);
        let source = generate(&mut Unstructured::new(&bytes), &config);
        let target = transform(&source);
        let report = checker.check(&source, &target, &Options { seed, ..Options::quick() });
        if let Some(found) = &report.counterexample {
            panic!("{}\n{source}", checker.explain(&source, &target, found));
        }
        conclusive += u64::from(report.verdict() == Verdict::NoneFound);
    }
    assert!(10 * conclusive >= 8 * CASES, "only {conclusive} cases were conclusive");
}

#[test]
fn a_module_refines_itself() {
    assert_no_alarm(Module::clone);
}

/// LangRef, "Parameter Attributes": optimization attributes can be freely dropped.
#[test]
fn dropping_the_attributes_of_definitions_refines() {
    assert_no_alarm(|source| {
        let (mut target, cx) = (source.clone(), &source.cx);
        for (id, _) in source.bodies() {
            let attrs = &mut target.function_mut(id).attrs;
            for (position, set) in attrs.clone().iter() {
                let is_needed = |kind: AttrKind| {
                    kind.is_abi()
                        || matches!(kind, AttrKind::NullPointerIsValid | AttrKind::AlwaysInline)
                };
                let is_copied = position != AttrPosition::Function && cx[set].has(AttrKind::ByVal);
                attrs.set(position, cx.retain_attrs(set, |attr| is_copied || is_needed(attr.kind)));
            }
        }
        target
    });
}
