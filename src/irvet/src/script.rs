//! A user's program as the reducer's test, by llvm-reduce's convention: it gets the module's file
//! as its last argument, and exits with 0 if the module is interesting.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use tempfile::TempDir;

use crate::process::{Group, limit_memory};

/// How soon a waiting script notices that it is to stop.
const POLL: Duration = Duration::from_millis(50);

#[derive(Debug, thiserror::Error)]
#[error("cannot run the test {}: {cause}", program.display())]
pub struct ScriptError {
    program: PathBuf,
    cause: io::Error,
}

#[derive(Clone, Debug, Default)]
pub struct ScriptConfig {
    pub program: PathBuf,
    pub args: Vec<OsString>,
    /// A run that takes longer is killed, and its module is not interesting.
    pub timeout: Option<Duration>,
    /// The extension of the module's file.
    pub extension: &'static str,
    /// Leaves symbolized stack traces and core dumps on, which make each crash slow.
    pub keeps_crash_reports: bool,
    pub shows_output: bool,
    /// Once this is set, runs are killed and nothing is interesting.
    pub stop: Arc<AtomicBool>,
}

pub struct Script {
    pub config: ScriptConfig,
    /// The runs that were started, and those that were killed for taking too long.
    pub runs: u64,
    pub timeouts: u64,
    folder: TempDir,
}

/// Dropping it kills the script and its children.
struct Run {
    succeeded: Receiver<bool>,
    started: Instant,
    _group: Group,
    _folder: TempDir,
}

impl Script {
    pub fn new(mut config: ScriptConfig) -> Result<Self, ScriptError> {
        // A bare name means a file here if there is one, and else a program on `PATH`.
        if config.program.parent() == Some(Path::new("")) && config.program.is_file() {
            config.program = Path::new(".").join(config.program);
        }
        match TempDir::with_prefix("irvet-reduce-") {
            Ok(folder) => Ok(Self { config, runs: 0, timeouts: 0, folder }),
            Err(cause) => Err(ScriptError { program: config.program, cause }),
        }
    }

    pub fn accepts(&mut self, contents: &[u8]) -> Result<bool, ScriptError> {
        Ok(self.first_accepted([contents])?.is_some())
    }

    /// Runs the script on all files at once, and gives the index of the first that it accepts.
    /// The runs on later ones are then killed.
    pub fn first_accepted(
        &mut self,
        files: impl IntoIterator<Item = impl AsRef<[u8]>>,
    ) -> Result<Option<usize>, ScriptError> {
        let runs: io::Result<Vec<Run>> =
            files.into_iter().map(|contents| self.start(contents.as_ref())).collect();
        let runs =
            runs.map_err(|cause| ScriptError { program: self.config.program.clone(), cause })?;
        Ok(runs.into_iter().position(|run| self.wait(&run)))
    }

    fn start(&mut self, contents: &[u8]) -> io::Result<Run> {
        let config = &self.config;
        // Scripts write beside their input, so each run has a folder of its own.
        let folder = TempDir::new_in(&self.folder)?;
        let file = folder.path().join(format!(
            "candidate-{}-{}.{}",
            std::process::id(),
            self.runs,
            config.extension
        ));
        fs::write(&file, contents)?;
        let output = || if config.shows_output { Stdio::from(io::stderr()) } else { Stdio::null() };
        let mut command = Command::new(&config.program);
        command.args(&config.args).arg(file).stdin(Stdio::null()).stdout(output()).stderr(output());
        if !config.keeps_crash_reports {
            command.envs([("LLVM_DISABLE_SYMBOLIZATION", "1"), ("LLVM_DISABLE_CRASH_REPORT", "1")]);
            limit_memory(&mut command, None);
        }
        let group = Group::new()?;
        let mut child = group.spawn(&mut command)?;
        let (verdict, succeeded) = mpsc::channel();
        let started = Instant::now();
        thread::Builder::new()
            .spawn(move || verdict.send(child.wait().is_ok_and(|status| status.success())))?;
        self.runs += 1;
        Ok(Run { succeeded, started, _group: group, _folder: folder })
    }

    fn wait(&mut self, run: &Run) -> bool {
        while !self.config.stop.load(Ordering::Relaxed) {
            if let Ok(succeeded) = run.succeeded.recv_timeout(POLL) {
                return succeeded;
            }
            if self.config.timeout.is_some_and(|limit| run.started.elapsed() > limit) {
                self.timeouts += 1;
                break;
            }
        }
        false
    }
}
