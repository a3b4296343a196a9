//! `irvet reduce`

mod pipeline;
mod scripted;
mod session;

use std::ffi::OsString;
use std::num::NonZero;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ArgGroup;
use irvet::bitcode::{Converter, installed_opt, is_bitcode};
use irvet::ir::{Module, Reader};
use irvet::subject::{SubjectConfig, SubjectKind};

use irvet::{Pipeline, Setup, files};
use irvet_reduce::{Options, Passes};

use super::subject::SubjectArgs;
use super::{Status, emit};
use session::{Output, Session};

/// Make a module small while a script accepts it, or while a pipeline shows the same fault
#[derive(clap::Args)]
#[command(group(ArgGroup::new("goal").required(true).args(["test", "passes", "print_delta_passes"])))]
#[command(after_help = "\
Examples:
  irvet reduce -p attributor --llvm crash.ll
  irvet reduce -p 'attributor,default<O2>' --opt build/bin/opt input.ll -o small.ll
  irvet reduce --test ./interesting.sh -j 8 input.ll

The exit status is 0 when a result was written, also after Ctrl-C.")]
pub(super) struct Args {
    /// The module, as text or bitcode; `-` is standard input
    #[arg(value_name = "FILE.ll", required_unless_present = "print_delta_passes")]
    input: Option<PathBuf>,
    /// Keep the fault that these passes show: a crash, a hang, invalid output or a miscompilation
    #[arg(short, long, value_name = "PIPELINE")]
    passes: Option<Pipeline>,
    /// Keep what this program exits with 0 on; the module's file is its last argument
    #[arg(long, value_name = "SCRIPT")]
    test: Option<PathBuf>,
    /// Give the script this argument; may be repeated
    #[arg(long, value_name = "ARG", allow_hyphen_values = true, conflicts_with = "passes")]
    test_arg: Vec<OsString>,
    /// Where the best module so far is kept; a name in `.bc` gets bitcode, `-` is standard output
    #[arg(short, long, value_name = "OUT", default_value = "reduced.ll")]
    output: PathBuf,
    /// Replace the input by the result
    #[arg(long, conflicts_with = "output")]
    in_place: bool,
    /// Run this many tests at once; the result is the same for any number
    #[arg(short, long, value_name = "N", default_value = "1")]
    jobs: NonZero<u8>,
    /// Use only these reductions
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    delta_passes: Vec<String>,
    /// Leave these reductions out
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    skip_delta_passes: Vec<String>,
    /// List the reductions
    #[arg(long)]
    print_delta_passes: bool,
    /// Try each edit at most this often [default: until none is accepted]
    #[arg(long, value_name = "N")]
    max_pass_iterations: Option<u32>,
    /// What the reduction `ir-passes` runs, on the subject or else on the `opt` that matches the input
    #[arg(long, value_name = "PIPELINE", default_value = IR_PASSES)]
    ir_passes: Pipeline,
    /// Print each verdict, and what the script prints
    #[arg(short, long)]
    verbose: bool,
    /// Leave LLVM's symbolized stack traces and core dumps on for the script
    #[arg(long)]
    preserve_debug_environment: bool,
    /// Give the script bitcode, as it gets when the input is bitcode
    #[arg(long)]
    write_tmp_files_as_bitcode: bool,
    /// llvm-reduce's. An invalid candidate is never tested, and is always reported.
    #[arg(long, hide = true)]
    abort_on_invalid_reduction: bool,
    /// llvm-reduce's. No test is spent on this.
    #[arg(long, hide = true)]
    skip_verify_interesting_after_counting_chunks: bool,
    #[command(flatten)]
    subject: SubjectArgs,
}

const IR_PASSES: &str = "function(sroa,instcombine<no-verify-fixpoint>,gvn,simplifycfg)";

/// llvm-reduce takes these with one dash as well.
pub(super) const ONE_DASH_OPTIONS: [&str; 9] = [
    "-test",
    "-test-arg",
    "-in-place",
    "-output",
    "-delta-passes",
    "-skip-delta-passes",
    "-max-pass-iterations",
    "-ir-passes",
    "-abort-on-invalid-reduction",
];

struct Input {
    path: PathBuf,
    /// The file as the user gave it.
    bytes: Vec<u8>,
    module: Module,
    /// The LLVM that read it, if it is bitcode.
    converter: Option<Converter>,
}

pub(super) fn run(args: Args) -> Result<Status> {
    let Some(path) = args.input.as_ref().filter(|_| !args.print_delta_passes) else {
        emit(Passes::names().join("\n") + "\n")?;
        return Ok(Status::NothingFound);
    };
    let options = options(&args).context("--print-delta-passes lists the names")?;
    let setup = args.subject.resolve()?;
    ensure!(
        args.in_place || !is_same_file(path, &args.output),
        "the result would replace the input {}; name another file with -o, or pass --in-place",
        path.display()
    );
    let input = read_input(path, &args, &setup)?;

    let destination = if args.in_place { path } else { &args.output };
    let wants_bitcode = match args.in_place {
        true => input.converter.is_some(),
        false => destination.extension() == Some("bc".as_ref()),
    };
    let converter = wants_bitcode.then(|| converter(&input, &args)).transpose()?;
    let mut session =
        Session::new(Output::new(destination, converter), &input.module, args.verbose)?;
    session.optimizer = optimizer(&args, &setup, &input).map(|llvm| (llvm, args.ir_passes.clone()));
    match (&args.test, &args.passes) {
        (Some(program), _) => {
            scripted::reduce(program, &input, &args, &setup, &options, &mut session)?
        }
        (_, Some(passes)) => pipeline::reduce(
            passes,
            &input,
            args.jobs.get().into(),
            &setup,
            &options,
            &mut session,
        )?,
        (None, None) => unreachable!("the arguments need one of the two"),
    }
    session.finish()?;
    Ok(Status::NothingFound)
}

fn options(args: &Args) -> Result<Options> {
    let passes = match &args.delta_passes[..] {
        [] => Passes::default(),
        names => Passes::only(names)?,
    };
    let passes = passes.without(&args.skip_delta_passes)?;
    Ok(Options { passes, max_rounds: args.max_pass_iterations, ..Options::default() })
}

/// The LLVM that runs `ir-passes`. A script names none, so it gets the one that matches the input.
fn optimizer(args: &Args, setup: &Setup, input: &Input) -> Option<SubjectConfig> {
    match args.test {
        _ if setup.is_llvm() => Some(setup.subject.clone()),
        Some(_) => Some(SubjectKind::Opt(installed_opt(input.module.dialect)?).into()),
        None => None,
    }
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    matches!((a.canonicalize(), b.canonicalize()), (Ok(a), Ok(b)) if a == b)
}

fn read_input(path: &Path, args: &Args, setup: &Setup) -> Result<Input> {
    let bytes = files::read_bytes(path)?;
    let named = || format!("cannot read {}", path.display());
    let converter = is_bitcode(&bytes)
        .then(|| Converter::find(args.subject.opt.as_deref(), setup.dialect, &bytes));
    let converter = converter.transpose().with_context(named)?;
    let module = match &converter {
        Some(converter) => {
            let reader = Reader { dialect: setup.dialect.or(converter.dialect), ..setup.reader() };
            files::module_from_bytes(
                path,
                &converter.to_text(&bytes).with_context(named)?,
                &reader,
            )?
        }
        None => files::module_from_bytes(path, &bytes, &setup.reader())?,
    };
    Ok(Input { path: path.to_owned(), bytes, module: setup.with_target(module), converter })
}

/// An LLVM that can write `input` and its candidates as bitcode.
fn converter(input: &Input, args: &Args) -> Result<Converter> {
    let find = || Converter::find(args.subject.opt.as_deref(), Some(input.module.dialect), b"");
    Ok(input.converter.clone().map_or_else(find, Ok)?)
}
