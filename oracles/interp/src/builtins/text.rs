//! The library's checked accesses to strings, numbers and pointers.
//!
//! A string function first looks at the bytes without any check, to learn how far it will read,
//! and then has that whole access checked at once.

use irvet_ir::TypeId;
use irvet_ir::attr::ModRef;

use super::table::Pointer;
use crate::checks::access::{Place, Request};
use crate::value::{low_bits, sign_extend};
use crate::{Bytes, Cell, Machine, Stop};

impl Machine<'_> {
    /// The bytes from `pointer` to the end of its object, unchecked.
    pub(super) fn peek(&self, pointer: Pointer) -> &[u8] {
        let object = &self.memory.objects[self.object_for(pointer, Default::default())];
        object.bytes.data.get(pointer.bits.wrapping_sub(object.base) as usize..).unwrap_or_default()
    }

    /// Reads `len` bytes, each of which must be well defined.
    pub(super) fn read_known(&mut self, pointer: Pointer, len: u64) -> Result<&[u8], Stop> {
        if len == 0 {
            return Ok(&[]);
        }
        let place = self.authorize(pointer, Request::new(ModRef::READ, len))?;
        if !self.is_plain(&place) {
            let mut bytes = Bytes::default();
            self.view(&place, &mut bytes);
            for offset in 0..bytes.len() {
                let byte = self.reveal_byte(bytes.byte(offset))?;
                self.require_number(byte)?;
            }
        }
        Ok(&self.memory.objects[place.object].bytes.data[place.offsets()])
    }

    /// Whether a read of `place` sees nothing but known numbers.
    pub(super) fn is_plain(&self, place: &Place) -> bool {
        place.hidden.is_empty()
            && self.memory.objects[place.object].bytes.plain(place.offsets()).is_some()
    }

    /// Reads up to the first byte that `ends` it, or else `limit` bytes. Gives those before it.
    pub(super) fn read_until(
        &mut self,
        pointer: Pointer,
        limit: u64,
        ends: impl Fn(u8) -> bool,
    ) -> Result<&[u8], Stop> {
        let len =
            self.peek(pointer).iter().take(limit as usize).take_while(|&&byte| !ends(byte)).count();
        Ok(&self.read_known(pointer, limit.min(len as u64 + 1))?[..len])
    }

    /// The bytes before the terminator, but at most `limit` of them.
    pub(super) fn read_bounded(&mut self, pointer: Pointer, limit: u64) -> Result<&[u8], Stop> {
        self.read_until(pointer, limit, |byte| byte == 0)
    }

    pub(super) fn read_string(&mut self, pointer: Pointer) -> Result<Vec<u8>, Stop> {
        Ok(self.read_bounded(pointer, u64::MAX)?.to_vec())
    }

    pub(super) fn string_length(&mut self, pointer: Pointer, limit: u64) -> Result<u64, Stop> {
        Ok(self.read_bounded(pointer, limit)?.len() as u64)
    }

    /// Writes `text` and a terminator.
    pub(crate) fn write_string(&mut self, pointer: Pointer, text: &[u8]) -> Result<(), Stop> {
        self.write_plain(pointer, &[text, &[0]].concat())
    }

    /// A heap block that holds `text` and a terminator.
    pub(crate) fn new_string(&mut self, text: &[u8]) -> Result<Pointer, Stop> {
        let block = self.allocate(text.len() as u64 + 1, None, true)?;
        let id = self.memory.object_of(block.origin);
        self.memory.objects[id].bytes.put_plain(0, text);
        Ok(block)
    }

    /// The size of a pointer, a `long` and a `size_t`.
    pub(crate) fn word(&self) -> i64 {
        i64::from(self.program.pointer_bits / 8)
    }

    pub(super) fn is_null(&self, pointer: Pointer) -> Result<bool, Stop> {
        Ok(self.require_known(pointer, crate::FaultKind::IllDefinedPointer)?.bits == 0)
    }

    pub(super) fn load_pointer(&mut self, from: Pointer) -> Result<Pointer, Stop> {
        Ok(self.load(from, TypeId::PTR)?[0])
    }

    pub(crate) fn store_pointer(&mut self, to: Pointer, value: Pointer) -> Result<(), Stop> {
        self.store(to, TypeId::PTR, &[value])
    }

    /// Loads a signed integer of `size` bytes.
    pub(super) fn load_integer(&mut self, from: Pointer, size: i64) -> Result<i64, Stop> {
        let cell = self.load(from, self.module.cx.int_type(8 * size as u32))?[0];
        Ok(sign_extend(self.require_number(cell)?, 8 * size as u32))
    }

    pub(super) fn store_integer(&mut self, to: Pointer, size: i64, value: i64) -> Result<(), Stop> {
        let width = 8 * size as u32;
        self.store(to, self.module.cx.int_type(width), &[Cell::int(value as u64 & low_bits(width))])
    }
}
