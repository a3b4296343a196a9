//! Pointer arithmetic, comparisons and casts.

use irvet_ir::attr::CaptureParts;
use irvet_ir::{BinOp, CastOp, Dialect, Flags, Inst, IntPred, Intrinsic, Op, TypeId, Value};

use crate::Feature;
use crate::build::Generator;
use crate::model::{Bounds, Content, Facts, Kind, Known, Pointer};

impl Generator {
    pub(super) fn offset(&mut self) -> Option<()> {
        let (base, pointer) = self.find_pointer(|_, _| true)?;
        let offset = self.some_offset(pointer.shape);
        let mut moved = self.move_to(base, offset);
        let inst = moved.value.as_inst().filter(|_| moved.value != base.value);
        if let Some(inst) = inst.filter(|_| !self.shapes.in_bounds(&pointer, offset)) {
            let flags = self.risky_flags(Flags::INBOUNDS | Flags::NUW);
            self.frame.body[inst].flags |= flags;
            moved.facts.suspect = !flags.is_empty();
        }
        (moved.value != base.value).then(|| self.frame.pool.offer(moved))
    }

    /// A pointer to the start of an array at hand, which knows only that array.
    pub(super) fn some_array(&mut self) -> Option<(Known, Pointer)> {
        let (base, pointer) =
            self.find_pointer(|pointer, shapes| shapes.first_array(pointer.shape).is_some())?;
        let array = self.move_into(base, self.shapes.first_array(pointer.shape)?, 0);
        Some((array, array.facts.pointer()?))
    }

    /// What is known of a pointer to any element of `array`.
    pub(super) fn element_of(&self, array: Pointer) -> Pointer {
        debug_assert_eq!(self.shapes[array.shape].content, Content::Array);
        let shape = self.shapes[array.shape].parts[0].shape;
        Pointer { shape, align: array.align_at(self.shapes[shape].size), ..array }
    }

    pub(super) fn index(&mut self) -> Option<()> {
        let (base, array) = self.some_array()?;
        let (element, last) =
            (self.element_of(array), self.shapes[array.shape].parts.len() as u64 - 1);
        let ty = self.int_type();
        let ty = if self.cx[ty].int_bits() < Some(8) { TypeId::I64 } else { ty };
        let index = self.computed(Facts::int(ty, Bounds::up_to(last)))?.value;
        let inst = match self.dice.chance(50) {
            true => Inst::new(
                Op::Gep(self.shapes[array.shape].ty),
                TypeId::PTR,
                [base.value, self.int(ty, 0).value, index],
            ),
            false => {
                Inst::new(Op::Gep(self.shapes[element.shape].ty), TypeId::PTR, [base.value, index])
            }
        };
        let flags =
            self.dice.pick(&[Flags::INBOUNDS, Flags::empty(), Flags::INBOUNDS | Flags::NUW]);
        self.define(inst.with_flags(flags), element.into());
        Some(())
    }

    /// Two pointers that may be equal.
    pub(super) fn comparable_pointers(&mut self) -> Option<(Known, Known)> {
        let left = self.find(|facts, _| facts.ty == TypeId::PTR && !facts.suspect)?;
        let right = match left.facts.kind {
            Kind::Code(_) => self.supply(Facts::CODE),
            _ if self.dice.chance(70) => {
                let demand = self.loosen(left.facts);
                self.supply_other(Facts { suspect: false, ..demand }, left.value)
            }
            _ => self.find(|facts, _| facts.pointer().is_some() && !facts.suspect)?,
        };
        self.frame.note_capture(left, CaptureParts::ADDRESS);
        self.frame.note_capture(right, CaptureParts::ADDRESS);
        (left.value != right.value).then_some((left, right))
    }

    pub(super) fn compare_with_null(&mut self, predicate: IntPred, pointer: Known) -> Known {
        // After an offset, the comparison tells more than whether the parameter is null.
        let is_whole = matches!(pointer.value, Value::Param(_));
        let parts = if is_whole { CaptureParts::ADDRESS_IS_NULL } else { CaptureParts::ADDRESS };
        self.frame.note_capture(pointer, parts);
        self.compare(
            predicate,
            pointer,
            Known { value: self.cx.zero(TypeId::PTR).into(), ..pointer },
        )
    }

    pub(super) fn pointer_comparison(&mut self) -> Option<()> {
        let equality = self.dice.pick(&[IntPred::Eq, IntPred::Ne]);
        let result = if self.dice.chance(30) {
            let pointer = self.find(|facts, _| facts.ty == TypeId::PTR)?;
            self.compare_with_null(equality, pointer)
        } else {
            let (left, right) = self.comparable_pointers()?;
            let is_ordered = self.dice.chance(15);
            let predicate = if is_ordered { self.dice.pick(IntPred::ALL) } else { equality };
            let result = self.compare(predicate, left, right);
            Known { facts: result.facts.suspect_if(is_ordered), ..result }
        };
        self.frame.pool.offer(result);
        Some(())
    }

    /// The address of `pointer` as an `i64`.
    fn address_of(&mut self, pointer: Known) -> Value {
        let keeps_provenance = self.since(Dialect::LLVM_22) && self.dice.chance(30);
        let (op, parts) = match keeps_provenance {
            true => (CastOp::PtrToAddr, CaptureParts::ADDRESS),
            false => (CastOp::PtrToInt, CaptureParts::all()),
        };
        self.frame.note_capture(pointer, parts);
        self.emit(Inst::new(Op::Cast(op), TypeId::I64, [pointer.value])).into()
    }

    /// What can be computed from an address: itself, its low bits, a distance, an aligned pointer.
    pub(super) fn address_arithmetic(&mut self) -> Option<()> {
        let (known, pointer) = self.find_pointer(|_, _| true)?;
        let any = Facts::any(&self.cx, TypeId::I64);
        let low_bits = pointer.align.bytes() - 1;
        let binary = |op, left, right| Inst::new(Op::Binary(op), TypeId::I64, [left, right]);
        match self.dice.below(4) {
            0 => {
                let (address, mask) =
                    (self.address_of(known), self.int(TypeId::I64, low_bits).value);
                self.define(
                    binary(BinOp::And, address, mask),
                    Facts::int(TypeId::I64, Bounds::up_to(low_bits)),
                );
            }
            1 => {
                let offset = self.some_offset(pointer.shape);
                let other = self.move_to(known, offset);
                let distance = binary(BinOp::Sub, self.address_of(other), self.address_of(known));
                self.define(distance, any);
            }
            2 if self.has(Feature::Offsets) => {
                let mask = self.int(TypeId::I64, !low_bits).value;
                let call = self.call_intrinsic(
                    Intrinsic::PtrMask,
                    &[TypeId::PTR, TypeId::I64],
                    TypeId::PTR,
                    &[known.value, mask],
                );
                let facts = Pointer { offset: pointer.offset & !low_bits as i64, ..pointer }.into();
                self.frame.pool.offer(Known { value: call.into(), facts });
            }
            _ => {
                let value = self.address_of(known);
                self.frame.pool.offer(Known { value, facts: any.suspect_if(true) });
            }
        }
        Some(())
    }
}
