//! Allocators: those of C, and any that `allockind` describes. An allocation always succeeds.

use irvet_ir::attr::{AllocKind, MemoryLocation, ModRef};
use irvet_ir::{AttrArg, AttrKind, AttrPosition, Function, Module};

use super::Builtin;
use crate::checks::access::{Place, Request};
use crate::{Cell, Limit, Machine, NewObject, ObjectKind, Stop, region};

/// What `malloc` guarantees on the common 64-bit targets, and LLVM assumes nowhere more of.
const MALLOC_ALIGN: u64 = 16;
const NULL: Cell = Cell::int(0);

pub(super) const FUNCTIONS: &[Builtin] = &[
    Builtin {
        name: "malloc",
        signature: "p:i",
        run: |machine, args| machine.allocate(&[args[0]], None, false),
    },
    Builtin {
        name: "calloc",
        signature: "p:ii",
        run: |machine, args| machine.allocate(args, None, true),
    },
    Builtin {
        name: "aligned_alloc",
        signature: "p:ii",
        run: |machine, args| machine.allocate(&[args[1]], Some(args[0]), false),
    },
    Builtin {
        name: "realloc",
        signature: "p:pi",
        run: |machine, args| machine.reallocate(args[0], &[args[1]], None, false),
    },
    Builtin { name: "free", signature: "v:p", run: |machine, args| machine.deallocate(args[0]) },
];

const DESCRIBED: Builtin = Builtin {
    name: "allockind",
    signature: "",
    run: |machine, args| machine.act_as_described(args),
};

/// The built-in allocator, if the attributes of `function` say enough about what it does.
pub(super) fn described(module: &Module, function: &Function) -> Option<&'static Builtin> {
    let cx = &module.cx;
    let (attrs, signature) =
        (&cx[function.attrs.get(AttrPosition::Function)], cx.signature(function.ty));
    let kind = attrs.alloc_kind();
    let has_pointer = parameter_with(module, function, AttrKind::AllocPtr).is_some();
    let has_size = attrs.has(AttrKind::AllocSize) && cx[signature.ret].is_ptr();
    let is_complete = match () {
        () if kind.contains(AllocKind::FREE) => {
            has_pointer && signature.ret == irvet_ir::TypeId::VOID
        }
        () if kind.contains(AllocKind::REALLOC) => has_pointer && has_size,
        () => kind.contains(AllocKind::ALLOC) && has_size,
    };
    let is_word = |&ty| crate::LaneType::of(module, ty).is_some_and(|lane| lane.cells() == 1);
    (is_complete && signature.params.iter().all(is_word)).then_some(&DESCRIBED)
}

fn parameter_with(module: &Module, function: &Function, kind: AttrKind) -> Option<usize> {
    function.attrs.iter().find_map(|(position, set)| match position {
        AttrPosition::Param(index) if module.cx[set].has(kind) => Some(index as usize),
        _ => None,
    })
}

impl Machine<'_> {
    fn act_as_described(&mut self, args: &[Cell]) -> Result<Cell, Stop> {
        let module = self.module;
        let function =
            module.function(self.frame().contract.expect("the callee is declared").function);
        let attrs = &module.cx[function.attrs.get(AttrPosition::Function)];
        let argument = |kind| parameter_with(module, function, kind).map(|index| args[index]);
        let factors: Vec<Cell> = match attrs.arg(AttrKind::AllocSize) {
            Some(&AttrArg::IntPair(size, count)) => {
                [Some(size), count].iter().flatten().map(|&index| args[index as usize]).collect()
            }
            _ => Vec::new(),
        };
        let stated = module.cx[function.attrs.get(AttrPosition::Return)]
            .align()
            .map(|align| Cell::int(align.bytes()));
        let (kind, align) = (attrs.alloc_kind(), argument(AttrKind::AllocAlign).or(stated));
        // Without `uninitialized` the contents are unknown, but not undef.
        let is_zeroed = !kind.contains(AllocKind::UNINITIALIZED);
        // Only C's allocators are known to give any alignment.
        let align = align.or(Some(Cell::int(1)));
        match argument(AttrKind::AllocPtr) {
            Some(block) if kind.contains(AllocKind::FREE) => self.deallocate(block),
            Some(block) if kind.contains(AllocKind::REALLOC) => {
                self.reallocate(block, &factors, align, is_zeroed)
            }
            _ => self.allocate(&factors, align, is_zeroed),
        }
    }

    /// An allocator's own state is inaccessible memory. A target may use it unobserved.
    fn use_allocator(&self) -> Result<(), Stop> {
        if self.role.is_source() {
            self.touch(MemoryLocation::Inaccessible, ModRef::WRITE)
        } else {
            Ok(())
        }
    }

    /// A new block whose size is the product of `factors`.
    pub(crate) fn allocate(
        &mut self,
        factors: &[Cell],
        align: Option<Cell>,
        is_zeroed: bool,
    ) -> Result<Cell, Stop> {
        self.use_allocator()?;
        let mut size = 1u64;
        for &factor in factors {
            size = size.saturating_mul(self.require_number(factor)?);
        }
        let align = align.map_or(Ok(MALLOC_ALIGN), |align| self.require_number(align))?;
        if !align.is_power_of_two() {
            return Ok(NULL);
        }
        let base = region::barely_aligned(self.heap_top, align.min(1 << 32));
        self.heap_top = base.saturating_add(size);
        if align > 1 << 32 || self.heap_top >> (self.program.pointer_bits - 1) != 0 {
            return Err(Stop::Limit(Limit::Memory));
        }
        let id = self.new_local(&NewObject::new(ObjectKind::Heap, size, align), base)?;
        if is_zeroed {
            self.memory.objects[id].bytes.fill(0..size as usize, Cell::int(0));
        }
        Ok(self.memory.start_of(id))
    }

    fn reallocate(
        &mut self,
        block: Cell,
        factors: &[Cell],
        align: Option<Cell>,
        is_zeroed: bool,
    ) -> Result<Cell, Stop> {
        let new = self.allocate(factors, align, is_zeroed)?;
        if new == NULL || block.is_known() && block.bits == 0 {
            return Ok(new);
        }
        let (old, id) = (self.judge_free(block)?, self.memory.object_of(new.origin));
        let len = self.memory.objects[old].size.min(self.memory.objects[id].size);
        let contents = self.authorize(block, Request::new(ModRef::READ, len))?;
        self.copy_place(&Place::new(id, 0..len), &contents)?;
        self.free(block).map(|()| new)
    }

    fn deallocate(&mut self, block: Cell) -> Result<Cell, Stop> {
        self.use_allocator()?;
        if !block.is_known() || block.bits != 0 {
            self.free(block)?;
        }
        Ok(NULL)
    }
}
