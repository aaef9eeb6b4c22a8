//! The `builtin` dialect, which every context has loaded. Its types and attributes are the kinds of
//! [`Type`](crate::Type) and [`Attr`](crate::Attr).

pub mod types;

use crate::constraint::ANY;
use crate::def::prop::SymbolName;
use crate::interfaces::Cast;
use crate::{DialectDef, Extension, Folded, Folder, Ident, OpKind, Promise, Result, Scope, Subject, ops};

/// The dialect's descriptor.
pub static DIALECT: DialectDef =
    DialectDef::new("builtin")
        .ops(&[OPS])
        .types(types::ALL)
        .promises(&[Promise::new::<Cast>(Subject::Op(UnrealizedConversionCastOp::DEF), CASTS)]);

const CASTS: &str = "builtin-casts";

/// The extension `builtin-casts`, which makes `unrealized_conversion_cast` a [`Cast`].
pub fn casts_extension() -> Extension {
    Extension::new(CASTS).needs(&[&DIALECT]).run(|changes| {
        changes.attach(UnrealizedConversionCastOp::DEF, Cast(|_, _, _| true));
        Ok(())
    })
}

ops! { DIALECT = "builtin";
    /// A symbol table that holds any ops, in any order.
    "module" ModuleOp {sym_name?: SymbolName, sym_visibility?: Ident} regions(body_region: OneBlock)
        "($sym_name^)? attr-dict-with-keyword $body_region"
        : Isolated + Symbol + SymbolTable + NoTerminator + SingleBlock + Graph + NoRegionArgs + AffineScope,
        verify = verify_module, default_dialect = "builtin";

    /// Stands for a conversion between types while a lowering is incomplete.
    "unrealized_conversion_cast" UnrealizedConversionCastOp(inputs: [ANY]) -> (outputs: [ANY])
        "($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict" : Pure, verify = verify_cast, fold = fold_cast;
}

fn verify_module(op: ModuleOp, ir: &Scope<'_>) -> Result {
    match op.attrs(ir).iter().find(|entry| !entry.name.bytes(ir).contains(&b'.')) {
        Some(entry) => Err(op.error(
            ir,
            format_args!("has the attribute '{}', but its names need a dialect prefix", entry.name.text(ir)),
        )),
        None => Ok(()),
    }
}

fn verify_cast(op: UnrealizedConversionCastOp, ir: &Scope<'_>) -> Result {
    if op.outputs(ir).is_empty() { Err(op.error(ir, "needs at least one result")) } else { Ok(()) }
}

/// A cast to the same types, or back from where another came, gives the original values.
fn fold_cast(op: UnrealizedConversionCastOp, f: &mut Folder<'_>) -> Option<Folded> {
    let inputs = op.inputs(f);
    let outputs = op.outputs(f);
    if inputs.types().eq(outputs.types()) {
        return Some(inputs.collect());
    }
    let earlier: UnrealizedConversionCastOp = inputs.get(0)?.defined_by(f)?;
    (earlier.outputs(f).eq(inputs) && earlier.inputs(f).types().eq(outputs.types()))
        .then(|| earlier.inputs(f).collect())
}
