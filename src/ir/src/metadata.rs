//! Metadata nodes, their attachment to instructions and globals, and debug records.
//!
//! Debug-info nodes are kept as named fields, with no schema, so that those of any LLVM version
//! pass through. Nodes are not uniqued: two ids may hold equal nodes.

use cranelift_entity::{PrimaryMap, entity_impl};
use smallvec::SmallVec;

use crate::{ConstId, Context, Symbol, Value};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MdId(u32);
entity_impl!(MdId, "md");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MdValue {
    Null,
    Node(MdId),
    /// `!"text"`
    String(Symbol),
    Const(ConstId),
    /// In a specialized node: `"text"`.
    Text(Symbol),
    /// In a specialized node: a number, a keyword, or flags joined by `|`, as written.
    Word(Symbol),
    /// In a specialized node: a tuple written in place as `{...}`.
    List(MdId),
}

impl MdValue {
    pub fn as_node(self) -> Option<MdId> {
        if let Self::Node(id) | Self::List(id) = self { Some(id) } else { None }
    }

    pub fn as_const(self) -> Option<ConstId> {
        if let Self::Const(id) = self { Some(id) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MdField {
    /// `None` where the node's operands are positional, as in a `DIExpression`.
    pub name: Option<Symbol>,
    pub value: MdValue,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MdShape {
    Tuple(Box<[MdValue]>),
    /// `!DILocation(line: 1, ...)` and its like.
    Specialized {
        name: Symbol,
        fields: Box<[MdField]>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MdNode {
    pub distinct: bool,
    pub shape: MdShape,
}

impl MdNode {
    pub fn tuple(values: impl IntoIterator<Item = MdValue>) -> Self {
        Self { distinct: false, shape: MdShape::Tuple(values.into_iter().collect()) }
    }

    /// A tuple's operands; none if the node is specialized.
    pub fn elements(&self) -> &[MdValue] {
        if let MdShape::Tuple(values) = &self.shape { values } else { &[] }
    }

    /// A specialized node's fields; none if the node is a tuple.
    pub fn fields(&self) -> &[MdField] {
        if let MdShape::Specialized { fields, .. } = &self.shape { fields } else { &[] }
    }

    /// Whether this is the specialized node `!kind(...)`.
    pub fn is(&self, cx: &Context, kind: &str) -> bool {
        matches!(self.shape, MdShape::Specialized { name, .. } if cx[name] == kind)
    }

    pub fn field(&self, cx: &Context, name: &str) -> Option<MdValue> {
        let is_named = |field: &&MdField| field.name.is_some_and(|own| cx[own] == name);
        self.fields().iter().find(is_named).map(|field| field.value)
    }

    pub fn values(&self) -> impl DoubleEndedIterator<Item = MdValue> + '_ {
        self.elements().iter().copied().chain(self.fields().iter().map(|field| field.value))
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut MdValue> {
        let (elements, fields): (&mut [MdValue], &mut [MdField]) = match &mut self.shape {
            MdShape::Tuple(elements) => (elements, &mut []),
            MdShape::Specialized { fields, .. } => (&mut [], fields),
        };
        elements.iter_mut().chain(fields.iter_mut().map(|field| &mut field.value))
    }
}

/// A module's nodes. Those that nothing refers to are not printed.
#[derive(Clone, Debug, Default)]
pub struct Metadata {
    pub nodes: PrimaryMap<MdId, MdNode>,
    /// `!name = !{...}`
    pub named: Vec<(Symbol, Vec<MdId>)>,
}

impl Metadata {
    pub fn named(&self, cx: &Context, name: &str) -> &[MdId] {
        self.named.iter().find(|(own, _)| cx[*own] == name).map_or(&[], |(_, nodes)| nodes)
    }
}

macro_rules! attachment_kinds {
    ($($name:ident $keyword:literal,)*) => {
        /// The name of an attachment, such as `!range`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum MdKind {
            $($name,)*
            Other(Symbol),
        }

        impl MdKind {
            pub fn new(cx: &Context, name: &[u8]) -> Self {
                match name {
                    $($keyword => Self::$name,)*
                    _ => Self::Other(cx.symbol(name)),
                }
            }

            pub fn name(self, cx: &Context) -> &bstr::BStr {
                match self {
                    $(Self::$name => bstr::BStr::new($keyword),)*
                    Self::Other(name) => &cx[name],
                }
            }
        }
    };
}
attachment_kinds! {
    Dbg b"dbg",
    Tbaa b"tbaa",
    TbaaStruct b"tbaa.struct",
    Prof b"prof",
    FpMath b"fpmath",
    Range b"range",
    InvariantLoad b"invariant.load",
    InvariantGroup b"invariant.group",
    AliasScope b"alias.scope",
    NoAlias b"noalias",
    NonNull b"nonnull",
    NoUndef b"noundef",
    NoFree b"nofree",
    NoFpClass b"nofpclass",
    Align b"align",
    Dereferenceable b"dereferenceable",
    DereferenceableOrNull b"dereferenceable_or_null",
    Captures b"captures",
    Callees b"callees",
    Callback b"callback",
    Loop b"llvm.loop",
    AssignId b"DIAssignID",
}

impl MdKind {
    /// Whether this says of a result what the attribute of the same name would.
    #[inline]
    pub fn is_value_promise(self) -> bool {
        use MdKind::*;
        matches!(
            self,
            Range | NonNull | NoUndef | NoFpClass | Align | Dereferenceable | DereferenceableOrNull
        )
    }
}

/// The nodes attached to an instruction or global. Only a global may repeat a kind.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Attachments(SmallVec<[(MdKind, MdId); 1]>);

impl Attachments {
    #[inline]
    pub fn get(&self, kind: MdKind) -> Option<MdId> {
        self.iter().find(|&(own, _)| own == kind).map(|(_, node)| node)
    }

    /// Attaches `node` in place of any other of its kind.
    pub fn set(&mut self, kind: MdKind, node: MdId) {
        self.remove(kind);
        self.push(kind, node);
    }

    pub fn push(&mut self, kind: MdKind, node: MdId) {
        self.0.push((kind, node));
    }

    pub fn remove(&mut self, kind: MdKind) {
        self.retain(|own, _| own != kind);
    }

    pub fn retain(&mut self, mut keep: impl FnMut(MdKind, MdId) -> bool) {
        self.0.retain(|&mut (kind, node)| keep(kind, node));
    }

    pub fn iter(&self) -> impl Iterator<Item = (MdKind, MdId)> + '_ {
        self.0.iter().copied()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum DebugRecordKind {
    Value,
    Declare,
    DeclareValue,
    Assign,
    Label,
}

impl DebugRecordKind {
    /// For each operand, the specialized node that it must be, or `None` for a value.
    pub(crate) fn arg_nodes(self) -> &'static [Option<&'static str>] {
        const VARIABLE: Option<&str> = Some("DILocalVariable");
        const EXPRESSION: Option<&str> = Some("DIExpression");
        const LOCATION: Option<&str> = Some("DILocation");
        match self {
            Self::Value | Self::Declare | Self::DeclareValue => {
                &[None, VARIABLE, EXPRESSION, LOCATION]
            }
            Self::Assign => {
                &[None, VARIABLE, EXPRESSION, Some("DIAssignID"), None, EXPRESSION, LOCATION]
            }
            Self::Label => &[Some("DILabel"), LOCATION],
        }
    }
}

/// `#dbg_value(...)` and its like. Calls of the older `llvm.dbg.*` intrinsics are read as these.
///
/// A record is not a use: when the value it names is gone, it is printed as `poison`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DebugRecord {
    pub kind: DebugRecordKind,
    pub args: Box<[RecordArg]>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RecordArg {
    Node(MdId),
    Value(Value),
    /// `!DIArgList(...)`
    Values(Box<[Value]>),
}

impl DebugRecord {
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.args.iter_mut().flat_map(|arg| match arg {
            RecordArg::Node(_) => &mut [],
            RecordArg::Value(value) => std::slice::from_mut(value),
            RecordArg::Values(values) => &mut values[..],
        })
    }
}
