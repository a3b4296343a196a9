//! Programs that count references as Objective-C's ownership rules demand.
//!
//! The writer knows, for each pointer in scope, how many references it owns and whether it is still
//! borrowed. It retains a borrowed pointer before anything can release, uses one only while it is
//! safe, gives each reference up exactly once, and leaves every path through a branch or loop with
//! the same counts. Nothing in the module states who owns what: the oracle infers it.

mod control;
mod emit;
mod statement;
mod storage;

use irvet_ir::{
    AttrKind, AttrPosition, BlockId, Body, Function, Global, GlobalId, GlobalKind, Linkage, MdId,
    MdNode, MdValue, Module, TypeId, Value,
};

use crate::dice::Dice;
use crate::{Config, Feature, Features};

/// Few pointers at a time interact more than many.
const MAX_POINTERS: usize = 5;

#[derive(Clone, Copy)]
struct Pointer {
    value: Value,
    /// Another value that is always the same: a cast of it, or an equivalent phi.
    twin: Option<Value>,
    owned: u8,
    loan: Loan,
    is_nonnull: bool,
    /// Whether a call has been given it. Until then, an autorelease may become a release.
    has_escaped: bool,
}

/// What keeps a pointer valid apart from its own references.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Loan {
    None,
    UntilReleasePoint,
    /// Until fewer pools than this are open, counted down from the most that there can be.
    Pool(std::cmp::Reverse<usize>),
    Forever,
}

impl Pointer {
    fn new(value: Value, owned: u8, loan: Loan) -> Self {
        Self { value, twin: None, owned, loan, is_nonnull: false, has_escaped: false }
    }

    fn is_usable(&self) -> bool {
        self.owned > 0 || self.loan != Loan::None
    }
}

/// How a defined function passes ownership.
#[derive(Clone)]
struct Interface {
    id: GlobalId,
    params: Vec<Parameter>,
    result: Option<Passing>,
    may_unwind: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Parameter {
    Object {
        passing: Passing,
        is_nonnull: bool,
    },
    Flag,
    /// The address of an unretained slot.
    Out,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Passing {
    Borrowed,
    Owned,
}

/// What is in scope on the path being written.
#[derive(Clone, Default)]
struct Scope {
    pointers: Vec<Pointer>,
    weak_slots: Vec<Value>,
    pools: Vec<Value>,
}

struct Writer {
    module: Module,
    dice: Dice,
    features: Features,
    /// The declarations and globals so far, by name.
    symbols: Vec<(&'static str, GlobalId)>,
    empty_node: MdId,
    finished: Vec<Interface>,

    interface: Interface,
    body: Body,
    block: BlockId,
    scope: Scope,
    /// How many instructions the function is to have.
    size: usize,
    nesting: usize,
    /// The pointers below this index belong to the code around a loop, and keep a reference.
    loop_floor: usize,
    precise_percent: u8,
}

pub(crate) fn write(mut module: Module, dice: Dice, config: &Config) -> Module {
    let mut body = Body::new(&[]);
    let interface = Interface {
        id: GlobalId::from_u32(0),
        params: Vec::new(),
        result: None,
        may_unwind: false,
    };
    let mut writer = Writer {
        empty_node: module.add_node(MdNode::tuple([])),
        block: body.add_block(),
        features: config.features,
        symbols: Vec::new(),
        finished: Vec::new(),
        scope: Scope::default(),
        size: 0,
        nesting: 0,
        loop_floor: 0,
        precise_percent: 0,
        module,
        dice,
        interface,
        body,
    };
    writer.describe_target();
    let callees = if writer.has(Feature::Calls) { writer.dice.between(1, 2) } else { 0 };
    let size = writer.dice.between(config.size as usize / 8, config.size as usize);
    (0..callees).for_each(|_| writer.function(size / 4, true));
    writer.function(size, false);
    writer.module
}

impl Writer {
    fn has(&self, feature: Feature) -> bool {
        self.features.contains(feature)
    }

    /// Whether the module has `feature`, and the dice say to use it now.
    fn sometimes(&mut self, feature: Feature, percent: u8) -> bool {
        self.has(feature) && self.dice.chance(percent)
    }

    fn describe_target(&mut self) {
        if self.sometimes(Feature::ArcTargets, 60) {
            let cx = self.module.cx.clone();
            let flag = self.module.add_node(MdNode::tuple([
                MdValue::Const(cx.int(TypeId::I32, 1)),
                MdValue::String(cx.symbol("clang.arc.retainAutoreleasedReturnValueMarker")),
                MdValue::String(cx.symbol("mov fp, fp")),
            ]));
            self.module.metadata_mut().named.push((cx.symbol("llvm.module.flags"), vec![flag]));
        }
        if self.sometimes(Feature::ArcTargets, 50) {
            self.module.triple = Some(self.module.cx.symbol("arm64-apple-macosx14.0.0"));
        }
    }

    fn function(&mut self, size: usize, is_callee: bool) {
        let cx = self.module.cx.clone();
        let mut params = Vec::new();
        for _ in 0..self.dice.between(1, 2) {
            let passing = if self.dice.chance(15) { Passing::Owned } else { Passing::Borrowed };
            let is_nonnull = !is_callee && self.sometimes(Feature::ArcFields, 70);
            params.push(Parameter::Object { passing, is_nonnull });
        }
        params.push(Parameter::Flag);
        params.extend((!is_callee && self.has(Feature::OutParameters)).then_some(Parameter::Out));
        let result = self.dice.weighted(&[
            (5, None),
            (4, Some(Passing::Borrowed)),
            (1, Some(Passing::Owned)),
        ]);
        let ty =
            |param: &Parameter| if *param == Parameter::Flag { TypeId::I1 } else { TypeId::PTR };
        let types: Vec<_> = params.iter().map(ty).collect();
        let ret = if result.is_some() { TypeId::PTR } else { TypeId::VOID };
        let mut function = Function::declaration(cx.fn_type(ret, &types, false));

        self.interface = Interface {
            id: self.module.reserve(),
            params: params.clone(),
            result,
            may_unwind: false,
        };
        self.body = Body::new(&types);
        (self.block, self.scope, self.size) = (self.body.add_block(), Scope::default(), size);
        self.precise_percent =
            if self.has(Feature::ArcPrecise) { self.dice.pick(&[25, 50, 90]) } else { 0 };
        for (param, kind) in self.body.params().zip(params) {
            let Parameter::Object { passing, is_nonnull } = kind else { continue };
            let owned = u8::from(passing == Passing::Owned);
            let index = self.add(Pointer {
                is_nonnull,
                ..Pointer::new(param.into(), owned, Loan::UntilReleasePoint)
            });
            if is_nonnull {
                function.attrs.add(&cx, AttrPosition::from(param), AttrKind::NonNull);
            }
            if owned == 0 && self.dice.chance(80) {
                self.retain(index);
            }
        }
        self.statements(usize::MAX);
        self.leave();

        if self.body.insts().any(|(_, inst)| inst.op == irvet_ir::Op::LandingPad) {
            let personality = self.personality();
            function.personality = Some(self.module.address_of(personality));
        }
        function.body = Some(std::mem::take(&mut self.body));
        let linkage =
            if is_callee && self.dice.chance(70) { Linkage::Internal } else { Linkage::External };
        let name = cx.symbol(format!("f{}", self.finished.len()));
        self.module.define(
            self.interface.id,
            Some(name),
            Global::new(linkage, GlobalKind::Function(function)),
        );
        self.finished.push(self.interface.clone());
    }

    fn add(&mut self, pointer: Pointer) -> usize {
        self.scope.pointers.push(pointer);
        self.scope.pointers.len() - 1
    }

    /// A pointer that satisfies `wanted`, more often a recent one.
    fn pick(&mut self, wanted: impl Fn(usize, &Pointer) -> bool) -> Option<usize> {
        let pointers = self.scope.pointers.iter().enumerate().rev();
        let fitting: Vec<_> =
            pointers.filter(|&(index, it)| wanted(index, it)).map(|(index, _)| index).collect();
        let count = if self.dice.chance(30) { fitting.len().min(1) } else { fitting.len() };
        self.dice.try_pick(&fitting[..count])
    }

    fn usable(&mut self) -> Option<usize> {
        self.pick(|_, pointer| pointer.is_usable())
    }

    /// A pointer with a reference that may be given up here.
    fn spendable(&mut self) -> Option<usize> {
        let floor = self.loop_floor;
        self.pick(|index, pointer| pointer.owned > u8::from(index < floor))
    }

    /// One of the values that stand for a pointer.
    fn operand(&mut self, index: usize) -> Value {
        let Pointer { value, twin, .. } = self.scope.pointers[index];
        twin.filter(|_| self.dice.chance(50)).unwrap_or(value)
    }

    fn pass_release_point(&mut self) {
        for pointer in &mut self.scope.pointers {
            if pointer.loan == Loan::UntilReleasePoint {
                pointer.loan = Loan::None;
            }
        }
    }

    /// The loan of what is autoreleased here.
    fn pool_loan(&self) -> Loan {
        Loan::Pool(std::cmp::Reverse(self.scope.pools.len()))
    }
}
