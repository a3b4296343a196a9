//! `irvet compare`, and the oracle's verdict on what irvet's Attributor makes of the known traps.

use irvet_testing::{in_workspace, ir_files};

use crate::desk::Desk;

/// Each file opens with the fact that LLVM finds in it, and that does not hold.
#[test]
fn each_false_fact_of_llvms_has_its_witness() {
    let folder = in_workspace("corpus/false-facts");
    let against = "--against function-attrs --against attributor --opt opt-22 --runs 200";
    let ran = Desk::new()
        .irvet(&format!(
            "compare -p 'attributor<no-rewrite>' {against} --json {}",
            folder.display()
        ))
        .expect(1);
    let results = ran.json();
    for path in ir_files(&folder) {
        let text = std::fs::read_to_string(&path).unwrap();
        let fact = text.lines().next().unwrap().strip_prefix("; false: ").unwrap();
        let is_shown = |listed: &serde_json::Value| {
            listed["file"] == path.to_str().unwrap()
                && (listed["side"] == "LLVM" && listed["fact"] == fact)
                && listed["witness"].is_string()
        };
        assert!(
            results["one_sided"].as_array().unwrap().iter().any(is_shown),
            "{}",
            path.display()
        );
    }
}

#[test]
fn a_true_fact_that_irvet_lacks_survives() {
    let desk = Desk::new();
    desk.write("input.ll", "define i8 @get(ptr %p) {\n  %v = load i8, ptr %p\n  ret i8 %v\n}\n");
    desk.irvet(
        "compare -p 'attributor<only=nounwind>' --against function-attrs --opt opt-22 input.ll",
    )
    .expect(0)
    .saying("only LLVM, survived: `readonly` on parameter 0 of @get");
    desk.irvet("compare -p attributor --against function-attrs --opt opt-22 input.ll")
        .expect(0)
        .saying("irvet has 100.0% of LLVM's facts");
}

#[test]
fn a_campaign_counts_missed_deductions() {
    Desk::new()
        .irvet("fuzz --property missed-deductions -p function-attrs --opt opt-22 --cases 16 --json")
        .expect(0)
        .saying("facts that both found");
}

#[test]
fn the_attributor_falls_into_none_of_the_known_traps() {
    let folders = ["corpus/oracle", "corpus/llvm-bugs", "src/attributor/tests/cases"];
    let folders = folders.map(|folder| in_workspace(folder).display().to_string()).join(" ");
    Desk::new()
        .irvet(&format!("check -p attributor --runs 40 {folders}"))
        .expect(0)
        .saying("0 findings");
}
