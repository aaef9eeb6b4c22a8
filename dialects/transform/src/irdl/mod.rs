//! The `irdl` dialect: definitions of dialects as IR.

mod syntax;
mod verify;

use syntax::*;
pub use syntax::{Variadicities, Variadicity};
use tessir_engine::def::prop::{Flag, SymbolName, SymbolPath};
use tessir_engine::*;

use crate::transform::Strings;

/// The dialect's descriptor.
pub static DIALECT: DialectDef =
    DialectDef::new("irdl").ops(&[OPS]).types(&[&CONSTRAINT, &REGION]).attrs(&[Variadicity::ATTR, &VARIADICITIES]);

static CONSTRAINT: TypeDef = TypeDef::new(&DIALECT, "irdl.attribute", |p| Ok(constraint(p)), |_, _| {});
static REGION: TypeDef = TypeDef::new(&DIALECT, "irdl.region", |p| Ok(region_constraint(p)), |_, _| {});

/// `!irdl.attribute`, the type of a constraint on a type or an attribute.
pub fn constraint(cx: &Context) -> Type {
    Type::dialect(cx, &CONSTRAINT, &[])
}

/// `!irdl.region`, the type of a constraint on a region.
pub fn region_constraint(cx: &Context) -> Type {
    Type::dialect(cx, &REGION, &[])
}

ops! { DIALECT = "irdl";
    /// Defines a dialect.
    "dialect" DialectOp {sym_name: SymbolName} regions(body_region: OneBlock)
        : Isolated + NoTerminator + SingleBlock + Symbol + SymbolTable,
        parse = parse_definition, print = print_definition,
        verify = verify::dialect, verify_symbols = verify::references;

    shape Definition {sym_name: SymbolName} regions(body_region: OneBlock)
        : NoTerminator + SingleBlock + NoRegionArgs + Symbol, parent = DialectOp,
        parse = parse_definition, print = print_definition, verify_regions = verify::definition;
    /// Defines a type.
    "type" TypeOp: Definition;
    /// Defines an attribute.
    "attribute" AttributeOp: Definition;
    /// Defines an op.
    "operation" OperationOp: Definition;

    /// The parameters of a type or an attribute.
    "parameters" ParametersOp(args: [constraint()]) {names: Strings} "`` custom<NamedList>($args, $names) attr-dict",
        parent = [AttributeOp, TypeOp], verify = verify::list;

    shape Values(args: [constraint()]) {names: Strings, variadicity: Variadicities}
        "`` custom<NamedList>($args, $names, $variadicity) attr-dict", parent = OperationOp, verify = verify::list;
    /// The operands of an op.
    "operands" OperandsOp: Values;
    /// The results of an op.
    "results" ResultsOp: Values;

    /// The attributes that an op must have.
    "attributes" AttributesOp(args: [constraint()]) {names "attributeValueNames": Strings}
        "custom<AttributeList>($args, $names) attr-dict", parent = OperationOp, verify = verify::list;

    /// The regions of an op.
    "regions" RegionsOp(args: [region_constraint()]) {names: Strings} "`` custom<NamedList>($args, $names) attr-dict",
        parent = OperationOp, verify = verify::list;

    /// A region, which may have given arguments and a given number of blocks.
    "region" RegionOp(args: [constraint()]) {numberOfBlocks?: i32, constrainedArguments: Flag}
        -> (output: region_constraint())
        "`` (`(` $args $constrainedArguments^ `)`)? `` (` ` `with` `size` $numberOfBlocks^)? attr-dict",
        parent = OperationOp, verify = verify::region;

    /// Accepts one type or attribute.
    "is" IsOp {expected: Attr} -> (output: constraint()) "$expected ` ` attr-dict" : Pure,
        parent = [TypeOp, AttributeOp, OperationOp];
    /// Accepts all types or attributes of one kind, whatever their parameters.
    "base" BaseOp {base_ref?: SymbolPath, base_name?: Ident} -> (output: constraint())
        "($base_ref^)? ($base_name^)? ` ` attr-dict",
        parent = [TypeOp, AttributeOp, OperationOp], verify = verify::base;
    /// Accepts those of one kind whose parameters meet constraints.
    "parametric" ParametricOp(args: [constraint()]) {base_type: SymbolPath} -> (output: constraint())
        "$base_type `<` $args `>` ` ` attr-dict" : Pure, parent = [TypeOp, AttributeOp, OperationOp];
    /// Accepts anything.
    "any" AnyOp -> (output: constraint()) "attr-dict", parent = [TypeOp, AttributeOp, OperationOp];

    shape Combination(args: [constraint()]) -> (output: constraint()) "`(` $args `)` ` ` attr-dict",
        parent = [TypeOp, AttributeOp, OperationOp], verify = verify::combination;
    /// Accepts what one of its operands does.
    "any_of" AnyOfOp: Combination;
    /// Accepts what all its operands do.
    "all_of" AllOfOp: Combination;

    /// A condition in C++, for MLIR's generators. It cannot be checked at run time.
    "c_pred" CPredOp {pred: Ident} -> (output: constraint()) "$pred ` ` attr-dict";
}
