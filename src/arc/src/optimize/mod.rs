//! `objc-arc`.

mod calls;
mod dead;
mod hand_over;
mod pairs;
mod placement;
pub(crate) mod pools;
mod weak;

use std::cell::Cell;

use irvet_ir::Intrinsic::{self, *};

use crate::Editor;
use pairs::Motion;

pub(crate) const CALLEES: &[Intrinsic] =
    &[ObjcRetain, ObjcRelease, ObjcAutorelease, ObjcRetainAutorelease];

/// A deletion can expose another, but seldom more than twice over. The bound keeps time linear.
const MAX_ROUNDS: usize = 6;

pub(crate) fn run(function: &mut Editor, autoreleasers: &pools::Autoreleasers) {
    hand_over::split_critical_edges(function);
    hand_over::cancel_inlined(function);
    function.commit();
    calls::delete_no_ops(function);
    function.commit();
    hand_over::demote(function);
    function.commit();
    dead::erase_operands(function);
    function.commit();

    // A release that has risen is in the way of other pairs, so motion waits for the deletions.
    if delete_calls(function, autoreleasers) && !function.has_funclets() {
        pairs::run(function, Motion::Allowed);
        if function.commit() {
            delete_calls(function, autoreleasers);
        }
    }
    calls::set_markers(function);
}

/// Says whether a pair is left that could move.
fn delete_calls(function: &mut Editor, autoreleasers: &pools::Autoreleasers) -> bool {
    let could_move = Cell::new(false);
    let steps: [&dyn Fn(&mut Editor); 8] = [
        &weak::delete_unread,
        &weak::forward_loads,
        &calls::delete_no_ops,
        &|function| could_move.set(pairs::run(function, Motion::Forbidden)),
        &hand_over::delete_returned_pairs,
        &calls::release_unused,
        &calls::move_to_live_arm,
        &|function| pools::delete_empty(function, autoreleasers),
    ];
    // The steps go round until each has run once since the last change.
    let mut unchanged = 0;
    for step in steps.iter().cycle().take(MAX_ROUNDS * steps.len()) {
        step(function);
        unchanged += 1;
        if function.commit() {
            unchanged = 0;
            dead::erase_operands(function);
            function.commit();
        } else if unchanged == steps.len() {
            break;
        }
    }
    could_move.get()
}
