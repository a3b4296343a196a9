//! A module made ready to run: where its globals lie, and its functions' code once it is needed.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use cranelift_entity::{EntityRef, SecondaryMap};
use irvet_ir::{
    Align, BlockId, Global, GlobalId, GlobalKind, InstId, Intrinsic, Module, Symbol, TypeId,
};
use rustc_hash::FxHashMap;

use crate::builtins::{self, Builtin};
use crate::lower::{self, Barrier, Code, Contract};
use crate::{LaneType, Shape, Stop};

/// The part that a module plays, which decides every choice and every doubt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The input of a transformation. The run stands for all that LangRef allows: values carry
    /// which of their bits were the implementation's choice, and a doubtful act is a fault.
    Source,
    /// The output of a transformation. The run is one behaviour that LangRef allows, and only
    /// what is certainly undefined is a fault.
    Target,
    /// A whole program. Like a target, but nothing is recorded for a comparison.
    Standalone,
}

impl Role {
    #[inline]
    pub(crate) fn is_source(self) -> bool {
        self == Self::Source
    }
}

/// Where each kind of object lies. All regions begin within 31 bits.
pub mod region {
    /// Blocks whose address is taken.
    pub const LABELS: u64 = 0x0800_0000;
    /// Globals that other modules can name.
    pub const VISIBLE: u64 = 0x1000_0000;
    /// Left to the driver, for the objects of the outside world.
    pub const OUTSIDE: u64 = 0x2000_0000;
    pub const LOCAL: u64 = 0x3000_0000;
    pub const STACK: u64 = 0x4000_0000;
    pub const HEAP: u64 = 0x5000_0000;
    /// The free bytes below each visible global, where the driver may put an object.
    pub const GAP: u64 = 256;

    /// The first address after `free` that has the alignment `align` and no better one, so that
    /// luck never hides a misaligned access.
    pub fn barely_aligned(free: u64, align: u64) -> u64 {
        free.saturating_add(align).next_multiple_of(2 * align) + align
    }
}

/// Whether other modules can name the global.
pub(crate) fn is_visible(global: &Global) -> bool {
    global.name().is_some() && !global.linkage.is_local()
}

/// The globals that other modules can name, without LLVM's own.
pub fn visible_globals(module: &Module) -> impl Iterator<Item = (Symbol, GlobalId, &Global)> {
    let visible = module
        .globals()
        .filter(|(id, global)| is_visible(global) && !module.name(*id).starts_with(b"llvm."));
    visible.filter_map(|(id, global)| Some((global.name()?, id, global)))
}

/// The addresses of visible globals, which a source and its target must share.
#[derive(Debug, Default)]
pub struct Placement(FxHashMap<Symbol, u64>);

impl Placement {
    pub fn new(source: &Module, target: &Module) -> Self {
        let mut free = region::VISIBLE;
        let place = |(name, id, _): (Symbol, GlobalId, &Global)| {
            let (size, mut align) = extent(source, id);
            // A module may raise the alignment of what it defines.
            let twin = target.find(&source.cx[name]);
            if let Some(twin) = twin.filter(|&twin| !target[twin].is_declaration()) {
                align = align.max(extent(target, twin).1);
            }
            let address = region::barely_aligned(free + region::GAP, align);
            free = address + size.min(region::VISIBLE);
            (name, address)
        };
        Self(visible_globals(source).filter(|entry| has_object(entry.2)).map(place).collect())
    }
}

fn has_object(global: &Global) -> bool {
    matches!(global.kind, GlobalKind::Function(_) | GlobalKind::Variable(_))
}

/// The size and alignment of a global's object.
pub(crate) fn extent(module: &Module, id: GlobalId) -> (u64, u64) {
    /// What an unsized or zero-length declaration, as C has them, is taken to hold.
    const OPEN_ENDED: u64 = 64;
    let (global, layout) = (&module[id], &module.layout);
    let Some(variable) = global.as_variable() else {
        return (0, global.align.map_or(16, |align| align.bytes().max(16)));
    };
    let size = layout.alloc_size(variable.ty);
    // LLVM gives its own definitions the preferred alignment, and large ones at least 16.
    let implied = || match variable.init {
        Some(_) if global.linkage.is_exact() => {
            layout.preferred_align(variable.ty).bytes().max(if size > 16 { 16 } else { 1 })
        }
        _ => layout.abi_align(variable.ty).bytes(),
    };
    let size = match variable.init {
        None if size == 0 => OPEN_ENDED,
        None => builtins::variable_size(module.name(id)).unwrap_or(0).max(size),
        Some(_) => size,
    };
    (size, global.align.map_or_else(implied, Align::bytes))
}

/// What a call of a function does, apart from running its body.
pub(crate) struct Callee {
    pub(crate) contract: Contract,
    pub(crate) kind: CalleeKind,
}

#[derive(Clone, Copy)]
pub(crate) enum CalleeKind {
    Defined,
    Intrinsic(Intrinsic),
    Builtin(&'static Builtin),
    Barrier(Barrier),
    External,
}

#[derive(Default)]
struct Lowered {
    callee: OnceCell<Result<Callee, Stop>>,
    code: OnceCell<Code>,
}

pub struct Program<'m> {
    pub module: &'m Module,
    pub(crate) role: Role,
    /// Whether integer comparisons report their operands, as hints for the choice of inputs.
    pub(crate) logs_comparisons: bool,
    pub(crate) addresses: SecondaryMap<GlobalId, u64>,
    pub(crate) pointer_bits: u32,
    functions: Vec<Lowered>,
    shapes: RefCell<FxHashMap<TypeId, Rc<Shape>>>,
}

impl<'m> Program<'m> {
    /// The module must have passed the verifier.
    pub fn new(module: &'m Module, role: Role, placement: &Placement) -> Self {
        let mut addresses = SecondaryMap::with_capacity(module.global_id_bound());
        for (name, id, _) in visible_globals(module) {
            addresses[id] = placement.0.get(&name).copied().unwrap_or(0);
        }
        let mut free = region::LOCAL;
        for (id, global) in module.globals() {
            if addresses[id] == 0 && has_object(global) {
                let (size, align) = extent(module, id);
                addresses[id] = region::barely_aligned(free, align);
                free = addresses[id] + size.min(region::LOCAL);
            }
        }
        Self {
            module,
            role,
            logs_comparisons: false,
            addresses,
            pointer_bits: module.layout.pointer_bits(Default::default()),
            functions: (0..module.global_id_bound()).map(|_| Lowered::default()).collect(),
            shapes: RefCell::default(),
        }
    }

    /// Makes machines collect [`Machine::comparisons`](crate::Machine::comparisons), at some cost.
    #[must_use]
    pub fn logging_comparisons(self) -> Self {
        Self { logs_comparisons: true, ..self }
    }

    pub fn shape(&self, ty: TypeId) -> Result<Rc<Shape>, Stop> {
        if let Some(shape) = self.shapes.borrow().get(&ty) {
            return Ok(shape.clone());
        }
        let shape = Rc::new(Shape::new(self.module, ty)?);
        self.shapes.borrow_mut().insert(ty, shape.clone());
        Ok(shape)
    }

    #[inline]
    pub fn cell_count(&self, ty: TypeId) -> Result<usize, Stop> {
        match ty {
            TypeId::VOID => Ok(0),
            TypeId::I1 | TypeId::I8 | TypeId::I16 | TypeId::I32 | TypeId::I64 => Ok(1),
            TypeId::PTR if matches!(self.pointer_bits, 32 | 64) => Ok(1),
            _ => Ok(self.shape(ty)?.cells),
        }
    }

    /// The type of each lane of a scalar or vector.
    #[inline]
    pub(crate) fn lane_type(&self, ty: TypeId) -> Result<LaneType, Stop> {
        let lane = LaneType::of(self.module, self.module.cx.scalar_type(ty));
        lane.ok_or_else(|| Stop::unsupported(format!("type {}", self.module.cx.show_type(ty))))
    }

    #[inline]
    pub(crate) fn callee(&self, id: GlobalId) -> Result<&Callee, Stop> {
        let lower = || {
            let named = || crate::runtime_function(self.module, id);
            let kind = match self.module[id].intrinsic().or_else(named) {
                _ if !self.module[id].is_declaration() => CalleeKind::Defined,
                Some(intrinsic) => CalleeKind::Intrinsic(intrinsic),
                None => builtins::find(self, id).map_or(CalleeKind::External, CalleeKind::Builtin),
            };
            Ok(Callee { contract: Contract::of_function(self, id)?, kind })
        };
        self.functions[id.index()].callee.get_or_init(lower).as_ref().map_err(Stop::clone)
    }

    #[inline]
    pub(crate) fn code(&self, id: GlobalId) -> &Code {
        self.functions[id.index()].code.get_or_init(|| lower::function(self, id))
    }

    /// Whether a run that was [kept](crate::Machine::keep_coverage) called the function.
    pub fn has_entered(&self, function: GlobalId) -> bool {
        matches!(self.functions[function.index()].callee.get(), Some(Ok(c)) if c.contract.reached.get())
    }

    /// Whether a run that was [kept](crate::Machine::keep_coverage) got to the instruction's block.
    pub fn has_reached(&self, function: GlobalId, inst: InstId) -> bool {
        let body = self.module.body(function);
        let is_reached = |block: BlockId| match self.functions[function.index()].code.get() {
            Some(_) if block == body.entry() => self.has_entered(function),
            Some(code) => code.edges.iter().any(|edge| edge.block == block && edge.taken.get()),
            None => false,
        };
        body.block_of(inst).is_some_and(is_reached)
    }
}
