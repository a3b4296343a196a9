//! LangRef, "Inline Asm Constraint String": the constraints must match the call's type.

use bstr::ByteSlice;

use super::{Check, Verifier};
use crate::{AttrKind, AttrPosition, CallSite, InlineAsm, Op, TypeId};

/// In the order in which constraints must stand; labels may mix with inputs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Output,
    Input,
    Label,
    Clobber,
}

struct Constraint {
    role: Role,
    /// Whether the operand is the address of the value.
    indirect: bool,
}

fn parse(text: &[u8]) -> Option<Constraint> {
    let (role, rest) = match text {
        [b'=', rest @ ..] => (Role::Output, rest),
        [b'~', rest @ ..] if rest.starts_with(b"{") => (Role::Clobber, rest),
        [b'~', ..] => return None,
        [b'!', rest @ ..] => (Role::Label, rest),
        _ => (Role::Input, text),
    };
    let (indirect, rest) = rest.strip_prefix(b"*").map_or((false, rest), |rest| (true, rest));
    let codes = rest.trim_start_with(|modifier| matches!(modifier, '&' | '%'));
    let clobbers_early = rest[..rest.len() - codes.len()].contains(&b'&');
    let closes_registers = codes.rfind_byte(b'{') <= codes.rfind_byte(b'}');
    (!codes.is_empty() && closes_registers && (role == Role::Output || !clobbers_early))
        .then_some(Constraint { role, indirect })
}

impl Verifier<'_> {
    pub(super) fn asm_call(&self, site: &CallSite, asm: &InlineAsm) -> Check {
        let (cx, text) = (self.cx, &self.cx[asm.constraints]);
        let signature = cx.signature(site.call.fn_ty);
        let constraints: Option<Vec<_>> =
            text.split_str(",").filter(|_| !text.is_empty()).map(parse).collect();
        let constraints = constraints.ok_or("the constraints are malformed")?;
        require!(!signature.variadic, "inline assembly has no variable arguments");
        require!(
            constraints.is_sorted_by_key(|constraint| if constraint.role == Role::Label {
                Role::Input
            } else {
                constraint.role
            }),
            "outputs come first among the constraints, and clobbers last"
        );
        let count = |role| {
            constraints
                .iter()
                .filter(|constraint| constraint.role == role && !constraint.indirect)
                .count()
        };
        let results = match cx[signature.ret].as_struct() {
            Some(record) if record.fields().len() > 1 => Some(record.fields().len()),
            Some(_) => None,
            None => Some(usize::from(signature.ret != TypeId::VOID)),
        };
        require!(
            results == Some(count(Role::Output)),
            "the result must have one value for each output constraint"
        );
        let labels = if matches!(site.inst.op, Op::CallBr(_)) {
            require!(!asm.unwind, "`callbr` cannot unwind");
            site.inst.successors().count() - 1
        } else {
            0
        };
        require!(
            labels == count(Role::Label),
            "there must be one label constraint for each indirect destination"
        );

        let operands = || {
            constraints
                .iter()
                .filter(|constraint| constraint.role == Role::Input || constraint.indirect)
        };
        require!(
            operands().count() == signature.params.len(),
            "there must be one argument for each input constraint"
        );
        for (index, (constraint, &ty)) in (0..).zip(operands().zip(&signature.params)) {
            let has_element_type =
                site.call.attrs.has(cx, AttrPosition::Param(index), AttrKind::ElementType);
            require!(
                constraint.indirect == has_element_type
                    && (cx[ty].is_ptr() || !constraint.indirect),
                "an indirect constraint, and only that, takes a pointer with `elementtype`"
            );
        }
        Ok(())
    }
}
