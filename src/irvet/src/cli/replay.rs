//! `irvet replay`

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use irvet::finding::{SOURCE, TARGET};
use irvet::ir::Reader;
use irvet::report::{counted, shell_words, text};
use irvet::subject::SubjectError;
use irvet::{Examination, Fault, Finding, Setup, Tester, files};
use irvet_refine::Options;

use super::subject::SubjectArgs;
use super::{Status, emit};

/// Say which stored findings still reproduce
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  irvet replay --llvm irvet-findings
  irvet replay --opt build/bin/opt corpus/found")]
pub(super) struct Args {
    /// The folders of findings, or folders that hold those
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    #[command(flatten)]
    subject: SubjectArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Standing {
    Reproduces,
    /// The case still fails, in another way.
    Changed,
    Fixed,
    Unchecked,
}

pub(super) fn run(args: Args) -> Result<Status> {
    let setup = args.subject.resolve()?;
    let mut findings = Vec::new();
    for folder in &args.folders {
        let found = Finding::load_all(folder)?;
        ensure!(!found.is_empty(), "{} holds no finding", folder.display());
        findings.extend(found);
    }
    let mut tester = setup.tester()?;
    let mut standings = Vec::new();
    for (folder, finding) in &findings {
        let (standing, remark) = judge(finding, &examine(&mut tester, &setup, folder, finding)?);
        let remark = remark.map_or(String::new(), |remark| format!("\n{:<11}{remark}", ""));
        emit(text::printable(&format!(
            "{standing:<11}{}\n{:<11}{}{remark}\n",
            finding.signature,
            "",
            folder.display()
        )))?;
        standings.push(standing);
    }
    let count = |wanted| standings.iter().filter(|&&standing| standing == wanted).count();
    let failing = count(Standing::Reproduces) + count(Standing::Changed);
    let (all, fixed, unchecked) = (
        counted(findings.len() as u64, "finding"),
        count(Standing::Fixed),
        count(Standing::Unchecked),
    );
    emit(format!(
        "Of {all}, with {}: {failing} still failing, {fixed} fixed, {unchecked} unchecked.\n",
        setup.version
    ))?;
    let mut elsewhere = findings
        .iter()
        .filter_map(|(_, finding)| finding.subject.as_ref())
        .filter(|subject| !subject.options.is_empty());
    if let Some(subject) = elsewhere.next().filter(|_| !setup.is_llvm()) {
        let options = shell_words(subject.options.iter().map(String::as_str));
        eprintln!(
            "note: that ran irvet's own passes; findings here were made with {}",
            text::printable(&options)
        );
    }
    Ok(Status::of(failing > 0, fixed > 0))
}

/// Tests the finding's source again, first as it was found and then more thoroughly.
fn examine(
    tester: &mut Tester,
    setup: &Setup,
    folder: &Path,
    finding: &Finding,
) -> Result<Examination> {
    let reader = Reader { dialect: setup.dialect.or(Some(finding.dialect)), ..Reader::default() };
    let source = files::read_module(&folder.join(SOURCE), &reader)?;
    let mut examination = Examination::default();
    for effort in [Options::quick(), Options::default()] {
        tester.oracle = Options { seed: finding.oracle_seed, shrink: false, ..effort };
        if finding.is_one_module() {
            super::check::compare_src_with_tgt(&mut tester.oracle);
        }
        examination = match &finding.trial {
            None => tester.compare(&source, files::read_module(&folder.join(TARGET), &reader)?),
            Some(trial) if trial.property.needs_llvm() && !setup.is_llvm() => {
                Examination::undecided("it needs --llvm or --opt PATH")
            }
            Some(trial) => match tester.examine(trial, &source) {
                Err(SubjectError::Refused(why)) => Examination::undecided(why),
                result => result?,
            },
        };
        if examination.faults.iter().any(|fault| finding.is_shown_by(fault)) {
            break;
        }
    }
    Ok(examination)
}

fn judge(finding: &Finding, examination: &Examination) -> (Standing, Option<String>) {
    let symptoms: Vec<String> = examination.faults.iter().map(Fault::symptom).collect();
    if examination.faults.iter().any(|fault| finding.is_shown_by(fault)) {
        (Standing::Reproduces, None)
    } else if !symptoms.is_empty() {
        (Standing::Changed, Some(format!("now: {}", symptoms.join("; "))))
    } else if examination.is_conclusive {
        (Standing::Fixed, None)
    } else {
        (Standing::Unchecked, examination.inconclusive.first().map(|(why, _)| why.clone()))
    }
}
