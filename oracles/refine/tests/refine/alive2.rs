//! The tests of Alive2, read in place. Each file holds one or more `@src` with their `@tgt`.

use std::fs;
use std::path::Path;

use irvet_refine::{Checker, Options, Verdict};
use irvet_testing::{ir_files, outside};

/// The sound files on which irvet raises an alarm, each with the rule that Alive2 reads otherwise.
const DISPUTED: &str = include_str!("alive2-disputed.txt");

fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()?.strip_suffix(".srctgt.ll")).unwrap()
}

/// The verdict on a file, and the story behind it.
fn judge(path: &Path) -> (Verdict, String) {
    let module = match irvet_ir::read(fs::read(path).unwrap()) {
        Ok(module) => module,
        Err(error) => return (Verdict::Inconclusive, error.to_string()),
    };
    let options = Options {
        function: Some("src".into()),
        target_function: Some("tgt".into()),
        ..Options::default()
    };
    let mut checker = Checker::new();
    let report = checker.check(&module, &module, &options);
    let story = report
        .counterexample
        .as_ref()
        .map(|found| checker.explain(&module, &module, found).to_string());
    (report.verdict(), story.unwrap_or_else(|| format!("{:?}", report.inconclusive)))
}

/// Asserts that at least 85% of the files in `folder` get `wanted`. Gives those that get an alarm.
fn alarms(folder: &str, wanted: Verdict) -> Vec<(String, String)> {
    let files = ir_files(outside(folder));
    let (mut hits, mut alarms) = (0, Vec::new());
    for path in &files {
        let (verdict, story) = judge(path);
        if verdict == wanted {
            hits += 1;
        } else {
            println!("{}: {verdict:?} {story}", name(path));
        }
        alarms.extend((verdict == Verdict::Counterexample).then(|| (name(path).to_owned(), story)));
    }
    println!("{folder}: {hits} of {} give {wanted:?}", files.len());
    assert!(100 * hits >= 85 * files.len());
    alarms
}

#[test]
fn sound_files_raise_no_alarm_and_most_are_conclusive() {
    let alarms: Vec<String> =
        alarms("alive2/sound", Verdict::NoneFound).into_iter().map(|alarm| alarm.0).collect();
    let disputed: Vec<&str> =
        DISPUTED.lines().filter(|line| !line.starts_with([' ', '#']) && !line.is_empty()).collect();
    assert_eq!(alarms, disputed);
}

#[test]
fn most_unsound_files_are_caught() {
    alarms("alive2/unsound", Verdict::Counterexample);
}
