//! Allocators: those of C, and any that `allockind` describes. An allocation always succeeds,
//! unless a whole program asks for a quarter of the address space.

use irvet_ir::attr::{AllocKind, MemoryLocation, ModRef};
use irvet_ir::{AttrArg, AttrKind, AttrPosition, Function, Module};

use super::Builtin;
use super::statics::Errno;
use super::table::{Kind, NULL, Pointer};
use crate::checks::access::{Place, Request};
use crate::{Cell, Cells, Limit, Machine, NewObject, ObjectKind, Role, Stop, region};

/// What `malloc` guarantees on the common 64-bit targets, and LLVM assumes nowhere more of.
const MALLOC_ALIGN: u64 = 16;

pub(super) const FUNCTIONS: &[Builtin] = functions! { machine;
    "malloc" (size: u64) -> Pointer => machine.allocate(size, None, false)?;
    "calloc" (count: u64, size: u64) -> Pointer => machine.allocate(count.saturating_mul(size), None, true)?;
    "aligned_alloc" (align: u64, size: u64) -> Pointer => machine.allocate(size, Some(align), false)?;
    "realloc" (block: Pointer, size: u64) -> Pointer => machine.reallocate(block, size, None, false)?;
    "free" (block: Pointer) -> () => machine.deallocate(block)?;
};

pub(super) const EXTENSIONS: &[Builtin] = functions! { machine;
    "memalign" (align: u64, size: u64) -> Pointer => machine.allocate(size, Some(align), false)?;
    "posix_memalign" (to: Pointer, align: u64, size: u64) -> u64 => match machine.allocate(size, Some(align), false)? {
        NULL => Errno::InvalidArgument as u64,
        block => machine.store_pointer(to, block).map(|()| 0)?,
    };
    "reallocarray" (block: Pointer, count: u64, size: u64) -> Pointer =>
        machine.reallocate(block, count.saturating_mul(size), None, false)?;
    "malloc_usable_size" (block: Pointer) -> u64 => machine.object(machine.object_of(block)).size;
};

const DESCRIBED: Builtin = Builtin {
    names: "",
    result: Kind::Any,
    params: &[],
    run: |machine, _| {
        machine.result = machine.act_as_described()?.into_iter().collect();
        Ok(())
    },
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
    fn act_as_described(&mut self) -> Result<Option<Pointer>, Stop> {
        let (module, args) =
            (self.module, Cells::from_slice(&self.args[self.frame().args_at as usize..]));
        let function =
            module.function(self.frame().contract.expect("the callee is declared").function);
        let attrs = &module.cx[function.attrs.get(AttrPosition::Function)];
        let argument = |kind| parameter_with(module, function, kind).map(|index| args[index]);
        let mut size = 1u64;
        if let Some(&AttrArg::IntPair(first, second)) = attrs.arg(AttrKind::AllocSize) {
            for index in [Some(first), second].into_iter().flatten() {
                size = size.saturating_mul(self.require_number(args[index as usize])?);
            }
        }
        let stated = module.cx[function.attrs.get(AttrPosition::Return)]
            .align()
            .map(|align| Cell::int(align.bytes()));
        let (kind, align) = (attrs.alloc_kind(), argument(AttrKind::AllocAlign).or(stated));
        // Without `uninitialized` the contents are unknown, but not undef.
        let is_zeroed = !kind.contains(AllocKind::UNINITIALIZED);
        // Only C's allocators are known to give any alignment.
        let align = Some(align.map_or(Ok(1), |align| self.require_number(align))?);
        match argument(AttrKind::AllocPtr) {
            Some(block) if kind.contains(AllocKind::FREE) => self.deallocate(block).map(|()| None),
            Some(block) if kind.contains(AllocKind::REALLOC) => {
                self.reallocate(block, size, align, is_zeroed).map(Some)
            }
            _ => self.allocate(size, align, is_zeroed).map(Some),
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

    pub(crate) fn allocate(
        &mut self,
        size: u64,
        align: Option<u64>,
        is_zeroed: bool,
    ) -> Result<Pointer, Stop> {
        self.use_allocator()?;
        let align = align.unwrap_or(MALLOC_ALIGN);
        if self.role == Role::Standalone && size >> (self.program.pointer_bits - 2) != 0 {
            return self.fail(Errno::OutOfMemory, NULL);
        }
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

    pub(super) fn reallocate(
        &mut self,
        block: Pointer,
        size: u64,
        align: Option<u64>,
        is_zeroed: bool,
    ) -> Result<Pointer, Stop> {
        let new = self.allocate(size, align, is_zeroed)?;
        if new == NULL || block.is_known() && block.bits == 0 {
            return Ok(new);
        }
        let (old, id) = (self.judge_free(block)?, self.memory.object_of(new.origin));
        let len = self.memory.objects[old].size.min(self.memory.objects[id].size);
        let contents = self.authorize(block, Request::new(ModRef::READ, len))?;
        self.copy_place(&Place::new(id, 0..len), &contents)?;
        self.free(block).map(|()| new)
    }

    pub(super) fn deallocate(&mut self, block: Pointer) -> Result<(), Stop> {
        self.use_allocator()?;
        if !block.is_known() || block.bits != 0 {
            self.free(block)?;
        } else if self.role.is_source() && self.object_of(block) != crate::ObjectId::NONE {
            // LangRef, `allocptr`: the pointer is always invalidated, even if it is a valid null.
            return Err(Stop::Undecided);
        }
        Ok(())
    }
}
