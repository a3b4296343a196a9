//! The optimizer on files: the corpus, Objective-C, and LLVM's own tests.

use std::fs;

use irvet_ir::Module;
use irvet_refine::Options;
use irvet_testing::{in_workspace, ir_files, llvm_reads, outside, run_tool};

use crate::{PIPELINES, run_checked, runtime_calls};

fn options() -> Options {
    Options { runs: 64, ..Options::quick() }
}

fn corpus() -> impl Iterator<Item = (String, String)> {
    ir_files(in_workspace("corpus/arc")).into_iter().filter_map(|path| {
        let name = path.file_name()?.to_str()?.strip_suffix(".src.ll")?.to_owned();
        Some((name, fs::read_to_string(path).unwrap()))
    })
}

/// `INSTA_UPDATE=always cargo test -p irvet-arc` refreshes the expected text.
#[test]
fn corpus_comes_out_as_recorded() {
    let mut recorded = String::new();
    for (name, text) in corpus() {
        let source = irvet_ir::read(&text).unwrap();
        let contracts = text.contains("; passes: objc-arc-contract");
        let (target, ..) = run_checked(&source, PIPELINES[usize::from(contracts)], &options());
        recorded += &format!("; {name}\n");
        target.bodies().for_each(|(id, _)| recorded += &target.show_definition(id));
        recorded += "\n";
    }
    insta::assert_snapshot!(recorded);
}

#[test]
fn equivalent_phis_cancel_and_others_do_not() {
    let leaves_autorelease = |case: &str| {
        let (_, text) = corpus().find(|(name, _)| name == case).unwrap();
        let (target, ..) = run_checked(&irvet_ir::read(text).unwrap(), PIPELINES[0], &options());
        target.show_definition(target.find("f").unwrap()).contains("@llvm.objc.autorelease")
    };
    assert!(!leaves_autorelease("rv-pair-equivalent-phis"));
    assert!(!leaves_autorelease("rv-pair-phis-through-casts"));
    assert!(leaves_autorelease("rv-pair-phis-differ-on-one-edge"));
}

fn objective_c() -> Vec<String> {
    let flags = "-x objective-c -fobjc-arc -fblocks -fobjc-runtime=macosx-10.14 -O2 \
                 -Xclang -disable-llvm-passes -S -emit-llvm -o - -";
    let mut modules = Vec::new();
    for entry in fs::read_dir(in_workspace("corpus/objc")).unwrap() {
        let source = fs::read(entry.unwrap().path()).unwrap();
        let raw =
            run_tool("clang-22", &flags.split_whitespace().collect::<Vec<_>>(), source).unwrap();
        let passes = "-passes=function(sroa,early-cse,simplifycfg)";
        modules.extend([run_tool("opt-22", &[passes, "-S"], &raw).unwrap(), raw]);
    }
    modules
}

#[test]
fn real_code_stays_right_and_keeps_no_more_calls_than_under_llvm() {
    let suite = ir_files(outside("llvm/Transforms/ObjCARC"));
    let suite = suite.into_iter().filter_map(|path| llvm_reads(fs::read(path).unwrap()).ok());
    let (mut ours, mut theirs, mut count) = (0, 0, 0);
    for text in objective_c().into_iter().chain(suite) {
        let source = irvet_ir::read(&text).unwrap();
        let outputs = PIPELINES.map(|passes| run_checked(&source, passes, &options()).0);
        let [optimized, .., last]: &[Module; 4] = &outputs;
        for output in [optimized, last] {
            llvm_reads(output.to_string()).unwrap_or_else(|error| panic!("{error} in\n{output}"));
        }
        let by_llvm = run_tool("opt-22", &["-passes=objc-arc", "-S"], &text).unwrap();
        ours += runtime_calls(optimized);
        theirs += runtime_calls(&irvet_ir::read(by_llvm).unwrap());
        count += 1;
    }
    assert!(count > 30 && ours <= theirs, "{ours} calls against {theirs} in {count} modules");
}
