//! Finds or makes a value that meets a demand.
//!
//! Supplying never fails and never begins a block, so it can be done just before a terminator.

use irvet_ir::{
    BinOp, CastOp, ConstExpr, ConstKind, Flags, Inst, IntPred, Op, Type, TypeId, Value,
};
use smallvec::{SmallVec, smallvec};

use super::Generator;
use crate::Feature;
use crate::model::{Bounds, Content, Facts, Kind, Known, Part, Pointer, Roots, ShapeId};

impl Generator {
    /// The value's facts are its own, not the demand's, but a pointer is seen in the demand's shape.
    pub(crate) fn supply(&mut self, demand: Facts) -> Known {
        match demand.kind {
            Kind::Data(pointer) => self.supply_pointer(pointer, demand.suspect),
            Kind::Code(_) => {
                let at_hand = self.dice.chance(60).then(|| self.find(|own, _| own.meets(&demand)));
                at_hand.flatten().unwrap_or_else(|| self.function_pointer())
            }
            _ if !self.dice.chance(78) => self.constant(demand),
            _ => self.computed(demand).unwrap_or_else(|| self.constant(demand)),
        }
    }

    /// A value that, if at all possible, is not `first` again.
    pub(crate) fn supply_other(&mut self, demand: Facts, first: Value) -> Known {
        let other = self.supply(demand);
        match demand.kind {
            _ if other.value != first => other,
            Kind::Data(pointer) => self.pointer_to_new_object(pointer),
            Kind::Code(_) => self.function_pointer(),
            _ => self.constant(demand),
        }
    }

    /// An operand of type `ty`, which may be suspect.
    pub(crate) fn operand(&mut self, ty: TypeId) -> Known {
        self.supply(Facts::any(&self.cx, ty).suspect_if(true))
    }

    /// A value that is not a constant, if one can be had.
    pub(crate) fn computed(&mut self, demand: Facts) -> Option<Known> {
        if let Some(known) = self.find(|own, _| own.meets(&demand)) {
            return Some(known);
        }
        match demand.kind {
            Kind::Int(bounds) if demand.ty == TypeId::I1 && bounds == Bounds::full(1) => {
                self.compare_ints(demand.suspect)
            }
            Kind::Int(bounds) if bounds.min == 0 && self.dice.chance(70) => {
                let source =
                    self.find(|own, _| own.bounds().is_some() && (demand.suspect || !own.suspect))?;
                let resized = self.resize(source, demand.ty);
                Some(self.confine(resized, bounds.max))
            }
            Kind::Other if !self.cx[demand.ty].is_int() && self.dice.chance(70) => {
                Some(self.assemble(demand))
            }
            _ => None,
        }
    }

    /// An integer of at most 64 bits, converted to another such type.
    pub(crate) fn resize(&mut self, source: Known, ty: TypeId) -> Known {
        let any = Facts::any(&self.cx, ty).suspect_if(source.facts.suspect);
        let (Some(own), Some(full)) = (source.facts.bounds(), any.bounds()) else { return source };
        let op = match self.cx[source.facts.ty].int_bits().cmp(&self.cx[ty].int_bits()) {
            std::cmp::Ordering::Less => CastOp::ZExt,
            std::cmp::Ordering::Equal => return source,
            std::cmp::Ordering::Greater => CastOp::Trunc,
        };
        let facts = if full.contains(own) { Facts { kind: Kind::Int(own), ..any } } else { any };
        self.temporary(Inst::new(Op::Cast(op), ty, [source.value]), facts)
    }

    /// An integer, brought down to at most `max` if it may exceed that.
    fn confine(&mut self, source: Known, max: u64) -> Known {
        if source.facts.bounds().is_some_and(|own| own.max <= max) {
            return source;
        }
        let ty = source.facts.ty;
        let (op, by) =
            if (max + 1).is_power_of_two() { (BinOp::And, max) } else { (BinOp::URem, max + 1) };
        let inst = Inst::new(Op::Binary(op), ty, [source.value, self.int(ty, by).value]);
        self.temporary(inst, Facts { kind: Kind::Int(Bounds::up_to(max)), ..source.facts })
    }

    /// An aggregate or vector with computed members put into a constant.
    fn assemble(&mut self, demand: Facts) -> Known {
        let mut whole = self.constant(demand);
        for _ in 0..self.dice.between(1, 2) {
            whole = self.insert_member(whole, demand.suspect);
        }
        whole
    }

    /// `whole`, an aggregate or vector, with one member replaced.
    pub(crate) fn insert_member(&mut self, whole: Known, may_be_suspect: bool) -> Known {
        let (index, ty) = self.some_member(whole.facts.ty);
        let member = self.supply(Facts::any(&self.cx, ty).suspect_if(may_be_suspect));
        let inst = match self.cx[whole.facts.ty] {
            Type::Vector { .. } => {
                let lane = self.int(TypeId::I32, index.into()).value;
                Inst::new(Op::InsertElement, whole.facts.ty, [whole.value, member.value, lane])
            }
            _ => Inst::new(
                Op::InsertValue([index].into()),
                whole.facts.ty,
                [whole.value, member.value],
            ),
        };
        self.temporary(inst, whole.facts.suspect_if(member.facts.suspect))
    }

    /// The index and type of a member of an aggregate or vector type.
    pub(crate) fn some_member(&mut self, whole: TypeId) -> (u32, TypeId) {
        let whole = &self.cx[whole];
        let index = self.dice.below(whole.element_count().unwrap_or(0) as usize);
        (index as u32, whole.element(index as u64).expect("the type has members"))
    }

    /// A comparison of an integer at hand.
    pub(crate) fn compare_ints(&mut self, may_be_suspect: bool) -> Option<Known> {
        let left = self.find(|own, _| {
            own.bounds().is_some() && own.ty != TypeId::I1 && (may_be_suspect || !own.suspect)
        })?;
        let demand = Facts::any(&self.cx, left.facts.ty).suspect_if(may_be_suspect);
        let other = self.dice.chance(30).then(|| self.find(|own, _| own.meets(&demand))).flatten();
        let other = other.filter(|other| other.value != left.value);
        let right = other.unwrap_or_else(|| self.constant(demand));
        let predicate = self.dice.pick(IntPred::ALL);
        Some(self.compare(predicate, left, right))
    }

    pub(crate) fn compare(&mut self, predicate: IntPred, left: Known, right: Known) -> Known {
        let inst = Inst::new(Op::ICmp(predicate), TypeId::I1, [left.value, right.value]);
        self.temporary(inst, Facts::BOOL.suspect_if(left.facts.suspect || right.facts.suspect))
    }

    /// A well-defined `i1`, seldom a constant.
    pub(crate) fn condition(&mut self) -> Value {
        let fresh = self.dice.chance(30).then(|| self.compare_ints(false)).flatten();
        let known = fresh.or_else(|| self.computed(Facts::BOOL)).or_else(|| {
            self.load().or_else(|| self.has(Feature::Globals).then(|| self.read_input()))?;
            self.computed(Facts::BOOL)
        });
        known.unwrap_or_else(|| self.constant(Facts::BOOL)).value
    }

    fn supply_pointer(&mut self, demand: Pointer, may_be_suspect: bool) -> Known {
        if demand.nullable && self.dice.chance(25) {
            return self.null(demand);
        }
        if may_be_suspect && let Some(constant) = self.ill_defined(TypeId::PTR, 10) {
            return Known {
                value: constant.into(),
                facts: self.null(demand).facts.suspect_if(true),
            };
        }
        let at_hand = match self.dice.chance(12) {
            true => None,
            false => self.pointer_at_hand(demand, may_be_suspect, |_| true),
        };
        at_hand.unwrap_or_else(|| self.pointer_to_new_object(demand))
    }

    fn pointer_to_new_object(&mut self, demand: Pointer) -> Known {
        let storage = self.storage_for(&demand);
        let object = self.new_object(demand, storage);
        self.offer_object(object);
        self.move_to(object, demand.offset)
    }

    /// A pointer into existing memory whose roots `accept` accepts.
    pub(crate) fn pointer_at_hand(
        &mut self,
        demand: Pointer,
        may_be_suspect: bool,
        accept: impl Fn(Roots) -> bool,
    ) -> Option<Known> {
        let may_pun = self.has(Feature::Punning);
        let exactly = Facts::from(demand).suspect_if(may_be_suspect);
        let known = self.find(|own, shapes| {
            accept(own.roots())
                && (own.meets(&exactly)
                    || own.usable_pointer().is_some_and(|pointer| {
                        pointer.has_rights_of(&demand)
                            && !shapes.placements(&pointer, &demand, may_pun).is_empty()
                    }))
        })?;
        if known.facts.meets(&exactly) {
            return Some(known);
        }
        let start =
            self.dice.pick(&self.shapes.placements(&known.facts.pointer()?, &demand, may_pun));
        Some(self.move_into(known, Part { offset: start, shape: demand.shape }, demand.offset))
    }

    /// A pointer `offset` bytes into `part` of the memory of `base`, which knows only that part.
    pub(crate) fn move_into(&mut self, base: Known, part: Part, offset: i64) -> Known {
        let moved = self.move_to(base, part.offset + offset);
        Known { facts: moved.facts.map_pointer(|p| p.narrowed(part.shape, part.offset)), ..moved }
    }

    /// `base`, a usable pointer, moved to `offset` in its memory.
    pub(crate) fn move_to(&mut self, base: Known, offset: i64) -> Known {
        let Some(from) = base.facts.pointer().filter(|from| from.offset != offset) else {
            return base;
        };
        let distance = offset - from.offset;
        let mut flags = Flags::empty();
        if self.shapes.in_bounds(&from, from.offset) && self.shapes.in_bounds(&from, offset) {
            flags = self.dice.weighted(&[(6, Flags::INBOUNDS), (3, flags), (1, Flags::NUSW)]);
            flags.set(Flags::NUW, distance > 0 && self.dice.chance(20));
        }
        let path =
            (from.offset == 0 && self.dice.chance(60)).then(|| self.path_to(from.shape, offset));
        let (ty, indices) = match path.flatten() {
            Some(path) => (self.shapes[from.shape].ty, path),
            None => {
                let unit = if distance % 4 == 0 && self.dice.chance(30) { 4 } else { 1 };
                let index = self.cx.int(TypeId::I64, distance / unit).into();
                (if unit == 4 { TypeId::I32 } else { TypeId::I8 }, smallvec![index])
            }
        };
        let operands = [base.value].into_iter().chain(indices);
        let facts = Pointer { offset, ..from }.into();
        if base.value.as_const().is_some() && self.sometimes(Feature::ConstantExpressions, 75) {
            let operands = operands.filter_map(Value::as_const).collect();
            let expr = ConstExpr { op: Op::Gep(ty), flags, operands, in_range: None };
            let value = self.cx.constant(TypeId::PTR, ConstKind::Expr(Box::new(expr))).into();
            return Known { value, facts };
        }
        self.temporary(Inst::new(Op::Gep(ty), TypeId::PTR, operands).with_flags(flags), facts)
    }

    /// The indices that lead through the type of `shape` to the member at `offset`.
    fn path_to(&self, mut shape: ShapeId, mut offset: i64) -> Option<SmallVec<[Value; 4]>> {
        let mut path = smallvec![self.int(TypeId::I64, 0).value];
        while offset != 0 {
            let whole = &self.shapes[shape];
            let index = whole.parts.iter().rposition(|part| part.offset <= offset)?;
            let ty = if whole.content == Content::Struct { TypeId::I32 } else { TypeId::I64 };
            path.push(self.int(ty, index as u64).value);
            (shape, offset) = (whole.parts[index].shape, offset - whole.parts[index].offset);
        }
        Some(path)
    }
}
