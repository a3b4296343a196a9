//! `irvet compare`, and the oracle's verdict on what irvet's Attributor makes of the known traps.

use irvet_testing::in_workspace;

use crate::desk::Desk;

/// LLVM takes `%p` for `nonnull`, though the attribute on the call only makes poison.
const WRONG_IN_LLVM: &str = "
declare void @note(ptr) nounwind willreturn memory(none)
define i1 @is_missing(ptr %p) {
  call void @note(ptr nonnull %p)
  %null = icmp eq ptr %p, null
  ret i1 %null
}
define ptr @same(ptr %p) {
  call void @note(ptr nonnull %p)
  ret ptr %p
}
";

#[test]
fn a_false_fact_of_llvms_is_refuted() {
    let desk = Desk::new();
    desk.write("input.ll", WRONG_IN_LLVM);
    desk.irvet("compare -p attributor --opt opt-22 input.ll")
        .expect(1)
        .saying("only LLVM, refuted: `nonnull` on parameter 0 of @same");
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
