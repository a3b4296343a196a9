//! The tables in which types, constants, attribute sets and strings are interned.

use std::borrow::Borrow;
use std::fmt;
use std::hash::{BuildHasher, Hash};
use std::ops::Index;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bstr::{BStr, ByteSlice};
use cranelift_entity::{EntityRef, entity_impl};
use hashbrown::HashTable;
use parking_lot::Mutex;
use rustc_hash::FxBuildHasher;

use crate::{AttrKind, AttrSet, AttrSetId, ConstId, Constant, Type, TypeId};

/// An interned string. LLVM's names are arbitrary bytes, so it need not be UTF-8.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Symbol(u32);
entity_impl!(Symbol, "sym");

/// A handle to append-only tables, shared by all copies of a module.
///
/// Interning takes `&self` and reading takes no lock, so a pass can make a constant while it
/// holds a reference to a type. Index it with an id: `cx[ty]`, `cx[constant]`, `cx[symbol]`.
#[derive(Clone)]
pub struct Context(pub(crate) Arc<Tables>);

pub(crate) struct Tables {
    symbols: Interner<Box<[u8]>>,
    pub(crate) types: Interner<Type>,
    pub(crate) constants: Interner<Constant>,
    pub(crate) attr_sets: Interner<AttrSet>,
    /// By [`AttrKind`]: whether one of those sets has it.
    pub(crate) seen_kinds: [AtomicBool; u128::BITS as usize],
}

impl Context {
    pub fn new() -> Self {
        let (symbols, types, constants, attr_sets) = Default::default();
        let seen_kinds = [const { AtomicBool::new(false) }; _];
        let cx = Self(Arc::new(Tables { symbols, types, constants, attr_sets, seen_kinds }));
        cx.intern_predefined_types();
        cx.attr_set([]);
        cx
    }

    pub fn symbol(&self, text: impl AsRef<[u8]>) -> Symbol {
        self.0.symbols.intern_key::<[u8], _, _>(text.as_ref(), |text| text.into())
    }

    /// Whether any module of this context may have an attribute of this kind. Asking is much
    /// quicker than a search of all calls.
    pub fn has_seen(&self, kind: AttrKind) -> bool {
        self.0.seen_kinds[kind as usize].load(Relaxed)
    }

    /// Whether ids of `self` may be used with `other`.
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Default for Context {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context").finish_non_exhaustive()
    }
}

impl Index<Symbol> for Context {
    type Output = BStr;
    #[inline]
    fn index(&self, id: Symbol) -> &BStr {
        self.0.symbols.items[id.index()].as_bstr()
    }
}

macro_rules! index_table {
    ($id:ty, $item:ty, $table:ident) => {
        impl Index<$id> for Context {
            type Output = $item;
            #[inline]
            fn index(&self, id: $id) -> &$item {
                &self.0.$table.items[id.index()]
            }
        }
    };
}
index_table!(TypeId, Type, types);
index_table!(ConstId, Constant, constants);
index_table!(AttrSetId, AttrSet, attr_sets);

pub(crate) struct Interner<T> {
    items: boxcar::Vec<T>,
    /// The hash and index of each item that can be found by value.
    lookup: Mutex<HashTable<(u32, u32)>>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { items: boxcar::Vec::new(), lookup: Mutex::new(HashTable::with_capacity(28)) }
    }
}

impl<T: Hash + Eq> Interner<T> {
    pub(crate) fn intern<Id: EntityRef>(&self, item: T) -> Id {
        self.intern_key::<T, _, _>(item, |item| item)
    }

    fn intern_key<Q, K, Id>(&self, key: K, own: impl FnOnce(K) -> T) -> Id
    where
        Q: Hash + Eq + ?Sized,
        K: Borrow<Q>,
        T: Borrow<Q>,
        Id: EntityRef,
    {
        // The table takes its buckets from the low bits and its tags from the high ones.
        let spread = |hash: u32| u64::from(hash) * 0x1_0000_0001;
        let hash = FxBuildHasher.hash_one(key.borrow()) as u32;
        let mut lookup = self.lookup.lock();
        let same = |&(other, index): &(u32, u32)| {
            other == hash && self.items[index as usize].borrow() == key.borrow()
        };
        if let Some(&(_, index)) = lookup.find(spread(hash), same) {
            return Id::new(index as usize);
        }
        let index = self.items.push(own(key));
        lookup.insert_unique(spread(hash), (hash, index as u32), |&(hash, _)| spread(hash));
        Id::new(index)
    }

    /// Adds an item that is distinct from every other, whatever its value.
    pub(crate) fn push_distinct<Id: EntityRef>(&self, item: T) -> Id {
        Id::new(self.items.push(item))
    }
}
