//! Writes a module from its visible functions down.
//!
//! Whatever a function needs is made at the moment of need: a callee's signature is cut to fit
//! the values at hand and its body is written there and then, and so are globals and
//! declarations. So every part of a module is used by another, and most are reached by a run.

mod annotate;
mod constant;
mod declaration;
mod frame;
mod function;
mod global;
mod heap;
mod metadata;
mod object;
mod pool;
mod signature;
mod supply;
mod types;

use std::rc::Rc;

use arbitrary::Unstructured;
use cranelift_entity::PrimaryMap;
use irvet_ir::{Context, Dialect, Module, TypeId};
use smallvec::SmallVec;

pub(crate) use annotate::Attrs;
pub(crate) use frame::Frame;
pub(crate) use function::Role;
pub(crate) use object::Storage;
pub(crate) use signature::MAX_FUEL;

use crate::dice::Dice;
use crate::model::{Callee, CalleeId, Known, Pointer, ShapeId, Shapes, Signature};
use crate::statement::Menu;
use crate::{Config, Feature};

pub(crate) struct Generator {
    pub dice: Dice,
    pub module: Module,
    pub cx: Context,
    /// The function being written. Those that wait for it are on the host's stack.
    pub frame: Frame,
    pub menu: Menu,
    pub shapes: Shapes,
    pub callees: PrimaryMap<CalleeId, Callee>,
    /// The addresses of the global variables.
    globals: Vec<Known>,
    /// The few types that this module's values have, so that they can meet.
    palette: SmallVec<[TypeId; 8]>,
    /// The shapes that objects have had so far.
    used_shapes: SmallVec<[ShapeId; 8]>,
    /// What every pointer kept in memory meets; chosen when first needed.
    link: Option<Pointer>,
    /// The signature of every function whose address is taken; chosen when first needed.
    callback: Option<Rc<Signature>>,
    /// The type of the parameters that bound recursion.
    pub fuel_type: TypeId,
    /// How many of the true attributes are spelled out, in percent.
    attribute_percent: u8,
    /// How many more instructions may be written before nothing new is begun.
    budget: i64,
}

impl Generator {
    pub(crate) fn new(module: Module, bytes: &mut Unstructured<'_>, config: &Config) -> Self {
        let mut dice = Dice::new(bytes, config.bytes_wanted());
        // What is begun gets finished, which takes a module past its budget by about this much.
        const OVERRUN: usize = 16;
        let mean = (config.size as usize).saturating_sub(OVERRUN).max(1);
        let mut generator = Self {
            budget: dice.between(mean / 3, mean * 5 / 3) as i64,
            fuel_type: dice.pick(&[TypeId::I1, TypeId::I8]),
            attribute_percent: dice.pick(&[20, 35, 50, 80]),
            menu: Menu::new(&mut dice, config.features),
            cx: module.cx.clone(),
            module,
            frame: Frame::outside(config.features),
            shapes: Shapes::default(),
            callees: PrimaryMap::new(),
            globals: Vec::new(),
            palette: SmallVec::new(),
            used_shapes: SmallVec::new(),
            link: None,
            callback: None,
            dice,
        };
        generator.choose_palette();
        generator
    }

    pub(crate) fn finish(mut self) -> Module {
        if self.sometimes(Feature::Constructors, 85) {
            self.constructors();
        }
        loop {
            self.new_function(Role::Entry);
            if !self.has_room() || self.dice.is_spent() {
                return self.module;
            }
        }
    }

    /// Whether the function being written may use `feature`.
    pub(crate) fn has(&self, feature: Feature) -> bool {
        self.frame.features.contains(feature)
    }

    pub(crate) fn sometimes(&mut self, feature: Feature, percent: u8) -> bool {
        self.has(feature) && self.dice.chance(percent)
    }

    /// `weight` for an alternative that needs `feature`.
    pub(crate) fn weight(&self, feature: Feature, weight: u8) -> u8 {
        if self.has(feature) { weight } else { 0 }
    }

    pub(crate) fn since(&self, dialect: Dialect) -> bool {
        self.module.dialect >= dialect
    }

    /// Whether a new function or nested block may be begun.
    pub(crate) fn has_room(&self) -> bool {
        const MAX_NESTING: u32 = 6;
        self.budget > 0 && self.frame.nesting < MAX_NESTING
    }

    /// Makes room for about this many more instructions.
    pub(crate) fn allow(&mut self, instructions: i64) {
        self.budget = instructions;
    }

    /// Stops offering the globals made so far, which the module may have lost.
    pub(crate) fn forget_globals(&mut self) {
        self.globals.clear();
        self.callees.clear();
    }

    /// A name that no generated global has yet.
    pub(crate) fn fresh_name(&self, prefix: &str) -> String {
        format!("{prefix}{}", self.module.global_id_bound())
    }
}
