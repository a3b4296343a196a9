//! Types. Equal types have equal ids, except named structs, which are each distinct.

use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use cranelift_entity::entity_impl;
use strum::{EnumString, IntoStaticStr};

use crate::{Context, Symbol};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TypeId(u32);
entity_impl!(TypeId, "ty");

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct AddrSpace(pub u32);

impl AddrSpace {
    pub const DEFAULT: Self = Self(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum FloatKind {
    Half,
    BFloat,
    Float,
    Double,
    #[strum(serialize = "x86_fp80")]
    X86Fp80,
    Fp128,
    #[strum(serialize = "ppc_fp128")]
    PpcFp128,
}

impl FloatKind {
    pub fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Float => 32,
            Self::Double => 64,
            Self::X86Fp80 => 80,
            Self::Fp128 | Self::PpcFp128 => 128,
        }
    }

    /// `None` for the formats that are not laid out as IEEE 754 says.
    pub fn exponent_bits(self) -> Option<u32> {
        match self {
            Self::Half => Some(5),
            Self::BFloat | Self::Float => Some(8),
            Self::Double => Some(11),
            Self::Fp128 => Some(15),
            Self::X86Fp80 | Self::PpcFp128 => None,
        }
    }
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Label,
    Metadata,
    Token,
    X86Amx,
    Int(u32),
    Float(FloatKind),
    Ptr(AddrSpace),
    Array { element: TypeId, len: u64 },
    Vector { element: TypeId, len: u32, scalable: bool },
    Struct(StructType),
    Function(FnType),
    Target { name: Symbol, types: Box<[TypeId]>, ints: Box<[u32]> },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FnType {
    pub ret: TypeId,
    pub params: Box<[TypeId]>,
    pub variadic: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StructName {
    /// `{ i32, ptr }`, equal to every other struct with these fields.
    Literal,
    /// `%0`
    Numbered,
    /// `%pair`
    Named(Symbol),
}

#[derive(Debug, PartialEq, Eq)]
pub struct StructType {
    pub name: StructName,
    /// The fields and whether they are packed. A named struct may be used before it has them.
    body: OnceLock<(Box<[TypeId]>, bool)>,
}

impl StructType {
    /// The fields; none if the struct is opaque.
    pub fn fields(&self) -> &[TypeId] {
        self.body.get().map_or(&[], |(fields, _)| fields)
    }

    pub fn is_packed(&self) -> bool {
        self.body.get().is_some_and(|&(_, packed)| packed)
    }

    pub fn is_opaque(&self) -> bool {
        self.body.get().is_none()
    }
}

impl Hash for StructType {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.name, self.body.get()).hash(state);
    }
}

macro_rules! predefined_types {
    ($($index:literal $name:ident = $ty:expr,)*) => {
        impl TypeId {
            $(pub const $name: Self = Self($index);)*
        }

        impl Context {
            pub(crate) fn intern_predefined_types(&self) {
                $(self.0.types.intern::<TypeId>($ty);)*
            }

            pub fn intern_type(&self, ty: Type) -> TypeId {
                $(if ty == $ty { return TypeId::$name; })*
                self.0.types.intern(ty)
            }
        }
    };
}
predefined_types! {
    0 VOID = Type::Void,
    1 LABEL = Type::Label,
    2 METADATA = Type::Metadata,
    3 TOKEN = Type::Token,
    4 I1 = Type::Int(1),
    5 I8 = Type::Int(8),
    6 I16 = Type::Int(16),
    7 I32 = Type::Int(32),
    8 I64 = Type::Int(64),
    9 FLOAT = Type::Float(FloatKind::Float),
    10 DOUBLE = Type::Float(FloatKind::Double),
    11 PTR = Type::Ptr(AddrSpace::DEFAULT),
}

impl Type {
    pub fn is_int(&self) -> bool {
        matches!(self, Self::Int(_))
    }

    pub fn is_float(&self) -> bool {
        matches!(self, Self::Float(_))
    }

    pub fn is_ptr(&self) -> bool {
        matches!(self, Self::Ptr(_))
    }

    pub fn is_vector(&self) -> bool {
        matches!(self, Self::Vector { .. })
    }

    pub fn is_aggregate(&self) -> bool {
        matches!(self, Self::Array { .. } | Self::Struct(_))
    }

    /// Whether an instruction can produce, or a constant can have, a value of this type.
    pub fn is_value(&self) -> bool {
        !matches!(self, Self::Void | Self::Function(_) | Self::Label | Self::Metadata)
    }

    pub fn int_bits(&self) -> Option<u32> {
        if let Self::Int(bits) = *self { Some(bits) } else { None }
    }

    pub fn addr_space(&self) -> Option<AddrSpace> {
        if let Self::Ptr(space) = *self { Some(space) } else { None }
    }

    pub fn as_struct(&self) -> Option<&StructType> {
        if let Self::Struct(fields) = self { Some(fields) } else { None }
    }

    /// The number of fields or elements; for a scalable vector, its least number.
    pub fn element_count(&self) -> Option<u64> {
        match self {
            Self::Array { len, .. } => Some(*len),
            Self::Vector { len, .. } => Some(u64::from(*len)),
            Self::Struct(record) => Some(record.fields().len() as u64),
            _ => None,
        }
    }

    /// The type of field or element `index`. Only a struct bounds the index.
    pub fn element(&self, index: u64) -> Option<TypeId> {
        match self {
            Self::Array { element, .. } | Self::Vector { element, .. } => Some(*element),
            Self::Struct(record) => record.fields().get(usize::try_from(index).ok()?).copied(),
            _ => None,
        }
    }

    /// The types that a value of this type directly contains, each listed once per mention.
    pub fn members(&self) -> &[TypeId] {
        match self {
            Self::Array { element, .. } | Self::Vector { element, .. } => {
                std::slice::from_ref(element)
            }
            Self::Struct(record) => record.fields(),
            _ => &[],
        }
    }
}

impl Context {
    pub fn int_type(&self, bits: u32) -> TypeId {
        self.intern_type(Type::Int(bits))
    }

    pub fn ptr_type(&self, space: AddrSpace) -> TypeId {
        self.intern_type(Type::Ptr(space))
    }

    pub fn array_type(&self, element: TypeId, len: u64) -> TypeId {
        self.intern_type(Type::Array { element, len })
    }

    pub fn vector_type(&self, element: TypeId, len: u32) -> TypeId {
        self.intern_type(Type::Vector { element, len, scalable: false })
    }

    pub fn struct_type(&self, fields: &[TypeId], packed: bool) -> TypeId {
        let body = OnceLock::from((fields.into(), packed));
        self.intern_type(Type::Struct(StructType { name: StructName::Literal, body }))
    }

    /// A new struct, opaque until [`Context::define_struct`] gives it fields.
    pub fn declare_struct(&self, name: StructName) -> TypeId {
        self.0.types.push_distinct(Type::Struct(StructType { name, body: OnceLock::new() }))
    }

    /// # Panics
    /// If `ty` is not an opaque struct.
    pub fn define_struct(&self, ty: TypeId, fields: &[TypeId], packed: bool) {
        let record = self[ty].as_struct().expect("only a struct has fields");
        record.body.set((fields.into(), packed)).expect("a struct is defined once");
    }

    pub fn fn_type(&self, ret: TypeId, params: &[TypeId], variadic: bool) -> TypeId {
        self.intern_type(Type::Function(FnType { ret, params: params.into(), variadic }))
    }

    /// # Panics
    /// If `ty` is not a function type.
    #[inline]
    pub fn signature(&self, ty: TypeId) -> &FnType {
        match &self[ty] {
            Type::Function(signature) => signature,
            other => panic!("{other:?} is not a function type"),
        }
    }

    /// The element type of a vector, and any other type itself.
    #[inline]
    pub fn scalar_type(&self, ty: TypeId) -> TypeId {
        if let Type::Vector { element, .. } = self[ty] { element } else { ty }
    }

    /// `scalar`, in as many lanes as `shape` has.
    pub fn with_scalar_type(&self, shape: TypeId, scalar: TypeId) -> TypeId {
        match self[shape] {
            Type::Vector { len, scalable, .. } => {
                self.intern_type(Type::Vector { element: scalar, len, scalable })
            }
            _ => scalar,
        }
    }

    /// The type that `extractvalue` reaches with `path`, if each index is in range.
    pub fn type_at_path(&self, aggregate: TypeId, path: &[u32]) -> Option<TypeId> {
        path.iter().try_fold(aggregate, |ty, &index| {
            let (ty, index) = (&self[ty], u64::from(index));
            (ty.is_aggregate() && index < ty.element_count()?).then(|| ty.element(index))?
        })
    }
}
