//! No text makes the reader panic, overflow its stack or take more than linear time.

use irvet_ir::{DiagnosticKind, Reader};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::{module, paragraphs};

const DEEP: usize = 100_000;

fn lines(line: impl Fn(usize) -> String) -> String {
    (0..DEEP).map(|index| line(index) + "\n").collect()
}

#[test]
fn deep_nesting_is_refused() {
    let nest = |before: &str, open: &str, core: &str, close: &str| {
        format!("{before}{}{core}{}", open.repeat(DEEP), close.repeat(DEEP))
    };
    let texts = [
        nest("@g = external global ", "[1 x ", "i8", "]"),
        nest("@g = external global ", "{", "i8", "}"),
        nest("@g = external global ", "void (", "i8", ")*"),
        nest("@g = global ptr ", "getelementptr (i8, ptr ", "null", ", i8 1)"),
        nest("!0 = ", "!{", "null", "}"),
        lines(|n| format!("%s{n} = type {{ %s{} }}", n + 1)) + &format!("%s{DEEP} = type {{}}"),
        "%s0 = type {}\n".to_owned() + &lines(|n| format!("%s{} = type {{ %s{n} }}", n + 1)),
        "%s0 = type i8\n".to_owned() + &lines(|n| format!("%s{} = type [1 x %s{n}]", n + 1)),
    ];
    for text in texts {
        let error = irvet_ir::read(text).unwrap_err();
        assert_eq!(error.kind, DiagnosticKind::Unreadable, "{error}");
        assert!(error.message.contains("irvet's limit"), "{error}");
    }
}

#[test]
fn long_chains_are_read() {
    let texts = [
        "!n = !{!0}\n".to_owned() + &lines(|n| format!("!{n} = !{{!{}}}", (n + 1) % DEEP)),
        lines(|n| format!("@a{n} = alias i8, ptr @a{}", n + 1))
            + &format!("@a{DEEP} = global i8 0"),
        format!(
            "define void @f() {{\n{}b{DEEP}: ret void }}",
            lines(|n| format!("b{n}: br label %b{}", n + 1))
        ),
    ];
    for text in texts {
        assert!(module(&text).to_string().lines().count() > DEEP);
    }
}

#[test]
fn a_huge_tree_of_structs_has_a_size() {
    let structs: String =
        (0..200).map(|n| format!("%s{} = type {{ %s{n}, %s{n} }}\n", n + 1)).collect();
    let module =
        module(&format!("%s0 = type {{ i8 }}\n{structs}@g = global %s200 zeroinitializer"));
    let ty = module[module.find("g").unwrap()].value_type();
    assert_eq!(module.layout.alloc_size(ty), u64::MAX);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    /// One word of a valid module is replaced by another of its words, or by nothing.
    #[test]
    fn damaged_text_is_refused_or_printed_stably(
        text in proptest::sample::select(paragraphs("valid.ll")),
        (at, from, deletes) in any::<(Index, Index, bool)>(),
    ) {
        let mut words: Vec<&str> = text.split_inclusive([' ', '\n', '(', ',']).collect();
        let at = at.index(words.len());
        words[at] = if deletes { " " } else { words[from.index(words.len())] };
        let damaged = words.concat();
        match Reader::default().read(&damaged) {
            Ok((read, _)) => prop_assert_eq!(module(&read.to_string()).to_string(), read.to_string()),
            Err(error) => prop_assert!(error.render("in.ll", &damaged).contains("in.ll")),
        }
    }
}
