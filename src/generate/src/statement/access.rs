//! Loads, stores, atomic updates and the memory intrinsics.

use irvet_ir::attr::{CaptureParts, ModRef};
use irvet_ir::{
    Access, Align, Atomicity, Attr, AttrPosition, Dialect, Flags, Inst, InstId, Intrinsic, MdKind,
    Op, Ordering, RmwOp, TypeId,
};

use crate::Feature;
use crate::build::Generator;
use crate::model::{Bounds, Content, Facts, Hazards, Known, Life, Mutability, Part, Pointer};

impl Generator {
    /// The address of a slot in memory at hand, which knows only that slot.
    fn some_slot(&mut self, for_writing: bool) -> Option<(Known, Pointer)> {
        let (base, pointer) =
            self.find_pointer(|pointer, _| !for_writing || pointer.is_writable())?;
        let mut part = self.part_of(pointer.shape, 100);
        if self.shapes[pointer.shape].is_dense && self.sometimes(Feature::Punning, 40) {
            let ty =
                self.dice.pick(&[TypeId::I8, TypeId::I8, TypeId::I16, TypeId::I32, TypeId::I64]);
            let shape = self.shape_of(ty);
            let align = self.dice.pick(&[self.shapes[shape].align.min(pointer.align), Align::ONE]);
            let starts = self.shapes.placements(&pointer, &Pointer::to(shape, align), true);
            part = self.dice.try_pick(&starts).map_or(part, |offset| Part { offset, shape });
        } else if self.shapes[pointer.shape].is_plain && self.sometimes(Feature::Aggregates, 30) {
            part = self.part_of(pointer.shape, 20);
        } else if pointer.offset != 0 && self.dice.chance(50) {
            // The slot that it already points to, if there is one.
            self.shapes.any_part(Part { offset: 0, shape: pointer.shape }, &mut |inner| {
                let is_there =
                    inner.offset == pointer.offset && self.shapes[inner.shape].parts.is_empty();
                part = if is_there { inner } else { part };
                is_there
            });
        }
        let address = self.move_into(base, part, 0);
        Some((address, address.facts.pointer()?))
    }

    fn access_align(&mut self, slot: &Pointer) -> Align {
        match self.sometimes(Feature::Alignments, 60) {
            true => self.dice.pick(&[slot.align, slot.align, Align::ONE]),
            false => slot.align.min(self.shapes[slot.shape].align),
        }
    }

    fn may_be_atomic(&self, slot: &Pointer) -> bool {
        let shape = &self.shapes[slot.shape];
        (shape.is_dense || !shape.is_plain)
            && shape.parts.is_empty()
            && !self.cx[shape.ty].is_vector()
            && shape.size <= 8
            && slot.align >= shape.align
    }

    fn atomicity(&mut self, orderings: &[Ordering]) -> Atomicity {
        let ordering = self.dice.pick(orderings);
        if !matches!(ordering, Ordering::Unordered | Ordering::Monotonic) {
            // Another thread's accesses become visible, which LLVM counts as this one's own.
            self.frame.note_hazards(Hazards::SYNCHRONIZES);
            self.frame.effects.other = ModRef::all();
        }
        let scope = self.dice.chance(15).then(|| self.cx.symbol("singlethread"));
        Atomicity { ordering, scope }
    }

    fn atomic_access(&mut self, slot: &Pointer, orderings: &[Ordering]) -> Access {
        let align = self.access_align(slot).max(self.shapes[slot.shape].align);
        Access { align, atomic: Some(self.atomicity(orderings)) }
    }

    /// Whether an access through `address` is to be volatile.
    fn volatility(&mut self, address: Known) -> bool {
        let is_volatile = self.sometimes(Feature::Volatile, 30);
        if is_volatile {
            self.frame.note_hazards(Hazards::SYNCHRONIZES | Hazards::DIVERGES);
            self.frame.effects.inaccessible = ModRef::all();
            self.frame.note_access(address, ModRef::all());
            self.frame.note_capture(address, CaptureParts::ADDRESS);
        }
        is_volatile
    }

    /// How to access a slot: plainly, or if the features allow, volatile or with one of `orderings`.
    fn manner(
        &mut self,
        address: Known,
        slot: &Pointer,
        orderings: &[Ordering],
    ) -> (Access, Flags) {
        let mut access = Access::plain(self.access_align(slot));
        if self.may_be_atomic(slot) && self.sometimes(Feature::Atomics, 35) {
            access = self.atomic_access(slot, orderings);
            self.frame.note_access(address, ModRef::all());
        }
        (access, if self.volatility(address) { Flags::VOLATILE } else { Flags::empty() })
    }

    pub(crate) fn load(&mut self) -> Option<()> {
        let (address, _) = self.some_slot(false)?;
        let loaded = self.load_slot(address)?;
        self.frame.pool.offer(loaded);
        Some(())
    }

    pub(super) fn load_slot(&mut self, address: Known) -> Option<Known> {
        use Ordering::*;
        let slot = address.facts.pointer()?;
        let facts = self.slot_facts(slot.shape, &slot);
        let (access, flags) = self.manner(address, &slot, &[Unordered, Monotonic, Acquire, SeqCst]);
        self.frame.note_access(address, ModRef::READ);
        let load =
            self.emit(Inst::new(Op::Load(access), facts.ty, [address.value]).with_flags(flags));
        if slot.mutability == Mutability::Constant && self.sometimes(Feature::Metadata, 40) {
            self.attach(load, MdKind::InvariantLoad, []);
        }
        Some(Known { value: load.into(), facts: self.annotate_load(load, facts) })
    }

    pub(crate) fn store(&mut self) -> Option<()> {
        let (address, _) = self.some_slot(true)?;
        self.store_slot(address, true).map(drop)
    }

    /// A value to be kept in `slot`.
    fn value_for(&mut self, slot: &Pointer) -> Known {
        // Only this function's own stack is sure to die no later than its other objects.
        let dies_with_frame = slot.life == Life::Frame && slot.roots.is_within(self.frame.stack);
        let life = if dies_with_frame || self.sometimes(Feature::Dangling, 50) {
            Life::Frame
        } else {
            Life::Static
        };
        let demand = self.slot_facts(slot.shape, &Pointer { life, ..*slot });
        let value = match demand.pointer() {
            // A new object might need a pointer to another in its turn, without end.
            Some(link) if !self.shapes[link.shape].is_plain => self
                .pointer_at_hand(link, false, |_| true)
                .unwrap_or_else(|| self.new_object(link, crate::build::Storage::Global)),
            _ => self.supply(demand),
        };
        self.frame.note_escape(value);
        value
    }

    /// Stores to the whole of the slot at `address`. The first write to memory must be plain.
    pub(crate) fn store_slot(&mut self, address: Known, may_be_special: bool) -> Option<InstId> {
        use Ordering::*;
        let slot = address.facts.pointer()?;
        let value = self.value_for(&slot);
        let (access, flags) = match may_be_special {
            true => self.manner(address, &slot, &[Unordered, Monotonic, Release, SeqCst]),
            false => (Access::plain(self.access_align(&slot)), Flags::empty()),
        };
        self.frame.note_access(address, ModRef::WRITE);
        let store = Inst::new(Op::Store(access), TypeId::VOID, [value.value, address.value]);
        Some(self.emit(store.with_flags(flags)))
    }

    pub(super) fn atomic_update(&mut self) -> Option<()> {
        use Ordering::*;
        use RmwOp::*;
        let (address, slot) = self.some_slot(true)?;
        if !self.may_be_atomic(&slot) || slot.dirty {
            return None;
        }
        let (old, value) = (self.slot_facts(slot.shape, &slot), self.value_for(&slot));
        let access =
            self.atomic_access(&slot, &[Monotonic, Monotonic, Acquire, Release, AcqRel, SeqCst]);
        let flags = if self.volatility(address) { Flags::VOLATILE } else { Flags::empty() };
        self.frame.note_access(address, ModRef::all());
        let is_float = self.cx[old.ty].is_float();
        if !is_float && self.dice.chance(35) {
            let expected = self.value_for(&slot);
            let flags = if self.dice.chance(15) { flags | Flags::WEAK } else { flags };
            let op = Op::CmpXchg { access, failure: Monotonic };
            let ty = self.cx.struct_type(&[old.ty, TypeId::I1], false);
            let pair = self.emit(
                Inst::new(op, ty, [address.value, expected.value, value.value]).with_flags(flags),
            );
            let (index, facts) = self.dice.pick(&[(0, old), (1, Facts::BOOL)]);
            self.define(
                Inst::new(Op::ExtractValue([index].into()), facts.ty, [pair.into()]),
                facts,
            );
            return Some(());
        }
        let op = match old.ty {
            TypeId::PTR => Xchg,
            _ if is_float => self.dice.pick(&[Xchg, Fadd, Fsub]),
            _ if self.since(Dialect::LLVM_20) && self.dice.chance(10) => {
                self.dice.pick(&[UsubCond, UsubSat])
            }
            _ => self.dice.pick(&[
                Xchg, Add, Sub, And, Nand, Or, Xor, Max, Min, Umax, Umin, UincWrap, UdecWrap,
            ]),
        };
        self.define(
            Inst::new(Op::AtomicRmw(op, access), old.ty, [address.value, value.value])
                .with_flags(flags),
            old,
        );
        Some(())
    }

    pub(super) fn fence(&mut self) -> Option<()> {
        use Ordering::*;
        let atomicity = self.atomicity(&[SeqCst, Acquire, Release, AcqRel]);
        self.emit(Inst::new(Op::Fence(atomicity), TypeId::VOID, []));
        Some(())
    }

    /// `memset` over the whole of the dense memory at `address`.
    pub(crate) fn set_bytes(&mut self, address: Known) {
        let Some(target) = address.facts.pointer() else { return };
        let len = self.int(TypeId::I64, self.shapes[target.shape].size as u64);
        self.memset(address, len, false);
    }

    fn memset(&mut self, address: Known, len: Known, is_volatile: bool) {
        let byte = self.supply(Facts::any(&self.cx, TypeId::I8));
        let args =
            [address, byte, len, self.int(TypeId::I1, is_volatile.into())].map(|arg| arg.value);
        self.frame.note_access(address, ModRef::WRITE);
        let call = self.call_intrinsic(
            Intrinsic::MemSet,
            &[TypeId::PTR, TypeId::I64],
            TypeId::VOID,
            &args,
        );
        self.claim_alignments(call, &[address]);
    }

    fn claim_alignments(&mut self, call: InstId, pointers: &[Known]) {
        for (index, pointer) in (0..).zip(pointers.iter().filter_map(|known| known.facts.pointer()))
        {
            if let Some(call) = self.frame.body[call].op.call_mut().filter(|_| self.dice.chance(50))
            {
                call.attrs.add(
                    &self.cx,
                    AttrPosition::Param(index),
                    Attr::align(pointer.own_align()),
                );
            }
        }
    }

    pub(super) fn bulk_access(&mut self) -> Option<()> {
        let (base, pointer) = self.find_pointer(|pointer, _| pointer.is_writable())?;
        let part = self.part_of(pointer.shape, 25);
        let target = self.move_into(base, part, 0);
        let shape = &self.shapes[part.shape];
        let (size, is_plain, is_dense) = (shape.size as u64, shape.is_plain, shape.is_dense);
        let is_scalar_pointer = matches!(shape.content, Content::Link | Content::Code);
        let len = match is_dense && !is_scalar_pointer && self.dice.chance(35) {
            true => self.supply(Facts::int(TypeId::I64, Bounds::up_to(size))),
            false => self.int(TypeId::I64, size),
        };
        let is_volatile = self.volatility(target);
        if is_dense && self.dice.chance(35) {
            self.memset(target, len, is_volatile);
            return Some(());
        }
        let source = self.supply(Facts::from(Pointer {
            mutability: Mutability::ReadOnly,
            dirty: pointer.dirty,
            life: if is_plain { Life::Scope } else { Life::Static },
            ..Pointer::to(part.shape, Align::ONE)
        }));
        self.frame.note_access(target, ModRef::WRITE);
        self.frame.note_access(source, if is_volatile { ModRef::all() } else { ModRef::READ });
        if is_volatile {
            self.frame.note_capture(source, CaptureParts::ADDRESS);
        }
        // Two whole slots of one shape are equal or apart, unless punning has shifted one.
        let may_overlap = self.has(Feature::Punning) || self.dice.chance(25);
        let intrinsic = if may_overlap { Intrinsic::MemMove } else { Intrinsic::MemCpy };
        let args =
            [target, source, len, self.int(TypeId::I1, is_volatile.into())].map(|arg| arg.value);
        let call = self.call_intrinsic(
            intrinsic,
            &[TypeId::PTR, TypeId::PTR, TypeId::I64],
            TypeId::VOID,
            &args,
        );
        self.claim_alignments(call, &[target, source]);
        Some(())
    }
}
