//! Reading and writing the parts of structs, arrays and vectors.

use tessir_engine::arena::TypeList;
use tessir_engine::constraint::{SIGNLESS_INT, element_of};
use tessir_engine::def::OpInputs;
use tessir_engine::def::prop::{I32Array, I64Array};
use tessir_engine::interned::{TypeKind, VectorType};
use tessir_engine::text::ops::{Directive, OpParser, Part, Parts};
use tessir_engine::*;

use super::types::{AGGREGATE, VALUE, VECTOR};
use super::{DIALECT, element_at};

ops! { DIALECT = "llvm";
    /// A part of a struct or array.
    // The format ends in a space, as the text that MLIR prints does.
    "extractvalue" ExtractValueOp(container: AGGREGATE) {position: I64Array} -> (res: VALUE)
        "$container `` $position attr-dict `:` type($container) ` `"
        : Pure, infer = infer_extract, fold = super::folds::extract;
    /// A struct or array with one part replaced.
    "insertvalue" InsertValueOp<T: AGGREGATE>(container: T, value: VALUE) {position: I64Array} -> (res: T)
        "$value `,` $container `` $position attr-dict `:` type($container) custom<PartType>(type($value), \
         ref(type($container)), ref($position))"
        : Pure, verify = verify_insert;
    /// An element of a vector.
    "extractelement" ExtractElementOp<T: VECTOR>(vector: T, position: SIGNLESS_INT) -> (res: element_of(T))
        "$vector `[` $position `:` type($position) `]` attr-dict `:` type($vector)" : Pure;
    /// A vector with one element replaced.
    "insertelement" InsertElementOp<T: VECTOR>(vector: T, value: element_of(T), position: SIGNLESS_INT) -> (res: T)
        "$value `,` $vector `[` $position `:` type($position) `]` attr-dict `:` type($vector)" : Pure;
    /// The elements of two vectors that a mask picks.
    "shufflevector" ShuffleVectorOp<T: VECTOR>(v1: T, v2: T) {mask: I32Array} -> (res: VECTOR)
        "$v1 `,` $v2 $mask attr-dict `:` type($v1) custom<ShuffledType>(type($res), ref(type($v1)), ref($mask))" : Pure,
        verify = verify_shuffle, fold = super::folds::shuffle;
}

const PART_TYPE: Directive = Directive::new(
    |p, parts, args| {
        derive_type(p, parts, args, |cx, container, position| element_at(cx, container, position.as_i64_array(cx)?))
    },
    |_, _, _| {},
)
.context_free();

const SHUFFLED_TYPE: Directive = Directive::new(
    |p, parts, args| {
        derive_type(p, parts, args, |cx, source, mask| {
            let source = source.as_vector(cx).filter(|vector| vector.shape.len() == 1)?;
            let len = mask.as_i32_array(cx)?.len();
            (len > 0).then(|| Type::new(cx, TypeKind::Vector(VectorType { shape: &[len as i64], ..source })))
        })
    },
    |_, _, _| {},
)
.context_free();

/// Gives `args[0]` the type that follows from the type `args[1]` and the property `args[2]`.
fn derive_type(
    p: &OpParser<'_>,
    parts: &mut Parts<'_>,
    args: &[Part],
    derive: fn(&Context, Type, Attr) -> Option<Type>,
) -> Result {
    let ty =
        parts.types(args[1]).next().zip(parts.get(args[2])).and_then(|(source, position)| derive(p, source, position));
    let ty = ty.ok_or_else(|| {
        Diagnostic::error(parts.op.location(), "the position or mask does not fit the type that is written")
    })?;
    parts.add_type(args[0], ty);
    Ok(())
}

fn part_type(cx: &Context, container: Type, position: &[i64]) -> Result<Type, String> {
    element_at(cx, container, position)
        .ok_or_else(|| format!("has no position {position:?} in '{}'", container.display(cx)))
}

fn infer_extract(inputs: &OpInputs<'_>) -> Result<TypeList, String> {
    let position = inputs.prop::<I64Array>(ExtractValueOp::POSITION)?;
    Ok(TypeList::from_slice(&[part_type(inputs, inputs.operand(ExtractValueOp::CONTAINER), position)?]))
}

fn verify_insert(op: InsertValueOp, ir: &Scope<'_>) -> Result {
    let position = op.position(ir);
    let needed = part_type(ir, op.container(ir).ty(ir), position).map_err(|fault| op.error(ir, fault))?;
    let found = op.value(ir).ty(ir);
    if found == needed {
        return Ok(());
    }
    Err(op.error(ir, format_args!("has '{}' at {position:?}, not '{}'", needed.display(ir), found.display(ir))))
}

fn verify_shuffle(op: ShuffleVectorOp, ir: &Scope<'_>) -> Result {
    if op.v1(ir).ty(ir).as_vector(ir).is_some_and(|vector| vector.scalable[0])
        && op.mask(ir).iter().any(|&lane| lane != 0)
    {
        return Err(op.error(ir, "takes scalable vectors, so its mask must be all zeros"));
    }
    Ok(())
}
