//! Lists what a target promises that its source does not.
//!
//! The list aims the search and tells the user what went untested. Verdicts do not depend on it:
//! the interpreter enforces every promise of the target, new or not.

use irvet_interp::{ClaimSite, Claimed, Program};
use irvet_ir::{
    AttrKind, AttrList, Body, ConstKind, GlobalId, Inst, InstId, MdKind, Module, Symbol, Value,
};
use smallvec::SmallVec;

use crate::pair::Selection;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Claim {
    /// In the target.
    pub site: ClaimSite,
    pub status: ClaimStatus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ClaimStatus {
    /// A defined run got to it.
    Exercised,
    NotReached,
    /// The interpreter does not enforce it.
    Unchecked,
}

/// Whether the interpreter enforces an attribute. `None` if it promises nothing about behaviour.
fn is_attr_enforced(kind: AttrKind) -> Option<bool> {
    use AttrKind::*;
    match kind {
        NonNull
        | Align
        | Range
        | NoFpClass
        | NoUndef
        | Dereferenceable
        | DereferenceableOrNull
        | Returned
        | Captures
        | NoAlias
        | ReadNone
        | ReadOnly
        | WriteOnly
        | Writable
        | Initializes
        | DeadOnUnwind
        | DeadOnReturn
        | ByVal
        | ByRef
        | SRet
        | NoFree
        | Memory
        | NoUnwind
        | NoReturn
        | WillReturn
        | MustProgress
        | NoRecurse
        | NoSync
        | NoCallback
        | Speculatable
        | NoCreateUndefOrPoison => Some(true),
        Unknown | AllocKind | AllocSize | AllocAlign | AllocPtr => Some(false),
        _ => None,
    }
}

fn is_metadata_enforced(kind: MdKind) -> Option<bool> {
    use MdKind::*;
    match kind {
        Range
        | NonNull
        | NoUndef
        | NoFree
        | NoFpClass
        | Align
        | Dereferenceable
        | DereferenceableOrNull
        | InvariantLoad
        | AliasScope
        | NoAlias
        | Captures
        | Callees => Some(true),
        Tbaa | InvariantGroup => Some(false),
        _ => None,
    }
}

/// The claims, none of them reached yet.
pub(crate) fn added(source: &Module, target: &Module, selection: &Selection) -> Vec<Claim> {
    let mut diff = Diff { source, target, claims: Vec::new() };
    if selection.target_function.is_some() {
        selection.twins(source, target).for_each(|(old, new)| diff.function(Some(old), new));
    } else {
        for (id, _) in target.functions().filter(|&(id, _)| target[id].intrinsic().is_none()) {
            let is_shared = source.shares_global(target, id);
            diff.function(
                if is_shared { Some(id) } else { source.find(target.name(id)) },
                Some(id).filter(|_| !is_shared),
            );
        }
    }
    diff.claims
}

pub(crate) fn mark_reached(claims: &mut [Claim], target: &Program) {
    for Claim { site, status } in
        claims.iter_mut().filter(|claim| claim.status == ClaimStatus::NotReached)
    {
        if site.inst.map_or_else(
            || target.has_entered(site.function),
            |inst| target.has_reached(site.function, inst),
        ) {
            *status = ClaimStatus::Exercised;
        }
    }
}

struct Diff<'m> {
    source: &'m Module,
    target: &'m Module,
    claims: Vec<Claim>,
}

/// What an instruction must share with another to be taken for its earlier self.
fn likeness(
    module: &Module,
    inst: &Inst,
) -> (std::mem::Discriminant<irvet_ir::Op>, Option<Symbol>) {
    let callee = inst.callee().and_then(|callee| module.as_global(callee));
    (std::mem::discriminant(&inst.op), callee.and_then(|id| module[id].name()))
}

impl Diff<'_> {
    fn push(&mut self, function: GlobalId, inst: Option<InstId>, what: Claimed, is_enforced: bool) {
        let status = if is_enforced { ClaimStatus::NotReached } else { ClaimStatus::Unchecked };
        self.claims.push(Claim { site: ClaimSite { function, inst, what }, status });
    }

    fn function(&mut self, old: Option<GlobalId>, new: Option<GlobalId>) {
        let Some((id, new)) = new.and_then(|id| Some((id, self.target[id].as_function()?))) else {
            return;
        };
        let old = old.and_then(|id| self.source[id].as_function());
        self.attrs(id, None, old.map(|old| &old.attrs), &new.attrs);
        let Some(body) = &new.body else { return };
        let old_body = old.and_then(|old| old.body.as_ref());
        if !old_body.is_some_and(|old| self.is_same_code(old, body)) {
            self.push(id, None, Claimed::Body, true);
        }
        let can_promise = |inst: &Inst| inst.op.call().is_some() || !inst.metadata.is_empty();
        let mut earlier: SmallVec<[&Inst; 16]> = old_body
            .iter()
            .flat_map(|old| old.insts())
            .map(|(_, inst)| inst)
            .filter(|inst| can_promise(inst))
            .collect();
        earlier.reverse();
        let mut unchecked: SmallVec<[MdKind; 2]> = SmallVec::new();
        for (inst_id, inst) in body.insts().filter(|(_, inst)| can_promise(inst)) {
            // Passes mostly keep the order, so the match is near the front of what is left.
            let mut nearest = earlier.iter().enumerate().rev().take(64);
            let found =
                nearest.find(|(_, old)| likeness(self.source, old) == likeness(self.target, inst));
            let old = found.map(|(index, _)| index).map(|index| earlier.remove(index));
            if let Some(call) = inst.op.call() {
                self.attrs(
                    id,
                    Some(inst_id),
                    old.and_then(|old| old.op.call()).map(|call| &call.attrs),
                    &call.attrs,
                );
            }
            for (kind, _) in inst
                .metadata
                .iter()
                .filter(|&(kind, _)| old.is_none_or(|old| old.metadata.get(kind).is_none()))
            {
                // Real modules are full of `!tbaa`, which is only named once for each function.
                match is_metadata_enforced(kind) {
                    Some(false) if unchecked.contains(&kind) => {}
                    Some(is_enforced) => {
                        unchecked.extend((!is_enforced).then_some(kind));
                        self.push(id, Some(inst_id), Claimed::Metadata(kind), is_enforced);
                    }
                    None => {}
                }
            }
        }
    }

    fn attrs(
        &mut self,
        function: GlobalId,
        inst: Option<InstId>,
        old: Option<&AttrList>,
        new: &AttrList,
    ) {
        let cx = &self.target.cx;
        for (position, set) in new.iter() {
            let before = &cx[old.map(|old| old.get(position)).unwrap_or_default()];
            // An attribute that carries a type is never added, but a named type differs by module.
            let is_new = |attr: &&irvet_ir::Attr| match attr.kind {
                AttrKind::Unknown => before.iter().all(|own| own != *attr),
                kind => before.get(kind).is_none_or(|own| own != *attr && !kind.is_abi()),
            };
            for attr in cx[set].iter().filter(is_new) {
                if let Some(is_enforced) = is_attr_enforced(attr.kind) {
                    self.push(function, inst, Claimed::Attr(position, attr.kind), is_enforced);
                }
            }
        }
    }

    /// Compares opcodes, flags, alignments and constants, which any rewrite is likely to change.
    fn is_same_code(&self, old: &Body, new: &Body) -> bool {
        let cx = &self.target.cx;
        let is_same_operand = |(a, b): (&Value, &Value)| match (*a, *b) {
            (Value::Const(a), Value::Const(b)) => {
                a == b
                    || std::mem::discriminant(&cx[a].kind) == std::mem::discriminant(&cx[b].kind)
                        && !matches!(cx[a].kind, ConstKind::Int(_) | ConstKind::Float(_))
            }
            (Value::Param(a), Value::Param(b)) => a == b,
            (a, b) => std::mem::discriminant(&a) == std::mem::discriminant(&b),
        };
        let is_same = |((_, a), (_, b)): ((_, &Inst), (_, &Inst))| {
            a.op.mnemonic() == b.op.mnemonic()
                && (a.flags, a.op.access(), a.operands.len())
                    == (b.flags, b.op.access(), b.operands.len())
                && (!matches!(a.op, irvet_ir::Op::ICmp(_) | irvet_ir::Op::FCmp(_)) || a.op == b.op)
                && a.operands.iter().zip(&b.operands).all(is_same_operand)
        };
        old.inst_count() == new.inst_count() && old.insts().zip(new.insts()).all(is_same)
    }
}
