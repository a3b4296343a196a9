//! Chooses signatures.

use std::rc::Rc;

use irvet_ir::{AttrKind, CallingConv, Dialect, TypeId};

use super::Generator;
use crate::Feature;
use crate::model::{
    Bounds, Facts, Life, MAX_PARAMS, Mutability, Parameter, Passing, Pointer, Signature,
};

/// The most levels of recursion that a fuel parameter allows.
pub(crate) const MAX_FUEL: u64 = 3;

impl Generator {
    /// A signature whose parameters suit the values at hand, if there are any.
    pub(crate) fn some_signature(&mut self, is_defined: bool) -> Signature {
        let mut signature = Signature::default();
        let count = self.dice.weighted(&[(5, 1), (6, 2), (3, 3), (2, 0), (1, MAX_PARAMS - 2)]);
        for _ in 0..count {
            // Two parameters of one kind can be swapped, compared, or given the same object.
            let demand = match signature.params.last() {
                Some(previous) if self.dice.chance(25) => previous.demand,
                _ => self.some_demand(),
            };
            let parameter = self.parameter(demand, is_defined);
            signature.params.push(parameter);
        }
        if is_defined && self.sometimes(Feature::Recursion, 50) {
            let max = if self.fuel_type == TypeId::I1 { 1 } else { MAX_FUEL };
            let demand = Facts::int(self.fuel_type, Bounds::up_to(max));
            signature.params.push(Parameter { demand, passing: Passing::Fuel });
        }
        if self.sometimes(Feature::OutParameters, 15) {
            let demand = Pointer { life: Life::Caller, ..self.fresh_pointer_demand() }.into();
            signature.params.insert(0, Parameter { demand, passing: Passing::Result });
        } else if self.dice.chance(75) {
            self.choose_result(&mut signature);
        }
        signature.variadic = self.sometimes(Feature::Varargs, 35);
        if !signature.variadic && self.sometimes(Feature::Conventions, 40) {
            signature.conv = self.dice.pick(&[CallingConv::Fast, CallingConv::Cold]);
        }
        signature
    }

    /// One with at least one number, since all that varies between runs comes from the inputs.
    pub(super) fn entry_signature(&mut self) -> Signature {
        let mut signature = self.some_signature(true);
        let is_input = |param: &Parameter| {
            param.passing != Passing::Fuel
                && !param.demand.suspect
                && param.demand.bounds().is_some()
        };
        if signature.params.len() < MAX_PARAMS && !signature.params.iter().any(is_input) {
            let ty = if self.dice.chance(35) { TypeId::I1 } else { self.int_type() };
            signature.params.push(Facts::any(&self.cx, ty).into());
        }
        signature
    }

    fn parameter(&mut self, demand: Facts, is_defined: bool) -> Parameter {
        let Some(pointer) = demand.pointer() else {
            let is_marked = demand.bounds().is_some() && self.sometimes(Feature::Conventions, 35);
            let marks = [AttrKind::ZeroExt, AttrKind::SignExt, AttrKind::InReg];
            let passing =
                if is_marked { Passing::Marked(self.dice.pick(&marks)) } else { Passing::Plain };
            return Parameter { demand, passing };
        };
        let scratch = u8::from(self.since(Dialect::LLVM_21));
        let passing = self.dice.weighted(&[
            (12, Passing::Plain),
            (self.weight(Feature::NoAlias, 6), Passing::Exclusive),
            (self.weight(Feature::ByVal, 9), Passing::ByVal),
            (self.weight(Feature::ByVal, 1), Passing::ByRef),
            (self.weight(Feature::OutParameters, 6), Passing::Out),
            (self.weight(Feature::OutParameters, scratch), Passing::Scratch),
            (self.weight(Feature::Heap, 3 * u8::from(is_defined)), Passing::Owned),
        ]);
        let lent = Pointer { life: Life::Caller, ..pointer };
        let whole = Pointer { offset: 0, nullable: false, ..lent };
        let writable = Pointer { mutability: Mutability::Writable, ..whole };
        let demand = match passing {
            Passing::Plain if self.sometimes(Feature::StoredPointers, 30) => {
                // One that the callee may keep.
                Pointer { nullable: false, ..self.link() }.into()
            }
            Passing::Plain | Passing::Exclusive => Facts::from(lent).suspect_if(demand.suspect),
            Passing::ByVal => Pointer { mutability: Mutability::ReadOnly, ..whole }.into(),
            Passing::ByRef => whole.into(),
            Passing::Out => Pointer { offset: pointer.offset, ..writable }.into(),
            _ => writable.into(),
        };
        Parameter { demand, passing }
    }

    fn choose_result(&mut self, signature: &mut Signature) {
        let index = self.dice.below(signature.params.len());
        let like = signature.params.get(index).filter(|param| {
            matches!(param.passing, Passing::Plain | Passing::Exclusive | Passing::Out)
        });
        let result = match like.map(|param| param.demand) {
            Some(demand) if self.dice.chance(15) => {
                signature.echo = Some(index);
                demand
            }
            Some(demand) if self.dice.chance(45) => self.loosen(demand),
            _ => self.fresh_demand(),
        };
        let suspect = result.ty != TypeId::PTR && self.tolerates_suspects(50);
        let lasting =
            |pointer: Pointer| Pointer { life: pointer.life.min(Life::Caller), ..pointer };
        signature.result = Some(result.map_pointer(lasting).suspect_if(suspect));
    }

    /// The signature of every function whose address is taken.
    pub(crate) fn callback_signature(&mut self) -> Rc<Signature> {
        if let Some(signature) = &self.callback {
            return signature.clone();
        }
        let features = self.frame.features;
        self.frame.features.remove(Feature::Recursion);
        let signature = Rc::new(self.some_signature(false));
        self.frame.features = features;
        self.callback.insert(signature).clone()
    }
}
