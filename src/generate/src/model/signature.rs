//! The contract between a function and its callers.
//!
//! A [`Signature`] is fixed before the body is written, and the body keeps to it. That is enough
//! to call a function that is unfinished or unknown. A [`Summary`] is what the body turned out
//! to do.

use std::rc::Rc;

use cranelift_entity::entity_impl;
use irvet_ir::{AttrKind, CallingConv, ConstId, Context, TypeId};
use smallvec::SmallVec;

use super::{Effects, Facts, Roots};

pub(crate) const MAX_PARAMS: usize = 6;

#[derive(Clone, Debug, Default)]
pub(crate) struct Signature {
    pub params: SmallVec<[Parameter; 4]>,
    pub result: Option<Facts>,
    /// The parameter whose value every return gives back.
    pub echo: Option<usize>,
    pub conv: CallingConv,
    pub variadic: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Parameter {
    pub demand: Facts,
    pub passing: Passing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Passing {
    Plain,
    /// With `zeroext`, `signext` or `inreg`.
    Marked(AttrKind),
    /// How many more recursive calls may be made.
    Fuel,
    /// Nothing else reaches the memory during the call: `noalias`.
    Exclusive,
    ByVal,
    ByRef,
    /// The callee begins by writing the memory: `initializes`.
    Out,
    /// Both [`Passing::Out`] and [`Passing::Exclusive`], and not read after unwinding: `sret`.
    Result,
    /// The caller never reads the memory again: `dead_on_return`.
    Scratch,
    /// A heap block, which the callee frees before it returns.
    Owned,
}

impl Passing {
    pub(crate) fn is_exclusive(self) -> bool {
        matches!(self, Self::Exclusive | Self::Result | Self::Scratch)
    }

    pub(crate) fn is_output(self) -> bool {
        matches!(self, Self::Out | Self::Result)
    }
}

impl From<Facts> for Parameter {
    fn from(demand: Facts) -> Self {
        Self { demand, passing: Passing::Plain }
    }
}

impl Signature {
    pub(crate) fn param_types(&self) -> SmallVec<[TypeId; MAX_PARAMS]> {
        self.params.iter().map(|param| param.demand.ty).collect()
    }

    pub(crate) fn result_type(&self) -> TypeId {
        self.result.map_or(TypeId::VOID, |result| result.ty)
    }

    pub(crate) fn fn_type(&self, cx: &Context) -> TypeId {
        cx.fn_type(self.result_type(), &self.param_types(), self.variadic)
    }

    /// That of a function which takes one with this signature, and then its arguments.
    pub(crate) fn of_broker(&self) -> Self {
        let params = [Facts::CODE.into()].into_iter().chain(self.params.iter().copied());
        Self { params: params.collect(), ..Self::default() }
    }

    /// Whether a function can hand all its arguments on to another as they are.
    pub(crate) fn can_forward(&self) -> bool {
        let is_simple = |param: &Parameter| {
            matches!(param.passing, Passing::Plain | Passing::Marked(_) | Passing::Fuel)
        };
        !self.variadic && self.params.iter().all(is_simple)
    }

    pub(crate) fn position(&self, passing: Passing) -> Option<usize> {
        self.params.iter().position(|param| param.passing == passing)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Summary {
    pub effects: Effects,
    /// In the callee's terms: its roots are the callee's parameters, or outside.
    pub result: Option<Facts>,
    /// The result is null or a new heap block of which no other copy exists.
    pub result_is_fresh: bool,
    pub may_return: bool,
}

impl Summary {
    /// What holds of every function that keeps to `signature`.
    pub(crate) fn unknown(signature: &Signature) -> Self {
        let roots = Roots::PARAMS | Roots::OUTSIDE;
        let anywhere = |result: Facts| result.map_pointer(|p| super::Pointer { roots, ..p });
        Self {
            effects: Effects::ANY,
            result: signature.result.map(anywhere),
            result_is_fresh: false,
            may_return: true,
        }
    }

    pub(crate) fn join(self, other: &Self) -> Self {
        Self {
            effects: self.effects.join(&other.effects),
            result: self.result.zip(other.result).map(|(a, b)| a.join(b)),
            result_is_fresh: self.result_is_fresh && other.result_is_fresh,
            may_return: self.may_return || other.may_return,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct CalleeId(u32);
entity_impl!(CalleeId, "callee");

#[derive(Clone, Debug)]
pub(crate) struct Callee {
    pub address: ConstId,
    pub signature: Rc<Signature>,
    pub summary: Summary,
    pub is_declaration: bool,
    /// Its body is still being written, so a call of it closes a cycle.
    pub is_open: bool,
    /// Only the statement that made it knows how to use it.
    pub is_reserved: bool,
}
