//! Each file of `tests/cases` runs with its `; options:`. The comments before a function say what
//! its definition then `; has:` and `; lacks:`, or that it is `; gone`.

use irvet_attributor::{Feature, Statistics, run};
use irvet_testing::{in_workspace, ir_files, llvm_reads};

fn check(text: &str, failures: &mut Vec<String>) -> Statistics {
    let options = text.lines().find_map(|line| line.strip_prefix("; options:")).expect("options");
    let mut module = irvet_ir::read(text).unwrap();
    let statistics = run(&mut module, &options.parse().unwrap());
    let output = format!("\n{module:#}");
    irvet_ir::verify(&module).unwrap_or_else(|error| panic!("{error}\n{output}"));
    llvm_reads(&output).unwrap_or_else(|error| panic!("{error}\n{output}"));

    let mut comments = Vec::new();
    for line in text.lines() {
        comments.extend(line.strip_prefix("; "));
        let Some(name) = line.strip_prefix("define ").and_then(|rest| {
            rest.split(['@', '(']).find(|part| line.contains(&format!("@{part}(")))
        }) else {
            continue;
        };
        let header = format!("@{name}(");
        let definition = output
            .split("\ndefine ")
            .skip(1)
            .find(|text| text.lines().next().unwrap().contains(&header));
        let definition =
            definition.map(|text| format!("define {}", text.split("\n}").next().unwrap()));
        for comment in comments.drain(..) {
            let is_met = match (comment.split_once(": "), &definition) {
                (Some(("has", part)), found) => {
                    found.as_ref().is_some_and(|text| text.contains(part))
                }
                (Some(("lacks", part)), found) => {
                    found.as_ref().is_some_and(|text| !text.contains(part))
                }
                _ => comment != "gone" || definition.is_none(),
            };
            if !is_met {
                failures.push(format!(
                    "@{name} {comment}\n{}",
                    definition.as_deref().unwrap_or("(gone)")
                ));
            }
        }
    }
    statistics
}

#[test]
fn every_case_is_met_and_every_feature_has_one() {
    let (mut failures, mut total) = (Vec::new(), Statistics::default());
    for path in ir_files(in_workspace("src/attributor/tests/cases")) {
        total += &check(&std::fs::read_to_string(path).unwrap(), &mut failures);
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
    let idle: Vec<_> = Feature::ALL.iter().filter(|&&feature| total.count(feature) == 0).collect();
    assert!(idle.is_empty(), "no case makes these fire: {idle:?}");
}

/// `@top` returns what a chain of 20 calls of `@same` does, and what it returns itself with its
/// arguments swapped. Its own set grows twice, and that of `@same` never.
#[test]
fn a_call_is_visited_again_only_when_its_callee_returns_more() {
    let calls: String =
        (0..20).map(|n| format!("  %r{} = call i8 @same(i8 %r{n})\n", n + 1)).collect();
    let text = format!(
        "define i8 @same(i8 %x) {{\n  ret i8 %x\n}}
define i8 @top(i8 %r0, i8 %b, i1 %c) {{
{calls}  br i1 %c, label %again, label %done
done:
  ret i8 %r20
again:
  %swapped = call i8 @top(i8 %b, i8 %r0, i1 false)
  %either = select i1 %c, i8 %swapped, i8 %r20
  ret i8 %either
}}"
    );
    let mut module = irvet_ir::read(text).unwrap();
    let work = run(&mut module, &irvet_attributor::Options::only(Feature::Returned)).work;
    // Each call of `@same` is visited once, and the recursive one once for each size of the set.
    assert_eq!(work.calls_visited, 20 + 3);
    assert!(work.visits_skipped >= 2, "{work:?}");
}
