//! Integer operations, `select` and `freeze`.

use irvet_ir::{Align, BinOp, CastOp, Dialect, Flags, Inst, Intrinsic, Op, TypeId};
use smallvec::SmallVec;

use crate::Feature;
use crate::build::Generator;
use crate::model::{Bounds, Facts, Kind, Known, Pointer};

/// The bounds of `left op right`, where they are easy to tell and nothing wraps.
fn result_bounds(op: BinOp, left: Bounds, right: Bounds) -> Option<Bounds> {
    Some(match op {
        BinOp::Add => {
            Bounds { min: left.min.checked_add(right.min)?, max: left.max.checked_add(right.max)? }
        }
        BinOp::Mul => {
            Bounds { min: left.min.checked_mul(right.min)?, max: left.max.checked_mul(right.max)? }
        }
        BinOp::And => Bounds::up_to(left.max.min(right.max)),
        BinOp::LShr => Bounds::up_to(left.max.checked_shr(right.min.try_into().ok()?)?),
        BinOp::UDiv => Bounds::up_to(left.max.checked_div(right.min)?),
        BinOp::URem => Bounds::up_to(right.max.checked_sub(1)?),
        _ => return None,
    })
}

impl Generator {
    /// An integer or a vector of them, seldom a constant.
    fn int_operand(&mut self) -> Known {
        let cx = self.cx.clone();
        self.find(|facts, _| cx[cx.scalar_type(facts.ty)].is_int()).unwrap_or_else(|| {
            let ty = self.int_type();
            self.operand(ty)
        })
    }

    fn lane_bits(&self, ty: TypeId) -> u32 {
        self.cx[self.cx.scalar_type(ty)].int_bits().expect("an integer type")
    }

    /// A well-defined integer within `bounds`, or such a constant in each lane.
    fn bounded_operand(&mut self, ty: TypeId, bounds: Bounds) -> Known {
        let any = Facts::any(&self.cx, ty);
        if any.bounds().is_some() {
            return self.supply(Facts::int(ty, bounds));
        }
        let value = self.dice.between(bounds.min as usize, bounds.max as usize);
        Known { value: self.cx.int(ty, value as i64).into(), facts: any }
    }

    /// Some of `flags`, each of which makes poison of some operands.
    pub(super) fn risky_flags(&mut self, flags: Flags) -> Flags {
        if self.sometimes(Feature::PoisonFlags, 50) {
            self.dice.subset(flags, 60)
        } else {
            Flags::empty()
        }
    }

    fn define_binary(&mut self, op: BinOp, left: Known, right: Known) {
        let ty = left.facts.ty;
        let mut facts = Facts::any(&self.cx, ty);
        let mut flags = self.risky_flags(match op {
            BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::Shl => Flags::NSW | Flags::NUW,
            BinOp::LShr | BinOp::AShr | BinOp::UDiv | BinOp::SDiv => Flags::EXACT,
            BinOp::Or => Flags::DISJOINT,
            _ => Flags::empty(),
        });
        facts.suspect = left.facts.suspect || right.facts.suspect || !flags.is_empty();
        if let (Some(full), Some(a), Some(b)) =
            (facts.bounds(), left.facts.bounds(), right.facts.bounds())
            && let Some(bounds) = result_bounds(op, a, b).filter(|&bounds| full.contains(bounds))
        {
            facts.kind = Kind::Int(bounds);
            if matches!(op, BinOp::Add | BinOp::Mul) && self.dice.chance(40) {
                flags |= Flags::NUW;
            }
        }
        self.define(
            Inst::new(Op::Binary(op), ty, [left.value, right.value]).with_flags(flags),
            facts,
        );
    }

    pub(super) fn binary(&mut self) -> Option<()> {
        use BinOp::*;
        let left = self.int_operand();
        let ty = left.facts.ty;
        let op = self.dice.weighted(&[
            (5, Add),
            (3, Sub),
            (2, Mul),
            (3, And),
            (2, Or),
            (2, Xor),
            (1, Shl),
            (1, LShr),
            (1, AShr),
        ]);
        let right = match op {
            Shl | LShr | AShr if self.sometimes(Feature::PoisonFlags, 25) => {
                let amount = self.operand(ty);
                Known { facts: amount.facts.suspect_if(true), ..amount }
            }
            Shl | LShr | AShr => {
                self.bounded_operand(ty, Bounds::up_to(u64::from(self.lane_bits(ty)) - 1))
            }
            _ if self.dice.chance(40) => self.constant(Facts::any(&self.cx, ty).suspect_if(true)),
            _ => self.operand(ty),
        };
        self.define_binary(op, left, right);
        Some(())
    }

    pub(super) fn division(&mut self) -> Option<()> {
        let left = self.int_operand();
        let (ty, bits) = (left.facts.ty, self.lane_bits(left.facts.ty));
        if bits < 3 {
            return None;
        }
        let op = self.dice.pick(&[BinOp::UDiv, BinOp::URem, BinOp::SDiv, BinOp::SRem]);
        // Neither zero nor, read as signed, minus one.
        let safe = Bounds { min: 1, max: if bits < 8 { 3 } else { 15 } };
        let any = Facts::any(&self.cx, ty);
        let varying =
            any.bounds().and_then(|_| self.computed(Facts::int(ty, Bounds::up_to(safe.max))));
        let right = match varying {
            Some(varying) => {
                let one = self.int(ty, 1).value;
                self.temporary(
                    Inst::new(Op::Binary(BinOp::Or), ty, [varying.value, one]),
                    Facts::int(ty, safe),
                )
            }
            None => self.bounded_operand(ty, safe),
        };
        self.define_binary(op, left, right);
        Some(())
    }

    pub(super) fn comparison(&mut self) -> Option<()> {
        let mut result = self.compare_ints(true)?;
        if self.since(Dialect::LLVM_20) && self.sometimes(Feature::PoisonFlags, 20) {
            self.frame.body[result.value.as_inst()?].flags |= Flags::SAMESIGN;
            result.facts.suspect = true;
        }
        self.frame.pool.offer(result);
        Some(())
    }

    pub(super) fn int_cast(&mut self) -> Option<()> {
        let source = self.int_operand();
        let lane = self.palette_type(|ty| ty.is_int())?;
        let ty = self.cx.with_scalar_type(source.facts.ty, lane);
        let (op, flags) = match self.lane_bits(source.facts.ty).cmp(&self.lane_bits(ty)) {
            std::cmp::Ordering::Equal => return None,
            std::cmp::Ordering::Greater => (CastOp::Trunc, Flags::NSW | Flags::NUW),
            std::cmp::Ordering::Less => {
                self.dice.pick(&[(CastOp::ZExt, Flags::NNEG), (CastOp::SExt, Flags::empty())])
            }
        };
        let flags = self.risky_flags(flags);
        let mut facts =
            Facts::any(&self.cx, ty).suspect_if(source.facts.suspect || !flags.is_empty());
        if op == CastOp::ZExt && facts.bounds().is_some() {
            facts.kind = source.facts.kind;
        }
        self.define(Inst::new(Op::Cast(op), ty, [source.value]).with_flags(flags), facts);
        Some(())
    }

    pub(super) fn int_intrinsic(&mut self) -> Option<()> {
        use Intrinsic::*;
        let first = self.int_operand();
        let ty = first.facts.ty;
        let intrinsic = self.dice.pick(&[
            UMin,
            UMax,
            SMin,
            SMax,
            Abs,
            CtPop,
            Ctlz,
            Cttz,
            BSwap,
            BitReverse,
            FShl,
            FShr,
            UAddSat,
            SAddSat,
            USubSat,
            SSubSat,
            UAddWithOverflow,
            SAddWithOverflow,
            USubWithOverflow,
            SSubWithOverflow,
            UMulWithOverflow,
            SMulWithOverflow,
            UCmp,
            SCmp,
            Expect,
        ]);
        let (mut result, mut overloads) = (ty, SmallVec::<[TypeId; 2]>::from_slice(&[ty]));
        let mut args = SmallVec::<[Known; 3]>::from_slice(&[first]);
        let mut makes_poison = false;
        match intrinsic {
            BSwap if !self.lane_bits(ty).is_multiple_of(16) => return None,
            Expect if self.cx[ty].is_vector() => return None,
            CtPop | BSwap | BitReverse => {}
            Abs | Ctlz | Cttz => {
                makes_poison = self.sometimes(Feature::PoisonFlags, 50);
                args.push(self.int(TypeId::I1, makes_poison.into()));
            }
            Expect => args.push(self.constant(Facts::any(&self.cx, ty))),
            FShl | FShr => args.extend([self.operand(ty), self.operand(ty)]),
            _ => args.push(self.operand(ty)),
        }
        if matches!(intrinsic, UCmp | SCmp) {
            result = self.cx.with_scalar_type(ty, TypeId::I8);
            overloads.insert(0, result);
        } else if intrinsic.base_name()?.ends_with("overflow") {
            result = self.cx.struct_type(&[ty, self.cx.with_scalar_type(ty, TypeId::I1)], false);
        }
        let known = self.pure_intrinsic(intrinsic, &overloads, result, &args);
        let known = Known { facts: known.facts.suspect_if(makes_poison), ..known };
        match self.cx[result].is_aggregate() {
            true => self.extract_member(known),
            false => self.frame.pool.offer(known),
        }
        Some(())
    }

    /// Calls an intrinsic that only computes a number.
    pub(super) fn pure_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        overloads: &[TypeId],
        result: TypeId,
        args: &[Known],
    ) -> Known {
        let values: SmallVec<[_; 3]> = args.iter().map(|arg| arg.value).collect();
        let call = self.call_intrinsic(intrinsic, overloads, result, &values);
        let suspect = args.iter().any(|arg| arg.facts.suspect);
        Known { value: call.into(), facts: Facts::any(&self.cx, result).suspect_if(suspect) }
    }

    pub(super) fn select(&mut self) -> Option<()> {
        let demand = self.some_demand();
        let result = self.select_for(demand);
        self.frame.pool.offer(result);
        Some(())
    }

    /// A choice between two values that meet `demand`.
    pub(super) fn select_for(&mut self, demand: Facts) -> Known {
        let condition = match demand.suspect {
            true => self.supply(Facts::BOOL.suspect_if(true)),
            false => Known { value: self.condition(), facts: Facts::BOOL },
        };
        let then = self.supply(demand);
        let other = self.supply_other(demand, then.value);
        let facts = then.facts.join(other.facts).suspect_if(condition.facts.suspect);
        self.temporary(
            Inst::new(Op::Select, demand.ty, [condition.value, then.value, other.value]),
            facts,
        )
    }

    pub(super) fn freeze(&mut self) -> Option<()> {
        let source = self.find(|facts, _| facts.suspect && !matches!(facts.kind, Kind::Code(_)))?;
        let ty = source.facts.ty;
        // What was poison becomes any address, which is no safer to use.
        let facts = match source.facts.pointer() {
            Some(pointer) => Facts::from(Pointer { nullable: true, align: Align::ONE, ..pointer }),
            None => Facts::any(&self.cx, ty),
        };
        self.define(Inst::new(Op::Freeze, ty, [source.value]), facts.suspect_if(ty == TypeId::PTR));
        Some(())
    }
}
