//! Constants that meet a demand.

use irvet_ir::attr::FpClasses;
use irvet_ir::{ConstId, ConstKind, FloatKind, Int, Type, TypeId};

use super::Generator;
use crate::Feature;
use crate::dice::Dice;
use crate::model::{Bounds, Facts, Kind, Known, Life, Pointer, Roots};

/// Mostly small, so that values often agree, and otherwise at an edge of the type.
pub(crate) fn interesting_int(dice: &mut Dice, bits: u32) -> Int {
    let top = 1u64 << (bits.min(64) - 1);
    let value = match dice.below(16) {
        0..=5 => dice.below(4) as u64,
        6..=9 => dice.below(17) as u64,
        10 => dice.pick(&[-1i64, -1, -2, -8]) as u64,
        11 | 12 => dice.pick(&[top - 1, top, top + 1, top >> 1]),
        13 => dice.between(17, 127) as u64,
        14 => 1 << dice.below(bits.min(64) as usize),
        _ => dice.word(),
    };
    Int::from_i64(bits, value as i64)
}

/// The bits of a number in one of the `allowed` classes, and its class.
fn interesting_float(dice: &mut Dice, format: FloatKind, allowed: FpClasses) -> (u64, FpClasses) {
    let fraction_bits = match format {
        FloatKind::Half => 10,
        FloatKind::Float => 23,
        _ => 52,
    };
    let (sign, unit) = (1u64 << (format.bits() - 1), 1u64 << fraction_bits);
    let infinity = sign - unit;
    let one = (infinity >> 1) & infinity;
    let normal = dice.pick(&[one, one + unit, one + unit / 2, one - unit, infinity - 1, unit]);
    let choices = [
        (6, (normal, FpClasses::PNORM)),
        (3, (sign | normal, FpClasses::NNORM)),
        (2, (0, FpClasses::PZERO)),
        (2, (sign, FpClasses::NZERO)),
        (1, (1, FpClasses::PSUB)),
        (1, (sign | 1, FpClasses::NSUB)),
        (1, (infinity, FpClasses::PINF)),
        (1, (sign | infinity, FpClasses::NINF)),
        (1, (infinity | unit >> 1, FpClasses::QNAN)),
    ];
    dice.weighted(
        &choices.map(|(weight, choice)| (weight * u8::from(allowed.contains(choice.1)), choice)),
    )
}

impl Generator {
    /// `value` as an integer of at most 64 bits.
    pub(crate) fn int(&self, ty: TypeId, value: u64) -> Known {
        let constant = self.cx.int(ty, value as i64);
        let value = self.cx[constant].as_int().and_then(Int::to_u64).unwrap_or(value);
        Known { value: constant.into(), facts: Facts::int(ty, Bounds::exactly(value)) }
    }

    /// Null, in the terms of `demand`.
    pub(crate) fn null(&self, demand: Pointer) -> Known {
        let facts = Pointer { nullable: true, life: Life::Static, roots: Roots::NONE, ..demand };
        Known { value: self.cx.zero(TypeId::PTR).into(), facts: facts.into() }
    }

    /// `poison` or `undef`, if the dice and the features say so.
    pub(crate) fn ill_defined(&mut self, ty: TypeId, percent: u8) -> Option<ConstId> {
        if self.sometimes(Feature::Poison, percent) {
            return Some(self.cx.poison(ty));
        }
        self.sometimes(Feature::Undef, percent).then(|| self.cx.undef(ty))
    }

    /// A constant for a demand that is not for a pointer.
    pub(crate) fn constant(&mut self, demand: Facts) -> Known {
        let (constant, facts) = self.constant_with_facts(demand);
        Known { value: constant.into(), facts }
    }

    pub(super) fn constant_with_facts(&mut self, demand: Facts) -> (ConstId, Facts) {
        let (cx, ty) = (self.cx.clone(), demand.ty);
        if demand.suspect
            && let Some(constant) = self.ill_defined(ty, 15)
        {
            return (constant, demand);
        }
        let (constant, kind) = match (&cx[ty], demand.kind) {
            (&Type::Int(bits), Kind::Int(bounds)) => {
                let mut value = interesting_int(&mut self.dice, bits).to_u64().unwrap_or(0);
                if !bounds.contains(Bounds::exactly(value)) {
                    value = bounds.min + value % (bounds.max - bounds.min + 1);
                }
                (
                    cx.constant(ty, ConstKind::Int(Int::new(bits, value))),
                    Kind::Int(Bounds::exactly(value)),
                )
            }
            (&Type::Int(bits), _) => {
                (cx.const_int(interesting_int(&mut self.dice, bits)), Kind::Other)
            }
            (&Type::Float(format), Kind::Float(allowed)) => {
                let (bits, class) = interesting_float(&mut self.dice, format, allowed);
                (
                    cx.constant(ty, ConstKind::Float(Int::new(format.bits(), bits))),
                    Kind::Float(class),
                )
            }
            (compound, _) if self.dice.chance(80) => {
                let mut suspect = false;
                let members = (0..).map_while(|index| {
                    compound.element(index).filter(|_| Some(index) < compound.element_count())
                });
                let parts = members.map(|member| {
                    let wanted = Facts::any(&cx, member).suspect_if(demand.suspect);
                    let (part, facts) = self.constant_with_facts(wanted);
                    suspect |= facts.suspect;
                    part
                });
                let constant = cx.constant(ty, ConstKind::Aggregate(parts.collect()));
                return (constant, Facts { suspect, ..demand });
            }
            _ => (cx.zero(ty), Kind::Other),
        };
        (constant, Facts::new(ty, kind))
    }
}
