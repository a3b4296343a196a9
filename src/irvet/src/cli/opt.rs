//! `irvet opt`

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use irvet::ir::Module;
use irvet::subject::own::{Plan, Statistics};
use irvet::{Pipeline, files};

use super::subject::SubjectArgs;
use super::{Status, emit};

/// Read and verify a module, run passes on it, and print it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  irvet opt old.ll -o new.ll
  irvet opt -p 'attributor<no-rewrite>' --stats input.ll")]
pub(super) struct Args {
    /// The module; `-` is standard input
    #[arg(value_name = "FILE.ll", default_value = "-")]
    input: PathBuf,
    /// The passes to run, in the syntax of `opt -passes`
    #[arg(short, long, value_name = "PIPELINE")]
    passes: Option<Pipeline>,
    /// Where the result goes; `-` is standard output
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
    /// Print what irvet's passes did to standard error
    #[arg(long)]
    stats: bool,
    /// Accepted as `opt` does; the output is always text
    #[arg(short = 'S')]
    _text: bool,
    #[command(flatten)]
    subject: SubjectArgs,
}

pub(super) fn run(args: Args) -> Result<Status> {
    keep_freed_memory();
    // Otherwise this thread would sleep while the pool works, and each has a heap of its own.
    rayon::ThreadPoolBuilder::new().use_current_thread().build_global()?;
    let setup = args.subject.resolve_alone()?;
    if args.passes.is_none() && !setup.is_llvm() && setup.target.is_none() {
        let (module, text) = files::reprint_module(&args.input, &setup.reader())?;
        return finish(&args.output, module, text);
    }
    let pipeline = args.passes.clone().unwrap_or_else(Pipeline::verify);
    let optimized = if !setup.is_llvm() {
        let plan = Plan::new(&pipeline, args.stats)?;
        let mut module = setup.read(&args.input)?;
        let mut statistics = Statistics::default();
        plan.run(&mut module, &mut statistics);
        statistics.tables.iter().for_each(|table| eprint!("{table}"));
        let verify = || args.passes.as_ref().map_or(Ok(()), |_| irvet::ir::verify(&module));
        match rayon::join(|| module.to_text(), verify) {
            (text, Ok(())) => Ok((text, module)),
            (_, Err(invalid)) => Err(format!("irvet's passes made the module invalid: {invalid}")),
        }
    } else {
        ensure!(!args.stats, "--stats describes irvet's own passes only");
        let outcome = setup.subject.start()?.optimize(&setup.read(&args.input)?, &pipeline)?;
        outcome.into_module().map(|module| (module.to_text(), module))
    };
    match optimized {
        Ok((text, module)) => finish(&args.output, module, text),
        Err(fault) => {
            eprintln!("error: {}", fault.trim_end());
            Ok(Status::Found)
        }
    }
}

/// The process is short, and each step uses what the last one has freed. Handing that back to the
/// system in between splits huge pages, which then come back in thousands of faults.
fn keep_freed_memory() {
    /// `mi_option_purge_delay` of `mimalloc.h`, which the bindings leave out.
    const PURGE_DELAY: libmimalloc_sys::mi_option_t = 15;
    const NEVER: std::ffi::c_long = -1;
    // SAFETY: no other thread has started, so none reads the option.
    unsafe { libmimalloc_sys::mi_option_set(PURGE_DELAY, NEVER) }
}

fn finish(output: &Path, module: Module, text: String) -> Result<Status> {
    if files::is_standard_stream(output) {
        emit(&text)?;
    } else {
        files::write_atomically(output, &text)?;
    }
    // Freeing a large module takes as long as verifying it, and the process is about to end.
    std::mem::forget((module, text));
    Ok(Status::NothingFound)
}
