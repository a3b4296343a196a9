//! Floating-point operations.

use irvet_ir::attr::FpClasses;
use irvet_ir::{BinOp, CastOp, Flags, FloatPred, Inst, Intrinsic, Op, TypeId};
use smallvec::SmallVec;

use crate::Feature;
use crate::build::Generator;
use crate::model::{Facts, Kind, Known};

const NEGATIVE: FpClasses =
    FpClasses::NINF.union(FpClasses::NNORM).union(FpClasses::NSUB).union(FpClasses::NZERO);

impl Generator {
    /// A floating-point number or a vector of them.
    fn float_operand(&mut self) -> Option<Known> {
        let cx = self.cx.clone();
        self.find(|facts, _| cx[cx.scalar_type(facts.ty)].is_float()).or_else(|| {
            let ty = self.palette_type(|ty| ty.is_float())?;
            Some(self.operand(ty))
        })
    }

    /// Mostly the flags that make poison. The others leave the result open, so that no run can
    /// judge what depends on it.
    fn fast_math_flags(&mut self) -> Flags {
        if !self.sometimes(Feature::FastMath, 50) {
            return Flags::empty();
        }
        self.dice.subset(Flags::NNAN | Flags::NINF, 60) | self.dice.subset(Flags::FAST, 6)
    }

    fn define_float_op(&mut self, op: Op, ty: TypeId, operands: &[Known]) {
        let flags = self.fast_math_flags();
        let suspect = !flags.is_empty() || operands.iter().any(|operand| operand.facts.suspect);
        let inst = Inst::new(op, ty, operands.iter().map(|operand| operand.value));
        self.define(inst.with_flags(flags), Facts::any(&self.cx, ty).suspect_if(suspect));
    }

    pub(super) fn float_arithmetic(&mut self) -> Option<()> {
        use BinOp::*;
        let left = self.float_operand()?;
        let ty = left.facts.ty;
        if self.dice.chance(15) {
            self.define_float_op(Op::FNeg, ty, &[left]);
        } else {
            let op = self.dice.weighted(&[(3, FAdd), (2, FSub), (3, FMul), (2, FDiv), (1, FRem)]);
            let right = self.operand(ty);
            self.define_float_op(Op::Binary(op), ty, &[left, right]);
        }
        Some(())
    }

    pub(super) fn float_comparison(&mut self) -> Option<()> {
        let left = self.float_operand()?;
        let right = self.operand(left.facts.ty);
        let op = Op::FCmp(self.dice.pick(FloatPred::ALL));
        self.define_float_op(
            op,
            self.cx.with_scalar_type(left.facts.ty, TypeId::I1),
            &[left, right],
        );
        Some(())
    }

    pub(super) fn float_cast(&mut self) -> Option<()> {
        let (float, int) = (self.palette_type(|ty| ty.is_float())?, self.int_type());
        let bits = self.module.layout.size_in_bits(float) as u32;
        let other = if float == TypeId::DOUBLE { TypeId::FLOAT } else { TypeId::DOUBLE };
        let (there, back) = match float == TypeId::DOUBLE {
            true => (CastOp::FpTrunc, CastOp::FpExt),
            false => (CastOp::FpExt, CastOp::FpTrunc),
        };
        let (op, from, to) = self.dice.pick(&[
            (CastOp::UiToFp, int, float),
            (CastOp::SiToFp, int, float),
            (CastOp::FpToSi, float, int),
            (CastOp::FpToUi, float, int),
            (CastOp::BitCast, self.cx.int_type(bits), float),
            (CastOp::BitCast, float, self.cx.int_type(bits)),
            (there, float, other),
            (back, other, float),
        ]);
        let source = self.computed(Facts::any(&self.cx, from).suspect_if(true))?;
        // A number out of range gives poison, and the bits of a computed NaN are not fixed.
        let mut facts =
            Facts::any(&self.cx, to).suspect_if(source.facts.suspect || self.cx[to].is_int());
        match op {
            CastOp::UiToFp => {
                facts.kind = Kind::Float(FpClasses::PZERO | FpClasses::PNORM | FpClasses::PINF)
            }
            CastOp::SiToFp => {
                facts.kind = Kind::Float(FpClasses::PZERO | FpClasses::NORM | FpClasses::INF)
            }
            _ => {}
        }
        self.define(Inst::new(Op::Cast(op), to, [source.value]), facts);
        Some(())
    }

    pub(super) fn float_intrinsic(&mut self) -> Option<()> {
        use Intrinsic::*;
        let first = self.float_operand()?;
        let ty = first.facts.ty;
        let (intrinsic, arity) = self.dice.pick(&[
            (FAbs, 1),
            (FAbs, 1),
            (Sqrt, 1),
            (Floor, 1),
            (Ceil, 1),
            (Trunc, 1),
            (Round, 1),
            (RoundEven, 1),
            (Canonicalize, 1),
            (CopySign, 2),
            (MinNum, 2),
            (MaxNum, 2),
            (Minimum, 2),
            (Maximum, 2),
            (Fma, 3),
            (IsFpClass, 1),
            (FpToSiSat, 1),
            (FpToUiSat, 1),
        ]);
        let mut args = SmallVec::<[Known; 3]>::from_slice(&[first]);
        args.extend((1..arity).map(|_| self.operand(ty)));
        let mut result = match intrinsic {
            IsFpClass => {
                let classes = self.dice.subset(FpClasses::ALL - FpClasses::SNAN, 40);
                args.push(self.int(TypeId::I32, classes.bits().into()));
                self.pure_intrinsic(
                    intrinsic,
                    &[ty],
                    self.cx.with_scalar_type(ty, TypeId::I1),
                    &args,
                )
            }
            FpToSiSat | FpToUiSat => {
                let lane = self.int_type();
                let int = self.cx.with_scalar_type(ty, lane);
                self.pure_intrinsic(intrinsic, &[int, ty], int, &args)
            }
            _ => self.pure_intrinsic(intrinsic, &[ty], ty, &args),
        };
        if let (FAbs, Kind::Float(classes)) = (intrinsic, &mut result.facts.kind) {
            *classes -= NEGATIVE;
        }
        self.frame.pool.offer(result);
        Some(())
    }
}
