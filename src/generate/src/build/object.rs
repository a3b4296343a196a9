//! New objects, filled so that the invariants of their slots hold.

use irvet_ir::{Align, BinOp, Builder, Inst, Op, TypeId, Value};

use super::Generator;
use crate::Feature;
use crate::model::{Bounds, Content, Facts, Known, Life, Mutability, Part, Pointer, Roots};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Storage {
    Stack,
    Heap,
    Global,
}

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
            Storage::Heap => {
                // Programs often put a new block away first, and use it only through that copy.
                let (block, is_zeroed) = self.allocate(demand);
                (self.perhaps_copy(block), is_zeroed)
            }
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
    pub(super) fn new_root(&mut self, storage: Storage) -> Roots {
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
        let (mut ty, mut is_array, len) =
            (shape.ty, shape.content == Content::Array, shape.parts.len());
        let size = shape.size as u64;
        // Some front ends give the stack only bytes, and more of them than are used.
        if self.sometimes(Feature::Punning, 25) {
            (ty, is_array) =
                (self.cx.array_type(TypeId::I8, size + self.dice.pick(&[0, 0, 8, 64])), false);
        }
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
    pub(super) fn at_least(&mut self, least: u64) -> Value {
        let exact = self.int(TypeId::I64, least).value;
        let more =
            self.dice.chance(15).then(|| self.computed(Facts::int(TypeId::I64, Bounds::up_to(7))));
        let Some(more) = more.flatten() else { return exact };
        let sum = Inst::new(Op::Binary(BinOp::Add), TypeId::I64, [more.value, exact]);
        self.emit(sum).into()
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
