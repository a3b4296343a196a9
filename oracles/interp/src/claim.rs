//! Places in a module: where something happened, and where a promise stands.

use irvet_ir::{
    AttrKind, AttrList, AttrPosition, GlobalId, Inst, InstId, MdKind, Module, Op, ParamId,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub function: GlobalId,
    pub inst: InstId,
}

impl Location {
    pub fn inst(self, module: &Module) -> &Inst {
        &module.body(self.function)[self.inst]
    }

    /// `` `store i8 0, ptr %p` in @f ``
    pub fn describe(self, module: &Module) -> String {
        let text = module.show_inst(self.function, self.inst);
        let words: Vec<&str> = text.split_whitespace().collect();
        format!("`{}` in {}", words.join(" "), module.show_global(self.function))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Claimed {
    Attr(AttrPosition, AttrKind),
    Metadata(MdKind),
    /// That the function's rewritten body does what the old one did.
    Body,
}

/// An attribute or attachment of a function, or of one of its instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClaimSite {
    pub function: GlobalId,
    pub inst: Option<InstId>,
    pub what: Claimed,
}

impl ClaimSite {
    pub fn metadata(at: Location, kind: MdKind) -> Self {
        Self { function: at.function, inst: Some(at.inst), what: Claimed::Metadata(kind) }
    }

    /// The keyword: `nonnull`, `!range`, or `rewrite` for a body.
    pub fn kind(&self) -> &'static str {
        match self.what {
            Claimed::Attr(_, kind) => kind.keyword(),
            Claimed::Body => "rewrite",
            Claimed::Metadata(kind) => match kind {
                MdKind::Range => "!range",
                MdKind::NonNull => "!nonnull",
                MdKind::NoUndef => "!noundef",
                MdKind::NoFree => "!nofree",
                MdKind::NoFpClass => "!nofpclass",
                MdKind::Align => "!align",
                MdKind::Dereferenceable => "!dereferenceable",
                MdKind::DereferenceableOrNull => "!dereferenceable_or_null",
                MdKind::InvariantLoad => "!invariant.load",
                MdKind::InvariantGroup => "!invariant.group",
                MdKind::AliasScope => "!alias.scope",
                MdKind::NoAlias => "!noalias",
                MdKind::Captures => "!captures",
                MdKind::Callees => "!callees",
                MdKind::Loop => "!llvm.loop",
                MdKind::Tbaa => "!tbaa",
                _ => "metadata",
            },
        }
    }

    /// The kind of position, free of names and numbers.
    pub fn place(&self) -> &'static str {
        match (self.what, self.inst) {
            (Claimed::Attr(AttrPosition::Return, _), None) => "return",
            (Claimed::Attr(AttrPosition::Param(_), _), None) => "parameter",
            (_, None) => "function",
            (Claimed::Attr(AttrPosition::Function, _), _) => "call",
            (Claimed::Attr(AttrPosition::Return, _), _) => "call return",
            (Claimed::Attr(AttrPosition::Param(_), _), _) => "call argument",
            _ => "instruction",
        }
    }

    fn attrs<'m>(&self, module: &'m Module) -> Option<&'m AttrList> {
        match self.inst {
            Some(inst) => module.body(self.function)[inst].op.call().map(|call| &call.attrs),
            None => Some(&module.function(self.function).attrs),
        }
    }

    /// `` `nonnull` on parameter %p of @f ``
    pub fn describe(&self, module: &Module) -> String {
        let owner = match self.inst {
            Some(inst) => Location { function: self.function, inst }.describe(module),
            None => module.show_global(self.function),
        };
        let Claimed::Attr(position, kind) = self.what else {
            return match self.what {
                Claimed::Body => format!("the new body of {owner}"),
                _ => format!("`{}` on {owner}", self.kind()),
            };
        };
        let attr = self.attrs(module).and_then(|attrs| module.cx[attrs.get(position)].get(kind));
        let text = attr.map_or_else(|| kind.keyword().to_owned(), |attr| module.show_attr(attr));
        let part = match position {
            AttrPosition::Function => String::new(),
            AttrPosition::Return => "the result of ".to_owned(),
            AttrPosition::Param(index) if self.inst.is_some() => {
                format!("argument {} of ", index + 1)
            }
            AttrPosition::Param(index) if module[self.function].is_declaration() => {
                format!("parameter {} of ", index + 1)
            }
            AttrPosition::Param(index) => {
                let name = module.show_value(self.function, ParamId::from_u32(index).into());
                format!("parameter {} of ", name.rsplit(' ').next().unwrap_or(&name))
            }
        };
        format!("`{text}` on {part}{owner}")
    }

    /// Withdraws an attribute or attachment. A body cannot be withdrawn.
    pub fn remove_from(&self, module: &mut Module) {
        let cx = module.cx.clone();
        match (self.what, self.inst) {
            (Claimed::Attr(position, kind), None) => {
                module.function_mut(self.function).attrs.remove(&cx, position, kind);
            }
            (Claimed::Attr(position, kind), Some(inst)) => {
                let op: &mut Op = &mut module.body_mut(self.function)[inst].op;
                if let Some(call) = op.call_mut() {
                    call.attrs.remove(&cx, position, kind);
                }
            }
            (Claimed::Metadata(kind), Some(inst)) => {
                module.body_mut(self.function)[inst].metadata.remove(kind);
            }
            (Claimed::Metadata(_), None) | (Claimed::Body, _) => {}
        }
    }
}

/// Where a poison or undef value came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cause {
    /// `None` if it arose as the outside called a function.
    pub at: Option<Location>,
    /// The promise whose breach made it, if it was not the instruction's own doing.
    pub claim: Option<ClaimSite>,
}
