//! Reading the length of an array that specialization constants give.

use tessir_engine::math::ApInt;
use tessir_engine::{Attr, Type};
use tessir_spirv_dialects::spirv::spec::Op as Code;
use tessir_spirv_dialects::spirv::{Instruction, InstructionSet, SpecLength};

use super::{Inst, Reader, Result};

/// The most constants and instructions that one length is made of, each use counted.
const MOST_STEPS: u32 = 256;

impl Reader<'_> {
    /// Reads the ID of a length. Returns its default, and what specializes it.
    pub(super) fn length(&self, inst: &mut Inst<'_>) -> Result<(u32, Option<Attr>)> {
        let constant = self.constant(&mut { *inst })?;
        if constant.value.is_some() {
            return Ok((self.known_word(inst)?, None));
        }
        let found = self.expression(inst.word()?, &mut { MOST_STEPS }).filter(|_| constant.ty != Type::I1);
        let found = found.and_then(|(attr, default)| Some((default.to_u64()?.try_into().ok()?, Some(attr))));
        found.ok_or_else(|| {
            inst.wrong_word(
                "has a length that the dialect cannot compute; fix it first, as `spirv-opt --freeze-spec-const` does",
            )
        })
    }

    /// The attribute for the integer or truth value `id`, and its default.
    fn expression(&self, id: u32, steps: &mut u32) -> Option<(Attr, ApInt)> {
        *steps = steps.checked_sub(1)?;
        let cx = self.cx;
        let constant = self.tables.constants.get(&id).filter(|constant| constant.ty.is_integer())?;
        let mut inst = constant.inst;
        if let Some(value) = constant.value {
            return Some((value, value.as_int(cx)?.value()));
        }
        if let Some(name) = constant.symbol {
            return Some((Attr::symbol(name), self.scalar(&mut inst, constant.ty).ok()?.as_int(cx)?.value()));
        }
        let (&opcode, operands) = inst.rest.split_first().filter(|_| inst.opcode == Code::SpecConstantOp)?;
        let opcode = Code::from_u32(opcode)?;
        if let (Code::CompositeExtract, [whole, path @ ..]) = (opcode, operands) {
            let part = path.iter().try_fold(*whole, |id, &index| {
                let inst = self.tables.constants.get(&id)?.inst;
                inst.rest
                    .get(index as usize)
                    .copied()
                    .filter(|_| matches!(inst.opcode, Code::ConstantComposite | Code::SpecConstantComposite))
            });
            return self.expression(part?, steps);
        }
        let (parts, values): (Vec<_>, Vec<_>) =
            operands.iter().map(|&id| self.expression(id, steps)).collect::<Option<_>>()?;
        let default =
            compute(opcode, &values, constant.ty.width()?).filter(|own| Some(own.width()) == constant.ty.width())?;
        let def = Instruction::with_opcode(InstructionSet::Core, opcode as u32)?.def;
        Some((SpecLength::Computed(def, constant.ty, &parts).attr(cx), default))
    }
}

fn compute(opcode: Code, values: &[ApInt], width: u32) -> Option<ApInt> {
    let resized = |value: &ApInt, extend: fn(&ApInt, u32) -> ApInt| {
        if value.width() < width { extend(value, width) } else { value.trunc(width) }
    };
    Some(match (opcode, values) {
        (Code::SNegate, [a]) => a.wrapping_neg(),
        (Code::Not | Code::LogicalNot, [a]) => a.not(),
        (Code::SConvert, [a]) => resized(a, ApInt::sext),
        (Code::UConvert, [a]) => resized(a, ApInt::zext),
        (Code::Select, [condition, a, b]) => if condition.is_zero() { b } else { a }.clone(),
        (Code::ShiftLeftLogical | Code::ShiftRightLogical | Code::ShiftRightArithmetic, [a, b]) => {
            let amount = b.to_u64().filter(|&amount| amount < a.width().into())? as u32;
            match opcode {
                Code::ShiftLeftLogical => a.shl(amount),
                Code::ShiftRightLogical => a.lshr(amount),
                _ => a.ashr(amount),
            }
        }
        (_, [a, b]) if a.width() == b.width() => match opcode {
            Code::IAdd => a.wrapping_add(b),
            Code::ISub => a.wrapping_sub(b),
            Code::IMul => a.wrapping_mul(b),
            Code::UDiv => a.udiv(b)?,
            Code::SDiv => a.sdiv(b)?,
            Code::UMod => a.urem(b)?,
            Code::SRem => a.srem(b)?,
            Code::SMod => a.wrapping_sub(&a.floor_sdiv(b)?.wrapping_mul(b)),
            Code::BitwiseAnd | Code::LogicalAnd => a.and(b),
            Code::BitwiseOr | Code::LogicalOr => a.or(b),
            Code::BitwiseXor | Code::LogicalNotEqual => a.xor(b),
            _ => ApInt::from_bool(match opcode {
                Code::IEqual | Code::LogicalEqual => a == b,
                Code::INotEqual => a != b,
                Code::ULessThan => a.cmp_unsigned(b).is_lt(),
                Code::ULessThanEqual => a.cmp_unsigned(b).is_le(),
                Code::UGreaterThan => a.cmp_unsigned(b).is_gt(),
                Code::UGreaterThanEqual => a.cmp_unsigned(b).is_ge(),
                Code::SLessThan => a.cmp_signed(b).is_lt(),
                Code::SLessThanEqual => a.cmp_signed(b).is_le(),
                Code::SGreaterThan => a.cmp_signed(b).is_gt(),
                Code::SGreaterThanEqual => a.cmp_signed(b).is_ge(),
                _ => return None,
            }),
        },
        _ => return None,
    })
}
