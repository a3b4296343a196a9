//! Calls of allocators: the C library's, ones known by their attributes, and wrappers around them.

use std::rc::Rc;

use irvet_ir::attr::{AllocKind, Captures, ModRef};
use irvet_ir::{Align, Attr, AttrArg, AttrKind, AttrList, AttrPosition, TypeId, Value};

use super::{Attrs, Generator, Role, Storage};
use crate::Feature;
use crate::model::{Bounds, Facts, Hazards, Known, Pointer, Signature, Usage};

/// What `malloc` aligns its blocks to.
const HEAP_ALIGN: u64 = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Allocator {
    Plain,
    Zeroed,
    Aligned,
    Resize,
    Free,
}

impl Allocator {
    /// Its name in the C library, a name that LLVM does not know, and its `allockind`.
    fn row(self) -> (&'static str, &'static str, AllocKind) {
        let fresh = AllocKind::ALLOC | AllocKind::UNINITIALIZED;
        match self {
            Self::Plain => ("malloc", "pool_take", fresh),
            Self::Zeroed => ("calloc", "pool_take_zeroed", AllocKind::ALLOC | AllocKind::ZEROED),
            Self::Aligned => ("aligned_alloc", "pool_take_aligned", fresh | AllocKind::ALIGNED),
            Self::Resize => ("realloc", "pool_resize", AllocKind::REALLOC),
            Self::Free => ("free", "pool_give_back", AllocKind::FREE),
        }
    }

    /// The argument of its `allocsize`.
    fn size_args(self) -> Option<AttrArg> {
        match self {
            Self::Plain => Some(AttrArg::IntPair(0, None)),
            Self::Zeroed => Some(AttrArg::IntPair(0, Some(1))),
            Self::Aligned | Self::Resize => Some(AttrArg::IntPair(1, None)),
            Self::Free => None,
        }
    }
}

impl Generator {
    /// A heap block, and whether it is zeroed.
    pub(crate) fn allocate(&mut self, demand: Pointer) -> (Known, bool) {
        let mut align = Align::of_offset(HEAP_ALIGN);
        let size = self.shapes[demand.shape].size as u64;
        let mut is_zeroed = false;
        let value = if demand.align > align || self.sometimes(Feature::Alignments, 15) {
            align = demand.align.max(Align::of_offset(self.dice.pick(&[32, 16, 64])));
            let args =
                [align.bytes(), align.round_up(size)].map(|n| self.int(TypeId::I64, n).value);
            self.call_allocator(Allocator::Aligned, &args)
        } else if self.has(Feature::Calls) && self.has_room() && self.dice.chance(12) {
            return (self.allocate_through_wrapper(demand), false);
        } else if self.dice.chance(25) {
            is_zeroed = true;
            let args = [self.int(TypeId::I64, 1).value, self.at_least(size)];
            self.call_allocator(Allocator::Zeroed, &args)
        } else {
            let size = self.at_least(size);
            self.call_allocator(Allocator::Plain, &[size])
        };
        let roots = self.new_root(Storage::Heap);
        let facts = Pointer { dirty: demand.dirty, roots, ..Pointer::to(demand.shape, align) };
        (Known { value, facts: facts.into() }, is_zeroed)
    }

    fn allocate_through_wrapper(&mut self, demand: Pointer) -> Known {
        let least = self.shapes[demand.shape].size as u64;
        let size = Facts::int(TypeId::I64, Bounds { min: least, max: least + 8 });
        let unused = self.dice.chance(50).then(|| Facts::any(&self.cx, TypeId::I32));
        let demands = || unused.into_iter().chain([size]);
        let block = Pointer {
            dirty: demand.dirty,
            ..Pointer::to(demand.shape, Align::of_offset(HEAP_ALIGN))
        };
        let signature = Signature {
            params: demands().map(Into::into).collect(),
            result: Some(block.into()),
            ..Signature::default()
        };
        let wrapper = self.define_function(Role::Allocator, Rc::new(signature));
        let args: Vec<Known> = demands().map(|demand| self.supply(demand)).collect();
        self.plain_call(wrapper, &args).expect("an allocator has a result")
    }

    /// The body of a function that allocates as many bytes as its last parameter says.
    pub(super) fn write_allocator(&mut self) {
        let (Some(size), Some(result)) =
            (self.frame.params.last().copied(), self.frame.signature.result)
        else {
            unreachable!("an allocator has a size and a result")
        };
        let value = self.call_allocator(Allocator::Plain, &[size.value]);
        let roots = self.new_root(Storage::Heap);
        self.emit_return(Some(Known {
            value,
            facts: result.map_pointer(|block| Pointer { roots, ..block }),
        }));
    }

    /// Moves a heap block, which no other value may point to, into a new one.
    pub(crate) fn reallocate(&mut self, block: Known) -> Known {
        let Some(old) = block.facts.pointer() else { return block };
        let size = self.at_least(self.shapes[old.shape].size as u64);
        self.note_release(block);
        let value = self.call_allocator(Allocator::Resize, &[block.value, size]);
        let (align, roots) = (Align::of_offset(HEAP_ALIGN), self.new_root(Storage::Heap));
        Known { value, facts: Pointer { align, roots, ..old }.into() }
    }

    pub(crate) fn free(&mut self, block: Known) {
        self.note_release(block);
        self.call_allocator(Allocator::Free, &[block.value]);
    }

    fn note_release(&mut self, block: Known) {
        self.frame.note_hazards(Hazards::FREES);
        self.frame.note(block.facts.roots(), Usage { freed: true, ..Usage::access(ModRef::all()) });
    }

    fn call_allocator(&mut self, allocator: Allocator, args: &[Value]) -> Value {
        // An allocator has state of its own, and may set `errno`.
        self.frame.effects.inaccessible = ModRef::all();
        self.frame.effects.other |= ModRef::WRITE;
        let (library_name, own_name, kind) = allocator.row();
        let is_own = self.has(Feature::Allocators);
        let result = if allocator == Allocator::Free { TypeId::VOID } else { TypeId::PTR };
        let name = if is_own { own_name } else { library_name };
        self.call_by_name(name, result, args, |g, _| {
            let family = AttrArg::Keyed(
                g.cx.symbol("alloc-family"),
                g.cx.symbol(if is_own { "pool" } else { "malloc" }),
            );
            let mut function = Attrs::from_iter([
                AttrKind::NoUnwind.into(),
                AttrKind::WillReturn.into(),
                Attr::new(AttrKind::AllocKind, AttrArg::AllocKind(kind)),
                Attr::new(AttrKind::String, family),
            ]);
            function.extend(allocator.size_args().map(|arg| Attr::new(AttrKind::AllocSize, arg)));
            let mut attrs = AttrList::default();
            attrs.set(AttrPosition::Function, g.cx.attr_set(function));
            if result == TypeId::PTR {
                attrs.add(&g.cx, AttrPosition::Return, AttrKind::NoAlias);
                // Only the C library's own are aligned by name.
                if is_own || g.dice.chance(30) {
                    attrs.add(
                        &g.cx,
                        AttrPosition::Return,
                        Attr::align(Align::of_offset(HEAP_ALIGN)),
                    );
                }
            }
            let first = AttrPosition::Param(0);
            match allocator {
                Allocator::Aligned => attrs.add(&g.cx, first, AttrKind::AllocAlign),
                Allocator::Resize | Allocator::Free => {
                    attrs.add(&g.cx, first, AttrKind::AllocPtr);
                    attrs.add(&g.cx, first, Attr::captures(Captures::NONE));
                }
                Allocator::Plain | Allocator::Zeroed => {}
            }
            attrs
        })
        .into()
    }
}
