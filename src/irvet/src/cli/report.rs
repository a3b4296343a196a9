//! `irvet report`, and the forms in which any campaign's result is given.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use irvet::campaign::{Summary, load_campaigns};
use irvet::report::{self, text};
use irvet::{Store, files};

use super::{Status, emit};

/// Merge campaigns, such as the shards of one, into one report
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  irvet report shard-0 shard-1 -o merged")]
pub(super) struct Args {
    /// Folders that `irvet fuzz` wrote, or folders that hold those
    #[arg(value_name = "DIR", required = true)]
    campaigns: Vec<PathBuf>,
    /// Where the page and the smallest finding of each cause go
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    formats: OutputArgs,
}

#[derive(clap::Args)]
pub(super) struct OutputArgs {
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    /// Also print how often each kind of claim was made and reached
    #[arg(long, conflicts_with = "json")]
    stats: bool,
    /// Also write the result as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

pub(super) fn run(args: Args) -> Result<Status> {
    let mut parts = Vec::new();
    for folder in &args.campaigns {
        let campaigns = load_campaigns(folder)?;
        ensure!(
            !campaigns.is_empty(),
            "{} holds no campaign; give a folder that `irvet fuzz` wrote",
            folder.display()
        );
        parts.extend(campaigns);
    }
    let mut summary = Summary::merge(parts);
    let store = Store::open(&args.output)?;
    for listing in &mut summary.findings {
        listing.folder = store.write_finding(&listing.finding)?;
    }
    for missing in summary.missing_shards() {
        eprintln!("warning: shard {missing} is not among the campaigns");
    }
    if !summary.is_finished {
        eprintln!("warning: not every campaign ran to its end");
    }
    args.formats.publish(&summary, &store)?;
    Ok(Status::of_campaign(&Summary { is_finished: true, ..summary }))
}

impl OutputArgs {
    pub(super) fn publish(&self, summary: &Summary, store: &Store) -> Result<()> {
        // The result is printed even if the disk is too full for the page.
        let page = store.write_file("index.html", &report::html(summary));
        if self.json {
            emit(format!("{:#}\n", report::json(summary)))?;
        } else {
            let tables =
                if self.stats { text::tables(&summary.tally) + "\n" } else { String::new() };
            emit(tables + &text::summary(summary))?;
        }
        let page = page?;
        if !self.json {
            emit(format!("Report: {}\n", page.display()))?;
        }
        Ok(self
            .junit
            .iter()
            .try_for_each(|path| files::write_atomically(path, report::junit(summary)))?)
    }
}
