//! `irvet fuzz`

use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use irvet::campaign::{Campaign, Lane, Shard, Watcher, known_signatures};
use irvet::report::{counted, text};
use irvet::subject::own;
use irvet::{Class, Finding, Pipeline, Property, Setup, Store, Trial};
use parking_lot::Mutex;

use super::generator::GeneratorArgs;
use super::progress::Progress;
use super::report::OutputArgs;
use super::subject::{SubjectArgs, duration};
use super::{Status, interruption};

pub(super) const DEFAULT_FOLDER: &str = "irvet-findings";

/// Test passes on generated modules, and minimize each fault found
#[derive(clap::Args)]
#[command(after_help = "\
An interrupted campaign resumes when the same command is run again.

Examples:
  irvet fuzz
  irvet fuzz -p attributor --llvm --time 60s
  irvet fuzz -p ipsccp -p inline --opt build/bin/opt --baseline opt-22")]
pub(super) struct Args {
    /// The passes to test, in the syntax of `opt -passes`; several pipelines take turns
    #[arg(short, long, value_name = "PIPELINE")]
    passes: Vec<Pipeline>,
    /// What to hold true of each module; may be repeated [default: refinement]
    #[arg(long, value_name = "NAME")]
    property: Vec<Property>,
    /// The same seed gives the same cases
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Stop after this many cases, counting all shards
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1 << 60))]
    cases: Option<u64>,
    /// Stop after this long [default, without --cases: 5s, or 60s with LLVM]
    #[arg(long, value_parser = duration)]
    time: Option<Duration>,
    /// The number of threads [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<u16>>,
    /// Test share I of N, counted from 0; `irvet report` merges the shares
    #[arg(long, value_name = "I/N", default_value_t = Shard::WHOLE)]
    shard: Shard,
    /// Do not fail for the findings stored in this folder; may be repeated
    #[arg(long, value_name = "DIR")]
    known: Vec<PathBuf>,
    /// Pass over faults of this class: definite, undef, termination or unclear
    #[arg(long, value_name = "CLASS", value_delimiter = ',')]
    ignore: Vec<Class>,
    /// Stop at the first new finding
    #[arg(long)]
    fail_fast: bool,
    /// Where the findings and the campaign's page go
    #[arg(short, long, value_name = "DIR", default_value = DEFAULT_FOLDER)]
    output: PathBuf,
    #[command(flatten)]
    formats: OutputArgs,
    #[command(flatten)]
    generator: GeneratorArgs,
    #[command(flatten)]
    subject: SubjectArgs,
}

pub(super) fn run(args: Args) -> Result<Status> {
    let campaign = args.campaign()?;
    let store = Store::open(&args.output)?;
    let summary = campaign.run(&store, &Terminal::new(&campaign)?)?;
    args.formats.publish(&summary, &store)?;
    if !summary.is_finished {
        eprintln!("Interrupted. Run the same command again to resume.");
    }
    Ok(Status::of_campaign(&summary))
}

impl Args {
    fn campaign(&self) -> Result<Campaign> {
        let setup = self.subject.resolve()?;
        let generator = self.generator.resolve(&setup)?;
        let lane =
            |trial: Trial| Lane { generator: self.generator.suit(&generator, &trial), trial };
        let default_time = Duration::from_secs(if setup.is_llvm() { 60 } else { 5 });
        Ok(Campaign {
            lanes: self.trials(&setup)?.into_iter().map(lane).collect(),
            seed: self.seed,
            cases: self.cases,
            time: self.time.or(self.cases.is_none().then_some(default_time)),
            shard: self.shard,
            threads: self
                .jobs
                .map_or_else(std::thread::available_parallelism, |jobs| Ok(jobs.into()))?,
            ignore: self.ignore.clone(),
            known: known_signatures(&setup, &self.known)?,
            fail_fast: self.fail_fast,
            setup,
        })
    }

    /// Without a pipeline or a property, irvet tests its own passes and its reducer, or LLVM's
    /// passes of the same names.
    fn trials(&self, setup: &Setup) -> Result<Vec<Trial>> {
        let pipelines =
            if self.passes.is_empty() { own::default_pipelines() } else { self.passes.clone() };
        let properties = match self.property.as_slice() {
            [] if self.passes.is_empty() && !setup.is_llvm() => {
                &[Property::Refinement, Property::Reducer][..]
            }
            [] => &[Property::Refinement],
            properties => properties,
        };
        let mut trials = Vec::new();
        for &property in properties {
            ensure!(
                setup.is_llvm() || !property.needs_llvm(),
                "the property `{property}` needs --llvm or --opt PATH"
            );
            let pipelines =
                if property.runs_passes() { pipelines.clone() } else { vec![Pipeline::verify()] };
            trials.extend(pipelines.into_iter().map(|pipeline| Trial { property, pipeline }));
        }
        // A mistyped pass is refused before anything is written.
        let mut tester = setup.tester()?;
        let empty = setup.reader().parse("")?;
        trials.iter().try_for_each(|trial| tester.examine(trial, &empty).map(drop))?;
        Ok(trials)
    }
}

/// Shows a campaign's progress, and passes Ctrl-C on to it.
struct Terminal {
    progress: Progress,
    planned_cases: Option<u64>,
    planned_time: Option<Duration>,
    start: Instant,
    /// The time spent before the campaign was resumed.
    earlier: Mutex<Duration>,
    cases: AtomicU64,
    findings: AtomicU64,
    is_interrupted: Arc<AtomicBool>,
}

impl Terminal {
    fn new(campaign: &Campaign) -> Result<Self> {
        Ok(Self {
            progress: Progress::new(),
            planned_cases: campaign.cases.map(|total| campaign.shard.share(total)),
            planned_time: campaign.time,
            start: Instant::now(),
            earlier: Mutex::default(),
            cases: AtomicU64::new(0),
            findings: AtomicU64::new(0),
            is_interrupted: interruption()?,
        })
    }
}

impl Watcher for Terminal {
    fn resumed(&self, cases: u64, findings: u64, elapsed: Duration) {
        self.cases.store(cases, Relaxed);
        self.findings.store(findings, Relaxed);
        *self.earlier.lock() = elapsed;
        eprintln!(
            "Resuming after {} and {}.",
            counted(cases, "case"),
            counted(findings, "finding")
        );
    }

    fn advanced(&self, cases: u64) {
        let cases = self.cases.fetch_add(cases, Relaxed) + cases;
        self.progress.update(|| {
            let elapsed = *self.earlier.lock() + self.start.elapsed();
            let of_cases = self.planned_cases.map_or(0.0, |planned| cases as f64 / planned as f64);
            let of_time =
                self.planned_time.map_or(0.0, |planned| elapsed.div_duration_f64(planned));
            let (rate, findings) =
                (cases as f64 / elapsed.as_secs_f64(), self.findings.load(Relaxed));
            (
                of_cases.max(of_time),
                format!(
                    "{}, {rate:.0} a second, {}",
                    counted(cases, "case"),
                    counted(findings, "finding")
                ),
            )
        });
    }

    fn found(&self, finding: &Finding, is_known: bool) {
        self.findings.fetch_add(1, Relaxed);
        if !is_known {
            self.progress.suspend(|| eprintln!("found {}", text::printable(&finding.signature)));
        }
    }

    fn interruption(&self) -> Arc<AtomicBool> {
        self.is_interrupted.clone()
    }
}
