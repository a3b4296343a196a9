//! Instructions.

use super::Printer;
use crate::{
    AddrSpace, Align, Atomicity, AttrPosition, Body, Call, Flags, Inst, InstId, Op, Type, TypeId,
    Value,
};

impl Printer<'_> {
    #[inline]
    pub(super) fn value(&mut self, value: Value) {
        match value {
            Value::Const(constant) => self.constant(constant),
            local => self.name("%", self.locals.get(local)),
        }
    }

    #[inline]
    pub(super) fn typed_value(&mut self, body: &Body, value: Value) {
        self.ty(body.type_of(self.cx, value));
        self.text(" ");
        self.value(value);
    }

    fn typed_values(&mut self, brackets: (&str, &str), body: &Body, values: &[Value]) {
        self.list(brackets, values, |printer, &value| printer.typed_value(body, value));
    }

    #[inline]
    pub(super) fn flags(&mut self, mut flags: Flags) {
        if flags.contains(Flags::INBOUNDS) {
            flags -= Flags::NUSW;
        }
        for &(keyword, flag) in Flags::KEYWORDS {
            if flags.is_empty() {
                break;
            }
            if flags.contains(flag) {
                self.word(keyword);
                flags -= flag;
            }
        }
    }

    pub(super) fn inst(&mut self, body: &Body, id: InstId) {
        let inst = &body[id];
        if inst.ty != TypeId::VOID {
            self.value(id.into());
            self.text(" = ");
        }
        if let Op::Call(call) = &inst.op
            && let Some(tail) = call.tail
        {
            self.list(("", " "), [tail.into()], Self::text);
        }
        self.text(inst.op.mnemonic());
        if let Some(words) = inst.unknown_flags {
            self.list((" ", ""), [words], Self::symbol);
        }
        if matches!(inst.op, Op::Load(access) | Op::Store(access) if access.atomic.is_some()) {
            self.word("atomic");
        }
        self.flags(inst.flags);
        self.operands(body, inst);
        self.attachments(", ", &inst.metadata);
    }

    fn operands(&mut self, body: &Body, inst: &Inst) {
        let operands = &inst.operands[..];
        match &inst.op {
            Op::ICmp(predicate) => self.word(predicate),
            Op::FCmp(predicate) => self.word(predicate),
            Op::AtomicRmw(op, _) => self.word(op),
            Op::Load(_) => self.list((" ", ","), [inst.ty], Self::ty),
            Op::Gep(source) => self.list((" ", ","), [*source], Self::ty),
            Op::Alloca { ty, .. } => {
                self.list((" ", if operands.is_empty() { "" } else { "," }), [*ty], Self::ty)
            }
            Op::Phi | Op::LandingPad => self.list((" ", ""), [inst.ty], Self::ty),
            _ => {}
        }
        match (&inst.op, operands) {
            (Op::Call(call) | Op::Invoke(call) | Op::CallBr(call), _)
                if operands.len() >= call.data_operand_count() =>
            {
                self.call(body, inst, call);
            }
            (Op::Ret, []) => self.word("void"),
            (Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_), &[left, right]) => {
                self.typed_values((" ", ", "), body, &[left]);
                self.value(right);
            }
            (Op::Phi, _) => self.joined(",", operands.chunks(2), |printer, entry| {
                printer.list((" [ ", " ]"), entry.iter().copied(), Self::value);
            }),
            (Op::Switch, [_, _, cases @ ..]) => {
                self.typed_values((" ", " ["), body, &operands[..2]);
                cases.chunks(2).for_each(|case| self.typed_values(("\n    ", ""), body, case));
                self.text("\n  ]");
            }
            (Op::IndirectBr, [address, targets @ ..]) => {
                self.typed_values((" ", ", "), body, &[*address]);
                self.typed_values(("[", "]"), body, targets);
            }
            (Op::LandingPad, _) => self.clauses(body, inst),
            (
                Op::CatchPad
                | Op::CleanupPad
                | Op::CatchSwitch { .. }
                | Op::CatchRet
                | Op::CleanupRet,
                [pad, rest @ ..],
            ) => {
                self.funclet_operands(body, &inst.op, *pad, rest);
            }
            (_, []) => {}
            _ => self.typed_values((" ", ""), body, operands),
        }
        self.immediates(inst);
    }

    /// What follows the operands.
    fn immediates(&mut self, inst: &Inst) {
        match &inst.op {
            Op::Cast(_) => self.list((" to ", ""), [inst.ty], Self::ty),
            Op::VaArg => self.list((", ", ""), [inst.ty], Self::ty),
            Op::ExtractValue(path) | Op::InsertValue(path) => {
                self.list((", ", ""), path.iter().copied(), Self::number)
            }
            Op::Fence(atomicity) => self.atomicity(*atomicity),
            Op::Alloca { align, .. } => {
                self.alignment(inst, *align);
                if let Some(space) =
                    self.cx[inst.ty].addr_space().filter(|&space| space != AddrSpace::DEFAULT)
                {
                    self.text(",");
                    self.addr_space(space, AddrSpace::DEFAULT);
                }
            }
            op if let Some(access) = op.access() => {
                access.atomic.into_iter().for_each(|atomicity| self.atomicity(atomicity));
                if let Op::CmpXchg { failure, .. } = op {
                    self.word(failure);
                }
                self.alignment(inst, access.align);
            }
            _ => {}
        }
    }

    fn alignment(&mut self, inst: &Inst, align: Align) {
        if !inst.flags.contains(Flags::TARGET_ALIGN) {
            self.list((", align ", ""), [align.bytes()], Self::number);
        }
    }

    fn atomicity(&mut self, Atomicity { ordering, scope }: Atomicity) {
        if let Some(scope) = scope {
            self.list((" syncscope(", ")"), [scope], Self::string);
        }
        self.word(ordering);
    }

    fn clauses(&mut self, body: &Body, pad: &Inst) {
        if pad.flags.contains(Flags::CLEANUP) {
            self.text("\n          cleanup");
        }
        for &clause in &pad.operands {
            let is_filter = matches!(self.cx[body.type_of(self.cx, clause)], Type::Array { .. });
            self.text(if is_filter { "\n          filter " } else { "\n          catch " });
            self.typed_value(body, clause);
        }
    }

    fn funclet_operands(&mut self, body: &Body, op: &Op, pad: Value, rest: &[Value]) {
        self.text(if op.is_eh_pad() { " within " } else { " from " });
        self.value(pad);
        let unwind = match *op {
            Op::CatchRet => return self.typed_values((" to ", ""), body, rest),
            Op::CleanupRet => rest,
            Op::CatchSwitch { unwinds_to_caller } => {
                let (handlers, unwind) =
                    rest.split_at(rest.len().saturating_sub(usize::from(!unwinds_to_caller)));
                self.typed_values((" [", "]"), body, handlers);
                unwind
            }
            _ => return self.typed_values((" [", "]"), body, rest),
        };
        self.typed_values(
            (if unwind.is_empty() { " unwind to caller" } else { " unwind " }, ""),
            body,
            unwind,
        );
    }

    fn call(&mut self, body: &Body, inst: &Inst, call: &Call) {
        let (cx, callee) = (self.cx, inst.operands[0]);
        let signature = cx.signature(call.fn_ty);
        self.calling_conv(call.conv);
        self.attrs(call.attrs.get(AttrPosition::Return));
        let space = cx[body.type_of(cx, callee)].addr_space().unwrap_or_default();
        self.addr_space(space, self.module.layout.program_space());
        self.list(
            (" ", " "),
            [if signature.variadic { call.fn_ty } else { signature.ret }],
            Self::ty,
        );
        self.value(callee);
        let forwards_varargs = signature.variadic && call.is_must_tail();
        self.parameter_list(
            inst.args().iter().enumerate(),
            forwards_varargs,
            |printer, (index, &arg)| {
                let ty = body.type_of(cx, arg);
                if signature.params.get(index) == Some(&TypeId::METADATA) && ty != TypeId::METADATA
                {
                    printer.text("metadata ");
                }
                printer.ty(ty);
                printer.attrs(call.attrs.get(AttrPosition::Param(index as u32)));
                printer.text(" ");
                printer.value(arg);
            },
        );
        self.function_attrs(call.attrs.get(AttrPosition::Function));
        if !call.bundles.is_empty() {
            self.list((" [ ", " ]"), inst.bundles(), |printer, (tag, operands)| {
                printer.string(tag);
                printer.typed_values(("(", ")"), body, operands);
            });
        }
        if let [first, others @ ..] = &inst.operands[call.data_operand_count()..] {
            self.typed_values(("\n          to ", ""), body, &[*first]);
            let brackets =
                if matches!(inst.op, Op::Invoke(_)) { (" unwind ", "") } else { (" [", "]") };
            self.typed_values(brackets, body, others);
        }
    }
}
