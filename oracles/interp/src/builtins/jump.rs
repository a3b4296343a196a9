//! `setjmp` and `longjmp`.
//!
//! A `jmp_buf` names a call in progress and a step of it. A jump ends each call above that one,
//! neither by returning nor by unwinding. Registers keep their latest values.

use super::table::{Ignored, Pointer};
use super::{Abrupt, Builtin};
use crate::exec::call::Exit;
use crate::lower::Site;
use crate::{Cell, Cells, FaultKind, Machine, Stop};

pub(super) const FUNCTIONS: &[Builtin] = functions! { machine;
    "setjmp _setjmp sigsetjmp __sigsetjmp" (buffer: Pointer, _saves_mask: Ignored) -> i64 => {
        let (_, caller) = machine.innermost().ok_or(FaultKind::BadCallee)?;
        let fields = [caller.serial, caller.pc.into(), machine.memory.stack.len() as u64];
        for (index, field) in (0..).zip(fields) {
            machine.store_integer(buffer.offset(8 * index), 8, field as i64)?;
        }
        0
    };
    "longjmp _longjmp siglongjmp __longjmp_chk" (buffer: Pointer, value: i64) -> () => {
        let [serial, pc, height] = [0, 8, 16].map(|offset| machine.load_integer(buffer.offset(offset), 8));
        let serial = serial? as u64;
        let depth = machine.frames.binary_search_by_key(&serial, |frame| frame.serial);
        let depth = depth.map_err(|_| FaultKind::BadJump)?;
        machine.system.jump = Some(Landing { depth, pc: pc? as u32, stack_height: height? as usize });
        machine.result = Cells::from_slice(&[Cell::int(if value == 0 { 1 } else { value as u32 }.into())]);
        Err(Abrupt::Leave(Exit::Jump))?
    };
};

#[derive(Clone, Copy)]
pub(crate) struct Landing {
    /// The place among the frames of the call that called `setjmp`.
    depth: usize,
    pc: u32,
    stack_height: usize,
}

impl<'p> Machine<'p> {
    /// If the jump in progress is bound for the top frame, ends it there and gives the call of
    /// `setjmp`, which is to return again.
    #[cold]
    pub(crate) fn land(&mut self) -> Result<Option<&'p Site>, Stop> {
        let Some(landing) =
            self.system.jump.take_if(|landing| landing.depth + 1 == self.frames.len())
        else {
            return Ok(None);
        };
        // The program can overwrite its `jmp_buf`.
        let site = self
            .running()
            .0
            .site_at(landing.pc)
            .filter(|site| site.contract.result.cells.len() == 1);
        let site = site.ok_or(FaultKind::BadJump)?;
        self.release_stack(landing.stack_height.max(self.frame().stack_at as usize));
        self.frame_mut().pc = landing.pc;
        Ok(Some(site))
    }
}
