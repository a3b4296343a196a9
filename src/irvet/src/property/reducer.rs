//! The reducer keeps its promises: each candidate is valid, each accepted step is smaller, the
//! result is interesting, and reducing it again changes nothing.
//!
//! With an LLVM as the subject, its verifier judges the candidates too.

use std::hash::{DefaultHasher, Hash, Hasher};

use irvet_ir::Module;
use irvet_reduce::{Attempt, Options, Size, Test, reduce, steps};

use crate::subject::{Outcome, Subject, SubjectError, without_names};
use crate::{Examination, Fault, Pipeline, Tester};

/// The search takes most sites in groups, so one in this many is also taken alone.
const SINGLE_STEP_ODDS: u32 = 16;

pub(super) fn examine(
    tester: &mut Tester,
    _: &Pipeline,
    module: &Module,
) -> Result<Examination, SubjectError> {
    let mut dice = fastrand::Rng::with_seed(tester.oracle.seed);
    let mut audit = Audit {
        whim: Whim::new(module, &mut dice),
        subject: tester.subject.as_mut(),
        size: Size::of(module),
        complaint: None,
        outcome: Ok(()),
    };
    for step in steps(module).filter(|_| dice.u32(..SINGLE_STEP_ODDS) == 0) {
        audit.verify(&step.take());
        audit.blame(step.reduction());
    }
    let reduced = reduce(module.clone(), &mut audit, &Options::default());
    let Audit { whim, outcome, .. } = audit;
    let fault = match (outcome, reduced.invalid.first()) {
        (Err(Stop::Subject(error)), _) => return Err(error),
        (Err(Stop::Fault(fault)), _) => Some(fault),
        (_, Some((attempt, error))) => Some(invalid(attempt.reduction, &error.to_string())),
        _ => judge_result(module, &reduced.module, &whim),
    };
    Ok(fault.map_or_else(Examination::passed, Examination::failed))
}

fn judge_result(input: &Module, result: &Module, whim: &Whim) -> Option<Fault> {
    let text = result.to_string();
    if !whim.likes(result) {
        return Some(Fault::disagreement("the reducer's result is not interesting", text));
    }
    // A user's second run starts from the text, whose ids are new.
    let reader = irvet_ir::Reader { cx: input.cx.clone(), dialect: Some(input.dialect) };
    let again = match reader.parse(&text) {
        Ok(read) => {
            reduce(read, &mut |candidate: &Module| whim.likes(candidate), &Options::default())
        }
        Err(error) => return Some(invalid("the result", &error.to_string())),
    };
    let again = again.module.to_string();
    (again != text).then(|| {
        Fault::disagreement(
            "the reducer's result is no fixed point",
            format!("{text}\nbecomes\n\n{again}"),
        )
    })
}

fn invalid(reduction: &str, why: &str) -> Fault {
    Fault::disagreement(format!("invalid candidate of {reduction}: {}", without_names(why)), why)
}

/// A test without a reason. It wants some of the input's operations kept, and rejects a few other
/// modules too, so that the search meets verdicts that no rule explains.
struct Whim {
    operations: Vec<&'static str>,
    salt: u64,
    input: u64,
}

impl Whim {
    fn new(input: &Module, dice: &mut fastrand::Rng) -> Self {
        let count = dice.usize(1..=4);
        let operations = dice.choose_multiple(operations(input), count);
        let mut whim = Self { operations, salt: dice.u64(..), input: 0 };
        whim.input = whim.hash(input);
        whim
    }

    /// Names are left out, as the numbers that tell equal ones apart are the printer's choice.
    fn hash(&self, module: &Module) -> u64 {
        let mut hasher = DefaultHasher::new();
        (self.salt, module.globals().count()).hash(&mut hasher);
        operations(module).for_each(|operation| operation.hash(&mut hasher));
        hasher.finish()
    }

    fn likes(&self, module: &Module) -> bool {
        let wanted =
            |operation: &str| self.operations.iter().filter(|&&own| own == operation).count();
        let is_kept = |&operation: &&str| {
            operations(module).filter(|&own| own == operation).count() >= wanted(operation)
        };
        let hash = self.hash(module);
        self.operations.iter().all(is_kept) && (!hash.is_multiple_of(8) || hash == self.input)
    }
}

fn operations(module: &Module) -> impl Iterator<Item = &'static str> {
    module.bodies().flat_map(|(_, body)| body.insts()).map(|(_, inst)| inst.op.mnemonic())
}

enum Stop {
    Fault(Fault),
    Subject(SubjectError),
}

/// Gives the whim's verdicts, and checks all that the search shows it.
struct Audit<'t> {
    whim: Whim,
    subject: &'t mut dyn Subject,
    size: Size,
    /// What is wrong with the last candidate, until it is known which reduction made it.
    complaint: Option<String>,
    outcome: Result<(), Stop>,
}

impl Audit<'_> {
    fn verify(&mut self, candidate: &Module) {
        match self.subject.optimize(candidate, &Pipeline::verify()) {
            Ok(Outcome::InvalidInput(why) | Outcome::InvalidOutput(why)) => {
                self.complaint = Some(why)
            }
            Ok(_) => {}
            Err(error) => self.outcome = Err(Stop::Subject(error)),
        }
    }

    fn blame(&mut self, reduction: &str) {
        if let Some(why) = self.complaint.take() {
            self.outcome = Err(Stop::Fault(invalid(reduction, &why)));
        }
    }
}

impl Test for Audit<'_> {
    fn is_interesting(&mut self, candidate: &Module) -> bool {
        self.verify(candidate);
        self.whim.likes(candidate)
    }

    fn judged(&mut self, attempt: Attempt, _: bool) {
        self.blame(attempt.reduction);
    }

    fn improved(&mut self, best: &Module) {
        let size = Size::of(best);
        if size >= std::mem::replace(&mut self.size, size) {
            let fault = Fault::disagreement(
                "the reducer took a step that is not smaller",
                best.to_string(),
            );
            self.outcome = Err(Stop::Fault(fault));
        }
    }

    fn should_stop(&self) -> bool {
        self.outcome.is_err()
    }
}
