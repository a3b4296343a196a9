//! An empty folder to run the `irvet` binary in.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use irvet::subject::SubjectKind;
use serde_json::Value;
use tempfile::TempDir;

pub(crate) const IRVET: &str = env!("CARGO_BIN_EXE_irvet");

/// LLVM 22's Attributor marks `%item` nonnull, though the attribute only poisons the callee's copy.
pub(crate) const MISCOMPILED: &str = "\
declare void @note(ptr)

define i1 @is_missing(ptr %item) {
  call void @note(ptr nonnull %item)
  %none = icmp eq ptr %item, null
  ret i1 %none
}
";

/// LLVM 22's Attributor crashes on this.
pub(crate) const CRASHING: &str = "\
define i8 @first(ptr %make) {
  %made = call ptr %make()
  %byte = load i8, ptr %made
  ret i8 %byte
}
";

pub(crate) fn worker() -> SubjectKind {
    let worker = Path::new(IRVET).with_file_name("irvet-llvm");
    assert!(worker.exists(), "the worker is missing: run `cargo build -p irvet-llvm`");
    SubjectKind::Worker(worker)
}

pub(crate) struct Desk(TempDir);

#[derive(Debug)]
pub(crate) struct Ran {
    pub(crate) status: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Desk {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// An executable shell script. A process of its own writes it, as a file that this process has
    /// open for writing while another test forks could not be run.
    pub(crate) fn script(&self, name: &str, body: &str) -> PathBuf {
        self.write(&format!("{name}.text"), format!("#!/bin/sh\n{body}\n"));
        self.shell(&format!("cp '{name}.text' '{name}'")).expect(0);
        fs::set_permissions(self.path(name), Permissions::from_mode(0o755)).unwrap();
        self.path(name)
    }

    /// `line` for a shell that finds `irvet` on its path.
    pub(crate) fn command(&self, line: &str) -> Command {
        let path = format!(
            "{}:{}",
            Path::new(IRVET).parent().unwrap().display(),
            std::env::var("PATH").unwrap()
        );
        let mut command = Command::new("bash");
        command
            .args(["-o", "pipefail", "-c", line])
            .current_dir(self.0.path())
            .stdin(Stdio::null());
        command.env("PATH", path).env("HOME", self.0.path()).env_remove("IRVET_LLVM");
        command
    }

    pub(crate) fn shell(&self, line: &str) -> Ran {
        let output = self.command(line).output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Ran {
            status: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    pub(crate) fn irvet(&self, args: &str) -> Ran {
        self.shell(&format!("irvet {args}"))
    }
}

impl Ran {
    #[track_caller]
    pub(crate) fn expect(self, status: i32) -> Self {
        assert_eq!(self.status, status, "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub(crate) fn saying(self, words: &str) -> Self {
        assert!(
            self.stdout.contains(words) || self.stderr.contains(words),
            "no `{words}` in\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self:?}"))
    }

    /// One field of each finding.
    pub(crate) fn findings(&self, field: &str) -> Vec<String> {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        self.json()["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|finding| text(&finding[field]))
            .collect()
    }
}
