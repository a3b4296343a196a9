//! What a look at both modules suggests about the inputs that are worth trying.
//!
//! These are hints for the search only. No verdict rests on them.

use irvet_interp::{Class, LaneType};
use irvet_ir::{
    AttrArg, AttrKind, AttrList, AttrPosition, Body, ConstKind, GlobalId, Inst, Int, Linkage,
    Module, Op, Type, Value,
};

/// Enough constants for any function that a search can cover.
const MAX_CONSTANTS: usize = 256;

#[derive(Debug, Default)]
pub(crate) struct Survey {
    /// The integers that the modules mention, sign-extended.
    pub(crate) integers: Vec<u64>,
    /// The floating-point constants, each with its width.
    pub(crate) floats: Vec<(u32, u64)>,
    /// The types of the scalars that are loaded, other than pointers.
    pub(crate) loaded: Vec<LaneType>,
    /// A bit for each of the first 64 words of an object: whether a pointer is loaded there.
    pub(crate) pointer_words: u64,
    /// Likewise for other values.
    pub(crate) number_words: u64,
    /// The end of the furthest access at a constant offset from some pointer.
    pub(crate) reach: u64,
    /// Whether an offset is negative or not constant.
    pub(crate) steps_back: bool,
    pub(crate) compares_pointers: bool,
    pub(crate) calls_indirectly: bool,
    /// The parameters that are called.
    pub(crate) called_params: Vec<(GlobalId, usize)>,
    pub(crate) catches: bool,
    pub(crate) uses_null: bool,
    /// Whether a call can leave something behind that the outside cannot see.
    pub(crate) has_hidden_state: bool,
    pub(crate) has_weak: bool,
    pub(crate) has_extern_weak: bool,
    /// Whether some promise in the target speaks of what happens after its call.
    pub(crate) outlasts_calls: bool,
}

impl Survey {
    pub(crate) fn new(source: &Module, target: &Module) -> Self {
        let mut survey = Self::default();
        for (id, global) in source.globals() {
            survey.has_weak |= global.linkage.is_interposable() && !global.is_declaration();
            survey.has_extern_weak |= global.linkage == Linkage::ExternWeak;
            survey.has_hidden_state |=
                global.linkage.is_local() && global.as_variable().is_some_and(|v| !v.is_constant);
            let Some(function) = global.as_function() else { continue };
            survey.note_attrs(source, &function.attrs);
            survey.uses_null |= function.attrs.has(
                &source.cx,
                AttrPosition::Function,
                AttrKind::NullPointerIsValid,
            );
            for (_, inst) in function.body.iter().flat_map(Body::insts) {
                survey.note_constants(source, inst);
                survey.note_use(source, id, inst);
            }
        }
        for (_, function) in target.functions() {
            survey.note_attrs(target, &function.attrs);
            for (_, inst) in function.body.iter().flat_map(Body::insts) {
                survey.note_constants(target, inst);
                survey.outlasts_calls |=
                    inst.metadata.get(irvet_ir::MdKind::InvariantLoad).is_some();
            }
        }
        survey.integers.sort_unstable();
        survey.integers.dedup();
        survey
    }

    fn note_integer(&mut self, value: &Int) {
        // The smallest numbers are tried anyway.
        if let Some(value) = value.to_i64().filter(|value| !(-1..=2).contains(value))
            && self.integers.len() < MAX_CONSTANTS
        {
            self.integers.push(value as u64);
        }
    }

    fn note_attrs(&mut self, module: &Module, attrs: &AttrList) {
        for (_, set) in attrs.iter() {
            if let Some(AttrArg::Range(range)) = module.cx[set].arg(AttrKind::Range) {
                self.note_integer(&range.start);
                self.note_integer(&range.end);
            }
            self.reach = self.reach.max(module.cx[set].dereferenceable());
        }
    }

    fn note_constants(&mut self, module: &Module, inst: &Inst) {
        for constant in inst.operands.iter().filter_map(|operand| operand.as_const()) {
            module.cx.walk_constant(constant, &mut |_, constant| match &constant.kind {
                ConstKind::Int(value) => self.note_integer(value),
                ConstKind::Float(bits) if self.floats.len() < MAX_CONSTANTS => {
                    self.floats.extend(bits.to_u64().map(|word| (bits.bits(), word)));
                }
                _ => {}
            });
        }
    }

    fn note_use(&mut self, module: &Module, function: GlobalId, inst: &Inst) {
        let (cx, body) = (&module.cx, module.body(function));
        if let (Some(address), Some(ty)) = (inst.address(), body.accessed_type(cx, inst)) {
            let offset = constant_offset(module, body, address);
            let start = offset.and_then(|offset| u64::try_from(offset).ok());
            self.steps_back |= start.is_none();
            self.reach =
                self.reach.max(start.unwrap_or(0).saturating_add(module.layout.store_size(ty)));
            self.uses_null |=
                cx[body.type_of(cx, address)].addr_space().is_some_and(|space| space.0 != 0);
            let word =
                start.map_or(u64::MAX, |start| 1u64.unbounded_shl((start / 8).min(64) as u32));
            match LaneType::of(module, cx.scalar_type(ty))
                .filter(|_| !matches!(inst.op, Op::Store(_)))
            {
                Some(LaneType { class: Class::Ptr(_), .. }) => self.pointer_words |= word,
                Some(lane) if lane.bits <= 64 => {
                    self.number_words |= word;
                    self.loaded.extend((!self.loaded.contains(&lane)).then_some(lane));
                }
                _ => {}
            }
        }
        // A `va_list` holds a pointer, and a block operation or library function may need many bytes.
        self.pointer_words |= if inst.op == Op::VaArg { 0b11 } else { 0 };
        if let [first, _, len, ..] = *inst.args()
            && cx[body.type_of(cx, first)].is_ptr()
        {
            let len = len.as_const().and_then(|len| cx[len].as_int()?.to_u64());
            self.reach = self.reach.max(len.filter(|&len| len <= 1024).unwrap_or(0));
        }
        self.catches |= matches!(inst.op, Op::Invoke(_));
        self.compares_pointers |=
            matches!(inst.op, Op::ICmp(_)) && cx[body.type_of(cx, inst.operands[0])].is_ptr();
        if let Some(callee) = inst.callee().filter(|callee| callee.as_const().is_none()) {
            self.calls_indirectly = true;
            self.called_params
                .extend(callee.as_param().map(|param| (function, param.as_u32() as usize)));
        }
    }
}

/// The offset of `address` from the pointer that it is computed from, if that is constant.
fn constant_offset(module: &Module, body: &Body, mut address: Value) -> Option<i64> {
    let (cx, mut offset) = (&module.cx, 0i64);
    // Unreachable code may define a pointer by itself.
    for _ in 0..8 {
        let Some((inst, &Op::Gep(mut ty))) = address.as_inst().map(|id| (&body[id], &body[id].op))
        else {
            break;
        };
        for (position, index) in inst.operands[1..].iter().enumerate() {
            let index = cx[index.as_const()?].as_int()?.to_i64()?;
            let outer = ty;
            ty = if position == 0 { ty } else { cx[ty].element(index as u64)? };
            offset = offset.saturating_add(match cx[outer] {
                Type::Struct(_) if position > 0 => {
                    module.layout.struct_layout(outer).offsets[index as usize] as i64
                }
                _ => index.saturating_mul(module.layout.alloc_size(ty) as i64),
            });
        }
        address = inst.operands[0];
    }
    Some(offset)
}
