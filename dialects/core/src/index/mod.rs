//! The `index` dialect: arithmetic on `index` scalars. Its folds hold whether the target's index has 32 or 64 bits.

mod fold;
mod ops;

pub use ops::*;
use tessir_engine::interfaces::MaterializeConstant;
use tessir_engine::text::TokenKind;
use tessir_engine::{Attr, AttrDef, Builder, DialectDef, Implementation, Inline, Property, Type, Value, property};

use crate::arith::CmpIPredicate;

/// The dialect's descriptor.
pub static DIALECT: DialectDef = DialectDef::new("index")
    .ops(&[OPS])
    .attrs(&[&PREDICATE])
    .implements(&[Implementation::of(&Inline::ALWAYS), Implementation::of(&MATERIALIZE)])
    .promises(&[crate::lowering::promise_lowering(&DIALECT, "index-to-llvm")]);

const MATERIALIZE: MaterializeConstant = MaterializeConstant(materialize);

fn materialize(b: &mut Builder<'_>, attr: Attr, ty: Type) -> Option<Value> {
    match attr.as_bool() {
        _ if attr.ty(b) != Some(ty) => None,
        Some(value) => Some(BoolConstantOp::emit(b, value)),
        None => attr.as_i64(b).filter(|_| ty.is_index()).map(|value| ConstantOp::emit(b, value)),
    }
}

/// The property of `index.cmp`, written `#index<cmp_predicate eq>`. Its cases are those of `arith.cmpi`.
pub enum IndexCmpPredicate {}

static PREDICATE: AttrDef = AttrDef::new(
    &DIALECT,
    "index.cmp_predicate",
    |p| CmpIPredicate::parse(p).map(|predicate| IndexCmpPredicate::make(p, predicate)),
    |p, attr| {
        p.char(b' ');
        p.str(IndexCmpPredicate::get(p.cx(), attr).map_or("", CmpIPredicate::keyword));
    },
);

property!(IndexCmpPredicate => CmpIPredicate, "an #index<cmp_predicate ...>",
    |cx, attr| CmpIPredicate::get(cx, (*attr.params(cx, &PREDICATE)?.first()?)?),
    |cx, predicate| Attr::dialect(cx, &PREDICATE, &[Some(predicate.attr(cx))]),
    syntax(
        |p| CmpIPredicate::starts(p) || p.at(TokenKind::HashIdent),
        |p| p.stripped_attr(&PREDICATE),
        |p, attr| p.str(IndexCmpPredicate::get(p.cx(), attr).map_or("", CmpIPredicate::keyword))
    )
);
