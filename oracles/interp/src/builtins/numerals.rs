//! Reads the numerals that `strtol`, `strtod` and `scanf` accept.

use irvet_ir::FloatKind;
use rustc_apfloat::ieee::{Double, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, Round, Status};

use crate::Stop;

/// Text that is read no further than it must be, as its end may be that of an object.
pub(super) struct Text<'a> {
    /// The byte at an offset, or `None` past the end.
    byte_at: &'a mut dyn FnMut(usize) -> Result<Option<u8>, Stop>,
    pub(super) position: usize,
    /// The text is taken to end here.
    pub(super) limit: usize,
}

/// A number, and whether it had to be cut to fit.
pub(super) struct Converted {
    pub(super) bits: u128,
    pub(super) is_out_of_range: bool,
}

pub(super) fn is_space(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == b'\x0b'
}

impl<'a> Text<'a> {
    pub(super) fn new(byte_at: &'a mut dyn FnMut(usize) -> Result<Option<u8>, Stop>) -> Self {
        Self { byte_at, position: 0, limit: usize::MAX }
    }

    pub(super) fn peek(&mut self) -> Result<Option<u8>, Stop> {
        if self.position < self.limit { (self.byte_at)(self.position) } else { Ok(None) }
    }

    pub(super) fn take_if(&mut self, wanted: impl Fn(u8) -> bool) -> Result<Option<u8>, Stop> {
        let byte = self.peek()?.filter(|&byte| wanted(byte));
        self.position += usize::from(byte.is_some());
        Ok(byte)
    }

    pub(super) fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> Result<Vec<u8>, Stop> {
        std::iter::from_fn(|| self.take_if(&wanted).transpose()).collect()
    }

    /// Tries `read`, and takes back what it consumed if it finds nothing.
    fn attempt<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<Option<T>, Stop>,
    ) -> Result<Option<T>, Stop> {
        let (start, found) = (self.position, read(self)?);
        if found.is_none() {
            self.position = start;
        }
        Ok(found)
    }

    /// Takes `word` in any case, or nothing.
    fn word(&mut self, word: &str) -> Result<bool, Stop> {
        let start = self.position;
        for letter in word.bytes() {
            if self.take_if(|byte| byte.to_ascii_lowercase() == letter)?.is_none() {
                self.position = start;
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Takes any sign, and says whether it was a minus.
    fn sign(&mut self) -> Result<bool, Stop> {
        Ok(self.take_if(|byte| matches!(byte, b'+' | b'-'))? == Some(b'-'))
    }

    fn digits(&mut self, base: u32) -> Result<String, Stop> {
        let digits = self.take_while(|byte| char::from(byte).is_digit(base))?;
        Ok(digits.into_iter().map(char::from).collect())
    }

    /// Reads with `read` in base 16 if `0x` and something follow.
    fn after_hex_prefix<T>(
        &mut self,
        read: fn(&mut Self, u32) -> Result<Option<T>, Stop>,
    ) -> Result<Option<T>, Stop> {
        self.attempt(|text| if text.word("0x")? { read(text, 16) } else { Ok(None) })
    }

    fn magnitude(&mut self, base: u32) -> Result<Option<u128>, Stop> {
        let digits = self.digits(base)?;
        Ok((!digits.is_empty()).then(|| u128::from_str_radix(&digits, base).unwrap_or(u128::MAX)))
    }

    /// An integer of `width` bits. Base 0 goes by the prefix, as in C.
    pub(super) fn integer(
        &mut self,
        base: u32,
        width: u32,
        is_signed: bool,
    ) -> Result<Option<Converted>, Stop> {
        self.attempt(|text| {
            text.take_while(is_space)?;
            let is_negative = text.sign()?;
            let mut magnitude = match base {
                0 | 16 => text.after_hex_prefix(Self::magnitude)?,
                _ => None,
            };
            if magnitude.is_none() {
                let implied = if text.peek()? == Some(b'0') { 8 } else { 10 };
                magnitude = text.magnitude(if base == 0 { implied } else { base })?;
            }
            let greatest =
                (1 << (width - u32::from(is_signed))) - u128::from(!(is_signed && is_negative));
            Ok(magnitude.map(|magnitude| match magnitude {
                _ if magnitude > greatest => Converted { bits: greatest, is_out_of_range: true },
                _ if is_negative => {
                    Converted { bits: magnitude.wrapping_neg(), is_out_of_range: false }
                }
                _ => Converted { bits: magnitude, is_out_of_range: false },
            }))
        })
    }

    /// Digits, fraction and exponent, in the spelling that APFloat reads.
    fn finite(&mut self, base: u32) -> Result<Option<String>, Stop> {
        let whole = self.digits(base)?;
        let fraction = if self.word(".")? { self.digits(base)? } else { String::new() };
        if whole.is_empty() && fraction.is_empty() {
            return Ok(None);
        }
        let (prefix, letter) = if base == 16 { ("0x", "p") } else { ("", "e") };
        let exponent = self.attempt(|text| {
            if !text.word(letter)? {
                return Ok(None);
            }
            let sign = if text.sign()? { -1 } else { 1 };
            Ok(text.magnitude(10)?.map(|power| sign * power.min(1 << 24) as i32))
        })?;
        Ok(Some(format!("{prefix}0{whole}.{fraction}0{letter}{}", exponent.unwrap_or(0))))
    }

    pub(super) fn real(&mut self, kind: FloatKind) -> Result<Option<Converted>, Stop> {
        let convert = match kind {
            FloatKind::Float => convert::<Single>,
            FloatKind::Double => convert::<Double>,
            FloatKind::X86Fp80 => convert::<X87DoubleExtended>,
            FloatKind::Fp128 => convert::<Quad>,
            _ => return Err(Stop::unsupported("reading this floating-point format from text")),
        };
        self.attempt(|text| {
            text.take_while(is_space)?;
            let is_negative = text.sign()?;
            let spelling = if text.word("infinity")? || text.word("inf")? {
                Some("inf".to_owned())
            } else if text.word("nan")? {
                Some("nan".to_owned())
            } else if let Some(spelling) = text.after_hex_prefix(Self::finite)? {
                Some(spelling)
            } else {
                text.finite(10)?
            };
            Ok(spelling.and_then(|spelling| convert(&spelling, is_negative)))
        })
    }
}

fn convert<F: Float>(spelling: &str, is_negative: bool) -> Option<Converted> {
    let rounded = F::from_str_r(spelling, Round::NearestTiesToEven).ok()?;
    let bits = if is_negative { -rounded.value } else { rounded.value }.to_bits();
    Some(Converted {
        bits,
        is_out_of_range: rounded.status.intersects(Status::OVERFLOW | Status::UNDERFLOW),
    })
}
