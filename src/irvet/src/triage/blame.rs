//! Finding the pass that is at fault.

use super::{Failure, SameFault};
use crate::fault::Miscompilation;
use crate::subject::{Outcome, SubjectError};
use crate::{Fault, Pipeline, Property, Tester, Trial};

/// Cuts the pipeline down to the guilty pass, with that pass's own input as the source. A fault
/// that takes several passes in one process keeps its source, and the passes that it needs.
pub fn narrow_pipeline(tester: &mut Tester, mut failure: Failure) -> Result<Failure, SubjectError> {
    if failure.trial.property != Property::Refinement {
        return Ok(failure);
    }
    if failure.trial.pipeline.has_presets() {
        let expanded = tester.subject.expand(&failure.trial.pipeline);
        try_pipeline(tester, &mut failure, expanded)?;
    }
    loop {
        cut_after_fault(tester, &mut failure)?;
        match isolate_last_pass(tester, &failure)? {
            Some(narrower) => failure = narrower,
            None => break,
        }
    }
    drop_needless_passes(tester, &mut failure)?;
    let bare = Some(failure.trial.pipeline.without_adaptors());
    let bare = bare.filter(|bare| *bare != failure.trial.pipeline);
    try_pipeline(tester, &mut failure, bare)?;
    Ok(failure)
}

/// Adopts `pipeline` if the fault shows with it.
fn try_pipeline(
    tester: &mut Tester,
    failure: &mut Failure,
    pipeline: Option<Pipeline>,
) -> Result<bool, SubjectError> {
    let Some(trial) = pipeline.map(Trial::refinement) else { return Ok(false) };
    match SameFault::new(tester, failure.clone()).find(&trial, &failure.source) {
        Ok(Some(fault)) => (failure.trial, failure.fault) = (trial, fault),
        // Some passes cannot stand outside their adaptor.
        Ok(None) | Err(SubjectError::Refused(_)) => return Ok(false),
        Err(error) => return Err(error),
    }
    Ok(true)
}

/// Bisects for the shortest start of the pipeline that shows the fault.
fn cut_after_fault(tester: &mut Tester, failure: &mut Failure) -> Result<(), SubjectError> {
    let (mut too_few, mut enough) = (0, failure.trial.pipeline.passes().len());
    while too_few + 1 < enough {
        let middle = too_few.midpoint(enough);
        let start = failure.trial.pipeline.select(|index| index < middle);
        if try_pipeline(tester, failure, start)? { enough = middle } else { too_few = middle }
    }
    Ok(())
}

/// The same fault from the last pass alone, or else what makes it one: the last pass may only have
/// brought an earlier one's mistake to bear, which then shows in another way on the same input.
fn isolate_last_pass(
    tester: &mut Tester,
    failure: &Failure,
) -> Result<Option<Failure>, SubjectError> {
    let pipeline = &failure.trial.pipeline;
    let last = pipeline.passes().len() - 1;
    let (Some(earlier), Some(last)) =
        (pipeline.select(|i| i < last), pipeline.select(|i| i == last))
    else {
        return Ok(None);
    };
    let Outcome::Optimized(between) = tester.subject.optimize(&failure.source, &earlier)? else {
        return Ok(None);
    };
    let mut same = SameFault::new(tester, failure.clone());
    for (pipeline, source) in [(last, &between), (earlier.clone(), &failure.source)] {
        let trial = Trial::refinement(pipeline);
        if let Some(fault) = same.find(&trial, source)? {
            return Ok(Some(Failure { trial, source: source.clone(), fault }));
        }
    }
    let Fault::Miscompilation(wrong) = &failure.fault else { return Ok(None) };
    let (trial, source) = (Trial::refinement(earlier), failure.source.clone());
    let Some(cause) = tester.checker.recheck(&source, &between, &wrong.counterexample.witness)
    else {
        return Ok(None);
    };
    let wrong =
        Miscompilation { target: between.clone(), isolated: between, counterexample: cause };
    // The baseline and the ignored classes have their say on this fault too.
    let cause = Failure { trial, source, fault: Fault::Miscompilation(Box::new(wrong)) };
    Ok(cause.confirm(tester)?.filter(|it| !tester.oracle.ignore.contains(&it.fault.class())))
}

fn drop_needless_passes(tester: &mut Tester, failure: &mut Failure) -> Result<(), SubjectError> {
    let mut chunk = failure.trial.pipeline.passes().len() / 2;
    while chunk > 0 {
        let mut start = 0;
        while start < failure.trial.pipeline.passes().len() {
            let rest =
                failure.trial.pipeline.select(|index| !(start..start + chunk).contains(&index));
            if !try_pipeline(tester, failure, rest)? {
                start += chunk;
            }
        }
        chunk /= 2;
    }
    Ok(())
}
