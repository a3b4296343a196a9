//! Functions, variables, aliases and ifuncs.

use cranelift_entity::entity_impl;
use strum::{EnumString, IntoStaticStr};

use crate::{
    AddrSpace, Align, Attachments, AttrList, AttrSetId, Body, CallingConv, ConstId, Context,
    Intrinsic, SourcePos, Symbol, TypeId,
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GlobalId(u32);
entity_impl!(GlobalId, "global");

#[derive(Clone, Debug)]
pub struct Global {
    /// Set by the module, which keeps names unique. `None` is printed as a number.
    pub(crate) name: Option<Symbol>,
    /// Follows from the name.
    pub(crate) intrinsic: Option<Intrinsic>,
    pub kind: GlobalKind,
    pub linkage: Linkage,
    pub dso_local: bool,
    pub visibility: Option<Visibility>,
    pub dll_storage: Option<DllStorage>,
    pub thread_local: Option<ThreadLocal>,
    pub unnamed_addr: Option<UnnamedAddr>,
    pub addr_space: AddrSpace,
    pub align: Option<Align>,
    pub section: Option<Symbol>,
    pub partition: Option<Symbol>,
    pub comdat: Option<Comdat>,
    pub metadata: Attachments,
    pub pos: Option<SourcePos>,
}

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "each global has an allocation of its own")]
pub enum GlobalKind {
    Function(Function),
    Variable(Variable),
    Alias(Alias),
    /// The target is the resolver.
    IFunc(Alias),
}

#[derive(Clone, Debug)]
pub struct Function {
    /// Changed only through [`signature`](crate::signature), which keeps the body and callers in step.
    pub ty: TypeId,
    pub conv: CallingConv,
    pub attrs: AttrList,
    pub gc: Option<Symbol>,
    pub prefix: Option<ConstId>,
    pub prologue: Option<ConstId>,
    pub personality: Option<ConstId>,
    /// `None` for a declaration.
    pub body: Option<Body>,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub ty: TypeId,
    /// `None` for a declaration.
    pub init: Option<ConstId>,
    pub is_constant: bool,
    pub externally_initialized: bool,
    pub code_model: Option<Symbol>,
    pub sanitizers: Sanitizers,
    pub attrs: AttrSetId,
}

#[derive(Clone, Debug)]
pub struct Alias {
    pub ty: TypeId,
    pub target: ConstId,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Linkage {
    #[default]
    External,
    Private,
    Internal,
    AvailableExternally,
    Linkonce,
    LinkonceOdr,
    Weak,
    WeakOdr,
    Common,
    Appending,
    ExternWeak,
}

impl Linkage {
    /// Whether no other module can name the global.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Private | Self::Internal)
    }

    /// Whether linking may put an unrelated definition in this one's place.
    pub fn is_interposable(self) -> bool {
        matches!(self, Self::Linkonce | Self::Weak | Self::Common | Self::ExternWeak)
    }

    /// Whether the definition that runs is this very one, not an equivalent or unrelated one.
    pub fn is_exact(self) -> bool {
        matches!(self, Self::External | Self::Private | Self::Internal)
    }

    /// Whether the global may be dropped when its module does not use it.
    pub fn is_discardable(self) -> bool {
        self.is_local()
            || matches!(self, Self::AvailableExternally | Self::Linkonce | Self::LinkonceOdr)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Visibility {
    Hidden,
    Protected,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum DllStorage {
    DllImport,
    DllExport,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum ThreadLocal {
    GeneralDynamic,
    LocalDynamic,
    InitialExec,
    LocalExec,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
pub enum UnnamedAddr {
    #[strum(serialize = "local_unnamed_addr")]
    Local,
    #[strum(serialize = "unnamed_addr")]
    Global,
}

/// Globals with equal comdat names are one group, and must agree on the kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Comdat {
    pub name: Symbol,
    pub kind: ComdatKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum ComdatKind {
    Any,
    ExactMatch,
    Largest,
    NoDeduplicate,
    SameSize,
}

bitflags::bitflags! {
    /// Each name, in lower case, is the keyword.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Sanitizers: u8 {
        const NO_SANITIZE_ADDRESS = 1;
        const NO_SANITIZE_HWADDRESS = 2;
        const SANITIZE_MEMTAG = 4;
        const SANITIZE_ADDRESS_DYNINIT = 8;
    }
}

impl Function {
    pub fn declaration(ty: TypeId) -> Self {
        Self {
            ty,
            conv: CallingConv::C,
            attrs: AttrList::default(),
            gc: None,
            prefix: None,
            prologue: None,
            personality: None,
            body: None,
        }
    }
}

impl Variable {
    pub fn new(ty: TypeId, init: Option<ConstId>) -> Self {
        Self {
            ty,
            init,
            is_constant: false,
            externally_initialized: false,
            code_model: None,
            sanitizers: Sanitizers::empty(),
            attrs: AttrSetId::EMPTY,
        }
    }
}

impl Global {
    pub fn new(linkage: Linkage, kind: GlobalKind) -> Self {
        Self {
            name: None,
            intrinsic: None,
            kind,
            linkage,
            dso_local: false,
            visibility: None,
            dll_storage: None,
            thread_local: None,
            unnamed_addr: None,
            addr_space: AddrSpace::DEFAULT,
            align: None,
            section: None,
            partition: None,
            comdat: None,
            metadata: Attachments::default(),
            pos: None,
        }
    }

    #[inline]
    pub fn name(&self) -> Option<Symbol> {
        self.name
    }

    /// `Some` for each function whose name starts with `llvm.`.
    #[inline]
    pub fn intrinsic(&self) -> Option<Intrinsic> {
        self.intrinsic
    }

    #[inline]
    pub fn as_function(&self) -> Option<&Function> {
        if let GlobalKind::Function(function) = &self.kind { Some(function) } else { None }
    }

    pub fn as_function_mut(&mut self) -> Option<&mut Function> {
        if let GlobalKind::Function(function) = &mut self.kind { Some(function) } else { None }
    }

    #[inline]
    pub fn as_variable(&self) -> Option<&Variable> {
        if let GlobalKind::Variable(variable) = &self.kind { Some(variable) } else { None }
    }

    pub fn as_variable_mut(&mut self) -> Option<&mut Variable> {
        if let GlobalKind::Variable(variable) = &mut self.kind { Some(variable) } else { None }
    }

    #[inline]
    pub fn body(&self) -> Option<&Body> {
        self.as_function()?.body.as_ref()
    }

    pub fn is_declaration(&self) -> bool {
        match &self.kind {
            GlobalKind::Function(function) => function.body.is_none(),
            GlobalKind::Variable(variable) => variable.init.is_none(),
            GlobalKind::Alias(_) | GlobalKind::IFunc(_) => false,
        }
    }

    /// The type of what the global's address points to.
    pub fn value_type(&self) -> TypeId {
        match &self.kind {
            GlobalKind::Function(Function { ty, .. })
            | GlobalKind::Variable(Variable { ty, .. })
            | GlobalKind::Alias(Alias { ty, .. })
            | GlobalKind::IFunc(Alias { ty, .. }) => *ty,
        }
    }

    /// The constants that the global holds outside any body: initializer, target, personality.
    pub fn header_constants(&self) -> impl Iterator<Item = ConstId> + use<> {
        let constants = match &self.kind {
            GlobalKind::Function(f) => [f.prefix, f.prologue, f.personality],
            GlobalKind::Variable(variable) => [variable.init, None, None],
            GlobalKind::Alias(alias) | GlobalKind::IFunc(alias) => [Some(alias.target), None, None],
        };
        constants.into_iter().flatten()
    }

    /// Every constant that the global uses: those of its header, then its instructions' operands.
    pub fn constants(&self) -> impl Iterator<Item = ConstId> + '_ {
        let operands =
            self.body().into_iter().flat_map(Body::insts).flat_map(|(_, inst)| &inst.operands);
        self.header_constants().chain(operands.filter_map(|operand| operand.as_const()))
    }

    /// The globals that [`Global::constants`] name, once for each mention.
    pub fn mentions(&self, cx: &Context) -> Vec<GlobalId> {
        let mut named = Vec::new();
        for constant in self.constants() {
            cx.walk_constant(constant, &mut |_, part| named.extend(part.named_global()));
        }
        named
    }

    /// Maps each constant that [`Global::constants`] lists, and those in debug records.
    pub fn map_constants(&mut self, mut map: impl FnMut(ConstId) -> ConstId) {
        match &mut self.kind {
            GlobalKind::Function(function) => {
                for slot in
                    [&mut function.prefix, &mut function.prologue, &mut function.personality]
                {
                    *slot = slot.map(&mut map);
                }
                if let Some(body) = &mut function.body {
                    body.map_values(|value| value.as_const().map_or(value, |id| map(id).into()));
                }
            }
            GlobalKind::Variable(variable) => variable.init = variable.init.map(map),
            GlobalKind::Alias(alias) | GlobalKind::IFunc(alias) => alias.target = map(alias.target),
        }
    }
}
