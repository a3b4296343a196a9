//! `irvet compare` for the ARC passes, whose results are measured in calls, not in attributes.

use std::fmt::Write;
use std::path::Path;

use irvet::Pipeline;
use irvet::ir::{GlobalId, Module};
use irvet_arc::runtime_calls;
use irvet_refine::{Checker, Options};
use serde::Serialize;
use serde_json::{Value, json};

pub(super) fn applies(pipeline: &Pipeline) -> bool {
    pipeline.passes().iter().any(|pass| pass.name.starts_with("objc-arc"))
}

/// The calls of the runtime in one function.
#[derive(Serialize)]
struct Row {
    file: String,
    function: String,
    before: usize,
    irvet: usize,
    llvm: usize,
    /// Why LLVM's output is wrong. It is tested only where it has fewer calls.
    miscompiled: Option<String>,
}

#[derive(Default)]
pub(super) struct CallCounts(Vec<Row>);

impl CallCounts {
    /// Of several outputs of LLVM, each function takes the best.
    pub(super) fn add(
        &mut self,
        (checker, oracle): (&mut Checker, &Options),
        path: &Path,
        source: &Module,
        ours: &Module,
        theirs: &[Module],
    ) {
        for (id, _) in source.bodies().filter(|&(id, _)| runtime_calls(source, id) > 0) {
            let calls = |module: &Module| {
                module.find(source.name(id)).map_or(0, |twin| runtime_calls(module, twin))
            };
            let Some(best) = theirs.iter().min_by_key(|module| calls(module)) else { return };
            let (irvet, llvm) = (calls(ours), calls(best));
            self.0.push(Row {
                file: path.display().to_string(),
                function: source.show_global(id),
                before: calls(source),
                miscompiled: (llvm < irvet)
                    .then(|| fault(checker, oracle, source, best, id))
                    .flatten(),
                irvet,
                llvm,
            });
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn refuted(&self) -> usize {
        self.0.len() - self.counted().count()
    }

    fn counted(&self) -> impl Iterator<Item = &Row> {
        self.0.iter().filter(|row| row.miscompiled.is_none())
    }

    /// The calls that irvet and LLVM leave, and the functions in which irvet leaves no more.
    fn totals(&self) -> (usize, usize, usize) {
        self.counted().fold((0, 0, 0), |(ours, theirs, no_worse), row| {
            (ours + row.irvet, theirs + row.llvm, no_worse + usize::from(row.irvet <= row.llvm))
        })
    }

    pub(super) fn text(&self) -> String {
        let mut text = format!("{:>7}{:>7}{:>7}  function\n", "before", "irvet", "LLVM");
        for Row { file, function, before, irvet, llvm, miscompiled } in &self.0 {
            let note = miscompiled.as_ref().map(|why| format!(" (LLVM's is wrong: {why})"));
            let note = note.unwrap_or_default();
            _ = writeln!(text, "{before:>7}{irvet:>7}{llvm:>7}  {file}: {function}{note}");
        }
        let ((ours, theirs, no_worse), functions) = (self.totals(), self.counted().count());
        _ = writeln!(
            text,
            "irvet leaves {ours} calls and LLVM {theirs}. irvet leaves no more in {no_worse} of \
             {functions} functions, not counting {} that LLVM miscompiles.",
            self.refuted()
        );
        text
    }

    pub(super) fn json(&self) -> Value {
        let (irvet, llvm, no_worse) = self.totals();
        json!({
            "irvet": irvet, "llvm": llvm, "compared": self.counted().count(), "no_worse": no_worse,
            "refuted": self.refuted(), "functions": self.0,
        })
    }
}

fn fault(
    checker: &mut Checker,
    oracle: &Options,
    source: &Module,
    target: &Module,
    function: GlobalId,
) -> Option<String> {
    let options = Options { function: Some(source.name(function).to_string()), ..oracle.clone() };
    checker.check(source, target, &options).counterexample.map(|found| found.cause())
}
