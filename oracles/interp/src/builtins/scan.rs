//! Numbers and fields from text: `strtol`, `strtod` and the `scanf` family.

use irvet_ir::{FloatKind, TypeId};

use super::Builtin;
use super::format::{Length, Rest, VaList, Values, take_number};
use super::numerals::{Converted, Text, is_space};
use super::statics::Errno;
use super::stdio::{EOF, Stream};
use super::table::{NULL, Pointer, Real};
use crate::exec::compute::cells_of;
use crate::{Class, Machine, Stop};

pub(super) const FUNCTIONS: &[Builtin] = functions! { machine;
    "atoi atol atoll" (text: Pointer) -> u64 => machine.parse(text, NULL, |text| text.integer(10, 64, true))? as u64;
    "strtol strtoll strtoimax __isoc23_strtol __isoc23_strtoll" (text: Pointer, end: Pointer, base: u64) -> u64 =>
        machine.parse_integer(text, end, base, true)?;
    "strtoul strtoull strtoumax __isoc23_strtoul __isoc23_strtoull" (text: Pointer, end: Pointer, base: u64) -> u64 =>
        machine.parse_integer(text, end, base, false)?;
    "atof" (text: Pointer) -> Real => machine.parse_real(text, NULL)?;
    "strtod strtof strtold" (text: Pointer, end: Pointer) -> Real => machine.parse_real(text, end)?;

    "scanf __isoc99_scanf __isoc23_scanf" (format: Pointer, rest: Rest) -> i64 =>
        machine.scan(Input::Stream(Stream::Input), format, rest.0)?;
    "fscanf __isoc99_fscanf __isoc23_fscanf" (stream: Stream, format: Pointer, rest: Rest) -> i64 =>
        machine.scan(Input::Stream(stream), format, rest.0)?;
    "sscanf __isoc99_sscanf __isoc23_sscanf" (text: Pointer, format: Pointer, rest: Rest) -> i64 =>
        machine.scan(Input::String(text), format, rest.0)?;
    "vfscanf __isoc99_vfscanf __isoc23_vfscanf" (stream: Stream, format: Pointer, list: VaList) -> i64 =>
        machine.scan(Input::Stream(stream), format, list.0)?;
    "vsscanf __isoc99_vsscanf __isoc23_vsscanf" (text: Pointer, format: Pointer, list: VaList) -> i64 =>
        machine.scan(Input::String(text), format, list.0)?;
};

#[derive(Clone, Copy)]
enum Input {
    String(Pointer),
    Stream(Stream),
}

/// What one conversion has read.
enum Field {
    Integer(u128),
    Real(TypeId, Real),
    Bytes(Vec<u8>),
}

/// Takes the members of a `%[...]` from `format`, which starts after the bracket.
fn take_set(format: &mut &[u8]) -> [bool; 256] {
    let is_negated = format.starts_with(b"^");
    let all = &format[usize::from(is_negated)..];
    // A bracket in the first place is a member.
    let len = all.iter().skip(1).position(|&byte| byte == b']').map_or(all.len(), |len| len + 1);
    let (mut members, mut set) = (&all[..len], [is_negated; 256]);
    *format = all.get(len + 1..).unwrap_or_default();
    loop {
        let (low, high, rest) = match *members {
            [low, b'-', high, ref rest @ ..] if low <= high => (low, high, rest),
            [only, ref rest @ ..] => (only, only, rest),
            [] => return set,
        };
        set[low.into()..=high.into()].fill(!is_negated);
        members = rest;
    }
}

impl Machine<'_> {
    /// Lets `read` take from `input`, which moves on. Adds the number of bytes to `taken`.
    fn take<T>(
        &mut self,
        input: &mut Input,
        taken: &mut usize,
        read: impl FnOnce(&mut Text) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let start = *input;
        let mut byte_at =
            |offset: usize| match start {
                Input::Stream(stream) => self.look_ahead(stream, offset),
                Input::String(text) => Ok(Some(self.read_known(text.offset(offset as i64), 1)?[0])
                    .filter(|&byte| byte != 0)),
            };
        let mut text = Text::new(&mut byte_at);
        let (found, len) = (read(&mut text)?, text.position);
        match input {
            Input::Stream(_) => drop(self.consume(len)?),
            Input::String(text) => *text = text.offset(len as i64),
        }
        *taken += len;
        Ok(found)
    }

    /// Reads a number from the string `text`, and stores where it ends unless `end` is null.
    fn parse(
        &mut self,
        text: Pointer,
        end: Pointer,
        read: impl FnOnce(&mut Text) -> Result<Option<Converted>, Stop>,
    ) -> Result<u128, Stop> {
        let mut len = 0;
        let number = self.take(&mut Input::String(text), &mut len, read)?;
        if !self.is_null(end)? {
            self.store_pointer(end, text.offset(len as i64))?;
        }
        match number {
            Some(Converted { bits, is_out_of_range: true }) => self.fail(Errno::Range, bits),
            number => Ok(number.map_or(0, |number| number.bits)),
        }
    }

    fn parse_integer(
        &mut self,
        text: Pointer,
        end: Pointer,
        base: u64,
        is_signed: bool,
    ) -> Result<u64, Stop> {
        if base == 1 || base > 36 {
            return self.fail(Errno::InvalidArgument, 0);
        }
        let width = self.result_type()?.bits;
        Ok(self.parse(text, end, |text| text.integer(base as u32, width, is_signed))? as u64)
    }

    fn parse_real(&mut self, text: Pointer, end: Pointer) -> Result<Real, Stop> {
        let Class::Float(kind) = self.result_type()?.class else {
            unreachable!("the declaration fits")
        };
        Ok(Real::from_bits(kind, self.parse(text, end, |text| text.real(kind))?))
    }

    /// Gives the number of fields that were stored, or `EOF` if the input ended before the first.
    fn scan(&mut self, mut input: Input, format: Pointer, mut values: Values) -> Result<i64, Stop> {
        let format = self.read_string(format)?;
        let (mut rest, mut stored, mut taken) = (&format[..], 0, 0);
        while let Some(&first) = rest.split_off_first() {
            let is_kept = first == b'%' && !rest.starts_with(b"*");
            let (mut letter, mut width, mut length) = (None, None, Length::Plain);
            if first == b'%' {
                rest = &rest[usize::from(!is_kept)..];
                (width, length) = (take_number(&mut rest), Length::take(&mut rest));
                letter = rest.split_off_first().copied();
            }
            if is_space(first) || letter.is_some_and(|letter| !b"cn[".contains(&letter)) {
                self.take(&mut input, &mut taken, |text| text.take_while(is_space))?;
            }
            let field = match letter {
                _ if is_space(first) => continue,
                Some(b'n') => Some(Field::Integer(taken as u128)),
                _ if self.take(&mut input, &mut taken, |text| text.peek())?.is_none() => {
                    return Ok(if stored == 0 { EOF } else { stored });
                }
                None | Some(b'%') => match self
                    .take(&mut input, &mut taken, |text| text.take_if(|byte| byte == first))?
                {
                    Some(_) => continue,
                    None => None,
                },
                Some(letter) => {
                    let real = [TypeId::FLOAT, TypeId::DOUBLE, self.long_double()]
                        [(length as usize).saturating_sub(2)];
                    let Class::Float(kind) = self.program.lane_type(real)?.class else {
                        unreachable!("it is real")
                    };
                    let read =
                        |text: &mut Text| read_field(text, letter, width, &mut rest, (real, kind));
                    self.take(&mut input, &mut taken, read)?
                }
            };
            let Some(field) = field else { break };
            if is_kept {
                let to = values.pointer(self)?;
                match field {
                    Field::Integer(bits) => {
                        self.store_integer(to, length.size(self), bits as i64)?
                    }
                    Field::Real(ty, real) => self.store(to, ty, &cells_of([real.lane]))?,
                    Field::Bytes(bytes) => self.write_plain(to, &bytes)?,
                }
                stored += i64::from(letter != Some(b'n'));
            }
        }
        Ok(stored)
    }
}

/// `None` if the text does not match. `format` starts after the conversion's `letter`.
fn read_field(
    text: &mut Text,
    letter: u8,
    width: Option<usize>,
    format: &mut &[u8],
    (real, kind): (TypeId, FloatKind),
) -> Result<Option<Field>, Stop> {
    text.limit = width.unwrap_or(if letter == b'c' { 1 } else { usize::MAX });
    let integer = |number: Option<Converted>| number.map(|number| Field::Integer(number.bits));
    let bytes = |bytes: Vec<u8>, end: &[u8]| {
        (!bytes.is_empty()).then(|| Field::Bytes([&bytes, end].concat()))
    };
    Ok(match letter.to_ascii_lowercase() {
        b'd' => integer(text.integer(10, 64, true)?),
        b'i' => integer(text.integer(0, 64, true)?),
        b'u' => integer(text.integer(10, 64, false)?),
        b'o' => integer(text.integer(8, 64, false)?),
        b'x' => integer(text.integer(16, 64, false)?),
        b'a' | b'e' | b'f' | b'g' => {
            text.real(kind)?.map(|number| Field::Real(real, Real::from_bits(kind, number.bits)))
        }
        b'c' => bytes(text.take_while(|_| true)?, b""),
        b's' => bytes(text.take_while(|byte| !is_space(byte))?, b"\0"),
        b'[' => {
            let set = take_set(format);
            bytes(text.take_while(|byte| set[usize::from(byte)])?, b"\0")
        }
        _ => {
            return Err(Stop::unsupported(format!("scanf conversion `{}`", letter.escape_ascii())));
        }
    })
}
