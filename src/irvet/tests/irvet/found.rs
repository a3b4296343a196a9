//! The catalogue of LLVM's faults.

use irvet::Finding;
use irvet_testing::in_workspace;

use crate::desk::Desk;

#[test]
fn each_fault_in_the_catalogue_still_shows() {
    let replay = format!("replay --llvm '{}'", in_workspace("corpus/found").display());
    Desk::new().irvet(&replay).expect(1).saying(" 0 fixed, 0 unchecked");
}

#[test]
fn the_page_lists_each_fault_once() {
    let page = std::fs::read_to_string(in_workspace("docs/llvm-faults.md")).unwrap();
    let root = in_workspace("corpus/found");
    let mut findings = Finding::load_all(&root).unwrap();
    // A cause's other signatures lie below its folder, and share its row.
    findings.retain(|(folder, _)| !folder.parent().is_some_and(|parent| parent.ends_with("also")));
    for (folder, _) in &findings {
        let link = format!("/found/{}/src.ll)", folder.strip_prefix(&root).unwrap().display());
        assert!(page.contains(&link), "the page lacks {link}");
    }
    assert_eq!(page.matches("/src.ll)").count(), findings.len());
}
