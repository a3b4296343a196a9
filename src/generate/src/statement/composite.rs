//! Aggregates and vectors as values.

use irvet_ir::{CastOp, ConstKind, Inst, IntPred, Intrinsic, Op, Type, TypeId};

use crate::build::Generator;
use crate::model::{Bounds, Facts, Known};

impl Generator {
    pub(super) fn member_operation(&mut self) -> Option<()> {
        let is_composite = |ty: &Type| ty.is_aggregate() || ty.is_vector();
        let cx = self.cx.clone();
        match self.find(|facts, _| is_composite(&cx[facts.ty])) {
            Some(whole) if self.dice.chance(65) => self.extract_member(whole),
            found => {
                let ty = self.palette_type(is_composite)?;
                let whole = found.unwrap_or_else(|| self.operand(ty));
                let result = self.insert_member(whole, true);
                self.frame.pool.offer(result);
            }
        }
        Some(())
    }

    pub(super) fn extract_member(&mut self, whole: Known) {
        let (index, ty) = self.some_member(whole.facts.ty);
        let inst = match self.cx[whole.facts.ty] {
            Type::Vector { len, .. } => {
                let lane = self.supply(Facts::int(TypeId::I32, Bounds::up_to(u64::from(len) - 1)));
                Inst::new(Op::ExtractElement, ty, [whole.value, lane.value])
            }
            _ => Inst::new(Op::ExtractValue([index].into()), ty, [whole.value]),
        };
        self.define(inst, Facts::any(&self.cx, ty).suspect_if(whole.facts.suspect));
    }

    /// What is particular to vectors. Arithmetic on them is written like that on scalars.
    pub(super) fn vector_operation(&mut self) -> Option<()> {
        let ty = self.palette_type(Type::is_vector)?;
        let Type::Vector { element, len, .. } = self.cx[ty] else { return None };
        let (left, is_int) = (self.operand(ty), self.cx[element].is_int());
        let mut suspect = left.facts.suspect;
        let mut another = |g: &mut Self| {
            let operand = g.operand(ty);
            suspect |= operand.facts.suspect;
            operand.value
        };
        let inst = match self.dice.below(4) {
            0 if is_int => {
                use Intrinsic::*;
                let reduction = self
                    .dice
                    .pick(&[ReduceAdd, ReduceAnd, ReduceOr, ReduceXor, ReduceUMax, ReduceSMin]);
                let result = self.pure_intrinsic(reduction, &[ty], element, &[left]);
                self.frame.pool.offer(result);
                return Some(());
            }
            1 if is_int => {
                let (right, mask_type) = (another(self), self.cx.with_scalar_type(ty, TypeId::I1));
                let op = Op::ICmp(self.dice.pick(IntPred::ALL));
                let mask = self.emit(Inst::new(op, mask_type, [left.value, right]));
                Inst::new(Op::Select, ty, [mask.into(), another(self), right])
            }
            2 if is_int && self.module.layout.size_in_bits(ty) <= 64 => {
                let int = self.cx.int_type(self.module.layout.size_in_bits(ty) as u32);
                Inst::new(Op::Cast(CastOp::BitCast), int, [left.value])
            }
            _ => {
                let right = another(self);
                let lanes = (0..len)
                    .map(|_| self.cx.int(TypeId::I32, self.dice.below(2 * len as usize) as i64));
                let lanes = ConstKind::Aggregate(lanes.collect());
                let mask = self.cx.constant(self.cx.vector_type(TypeId::I32, len), lanes);
                Inst::new(Op::ShuffleVector, ty, [left.value, right, mask.into()])
            }
        };
        let facts = Facts::any(&self.cx, inst.ty).suspect_if(suspect);
        self.define(inst, facts);
        Some(())
    }
}
