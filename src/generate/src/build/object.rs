//! New objects on the stack and the heap, filled so that the invariants of their slots hold.

use irvet_ir::attr::{AllocKind, ModRef};
use irvet_ir::{
    Align, Attr, AttrArg, AttrKind, AttrList, AttrPosition, Builder, Inst, Op, TypeId, Value,
};

use super::{Attrs, Generator};
use crate::Feature;
use crate::model::{
    Bounds, Content, Facts, Hazards, Known, Life, Mutability, Part, Pointer, Roots, Usage,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Storage {
    Stack,
    Heap,
    Global,
}

/// What `malloc` aligns its blocks to.
const HEAP_ALIGN: u64 = 16;

impl Generator {
    /// Where to put an object for `demand`. If the features allow no place, they are overruled.
    pub(crate) fn storage_for(&mut self, demand: &Pointer) -> Storage {
        let may_die = demand.life >= Life::Frame;
        let stack = if may_die { self.weight(Feature::Stack, 6) } else { 0 };
        let (heap, global) = (self.weight(Feature::Heap, 3), self.weight(Feature::Globals, 4));
        if stack + heap + global == 0 {
            return if may_die { Storage::Stack } else { Storage::Global };
        }
        self.dice.weighted(&[
            (stack, Storage::Stack),
            (global, Storage::Global),
            (heap, Storage::Heap),
        ])
    }

    /// The start of a filled object that has the shape, alignment and rights of `demand`.
    pub(crate) fn new_object(&mut self, demand: Pointer, storage: Storage) -> Known {
        let (object, is_zeroed) = match storage {
            Storage::Global => return self.new_variable(demand),
            Storage::Stack => (self.alloca(demand), false),
            Storage::Heap => self.allocate(demand),
        };
        if !(is_zeroed && self.shapes[demand.shape].is_plain) {
            self.initialize(object);
        }
        object
    }

    /// Lets later statements use a new object. A global is on offer already.
    pub(crate) fn offer_object(&mut self, object: Known) {
        if object.value.as_const().is_none() {
            self.frame.pool.offer(object);
        }
    }

    /// At least what `demand` and its shape need.
    pub(super) fn object_align(&mut self, demand: &Pointer) -> Align {
        let natural = demand.align.max(self.shapes[demand.shape].align);
        if !self.sometimes(Feature::Alignments, 40) {
            return natural;
        }
        let other = Align::of_offset(self.dice.pick(&[16, 8, 32, 64, 1]));
        if self.shapes[demand.shape].is_plain {
            other.max(demand.align)
        } else {
            other.max(natural)
        }
    }

    /// A root for a new object. When none is left, the object counts as escaped from the start.
    fn new_root(&mut self, storage: Storage) -> Roots {
        let frame = &mut self.frame;
        let Some(root) = Roots::fresh(frame.stack | frame.heap) else {
            frame.escaped |= frame.stack;
            return Roots::OUTSIDE;
        };
        *(if storage == Storage::Stack { &mut frame.stack } else { &mut frame.heap }) |= root;
        root
    }

    /// An uninitialized stack object.
    pub(crate) fn alloca(&mut self, demand: Pointer) -> Known {
        let align = self.object_align(&demand);
        let shape = &self.shapes[demand.shape];
        let (ty, is_array, len) = (shape.ty, shape.content == Content::Array, shape.parts.len());
        let value = if self.sometimes(Feature::DynamicAllocas, 60) {
            let inst = match is_array && self.dice.chance(40) {
                true => {
                    let op = Op::Alloca { ty: self.cx[ty].members()[0], align };
                    Inst::new(op, TypeId::PTR, [self.at_least(len as u64)])
                }
                false => Inst::new(Op::Alloca { ty, align }, TypeId::PTR, []),
            };
            self.emit(inst).into()
        } else {
            self.budget -= 1;
            Builder::at_entry(&self.cx, &mut self.frame.body).alloca(ty, align)
        };
        let roots = self.new_root(Storage::Stack);
        let facts = Pointer {
            dirty: demand.dirty,
            life: Life::Frame,
            roots,
            ..Pointer::to(demand.shape, align)
        };
        Known { value, facts: facts.into() }
    }

    /// An `i64` that is `least`, or now and then a little more and not constant.
    fn at_least(&mut self, least: u64) -> Value {
        let exact = self.int(TypeId::I64, least).value;
        let more =
            self.dice.chance(15).then(|| self.computed(Facts::int(TypeId::I64, Bounds::up_to(7))));
        let Some(more) = more.flatten() else { return exact };
        let sum = Inst::new(Op::Binary(irvet_ir::BinOp::Add), TypeId::I64, [more.value, exact]);
        self.emit(sum).into()
    }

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
                    attrs.add(&g.cx, first, Attr::captures(irvet_ir::attr::Captures::NONE));
                }
                Allocator::Plain | Allocator::Zeroed => {}
            }
            attrs
        })
        .into()
    }

    /// Writes every slot of a new object, except that dirty numbers may stay uninitialized.
    pub(crate) fn initialize(&mut self, object: Known) {
        let Some(pointer) = object.facts.pointer() else { return };
        if !(pointer.dirty
            && self.shapes[pointer.shape].is_plain
            && self.sometimes(Feature::Undef, 50))
        {
            self.fill(object, Part { offset: 0, shape: pointer.shape });
        }
    }

    /// Writes every slot in `part` of the memory of `object`, without reading any memory.
    pub(crate) fn fill(&mut self, object: Known, part: Part) {
        let Some(pointer) = object.facts.pointer() else { return };
        debug_assert_eq!(pointer.mutability, Mutability::Writable);
        let shape = &self.shapes[part.shape];
        let (members, is_plain, is_dense) = (shape.parts.clone(), shape.is_plain, shape.is_dense);
        let at_once = is_plain && self.dice.chance(if members.len() > 2 { 90 } else { 35 });
        if members.is_empty() || at_once {
            let address = self.move_into(object, part, 0);
            if is_dense && self.sometimes(Feature::MemoryIntrinsics, 40) {
                self.set_bytes(address);
            } else {
                self.store_slot(address, false);
            }
            return;
        }
        for member in members {
            self.fill(object, Part { offset: part.offset + member.offset, ..member });
        }
    }
}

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
