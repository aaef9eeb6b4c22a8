//! Which instruction of the grammar each op stands for. The index is built when it is first asked for.

use std::sync::LazyLock;

use rspirv::grammar::{
    BaseInstruction, GLSL_STD_450_INSTRUCTION_TABLE, INSTRUCTION_TABLE, LogicalOperand,
    OPENCL_STD_100_INSTRUCTION_TABLE,
};
use tessir_engine::{HashMap, OpDef, Subject};

use super::{DIALECT, spec};

/// A set of instructions with opcodes of its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum InstructionSet {
    /// SPIR-V's own instructions.
    Core,
    /// The ops `spirv.GL.*`.
    Glsl,
    /// The ops `spirv.CL.*`.
    OpenCl,
}

impl InstructionSet {
    /// The name by which a module imports it.
    pub fn import_name(self) -> Option<&'static str> {
        match self {
            Self::Core => None,
            Self::Glsl => Some("GLSL.std.450"),
            Self::OpenCl => Some("OpenCL.std"),
        }
    }
}

/// An instruction of the grammar that the dialect has an op for.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Instruction {
    /// The op.
    pub def: &'static OpDef,
    /// The set that it is in.
    pub set: InstructionSet,
    /// Its number in that set.
    pub opcode: u32,
    /// Its operands. Those of an extended set leave out what `OpExtInst` has before them.
    pub operands: &'static [LogicalOperand],
    pub(super) capabilities: &'static [spec::Capability],
    pub(super) extensions: &'static [&'static str],
}

struct Index {
    by_op: HashMap<&'static OpDef, Instruction>,
    by_opcode: HashMap<(InstructionSet, u32), Instruction>,
}

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let mut ops = HashMap::default();
    for subject in DIALECT.definitions() {
        let Subject::Op(def) = subject else { continue };
        let name = &def.name()["spirv.".len()..];
        let key = match name.split_once('.') {
            Some(("GL", name)) => (InstructionSet::Glsl, name.to_owned()),
            Some(("CL", name)) => (InstructionSet::OpenCl, name.to_owned()),
            Some((vendor, name)) => (InstructionSet::Core, format!("{name}{vendor}")),
            None => (InstructionSet::Core, name.to_owned()),
        };
        ops.insert(key, def);
    }
    let all: Vec<_> = (INSTRUCTION_TABLE.iter().filter_map(|entry| tie(&ops, InstructionSet::Core, entry)))
        .chain(GLSL_STD_450_INSTRUCTION_TABLE.iter().filter_map(|entry| tie(&ops, InstructionSet::Glsl, entry)))
        .chain(OPENCL_STD_100_INSTRUCTION_TABLE.iter().filter_map(|entry| tie(&ops, InstructionSet::OpenCl, entry)))
        .collect();
    Index {
        by_op: all.iter().map(|&instruction| (instruction.def, instruction)).collect(),
        by_opcode: all.iter().map(|&instruction| ((instruction.set, instruction.opcode), instruction)).collect(),
    }
});

fn tie<T: Copy + Into<u32>>(
    ops: &HashMap<(InstructionSet, String), &'static OpDef>,
    set: InstructionSet,
    entry: &'static BaseInstruction<'static, T>,
) -> Option<Instruction> {
    let &BaseInstruction { opname, opcode, capabilities, extensions, operands } = entry;
    Some(Instruction {
        def: ops.get(&(set, opname.to_owned()))?,
        set,
        opcode: opcode.into(),
        operands,
        capabilities,
        extensions,
    })
}

impl Instruction {
    /// The instruction that ops of the kind `def` stand for.
    pub fn of(def: &'static OpDef) -> Option<&'static Self> {
        INDEX.by_op.get(def)
    }

    /// The instruction with this number in `set`.
    pub fn with_opcode(set: InstructionSet, opcode: u32) -> Option<&'static Self> {
        INDEX.by_opcode.get(&(set, opcode))
    }
}
