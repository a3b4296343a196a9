//! The spellings of floating-point constants.

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::ppc::DoubleDouble;
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use crate::{Dialect, FloatKind};

/// The bits of a literal in `kind`'s format, and the first dialect in which it is valid.
pub(crate) fn parse(kind: FloatKind, literal: &str) -> Option<(u128, Dialect)> {
    let old = |bits| Some((bits, Dialect::LLVM_19));
    if let Some(digits) = literal.strip_prefix("f0x") {
        let bits = hex(digits).filter(|_| digits.len() as u32 * 4 == kind.bits())?;
        return Some((bits, Dialect::LLVM_23));
    }
    match literal.strip_prefix("0x").filter(|digits| !digits.contains('p')) {
        Some(digits) => match digits.strip_prefix(hex_letter(kind)) {
            Some(digits) => old(parse_lettered(kind, digits)?),
            None => old(from_double(kind, hex(digits)?.try_into().ok()?)?),
        },
        None => {
            let is_decimal = literal.contains('.') && !literal.contains('x');
            let double = literal.parse::<f64>().ok().filter(|_| is_decimal);
            match double.and_then(|double| from_double(kind, double.to_bits())) {
                Some(bits) => old(bits),
                None => Some((parse_in_format(kind, literal)?, Dialect::LLVM_23)),
            }
        }
    }
}

pub(crate) fn print(kind: FloatKind, bits: u128, dialect: Dialect) -> String {
    let double = match kind {
        FloatKind::Double => Some(bits as u64),
        FloatKind::Float => Some(widen_single(bits as u32)),
        _ => None,
    };
    let digits = kind.bits() as usize / 4;
    match double {
        Some(double) if let Some(decimal) = short_decimal(f64::from_bits(double)) => decimal,
        _ if dialect >= Dialect::LLVM_23 => format!("f0x{bits:0digits$X}"),
        Some(double) => format!("0x{double:016X}"),
        // The two 128-bit formats are written with their low half first.
        None if digits == 32 => format!("0x{}{:032X}", hex_letter(kind), bits.rotate_left(64)),
        None => format!("0x{}{bits:0digits$X}", hex_letter(kind)),
    }
}

/// `1.500000e+00`, if that is exact.
fn short_decimal(value: f64) -> Option<String> {
    let text = format!("{value:.6e}");
    let (mantissa, exponent) = text.split_once('e')?;
    let exponent: i32 = exponent.parse().ok()?;
    (text.parse() == Ok(value)).then(|| format!("{mantissa}e{exponent:+03}"))
}

/// The letter after `0x` that marks digits in the type's own format.
fn hex_letter(kind: FloatKind) -> char {
    match kind {
        FloatKind::Half => 'H',
        FloatKind::BFloat => 'R',
        FloatKind::X86Fp80 => 'K',
        FloatKind::Fp128 => 'L',
        FloatKind::PpcFp128 => 'M',
        FloatKind::Float | FloatKind::Double => '\0',
    }
}

fn hex(digits: &str) -> Option<u128> {
    if digits.is_empty() { Some(0) } else { u128::from_str_radix(digits, 16).ok() }
}

/// The wide formats are read as two fields, of which the second may be short.
fn parse_lettered(kind: FloatKind, digits: &str) -> Option<u128> {
    if digits.len() as u32 * 4 > kind.bits() {
        return None;
    }
    match kind {
        FloatKind::X86Fp80 => {
            let (exponent, significand) = digits.split_at(digits.len().min(4));
            Some(hex(exponent)? << 64 | hex(significand)?)
        }
        FloatKind::Fp128 | FloatKind::PpcFp128 => {
            let (low, high) = digits.split_at_checked(16).unwrap_or(("", digits));
            Some(hex(high)? << 64 | hex(low)?)
        }
        _ => hex(digits),
    }
}

/// Converts a `double`, unless that loses something. A NaN keeps its payload and stays signaling.
fn from_double(kind: FloatKind, bits: u64) -> Option<u128> {
    fn narrow<F: Float>(bits: u64) -> Option<u128>
    where
        Double: FloatConvert<F>,
    {
        let double = Double::from_bits(bits.into());
        if double.is_nan() {
            let dropped = (Double::PRECISION - F::PRECISION) as u32;
            let fraction = bits & ((1 << (Double::PRECISION - 1)) - 1);
            let infinity = if double.is_negative() { -F::INFINITY } else { F::INFINITY };
            return (fraction.trailing_zeros() >= dropped)
                .then(|| infinity.to_bits() | u128::from(fraction >> dropped));
        }
        let mut inexact = false;
        let narrowed: F = double.convert(&mut inexact).value;
        (!inexact).then(|| narrowed.to_bits())
    }
    match kind {
        FloatKind::Double => Some(bits.into()),
        FloatKind::Float => narrow::<Single>(bits),
        FloatKind::Half => narrow::<Half>(bits),
        FloatKind::BFloat => narrow::<BFloat>(bits),
        _ => None,
    }
}

/// The inverse of [`from_double`]: a cast would make a signaling NaN quiet.
fn widen_single(bits: u32) -> u64 {
    let value = f32::from_bits(bits);
    if !value.is_nan() {
        return f64::from(value).to_bits();
    }
    u64::from(bits >> 31) << 63 | f64::INFINITY.to_bits() | u64::from(bits & 0x7f_ffff) << 29
}

/// The literals that came after LLVM 22: `+inf`, `-qnan`, `+snan(0x1)`, `0x1.8p3`, and decimals
/// that are rounded to the type.
fn parse_in_format(kind: FloatKind, literal: &str) -> Option<u128> {
    fn parse<F: Float>(literal: &str) -> Option<u128> {
        let payload = |rest: &str| hex(rest.strip_prefix("(0x")?.strip_suffix(')')?);
        let magnitude = match literal.trim_start_matches(['+', '-']) {
            "inf" => F::INFINITY,
            "qnan" => F::qnan(None),
            text if let Some(rest) = text.strip_prefix("nan") => F::qnan(Some(payload(rest)?)),
            text if let Some(rest) = text.strip_prefix("snan") => F::snan(Some(payload(rest)?)),
            number => {
                let parsed = F::from_str_r(number, Round::NearestTiesToEven).ok()?;
                (!parsed.status.contains(Status::OVERFLOW)).then_some(parsed.value)?
            }
        };
        Some(if literal.starts_with('-') { -magnitude } else { magnitude }.to_bits())
    }
    match kind {
        FloatKind::Half => parse::<Half>(literal),
        FloatKind::BFloat => parse::<BFloat>(literal),
        FloatKind::Float => parse::<Single>(literal),
        FloatKind::Double => parse::<Double>(literal),
        FloatKind::X86Fp80 => parse::<X87DoubleExtended>(literal),
        FloatKind::Fp128 => parse::<Quad>(literal),
        FloatKind::PpcFp128 => parse::<DoubleDouble>(literal),
    }
}
