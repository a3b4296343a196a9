//! `nofpclass`, a [`ValueFact`]. The state is the set of classes that the value may be in, and
//! joins to the union. Only operations that are exact under every rounding and denormal mode are
//! looked into.

use irvet_ir::attr::FpClasses;
use irvet_ir::{
    AttrSet, CastOp, ConstId, ConstKind, Flags, FloatKind, Inst, Int, Intrinsic, Op, Type,
};

use super::value_fact::{self, Meet, ValueFact};
use crate::program::{Place, Position, Program, Site};
use crate::solver::{Deduction, Lattice, Solver};

const POSITIVE: FpClasses =
    FpClasses::PZERO.union(FpClasses::PSUB).union(FpClasses::PNORM).union(FpClasses::PINF);

impl Lattice for FpClasses {
    fn best() -> Self {
        Self::empty()
    }

    fn join(self, other: Self) -> Self {
        self | other
    }

    fn is_worst(&self) -> bool {
        *self == Self::ALL
    }
}

impl Meet for FpClasses {
    const UNKNOWN: Self = Self::ALL;

    fn meet(self, other: Self) -> Self {
        self & other
    }
}

pub(crate) struct FpClass;

impl Deduction for FpClass {
    type Key = Position;
    type State = FpClasses;

    fn update(solver: &mut Solver, position: Position, _: FpClasses) -> FpClasses {
        let mut classes = value_fact::update::<Self>(solver, position);
        if let Place::Inst(site) = solver.program.place(position) {
            let flags = solver.program.inst(site).flags;
            if flags.contains(Flags::NSZ) && classes.intersects(FpClasses::ZERO) {
                classes |= FpClasses::ZERO;
            }
            for (flag, poisoned) in [(Flags::NNAN, FpClasses::NAN), (Flags::NINF, FpClasses::INF)] {
                classes.remove(if flags.contains(flag) { poisoned } else { FpClasses::empty() });
            }
        }
        classes
    }
}

impl ValueFact for FpClass {
    fn of_constant(program: &Program, id: ConstId) -> FpClasses {
        let (cx, constant) = (&program.module.cx, &program.module.cx[id]);
        match (&constant.kind, &cx[constant.ty]) {
            (ConstKind::Poison, _) => FpClasses::empty(),
            (ConstKind::Zero, _) => FpClasses::PZERO,
            (ConstKind::Float(bits), &Type::Float(format)) => {
                classify(bits, format).unwrap_or(FpClasses::ALL)
            }
            (ConstKind::Aggregate(_) | ConstKind::Splat(_), _) => {
                constant.children().iter().map(|&lane| Self::of_constant(program, lane)).collect()
            }
            _ => FpClasses::ALL,
        }
    }

    fn of_attrs(_: &Program, _: Position, attrs: &AttrSet) -> FpClasses {
        FpClasses::ALL - attrs.no_fp_class()
    }

    fn of_inst(solver: &mut Solver, site: Site, inst: &Inst) -> FpClasses {
        let (program, cx) = (solver.program, &solver.program.module.cx);
        let mut operand = |index| solver.get::<Self>(program.operand(site, index));
        let either_sign = |classes| classes | negated(classes);
        match (&inst.op, program.module.call_site(inst).and_then(|call| call.intrinsic())) {
            (Op::FNeg, _) => negated(operand(0)),
            (_, Some(Intrinsic::FAbs)) => either_sign(operand(1)) & (POSITIVE | FpClasses::NAN),
            (_, Some(Intrinsic::CopySign)) => either_sign(operand(1)),
            (&Op::Cast(op @ (CastOp::SiToFp | CastOp::UiToFp)), _) => {
                let bits = cx[cx.scalar_type(program.type_of(program.operand(site, 0)))].int_bits();
                let fits = match cx[cx.scalar_type(inst.ty)] {
                    Type::Float(format) => format
                        .exponent_bits()
                        .is_some_and(|exponent| bits < Some(1 << (exponent - 1))),
                    _ => false,
                };
                let magnitudes =
                    FpClasses::PNORM | if fits { FpClasses::empty() } else { FpClasses::PINF };
                FpClasses::PZERO
                    | if op == CastOp::SiToFp { either_sign(magnitudes) } else { magnitudes }
            }
            _ => FpClasses::ALL,
        }
    }
}

/// The classes of either sign lie mirrored in bits 2 to 9.
fn negated(classes: FpClasses) -> FpClasses {
    let signed = ((classes.bits() >> 2) as u8).reverse_bits();
    classes & FpClasses::NAN | FpClasses::from_bits_truncate(u16::from(signed) << 2)
}

fn classify(bits: &Int, format: FloatKind) -> Option<FpClasses> {
    let exponent_bits = format.exponent_bits()?;
    let fraction_bits = format.bits() - 1 - exponent_bits;
    let (exponent, fraction) =
        (bits.lshr(fraction_bits).zext(exponent_bits), bits.zext(fraction_bits));
    let class = match (exponent.is_zero(), exponent.is_all_ones(), fraction.is_zero()) {
        (true, _, true) => FpClasses::PZERO,
        (true, _, false) => FpClasses::PSUB,
        (_, true, true) => FpClasses::PINF,
        (_, true, false) => FpClasses::NAN,
        _ => FpClasses::PNORM,
    };
    Some(if bits.is_negative() { negated(class) } else { class })
}
