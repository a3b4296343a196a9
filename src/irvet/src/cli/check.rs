//! `irvet check`

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use irvet::campaign::Tally;
use irvet::ir::{Module, Reader};
use irvet::report::{counted, finding_json, text};
use irvet::triage::{Effort, Failure, minimize};
use irvet::{Class, Examination, Finding, Pipeline, Setup, Store, Tester, Trial, files};
use irvet_refine::{ClaimStatus, Options, Ownership};
use serde_json::{Value, json};

use super::inputs::each_module;
use super::progress::Progress;
use super::subject::SubjectArgs;
use super::{Status, emit};

/// More claims than this are listed only by `--json`.
const CLAIMS_SHOWN: usize = 10;
const FUNCTIONS_FOR_PROGRESS: usize = 20;

/// Look for an input on which an optimized module misbehaves
#[derive(clap::Args)]
#[command(
    override_usage = "irvet check [OPTIONS] BEFORE.ll AFTER.ll\n       \
                      irvet check [OPTIONS] FILE.ll                      (holding @src and @tgt)\n       \
                      irvet check [OPTIONS] -p PIPELINE FILE.ll|DIR...",
    after_help = "\
Examples:
  irvet check before.ll after.ll
  irvet check -p attributor --opt build/bin/opt llvm/test/Transforms/Attributor"
)]
pub(super) struct Args {
    /// The modules; `-` is standard input
    #[arg(value_name = "FILE.ll", required = true)]
    inputs: Vec<PathBuf>,
    /// Run these passes on each file, and check the result
    #[arg(short, long, value_name = "PIPELINE")]
    passes: Option<Pipeline>,
    /// Call only this function
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// How many inputs to try on each function
    #[arg(long, value_name = "N", default_value_t = Options::default().runs, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// The same seed gives the same inputs
    #[arg(long, value_name = "N", default_value_t = Options::default().seed)]
    seed: u64,
    /// Pass over faults of this class: definite, undef, termination or unclear
    #[arg(long, value_name = "CLASS", value_delimiter = ',')]
    ignore: Vec<Class>,
    /// Ownership conventions to use in place of inferred ones, in lines like `@make returns +1`
    #[arg(long, value_name = "FILE")]
    ownership: Option<PathBuf>,
    /// Write each finding into this folder, minimized if there is a pipeline
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    /// Accepted as `opt` does
    #[arg(short = 'S', hide = true)]
    _text: bool,
    #[command(flatten)]
    subject: SubjectArgs,
}

pub(super) fn run(args: Args) -> Result<Status> {
    let setup = args.subject.resolve()?;
    let mut tester = setup.tester()?;
    tester.oracle = Options {
        runs: args.runs,
        seed: args.seed,
        function: args.function().map(str::to_owned),
        ignore: args.ignore.clone(),
        ownership: args.ownership.as_deref().map(read_ownership).transpose()?.unwrap_or_default(),
        ..Options::default()
    };
    let progress = Arc::new(Progress::new());
    let shared = Arc::clone(&progress);
    tester.checker.progress = Some(Box::new(move |done, all| {
        // On a small module, the bar is left to count files.
        if all > FUNCTIONS_FOR_PROGRESS {
            shared.update(|| (done as f64 / all as f64, format!("function {done} of {all}")));
        }
    }));
    let store = args.output.as_deref().map(Store::open).transpose()?;
    let (tally, files, findings) = Default::default();
    let mut session =
        Session { args: &args, setup, tester, store, progress, tally, files, findings };
    let are_all_read = match &args.passes {
        None => session.check_pair().map(|()| true)?,
        Some(pipeline) => {
            let (setup, progress) = (session.setup.clone(), session.progress.clone());
            let read = |path: &Path| args.read(&setup, path);
            each_module(&args.inputs, &progress, read, |path, source| {
                session.check_passes(path, source, pipeline)
            })?
        }
    };
    Ok(session.conclude()?.given_inputs(are_all_read))
}

impl Args {
    fn function(&self) -> Option<&str> {
        self.function.as_deref().map(|name| name.trim_start_matches('@'))
    }

    fn read(&self, setup: &Setup, path: &Path) -> Result<Module> {
        let module = setup.read(path)?;
        if let Some(name) = self.function() {
            ensure!(defines(&module, name), "{} does not define @{name}", path.display());
        }
        Ok(module)
    }
}

fn read_ownership(path: &Path) -> Result<Ownership> {
    let read = || Ok::<_, anyhow::Error>(std::fs::read_to_string(path)?.parse()?);
    read().with_context(|| path.display().to_string())
}

/// Sets the oracle up for a module that holds both sides, as Alive2's tests do.
pub(super) fn compare_src_with_tgt(oracle: &mut Options) {
    (oracle.function, oracle.target_function) = (Some("src".into()), Some("tgt".into()));
}

struct Session<'a> {
    args: &'a Args,
    setup: Setup,
    tester: Tester,
    store: Option<Store>,
    progress: Arc<Progress>,
    tally: Tally,
    /// What `--json` says of each file, and of each finding.
    files: Vec<Value>,
    findings: Vec<Value>,
}

impl Session<'_> {
    /// Only here must `--ownership` fit the module: of several files, each may lack some names.
    fn read_source(&self, path: &Path) -> Result<Module> {
        let module = self.args.read(&self.setup, path)?;
        if let Some(name) = self.tester.oracle.ownership.unknown_names(&module).next() {
            bail!("--ownership names {name}, which {} does not have", path.display());
        }
        Ok(module)
    }

    fn check_pair(&mut self) -> Result<()> {
        ensure!(
            !self.setup.is_llvm() && self.setup.baseline.is_none(),
            "a subject needs passes to run: add -p PIPELINE"
        );
        let (path, source, target) = match self.args.inputs.as_slice() {
            [path] => {
                let module = self.read_source(path)?;
                let has_twin = |(id, _)| {
                    let name = module.name(id).to_string();
                    name.strip_prefix("src")
                        .is_some_and(|suffix| defines(&module, &format!("tgt{suffix}")))
                };
                ensure!(
                    module.bodies().any(has_twin),
                    "{} does not define both @src and @tgt; give a second file, or -p PIPELINE",
                    path.display()
                );
                compare_src_with_tgt(&mut self.tester.oracle);
                (path, module.clone(), module)
            }
            [before, after] => {
                let source = self.read_source(before)?;
                let reader = Reader { cx: source.cx.clone(), ..self.setup.reader() };
                (after, source, files::read_module(after, &reader)?)
            }
            _ => bail!("without -p PIPELINE, give one file or two"),
        };
        let examination = self.tester.compare(&source, target);
        let describe = |fault| Finding {
            oracle_seed: self.args.seed,
            ..Finding::describe(&mut self.tester.checker, &source, fault)
        };
        let findings = examination.faults.iter().map(describe).collect();
        self.record(path, &source, &examination, findings)
    }

    fn check_passes(&mut self, path: &Path, source: Module, pipeline: &Pipeline) -> Result<()> {
        let trial = Trial::refinement(pipeline.clone());
        let examination = self.tester.examine(&trial, &source)?;
        let mut findings = Vec::new();
        for fault in &examination.faults {
            findings.push(if self.store.is_some() {
                self.minimized(Failure {
                    trial: trial.clone(),
                    source: source.clone(),
                    fault: fault.clone(),
                })?
            } else {
                Finding::describe(&mut self.tester.checker, &source, fault)
            });
        }
        self.record(path, &source, &examination, findings)
    }

    fn minimized(&mut self, failure: Failure) -> Result<Finding> {
        // Reduction renames functions, and tests too many candidates for a thorough search of each.
        let quick =
            Options { seed: self.args.seed, ignore: self.args.ignore.clone(), ..Options::quick() };
        let asked = std::mem::replace(&mut self.tester.oracle, quick);
        let improved = |best: &Failure| {
            let (left, first) = (best.source.inst_count(), failure.source.inst_count());
            self.progress.update(|| {
                (
                    1.0 - left as f64 / first as f64,
                    format!("minimizing: {}", counted(left as u64, "instruction")),
                )
            });
        };
        let minimized = minimize(
            &mut self.tester,
            failure.clone(),
            &Effort { improved: Some(&improved), ..Effort::default() },
        )?;
        let finding = Finding::new(&mut self.tester, &minimized.unwrap_or(failure), &self.setup);
        self.tester.oracle = asked;
        Ok(finding)
    }

    fn record(
        &mut self,
        path: &Path,
        source: &Module,
        examination: &Examination,
        findings: Vec<Finding>,
    ) -> Result<()> {
        self.tally.record(source, examination);
        let mut words = String::new();
        for finding in &findings {
            let folder =
                self.store.as_ref().map(|store| store.write_finding(finding)).transpose()?;
            _ = write!(words, "{}: {}", path.display(), text::finding(finding));
            folder
                .iter()
                .for_each(|folder| _ = writeln!(words, "  Written to {}", folder.display()));
            let mut json = finding_json(finding, folder.as_deref());
            json["file"] = path.to_string_lossy().into();
            self.findings.push(json);
        }
        let [not_reached, unchecked] = [ClaimStatus::NotReached, ClaimStatus::Unchecked]
            .map(|status| claims(examination, status));
        if findings.is_empty() {
            words = format!("{}: {}", path.display(), nothing_found(source, examination));
            words += &(list("Claims that no run reached", &not_reached)
                + &list("Claims that irvet cannot check", &unchecked)
                + &list(
                    "Assumed of ownership, which --ownership overrides",
                    &examination.assumptions,
                ));
        }
        let verdict = verdict(!findings.is_empty(), examination.is_conclusive);
        self.files.push(json!({ "file": path.to_string_lossy(), "verdict": verdict, "not_reached": not_reached, "unchecked": unchecked, "assumptions": examination.assumptions }));
        if self.args.json {
            Ok(())
        } else {
            self.progress.suspend(|| emit(text::printable(&words)))
        }
    }

    fn conclude(self) -> Result<Status> {
        let Self { args, tally, files, findings, progress, tester, .. } = self;
        drop((progress, tester));
        let (found, checked) = (!findings.is_empty(), tally.checked > 0);
        if args.json {
            let mut json = irvet::report::tally_json(&tally);
            (json["verdict"], json["files"], json["findings"]) =
                (verdict(found, checked).into(), files.into(), findings.into());
            emit(format!("{json:#}\n"))?;
        } else if tally.cases > 1 {
            let (files, findings) =
                (counted(tally.cases, "file"), counted(findings.len() as u64, "finding"));
            emit(format!("{files}, {} of them checked, {findings}.\n", tally.checked))?;
        }
        Ok(Status::of(found, checked))
    }
}

fn defines(module: &Module, name: &str) -> bool {
    module.find(name).is_some_and(|id| module[id].body().is_some())
}

fn verdict(found: bool, checked: bool) -> &'static str {
    match (found, checked) {
        (true, _) => "counterexample",
        (false, true) => "none found",
        (false, false) => "inconclusive",
    }
}

fn nothing_found(source: &Module, examination: &Examination) -> String {
    let mut tally = Tally::default();
    tally.record(source, examination);
    let verdict = match examination {
        Examination { is_same_as_baseline: true, .. } => "the same output as the baseline's".into(),
        Examination { is_conclusive: true, lacks_output: true, .. } => {
            "the subject failed, which is ignored or the baseline's fault too".into()
        }
        Examination { is_conclusive: true, defined_runs, .. } => {
            format!("no counterexample in {}", counted(*defined_runs, "defined run"))
        }
        Examination { inconclusive, .. } if inconclusive.is_empty() => {
            "inconclusive: no function can be called from outside".into()
        }
        _ => "inconclusive".into(),
    };
    format!("{verdict}\n{}", text::reasons(&tally))
}

fn claims(examination: &Examination, status: ClaimStatus) -> Vec<String> {
    let Some(target) = &examination.target else { return Vec::new() };
    examination
        .claims
        .iter()
        .filter(|claim| claim.status == status)
        .map(|claim| claim.site.describe(target))
        .collect()
}

fn list(heading: &str, items: &[String]) -> String {
    let mut text: String =
        items.iter().take(CLAIMS_SHOWN).map(|item| format!("  {item}\n")).collect();
    if items.len() > CLAIMS_SHOWN {
        _ = writeln!(text, "  and {} more, which --json lists", items.len() - CLAIMS_SHOWN);
    }
    if items.is_empty() { text } else { format!("{heading}:\n{text}") }
}
