//! The subject's output refines its input.
//!
//! A false attribute is undefined behaviour, and ends the target's run before any other fault can
//! show. So after each counterexample, the claims of its kind are taken out of the target, and the
//! search goes on.

use irvet_ir::Module;
use irvet_refine::{Claim, Counterexample};

use crate::fault::{Miscompilation, symptom};
use crate::subject::{Crash, Outcome, SubjectError, without_names};
use crate::{Examination, Fault, Pipeline, Tester};

pub(super) fn examine(
    tester: &mut Tester,
    pipeline: &Pipeline,
    modules: &[Module],
) -> Result<Vec<Examination>, SubjectError> {
    let outcomes = tester.subject.optimize_all(modules, pipeline)?;
    let baseline =
        tester.baseline.as_mut().map(|baseline| baseline.optimize_all(modules, pipeline));
    let mut of_baseline = baseline.transpose()?.into_iter().flatten();
    let examine = |(source, outcome)| Examination {
        lacks_output: !matches!(outcome, Outcome::Optimized(_)),
        ..match of_baseline.next() {
            Some(of_baseline) => judge_beside(tester, source, outcome, of_baseline),
            None => judge(tester, source, outcome),
        }
    };
    let mut examinations: Vec<Examination> = modules.iter().zip(outcomes).map(examine).collect();
    if let Some(last) = examinations.last_mut() {
        last.counters = tester.subject.take_counters();
    }
    Ok(examinations)
}

pub(crate) fn judge(tester: &mut Tester, source: &Module, outcome: Outcome) -> Examination {
    match outcome {
        // A panic here is irvet's fault, and must not be laid at the subject's door.
        Outcome::Optimized(target) => Crash::catch(|| compare(tester, source, target))
            .unwrap_or_else(|crash| {
                Examination::undecided(format!("irvet's oracle failed: {}", crash.cause))
            }),
        Outcome::Crashed(crash) => Examination::failed(Fault::Crash(crash)),
        Outcome::TimedOut => Examination::failed(Fault::Hang),
        Outcome::Interrupted => Examination::undecided("interrupted"),
        Outcome::InvalidOutput(why) => Examination::failed(Fault::InvalidOutput(why)),
        Outcome::InvalidInput(why) => Examination::undecided(format!(
            "the subject rejects the source: {}",
            without_names(&why)
        )),
        Outcome::Unreadable(why) => {
            Examination::undecided(format!("irvet cannot read the output: {why}"))
        }
    }
}

/// Judges `outcome`, and keeps the faults that the baseline does not have.
fn judge_beside(
    tester: &mut Tester,
    source: &Module,
    outcome: Outcome,
    of_baseline: Outcome,
) -> Examination {
    if let (Outcome::Optimized(new), Outcome::Optimized(old)) = (&outcome, &of_baseline)
        && new.to_string() == old.to_string()
    {
        return Examination { is_same_as_baseline: true, ..Examination::passed() };
    }
    let mut examination = judge(tester, source, outcome);
    if examination.faults.is_empty() {
        return examination;
    }
    let old = judge(tester, source, of_baseline);
    examination.faults.retain(|fault| match fault {
        // Two builds never crash at the same addresses.
        Fault::Crash(_) => !old.faults.iter().any(|old| matches!(old, Fault::Crash(_))),
        _ if old.faults.iter().any(|old| old.symptom() == fault.symptom()) => false,
        // The search may have missed in the baseline's output what it found in the subject's.
        Fault::Miscompilation(wrong) => old.target.as_ref().is_none_or(|target| {
            let again = tester.checker.recheck(source, target, &wrong.counterexample.witness);
            again.is_none_or(|again| symptom(&again) != fault.symptom())
        }),
        _ => true,
    });
    examination
}

fn compare(tester: &mut Tester, source: &Module, target: Module) -> Examination {
    let report = tester.checker.check(source, &target, &tester.oracle);
    let mut next = report.counterexample.clone();
    let mut faults: Vec<Fault> = Vec::new();
    let mut isolated = target.clone();
    while let Some(counterexample) = next.take() {
        let mut rest = isolated.clone();
        if withdraw(&mut rest, &counterexample, &report.claims) {
            next = tester.checker.check(source, &rest, &tester.oracle).counterexample;
        }
        let wrong = Miscompilation { target: target.clone(), isolated, counterexample };
        let fault = Fault::Miscompilation(Box::new(wrong));
        if faults.iter().any(|earlier| earlier.symptom() == fault.symptom()) {
            break;
        }
        faults.push(fault);
        isolated = rest;
    }
    Examination { faults, ..Examination::from_report(report, target) }
}

/// Takes the claim that `counterexample` refutes out of `target`, with all new ones of its kind.
/// Says whether there was one.
fn withdraw(target: &mut Module, counterexample: &Counterexample, claims: &[Claim]) -> bool {
    let Some(refuted) = &counterexample.claim else { return false };
    let alike = claims.iter().map(|claim| &claim.site).filter(|site| site.kind() == refuted.kind());
    for site in alike.chain([refuted]) {
        site.remove_from(target);
    }
    true
}
