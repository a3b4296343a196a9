//! Sends a value on a round trip. The generator still knows all about what comes back, and a
//! pass has to work it out.

use std::rc::Rc;

use irvet_ir::attr::ModRef;
use irvet_ir::{
    Access, AddrSpace, CastOp, Dialect, Inst, Intrinsic, Linkage, MdKind, MdValue, Op, TypeId,
};

use crate::Feature;
use crate::build::{Generator, Role};
use crate::model::{Kind, Known, Life, Pointer, Roots, Signature};

type Route = fn(&mut Generator, Known) -> Option<Known>;

impl Generator {
    pub(super) fn copy_something(&mut self) -> Option<()> {
        let original = self.find(|_, _| true)?;
        let copy = self.copy(original)?;
        self.frame.pool.offer(copy);
        Some(())
    }

    pub(crate) fn perhaps_copy(&mut self, original: Known) -> Known {
        self.sometimes(Feature::Copies, 60)
            .then(|| self.copy(original))
            .flatten()
            .unwrap_or(original)
    }

    fn copy(&mut self, original: Known) -> Option<Known> {
        let is_pointer = u8::from(original.facts.usable_pointer().is_some());
        let route = self.dice.weighted::<Route>(&[
            (1, Self::through_aggregate),
            (self.weight(Feature::Stack, 4), Self::through_stack),
            (self.weight(Feature::Globals, 4), Self::through_global),
            (self.weight(Feature::Calls, 3), Self::through_definition),
            (self.weight(Feature::Declarations, 2), Self::through_declaration),
            (self.weight(Feature::Vectors, 2), Self::through_vector),
            (self.weight(Feature::PointerCasts, 3 * is_pointer), Self::through_integer),
            (self.weight(Feature::PointerCasts, is_pointer), Self::through_address_space),
            (self.weight(Feature::Offsets, 2 * is_pointer), Self::through_offset),
            (self.weight(Feature::Intrinsics, is_pointer), Self::through_launder),
        ]);
        route(self, original)
    }

    fn through_aggregate(&mut self, original: Known) -> Option<Known> {
        let ty = self.cx.struct_type(&[TypeId::I8, original.facts.ty], false);
        let operands = [self.cx.zero(ty).into(), original.value];
        let pair = self.emit(Inst::new(Op::InsertValue([1].into()), ty, operands));
        let inst = Inst::new(Op::ExtractValue([1].into()), original.facts.ty, [pair.into()]);
        Some(self.temporary(inst, original.facts))
    }

    fn through_vector(&mut self, original: Known) -> Option<Known> {
        if matches!(original.facts.kind, Kind::Other) {
            return None;
        }
        let (ty, lane) =
            (self.cx.vector_type(original.facts.ty, 2), self.int(TypeId::I32, 1).value);
        let vector = self.emit(Inst::new(
            Op::InsertElement,
            ty,
            [self.cx.zero(ty).into(), original.value, lane],
        ));
        Some(self.temporary(
            Inst::new(Op::ExtractElement, original.facts.ty, [vector.into(), lane]),
            original.facts,
        ))
    }

    fn through_stack(&mut self, original: Known) -> Option<Known> {
        let shape = self.shape_of(original.facts.ty);
        let slot = self.alloca(Pointer::to(shape, self.shapes[shape].align));
        self.through_slot(original, slot, true)
    }

    fn through_global(&mut self, original: Known) -> Option<Known> {
        let linkage = self.dice.pick(&[Linkage::Internal, Linkage::Internal, Linkage::External]);
        let slot = self.private_variable(self.cx.zero(original.facts.ty), linkage);
        // A call in between might come back here, or write a visible variable.
        self.through_slot(original, slot, false)
    }

    fn through_slot(&mut self, original: Known, slot: Known, may_wait: bool) -> Option<Known> {
        let access = Access::plain(slot.facts.pointer()?.align);
        self.frame.note_escape(original);
        self.frame.note_access(slot, ModRef::all());
        let store =
            self.emit(Inst::new(Op::Store(access), TypeId::VOID, [original.value, slot.value]));
        let is_only_read = original.facts.pointer().is_some_and(|pointer| !pointer.is_writable());
        if is_only_read && self.since(Dialect::LLVM_22) && self.sometimes(Feature::Metadata, 60) {
            let parts =
                ["address", "read_provenance"].map(|part| MdValue::String(self.cx.symbol(part)));
            self.attach(store, MdKind::Captures, parts);
        }
        if may_wait && self.has_room() && self.dice.chance(40) {
            self.load();
        }
        let load = self.emit(Inst::new(Op::Load(access), original.facts.ty, [slot.value]));
        // A gamble in the metadata would spoil the copy.
        let features = self.frame.features;
        self.frame.features.remove(Feature::PoisonAttributes);
        self.annotate_load(load, original.facts);
        self.frame.features = features;
        Some(Known { value: load.into(), ..original })
    }

    /// A signature that takes `original` and gives it back.
    fn echo_signature(&mut self, original: Known) -> Rc<Signature> {
        let demand = original.facts.map_pointer(|pointer| Pointer {
            life: Life::Caller,
            roots: Roots::OUTSIDE,
            ..pointer
        });
        let demand = match demand.kind {
            Kind::Data(_) => demand,
            Kind::Code(_) => crate::model::Facts::CODE.suspect_if(demand.suspect),
            _ => crate::model::Facts::any(&self.cx, demand.ty).suspect_if(demand.suspect),
        };
        let params = [demand.into()].into_iter().collect();
        Rc::new(Signature { params, result: Some(demand), echo: Some(0), ..Signature::default() })
    }

    fn through_definition(&mut self, original: Known) -> Option<Known> {
        if !self.has_room() {
            return None;
        }
        let signature = self.echo_signature(original);
        let callee = self.define_function(Role::Helper, signature);
        let value = self.plain_call(callee, &[original])?.value;
        Some(Known { value, ..original })
    }

    fn through_declaration(&mut self, original: Known) -> Option<Known> {
        let signature = self.echo_signature(original);
        let callee = self.declare_function(signature);
        let value = self.plain_call(callee, &[original])?.value;
        Some(Known { value, ..original })
    }

    fn through_integer(&mut self, original: Known) -> Option<Known> {
        self.frame.note_escape(original);
        let address =
            self.emit(Inst::new(Op::Cast(CastOp::PtrToInt), TypeId::I64, [original.value]));
        let facts =
            original.facts.map_pointer(|p| Pointer { roots: p.roots | Roots::OUTSIDE, ..p });
        Some(
            self.temporary(
                Inst::new(Op::Cast(CastOp::IntToPtr), TypeId::PTR, [address.into()]),
                facts,
            ),
        )
    }

    fn through_address_space(&mut self, original: Known) -> Option<Known> {
        let op = Op::Cast(CastOp::AddrSpaceCast);
        let away =
            self.emit(Inst::new(op.clone(), self.cx.ptr_type(AddrSpace(1)), [original.value]));
        Some(self.temporary(Inst::new(op, TypeId::PTR, [away.into()]), original.facts))
    }

    fn through_offset(&mut self, original: Known) -> Option<Known> {
        let pointer = original.facts.pointer()?;
        let offset = self.some_offset(pointer.shape);
        let away = self.move_to(original, offset);
        Some(self.move_to(away, pointer.offset))
    }

    fn through_launder(&mut self, original: Known) -> Option<Known> {
        self.frame.effects.inaccessible = ModRef::all();
        let call = self.call_intrinsic(
            Intrinsic::LaunderInvariantGroup,
            &[TypeId::PTR],
            TypeId::PTR,
            &[original.value],
        );
        Some(Known { value: call.into(), ..original })
    }
}
