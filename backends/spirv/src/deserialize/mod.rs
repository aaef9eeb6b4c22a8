//! Reading a binary into a `spirv.module`.
//!
//! Each op's location names the offset of its instruction, so that what the verifier finds is reported by word too.

mod binary;
mod constants;
mod decorations;
mod function;
mod instruction;
mod lengths;
mod structurize;
mod types;

use binary::{Binary, Inst};
use constants::Constant;
use tessir_engine::interned::LocationKind;
use tessir_engine::text::ParseOptions;
use tessir_engine::{Builder, Context, Diagnostic, HashMap, HashSet, Ident, Location, Module, OpKind, Position, Type};
use tessir_spirv_dialects::spirv::spec::{self, Capability, Op as Code};
use tessir_spirv_dialects::spirv::{EntryPointOp, ExecutionModeOp, GlobalVariableOp, InstructionSet, ModuleOp, Vce};

/// Why a binary cannot be read.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
#[error("at word {word}: {message}")]
#[non_exhaustive]
pub struct DeserializeError {
    /// The offset of the faulty word or instruction, in words of four bytes.
    pub word: usize,
    /// What is wrong with it.
    pub message: String,
}

impl DeserializeError {
    fn new(word: usize, message: impl Into<String>) -> Self {
        Self { word, message: message.into() }
    }

    fn of(cx: &Context, diagnostic: &Diagnostic) -> Self {
        let own = if let LocationKind::Fused(_, [.., last]) = diagnostic.location().kind(cx) {
            *last
        } else {
            diagnostic.location()
        };
        Self::new(
            own.first_file(cx).filter(|place| place.file.is(cx, WORDS)).map_or(0, |place| place.line as usize),
            diagnostic.message(),
        )
    }
}

type Result<T = ()> = std::result::Result<T, DeserializeError>;

/// The file name of the locations whose line is the offset of a word.
const WORDS: &str = "<spirv>";

/// Reads a binary of either byte order. The top-level op of the result is the `spirv.module`, verified.
///
/// # Errors
/// If the binary is corrupt or uses what the dialect cannot express, or if `cx` lacks the dialect.
pub fn deserialize(cx: &Context, bytes: &[u8]) -> Result<Module> {
    let words = binary::words(bytes)?;
    let binary = Binary::new(&words)?;
    let mut options = ParseOptions::default();
    options.implicit_module = false;
    let mut module = Module::parse_with(cx, b"spirv.module Logical GLSL450 {}", &options)
        .map_err(|error| DeserializeError::of(cx, &error))?;
    let op = ModuleOp::wrap(module.op());
    let vce = Vce { version: binary.version, capabilities: Vec::new(), extensions: Vec::new() };
    let mut reader = Reader { cx, binary: &binary, vce, models: None, line: None, tables: Tables::default() };
    if let Some(block) = module.body().entry() {
        reader.module(&mut Builder::new(cx, module.body_mut(), Position::End(block), Location::UNKNOWN))?;
    }
    let is_library = reader.vce.capabilities.contains(&Capability::Linkage) || binary.bound == 1;
    let is_empty = module.body().walk().next().is_none();
    let Some((addressing, memory)) = reader.models.filter(|_| is_library || !is_empty) else {
        return Err(DeserializeError::new(
            words.len(),
            "the binary ends without a memory model and contents; it may be cut short",
        ));
    };
    let ir = module.ir_mut();
    op.set_addressing_model(ir, addressing).set_memory_model(ir, memory).set_vce_triple(ir, Some(reader.vce));
    ir.set_location(*op, Location::file(cx, Ident::new(cx, WORDS), 0, 0));
    module.verify().map_err(|error| DeserializeError::of(cx, &error))?;
    Ok(module)
}

/// What is known of each ID outside functions.
#[derive(Default)]
struct Tables<'a> {
    /// `None` for a set whose instructions carry no meaning.
    sets: HashMap<u32, Option<InstructionSet>>,
    names: HashMap<u32, Vec<u8>>,
    /// The instructions that decorate each ID, with the target read already.
    decorations: HashMap<u32, Vec<Inst<'a>>>,
    /// `void` is `none`.
    types: HashMap<u32, Type>,
    /// How many types the text of each type shows, and how deeply they nest.
    sizes: HashMap<Type, (u32, u32)>,
    /// The names of the structs that pointers have been declared to in advance.
    forward: HashMap<u32, Ident>,
    constants: HashMap<u32, Constant<'a>>,
    variables: HashMap<u32, Type>,
    symbols: HashMap<u32, Ident>,
    taken: HashSet<Ident>,
    /// The constant that overrides the size of every entry point's workgroups.
    workgroup_size: Option<Vec<i32>>,
    /// Whether a specialization constant does that.
    has_special_size: bool,
}

struct Reader<'a> {
    cx: &'a Context,
    binary: &'a Binary<'a>,
    vce: Vce,
    models: Option<(spec::AddressingModel, spec::MemoryModel)>,
    /// What the last `OpLine` said, while it holds.
    line: Option<Location>,
    tables: Tables<'a>,
}

impl<'a> Reader<'a> {
    fn location(&self, inst: &Inst<'_>) -> Location {
        let own = Location::file(self.cx, Ident::new(self.cx, WORDS), inst.start as u32, 0);
        self.line.map_or(own, |line| Location::fused(self.cx, &[line, own], None))
    }

    /// Handles `inst` if it means nothing to the program, and returns whether it did.
    fn skip(&mut self, mut inst: Inst<'_>) -> Result<bool> {
        match inst.opcode {
            Code::Line => {
                let mut file = self.binary.defined(&mut inst)?;
                self.line =
                    Some(Location::file(self.cx, Ident::new(self.cx, file.string()?), inst.word()?, inst.word()?));
            }
            Code::NoLine => self.line = None,
            Code::ExtInst => return Ok(self.tables.sets.get(&inst.word()?) == Some(&None)),
            opcode => return Ok(opcode == Code::Nop),
        }
        Ok(true)
    }

    /// The symbol for `id`: its `OpName`, made unique, or else one that starts with `prefix`.
    fn symbol(&mut self, id: u32, prefix: &str) -> Ident {
        if let Some(&name) = self.tables.symbols.get(&id) {
            return name;
        }
        let mut text = self
            .tables
            .names
            .get(&id)
            .filter(|name| !name.is_empty())
            .cloned()
            .unwrap_or_else(|| format!("spirv_{prefix}_{id}").into());
        while !self.tables.taken.insert(Ident::new(self.cx, &text)) {
            text.extend(format!("_{id}").bytes());
        }
        *self.tables.symbols.entry(id).or_insert(Ident::new(self.cx, text))
    }

    fn function_name(&mut self, inst: &mut Inst<'_>) -> Result<Ident> {
        match self.binary.defined(inst)? {
            Inst { opcode: Code::Function, id, .. } => Ok(self.symbol(id, "fn")),
            other => Err(inst.wrong_word(format_args!("needs a function, but %{} is none", other.id))),
        }
    }

    fn module(&mut self, b: &mut Builder<'_>) -> Result {
        let mut rest = &self.binary.instructions[..];
        let mut entries = Vec::new();
        while let Some(&inst) = rest.split_off_first() {
            b.location = self.location(&inst);
            match inst.opcode {
                _ if self.skip(inst)? => {}
                Code::EntryPoint => self.name_entry_point(inst).map(|()| entries.push(inst))?,
                Code::ExecutionMode | Code::ExecutionModeId => entries.push(inst),
                Code::Function => {
                    let end = rest.iter().position(|inst| inst.opcode == Code::FunctionEnd);
                    let end = end.ok_or_else(|| inst.error("has no OpFunctionEnd; the binary may be cut short"))?;
                    self.function(b, inst, &rest[..end])?;
                    rest[end].finish()?;
                    rest = &rest[end + 1..];
                    self.line = None;
                }
                _ => self.global(b, inst)?,
            }
        }
        self.check_forward_pointers()?;
        self.line = None;
        entries.into_iter().try_for_each(|inst| self.entry_point(b, inst))
    }

    fn global(&mut self, b: &mut Builder<'_>, mut inst: Inst<'a>) -> Result {
        match inst.opcode {
            Code::Capability => self.vce.capabilities.push(inst.case()?),
            Code::Extension => {
                let name = String::from_utf8(inst.string()?).ok().filter(|name| Vce::is_extension_name(name));
                self.vce.extensions.push(name.ok_or_else(|| inst.error("needs a name such as SPV_KHR_8bit_storage"))?);
            }
            Code::ExtInstImport => {
                let name = inst.string()?;
                let set = [InstructionSet::Glsl, InstructionSet::OpenCl]
                    .into_iter()
                    .find(|set| set.import_name().map(str::as_bytes) == Some(&name));
                if set.is_none() && !name.starts_with(b"NonSemantic.") {
                    return Err(inst
                        .error(format_args!("imports \"{}\", which the dialect has no ops for", name.escape_ascii())));
                }
                self.tables.sets.insert(inst.id, set);
            }
            Code::MemoryModel if self.models.is_none() => self.models = Some((inst.case()?, inst.case()?)),
            Code::Name => _ = self.tables.names.insert(self.binary.defined(&mut inst)?.id, inst.string()?),
            Code::String
            | Code::Source
            | Code::SourceContinued
            | Code::SourceExtension
            | Code::MemberName
            | Code::ModuleProcessed => return Ok(()),
            Code::Decorate | Code::DecorateString | Code::MemberDecorate | Code::MemberDecorateString => {
                let target = self.binary.defined(&mut inst)?;
                if target.start < inst.start {
                    return Err(inst.error(format_args!("comes after %{}, which it decorates", target.id)));
                }
                self.tables.decorations.entry(target.id).or_default().push(inst);
                return Ok(());
            }
            Code::Variable => self.variable(b, &mut inst)?,
            _ if inst.ty == 0 => self.define_type(&mut inst)?,
            _ => self.define_constant(b, &mut inst)?,
        }
        inst.finish()
    }

    fn variable(&mut self, b: &mut Builder<'_>, inst: &mut Inst<'a>) -> Result {
        let ty = self.result_type(inst)?;
        let class = inst.case()?;
        let name = self.symbol(inst.id, "var");
        if tessir_spirv_dialects::spirv::storage_class(self.cx, ty) != Some(class) {
            return Err(inst.error("needs a pointer of its own storage class for its type"));
        }
        let unsupported =
            |inst: &Inst<'_>| inst.wrong_word("has an initializer that a specialization constant cannot stand for");
        let initializer =
            inst.optional().map(|id| self.spec_symbol(b, id).ok_or_else(|| unsupported(inst))).transpose()?;
        let op = GlobalVariableOp::build(b, ty, name).set_initializer(b, initializer);
        self.tables.variables.insert(inst.id, ty);
        self.decorate(b, *op, inst.id)
    }

    /// The dialect has one name for an entry point and its function.
    fn name_entry_point(&mut self, mut inst: Inst<'_>) -> Result {
        let _ = inst.word()?;
        let id = inst.word()?;
        let text = inst.string()?;
        let name = Ident::new(self.cx, text);
        match self.tables.symbols.insert(id, name) {
            Some(earlier) if earlier == name => Ok(()),
            None if self.tables.taken.insert(name) => Ok(()),
            _ => Err(inst.error("gives a function two names, or two functions one, which the dialect cannot express")),
        }
    }

    fn entry_point(&mut self, b: &mut Builder<'_>, mut inst: Inst<'_>) -> Result {
        b.location = self.location(&inst);
        if inst.opcode == Code::EntryPoint {
            let model = inst.case()?;
            let function = self.function_name(&mut inst)?;
            let _ = inst.string()?;
            let variables =
                inst.all(|inst| self.binary.defined(inst).map(|variable| self.symbol(variable.id, "var")))?;
            EntryPointOp::build(b, model, function, variables);
            return Ok(());
        }
        let function = self.function_name(&mut inst)?;
        let mode = inst.case::<spec::ExecutionMode>()?;
        if let Some(size) = self.special_size(b, mode, inst.rest) {
            ExecutionModeOp::build(b, function, spec::ExecutionMode::LocalSize, size);
            return Ok(());
        }
        let values =
            inst.all(|inst| if inst.opcode == Code::ExecutionMode { inst.word() } else { self.known_word(inst) })?;
        if values.len()
            != <spec::ExecutionMode as tessir_spirv_dialects::spirv::Enumerant>::DEF.parameters(mode as u32).len()
        {
            return Err(inst.error(format_args!("has the wrong number of values for {mode:?}")));
        }
        let size = self
            .tables
            .workgroup_size
            .clone()
            .filter(|_| matches!(mode, spec::ExecutionMode::LocalSize | spec::ExecutionMode::LocalSizeId));
        ExecutionModeOp::build(
            b,
            function,
            mode,
            size.unwrap_or_else(|| values.into_iter().map(|value| value as i32).collect()),
        );
        Ok(())
    }
}
