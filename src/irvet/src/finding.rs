//! A minimized failure, described in full, as it is stored in a folder of its own.

use std::fmt;
use std::path::{Path, PathBuf};

use irvet_ir::{Dialect, Module};
use irvet_refine::{Checker, Class, Explanation, Options};
use serde::{Deserialize, Serialize};

use crate::fault::{Miscompilation, symptom};
use crate::files::{self, FileError};
use crate::stored::{self, as_text};
use crate::subject::Crash;
use crate::triage::{Diagnosis, Failure, added_claims, diagnose};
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

/// Of two findings with one signature, the lesser is kept: the more convincing, the smaller, the
/// earlier. The order is total, so the choice does not depend on which thread came first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank(Class, Option<usize>, Option<Origin>);

impl Failure {
    /// Size counts only for a miscompilation, so other faults have their rank before reduction.
    pub(crate) fn rank(&self, origin: Origin) -> Rank {
        let size = matches!(self.fault, Fault::Miscompilation(_)).then(|| self.source.inst_count());
        Rank(self.fault.class(), size, Some(origin))
    }
}

/// What LangRef says.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rule {
    /// LangRef, or the ARC specification.
    pub document: String,
    pub section: String,
    pub text: String,
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, \"{}\": {}", self.document, self.section, self.text)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evidence {
    pub heading: String,
    pub text: String,
}

impl Finding {
    /// Every file that irvet may write into a finding's folder.
    pub(crate) const FILES: [&str; 6] = [RECORD, SOURCE, TARGET, REPORT, LIT_TEST, DRIVER];

    /// Describes a minimized failure.
    pub fn new(tester: &mut Tester, failure: &Failure, setup: &Setup) -> Self {
        let Diagnosis { signature, fault } = diagnose(&mut tester.checker, failure);
        let (version, options, opt) = (setup.version.clone(), setup.options(), setup.opt_command());
        let mut finding = Self {
            signature,
            class: failure.fault.class(),
            symptom: failure.fault.symptom(),
            trial: Some(failure.trial.clone()),
            subject: Some(SubjectRecord { version, options, opt }),
            oracle_seed: tester.oracle.seed,
            ..Self::describe(&mut tester.checker, &failure.source, &fault)
        };
        if let (Fault::Miscompilation(found), Fault::Miscompilation(plain)) =
            (&failure.fault, &fault)
        {
            // `irvet check` starts from the default seed, so a fault that shows there needs no option.
            let options = Options { shrink: false, ..Options::default() };
            let again = tester.checker.check(&failure.source, &found.isolated, &options);
            if again.counterexample.is_some_and(|again| symptom(&again) == finding.symptom) {
                finding.oracle_seed = options.seed;
            }
            let added = added_claims(&mut tester.checker, &failure.source, &plain.target);
            finding.checks = report::lit::checks(&failure.source, plain, &added);
            finding.driver = report::driver::find(&mut tester.checker, &failure.source, plain);
        }
        finding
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
        // The fault stands even if the oracle fails to tell its story.
        let explanation = Crash::catch(|| checker.explain(source, isolated, counterexample))
            .unwrap_or_else(|crash| Explanation {
                summary: counterexample.cause(),
                target: format!("irvet's oracle failed: {}", crash.cause),
                ..Explanation::default()
            });
        self.summary = explanation.summary;
        self.add_evidence("Input", &explanation.input);
        self.add_evidence("Before", &explanation.source);
        let rule = counterexample.claim.map_or(counterexample.rule(), |claim| claim.rule());
        let rule = Rule {
            document: rule.document().into(),
            section: rule.section.into(),
            text: rule.text.into(),
        };
        // The interpreter ends its account with the rule, which has a place of its own here.
        let after = explanation.target.trim_end();
        self.add_evidence("After", after.strip_suffix(&rule.to_string()).unwrap_or(after));
        self.rule = Some(rule);
        self.target = Some(format!("{target:#}"));
    }

    fn add_evidence(&mut self, heading: &str, text: &str) {
        if !text.trim().is_empty() {
            self.evidence.push(Evidence { heading: heading.into(), text: text.trim_end().into() });
        }
    }

    pub(crate) fn rank(&self) -> Rank {
        Rank(
            self.class,
            (self.kind == Kind::Miscompilation).then_some(self.instructions),
            self.origin,
        )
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

    /// Whether `fault`, seen on this finding's source, is the same. Another build crashes at other
    /// addresses, so any crash is.
    pub fn is_shown_by(&self, fault: &Fault) -> bool {
        fault.symptom() == self.symptom
            || self.kind == Kind::Crash && matches!(fault, Fault::Crash(_))
    }

    /// Every finding at or below `folder`, each with its own folder.
    pub fn load_all(folder: &Path) -> Result<Vec<(PathBuf, Self)>, FileError> {
        let records = files::find_files(folder, |file| file.ends_with(RECORD))?;
        let folders = records.iter().filter_map(|record| record.parent());
        folders.map(|folder| Ok((folder.to_owned(), Self::load(folder)?))).collect()
    }
}
