//! Properties of a type that depend on everything inside it.

use rustc_hash::FxHashMap;

use crate::{Context, Type, TypeId};

/// How deep types, constants and metadata written in place may nest. Code that recurses over a
/// module that was read can rely on it.
pub const MAX_NESTING: u32 = 256;

#[derive(Clone, Copy)]
pub(crate) struct TypeFacts {
    /// Whether a value of the type can be in memory.
    pub(crate) sized: bool,
    /// Whether its size is a multiple of `vscale`.
    pub(crate) scalable: bool,
    height: u32,
}

#[derive(Clone, Copy, Debug, thiserror::Error)]
pub(crate) enum NestingError {
    #[error("contains itself")]
    Recursive,
    #[error("nests more than {MAX_NESTING} deep, which is irvet's limit")]
    TooDeep,
}

/// Remembers each answer, because a few lines of named structs can describe a huge tree.
#[derive(Default)]
pub(crate) struct TypeTable {
    /// `None` while the type's members are being visited.
    aggregates: FxHashMap<TypeId, Option<TypeFacts>>,
}

impl TypeTable {
    #[inline]
    pub(crate) fn facts(&mut self, cx: &Context, ty: TypeId) -> Result<TypeFacts, NestingError> {
        self.visit(cx, ty, 0)
    }

    fn visit(&mut self, cx: &Context, ty: TypeId, depth: u32) -> Result<TypeFacts, NestingError> {
        let scalable = matches!(cx[ty], Type::Vector { scalable: true, .. });
        if !cx[ty].is_aggregate() {
            let sized = cx[ty].is_value() && ty != TypeId::TOKEN;
            return Ok(TypeFacts { sized, scalable, height: 0 });
        }
        if let Some(known) = self.aggregates.get(&ty) {
            return known.ok_or(NestingError::Recursive);
        }
        if depth > MAX_NESTING {
            return Err(NestingError::TooDeep);
        }
        self.aggregates.insert(ty, None);
        let (record, members) = (cx[ty].as_struct(), cx[ty].members());
        let sized = !record.is_some_and(|record| record.is_opaque());
        let mut facts = TypeFacts { sized, scalable, height: 0 };
        for &member in members {
            let inner = self.visit(cx, member, depth + 1)?;
            facts.sized &= inner.sized;
            facts.scalable |= inner.scalable;
            facts.height = facts.height.max(inner.height + 1);
        }
        if facts.height > MAX_NESTING {
            return Err(NestingError::TooDeep);
        }
        // LangRef, "Structure Type": with a scalable field, all fields must be that one vector.
        if facts.scalable && record.is_some() {
            facts.sized &=
                members.iter().all(|&field| field == members[0] && cx[field].is_vector());
        }
        self.aggregates.insert(ty, Some(facts));
        Ok(facts)
    }
}
