//! The command line: one file for each command, each with its `Args` and its `run`.

mod opt;
mod reduce;
mod subject;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::Result;
use clap::{Parser, Subcommand};
use irvet::files::FileError;
use signal_hook::consts::{SIGINT, SIGTERM};

/// Finds miscompilations in LLVM's interprocedural and ARC passes.
#[derive(Parser)]
#[command(version, max_term_width = 100, after_help = EXIT_STATUS)]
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
    Opt(opt::Args),
    Reduce(reduce::Args),
}

/// How a command ended. Bad usage or input is an error instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    NothingFound,
    Found,
}

pub(crate) fn main() -> ExitCode {
    let result = match Cli::parse_from(arguments()).command {
        Command::Opt(args) => opt::run(args),
        Command::Reduce(args) => reduce::run(args),
    };
    ExitCode::from(match result {
        Ok(Status::NothingFound) => 0,
        Ok(Status::Found) => 1,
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
