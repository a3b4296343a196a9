//! `std::cout`, `std::cerr` and `std::clog`, with libstdc++'s layout for 64-bit targets. Its headers
//! read and set a stream's flags, width and precision directly.

use crate::builtins::Builtin;
use crate::builtins::format::Conversion;
use crate::builtins::stdio::Stream;
use crate::builtins::table::{Ignored, NULL, Pointer, Real};
use crate::value::low_bits;
use crate::{Cell, Machine, ObjectKind, Stop};

pub(in crate::builtins) const FUNCTIONS: &[Builtin] = functions! { machine;
    "_ZNSt8ios_base4InitC1Ev _ZNSt8ios_base4InitD1Ev _ZSt21ios_base_library_initv" (_object: Ignored) -> () => ();
    "_ZNSt8ios_base15sync_with_stdioEb" (_is_synchronized: u8) -> bool => true;
    "_ZNSo3putEc" (out: Pointer, byte: u8) -> Pointer => machine.emit(out, &[byte])?;
    "_ZNSo5writeEPKcl" (out: Pointer, text: Pointer, len: u64) -> Pointer => {
        let text = machine.read_known(text, len)?.to_vec();
        machine.emit(out, &text)?
    };
    "_ZNSo5flushEv _ZSt5flushIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_" (out: Pointer) -> Pointer => {
        machine.flush();
        out
    };
    "_ZSt4endlIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_" (out: Pointer) -> Pointer => {
        machine.emit(out, b"\n")?;
        machine.flush();
        out
    };

    "_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_c _ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_h"
        (out: Pointer, byte: u8) -> Pointer => machine.insert(out, vec![byte])?;
    "_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc" (out: Pointer, text: Pointer) -> Pointer => {
        let text = machine.read_string(text)?;
        machine.insert(out, text)?
    };
    "_ZSt16__ostream_insertIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_PKS3_l"
        (out: Pointer, text: Pointer, len: u64) -> Pointer => {
        let text = machine.read_known(text, len)?.to_vec();
        machine.insert(out, text)?
    };
    "_ZStlsIcSt11char_traitsIcESaIcEERSt13basic_ostreamIT_T0_ES7_RKNSt7__cxx1112basic_stringIS4_S5_T1_EE"
        (out: Pointer, string: Pointer) -> Pointer => {
        let (text, len) = (machine.load_pointer(string)?, machine.load_integer(string.offset(8), 8)?);
        let text = machine.read_known(text, len as u64)?.to_vec();
        machine.insert(out, text)?
    };
    "_ZNSolsEb _ZNSo9_M_insertIbEERSoT_" (out: Pointer, value: u8) -> Pointer => {
        let words = if machine.flags(out)? & BOOL_ALPHA != 0 { ["false", "true"] } else { ["0", "1"] };
        machine.insert(out, words[usize::from(value != 0)].into())?
    };
    "_ZNSolsEs" (out: Pointer, value: u64) -> Pointer => machine.insert_integer(out, value, 16, b'd')?;
    "_ZNSolsEi" (out: Pointer, value: u64) -> Pointer => machine.insert_integer(out, value, 32, b'd')?;
    "_ZNSolsEl _ZNSolsEx _ZNSo9_M_insertIlEERSoT_ _ZNSo9_M_insertIxEERSoT_" (out: Pointer, value: u64) -> Pointer =>
        machine.insert_integer(out, value, 64, b'd')?;
    "_ZNSolsEt _ZNSolsEj _ZNSolsEm _ZNSolsEy _ZNSo9_M_insertImEERSoT_ _ZNSo9_M_insertIyEERSoT_"
        (out: Pointer, value: u64) -> Pointer => machine.insert_integer(out, value, 64, b'u')?;
    "_ZNSolsEf _ZNSolsEd _ZNSolsEe _ZNSo9_M_insertIdEERSoT_ _ZNSo9_M_insertIeEERSoT_" (out: Pointer, value: Real) -> Pointer =>
        machine.insert_real(out, value)?;

    "_ZNSolsEPFRSoS_E" (out: Pointer, manipulator: Pointer) -> Pointer => machine.call_back(manipulator, &[out])?;
    "_ZNSolsEPFRSt8ios_baseS0_E" (out: Pointer, manipulator: Pointer) -> Pointer =>
        machine.call_back(manipulator, &[out.offset(BASE)]).map(|_| out)?;
    "_ZStlsIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_St5_Setw" (out: Pointer, width: i64) -> Pointer =>
        machine.store_integer(out.offset(WIDTH), 8, width).map(|()| out)?;
    "_ZStlsIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_St13_Setprecision" (out: Pointer, digits: i64) -> Pointer =>
        machine.store_integer(out.offset(PRECISION), 8, digits).map(|()| out)?;
    "_ZStlsIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_St8_SetfillIS3_E" (out: Pointer, fill: u8) -> Pointer =>
        machine.write_plain(out.offset(FILL), &[fill]).map(|()| out)?;
};

/// Offsets in a `std::ostream`, whose virtual base holds all its state.
const BASE: i64 = 8;
const PRECISION: i64 = BASE + 8;
const WIDTH: i64 = BASE + 16;
const FLAGS: i64 = BASE + 24;
const FILL: i64 = BASE + 224;
const CTYPE: i64 = BASE + 240;

/// The offset in a `std::ctype<char>` of a flag that says that the table after it is ready.
const WIDENING: i64 = 56;

const BOOL_ALPHA: i64 = 1;
const DECIMAL: i64 = 1 << 1;
const FIXED: i64 = 1 << 2;
const HEXADECIMAL: i64 = 1 << 3;
const LEFT: i64 = 1 << 5;
const OCTAL: i64 = 1 << 6;
const SCIENTIFIC: i64 = 1 << 8;
const SHOW_BASE: i64 = 1 << 9;
const SHOW_POINT: i64 = 1 << 10;
const SHOW_PLUS: i64 = 1 << 11;
const UPPERCASE: i64 = 1 << 14;

pub(super) fn stream_called(name: &[u8]) -> Option<Stream> {
    match name {
        b"_ZSt4cout" => Some(Stream::Output),
        b"_ZSt4cerr" | b"_ZSt4clog" => Some(Stream::Error),
        _ => None,
    }
}

/// The conversion of `printf` that does what a stream's `flags` ask.
fn conversion(flags: i64, letter: u8, shows_more: i64) -> Conversion<'static> {
    let signs: [&[u8]; 4] = [b"", b"+", b"#", b"+#"];
    Conversion {
        flags: signs
            [usize::from(flags & SHOW_PLUS != 0) + 2 * usize::from(flags & shows_more != 0)],
        letter: if flags & UPPERCASE != 0 && b"xega".contains(&letter) {
            letter.to_ascii_uppercase()
        } else {
            letter
        },
        ..Conversion::default()
    }
}

impl Machine<'_> {
    pub(super) fn set_up_ostream(&mut self, out: Pointer) -> Result<(), Stop> {
        let vtable = self.static_buffer("ostream vtable", 24)?;
        self.initialize_words(vtable, &[Cell::int(BASE as u64), NULL, NULL]);
        let ctype = self.static_buffer("ctype<char>", 576)?;
        self.initialize(ctype.offset(WIDENING), 1, Cell::int(1));
        (0..256)
            .for_each(|c| self.initialize(ctype.offset(WIDENING + 1 + c), 1, Cell::int(c as u64)));
        self.initialize_words(out, &[vtable.offset(24), NULL, Cell::int(6)]);
        self.initialize(out.offset(FLAGS), 4, Cell::int(DECIMAL as u64));
        // The fill character, and a flag that says that it is set.
        self.initialize(out.offset(FILL), 1, Cell::int(b' '.into()));
        self.initialize(out.offset(FILL + 1), 1, Cell::int(1));
        self.initialize_words(out.offset(CTYPE), &[ctype]);
        Ok(())
    }

    fn flags(&mut self, out: Pointer) -> Result<i64, Stop> {
        self.load_integer(out.offset(FLAGS), 4)
    }

    fn emit(&mut self, out: Pointer, text: &[u8]) -> Result<Pointer, Stop> {
        let stream = match self.object(self.object_of(out)).kind {
            ObjectKind::Variable(id) => stream_called(self.module.name(id)),
            _ => None,
        };
        let stream =
            stream.ok_or_else(|| Stop::unsupported("C++ stream other than the standard ones"))?;
        self.write_to(stream, text).map(|_| out)
    }

    /// Pads `text` to the stream's width, which then lapses.
    fn insert(&mut self, out: Pointer, text: Vec<u8>) -> Result<Pointer, Stop> {
        let width = self.load_integer(out.offset(WIDTH), 8)?.clamp(0, 1 << 16) as usize;
        let padding =
            self.read_known(out.offset(FILL), 1)?.repeat(width.saturating_sub(text.len()));
        self.store_integer(out.offset(WIDTH), 8, 0)?;
        let parts = if self.flags(out)? & LEFT != 0 { [text, padding] } else { [padding, text] };
        self.emit(out, &parts.concat())
    }

    fn insert_integer(
        &mut self,
        out: Pointer,
        bits: u64,
        width: u32,
        decimal: u8,
    ) -> Result<Pointer, Stop> {
        let flags = self.flags(out)?;
        let letter = match flags & (DECIMAL | HEXADECIMAL | OCTAL) {
            HEXADECIMAL => b'x',
            OCTAL => b'o',
            _ => decimal,
        };
        self.insert(
            out,
            conversion(flags, letter, SHOW_BASE).integer(bits & low_bits(width), width),
        )
    }

    fn insert_real(&mut self, out: Pointer, value: Real) -> Result<Pointer, Stop> {
        let (flags, digits) = (self.flags(out)?, self.load_integer(out.offset(PRECISION), 8)?);
        let letter = match flags & (FIXED | SCIENTIFIC) {
            0 => b'g',
            FIXED => b'f',
            SCIENTIFIC => b'e',
            _ => b'a',
        };
        let precision = usize::try_from(digits.min(1 << 16)).ok().filter(|_| letter != b'a');
        let value = if value.kind.bits() < 64 {
            Real::from_host(irvet_ir::FloatKind::Double, value.to_host())
        } else {
            value
        };
        self.insert(
            out,
            Conversion { precision, ..conversion(flags, letter, SHOW_POINT) }.real(&value)?,
        )
    }
}
