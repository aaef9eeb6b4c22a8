//! Modules, and what stands directly in them: functions, global variables and entry points.

use tessir_engine::def::prop::{DictArray, Signature, Symbol, SymbolName};
use tessir_engine::interfaces::{BodyReliance, Reliance};
use tessir_engine::text::TokenKind;
use tessir_engine::text::ops::{OpParser, ParsedOp, Printer, RegionStyle, ValueNames, function};
use tessir_engine::*;

use super::abi::parse_binding;
use super::constraints::{POINTER, expect_type, in_function, in_module};
use super::enums::{parse_case, parse_quoted, print_quoted};
use super::memory::holds_buffer_pointer;
use super::spec::{
    AddressingModel, Decoration, ExecutionMode, ExecutionModel, FunctionControl, LinkageType, MemoryModel, StorageClass,
};
use super::{
    ARGUMENT_DECORATION, Case, DIALECT, Enumerant, Literals, Vce, linkage, linkage_parts, pointee, spec_constant_type,
    storage_class, target,
};

/// The kind of a property that is an array of flat symbol references.
pub enum Symbols {}

/// The kind of a property that is a `#spirv.linkage_attributes`.
pub enum Linkage {}

property!(Symbols => Vec<Ident>, "an array of symbols",
    |cx, attr| attr.as_array(cx)?.iter().map(|item| item.as_symbol()).collect(),
    |cx, names| Attr::array(cx, &names.into_iter().map(Attr::symbol).collect::<Vec<_>>()));
property!(Linkage => (Ident, LinkageType), "a #spirv.linkage_attributes", linkage_parts,
    |cx, (name, kind)| linkage(cx, name, kind));

ops! { DIALECT = "spirv";
    /// What one SPIR-V binary holds.
    "module" ModuleOp {addressing_model: Case<AddressingModel>, memory_model: Case<MemoryModel>, vce_triple?: Vce,
        sym_name?: SymbolName}
        regions(body_region: OneBlock) : Isolated + Symbol + SymbolTable + NoTerminator + SingleBlock + NoRegionArgs,
        parse = parse_module, print = print_module, verify_regions = verify_module;
    /// A function, or with no body one that is imported.
    "func" FuncOp {
        function_type: Signature, arg_attrs?: DictArray, res_attrs?: DictArray, sym_name: SymbolName,
        function_control: Case<FunctionControl>, linkage_attributes?: Linkage,
    } regions(body_region) : Isolated + Symbol + AllocationScope,
        parse = parse_func, print = print_func, verify = verify_func, implements = [FUNCTION, RELIANCE];
    /// A variable that all functions share. Its type is that of the pointer to it.
    "GlobalVariable" GlobalVariableOp {
        r#type: Type, sym_name: SymbolName, initializer?: Symbol, interface_location "location"?: i32, binding?: i32,
        descriptor_set?: i32, built_in?: Ident, linkage_attributes?: Linkage,
    } : Symbol, parse = parse_global, print = print_global, verify = verify_global, verify_symbols = verify_initializer;
    /// The pointer to a global variable.
    "mlir.addressof" AddressOfOp {variable: Symbol} -> (pointer: POINTER)
        "$variable attr-dict `:` type($pointer)"
        : Pure, verify = in_function, verify_symbols = verify_address, names = name_address;
    /// Makes a function an entry point, with the global variables that are its interface.
    "EntryPoint" EntryPointOp
        {execution_model: Case<ExecutionModel>, function "fn": Symbol, variables "interface": Symbols},
        parse = parse_entry, print = print_entry, verify = in_module;
    /// Says how an entry point runs, such as the size of its workgroups.
    "ExecutionMode" ExecutionModeOp {function "fn": Symbol, execution_mode: Case<ExecutionMode>, values: Literals},
        parse = parse_mode, print = print_mode, verify = in_module;
}

const FUNCTION: Function = Function { signature: |ir, op| FuncOp::wrap(op).function_type(ir) };

/// Other modules may call a function that is linked, or bring an equivalent body.
const RELIANCE: BodyReliance = BodyReliance(|ir, op| match FuncOp::wrap(op).linkage_attributes(ir) {
    None => Reliance::all(),
    Some((_, LinkageType::Export)) => Reliance::all() - Reliance::ARGUMENTS,
    Some((_, LinkageType::LinkOnceODR)) => Reliance::COPIES | Reliance::SINGLE_RETURN,
    Some(_) => Reliance::SINGLE_RETURN,
});

impl ModuleOp {
    /// Builds an empty module, and returns it with its block. [`Builder::inside`] builds in that.
    pub fn empty(b: &mut Builder<'_>, addressing: AddressingModel, memory: MemoryModel) -> (Self, Block) {
        let module = Self::build(b, addressing, memory);
        let region = module.body_region(b);
        (module, module.body_mut(b).append_block(region, &[]))
    }
}

impl FuncOp {
    /// Gives a declaration its first block, which takes the arguments. [`Builder::inside`] builds in it.
    pub fn add_entry_block(self, ir: &mut Body) -> Block {
        let inputs = self.function_type(ir).inputs.to_vec();
        let region = self.body_region(ir);
        self.body_mut(ir).append_block(region, &inputs)
    }

    /// The attribute `name` of the argument at `index`.
    pub fn arg_attr(self, ir: &Body, index: usize, name: &str) -> Option<Attr> {
        self.arg_attrs(ir)?.get(index)?.get(ir, name)
    }
}

fn parse_module(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    if p.at(TokenKind::AtIdent) {
        op.set(ModuleOp::SYM_NAME, p.symbol_name()?.into());
    }
    op.set(ModuleOp::ADDRESSING_MODEL, parse_case::<AddressingModel>(p)?.attr(p));
    op.set(ModuleOp::MEMORY_MODEL, parse_case::<MemoryModel>(p)?.attr(p));
    if p.eat_keyword("requires") {
        op.set(ModuleOp::VCE_TRIPLE, target::parse_full(p, &target::VCE)?);
    }
    p.op_attrs_with_keyword(op)?;
    p.region(op, &[])
}

fn print_module(op: ModuleOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    if let Some(name) = op.sym_name(ir) {
        p.char(b' ');
        p.symbol_name(name);
    }
    p.str(&format!(" {} {}", op.addressing_model(ir).keyword(), op.memory_model(ir).keyword()));
    if let Some(vce) = op.prop(ir, ModuleOp::VCE_TRIPLE) {
        p.str(" requires ");
        p.attr(vce);
    }
    p.op_attrs_with_keyword(*op, &[0, 1, 2, 3]);
    p.char(b' ');
    p.region(*op, op.body_region(ir), RegionStyle::NO_ARGUMENTS);
}

fn verify_module(module: ModuleOp, outer: &Scope<'_>) -> Result {
    let ir = module.body(outer);
    let ops = module.body_region(outer).ops(ir);
    let symbols: HashMap<Ident, Op> = ops.clone().filter_map(|op| Some((op.symbol_name(ir)?, op))).collect();
    let check_dialect = |ir: &Body, op: Op| {
        ensure!(
            op,
            ir,
            op.def(ir).dialect() == &DIALECT,
            "is in a 'spirv.module', which can hold only ops of its dialect"
        );
        Ok(())
    };
    let mut entries = HashSet::default();
    for op in ops {
        check_dialect(ir, op)?;
        if let Some(entry) = op.cast::<EntryPointOp>(ir) {
            let name = entry.function(ir);
            let is_function = symbols.get(&name).is_some_and(|found| found.is::<FuncOp>(ir));
            ensure!(op, ir, is_function, "names @{}, but the module has no such 'spirv.func'", name.text(ir));
            for name in entry.variables(ir) {
                let is_variable = symbols.get(&name).is_some_and(|found| found.is::<GlobalVariableOp>(ir));
                ensure!(
                    op,
                    ir,
                    is_variable,
                    "names @{}, but the module has no such 'spirv.GlobalVariable'",
                    name.text(ir)
                );
            }
            ensure!(op, ir, entries.insert((name, entry.execution_model(ir))), "repeats an earlier entry point");
        } else if let Some(func) = op.cast::<FuncOp>(ir) {
            let body = op.body(ir);
            let is_imported = matches!(func.linkage_attributes(ir), Some((_, LinkageType::Import)));
            ensure!(
                op,
                ir,
                is_imported || body.entry().is_some(),
                "has no body, so it needs 'linkage_attributes' that import it"
            );
            func.body_region(ir).ops(body).try_for_each(|inner| check_dialect(body, inner))?;
        }
    }
    Ok(())
}

fn parse_func(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    op.set(FuncOp::SYM_NAME, p.symbol_name()?.into());
    let signature = function::parse_signature(p, false)?;
    op.set(FuncOp::FUNCTION_TYPE, Type::function(p, &signature.inputs, &signature.results).into());
    op.set(FuncOp::FUNCTION_CONTROL, parse_quoted::<FunctionControl>(p)?.attr(p));
    function::parse_attrs_and_body(p, op, &signature)
}

fn print_func(op: FuncOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    let signature = op.function_type(p.ir());
    p.char(b' ');
    p.symbol_name(op.sym_name(ir));
    function::print_signature(*op, p, signature.inputs, signature.results, false);
    p.char(b' ');
    print_quoted(p, op.function_control(ir));
    p.op_attrs_with_keyword(
        *op,
        &[FuncOp::FUNCTION_TYPE, FuncOp::ARG_ATTRS, FuncOp::RES_ATTRS, FuncOp::SYM_NAME, FuncOp::FUNCTION_CONTROL],
    );
    if op.body(ir).entry().is_some() {
        p.char(b' ');
        p.region(*op, op.body_region(ir), RegionStyle::NO_ARGUMENTS);
    }
}

fn verify_func(op: FuncOp, ir: &Scope<'_>) -> Result {
    let signature = op.function_type(ir);
    ensure!(op, ir, signature.results.len() <= 1, "can have at most one result; return a struct instead");
    for (index, &ty) in signature.inputs.iter().enumerate() {
        let marks = match pointee(ir, ty) {
            Some(inner) if holds_buffer_pointer(ir, inner) => [Decoration::AliasedPointer, Decoration::RestrictPointer],
            Some(_) if holds_buffer_pointer(ir, ty) => [Decoration::Aliased, Decoration::Restrict],
            _ => continue,
        };
        let mark = op.arg_attr(ir, index, ARGUMENT_DECORATION).and_then(|attr| Decoration::of(ir, attr));
        let [aliased, restrict] = marks.map(Enumerant::keyword);
        ensure!(
            op,
            ir,
            mark.is_some_and(|mark| marks.contains(&mark)),
            "needs the '{ARGUMENT_DECORATION}' {aliased} or {restrict} on argument #{index}"
        );
    }
    in_module(*op, ir)
}

/// Reads `keyword(attribute)`, if it is there, into `slot`.
fn parse_clause(p: &mut OpParser<'_>, op: &mut ParsedOp, keyword: &str, slot: usize) -> Result {
    if p.eat_keyword(keyword) {
        p.expect(TokenKind::LParen)?;
        op.set(slot, p.attr()?);
        p.expect(TokenKind::RParen)?;
    }
    Ok(())
}

fn parse_global(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    op.set(GlobalVariableOp::SYM_NAME, p.symbol_name()?.into());
    parse_clause(p, op, "initializer", GlobalVariableOp::INITIALIZER)?;
    if p.eat_keyword("bind") {
        let [set, binding] = parse_binding(p)?.map(|number| Attr::int(p, Type::I32, (number as i32).into()));
        op.set(GlobalVariableOp::DESCRIPTOR_SET, set);
        op.set(GlobalVariableOp::BINDING, binding);
    }
    parse_clause(p, op, "built_in", GlobalVariableOp::BUILT_IN)?;
    p.op_attrs(op)?;
    p.colon_type().map(|ty| op.set(GlobalVariableOp::TYPE, ty.into()))
}

fn print_global(op: GlobalVariableOp, p: &mut Printer<'_>) {
    type Global = GlobalVariableOp;
    let ir = p.ir();
    let mut elided = vec![Global::TYPE, Global::SYM_NAME, Global::INITIALIZER, Global::BUILT_IN];
    p.char(b' ');
    p.symbol_name(op.sym_name(ir));
    if let Some(initializer) = op.initializer(ir) {
        p.str(" initializer(");
        p.symbol_name(initializer);
        p.char(b')');
    }
    if let (Some(set), Some(binding)) = (op.descriptor_set(ir), op.binding(ir)) {
        p.str(&format!(" bind({}, {})", set as u32, binding as u32));
        elided.extend([Global::DESCRIPTOR_SET, Global::BINDING]);
    }
    if let Some(name) = op.built_in(ir) {
        p.str(" built_in(");
        p.string(name.bytes(ir));
        p.char(b')');
    }
    p.op_attrs(*op, &elided);
    p.str(" : ");
    p.ty(op.r#type(ir));
}

fn verify_global(op: GlobalVariableOp, ir: &Scope<'_>) -> Result {
    let class = storage_class(ir, op.r#type(ir));
    ensure!(op, ir, class.is_some(), "needs an !spirv.ptr for its type, but has '{}'", op.r#type(ir).display(ir));
    ensure!(
        op,
        ir,
        !matches!(class, Some(StorageClass::Generic | StorageClass::Function)),
        "cannot be in the storage class Generic or Function"
    );
    in_module(*op, ir)
}

fn verify_initializer(op: GlobalVariableOp, ir: &Scope<'_>) -> Result {
    let Some(name) = op.initializer(ir) else { return Ok(()) };
    let is_constant =
        ir.lookup(*op, Attr::symbol(name)).is_some_and(|found| spec_constant_type(found.ir, found.op).is_some());
    ensure!(op, ir, is_constant, "starts with @{}, but the module has no such specialization constant", name.text(ir));
    Ok(())
}

fn verify_address(op: AddressOfOp, ir: &Scope<'_>) -> Result {
    let found = ir.lookup(*op, Attr::symbol(op.variable(ir)));
    let Some(ty) = found.and_then(|found| Some(found.op.cast::<GlobalVariableOp>(found.ir)?.r#type(found.ir))) else {
        return Err(op.error(
            ir,
            format_args!(
                "refers to @{}, but the nearest module has no such 'spirv.GlobalVariable'",
                op.variable(ir).text(ir)
            ),
        ));
    };
    expect_type(*op, ir, "its result", op.pointer(ir).ty(ir), ty)
}

fn name_address(op: AddressOfOp, names: &mut ValueNames<'_>) {
    let ir = names.ir();
    names.name(op.pointer(ir), format_args!("{}_addr", op.variable(ir).text(ir)));
}

fn parse_entry(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    op.set(EntryPointOp::EXECUTION_MODEL, parse_quoted::<ExecutionModel>(p)?.attr(p));
    op.set(EntryPointOp::FUNCTION, Attr::symbol(p.symbol_name()?));
    let mut variables = Vec::new();
    while p.eat(TokenKind::Comma) {
        variables.push(p.symbol_name()?);
    }
    op.set(EntryPointOp::VARIABLES, Symbols::make(p, variables));
    Ok(())
}

fn print_entry(op: EntryPointOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    p.char(b' ');
    print_quoted(p, op.execution_model(ir));
    p.char(b' ');
    p.list(std::iter::once(op.function(ir)).chain(op.variables(ir)), |p, name| p.symbol_name(name));
}

fn parse_mode(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    op.set(ExecutionModeOp::FUNCTION, Attr::symbol(p.symbol_name()?));
    op.set(ExecutionModeOp::EXECUTION_MODE, parse_quoted::<ExecutionMode>(p)?.attr(p));
    let mut values = Vec::new();
    while p.eat(TokenKind::Comma) {
        values.push(p.attr_of_type(Type::I32)?);
    }
    op.set(ExecutionModeOp::VALUES, Attr::array(p, &values));
    Ok(())
}

fn print_mode(op: ExecutionModeOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    p.char(b' ');
    p.symbol_name(op.function(ir));
    p.char(b' ');
    print_quoted(p, op.execution_mode(ir));
    op.values(ir).iter().for_each(|value| p.str(&format!(", {value}")));
}
