//! The `ub` dialect: poison values and code that cannot be reached.

use tessir_engine::constraint::ANY;
use tessir_engine::interfaces::MaterializeConstant;
use tessir_engine::{Attr, AttrDef, Builder, Context, DialectDef, Implementation, Inline, Type, Value, ops, property};

/// The dialect's descriptor.
pub static DIALECT: DialectDef = DialectDef::new("ub")
    .ops(&[OPS])
    .attrs(&[&POISON])
    .implements(&[Implementation::of(&Inline::ALWAYS), Implementation::of(&MATERIALIZE)])
    .promises(&[crate::lowering::promise_lowering(&DIALECT, "ub-to-llvm")]);

const MATERIALIZE: MaterializeConstant = MaterializeConstant(materialize);

static POISON: AttrDef = AttrDef::new(&DIALECT, "ub.poison", |p| Ok(PoisonAttr::get(p)), |_, _| {});

/// `#ub.poison`, the constant that a poison value is.
pub enum PoisonAttr {}

impl PoisonAttr {
    /// The attribute.
    pub fn get(cx: &Context) -> Attr {
        Attr::dialect(cx, &POISON, &[])
    }

    /// Whether `attr` is it.
    #[inline]
    pub fn is(cx: &Context, attr: Attr) -> bool {
        attr.params(cx, &POISON).is_some()
    }
}

property!(PoisonAttr => Attr, "#ub.poison", |cx, attr| PoisonAttr::is(cx, attr).then_some(attr), |_, attr| attr);

ops! { DIALECT = "ub";
    /// A value that makes what is computed from it poison too. Behaviour that depends on it is undefined.
    "poison" PoisonOp {value: PoisonAttr = PoisonAttr::get(cx)} -> (result: ANY)
        "attr-dict (`<` $value^ `>`)? `:` type($result)" : Constant + Pure;

    /// Ends a block. Reaching it is undefined behaviour.
    "unreachable" UnreachableOp "attr-dict" : Terminator;
}

/// Builds a poison value of type `ty`, if `attr` is `#ub.poison`.
pub fn materialize(b: &mut Builder<'_>, attr: Attr, ty: Type) -> Option<Value> {
    PoisonAttr::is(b, attr).then(|| PoisonOp::emit(b, ty))
}
