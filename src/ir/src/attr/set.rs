//! The attributes at one position.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use cranelift_entity::entity_impl;
use smallvec::SmallVec;

use super::{AllocKind, AttrKind, Captures, FpClasses, IntRange, MemoryEffects, ModRef};
use crate::{Align, Context, Dialect, Symbol, TypeId};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Attr {
    pub kind: AttrKind,
    pub arg: AttrArg,
}

/// An attribute's argument, in the form that [`AttrKind::syntax`] gives.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AttrArg {
    None,
    Int(u64),
    Align(Align),
    IntPair(u32, Option<u32>),
    Word(Symbol),
    Type(TypeId),
    AllocKind(AllocKind),
    Captures(Captures),
    Memory(MemoryEffects),
    FpClasses(FpClasses),
    Range(Box<IntRange>),
    ByteRanges(Box<[Range<i64>]>),
    /// A string attribute's key and value, or an unknown one's keyword and the text after it.
    Keyed(Symbol, Symbol),
}

impl Attr {
    pub fn new(kind: AttrKind, arg: AttrArg) -> Self {
        Self { kind, arg }
    }

    pub fn align(align: Align) -> Self {
        Self::new(AttrKind::Align, AttrArg::Align(align))
    }

    pub fn dereferenceable(bytes: u64) -> Self {
        Self::new(AttrKind::Dereferenceable, AttrArg::Int(bytes))
    }

    pub fn memory(effects: MemoryEffects) -> Self {
        Self::new(AttrKind::Memory, AttrArg::Memory(effects))
    }

    pub fn captures(captures: Captures) -> Self {
        Self::new(AttrKind::Captures, AttrArg::Captures(captures))
    }

    /// Whether this may describe a parameter or result of type `ty`.
    pub fn fits_type(&self, cx: &Context, ty: TypeId) -> bool {
        match &self.arg {
            AttrArg::Range(range) => cx[cx.scalar_type(ty)].int_bits() == Some(range.start.bits()),
            _ => self.kind.fits_type(cx, ty),
        }
    }

    /// The first dialect that has this spelling.
    pub fn first_dialect(&self) -> Dialect {
        use AttrKind::*;
        match self.kind {
            DeadOnReturn if self.arg != AttrArg::None => Dialect::LLVM_23,
            NoCreateUndefOrPoison | SanitizeAllocToken => Dialect::LLVM_22,
            Captures | DeadOnReturn => Dialect::LLVM_21,
            CoroElideSafe | NoDivergenceSource | NoExt => Dialect::LLVM_20,
            SanitizeRealtime | SanitizeRealtimeBlocking | SanitizeType => Dialect::LLVM_20,
            _ => Dialect::LLVM_19,
        }
    }

    /// What tells apart the attributes of a kind that may stand several times.
    fn key<'cx>(&self, cx: &'cx Context) -> Option<&'cx [u8]> {
        if let AttrArg::Keyed(key, _) = self.arg { Some(&cx[key]) } else { None }
    }
}

/// The attribute of this kind that has no argument.
impl From<AttrKind> for Attr {
    fn from(kind: AttrKind) -> Self {
        Self::new(kind, AttrArg::None)
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct AttrSetId(u32);
entity_impl!(AttrSetId, "attrs");

impl AttrSetId {
    pub const EMPTY: Self = Self(0);
}

/// At most one attribute of each kind, or of each key. Every query by kind takes constant time.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct AttrSet {
    /// One bit for each kind present. As `attrs` is sorted by kind, the bits below a kind's own
    /// count its index.
    kinds: u128,
    attrs: Box<[Attr]>,
}

const _: () = assert!((AttrKind::String as u32) < u128::BITS);

macro_rules! argument_accessors {
    ($($(#[$doc:meta])* $name:ident: $kind:ident $arg:ident -> $ty:ty = $absent:expr;)*) => {$(
        $(#[$doc])*
        #[inline]
        pub fn $name(&self) -> $ty {
            match self.arg(AttrKind::$kind) {
                Some(&AttrArg::$arg(value)) => value.into(),
                _ => $absent,
            }
        }
    )*};
}

impl AttrSet {
    #[inline]
    pub fn has(&self, kind: AttrKind) -> bool {
        self.kinds >> kind as u32 & 1 == 1
    }

    #[inline]
    pub fn get(&self, kind: AttrKind) -> Option<&Attr> {
        let index = (self.kinds & ((1 << kind as u32) - 1)).count_ones();
        // Only string attributes sort after unknown ones, of which there may be several.
        self.has(kind)
            .then(|| self.attrs[index as usize..].iter().find(|attr| attr.kind == kind))?
    }

    #[inline]
    pub fn arg(&self, kind: AttrKind) -> Option<&AttrArg> {
        self.get(kind).map(|attr| &attr.arg)
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Attr> {
        self.attrs.iter()
    }

    pub fn is_empty(&self) -> bool {
        self.kinds == 0
    }

    argument_accessors! {
        align: Align Align -> Option<Align> = None;
        /// Zero if absent.
        dereferenceable: Dereferenceable Int -> u64 = 0;
        /// Zero if absent.
        dereferenceable_or_null: DereferenceableOrNull Int -> u64 = 0;
        memory: Memory Memory -> MemoryEffects = MemoryEffects::ANY;
        captures: Captures Captures -> Captures = Captures::ALL;
        no_fp_class: NoFpClass FpClasses -> FpClasses = FpClasses::empty();
        alloc_kind: AllocKind AllocKind -> AllocKind = AllocKind::empty();
    }

    /// The type that `byval`, `sret` or one of their like carries.
    pub fn type_arg(&self, kind: AttrKind) -> Option<TypeId> {
        if let AttrArg::Type(ty) = *self.arg(kind)? { Some(ty) } else { None }
    }

    pub fn range(&self) -> Option<&IntRange> {
        if let AttrArg::Range(range) = self.arg(AttrKind::Range)? { Some(range) } else { None }
    }

    pub fn initializes(&self) -> &[Range<i64>] {
        match self.arg(AttrKind::Initializes) {
            Some(AttrArg::ByteRanges(ranges)) => ranges,
            _ => &[],
        }
    }

    /// The value of the string attribute `key`.
    pub fn string(&self, cx: &Context, key: &str) -> Option<Symbol> {
        self.iter().find_map(|attr| match attr.arg {
            AttrArg::Keyed(own, value) if attr.kind == AttrKind::String && cx[own] == key => {
                Some(value)
            }
            _ => None,
        })
    }

    /// What `readnone`, `readonly` and `writeonly` allow through a pointer parameter.
    pub fn pointer_access(&self) -> ModRef {
        [AttrKind::ReadNone, AttrKind::ReadOnly, AttrKind::WriteOnly]
            .into_iter()
            .filter(|&kind| self.has(kind))
            .fold(ModRef::all(), |access, kind| access & ModRef::allowed_by(kind))
    }

    /// Whether a value with these attributes has `kind`, spelled out or following from another.
    pub fn implies(&self, kind: AttrKind, null_is_valid: bool) -> bool {
        use AttrKind::*;
        self.has(kind)
            || match kind {
                NonNull => !null_is_valid && self.has(Dereferenceable),
                NoUndef | DereferenceableOrNull => self.has(Dereferenceable),
                ReadOnly | WriteOnly => self.has(ReadNone),
                _ => false,
            }
    }
}

impl Context {
    /// Interns a set. Of two attributes of one kind or key, the later is kept.
    pub fn attr_set(&self, attrs: impl IntoIterator<Item = Attr>) -> AttrSetId {
        let mut attrs: SmallVec<[Attr; 12]> = attrs.into_iter().collect();
        attrs.reverse();
        attrs.sort_by(|a, b| a.kind.cmp(&b.kind).then_with(|| a.key(self).cmp(&b.key(self))));
        attrs.dedup_by(|a, b| a.kind == b.kind && a.key(self) == b.key(self));
        let mut kinds = 0;
        for attr in &attrs {
            kinds |= 1 << attr.kind as u32;
            let seen = &self.0.seen_kinds[attr.kind as usize];
            // A store would take the line out of other threads' caches.
            if !seen.load(Relaxed) {
                seen.store(true, Relaxed);
            }
        }
        self.0.attr_sets.intern(AttrSet { kinds, attrs: attrs.into_iter().collect() })
    }

    /// `set` with `added`, which replace any attributes of their kinds.
    pub fn add_attrs(&self, set: AttrSetId, added: impl IntoIterator<Item = Attr>) -> AttrSetId {
        self.attr_set(self[set].iter().cloned().chain(added))
    }

    /// `set` with the attributes of `added`, which replace any of their kinds.
    pub fn merge_attrs(&self, set: AttrSetId, added: AttrSetId) -> AttrSetId {
        if set == AttrSetId::EMPTY {
            added
        } else {
            self.add_attrs(set, self[added].iter().cloned())
        }
    }

    pub fn retain_attrs(&self, set: AttrSetId, mut keep: impl FnMut(&Attr) -> bool) -> AttrSetId {
        self.attr_set(self[set].iter().filter(|attr| keep(attr)).cloned())
    }
}
