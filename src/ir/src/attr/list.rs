//! The attributes of a function or a call.

use smallvec::SmallVec;

use super::{Attr, AttrKind, AttrSetId};
use crate::Context;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum AttrPosition {
    Function,
    Return,
    /// A parameter, or a call's argument, counted from zero.
    Param(u32),
}

/// One interned set for each position: `cx[list.get(position)].has(kind)`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AttrList {
    function: AttrSetId,
    ret: AttrSetId,
    /// Never ends in an empty set, so that equal lists compare equal.
    params: SmallVec<[AttrSetId; 4]>,
}

impl AttrList {
    pub fn new(
        function: AttrSetId,
        ret: AttrSetId,
        params: impl IntoIterator<Item = AttrSetId>,
    ) -> Self {
        let mut list = Self { function, ret, params: params.into_iter().collect() };
        list.trim();
        list
    }

    #[inline]
    pub fn get(&self, position: AttrPosition) -> AttrSetId {
        match position {
            AttrPosition::Function => self.function,
            AttrPosition::Return => self.ret,
            AttrPosition::Param(index) => {
                self.params.get(index as usize).copied().unwrap_or_default()
            }
        }
    }

    pub fn set(&mut self, position: AttrPosition, set: AttrSetId) {
        match position {
            AttrPosition::Function => self.function = set,
            AttrPosition::Return => self.ret = set,
            AttrPosition::Param(index) => {
                let index = index as usize;
                self.params.resize(self.params.len().max(index + 1), AttrSetId::EMPTY);
                self.params[index] = set;
                self.trim();
            }
        }
    }

    #[inline]
    pub fn has(&self, cx: &Context, position: AttrPosition, kind: AttrKind) -> bool {
        cx[self.get(position)].has(kind)
    }

    /// Adds `attr`, in place of any attribute of its kind.
    pub fn add(&mut self, cx: &Context, position: AttrPosition, attr: impl Into<Attr>) {
        self.set(position, cx.add_attrs(self.get(position), [attr.into()]));
    }

    pub fn remove(&mut self, cx: &Context, position: AttrPosition, kind: AttrKind) {
        if self.has(cx, position, kind) {
            self.set(position, cx.retain_attrs(self.get(position), |attr| attr.kind != kind));
        }
    }

    /// The positions that have attributes, with their sets.
    pub fn iter(&self) -> impl Iterator<Item = (AttrPosition, AttrSetId)> + '_ {
        [(AttrPosition::Function, self.function), (AttrPosition::Return, self.ret)]
            .into_iter()
            .chain((0..).map(AttrPosition::Param).zip(self.params.iter().copied()))
            .filter(|&(_, set)| set != AttrSetId::EMPTY)
    }

    fn trim(&mut self) {
        while self.params.last() == Some(&AttrSetId::EMPTY) {
            self.params.pop();
        }
    }
}
