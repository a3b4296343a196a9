//! Chooses types, shapes and demands.

use irvet_ir::attr::FpClasses;
use irvet_ir::{Align, FloatKind, Type, TypeId};
use smallvec::SmallVec;

use super::Generator;
use crate::Feature;
use crate::model::{Bounds, Content, Facts, Kind, Life, Mutability, Part, Pointer, Roots, ShapeId};

impl Generator {
    pub(super) fn choose_palette(&mut self) {
        let usual = [(4, TypeId::I32), (4, TypeId::I8), (1, TypeId::I16), (2, TypeId::I64)];
        let (main, second) = (self.dice.weighted(&usual), self.dice.weighted(&usual));
        self.palette.extend([main, main, main, second]);
        if self.has(Feature::OddIntegers) {
            let odd = self.cx.int_type(self.dice.pick(&[24, 24, 3, 33, 128]));
            self.palette.extend([odd, odd]);
        }
        if self.has(Feature::Floats) {
            let half = self.cx.intern_type(Type::Float(FloatKind::Half));
            let float = self.dice.weighted(&[(5, TypeId::FLOAT), (4, TypeId::DOUBLE), (1, half)]);
            self.palette.extend([float; 4]);
        }
        if self.has(Feature::Vectors) {
            let element = self.scalar_type();
            let element = if self.has_portable_layout(element) { element } else { TypeId::I32 };
            let vector = self.cx.vector_type(element, self.dice.pick(&[2, 2, 4]));
            self.palette.extend([vector; 3]);
        }
        if self.has(Feature::Aggregates) {
            let shape = self.compound_shape(false, 1);
            self.palette.extend([self.shapes[shape].ty; 3]);
        }
    }

    /// Whether all common 64-bit targets agree with the default data layout on where `ty` goes
    /// in an aggregate. They give `i64` another alignment.
    fn has_portable_layout(&self, ty: TypeId) -> bool {
        self.cx[ty].int_bits().is_none_or(|bits| matches!(bits, 8 | 16 | 32))
    }

    /// A type of this module, other than a pointer, that `accept` accepts.
    pub(crate) fn palette_type(&mut self, accept: impl Fn(&Type) -> bool) -> Option<TypeId> {
        let fitting: SmallVec<[TypeId; 16]> =
            self.palette.iter().copied().filter(|&ty| accept(&self.cx[ty])).collect();
        self.dice.try_pick(&fitting)
    }

    pub(crate) fn int_type(&mut self) -> TypeId {
        self.palette_type(|ty| matches!(ty, Type::Int(..=64))).unwrap_or(TypeId::I32)
    }

    fn scalar_type(&mut self) -> TypeId {
        self.palette_type(|ty| ty.is_int() || ty.is_float()).unwrap_or(TypeId::I32)
    }

    pub(crate) fn shape_of(&mut self, ty: TypeId) -> ShapeId {
        self.shapes.of_type(&self.module, ty)
    }

    fn leaf_shape(&mut self, with_pointers: bool, in_struct: bool) -> ShapeId {
        if with_pointers && self.sometimes(Feature::StoredPointers, 35) {
            let is_code = self.sometimes(Feature::IndirectCalls, 40);
            let content = if is_code { Content::Code } else { Content::Link };
            return self.shapes.scalar(&self.module, TypeId::PTR, content);
        }
        let ty = match self.palette_type(|ty| !ty.is_aggregate()) {
            Some(ty) if !in_struct || self.cx[ty].int_bits().is_none_or(|bits| bits <= 32) => ty,
            _ => self.dice.pick(&[TypeId::I32, TypeId::I16, TypeId::I8]),
        };
        self.shape_of(ty)
    }

    fn compound_shape(&mut self, with_pointers: bool, depth: u32) -> ShapeId {
        let member = |g: &mut Self, in_struct| match depth > 0 && g.dice.chance(12) {
            true => g.compound_shape(with_pointers, 0),
            false => g.leaf_shape(with_pointers, in_struct || depth == 0),
        };
        if self.dice.chance(45) {
            let element = member(self, false);
            let longest = if self.shapes[element].size <= 2 { 8 } else { 3 };
            let len = self.dice.pick(&[2, 2, 4, longest, 1]);
            let len = if self.shapes[element].size > 8 { len.min(2) } else { len };
            return self.shapes.array(&self.module, element, len);
        }
        let fields: SmallVec<[ShapeId; 4]> =
            (0..self.dice.pick(&[2, 2, 2, 3, 1])).map(|_| member(self, true)).collect();
        let packed = fields.iter().all(|&field| self.shapes[field].is_plain)
            && self.sometimes(Feature::Alignments, 20);
        self.shapes.record(&self.module, &fields, packed)
    }

    /// A shape for a new object: mostly one that others have, so that it can stand in for them.
    pub(crate) fn object_shape(&mut self) -> ShapeId {
        if self.dice.chance(55)
            && let Some(shape) = self.dice.try_pick(&self.used_shapes)
        {
            return shape;
        }
        let shape = match self.sometimes(Feature::Records, 60) {
            true => self.compound_shape(true, 1),
            false => self.leaf_shape(true, false),
        };
        self.used_shapes.push(shape);
        shape
    }

    /// A piece of `shape`, going one level deeper with the given chance each time.
    pub(crate) fn part_of(&mut self, shape: ShapeId, percent: u8) -> Part {
        let mut part = Part { offset: 0, shape };
        while self.dice.chance(percent)
            && let Some(inner) = self.dice.try_pick(&self.shapes[part.shape].parts)
        {
            part = Part { offset: part.offset + inner.offset, ..inner };
        }
        part
    }

    /// What is known of every pointer loaded from memory that lasts.
    pub(crate) fn link(&mut self) -> Pointer {
        if let Some(link) = self.link {
            return link;
        }
        let mut shape = self.leaf_shape(false, true);
        if self.sometimes(Feature::Records, 40) {
            let next = self.leaf_shape(true, true);
            shape = self.shapes.record(&self.module, &[shape, next], false);
        }
        self.used_shapes.push(shape);
        let nullable = self.sometimes(Feature::Null, 60);
        *self.link.insert(Pointer { nullable, ..Pointer::to(shape, self.shapes[shape].align) })
    }

    /// What a slot of `shape` demands of a stored value and promises of a loaded one, in the
    /// memory of `holder`. A compound shape must be plain.
    pub(crate) fn slot_facts(&mut self, shape: ShapeId, holder: &Pointer) -> Facts {
        match self.shapes[shape].content {
            Content::Link => Pointer { life: holder.life, ..self.link() }.into(),
            Content::Code => Facts::CODE,
            _ => Facts::any(&self.cx, self.shapes[shape].ty).suspect_if(holder.dirty),
        }
    }

    /// Whether to make room for poison or undef.
    pub(crate) fn tolerates_suspects(&mut self, percent: u8) -> bool {
        use Feature::{Poison, PoisonAttributes, PoisonFlags, Undef};
        [Poison, Undef, PoisonFlags, PoisonAttributes].into_iter().any(|feature| self.has(feature))
            && self.dice.chance(percent)
    }

    /// The start of memory of some shape.
    pub(crate) fn fresh_pointer_demand(&mut self) -> Pointer {
        let shape = self.object_shape();
        let dirty = self.tolerates_suspects(25);
        Pointer { dirty, life: Life::Scope, ..Pointer::to(shape, self.shapes[shape].align) }
    }

    /// A demand that owes nothing to the values at hand.
    pub(crate) fn fresh_demand(&mut self) -> Facts {
        let facts = if self.sometimes(Feature::Pointers, 42) {
            match self.sometimes(Feature::IndirectCalls, 25) {
                true => Facts::CODE,
                false => self.fresh_pointer_demand().into(),
            }
        } else if self.dice.chance(18) {
            Facts::BOOL
        } else {
            Facts::any(&self.cx, self.dice.pick(&self.palette))
        };
        self.loosen(facts)
    }

    /// A demand that, more often than not, some value at hand meets.
    pub(crate) fn some_demand(&mut self) -> Facts {
        let with_pointers = self.has(Feature::Pointers);
        if self.dice.chance(70)
            && let Some(known) = self.find(|facts, _| with_pointers || facts.ty != TypeId::PTR)
        {
            return self.loosen(known.facts);
        }
        self.fresh_demand()
    }

    /// A demand that a value with these facts meets, perhaps after an offset, and others too.
    pub(crate) fn loosen(&mut self, facts: Facts) -> Facts {
        let any = Facts::any(&self.cx, facts.ty);
        let kind = match (facts.kind, any.kind) {
            (Kind::Int(own), Kind::Int(full)) if self.dice.chance(30) => {
                let max =
                    if own == full { self.dice.pick(&[3, 1, 7, 15, 127]) } else { own.max | 3 };
                Kind::Int(Bounds::up_to(max.min(full.max)))
            }
            (Kind::Float(own), _) if self.dice.chance(30) => Kind::Float(own | FpClasses::PNORM),
            (Kind::Data(pointer), _) => Kind::Data(self.loosen_pointer(pointer)),
            (Kind::Code(_), _) => return Facts::CODE.suspect_if(facts.suspect),
            (_, kind) => kind,
        };
        let percent = if facts.ty == TypeId::PTR { 6 } else { 30 };
        Facts { kind, ..facts }.suspect_if(self.tolerates_suspects(percent))
    }

    fn loosen_pointer(&mut self, mut pointer: Pointer) -> Pointer {
        if !pointer.nullable {
            let part = self.part_of(pointer.shape, 30);
            if part.shape != pointer.shape || !self.dice.chance(60) {
                pointer = Pointer { offset: 0, ..pointer.narrowed(part.shape, part.offset) };
            }
            if self.sometimes(Feature::Offsets, 12) {
                pointer.offset = self.some_offset(pointer.shape);
            }
        }
        let shape = &self.shapes[pointer.shape];
        let (natural, is_plain) = (shape.align, shape.is_plain);
        if is_plain && self.sometimes(Feature::Alignments, 20) {
            pointer.align = Align::ONE;
        } else if !self.sometimes(Feature::Alignments, 50) {
            pointer.align = pointer.align.min(natural);
        }
        if !pointer.is_writable() || self.dice.chance(15) {
            pointer.mutability = Mutability::ReadOnly;
        }
        pointer.nullable |= pointer.offset == 0 && self.sometimes(Feature::Null, 25);
        Pointer { life: Life::Scope, roots: Roots::OUTSIDE, ..pointer }
    }

    /// A place for a pointer to memory of `shape`: at a field, at the end, or anywhere near.
    pub(crate) fn some_offset(&mut self, shape: ShapeId) -> i64 {
        let size = self.shapes[shape].size;
        if self.sometimes(Feature::OutOfBounds, 40) {
            return self.dice.pick(&[-size, -1, -4, -8, -64, size + 1, 2 * size, 64]);
        }
        match self.dice.below(5) {
            0..=2 => self.part_of(shape, 90).offset,
            3 => size,
            _ => self.dice.below(size as usize) as i64,
        }
    }
}
