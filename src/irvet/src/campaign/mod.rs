//! Testing generated modules by the million.
//!
//! Case indices fall into fixed blocks. A block starts from the same odds, and decides by itself
//! which faults to minimize, so its result depends on the seed and the subject alone. Threads,
//! shards and resumed runs take whole blocks, and their results merge in any order.

mod block;
mod known;
mod ledger;
mod pace;
mod schedule;
mod summary;
mod swarm;
mod tally;

use std::collections::BTreeSet;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{env, fs, panic, thread};

use irvet_refine::Class;
use parking_lot::{Mutex, MutexGuard};

pub use known::known_signatures;
pub use ledger::{Identity, load_campaigns};
pub use schedule::Shard;
pub use summary::{Listing, Summary};
pub use tally::{ClaimCounts, Counts, Tally};

use self::block::{Block, Yield};
use self::ledger::Ledger;
use self::schedule::BlockId;
use crate::files::FileError;
use crate::subject::SubjectError;
use crate::{Finding, Generator, Setup, Store, Tester, Trial, stored};

/// As the main thread's, so that a module is not too deep for one thread and fine for another.
const STACK_SIZE: usize = 8 << 20;

#[derive(Clone, Debug)]
pub struct Campaign {
    pub setup: Setup,
    /// They take turns. There must be at least one.
    pub lanes: Vec<Lane>,
    pub seed: u64,
    /// Of all shards together.
    pub cases: Option<u64>,
    /// Counts the time before an interruption too.
    pub time: Option<Duration>,
    pub shard: Shard,
    pub threads: NonZero<usize>,
    pub ignore: Vec<Class>,
    /// The signatures that are reported without counting as new.
    pub known: BTreeSet<String>,
    /// Whether to end at the first new finding.
    pub fail_fast: bool,
}

/// A trial, and the modules that suit it.
#[derive(Clone, Debug)]
pub struct Lane {
    pub trial: Trial,
    pub generator: Generator,
}

/// Follows a campaign from outside. `()` is the one that does nothing.
pub trait Watcher: Sync {
    /// The campaign takes up where an interrupted run stopped.
    fn resumed(&self, _cases: u64, _findings: u64, _elapsed: Duration) {}

    /// That many more cases have been tested.
    fn advanced(&self, _cases: u64) {}

    /// The first finding of a signature.
    fn found(&self, _finding: &Finding, _is_known: bool) {}

    /// A flag that, once set, stops the campaign in a state from which it can resume.
    fn interruption(&self) -> Arc<AtomicBool> {
        Arc::default()
    }
}

impl Watcher for () {}

#[derive(Debug, thiserror::Error)]
pub enum CampaignError {
    #[error(transparent)]
    Subject(#[from] SubjectError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error("the same campaign is already running in {}", .0.display())]
    AlreadyRunning(PathBuf),
}

impl Campaign {
    /// Runs until the cases or the time are used up. Each finding is in `store` as soon as it is
    /// minimized.
    pub fn run(&self, store: &Store, watcher: &dyn Watcher) -> Result<Summary, CampaignError> {
        let mut ledger = Ledger::open(store, self.identity())?;
        ledger.mark_known(&self.known);
        let earlier = Duration::try_from_secs_f64(ledger.seconds()).unwrap_or_default();
        if !earlier.is_zero() {
            watcher.resumed(ledger.cases(), ledger.findings(), earlier);
        }
        let done = ledger.blocks().clone();
        let blocks =
            Mutex::new(self.shard.blocks(self.cases).filter(|block| !done.contains(block)));
        let run = Run {
            campaign: self,
            watcher,
            start: Instant::now(),
            earlier,
            is_interrupted: watcher.interruption(),
            is_cut_short: AtomicBool::new(self.fail_fast && ledger.has_new_finding()),
            ledger: Mutex::new(ledger),
        };
        let work = || {
            run.work(|| blocks.lock().next()).inspect_err(|_| run.is_cut_short.store(true, Relaxed))
        };
        let unfinished = thread::scope(|scope| {
            let spawn =
                |_| thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work).ok();
            let others: Vec<_> = (1..self.threads.get()).map_while(spawn).collect();
            let own = work();
            let others = others
                .into_iter()
                .map(|other| other.join().unwrap_or_else(|cause| panic::resume_unwind(cause)));
            others.chain([own]).collect::<Result<Vec<_>, _>>()
        })?;

        let seconds = run.elapsed().as_secs_f64();
        let mut ledger = run.ledger.into_inner();
        // An interrupted block is run again from its start, so the file must not count it.
        let is_interrupted = run.is_interrupted.load(Relaxed);
        if is_interrupted {
            ledger.save(seconds)?;
        }
        unfinished.iter().flatten().for_each(|(block, result)| ledger.count(*block, result));
        if !is_interrupted {
            ledger.finish();
            ledger.save(seconds)?;
        }
        Ok(ledger.into_summary())
    }

    fn identity(&self) -> Identity {
        let Self { setup, lanes, ignore, .. } = self;
        let programs = setup
            .baseline
            .iter()
            .chain([&setup.subject])
            .filter_map(|config| config.kind.program());
        let builds: Vec<_> = programs
            .map(Path::to_owned)
            .chain(env::current_exe())
            .map(|program| {
                fs::metadata(program).ok().map(|file| (file.len(), file.modified().ok()))
            })
            .collect();
        Identity {
            subject: setup.version.clone(),
            trials: lanes.iter().map(|lane| lane.trial.to_string()).collect(),
            seed: self.seed,
            cases: self.cases,
            shard: self.shard,
            settings: stored::short_hash(&format!("{setup:?} {lanes:?} {ignore:?} {builds:?}")),
        }
    }
}

/// What the threads of a running campaign share.
struct Run<'c> {
    campaign: &'c Campaign,
    watcher: &'c dyn Watcher,
    start: Instant,
    /// The time that the campaign ran before it was resumed.
    earlier: Duration,
    is_interrupted: Arc<AtomicBool>,
    /// Set by an error, and by a finding under `fail_fast`.
    is_cut_short: AtomicBool,
    ledger: Mutex<Ledger>,
}

impl Run<'_> {
    /// Tests blocks until there are no more, or one has to be left unfinished. Gives that one.
    fn work(
        &self,
        next: impl Fn() -> Option<BlockId>,
    ) -> Result<Option<(BlockId, Yield)>, CampaignError> {
        let mut tester = None;
        while let Some(block) = next().filter(|_| !self.should_stop()) {
            let tester = match &mut tester {
                Some(tester) => tester,
                None => tester.insert(self.tester()?),
            };
            let result = Block::new(self, tester).test(block.cases(self.campaign.cases))?;
            if !result.is_complete {
                return Ok(Some((block, result)));
            }
            let mut ledger = self.ledger();
            ledger.count(block, &result);
            ledger.save(self.elapsed().as_secs_f64())?;
        }
        Ok(None)
    }

    fn tester(&self) -> Result<Tester, SubjectError> {
        let mut tester = self.campaign.setup.tester()?;
        tester.oracle.ignore.clone_from(&self.campaign.ignore);
        for subject in tester.baseline.iter_mut().chain([&mut tester.subject]) {
            subject.interrupt_on(self.is_interrupted.clone());
        }
        Ok(tester)
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock()
    }

    fn elapsed(&self) -> Duration {
        self.earlier + self.start.elapsed()
    }

    fn is_aborted(&self) -> bool {
        self.is_cut_short.load(Relaxed) || self.is_interrupted.load(Relaxed)
    }

    /// Whether to start nothing more.
    fn should_stop(&self) -> bool {
        self.is_aborted() || self.campaign.time.is_some_and(|time| self.elapsed() >= time)
    }

    /// Past the deadline, only a campaign that would otherwise pass still minimizes.
    fn may_minimize(&self) -> bool {
        !(self.is_aborted() || self.should_stop() && self.ledger().has_new_finding())
    }

    fn store(&self, finding: &Finding) -> Result<(), FileError> {
        let is_known = self.campaign.known.contains(&finding.signature);
        if self.ledger().add(finding, is_known, self.elapsed().as_secs_f64())? {
            self.watcher.found(finding, is_known);
        }
        self.is_cut_short.fetch_or(self.campaign.fail_fast && !is_known, Relaxed);
        Ok(())
    }
}
