//! The functions of `<string.h>`.

use irvet_ir::attr::ModRef;

use super::Builtin;
use super::statics::describe_error;
use super::table::{NULL, Pointer};
use crate::checks::access::Request;
use crate::{Bytes, Cell, Cells, Machine, Stop};

const UNBOUNDED: u64 = u64::MAX;

pub(super) const FUNCTIONS: &[Builtin] = functions! { machine;
    "memcpy" (to: Pointer, from: Pointer, len: u64) -> Pointer => machine.copy(to, from, len, false).map(|()| to)?;
    "mempcpy" (to: Pointer, from: Pointer, len: u64) -> Pointer =>
        machine.copy(to, from, len, false).map(|()| to.offset(len as i64))?;
    "memmove" (to: Pointer, from: Pointer, len: u64) -> Pointer => machine.copy(to, from, len, true).map(|()| to)?;
    "bcopy" (from: Pointer, to: Pointer, len: u64) -> () => machine.copy(to, from, len, true)?;
    "memset" (to: Pointer, byte: u8, len: u64) -> Pointer => machine.fill(to, Cell::int(byte.into()), len).map(|()| to)?;
    "bzero explicit_bzero" (to: Pointer, len: u64) -> () => machine.fill(to, Cell::int(0), len)?;
    "memcmp bcmp" (a: Pointer, b: Pointer, len: u64) -> Cells => Cells::from_slice(&[machine.compare_bytes(a, b, len)?]);
    "memchr" (start: Pointer, wanted: u8, len: u64) -> Pointer => {
        // LLVM may read a source's bytes past the match.
        if machine.role.is_source() {
            machine.read_known(start, len)?;
        }
        let before = machine.read_until(start, len, |byte| byte == wanted)?.len();
        found_at(start, Some(before).filter(|&before| (before as u64) < len))
    };
    "memrchr" (start: Pointer, wanted: u8, len: u64) -> Pointer =>
        found_at(start, machine.read_known(start, len)?.iter().rposition(|&byte| byte == wanted));

    "strlen" (text: Pointer) -> u64 => machine.string_length(text, UNBOUNDED)?;
    "strnlen" (text: Pointer, limit: u64) -> u64 => machine.string_length(text, limit)?;
    "strcmp strcoll" (a: Pointer, b: Pointer) -> i64 => machine.compare_strings(a, b, UNBOUNDED, |byte| byte)?;
    "strncmp" (a: Pointer, b: Pointer, limit: u64) -> i64 => machine.compare_strings(a, b, limit, |byte| byte)?;
    "strcasecmp" (a: Pointer, b: Pointer) -> i64 =>
        machine.compare_strings(a, b, UNBOUNDED, |byte| byte.to_ascii_lowercase())?;
    "strncasecmp" (a: Pointer, b: Pointer, limit: u64) -> i64 =>
        machine.compare_strings(a, b, limit, |byte| byte.to_ascii_lowercase())?;

    "strcpy" (to: Pointer, from: Pointer) -> Pointer => machine.copy_string(to, from, UNBOUNDED).map(|_| to)?;
    "stpcpy" (to: Pointer, from: Pointer) -> Pointer => machine.copy_string(to, from, UNBOUNDED)?;
    "strncpy" (to: Pointer, from: Pointer, len: u64) -> Pointer => machine.copy_padded(to, from, len).map(|_| to)?;
    "stpncpy" (to: Pointer, from: Pointer, len: u64) -> Pointer => machine.copy_padded(to, from, len)?;
    "strcat" (to: Pointer, from: Pointer) -> Pointer => machine.append(to, from, UNBOUNDED)?;
    "strncat" (to: Pointer, from: Pointer, limit: u64) -> Pointer => machine.append(to, from, limit)?;
    "strdup" (text: Pointer) -> Pointer => machine.duplicate(text, UNBOUNDED)?;
    "strndup" (text: Pointer, limit: u64) -> Pointer => machine.duplicate(text, limit)?;

    "strchr" (text: Pointer, wanted: u8) -> Pointer => {
        let end = machine.span(text, |byte| byte != wanted)?;
        if machine.peek(end)[0] == wanted { end } else { NULL }
    };
    "strrchr" (text: Pointer, wanted: u8) -> Pointer => {
        let bytes = machine.read_bounded(text, UNBOUNDED)?;
        found_at(text, if wanted == 0 { Some(bytes.len()) } else { bytes.iter().rposition(|&byte| byte == wanted) })
    };
    "strstr" (text: Pointer, part: Pointer) -> Pointer => {
        let part = machine.read_string(part)?;
        found_at(text, bstr::ByteSlice::find(machine.read_bounded(text, UNBOUNDED)?, part))
    };
    "strspn" (text: Pointer, set: Pointer) -> u64 => machine.span_of(text, set, true)?.bits - text.bits;
    "strcspn" (text: Pointer, set: Pointer) -> u64 => machine.span_of(text, set, false)?.bits - text.bits;
    "strpbrk" (text: Pointer, set: Pointer) -> Pointer => {
        let end = machine.span_of(text, set, false)?;
        if machine.peek(end)[0] == 0 { NULL } else { end }
    };
};

pub(super) const STATEFUL: &[Builtin] = functions! { machine;
    "strerror" (number: i64) -> Pointer => machine.static_string(describe_error(number).as_bytes())?;
    "strtok" (text: Pointer, separators: Pointer) -> Pointer => {
        let start = if machine.is_null(text)? { machine.system.next_token } else { text };
        let token;
        (token, machine.system.next_token) = machine.next_token(start, separators)?;
        token
    };
    "strtok_r" (text: Pointer, separators: Pointer, state: Pointer) -> Pointer => {
        let start = if machine.is_null(text)? { machine.load_pointer(state)? } else { text };
        let (token, rest) = machine.next_token(start, separators)?;
        machine.store_pointer(state, rest).map(|()| token)?
    };
};

fn found_at(start: Pointer, offset: Option<usize>) -> Pointer {
    offset.map_or(NULL, |offset| start.offset(offset as i64))
}

impl Machine<'_> {
    fn compare_bytes(&mut self, a: Pointer, b: Pointer, len: u64) -> Result<Cell, Stop> {
        if len == 0 {
            return Ok(Cell::int(0));
        }
        let left = self.authorize(a, Request::new(ModRef::READ, len))?;
        let right = self.authorize(b, Request::new(ModRef::READ, len))?;
        // LLVM may compare whole words, so a source must know every byte, even past a difference.
        for place in [&left, &right] {
            if self.is_plain(place) {
                continue;
            }
            let mut bytes = Bytes::default();
            self.view(place, &mut bytes);
            for offset in 0..bytes.len() {
                if !self.reveal_byte(bytes.byte(offset))?.is_known() && self.role.is_source() {
                    return Ok(Cell::POISON);
                }
            }
        }
        let mut pairs = self.peek(a).iter().zip(self.peek(b)).take(len as usize);
        let difference =
            pairs.find(|(a, b)| a != b).map_or(0, |(&a, &b)| i64::from(a) - i64::from(b));
        Ok(Cell::int(self.ordering(difference) as u64))
    }

    fn compare_strings(
        &mut self,
        a: Pointer,
        b: Pointer,
        limit: u64,
        key: impl Fn(u8) -> u8,
    ) -> Result<i64, Stop> {
        // LLVM may read a source's strings to their ends.
        if self.role.is_source() {
            self.read_bounded(a, limit)?;
            self.read_bounded(b, limit)?;
        }
        let pairs = self.peek(a).iter().zip(self.peek(b)).take(limit as usize);
        let same = pairs.take_while(|&(&a, &b)| a != 0 && key(a) == key(b)).count();
        let len = limit.min(same as u64 + 1);
        let mut last =
            |text| Ok::<_, Stop>(self.read_known(text, len)?.last().map_or(0, |&byte| key(byte)));
        let difference = i64::from(last(a)?) - i64::from(last(b)?);
        Ok(self.ordering(difference))
    }

    /// C fixes only the sign of a comparison's result. LLVM gives the difference, or else one.
    fn ordering(&mut self, difference: i64) -> i64 {
        let is_unit = self.role.is_source() && difference.abs() > 1 && self.decide(false);
        if is_unit { difference.signum() } else { difference }
    }

    /// Copies at most `limit` bytes and adds a terminator, to which the result points.
    fn copy_string(&mut self, to: Pointer, from: Pointer, limit: u64) -> Result<Pointer, Stop> {
        let len = self.string_length(from, limit)?;
        self.copy(to, from, limit.min(len + 1), false)?;
        let end = to.offset(len as i64);
        self.fill(end, Cell::int(0), (len == limit).into()).map(|()| end)
    }

    fn copy_padded(&mut self, to: Pointer, from: Pointer, size: u64) -> Result<Pointer, Stop> {
        let len = self.string_length(from, size)?;
        self.copy(to, from, len, false)?;
        let end = to.offset(len as i64);
        self.fill(end, Cell::int(0), size - len).map(|()| end)
    }

    fn append(&mut self, to: Pointer, from: Pointer, limit: u64) -> Result<Pointer, Stop> {
        let len = self.string_length(to, UNBOUNDED)?;
        self.copy_string(to.offset(len as i64), from, limit).map(|_| to)
    }

    fn duplicate(&mut self, text: Pointer, limit: u64) -> Result<Pointer, Stop> {
        let text = self.read_bounded(text, limit)?.to_vec();
        self.new_string(&text)
    }

    /// The first byte of `text` that is not `wanted`, or else its terminator.
    fn span(&mut self, text: Pointer, wanted: impl Fn(u8) -> bool) -> Result<Pointer, Stop> {
        if self.role.is_source() {
            self.read_bounded(text, UNBOUNDED)?;
        }
        let len = self.read_until(text, UNBOUNDED, |byte| byte == 0 || !wanted(byte))?.len();
        Ok(text.offset(len as i64))
    }

    fn span_of(&mut self, text: Pointer, set: Pointer, is_inside: bool) -> Result<Pointer, Stop> {
        let set = self.read_string(set)?;
        self.span(text, |byte| set.contains(&byte) == is_inside)
    }

    /// Ends the first token of `text` with a terminator. Gives it, and what follows it.
    fn next_token(
        &mut self,
        text: Pointer,
        separators: Pointer,
    ) -> Result<(Pointer, Pointer), Stop> {
        let start = self.span_of(text, separators, true)?;
        let end = self.span_of(start, separators, false)?;
        if self.peek(end)[0] == 0 {
            return Ok((if start == end { NULL } else { start }, end));
        }
        self.write_plain(end, &[0]).map(|()| (start, end.offset(1)))
    }
}
