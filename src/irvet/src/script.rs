//! A user's program as the reducer's test, by llvm-reduce's convention: it gets the module's file
//! as its last argument, and exits with 0 if the module is interesting.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{fs, io};

use tempfile::TempDir;

use crate::process::{Background, limit_memory};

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
    process: Background,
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
        let found = self.run_all(files);
        found.map_err(|cause| ScriptError { program: self.config.program.clone(), cause })
    }

    fn run_all(
        &mut self,
        files: impl IntoIterator<Item = impl AsRef<[u8]>>,
    ) -> io::Result<Option<usize>> {
        let runs: io::Result<Vec<Run>> =
            files.into_iter().map(|contents| self.start(contents.as_ref())).collect();
        for (index, run) in runs?.into_iter().enumerate() {
            if self.succeeds(&run)? {
                return Ok(Some(index));
            }
        }
        Ok(None)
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
        let (process, _) = Background::spawn(&mut command)?;
        self.runs += 1;
        Ok(Run { process, _folder: folder })
    }

    fn succeeds(&mut self, run: &Run) -> io::Result<bool> {
        let should_stop = || self.config.stop.load(Ordering::Relaxed);
        let status = run.process.wait(self.config.timeout, should_stop)?;
        self.timeouts += u64::from(status.is_none() && !should_stop());
        Ok(status.is_some_and(|status| status.success()))
    }
}
