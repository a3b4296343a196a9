//! One tiny program for each way of stopping, in `stops.ll`, with its whole report pinned.

use irvet_interp::Role;

use crate::call_each;

#[test]
fn each_stop_is_reported_in_full() {
    let mut reports = String::new();
    for case in include_str!("stops.ll").split(";; ").skip(1) {
        let (title, text) = case.split_once('\n').unwrap();
        let module = irvet_ir::read(text).unwrap();
        let (_, report) =
            call_each(&module, Role::Target, &[Vec::new()]).remove(0).expect_err(title);
        reports += &format!("# {title}\n{report}\n\n");
    }
    insta::assert_snapshot!(reports);
}
