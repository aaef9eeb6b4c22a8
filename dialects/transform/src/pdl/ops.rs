//! The ops that describe what a pattern matches, and what it builds.

use tessir_engine::def::prop::SymbolName;
use tessir_engine::*;

use super::syntax::{NAMED_OPERANDS, RANGE_TYPE, RESULTS_TYPE};
use super::{BUILT_RANGE, Benefit, Count, DIALECT, HANDLE, TYPES, TypeArray, VALUES, verify};
use super::{attribute, operation, ty, type_range, value, value_range};
use crate::transform::Strings;

ops! { DIALECT = "pdl";
    /// A pattern: the ops that describe what it matches, and then its rewrite.
    "pattern" PatternOp {benefit: Benefit, sym_name?: SymbolName} regions(body_region: OneBlock)
        "($sym_name^)? `:` `benefit` `(` $benefit `)` attr-dict-with-keyword $body_region"
        : Isolated + SingleBlock + Symbol, verify_regions = verify::pattern, default_dialect = "pdl";

    /// Ends a pattern, and says what to do with a match: in its region, or by the name of a function of the host.
    "rewrite" RewriteOp(root?: operation(), external_args: [HANDLE]) {callee "name"?: Ident} regions(body_region)
        "($root^)? (`with` $callee^ (`(` $external_args^ `:` type($external_args) `)`)?)? ($body_region^)? \
         attr-dict-with-keyword" : Terminator + NoTerminator + NoRegionArgs + SingleBlock,
        parent = PatternOp, verify_regions = verify::rewrite, default_dialect = "pdl";

    /// Asks a function of the host whether the match holds.
    "apply_native_constraint" ApplyNativeConstraintOp(args: [HANDLE]) {callee "name": Ident, isNegated: bool = false}
        -> (outputs: [HANDLE]) "$callee `(` $args `:` type($args) `)` (`:` type($outputs)^)? attr-dict",
        parent = PatternOp, verify = verify::constraint;

    /// Calls a function of the host while rewriting.
    "apply_native_rewrite" ApplyNativeRewriteOp(args: [HANDLE]) {callee "name": Ident} -> (outputs: [HANDLE])
        "$callee (`(` $args^ `:` type($args) `)`)? (`:` type($outputs)^)? attr-dict",
        parent = RewriteOp, verify = verify::native_rewrite;

    /// An attribute: any, one of a type, or a given one.
    "attribute" AttributeOp(value_type?: ty()) {constant "value"?: Attr} -> (result: attribute())
        "(`:` $value_type^)? (`=` $constant^)? attr-dict-with-keyword", verify = verify::attribute;

    /// A value that is defined outside the pattern.
    "operand" OperandOp(value_type?: ty()) -> (result: value()) "(`:` $value_type^)? attr-dict",
        parent = PatternOp, verify = verify::is_bound;
    /// Any number of such values.
    "operands" OperandsOp(value_type?: type_range()) -> (result: value_range()) "(`:` $value_type^)? attr-dict",
        parent = PatternOp, verify = verify::is_bound;

    /// An op to match, or in a rewrite one to build.
    "operation" OperationOp(operand_values: [VALUES], attribute_values: [attribute()], type_values: [TYPES])
        {opName?: Ident, attributeValueNames: Strings} -> (result: operation())
        "($opName^)? (`(` $operand_values^ `:` type($operand_values) `)`)? \
         custom<NamedOperands>($attribute_values, $attributeValueNames) \
         (`->` `(` $type_values^ `:` type($type_values) `)`)? attr-dict", verify = verify::operation;

    /// One result of an op.
    "result" ResultOp(source: operation()) {index: Count} -> (result: value()) "$index `of` $source attr-dict" : Pure;
    /// A group of results of an op, or all.
    "results" ResultsOp(source: operation()) {index?: Count} -> (result: VALUES)
        "($index^)? `of` $source custom<ResultsType>(ref($index), type($result)) attr-dict" : Pure,
        verify = verify::results;

    /// A type: any, or a given one.
    "type" TypeOp {constantType?: Type} -> (result: ty()) "attr-dict (`:` $constantType^)?", verify = verify::types;
    /// Any number of types, or given ones.
    "types" TypesOp {constantTypes?: TypeArray} -> (result: type_range()) "attr-dict (`:` $constantTypes^)?",
        verify = verify::types;

    /// Joins values or types, and ranges of them.
    "range" RangeOp(arguments: [HANDLE]) -> (result: BUILT_RANGE)
        "($arguments^ `:` type($arguments))? custom<RangeType>(ref(type($arguments)), type($result)) attr-dict" : Pure,
        parent = RewriteOp, verify = verify::check_range;

    /// Erases an op.
    "erase" EraseOp(target: operation()) "$target attr-dict", parent = RewriteOp;

    /// Replaces an op by another, or by values.
    "replace" ReplaceOp(target: operation(), new_op?: operation(), new_values: [VALUES])
        "$target `with` (`(` $new_values^ `:` type($new_values) `)`)? ($new_op^)? attr-dict",
        parent = RewriteOp, verify = verify::replace;
}

impl PatternOp {
    /// The op that ends it, a row of its body.
    pub fn rewrite(self, ir: &Body) -> RewriteOp {
        let body = self.body(ir);
        body.entry().and_then(|block| block.last(body)?.cast(body)).expect("a pattern ends in a rewrite")
    }
}
