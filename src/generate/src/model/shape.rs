//! The layouts of objects, and what each of their bytes is sure to hold.
//!
//! The contents of memory are not tracked. Instead each slot has an invariant that every store
//! keeps, so that a load may rely on it wherever it stands.

use std::ops::Index;

use cranelift_entity::{PrimaryMap, entity_impl};
use irvet_ir::{Align, Module, Type, TypeId};
use smallvec::SmallVec;

use super::Pointer;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct ShapeId(u32);
entity_impl!(ShapeId, "shape");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Content {
    /// A number or a vector of numbers.
    Number,
    /// A pointer that meets the module's one demand for stored pointers, and lives as long as
    /// the object that holds it.
    Link,
    /// A function with the module's callback signature.
    Code,
    Struct,
    Array,
}

/// A shape within another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Part {
    pub offset: i64,
    pub shape: ShapeId,
}

#[derive(Debug)]
pub(crate) struct Shape {
    pub ty: TypeId,
    pub content: Content,
    /// The fields or elements.
    pub parts: SmallVec<[Part; 4]>,
    pub size: i64,
    pub align: Align,
    /// It holds no pointer.
    pub is_plain: bool,
    /// It is plain and has no padding, so any of its bytes may be accessed as any number.
    pub is_dense: bool,
}

#[derive(Default)]
pub(crate) struct Shapes(PrimaryMap<ShapeId, Shape>);

impl Index<ShapeId> for Shapes {
    type Output = Shape;
    fn index(&self, id: ShapeId) -> &Shape {
        &self.0[id]
    }
}

impl Shapes {
    fn intern(&mut self, shape: Shape) -> ShapeId {
        let same = |own: &Shape| {
            (own.ty, own.content, &own.parts) == (shape.ty, shape.content, &shape.parts)
        };
        let found = self.0.iter().find(|(_, own)| same(own)).map(|(id, _)| id);
        found.unwrap_or_else(|| self.0.push(shape))
    }

    pub(crate) fn scalar(&mut self, module: &Module, ty: TypeId, content: Content) -> ShapeId {
        let size = module.layout.alloc_size(ty);
        let is_plain = content == Content::Number;
        self.intern(Shape {
            ty,
            content,
            parts: SmallVec::new(),
            size: size as i64,
            align: Align::of_offset(size),
            is_plain,
            is_dense: is_plain && module.layout.size_in_bits(ty) == 8 * size,
        })
    }

    pub(crate) fn array(&mut self, module: &Module, element: ShapeId, len: usize) -> ShapeId {
        let Shape { ty, size, align, is_plain, is_dense, .. } = self[element];
        self.intern(Shape {
            ty: module.cx.array_type(ty, len as u64),
            content: Content::Array,
            parts: (0..len as i64).map(|i| Part { offset: i * size, shape: element }).collect(),
            size: size * len as i64,
            align,
            is_plain,
            is_dense,
        })
    }

    pub(crate) fn record(&mut self, module: &Module, fields: &[ShapeId], packed: bool) -> ShapeId {
        let types: SmallVec<[TypeId; 4]> = fields.iter().map(|&field| self[field].ty).collect();
        let ty = module.cx.struct_type(&types, packed);
        let layout = module.layout.struct_layout(ty);
        let each = || fields.iter().map(|&field| &self[field]);
        let size = layout.size as i64;
        let parts = fields.iter().zip(&layout.offsets);
        self.intern(Shape {
            ty,
            content: Content::Struct,
            parts: parts.map(|(&shape, &offset)| Part { offset: offset as i64, shape }).collect(),
            size,
            align: each().map(|field| field.align).max().filter(|_| !packed).unwrap_or(Align::ONE),
            is_plain: each().all(|field| field.is_plain),
            is_dense: each().all(|field| field.is_dense)
                && each().map(|field| field.size).sum::<i64>() == size,
        })
    }

    /// The shape of a type that holds no pointer.
    pub(crate) fn of_type(&mut self, module: &Module, ty: TypeId) -> ShapeId {
        match &module.cx[ty] {
            &Type::Array { element, len } => {
                let element = self.of_type(module, element);
                self.array(module, element, len as usize)
            }
            Type::Struct(record) => {
                let fields: SmallVec<[ShapeId; 4]> =
                    record.fields().iter().map(|&field| self.of_type(module, field)).collect();
                self.record(module, &fields, record.is_packed())
            }
            _ => self.scalar(module, ty, Content::Number),
        }
    }

    /// Visits `whole` and every shape within it, until `visit` answers true.
    pub(crate) fn any_part(&self, whole: Part, visit: &mut impl FnMut(Part) -> bool) -> bool {
        visit(whole)
            || self[whole.shape].parts.iter().any(|part| {
                self.any_part(Part { offset: whole.offset + part.offset, ..*part }, visit)
            })
    }

    pub(crate) fn first_array(&self, shape: ShapeId) -> Option<Part> {
        let mut array = None;
        self.any_part(Part { offset: 0, shape }, &mut |part| {
            array = Some(part).filter(|part| self[part.shape].content == Content::Array);
            array.is_some()
        });
        array
    }

    /// The offsets in the memory of `pointer` at which a piece that suits `demand` begins.
    pub(crate) fn placements(
        &self,
        pointer: &Pointer,
        demand: &Pointer,
        may_pun: bool,
    ) -> SmallVec<[i64; 8]> {
        let (own, wanted) = (&self[pointer.shape], &self[demand.shape]);
        let mut starts = SmallVec::new();
        if may_pun && own.is_dense && wanted.is_dense {
            starts.extend((0..=own.size - wanted.size).step_by(demand.align.bytes() as usize));
        } else if own.size >= wanted.size {
            self.any_part(Part { offset: 0, shape: pointer.shape }, &mut |part| {
                starts.extend((part.shape == demand.shape).then_some(part.offset));
                false
            });
        }
        starts.retain(|&mut start| pointer.align_at(start) >= demand.align);
        starts
    }

    /// How many bytes may be accessed from where `pointer` points.
    pub(crate) fn bytes_ahead(&self, pointer: &Pointer) -> u64 {
        if pointer.offset < 0 {
            0
        } else {
            (self[pointer.shape].size - pointer.offset).max(0) as u64
        }
    }

    /// Whether `offset` is in the memory of `pointer` or at its end.
    pub(crate) fn in_bounds(&self, pointer: &Pointer, offset: i64) -> bool {
        (0..=self[pointer.shape].size).contains(&offset)
    }
}
