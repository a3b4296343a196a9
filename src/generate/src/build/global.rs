//! Global variables, aliases, linkage and the list of constructors.

use irvet_ir::{
    Alias, Comdat, ComdatKind, ConstId, ConstKind, Global, GlobalId, GlobalKind, Intrinsic,
    Linkage, ThreadLocal, TypeId, UnnamedAddr, Variable,
};

use super::{Generator, Role};
use crate::Feature;
use crate::model::{Content, Facts, Known, Mutability, Pointer, ShapeId};

impl Generator {
    /// A linkage for a definition, local with the given chance.
    pub(crate) fn linkage(&mut self, local_percent: u8) -> Linkage {
        use Linkage::*;
        if self.sometimes(Feature::Linkages, 45) {
            return self.dice.pick(&[
                Private,
                LinkonceOdr,
                WeakOdr,
                Weak,
                Linkonce,
                AvailableExternally,
            ]);
        }
        if self.dice.chance(local_percent) { Internal } else { External }
    }

    /// Defines the global that `id` was reserved for, and gives its address or that of an alias.
    pub(super) fn define_global(
        &mut self,
        id: GlobalId,
        name: &str,
        mut global: Global,
    ) -> ConstId {
        if self.sometimes(Feature::GlobalQualifiers, 30) {
            global.unnamed_addr = Some(self.dice.pick(&[UnnamedAddr::Global, UnnamedAddr::Local]));
        }
        if matches!(global.linkage, Linkage::LinkonceOdr | Linkage::WeakOdr) && self.dice.chance(40)
        {
            global.comdat = Some(Comdat { name: self.cx.symbol(name), kind: ComdatKind::Any });
        }
        let may_have_alias = !global.is_declaration()
            && global.thread_local.is_none()
            && !global.linkage.is_interposable()
            && global.linkage != Linkage::AvailableExternally;
        let (ty, is_local) = (global.value_type(), global.linkage.is_local());
        self.module.define(id, Some(self.cx.symbol(name)), global);
        let target = self.module.address_of(id);
        if !(may_have_alias && self.sometimes(Feature::Aliases, 40)) {
            return target;
        }
        // Only a visible global's contract is spelled out for callers outside the module.
        let linkage =
            if is_local || self.dice.chance(50) { Linkage::Internal } else { Linkage::External };
        let alias = Global::new(linkage, GlobalKind::Alias(Alias { ty, target }));
        let alias = self.module.add(&self.fresh_name("alias"), alias);
        self.module.address_of(alias)
    }

    /// The start of a new variable that has the shape, alignment and rights of `demand`.
    pub(super) fn new_variable(&mut self, demand: Pointer) -> Known {
        self.variable(demand, false)
    }

    /// The address of one that `is_for_initializer` is a constant.
    fn variable(&mut self, demand: Pointer, is_for_initializer: bool) -> Known {
        let (ty, is_plain) = (self.shapes[demand.shape].ty, self.shapes[demand.shape].is_plain);
        let align = self.object_align(&demand);
        let is_constant = !demand.is_writable() && self.dice.chance(60);
        let is_optional = demand.nullable && is_plain && self.sometimes(Feature::Linkages, 30);
        let is_thread_local =
            !is_optional && !is_for_initializer && self.sometimes(Feature::GlobalQualifiers, 12);
        let mutability = if is_constant { Mutability::Constant } else { Mutability::Writable };
        let facts = Pointer {
            mutability,
            nullable: is_optional,
            dirty: demand.dirty,
            ..Pointer::to(demand.shape, align)
        };

        // The variable is on offer before it has an initializer, which may then point back to it.
        let name = self.fresh_name("g");
        let id = self.module.reserve();
        let address = self.cx.constant(TypeId::PTR, ConstKind::Global(id));
        let known = Known { value: address.into(), facts: facts.into() };
        if !is_thread_local {
            self.globals.push(known);
        }
        let mut variable = Variable::new(ty, Some(self.initializer(demand.shape, &facts)));
        variable.is_constant = is_constant;

        // The outside world does not know the invariants of slots, so it gets only numbers.
        let mut linkage = if is_plain { self.linkage(60) } else { Linkage::Internal };
        if is_plain && !is_constant {
            variable.externally_initialized = self.sometimes(Feature::GlobalQualifiers, 15);
            if linkage == Linkage::External && self.dice.chance(15) {
                variable.init = None;
            } else if self.sometimes(Feature::Linkages, 8) {
                (linkage, variable.init) = (Linkage::Common, Some(self.cx.zero(ty)));
            }
        }
        if is_optional {
            (linkage, variable.init) = (Linkage::ExternWeak, None);
        }
        let mut global = Global::new(linkage, GlobalKind::Variable(variable));
        global.align = Some(align);
        global.thread_local = is_thread_local.then_some(ThreadLocal::GeneralDynamic);
        let alias = self.define_global(id, &name, global);
        if alias != address {
            self.globals.push(Known { value: alias.into(), ..known });
        }
        if is_thread_local {
            let call = self.call_intrinsic(
                Intrinsic::ThreadLocalAddress,
                &[TypeId::PTR],
                TypeId::PTR,
                &[known.value],
            );
            return Known { value: call.into(), ..known };
        }
        known
    }

    fn initializer(&mut self, shape: ShapeId, holder: &Pointer) -> ConstId {
        let (ty, content) = (self.shapes[shape].ty, self.shapes[shape].content);
        let address = match content {
            _ if self.shapes[shape].is_plain && !self.dice.chance(65) => return self.cx.zero(ty),
            Content::Number => {
                let demand = self.slot_facts(shape, holder);
                return self.constant_with_facts(demand).0;
            }
            Content::Struct | Content::Array => {
                let parts = self.shapes[shape].parts.clone();
                let parts = parts.iter().map(|part| self.initializer(part.shape, holder)).collect();
                return self.cx.constant(ty, ConstKind::Aggregate(parts));
            }
            Content::Code => self.function_pointer(),
            Content::Link => {
                let link = self.link();
                let existing = self.globals.iter().rfind(|global| global.facts.meets(&link.into()));
                match existing.copied() {
                    _ if link.nullable && self.dice.chance(70) => self.null(link),
                    Some(global) => global,
                    None => self.variable(link, true),
                }
            }
        };
        address.value.as_const().expect("the address of a global is a constant")
    }

    /// A variable that no other statement will choose, for one that relies on what it holds.
    pub(crate) fn private_variable(&mut self, init: ConstId, linkage: Linkage) -> Known {
        let ty = self.cx[init].ty;
        let shape = self.shape_of(ty);
        let align = self.object_align(&Pointer::to(shape, self.shapes[shape].align));
        let mut global = Global::new(linkage, GlobalKind::Variable(Variable::new(ty, Some(init))));
        global.align = Some(align);
        let id = self.module.add(&self.fresh_name("g"), global);
        let facts = Facts::from(Pointer::to(shape, align));
        Known { value: self.module.address_of(id).into(), facts }
    }

    pub(super) fn constructors(&mut self) {
        let cx = self.cx.clone();
        let entry_type = cx.struct_type(&[TypeId::I32, TypeId::PTR, TypeId::PTR], false);
        let count = self.dice.pick(&[1, 1, 2]);
        // Half of the budget is kept for the functions that look at what the constructors did.
        let kept = self.budget / 2;
        self.budget -= kept;
        // LangRef leaves the order of equal priorities open, so each has its own.
        let descending = self.dice.chance(50);
        let entries = (0..count).map(|index| {
            let function = self.new_function(Role::Constructor);
            let priority =
                cx.int(TypeId::I32, if descending { 65535 - index } else { 101 + index });
            let fields = [priority, self.callees[function].address, cx.zero(TypeId::PTR)];
            cx.constant(entry_type, ConstKind::Aggregate(fields.into()))
        });
        let ty = cx.array_type(entry_type, count as u64);
        let list =
            Variable::new(ty, Some(cx.constant(ty, ConstKind::Aggregate(entries.collect()))));
        self.module
            .add("llvm.global_ctors", Global::new(Linkage::Appending, GlobalKind::Variable(list)));
        self.budget = self.budget.max(0) + kept;
    }
}
