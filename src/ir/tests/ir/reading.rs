//! What is read, how it is printed, and what is said of the rest.

use std::fmt::Write;

use irvet_ir::{Dialect, Reader};
use irvet_testing::{llvm_reads, run_tool};
use rayon::prelude::*;

use crate::{module, paragraphs};

/// Each module of `file` with its diagnostics, and as we print it if it is valid.
fn transcript(file: &str) -> String {
    let mut out = String::new();
    for text in paragraphs(file) {
        text.lines().for_each(|line| writeln!(out, "> {line}").unwrap());
        match Reader::default().read(&text) {
            Ok((module, warnings)) => {
                warnings.iter().for_each(|warning| writeln!(out, "warning: {warning}").unwrap());
                writeln!(out, "; dialect {}\n{module:#}", module.dialect).unwrap();
            }
            Err(error) => writeln!(out, "{:?}: {}\n", error.kind, error.message).unwrap(),
        }
    }
    out
}

#[test]
fn invalid_modules() {
    insta::assert_snapshot!(transcript("invalid.ll"));
    paragraphs("invalid.ll").par_iter().for_each(|text| {
        assert!(irvet_ir::read(text).is_err(), "we accept:\n{text}");
        assert!(llvm_reads(text).is_err(), "LLVM accepts:\n{text}");
    });
}

#[test]
fn other_versions() {
    insta::assert_snapshot!(transcript("versions.ll"));
}

#[test]
fn llvm_19_reads_its_dialect() {
    let mut module = module(
        "declare void @f(ptr captures(none), ptr captures(address) dead_on_return) \
         memory(argmem: read, errnomem: write, target_mem0: read) nocreateundeforpoison",
    );
    module.dialect = Dialect::LLVM_19;
    insta::assert_snapshot!(format!("{module:#}"), @"declare void @f(ptr nocapture, ptr) memory(write, argmem: read, inaccessiblemem: read)");
    run_tool("opt-19", &["-S"], module.to_string()).unwrap();
}

#[test]
fn errors_show_their_place() {
    let render = |text: &[u8]| irvet_ir::read(text).unwrap_err().render("in.ll", text) + "\n";
    let texts: [&[u8]; 6] = [
        b"define i32 @f() {\r\n  %x = add i32 1, %y\r\n  ret i32 %x\r\n}",
        b"; caf\xe9\ndefine i32 @f() {\n  %y = add i32 %x, 1\n  %x = add i32 1, 1\n  ret i32 %y\n}",
        b"\xef\xbb\xbf@g = global i32 nul",
        b"define void @f() {\n  ret void\n",
        b"BC\xc0\xde\x35\x14",
        b"\xff\xfe;\0 \0",
    ];
    insta::assert_snapshot!(texts.map(render).join("\n"));
}

#[test]
fn files_as_people_save_them() {
    for text in paragraphs("valid.ll") {
        let clean = module(&text).to_string();
        let saved = [
            text.replace('\n', "\r\n").into_bytes(),
            format!("\u{feff}{text}\n").into_bytes(),
            [b"; caf\xe9 \x00 \xff\n", text.as_bytes(), b"\n; no newline"].concat(),
        ];
        for variant in saved {
            assert_eq!(irvet_ir::read(variant).unwrap().to_string(), clean);
        }
    }
}

#[test]
fn equal_names_are_told_apart() {
    let mut module =
        module("define i8 @f(i8 %x) {\n%y = add i8 %x, 1\n%x.1 = add i8 %y, 1\nret i8 %x.1\n}");
    let (name, body) = (module.cx.symbol("x"), module.body_mut(irvet_ir::GlobalId::from_u32(0)));
    body[irvet_ir::InstId::from_u32(0)].name = Some(name);
    insta::assert_snapshot!(crate::module(&module.to_string()), @r"
    define i8 @f(i8 %x) {
      %x.1 = add i8 %x, 1
      %x.1.2 = add i8 %x.1, 1
      ret i8 %x.1.2
    }
    ");
}

#[test]
fn alignments_wait_for_the_triples_layout() {
    let text = "target triple = \"x86_64-linux\"
        define i64 @f() { %p = alloca i128\n %x = load i64, ptr %p\n ret i64 %x }";
    let (mut ours, by_llvm) = (module(text), module(&llvm_reads(text).unwrap()));
    assert!(ours.leaves_layout_to_target());
    ours.adopt_layout(&by_llvm.layout);
    let function = |module: &irvet_ir::Module| module.show_definition(module.find("f").unwrap());
    assert_eq!(function(&ours), function(&by_llvm));
}

/// Past a size, bodies are parsed side by side, on the guess that a `}` at the start of a line ends
/// each. Neither a wrong guess nor a fault may then read differently than in a small text.
#[test]
fn a_large_text_reads_as_a_small_one_does() {
    let padding = format!("; {}\n", "x".repeat(300_000));
    let texts = [
        "define i8 @f(i8 %x) {\n  %y = call i8 @g(i8 %x) #0, !a !0\n  ret i8 %y\n}\n\
         define i8 @g(i8) {\n  ret i8 %0\n}\nattributes #0 = { cold }\n!0 = !{}\n",
        "define void @f() { ret void }\ndefine void @g() {\n  ret void\n}\n",
        "define { i8 } @f() {\n  ret { i8 } { i8 1\n}\n}\n",
        "define i8 @f(i8 %x) {\n  %y = call i8 @llvm.ctpop.i8(i8 %x)\n  ret i8 %y\n}\n",
        "define void @f() {\n  ret void, !a !{}\n}\n",
        "define void @f(ptr %p) {\n  call void @f(ptr nocapture %p)\n  ret void\n}\n",
        "define void @f() {\n  call void @missing()\n  ret void\n}\n",
        "define void @f() {\n  ret i8 %missing\n}\nnonsense\n",
        "define void @f() {\n  ret void\n",
    ];
    let read = |text: &str| {
        irvet_ir::read(text).map(|module| module.to_string()).map_err(|error| error.message)
    };
    for text in texts {
        assert_eq!(read(&format!("{text}{padding}")), read(text), "{text}");
    }
}
