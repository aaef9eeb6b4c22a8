//! Part of the `vector` dialect: printing, loading and storing vectors, and taking them apart.

mod fold;
mod verify;

use tessir_engine::constraint::{ANY, MEMREF, VECTOR};
use tessir_engine::def::TypeConstraint;
use tessir_engine::def::prop::I64Array;
use tessir_engine::interfaces::MaterializeConstant;
use tessir_engine::{DialectDef, Ident, Implementation, Inline, enumeration, ops};

use tessir_core_dialects::memref::Alignment;
use tessir_core_dialects::mixed::DYNAMIC_INDEX_LIST;

/// The dialect's descriptor.
pub static DIALECT: DialectDef = DialectDef::new("vector")
    .partial()
    .ops(&[OPS])
    .attrs(&[PrintPunctuation::ATTR])
    .depends_on(&[&tessir_core_dialects::arith::DIALECT, &tessir_core_dialects::ub::DIALECT])
    .implements(&[
        Implementation::of(&Inline::ALWAYS),
        Implementation::of(&MaterializeConstant(tessir_core_dialects::arith::materialize)),
    ])
    .promises(&[tessir_core_dialects::lowering::promise_lowering(&DIALECT, "vector-to-llvm")]);

/// The position that selects no element: extracting or inserting there gives poison.
pub const POISON_INDEX: i64 = -1;

enumeration! {
    /// What `vector.print` writes after its operand.
    pub enum PrintPunctuation as DIALECT["vector.punctuation"] {
        NoPunctuation = 0 "no_punctuation",
        NewLine = 1 "newline",
        Comma = 2 "comma",
        Open = 3 "open",
        Close = 4 "close",
    }
}

const PRINTABLE: TypeConstraint =
    TypeConstraint::new("a number or a vector", |cx, ty| ty.is_number() || ty.as_vector(cx).is_some());

ops! { DIALECT = "vector";
    /// Prints a number, a vector, a string or punctuation to the standard output.
    "print" PrintOp(source?: PRINTABLE)
        {punctuation: PrintPunctuation = PrintPunctuation::NewLine, stringLiteral?: Ident}
        "($source^ `:` type($source))? oilist(`str` $stringLiteral | `punctuation` $punctuation) attr-dict",
        verify = verify::print, effects = [Write];

    /// Reads a vector of the elements that start at the indices.
    "load" LoadOp(base: MEMREF, indices: [Type::INDEX]) {nontemporal?: bool = false, alignment?: Alignment}
        -> (result: VECTOR)
        "$base `[` $indices `]` attr-dict `:` type($base) `,` type($result)",
        verify = verify::load, effects = [Read(base)], fold = fold::access;

    /// Writes a vector to the elements that start at the indices.
    "store" StoreOp(value_to_store: VECTOR, base: MEMREF, indices: [Type::INDEX])
        {nontemporal?: bool = false, alignment?: Alignment}
        "$value_to_store `,` $base `[` $indices `]` attr-dict `:` type($base) `,` type($value_to_store)",
        verify = verify::store, effects = [Write(base)], fold = fold::access;

    /// The element, or the vector of lower rank, at a position.
    "extract" ExtractOp(source: VECTOR, dynamic_position: [Type::INDEX]) {static_position: I64Array} -> (result: ANY)
        "$source `` custom<DynamicIndexList>($dynamic_position, $static_position) attr-dict `:` type($result) `from` \
         type($source)"
        : Pure, verify = verify::extract, fold = fold::extract;

    /// A copy of a vector with another element, or vector of lower rank, at a position.
    "insert" InsertOp<V: VECTOR>(value_to_store: ANY, dest: V, dynamic_position: [Type::INDEX])
        {static_position: I64Array} -> (result: V)
        "$value_to_store `,` $dest custom<DynamicIndexList>($dynamic_position, $static_position)
         attr-dict \
         `:` type($value_to_store) `into` type($dest)"
        : Pure, verify = verify::insert, fold = fold::insert, canonicalize = [fold::fold_earlier_inserts];
}
