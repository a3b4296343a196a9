//! `irvet compare`

use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::AddAssign;
use std::path::{Path, PathBuf};

use anyhow::Result;
use irvet::Pipeline;
use irvet::compare::{Comparison, OneSided, Side, Standing};
use irvet::ir::Module;
use irvet::report::text::printable;
use irvet::subject::own::Plan;
use irvet_refine::Options;
use serde::Serialize;
use serde_json::{Value, json};

use super::compare_calls::{self, CallCounts};
use super::inputs::each_module;
use super::progress::Progress;
use super::subject::SubjectArgs;
use super::{Status, emit};

/// List the attributes that only irvet's pass finds, or only LLVM's, and test each
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  irvet compare -p 'attributor<no-rewrite>' --against function-attrs --opt opt-22 input.ll")]
pub(super) struct Args {
    /// The modules, or folders of them; `-` is standard input
    #[arg(value_name = "FILE.ll", required = true)]
    inputs: Vec<PathBuf>,
    /// irvet's passes
    #[arg(short, long, value_name = "PIPELINE")]
    passes: Pipeline,
    /// LLVM's passes; repeat it for the union of several [default: those of -p, without options]
    #[arg(long, value_name = "PIPELINE")]
    against: Vec<Pipeline>,
    /// How many inputs to try on each function
    #[arg(long, value_name = "N", default_value_t = Options::default().runs, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// Print the result as one JSON object, which also lists the facts that only irvet found
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    subject: SubjectArgs,
}

/// The facts of one kind.
#[derive(Clone, Copy, Default, Serialize)]
struct Row {
    both: u64,
    only_irvet: u64,
    only_llvm: u64,
    /// Of `only_llvm`, those that do not hold of the input.
    false_of_llvm: u64,
}

impl AddAssign for Row {
    fn add_assign(&mut self, other: Self) {
        self.both += other.both;
        self.only_irvet += other.only_irvet;
        self.only_llvm += other.only_llvm;
        self.false_of_llvm += other.false_of_llvm;
    }
}

#[derive(Default)]
struct Results {
    rows: BTreeMap<&'static str, Row>,
    our_count: u64,
    compared: u64,
    refuted: u64,
    listed: Vec<Value>,
    words: String,
}

pub(super) fn run(mut args: Args) -> Result<Status> {
    args.subject.llvm |= args.subject.opt.is_none();
    let setup = args.subject.resolve_alone()?;
    let (plan, mut tester) = (Plan::new(&args.passes, false)?, setup.tester()?);
    if args.against.is_empty() {
        let names: Vec<_> = args.passes.passes().iter().map(|pass| pass.name.as_str()).collect();
        args.against.push(names.join(",").parse()?);
    }
    let oracle = Options { runs: args.runs, ..Options::default() };

    let (progress, mut results) = (Progress::new(), Results::default());
    let mut calls = compare_calls::applies(&args.passes).then(CallCounts::default);
    let read = |path: &Path| Ok(setup.read(path)?);
    let are_all_read = each_module(&args.inputs, &progress, read, |path, source| {
        let mut theirs = Vec::new();
        for pipeline in &args.against {
            match tester.subject.optimize(&source, pipeline)?.into_module() {
                Ok(output) => theirs.push(output),
                Err(why) => progress.suspend(|| {
                    eprintln!(
                        "{}: left out `{pipeline}`: {}",
                        path.display(),
                        printable(why.lines().next().unwrap_or_default())
                    );
                }),
            }
        }
        if theirs.is_empty() {
            return Ok(());
        }
        let mut ours = source.clone();
        plan.run(&mut ours, &mut Default::default());
        let checker = &mut tester.checker;
        match &mut calls {
            Some(calls) => calls.add((checker, &oracle), path, &source, &ours, &theirs),
            None => results.add(
                path,
                &source,
                Comparison::new(checker, &oracle, &source, &ours, &theirs),
            ),
        }
        Ok(())
    })?;
    drop(progress);
    let (json, text, status) = match calls {
        Some(calls) => {
            (calls.json(), calls.text(), Status::of(calls.refuted() > 0, !calls.is_empty()))
        }
        None => (
            results.json(),
            results.text(),
            Status::of(results.refuted > 0, !results.rows.is_empty()),
        ),
    };
    emit(if args.json { format!("{json:#}\n") } else { printable(&text) })?;
    Ok(status.given_inputs(are_all_read))
}

impl Results {
    fn add(&mut self, path: &Path, source: &Module, comparison: Comparison) {
        self.compared += 1;
        self.our_count += comparison.our_count as u64;
        comparison.both.iter().for_each(|fact| self.rows.entry(fact.kind()).or_default().both += 1);
        for OneSided { side, fact, standing } in comparison.one_sided {
            let (row, is_llvm) = (self.rows.entry(fact.kind()).or_default(), side == Side::Llvm);
            row.only_irvet += u64::from(!is_llvm);
            row.only_llvm += u64::from(is_llvm);
            let witness = standing.witness().map(ToString::to_string);
            row.false_of_llvm += u64::from(is_llvm && witness.is_some());
            self.refuted += u64::from(matches!(standing, Standing::Refuted(_)));
            let described = fact.describe(source);
            if is_llvm || witness.is_some() {
                _ = writeln!(
                    self.words,
                    "{}: only {side}, {standing}: {described}",
                    path.display()
                );
                witness
                    .iter()
                    .flat_map(|text| text.lines())
                    .for_each(|line| _ = writeln!(self.words, "    {line}"));
            }
            self.listed.push(json!({
                "file": path.to_string_lossy(), "side": side.to_string(), "kind": fact.kind(),
                "fact": described, "standing": standing.to_string(), "witness": witness,
            }));
        }
    }

    fn total(&self) -> Row {
        let mut total = Row::default();
        self.rows.values().for_each(|&row| total += row);
        total
    }

    /// The share of LLVM's facts that irvet has, and how many it has for each of LLVM's. Those
    /// that are false do not count.
    fn ratios(&self) -> Option<(f64, f64)> {
        let total = self.total();
        let theirs = Some(total.both + total.only_llvm - total.false_of_llvm)
            .filter(|&count| count > 0)? as f64;
        Some((total.both as f64 / theirs, self.our_count as f64 / theirs))
    }

    fn text(&self) -> String {
        let mut text = self.words.clone() + if self.words.is_empty() { "" } else { "\n" };
        _ = writeln!(
            text,
            "{:<16}{:>8}{:>12}{:>11}{:>15}",
            "fact", "both", "only irvet", "only LLVM", "of those false"
        );
        for (kind, row) in
            self.rows.iter().map(|(&kind, &row)| (kind, row)).chain([("all", self.total())])
        {
            _ = writeln!(
                text,
                "{kind:<16}{:>8}{:>12}{:>11}{:>15}",
                row.both, row.only_irvet, row.only_llvm, row.false_of_llvm
            );
        }
        if let Some((share, ratio)) = self.ratios() {
            _ = writeln!(
                text,
                "irvet has {:.1}% of LLVM's facts that are not known to be false, and {ratio:.2} times as many in all.",
                share * 100.0
            );
        }
        text
    }

    fn json(&self) -> Value {
        let (share, ratio) = self.ratios().unzip();
        json!({
            "files": self.compared, "kinds": self.rows, "total": self.total(), "irvet_facts": self.our_count,
            "share": share, "ratio": ratio, "refuted": self.refuted, "one_sided": self.listed,
        })
    }
}
