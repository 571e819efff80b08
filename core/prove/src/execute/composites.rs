//! Instructions that only move scalars about.

use spvlab_ir::{Inst, InstWords, Op, UNDEFINED_LANE};

use super::layout::{Form, Units};
use super::{Executor, Result, Scalars};
use crate::terms::{Sort, Value};

impl Executor<'_> {
    /// `None` if the instruction is of another kind, or its composite is opaque.
    pub(super) fn rearrange(&mut self, source: InstWords) -> Result<Option<Scalars>> {
        let (module, [first, second, third]) = (self.module, source.operands());
        let is_opaque =
            |ty: Inst| self.layouts.get(ty).is_ok_and(|it| matches!(it.form, Form::Single(_)));
        let makes_opaque = is_opaque(source.ty);
        Ok(Some(match source.op {
            Op::Undef => self.fill(source.ty, |it, _, sort| it.terms.unset(sort))?,
            Op::CopyObject | Op::CopyLogical | Op::ExpectKHR => self.value(first)?,
            Op::Bitcast if module.is_pointer(first) && module.is_pointer(source.inst) => {
                self.value(first)?
            }
            Op::Select => self.select(first, second, third)?,
            Op::CompositeExtract => {
                let Some((start, count)) = self.locate(module.ty(first), source.skip(1).words)?
                else {
                    return Ok(None);
                };
                self.part_of(first, start..start + count)?
            }
            Op::VectorExtractDynamic if !is_opaque(module.ty(first)) => {
                let (lanes, index) = (self.value(first)?, self.integer(second)?);
                let is_alike =
                    |it: &Value| self.terms.sort(it.bits) == self.terms.sort(lanes[0].bits);
                if lanes.is_empty() || !lanes.iter().all(is_alike) {
                    return Err(self.ill_typed());
                }
                let lane = self.terms.pick_value(index.bits, &lanes);
                self.undefined_outside(index, lanes.len(), [lane][..].into())
            }
            _ if makes_opaque => return Ok(None),
            Op::CompositeConstruct | Op::ConstantComposite | Op::SpecConstantComposite => {
                let mut scalars = Scalars::new();
                for part in source.ids() {
                    scalars.extend(self.value(part)?);
                }
                scalars
            }
            Op::CompositeConstructReplicateEXT
            | Op::ConstantCompositeReplicateEXT
            | Op::SpecConstantCompositeReplicateEXT => {
                let count = self.layouts.scalar_count(source.ty)?;
                self.value(first)?.iter().copied().cycle().take(count as usize).collect()
            }
            Op::CompositeInsert => {
                let Some((start, count)) = self.locate(source.ty, source.skip(2).words)? else {
                    return Ok(None);
                };
                let (object, mut scalars) = (self.value(first)?, self.value(second)?);
                let part = scalars.get_mut(start..start + count).filter(|_| object.len() == count);
                part.ok_or_else(|| self.ill_typed())?.copy_from_slice(&object);
                scalars
            }
            Op::VectorInsertDynamic => {
                let (mut lanes, lane, index) =
                    (self.value(first)?, self.value(second)?, self.integer(third)?);
                for position in 0..lanes.len() {
                    let constant =
                        self.terms.constant(self.terms.sort(index.bits), position as u64);
                    let is_there = self.terms.equal(index.bits, constant);
                    self.merge_scalars(is_there, &lane, &mut lanes[position..=position])?;
                }
                self.undefined_outside(index, lanes.len(), lanes)
            }
            Op::VectorShuffle if !is_opaque(module.ty(first)) && !is_opaque(module.ty(second)) => {
                let lanes = [self.value(first)?, self.value(second)?].concat();
                let sort = self.terms.sort(lanes.first().ok_or_else(|| self.ill_typed())?.bits);
                let lane = |&index: &u32| match index {
                    UNDEFINED_LANE => Some(self.terms.unset(sort)),
                    _ => lanes.get(index as usize).copied(),
                };
                let picked: Option<Scalars> = source.skip(2).words.iter().map(lane).collect();
                picked.ok_or_else(|| self.ill_typed())?
            }
            _ => return Ok(None),
        }))
    }

    /// What is not picked does not matter, even if it is undefined.
    fn select(&mut self, condition: Inst, if_true: Inst, if_false: Inst) -> Result<Scalars> {
        let conditions = self.value(condition)?;
        let (then, mut scalars) = (self.value(if_true)?, self.value(if_false)?);
        let fits = conditions.iter().all(|it| self.terms.sort(it.bits) == Sort::Bool)
            && then.len() == scalars.len()
            && (conditions.len() == 1 || conditions.len() == then.len());
        if !fits {
            return Err(self.ill_typed());
        }
        for (lane, condition) in conditions.iter().cycle().take(then.len()).enumerate() {
            self.merge_scalars(condition.bits, &then[lane..=lane], &mut scalars[lane..=lane])?;
            let is_undefined = self.terms.any_undefined([condition]);
            scalars[lane] = self.terms.undefined_if(scalars[lane], is_undefined);
        }
        Ok(scalars)
    }

    fn undefined_outside(&mut self, index: Value, count: usize, mut scalars: Scalars) -> Scalars {
        let is_inside = self.terms.is_below(index.bits, count as u64);
        let (is_outside, is_undefined) =
            (self.terms.not(is_inside), self.terms.any_undefined([&index]));
        let formula = self.terms.either(is_outside, is_undefined);
        scalars.iter_mut().for_each(|scalar| *scalar = self.terms.undefined_if(*scalar, formula));
        scalars
    }

    /// The first scalar of the part that a path leads to, and how many it has. `None` if the path
    /// goes into an opaque value.
    fn locate(&mut self, mut ty: Inst, path: &[u32]) -> Result<Option<(usize, usize)>> {
        let mut start = 0;
        for &index in path {
            let offset;
            (ty, offset) = match self.layouts.get(ty)?.form {
                Form::Struct(_) => {
                    let member =
                        self.layouts.member(self.module, ty, index.into(), Units::Scalars)?;
                    (member.ty, member.offset)
                }
                Form::Repeat { part, count: Some(count), .. } if index < count => {
                    (part, index.saturating_mul(self.layouts.scalar_count(part)?))
                }
                Form::Single(_) => return Ok(None),
                _ => return Err(self.ill_typed()),
            };
            start = offset.saturating_add(start).min(1 << 24);
        }
        Ok(Some((start as usize, self.layouts.scalar_count(ty)? as usize)))
    }
}
