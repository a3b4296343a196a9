//! Lowers calls. Those of the common intrinsics get steps that need no frame.

use irvet_ir::{
    AttrKind, AttrPosition, Call, ConstKind, Flags, GlobalId, Inst, InstId, Intrinsic, MdKind, Op,
    TailKind, TypeId,
};
use smallvec::{SmallVec, smallvec};

use super::select::Steps;
use super::{Barrier, CallTarget, Contract, Duties, EdgeIndex, Glance, Lowering, Reg, Site, Step};
use crate::checks::alias::AliasLists;
use crate::program::CalleeKind;
use crate::{Class, Stop};

impl Lowering<'_> {
    pub(super) fn call_steps(&mut self, id: InstId, call: &Call, first_edge: EdgeIndex) -> Steps {
        let inst = &self.body[id];
        let (site, index) = (self.site(id, inst, call, first_edge), self.code.sites.len() as u32);
        let may_skip_frame = self.is_standalone() && call.bundles.is_empty();
        let steps = site
            .as_ref()
            .ok()
            .filter(|_| may_skip_frame)
            .and_then(|site| self.frameless_steps(inst, site, index));
        self.code.sites.push(site);
        if steps.is_some() {
            self.code.frameless.insert(id, index);
        }
        steps.unwrap_or(smallvec![Step::Call(index)])
    }

    fn frameless_steps(&mut self, inst: &Inst, site: &Site, index: u32) -> Option<Steps> {
        use Intrinsic::*;
        let (contract, CallTarget::Direct(callee)) = (&site.contract, site.target) else {
            return None;
        };
        let intrinsic = self.intrinsic_for(callee, contract)?;
        let duties = contract.duties | contract.result.duties;
        if site.edges.is_some()
            || site.alias_lists.is_some()
            || contract.checks_return
            || duties.intersects(Duties::TAG | Duties::COPY | Duties::RETURNED)
        {
            return None;
        }
        if matches!(intrinsic, LifetimeStart | LifetimeEnd | MemCpy | MemMove | MemSet) {
            return (!duties.contains(Duties::SCOPE))
                .then(|| smallvec![Step::MemoryCall(intrinsic, index)]);
        }

        let (lane, count) = self.words(self.type_of(*inst.args().first()?))?;
        let mut steps = Steps::new();
        for &(cell, glance) in contract.glances.as_ref()? {
            steps.extend(self.test_step(site.args[cell as usize], glance));
        }
        let is_computed = crate::semantics::word::is_word_intrinsic(intrinsic)
            && (lane.class == Class::Int || self.is_native(lane, inst.flags))
            && self.words(inst.ty) == Some((lane, count));
        if intrinsic == Assume {
            steps.push(Step::Assume(site.args[0]));
            return Some(steps);
        } else if !is_computed {
            return None;
        }
        let mut operands: SmallVec<[(Reg, u32); 3]> = SmallVec::new();
        for &arg in inst.args() {
            operands.push((self.code.register(arg), self.words(self.type_of(arg))?.1));
        }
        let of_metadata = Glance::of_metadata(self.module, inst, lane.bits)?;
        for at in 0..count {
            // An intrinsic with fewer operands ignores the others.
            let args = [0, 1, 2]
                .map(|index| operands.get(index).unwrap_or(&operands[0]))
                .map(|&(first, count)| first + at % count);
            let dst = site.result + at;
            steps.push(Step::Intrinsic { intrinsic, width: lane.bits as u8, dst, args });
            for glance in [contract.result_glance?, of_metadata] {
                steps.extend(self.test_step(dst, glance));
            }
        }
        Some(steps)
    }

    /// The steps of a call without a frame take only known values.
    fn test_step(&mut self, value: Reg, glance: Glance) -> Option<Step> {
        (glance != Glance::KNOWN).then(|| {
            self.code.glances.push(glance);
            Step::Test { value, glance: self.code.glances.len() as u32 - 1 }
        })
    }

    /// The intrinsic that `callee` is, or that it equals wherever its result is finite.
    fn intrinsic_for(&self, callee: GlobalId, site: &Contract) -> Option<Intrinsic> {
        let own = self
            .program
            .callee(callee)
            .ok()
            .filter(|own| own.contract.signature == site.signature)?;
        let duties = own.contract.duties | own.contract.result.duties;
        match own.kind {
            CalleeKind::Intrinsic(intrinsic) => Some(intrinsic),
            CalleeKind::Builtin(_)
                if (Duties::NOUNDEF | Duties::SCOPE).contains(duties)
                    && !own.contract.checks_return =>
            {
                let name: &[u8] = self.module.name(callee);
                let mut bases = [name, name.strip_suffix(b"f").unwrap_or_default()].into_iter();
                let real = bases.find_map(|base| {
                    Intrinsic::from_name(&[b"llvm.", base].concat())
                        .filter(|&it| it != Intrinsic::Other)
                });
                real.filter(|_| self.module.cx[site.result.ty].is_float())
            }
            _ => None,
        }
    }

    /// `None` unless `inst` calls assembly that has no instructions, and so no result but an operand
    /// that is tied to it.
    fn barrier(&self, inst: &Inst) -> Option<Barrier> {
        let cx = &self.module.cx;
        let ConstKind::InlineAsm(assembly) = &cx[inst.operands[0].as_const()?].kind else {
            return None;
        };
        let is_argument =
            |constraint: &&[u8]| !constraint.starts_with(b"=") || constraint.contains(&b'*');
        let mut constraints =
            cx[assembly.constraints].split(|&byte| byte == b',').filter(is_argument);
        let passed = match inst.ty {
            TypeId::VOID => None,
            ty => {
                let index = constraints.position(|constraint| constraint == b"0")?;
                let arg = inst.args().get(index).filter(|&&arg| self.type_of(arg) == ty);
                arg.and(self.word(ty))?;
                Some(inst.args()[..index].iter().map(|&arg| self.cells(self.type_of(arg))).sum())
            }
        };
        cx[assembly.text].trim_ascii().is_empty().then_some(Barrier { passed })
    }

    fn site(
        &mut self,
        id: InstId,
        inst: &Inst,
        call: &Call,
        first_edge: EdgeIndex,
    ) -> Result<Site, Stop> {
        let module = self.module;
        let site = module.call_site(inst).expect("the instruction is a call");

        if let (Some(flags), true) = (inst.unknown_flags, self.program.role.is_source()) {
            return Err(Stop::unsupported(format!("flag {}", &module.cx[flags])));
        }
        let intrinsic = site.intrinsic();
        if intrinsic == Some(Intrinsic::LifetimeStart) {
            self.code.scoped_allocas.extend(inst.args().last().and_then(|slot| slot.as_inst()));
        }
        let target = match site.target {
            Some((callee, _)) => CallTarget::Direct(callee),
            None if site.is_inline_asm() => CallTarget::Barrier(
                self.barrier(inst).ok_or_else(|| Stop::unsupported("inline assembly"))?,
            ),
            None => CallTarget::Indirect(self.register(inst.operands[0])),
        };
        let mut args = SmallVec::new();
        let mut types: SmallVec<[TypeId; 8]> = SmallVec::new();
        for &arg in inst.args() {
            let (ty, first) = (self.type_of(arg), self.register(arg));
            args.extend(first..first + self.program.cell_count(ty)? as Reg);
            types.push(ty);
        }
        for &operand in inst.bundles().flat_map(|(_, operands)| operands) {
            self.register(operand);
        }
        let is_annotated = inst.flags.intersects(Flags::FAST)
            || crate::attached_call(module, inst).is_some()
            || inst.metadata.iter().any(|(kind, _)| kind == MdKind::Range);
        let has = |kind| site.has_attr(AttrPosition::Function, kind);
        let mut contract = Contract::of_site(self.program, self.code.function, id, &site, &types)?;
        let (edges, alias_lists) = (
            matches!(inst.op, Op::Invoke(_)).then_some(first_edge),
            AliasLists::of(self.code.function, id, inst),
        );
        if is_annotated || edges.is_some() {
            (contract.plain_result, contract.takes_any_known_result) = (None, false);
        }
        Ok(Site {
            is_plain: alias_lists.is_none()
                && !contract.duties.intersects(Duties::SCOPE | Duties::COPY | Duties::WRITABLE),
            target,
            args,
            result: self.code.register(id.into()),
            contract,
            edges,
            is_tail: matches!(call.tail, Some(TailKind::Tail | TailKind::MustTail)),
            is_nobuiltin: has(AttrKind::NoBuiltin) && !has(AttrKind::Builtin),
            is_annotated,
            lists_callees: inst.metadata.get(MdKind::Callees).is_some(),
            alias_lists,
        })
    }
}
