//! Building vectors, arrays and structs, and taking them apart.

use tessir_engine::constraint::element_of;
use tessir_engine::text::TokenKind;
use tessir_engine::text::ops::{OpParser, ParsedOp, Printer};
use tessir_engine::{Attr, Builder, Context, Op, Result, Scope, Type, Value, ops, property};

use super::constraints::*;
use super::{DIALECT, element_at, element_count, fold};

/// The kind of a property that is an array of `i32` attributes.
pub enum Literals {}

property!(Literals => Vec<i32>, "an array of i32",
    |cx, attr| attr.as_array(cx)?.iter().map(|&item| <i32 as tessir_engine::Property>::get(cx, item)).collect(),
    |cx, values| Attr::array(cx,
        &values.iter().map(|&value| Attr::int(cx, Type::I32, value.into())).collect::<Vec<_>>()));

ops! { DIALECT = "spirv";
    /// A composite of these parts. The parts of a vector may be shorter vectors.
    "CompositeConstruct" CompositeConstructOp(constituents: [VALUE]) -> (result: COMPOSITE)
        "$constituents attr-dict `:` `(` type($constituents) `)` `->` type($result)" : Pure, verify = verify_construct;
    /// The part of a composite at a constant position.
    "CompositeExtract" CompositeExtractOp(composite: COMPOSITE) {indices: Literals} -> (component: VALUE) : Pure,
        parse = parse_extract, print = print_extract, verify = verify_extract, fold = fold::extract;
    /// A composite with the part at a constant position replaced.
    "CompositeInsert" CompositeInsertOp<T: COMPOSITE>(object: VALUE, composite: T) {indices: Literals} -> (result: T)
        : Pure, parse = parse_insert, print = print_insert, verify = verify_insert;
    /// The component of a vector at a computed position.
    "VectorExtractDynamic" VectorExtractDynamicOp<T: VECTOR>(vector: T, index: INT) -> (result: element_of(T))
        "$vector `[` $index `]` attr-dict `:` type($vector) `,` type($index)" : Pure,
        implements = [tessir_engine::interfaces::Precondition::UNPROVEN];
    /// A vector with the component at a computed position replaced.
    "VectorInsertDynamic" VectorInsertDynamicOp<T: VECTOR>(vector: T, component: element_of(T), index: INT)
        -> (result: T)
        "$component `,` $vector `[` $index `]` attr-dict `:` type($vector) `,` type($index)"
        : Pure, implements = [tessir_engine::interfaces::Precondition::UNPROVEN];
    /// A vector of components chosen from two others; -1 leaves one undefined.
    "VectorShuffle" VectorShuffleOp(vector1: VECTOR, vector2: VECTOR) {components: Literals} -> (result: VECTOR)
        "attr-dict $components $vector1 `,` $vector2 `:` type($vector1) `,` type($vector2) `->` type($result)"
        : Pure, verify = verify_shuffle;
    /// Its operand, as a value that can have decorations of its own. MLIR has no such op.
    "CopyObject" CopyObjectOp<T: VALUE>(operand: T) -> (result: T) "$operand attr-dict `:` type($operand)" : Pure;
    /// A composite as a type that differs only in its layout. MLIR has no such op.
    "CopyLogical" CopyLogicalOp(operand: COMPOSITE) -> (result: COMPOSITE)
        "$operand attr-dict `:` type($operand) `to` type($result)"
        : Pure;
}

impl CompositeExtractOp {
    /// Builds the op with the type of the part at `indices`, if there is one.
    pub fn part(b: &mut Builder<'_>, composite: Value, indices: &[i32]) -> Option<Value> {
        let ty = type_at(b, composite.ty(b), indices).ok()?;
        Some(Self::emit(b, ty, composite, indices.to_vec()))
    }
}

fn type_at(cx: &Context, composite: Type, indices: &[i32]) -> Result<Type, String> {
    if indices.is_empty() {
        return Err("needs at least one index".into());
    }
    indices.iter().try_fold(composite, |ty, &index| {
        let position =
            u32::try_from(index).ok().filter(|&index| element_count(cx, ty).is_none_or(|count| index < count));
        position
            .and_then(|index| element_at(cx, ty, index))
            .ok_or_else(|| format!("finds no part {index} in '{}'", ty.display(cx)))
    })
}

fn parse_extract(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let composite = p.operand()?;
    let offset = p.offset();
    let indices = p.attr()?;
    p.op_attrs(op)?;
    let ty = p.colon_type()?;
    let positions = <Literals as tessir_engine::Property>::get(p, indices);
    let positions = positions.ok_or_else(|| p.error_at(offset, "expected positions such as `[0 : i32]`"))?;
    p.add_operands(op, &[composite], ty)?;
    op.set(CompositeExtractOp::INDICES, indices);
    op.results
        .push(type_at(p, ty, &positions).map_err(|why| p.error_at(offset, format!("'{}' op {why}", op.def().name())))?);
    Ok(())
}

fn print_access(op: Op, p: &mut Printer<'_>) {
    p.char(b' ');
    p.values(op.operands(p.ir()));
    if let Some(indices) = op.prop(p.ir(), 0) {
        p.attr(indices);
    }
    p.op_attrs(op, &[0]);
    p.str(" : ");
}

fn print_extract(op: Op, p: &mut Printer<'_>) {
    print_access(op, p);
    let ir = p.ir();
    p.types(op.operands(ir).types());
}

fn parse_insert(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let object = p.operand()?;
    p.expect(TokenKind::Comma)?;
    let composite = p.operand()?;
    let indices = p.attr()?;
    p.op_attrs(op)?;
    let object_type = p.colon_type()?;
    p.expect_keyword("into")?;
    let ty = p.ty()?;
    op.set(CompositeInsertOp::INDICES, indices);
    op.results.push(ty);
    p.add_typed_operands(op, &[object, composite], &[object_type, ty])
}

fn print_insert(op: Op, p: &mut Printer<'_>) {
    print_access(op, p);
    let ir = p.ir();
    p.separated(op.operands(ir).types(), " into ", |p, ty| p.ty(ty));
}

fn verify_extract(op: CompositeExtractOp, ir: &Scope<'_>) -> Result {
    let part = type_at(ir, op.composite(ir).ty(ir), &op.indices(ir)).map_err(|why| op.error(ir, why))?;
    expect_type(*op, ir, "its result", op.component(ir).ty(ir), part)
}

fn verify_insert(op: CompositeInsertOp, ir: &Scope<'_>) -> Result {
    let part = type_at(ir, op.composite(ir).ty(ir), &op.indices(ir)).map_err(|why| op.error(ir, why))?;
    expect_type(*op, ir, "what it inserts", op.object(ir).ty(ir), part)
}

fn verify_construct(op: CompositeConstructOp, ir: &Scope<'_>) -> Result {
    let ty = op.result(ir).ty(ir);
    let parts = op.constituents(ir).types();
    let is_vector = ty.as_vector(ir).is_some();
    let Some(count) = element_count(ir, ty).or(COOPERATIVE.accepts(ir, ty).then_some(1)) else {
        return Err(op.error(ir, "cannot build an array whose length is not known"));
    };
    let given: i64 = parts.clone().map(|part| if is_vector { length(ir, part) } else { 1 }).sum();
    ensure!(op, ir, given == count.into(), "needs {count} parts for '{}', but has {given}", ty.display(ir));
    for (part, index) in parts.zip(0..) {
        let found = if is_vector { component(ir, part) } else { part };
        let expected = element_at(ir, ty, index).unwrap_or(ty);
        if found != expected {
            return expect_type(*op, ir, &format!("part #{index}"), found, expected);
        }
    }
    Ok(())
}

fn verify_shuffle(op: VectorShuffleOp, ir: &Scope<'_>) -> Result {
    let [first, second, result] = [op.vector1(ir), op.vector2(ir), op.result(ir)].map(|value| value.ty(ir));
    let components = op.components(ir);
    let count = length(ir, result);
    let available = length(ir, first) + length(ir, second);
    ensure!(
        op,
        ir,
        [first, second].iter().all(|&ty| component(ir, ty) == component(ir, result)),
        "needs vectors of one element type"
    );
    ensure!(op, ir, components.len() as i64 == count, "gives {count} components, but chooses {}", components.len());
    ensure!(
        op,
        ir,
        components.iter().all(|&index| (-1..available).contains(&index.into())),
        "can choose only -1, or 0 to {}",
        available - 1
    );
    Ok(())
}
