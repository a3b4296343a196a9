//! Floating-point instructions in every IEEE format, with fast-math flags and the NaN rules.

use irvet_ir::attr::FpClasses;
use irvet_ir::{BinOp, CastOp, Flags, FloatKind, FloatPred, Int};
use rustc_apfloat::ieee::Quad;
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use super::word::float_holds;
use crate::value::Lane;
use crate::{Role, Taint};

/// Evaluates `$body` with `$format` naming the software type of the format `$kind`.
macro_rules! with_format {
    ($kind:expr, $format:ident => $body:expr) => {{
        use rustc_apfloat::ieee;
        match $kind {
            FloatKind::Half => {
                type $format = ieee::Half;
                $body
            }
            FloatKind::BFloat => {
                type $format = ieee::BFloat;
                $body
            }
            FloatKind::Float => {
                type $format = ieee::Single;
                $body
            }
            FloatKind::Double => {
                type $format = ieee::Double;
                $body
            }
            FloatKind::X86Fp80 => {
                type $format = ieee::X87DoubleExtended;
                $body
            }
            // Operations on `ppc_fp128` are refused before they get here.
            FloatKind::Fp128 | FloatKind::PpcFp128 => {
                type $format = ieee::Quad;
                $body
            }
        }
    }};
}
pub(crate) use with_format;

pub(crate) fn decode<F: Float>(bits: &Int) -> F {
    F::from_bits(bits.to_u128().unwrap_or_default())
}

pub(crate) fn encode<F: Float>(value: F) -> Int {
    Int::from_u128(F::BITS as u32, value.to_bits())
}

/// The same number as a `fp128`, which holds every other format exactly.
pub(crate) fn widen(kind: FloatKind, bits: &Int) -> Quad {
    with_format!(kind, F => decode::<F>(bits).convert(&mut false).value)
}

pub(crate) fn narrow(kind: FloatKind, value: Quad) -> Int {
    with_format!(kind, F => encode::<F>(value.convert(&mut false).value))
}

/// The nearest `f64`.
pub(crate) fn to_host(kind: FloatKind, bits: &Int) -> f64 {
    let double = match kind {
        FloatKind::Double => bits.to_u64(),
        _ => narrow(FloatKind::Double, widen(kind, bits)).to_u64(),
    };
    f64::from_bits(double.unwrap_or_default())
}

pub(crate) fn from_host(kind: FloatKind, value: f64) -> Int {
    let bits = Int::new(64, value.to_bits());
    if kind == FloatKind::Double { bits } else { narrow(kind, widen(FloatKind::Double, &bits)) }
}

/// The one class that a value of the format `kind` belongs to.
pub fn classify(kind: FloatKind, bits: &Int) -> FpClasses {
    fn class_of<F: Float>(value: F) -> FpClasses {
        let by_sign = |negative, positive| if value.is_negative() { negative } else { positive };
        match () {
            () if value.is_signaling() => FpClasses::SNAN,
            () if value.is_nan() => FpClasses::QNAN,
            () if value.is_infinite() => by_sign(FpClasses::NINF, FpClasses::PINF),
            () if value.is_zero() => by_sign(FpClasses::NZERO, FpClasses::PZERO),
            () if value.is_denormal() => by_sign(FpClasses::NSUB, FpClasses::PSUB),
            () => by_sign(FpClasses::NNORM, FpClasses::PNORM),
        }
    }
    with_format!(kind, F => class_of(decode::<F>(bits)))
}

/// The bits that are set in every quiet NaN.
fn quiet_nan(kind: FloatKind) -> Int {
    with_format!(kind, F => encode(F::NAN))
}

/// Every class that some filling of the lane's unknown bits might belong to.
pub(crate) fn possible_classes(kind: FloatKind, lane: &Lane) -> FpClasses {
    let sign = Int::signed_min(lane.width());
    if lane.is_known() {
        classify(kind, &lane.bits)
    } else if lane.unknown == sign {
        classify(kind, &lane.bits) | classify(kind, &lane.bits.xor(&sign))
    } else if classify(kind, &lane.least()) == FpClasses::QNAN {
        FpClasses::QNAN
    } else {
        FpClasses::ALL
    }
}

/// The circumstances of one floating-point operation.
#[derive(Clone, Copy)]
pub(crate) struct FloatOp {
    pub(crate) role: Role,
    /// The format of the floating-point operands.
    pub(crate) kind: FloatKind,
    pub(crate) flags: Flags,
    pub(crate) flushes_subnormals: bool,
}

impl FloatOp {
    /// The classes that `nnan` and `ninf` turn into poison.
    fn excluded(self) -> FpClasses {
        let mut classes = FpClasses::empty();
        classes.set(FpClasses::NAN, self.flags.contains(Flags::NNAN));
        classes.set(FpClasses::INF, self.flags.contains(Flags::NINF));
        classes
    }

    /// Whether `lane` counts as one of `classes`, where that would make poison.
    pub(crate) fn can_be(role: Role, kind: FloatKind, lane: &Lane, classes: FpClasses) -> bool {
        !classes.is_empty()
            && classes.intersects(match role {
                Role::Source => possible_classes(kind, lane),
                _ => classify(kind, &lane.bits),
            })
    }

    /// What the operands pass on to a result that does not depend on a NaN's sign or payload.
    pub(crate) fn operand_taint(self, operands: &[&Lane]) -> Taint {
        operands.iter().fold(Taint::NONE, |taint, lane| {
            let is_flushable = self.role.is_source()
                && self.flushes_subnormals
                && Self::can_be(self.role, self.kind, lane, FpClasses::SUB);
            taint.join(match () {
                () if lane.is_poison() => lane.taint,
                () if Self::can_be(self.role, self.kind, lane, self.excluded()) => {
                    lane.taint.into_poison()
                }
                () if is_flushable => Taint::CHOSEN,
                () if lane.is_known() || possible_classes(self.kind, lane) == FpClasses::QNAN => {
                    Taint::NONE
                }
                () => lane.taint,
            })
        })
    }

    /// Applies `nnan`, `ninf` and `nsz` to a value that is passed on bit for bit.
    pub(crate) fn pass(self, lane: Lane) -> Lane {
        if lane.is_poison() || Self::can_be(self.role, self.kind, &lane, self.excluded()) {
            return Lane::poison(lane.width(), lane.taint);
        }
        if self.is_zero_sign_free(&lane) { with_chosen(lane, Int::signed_min) } else { lane }
    }

    pub(crate) fn is_zero_sign_free(self, lane: &Lane) -> bool {
        self.role.is_source()
            && self.flags.contains(Flags::NSZ)
            && Self::can_be(self.role, self.kind, lane, FpClasses::ZERO)
    }

    /// Completes a "floating-point math operation" whose IEEE result is `bits`, in format `to`.
    pub(crate) fn finish(self, operands: &[&Lane], to: FloatKind, bits: Int) -> Lane {
        let mut result = Lane::derived(bits, self.operand_taint(operands));
        if self.role.is_source() && result.is_known() {
            let class = classify(to, &result.bits);
            let rewrites = Flags::REASSOC | Flags::ARCP | Flags::CONTRACT | Flags::AFN;
            // A signalling NaN may pass through unchanged, or count as a quiet one.
            let signals = |lane: &&Lane| classify(self.kind, &lane.bits) == FpClasses::SNAN;
            if self.flags.intersects(rewrites)
                || self.flushes_subnormals && FpClasses::SUB.contains(class)
                || operands.iter().any(signals)
            {
                result = with_chosen(result, Int::all_ones);
            } else if FpClasses::NAN.contains(class) {
                result = with_chosen(result, |_| quiet_nan(to).not());
            }
        }
        Self { kind: to, ..self }.pass(result)
    }

    pub(crate) fn binary(self, op: BinOp, a: &Lane, b: &Lane) -> Lane {
        let bits = with_format!(self.kind, F => {
            let (a, b) = (decode::<F>(&a.bits), decode::<F>(&b.bits));
            let result = match op {
                BinOp::FAdd => a + b,
                BinOp::FSub => a - b,
                BinOp::FMul => a * b,
                BinOp::FDiv => a / b,
                _ => a.c_fmod(b),
            };
            encode(result.value)
        });
        let result = self.finish(&[a, b], self.kind, bits);
        if op == BinOp::FDiv && self.is_zero_sign_free(b) {
            with_chosen(result, Int::signed_min)
        } else {
            result
        }
    }

    pub(crate) fn negate(self, a: &Lane) -> Lane {
        let bits = a.bits.xor(&Int::signed_min(a.width()));
        self.pass(Lane::partly_known(bits, a.unknown.clone(), a.taint))
    }

    pub(crate) fn compare(self, pred: FloatPred, a: &Lane, b: &Lane) -> Lane {
        let order =
            with_format!(self.kind, F => decode::<F>(&a.bits).partial_cmp(&decode(&b.bits)));
        let taint = self.operand_taint(&[a, b]);
        let is_nan = |lane| FpClasses::NAN.contains(possible_classes(self.kind, lane));
        let is_decided =
            matches!(pred, FloatPred::True | FloatPred::False) || is_nan(a) || is_nan(b);
        let result = Lane::bool(float_holds(pred, order));
        if is_decided && !taint.is_poison() { result } else { Lane::derived(result.bits, taint) }
    }

    pub(crate) fn convert(self, a: &Lane, to: FloatKind) -> Lane {
        self.finish(&[a], to, narrow(to, widen(self.kind, &a.bits)))
    }

    /// Rounds to an integer of at most 128 bits, which saturates. Also tells whether it fits.
    pub(crate) fn round_to_int(
        self,
        a: &Lane,
        width: u32,
        is_signed: bool,
        round: Round,
    ) -> (Int, bool) {
        let value = widen(self.kind, &a.bits).round_to_integral(round).value;
        let result = match is_signed {
            true => value.to_i128(128).map(|n| (n as u128, n < 0)),
            false => value.to_u128(128).map(|n| (n, false)),
        };
        let (wide, is_negative) = (Int::from_u128(128, result.value.0), result.value.1);
        let bits = wide.zext(width);
        let is_kept = wide == if is_signed { bits.sext(128) } else { bits.zext(128) };
        let fits = is_kept && !result.status.contains(Status::INVALID_OP);
        let bits = match (is_signed, is_negative) {
            _ if is_kept => bits,
            (true, true) => Int::signed_min(width),
            (true, false) => Int::signed_max(width),
            (false, _) => Int::all_ones(width),
        };
        (bits, fits)
    }

    /// `fptosi` or `fptoui`.
    pub(crate) fn truncate_to_int(self, op: CastOp, a: &Lane, width: u32) -> Lane {
        let (bits, fits) = self.round_to_int(a, width, op == CastOp::FpToSi, Round::TowardZero);
        let taint = self.operand_taint(&[a]);
        let may_not_fit = self.role.is_source() && taint != Taint::NONE;
        if fits && !may_not_fit { Lane::derived(bits, taint) } else { Lane::poison(width, a.taint) }
    }

    /// `sitofp` or `uitofp`, from at most 128 bits.
    pub(crate) fn convert_int(self, op: CastOp, a: &Lane) -> Lane {
        let sign = if self.role.is_source() { a.greatest() } else { a.bits.clone() };
        if self.flags.contains(Flags::NNEG) && sign.is_negative() {
            return Lane::poison(self.kind.bits(), a.taint);
        }
        let word = |bits: Int| bits.to_u128().unwrap_or_default();
        let bits = with_format!(self.kind, F => encode(match op {
            CastOp::SiToFp => F::from_i128(word(a.bits.sext(128)) as i128).value,
            _ => F::from_u128(word(a.bits.zext(128))).value,
        }));
        Lane::derived(bits, a.taint)
    }
}

/// `lane`, with the bits of the mask made for its width left to the implementation.
pub(crate) fn with_chosen(lane: Lane, mask: impl FnOnce(u32) -> Int) -> Lane {
    let unknown = lane.unknown.or(&mask(lane.width()));
    Lane::partly_known(lane.bits, unknown, lane.taint.join(Taint::CHOSEN))
}
