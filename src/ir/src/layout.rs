//! The data layout: sizes, alignments and offsets of types.
//!
//! Sizes saturate at `u64::MAX`. A scalable vector counts with its least size, and a type that
//! has no size counts as empty.

use std::sync::Arc;

use parking_lot::RwLock;
use rustc_hash::FxHashMap;

use crate::{AddrSpace, Context, Type, TypeId};

/// A power of two, at most 2<sup>32</sup>.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Align(u8);

impl Align {
    pub const ONE: Self = Self(0);
    pub const MAX: Self = Self(32);

    pub fn new(bytes: u64) -> Option<Self> {
        (bytes.is_power_of_two() && bytes <= Self::MAX.bytes()).then(|| Self::of_offset(bytes))
    }

    /// The largest alignment that divides `offset`.
    pub fn of_offset(offset: u64) -> Self {
        Self(offset.trailing_zeros() as u8).min(Self::MAX)
    }

    #[inline]
    pub fn bytes(self) -> u64 {
        1 << self.0
    }

    pub fn round_up(self, size: u64) -> u64 {
        size.checked_next_multiple_of(self.bytes()).unwrap_or(u64::MAX)
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("invalid data layout: `{spec}` {problem}")]
pub struct LayoutError {
    spec: String,
    problem: &'static str,
}

#[derive(Debug)]
pub struct StructLayout {
    pub offsets: Box<[u64]>,
    /// Includes the padding at the end.
    pub size: u64,
    /// The largest alignment of a field, or 1 if packed.
    align: Align,
}

#[derive(Clone, Copy, Debug)]
struct Alignments {
    abi: Align,
    preferred: Align,
}

#[derive(Clone, Copy, Debug)]
struct PointerSpec {
    bits: u32,
    index_bits: u32,
    align: Alignments,
}

/// Rows of a width in bits, or an address space, and what holds for it. Later rows win.
type Table<T> = Vec<(u32, T)>;

fn lookup<T: Copy>(table: &Table<T>, key: u32) -> Option<T> {
    table.iter().rev().find(|row| row.0 == key).map(|row| row.1)
}

#[derive(Debug, Default)]
struct Specs {
    text: String,
    big_endian: bool,
    ints: Table<Alignments>,
    floats: Table<Alignments>,
    vectors: Table<Alignments>,
    pointers: Table<PointerSpec>,
    aggregate: Option<Alignments>,
    alloca_space: AddrSpace,
    program_space: AddrSpace,
    global_space: AddrSpace,
    structs: RwLock<FxHashMap<TypeId, Arc<StructLayout>>>,
}

/// Cheap to clone. It answers for the types of the context that it was made with.
#[derive(Clone, Debug)]
pub struct DataLayout {
    cx: Context,
    specs: Arc<Specs>,
}

fn alignments(abi: u64, preferred: u64) -> Alignments {
    Alignments { abi: Align::of_offset(abi), preferred: Align::of_offset(preferred) }
}

impl Specs {
    /// LangRef, "Data Layout": the defaults. Floats and vectors without a row align naturally.
    fn with_defaults() -> Self {
        let ints = [(1, 1, 1), (8, 1, 1), (16, 2, 2), (32, 4, 4), (64, 4, 8)];
        Self {
            ints: ints.map(|(bits, abi, preferred)| (bits, alignments(abi, preferred))).into(),
            pointers: vec![(0, PointerSpec { bits: 64, index_bits: 64, align: alignments(8, 8) })],
            ..Self::default()
        }
    }

    fn apply(&mut self, spec: &str) -> Result<(), &'static str> {
        let (letters, rest) =
            spec.split_at(spec.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(spec.len()));
        if letters == "m" {
            let is_mangling = matches!(rest, ":e" | ":l" | ":m" | ":o" | ":x" | ":w" | ":a");
            return is_mangling.then_some(()).ok_or("names no known mangling");
        }
        // An address space may be followed by its name in parentheses.
        let number = |text: &str| match text.split('(').next().unwrap_or(text) {
            "" => Ok(0),
            digits => digits.parse().ok().filter(|n| *n < 1 << 24).ok_or("needs a 24-bit number"),
        };
        let numbers = rest.split(':').map(number).collect::<Result<Vec<u32>, _>>()?;
        let align = |bits: u32| {
            let align = Align::new(u64::from(bits / 8))
                .filter(|_| bits.is_multiple_of(8) && bits < 1 << 16);
            align.ok_or("needs an alignment that is a 16-bit power of two, in whole bytes")
        };
        let pair = |abi: u32, preferred: Option<&u32>| {
            let (abi, preferred) = (align(abi)?, align(preferred.copied().unwrap_or(abi))?);
            (abi <= preferred)
                .then_some(Alignments { abi, preferred })
                .ok_or("prefers less alignment than the ABI needs")
        };
        match (letters, &numbers[..]) {
            ("e" | "E", _) if rest.is_empty() => self.big_endian = letters == "E",
            ("S", [0]) if !rest.is_empty() => {}
            ("S" | "Fi" | "Fn", &[bits]) => drop(align(bits)?),
            ("A", &[space]) if !rest.is_empty() => self.alloca_space = AddrSpace(space),
            ("P", &[space]) if !rest.is_empty() => self.program_space = AddrSpace(space),
            ("G", &[space]) if !rest.is_empty() => self.global_space = AddrSpace(space),
            ("n", widths) if !widths.contains(&0) => {}
            ("s", _) => {}
            ("ni", [0, spaces @ ..]) if !spaces.contains(&0) => {}
            ("i", &[8, abi, ..]) if abi != 8 => return Err("must keep i8 aligned to one byte"),
            ("i" | "f" | "v", &[bits @ (1..), abi, ref preferred @ ..]) if preferred.len() <= 1 => {
                let table = match letters {
                    "i" => &mut self.ints,
                    "f" => &mut self.floats,
                    _ => &mut self.vectors,
                };
                table.push((bits, pair(abi, preferred.first())?));
            }
            ("a", &[0, abi, ref preferred @ ..]) if preferred.len() <= 1 => {
                let or_one_byte = |bits: u32| if bits == 0 { 8 } else { bits };
                self.aggregate = Some(pair(
                    or_one_byte(abi),
                    preferred.first().map(|&p| or_one_byte(p)).as_ref(),
                )?);
            }
            ("p" | "pu" | "pe" | "pue" | "peu", &[space, bits @ (1..), abi, ref more @ ..])
                if more.len() <= 2 =>
            {
                let index_bits = more.get(1).copied().unwrap_or(bits);
                if !(1..=bits).contains(&index_bits) {
                    return Err("needs an index width between 1 and the pointer's width");
                }
                self.pointers.push((
                    space,
                    PointerSpec { bits, index_bits, align: pair(abi, more.first())? },
                ));
            }
            _ => return Err("is not a specification"),
        }
        Ok(())
    }
}

impl DataLayout {
    /// The layout of a module that states none.
    pub fn new(cx: &Context) -> Self {
        Self { cx: cx.clone(), specs: Arc::new(Specs::with_defaults()) }
    }

    pub fn parse(cx: &Context, text: &str) -> Result<Self, LayoutError> {
        let mut specs = Specs { text: text.to_owned(), ..Specs::with_defaults() };
        for spec in text.split('-').filter(|_| !text.is_empty()) {
            specs.apply(spec).map_err(|problem| LayoutError { spec: spec.to_owned(), problem })?;
        }
        Ok(Self { cx: cx.clone(), specs: Arc::new(specs) })
    }

    /// The string that the layout was parsed from; empty for the default.
    pub fn as_str(&self) -> &str {
        &self.specs.text
    }

    pub fn is_big_endian(&self) -> bool {
        self.specs.big_endian
    }

    pub fn alloca_space(&self) -> AddrSpace {
        self.specs.alloca_space
    }

    pub fn program_space(&self) -> AddrSpace {
        self.specs.program_space
    }

    pub fn global_space(&self) -> AddrSpace {
        self.specs.global_space
    }

    fn pointer(&self, space: AddrSpace) -> PointerSpec {
        let pointers = &self.specs.pointers;
        lookup(pointers, space.0).or_else(|| lookup(pointers, 0)).expect("space 0 has a default")
    }

    pub fn pointer_bits(&self, space: AddrSpace) -> u32 {
        self.pointer(space).bits
    }

    /// The width in which `getelementptr` computes offsets.
    pub fn index_bits(&self, space: AddrSpace) -> u32 {
        self.pointer(space).index_bits
    }

    /// The bits that a value of `ty` has: 1 for `i1`, and with padding for an aggregate.
    pub fn size_in_bits(&self, ty: TypeId) -> u64 {
        match self.cx[ty] {
            Type::Int(bits) => bits.into(),
            Type::Float(format) => format.bits().into(),
            Type::Ptr(space) => self.pointer_bits(space).into(),
            Type::Vector { element, len, .. } => self.size_in_bits(element) * u64::from(len),
            Type::Array { .. } | Type::Struct(_) => self.store_size(ty).saturating_mul(8),
            Type::X86Amx => 8192,
            _ => 0,
        }
    }

    /// The bytes that a load or store of `ty` touches.
    pub fn store_size(&self, ty: TypeId) -> u64 {
        match self.cx[ty] {
            Type::Array { element, len } => self.alloc_size(element).saturating_mul(len),
            Type::Struct(_) => self.struct_layout(ty).size,
            _ => self.size_in_bits(ty).div_ceil(8),
        }
    }

    /// The distance between two elements of an array of `ty`.
    pub fn alloc_size(&self, ty: TypeId) -> u64 {
        self.abi_align(ty).round_up(self.store_size(ty))
    }

    pub fn abi_align(&self, ty: TypeId) -> Align {
        self.alignments(ty).abi
    }

    pub fn preferred_align(&self, ty: TypeId) -> Align {
        self.alignments(ty).preferred
    }

    fn alignments(&self, ty: TypeId) -> Alignments {
        let specs = &*self.specs;
        let listed_or_natural = |table| {
            let natural = self.store_size(ty).next_power_of_two();
            let bits = u32::try_from(self.size_in_bits(ty)).ok();
            bits.and_then(|bits| lookup(table, bits)).unwrap_or(alignments(natural, natural))
        };
        match &self.cx[ty] {
            Type::Int(bits) => {
                // An unlisted width aligns as the next wider one, or else as the widest.
                let widths = || specs.ints.iter().map(|row| row.0);
                let width = widths().filter(|width| width >= bits).min().or_else(|| widths().max());
                width.and_then(|width| lookup(&specs.ints, width)).expect("integers have defaults")
            }
            Type::Float(_) => listed_or_natural(&specs.floats),
            Type::Vector { .. } => listed_or_natural(&specs.vectors),
            Type::Ptr(space) => self.pointer(*space).align,
            Type::Array { element, .. } => self.alignments(*element),
            Type::Struct(record) => {
                let least = specs.aggregate.unwrap_or(alignments(1, 8));
                let fields = self.struct_layout(ty).align;
                let abi = if record.is_packed() { Align::ONE } else { fields.max(least.abi) };
                Alignments { abi, preferred: fields.max(least.preferred) }
            }
            Type::X86Amx => alignments(64, 64),
            _ => alignments(1, 1),
        }
    }

    /// # Panics
    /// If `ty` is not a struct.
    pub fn struct_layout(&self, ty: TypeId) -> Arc<StructLayout> {
        if let Some(layout) = self.specs.structs.read().get(&ty) {
            return layout.clone();
        }
        let record = self.cx[ty].as_struct().expect("only a struct has fields");
        let (mut end, mut align) = (0, Align::ONE);
        let offsets = record.fields().iter().map(|&field| {
            let field_align = if record.is_packed() { Align::ONE } else { self.abi_align(field) };
            let offset = field_align.round_up(end);
            align = align.max(field_align);
            end = offset.saturating_add(self.alloc_size(field));
            offset
        });
        let layout =
            Arc::new(StructLayout { offsets: offsets.collect(), size: align.round_up(end), align });
        self.specs.structs.write().insert(ty, layout.clone());
        layout
    }
}
