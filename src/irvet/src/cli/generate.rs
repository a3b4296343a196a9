//! `irvet gen`

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use irvet::generate::{Feature, Profile};
use irvet::ir::Dialect;
use irvet::subject::SubjectConfig;
use irvet::{Setup, files};

use super::generator::GeneratorArgs;
use super::{Status, emit};

/// Print a random, valid module
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  irvet gen --seed 7
  irvet gen --count 100 -o modules
  irvet gen --list")]
pub(super) struct Args {
    /// The same seed gives the same modules
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How many modules to write
    #[arg(long, value_name = "N", default_value_t = 1, requires = "output")]
    count: u64,
    /// The folder to write them to
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// The LLVM version whose spelling is used
    #[arg(long, value_name = "N", default_value_t)]
    dialect: Dialect,
    /// Give the bytes that each module is made from, as seeds for cargo-fuzz
    #[arg(long)]
    bytes: bool,
    /// List the profiles and the features instead
    #[arg(long, exclusive = true)]
    list: bool,
    #[command(flatten)]
    generator: GeneratorArgs,
}

pub(super) fn run(args: Args) -> Result<Status> {
    let setup = Setup::new(
        SubjectConfig { dialect: Some(args.dialect), ..SubjectConfig::default() },
        None,
    )?;
    let generator = args.generator.resolve(&setup)?;
    let contents = |index| {
        let bytes = generator.case_bytes(args.seed, index);
        if args.bytes { bytes } else { generator.module(&bytes).to_string().into_bytes() }
    };
    let extension = if args.bytes { "bin" } else { "ll" };
    if args.list {
        emit(list())?;
    } else if let Some(folder) = &args.output {
        std::fs::create_dir_all(folder)
            .with_context(|| format!("cannot make {}", folder.display()))?;
        for index in 0..args.count {
            files::write_atomically(
                &folder.join(format!("{}-{index:06}.{extension}", args.seed)),
                contents(index),
            )?;
        }
    } else {
        emit(contents(0))?;
    }
    Ok(Status::NothingFound)
}

fn list() -> String {
    let mut text = "Profiles, for --profile:\n".to_owned();
    for profile in Profile::ALL {
        _ = writeln!(text, "  {:<22}{}", profile.name(), profile.description());
    }
    text += "\nFeatures, for --enable and --disable:\n";
    for feature in Feature::ALL {
        _ = writeln!(text, "  {:<22}{}", feature.name(), feature.description());
    }
    text
}
