//! A minimized failure, described in full, as it is stored in a folder of its own.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use irvet_ir::{Dialect, Module};
use irvet_refine::{Checker, Class, Options};
use serde::{Deserialize, Serialize};

use crate::fault::Miscompilation;
use crate::files::{self, FileError};
use crate::stored::{self, as_text};
use crate::triage::{Failure, signature};
use crate::{Fault, Setup, Tester, Trial, report};

const RECORD: &str = "finding.json";
const REPORT: &str = "report.md";
const LIT_TEST: &str = "test.ll";
pub const DRIVER: &str = "driver.ll";
pub const SOURCE: &str = "src.ll";
pub const TARGET: &str = "tgt.ll";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// The same for every finding of one cause.
    pub signature: String,
    #[serde(with = "as_text")]
    pub class: Class,
    pub kind: Kind,
    /// As [`Fault::symptom`] gives it.
    pub symptom: String,
    /// What is wrong, in one line.
    pub summary: String,
    /// `None` if the target was given, and no subject made it.
    pub trial: Option<Trial>,
    pub subject: Option<SubjectRecord>,
    #[serde(with = "as_text")]
    pub dialect: Dialect,
    /// In the source.
    pub instructions: usize,
    pub origin: Option<Origin>,
    /// With this seed, the oracle finds the fault again.
    pub oracle_seed: u64,
    pub rule: Option<Rule>,
    /// FileCheck directives that the target fails.
    pub checks: Vec<String>,
    /// The witness and what each run did with it, or what the subject printed.
    pub evidence: Vec<Evidence>,
    #[serde(skip)]
    pub source: String,
    #[serde(skip)]
    pub target: Option<String>,
    /// A module with a `main` whose output shows the fault in native code.
    #[serde(skip)]
    pub driver: Option<String>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    Miscompilation,
    Crash,
    Hang,
    InvalidOutput,
    Disagreement,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SubjectRecord {
    pub version: String,
    /// See [`Setup::options`]. irvet shows stored commands, and never runs them.
    pub options: Vec<String>,
    /// See [`Setup::opt_command`].
    pub opt: Vec<String>,
}

/// The case of a campaign that a finding was reduced from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Origin {
    pub seed: u64,
    pub case: u64,
}

/// What LangRef says.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rule {
    pub section: String,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evidence {
    pub heading: String,
    pub text: String,
}

impl Finding {
    /// Every file that irvet may write into a finding's folder.
    pub(crate) const FILES: [&str; 6] = [RECORD, SOURCE, TARGET, REPORT, LIT_TEST, DRIVER];

    /// Describes a failure, with the smallest witness that the oracle can find for it.
    pub fn new(tester: &mut Tester, failure: &Failure, setup: &Setup) -> Self {
        let (mut fault, mut oracle_seed) = (failure.fault.clone(), tester.oracle.seed);
        let mut driver = None;
        if let Fault::Miscompilation(wrong) = &mut fault {
            driver = report::driver::find(&mut tester.checker, &failure.source, wrong);
            // `irvet check` starts from the default seed, so a witness from there needs no option.
            for seed in [Options::default().seed, oracle_seed] {
                let options =
                    Options { seed, ignore: tester.oracle.ignore.clone(), ..Options::default() };
                let found =
                    tester.checker.check(&failure.source, &wrong.isolated, &options).counterexample;
                if let Some(found) =
                    found.filter(|found| crate::fault::symptom(found) == failure.fault.symptom())
                {
                    (wrong.counterexample, oracle_seed) = (found, seed);
                    break;
                }
            }
        }
        Self {
            signature: signature(failure),
            trial: Some(failure.trial.clone()),
            subject: Some(SubjectRecord {
                version: setup.version.clone(),
                options: setup.options(),
                opt: setup.opt_command(),
            }),
            oracle_seed,
            driver,
            ..Self::describe(&mut tester.checker, &failure.source, &fault)
        }
    }

    /// Describes a fault as it stands, without a word on how its target came about.
    pub fn describe(checker: &mut Checker, source: &Module, fault: &Fault) -> Self {
        let mut finding = Self {
            signature: fault.symptom(),
            class: fault.class(),
            kind: Kind::Miscompilation,
            symptom: fault.symptom(),
            summary: fault.symptom(),
            trial: None,
            subject: None,
            dialect: source.dialect,
            instructions: source.inst_count(),
            origin: None,
            oracle_seed: Options::default().seed,
            rule: None,
            checks: Vec::new(),
            evidence: Vec::new(),
            source: format!("{source:#}"),
            target: None,
            driver: None,
        };
        let mut note = |kind, heading, text: &str| {
            finding.kind = kind;
            finding.add_evidence(heading, text);
        };
        match fault {
            Fault::Crash(crash) => note(Kind::Crash, "What it printed", &crash.log),
            Fault::Hang => note(
                Kind::Hang,
                "What happened",
                "The passes did not finish within the time limit.",
            ),
            Fault::InvalidOutput(why) => note(Kind::InvalidOutput, "What the verifier said", why),
            Fault::Disagreement { detail, .. } => {
                note(Kind::Disagreement, "The difference", detail)
            }
            Fault::Miscompilation(wrong) => finding.explain(checker, source, wrong),
        }
        finding
    }

    fn explain(&mut self, checker: &mut Checker, source: &Module, wrong: &Miscompilation) {
        let Miscompilation { target, isolated, counterexample, .. } = wrong;
        let explanation = checker.explain(source, isolated, counterexample);
        self.summary = explanation.summary;
        self.add_evidence("Input", &explanation.input);
        self.add_evidence("Before", &explanation.source);
        self.add_evidence("After", &explanation.target);
        let rule = counterexample.rule();
        self.rule = Some(Rule { section: rule.section.into(), text: rule.text.into() });
        self.checks = report::lit::checks(source, wrong);
        self.target = Some(format!("{target:#}"));
    }

    fn add_evidence(&mut self, heading: &str, text: &str) {
        if !text.trim().is_empty() {
            self.evidence.push(Evidence { heading: heading.into(), text: text.trim_end().into() });
        }
    }

    /// Whether one module holds both sides, as `@src` and `@tgt`.
    pub fn is_one_module(&self) -> bool {
        self.trial.is_none() && self.target.as_ref() == Some(&self.source)
    }

    /// The name of the finding's folder: the start of its signature, and a hash of all of it.
    pub fn folder_name(&self) -> String {
        let words = self
            .signature
            .split(|c: char| !c.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty());
        let mut start = words.collect::<Vec<_>>().join("-").to_lowercase();
        start.truncate(56);
        format!("{}-{}", start.trim_end_matches('-'), stored::short_hash(&self.signature))
    }

    /// The name and the contents of each file of the finding's folder.
    pub fn files(&self) -> Vec<(&'static str, String)> {
        let mut files = vec![
            (RECORD, stored::to_json(self)),
            (SOURCE, self.source.clone()),
            (REPORT, report::markdown(self)),
        ];
        files.extend(self.target.clone().map(|target| (TARGET, target)));
        files.extend(self.driver.clone().map(|driver| (DRIVER, driver)));
        files.extend(report::lit::test(self).map(|test| (LIT_TEST, test)));
        files
    }

    pub fn load(folder: &Path) -> Result<Self, FileError> {
        let text = |name| {
            let bytes = files::read_bytes(&folder.join(name))?;
            Ok(String::from_utf8_lossy(&bytes).into_owned())
        };
        let record: Self = stored::read(&folder.join(RECORD))?;
        let optional = |name| folder.join(name).exists().then(|| text(name)).transpose();
        Ok(Self {
            source: text(SOURCE)?,
            target: optional(TARGET)?,
            driver: optional(DRIVER)?,
            ..record
        })
    }

    /// The signatures of the findings at or below `folders`.
    pub fn signatures_in(folders: &[PathBuf]) -> Result<BTreeSet<String>, FileError> {
        let all: Vec<_> =
            folders.iter().map(|folder| Self::load_all(folder)).collect::<Result<_, _>>()?;
        Ok(all.into_iter().flatten().map(|(_, finding)| finding.signature).collect())
    }

    /// Every finding at or below `folder`, each with its own folder.
    pub fn load_all(folder: &Path) -> Result<Vec<(PathBuf, Self)>, FileError> {
        let records = files::find_files(folder, |file| file.ends_with(RECORD))?;
        let folders = records.iter().filter_map(|record| record.parent());
        folders.map(|folder| Ok((folder.to_owned(), Self::load(folder)?))).collect()
    }
}
