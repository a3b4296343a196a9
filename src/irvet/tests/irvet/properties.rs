//! Each property in proptest, through the function that `irvet fuzz` and cargo-fuzz also call.

use std::cell::RefCell;

use irvet::ir::{AttrKind, AttrPosition, Module};
use irvet::subject::SubjectKind;
use irvet::testing::{Case, check, check_pass, config, modules};
use irvet::{FuzzTarget, Generator, Setup};
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};

use crate::desk::{Desk, worker};

fn runner(cases: u32) -> TestRunner {
    TestRunner::new(Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..config()
    })
}

fn holds(target: FuzzTarget, cases: u32) {
    let trial = target.trial();
    let needs_llvm = trial.property.needs_llvm() || target == FuzzTarget::LlvmReducer;
    let subject = if needs_llvm { worker() } else { SubjectKind::Own };
    let tester = RefCell::new(Setup::new(subject.into(), None).unwrap().tester().unwrap());
    let result = runner(cases)
        .run(&Generator::for_trial(&trial), |case| check(&mut tester.borrow_mut(), &trial, &case));
    result.unwrap_or_else(|error| panic!("{error}"));
}

#[test]
fn modules_survive_printing() {
    holds(FuzzTarget::RoundTrip, 1000);
}

#[test]
fn the_verifiers_agree() {
    holds(FuzzTarget::Verifier, 300);
}

#[test]
fn the_interpreter_agrees_with_the_jit() {
    holds(FuzzTarget::Jit, 200);
}

#[test]
fn attribute_lists_are_maps() {
    holds(FuzzTarget::AttributeLists, 500);
}

#[test]
fn signature_changes_keep_behaviour() {
    holds(FuzzTarget::Signature, 1000);
}

#[test]
fn the_reducer_keeps_its_promises() {
    holds(FuzzTarget::Reducer, 500);
    holds(FuzzTarget::LlvmReducer, 50);
}

#[test]
fn the_attributor_refines_its_input() {
    holds(FuzzTarget::Attributor, 8000);
}

#[test]
fn the_arc_optimizer_refines_its_input() {
    holds(FuzzTarget::Arc, 3000);
}

#[test]
fn a_wrong_pass_is_caught_and_its_case_shrunk() {
    let promise_too_much = |module: &mut Module| {
        let cx = module.cx.clone();
        for function in module.bodies().map(|(id, _)| id).collect::<Vec<_>>() {
            module.function_mut(function).attrs.add(
                &cx,
                AttrPosition::Function,
                AttrKind::NoUnwind,
            );
        }
    };
    let result = runner(200).run(&modules(), |case| check_pass(&case, promise_too_much));
    let Err(TestError::Fail(reason, Case { module, .. })) = result else { panic!("{result:?}") };
    assert!(reason.message().contains("nounwind"), "{reason}");
    assert!(module.inst_count() <= 4, "{module}");
}

#[test]
fn an_artifact_becomes_a_finding() {
    let desk = Desk::new();
    desk.irvet("gen --bytes --count 12 -o artifacts/llvm_attributor").expect(0);
    desk.irvet("triage artifacts/llvm_attributor/*").expect(1).saying("Written to");
    desk.irvet("replay --llvm irvet-findings").expect(1).saying("0 fixed");
    desk.irvet("triage --target parser artifacts/llvm_attributor/*").expect(0);
}
