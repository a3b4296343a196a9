//! The faults that a campaign is not to fail for.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use irvet_refine::Options;

use super::CampaignError;
use crate::files::FileError;
use crate::subject::SubjectError;
use crate::triage::{Failure, diagnose};
use crate::{Finding, Setup};

/// The signatures of the findings at or below `folders`.
///
/// Each finding is also diagnosed afresh, so a list serves under another build of the subject,
/// whose crashes have other offsets, and under a release of irvet that words causes otherwise.
pub fn known_signatures(
    setup: &Setup,
    folders: &[PathBuf],
) -> Result<BTreeSet<String>, CampaignError> {
    let mut signatures = BTreeSet::new();
    for folder in folders {
        // An empty folder is an empty list, but a file would pass for one too.
        fs::read_dir(folder).map_err(FileError::reading(folder))?;
        let mut tester = Setup { baseline: None, ..setup.clone() }.tester()?;
        for (_, finding) in Finding::load_all(folder)? {
            signatures.insert(finding.signature.clone());
            let trial = finding
                .trial
                .clone()
                .filter(|trial| setup.is_llvm() || !trial.property.needs_llvm());
            let (Some(trial), Ok((source, _))) = (trial, setup.reader().read(&finding.source))
            else {
                continue;
            };
            tester.oracle =
                Options { seed: finding.oracle_seed, shrink: false, ..Options::default() };
            let faults = match tester.examine(&trial, &source) {
                Err(SubjectError::Refused(_)) => continue,
                examination => examination?.faults,
            };
            if let Some(fault) = faults.into_iter().find(|fault| finding.is_shown_by(fault)) {
                signatures.insert(
                    diagnose(&mut tester.checker, &Failure { trial, source, fault }).signature,
                );
            }
        }
    }
    Ok(signatures)
}
