//! `<ctype.h>` in the C locale, and the integer functions that need no memory.

use super::Builtin;
use super::numerals::is_space;
use super::table::Pointer;
use crate::value::low_bits;
use crate::{Cell, Cells, FaultKind, Machine, Stop};

pub(super) const FUNCTIONS: &[Builtin] = functions! { machine;
    "isdigit" (c: i64) -> bool => (48..58).contains(&c);
    "isascii" (c: u64) -> bool => c < 128;
    "toascii" (c: u8) -> u8 => c & 127;
    "ffs ffsl ffsll" (value: u64) -> u64 => if value == 0 { 0 } else { u64::from(value.trailing_zeros()) + 1 };
    "abs labs llabs imaxabs" (value: i64) -> Cells => {
        // LLVM turns it into `llvm.abs`, with poison for the least value.
        let overflows = value.unsigned_abs() >> (machine.result_type()?.bits.min(64) - 1) != 0;
        Cells::from_slice(&[if overflows { Cell::POISON } else { Cell::int(value.unsigned_abs()) }])
    };
};

pub(super) const TABLES: &[Builtin] = functions! { machine;
    "isupper islower isalpha isxdigit isspace isprint isgraph isblank iscntrl ispunct isalnum" (c: i64) -> u64 => {
        let class = CLASSES.iter().position(|class| class.0.as_bytes() == machine.callee_name());
        class.map_or(0, |class| class_mask(machine, class, c))
    };
    "toupper" (c: i64) -> i64 => change_case(c, u8::to_ascii_uppercase);
    "tolower" (c: i64) -> i64 => change_case(c, u8::to_ascii_lowercase);
    "__ctype_b_loc" () -> Pointer =>
        machine.character_table(2, |machine, c| (0..CLASSES.len()).map(|class| class_mask(machine, class, c)).sum())?;
    "__ctype_toupper_loc" () -> Pointer => machine.character_table(4, |_, c| change_case(c, u8::to_ascii_uppercase) as u64)?;
    "__ctype_tolower_loc" () -> Pointer => machine.character_table(4, |_, c| change_case(c, u8::to_ascii_lowercase) as u64)?;
    "div ldiv lldiv imaxdiv" (a: i64, b: i64) -> Cells => {
        let quotient = a.checked_div(b).ok_or(if b == 0 { FaultKind::DivisionByZero } else { FaultKind::DivisionOverflow })?;
        let [quotient, rest] = [quotient, a % b].map(|part| part as u64);
        // A pair of `int` comes back in one register.
        match machine.result_type() {
            Ok(_) => Cells::from_slice(&[Cell::int(rest << 32 | quotient & low_bits(32))]),
            Err(_) => Cells::from_slice(&[Cell::int(quotient), Cell::int(rest)]),
        }
    };
};

type Class = (&'static str, fn(&u8) -> bool);

/// In the order of their bits in glibc's table, which its headers read directly.
const CLASSES: [Class; 12] = [
    ("isupper", u8::is_ascii_uppercase),
    ("islower", u8::is_ascii_lowercase),
    ("isalpha", u8::is_ascii_alphabetic),
    ("isdigit", u8::is_ascii_digit),
    ("isxdigit", u8::is_ascii_hexdigit),
    ("isspace", |&c| is_space(c)),
    ("isprint", |&c| c == b' ' || c.is_ascii_graphic()),
    ("isgraph", u8::is_ascii_graphic),
    ("isblank", |c| b" \t".contains(c)),
    ("iscntrl", u8::is_ascii_control),
    ("ispunct", u8::is_ascii_punctuation),
    ("isalnum", u8::is_ascii_alphanumeric),
];

/// The bit of `class` if `c` is in it. The table is big-endian on every target.
fn class_mask(machine: &Machine, class: usize, c: i64) -> u64 {
    let bit = u16::from(u8::try_from(c).is_ok_and(|c| CLASSES[class].1(&c))) << class;
    if machine.module.layout.is_big_endian() { bit } else { bit.swap_bytes() }.into()
}

fn change_case(c: i64, change: fn(&u8) -> u8) -> i64 {
    u8::try_from(c).map_or(c, |c| change(&c).into())
}

impl Machine<'_> {
    /// A pointer to a pointer to a table that a signed or an unsigned `char` may index.
    fn character_table(
        &mut self,
        size: i64,
        entry: fn(&Self, i64) -> u64,
    ) -> Result<Pointer, Stop> {
        let word = self.word();
        self.static_object(self.callee_name(), (word + 384 * size) as u64, |machine, object| {
            let table = object.offset(word + 128 * size);
            machine.initialize_words(object, &[table]);
            for c in -128..256 {
                machine.initialize(
                    table.offset(c * size),
                    size as usize,
                    Cell::int(entry(machine, c)),
                );
            }
            machine.set_constant(machine.object_of(object));
            Ok(())
        })
    }
}
