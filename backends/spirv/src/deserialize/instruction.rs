//! Reading the instructions inside a block, and building the constants that they use.

use tessir_engine::arena::OpState;
use tessir_engine::def::TypeRule;
use tessir_engine::interned::Signedness;
use tessir_engine::{Attr, Builder, HashMap, Op, OpDef, Position, Property, Type, Value};
use tessir_spirv_dialects::spirv::spec::{self, MemoryAccess, Op as Code};
use tessir_spirv_dialects::spirv::*;

use super::{Inst, Reader, Result};
use crate::fields::{ACCESS_WITH_ID, Field, fields};

/// The most parts of a null composite that no attribute can hold.
const LARGEST_NULL: u32 = 4096;

pub(super) struct FunctionReader<'a, 'r> {
    pub(super) module: &'r mut Reader<'a>,
    pub(super) values: HashMap<u32, Value>,
    /// Where constants and addresses go: the end of a block that runs before all others.
    pub(super) prologue: Position,
    pub(super) zeros: HashMap<Type, Value>,
    /// The offset before which a constant must be defined, so that none is made of itself.
    pub(super) horizon: usize,
}

impl FunctionReader<'_, '_> {
    /// Reads the ID of a value.
    pub(super) fn value(&mut self, b: &mut Builder<'_>, inst: &mut Inst<'_>) -> Result<Value> {
        let id = inst.word()?;
        let tables = &self.module.tables;
        if let Some(&value) = self.values.get(&id) {
            return Ok(value);
        }
        let constant = tables.constants.get(&id).filter(|constant| constant.inst.start < self.horizon);
        let variable = tables.variables.get(&id);
        let b = &mut b.at(self.prologue);
        let value = match (constant.cloned(), variable.copied()) {
            (Some(constant), _) => {
                let outer = std::mem::replace(&mut self.horizon, constant.inst.start);
                b.location = self.module.location(&constant.inst);
                let value = match (constant.value, constant.symbol) {
                    (Some(value), _) => ConstantOp::emit(b, constant.ty, value),
                    (_, Some(name)) => ReferenceOfOp::emit(b, constant.ty, name),
                    _ => tessir_engine::recurse(|| self.compute(b, constant.inst, constant.ty))?,
                };
                self.horizon = outer;
                value
            }
            (_, Some(ty)) => AddressOfOp::emit(b, ty, self.module.symbol(id, "var")),
            _ => return Err(inst.wrong_word(format_args!("uses %{id}, which is no value at this point"))),
        };
        self.values.insert(id, value);
        Ok(value)
    }

    /// Builds a constant that is neither an attribute nor a symbol.
    fn compute(&mut self, b: &mut Builder<'_>, mut inst: Inst<'_>, ty: Type) -> Result<Value> {
        match inst.opcode {
            Code::Undef => Ok(UndefOp::emit(b, ty)),
            Code::ConstantNull => self
                .zero(b, ty)
                .ok_or_else(|| inst.error(format_args!("of '{}' is more than the dialect can express", ty.display(b)))),
            Code::ConstantComposite | Code::SpecConstantComposite => {
                let parts = inst.all(|inst| self.value(b, inst))?;
                Ok(CompositeConstructOp::emit(b, ty, &parts))
            }
            Code::SpecConstantOp => {
                let found = Instruction::with_opcode(InstructionSet::Core, inst.word()?)
                    .filter(|found| is_regular(found) && found.def.results.defs.len() == 1);
                let op = self.regular(
                    b,
                    inst,
                    found.ok_or_else(|| inst.wrong_word("has an opcode that it cannot compute"))?,
                )?;
                let result = op.result_at(b, 0);
                if !SpecConstantOperationOp::can_hold(op.def(b))
                    || !op.operands(b).all(|value| SpecConstantOperationOp::can_use(b, value))
                {
                    return Ok(result);
                }
                let holder = SpecConstantOperationOp::build(b, ty);
                let region = holder.body_region(b);
                let end = Position::End(b.append_block(region, &[]));
                b.move_op(op, end);
                YieldOp::build(&mut b.at(end), result);
                Ok(holder.result(b))
            }
            _ => match self.module.constant(&mut inst)?.value {
                Some(value) => Ok(ExtConstantCompositeReplicateOp::emit(b, ty, value)),
                None => Err(inst.error("repeats a constant that no attribute can hold")),
            },
        }
    }

    fn zero(&mut self, b: &mut Builder<'_>, ty: Type) -> Option<Value> {
        if let Some(&value) = self.zeros.get(&ty) {
            return Some(value);
        }
        let value = match self.module.zero(ty) {
            Some(zero) => ConstantOp::emit(b, ty, zero),
            None if tessir_spirv_dialects::spirv::SpecLength::of_array(b, ty).is_some() => return None,
            None => {
                let is_cooperative = matches!(SpirvType::of(b, ty), Some(SpirvType::CooperativeMatrix(..)));
                let count =
                    element_count(b, ty).or(is_cooperative.then_some(1)).filter(|&count| count <= LARGEST_NULL)?;
                let parts = (0..count).map(|index| {
                    element_at(b, ty, index).and_then(|part| tessir_engine::recurse(|| self.zero(b, part)))
                });
                let parts = parts.collect::<Option<Vec<_>>>()?;
                CompositeConstructOp::emit(b, ty, &parts)
            }
        };
        self.zeros.insert(ty, value);
        Some(value)
    }

    /// Reads an instruction that is neither a phi nor a branch.
    pub(super) fn instruction(&mut self, b: &mut Builder<'_>, mut inst: Inst<'_>) -> Result {
        let op = match inst.opcode {
            Code::CopyObject | Code::CopyLogical | Code::Bitcast | Code::AccessChain | Code::InBoundsAccessChain
                if inst.rest.len() == 1 =>
            {
                let source = self.value(b, &mut { inst })?;
                if source.ty(b) == self.module.result_type(&inst)? {
                    let value = self.module.decorated_copy(b, source, inst.id)?;
                    self.values.insert(inst.id, value);
                    return Ok(());
                }
                self.core(b, inst, inst.opcode)?
            }
            Code::InBoundsAccessChain => self.core(b, inst, Code::AccessChain)?,
            Code::PtrAccessChain | Code::InBoundsPtrAccessChain => self.pointer_chain(b, inst)?,
            Code::Variable => self.variable(b, inst)?,
            Code::FunctionCall => {
                let ty = self.module.result_type(&inst)?;
                let callee = self.module.function_name(&mut inst)?;
                let arguments = inst.all(|inst| self.value(b, inst))?;
                *FunctionCallOp::build(b, Some(ty).filter(|&ty| ty != Type::NONE), &arguments, callee)
            }
            Code::ExtInst => {
                let set = self.module.tables.sets.get(&inst.word()?).copied().flatten();
                let number = inst.word()?;
                let set = set.ok_or_else(|| inst.error("needs an imported instruction set"))?;
                let missing = || {
                    inst.wrong_word(format_args!(
                        "calls number {number} of {}, which the dialect has no op for",
                        set.import_name().unwrap_or_default()
                    ))
                };
                self.regular(b, inst, Instruction::with_opcode(set, number).ok_or_else(missing)?)?
            }
            opcode => self.core(b, inst, opcode)?,
        };
        let Some(mut result) = op.results(b).get(0) else { return self.module.decorate(b, op, inst.id) };
        // A property can have the name of a decoration and mean something else, as a load's `alignment` does.
        let is_property = |own: &(_, _)| op.def(b).props.iter().any(|prop| prop.name == decoration_name(own.0));
        if self.module.decoration_attrs(inst.id)?.iter().any(is_property) {
            result = self.module.decorated_copy(b, result, inst.id)?;
        } else {
            self.module.decorate(b, op, inst.id)?;
        }
        self.values.insert(inst.id, result);
        Ok(())
    }

    /// The dialect's pointers have no stride, so the op that steps one gets that of its base's type.
    fn pointer_chain(&mut self, b: &mut Builder<'_>, inst: Inst<'_>) -> Result<Op> {
        let op = self.core(b, inst, inst.opcode)?;
        let base = self.module.binary.defined(&mut { inst })?;
        let stride = self.module.stride(base.ty)?;
        if stride != 0 {
            let stride = Attr::int(b, Type::I32, (stride as i32).into());
            b.set_attr(op, POINTER_STRIDE, Some(stride));
        }
        Ok(op)
    }

    fn variable(&mut self, b: &mut Builder<'_>, mut inst: Inst<'_>) -> Result<Op> {
        let ty = self.module.result_type(&inst)?;
        let class = inst.case::<spec::StorageClass>()?;
        let mut initial = if inst.rest.is_empty() { None } else { Some(self.value(b, &mut inst)?) };
        let is_direct = |op: Op| op.is::<ConstantOp>(b) || op.is::<ReferenceOfOp>(b) || op.is::<AddressOfOp>(b);
        let stored = initial.take_if(|value| !value.defining_op(b).is_some_and(is_direct));
        let op = VariableOp::build(b, ty, initial, class);
        if let Some(value) = stored {
            let pointer = op.pointer(b);
            StoreOp::build(b, pointer, value);
        }
        inst.finish().map(|()| *op)
    }

    fn core(&mut self, b: &mut Builder<'_>, inst: Inst<'_>, opcode: Code) -> Result<Op> {
        let found = Instruction::with_opcode(InstructionSet::Core, opcode.into()).filter(|found| is_regular(found));
        self.regular(b, inst, found.ok_or_else(|| inst.error("is out of place here, or the dialect has no op for it"))?)
    }

    fn regular(&mut self, b: &mut Builder<'_>, mut inst: Inst<'_>, instruction: &Instruction) -> Result<Op> {
        let cx = b.cx();
        let def = instruction.def;
        let result = (!def.results.defs.is_empty()).then(|| self.module.result_type(&inst)).transpose()?;
        let mut operands = Vec::new();
        let mut props = Vec::new();
        let int = |word: u32| Attr::int(cx, Type::I32, (word as i32).into());
        for field in fields(instruction) {
            match field {
                Field::ResultType | Field::Result => {}
                Field::ResultClass => _ = inst.case::<spec::StorageClass>()?,
                Field::Operands => operands.extend(inst.all(|inst| self.value(b, inst))?),
                Field::Literals => props.push(Some(Literals::make(cx, inst.all(|inst| Ok(inst.word()? as i32))?))),
                // The verifier tells whether what is missing could be left out.
                _ if inst.rest.is_empty() => break,
                Field::Operand => operands.push(self.value(b, &mut inst)?),
                Field::Literal => props.push(Some(int(inst.word()?))),
                Field::Type => props.push(Some(self.module.any_type(&mut inst)?.into())),
                Field::Case(cases) => props.push(Some(self.module.case_attr(&mut inst, cases)?)),
                Field::Constant(cases) => {
                    let word = self.module.known_word(&mut inst)?;
                    props.push(Some(cases.attr(cx, word).ok_or_else(|| {
                        inst.wrong_word(format_args!("takes {word}, which is no case of its enumeration"))
                    })?));
                }
                Field::ImageOperands => {
                    props.push(Some(inst.case::<spec::ImageOperands>()?.attr(cx)));
                    operands.extend(inst.all(|inst| self.value(b, inst))?);
                }
                Field::Access => {
                    let access: MemoryAccess = inst.case()?;
                    if access.intersects(ACCESS_WITH_ID) {
                        return Err(
                            inst.wrong_word("has a memory access with a scope, which the dialect cannot express")
                        );
                    }
                    props.extend([
                        Some(access.attr(cx)),
                        access.contains(MemoryAccess::ALIGNED).then(|| inst.word().map(int)).transpose()?,
                    ]);
                }
            }
        }
        inst.finish()?;
        props.resize(def.props.len(), None);
        match_signs(b, def, &mut operands, result);
        Ok(b.build(&OpState::new(def).operands(&operands).results(result.as_slice()).props(&props)))
    }
}

/// Whether the table of fields says all about `instruction`.
fn is_regular(instruction: &Instruction) -> bool {
    let is_special = |opcode| {
        matches!(
            opcode,
            Code::EntryPoint
                | Code::ExecutionMode
                | Code::Variable
                | Code::FunctionCall
                | Code::Constant
                | Code::ConstantCompositeReplicateEXT
        )
    };
    let def = instruction.def;
    def.successors.is_empty()
        && !def.traits.contains(tessir_engine::Traits::SYMBOL)
        && !Code::from_u32(instruction.opcode).is_some_and(is_special)
}

/// SPIR-V lets an instruction mix signed and unsigned integers, and the dialect does not, so such operands are cast.
fn match_signs(b: &mut Builder<'_>, def: &OpDef, operands: &mut [Value], result: Option<Type>) {
    let cx = b.cx();
    let signless = |ty: Type| match ty.element_or_self(cx) {
        element if element.signedness() == Some(Signedness::Signed) => {
            element.width().map_or(ty, |width| ty.with_element(cx, Type::int(width)))
        }
        _ => ty,
    };
    let mut bound: Vec<(u8, Type)> = Vec::new();
    if let (Some(TypeRule::Var(var)), Some(ty)) = (def.results.defs.first().map(|result| result.ty), result) {
        bound.push((var, ty));
    }
    for (operand, declared) in operands.iter_mut().zip(def.operands.defs) {
        let ty = operand.ty(b);
        let expected = match declared.ty {
            TypeRule::Var(var) => bound.iter().find(|bound| bound.0 == var).map(|bound| bound.1).unwrap_or_else(|| {
                bound.push((var, ty));
                ty
            }),
            TypeRule::Fixed(fixed) => fixed,
            TypeRule::Constraint(constraint) if !constraint.accepts(cx, ty) => signless(ty),
            _ => ty,
        };
        if expected != ty && signless(expected) == signless(ty) {
            *operand = BitcastOp::emit(b, expected, *operand);
        }
    }
}
