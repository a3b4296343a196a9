//! `cmpxchg` and `atomicrmw`.

use irvet_ir::{Access, Atomicity, BinOp, Flags, Int, IntPred, Intrinsic, Ordering, RmwOp};

use super::Typed;
use super::compute::{Lanes, cells_of};
use super::transfer::Transfer;
use crate::semantics::{int, int_intrinsic};
use crate::value::Lane;
use crate::{Cell, Cells, FaultKind, LaneType, Location, Machine, Stop};

impl Machine<'_> {
    pub(crate) fn compare_exchange(
        &mut self,
        at: Location,
        access: Access,
        failure: Ordering,
        pointer: &Typed,
        [expected, new]: [&Typed; 2],
    ) -> Result<Cells, Stop> {
        let on_failure =
            access.atomic.map(|atomicity| Atomicity { ordering: failure, ..atomicity });
        let cells = self.load_as(at, Access { atomic: on_failure, ..access }, pointer, new.ty)?;
        let mut old = Typed { ty: new.ty, cells };
        let mut is_equal = self.compare(IntPred::Eq, Flags::empty(), &old, expected)?[0];
        let is_weak = at.inst(self.module).flags.contains(Flags::WEAK);
        if self.role.is_source() {
            is_equal = self.require_known(is_equal, FaultKind::IllDefinedOperand)?;
        }
        if is_equal.bits != 0 && is_weak && self.fails_spuriously() {
            is_equal.bits = 0;
        }
        if is_equal.bits != 0 {
            self.store_inst(at, access, new, pointer)?;
        } else if self.role.is_source() {
            // LLVM counts a failed exchange as a write, and as ordered as a successful one.
            let (logged, size) = (self.volatile_log.len(), self.program.shape(new.ty)?.size);
            if let Some(place) =
                self.access_inst(at, access, pointer, size, Transfer::NominalStore)?
            {
                self.check_invariance(&place, |_| Cell::POISON)?;
            }
            self.volatile_log.truncate(logged);
        }
        old.cells.push(is_equal);
        Ok(old.cells)
    }

    /// LangRef, "'cmpxchg' Instruction": a `weak` exchange may fail although the values are equal.
    /// At most one in a run does, so that a loop around it ends.
    fn fails_spuriously(&mut self) -> bool {
        if self.has_failed_spuriously {
            return false;
        }
        let is_picked = self.choices.pick >> 63 == 1;
        self.has_failed_spuriously =
            if self.role.is_source() { self.decide(is_picked) } else { is_picked };
        self.has_failed_spuriously
    }

    pub(crate) fn modify(
        &mut self,
        at: Location,
        op: RmwOp,
        access: Access,
        pointer: &Typed,
        value: &Typed,
    ) -> Result<Cells, Stop> {
        let old = Typed { ty: value.ty, cells: self.load_as(at, access, pointer, value.ty)? };
        let cells = match op {
            RmwOp::Xchg => value.cells.clone(),
            _ => {
                let (ty, a, b) =
                    (self.program.lane_type(value.ty)?, self.lanes(&old)?, self.lanes(value)?);
                let lanes = a.into_iter().zip(b).map(|(a, b)| self.modified(op, ty, a, b));
                cells_of(lanes.collect::<Result<Lanes, _>>()?)
            }
        };
        self.store_inst(at, access, &Typed { ty: value.ty, cells }, pointer)?;
        Ok(old.cells)
    }

    fn modified(&self, op: RmwOp, ty: LaneType, a: Lane, b: Lane) -> Result<Lane, Stop> {
        let binary = |op| int::binary(self.role, op, Flags::empty(), &a, &b);
        let (x, y, one) = (&a.bits, &b.bits, Int::new(ty.bits, 1));
        let derived = |bits| Ok(Lane::derived(bits, a.taint.join(b.taint)));
        let intrinsic = match op {
            RmwOp::Xchg => return Ok(b),
            RmwOp::Add => return binary(BinOp::Add),
            RmwOp::Sub => return binary(BinOp::Sub),
            RmwOp::And => return binary(BinOp::And),
            RmwOp::Or => return binary(BinOp::Or),
            RmwOp::Xor => return binary(BinOp::Xor),
            RmwOp::Nand => {
                return binary(BinOp::And).map(|lane| Lane { bits: lane.bits.not(), ..lane });
            }
            RmwOp::UincWrap if x.cmp_unsigned(y).is_ge() => return derived(Int::zero(ty.bits)),
            RmwOp::UincWrap => return derived(x.add(&one)),
            RmwOp::UdecWrap if x.is_zero() || x.cmp_unsigned(y).is_gt() => {
                return derived(y.clone());
            }
            RmwOp::UdecWrap => return derived(x.sub(&one)),
            RmwOp::UsubCond => {
                return derived(if x.cmp_unsigned(y).is_ge() { x.sub(y) } else { x.clone() });
            }
            RmwOp::Fadd => {
                return Ok(self.float_op(ty, Flags::empty())?.binary(BinOp::FAdd, &a, &b));
            }
            RmwOp::Fsub => {
                return Ok(self.float_op(ty, Flags::empty())?.binary(BinOp::FSub, &a, &b));
            }
            RmwOp::Max => Intrinsic::SMax,
            RmwOp::Min => Intrinsic::SMin,
            RmwOp::Umax => Intrinsic::UMax,
            RmwOp::Umin => Intrinsic::UMin,
            RmwOp::UsubSat => Intrinsic::USubSat,
            RmwOp::Fmax => Intrinsic::MaxNum,
            RmwOp::Fmin => Intrinsic::MinNum,
            RmwOp::Fmaximum => Intrinsic::Maximum,
            RmwOp::Fminimum => Intrinsic::Minimum,
        };
        let result = match op.is_float() {
            true => self.float_op(ty, Flags::empty())?.intrinsic(intrinsic, &[a, b], ty),
            false => int_intrinsic::evaluate(self.role, intrinsic, &[a, b], ty.bits),
        };
        Ok(result.expect("each operation has its intrinsic"))
    }
}
