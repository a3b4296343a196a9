//! What a campaign has done so far, kept on disk so that it can resume.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{File, TryLockError};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::block::Yield;
use super::schedule::{BlockId, Shard};
use super::summary::{Listing, Summary};
use super::{CampaignError, Tally};
use crate::files::{self, FileError};
use crate::finding::Rank;
use crate::{Finding, Store, stored};

/// All that decides a campaign's cases and verdicts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    pub subject: String,
    pub trials: Vec<String>,
    pub seed: u64,
    pub cases: Option<u64>,
    pub shard: Shard,
    /// A hash of every other setting, and of which builds of irvet and the subject ran.
    pub settings: String,
}

/// The file `campaign-*.json`.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Record {
    #[serde(flatten)]
    identity: Identity,
    is_finished: bool,
    seconds: f64,
    /// The blocks that `tally` and the findings' counts cover.
    blocks: BTreeSet<BlockId>,
    tally: Tally,
    /// By signature.
    findings: BTreeMap<String, Entry>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Entry {
    folder: String,
    count: u64,
    /// When it was first seen.
    seconds: f64,
    is_known: bool,
}

pub(super) struct Ledger {
    store: Store,
    file: String,
    record: Record,
    /// The smallest finding of each signature.
    best: BTreeMap<String, Finding>,
    _lock: File,
}

const PREFIX: &str = "campaign-";

impl Ledger {
    /// Takes up the unfinished campaign of this identity, or starts one. A finished one starts
    /// afresh, as the subject may have changed in ways that irvet cannot see.
    pub(super) fn open(store: &Store, identity: Identity) -> Result<Self, CampaignError> {
        let name = format!("{PREFIX}{}", stored::short_hash(&stored::to_json(&identity)));
        let lock =
            store.lock_file(&format!(".{name}.lock")).map_err(FileError::writing(store.path()))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => CampaignError::AlreadyRunning(store.path().to_owned()),
            TryLockError::Error(cause) => FileError::writing(store.path())(cause).into(),
        })?;
        let file = format!("{name}.json");
        let path = store.path().join(&file);
        let earlier: Option<Record> = path.exists().then(|| stored::read(&path)).transpose()?;
        let resumable =
            earlier.filter(|earlier| !earlier.is_finished && earlier.identity == identity);
        // If a finding has been deleted, only starting afresh brings it back.
        let resumed =
            resumable.and_then(|record| Some((record.load_findings(store.path()).ok()?, record)));
        let (best, record) = resumed.unwrap_or_else(|| {
            let (blocks, tally, findings) = Default::default();
            (
                BTreeMap::new(),
                Record { identity, is_finished: false, seconds: 0.0, blocks, tally, findings },
            )
        });
        Ok(Self { store: store.clone(), file, record, best, _lock: lock })
    }

    pub(super) fn seconds(&self) -> f64 {
        self.record.seconds
    }

    pub(super) fn cases(&self) -> u64 {
        self.record.tally.cases
    }

    pub(super) fn findings(&self) -> u64 {
        self.best.len() as u64
    }

    pub(super) fn blocks(&self) -> &BTreeSet<BlockId> {
        &self.record.blocks
    }

    pub(super) fn mark_known(&mut self, known: &BTreeSet<String>) {
        self.record
            .findings
            .iter_mut()
            .for_each(|(signature, entry)| entry.is_known = known.contains(signature));
    }

    pub(super) fn has_new_finding(&self) -> bool {
        self.record.findings.values().any(|entry| !entry.is_known)
    }

    /// Whether such a finding would replace the one stored.
    pub(super) fn wants(&self, signature: &str, rank: Rank) -> bool {
        self.best.get(signature).is_none_or(|best| rank < best.rank())
    }

    /// Stores a finding at once, and says whether its signature is new to the campaign.
    pub(super) fn add(
        &mut self,
        finding: &Finding,
        is_known: bool,
        seconds: f64,
    ) -> Result<bool, FileError> {
        let signature = &finding.signature;
        if !self.wants(signature, finding.rank()) {
            return Ok(false);
        }
        self.store.write_finding(finding)?;
        let is_first = self.best.insert(signature.clone(), finding.clone()).is_none();
        if is_first {
            let entry = Entry { folder: finding.folder_name(), count: 0, seconds, is_known };
            self.record.findings.insert(signature.clone(), entry);
            self.save(seconds)?;
        }
        Ok(is_first)
    }

    /// Adds a block's counts, in memory.
    pub(super) fn count(&mut self, block: BlockId, result: &Yield) {
        self.record.blocks.insert(block);
        self.record.tally.merge(&result.tally);
        for (signature, count) in &result.counts.0 {
            self.record.findings.entry(signature.clone()).and_modify(|entry| entry.count += count);
        }
    }

    pub(super) fn finish(&mut self) {
        self.record.is_finished = true;
    }

    pub(super) fn save(&mut self, seconds: f64) -> Result<(), FileError> {
        self.record.seconds = seconds;
        self.store.write_file(&self.file, &stored::to_json(&self.record)).map(drop)
    }

    pub(super) fn into_summary(self) -> Summary {
        self.record.into_summary(self.store.path(), self.best)
    }
}

impl Record {
    fn load_findings(&self, folder: &Path) -> Result<BTreeMap<String, Finding>, FileError> {
        let load = |(signature, entry): (&String, &Entry)| {
            Ok((signature.clone(), Finding::load(&folder.join(&entry.folder))?))
        };
        self.findings.iter().map(load).collect()
    }

    fn into_summary(self, folder: &Path, mut best: BTreeMap<String, Finding>) -> Summary {
        let list = |(signature, Entry { folder: name, count, seconds, is_known })| {
            // A finding from a block that never ended has not been counted yet.
            let (folder, count) = (folder.join(name), u64::max(count, 1));
            Some(Listing { finding: best.remove(&signature)?, folder, count, seconds, is_known })
        };
        let mut summary = Summary {
            campaigns: vec![self.identity],
            is_finished: self.is_finished,
            seconds: self.seconds,
            tally: self.tally,
            findings: self.findings.into_iter().filter_map(list).collect(),
        };
        summary.sort();
        summary
    }
}

/// Each campaign that is recorded at or below `folder`. Findings that have been deleted are left out.
pub fn load_campaigns(folder: &Path) -> Result<Vec<Summary>, FileError> {
    let is_record = |file: &Path| {
        file.file_name()
            .and_then(|name| name.to_str())
            .is_some_and(|name| name.starts_with(PREFIX) && name.ends_with(".json"))
    };
    let load = |file: &std::path::PathBuf| {
        let (mut record, folder): (Record, _) =
            (stored::read(file)?, file.parent().unwrap_or(folder));
        record.findings.retain(|_, entry| folder.join(&entry.folder).exists());
        let findings = record.load_findings(folder)?;
        Ok(record.into_summary(folder, findings))
    };
    files::find_files(folder, is_record)?.iter().map(load).collect()
}
