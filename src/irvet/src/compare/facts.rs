//! The facts that a pass adds: attributes on definitions, with the implied ones spelled out.

use irvet_attributor::implies;
use irvet_ir::attr::Captures;
use irvet_ir::{Attr, AttrKind, AttrPosition, AttrSet, GlobalId, Module};

const ON_VALUES: &[AttrKind] = {
    use AttrKind::*;
    &[
        NonNull,
        NoUndef,
        NoAlias,
        NoFree,
        ReadOnly,
        WriteOnly,
        Returned,
        Captures,
        Dereferenceable,
        Align,
    ]
};
const ON_FUNCTIONS: &[AttrKind] = {
    use AttrKind::*;
    &[NoUnwind, WillReturn, NoSync, NoFree, NoRecurse, NoReturn, Memory]
};

/// One attribute at one position of a definition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fact {
    /// In the module that the passes were given.
    pub function: GlobalId,
    pub position: AttrPosition,
    pub attr: Attr,
    /// `attr` is `readonly` or `writeonly`, and the other is known. IR writes the two as `readnone`.
    completes_readnone: bool,
}

impl Fact {
    /// The facts that `output` has and `source` lacks, in the order of the source.
    pub fn added(source: &Module, output: &Module) -> Vec<Self> {
        let mut facts = Vec::new();
        for (function, body) in source.bodies() {
            let values =
                [AttrPosition::Return].into_iter().chain(body.params().map(AttrPosition::from));
            for position in [AttrPosition::Function].into_iter().chain(values) {
                let Some(set) = attrs_in(source, function, position, output) else { continue };
                let kinds =
                    if position == AttrPosition::Function { ON_FUNCTIONS } else { ON_VALUES };
                let attrs = kinds.iter().filter_map(|&kind| {
                    spelled_out(set, kind, null_is_valid(source, function, position))
                });
                let stated =
                    attrs.map(|attr| Self { function, position, attr, completes_readnone: false });
                facts.extend(stated.filter(|fact| fact.is_in(source, source) == Some(false)));
            }
        }
        facts
    }

    /// Whether `output` says at least as much. `None` if it no longer has the position.
    pub fn is_in(&self, source: &Module, output: &Module) -> Option<bool> {
        let set = attrs_in(source, self.function, self.position, output)?;
        Some(implies(set, &self.attr, null_is_valid(source, self.function, self.position)))
    }

    /// This fact, as something to be added to those of `output`.
    pub(super) fn beside(self, source: &Module, output: &Module) -> Self {
        let is_half = matches!(self.attr.kind, AttrKind::ReadOnly | AttrKind::WriteOnly);
        let set = attrs_in(source, self.function, self.position, output);
        let has_other_half = set.is_some_and(|set| !set.pointer_access().is_all());
        Self { completes_readnone: is_half && has_other_half, ..self }
    }

    /// The attribute that states the fact.
    pub(super) fn written(&self) -> Attr {
        if self.completes_readnone { AttrKind::ReadNone.into() } else { self.attr.clone() }
    }

    pub fn kind(&self) -> &'static str {
        self.attr.kind.keyword()
    }

    /// Two facts with one key say the same kind of thing of the same position.
    pub(super) fn key(&self) -> (GlobalId, AttrPosition, AttrKind) {
        (self.function, self.position, self.attr.kind)
    }

    /// Adds the fact to `function` of `module`.
    pub(super) fn add_to(&self, module: &mut Module, function: GlobalId) {
        let cx = module.cx.clone();
        let attrs = &mut module.function_mut(function).attrs;
        if self.completes_readnone {
            attrs.remove(&cx, self.position, AttrKind::ReadOnly);
            attrs.remove(&cx, self.position, AttrKind::WriteOnly);
        }
        attrs.add(&cx, self.position, self.written());
    }

    /// As in "`nonnull` on parameter 0 of @f".
    pub fn describe(&self, source: &Module) -> String {
        let place = match self.position {
            AttrPosition::Function => String::new(),
            AttrPosition::Return => "the result of ".into(),
            AttrPosition::Param(index) => format!("parameter {index} of "),
        };
        format!(
            "`{}` on {place}{}",
            source.show_attr(&self.attr),
            source.show_global(self.function)
        )
    }
}

/// The definition in `output` that `function` of `source` has become.
pub(super) fn counterpart(
    source: &Module,
    function: GlobalId,
    output: &Module,
) -> Option<GlobalId> {
    let found =
        if std::ptr::eq(source, output) { function } else { output.find(source.name(function))? };
    output[found].body().map(|_| found)
}

/// Parameters and results correspond only while the signature is the same. Named types differ in
/// id between modules, so it is compared as text.
fn attrs_in<'m>(
    source: &Module,
    function: GlobalId,
    position: AttrPosition,
    output: &'m Module,
) -> Option<&'m AttrSet> {
    let (old, new) =
        (source.function(function), output.function(counterpart(source, function, output)?));
    (position == AttrPosition::Function
        || old.ty == new.ty
        || source.cx.show_type(old.ty) == output.cx.show_type(new.ty))
    .then(|| &output.cx[new.attrs.get(position)])
}

fn null_is_valid(source: &Module, function: GlobalId, position: AttrPosition) -> bool {
    let (cx, function) = (&source.cx, source.function(function));
    let signature = cx.signature(function.ty);
    let ty = match position {
        AttrPosition::Param(index) => signature.params[index as usize],
        _ => signature.ret,
    };
    ty != irvet_ir::TypeId::PTR
        || function.attrs.has(cx, AttrPosition::Function, AttrKind::NullPointerIsValid)
}

/// What `set` says of `kind`. Of the forms of `captures`, only `captures(none)` counts.
fn spelled_out(set: &AttrSet, kind: AttrKind, null_is_valid: bool) -> Option<Attr> {
    match set.get(kind) {
        Some(_) if kind == AttrKind::Captures && set.captures() != Captures::NONE => None,
        Some(attr) => Some(attr.clone()),
        None => set.implies(kind, null_is_valid).then(|| kind.into()),
    }
}
