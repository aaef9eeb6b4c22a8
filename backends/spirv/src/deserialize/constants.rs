//! Reading constants. The dialect has them inside functions, so each is kept until a function uses it.

use tessir_engine::math::{ApInt, Float};
use tessir_engine::{Attr, Builder, Ident, Type};
use tessir_spirv_dialects::spirv::spec::{BuiltIn, Decoration, ExecutionMode, Op as Code};
use tessir_spirv_dialects::spirv::{
    Enumerant, ExtSpecConstantCompositeReplicateOp, SpecConstantCompositeOp, SpecConstantOp, SpecLength, SpirvType,
    element_at, element_count, is_spirv_type,
};

use super::{Inst, Reader, Result};

/// The most scalars that one attribute stands for. A larger constant is built from its parts, which can be shared.
const LARGEST_ATTRIBUTE: u32 = 1 << 16;

#[derive(Clone)]
pub(super) struct Constant<'a> {
    /// Its instruction, with all operands but the type and the result still to read.
    pub(super) inst: Inst<'a>,
    pub(super) ty: Type,
    /// Its value, if that is fixed and one `spirv.Constant` can hold it.
    pub(super) value: Option<Attr>,
    /// The specialization constant that stands for it.
    pub(super) symbol: Option<Ident>,
    /// Whether [`Reader::spec_symbol`] can make one.
    has_symbol: bool,
    scalars: u32,
}

impl<'a> Reader<'a> {
    /// Reads the ID of a constant.
    pub(super) fn constant(&self, inst: &mut Inst<'_>) -> Result<&Constant<'a>> {
        let id = inst.word()?;
        self.tables
            .constants
            .get(&id)
            .ok_or_else(|| inst.wrong_word(format_args!("needs a constant, but %{id} is none so far")))
    }

    /// Reads the ID of an integer constant, and returns its value.
    pub(super) fn known_word(&self, inst: &mut Inst<'_>) -> Result<u32> {
        match self
            .constant(inst)?
            .value
            .map(|value| value.as_int(self.cx).and_then(|int| int.value().to_u64()?.try_into().ok()))
        {
            Some(word) => word.ok_or_else(|| inst.wrong_word("needs an integer that fits 32 bits")),
            None => Err(inst.wrong_word(
                "takes a specialization constant where the dialect needs a number; \
                fix its value first, as `spirv-opt --freeze-spec-const` does",
            )),
        }
    }

    pub(super) fn scalar(&self, inst: &mut Inst<'_>, ty: Type) -> Result<Attr> {
        let is_number = matches!(inst.opcode, Code::Constant | Code::SpecConstant);
        let width = ty
            .width()
            .filter(|_| is_number == (ty != Type::I1))
            .ok_or_else(|| inst.error(format_args!("cannot make a '{}'", ty.display(self.cx))))?;
        if !is_number {
            return Ok(Attr::bool(matches!(inst.opcode, Code::ConstantTrue | Code::SpecConstantTrue)));
        }
        let bits = inst.number(width)? & u64::MAX >> (64 - width);
        Ok(match ty.as_float() {
            Some(kind) => Attr::float(self.cx, Float::from_bits(kind, bits.into())),
            None => Attr::ap_int(self.cx, ty, &ApInt::from_u64(width, bits)),
        })
    }

    /// The zero of a scalar, a vector, or arrays of scalars.
    pub(super) fn zero(&self, ty: Type) -> Option<Attr> {
        let cx = self.cx;
        let mut element = ty;
        let mut count = 1i64;
        while let Some(SpirvType::Array(inner, len, _)) = SpirvType::of(cx, element) {
            SpecLength::of_array(cx, element).is_none().then_some(())?;
            element = inner;
            count = count.checked_mul(len.into())?;
        }
        match element.is_number() {
            true if element != ty => Attr::zero(cx, Type::tensor(cx, &[count], element)),
            _ => (ty.is_number() || ty.as_vector(cx).is_some()).then(|| Attr::zero(cx, ty))?,
        }
    }

    fn composite(&self, inst: &mut Inst<'_>, constant: &mut Constant<'a>) -> Result {
        let cx = self.cx;
        let ty = constant.ty;
        let parts = inst.all(|inst| self.constant(inst))?;
        let is_repeated =
            matches!(inst.opcode, Code::ConstantCompositeReplicateEXT | Code::SpecConstantCompositeReplicateEXT);
        let count = if is_repeated { 1 } else { element_count(cx, ty).unwrap_or(1) };
        if parts.len() != count as usize
            || parts.iter().zip(0..).any(|(part, index)| element_at(cx, ty, index) != Some(part.ty))
        {
            return Err(inst.error(format_args!("does not have the parts of a '{}'", ty.display(cx))));
        }
        constant.scalars = parts.iter().fold(0, |sum, part| sum.saturating_add(part.scalars));
        constant.has_symbol = element_count(cx, ty).is_some() && parts.iter().all(|part| part.has_symbol);
        let values = parts.iter().map(|part| part.value).collect::<Option<Vec<_>>>();
        let Some(values) =
            values.filter(|_| inst.opcode == Code::ConstantComposite && constant.scalars <= LARGEST_ATTRIBUTE)
        else {
            return Ok(());
        };
        constant.value = match (SpirvType::of(cx, ty), ty.element_or_self(cx).is_float()) {
            (Some(SpirvType::Array(..)), _) => Some(Attr::array(cx, &values)),
            (Some(_), _) => None,
            (None, true) => Some(Attr::dense_floats(cx, ty, values.iter().filter_map(|value| value.as_float(cx)))),
            (None, false) => {
                Some(Attr::dense_ints(cx, ty, values.iter().filter_map(|value| Some(value.as_int(cx)?.value()))))
            }
        };
        Ok(())
    }

    pub(super) fn define_constant(&mut self, b: &mut Builder<'_>, inst: &mut Inst<'a>) -> Result {
        let id = inst.id;
        let ty = self.result_type(inst)?;
        let mut constant = Constant { inst: *inst, ty, value: None, symbol: None, has_symbol: false, scalars: 1 };
        match inst.opcode {
            _ if !is_spirv_type(self.cx, ty) => {
                return Err(inst.error("is out of place here, or needs the type of a value"));
            }
            Code::Constant
            | Code::ConstantTrue
            | Code::ConstantFalse
            | Code::SpecConstant
            | Code::SpecConstantTrue
            | Code::SpecConstantFalse => {
                constant.value = Some(self.scalar(inst, ty)?);
                constant.has_symbol = true;
            }
            Code::ConstantNull => (constant.value, constant.has_symbol) = (self.zero(ty), ty.is_number()),
            Code::ConstantComposite
            | Code::SpecConstantComposite
            | Code::ConstantCompositeReplicateEXT
            | Code::SpecConstantCompositeReplicateEXT => {
                self.composite(inst, &mut constant)?;
            }
            Code::SpecConstantOp => inst.rest = &[],
            Code::Undef => {}
            _ => return Err(inst.error("is out of place outside a function, or the dialect has nothing for it")),
        }
        let value = constant.value;
        self.tables.constants.insert(id, constant);
        let is_special = (Code::SpecConstantTrue..=Code::SpecConstantComposite).contains(&inst.opcode)
            || inst.opcode == Code::SpecConstantCompositeReplicateEXT;
        let marker = (None, (Decoration::BuiltIn, Some(BuiltIn::WorkgroupSize.attr(self.cx))));
        let is_size = self.decorations(id, Type::I32)?.contains(&marker);
        if is_special && self.spec_symbol(b, id).is_some() {
            self.tables.has_special_size |= is_size;
            self.tables.constants.entry(id).and_modify(|constant| constant.value = None);
            return b.position.block(b).last(b).map_or(Ok(()), |op| self.decorate(b, op, id));
        }
        self.check_decorations(inst, if is_size { &[Decoration::BuiltIn] } else { &[] })?;
        if is_size {
            let sizes = value.and_then(|value| value.as_dense(self.cx)?.ints(self.cx)).filter(|sizes| sizes.len() == 3);
            let sizes =
                sizes.ok_or_else(|| inst.error("computes the WorkgroupSize, which the dialect cannot express"))?;
            self.tables.workgroup_size = Some(sizes.map(|size| size.to_u64().unwrap_or(0) as i32).collect());
        }
        Ok(())
    }

    /// The op for `LocalSizeId` takes only numbers. Where specialization constants give the size of a module's one
    /// entry point, this makes them the built-in `WorkgroupSize`, which means the same, and returns their defaults.
    pub(super) fn special_size(&mut self, b: &mut Builder<'_>, mode: ExecutionMode, ids: &[u32]) -> Option<Vec<i32>> {
        let is_size = |part: &&Constant<'_>| {
            part.ty == Type::I32 && matches!(part.inst.opcode, Code::Constant | Code::SpecConstant)
        };
        let parts = ids.iter().map(|id| self.tables.constants.get(id).filter(is_size)).collect::<Option<Vec<_>>>()?;
        let is_special =
            mode == ExecutionMode::LocalSizeId && parts.len() == 3 && parts.iter().any(|part| part.value.is_none());
        if !is_special || self.binary.instructions.iter().filter(|inst| inst.opcode == Code::EntryPoint).count() != 1 {
            return None;
        }
        let defaults = parts.iter().map(|part| Some(*part.inst.rest.first()? as i32)).collect();
        if !std::mem::replace(&mut self.tables.has_special_size, true) {
            let names = ids.iter().map(|&id| self.spec_symbol(b, id)).collect::<Option<_>>()?;
            let op = SpecConstantCompositeOp::build(
                b,
                Type::vector(self.cx, &[3], Type::I32),
                self.symbol(0, "workgroup_size"),
                names,
            );
            b.set_attr(*op, "built_in", Some(Attr::string(self.cx, BuiltIn::WorkgroupSize.keyword())));
        }
        defaults
    }

    /// The specialization constant for the constant `id`. One with no `spec_id` stands for a fixed value.
    pub(super) fn spec_symbol(&mut self, b: &mut Builder<'_>, id: u32) -> Option<Ident> {
        let Constant { inst, ty, value, symbol, .. } =
            *self.tables.constants.get(&id).filter(|constant| constant.has_symbol)?;
        if symbol.is_some() {
            return symbol;
        }
        let name = self.symbol(id, "spec_const");
        if let Some(value) = value.filter(|_| ty.is_number()) {
            SpecConstantOp::build(b, name, value);
        } else {
            let parts = inst
                .rest
                .iter()
                .map(|&part| tessir_engine::recurse(|| self.spec_symbol(b, part)))
                .collect::<Option<Vec<_>>>()?;
            match (inst.opcode, &parts[..]) {
                (Code::ConstantComposite | Code::SpecConstantComposite, _) => {
                    _ = SpecConstantCompositeOp::build(b, ty, name, parts)
                }
                (_, parts) => {
                    _ = ExtSpecConstantCompositeReplicateOp::build(b, ty, name, Attr::symbol(*parts.first()?))
                }
            }
        }
        self.tables.constants.get_mut(&id)?.symbol = Some(name);
        Some(name)
    }
}
