//! The commands on modules that count references.

use irvet_testing::in_workspace;

use crate::desk::Desk;

const OVER_RELEASE: &str = "\
declare ptr @objc_alloc(ptr)
declare ptr @llvm.objc.retain(ptr)
declare void @llvm.objc.release(ptr)
define i32 @main() {
  %x = call ptr @objc_alloc(ptr null)
  call ptr @llvm.objc.retain(ptr %x)
  call void @llvm.objc.release(ptr %x)
  call void @llvm.objc.release(ptr %x)
  call void @llvm.objc.release(ptr %x)
  ret i32 0
}
";

fn desk_with(case: &str) -> Desk {
    let desk = Desk::new();
    for side in ["src", "tgt"] {
        let text = std::fs::read(in_workspace(format!("corpus/arc/{case}.{side}.ll"))).unwrap();
        desk.write(&format!("{side}.ll"), text);
    }
    desk
}

#[test]
fn run_tells_the_history_of_an_over_released_object() {
    let desk = Desk::new();
    desk.write("program.ll", OVER_RELEASE);
    let ran = desk.irvet("run program.ll").expect(125);
    ran.saying("over-release").saying("retained (count 2)").saying("released (count 0)");
}

#[test]
fn compare_counts_calls_and_sets_a_miscompiled_function_aside() {
    let desk = desk_with("pair-nested");
    desk.irvet("compare -p objc-arc --opt opt-22 src.ll").expect(0).saying("no more in 1 of 1");
    let desk = desk_with("llvm-pair-removed-around-loop");
    desk.irvet("compare -p objc-arc --opt opt-22 src.ll").expect(1).saying("LLVM's is wrong");
}

#[test]
fn check_says_what_it_assumed_and_takes_the_users_word_over_it() {
    let desk = desk_with("bad-autorelease-after-use");
    desk.irvet("check src.ll tgt.ll").expect(1).saying("assumed: @make returns +1");
    desk.irvet("check src.ll src.ll").expect(0).saying("@make returns +1");
    // If the result is borrowed, the source gives up a reference that it never had.
    desk.write("borrowed.txt", "\u{feff}# a comment\r\n@make returns +0\r\n");
    desk.irvet("check src.ll tgt.ll --ownership borrowed.txt").expect(0);
    desk.write("garbled.txt", "\n@make returns");
    desk.irvet("check src.ll tgt.ll --ownership garbled.txt").expect(2).saying("line 2");
    desk.write("stranger.txt", "@other returns +1");
    desk.irvet("check src.ll tgt.ll --ownership stranger.txt").expect(2).saying("@other");
}

#[test]
fn a_reduced_fault_keeps_its_source_ownership_correct() {
    let desk = desk_with("llvm-contract-fuses-into-loop");
    desk.irvet("reduce -p objc-arc-contract --opt opt-22 src.ll").expect(0);
    let checked = desk.irvet("check -p objc-arc-contract --opt opt-22 reduced.ll").expect(1);
    assert!(!checked.stdout.contains("the source itself leaks"), "{}", checked.stdout);

    let retain = "  call ptr @llvm.objc.retain(ptr %x)\n";
    let leaky = desk.read("src.ll").replacen(retain, &retain.repeat(4), 1);
    desk.write("leaky.ll", leaky);
    desk.irvet("check -p objc-arc-contract --opt opt-22 leaky.ll")
        .expect(1)
        .saying("the source itself leaks");
}
