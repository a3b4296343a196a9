//! The `printf` family, and the other output that LLVM turns it into.

use irvet_ir::{Type, TypeId};

use super::Builtin;
use super::digits::{self, Magnitude};
use super::stdio::Stream;
use super::table::{Args, Kind, Parameter, Pointer, Real};
use crate::exec::Typed;
use crate::value::{low_bits, sign_extend};
use crate::{Cell, Class, FaultKind, Limit, Machine, Stop};

pub(super) const FUNCTIONS: &[Builtin] = functions! { machine;
    "putchar putchar_unlocked" (byte: u8) -> u8 => machine.write_to(Stream::Output, &[byte]).map(|_| byte)?;
    "puts" (text: Pointer) -> i64 => {
        let line = [machine.read_bounded(text, u64::MAX)?, b"\n"].concat();
        machine.write_to(Stream::Output, &line)?
    };
    "printf" (format: Pointer, rest: Rest) -> i64 => machine.format_to(Stream::Output, format, rest.0)?;
    "vprintf" (format: Pointer, list: VaList) -> i64 => machine.format_to(Stream::Output, format, list.0)?;
    "sprintf" (to: Pointer, format: Pointer, rest: Rest) -> u64 => machine.format_into(to, u64::MAX, format, rest.0)?;
    "vsprintf" (to: Pointer, format: Pointer, list: VaList) -> u64 => machine.format_into(to, u64::MAX, format, list.0)?;
    "snprintf" (to: Pointer, size: u64, format: Pointer, rest: Rest) -> u64 => machine.format_into(to, size, format, rest.0)?;
    "vsnprintf" (to: Pointer, size: u64, format: Pointer, list: VaList) -> u64 => machine.format_into(to, size, format, list.0)?;
};

/// The values that a format refers to.
pub(super) enum Values {
    Passed(std::vec::IntoIter<Typed>),
    /// Points to the next one in memory.
    Listed(Pointer),
}

/// A function's `...`.
pub(super) struct Rest(pub(super) Values);
pub(super) struct VaList(pub(super) Values);

impl Parameter for Rest {
    const KIND: Kind = Kind::Rest;
    fn take(machine: &mut Machine, args: &mut Args) -> Result<Self, Stop> {
        let all = machine.frame().site.map(|site| machine.typed_args(site)).transpose()?;
        let mut rest = all.unwrap_or_default().into_vec().into_iter();
        rest.by_ref().take(args.taken).for_each(drop);
        Ok(Self(Values::Passed(rest)))
    }
}

impl Parameter for VaList {
    const KIND: Kind = Kind::Pointer;
    fn take(machine: &mut Machine, args: &mut Args) -> Result<Self, Stop> {
        let list = Pointer::take(machine, args)?;
        Ok(Self(Values::Listed(machine.cursor_of_passed_list(list)?)))
    }
}

impl Values {
    /// The next value, which the format takes to be of type `ty`.
    fn next(&mut self, machine: &mut Machine, ty: TypeId) -> Result<Typed, Stop> {
        let value = match self {
            Self::Listed(cursor) => Typed { ty, cells: machine.next_argument(cursor, ty)? },
            Self::Passed(values) => values.next().ok_or(FaultKind::BadVarArg)?,
        };
        // Integers and pointers travel alike in every ABI, and programs rely on it.
        let is_word = |ty: TypeId| matches!(machine.module.cx[ty], Type::Int(..=64) | Type::Ptr(_));
        let is_real = |ty: TypeId| machine.module.cx[ty].is_float();
        let fits = is_word(ty) && is_word(value.ty) || is_real(ty) && is_real(value.ty);
        if fits { Ok(value) } else { Err(FaultKind::BadVarArg.into()) }
    }

    pub(super) fn pointer(&mut self, machine: &mut Machine) -> Result<Pointer, Stop> {
        Ok(self.next(machine, TypeId::PTR)?.cells[0])
    }

    fn integer(&mut self, machine: &mut Machine, width: u32) -> Result<u64, Stop> {
        let cell = self.next(machine, if width > 32 { TypeId::I64 } else { TypeId::I32 })?.cells[0];
        Ok(machine.require_number(cell)? & low_bits(width))
    }

    fn real(&mut self, machine: &mut Machine, ty: TypeId) -> Result<Real, Stop> {
        let value = self.next(machine, ty)?;
        for &cell in &value.cells {
            machine.require_number(cell)?;
        }
        let Class::Float(kind) = machine.program.lane_type(value.ty)?.class else {
            unreachable!("it fits")
        };
        Ok(Real { kind, lane: machine.lanes(&value)?.swap_remove(0) })
    }
}

/// The modifier before a conversion's letter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Length {
    Char,
    Short,
    Plain,
    Long,
    /// Also `long double`.
    LongLong,
}

impl Length {
    pub(super) fn take(format: &mut &[u8]) -> Self {
        let (length, letters) = match format {
            [b'h', b'h', ..] => (Self::Char, 2),
            [b'h', ..] => (Self::Short, 1),
            [b'l', b'l', ..] => (Self::LongLong, 2),
            [b'j' | b'q' | b'L', ..] => (Self::LongLong, 1),
            [b'l' | b'z' | b't', ..] => (Self::Long, 1),
            _ => (Self::Plain, 0),
        };
        *format = &format[letters..];
        length
    }

    /// Of an integer, in bytes.
    pub(super) fn size(self, machine: &Machine) -> i64 {
        [1, 2, 4, machine.word(), 8][self as usize]
    }
}

/// Takes the decimal number with which `format` starts, if any.
pub(super) fn take_number(format: &mut &[u8]) -> Option<usize> {
    let digits =
        format.split_off(..format.iter().take_while(|byte| byte.is_ascii_digit()).count())?;
    let append =
        |number: usize, digit: &u8| number.saturating_mul(10).saturating_add((digit - b'0').into());
    (!digits.is_empty()).then(|| digits.iter().fold(0, append))
}

/// The largest width or precision. C demands 4,095.
const WIDEST: usize = 1 << 16;

/// All that follows a `%`.
#[derive(Clone, Copy, Default)]
pub(super) struct Conversion<'a> {
    pub(super) flags: &'a [u8],
    /// Negative if the padding goes on the right.
    pub(super) width: i64,
    pub(super) precision: Option<usize>,
    pub(super) letter: u8,
}

impl Conversion<'_> {
    fn has(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        match () {
            () if is_negative => "-",
            () if self.has(b'+') => "+",
            () if self.has(b' ') => " ",
            () => "",
        }
    }

    /// Fills the width. Zeros go between `prefix` and `body`.
    fn pad(&self, prefix: &str, body: &[u8], allows_zeros: bool) -> Vec<u8> {
        let missing =
            (self.width.unsigned_abs() as usize).saturating_sub(prefix.len() + body.len());
        let prefix = prefix.as_bytes();
        let padded = match () {
            () if self.has(b'-') || self.width < 0 => {
                [prefix, body, &b" ".repeat(missing)].concat()
            }
            () if self.has(b'0') && allows_zeros => [prefix, &b"0".repeat(missing), body].concat(),
            () => [&b" ".repeat(missing), prefix, body].concat(),
        };
        if self.letter.is_ascii_uppercase() { padded.to_ascii_uppercase() } else { padded }
    }

    pub(super) fn integer(&self, bits: u64, width: u32) -> Vec<u8> {
        let signed = sign_extend(bits, width);
        let (prefix, mut digits) = match self.letter {
            b'd' | b'i' => (self.sign(signed < 0), signed.unsigned_abs().to_string()),
            b'o' => ("", format!("{bits:o}")),
            b'x' | b'X' => {
                (if self.has(b'#') && bits != 0 { "0x" } else { "" }, format!("{bits:x}"))
            }
            _ => ("", bits.to_string()),
        };
        if bits == 0 {
            digits.clear();
        }
        let least = if self.letter == b'o' && self.has(b'#') { digits.len() + 1 } else { 0 };
        let zeros = self.precision.unwrap_or(1).max(least).saturating_sub(digits.len());
        self.pad(prefix, ("0".repeat(zeros) + &digits).as_bytes(), self.precision.is_none())
    }

    pub(super) fn real(&self, value: &Real) -> Result<Vec<u8>, Stop> {
        let decoded = value.lane.bits.to_u128().and_then(|bits| digits::decode(value.kind, bits));
        let (is_negative, magnitude) = decoded.ok_or(FaultKind::BadVarArg)?;
        let (sign, precision) = (self.sign(is_negative), self.precision.unwrap_or(6));
        let (prefix, digits) = match (magnitude, self.letter.to_ascii_lowercase()) {
            (Magnitude::Infinite, _) => return Ok(self.pad(sign, b"inf", false)),
            (Magnitude::NotANumber, _) => return Ok(self.pad(sign, b"nan", false)),
            (Magnitude::Finite(number), b'a') => ("0x", number.hexadecimal(self.precision)),
            (Magnitude::Finite(number), b'e') => ("", number.scientific(precision)),
            (Magnitude::Finite(number), b'f') => ("", number.fixed(precision)),
            (Magnitude::Finite(number), _) if self.has(b'#') => ("", number.general(precision)),
            (Magnitude::Finite(number), _) => {
                ("", number.general(precision).without_trailing_zeros())
            }
        };
        Ok(self.pad(&[sign, prefix].concat(), digits.spell(self.has(b'#')).as_bytes(), true))
    }
}

impl Machine<'_> {
    pub(super) fn format_to(
        &mut self,
        stream: Stream,
        format: Pointer,
        values: Values,
    ) -> Result<i64, Stop> {
        let text = self.format(format, values)?;
        self.write_to(stream, &text)
    }

    fn format_into(
        &mut self,
        to: Pointer,
        size: u64,
        format: Pointer,
        values: Values,
    ) -> Result<u64, Stop> {
        let text = self.format(format, values)?;
        if let Some(room) = size.checked_sub(1) {
            self.write_string(to, &text[..text.len().min(room as usize)])?;
        }
        Ok(text.len() as u64)
    }

    pub(super) fn format(&mut self, format: Pointer, mut values: Values) -> Result<Vec<u8>, Stop> {
        let (format, mut text) = (self.read_string(format)?, Vec::new());
        let mut rest = &format[..];
        while let Some(&byte) = rest.split_off_first() {
            if byte == b'%' {
                let converted = self.convert(&mut rest, &mut values, text.len())?;
                self.charge(converted.len() as u64)?;
                text.extend(converted);
            } else {
                text.push(byte);
            }
            if text.len() as u64 > self.limits.memory {
                return Err(Stop::Limit(Limit::Memory));
            }
        }
        Ok(text)
    }

    /// Carries out the conversion with which `format` starts, after `written` bytes of output.
    fn convert(
        &mut self,
        format: &mut &[u8],
        values: &mut Values,
        written: usize,
    ) -> Result<Vec<u8>, Stop> {
        let flags = format.iter().take_while(|byte| b"-+ #0'".contains(byte)).count();
        let flags = format.split_off(..flags).unwrap_or_default();
        let mut amount = |format: &mut &[u8]| match format.strip_prefix(b"*") {
            Some(rest) => {
                *format = rest;
                Ok::<_, Stop>(sign_extend(values.integer(self, 32)?, 32))
            }
            None => Ok(take_number(format).unwrap_or(0).min(WIDEST + 1) as i64),
        };
        let (width, mut precision) = (amount(format)?, None);
        if let Some(rest) = format.strip_prefix(b".") {
            *format = rest;
            precision = usize::try_from(amount(format)?).ok();
        }
        let length = Length::take(format);
        let letter = format.split_off_first().copied().unwrap_or_default();
        let (conversion, bits) =
            (Conversion { flags, width, precision, letter }, 8 * length.size(self) as u32);
        if width.unsigned_abs() as usize > WIDEST || letter != b's' && precision > Some(WIDEST) {
            return Err(Stop::unsupported(format!("width or precision of over {WIDEST}")));
        }
        Ok(match letter {
            b'%' => vec![letter],
            b'd' | b'i' | b'u' | b'o' | b'x' | b'X' => {
                conversion.integer(values.integer(self, bits)?, bits)
            }
            b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G' => {
                let ty =
                    if length == Length::LongLong { self.long_double() } else { TypeId::DOUBLE };
                conversion.real(&values.real(self, ty)?)?
            }
            b'c' if length == Length::Plain => {
                conversion.pad("", &[values.integer(self, 8)? as u8], false)
            }
            b's' if length == Length::Plain => {
                let text = values.pointer(self)?;
                conversion.pad(
                    "",
                    self.read_bounded(text, precision.map_or(u64::MAX, |len| len as u64))?,
                    false,
                )
            }
            b'p' => {
                let pointer: Cell = values.pointer(self)?;
                match self.require_number(pointer)? {
                    0 => conversion.pad("", b"(nil)", false),
                    address => conversion.pad("0x", format!("{address:x}").as_bytes(), true),
                }
            }
            b'n' => {
                let count = values.pointer(self)?;
                self.store_integer(count, length.size(self), written as i64).map(|()| Vec::new())?
            }
            _ => {
                return Err(Stop::unsupported(format!(
                    "printf conversion `{}`",
                    letter.escape_ascii()
                )));
            }
        })
    }

    /// The target's `long double`.
    pub(super) fn long_double(&self) -> TypeId {
        let triple =
            self.module.triple.map_or("x86".into(), |triple| self.module.cx[triple].to_string());
        self.module.cx.intern_type(Type::Float(match () {
            () if triple.starts_with("x86") || triple.starts_with('i') => {
                irvet_ir::FloatKind::X86Fp80
            }
            () if self.word() == 4 || triple.contains("apple") => irvet_ir::FloatKind::Double,
            () => irvet_ir::FloatKind::Fp128,
        }))
    }
}
