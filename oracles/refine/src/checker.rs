//! The entry points: check a pair of modules, repeat a witness, explain a counterexample.

use irvet_ir::Module;

use crate::lockstep::Lockstep;
use crate::oracle::Oracle;
use crate::pair::Selection;
use crate::{Class, Counterexample, Explanation, Ownership, Report, Witness, arc};

#[derive(Clone, Debug)]
pub struct Options {
    /// The most runs for each visible function. Long runs use the allowance up sooner.
    pub runs: u32,
    /// The search of a function ends once so many runs in a row have reached no new code.
    pub patience: u32,
    /// The most instructions that the source executes in one run.
    pub fuel: u64,
    pub seed: u64,
    /// Calls only this function, whose name is given without the `@`.
    pub function: Option<String>,
    /// What `function` is compared with, if that has another name. Both names may then go on with
    /// any common suffix, as in `src_a` and `tgt_a`.
    pub target_function: Option<String>,
    /// Counterexamples of these classes are passed over.
    pub ignore: Vec<Class>,
    /// Whether to make the witness of a counterexample as plain as possible.
    pub shrink: bool,
    /// For a module that counts references: the conventions that are not to be inferred.
    pub ownership: Ownership,
}

/// A thorough check of one pair.
impl Default for Options {
    fn default() -> Self {
        Self { runs: 2_000, patience: u32::MAX, fuel: 20_000, shrink: true, ..Self::quick() }
    }
}

impl Options {
    /// For a campaign, which gains more from another case than from another run.
    pub fn quick() -> Self {
        Self {
            runs: 12,
            patience: 2,
            fuel: 1_500,
            seed: 0,
            function: None,
            target_function: None,
            ignore: Vec::new(),
            shrink: false,
            ownership: Ownership::default(),
        }
    }
}

/// Both modules must have passed the verifier, and share one context.
#[derive(Default)]
pub struct Checker {
    /// Hears, before each function, how many have been checked and how many there are.
    pub progress: Option<Box<dyn Fn(usize, usize) + Send>>,
    /// The functions that the last check compared, which a witness of it refers to.
    selection: Selection,
}

impl Checker {
    pub fn new() -> Self {
        Self::default()
    }

    fn oracle<'m>(&'m self, source: &'m Module, target: &'m Module) -> Box<dyn Oracle + 'm> {
        let selection = &self.selection;
        match arc::applies(source) {
            true => Box::new(arc::Judge::new(source, target, selection)),
            false => Box::new(Lockstep { source, target, selection }),
        }
    }

    pub fn check(&mut self, source: &Module, target: &Module, options: &Options) -> Report {
        self.selection = options.into();
        let progress = self.progress.as_deref().unwrap_or(&|_, _| {});
        let mut report = self.oracle(source, target).check(options, progress);
        report.inconclusive.sort_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        report
    }

    /// Runs only `witness`, which may have been found on a larger pair: on the function in its
    /// old place first, and then on each other one.
    pub fn recheck(
        &mut self,
        source: &Module,
        target: &Module,
        witness: &Witness,
    ) -> Option<Counterexample> {
        self.oracle(source, target).recheck(witness)
    }

    /// Tells the story of a counterexample that was found on this very pair. The witness is
    /// shrunk first, if it has not been.
    pub fn explain(
        &mut self,
        source: &Module,
        target: &Module,
        found: &Counterexample,
    ) -> Explanation {
        let told = self.oracle(source, target).explain(found);
        told.unwrap_or_else(|| Explanation { summary: found.cause(), ..Explanation::default() })
    }
}
