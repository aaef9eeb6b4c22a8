//! Writing a module. Each section of the binary has a buffer of its own, and types, constants and symbols are written
//! when they are first needed, so the order of the ops does not matter.

mod constants;
mod control;
mod decorations;
mod function;
mod types;

use tessir_engine::{
    Attr, Body, Diagnostic, HashMap, HashSet, Ident, Location, Module, Op, Result, Traits, Type, builtin,
};
use tessir_spirv_dialects::spirv::spec::{self, Capability, StorageClass};
use tessir_spirv_dialects::spirv::{
    EntryPointOp, Enumerant, ExecutionModeOp, FuncOp, GlobalVariableOp, InstructionSet, ModuleOp, Version,
    storage_class,
};

/// What a binary holds beyond what the module means.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SerializeOptions {
    /// Whether symbols and named structs get an `OpName`. On by default.
    pub names: bool,
    /// Whether instructions get an `OpLine` with their op's file, line and column. Off by default.
    pub lines: bool,
}

impl Default for SerializeOptions {
    fn default() -> Self {
        Self { names: true, lines: false }
    }
}

/// The words of the verified `module`, which is a `spirv.module` or holds exactly one.
///
/// # Errors
/// At the op that SPIR-V cannot express.
pub fn serialize(module: &Module, options: &SerializeOptions) -> Result<Vec<u32>> {
    if let Some(op) = module.op().cast(module.ir()) {
        return serialize_op(module.ir(), op, options);
    }
    let ir = module.body();
    let mut found =
        ir.walk().filter_map(|op| op.cast::<ModuleOp>(ir)).filter(|_| module.op().is::<builtin::ModuleOp>(module.ir()));
    match (found.next(), found.next()) {
        (Some(only), None) => serialize_op(ir, only, options),
        (_, Some(second)) => Err(second.error(ir, "is the second of its kind, but a binary holds only one")),
        (None, _) => Err(module.op().error(module.ir(), "holds no 'spirv.module' to serialize")),
    }
}

/// The words of `module`, a verified op of `ir`.
///
/// # Errors
/// At the op that SPIR-V cannot express.
pub fn serialize_op(ir: &Body, module: ModuleOp, options: &SerializeOptions) -> Result<Vec<u32>> {
    let Some(vce) = module.vce_triple(ir) else {
        return Err(
            module.error(ir, "needs `requires #spirv.vce<...>` to be serialized; --spirv-update-vce works that out")
        );
    };
    let body = module.body(ir);
    let ops = module.body_region(ir).ops(body);
    let mut writer = Writer {
        ir: body,
        options,
        version: vce.version,
        is_shader: vce.implied_capabilities().contains(&Capability::Shader),
        location: module.location(ir),
        sections: Default::default(),
        last_id: 0,
        symbols: ops.clone().filter_map(|op| Some((op.symbol_name(body)?, op))).collect(),
        tables: Tables::default(),
    };
    for capability in &vce.capabilities {
        writer.emit_once(Section::Capabilities, spec::Op::Capability, &[capability.word()])?;
    }
    for name in &vce.extensions {
        writer.emit_once(Section::Extensions, spec::Op::Extension, &writer.string(name.as_bytes())?)?;
    }
    writer.emit(
        Section::Model,
        spec::Op::MemoryModel,
        &[module.addressing_model(ir).word(), module.memory_model(ir).word()],
    )?;
    ops.clone().try_for_each(|op| writer.definition(op))?;
    ops.clone().filter_map(|op| op.cast(body)).try_for_each(|entry| writer.entry_point(entry))?;
    ops.filter_map(|op| op.cast(body)).try_for_each(|mode| writer.execution_mode(mode))?;
    let mut words = vec![spec::MAGIC_NUMBER, 1 << 16 | (vce.version.bits() as u32) << 8, 0, writer.last_id + 1, 0];
    writer.sections.iter().for_each(|section| words.extend_from_slice(section));
    Ok(words)
}

/// The parts of a binary, in their order. The last two hold the function that is being written.
#[derive(Clone, Copy)]
enum Section {
    Capabilities,
    Extensions,
    Imports,
    Model,
    EntryPoints,
    Modes,
    Strings,
    Names,
    Decorations,
    Globals,
    Declarations,
    Definitions,
    Variables,
    Code,
}

/// What has been written already.
#[derive(Default)]
struct Tables {
    types: HashMap<Type, u32>,
    /// The named structs whose members are being written, each with the pointers to it that wait for it.
    open_structs: HashMap<Type, Vec<(u32, StorageClass)>>,
    constants: HashMap<(Type, Attr), u32>,
    /// `None` while the symbol is being written.
    symbols: HashMap<Ident, Option<u32>>,
    /// The IDs of the instructions that must not be repeated, by opcode and operands.
    unique: HashMap<Vec<u32>, u32>,
    /// The values of each decoration, by target, member and decoration.
    decorations: HashMap<Vec<u32>, Vec<u32>>,
    /// The stride that each pointer type has been given.
    strides: HashMap<Type, Attr>,
    /// The variables and functions that each function refers to.
    references: HashMap<Ident, Vec<Ident>>,
    entry_points: HashSet<Ident>,
}

struct Writer<'a> {
    /// The contents of the module.
    ir: &'a Body,
    options: &'a SerializeOptions,
    version: Version,
    /// Whether control flow must be structured.
    is_shader: bool,
    /// Where the op that is being written is.
    location: Location,
    sections: [Vec<u32>; Section::Code as usize + 1],
    last_id: u32,
    symbols: HashMap<Ident, Op>,
    tables: Tables,
}

/// The most operands that an instruction's 16-bit length allows.
const MOST_OPERANDS: usize = u16::MAX as usize - 1;

impl Writer<'_> {
    fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.location, message)
    }

    fn new_id(&mut self) -> u32 {
        self.last_id += 1;
        self.last_id
    }

    fn emit(&mut self, section: Section, opcode: impl Into<u32>, operands: &[u32]) -> Result {
        if operands.len() > MOST_OPERANDS {
            return Err(self
                .error(format!("this needs an instruction of {} words, but SPIR-V allows 65535", operands.len() + 1)));
        }
        let words = &mut self.sections[section as usize];
        words.push((operands.len() as u32 + 1) << 16 | opcode.into());
        words.extend_from_slice(operands);
        Ok(())
    }

    fn emit_once(&mut self, section: Section, opcode: spec::Op, operands: &[u32]) -> Result {
        let is_new = self.tables.unique.insert([&[opcode as u32], operands].concat(), 0).is_none();
        if is_new { self.emit(section, opcode, operands) } else { Ok(()) }
    }

    /// Writes an instruction with a new ID, after the type `ty` if it has one.
    fn define(&mut self, section: Section, opcode: spec::Op, ty: Option<u32>, operands: &[u32]) -> Result<u32> {
        let id = self.new_id();
        self.emit(section, opcode, &[ty.as_slice(), &[id], operands].concat()).map(|()| id)
    }

    /// As [`Self::define`], unless the same instruction is there already.
    fn define_once(&mut self, section: Section, opcode: spec::Op, ty: Option<u32>, operands: &[u32]) -> Result<u32> {
        let key = [&[opcode as u32], ty.as_slice(), operands].concat();
        if let Some(&id) = self.tables.unique.get(&key) {
            return Ok(id);
        }
        let id = self.define(section, opcode, ty, operands)?;
        self.tables.unique.insert(key, id);
        Ok(id)
    }

    fn string(&self, text: &[u8]) -> Result<Vec<u32>> {
        if text.contains(&0) {
            return Err(self.error("a name in SPIR-V cannot hold a null character"));
        }
        let word = |chunk: &[u8]| chunk.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
        Ok(text.chunks(4).map(word).chain(text.len().is_multiple_of(4).then_some(0)).collect())
    }

    fn name(&mut self, id: u32, name: Ident) -> Result {
        if !self.options.names {
            return Ok(());
        }
        self.emit(Section::Names, spec::Op::Name, &[vec![id], self.string(name.bytes(self.ir))?].concat())
    }

    fn import(&mut self, set: InstructionSet) -> Result<Option<u32>> {
        let Some(name) = set.import_name() else { return Ok(None) };
        self.define_once(Section::Imports, spec::Op::ExtInstImport, None, &self.string(name.as_bytes())?).map(Some)
    }

    fn definition(&mut self, op: Op) -> Result {
        let ir = self.ir;
        self.location = op.location(ir);
        match op.symbol_name(ir) {
            Some(name) => self.symbol(name).and_then(|id| op.cast(ir).map_or(Ok(()), |func| self.function(func, id))),
            // Nothing can use the result of an op that stands directly in a module.
            None if op.is::<EntryPointOp>(ir) || op.is::<ExecutionModeOp>(ir) || op.has(ir, Traits::CONSTANT) => Ok(()),
            None => Err(op.error(ir, "can be serialized only inside a 'spirv.func'")),
        }
    }

    /// The ID of a symbol. All but functions are written here, the first time.
    fn symbol(&mut self, name: Ident) -> Result<u32> {
        let ir = self.ir;
        let op = match (self.tables.symbols.get(&name), self.symbols.get(&name)) {
            (Some(&Some(id)), _) => return Ok(id),
            (Some(None), _) => return Err(self.error(format!("@{} is made of itself", name.text(ir)))),
            (None, None) => return Err(self.error(format!("the module has no symbol @{}", name.text(ir)))),
            (None, Some(&op)) => op,
        };
        self.tables.symbols.insert(name, None);
        let outer = std::mem::replace(&mut self.location, op.location(ir));
        let id = tessir_engine::recurse(|| match op.cast::<GlobalVariableOp>(ir) {
            Some(variable) => self.global_variable(variable),
            None if op.is::<FuncOp>(ir) => Ok(self.new_id()),
            None => self.spec_constant(op),
        })?;
        self.name(id, name)?;
        self.decorate_op(ir, op, id)?;
        self.tables.symbols.insert(name, Some(id));
        self.location = outer;
        Ok(id)
    }

    fn global_variable(&mut self, op: GlobalVariableOp) -> Result<u32> {
        let ir = self.ir;
        let ty = op.r#type(self.ir);
        let type_id = self.ty(ty)?;
        let mut operands = Vec::from_iter(storage_class(ir, ty).map(Enumerant::word));
        self.mark_block(ty)?;
        if let Some(name) = op.initializer(ir) {
            let given = self
                .symbols
                .get(&name)
                .and_then(|&constant| tessir_spirv_dialects::spirv::spec_constant_type(ir, constant));
            if given != tessir_spirv_dialects::spirv::pointee(ir, ty) {
                return Err(op.error(
                    ir,
                    format_args!("starts with @{}, whose type is not the one that it holds", name.text(ir)),
                ));
            }
            operands.push(self.symbol(name)?);
        }
        self.define(Section::Globals, spec::Op::Variable, Some(type_id), &operands)
    }

    /// The interface has the variables that the op lists and those that the function uses, each once. Before SPIR-V 1.4
    /// it may have only inputs and outputs.
    fn entry_point(&mut self, op: EntryPointOp) -> Result {
        let ir = self.ir;
        let name = op.function(self.ir);
        self.location = op.location(ir);
        let mut operands =
            [vec![op.execution_model(ir).word(), self.symbol(name)?], self.string(name.bytes(ir))?].concat();
        let mut reached = op.variables(ir);
        let mut seen = HashSet::default();
        let mut next = 0;
        reached.push(name);
        while let Some(&symbol) = reached.get(next) {
            next += 1;
            if !seen.insert(symbol) {
                continue;
            }
            reached.extend(self.tables.references.get(&symbol).into_iter().flatten());
            let class =
                self.symbols.get(&symbol).and_then(|op| storage_class(ir, op.cast::<GlobalVariableOp>(ir)?.r#type(ir)));
            if class.is_some_and(|class| {
                self.version >= Version::V1_4 || matches!(class, StorageClass::Input | StorageClass::Output)
            }) {
                operands.push(self.symbol(symbol)?);
            }
        }
        if let Some(function) = self.recursive(name) {
            return Err(op.error(
                ir,
                format_args!("reaches @{}, which calls itself; SPIR-V has no recursion", function.text(ir)),
            ));
        }
        self.tables.entry_points.insert(name);
        self.emit(Section::EntryPoints, spec::Op::EntryPoint, &operands)
    }

    /// A function on a cycle of calls that `entry` reaches.
    fn recursive(&self, entry: Ident) -> Option<Ident> {
        let mut path = vec![(entry, 0)];
        let mut is_open = HashMap::from_iter([(entry, true)]);
        while let Some((caller, next)) = path.pop() {
            let Some(&callee) = self.tables.references.get(&caller).and_then(|all| all.get(next)) else {
                is_open.insert(caller, false);
                continue;
            };
            path.push((caller, next + 1));
            match is_open.get(&callee) {
                Some(true) => return Some(callee),
                Some(false) => {}
                None => {
                    is_open.insert(callee, true);
                    path.push((callee, 0));
                }
            }
        }
        None
    }

    fn execution_mode(&mut self, op: ExecutionModeOp) -> Result {
        let ir = self.ir;
        let name = op.function(self.ir);
        let mode = op.execution_mode(self.ir);
        self.location = op.location(ir);
        let values = op.values(ir);
        let parameters = spec::ExecutionMode::DEF.parameters(mode.word());
        if !self.tables.entry_points.contains(&name) {
            return Err(op.error(ir, format_args!("is about @{}, which needs a 'spirv.EntryPoint'", name.text(ir))));
        }
        if values.len() != parameters.len() {
            return Err(op.error(
                ir,
                format_args!("needs {} values for {}, but has {}", parameters.len(), mode.keyword(), values.len()),
            ));
        }
        let takes_ids = parameters.iter().any(|parameter| parameter.kind == rspirv::grammar::OperandKind::IdRef);
        let mut operands = vec![self.symbol(name)?, mode.word()];
        for value in values {
            operands.push(if takes_ids { self.word_constant(value as u32)? } else { value as u32 });
        }
        self.emit_once(
            Section::Modes,
            if takes_ids { spec::Op::ExecutionModeId } else { spec::Op::ExecutionMode },
            &operands,
        )
    }
}
