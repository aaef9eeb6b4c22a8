//! The `func` dialect: functions, calls and returns.

pub mod reliance;

use crate::promises::{Bufferizes, promise};
use tessir_engine::arena::{OpRef, TypeList};
use tessir_engine::constraint::{ANY, FUNCTION};
use tessir_engine::def::prop::{DictArray, Flag, Signature, Symbol, SymbolName};
use tessir_engine::interfaces::{Callee, MaterializeConstant, Visibility};
use tessir_engine::text::TokenKind;
use tessir_engine::text::ops::{OpParser, ParsedOp, Printer, RegionStyle, ValueNames, function};
use tessir_engine::*;

/// The dialect's descriptor.
pub static DIALECT: DialectDef =
    DialectDef::new("func").ops(&[OPS]).implements(&[Implementation::of(&CONSTANTS)]).promises(&[
        promise::<Bufferizes>(&DIALECT, "func-bufferization"),
        crate::lowering::promise_lowering(&DIALECT, "func-to-llvm"),
        Promise::new::<Inline>(Subject::Dialect(&DIALECT), INLINER),
    ]);

/// The ID of the extension that makes functions inlinable.
pub const INLINER: &str = "func-inliner";

ops! { DIALECT = "func";
    /// A function, or with no body the declaration of one.
    "func" FuncOp {
        sym_name: SymbolName, function_type: Signature, sym_visibility?: Ident,
        arg_attrs?: DictArray, res_attrs?: DictArray, no_inline: Flag,
    } regions(body_region) : Isolated + Symbol + AffineScope + AllocationScope,
        parse = parse_func, print = print_func, verify = verify_func, default_dialect = "func",
        implements = [FUNCTION_LIKE, SET_SIGNATURE, reliance::OF_FUNC];

    /// Returns from the function.
    "return" ReturnOp(values: [ANY]) "attr-dict ($values^ `:` type($values))?" : Terminator + ReturnLike + Pure,
        parent = FuncOp, verify = verify_return;

    /// Calls a function by name.
    "call" CallOp(arguments: [ANY]) {callee: Symbol, arg_attrs?: DictArray, res_attrs?: DictArray, no_inline: Flag}
        -> (returned: [ANY]) "$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, $returned)",
        verify_symbols = verify_call, implements = [DIRECT_CALL, SET_ARGUMENTS];

    /// Calls a function value.
    "call_indirect" CallIndirectOp(callee: FUNCTION, arguments: [ANY]) {arg_attrs?: DictArray, res_attrs?: DictArray}
        -> (returned: [ANY]),
        parse = parse_indirect, print = print_indirect, verify = verify_indirect, implements = [INDIRECT_CALL],
        canonicalize = [call_constant_directly];

    /// A function as a value.
    "constant" ConstantOp {value: Symbol} -> (result: ANY) "attr-dict $value `:` type($result)" : Constant + Pure,
        verify_symbols = verify_constant, names = name_constant;
}

const CONSTANTS: MaterializeConstant = MaterializeConstant(|b, attr, ty| {
    ty.as_function(b).and(attr.as_symbol()).map(|name| ConstantOp::emit(b, ty, name))
});

const FUNCTION_LIKE: Function = Function { signature: |ir, op| FuncOp::wrap(op).function_type(ir) };

const SET_SIGNATURE: SetSignature =
    SetSignature(|ir, op, signature| _ = FuncOp::wrap(op).set_function_type(ir, signature));

const SET_ARGUMENTS: SetArguments = SetArguments(Body::set_operands);

const DIRECT_CALL: Call = Call {
    callee: |ir, op| Callee::Symbol(Attr::symbol(CallOp::wrap(op).callee(ir))),
    arguments: |ir, op| 0..op.operands(ir).len(),
};

const INDIRECT_CALL: Call =
    Call { callee: |ir, op| Callee::Value(op.operand(ir, 0)), arguments: |ir, op| 1..op.operands(ir).len() };

impl FuncOp {
    /// Builds a private function with no body.
    pub fn declare(b: &mut Builder<'_>, name: Ident, signature: FunctionType<'_>) -> Self {
        let func = Self::build(b, name, signature);
        b.set_visibility(*func, Visibility::Private);
        func
    }

    /// Gives a declaration its first block, which takes the arguments. [`Builder::inside`] builds in it.
    pub fn add_entry_block(self, ir: &mut Body) -> Block {
        let inputs = TypeList::from_slice(self.function_type(ir).inputs);
        let region = self.body_region(ir);
        self.body_mut(ir).append_block(region, &inputs)
    }

    /// Whether the function has no body.
    pub fn is_declaration(self, ir: &Body) -> bool {
        self.body(ir).entry().is_none()
    }
}

fn parse_func(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    if let Some(visibility) = function::parse_visibility(p) {
        op.set(FuncOp::SYM_VISIBILITY, visibility);
    }
    op.set(FuncOp::SYM_NAME, p.symbol_name()?.into());
    let signature = function::parse_signature(p, false)?;
    op.set(FuncOp::FUNCTION_TYPE, Type::function(p, &signature.inputs, &signature.results).into());
    function::parse_attrs_and_body(p, op, &signature)?;
    if op.attrs.iter().any(|entry| entry.name.is(p, "sym_visibility")) {
        return Err(Diagnostic::error(
            op.location(),
            "write the visibility before the function's name, not as 'sym_visibility'",
        ));
    }
    Ok(())
}

fn print_func(op: FuncOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    p.char(b' ');
    if let Some(visibility) = op.sym_visibility(ir) {
        p.bytes(visibility.bytes(ir));
        p.char(b' ');
    }
    p.symbol_name(op.sym_name(ir));
    let signature = op.function_type(ir);
    function::print_signature(*op, p, signature.inputs, signature.results, false);
    p.op_attrs_with_keyword(
        *op,
        &[FuncOp::SYM_NAME, FuncOp::FUNCTION_TYPE, FuncOp::SYM_VISIBILITY, FuncOp::ARG_ATTRS, FuncOp::RES_ATTRS],
    );
    if !op.is_declaration(ir) {
        p.char(b' ');
        p.region(*op, op.body_region(ir), RegionStyle::NO_ARGUMENTS);
    }
}

fn verify_func(op: FuncOp, ir: &Scope<'_>) -> Result {
    if op.is_declaration(ir) && op.visibility(ir) == Visibility::Public {
        return Err(op.error(ir, "has no body, so it cannot be public; write `func.func private`"));
    }
    Ok(())
}

fn verify_return(op: ReturnOp, ir: &Scope<'_>) -> Result {
    let Some(OpRef { ir: outer, op: func }) = ir.parent_header(*op) else { return Ok(()) };
    let func = FuncOp::wrap(func);
    let own = op.values(ir);
    let declared = func.function_type(outer).results;
    if own.types().eq(declared.iter().copied()) {
        return Ok(());
    }
    let own = ir.type_list_text(&own.type_list());
    let name = func.sym_name(outer).text(ir);
    let declared = ir.type_list_text(declared);
    Err(op.error(ir, format_args!("returns {own}, but @{name} returns {declared}")))
}

/// Checks that `name` is a function whose type is `used`.
fn check_reference(ir: &Scope<'_>, op: Op, name: Ident, used: Option<FunctionType<'_>>) -> Result {
    let found =
        ir.lookup(op, Attr::symbol(name)).and_then(|found| Some((found.op.cast::<FuncOp>(found.ir)?, found.ir)));
    let Some((func, outer)) = found else {
        return Err(
            op.error(ir, format_args!("refers to @{}, but the nearest module has no such 'func.func'", name.text(ir)))
        );
    };
    let declared = func.function_type(outer);
    if used == Some(declared) {
        return Ok(());
    }
    let show =
        |signature: FunctionType<'_>| Type::function(ir, signature.inputs, signature.results).display(ir).to_string();
    let used = used.map_or("a type that is not a function".into(), show);
    let error = op.error(ir, format_args!("uses @{} as {used}, but it is {}", name.text(ir), show(declared)));
    Err(error.with_note(func.location(outer), "the function is here"))
}

fn verify_call(op: CallOp, ir: &Scope<'_>) -> Result {
    let inputs = op.arguments(ir).type_list();
    let results = op.returned(ir).type_list();
    check_reference(ir, *op, op.callee(ir), Some(FunctionType { inputs: &inputs, results: &results }))
}

fn verify_constant(op: ConstantOp, ir: &Scope<'_>) -> Result {
    check_reference(ir, *op, op.value(ir), op.result(ir).ty(ir).as_function(ir))
}

fn name_constant(op: ConstantOp, names: &mut ValueNames<'_>) {
    names.name(op.result(names.ir()), "f");
}

fn parse_indirect(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let callee = p.operand()?;
    let arguments = p.operands_in(TokenKind::LParen, TokenKind::RParen)?;
    p.op_attrs(op)?;
    let offset = p.offset();
    let ty = p.colon_type()?;
    let signature = ty.as_function(p.cx()).ok_or_else(|| p.error_at(offset, "expected the callee's function type"))?;
    op.results.extend_from_slice(signature.results);
    p.add_operands(op, &[callee], ty)?;
    p.add_typed_operands(op, &arguments, signature.inputs)
}

fn print_indirect(op: CallIndirectOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    p.char(b' ');
    p.value(op.callee(ir));
    p.char(b'(');
    p.values(op.arguments(ir));
    p.char(b')');
    p.op_attrs(*op, &[]);
    p.str(" : ");
    p.ty(op.callee(ir).ty(ir));
}

fn verify_indirect(op: CallIndirectOp, ir: &Scope<'_>) -> Result {
    let callee = op.callee(ir).ty(ir);
    let used = Type::function(ir, &op.arguments(ir).type_list(), &op.returned(ir).type_list());
    if callee == used {
        Ok(())
    } else {
        Err(op.error(ir, format_args!("uses its callee as {}, but it is {}", used.display(ir), callee.display(ir))))
    }
}

fn call_constant_directly(op: CallIndirectOp, b: &mut Builder<'_>) -> Option<()> {
    let name = op.callee(b).constant(b)?.as_symbol()?;
    let call = CallOp::build(b, &op.returned(b).type_list(), &op.arguments(b).to_list(), name);
    b.replace_op_with(*op, *call);
    Some(())
}
