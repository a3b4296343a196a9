//! The solver's effort grows in proportion to the input, on the shapes that tempt it not to. These
//! count updates, and run on a test thread's small stack; `ci/bench-attributor` measures time.

use std::fmt::Write;

use irvet_attributor::{Options, run};

fn assert_linear(write: impl Fn(&mut String, usize) -> std::fmt::Result, expected: &str) {
    // Both are large enough for two solvers, which repeat some work.
    let [small, large] = [1500, 15_000].map(|size| {
        let mut text = String::new();
        write(&mut text, size).unwrap();
        let mut module = irvet_ir::read(text).unwrap();
        let updates = run(&mut module, &Options::default()).work.updates;
        assert!(format!("{module:#}").contains(expected), "{expected} was not found");
        updates
    });
    assert!(large <= 11 * small, "{small} updates grew to {large}");
}

/// Each function passes its pointer on to the next, and the last to function `last`.
fn calls(text: &mut String, size: usize, last: &str) -> std::fmt::Result {
    writeln!(
        text,
        "define void @entry(ptr %p, i32 %n) {{\n  call void @f0(ptr %p, i32 %n)\n  ret void\n}}"
    )?;
    writeln!(
        text,
        "define internal void @leaf(ptr %p, i32 %n) {{\n  store i32 %n, ptr %p\n  ret void\n}}"
    )?;
    (0..size).try_for_each(|index| {
        let next = if index + 1 == size { last.into() } else { format!("f{}", index + 1) };
        writeln!(
            text,
            "define internal void @f{index}(ptr %p, i32 %n) {{
  call void @leaf(ptr %p, i32 0)
  %stop = icmp eq i32 %n, 0
  br i1 %stop, label %done, label %more
more:
  %less = sub i32 %n, 1
  call void @{next}(ptr %p, i32 %less)
  br label %done
done:
  ret void
}}"
        )
    })
}

#[test]
fn a_long_chain_of_calls() {
    assert_linear(|text, size| calls(text, size, "leaf"), "willreturn memory(argmem: write)");
}

#[test]
fn one_large_cycle() {
    assert_linear(|text, size| calls(text, size, "f0"), "nounwind memory(argmem: write)");
}

#[test]
fn one_function_of_many_blocks() {
    let write = |text: &mut String, size| {
        writeln!(text, "define i32 @long(ptr %p, i32 %x0) {{\n  br label %b0")?;
        for (index, next) in (0..size).zip(1..) {
            writeln!(
                text,
                "b{index}:
  %v{index} = load i32, ptr %p
  %x{next} = add i32 %x{index}, %v{index}
  %c{index} = icmp slt i32 %x{next}, {index}
  br i1 %c{index}, label %exit, label %b{next}"
            )?;
        }
        let entries: String = (0..size).map(|index| format!("[ {index}, %b{index} ], ")).collect();
        writeln!(
            text,
            "b{size}:\n  br label %exit\nexit:\n  %r = phi i32 {entries}[ 0, %b{size} ]\n  ret i32 %r\n}}"
        )
    };
    assert_linear(write, "dereferenceable(4) %p");
}
