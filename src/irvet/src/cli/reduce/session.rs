//! What surrounds the search, whatever the test is: the output file, progress and Ctrl-C.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use anyhow::{Error, Result};

use irvet::bitcode::Converter;
use irvet::ir::Module;
use irvet::report::{counted, grouped, shell_words};
use irvet::subject::{Subject, SubjectConfig};
use irvet::{Pipeline, files};
use irvet_reduce::{Attempt, Options, Test};

use crate::cli::emit;
use crate::cli::progress::Progress;

pub(super) struct Output {
    path: PathBuf,
    converter: Option<Converter>,
    /// A pipe or a device cannot take back what it was given, so it gets only the last module.
    is_stream: bool,
}

impl Output {
    pub(super) fn new(path: &Path, converter: Option<Converter>) -> Self {
        let is_special = path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir());
        Self {
            path: path.to_owned(),
            converter,
            is_stream: is_special || files::is_standard_stream(path),
        }
    }

    fn write(&self, header: &str, module: &Module) -> Result<()> {
        let header = if self.converter.is_some() { "" } else { header };
        let contents = [header.as_bytes(), &encode(module, self.converter.as_ref())?].concat();
        Ok(files::write_atomically(&self.path, contents)?)
    }
}

/// The module's text, or its bitcode if there is a converter.
pub(super) fn encode(module: &Module, converter: Option<&Converter>) -> Result<Vec<u8>> {
    let text = module.to_text().into_bytes();
    Ok(match converter {
        Some(converter) => converter.to_bitcode(&text)?,
        None => text,
    })
}

/// Says which modules are interesting, unless it has become unable to.
pub(super) trait Judge {
    fn first_interesting(&mut self, candidates: &[Module]) -> Result<Option<usize>>;

    fn jobs(&self) -> usize;

    /// Hears of each module that has become the best.
    fn improved(&mut self, best: &Module) {
        let _ = best;
    }

    /// The subject, if one is running already.
    fn subject(&mut self) -> Option<&mut dyn Subject> {
        None
    }
}

pub(super) struct Session {
    pub(super) interrupted: Arc<AtomicBool>,
    /// Runs `ir-passes`.
    pub(super) optimizer: Option<(SubjectConfig, Pipeline)>,
    /// Every verdict, also those that the search did not ask for.
    pub(super) tests: u64,
    /// Comments for the top of the output.
    pub(super) header: String,
    /// The command that shows the fault, given the output as one more word.
    pub(super) viewer: Option<String>,
    output: Output,
    best: Module,
    input_size: usize,
    is_minimal: bool,
    verbose: bool,
    started: Instant,
    progress: Progress,
}

impl Session {
    pub(super) fn new(output: Output, input: &Module, verbose: bool) -> Result<Self> {
        Ok(Self {
            interrupted: crate::cli::interruption()?,
            optimizer: None,
            tests: 0,
            output,
            best: input.clone(),
            input_size: input.inst_count(),
            is_minimal: false,
            verbose,
            started: Instant::now(),
            progress: Progress::new(),
            header: String::new(),
            viewer: None,
        })
    }

    pub(super) fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }

    pub(super) fn best(&self) -> &Module {
        &self.best
    }

    /// Puts an interesting module on disk.
    pub(super) fn keep(&mut self, module: &Module) -> Result<()> {
        self.best = module.clone();

        if self.output.is_stream { Ok(()) } else { self.output.write(&self.header, module) }
    }

    pub(super) fn note(&self, text: &str) {
        self.progress.suspend(|| eprintln!("{text}"));
    }

    /// Reduces the module that was last kept.
    pub(super) fn search(&mut self, judge: &mut dyn Judge, options: &Options) -> Result<()> {
        let input = self.best.clone();
        let mut search = Search { session: self, judge, error: None };
        let reduced = irvet_reduce::reduce(input, &mut search, options);
        search.error.map_or(Ok(()), Err)?;
        self.is_minimal = reduced.is_minimal;
        if let Some((Attempt { reduction, .. }, error)) = reduced.invalid.first() {
            self.note(&format!(
                "warning: a bug in irvet's reduction `{reduction}` made an invalid candidate, which \
                 was not tested: {error}"
            ));
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Result<()> {
        let end = match (self.is_minimal, self.is_interrupted()) {
            (true, _) => "",
            (false, true) => " (interrupted)",
            (false, false) => " (stopped at the limit of iterations)",
        };
        let path = self.output.path.to_string_lossy();
        let mut summary = format!("{path}: {}{end}\n", self.status());
        if let Some(viewer) = &self.viewer {
            summary += &format!("To see it: {viewer} {}\n", shell_words([&*path]));
        }
        drop(self.progress);
        if !self.output.is_stream {
            return emit(summary);
        }
        eprint!("{summary}");
        self.output.write(&self.header, &self.best)
    }

    fn status(&self) -> String {
        let (left, first) = (
            grouped(self.best.inst_count() as u64),
            counted(self.input_size as u64, "instruction"),
        );
        let (tests, seconds) = (counted(self.tests, "test"), self.started.elapsed().as_secs_f64());
        format!("{left} of {first} after {tests} and {seconds:.1} s")
    }

    /// Each halving takes about as many tests as the last, so progress is on a logarithmic scale.
    fn share_done(&self) -> f64 {
        let [left, first] =
            [self.best.inst_count(), self.input_size].map(|count| (count as f64 + 2.0).ln());
        1.0 - left / first
    }
}

struct Search<'a> {
    session: &'a mut Session,
    judge: &'a mut dyn Judge,
    /// What ends the search early.
    error: Option<Error>,
}

impl Search<'_> {
    fn or_stop<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.error.get_or_insert(error)).ok()
    }
}

impl Test for Search<'_> {
    fn is_interesting(&mut self, candidate: &Module) -> bool {
        self.first_interesting(std::slice::from_ref(candidate)).is_some()
    }

    fn first_interesting(&mut self, candidates: &[Module]) -> Option<usize> {
        let found = self.judge.first_interesting(candidates);
        self.or_stop(found)?
    }

    fn jobs(&self) -> usize {
        self.judge.jobs()
    }

    fn improved(&mut self, best: &Module) {
        self.judge.improved(best);
        let kept = self.session.keep(best);
        self.or_stop(kept);
    }

    fn judged(&mut self, Attempt { reduction, sites }: Attempt, is_interesting: bool) {
        let session = &mut *self.session;
        session.tests += 1;
        let line = || format!("{}; {reduction}", session.status());
        if session.verbose {
            eprintln!(
                "{} at {sites}: {}",
                line(),
                if is_interesting { "accepted" } else { "rejected" }
            );
        } else {
            session.progress.update(|| (session.share_done(), line()));
        }
    }

    fn optimized(&mut self, module: &Module) -> Option<Module> {
        let (config, pipeline) = self.session.optimizer.as_ref()?;
        let outcome = match self.judge.subject() {
            Some(subject) => subject.optimize(module, pipeline),
            None => config.start().and_then(|mut subject| subject.optimize(module, pipeline)),
        };
        self.or_stop(outcome.map_err(|error| Error::new(error).context("cannot run --ir-passes")))?
            .into_module()
            .ok()
    }

    fn should_stop(&self) -> bool {
        self.error.is_some() || self.session.is_interrupted()
    }
}
