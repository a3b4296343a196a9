//! Makes a whole program of a module, so that it can run natively and with nothing outside it.
//!
//! Every global becomes internal. Its address is then the implementation's choice, and the
//! interpreter knows which results depend on it.

use fastrand::Rng;
use irvet_ir::{
    Align, AttrKind, AttrList, AttrPosition, AttrSetId, Body, Builder, Call, CallingConv, ConstId,
    ConstKind, FloatKind, Function, Global, GlobalId, GlobalKind, Inst, Int, Intrinsic, Linkage,
    Module, Type, TypeId, Value, Variable,
};
use irvet_protocol::SHOW;

/// The declarations that stay. All others get a body, so that native code cannot reach the host.
const KEPT: [&str; 6] =
    ["malloc", "calloc", "aligned_alloc", "realloc", "free", "__gxx_personality_v0"];

/// The size in words of what a pointer argument points to.
const BUFFER_WORDS: u64 = 16;

/// A module that has no loose ends, and calls of its functions that are yet to be made.
pub(super) struct Closed {
    pub(super) module: Module,
    pub(super) calls: Vec<PlannedCall>,
    /// The mutable variables that any call may change.
    shared: Vec<GlobalId>,
    show: GlobalId,
    random: Rng,
}

pub(super) struct PlannedCall {
    pub(super) function: GlobalId,
    args: Vec<Value>,
    /// Takes the result.
    result: Option<GlobalId>,
    /// `result` and the memory behind the arguments.
    own: Vec<GlobalId>,
}

fn avoid_cold(convention: &mut CallingConv) {
    if *convention == CallingConv::Cold {
        *convention = CallingConv::Fast;
    }
}

impl Closed {
    pub(super) fn new(module: &Module, seed: u64, call_count: usize) -> Self {
        let functions: Vec<GlobalId> = module.bodies().map(|(id, _)| id).collect();
        let mut module = module.clone();
        let ids = module.global_ids();
        let show = Function::declaration(module.cx.fn_type(
            TypeId::VOID,
            &[TypeId::PTR, TypeId::I64],
            false,
        ));
        let show = module.add(SHOW, Global::new(Linkage::External, GlobalKind::Function(show)));
        let random = Rng::with_seed(seed);
        let mut closed = Self { module, calls: Vec::new(), shared: Vec::new(), show, random };
        functions.iter().for_each(|&function| closed.drop_what_cannot_be_compiled(function));
        ids.into_iter().for_each(|id| closed.internalize(id));
        // Each call is followed by some showing, so that the number of those tells which call failed.
        closed.add_variable("idle", closed.module.cx.zero(TypeId::I8));
        closed.shared = closed.mutable_variables(0);
        for &function in functions.iter().cycle().take(call_count) {
            closed.plan_call(function);
        }
        closed
    }

    /// The JIT has no thread-local storage, and no meaning for operand bundles. And on x86-64,
    /// `coldcc` restores the register that holds the second word of a result.
    fn drop_what_cannot_be_compiled(&mut self, function: GlobalId) {
        let intrinsic =
            |(id, inst)| (id, self.module.call_site(inst).and_then(|site| site.intrinsic()));
        let insts: Vec<_> = self.module.body(function).insts().map(intrinsic).collect();
        let body = self.module.body_mut(function);
        for (id, intrinsic) in insts {
            body[id].op.call_mut().into_iter().for_each(|call| avoid_cold(&mut call.conv));
            match intrinsic {
                Some(Intrinsic::ThreadLocalAddress) => {
                    body.replace_all_uses(id.into(), body[id].args()[0]);
                    body.remove_inst(id);
                }
                Some(_) => {}
                None => body[id].retain_bundles(|_| false),
            }
        }
    }

    fn internalize(&mut self, id: GlobalId) {
        let global = &self.module[id];
        let is_kept = KEPT.iter().any(|name| self.module.name(id) == name);
        if global.linkage == Linkage::Appending {
            return self.module.remove(id);
        } else if global.is_declaration() && (is_kept || global.intrinsic().is_some()) {
            return;
        }
        match &global.kind {
            GlobalKind::Function(function) if function.body.is_none() => self.give_body(id),
            &GlobalKind::Variable(Variable { ty, init, .. }) => {
                let init = init.unwrap_or_else(|| self.constant(ty, 1));
                let variable = self.module[id].as_variable_mut().expect("it is a variable");
                (variable.init, variable.externally_initialized) = (Some(init), false);
            }
            _ => {}
        }
        let global = &mut self.module[id];
        global.as_function_mut().into_iter().for_each(|function| avoid_cold(&mut function.conv));
        let kind = std::mem::replace(
            &mut global.kind,
            GlobalKind::Variable(Variable::new(TypeId::I8, None)),
        );
        let (align, unnamed_addr) = (global.align, global.unnamed_addr);
        let mut internal = Global::new(Linkage::Internal, kind);
        (internal.align, internal.unnamed_addr) = (align, unnamed_addr);
        self.module.replace(id, internal);
    }

    /// The body keeps the numbers that it is passed, if it may write, and returns a constant.
    fn give_body(&mut self, id: GlobalId) {
        let (cx, Function { ty, attrs, .. }) =
            (self.module.cx.clone(), self.module.function(id).clone());
        let signature = cx.signature(ty);
        let mut body = Body::new(&signature.params);
        let block = body.add_block();
        let mut result = None;
        for param in body.params() {
            let ty = body[param].ty;
            if attrs.has(&cx, param.into(), AttrKind::Returned) {
                result = Some(param.into());
            }
            if !cx[ty].is_ptr() && !attrs.has(&cx, AttrPosition::Function, AttrKind::Memory) {
                let log = self.add_variable("passed", cx.zero(ty));
                let log = self.module.address_of(log).into();
                Builder::at_end(&cx, &mut body, block).store(param.into(), log, Align::ONE);
            }
        }
        if result.is_none() && signature.ret != TypeId::VOID {
            result = Some(self.constant(signature.ret, 2).into());
        }
        body.append(block, Inst::ret(result));
        self.module.function_mut(id).body = Some(body);
    }

    fn plan_call(&mut self, function: GlobalId) {
        let (cx, first_new) = (self.module.cx.clone(), self.module.global_id_bound());
        let signature = cx.signature(self.module.function(function).ty);
        let args = signature.params.iter().map(|&ty| self.constant(ty, 2).into()).collect();
        let result = (signature.ret != TypeId::VOID)
            .then(|| self.add_variable("result", cx.zero(signature.ret)));
        self.calls.push(PlannedCall {
            function,
            args,
            result,
            own: self.mutable_variables(first_new),
        });
    }

    fn mutable_variables(&self, first_id: usize) -> Vec<GlobalId> {
        let is_mutable = |global: &Global| global.as_variable().is_some_and(|it| !it.is_constant);
        let globals = self.module.globals().filter(|(id, _)| id.as_u32() as usize >= first_id);
        globals.filter_map(|(id, global)| is_mutable(global).then_some(id)).collect()
    }

    fn add_variable(&mut self, name: &str, init: ConstId) -> GlobalId {
        let variable = Variable::new(self.module.cx[init].ty, Some(init));
        let mut global = Global::new(Linkage::Internal, GlobalKind::Variable(variable));
        global.align = Align::new(64);
        self.module.add(name, global)
    }

    /// A random value, through whose pointers `depth` objects can be reached in a row.
    fn constant(&mut self, ty: TypeId, depth: u32) -> ConstId {
        let cx = self.module.cx.clone();
        match cx[ty] {
            Type::Int(bits) => cx.const_int(self.integer(bits)),
            Type::Float(kind) => cx.constant(ty, ConstKind::Float(self.float(kind))),
            Type::Ptr(_) if ty == TypeId::PTR && depth > 0 && self.random.u8(..8) > 0 => {
                let words = if depth > 1 && self.random.u8(..3) == 0 {
                    let pointee = self.constant(ty, depth - 1);
                    cx.constant(
                        cx.array_type(ty, BUFFER_WORDS),
                        ConstKind::Aggregate([pointee; BUFFER_WORDS as usize].into()),
                    )
                } else {
                    self.constant(cx.array_type(TypeId::I32, 2 * BUFFER_WORDS), 0)
                };
                let buffer = self.add_variable("buffer", words);
                self.module.address_of(buffer)
            }
            ref other => match other.element_count() {
                Some(count @ 1..=64) => {
                    let parts = (0..count)
                        .filter_map(|index| Some(self.constant(other.element(index)?, depth)));
                    cx.constant(ty, ConstKind::Aggregate(parts.collect()))
                }
                _ => cx.zero(ty),
            },
        }
    }

    fn integer(&mut self, bits: u32) -> Int {
        match self.random.u8(..8) {
            0 => Int::signed_min(bits),
            1 => Int::signed_max(bits),
            2 | 3 => Int::from_u128(bits, self.random.u128(..)),
            _ => Int::from_i64(bits, self.random.i64(-2..10)),
        }
    }

    fn float(&mut self, kind: FloatKind) -> Int {
        let quarters = f64::from(self.random.i8(..)) / 4.0;
        let bits = match (kind, self.random.bool()) {
            (FloatKind::Float, true) => (quarters as f32).to_bits().into(),
            (FloatKind::Double, true) => quarters.to_bits().into(),
            // Without its leading bit, an x87 number is not a valid one.
            (FloatKind::X86Fp80, _) => self.random.u128(..) | 1 << 63,
            _ => self.random.u128(..),
        };
        Int::from_u128(kind.bits(), bits)
    }

    /// Each variable that the program shows, in order, with the index of the call before it.
    pub(super) fn showings(&self) -> impl Iterator<Item = (usize, GlobalId)> {
        let calls = self.calls.iter().enumerate();
        calls
            .flat_map(|(index, call)| self.shown_after(call).map(move |variable| (index, variable)))
    }

    fn shown_after<'a>(&'a self, call: &'a PlannedCall) -> impl Iterator<Item = GlobalId> {
        call.own.iter().chain(&self.shared).copied()
    }

    /// The module with a function that makes each call, and then shows what that may have changed.
    pub(super) fn program(&self) -> (Module, GlobalId) {
        let (mut module, cx) = (self.module.clone(), &self.module.cx);
        let mut body = Body::new(&[]);
        let block = body.add_block();
        let mut builder = Builder::at_end(cx, &mut body, block);
        for call in &self.calls {
            let result = builder.insert(self.call(call.function, &call.args));
            if let Some(variable) = call.result {
                builder.store(result.into(), module.address_of(variable).into(), Align::ONE);
            }
            for variable in self.shown_after(call) {
                let size = module.layout.store_size(module[variable].value_type());
                let args =
                    [module.address_of(variable).into(), cx.int(TypeId::I64, size as i64).into()];
                builder.insert(self.call(self.show, &args));
            }
        }
        builder.insert(Inst::ret(None));
        let main = Function {
            body: Some(body),
            ..Function::declaration(cx.fn_type(TypeId::VOID, &[], false))
        };
        let main =
            module.add("irvet.main", Global::new(Linkage::External, GlobalKind::Function(main)));
        (module, main)
    }

    /// A call with the callee's own convention and ABI attributes.
    fn call(&self, callee: GlobalId, args: &[Value]) -> Inst {
        let Function { ty, conv, ref attrs, .. } = *self.module.function(callee);
        let mut attrs: AttrList = attrs.clone();
        attrs.set(AttrPosition::Function, AttrSetId::EMPTY);
        let call = Call { conv, attrs, ..Call::new(ty, args.len()) };
        Inst::call(
            call,
            self.module.cx.signature(ty).ret,
            self.module.address_of(callee).into(),
            args,
        )
    }
}
