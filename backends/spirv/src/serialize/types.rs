//! Writing types. SPIR-V forbids two equal types unless they are aggregates, and `i32` and `ui32` are equal to it.

use tessir_engine::interned::{Signedness, TypeKind};
use tessir_engine::{Attr, Result, Type};
use tessir_spirv_dialects::spirv::spec::{self, Decoration, StorageClass};
use tessir_spirv_dialects::spirv::{Enumerant, SpecLength, SpirvType, StructType, is_spirv_type};

use super::{Section, Writer};

impl Writer<'_> {
    pub(super) fn ty(&mut self, ty: Type) -> Result<u32> {
        if let Some(&id) = self.tables.types.get(&ty) {
            return Ok(id);
        }
        let id = tessir_engine::recurse(|| self.new_type(ty))?;
        self.tables.types.insert(ty, id);
        Ok(id)
    }

    /// The ID of `ty`, or of `void`.
    pub(super) fn result_type(&mut self, ty: Option<Type>) -> Result<u32> {
        match ty {
            Some(ty) => self.ty(ty),
            None => self.unique_type(spec::Op::TypeVoid, &[]),
        }
    }

    pub(super) fn unique_type(&mut self, opcode: spec::Op, operands: &[u32]) -> Result<u32> {
        self.define_once(Section::Globals, opcode, None, operands)
    }

    fn new_type(&mut self, ty: Type) -> Result<u32> {
        let ir = self.ir;
        let (opcode, operands) = match (SpirvType::of(ir, ty), ty.kind(ir)) {
            _ if !is_spirv_type(ir, ty) => return Err(self.error(format!("SPIR-V has no type '{}'", ty.display(ir)))),
            (_, TypeKind::Integer(1, _)) => (spec::Op::TypeBool, vec![]),
            (_, TypeKind::Integer(width, sign)) => {
                (spec::Op::TypeInt, vec![width, (sign == Signedness::Signed).into()])
            }
            _ if ty == Type::BF16 => (spec::Op::TypeFloat, vec![16, spec::FPEncoding::BFloat16KHR.word()]),
            (_, TypeKind::Float(_)) => (spec::Op::TypeFloat, ty.width().into_iter().collect()),
            (_, TypeKind::Vector(vector)) => {
                (spec::Op::TypeVector, vec![self.ty(vector.element)?, vector.shape[0] as u32])
            }
            (Some(SpirvType::Matrix(column, count)), _) => (spec::Op::TypeMatrix, vec![self.ty(column)?, count]),
            (Some(SpirvType::SampledImage(image)), _) => (spec::Op::TypeSampledImage, vec![self.ty(image)?]),
            (Some(SpirvType::Image(image)), _) => {
                let element = self.result_type(Some(image.element).filter(|&element| element != Type::NONE))?;
                (spec::Op::TypeImage, [&[element][..], &image.words()].concat())
            }
            (Some(SpirvType::CooperativeMatrix(element, [rows, columns], scope, role)), _) => {
                let ids = [self.ty(element)]
                    .into_iter()
                    .chain([scope.word(), rows, columns, role.word()].map(|word| self.word_constant(word)));
                (spec::Op::TypeCooperativeMatrixKHR, ids.collect::<Result<_>>()?)
            }
            (Some(SpirvType::Pointer(pointee, class)), _) => return self.pointer(ty, pointee, class),
            (Some(SpirvType::Array(element, len, stride)), _) => return self.array(ty, element, Some(len), stride),
            (Some(SpirvType::RuntimeArray(element, stride)), _) => return self.array(ty, element, None, stride),
            _ => return self.structure(ty),
        };
        self.unique_type(opcode, &operands)
    }

    fn pointer(&mut self, ty: Type, pointee: Type, class: StorageClass) -> Result<u32> {
        if self.tables.open_structs.contains_key(&pointee) {
            let id = self.new_id();
            self.tables.open_structs.entry(pointee).or_default().push((id, class));
            return self.emit(Section::Globals, spec::Op::TypeForwardPointer, &[id, class.word()]).map(|()| id);
        }
        let pointee = self.ty(pointee)?;
        // A struct that points to itself has just written this pointer.
        self.tables
            .types
            .get(&ty)
            .copied()
            .map_or_else(|| self.unique_type(spec::Op::TypePointer, &[class.word(), pointee]), Ok)
    }

    fn array(&mut self, ty: Type, element: Type, len: Option<u32>, stride: u32) -> Result<u32> {
        let mut operands = vec![self.ty(element)?];
        match SpecLength::of_array(self.ir, ty).map(|length| self.length(length)).transpose()? {
            Some((_, Type::I1)) => return Err(self.error("the length of an array cannot be a truth value")),
            Some((id, _)) => operands.push(id),
            None => operands.extend(len.map(|len| self.word_constant(len)).transpose()?),
        }
        if let Some(&id) = self.tables.types.get(&ty) {
            return Ok(id);
        }
        let id = self.define(
            Section::Globals,
            if len.is_some() { spec::Op::TypeArray } else { spec::Op::TypeRuntimeArray },
            None,
            &operands,
        )?;
        if stride != 0 {
            self.decorate(id, None, (Decoration::ArrayStride, Some(Attr::int(self.ir, Type::I64, stride.into()))))?;
        }
        Ok(id)
    }

    fn structure(&mut self, ty: Type) -> Result<u32> {
        let ir = self.ir;
        let parts = StructType::of(ir, ty).unwrap_or_default();
        if let Some(name) = parts.name.filter(|_| self.tables.open_structs.insert(ty, Vec::new()).is_some()) {
            return Err(self.error(format!(
                "the struct '{}' holds itself; SPIR-V allows only a pointer straight to it",
                name.text(ir)
            )));
        }
        let members = parts.members.iter().map(|member| self.ty(member.ty)).collect::<Result<Vec<_>>>()?;
        if let Some(&id) = self.tables.types.get(&ty) {
            return Ok(id);
        }
        let id = self.define(Section::Globals, spec::Op::TypeStruct, None, &members)?;
        for (pointer, class) in self.tables.open_structs.remove(&ty).unwrap_or_default() {
            self.emit(Section::Globals, spec::Op::TypePointer, &[pointer, class.word(), id])?;
        }
        for (member, index) in parts.members.iter().zip(0..) {
            let offset =
                member.offset.map(|offset| (Decoration::Offset, Some(Attr::int(ir, Type::I64, offset.into()))));
            offset
                .iter()
                .chain(&member.decorations)
                .try_for_each(|&decorated| self.decorate(id, Some(index), decorated))?;
        }
        parts.decorations.iter().try_for_each(|&decorated| self.decorate(id, None, decorated))?;
        parts.name.map_or(Ok(()), |name| self.name(id, name)).map(|()| id)
    }

    /// Gives `Block` to the struct that a variable of the type `ty` holds, if its storage class needs that.
    pub(super) fn mark_block(&mut self, ty: Type) -> Result {
        use StorageClass::{PushConstant, StorageBuffer, Uniform};
        let Some(SpirvType::Pointer(mut held, StorageBuffer | Uniform | PushConstant)) = SpirvType::of(self.ir, ty)
        else {
            return Ok(());
        };
        if let Some(SpirvType::Array(element, ..) | SpirvType::RuntimeArray(element, _)) = SpirvType::of(self.ir, held)
        {
            held = element;
        }
        if StructType::of(self.ir, held).is_none_or(|parts| parts.has(Decoration::BufferBlock)) {
            return Ok(());
        }
        let id = self.ty(held)?;
        self.decorate(id, None, (Decoration::Block, None))
    }
}
