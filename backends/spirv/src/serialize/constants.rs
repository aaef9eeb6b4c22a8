//! Writing constants and specialization constants.

use tessir_engine::interned::{AttrKind, DenseElements, Signedness};
use tessir_engine::{Attr, Op, Result, Type};
use tessir_spirv_dialects::spirv::{
    ExtSpecConstantCompositeReplicateOp, Instruction, SpecConstantCompositeOp, SpecConstantOp, SpecLength, element_at,
    element_count, spec, spec_constant_type,
};

use super::{MOST_OPERANDS, Section, Writer};

impl Writer<'_> {
    pub(super) fn word_constant(&mut self, word: u32) -> Result<u32> {
        self.constant(Type::I32, Attr::int(self.ir, Type::I32, (word as i32).into()))
    }

    pub(super) fn undef(&mut self, ty: Type) -> Result<u32> {
        let ty = self.ty(ty)?;
        self.define_once(Section::Globals, spec::Op::Undef, Some(ty), &[])
    }

    /// The constant `value` of the type `ty`. A scalar stands for a composite that is the same throughout.
    pub(super) fn constant(&mut self, ty: Type, value: Attr) -> Result<u32> {
        if let Some(&id) = self.tables.constants.get(&(ty, value)) {
            return Ok(id);
        }
        let id = tessir_engine::recurse(|| self.new_constant(ty, value))?;
        self.tables.constants.insert((ty, value), id);
        Ok(id)
    }

    fn new_constant(&mut self, ty: Type, value: Attr) -> Result<u32> {
        let ir = self.ir;
        let type_id = self.ty(ty)?;
        if SpecLength::of_array(ir, ty).is_some() {
            return Err(self.error("an array whose length is specialized cannot be a constant"));
        }
        let count = element_count(ir, ty).unwrap_or(1) as usize;
        let element = element_at(ir, ty, 0).unwrap_or(ty);
        let parts = match (value.kind(ir), self.literal(value)) {
            (_, Some(words)) if ty.is_number() => {
                let opcodes = [spec::Op::ConstantFalse, spec::Op::ConstantTrue, spec::Op::Constant];
                let (opcode, words) =
                    value.as_bool().map_or((opcodes[2], &words[..]), |truth| (opcodes[usize::from(truth)], &[]));
                return self.define_once(Section::Globals, opcode, Some(type_id), words);
            }
            (_, Some(words)) if count + 2 > MOST_OPERANDS => {
                if words.iter().any(|&word| word != 0) {
                    return Err(self
                        .error(format!("a constant can have at most {} parts unless it is zero", MOST_OPERANDS - 2)));
                }
                return self.define_once(Section::Globals, spec::Op::ConstantNull, Some(type_id), &[]);
            }
            (_, Some(_)) => vec![self.constant(element, value)?; count],
            (AttrKind::Dense(dense), _) => {
                return match dense.splat_value(ir) {
                    Some(scalar) => self.constant(ty, scalar),
                    None => self.dense(ty, dense, &mut 0),
                };
            }
            (AttrKind::Array(items), _) if items.len() == count => {
                items.iter().map(|&item| self.constant(element, item)).collect::<Result<_>>()?
            }
            (AttrKind::Array(items), _) => {
                return Err(self.error(format!("'{}' needs {count} parts, but has {}", ty.display(ir), items.len())));
            }
            _ => return Err(self.error("only numbers, lists and dense constants can be serialized")),
        };
        self.define_once(Section::Globals, spec::Op::ConstantComposite, Some(type_id), &parts)
    }

    /// The constant of the type `ty` that is made of the elements from `next` on.
    fn dense(&mut self, ty: Type, dense: DenseElements<'_>, next: &mut usize) -> Result<u32> {
        let (Some(count), Some(element)) = (element_count(self.ir, ty), element_at(self.ir, ty, 0)) else {
            let scalar = dense.get(self.ir, *next).ok_or_else(|| self.error("this constant has too few elements"))?;
            *next += 1;
            return self.constant(ty, scalar);
        };
        let parts = (0..count)
            .map(|_| tessir_engine::recurse(|| self.dense(element, dense, next)))
            .collect::<Result<Vec<_>>>()?;
        let type_id = self.ty(ty)?;
        self.define_once(Section::Globals, spec::Op::ConstantComposite, Some(type_id), &parts)
    }

    /// The words of a number, the low one first. Only a signed integer fills its word with its sign.
    pub(super) fn literal(&self, value: Attr) -> Option<Vec<u32>> {
        let bits = match value.kind(self.ir) {
            AttrKind::Int(int) if int.ty().signedness() == Some(Signedness::Signed) => int.value().to_i64()? as u64,
            AttrKind::Int(int) => int.value().to_u64()?,
            AttrKind::Float(float) => float.bits() as u64,
            _ => return None,
        };
        let count = value.ty(self.ir)?.width()?.div_ceil(32);
        Some([bits as u32, (bits >> 32) as u32].into_iter().take(count as usize).collect())
    }

    /// A composite of the type `ty` whose parts, at some depth, are all `value`.
    pub(super) fn replicated(&mut self, ty: Type, value: Attr) -> Result<u32> {
        let ir = self.ir;
        let depth = |attr: Attr| std::iter::successors(Some(attr), |attr| attr.as_array(ir)?.first().copied());
        let levels = depth(value).count() - 1;
        let leaf = depth(value).last().and_then(|leaf| leaf.ty(ir));
        let element =
            element_at(ir, ty, 0).ok_or_else(|| self.error("the value has the type of no part of the composite"))?;
        let inner = (0..levels).try_fold(element, |part, _| element_at(ir, part, 0));
        let is_tensor_of =
            |leaf: Type| leaf.is_tensor(ir) && inner.and_then(|inner| element_at(ir, inner, 0)) == leaf.element(ir);
        let part = match inner == leaf || leaf.is_some_and(is_tensor_of) {
            true => self.constant(element, value)?,
            false => tessir_engine::recurse(|| self.replicated(element, value))?,
        };
        let type_id = self.ty(ty)?;
        self.define_once(Section::Globals, spec::Op::ConstantCompositeReplicateEXT, Some(type_id), &[part])
    }

    /// The ID and the type of a specialized length, or of a part of one.
    pub(super) fn length(&mut self, length: Attr) -> Result<(u32, Type)> {
        let ir = self.ir;
        let wrong =
            |writer: &Self| writer.error(format!("{} cannot be part of the length of an array", length.display(ir)));
        match SpecLength::of(ir, length) {
            Some(SpecLength::Fixed(value)) => {
                let ty = value.ty(ir).ok_or_else(|| wrong(self))?;
                Ok((self.constant(ty, value)?, ty))
            }
            Some(SpecLength::Symbol(name)) => {
                let ty =
                    self.symbols.get(&name).and_then(|&op| spec_constant_type(ir, op)).filter(|ty| ty.is_integer());
                let missing = || {
                    self.error(format!(
                        "the length of an array needs @{} to be an integer 'spirv.SpecConstant'",
                        name.text(ir)
                    ))
                };
                let ty = ty.ok_or_else(missing)?;
                Ok((self.symbol(name)?, ty))
            }
            Some(SpecLength::Computed(def, ty, parts)) => {
                let parts = parts
                    .iter()
                    .map(|&part| tessir_engine::recurse(|| self.length(part)))
                    .collect::<Result<Vec<_>>>()?;
                let widths: Vec<_> = parts.iter().filter_map(|part| part.1.width()).chain(ty.width()).collect();
                let opcode = Instruction::of(def).map(|own| own.opcode).filter(|&opcode| fits(opcode, &widths));
                let operands: Vec<_> =
                    [opcode.ok_or_else(|| wrong(self))?].into_iter().chain(parts.iter().map(|part| part.0)).collect();
                let type_id = self.ty(ty)?;
                Ok((self.define_once(Section::Globals, spec::Op::SpecConstantOp, Some(type_id), &operands)?, ty))
            }
            _ => Err(wrong(self)),
        }
    }

    pub(super) fn spec_constant(&mut self, op: Op) -> Result<u32> {
        let ir = self.ir;
        let ty =
            spec_constant_type(ir, op).ok_or_else(|| op.error(ir, "cannot be serialized inside a 'spirv.module'"))?;
        let (opcode, operands) = if let Some(scalar) = op.cast::<SpecConstantOp>(ir) {
            match scalar.default_value(ir).as_bool() {
                Some(truth) => {
                    (if truth { spec::Op::SpecConstantTrue } else { spec::Op::SpecConstantFalse }, Vec::new())
                }
                None => (spec::Op::SpecConstant, self.literal(scalar.default_value(ir)).unwrap_or_default()),
            }
        } else if let Some(composite) = op.cast::<SpecConstantCompositeOp>(ir) {
            (
                spec::Op::SpecConstantComposite,
                composite.constituents(ir).into_iter().map(|name| self.symbol(name)).collect::<Result<_>>()?,
            )
        } else {
            let name = op.prop(ir, ExtSpecConstantCompositeReplicateOp::CONSTITUENT).and_then(Attr::as_symbol);
            (
                spec::Op::SpecConstantCompositeReplicateEXT,
                vec![self.symbol(name.ok_or_else(|| op.error(ir, "must repeat a constant of its own module"))?)?],
            )
        };
        let ty = self.ty(ty)?;
        self.define(Section::Globals, opcode, Some(ty), &operands)
    }
}

/// Whether the instruction can have operands, and then a result, of these widths.
fn fits(opcode: u32, widths: &[u32]) -> bool {
    use spec::Op::*;
    let Some(opcode) = spec::Op::from_u32(opcode) else { return false };
    match (opcode, widths) {
        (Select, &[condition, a, b, result]) => condition == 1 && a == result && b == result,
        (LogicalNot | LogicalAnd | LogicalOr | LogicalEqual | LogicalNotEqual, _) => {
            widths.iter().all(|&width| width == 1)
        }
        (_, &[a, b, result]) if (IEqual..=SLessThanEqual).contains(&opcode) => a == b && a > 1 && result == 1,
        _ if widths.contains(&1) => false,
        (SConvert | UConvert, &[from, to]) => from != to,
        (ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic, &[a, _, result]) => a == result,
        _ => widths.iter().all(|&width| width == widths[0]),
    }
}
