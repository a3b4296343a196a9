//! The options that say whose passes run.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use irvet::Setup;
use irvet::ir::Dialect;
use irvet::subject::{SubjectConfig, SubjectKind};

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Subject (irvet's own passes unless one is named)")]
pub(super) struct SubjectArgs {
    /// Run LLVM's passes, in the irvet-llvm worker
    #[arg(long, conflicts_with = "opt")]
    pub(super) llvm: bool,
    /// Run the passes of this `opt` binary
    #[arg(long, value_name = "PATH")]
    pub(super) opt: Option<PathBuf>,
    /// Give LLVM this option; may be repeated
    #[arg(long, value_name = "ARG", allow_hyphen_values = true)]
    opt_arg: Vec<String>,
    /// Count only the faults that this other `opt` binary does not show
    #[arg(long, value_name = "OPT")]
    baseline: Option<PathBuf>,
    /// How long LLVM may take on one module [default: grows with the module]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    timeout: Option<Duration>,
    /// How much memory LLVM may take; 0 lifts the limit, as a sanitizer build needs
    #[arg(long, value_name = "MIB", default_value_t = 4096)]
    memory_limit: u32,
    /// The target of the modules that name none
    #[arg(long)]
    triple: Option<String>,
    /// The LLVM version whose spelling and semantics apply [default: the subject's, else the input's]
    #[arg(long, value_name = "N")]
    dialect: Option<Dialect>,
}

/// `90s`, `10m`, `1h 30m`, or a number of seconds.
pub(super) fn duration(text: &str) -> Result<Duration> {
    let duration = match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds)?,
        Err(_) => humantime::parse_duration(text)?,
    };
    ensure!(!duration.is_zero(), "the time must be more than zero");
    ensure!(duration.as_secs() <= u32::MAX.into(), "the time is too long");
    Ok(duration)
}

impl SubjectArgs {
    /// For a command that has no use for a baseline.
    pub(super) fn resolve_alone(&self) -> Result<Setup> {
        ensure!(self.baseline.is_none(), "--baseline is for the commands that judge a result");
        self.resolve()
    }

    pub(super) fn resolve(&self) -> Result<Setup> {
        let config = |kind| SubjectConfig {
            kind,
            args: self.opt_arg.clone(),
            timeout: self.timeout,
            memory_limit: (self.memory_limit > 0).then_some(u64::from(self.memory_limit) << 20),
            dialect: self.dialect,
        };
        let subject = config(match &self.opt {
            Some(program) => SubjectKind::Opt(program.clone()),
            None if self.llvm => SubjectKind::worker()?,
            None => SubjectKind::Own,
        });
        let has_llvm = subject.kind != SubjectKind::Own || self.baseline.is_some();
        ensure!(has_llvm || self.opt_arg.is_empty(), "--opt-arg needs --llvm or --opt PATH");
        let baseline = self.baseline.clone().map(|program| config(SubjectKind::Opt(program)));
        let mut setup = Setup::new(subject, baseline)?;
        setup.dialect = self.dialect.or(setup.dialect);
        setup.target = self.triple.as_ref().map(|name| setup.subject.target(name)).transpose()?;
        Ok(setup)
    }
}
