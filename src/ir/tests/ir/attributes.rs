//! The query of a call's operands, and attribute sets against their definition.

use std::fmt::Write;

use irvet_ir::{AttrKind, CallOperand};

use crate::module;

#[test]
fn what_holds_of_each_operand() {
    let module = module(
        r#"
        declare nonnull ptr @f(ptr dereferenceable(4), ptr readnone, ...)
        declare ptr @reads(ptr, ptr byval(i8) readnone) memory(argmem: read)
        define void @caller(ptr %p) personality ptr null {
          call noalias ptr (ptr, ptr, ...) @f(ptr %p, ptr captures(none) %p, ptr nonnull %p)
          call ptr @f(ptr %p)
          call ptr @reads(ptr %p, ptr byval(i8) %p) [ "deopt"(ptr %p) ]
          invoke noundef ptr @reads(ptr %p, ptr byval(i8) %p) [ "other"(ptr %p) ] to label %done unwind label %pad
        done:
          ret void
        pad:
          landingpad i8 cleanup
          ret void
        }"#,
    );
    let caller = module.find("caller").unwrap();
    let mut table = String::new();
    for (id, inst) in module.body(caller).insts() {
        let Some(site) = module.call_site(inst) else { continue };
        writeln!(table, "{}", module.show_inst(caller, id)).unwrap();
        let roles = (1..).map_while(|index| site.call.operand_role(index));
        for operand in [CallOperand::Return].into_iter().chain(roles) {
            let held = AttrKind::ALL.iter().filter(|&&kind| site.operand_has(operand, kind, false));
            let keywords: Vec<_> = held.map(|kind| kind.keyword()).collect();
            writeln!(table, "  {operand:?}: [{}]", keywords.join(" ")).unwrap();
        }
    }
    insta::assert_snapshot!(table);
}

#[test]
fn dereferenceable_gives_no_nonnull_where_null_is_valid() {
    let module =
        module("define void @f(ptr %p) { call void @f(ptr dereferenceable(1) %p)\nret void }");
    let (_, call) = module.body(module.find("f").unwrap()).insts().next().unwrap();
    let is_nonnull = |null_is_valid| {
        module.call_site(call).unwrap().operand_has(
            CallOperand::Arg(0),
            AttrKind::NonNull,
            null_is_valid,
        )
    };
    assert_eq!([is_nonnull(false), is_nonnull(true)], [true, false]);
}

#[test]
fn each_kind_is_found_among_all_others() {
    let cx = irvet_ir::Context::new();
    for stride in 1..5 {
        let kinds = || AttrKind::ALL.iter().copied().step_by(stride);
        let set = &cx[cx.attr_set(kinds().rev().map(Into::into))];
        for &kind in AttrKind::ALL {
            assert_eq!(set.get(kind).map(|attr| attr.kind), kinds().find(|&other| other == kind));
        }
    }
}
