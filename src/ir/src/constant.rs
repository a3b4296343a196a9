//! Constants. Equal constants have equal ids; expressions are kept as written, not folded.

use cranelift_entity::entity_impl;

use crate::{BlockId, Context, Flags, GlobalId, Int, MdValue, Op, Symbol, Type, TypeId};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ConstId(u32);
entity_impl!(ConstId, "const");

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constant {
    pub ty: TypeId,
    pub kind: ConstKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstKind {
    Int(Int),
    /// The bits of the type's own format, as `bitcast` to an integer gives them.
    Float(Int),
    /// `null`, `none` or `zeroinitializer`. A scalar number's zero is an `Int` or a `Float`.
    Zero,
    Undef,
    Poison,
    /// A struct, array or vector.
    Aggregate(Box<[ConstId]>),
    /// An array of `i8`, written `c"..."`.
    Bytes(Box<[u8]>),
    Splat(ConstId),
    Global(GlobalId),
    BlockAddress(GlobalId, BlockId),
    DsoLocalEquivalent(GlobalId),
    NoCfi(GlobalId),
    PtrAuth(Box<[ConstId]>),
    Expr(Box<ConstExpr>),
    /// Valid only as a callee.
    InlineAsm(Box<InlineAsm>),
    /// Valid only as an argument of an intrinsic.
    Metadata(MdValue),
}

/// An instruction over constants, with the operands that [`Op`] describes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConstExpr {
    pub op: Op,
    pub flags: Flags,
    pub operands: Box<[ConstId]>,
    /// `inrange(start, end)` of a `getelementptr`.
    pub in_range: Option<(i64, i64)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InlineAsm {
    pub text: Symbol,
    pub constraints: Symbol,
    pub side_effect: bool,
    pub align_stack: bool,
    pub intel_dialect: bool,
    pub unwind: bool,
}

impl Constant {
    pub fn as_int(&self) -> Option<&Int> {
        if let ConstKind::Int(value) = &self.kind { Some(value) } else { None }
    }

    /// The global whose plain address this is.
    pub fn as_global(&self) -> Option<GlobalId> {
        if let ConstKind::Global(global) = self.kind { Some(global) } else { None }
    }

    /// The global that this constant names itself, not through [`Constant::children`].
    pub fn named_global(&self) -> Option<GlobalId> {
        match self.kind {
            ConstKind::Global(global)
            | ConstKind::BlockAddress(global, _)
            | ConstKind::DsoLocalEquivalent(global)
            | ConstKind::NoCfi(global) => Some(global),
            _ => None,
        }
    }

    /// Whether this is spelled as the zero of its type.
    pub fn is_zero(&self) -> bool {
        match &self.kind {
            ConstKind::Int(bits) | ConstKind::Float(bits) => bits.is_zero(),
            kind => *kind == ConstKind::Zero,
        }
    }

    /// The constants that this one is made of.
    pub fn children(&self) -> &[ConstId] {
        match &self.kind {
            ConstKind::Aggregate(parts) | ConstKind::PtrAuth(parts) => parts,
            ConstKind::Expr(expr) => &expr.operands,
            ConstKind::Splat(part) | ConstKind::Metadata(MdValue::Const(part)) => {
                std::slice::from_ref(part)
            }
            _ => &[],
        }
    }

    fn children_mut(&mut self) -> &mut [ConstId] {
        match &mut self.kind {
            ConstKind::Aggregate(parts) | ConstKind::PtrAuth(parts) => parts,
            ConstKind::Expr(expr) => &mut expr.operands,
            ConstKind::Splat(part) | ConstKind::Metadata(MdValue::Const(part)) => {
                std::slice::from_mut(part)
            }
            _ => &mut [],
        }
    }
}

impl Context {
    pub fn constant(&self, ty: TypeId, kind: ConstKind) -> ConstId {
        let kind = match (&self[ty], kind) {
            (&Type::Int(bits), ConstKind::Zero) => ConstKind::Int(Int::zero(bits)),
            (Type::Float(format), ConstKind::Zero) => ConstKind::Float(Int::zero(format.bits())),
            (_, kind) => kind,
        };
        self.0.constants.intern(Constant { ty, kind })
    }

    pub fn const_int(&self, value: Int) -> ConstId {
        self.constant(self.int_type(value.bits()), ConstKind::Int(value))
    }

    /// `value` as an integer of type `ty`, or in each lane if `ty` is a vector of integers.
    ///
    /// # Panics
    /// If `ty` is neither.
    pub fn int(&self, ty: TypeId, value: i64) -> ConstId {
        let bits = self[self.scalar_type(ty)].int_bits().expect("an integer type");
        let scalar = self.const_int(Int::from_i64(bits, value));
        if self[ty].is_vector() { self.constant(ty, ConstKind::Splat(scalar)) } else { scalar }
    }

    pub fn bool(&self, value: bool) -> ConstId {
        self.const_int(Int::new(1, value.into()))
    }

    pub fn zero(&self, ty: TypeId) -> ConstId {
        self.constant(ty, ConstKind::Zero)
    }

    pub fn undef(&self, ty: TypeId) -> ConstId {
        self.constant(ty, ConstKind::Undef)
    }

    pub fn poison(&self, ty: TypeId) -> ConstId {
        self.constant(ty, ConstKind::Poison)
    }

    /// Field or element `index` of an aggregate or vector, however it is spelled. `None` if the
    /// index is out of range or the constant is an expression.
    pub fn const_element(&self, id: ConstId, index: u64) -> Option<ConstId> {
        let Constant { ty, kind } = &self[id];
        let element =
            self[*ty].element(index).filter(|_| Some(index) < self[*ty].element_count())?;
        match kind {
            ConstKind::Aggregate(parts) => Some(parts[index as usize]),
            ConstKind::Bytes(bytes) => Some(self.int(element, bytes[index as usize].into())),
            ConstKind::Splat(part) => Some(*part),
            ConstKind::Zero | ConstKind::Undef | ConstKind::Poison => {
                Some(self.constant(element, kind.clone()))
            }
            _ => None,
        }
    }

    /// Visits `id` and, depth first, every constant inside it.
    pub fn walk_constant(&self, id: ConstId, visit: &mut impl FnMut(ConstId, &Constant)) {
        let constant = &self[id];
        visit(id, constant);
        for &child in constant.children() {
            self.walk_constant(child, visit);
        }
    }

    /// `id` with each outermost part for which `replace` answers exchanged for that answer.
    pub fn map_constant(
        &self,
        id: ConstId,
        replace: &mut impl FnMut(ConstId) -> Option<ConstId>,
    ) -> ConstId {
        if let Some(replacement) = replace(id) {
            return replacement;
        }
        let mut changed: Option<Constant> = None;
        for (index, &child) in self[id].children().iter().enumerate() {
            let mapped = self.map_constant(child, replace);
            if mapped != child {
                changed.get_or_insert_with(|| self[id].clone()).children_mut()[index] = mapped;
            }
        }
        changed.map_or(id, |Constant { ty, kind }| self.constant(ty, kind))
    }
}
