//! LLVM must read the same module from our output as from the original.

use std::collections::BTreeMap;
use std::fmt::Write;

use irvet_testing::{in_workspace, ir_files, llvm_reads, outside, run_tool};
use rayon::prelude::*;

/// `by_llvm` is what LLVM prints for `original`.
fn round_trip(original: &[u8], by_llvm: &str) -> Result<(), String> {
    let ours =
        irvet_ir::read(original).map_err(|error| error.render("original", original))?.to_string();
    let again =
        irvet_ir::read(&ours).map_err(|error| error.render("our output", &ours))?.to_string();
    first_difference(&ours, &again, "our output is no fixed point")?;
    first_difference(by_llvm, &llvm_reads(&ours)?, "LLVM reads another module")
}

fn first_difference(expected: &str, found: &str, complaint: &str) -> Result<(), String> {
    fn code(text: &str) -> impl Iterator<Item = &str> {
        let lines = text.lines().filter(|line| !line.starts_with(';'));
        lines.map(|line| line.split(" ; preds = ").next().unwrap_or(line)).chain(["the end"])
    }
    match code(expected).zip(code(found)).find(|(expected, found)| expected != found) {
        Some((expected, found)) => Err(format!("{complaint}:\n- {expected}\n+ {found}")),
        None => Ok(()),
    }
}

fn assert_round_trip(original: &str) {
    let by_llvm =
        llvm_reads(original).unwrap_or_else(|error| panic!("LLVM rejects the original: {error}"));
    round_trip(original.as_bytes(), &by_llvm).unwrap_or_else(|error| panic!("{error}"));
}

#[test]
fn every_construct() {
    crate::paragraphs("valid.ll").iter().for_each(|text| assert_round_trip(text));
}

#[test]
fn cpp_with_exceptions() {
    let source = std::fs::read(in_workspace("src/ir/tests/data/exceptions.cpp")).unwrap();
    let builds: [(&str, &[&str]); 4] = [
        ("clang-22", &["-O0", "-g"]),
        ("clang-22", &["-O2", "-g", "-fsanitize=address"]),
        ("clang-22", &["-O1", "-gcodeview", "-g", "--target=x86_64-windows-msvc"]),
        ("clang-19", &["-O2", "-g"]),
    ];
    builds.iter().for_each(|(clang, flags)| {
        let args = [&["-xc++", "-std=c++20", "-S", "-emit-llvm", "-o-", "-"], *flags].concat();
        assert_round_trip(&run_tool(clang, &args, &source).unwrap());
    });
}

#[test]
fn rust_with_debug_info() {
    let source = std::fs::read(in_workspace("src/ir/tests/data/words.rs")).unwrap();
    ["-Copt-level=0", "-Copt-level=3"].iter().for_each(|level| {
        let args = ["--edition=2024", "--emit=llvm-ir=-", "-g", level, "-"];
        assert_round_trip(&run_tool("rustc", &args, &source).unwrap());
    });
}

/// Each file that LLVM accepts must make the round trip. Those that only we accept must be so for
/// one of these reasons, which a part of LLVM's message shows.
const NOT_CHECKED: &[(&str, &[&str])] = &[
    (
        "a target's intrinsics",
        &["llvm.aarch64.", "llvm.arm.", "llvm.amdgcn.", "llvm.nvvm.", "llvm.x86."],
    ),
    ("the fields of debug-info nodes", &["!DI", "in array type"]),
    ("a triple that LLVM has no target for", &["unrecognized architecture"]),
    ("valid up to LLVM 18", &["inrange"]),
    ("a summary that `opt` cannot skip", &["summary entry"]),
];

#[test]
fn llvm_regression_tests() {
    let verdict = |path: &std::path::PathBuf| {
        let text = std::fs::read(path).unwrap();
        let verdict = match llvm_reads(&text) {
            Ok(by_llvm) => round_trip(&text, &by_llvm).map(|()| "round trip"),
            Err(_) if irvet_ir::read(&text).is_err() => Ok("rejected by both"),
            Err(message) => {
                let explains =
                    |row: &&(_, &[&str])| row.1.iter().any(|part| message.contains(part));
                NOT_CHECKED.iter().find(explains).map(|row| row.0).ok_or(message)
            }
        };
        verdict.map_err(|error| format!("{}: {error}", path.display()))
    };
    let verdicts: Vec<_> = ir_files(outside("llvm")).par_iter().map(verdict).collect();
    let (mut counts, mut failures) = (BTreeMap::new(), String::new());
    for verdict in verdicts {
        match verdict {
            Ok(kind) => *counts.entry(kind).or_insert(0) += 1,
            Err(failure) => writeln!(failures, "{failure}").unwrap(),
        }
    }
    println!("{counts:#?}");
    assert!(failures.is_empty(), "{failures}");
}
