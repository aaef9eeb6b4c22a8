//! The names of traits in a declaration.

use syn::{Error, Ident, Result};

use crate::declaration::constant_case;

/// The engine's `Traits`, and the two names that only say how operands are grouped.
const NAMES: &[&str] = &[
    "AffineScope",
    "AllocationScope",
    "Commutative",
    "Constant",
    "ContextFreeSyntax",
    "Convergent",
    "Elementwise",
    "Graph",
    "Idempotent",
    "Involution",
    "Isolated",
    "NoEffects",
    "NoRegionArgs",
    "NoTerminator",
    "Predicating",
    "Pure",
    "RecursiveEffects",
    "RecursivelySpeculatable",
    "ReturnLike",
    "SameShape",
    "SameVariadicSize",
    "Segments",
    "SingleBlock",
    "Speculatable",
    "Symbol",
    "SymbolTable",
    "Terminator",
];

/// What to write for a trait that MLIR names otherwise.
fn translation(name: &str) -> Option<&'static str> {
    Some(match name {
        "IsolatedFromAbove" | "IsIsolatedFromAbove" => "`Isolated`",
        "NoMemoryEffect" | "NoSideEffect" => "`NoEffects`",
        "RecursiveMemoryEffects" => "`RecursiveEffects`",
        "AlwaysSpeculatable" => "`Speculatable`",
        "ConstantLike" => "`Constant`",
        "IsTerminator" => "`Terminator`",
        "IsCommutative" => "`Commutative`",
        "NoRegionArguments" => "`NoRegionArgs`",
        "AutomaticAllocationScope" => "`AllocationScope`",
        "HasOnlyGraphRegion" => "`Graph`",
        "GraphRegionNoTerminator" => "`Graph + NoTerminator + SingleBlock`",
        "SameOperandsAndResultShape" => "`SameShape`",
        "AttrSizedOperandSegments" => "`Segments`",
        "SameVariadicOperandSize" | "SameVariadicResultSize" => "`SameVariadicSize`",
        "SameOperandsAndResultType" | "SameTypeOperands" | "AllTypesMatch" => {
            "a type variable: `<T: ANY>(lhs: T, rhs: T) -> (result: T)`"
        }
        "SingleBlockImplicitTerminator" => "`SingleBlock, terminator = YieldOp`",
        "HasParent" | "ParentOneOf" => "the option `parent = [...]`",
        "InferTypeOpInterface" | "InferTypeOpAdaptor" => "the option `infer = function`",
        _ => return None,
    })
}

/// The name of the constant of `Traits` that `ident` stands for.
pub fn constant(ident: &Ident) -> Result<Ident> {
    let constant = constant_case(ident);
    if NAMES.iter().any(|name| constant_case(&Ident::new(name, ident.span())) == constant) {
        return Ok(constant);
    }
    let message = match translation(&ident.to_string()) {
        Some(own) => format!("`{ident}` is MLIR's name; write {own}"),
        None => format!("`{ident}` is neither an earlier shape nor a trait; the traits are {}", NAMES.join(", ")),
    };
    Err(Error::new(ident.span(), message))
}
