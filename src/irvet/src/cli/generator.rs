//! The options that say which modules are generated.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use irvet::generate::{Feature, Features, Profile};
use irvet::{Generator, Setup, Trial, files};

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Generated modules")]
pub(super) struct GeneratorArgs {
    /// The kind of module; `irvet gen --list` shows them [default: chosen from the pipeline]
    #[arg(long, value_name = "P")]
    profile: Option<Profile>,
    /// Give every module these features
    #[arg(long, value_name = "F,...", value_delimiter = ',')]
    enable: Vec<Feature>,
    /// Give no module these features
    #[arg(long, value_name = "F,...", value_delimiter = ',')]
    disable: Vec<Feature>,
    /// The average number of instructions in a module
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000))]
    size: Option<u32>,
    /// Make mutants of the `.ll` files in this folder instead
    #[arg(long, value_name = "DIR")]
    mutate: Vec<PathBuf>,
}

impl GeneratorArgs {
    pub(super) fn resolve(&self, setup: &Setup) -> Result<Generator> {
        if let Some(feature) = self.enable.iter().find(|feature| self.disable.contains(feature)) {
            bail!("`{feature}` is both enabled and disabled");
        }
        let set = |features: &[Feature]| features.iter().copied().collect::<Features>();
        Ok(Generator {
            profile: self.profile.unwrap_or_default(),
            enabled: set(&self.enable),
            disabled: set(&self.disable),
            dialect: setup.dialect.unwrap_or_default(),
            size: self.size,
            target: setup.target.clone(),
            originals: self.originals(setup)?.into(),
        })
    }

    /// `generator` with the profile that suits `trial`, unless one was asked for.
    pub(super) fn suit(&self, generator: &Generator, trial: &Trial) -> Generator {
        let profile = self.profile.unwrap_or_else(|| Generator::for_trial(trial).profile);
        Generator { profile, ..generator.clone() }
    }

    /// Test suites hold files that are invalid on purpose, so those are passed over.
    fn originals(&self, setup: &Setup) -> Result<Vec<String>> {
        let (mut texts, mut errors) = (Vec::new(), Vec::new());
        for path in files::find_modules(&self.mutate)? {
            match setup.read(&path) {
                Ok(module) if module.inst_count() > 0 => texts.push(module.to_string()),
                Ok(_) => {}
                Err(error) => errors.push(error),
            }
        }
        match errors.into_iter().enumerate().next_back() {
            Some((_, error)) if texts.is_empty() => return Err(error.into()),
            Some((index, _)) => {
                eprintln!("--mutate: {} of the files are not valid IR, and are left out", index + 1)
            }
            None => {}
        }
        ensure!(
            self.mutate.is_empty() || !texts.is_empty(),
            "--mutate found no `.ll` file that defines a function"
        );
        Ok(texts)
    }
}
