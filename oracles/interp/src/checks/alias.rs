//! Metadata that says which accesses do not alias: scoped `!noalias`, and `!tbaa`.

use std::ops::Range;

use irvet_ir::attr::ModRef;
use irvet_ir::{ConstKind, GlobalId, Inst, InstId, MdId, MdKind, MdValue, Module};
use rustc_hash::FxHashMap;

use super::access::Place;
use crate::memory::{ByteSet, Exclusion};
use crate::{ClaimSite, Location, Machine, ObjectId, Role};

/// How many type nodes deep a `!tbaa` query looks before it gives up and reports a conflict.
const TYPE_DEPTH: usize = 32;

/// An instruction's `!alias.scope` and `!noalias`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AliasLists {
    at: Location,
    inside: Option<MdId>,
    outside: Option<MdId>,
}

/// Scopes, each with whether an access is inside it or is said not to alias it.
pub(crate) type Memberships = smallvec::SmallVec<[(MdId, bool); 4]>;

impl AliasLists {
    pub(crate) fn of(function: GlobalId, id: InstId, inst: &Inst) -> Option<Self> {
        let (inside, outside) =
            (inst.metadata.get(MdKind::AliasScope), inst.metadata.get(MdKind::NoAlias));
        inside.or(outside).map(|_| Self { at: Location { function, inst: id }, inside, outside })
    }

    /// A conflict needs all of an access's scopes in some domain to be excluded. A source is held
    /// to each of them, and a target only to one that is alone in its domain.
    pub(crate) fn decisive(self, module: &Module, role: Role) -> Memberships {
        let domain = |scope: MdId| module[scope].elements().get(1).copied();
        let is_decisive = |&scope: &MdId| {
            let rivals =
                members(module, self.inside).filter(|&other| domain(other) == domain(scope));
            role.is_source()
                || rivals.count() == 1 && members(module, self.outside).all(|other| other != scope)
        };
        let inside = members(module, self.inside).filter(is_decisive).map(|scope| (scope, true));
        inside.chain(members(module, self.outside).map(|scope| (scope, false))).collect()
    }
}

/// One activation's accesses in and against each alias scope, since the scope was last declared.
pub(crate) struct AliasRecord {
    /// The activation's place on the stack.
    pub(crate) depth: usize,
    accesses: FxHashMap<(MdId, ObjectId), Exclusion>,
    /// The objects that `accesses` has for each scope.
    objects: FxHashMap<MdId, Vec<ObjectId>>,
}

impl AliasRecord {
    pub(crate) fn objects(&self) -> impl Iterator<Item = ObjectId> {
        self.objects.values().flatten().copied()
    }
}

fn members(module: &Module, list: Option<MdId>) -> impl Iterator<Item = MdId> + '_ {
    list.into_iter().flat_map(|list| module[list].values().filter_map(MdValue::as_node))
}

impl Machine<'_> {
    pub(crate) fn record_alias_scopes(
        &mut self,
        depth: usize,
        lists: AliasLists,
        place: &Place,
        kind: ModRef,
    ) -> Result<(), ClaimSite> {
        let module = self.module;
        // What a call allocates for itself is none of the memory that its metadata speaks of.
        if self
            .frames
            .get(depth + 1)
            .is_some_and(|callee| self.memory.objects[place.object].born >= callee.serial)
        {
            return Ok(());
        }
        self.record_in_scopes(
            depth,
            &lists.decisive(module, self.role),
            place.object,
            &place.range,
            kind,
        )
        .map_err(|is_inside| {
            ClaimSite::metadata(
                lists.at,
                if is_inside { MdKind::AliasScope } else { MdKind::NoAlias },
            )
        })
    }

    /// On a conflict, tells whether the access is inside the scope concerned.
    #[inline]
    pub(crate) fn record_in_scopes(
        &mut self,
        depth: usize,
        scopes: &Memberships,
        object: ObjectId,
        range: &Range<u64>,
        kind: ModRef,
    ) -> Result<(), bool> {
        let deeper =
            self.alias_records.iter().rev().take_while(|record| record.depth >= depth).count();
        let index = self.alias_records.len() - deeper;
        if self.alias_records.get(index).is_none_or(|record| record.depth != depth) {
            let (accesses, objects) = Default::default();
            self.alias_records.insert(index, AliasRecord { depth, accesses, objects });
        }
        let AliasRecord { accesses, objects, .. } = &mut self.alias_records[index];
        for &(scope, is_inside) in &scopes[..] {
            let exclusion = match accesses.get_mut(&(scope, object)) {
                Some(exclusion) => exclusion,
                None => {
                    objects.entry(scope).or_default().push(object);
                    accesses.entry((scope, object)).or_default()
                }
            };
            if !exclusion.admit(is_inside, range, kind) {
                return Err(is_inside);
            }
        }
        Ok(())
    }

    /// `llvm.experimental.noalias.scope.decl` starts a new instance of a scope.
    pub(crate) fn declare_alias_scope(&mut self, inst: &Inst) {
        let module = self.module;
        let list = match inst
            .args()
            .first()
            .and_then(|arg| arg.as_const())
            .map(|id| &module.cx[id].kind)
        {
            Some(ConstKind::Metadata(list)) => list.as_node(),
            _ => None,
        };
        let depth = self.frames.len() - 2;
        if let Some(record) = self.alias_records.last_mut().filter(|record| record.depth == depth) {
            for scope in members(module, list) {
                for object in record.objects.get_mut(&scope).into_iter().flat_map(|it| it.drain(..))
                {
                    record.accesses.remove(&(scope, object));
                }
            }
        }
    }

    /// Records an access with a `!tbaa` tag, and tells whether the tags so far can all be right.
    pub(crate) fn record_type(&mut self, tag: MdId, place: &Place, kind: ModRef) -> bool {
        let (module, is_write) = (self.module, kind == ModRef::WRITE);
        let typed = &mut self.memory.objects[place.object].watch().typed;
        let conflicts = |(other, accessed, written): &(MdId, ByteSet, ByteSet)| {
            *other != tag
                && if is_write { accessed } else { written }.intersects(&place.range)
                && !may_alias(module, tag, *other)
        };
        let is_immutable = number(module, module[tag].elements().get(3)) == Some(1);
        if is_immutable || typed.iter().any(conflicts) {
            return false;
        }
        let index = typed.iter().position(|entry| entry.0 == tag).unwrap_or(typed.len());
        typed.resize(typed.len().max(index + 1), (tag, ByteSet::default(), ByteSet::default()));
        typed[index].1.insert(&place.range);
        if is_write {
            typed[index].2.insert(&place.range);
        }
        true
    }
}

fn number(module: &Module, value: Option<&MdValue>) -> Option<u64> {
    module.cx[value?.as_const()?].as_int()?.to_u64()
}

/// LangRef, "'tbaa' Metadata": two tags alias if one's base type and offset can be reached from
/// the other's, by stepping from a struct into its field and from a scalar to its parent.
fn may_alias(module: &Module, a: MdId, b: MdId) -> bool {
    let start = |tag: MdId| {
        let fields = module[tag].elements();
        Some((fields.first()?.as_node()?, number(module, fields.get(2)).unwrap_or(0)))
    };
    let step = |&(node, offset): &(MdId, u64)| {
        let fields = module[node].elements().get(1..)?.chunks(2);
        let field = |field: &[MdValue]| {
            Some((
                field[0].as_node()?,
                offset.checked_sub(number(module, field.get(1)).unwrap_or(0))?,
            ))
        };
        fields.filter_map(field).next_back()
    };
    let reaches = |from, to| {
        std::iter::successors(start(from), step)
            .take(TYPE_DEPTH)
            .any(|found| Some(found) == start(to))
    };
    reaches(a, b) || reaches(b, a)
}
