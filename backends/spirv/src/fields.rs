//! How the words of a regular instruction correspond to the parts of its op. Both directions follow this one table.
//!
//! The grammar gives the order of the words. Each field takes the op's next operand or its next property.

use rspirv::grammar::{OperandKind, OperandQuantifier};
use tessir_spirv_dialects::spirv::{EnumDef, Enumerant, Instruction, InstructionSet, spec};

#[derive(Clone, Copy)]
pub(crate) enum Field {
    ResultType,
    Result,
    /// The storage class of the result's type.
    ResultClass,
    /// One operand, if it is there.
    Operand,
    /// All remaining operands.
    Operands,
    /// A property whose case is given by the ID of a constant.
    Constant(&'static EnumDef),
    /// A property whose case is a word, if it is there.
    Case(&'static EnumDef),
    /// Two properties: a memory access and its alignment.
    Access,
    /// A property that is a mask, and all remaining operands as its arguments.
    ImageOperands,
    /// A property that is an `i32`.
    Literal,
    /// A property that is an array of `i32`.
    Literals,
    /// A property that is a type.
    Type,
}

/// The memory accesses that take an ID, which the ops have no operand for.
pub(crate) const ACCESS_WITH_ID: spec::MemoryAccess = spec::MemoryAccess::MAKE_POINTER_AVAILABLE
    .union(spec::MemoryAccess::MAKE_POINTER_VISIBLE)
    .union(spec::MemoryAccess::ALIAS_SCOPE_INTEL_MASK)
    .union(spec::MemoryAccess::NO_ALIAS_INTEL_MASK);

/// The fields of `instruction`. Those of an extended one follow the four words that `OpExtInst` starts with.
pub(crate) fn fields(instruction: &Instruction) -> impl Iterator<Item = Field> {
    let opcode = spec::Op::from_u32(instruction.opcode).filter(|_| instruction.set == InstructionSet::Core);
    instruction.operands.iter().enumerate().map(move |(position, operand)| {
        let is_many = operand.quantifier == OperandQuantifier::ZeroOrMore;
        match (opcode, position, operand.kind) {
            (Some(spec::Op::CooperativeMatrixLoadKHR), 3, _) | (Some(spec::Op::CooperativeMatrixStoreKHR), 2, _) => {
                Field::Constant(spec::CooperativeMatrixLayout::DEF)
            }
            (Some(spec::Op::CooperativeMatrixLengthKHR), 2, _) => Field::Type,
            (.., OperandKind::IdResultType) => Field::ResultType,
            (.., OperandKind::IdResult) => Field::Result,
            (.., OperandKind::StorageClass) => Field::ResultClass,
            (.., OperandKind::IdScope) => Field::Constant(spec::Scope::DEF),
            (.., OperandKind::IdMemorySemantics) => Field::Constant(spec::MemorySemantics::DEF),
            (.., OperandKind::MemoryAccess) => Field::Access,
            (.., OperandKind::ImageOperands) => Field::ImageOperands,
            (.., OperandKind::LiteralInteger) if is_many => Field::Literals,
            (.., OperandKind::LiteralInteger) => Field::Literal,
            (.., OperandKind::IdRef) if is_many => Field::Operands,
            (.., OperandKind::IdRef) => Field::Operand,
            (.., kind) => EnumDef::of_kind(kind).map_or(Field::Operand, Field::Case),
        }
    })
}

#[cfg(test)]
mod tests {
    use tessir_engine::{Subject, Traits};

    use super::*;

    /// A new op is written and read with no further code only if its declaration follows its instruction.
    #[test]
    fn every_regular_op_has_a_field_for_each_property() {
        let special = "module func GlobalVariable SpecConstantOperation EntryPoint ExecutionMode Variable \
            FunctionCall Constant \
                       EXT.ConstantCompositeReplicate";
        for subject in tessir_spirv_dialects::spirv::DIALECT.definitions() {
            let Subject::Op(def) = subject else { continue };
            let name = &def.name()["spirv.".len()..];
            if name.starts_with("mlir.")
                || special.split(' ').any(|own| own == name)
                || def.traits.contains(Traits::SYMBOL)
                || !def.successors.is_empty()
            {
                continue;
            }
            let props =
                fields(Instruction::of(def).unwrap_or_else(|| panic!("{name} has no instruction"))).map(|field| {
                    match field {
                        Field::ResultType | Field::Result | Field::ResultClass | Field::Operand | Field::Operands => 0,
                        Field::Access => 2,
                        _ => 1,
                    }
                });
            assert_eq!(props.sum::<usize>(), def.props.len(), "{name}");
        }
    }
}
