//! `invoke` and what happens when it unwinds.

use irvet_ir::{Flags, Inst, InstId, Op, TypeId};

use crate::build::Generator;
use crate::model::{Facts, Hazards, Known};

impl Generator {
    /// Emits `call` as an `invoke`, writes its landing pad, and goes on where it has returned or
    /// the exception has been dealt with. `result` describes what the callee returns.
    pub(super) fn invoke(&mut self, mut call: Inst, result: Option<Facts>) -> InstId {
        let Op::Call(details) = call.op else { unreachable!("only a call can be invoked") };
        let (normal, pad) = (self.new_block(), self.new_block());
        call.op = Op::Invoke(details);
        call.operands.extend([normal, pad].map(Into::into));
        let invoke = self.emit(call);
        let returned = result.map(|facts| Known { value: invoke.into(), facts });
        self.frame.has_landing_pad = true;

        let demand = result.map(|facts| match facts.pointer() {
            Some(_) => facts,
            None => self.loosen(facts),
        });
        let mut join = self.new_join(demand);
        let rejoins = self.within(pad, |g| {
            let ty = g.cx.struct_type(&[TypeId::PTR, TypeId::I32], false);
            let catches = g.dice.chance(70);
            let exception = g.emit(match catches {
                true => Inst::new(Op::LandingPad, ty, [g.cx.zero(TypeId::PTR).into()]),
                false => Inst::new(Op::LandingPad, ty, []).with_flags(Flags::CLEANUP),
            });
            if g.has_room() {
                g.few_statements();
            }
            if !catches || g.dice.chance(10) {
                g.frame.note_hazards(Hazards::UNWINDS);
                g.emit(Inst::new(Op::Resume, TypeId::VOID, [exception.into()]));
                return false;
            }
            let leaves = g.has_room() && g.dice.chance(35) && g.leave().is_some();
            if !leaves {
                g.jump(&mut join);
            }
            !leaves
        });

        self.frame.enter(normal);
        if rejoins {
            join.bring(returned, normal);
            self.emit(Inst::branch(join.block));
            self.arrive(join);
        } else if let Some(returned) = returned {
            self.frame.pool.offer(returned);
        }
        invoke
    }
}
