//! Functions outside the module: unknown ones, library functions and intrinsics.

use std::fmt::Write;
use std::rc::Rc;

use irvet_ir::attr::{CaptureParts, Captures, ModRef};
use irvet_ir::{
    AttrList, Call, ConstId, Dialect, Function, Global, GlobalKind, Inst, InstId, Intrinsic,
    Linkage, Type, TypeId, Value,
};
use smallvec::SmallVec;

use super::Generator;
use crate::model::{Callee, CalleeId, Effects, Hazards, Parameter, Signature, Summary, Usage};

impl Generator {
    /// An unknown function. It may do whatever its attributes allow, so they spell out all that
    /// its summary says.
    pub(crate) fn declare_function(&mut self, signature: Rc<Signature>) -> CalleeId {
        let mut summary = Summary::unknown(&signature);
        summary.effects = self.some_effects(&signature);
        self.declare_with(signature, summary)
    }

    pub(crate) fn declare_with(&mut self, signature: Rc<Signature>, summary: Summary) -> CalleeId {
        let mut function = Function::declaration(signature.fn_type(&self.cx));
        function.conv = signature.conv;
        function.attrs = self.declaration_attrs(&signature, &summary);
        let global = Global::new(Linkage::External, GlobalKind::Function(function));
        let id = self.module.add(&self.fresh_name("ext"), global);
        let address = self.module.address_of(id);
        self.callees.push(Callee {
            address,
            signature,
            summary,
            is_declaration: true,
            is_open: false,
            is_reserved: false,
        })
    }

    fn some_access(&mut self) -> ModRef {
        self.dice.weighted(&[
            (3, ModRef::all()),
            (3, ModRef::empty()),
            (2, ModRef::READ),
            (1, ModRef::WRITE),
        ])
    }

    fn some_effects(&mut self, signature: &Signature) -> Effects {
        let mut effects = Effects::ANY;
        effects.hazards = self.dice.pick(&[Hazards::all(), Hazards::empty()]);
        effects.hazards ^= self.dice.subset(Hazards::all(), 20);
        // Whatever it calls back is charged to it as REENTERS.
        effects.hazards.remove(Hazards::DISPATCHES);
        let is_limited = !signature.variadic && self.dice.chance(55);
        if is_limited {
            (effects.other, effects.inaccessible) = (self.some_access(), self.some_access());
        }
        for (index, usage) in effects.params.iter_mut().enumerate() {
            *usage =
                match signature.params.get(index).filter(|param| param.demand.ty == TypeId::PTR) {
                    Some(param) => self.some_usage(param, signature.echo == Some(index)),
                    None if is_limited => Usage::NONE,
                    None => Usage::ANY,
                };
        }
        effects
    }

    fn some_usage(&mut self, param: &Parameter, is_returned: bool) -> Usage {
        let mut usage = Usage::ANY;
        if self.dice.chance(65) {
            usage.access = self.some_access();
            usage.freed = self.dice.chance(40);
            usage.captures = self.some_captures();
        }
        if is_returned {
            usage.captures = match self.since(Dialect::LLVM_21) {
                true => Captures { ret: CaptureParts::all(), ..usage.captures },
                false => Captures::ALL,
            };
        }
        // It does not know the invariants of slots that hold pointers.
        let may_write = param
            .demand
            .pointer()
            .is_some_and(|pointer| pointer.is_writable() && self.shapes[pointer.shape].is_plain);
        if param.passing.is_output() {
            usage.access |= ModRef::WRITE;
        } else if !may_write {
            usage.access &= ModRef::READ;
        }
        usage
    }

    fn some_captures(&mut self) -> Captures {
        use CaptureParts as Parts;
        if !self.since(Dialect::LLVM_21) || !self.dice.chance(35) {
            return self.dice.pick(&[Captures::NONE, Captures::NONE, Captures::ALL]);
        }
        let other = self.dice.pick(&[
            Parts::empty(),
            Parts::ADDRESS,
            Parts::ADDRESS_IS_NULL,
            Parts::READ_PROVENANCE,
            Parts::ADDRESS | Parts::READ_PROVENANCE,
            Parts::PROVENANCE,
        ]);
        Captures { other, ret: self.dice.pick(&[other, Parts::all()]) }
    }

    /// The address of the function `name`, which is declared if it is new.
    fn function_named(
        &mut self,
        name: &str,
        ty: TypeId,
        attrs: impl FnOnce(&mut Self, TypeId) -> AttrList,
    ) -> ConstId {
        let id = self.module.find(name).unwrap_or_else(|| {
            let function = Function { attrs: attrs(self, ty), ..Function::declaration(ty) };
            self.module.add(name, Global::new(Linkage::External, GlobalKind::Function(function)))
        });
        self.module.address_of(id)
    }

    /// Calls a function that LLVM knows by name or attributes. Its effects are for the caller to note.
    pub(crate) fn call_by_name(
        &mut self,
        name: &str,
        result: TypeId,
        args: &[Value],
        attrs: impl FnOnce(&mut Self, TypeId) -> AttrList,
    ) -> InstId {
        let params: SmallVec<[TypeId; 4]> =
            args.iter().map(|&arg| self.frame.body.type_of(&self.cx, arg)).collect();
        let ty = self.cx.fn_type(result, &params, false);
        let callee = self.function_named(name, ty, attrs);
        self.emit(Inst::call(Call::new(ty, args.len()), result, callee.into(), args))
    }

    /// `overloads` are the types that the intrinsic's name ends in.
    pub(crate) fn call_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        overloads: &[TypeId],
        result: TypeId,
        args: &[Value],
    ) -> InstId {
        let mut name = format!("llvm.{}", intrinsic.base_name().unwrap_or_default());
        for &ty in overloads {
            name.push('.');
            self.mangle(ty, &mut name);
        }
        self.call_by_name(&name, result, args, |g, ty| intrinsic.attrs(&g.cx, g.cx.signature(ty)))
    }

    fn mangle(&self, ty: TypeId, name: &mut String) {
        let (letter, number) = match self.cx[ty] {
            Type::Int(bits) => ('i', bits),
            Type::Float(format) => ('f', format.bits()),
            Type::Ptr(space) => ('p', space.0),
            Type::Vector { len, .. } => ('v', len),
            ref other => unreachable!("no generated intrinsic is overloaded on {other:?}"),
        };
        write!(name, "{letter}{number}").expect("a string takes any text");
        if let Type::Vector { element, .. } = self.cx[ty] {
            self.mangle(element, name);
        }
    }

    pub(super) fn personality(&mut self) -> ConstId {
        let ty = self.cx.fn_type(TypeId::I32, &[], true);
        self.function_named("__gxx_personality_v0", ty, |_, _| AttrList::default())
    }
}
