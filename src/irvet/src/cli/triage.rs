//! `irvet triage`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use irvet::report::text;
use irvet::{Finding, FuzzTarget, Store, files};

use super::{Status, emit};

/// Turn cargo-fuzz's artifacts into minimized findings
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  irvet triage fuzz/artifacts/attributor/crash-*")]
pub(super) struct Args {
    /// The inputs that a fuzz target failed on
    #[arg(value_name = "ARTIFACT", required = true)]
    artifacts: Vec<PathBuf>,
    /// The fuzz target [default: the name of the artifact's folder]
    #[arg(long, value_name = "NAME")]
    target: Option<FuzzTarget>,
    /// Where the findings go
    #[arg(short, long, value_name = "DIR", default_value = super::fuzz::DEFAULT_FOLDER)]
    output: PathBuf,
}

pub(super) fn run(args: Args) -> Result<Status> {
    let mut found = false;
    for artifact in &args.artifacts {
        let bytes = files::read_bytes(artifact)?;
        let target = args.target.or_else(|| target_of(artifact));
        let target = target.with_context(|| {
            format!("{} is not in a fuzz target's folder; add --target NAME", artifact.display())
        })?;
        let setup = target.setup()?;
        let mut tester = setup.tester()?;
        let failures = target.failures(&mut tester, &bytes)?;
        if failures.is_empty() {
            emit(format!("{}: no finding\n", artifact.display()))?;
        }
        for failure in failures {
            let finding = Finding::new(&mut tester, &failure, &setup);
            let folder = Store::open(&args.output)?.write_finding(&finding)?;
            emit(format!(
                "{}: {}  Written to {}\n",
                artifact.display(),
                text::finding(&finding),
                folder.display()
            ))?;
            found = true;
        }
    }
    Ok(Status::of(found, true))
}

fn target_of(artifact: &Path) -> Option<FuzzTarget> {
    std::path::absolute(artifact).ok()?.parent()?.file_name()?.to_str()?.parse().ok()
}
