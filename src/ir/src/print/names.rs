//! Names and strings: numbering, quoting and escaping.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashSet;

use super::Printer;
use crate::{Body, Context, GlobalId, Symbol, TypeId, Value};

#[derive(Clone, Copy, Default)]
pub(super) enum Name {
    Number(u32),
    Text(Symbol),
    /// The value is not in the body, which is a fault of whoever still refers to it.
    #[default]
    Missing,
}

/// Hands out names that differ from one another.
#[derive(Default)]
pub(super) struct UniqueNames {
    taken: FxHashSet<Symbol>,
    last_suffix: u32,
}

impl UniqueNames {
    pub(super) fn claim(&mut self, cx: &Context, wanted: Symbol) -> Symbol {
        let mut name = wanted;
        while !self.taken.insert(name) {
            self.last_suffix += 1;
            name =
                cx.symbol([&cx[wanted][..], format!(".{}", self.last_suffix).as_bytes()].concat());
        }
        name
    }
}

/// The names of one body's values.
#[derive(Default)]
pub(super) struct LocalNames {
    params: Vec<Name>,
    blocks: Vec<Name>,
    insts: Vec<Name>,
}

impl LocalNames {
    pub(super) fn assign(&mut self, cx: &Context, body: &Body) {
        let (mut unique, mut numbers) = (UniqueNames::default(), 0..);
        let mut name = |wanted: Option<Symbol>| match wanted.filter(|&name| !cx[name].is_empty()) {
            Some(wanted) => Name::Text(unique.claim(cx, wanted)),
            None => numbers.next().map_or(Name::Missing, Name::Number),
        };
        self.params = body.params().map(|param| name(body[param].name)).collect();
        self.blocks = vec![Name::Missing; body.block_id_bound()];
        self.insts = vec![Name::Missing; body.inst_id_bound()];
        for &block in body.blocks() {
            self.blocks[block.index()] = name(body[block].name);
            for &inst in body[block].insts().iter().filter(|&&inst| body[inst].ty != TypeId::VOID) {
                self.insts[inst.index()] = name(body[inst].name);
            }
        }
    }

    #[inline]
    pub(super) fn get(&self, value: Value) -> Name {
        let name = match value {
            Value::Inst(inst) => self.insts.get(inst.index()),
            Value::Param(param) => self.params.get(param.index()),
            Value::Block(block) => self.blocks.get(block.index()),
            Value::Const(_) => None,
        };
        name.copied().unwrap_or_default()
    }
}

pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.' | b'_')
}

impl Printer<'_> {
    /// The name after its sigil, in quotes if it needs them.
    #[inline]
    pub(super) fn name(&mut self, sigil: &str, name: Name) {
        self.text(sigil);
        match name {
            Name::Number(number) => self.number(number),
            Name::Missing => self.text("<missing>"),
            Name::Text(symbol) => {
                let bytes = &self.cx[symbol];
                if bytes.first().is_some_and(|first| !first.is_ascii_digit())
                    && bytes.iter().copied().all(is_name_byte)
                {
                    self.out.extend_from_slice(bytes);
                } else {
                    self.quoted(bytes);
                }
            }
        }
    }

    pub(super) fn global_name(&mut self, id: GlobalId) {
        let name = match self.module.get(id).map(|global| global.name) {
            None => Name::Missing,
            Some(Some(name)) => Name::Text(name),
            Some(None) => {
                if self.global_numbers.is_empty() {
                    let unnamed =
                        self.globals_in_order().filter(|&id| self.module[id].name.is_none());
                    self.global_numbers = unnamed.zip(0..).collect();
                }
                Name::Number(self.global_numbers[&id])
            }
        };
        self.name("@", name);
    }

    pub(super) fn string(&mut self, symbol: Symbol) {
        self.quoted(&self.cx[symbol]);
    }

    pub(super) fn quoted(&mut self, bytes: &[u8]) {
        self.out.push(b'"');
        for &byte in bytes {
            match byte {
                b'\\' => self.text(r"\\"),
                b' '..=b'~' if byte != b'"' => self.out.push(byte),
                _ => self.escaped(byte),
            }
        }
        self.out.push(b'"');
    }

    pub(super) fn escaped(&mut self, byte: u8) {
        let digit = |nibble: u8| b"0123456789ABCDEF"[usize::from(nibble)];
        self.out.extend([b'\\', digit(byte >> 4), digit(byte & 15)]);
    }
}
