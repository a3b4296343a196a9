//! `irvet completions` and `irvet man`

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, Status, emit};

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  irvet completions bash > ~/.local/share/bash-completion/completions/irvet")]
pub(super) struct Completions {
    shell: Shell,
}

/// Print the manual page, or write one for each command
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  irvet man -o ~/.local/share/man/man1")]
pub(super) struct Man {
    /// The folder to write the pages to
    #[arg(short, long, value_name = "DIR")]
    output: Option<std::path::PathBuf>,
}

pub(super) fn completions(args: Completions) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "irvet", &mut script);
    emit(script).map(|()| Status::NothingFound)
}

pub(super) fn man(args: Man) -> Result<Status> {
    if let Some(folder) = &args.output {
        let written = std::fs::create_dir_all(folder)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), folder));
        anyhow::Context::with_context(written, || format!("cannot write to {}", folder.display()))?;
    } else {
        let mut page = Vec::new();
        clap_mangen::Man::new(Cli::command()).render(&mut page)?;
        emit(page)?;
    }
    Ok(Status::NothingFound)
}
