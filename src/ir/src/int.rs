//! Two's-complement integers of any width.
//!
//! The arithmetic wraps and knows nothing of poison or undefined behaviour: those rules belong
//! to the interpreter and, separately, to the constant folder.

use std::cmp::Ordering;
use std::fmt;

use num_bigint::{BigInt, BigUint, Sign};

/// Operands of a binary operation must have the same width.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Int {
    bits: u32,
    value: Magnitude,
}

/// The value read as unsigned: `Word` up to 64 bits of width, and `Wide` above.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Magnitude {
    Word(u64),
    Wide(Box<BigUint>),
}

use Magnitude::{Wide, Word};

macro_rules! wrapping_operations {
    ($($name:ident: $word:expr, $wide:expr;)*) => {$(
        #[must_use]
        pub fn $name(&self, other: &Self) -> Self {
            match (&self.value, &other.value) {
                (Word(a), Word(b)) => Self::new(self.bits, $word(*a, *b)),
                _ => Self::from_big(self.bits, &$wide(self.to_unsigned(), other.to_unsigned())),
            }
        }
    )*};
}

impl Int {
    /// `value`, truncated or zero-extended to `bits`.
    #[inline]
    pub fn new(bits: u32, value: u64) -> Self {
        let value = match bits {
            0..64 => Word(value & ((1 << bits) - 1)),
            64 => Word(value),
            _ => Wide(Box::new(value.into())),
        };
        Self { bits, value }
    }

    /// `value`, truncated or sign-extended to `bits`.
    #[inline]
    pub fn from_i64(bits: u32, value: i64) -> Self {
        if bits <= 64 { Self::new(bits, value as u64) } else { Self::from_big(bits, &value.into()) }
    }

    pub fn from_u128(bits: u32, value: u128) -> Self {
        if bits <= 64 { Self::new(bits, value as u64) } else { Self::from_big(bits, &value.into()) }
    }

    /// `value` modulo 2<sup>`bits`</sup>.
    pub fn from_big(bits: u32, value: &BigInt) -> Self {
        let (_, low) = (value & ((BigInt::from(1) << bits) - 1u8)).into_parts();
        if bits <= 64 {
            Self::new(bits, low.iter_u64_digits().next().unwrap_or(0))
        } else {
            Self { bits, value: Wide(Box::new(low)) }
        }
    }

    pub fn from_le_bytes(bits: u32, bytes: &[u8]) -> Self {
        Self::from_big(bits, &BigInt::from_bytes_le(Sign::Plus, bytes))
    }

    pub fn zero(bits: u32) -> Self {
        Self::new(bits, 0)
    }

    pub fn all_ones(bits: u32) -> Self {
        Self::from_i64(bits, -1)
    }

    pub fn signed_min(bits: u32) -> Self {
        Self::new(bits, 1).shl(bits - 1)
    }

    pub fn signed_max(bits: u32) -> Self {
        Self::signed_min(bits).not()
    }

    #[inline]
    pub fn bits(&self) -> u32 {
        self.bits
    }

    /// The value read as unsigned, if it fits.
    #[inline]
    pub fn to_u64(&self) -> Option<u64> {
        match &self.value {
            Word(word) => Some(*word),
            Wide(wide) => u64::try_from(&**wide).ok(),
        }
    }

    /// The value read as signed, if it fits.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        match self.value {
            Word(word) => Some((word << (64 - self.bits)) as i64 >> (64 - self.bits)),
            Wide(_) => i64::try_from(self.to_signed()).ok(),
        }
    }

    pub fn to_u128(&self) -> Option<u128> {
        match &self.value {
            Word(word) => Some(u128::from(*word)),
            Wide(wide) => u128::try_from(&**wide).ok(),
        }
    }

    pub fn to_unsigned(&self) -> BigInt {
        match &self.value {
            Word(word) => (*word).into(),
            Wide(wide) => (**wide).clone().into(),
        }
    }

    pub fn to_signed(&self) -> BigInt {
        let unsigned = self.to_unsigned();
        if self.is_negative() { unsigned - (BigInt::from(1) << self.bits) } else { unsigned }
    }

    /// As many bytes as the width needs, the last one padded with zeros.
    pub fn to_le_bytes(&self) -> Vec<u8> {
        let mut bytes = match &self.value {
            Word(word) => word.to_le_bytes().to_vec(),
            Wide(wide) => wide.to_bytes_le(),
        };
        bytes.resize(self.bits.div_ceil(8) as usize, 0);
        bytes
    }

    #[inline]
    pub fn is_zero(&self) -> bool {
        self.to_u64() == Some(0)
    }

    pub fn is_all_ones(&self) -> bool {
        self.count_ones() == self.bits
    }

    pub fn is_negative(&self) -> bool {
        self.bit(self.bits - 1)
    }

    pub fn bit(&self, index: u32) -> bool {
        match &self.value {
            Word(word) => word.checked_shr(index).is_some_and(|rest| rest & 1 == 1),
            Wide(wide) => wide.bit(index.into()),
        }
    }

    pub fn count_ones(&self) -> u32 {
        match &self.value {
            Word(word) => word.count_ones(),
            Wide(wide) => wide.count_ones() as u32,
        }
    }

    pub fn leading_zeros(&self) -> u32 {
        match &self.value {
            Word(word) => word.leading_zeros() - (64 - self.bits),
            Wide(wide) => self.bits - wide.bits() as u32,
        }
    }

    pub fn trailing_zeros(&self) -> u32 {
        match &self.value {
            Word(word) => word.trailing_zeros().min(self.bits),
            Wide(wide) => wide.trailing_zeros().map_or(self.bits, |zeros| zeros as u32),
        }
    }

    wrapping_operations! {
        add: u64::wrapping_add, |a, b| a + b;
        sub: u64::wrapping_sub, |a, b| a - b;
        mul: u64::wrapping_mul, |a, b| a * b;
        and: |a, b| a & b, |a, b| a & b;
        or: |a, b| a | b, |a, b| a | b;
        xor: |a, b| a ^ b, |a, b| a ^ b;
    }

    #[must_use]
    pub fn not(&self) -> Self {
        self.xor(&Self::all_ones(self.bits))
    }

    #[must_use]
    pub fn neg(&self) -> Self {
        Self::zero(self.bits).sub(self)
    }

    /// Quotient and remainder, or `None` for a zero divisor.
    pub fn unsigned_div_rem(&self, divisor: &Self) -> Option<(Self, Self)> {
        if let (Word(a), Word(b)) = (&self.value, &divisor.value) {
            return Some((Self::new(self.bits, a.checked_div(*b)?), Self::new(self.bits, a % b)));
        }
        self.big_div_rem(&self.to_unsigned(), &divisor.to_unsigned())
    }

    /// Quotient, rounded towards zero, and remainder, or `None` for a zero divisor.
    pub fn signed_div_rem(&self, divisor: &Self) -> Option<(Self, Self)> {
        self.big_div_rem(&self.to_signed(), &divisor.to_signed())
    }

    fn big_div_rem(&self, a: &BigInt, b: &BigInt) -> Option<(Self, Self)> {
        let quotient = a.checked_div(b)?;
        Some((Self::from_big(self.bits, &quotient), Self::from_big(self.bits, &(a % b))))
    }

    #[must_use]
    pub fn shl(&self, amount: u32) -> Self {
        match self.value {
            Word(word) => Self::new(self.bits, word.unbounded_shl(amount)),
            Wide(_) => Self::from_big(self.bits, &(self.to_unsigned() << amount.min(self.bits))),
        }
    }

    #[must_use]
    pub fn lshr(&self, amount: u32) -> Self {
        match self.value {
            Word(word) => Self::new(self.bits, word.unbounded_shr(amount)),
            Wide(_) => Self::from_big(self.bits, &(self.to_unsigned() >> amount)),
        }
    }

    #[must_use]
    pub fn ashr(&self, amount: u32) -> Self {
        match self.to_i64() {
            Some(value) => Self::from_i64(self.bits, value.unbounded_shr(amount)),
            None => Self::from_big(self.bits, &(self.to_signed() >> amount)),
        }
    }

    /// Zero-extends or truncates.
    #[must_use]
    pub fn zext(&self, bits: u32) -> Self {
        match self.value {
            Word(word) => Self::new(bits, word),
            Wide(_) => Self::from_big(bits, &self.to_unsigned()),
        }
    }

    /// Sign-extends or truncates.
    #[must_use]
    pub fn sext(&self, bits: u32) -> Self {
        match self.to_i64() {
            Some(value) => Self::from_i64(bits, value),
            None => Self::from_big(bits, &self.to_signed()),
        }
    }

    pub fn cmp_unsigned(&self, other: &Self) -> Ordering {
        match (&self.value, &other.value) {
            (Word(a), Word(b)) => a.cmp(b),
            _ => self.to_unsigned().cmp(&other.to_unsigned()),
        }
    }

    pub fn cmp_signed(&self, other: &Self) -> Ordering {
        other.is_negative().cmp(&self.is_negative()).then_with(|| self.cmp_unsigned(other))
    }
}

/// Signed decimal, as LLVM prints integers.
impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.to_i64() {
            Some(value) => value.fmt(f),
            None => self.to_signed().fmt(f),
        }
    }
}
