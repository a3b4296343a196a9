//! The exact digits of a floating-point number, as `printf` wants them.
//!
//! Rust's own formatting stops at `f64`, and `long double` is wider.

use irvet_ir::FloatKind;
use num_bigint::BigUint;

/// A floating-point number without its sign.
pub(super) enum Magnitude {
    Finite(Finite),
    Infinite,
    NotANumber,
}

/// `significand * 2^exponent`
pub(super) struct Finite {
    significand: u128,
    exponent: i32,
    /// How many bits of the significand `%a` puts after the point.
    fraction_bits: u32,
}

/// Whether the number is negative, and its magnitude. `None` for a format that C does not pass.
pub(super) fn decode(kind: FloatKind, bits: u128) -> Option<(bool, Magnitude)> {
    let (stored, fraction_bits) = match kind {
        FloatKind::Double => (52, 52),
        FloatKind::X86Fp80 => (64, 60),
        FloatKind::Fp128 => (112, 112),
        _ => return None,
    };
    // The x87 stores the leading bit that the others imply.
    let point = stored - u32::from(kind == FloatKind::X86Fp80);
    let greatest = (1 << (kind.bits() - 1 - stored)) - 1;
    let (biased, fraction) = ((bits >> stored) as i32 & greatest, bits & ((1 << point) - 1));
    let magnitude = match (biased == greatest, fraction) {
        (true, 0) => Magnitude::Infinite,
        (true, _) => Magnitude::NotANumber,
        _ => Magnitude::Finite(Finite {
            significand: fraction | u128::from(biased > 0) << point,
            exponent: biased.max(1) - greatest / 2 - point as i32,
            fraction_bits,
        }),
    };
    Some((bits >> (kind.bits() - 1) & 1 == 1, magnitude))
}

/// Digits with a point among them, and what follows them.
pub(super) struct Digits {
    whole: String,
    fraction: String,
    suffix: String,
}

impl Digits {
    fn new(digits: &str, fraction_len: usize, suffix: String) -> Self {
        let padded = "0".repeat((fraction_len + 1).saturating_sub(digits.len())) + digits;
        let (whole, fraction) = padded.split_at(padded.len() - fraction_len);
        Self { whole: whole.to_owned(), fraction: fraction.to_owned(), suffix }
    }

    pub(super) fn without_trailing_zeros(mut self) -> Self {
        self.fraction.truncate(self.fraction.trim_end_matches('0').len());
        self
    }

    pub(super) fn spell(&self, keeps_point: bool) -> String {
        let point = if keeps_point || !self.fraction.is_empty() { "." } else { "" };
        [&self.whole, point, &self.fraction, &self.suffix].concat()
    }
}

impl Finite {
    /// `%f`
    pub(super) fn fixed(&self, precision: usize) -> Digits {
        Digits::new(&self.scaled(precision as i32, 0).to_string(), precision, String::new())
    }

    /// `%e`
    pub(super) fn scientific(&self, precision: usize) -> Digits {
        let (digits, power) = self.significant(precision + 1);
        Digits::new(&digits, precision, format!("e{power:+03}"))
    }

    /// `%#g`
    pub(super) fn general(&self, precision: usize) -> Digits {
        let count = precision.max(1);
        match self.significant(count) {
            (digits, power) if (-4..count as i32).contains(&power) => {
                Digits::new(&digits, (count as i32 - 1 - power) as usize, String::new())
            }
            _ => self.scientific(count - 1),
        }
    }

    /// `%a`, without its prefix.
    pub(super) fn hexadecimal(&self, precision: Option<usize>) -> Digits {
        let power =
            if self.significand == 0 { 0 } else { self.exponent + self.fraction_bits as i32 };
        let len = precision.unwrap_or(self.fraction_bits as usize / 4);
        let digits = format!("{:x}", self.scaled(0, 4 * len as i32 - power));
        let digits = Digits::new(&digits, len, format!("p{power:+}"));
        if precision.is_some() { digits } else { digits.without_trailing_zeros() }
    }

    /// The first `count` decimal digits, and the power of ten of the first.
    fn significant(&self, count: usize) -> (String, i32) {
        let Some(log) = self.significand.checked_ilog2() else { return ("0".to_owned(), 0) };
        // Never too high, and too low by at most one, or two if rounding carries.
        let mut power =
            (f64::from(log as i32 + self.exponent) * std::f64::consts::LOG10_2).floor() as i32;
        loop {
            let digits = self.scaled(count as i32 - 1 - power, 0).to_string();
            if digits.len() <= count {
                return (digits, power);
            }
            power += 1;
        }
    }

    /// The number times `10^tens * 2^twos`, rounded to the nearest integer, or the even one.
    fn scaled(&self, tens: i32, twos: i32) -> BigUint {
        let twos = twos + self.exponent;
        let power =
            |tens: i32, twos: i32| BigUint::from(10u8).pow(tens.max(0) as u32) << twos.max(0);
        let (above, below) = (power(tens, twos) * self.significand, power(-tens, -twos));
        let (quotient, twice_rest) = (&above / &below, (above % &below) << 1u8);
        let rounds_up = twice_rest > below || twice_rest == below && quotient.bit(0);
        quotient + u8::from(rounds_up)
    }
}
