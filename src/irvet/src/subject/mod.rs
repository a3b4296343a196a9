//! Whose passes are tested: irvet's own, LLVM's in the worker, any `opt` binary, or a closure.

mod batch;
mod crash;
mod opt;
pub mod own;
mod worker;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use irvet_ir::{DataLayout, Dialect, GlobalId, Module, Reader};

pub use crash::Crash;
pub(crate) use crash::without_names;

use crate::Pipeline;

/// Something that runs passes. One thread uses it at a time.
pub trait Subject {
    /// Optimizes a valid module. What the passes do is an [`Outcome`], however bad; an error means
    /// that the subject is of no use on any module.
    fn optimize(&mut self, module: &Module, pipeline: &Pipeline) -> Result<Outcome, SubjectError>;

    /// Optimizes each module, sharing whatever cost can be shared. Modules that share a run may
    /// influence each other, so confirm a fault with [`Subject::optimize`] before reporting it.
    fn optimize_all(
        &mut self,
        modules: &[Module],
        pipeline: &Pipeline,
    ) -> Result<Vec<Outcome>, SubjectError> {
        modules.iter().map(|module| self.optimize(module, pipeline)).collect()
    }

    /// Compiles `module` and calls `function`, as [`Job::Execute`](irvet_protocol::Job) describes.
    fn execute(&mut self, module: &Module, function: GlobalId) -> Result<Execution, SubjectError> {
        let _ = (module, function);
        Err(SubjectError::Refused("only --llvm can execute a module".into()))
    }

    /// Whether each call starts a process, so that [`Subject::optimize_all`] handles dozens of small
    /// modules for the price of a few.
    fn is_slow_to_start(&self) -> bool {
        false
    }

    /// While this is on, a small part of the time limit counts as a hang.
    fn hurry(&mut self, on: bool) {
        let _ = on;
    }

    /// Once `flag` is set, a subject that could keep its caller waiting gives
    /// [`Outcome::Interrupted`] instead.
    fn interrupt_on(&mut self, flag: Arc<AtomicBool>) {
        let _ = flag;
    }

    /// `pipeline` with presets such as `default<O2>` spelled out, if the subject can tell.
    fn expand(&mut self, pipeline: &Pipeline) -> Option<Pipeline> {
        let _ = pipeline;
        None
    }

    /// How often each transformation fired during the last call, if the subject counts.
    fn take_counters(&mut self) -> Vec<(&'static str, u64)> {
        Vec::new()
    }
}

/// What became of a module that was to run as machine code.
#[derive(Clone, Debug)]
pub enum Execution {
    /// The bytes that it showed.
    Shown(Vec<Vec<u8>>),
    /// How it crashed or hung.
    Failed(String),
    /// Why LLVM made no code of it.
    NotCompiled(String),
}

/// What became of a module.
#[derive(Clone, Debug)]
pub enum Outcome {
    /// It shares the input's [`Context`](irvet_ir::Context). Only names relate their globals.
    Optimized(Module),
    Crashed(Crash),
    TimedOut,
    /// See [`Subject::interrupt_on`].
    Interrupted,
    /// What the subject's own verifier said of the output.
    InvalidOutput(String),
    /// What the subject said of an input that it does not accept.
    InvalidInput(String),
    /// Why irvet cannot read an output that the subject holds valid.
    Unreadable(String),
}

impl Outcome {
    /// LLVM calls a module without a source file `<stdin>`, which is no change of the passes'.
    fn printed_by_llvm(input: &Module, mut output: Module) -> Self {
        output.source_filename = input.source_filename;
        Self::Optimized(output)
    }

    /// The module, or what happened instead.
    pub fn into_module(self) -> Result<Module, String> {
        Err(match self {
            Self::Optimized(module) => return Ok(module),
            Self::Crashed(crash) => format!("the subject crashed: {}\n{}", crash.cause, crash.log),
            Self::TimedOut => "the subject did not finish in time (see --timeout)".into(),
            Self::Interrupted => "the subject was interrupted".into(),
            Self::InvalidOutput(why) => format!("the subject's output is invalid: {why}"),
            Self::InvalidInput(why) => format!("the subject rejects the module: {why}"),
            Self::Unreadable(why) => format!("irvet cannot read the subject's output: {why}"),
        })
    }
}

#[derive(Debug, thiserror::Error)]
pub enum SubjectError {
    #[error(
        "--llvm needs the worker irvet-llvm: install LLVM 22's headers (Debian: llvm-22-dev) and \
         run `cargo install --path oracles/llvm`, or use --opt PATH, which needs no worker"
    )]
    NoWorker,
    #[error("cannot run {}: {cause}", program.display())]
    Process { program: PathBuf, cause: io::Error },
    /// The subject's answer to a pipeline or an option that it does not know.
    #[error("{0}")]
    Refused(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum SubjectKind {
    #[default]
    Own,
    /// The path of `irvet-llvm`.
    Worker(PathBuf),
    /// An `opt` binary, or a script that stands in for one.
    Opt(PathBuf),
}

impl SubjectKind {
    /// Finds the worker: through `IRVET_LLVM`, then beside the executable, then on `PATH`.
    pub fn worker() -> Result<Self, SubjectError> {
        worker::find().map(Self::Worker).ok_or(SubjectError::NoWorker)
    }

    pub fn program(&self) -> Option<&Path> {
        match self {
            Self::Own => None,
            Self::Worker(program) | Self::Opt(program) => Some(program),
        }
    }
}

/// How to start a subject. Each thread starts its own.
#[derive(Clone, Debug)]
pub struct SubjectConfig {
    pub kind: SubjectKind,
    /// LLVM's command-line options.
    pub args: Vec<String>,
    /// For one module. `None` allows a time that grows with the module.
    pub timeout: Option<Duration>,
    /// In bytes.
    pub memory_limit: Option<u64>,
    /// Of the subject's output. `None` takes the input's.
    pub dialect: Option<Dialect>,
}

impl Default for SubjectConfig {
    fn default() -> Self {
        SubjectKind::Own.into()
    }
}

impl From<SubjectKind> for SubjectConfig {
    fn from(kind: SubjectKind) -> Self {
        Self { kind, args: Vec::new(), timeout: None, memory_limit: Some(4 << 30), dialect: None }
    }
}

/// What a subject says of itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Version {
    /// `LLVM 22.1.8`
    pub name: String,
    /// `None` if the subject reads any dialect, or does not say.
    pub dialect: Option<Dialect>,
}

impl SubjectConfig {
    pub fn start(&self) -> Result<Box<dyn Subject>, SubjectError> {
        Ok(match &self.kind {
            SubjectKind::Own => Box::new(own::Own::default()),
            SubjectKind::Worker(program) => Box::new(worker::Worker::start(program, self)?),
            SubjectKind::Opt(program) => Box::new(opt::Opt::new(program, self)),
        })
    }

    pub fn version(&self) -> Result<Version, SubjectError> {
        match &self.kind {
            SubjectKind::Own => {
                Ok(Version { name: format!("irvet {}", env!("CARGO_PKG_VERSION")), dialect: None })
            }
            SubjectKind::Worker(program) => Ok(worker::Worker::start(program, self)?.version()),
            SubjectKind::Opt(program) => opt::Opt::new(program, self).version(),
        }
    }

    /// `triple`, with the data layout that the subject derives from it.
    pub fn target(&self, triple: &str) -> Result<Target, SubjectError> {
        let mut empty = Module::new(Default::default(), Dialect::LLVM_19);
        empty.triple = Some(empty.cx.symbol(triple));
        let outcome = self.start()?.optimize(&empty, &Pipeline::verify())?;
        let layout = outcome.into_module().map_err(SubjectError::Refused)?.layout;
        Ok(Target { triple: triple.to_owned(), layout: layout.as_str().to_owned() })
    }

    /// The reader for what the subject made of `input`.
    fn reader_for(&self, input: &Module) -> Reader {
        Reader { cx: input.cx.clone(), dialect: self.dialect.or(Some(input.dialect)) }
    }

    /// LLVM's slowest pass here, `attributor-cgscc`, takes a quarter of a millisecond for each
    /// instruction. `base` covers the start of a process.
    fn time_limit(&self, base: Duration, module: &Module, is_hurried: bool) -> Duration {
        let for_size = Duration::from_millis(2 * module.inst_count() as u64);
        self.timeout.unwrap_or(base + for_size) / if is_hurried { 20 } else { 1 }
    }
}

/// The machine that a module is compiled for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub triple: String,
    pub layout: String,
}

impl Target {
    /// Fills in what `module` leaves open. A module for another triple stays as it is.
    pub fn apply(&self, module: &mut Module) {
        let triple = module.cx.symbol(&self.triple);
        if *module.triple.get_or_insert(triple) == triple
            && module.layout.as_str().is_empty()
            && let Ok(layout) = DataLayout::parse(&module.cx, &self.layout)
        {
            module.adopt_layout(&layout);
        }
    }
}

/// A pass written in Rust. It stands for the whole pipeline, whatever that says.
pub struct Closure<F>(pub F);

impl<F: FnMut(&mut Module)> Closure<F> {
    /// Runs the pass on a copy of `module`. A panic is its crash, and irvet's verifier is its own.
    pub fn run(&mut self, module: &Module) -> Outcome {
        let optimized = Crash::catch(|| {
            let mut copy = module.clone();
            (self.0)(&mut copy);
            irvet_ir::verify(&copy).map(|()| copy)
        });
        match optimized {
            Ok(Ok(module)) => Outcome::Optimized(module),
            Ok(Err(invalid)) => Outcome::InvalidOutput(invalid.to_string()),
            Err(crash) => Outcome::Crashed(crash),
        }
    }
}

impl<F: FnMut(&mut Module)> Subject for Closure<F> {
    fn optimize(&mut self, module: &Module, _: &Pipeline) -> Result<Outcome, SubjectError> {
        Ok(self.run(module))
    }
}
