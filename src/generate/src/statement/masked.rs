//! Accesses to some of an array's elements at once.

use irvet_ir::attr::ModRef;
use irvet_ir::{ConstKind, Dialect, Inst, Intrinsic, Op, TypeId};

use crate::build::Generator;
use crate::model::{Facts, Known};

impl Generator {
    pub(super) fn masked_access(&mut self) -> Option<()> {
        let (base, array) = self.some_array()?;
        let (element, len) = (self.element_of(array), self.shapes[array.shape].parts.len() as u32);
        let shape = &self.shapes[element.shape];
        let lane = shape.ty;
        if !shape.is_dense || !shape.parts.is_empty() || self.cx[lane].is_vector() {
            return None;
        }
        let ty = self.cx.vector_type(lane, len);
        let facts = Facts::any(&self.cx, ty).suspect_if(array.dirty);
        let mask = self.supply(Facts::any(&self.cx, self.cx.vector_type(TypeId::I1, len))).value;
        let data = self.supply(facts).value;

        let is_scattered = self.dice.chance(50);
        let (mut address, mut address_type) = (base.value, TypeId::PTR);
        if is_scattered {
            let indices =
                (0..len).map(|_| self.cx.int(TypeId::I64, self.dice.below(len as usize) as i64));
            let indices = ConstKind::Aggregate(indices.collect());
            let indices = self.cx.constant(self.cx.vector_type(TypeId::I64, len), indices);
            address_type = self.cx.vector_type(TypeId::PTR, len);
            address =
                self.emit(Inst::new(Op::Gep(lane), address_type, [address, indices.into()])).into();
            // A vector of pointers is no pointer argument of the intrinsic, so LLVM loses track.
            self.frame.note_escape(base);
            self.frame.effects.other = ModRef::all();
        }
        // The alignment was an argument before it became an attribute, whose absence means one.
        let align = (!self.since(Dialect::LLVM_22)).then(|| self.int(TypeId::I32, 1).value);
        let place = [address].into_iter().chain(align).chain([mask]);
        if array.is_writable() && self.dice.chance(50) {
            let intrinsic =
                if is_scattered { Intrinsic::MaskedScatter } else { Intrinsic::MaskedStore };
            self.frame.note_access(base, ModRef::WRITE);
            let args: Vec<_> = [data].into_iter().chain(place).collect();
            self.call_intrinsic(intrinsic, &[ty, address_type], TypeId::VOID, &args);
        } else {
            let intrinsic =
                if is_scattered { Intrinsic::MaskedGather } else { Intrinsic::MaskedLoad };
            self.frame.note_access(base, ModRef::READ);
            let args: Vec<_> = place.chain([data]).collect();
            let value = self.call_intrinsic(intrinsic, &[ty, address_type], ty, &args).into();
            self.frame.pool.offer(Known { value, facts });
        }
        Some(())
    }
}
