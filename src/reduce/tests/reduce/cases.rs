//! Each file in `cases` is reduced, and the result is compared with the `.snap` beside it.
//!
//! A module is interesting while its text holds that of each `; keep:` line. A `; passes:` line
//! names the reductions to use; without one, all are.

use std::fs;

use irvet_ir::Module;
use irvet_reduce::{Options, Passes, reduce};

use crate::{case_files, read};

fn directives<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = &'a str> {
    text.lines()
        .filter_map(move |line| line.strip_prefix("; ")?.strip_prefix(name)?.strip_prefix(": "))
}

#[test]
fn cases_reduce_to_their_snapshots_and_no_further() {
    for path in case_files() {
        let text = fs::read_to_string(&path).unwrap();
        let name = path.file_stem().unwrap().to_str().unwrap();
        let passes: Vec<&str> =
            directives(&text, "passes").flat_map(|list| list.split(", ")).collect();
        let passes =
            if passes.is_empty() { Passes::default() } else { Passes::only(&passes).unwrap() };
        let options = Options { passes, ..Options::default() };
        let mut test = |candidate: &Module| {
            let printed = candidate.to_string();
            directives(&text, "keep").all(|kept| printed.contains(kept))
        };
        assert!(test(&read(&text)), "{name} is not interesting");

        let reduced = reduce(read(&text), &mut test, &options);
        assert!(reduced.is_minimal && reduced.invalid.is_empty(), "{name}");
        let result = reduced.module.to_string();
        insta::with_settings!({ snapshot_path => "cases", prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(name, result);
        });
        assert_eq!(reduce(read(&result), &mut test, &options).module.to_string(), result, "{name}");
    }
}

#[test]
fn each_reduction_has_a_case() {
    let texts: Vec<String> =
        case_files().iter().map(|path| fs::read_to_string(path).unwrap()).collect();
    let covered: Vec<&str> = texts
        .iter()
        .flat_map(|text| directives(text, "passes"))
        .flat_map(|list| list.split(", "))
        .collect();
    let uncovered: Vec<&str> =
        Passes::names().into_iter().filter(|name| !covered.contains(name)).collect();
    // Its candidate comes from the test; see `search`.
    assert_eq!(uncovered, ["ir-passes"]);
}
