//! Instructions that move elements into, out of and among vectors and aggregates.

use std::ops::Range;

use irvet_ir::{Op, Type, TypeId};

use super::Typed;
use crate::{Cell, Cells, Machine, Program, Stop};

impl Machine<'_> {
    pub(crate) fn rearrange(
        &mut self,
        op: &Op,
        ty: TypeId,
        operands: &[Typed],
    ) -> Result<Cells, Stop> {
        let poison = |taint, count| Cells::from_elem(Cell::poison(taint), count);
        Ok(match (op, operands) {
            (Op::ExtractValue(path), [whole]) => {
                Cells::from_slice(&whole.cells[self.program.member(whole.ty, path)?])
            }
            (Op::InsertValue(path), [whole, part]) => {
                let mut cells = whole.cells.clone();
                cells[self.program.member(whole.ty, path)?].copy_from_slice(&part.cells);
                cells
            }
            (Op::ExtractElement, [vector, index]) => {
                let each = self.program.cell_count(ty)?;
                match self.lane_index(index, vector.cells.len() / each)? {
                    Ok(index) => Cells::from_slice(&vector.cells[index * each..][..each]),
                    Err(taint) => poison(taint, each),
                }
            }
            (Op::InsertElement, [vector, element, index]) => {
                let (mut cells, each) = (vector.cells.clone(), element.cells.len());
                match self.lane_index(index, cells.len() / each)? {
                    Ok(index) => cells[index * each..][..each].copy_from_slice(&element.cells),
                    Err(taint) => cells = poison(taint, cells.len()),
                }
                cells
            }
            (Op::ShuffleVector, [left, right, mask]) => {
                let each = self.program.lane_type(ty)?.cells();
                let both = [&left.cells[..], &right.cells[..]].concat();
                let mut cells = Cells::new();
                for index in &mask.cells {
                    match both.chunks(each).nth(index.bits as usize).filter(|_| index.is_known()) {
                        Some(lane) => cells.extend_from_slice(lane),
                        None => cells.extend(std::iter::repeat_n(Cell::POISON, each)),
                    }
                }
                cells
            }
            _ => return Err(Stop::unsupported(format!("instruction {}", op.mnemonic()))),
        })
    }
}

impl Program<'_> {
    /// The cells of the member of an aggregate that `path` leads to.
    pub(crate) fn member(&self, mut ty: TypeId, path: &[u32]) -> Result<Range<usize>, Stop> {
        let mut start = 0;
        for &index in path {
            let outer = &self.module.cx[ty];
            ty = outer.element(index.into()).expect("the verifier checks the path");
            start += match outer {
                Type::Struct(record) => {
                    let earlier = record.fields()[..index as usize].iter();
                    earlier.map(|&field| self.cell_count(field)).sum::<Result<usize, _>>()?
                }
                _ => index as usize * self.cell_count(ty)?,
            };
        }
        Ok(start..start + self.cell_count(ty)?)
    }
}
