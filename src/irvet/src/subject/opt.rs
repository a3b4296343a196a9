//! The passes of any `opt` binary.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use irvet_ir::{Dialect, Module, Reader};

use super::batch::{Batch, Output};
use super::{Crash, Outcome, Subject, SubjectConfig, SubjectError, Version};
use crate::Pipeline;
use crate::process::{self, End, Finished, Limits};

/// Of wall-clock time, and enough to start a debug build on a busy machine.
const BASE_TIME: Duration = Duration::from_secs(10);

/// Halving a failed batch of this size would take as many runs as its members do alone.
const SMALLEST_SPLIT: usize = 4;

/// Inlining and unrolling may multiply a module's text, but not beyond this.
fn output_limit(input: &str) -> u64 {
    (32 << 20) + 64 * input.len() as u64
}

pub(super) struct Opt {
    program: PathBuf,
    config: SubjectConfig,
    /// The pipelines that are known to work on an empty module.
    accepted: Vec<Pipeline>,
    is_hurried: bool,
    is_interrupted: Arc<AtomicBool>,
}

impl Opt {
    pub(super) fn new(program: &Path, config: &SubjectConfig) -> Self {
        Self {
            program: program.to_owned(),
            config: config.clone(),
            accepted: Vec::new(),
            is_hurried: false,
            is_interrupted: Arc::default(),
        }
    }

    pub(super) fn version(&self) -> Result<Version, SubjectError> {
        let finished = self.run(&["--version"], "", self.config.timeout.unwrap_or(BASE_TIME))?;
        let text = String::from_utf8_lossy(&finished.stdout);
        let number =
            text.split_once("LLVM version ").and_then(|(_, rest)| rest.split_whitespace().next());
        let Some(number) = number else {
            return Ok(Version { name: "an LLVM of unknown version".into(), dialect: None });
        };
        let dialect = number.split('.').next().and_then(|major| major.parse::<Dialect>().ok());
        if dialect.is_none() {
            let program = self.program.display();
            let why = format!("{program} is LLVM {number}; irvet tests LLVM 19 and later");
            return Err(SubjectError::Refused(why));
        }
        Ok(Version { name: format!("LLVM {number}"), dialect })
    }

    fn run(&self, args: &[&str], input: &str, time: Duration) -> Result<Finished, SubjectError> {
        let mut command = Command::new(&self.program);
        command.args(&self.config.args).args(args).env("LLVM_DISABLE_SYMBOLIZATION", "1");
        process::limit_memory(&mut command, self.config.memory_limit);
        let limits = Limits { time, output: output_limit(input) };
        process::run(&mut command, input.as_bytes(), limits, &self.is_interrupted)
            .map_err(|cause| SubjectError::Process { program: self.program.clone(), cause })
    }

    fn run_passes(
        &self,
        pipeline: &Pipeline,
        input: &str,
        time: Duration,
    ) -> Result<Finished, SubjectError> {
        self.run(&[&format!("-passes={pipeline}"), "-S"], input, time)
    }

    /// Tells a failure that a module causes from one that the command line does.
    fn accepts(&mut self, pipeline: &Pipeline) -> Result<(), SubjectError> {
        if !self.accepted.contains(pipeline) {
            let finished = self.run_passes(pipeline, "", BASE_TIME)?;
            // 126 and 127 are a shell's word that a wrapper's `opt` is missing.
            if matches!(finished.end, End::Exited(status) if matches!(status.code(), Some(1 | 2 | 126 | 127)))
            {
                let said = String::from_utf8_lossy(&finished.stderr);
                let program = self.program.display();
                let why = format!("{program} fails even on an empty module: {}", said.trim());
                return Err(SubjectError::Refused(why));
            }
            self.accepted.push(pipeline.clone());
        }
        Ok(())
    }

    /// Optimizes together as many of `members` as fit in one batch, and fills in their outcomes.
    /// Gives those that did not fit.
    fn optimize_batch(
        &self,
        modules: &[Module],
        members: &[usize],
        pipeline: &Pipeline,
        outcomes: &mut [Option<Outcome>],
    ) -> Result<Vec<usize>, SubjectError> {
        let mut batch = Batch::new(pipeline);
        let misfits = members
            .iter()
            .copied()
            .filter(|&member| !batch.add(member, &modules[member]))
            .collect();
        let Some(&first) = batch.members.first().filter(|_| batch.members.len() > 1) else {
            return Ok(misfits);
        };
        // A batch that is merely slow loses nothing: its halves are tried next.
        let time = self.config.time_limit(BASE_TIME, &modules[first], true);
        let time = time * (2 + batch.members.len() as u32 / 32);
        let finished = self.run_passes(pipeline, &batch.text(), time)?;
        let reader = Reader { cx: Default::default(), ..self.config.reader_for(&modules[first]) };
        let has_output = finished.succeeded() && !finished.stdout.is_empty();
        if let Some(Ok((optimized, _))) = has_output.then(|| reader.read(&finished.stdout)) {
            let optimized = Output::new(optimized);
            for member in batch.members {
                let input = &modules[member];
                let output = optimized.extract(member, input, &self.config.reader_for(input));
                outcomes[member] = output.map(|output| Outcome::printed_by_llvm(input, output));
            }
        } else if batch.members.len() > SMALLEST_SPLIT {
            for half in batch.members.chunks(batch.members.len().div_ceil(2)) {
                self.optimize_batch(modules, half, pipeline, outcomes)?;
            }
        }
        Ok(misfits)
    }

    /// A wrapper may have edited the text after `opt` verified it, so irvet verifies it again. If
    /// irvet objects, the subject's verifier has the last word.
    fn read_output(&self, input: &Module, text: &[u8]) -> Result<Outcome, SubjectError> {
        let error = match self.config.reader_for(input).read(text) {
            Ok((output, _)) => return Ok(Outcome::printed_by_llvm(input, output)),
            Err(error) => error,
        };
        let time = self.config.time_limit(BASE_TIME, input, false);
        let verdict = self.run_passes(&Pipeline::verify(), &String::from_utf8_lossy(text), time)?;
        Ok(match rejection(&String::from_utf8_lossy(&verdict.stderr)) {
            Some(why) => Outcome::InvalidOutput(why),
            None => Outcome::Unreadable(error.to_string()),
        })
    }
}

/// What `opt` had against its input, if that is why it stopped.
fn rejection(log: &str) -> Option<String> {
    if log.contains("input module is broken") {
        return Some(log.to_owned());
    }
    Some(log.split_once("<stdin>:")?.1.split_once(": error: ")?.1.to_owned())
}

impl Subject for Opt {
    fn optimize(&mut self, module: &Module, pipeline: &Pipeline) -> Result<Outcome, SubjectError> {
        let time = self.config.time_limit(BASE_TIME, module, self.is_hurried);
        let finished = self.run_passes(pipeline, &module.to_text(), time)?;
        let status = match finished.end {
            End::Exited(status) => status,
            End::TimedOut => return Ok(Outcome::TimedOut),
            End::Stopped => return Ok(Outcome::Interrupted),
            End::Flooded => return Ok(Outcome::Crashed(Crash::with_cause("endless output"))),
        };
        // Even an empty module has some text. A wrapper's pipe can hide the status of a crash.
        if status.success() && !finished.stdout.is_empty() {
            return self.read_output(module, &finished.stdout);
        }
        self.accepts(pipeline)?;
        let log = String::from_utf8_lossy(&finished.stderr);
        Ok(if let Some((why, _)) = log.split_once("LLVM ERROR: Broken ") {
            Outcome::InvalidOutput(why.to_owned())
        } else if let Some(why) = rejection(&log) {
            Outcome::InvalidInput(why)
        } else if status.success() && log.is_empty() {
            let program = self.program.display();
            return Err(SubjectError::Refused(format!("{program} printed no module")));
        } else {
            Outcome::Crashed(Crash::from_log(status, &log))
        })
    }

    fn optimize_all(
        &mut self,
        modules: &[Module],
        pipeline: &Pipeline,
    ) -> Result<Vec<Outcome>, SubjectError> {
        let mut outcomes = vec![None; modules.len()];
        let mut waiting: Vec<usize> = (0..modules.len()).collect();
        while waiting.len() > 1 {
            let misfits = self.optimize_batch(modules, &waiting, pipeline, &mut outcomes)?;
            waiting = if misfits.len() < waiting.len() { misfits } else { Vec::new() };
        }
        let or_alone = |(outcome, module): (Option<Outcome>, _)| {
            outcome.map_or_else(|| self.optimize(module, pipeline), Ok)
        };
        outcomes.into_iter().zip(modules).map(or_alone).collect()
    }

    fn is_slow_to_start(&self) -> bool {
        true
    }

    fn hurry(&mut self, on: bool) {
        self.is_hurried = on;
    }

    fn interrupt_on(&mut self, flag: Arc<AtomicBool>) {
        self.is_interrupted = flag;
    }

    fn expand(&mut self, pipeline: &Pipeline) -> Option<Pipeline> {
        let args = [&format!("-passes={pipeline}"), "-print-pipeline-passes", "-disable-output"];
        let finished = self.run(&args, "", BASE_TIME).ok().filter(Finished::succeeded)?;
        let expanded: Pipeline = String::from_utf8_lossy(&finished.stdout).trim().parse().ok()?;
        let passes = expanded.passes();
        expanded.select(|index| passes[index].name != "verify")
    }
}
