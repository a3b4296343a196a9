//! The command line: one file for each command, each with its `Args` and its `run`.

mod opt;
mod subject;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};
use irvet::files::FileError;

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

/// Takes `opt`'s spelling `-passes=` as well, which clap would read as `-p asses=`.
fn arguments() -> impl Iterator<Item = OsString> {
    let mut are_ours = true;
    std::env::args_os().map(move |arg| {
        are_ours &= arg != "--";
        match arg.to_str() {
            Some(text) if are_ours && text.split('=').next() == Some("-passes") => {
                format!("-{text}").into()
            }
            _ => arg,
        }
    })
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
