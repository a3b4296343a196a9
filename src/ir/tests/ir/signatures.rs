//! Changing a signature leaves a module that both verifiers accept.

use irvet_ir::signature::{NewParam, SignatureChange, Zeros, change_signatures};
use irvet_ir::{ParamId, TypeId};

use crate::module;

const MODULE: &str = r#"
    @table = global ptr @f
    define internal nonnull ptr @f(ptr returned %p, i32 range(i32 0, 9) %n, ...) allocsize(1) memory(argmem: read) {
      %q = getelementptr i8, ptr %p, i32 %n
      %v = load i8, ptr %q
      ret ptr %p
    }
    define ptr @caller(ptr %p) personality ptr null {
      %plain = call noundef ptr (ptr, i32, ...) @f(ptr nonnull %p, i32 noundef 1, i8 signext 2)
      %mismatched = call i32 @f(i64 3), !range !{i32 0, i32 5}
      %invoked = invoke ptr (ptr, i32, ...) @f(ptr %plain, i32 %mismatched) to label %done unwind label %pad
    done:
      ret ptr %invoked
    pad:
      landingpad i8 cleanup
      ret ptr null
    }"#;

fn changed(params: &[NewParam], ret: TypeId) -> String {
    let mut module = module(MODULE);
    let function = module.find("f").unwrap();
    change_signatures(
        &mut module,
        &[SignatureChange { function, params: params.to_vec(), ret }],
        &mut Zeros,
    );
    irvet_ir::verify(&module).unwrap();
    irvet_testing::llvm_reads(module.to_string()).unwrap();
    format!("{module:#}")
}

fn kept(index: u32) -> NewParam {
    NewParam::Kept(ParamId::from_u32(index))
}

#[test]
fn dropping_a_parameter() {
    insta::assert_snapshot!(changed(&[kept(1)], TypeId::PTR));
}

#[test]
fn adding_and_reordering_parameters() {
    insta::assert_snapshot!(changed(
        &[NewParam::Added(TypeId::DOUBLE), kept(1), kept(0)],
        TypeId::PTR
    ));
}

#[test]
fn changing_the_result() {
    insta::assert_snapshot!(changed(&[kept(0), kept(1)], TypeId::VOID));
}
