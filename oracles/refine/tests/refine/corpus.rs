//! The pairs under `corpus/`, each of which says in its header whether it is sound.

use std::fs;
use std::path::Path;

use irvet_interp::is_library_name;
use irvet_ir::Module;
use irvet_refine::{Checker, Options};
use irvet_testing::{in_workspace, ir_files};

use crate::read_pair;

/// Gives each global another name, unless the name itself has a meaning.
fn rename(module: &mut Module) {
    for id in module.global_ids() {
        let name = module.name(id).to_vec();
        if !name.is_empty()
            && name != b"main"
            && !name.starts_with(b"llvm.")
            && !is_library_name(&name)
        {
            let reversed: Vec<u8> = name.iter().rev().chain(b".other").copied().collect();
            module.rename(id, Some(module.cx.symbol(reversed)));
        }
    }
}

/// What is wrong with the verdict on the pair whose source is at `path`.
fn misjudgment(path: &Path, options: &Options, is_renamed: bool) -> Option<String> {
    let name = path.to_str()?.strip_suffix(".src.ll")?;
    let text = fs::read_to_string(path).unwrap();
    let header = |key: &str| text.lines().find_map(|line| line.strip_prefix(key));
    let is_sound = match header("; expect: ").expect("a case has an expectation") {
        "crash" => return None,
        expectation => expectation == "sound",
    };
    let (mut source, mut target) =
        read_pair(&text, &fs::read_to_string(format!("{name}.tgt.ll")).unwrap());
    if is_renamed {
        rename(&mut source);
        rename(&mut target);
    }
    let mut checker = Checker::new();
    let report = checker.check(&source, &target, options);
    match &report.counterexample {
        Some(found) if is_sound => {
            Some(format!("{name}: false alarm\n{}", checker.explain(&source, &target, found)))
        }
        Some(found) if checker.recheck(&source, &target, &found.witness).is_none() => {
            Some(format!("{name}: the witness does not repeat"))
        }
        Some(found) => header("; cause: ")
            .filter(|&cause| cause != found.cause())
            .map(|_| format!("{name}: blamed on {}", found.cause())),
        None if is_sound && (report.defined_runs > 0 || !name.contains("corpus/arc/")) => None,
        None => Some(format!(
            "{name}: missed in {} defined runs, {:?}",
            report.defined_runs, report.inconclusive
        )),
    }
}

fn check_all(options: &Options, is_renamed: bool) {
    let files = ["corpus/oracle", "corpus/llvm-bugs", "corpus/arc"]
        .into_iter()
        .flat_map(|folder| ir_files(in_workspace(folder)));
    let wrong: Vec<String> =
        files.filter_map(|path| misjudgment(&path, options, is_renamed)).collect();
    assert!(wrong.is_empty(), "{} pairs are misjudged:\n{}", wrong.len(), wrong.join("\n"));
}

#[test]
fn each_pair_gets_its_verdict() {
    check_all(&Options::default(), false);
}

#[test]
fn verdicts_depend_on_neither_names_nor_the_seed() {
    check_all(&Options { seed: 1, ..Options::default() }, true);
}
