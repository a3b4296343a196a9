//! The parts of libstdc++'s maps, sets, lists and hash tables that are not templates.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::builtins::Builtin;
use crate::builtins::table::{Ignored, NULL, Pointer};
use crate::{Cell, Cells, Machine, Stop};

pub(in crate::builtins) const FUNCTIONS: &[Builtin] = functions! { machine;
    "_ZSt18_Rb_tree_incrementPSt18_Rb_tree_node_base _ZSt18_Rb_tree_incrementPKSt18_Rb_tree_node_base"
        (node: Pointer) -> Pointer => machine.neighbour(node, RIGHT)?;
    "_ZSt18_Rb_tree_decrementPSt18_Rb_tree_node_base _ZSt18_Rb_tree_decrementPKSt18_Rb_tree_node_base"
        (node: Pointer) -> Pointer =>
        if machine.is_header(node)? { machine.follow(node, RIGHT)? } else { machine.neighbour(node, LEFT)? };
    "_ZSt29_Rb_tree_insert_and_rebalancebPSt18_Rb_tree_node_baseS0_RS_"
        (is_left: u8, node: Pointer, parent: Pointer, header: Pointer) -> () =>
        machine.insert_node(node, parent, if is_left != 0 { LEFT } else { RIGHT }, header)?;
    "_ZSt28_Rb_tree_rebalance_for_erasePSt18_Rb_tree_node_baseRS_" (node: Pointer, header: Pointer) -> Pointer =>
        machine.erase_node(node, header).map(|()| node)?;

    "_ZNSt8__detail15_List_node_base7_M_hookEPS0_" (node: Pointer, place: Pointer) -> () =>
        machine.splice(node, node, place)?;
    "_ZNSt8__detail15_List_node_base9_M_unhookEv" (node: Pointer) -> () => machine.cut_out(node, node)?;
    "_ZNSt8__detail15_List_node_base11_M_transferEPS0_S1_" (place: Pointer, first: Pointer, end: Pointer) -> () =>
        if place.bits != end.bits {
            let last = machine.follow(end, PREVIOUS)?;
            machine.cut_out(first, last)?;
            machine.splice(first, last, place)?
        };
    "_ZNSt8__detail15_List_node_base4swapERS0_S1_" (a: Pointer, b: Pointer) -> () => {
        for (head, contents) in [(b, machine.take_all(a)?), (a, machine.take_all(b)?)] {
            contents.map_or(Ok(()), |(first, last)| machine.splice(first, last, head))?;
        }
    };
    "_ZNSt8__detail15_List_node_base10_M_reverseEv" (head: Pointer) -> () => {
        let mut node = Some(head);
        while let Some(at) = node {
            let (next, previous) = (machine.follow(at, NEXT)?, machine.follow(at, PREVIOUS)?);
            machine.attach(at, NEXT, previous)?;
            machine.attach(at, PREVIOUS, next)?;
            node = Some(next).filter(|next| next.bits != head.bits);
        }
    };

    "_ZSt11_Hash_bytesPKvmm" (bytes: Pointer, len: u64, seed: u64) -> u64 =>
        FxBuildHasher.hash_one((seed, machine.read_known(bytes, len)?));
    "_ZNKSt8__detail20_Prime_rehash_policy11_M_next_bktEm" (_policy: Pointer, least: u64) -> u64 => least | 1;
    "_ZNKSt8__detail20_Prime_rehash_policy14_M_need_rehashEmmm"
        (_policy: Pointer, buckets: u64, present: u64, added: u64) -> Cells => {
        let count = present.saturating_add(added);
        Cells::from_slice(&[Cell::int((count >= buckets).into()), Cell::int(count.saturating_mul(2) | 1)])
    };
    "_ZNSaIcEC1Ev _ZNSaIcEC2Ev _ZNSaIcEC1ERKS_ _ZNSaIcEC2ERKS_ _ZNSaIcED1Ev _ZNSaIcED2Ev" (_allocator: Ignored) -> () => ();
};

/// A pointer in a node, by its place in words.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Link(i64);

const NEXT: Link = Link(0);
const PREVIOUS: Link = Link(1);

/// A tree's node starts with its colour. Its header is red, and links to the root and both ends.
const PARENT: Link = Link(1);
const LEFT: Link = Link(2);
const RIGHT: Link = Link(3);

impl Link {
    fn opposite(self) -> Self {
        if self == LEFT { RIGHT } else { LEFT }
    }
}

impl Machine<'_> {
    /// Counts as a step, since the program can make a cycle of its nodes.
    fn follow(&mut self, node: Pointer, link: Link) -> Result<Pointer, Stop> {
        self.steps += 1;
        self.load_pointer(node.offset(link.0 * self.word()))
    }

    fn attach(&mut self, node: Pointer, link: Link, to: Pointer) -> Result<(), Stop> {
        self.store_pointer(node.offset(link.0 * self.word()), to)
    }

    fn leads_to(&mut self, node: Pointer, link: Link, other: Pointer) -> Result<bool, Stop> {
        Ok(self.follow(node, link)?.bits == other.bits)
    }

    fn join(&mut self, first: Pointer, second: Pointer) -> Result<(), Stop> {
        self.attach(first, NEXT, second)?;
        self.attach(second, PREVIOUS, first)
    }

    /// Puts the nodes from `first` to `last` before `place`.
    fn splice(&mut self, first: Pointer, last: Pointer, place: Pointer) -> Result<(), Stop> {
        let before = self.follow(place, PREVIOUS)?;
        self.join(before, first)?;
        self.join(last, place)
    }

    fn cut_out(&mut self, first: Pointer, last: Pointer) -> Result<(), Stop> {
        let (before, after) = (self.follow(first, PREVIOUS)?, self.follow(last, NEXT)?);
        self.join(before, after)
    }

    /// Empties a list, and gives its first and last node if it had any.
    fn take_all(&mut self, head: Pointer) -> Result<Option<(Pointer, Pointer)>, Stop> {
        let (first, last) = (self.follow(head, NEXT)?, self.follow(head, PREVIOUS)?);
        self.join(head, head).map(|()| (first.bits != head.bits).then_some((first, last)))
    }

    fn is_red(&mut self, node: Pointer) -> Result<bool, Stop> {
        Ok(node.bits != 0 && self.load_integer(node, 4)? == 0)
    }

    fn paint(&mut self, node: Pointer, is_red: bool) -> Result<(), Stop> {
        self.store_integer(node, 4, (!is_red).into())
    }

    fn is_header(&mut self, node: Pointer) -> Result<bool, Stop> {
        let parent = self.follow(node, PARENT)?;
        Ok(self.is_red(node)? && self.leads_to(parent, PARENT, node)?)
    }

    fn extreme(&mut self, mut node: Pointer, side: Link) -> Result<Pointer, Stop> {
        while !self.leads_to(node, side, NULL)? {
            node = self.follow(node, side)?;
        }
        Ok(node)
    }

    /// The nearest node in order on that side, or else the header.
    fn neighbour(&mut self, mut node: Pointer, side: Link) -> Result<Pointer, Stop> {
        let child = self.follow(node, side)?;
        if child.bits != 0 {
            return self.extreme(child, side.opposite());
        }
        loop {
            let parent = self.follow(node, PARENT)?;
            if self.is_header(parent)? || !self.leads_to(parent, side, node)? {
                return Ok(parent);
            }
            node = parent;
        }
    }

    /// The parent of `node`, and its link to `node`.
    fn place_of(&mut self, node: Pointer, header: Pointer) -> Result<(Pointer, Link), Stop> {
        let parent = self.follow(node, PARENT)?;
        let side = if self.leads_to(parent, LEFT, node)? { LEFT } else { RIGHT };
        Ok((parent, if parent.bits == header.bits { PARENT } else { side }))
    }

    fn adopt(&mut self, (parent, link): (Pointer, Link), child: Pointer) -> Result<(), Stop> {
        self.attach(parent, link, child)?;
        if child.bits == 0 { Ok(()) } else { self.attach(child, PARENT, parent) }
    }

    /// Moves `node` down to that side of its other child.
    fn rotate(&mut self, node: Pointer, side: Link, header: Pointer) -> Result<(), Stop> {
        let (place, rising) = (self.place_of(node, header)?, self.follow(node, side.opposite())?);
        let middle = self.follow(rising, side)?;
        self.adopt((node, side.opposite()), middle)?;
        self.adopt(place, rising)?;
        self.adopt((rising, side), node)
    }

    fn insert_node(
        &mut self,
        mut node: Pointer,
        parent: Pointer,
        side: Link,
        header: Pointer,
    ) -> Result<(), Stop> {
        let is_first = parent.bits == header.bits;
        for end in [LEFT, RIGHT] {
            self.attach(node, end, NULL)?;
            if is_first || end == side && self.leads_to(header, end, parent)? {
                self.attach(header, end, node)?;
            }
        }
        self.adopt((parent, if is_first { PARENT } else { side }), node)?;
        self.paint(node, true)?;
        loop {
            let (mut parent, own_side) = self.place_of(node, header)?;
            if own_side == PARENT {
                return self.paint(node, false);
            } else if !self.is_red(parent)? {
                return Ok(());
            }
            let (above, side) = self.place_of(parent, header)?;
            let uncle = self.follow(above, side.opposite())?;
            self.paint(above, true)?;
            if !self.is_red(uncle)? {
                if own_side != side {
                    self.rotate(parent, side, header)?;
                    parent = node;
                }
                self.paint(parent, false)?;
                return self.rotate(above, side.opposite(), header);
            }
            self.paint(parent, false)?;
            self.paint(uncle, false)?;
            node = above;
        }
    }

    fn erase_node(&mut self, node: Pointer, header: Pointer) -> Result<(), Stop> {
        for end in [LEFT, RIGHT] {
            if self.leads_to(header, end, node)? {
                let next = self.neighbour(node, end.opposite())?;
                self.attach(header, end, next)?;
            }
        }
        // A node with two children gives its place to its successor, whose own place is the one lost.
        let is_full = !self.leads_to(node, LEFT, NULL)? && !self.leads_to(node, RIGHT, NULL)?;
        let lost = if is_full { self.neighbour(node, RIGHT)? } else { node };
        let side = if self.leads_to(lost, LEFT, NULL)? { RIGHT } else { LEFT };
        let (mut gap, orphan, was_red) =
            (self.place_of(lost, header)?, self.follow(lost, side)?, self.is_red(lost)?);
        self.adopt(gap, orphan)?;
        if is_full {
            let (place, is_red) = (self.place_of(node, header)?, self.is_red(node)?);
            for side in [LEFT, RIGHT] {
                let child = self.follow(node, side)?;
                self.adopt((lost, side), child)?;
            }
            self.adopt(place, lost)?;
            self.paint(lost, is_red)?;
            if gap.0.bits == node.bits {
                gap.0 = lost;
            }
        }
        if was_red { Ok(()) } else { self.make_up_black(gap, header) }
    }

    /// Restores the balance, where the subtree at a parent's `side` is one black node short.
    fn make_up_black(
        &mut self,
        (mut parent, mut side): (Pointer, Link),
        header: Pointer,
    ) -> Result<(), Stop> {
        loop {
            let short = self.follow(parent, side)?;
            if self.is_red(short)? {
                return self.paint(short, false);
            } else if side == PARENT {
                return Ok(());
            }
            let sibling = self.follow(parent, side.opposite())?;
            let (near, far) = (self.follow(sibling, side)?, self.follow(sibling, side.opposite())?);
            if self.is_red(sibling)? {
                self.paint(sibling, false)?;
                self.paint(parent, true)?;
                self.rotate(parent, side, header)?;
            } else if self.is_red(far)? {
                let is_red = self.is_red(parent)?;
                self.paint(sibling, is_red)?;
                self.paint(parent, false)?;
                self.paint(far, false)?;
                return self.rotate(parent, side, header);
            } else if self.is_red(near)? {
                self.paint(near, false)?;
                self.paint(sibling, true)?;
                self.rotate(sibling, side.opposite(), header)?;
            } else {
                self.paint(sibling, true)?;
                (parent, side) = self.place_of(parent, header)?;
            }
        }
    }
}
