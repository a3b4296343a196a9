//! `irvet run`

use std::ffi::OsString;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use anyhow::Result;
use irvet::files;
use irvet::ir::{Dialect, Reader};
use irvet_interp::{Limits, Process, run_main};

use super::Status;

/// What `timeout` and `git bisect run` also use for "not the program's own doing".
const STOPPED: u8 = 125;

/// Interpret `main`, stopping at the first undefined behaviour
#[derive(clap::Args)]
#[command(after_help = "\
The exit status is the program's, or 125 if irvet stops it.

Examples:
  irvet run program.ll -- first second")]
pub(super) struct Args {
    /// The module; `-` is standard input
    #[arg(value_name = "FILE.ll")]
    input: PathBuf,
    /// The program's arguments
    #[arg(last = true)]
    args: Vec<OsString>,
    /// The LLVM version whose semantics apply [default: the input's]
    #[arg(long, value_name = "N")]
    dialect: Option<Dialect>,
}

pub(super) fn run(args: Args) -> Result<Status> {
    let module =
        files::read_module(&args.input, &Reader { dialect: args.dialect, ..Reader::default() })?;
    let argv: Vec<Vec<u8>> = [args.input.into_os_string()]
        .into_iter()
        .chain(args.args)
        .map(OsString::into_vec)
        .collect();
    // As in C, output is held back for longer than a line only if nobody is watching.
    let capacity = if io::stdout().is_terminal() { 0 } else { 1 << 16 };
    let mut stdout = BufWriter::with_capacity(capacity, io::stdout().lock());
    let (stdin, stderr) = (&mut io::stdin().lock(), &mut io::stderr().lock());
    let result = run_main(
        &module,
        Process { args: &argv, stdin, stdout: &mut stdout, stderr, limits: Limits::default() },
    );
    // A native program does not hear of a failure to flush at exit either.
    _ = stdout.flush();
    Ok(Status::Exit(match result {
        Ok(status) => status as u8,
        Err(stopped) => {
            eprintln!("{}", stopped.to_string().trim_end());
            STOPPED
        }
    }))
}
