//! The command line: one file for each command, each with its `Args` and its `run`.

mod check;
mod compare;
mod compare_calls;
mod fuzz;
mod generate;
mod generator;
mod inputs;
mod manual;
mod opt;
mod progress;
mod reduce;
mod replay;
mod report;
mod run;
mod subject;
mod triage;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::Result;
use clap::{Parser, Subcommand};
use irvet::campaign::Summary;
use irvet::files::FileError;
use signal_hook::consts::{SIGINT, SIGTERM};

/// Finds miscompilations in LLVM's interprocedural and ARC passes.
#[derive(Parser)]
#[command(name = "irvet", version, max_term_width = 100, after_help = EXIT_STATUS)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXIT_STATUS: &str = "\
Exit status:
  0  nothing was found
  1  a finding that is neither known nor ignored
  2  bad usage or input
  3  nothing could be checked";

#[derive(Subcommand)]
enum Command {
    Fuzz(fuzz::Args),
    Check(check::Args),
    Compare(compare::Args),
    Opt(opt::Args),
    Reduce(reduce::Args),
    Run(run::Args),
    Gen(generate::Args),
    Replay(replay::Args),
    Report(report::Args),
    Triage(triage::Args),
    Completions(manual::Completions),
    Man(manual::Man),
}

/// What a shell reports of a command that Ctrl-C has ended.
const INTERRUPTED: u8 = 130;

/// How a command ended. An error ends it as [`Status::BadInput`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    NothingFound,
    Found,
    /// One of several inputs was bad, and the others were handled.
    BadInput,
    NothingChecked,
    Interrupted,
    /// The status of an interpreted program.
    Exit(u8),
}

impl Status {
    fn of(found: bool, checked: bool) -> Self {
        match (found, checked) {
            (true, _) => Self::Found,
            (false, true) => Self::NothingFound,
            (false, false) => Self::NothingChecked,
        }
    }

    /// A finding outweighs an input that could not be read.
    fn given_inputs(self, are_all_read: bool) -> Self {
        if are_all_read || self == Self::Found { self } else { Self::BadInput }
    }

    fn of_campaign(summary: &Summary) -> Self {
        match Self::of(summary.new_findings().next().is_some(), summary.tally.checked > 0) {
            Self::NothingFound | Self::NothingChecked if !summary.is_finished => Self::Interrupted,
            status => status,
        }
    }
}

pub(crate) fn main() -> ExitCode {
    let result = match Cli::parse_from(arguments()).command {
        Command::Fuzz(args) => fuzz::run(args),
        Command::Check(args) => check::run(args),
        Command::Compare(args) => compare::run(args),
        Command::Opt(args) => opt::run(args),
        Command::Reduce(args) => reduce::run(args),
        Command::Run(args) => run::run(args),
        Command::Gen(args) => generate::run(args),
        Command::Replay(args) => replay::run(args),
        Command::Report(args) => report::run(args),
        Command::Triage(args) => triage::run(args),
        Command::Completions(args) => manual::completions(args),
        Command::Man(args) => manual::man(args),
    };
    ExitCode::from(match result {
        Ok(Status::NothingFound) => 0,
        Ok(Status::Found) => 1,
        Ok(Status::BadInput) => 2,
        Ok(Status::NothingChecked) => 3,
        Ok(Status::Interrupted) => INTERRUPTED,
        Ok(Status::Exit(status)) => status,
        Err(error) => {
            complain(&error);
            2
        }
    })
}

/// Takes LLVM's spellings with one dash as well: clap would read `-passes=` as `-p asses=`.
fn arguments() -> impl Iterator<Item = OsString> {
    let (mut are_ours, mut is_value) = (true, false);
    std::env::args_os().map(move |mut arg| {
        are_ours &= arg != "--";
        let name = arg.to_str().and_then(|text| text.split('=').next()).unwrap_or_default();
        if are_ours && !is_value && (name == "-passes" || reduce::ONE_DASH_OPTIONS.contains(&name))
        {
            arg = format!("-{}", arg.display()).into();
        }
        is_value = !is_value && (arg == "--test-arg" || arg == "--opt-arg");
        arg
    })
}

/// A flag that Ctrl-C or a request to terminate sets. A second one ends the process at once.
fn interruption() -> Result<Arc<AtomicBool>> {
    let flag = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_conditional_default(signal, flag.clone())?;
        signal_hook::flag::register(signal, flag.clone())?;
    }
    Ok(flag)
}

fn complain(error: &anyhow::Error) {
    match error.downcast_ref() {
        Some(FileError::Module(diagnostic)) => eprintln!("{diagnostic}"),
        _ => eprintln!("error: {error:#}"),
    }
}

/// Prints a result. A reader that has stopped listening, as `head` does, is no error.
fn emit(text: impl AsRef<[u8]>) -> Result<()> {
    match io::stdout().write_all(text.as_ref()).and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(anyhow::Error::new(error).context("cannot write to standard output"))
        }
        _ => Ok(()),
    }
}
