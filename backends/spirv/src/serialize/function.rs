//! Writing a function and its ops.

use tessir_engine::interned::{FileRange, Signedness};
use tessir_engine::{Attr, Block, Body, HashMap, Ident, Op, OpKind, Property, Result, Type, Value};
use tessir_spirv_dialects::spirv::spec::{self, Decoration, LinkageType, MemoryAccess};
use tessir_spirv_dialects::spirv::*;

use super::decorations::steps_pointer;
use super::{Section, Writer};
use crate::fields::{ACCESS_WITH_ID, Field, fields};

/// The `OpPhi`s of a block, which can be written only when all its predecessors are known.
#[derive(Default)]
pub(super) struct Phis {
    /// The type and the ID of each.
    pub(super) results: Vec<[u32; 2]>,
    /// The label of each predecessor, with what it passes.
    pub(super) incoming: Vec<(u32, Vec<u32>)>,
}

pub(super) struct FunctionWriter<'a, 'w> {
    pub(super) module: &'w mut Writer<'a>,
    /// The contents of the function.
    pub(super) ir: &'a Body,
    pub(super) values: HashMap<Value, u32>,
    pub(super) labels: HashMap<Block, u32>,
    pub(super) phis: HashMap<u32, Phis>,
    /// Each label so far, with the length that the code had there.
    pub(super) starts: Vec<(u32, usize)>,
    /// What the last `OpLine` of the current block said.
    pub(super) line: Option<FileRange>,
    references: Vec<Ident>,
}

impl Writer<'_> {
    pub(super) fn function(&mut self, op: FuncOp, id: u32) -> Result {
        let ir = self.ir;
        let body = op.body(self.ir);
        let signature = op.function_type(self.ir);
        let section = if body.entry().is_some() { Section::Definitions } else { Section::Declarations };
        if body.entry().is_some() && matches!(op.linkage_attributes(ir), Some((_, LinkageType::Import))) {
            return Err(op.error(ir, "is imported, so it cannot have a body"));
        }
        let mut types = vec![self.result_type(signature.results.first().copied())?];
        for &ty in signature.inputs {
            types.push(self.ty(ty)?);
        }
        let ty = self.unique_type(spec::Op::TypeFunction, &types)?;
        self.emit(section, spec::Op::Function, &[types[0], id, op.function_control(ir).word(), ty])?;
        let mut values = HashMap::default();
        for (index, &ty) in types[1..].iter().enumerate() {
            let parameter = self.define(section, spec::Op::FunctionParameter, Some(ty), &[])?;
            self.decorate_parameter(op, index, parameter)?;
            values.extend(body.entry().map(|entry| (entry.arg(body, index), parameter)));
        }
        let (labels, phis) = Default::default();
        let mut writer = FunctionWriter {
            module: self,
            ir: body,
            values,
            labels,
            phis,
            starts: Vec::new(),
            line: None,
            references: Vec::new(),
        };
        writer.function_body(op.body_region(ir))?;
        writer.assemble()?;
        let references = writer.references;
        self.tables.references.insert(op.sym_name(ir), references);
        self.emit(section, spec::Op::FunctionEnd, &[])
    }
}

impl FunctionWriter<'_, '_> {
    /// Joins the labels, the phis, the variables and the code.
    fn assemble(&mut self) -> Result {
        let [code, mut variables] = [Section::Code, Section::Variables]
            .map(|section| std::mem::take(&mut self.module.sections[section as usize]));
        for (index, &(label, start)) in self.starts.iter().enumerate() {
            self.module.emit(Section::Definitions, spec::Op::Label, &[label])?;
            let phis = self.phis.remove(&label).unwrap_or_default();
            for (position, result) in phis.results.iter().enumerate() {
                let pairs = phis.incoming.iter().flat_map(|(from, passed)| [passed[position], *from]);
                let opcode = if phis.incoming.is_empty() { spec::Op::Undef } else { spec::Op::Phi };
                self.module.emit(
                    Section::Definitions,
                    opcode,
                    &result.iter().copied().chain(pairs).collect::<Vec<_>>(),
                )?;
            }
            let words = &mut self.module.sections[Section::Definitions as usize];
            words.append(&mut variables);
            words.extend_from_slice(&code[start..self.starts.get(index + 1).map_or(code.len(), |next| next.1)]);
        }
        Ok(())
    }

    pub(super) fn emit(&mut self, opcode: impl Into<u32>, operands: &[u32]) -> Result {
        self.module.emit(Section::Code, opcode, operands)
    }

    /// Only a block that is never reached can use a value that has not been written.
    pub(super) fn value(&mut self, value: Value) -> Result<u32> {
        self.values.get(&value).copied().map_or_else(|| self.module.undef(value.ty(self.ir)), Ok)
    }

    pub(super) fn ids(&mut self, values: impl IntoIterator<Item = Value>) -> Result<Vec<u32>> {
        values.into_iter().map(|value| self.value(value)).collect()
    }

    pub(super) fn mark_line(&mut self, op: Op) -> Result {
        let place = op.location(self.ir).first_file(self.ir).filter(|_| self.module.options.lines);
        let Some(place) = place.filter(|&place| self.line.replace(place) != Some(place)) else { return Ok(()) };
        let name = self.module.string(place.file.bytes(self.ir))?;
        let file = self.module.define_once(Section::Strings, spec::Op::String, None, &name)?;
        self.emit(spec::Op::Line, &[file, place.line, place.column])
    }

    /// Writes an op that is neither a branch nor a selection or loop.
    pub(super) fn op(&mut self, op: Op) -> Result {
        let id = match self.global(op)? {
            Some(id) => Some(id),
            None => {
                self.mark_line(op)?;
                let id = self.instruction(op)?;
                id.map_or(Ok(()), |id| self.module.decorate_op(self.ir, op, id))?;
                id
            }
        };
        self.values.extend(op.results(self.ir).zip(id));
        Ok(())
    }

    /// The ID of the result of `op`, if that is defined outside functions.
    fn global(&mut self, op: Op) -> Result<Option<u32>> {
        let ir = self.ir;
        let Some(ty) = op.results(ir).types().next() else { return Ok(None) };
        let id = if let Some(constant) = op.cast::<ConstantOp>(ir) {
            self.module.constant(ty, constant.value(ir))
        } else if let Some(address) = op.cast::<AddressOfOp>(ir) {
            self.references.push(address.variable(ir));
            self.module.symbol(address.variable(ir))
        } else if let Some(reference) = op.cast::<ReferenceOfOp>(ir) {
            self.module.symbol(reference.spec_const(ir))
        } else if let Some(replicate) = op.cast::<ExtConstantCompositeReplicateOp>(ir) {
            self.module.replicated(ty, replicate.value(ir))
        } else if let Some(enclosed) =
            op.cast::<SpecConstantOperationOp>(ir).and_then(|operation| operation.enclosed(ir))
        {
            let (opcode, mut words, id) = self.encode(enclosed)?;
            words.insert(2, opcode);
            return self.module.emit(Section::Globals, spec::Op::SpecConstantOp, &words).map(|()| id);
        } else if op.is::<UndefOp>(ir) {
            self.module.undef(ty)
        } else {
            return Ok(None);
        };
        id.map(Some)
    }

    fn instruction(&mut self, op: Op) -> Result<Option<u32>> {
        let ir = self.ir;
        let ty = op.results(self.ir).types().next();
        if let Some(call) = op.cast::<FunctionCallOp>(ir) {
            self.references.push(call.callee(ir));
            let ty = self.module.result_type(ty)?;
            let operands = [vec![self.module.symbol(call.callee(ir))?], self.ids(op.operands(ir))?].concat();
            return self.module.define(Section::Code, spec::Op::FunctionCall, Some(ty), &operands).map(Some);
        }
        if let Some(variable) = op.cast::<VariableOp>(ir) {
            // Variables come first in a function. One from a later block gets its first value each time control is
            // there.
            let ty = self.module.result_type(ty)?;
            let mut initial = self.ids(variable.initializer(ir))?;
            let stored = initial.pop_if(|_| op.block(ir) != ir.entry());
            let id = self.module.define(
                Section::Variables,
                spec::Op::Variable,
                Some(ty),
                &[vec![spec::StorageClass::Function.word()], initial].concat(),
            )?;
            return stored.map_or(Ok(()), |value| self.emit(spec::Op::Store, &[id, value])).map(|()| Some(id));
        }
        let (opcode, mut words, id) = self.encode(op)?;
        if let Some(select) = op.cast::<SelectOp>(ir).filter(|_| self.module.version < Version::V1_4) {
            words[2] = self.spread_condition(select, words[2])?;
        }
        if let Some(stride) = op.attr(ir, POINTER_STRIDE).filter(|_| steps_pointer(ir, op)) {
            words[2] = self.with_stride(op.operand(ir, 0).ty(ir), words[2], stride)?;
        }
        self.emit(opcode, &words).map(|()| id)
    }

    /// `base`, a pointer of the type `ty`, as one whose type has `stride`. The first stride goes on the type itself.
    /// For another, a physical pointer is cast to a type of its own.
    fn with_stride(&mut self, ty: Type, base: u32, stride: Attr) -> Result<u32> {
        let decorated = (Decoration::ArrayStride, Some(stride));
        let is_first = *self.module.tables.strides.entry(ty).or_insert(stride) == stride;
        match SpirvType::of(self.ir, ty) {
            Some(SpirvType::Pointer(pointee, class @ spec::StorageClass::PhysicalStorageBuffer)) if !is_first => {
                let operands = [class.word(), self.module.ty(pointee)?];
                let own = self.module.define(Section::Globals, spec::Op::TypePointer, None, &operands)?;
                self.module.decorate(own, None, decorated)?;
                self.module.define(Section::Code, spec::Op::Bitcast, Some(own), &[base])
            }
            _ => {
                let id = self.module.ty(ty)?;
                self.module.decorate(id, None, decorated).map(|()| base)
            }
        }
    }

    /// Before SPIR-V 1.4, `OpSelect` takes no composite but a vector, and a condition for each of its elements.
    fn spread_condition(&mut self, op: SelectOp, condition: u32) -> Result<u32> {
        let ir = self.ir;
        let ty = op.result(self.ir).ty(self.ir);
        if op.condition(ir).ty(ir) != Type::I1 || ty.is_number() || storage_class(ir, ty).is_some() {
            return Ok(condition);
        }
        let Some(&[count]) = ty.as_vector(ir).map(|vector| vector.shape) else {
            return Err(op.error(ir, "chooses between composites, which needs SPIR-V v1.4"));
        };
        let ty = self.module.ty(ty.with_element(ir, Type::I1))?;
        self.module.define(Section::Code, spec::Op::CompositeConstruct, Some(ty), &vec![condition; count as usize])
    }

    /// The opcode, the operands and the result of a regular op.
    fn encode(&mut self, op: Op) -> Result<(u32, Vec<u32>, Option<u32>)> {
        let ir = self.ir;
        let ty = op.results(self.ir).types().next();
        let instruction = Instruction::of(op.def(ir)).filter(|_| op.symbol_name(ir).is_none());
        let instruction = instruction.ok_or_else(|| op.error(ir, "has no instruction in SPIR-V; convert it first"))?;
        let is_signed = ty.is_some_and(|ty| ty.element_or_self(ir).signedness() == Some(Signedness::Signed));
        if is_signed && [UDivOp::DEF, UModOp::DEF, UConvertOp::DEF, ConvertFToUOp::DEF].contains(&op.def(ir)) {
            return Err(op.error(ir, "must give a signless or unsigned type to be serialized"));
        }
        let id = ty.map(|_| self.module.new_id());
        let set = self.module.import(instruction.set)?;
        let mut words = Vec::new();
        let mut operands = op.operands(ir);
        let mut props = op.props(ir).iter().copied();
        if let Some(set) = set {
            words.extend([self.module.result_type(ty)?, id.unwrap_or_default(), set, instruction.opcode]);
        }
        let mut prop = || props.next().flatten();
        let mut skipped_access = false;
        for field in fields(instruction) {
            match field {
                Field::ResultType => words.push(self.module.result_type(ty)?),
                Field::Result => words.extend(id),
                Field::ResultClass => words.extend(ty.and_then(|ty| storage_class(ir, ty)).map(Enumerant::word)),
                Field::Operand => words.extend(self.ids(operands.next())?),
                Field::Operands => words.extend(self.ids(&mut operands)?),
                Field::Constant(def) => {
                    words.push(self.module.word_constant(prop().and_then(|attr| def.word(ir, attr)).unwrap_or(0))?)
                }
                Field::Case(def) => words.extend(prop().and_then(|attr| def.word(ir, attr))),
                Field::Literal => words.extend(prop().and_then(|attr| attr.as_i64(ir)).map(|value| value as u32)),
                Field::Literals => words.extend(
                    prop().and_then(|attr| Literals::get(ir, attr)).into_iter().flatten().map(|value| value as u32),
                ),
                Field::Type => words.push(self.module.result_type(prop().and_then(Attr::as_type))?),
                Field::ImageOperands => {
                    words.extend(prop().and_then(|attr| spec::ImageOperands::DEF.word(ir, attr)));
                    words.extend(self.ids(&mut operands)?);
                }
                Field::Access => {
                    let access = prop().and_then(|attr| MemoryAccess::of(ir, attr));
                    let alignment = prop().and_then(|attr| attr.as_i64(ir));
                    let Some(access) = access else {
                        skipped_access = true;
                        continue;
                    };
                    if access.intersects(ACCESS_WITH_ID) {
                        return Err(op.error(ir, "has a memory access that needs a scope, which the op cannot give"));
                    }
                    words.extend(skipped_access.then_some(MemoryAccess::NONE.word()));
                    words.extend([access.word()].into_iter().chain(alignment.map(|bytes| bytes as u32)));
                }
            }
        }
        if op.cast::<CopyMemoryOp>(ir).is_some_and(|copy| copy.source_memory_access(ir).is_some())
            && self.module.version < Version::V1_4
        {
            return Err(op.error(ir, "has a memory access for its source, which needs SPIR-V v1.4"));
        }
        Ok((if set.is_some() { spec::Op::ExtInst.into() } else { instruction.opcode }, words, id))
    }
}
