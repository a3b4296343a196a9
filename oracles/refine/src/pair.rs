//! A source and its target, with what corresponds between them.

use std::cell::OnceCell;

use irvet_interp::{ClaimSite, Placement, Program, Role, visible_globals};
use irvet_ir::{GlobalId, GlobalKind, Linkage, MdKind, MdValue, Module, ParamId, Value};
use rustc_hash::FxHashMap;

use crate::survey::Survey;
use crate::vicinity::Vicinities;
use crate::{Claim, Options, Reason, claims};

/// One of each, for the source and for the target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Twin<T> {
    pub(crate) source: T,
    pub(crate) target: T,
}

impl<T: Copy> Twin<T> {
    pub(crate) fn same(both: T) -> Self {
        Self { source: both, target: both }
    }

    pub(crate) fn map<U>(self, map: impl Fn(T) -> U) -> Twin<U> {
        Twin { source: map(self.source), target: map(self.target) }
    }
}

/// A function that the outside can call in the source.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    pub(crate) source: GlobalId,
    /// `Err` says what has become of it, if it cannot be called in the same way in the target.
    pub(crate) target: Result<GlobalId, Loss>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Loss {
    Removed,
    Retyped,
}

/// Which functions to compare, by name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Selection {
    pub(crate) function: Option<String>,
    pub(crate) target_function: Option<String>,
    pub(crate) ownership: crate::Ownership,
}

impl Selection {
    /// Each selected definition of the source, with what it is compared with.
    pub(crate) fn twins<'a>(
        &'a self,
        source: &'a Module,
        target: &'a Module,
    ) -> impl Iterator<Item = (GlobalId, Option<GlobalId>)> + 'a {
        source.bodies().filter_map(|(id, _)| {
            let suffix = source.name(id).strip_prefix(self.function.as_ref()?.as_bytes())?;
            match &self.target_function {
                Some(other) => Some((id, Some(target.find([other.as_bytes(), suffix].concat())?))),
                None => suffix.is_empty().then(|| (id, target.find(source.name(id)))),
            }
        })
    }
}

impl From<&Options> for Selection {
    fn from(options: &Options) -> Self {
        Self {
            function: options.function.clone(),
            target_function: options.target_function.clone(),
            ownership: options.ownership.clone(),
        }
    }
}

pub(crate) struct Pair<'m> {
    pub(crate) source: Program<'m>,
    pub(crate) target: Program<'m>,
    /// The visible variables that both modules have.
    pub(crate) variables: Vec<Twin<GlobalId>>,
    /// Likewise the functions.
    pub(crate) functions: Vec<Twin<GlobalId>>,
    /// The source's internal variables that are `externally_initialized`, with what is left of them.
    pub(crate) preset: Vec<(GlobalId, Option<GlobalId>)>,
    /// The name of the list of constructors, if either module has one.
    pub(crate) constructors: Option<&'static str>,
    /// Whether the source's `!callback` may be false of some definition.
    pub(crate) has_doubtful_broker: bool,
    pub(crate) entries: Vec<Entry>,
    /// The source's `main`, which runs at most once, and is never called back.
    pub(crate) main: Option<GlobalId>,
    pub(crate) survey: Survey,
    pub(crate) vicinities: Vicinities,
    selection: &'m Selection,
    claims: OnceCell<Vec<Claim>>,
}

impl<'m> Pair<'m> {
    pub(crate) fn new(
        source: &'m Module,
        target: &'m Module,
        selection: &'m Selection,
        wants_hints: bool,
    ) -> Result<Self, Reason> {
        if !source.cx.is_same(&target.cx) || !lays_out_alike(source, target) {
            return Err(Reason::Incomparable);
        }
        let placement = Placement::new(source, target);
        let program = Program::new(source, Role::Source, &placement);
        let mut pair = Self {
            source: if wants_hints { program.logging_comparisons() } else { program },
            target: Program::new(target, Role::Target, &placement),
            variables: Vec::new(),
            functions: Vec::new(),
            preset: preset(source, target),
            constructors: Some("llvm.global_ctors")
                .filter(|list| source.find(list).or(target.find(list)).is_some()),
            has_doubtful_broker: source.bodies().any(|(id, _)| !only_forwards(source, id)),
            entries: Vec::new(),
            main: source.find("main"),
            survey: Survey::new(source, target),
            vicinities: Vicinities::default(),
            selection,
            claims: OnceCell::new(),
        };
        let twins: FxHashMap<_, GlobalId> =
            visible_globals(target).map(|(name, id, _)| (name, id)).collect();
        for (name, id, global) in visible_globals(source) {
            let twin = twins.get(&name).map(|&twin| Twin { source: id, target: twin });
            match (&global.kind, twin.map(|twin| &target[twin.target].kind)) {
                (GlobalKind::Variable(_), Some(GlobalKind::Variable(_))) => {
                    pair.variables.extend(twin)
                }
                (GlobalKind::Function(_), Some(GlobalKind::Function(_))) => {
                    pair.functions.extend(twin)
                }
                _ => {}
            }
            if global.body().is_some() && selection.function.is_none() {
                pair.add_entry(id, twin.map(|twin| twin.target));
            }
        }
        if selection.function.is_some() {
            selection.twins(source, target).for_each(|(id, twin)| pair.add_entry(id, twin));
            pair.entries.retain(|entry| entry.target.is_ok());
        }
        if pair.entries.is_empty() { Err(Reason::NothingToCall) } else { Ok(pair) }
    }

    /// What the target promises and the source does not.
    pub(crate) fn claims(&self) -> &[Claim] {
        self.claims
            .get_or_init(|| claims::added(self.source.module, self.target.module, self.selection))
    }

    /// Whether `site` is among those [claims](Self::claims).
    pub(crate) fn is_new(&self, site: ClaimSite) -> bool {
        self.claims().iter().any(|claim| claim.site == site)
    }

    fn add_entry(&mut self, id: GlobalId, twin: Option<GlobalId>) {
        let (source, target) = (self.source.module, self.target.module);
        let outcome = match twin.filter(|&twin| !target[twin].is_declaration()) {
            Some(twin) if self.is_called_alike(id, twin) => Ok(twin),
            Some(_) => Err(Loss::Retyped),
            // A pass may drop a copy, and one that is told to may hide a function.
            None if source[id].linkage.is_discardable() => return,
            None if target
                .find(source.name(id))
                .is_some_and(|twin| target[twin].linkage.is_local()) =>
            {
                return;
            }
            None => Err(Loss::Removed),
        };
        if source[id].linkage != Linkage::AvailableExternally || outcome.is_ok() {
            self.entries.push(Entry { source: id, target: outcome });
        }
    }

    pub(crate) fn is_called_alike(&self, id: GlobalId, twin: GlobalId) -> bool {
        let (source, target) = (self.source.module, self.target.module);
        let (old, Some(new)) = (source.function(id), target[twin].as_function()) else {
            return true;
        };
        // Each module has its own named structs.
        let (a, b) = (source.cx.signature(old.ty), target.cx.signature(new.ty));
        let is_alike = |(&a, &b)| a == b || self.source.shape(a).ok() == self.target.shape(b).ok();
        old.conv == new.conv
            && (a.params.len(), a.variadic) == (b.params.len(), b.variadic)
            && a.params.iter().zip(&b.params).chain([(&a.ret, &b.ret)]).all(is_alike)
    }
}

/// A tool may spell out the layout that a triple implies, so only what matters most is compared.
fn lays_out_alike(source: &Module, target: &Module) -> bool {
    let outline = |module: &Module| {
        (module.layout.is_big_endian(), module.layout.pointer_bits(Default::default()))
    };
    outline(source) == outline(target)
}

fn preset(source: &Module, target: &Module) -> Vec<(GlobalId, Option<GlobalId>)> {
    fn hidden(module: &Module) -> impl Iterator<Item = GlobalId> + '_ {
        let is_preset = |global: &irvet_ir::Global| {
            global.as_variable().is_some_and(|v| v.externally_initialized)
        };
        module
            .globals()
            .filter(move |(_, global)| global.linkage.is_local() && is_preset(global))
            .map(|(id, _)| id)
    }
    // One that was split or renamed cannot be given the same contents in both.
    if hidden(target).any(|id| source.find(target.name(id)).is_none()) {
        return Vec::new();
    }
    let twin =
        |id| target.find(source.name(id)).filter(|&twin| target[twin].as_variable().is_some());
    hidden(source).map(|id| (id, twin(id))).collect()
}

/// LangRef, "'callback' Metadata": whether a function does nothing with the parameters that its
/// `!callback` names but pass them to the callback, in the stated order.
fn only_forwards(module: &Module, id: GlobalId) -> bool {
    let Some(list) = module[id].metadata.get(MdKind::Callback) else { return true };
    let param = |value: &MdValue| {
        let index = module.cx[value.as_const()?].as_int()?.to_i64()?;
        Some(Value::from(ParamId::from_u32(
            u32::try_from(index).ok().filter(|&index| index < u32::MAX)?,
        )))
    };
    module[list].values().filter_map(MdValue::as_node).all(|encoding| {
        let [named @ .., _passes_varargs] = module[encoding].elements() else { return false };
        let named: Vec<Option<Value>> = named.iter().map(param).collect();
        module.body(id).insts().all(|(_, inst)| {
            let is_callback =
                inst.callee().is_some() && inst.callee() == named.first().copied().flatten();
            let is_named = |operand: Value| named.contains(&Some(operand));
            inst.operands.iter().enumerate().all(|(index, &operand)| match named.get(index) {
                Some(&Some(expected)) if is_callback => operand == expected,
                _ => !is_named(operand),
            })
        })
    })
}
