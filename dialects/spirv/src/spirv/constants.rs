//! Constants, and the specialization constants whose values are chosen when a module is loaded.

use std::fmt::Write;

use tessir_engine::arena::OpState;
use tessir_engine::constraint::ANY;
use tessir_engine::def::prop::{Symbol, SymbolName, SymbolPath, Typed};
use tessir_engine::interned::{AttrKind, DenseElements, NamedAttr, Signedness, VectorType};
use tessir_engine::math::Float;
use tessir_engine::text::TokenKind;
use tessir_engine::text::ops::{OpParser, ParsedOp, Printer, ValueNames};
use tessir_engine::*;

use super::constraints::{COMPOSITE, VALUE, expect_type, in_function, in_module, is_scalar};
use super::{DIALECT, SpirvType, Symbols, element_at, element_count, is_spirv_type};
use tessir_core_dialects::arith::constant::{int_attr, uniform};

ops! { DIALECT = "spirv";
    /// A scalar, a vector, or an array given as a tensor or as a list.
    "Constant" ConstantOp {value: Attr} -> (constant: VALUE) : Constant + Pure,
        parse = parse_constant, print = print_constant, verify = verify_constant, names = name_constant;
    /// A composite whose parts are all one constant.
    "EXT.ConstantCompositeReplicate" ExtConstantCompositeReplicateOp {value: Attr} -> (replicated_constant: COMPOSITE)
        "` ` `[` $value `]` `:` type($replicated_constant) attr-dict" : Pure, verify = verify_replicate;
    /// A value that may be anything at each use.
    "Undef" UndefOp -> (result: VALUE) "attr-dict `:` type($result)" : Pure;

    /// A scalar that the application can set by its attribute `spec_id`.
    "SpecConstant" SpecConstantOp {sym_name: SymbolName, default_value: Typed} : Symbol,
        parse = parse_scalar, print = print_scalar, verify = verify_scalar;
    /// A composite of specialization constants.
    "SpecConstantComposite" SpecConstantCompositeOp {r#type: Type, sym_name: SymbolName, constituents: Symbols}
        : Symbol, parse = parse_composite, print = print_composite, verify = in_module,
        verify_symbols = verify_composite;
    /// A composite whose parts are all one specialization constant.
    "EXT.SpecConstantCompositeReplicate" ExtSpecConstantCompositeReplicateOp
        {r#type: Type, sym_name: SymbolName, constituent: SymbolPath} : Symbol, parse = parse_composite,
        print = print_composite, verify = in_module, verify_symbols = verify_composite;
    /// The value of a specialization constant.
    "mlir.referenceof" ReferenceOfOp {spec_const: Symbol} -> (reference: VALUE)
        "$spec_const attr-dict `:` type($reference)"
        : Pure, verify_symbols = verify_reference;
    /// The result of one op on constants, computed when the module is specialized.
    "SpecConstantOperation" SpecConstantOperationOp -> (result: ANY) regions(body_region: OneBlock) : Pure,
        parse = parse_operation, print = print_operation, verify = in_function, verify_regions = verify_operation;
    /// Gives the result of a `spirv.SpecConstantOperation`.
    "mlir.yield" YieldOp(value: ANY)
        "attr-dict $value `:` type($value)"
        : Pure + Terminator, parent = SpecConstantOperationOp;
}

impl ConstantOp {
    /// Builds an integer or a truth value, or a vector that is `value` throughout.
    pub fn int(b: &mut Builder<'_>, ty: Type, value: i64) -> Value {
        let attr = int_attr(b, ty, value).expect("a vector has a static shape");
        Self::emit(b, ty, attr)
    }

    /// Builds a float, or a vector that is `value` throughout.
    pub fn float(b: &mut Builder<'_>, ty: Type, value: f64) -> Value {
        let kind = ty.element_or_self(b).as_float().expect("the type is a float, or holds floats");
        let attr = uniform(b, ty, Float::from_f64(kind, value)).expect("a vector has a static shape");
        Self::emit(b, ty, attr)
    }
}

pub(super) fn materialize(b: &mut Builder<'_>, attr: Attr, ty: Type) -> Option<Value> {
    (is_spirv_type(b, ty) && fits(b, attr, ty)).then(|| ConstantOp::emit(b, ty, attr))
}

/// Whether `value` can be a constant of the type `ty`.
fn fits(cx: &Context, value: Attr, ty: Type) -> bool {
    let array = |ty| {
        if let Some(SpirvType::Array(element, len, _)) = SpirvType::of(cx, ty) { Some((element, len)) } else { None }
    };
    match value.kind(cx) {
        AttrKind::Int(_) | AttrKind::Float(_) => value.ty(cx) == Some(ty),
        AttrKind::Array(items) => {
            array(ty).is_some_and(|(element, _)| recurse(|| items.iter().all(|&item| fits(cx, item, element))))
        }
        AttrKind::Dense(DenseElements { ty: shaped, .. }) | AttrKind::Sparse { ty: shaped, .. } => {
            let mut element = ty;
            let mut count = 1i64;
            while let Some((inner, len)) = array(element) {
                element = inner;
                count = count.saturating_mul(len.into());
            }
            let is_flattened = shaped.element(cx) == Some(element)
                && shaped.shape(cx).and_then(tessir_engine::interned::element_count) == Some(count);
            shaped == ty || element != ty && is_flattened
        }
        _ => false,
    }
}

fn parse_constant(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let value = p.attr()?;
    op.set(ConstantOp::VALUE, value);
    let own = value.ty(p).filter(|&ty| ty != Type::NONE && !ty.is_tensor(p));
    op.results.push(own.map_or_else(|| p.colon_type(), Ok)?);
    Ok(())
}

fn print_constant(op: ConstantOp, p: &mut Printer<'_>) {
    let value = op.value(p.ir());
    let ty = op.constant(p.ir()).ty(p.ir());
    p.char(b' ');
    p.attr(value);
    if let Some(SpirvType::Array(..)) = SpirvType::of(p.ir(), ty) {
        p.str(" : ");
        p.ty(ty);
    }
}

fn verify_constant(op: ConstantOp, ir: &Scope<'_>) -> Result {
    let value = op.value(ir);
    let ty = op.constant(ir).ty(ir);
    ensure!(op, ir, fits(ir, value, ty), "cannot make a '{}' of {}", ty.display(ir), value.display(ir));
    Ok(())
}

fn name_constant(op: ConstantOp, names: &mut ValueNames<'_>) {
    let ir = names.ir();
    let value = op.value(ir);
    let result = op.constant(ir);
    let mut name = String::from("cst");
    let ty = result.ty(ir);
    if let Some(truth) = value.as_bool() {
        return names.name(result, truth);
    }
    if let Some(int) = value.as_int(ir) {
        _ = write!(name, "{}", int.value().display(ty.signedness() != Some(Signedness::Unsigned)));
    }
    if ty.is_number() {
        _ = write!(name, "_{}", ty.display(ir));
    } else if let Some(VectorType { shape: [len], element, .. }) = ty.as_vector(ir) {
        _ = write!(name, "_vec_{len}x{}", element.display(ir));
    }
    names.name(result, name);
}

fn verify_replicate(op: ExtConstantCompositeReplicateOp, ir: &Scope<'_>) -> Result {
    let value = op.value(ir);
    let ty = op.replicated_constant(ir).ty(ir);
    let mut parts = std::iter::successors(element_at(ir, ty, 0), |&part| element_at(ir, part, 0)).take(MAX_NESTING);
    ensure!(
        op,
        ir,
        parts.any(|part| fits(ir, value, part)),
        "cannot fill a '{}' with {}",
        ty.display(ir),
        value.display(ir)
    );
    Ok(())
}

/// The type of the specialization constant that `op` defines, if it defines one.
pub fn spec_constant_type(ir: &Body, op: Op) -> Option<Type> {
    let is_composite = op.is::<SpecConstantCompositeOp>(ir) || op.is::<ExtSpecConstantCompositeReplicateOp>(ir);
    if is_composite {
        op.prop(ir, SpecConstantCompositeOp::TYPE)?.as_type()
    } else {
        op.cast::<SpecConstantOp>(ir)?.default_value(ir).ty(ir)
    }
}

fn referenced_type(op: Op, ir: &Scope<'_>, symbol: Attr) -> Result<Type> {
    let found = ir.lookup(op, symbol).and_then(|found| spec_constant_type(found.ir, found.op));
    found.ok_or_else(|| {
        op.error(
            ir,
            format_args!(
                "refers to {}, but the nearest module has no such specialization constant",
                symbol.display(ir)
            ),
        )
    })
}

fn verify_reference(op: ReferenceOfOp, ir: &Scope<'_>) -> Result {
    expect_type(
        *op,
        ir,
        "its result",
        op.reference(ir).ty(ir),
        referenced_type(*op, ir, Attr::symbol(op.spec_const(ir)))?,
    )
}

fn parse_scalar(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    op.set(SpecConstantOp::SYM_NAME, p.symbol_name()?.into());
    if p.eat_keyword("spec_id") {
        p.expect(TokenKind::LParen)?;
        let id = p.attr()?;
        op.attrs.push(NamedAttr::new(p, "spec_id", id));
        p.expect(TokenKind::RParen)?;
    }
    p.expect(TokenKind::Equal)?;
    p.attr().map(|value| op.set(SpecConstantOp::DEFAULT_VALUE, value))
}

fn print_scalar(op: SpecConstantOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    p.char(b' ');
    p.symbol_name(op.sym_name(ir));
    if let Some(id) = op.attr(ir, "spec_id").and_then(|id| id.as_i64(ir)) {
        p.str(&format!(" spec_id({id})"));
    }
    p.str(" = ");
    p.attr(op.default_value(ir));
}

fn verify_scalar(op: SpecConstantOp, ir: &Scope<'_>) -> Result {
    let id = op.attr(ir, "spec_id");
    let value = op.default_value(ir);
    ensure!(
        op,
        ir,
        id.is_none_or(|id| id.as_i64(ir) >= Some(0)),
        "needs a 'spec_id' that is an integer and not negative"
    );
    let is_number =
        matches!(value.kind(ir), AttrKind::Int(_) | AttrKind::Float(_)) && value.ty(ir).is_some_and(is_scalar);
    ensure!(op, ir, is_number, "needs a scalar that SPIR-V has for its default, but has {}", value.display(ir));
    in_module(*op, ir)
}

fn parse_composite(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    op.set(SpecConstantCompositeOp::SYM_NAME, p.symbol_name()?.into());
    let offset = p.offset();
    let mut parts = Vec::new();
    p.list(TokenKind::LParen, TokenKind::RParen, |p| p.symbol_name().map(|name| parts.push(Attr::symbol(name))))?;
    let parts = match parts[..] {
        _ if op.def() == SpecConstantCompositeOp::DEF => Attr::array(p, &parts),
        [only] => only,
        _ => return Err(p.error_at(offset, "expected one constant to repeat")),
    };
    op.set(SpecConstantCompositeOp::CONSTITUENTS, parts);
    p.op_attrs(op)?;
    p.colon_type().map(|ty| op.set(SpecConstantCompositeOp::TYPE, ty.into()))
}

/// The symbols that a composite specialization constant is made of.
fn constituents(ir: &Body, op: Op) -> Vec<Attr> {
    let parts = op.prop(ir, SpecConstantCompositeOp::CONSTITUENTS);
    parts.and_then(|parts| parts.as_array(ir)).map_or_else(|| parts.into_iter().collect(), <[Attr]>::to_vec)
}

fn print_composite(op: Op, p: &mut Printer<'_>) {
    let ir = p.ir();
    p.char(b' ');
    if let Some(name) = op.symbol_name(ir) {
        p.symbol_name(name);
    }
    p.str(" (");
    p.list(constituents(ir, op), |p, part| p.attr(part));
    p.char(b')');
    p.op_attrs(op, &[0, 1, 2]);
    p.str(" : ");
    p.types(spec_constant_type(ir, op));
}

fn verify_composite(op: Op, ir: &Scope<'_>) -> Result {
    let ty = spec_constant_type(ir, op).unwrap_or(Type::NONE);
    let parts = constituents(ir, op);
    let Some(count) = element_count(ir, ty).filter(|_| COMPOSITE.accepts(ir, ty)) else {
        return Err(op.error(ir, format_args!("needs a composite type of a known size, but has '{}'", ty.display(ir))));
    };
    let is_complete = parts.len() == count as usize || !op.is::<SpecConstantCompositeOp>(ir);
    ensure!(op, ir, is_complete, "needs {count} parts for '{}', but has {}", ty.display(ir), parts.len());
    parts.into_iter().zip(0..).try_for_each(|(part, index)| {
        expect_type(op, ir, "a part", referenced_type(op, ir, part)?, element_at(ir, ty, index).unwrap_or(ty))
    })
}

/// The ops that a `spirv.SpecConstantOperation` can hold.
static SPECIALIZABLE: &[&OpDef] = {
    use super::*;
    &[
        IAddOp::DEF,
        ISubOp::DEF,
        IMulOp::DEF,
        SDivOp::DEF,
        UDivOp::DEF,
        SModOp::DEF,
        SRemOp::DEF,
        UModOp::DEF,
        SNegateOp::DEF,
        BitwiseAndOp::DEF,
        BitwiseOrOp::DEF,
        BitwiseXorOp::DEF,
        NotOp::DEF,
        ShiftLeftLogicalOp::DEF,
        ShiftRightLogicalOp::DEF,
        ShiftRightArithmeticOp::DEF,
        IEqualOp::DEF,
        INotEqualOp::DEF,
        SLessThanOp::DEF,
        SLessThanEqualOp::DEF,
        SGreaterThanOp::DEF,
        SGreaterThanEqualOp::DEF,
        ULessThanOp::DEF,
        ULessThanEqualOp::DEF,
        UGreaterThanOp::DEF,
        UGreaterThanEqualOp::DEF,
        LogicalAndOp::DEF,
        LogicalOrOp::DEF,
        LogicalEqualOp::DEF,
        LogicalNotEqualOp::DEF,
        LogicalNotOp::DEF,
        SelectOp::DEF,
        SConvertOp::DEF,
        UConvertOp::DEF,
        FConvertOp::DEF,
        CompositeExtractOp::DEF,
        CompositeInsertOp::DEF,
    ]
};

impl SpecConstantOperationOp {
    /// Whether ops of the kind `def` can be computed when a module is specialized.
    pub fn can_hold(def: &'static OpDef) -> bool {
        SPECIALIZABLE.contains(&def)
    }

    /// The op that it holds.
    pub fn enclosed(self, ir: &Body) -> Option<Op> {
        self.body_region(ir).entry(ir)?.first(ir)
    }

    /// Whether `value` is known when a module is specialized, so that the op that this holds can use it.
    pub fn can_use(ir: &Body, value: Value) -> bool {
        value
            .defining_op(ir)
            .is_some_and(|op| op.is::<ConstantOp>(ir) || op.is::<ReferenceOfOp>(ir) || op.is::<Self>(ir))
    }
}

fn parse_operation(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    p.expect_keyword("wraps")?;
    let cx = p.cx();
    let offset = p.offset();
    let location = p.location();
    let name = p.string()?;
    let Some(&def) = SPECIALIZABLE.iter().find(|def| name.is(cx, def.name())) else {
        return Err(p.error_at(offset, format!("'{}' cannot be computed when a module is specialized", name.text(cx))));
    };
    let operands = p.operands_in(TokenKind::LParen, TokenKind::RParen)?;
    let mut attrs = Vec::new();
    if p.eat(TokenKind::Less) {
        p.attr_dict(&mut attrs)?;
        p.expect(TokenKind::Greater)?;
    }
    attrs.extend(p.optional_dict()?.and_then(|dict| dict.as_dict(cx)).unwrap_or_default());
    let offset = p.offset();
    let ty = p.colon_type()?;
    let Some(FunctionType { inputs, results: results @ [_] }) = ty.as_function(cx) else {
        return Err(p.error_at(offset, "expected a function type with one result"));
    };
    p.add_typed_operands(op, &operands, inputs)?;
    let operands = std::mem::take(&mut op.operands);
    op.results.extend_from_slice(results);
    p.empty_region(op);
    if let Some(region) = p.last_region(op) {
        let block = p.ir_mut().append_block(region, &[]);
        let b = &mut Builder::new(cx, p.ir_mut(), Position::End(block), location);
        let enclosed = b.build(&OpState::new(def).operands(&operands).results(results));
        attrs.iter().for_each(|entry| b.set_attr(enclosed, &entry.name.text(cx), Some(entry.value)));
        let result = enclosed.result_at(b, 0);
        YieldOp::build(b, result);
    }
    p.op_attrs(op)
}

fn print_operation(op: SpecConstantOperationOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    let Some(enclosed) = op.enclosed(ir) else { return };
    p.str(&format!(" wraps \"{}\"(", enclosed.name(ir)));
    p.values(enclosed.operands(ir));
    p.char(b')');
    if let Some(&Some(indices)) = enclosed.props(ir).first() {
        p.entries(" <{", &[(b"indices", indices)]);
        p.char(b'>');
    }
    p.optional_dict(enclosed.attr_dict(ir));
    p.str(" : ");
    p.function_type(&enclosed.operands(ir).type_list(), &enclosed.results(ir).type_list());
}

fn verify_operation(op: SpecConstantOperationOp, ir: &Scope<'_>) -> Result {
    let pair = op.enclosed(ir).and_then(|first| Some((first, first.next(ir)?.cast::<YieldOp>(ir)?)));
    let Some((enclosed, end)) = pair.filter(|pair| SpecConstantOperationOp::can_hold(pair.0.def(ir))) else {
        return Err(op.error(
            ir,
            "must hold one op that can be computed when the module is specialized, and 'spirv.mlir.yield'",
        ));
    };
    ensure!(
        op,
        ir,
        enclosed.operands(ir).all(|value| SpecConstantOperationOp::can_use(ir, value)),
        "can compute only with constants"
    );
    ensure!(op, ir, end.value(ir) == enclosed.result_at(ir, 0), "must yield the result of the op that it holds");
    expect_type(*op, ir, "its result", op.result(ir).ty(ir), end.value(ir).ty(ir))
}
