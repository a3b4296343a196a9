//! One small case for each rule of `docs/semantics.md`, in the files under `rules/`.
//!
//! A case starts with `;; title => expectation`. In its text, `[[old|new]]` is what the source and
//! the target have there. The expectation is the cause of the counterexample, or `sound`, or
//! `discarded` if the source must never count as defined.

use std::fs;

use irvet_refine::{Checker, Options, Verdict};
use irvet_testing::{in_workspace, ir_files};

use crate::read_pair;

fn side(text: &str, index: usize) -> String {
    let mut parts = text.split("[[");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |all, part| {
        let (choice, rest) = part.split_once("]]").expect("a choice is closed");
        all + choice.split('|').nth(index).expect("a choice has two sides") + rest
    })
}

#[test]
fn each_rule_holds() {
    let mut wrong = Vec::new();
    for path in ir_files(in_workspace("oracles/refine/tests/refine/rules")) {
        for case in fs::read_to_string(path).unwrap().split(";; ").skip(1) {
            let (header, text) = case.split_once('\n').unwrap();
            let (title, expected) = header.split_once(" => ").unwrap();
            let (source, target) = read_pair(&side(text, 0), &side(text, 1));
            let mut checker = Checker::new();
            let report =
                checker.check(&source, &target, &Options { runs: 600, ..Options::default() });
            let (actual, details) = match (&report.counterexample, report.verdict()) {
                (Some(found), _) => {
                    (found.cause(), checker.explain(&source, &target, found).to_string())
                }
                (_, Verdict::NoneFound) => ("sound".to_owned(), String::new()),
                _ => ("discarded".to_owned(), format!("{:?}", report.inconclusive)),
            };
            if actual != expected {
                wrong.push(format!("{title}: {actual}, not {expected}\n{details}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_counterexample_is_told_step_by_step() {
    let text = "@total = global i32 0
        declare i32 @next(ptr)
        define void @add(ptr %list) {
          %cell = load ptr, ptr %list
          %n = call i32 @next(ptr %cell)
          %big = icmp sgt i32 %n, 1000
          br i1 %big, label %store, label %done
        store:
          %sum = add [[|nsw]] i32 %n, 2147483000
          store i32 %sum, ptr @total
          br label %done
        done:
          ret void
        }";
    let (source, target) = read_pair(&side(text, 0), &side(text, 1));
    let mut checker = Checker::new();
    let found = checker.check(&source, &target, &Options::default()).counterexample.unwrap();
    insta::assert_snapshot!(checker.explain(&source, &target, &found));
}

#[test]
fn claims_are_exercised_unreached_or_unchecked() {
    let text = "define internal void @never(ptr [[|nonnull]] %p) { ret void }
        define i32 @f(i32 noundef %x) [[|nounwind]] {
          %p = alloca i32
          store i32 %x, ptr %p [[|, !tbaa !0]]
          ret i32 %x
        }
        !0 = !{!1, !1, i64 0}
        !1 = !{!\"int\", !2, i64 0}
        !2 = !{!\"root\"}";
    let (source, target) = read_pair(&side(text, 0), &side(text, 1));
    let report = Checker::new().check(&source, &target, &Options::quick());
    let claims: Vec<String> = report
        .claims
        .iter()
        .map(|claim| format!("{} {:?}", claim.site.kind(), claim.status))
        .collect();
    assert_eq!(claims, ["nonnull NotReached", "nounwind Exercised", "!tbaa Unchecked"]);
}

#[test]
fn among_many_variables_those_that_either_side_names_are_compared() {
    let variables: String = (0..100).map(|index| format!("@v{index} = global i8 0\n")).collect();
    for change in ["[[store i8 1, ptr @v70|]]", "[[|store i8 1, ptr @v70]]"] {
        let text = format!(
            "{variables}define internal void @inner() {{\n{change}\nret void\n}}
             define void @outer() {{\ncall void @inner()\nret void\n}}"
        );
        let (source, target) = read_pair(&side(&text, 0), &side(&text, 1));
        let report = Checker::new().check(&source, &target, &Options::default());
        assert_eq!(report.counterexample.map(|found| found.kind), Some("memory differs"));
    }
}
