//! Intrinsics on floating-point values, one lane at a time.

use irvet_ir::attr::FpClasses;
use irvet_ir::{BinOp, FloatKind, Int, Intrinsic};
use rustc_apfloat::{Float, Round as Rounding};

use super::float::{
    FloatOp, classify, decode, encode, from_host, narrow, possible_classes, to_host, widen,
    with_chosen, with_format,
};
use crate::value::Lane;
use crate::{LaneType, Taint};

fn rounding(intrinsic: Intrinsic) -> Option<Rounding> {
    use Intrinsic::*;
    Some(match intrinsic {
        Floor => Rounding::TowardNegative,
        Ceil => Rounding::TowardPositive,
        Trunc => Rounding::TowardZero,
        Rint | NearbyInt | RoundEven | LRint | LlRint => Rounding::NearestTiesToEven,
        Round | LRound | LlRound => Rounding::NearestTiesToAway,
        _ => return None,
    })
}

/// The host's version of a function whose accuracy LangRef leaves open.
pub(super) fn approximation(intrinsic: Intrinsic) -> Option<fn(f64, f64) -> f64> {
    use Intrinsic::*;
    Some(match intrinsic {
        Sqrt => |x, _| x.sqrt(),
        Sin => |x, _| x.sin(),
        Cos => |x, _| x.cos(),
        Tan => |x, _| x.tan(),
        Asin => |x, _| x.asin(),
        Acos => |x, _| x.acos(),
        Atan => |x, _| x.atan(),
        Atan2 => f64::atan2,
        Sinh => |x, _| x.sinh(),
        Cosh => |x, _| x.cosh(),
        Tanh => |x, _| x.tanh(),
        Pow | PowI => f64::powf,
        Exp => |x, _| x.exp(),
        Exp2 => |x, _| x.exp2(),
        Exp10 => |x, _| 10f64.powf(x),
        Log => |x, _| x.ln(),
        Log2 => |x, _| x.log2(),
        Log10 => |x, _| x.log10(),
        _ => return None,
    })
}

impl FloatOp {
    /// In a source, `lane` with the bits of `mask` chosen.
    fn loosened(self, lane: Lane, mask: fn(u32) -> Int) -> Lane {
        if self.role.is_source() { self.pass(with_chosen(lane, mask)) } else { lane }
    }

    /// A result of type `result`, or `None` if the intrinsic is not one of these.
    pub(crate) fn intrinsic(
        self,
        intrinsic: Intrinsic,
        args: &[Lane],
        result: LaneType,
    ) -> Option<Lane> {
        use Intrinsic::*;
        let (kind, a, b) = (self.kind, args.first()?, args.get(1).unwrap_or(&args[0]));
        let sign = Int::signed_min(a.width());
        let exponent = || b.bits.to_i64().unwrap_or(0).clamp(-1 << 20, 1 << 20) as i32;
        // An integer operand passes on its taint, but is not subject to the flags.
        let with_taint_of = |lane: Lane, other: &Lane| match other.is_known() {
            true => lane,
            false => Lane::derived(lane.bits, lane.taint.join(other.taint)),
        };
        Some(match intrinsic {
            FAbs => self.pass(a.rearranged(|bits| bits.and(&sign.not()))),
            CopySign => {
                let b = self.pass(b.clone());
                let mix = |a: &Int, b: &Int| a.and(&sign.not()).or(&b.and(&sign));
                let taint = a.taint.join(b.taint);
                self.pass(Lane::partly_known(
                    mix(&a.bits, &b.bits),
                    mix(&a.unknown, &b.unknown),
                    taint,
                ))
            }
            IsFpClass => {
                let tested = FpClasses::from_bits_truncate(b.bits.to_u64()? as u16);
                let possible = possible_classes(kind, a);
                let is_decided =
                    !a.is_poison() && (tested.contains(possible) || !tested.intersects(possible));
                let bit = Int::new(1, tested.contains(classify(kind, &a.bits)).into());
                Lane::derived(bit, if is_decided { Taint::NONE } else { a.taint })
            }
            Canonicalize => self.finish(&[a], kind, narrow(kind, widen(kind, &a.bits))),
            MinNum | MaxNum | Minimum | Maximum | MinimumNum | MaximumNum => {
                self.extremum(intrinsic, a, b)
            }
            Fma => {
                let c = args.get(2)?;
                let bits = with_format!(kind, F => {
                    encode(decode::<F>(&a.bits).mul_add(decode(&b.bits), decode(&c.bits)).value)
                });
                self.finish(&[a, b, c], kind, bits)
            }
            FMulAdd => {
                let unfused =
                    self.binary(BinOp::FAdd, &self.binary(BinOp::FMul, a, b), args.get(2)?);
                let may_differ =
                    self.role.is_source() && self.intrinsic(Fma, args, result)? != unfused;
                if may_differ { self.loosened(unfused, Int::all_ones) } else { unfused }
            }
            Ldexp => {
                let bits = with_format!(kind, F => encode(decode::<F>(&a.bits).scalbn(exponent())));
                self.pass(with_taint_of(self.finish(&[a], kind, bits), b))
            }
            FpToSiSat | FpToUiSat if result.bits <= 128 => {
                let round = Rounding::TowardZero;
                let (bits, _) = self.round_to_int(a, result.bits, intrinsic == FpToSiSat, round);
                Lane::derived(bits, self.operand_taint(&[a]))
            }
            LRound | LlRound | LRint | LlRint if result.bits <= 128 => {
                let (bits, fits) = self.round_to_int(a, result.bits, true, rounding(intrinsic)?);
                let freedom =
                    if fits || !self.role.is_source() { Taint::NONE } else { Taint::CHOSEN };
                Lane::derived(bits, self.operand_taint(&[a]).join(freedom))
            }
            Floor | Ceil | Trunc | Rint | NearbyInt | RoundEven | Round => {
                let rounded = widen(kind, &a.bits).round_to_integral(rounding(intrinsic)?).value;
                self.finish(&[a], kind, narrow(kind, rounded))
            }
            _ => {
                let second =
                    if intrinsic == PowI { exponent().into() } else { to_host(kind, &b.bits) };
                let value = approximation(intrinsic)?(to_host(kind, &a.bits), second);
                let bits = from_host(kind, value);
                let lane = match intrinsic {
                    PowI => with_taint_of(self.finish(&[a], kind, bits), b),
                    _ => self.finish(&[a, b], kind, bits),
                };
                // A square root is correctly rounded, if the host has the precision for it.
                if intrinsic == Sqrt && kind.bits() <= 64 {
                    lane
                } else {
                    self.loosened(lane, Int::all_ones)
                }
            }
        })
    }

    fn extremum(self, intrinsic: Intrinsic, a: &Lane, b: &Lane) -> Lane {
        use Intrinsic::*;
        let (x, y) = (widen(self.kind, &a.bits), widen(self.kind, &b.bits));
        let value = match intrinsic {
            MinNum | MaxNum | MinimumNum | MaximumNum if x.is_nan() => y,
            MinNum | MaxNum | MinimumNum | MaximumNum if y.is_nan() => x,
            MinNum | Minimum | MinimumNum => x.minimum(y),
            _ => x.maximum(y),
        };
        let result = self.finish(&[a, b], self.kind, narrow(self.kind, value));
        // LangRef has changed its mind on whether these two order the zeros, and so has LLVM.
        let is_tie = x.is_zero() && y.is_zero() && x.is_negative() != y.is_negative();
        if is_tie && matches!(intrinsic, MinNum | MaxNum) {
            self.loosened(result, Int::signed_min)
        } else {
            result
        }
    }

    /// The two results of `frexp`, `modf` or `sincos`. An exponent has `width` bits.
    pub(crate) fn split(self, intrinsic: Intrinsic, a: &Lane, width: u32) -> [Lane; 2] {
        if intrinsic == Intrinsic::SinCos {
            let ty = LaneType::int(a.width());
            let part =
                |it| self.intrinsic(it, std::slice::from_ref(a), ty).expect("both are known");
            return [Intrinsic::Sin, Intrinsic::Cos].map(part);
        }
        let value = widen(self.kind, &a.bits);
        let finish = |value| self.finish(&[a], self.kind, narrow(self.kind, value));
        if intrinsic == Intrinsic::Modf {
            let whole = value.round_to_integral(Rounding::TowardZero).value;
            let rest = if value.is_infinite() { Float::ZERO } else { (value - whole).value };
            return [finish(rest.copy_sign(value)), finish(whole)];
        }
        let mut exponent = 0;
        let fraction = value.frexp(&mut exponent);
        let is_unspecified = !value.is_finite() && self.role.is_source();
        let taint =
            self.operand_taint(&[a]).join(if is_unspecified { Taint::CHOSEN } else { Taint::NONE });
        let exponent = if value.is_finite() { exponent } else { 0 };
        [finish(fraction), Lane::derived(Int::from_i64(width, exponent.into()), taint)]
    }
}
