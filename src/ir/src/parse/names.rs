//! Tables of names that may be used before they are defined.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::Result;
use super::lexer::{invalid, number, unquote};
use crate::{Context, SourcePos, Symbol};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Name {
    Number(u32),
    Text(Symbol),
}

impl Name {
    /// The usual name, which is a number that cannot be too large.
    #[inline]
    pub(super) fn short_number(text: &[u8]) -> Option<Self> {
        let push = |number: u32, digit: &u8| {
            digit.is_ascii_digit().then(|| 10 * number + u32::from(digit - b'0'))
        };
        (text.len() < 10).then(|| text.iter().try_fold(0, push))?.map(Self::Number)
    }

    /// Reads a name without its sigil or colon.
    pub(super) fn new(cx: &Context, text: &[u8], pos: SourcePos) -> Result<Self> {
        if text.iter().all(u8::is_ascii_digit) {
            return number(text, pos).map(Self::Number);
        }
        let text = unquote(text);
        if text.contains(&0) {
            return Err(invalid(pos, "a name cannot contain a zero byte"));
        }
        Ok(Self::Text(cx.symbol(text)))
    }

    pub(super) fn symbol(self) -> Option<Symbol> {
        if let Self::Text(symbol) = self { Some(symbol) } else { None }
    }

    pub(super) fn show(self, cx: &Context, sigil: char) -> String {
        match self {
            Self::Number(number) => format!("`{sigil}{number}`"),
            Self::Text(symbol) => format!("`{sigil}{}`", &cx[symbol]),
        }
    }
}

#[derive(Clone)]
struct Slot<T> {
    value: T,
    /// The first use, until the name is defined.
    awaited_since: Option<SourcePos>,
}

#[derive(Clone)]
pub(super) struct Names<T> {
    sigil: char,
    slots: FxHashMap<Name, Slot<T>>,
    awaited: usize,
    /// The least number that the next numbered definition may have.
    next_number: u32,
}

impl<T: Copy> Names<T> {
    pub(super) fn new(sigil: char) -> Self {
        Self { sigil, slots: FxHashMap::default(), awaited: 0, next_number: 0 }
    }

    pub(super) fn clear(&mut self) {
        self.slots.clear();
        // Clearing costs the capacity, so one huge function must not burden those after it.
        self.slots.shrink_to(1024);
        (self.awaited, self.next_number) = (0, 0);
    }

    /// What `name` stands for, which is a new `placeholder` if this is its first mention.
    #[inline]
    pub(super) fn refer(
        &mut self,
        name: Name,
        pos: SourcePos,
        placeholder: impl FnOnce() -> T,
    ) -> T {
        let awaited = || {
            self.awaited += 1;
            Slot { value: placeholder(), awaited_since: Some(pos) }
        };
        self.slots.entry(name).or_insert_with(awaited).value
    }

    /// Defines `name` as a `fresh` value, or else as the placeholder that earlier uses got.
    #[inline]
    pub(super) fn define(
        &mut self,
        cx: &Context,
        name: Name,
        pos: SourcePos,
        fresh: impl FnOnce() -> T,
    ) -> Result<T> {
        match self.slots.entry(name) {
            Entry::Vacant(entry) => {
                Ok(entry.insert(Slot { value: fresh(), awaited_since: None }).value)
            }
            Entry::Occupied(mut entry) => {
                if entry.get_mut().awaited_since.take().is_none() {
                    let name = name.show(cx, self.sigil);
                    return Err(invalid(pos, format_args!("{name} is defined twice")));
                }
                self.awaited -= 1;
                Ok(entry.get().value)
            }
        }
    }

    /// The name of a definition: the written one, or else the next number. Numbers must increase.
    #[inline]
    pub(super) fn claim(
        &mut self,
        cx: &Context,
        written: Option<Name>,
        pos: SourcePos,
    ) -> Result<Name> {
        let number = match written {
            Some(Name::Text(symbol)) if !cx[symbol].is_empty() => return Ok(Name::Text(symbol)),
            Some(Name::Number(number)) => number,
            _ => self.next_number,
        };
        if number < self.next_number {
            let least = Name::Number(self.next_number).show(cx, self.sigil);
            return Err(invalid(pos, format_args!("expected a number of {least} or above")));
        }
        self.next_number = number.saturating_add(1);
        Ok(Name::Number(number))
    }

    pub(super) fn are_all_defined(&self) -> bool {
        self.awaited == 0
    }

    /// The names that are used and not defined, in the order of their first uses.
    pub(super) fn undefined(&self) -> Vec<(Name, T, SourcePos)> {
        let slots = self.slots.iter().take(if self.awaited == 0 { 0 } else { usize::MAX });
        let mut undefined: Vec<_> = slots
            .filter_map(|(&name, slot)| Some((name, slot.value, slot.awaited_since?)))
            .collect();
        undefined.sort_by_key(|&(_, _, pos)| pos.0);
        undefined
    }

    pub(super) fn require_all_defined(&self, cx: &Context) -> Result<()> {
        match self.undefined().first() {
            Some(&(name, _, pos)) => {
                Err(invalid(pos, format_args!("{} is not defined", name.show(cx, self.sigil))))
            }
            None => Ok(()),
        }
    }
}
