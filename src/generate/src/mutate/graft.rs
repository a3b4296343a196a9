//! Generates new code that uses the given module's functions and values.

use std::rc::Rc;

use irvet_ir::{
    AddrSpace, Align, AttrKind, AttrPosition, AttrSet, FloatKind, GlobalId, Inst, MdKind,
    StructName, Type, TypeId, Value,
};

use super::instruction::{is_ordinary, values_before};
use crate::build::{Frame, Generator, Role};
use crate::model::{
    Callee, CalleeId, Facts, Known, Life, MAX_PARAMS, Parameter, Passing, Pointer, Signature,
    Summary,
};
use crate::{Feature, Features};

/// The most members of a type, and the most words of an object, that new code deals with.
const MAX_MEMBERS: u64 = 16;

impl Generator {
    /// Whether `ty` is made of numbers only, and of the kinds that the generator writes.
    pub(super) fn can_generate(&self, ty: TypeId) -> bool {
        let whole = &self.cx[ty];
        let is_known = match whole {
            Type::Int(bits) => return *bits <= 128,
            Type::Float(format) => {
                return matches!(format, FloatKind::Half | FloatKind::Float | FloatKind::Double);
            }
            Type::Vector { scalable, .. } => !scalable,
            Type::Struct(record) => record.name == StructName::Literal,
            other => other.is_aggregate(),
        };
        is_known
            && whole.element_count().is_some_and(|count| (1..=MAX_MEMBERS).contains(&count))
            && self.module.layout.alloc_size(ty) <= 8 * MAX_MEMBERS
            && whole.members().iter().all(|&member| self.can_generate(member))
    }

    /// Whether the target's pointers are those that the generator assumes.
    fn has_usual_pointers(&self) -> bool {
        let layout = &self.module.layout;
        let spaces = [layout.alloca_space(), layout.program_space(), layout.global_space()];
        spaces == [AddrSpace::DEFAULT; 3] && layout.index_bits(AddrSpace::DEFAULT) == 64
    }

    /// A guess at what a value is: any number, or a pointer to at least `least_words` of four bytes.
    fn guess_facts(
        &mut self,
        ty: TypeId,
        attrs: Option<&AttrSet>,
        least_words: u64,
    ) -> Option<Facts> {
        if ty != TypeId::PTR {
            return self.can_generate(ty).then(|| Facts::any(&self.cx, ty));
        }
        let bytes =
            attrs.map_or(0, |attrs| attrs.dereferenceable().max(attrs.dereferenceable_or_null()));
        let words =
            Some(bytes.div_ceil(4).max(least_words)).filter(|&words| words <= 2 * MAX_MEMBERS)?;
        let word = self.shape_of(TypeId::I32);
        let shape =
            if words == 1 { word } else { self.shapes.array(&self.module, word, words as usize) };
        let align = attrs
            .and_then(AttrSet::align)
            .unwrap_or(Align::ONE)
            .max(Align::of_offset(4 * words.min(2)));
        (align.bytes() <= 64)
            .then(|| Pointer { life: Life::Caller, ..Pointer::to(shape, align) }.into())
    }

    /// Makes `function` known as a callee, if its signature can be met.
    fn adopt(&mut self, function: GlobalId) -> Option<CalleeId> {
        let (cx, own) = (self.cx.clone(), self.module.function(function));
        let (ty, attrs, conv) = (cx.signature(own.ty), own.attrs.clone(), own.conv);
        if ty.params.len() > MAX_PARAMS {
            return None;
        }
        let mut signature = Signature { conv, variadic: ty.variadic, ..Signature::default() };
        for (index, &param) in (0..).zip(&ty.params) {
            let set = &cx[attrs.get(AttrPosition::Param(index))];
            let mut demand = self.guess_facts(param, Some(set), 4)?;
            let mut marks = set.iter().map(|attr| attr.kind).filter(|kind| kind.is_abi());
            let passing = match (marks.next(), marks.next()) {
                (None, _) if set.has(AttrKind::NoAlias) => Passing::Exclusive,
                (None, _) => Passing::Plain,
                (Some(AttrKind::ByVal), None) => {
                    let copied =
                        set.type_arg(AttrKind::ByVal).filter(|&ty| self.can_generate(ty))?;
                    demand = Pointer {
                        shape: self.shape_of(copied),
                        align: set.align()?,
                        ..demand.pointer()?
                    }
                    .into();
                    Passing::ByVal
                }
                (Some(mark), None) if demand.bounds().is_some() && mark != AttrKind::AlignStack => {
                    Passing::Marked(mark)
                }
                _ => return None,
            };
            signature.params.push(Parameter { demand, passing });
        }
        if ty.ret != TypeId::VOID {
            let set = &cx[attrs.get(AttrPosition::Return)];
            signature.result = Some(self.guess_facts(ty.ret, Some(set), 1)?);
            if set.iter().any(|attr| attr.kind.is_abi()) {
                return None;
            }
        }
        Some(self.callees.push(Callee {
            address: self.module.address_of(function),
            summary: Summary::unknown(&signature),
            signature: Rc::new(signature),
            is_declaration: false,
            is_open: false,
            is_reserved: false,
        }))
    }

    pub(super) fn add_caller(&mut self, function: GlobalId) -> Option<()> {
        let callee = self.has_usual_pointers().then(|| self.adopt(function))??;
        self.allow(8);
        self.new_function(Role::Driver(callee));
        Some(())
    }

    pub(super) fn insert_statements(&mut self, function: GlobalId) -> Option<()> {
        use Feature::*;
        // With debug information, each new call would need a location.
        if !self.has_usual_pointers() || self.module[function].metadata.get(MdKind::Dbg).is_some() {
            return None;
        }
        let anchor =
            self.some_inst(function, |inst| is_ordinary(inst) || inst.op == irvet_ir::Op::Ret)?;
        let mut body = self.module.body(function).clone();
        let at_hand: Vec<Value> = values_before(&body, anchor);
        let (block, index) = body.locate(anchor);
        let rest = body.create_block();
        body.move_tail(block, index, rest);

        // These would need the function's signature, personality or stack.
        let barred = [EarlyReturns, Exceptions, Recursion, TailCalls, IndirectBranches];
        let mut frame = Frame::new(
            Some(function),
            Rc::default(),
            self.frame.features - Features::from_iter(barred),
        );
        for value in at_hand {
            if let Some(facts) = self.guess_facts(body.type_of(&self.cx, value), None, 1) {
                frame.pool.offer(Known { value, facts });
            }
        }
        (frame.body, frame.block) = (body, block);
        let outside = std::mem::replace(&mut self.frame, frame);
        self.allow(6);
        let count = self.dice.between(1, 2);
        self.statements(count);
        self.observe();
        self.emit(Inst::branch(rest));
        self.frame.enter(rest);
        *self.module.body_mut(function) = std::mem::replace(&mut self.frame, outside).body;
        // The new code has effects that the function's attributes do not allow for.
        self.module.function_mut(function).attrs.remove(
            &self.cx,
            AttrPosition::Function,
            AttrKind::Memory,
        );
        Some(())
    }
}
