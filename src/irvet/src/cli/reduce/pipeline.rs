//! `irvet reduce -p`: finds out what is wrong, and holds on to that fault.

use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, Scope};

use anyhow::{Context, Result, bail};
use irvet::ir::Module;
use irvet::report::{shell_words, text};
use irvet::subject::{Subject, SubjectError};
use irvet::triage::{Failure, SameFault, minimize_with};
use irvet::{Fault, Pipeline, Setup, Tester, Trial, refine};
use irvet_reduce::{Options, Test};

use super::Input;
use super::session::{Judge, Session};

pub(super) fn reduce(
    pipeline: &Pipeline,
    input: &Input,
    jobs: usize,
    setup: &Setup,
    options: &Options,
    session: &mut Session,
) -> Result<()> {
    let mut tester = setup.tester()?;
    let failure = find_fault(&mut tester, pipeline, input)?;
    session.tests += 1;
    let symptom = failure.fault.symptom();
    session.note(&format!("Keeping this fault: {}", text::printable(&symptom)));
    keep(session, setup, &failure)?;
    let mut kept = failure.trial.clone();
    let minimized = thread::scope(|scope| {
        let helpers: Vec<Helper> = (1..jobs).map(|_| Helper::start(scope, setup)).collect();
        minimize_with(&mut tester, failure, |tester, best| {
            // Outside the search, the module changes only together with the pipeline.
            if std::mem::replace(&mut kept, best.trial.clone()) != best.trial {
                keep(session, setup, &best)?;
            }
            let jobs = jobs * SameFault::new(tester, best.clone()).jobs();
            let mut judge = FaultJudge { tester, helpers: &helpers, jobs, best };
            session.search(&mut judge, options)?;
            anyhow::Ok(judge.best)
        })
    })?;
    let minimized = minimized.context("the fault does not repeat, so it cannot be reduced")?;
    keep(session, setup, &minimized)?;
    if minimized.fault.symptom() != symptom {
        let cause = format!("`{}`: {}", minimized.trial.pipeline, minimized.fault.symptom());
        session.note(&format!("On the same input, it goes back to {}", text::printable(&cause)));
    }
    session.viewer = Some(command(setup, &minimized));
    Ok(())
}

/// The most certain fault of the input. The oracle tries harder only if it must.
fn find_fault(tester: &mut Tester, pipeline: &Pipeline, input: &Input) -> Result<Failure> {
    let trial = Trial::refinement(pipeline.clone());
    let mut examination = tester.examine(&trial, &input.module)?;
    let quick = tester.oracle.clone();
    // A whole program needs few runs, but long ones. The witness keeps its fuel for the reduction.
    let long = |fuel| refine::Options { runs: 64, patience: u32::MAX, fuel, ..quick.clone() };
    for effort in [long(200_000), refine::Options::default(), long(20_000_000)] {
        let Some(target) = examination.target.take().filter(|_| examination.faults.is_empty())
        else {
            break;
        };
        tester.oracle = effort;
        examination = match tester.baseline {
            Some(_) => tester.examine(&trial, &input.module)?,
            None => tester.compare(&input.module, target),
        };
    }
    tester.oracle = quick;
    let path = input.path.display();
    match (
        examination.faults.into_iter().min_by_key(Fault::class),
        examination.inconclusive.first(),
    ) {
        (Some(fault), _) => Ok(Failure { trial, source: input.module.clone(), fault }),
        (None, Some((reason, _))) if !examination.is_conclusive => {
            bail!("nothing to reduce: `{pipeline}` on {path} could not be checked: {reason}")
        }
        (None, _) => bail!("nothing to reduce: no fault of `{pipeline}` was found on {path}"),
    }
}

/// The file says which passes it is for, as they may no longer be those that the user named.
fn keep(session: &mut Session, setup: &Setup, failure: &Failure) -> Result<()> {
    let lines = format!("{}\n{} FILE", failure.fault.symptom(), command(setup, failure));
    session.header = text::printable(&lines).lines().map(|line| format!("; {line}\n")).collect();
    session.keep(&failure.source)
}

/// What shows the fault, given the file as one more word.
fn command(setup: &Setup, failure: &Failure) -> String {
    let pipeline = failure.trial.pipeline.to_string();
    let words = match failure.fault {
        Fault::Miscompilation(_) => {
            [vec!["irvet".into(), "check".into(), "-p".into(), pipeline], setup.options()].concat()
        }
        _ => [setup.opt_command(), vec![format!("-passes={pipeline}"), "-S".into()]].concat(),
    };
    shell_words(words.iter().map(String::as_str))
}

/// The first candidate that shows the fault, by its index.
type Found = Result<Option<(usize, Failure)>, SubjectError>;

fn first_with_fault(tester: &mut Tester, best: Failure, candidates: &[Module]) -> Found {
    let mut test = SameFault::new(tester, best);
    let index = test.first_interesting(candidates);
    Ok(index.zip(Some(test.into_best()?)))
}

/// A thread with a subject of its own.
struct Helper {
    tasks: Sender<(Failure, Vec<Module>)>,
    answers: Receiver<Found>,
}

impl Helper {
    fn start<'scope>(scope: &'scope Scope<'scope, '_>, setup: &'scope Setup) -> Self {
        let ((tasks, inbox), (outbox, answers)) =
            (mpsc::channel::<(Failure, Vec<Module>)>(), mpsc::channel());
        scope.spawn(move || {
            let mut tester = match setup.tester() {
                Ok(tester) => tester,
                Err(error) => return outbox.send(Err(error)).ok(),
            };
            inbox.into_iter().try_for_each(|(best, candidates)| {
                tester.subject.hurry(matches!(best.fault, Fault::Hang));
                outbox.send(first_with_fault(&mut tester, best, &candidates)).ok()
            })
        });
        Self { tasks, answers }
    }
}

struct FaultJudge<'a> {
    tester: &'a mut Tester,
    helpers: &'a [Helper],
    jobs: usize,
    best: Failure,
}

impl Judge for FaultJudge<'_> {
    fn first_interesting(&mut self, candidates: &[Module]) -> Result<Option<usize>> {
        let share = candidates.len().div_ceil(1 + self.helpers.len());
        let (own, others) = candidates.split_at(share);
        let busy: Vec<_> = self.helpers.iter().zip(others.chunks(share)).collect();
        for (helper, candidates) in &busy {
            // A helper that could not start has left its error as an answer.
            let _ = helper.tasks.send((self.best.clone(), candidates.to_vec()));
        }
        let mut answers = vec![first_with_fault(self.tester, self.best.clone(), own)?];
        for (helper, _) in busy {
            answers.push(helper.answers.recv().context("a thread that runs tests has stopped")??);
        }
        let first = answers.into_iter().enumerate().find_map(|(part, found)| Some((part, found?)));
        let Some((part, (index, best))) = first else { return Ok(None) };
        self.best = best;
        Ok(Some(part * share + index))
    }

    fn jobs(&self) -> usize {
        self.jobs
    }

    fn subject(&mut self) -> Option<&mut dyn Subject> {
        Some(self.tester.subject.as_mut())
    }
}
