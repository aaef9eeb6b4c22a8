//! The `pdl_interp` dialect: patterns as a program, which tests an op step by step and then rewrites it.

mod syntax;

use syntax::*;
use tessir_engine::def::prop::{Array, DictArray, Flag, Signature, SymbolName, SymbolPath};
use tessir_engine::*;

use crate::pdl::syntax::{NAMED_OPERANDS, RANGE_TYPE};
use crate::pdl::{self, ANY_RANGE, BUILT_RANGE, Benefit, Count, HANDLE, TYPES, TypeArray, VALUES, check_range};
use crate::pdl::{attribute, operation, operation_range, ty, type_range, value};
use crate::transform::Strings;

/// The dialect's descriptor.
pub static DIALECT: DialectDef = DialectDef::new("pdl_interp").ops(&[OPS]).depends_on(&[&pdl::DIALECT]);

/// The name of the function that tests an op.
pub const MATCHER: &str = "matcher";
/// The name of the module with the functions that rewrite.
pub const REWRITERS: &str = "rewriters";

/// A property that is a dense list of `i32`.
pub enum Counts {}
/// A property that is an array of arrays of types.
pub enum TypeArrays {}

property!(Counts => Vec<i64>, "dense elements of i32",
|cx, attr| {
    let dense = attr.as_dense(cx).filter(|dense| dense.ty.element(cx) == Some(Type::I32) && dense.len(cx) < 1 << 24)?;
    (0..dense.len(cx)).map(|index| dense.get(cx, index)?.as_i64(cx)).collect()
},
|cx, counts| {
    let numbers = counts.iter().filter_map(|&count| Attr::int(cx, Type::I32, count).as_int(cx).map(|int| int.value()));
    Attr::dense_ints(cx, Type::vector(cx, &[counts.len() as i64], Type::I32), numbers)
});
property!(TypeArrays => &'a [Attr], "an array of arrays of types",
    |cx, attr| attr.as_array(cx).filter(|items| items.iter().all(|&item| TypeArray::get(cx, item).is_some())),
    Attr::array);

ops! { DIALECT = "pdl_interp";
    /// A matcher or a rewriter.
    "func" FuncOp {sym_name: SymbolName, function_type: Signature, arg_attrs?: DictArray, res_attrs?: DictArray}
        regions(body_region: NotEmpty) : Isolated + Symbol,
        parse = parse_func, print = print_func, implements = [FUNCTION_LIKE];
    /// Ends a matcher or a rewriter.
    "finalize" FinalizeOp "attr-dict" : Pure + Terminator;
    /// Goes to a block.
    "branch" BranchOp successors(dest) "$dest attr-dict" : Pure + Terminator;
    /// Runs its region for each element of a range, and then goes on.
    "foreach" ForEachOp(values: ANY_RANGE) regions(body_region) successors(after) : Terminator,
        parse = parse_foreach, print = print_foreach, verify = verify_foreach;
    /// Goes on with the next element.
    "continue" ContinueOp "attr-dict" : Pure + Terminator, parent = ForEachOp;

    /// Asks a function of the host.
    "apply_constraint" ApplyConstraintOp(args: [HANDLE]) {callee "name": Ident, isNegated: bool = false}
        -> (outputs: [HANDLE]) successors(yes, no)
        "$callee `(` $args `:` type($args) `)` (`:` type($outputs)^)? attr-dict `->` $yes `,` $no" : Terminator;
    /// Tests whether two things are the same.
    "are_equal" AreEqualOp<T: HANDLE>(lhs: T, rhs: T) successors(yes, no)
        "$lhs `,` $rhs `:` type($lhs) attr-dict `->` $yes `,` $no" : Pure + Terminator;
    /// Tests whether something has been found.
    "is_not_null" IsNotNullOp(input: HANDLE) successors(yes, no)
        "$input `:` type($input) attr-dict `->` $yes `,` $no" : Pure + Terminator;
    /// Tests an attribute.
    "check_attribute" CheckAttributeOp(input: attribute()) {constantValue: Attr} successors(yes, no)
        "$input `is` $constantValue attr-dict `->` $yes `,` $no" : Pure + Terminator;
    /// Tests the name of an op.
    "check_operation_name" CheckOperationNameOp(input: operation()) {op_name "name": Ident} successors(yes, no)
        "`of` $input `is` $op_name attr-dict `->` $yes `,` $no" : Pure + Terminator;
    /// Tests a type.
    "check_type" CheckTypeOp(input: ty()) {expected "type": Type} successors(yes, no)
        "$input `is` $expected attr-dict `->` $yes `,` $no" : Pure + Terminator;
    /// Tests a range of types.
    "check_types" CheckTypesOp(input: type_range()) {expected "types": TypeArray} successors(yes, no)
        "$input `are` $expected attr-dict `->` $yes `,` $no" : Pure + Terminator;

    shape CheckCount(input: operation()) {count: Count, compareAtLeast: Flag} successors(yes, no)
        "`of` $input `is` (`at_least` $compareAtLeast^)? $count attr-dict `->` $yes `,` $no" : Pure + Terminator;
    /// Tests how many operands an op has.
    "check_operand_count" CheckOperandCountOp: CheckCount;
    /// Tests how many results an op has.
    "check_result_count" CheckResultCountOp: CheckCount;

    /// Goes to the case of an attribute.
    "switch_attribute" SwitchAttributeOp(input: attribute()) {caseValues: Array} successors(otherwise, cases: [Any])
        "$input `to` $caseValues `(` $cases `)` attr-dict `->` custom<DefaultCase>($otherwise)"
        : Pure + Terminator, verify = verify_switch;
    /// Goes to the case of an op's name.
    "switch_operation_name" SwitchOperationNameOp(input: operation()) {caseValues: Strings}
        successors(otherwise, cases: [Any])
        "`of` $input `to` $caseValues `(` $cases `)` attr-dict `->` custom<DefaultCase>($otherwise)"
        : Pure + Terminator, verify = verify_switch;
    /// Goes to the case of a type.
    "switch_type" SwitchTypeOp(input: ty()) {caseValues: TypeArray} successors(otherwise, cases: [Any])
        "$input `to` $caseValues `(` $cases `)` attr-dict `->` custom<DefaultCase>($otherwise)"
        : Pure + Terminator, verify = verify_switch;
    /// Goes to the case of a range of types.
    "switch_types" SwitchTypesOp(input: type_range()) {caseValues: TypeArrays} successors(otherwise, cases: [Any])
        "$input `to` $caseValues `(` $cases `)` attr-dict `->` custom<DefaultCase>($otherwise)"
        : Pure + Terminator, verify = verify_switch;

    shape SwitchCount(input: operation()) {caseValues: Counts} successors(otherwise, cases: [Any])
        "`of` $input `to` $caseValues `(` $cases `)` attr-dict `->` custom<DefaultCase>($otherwise)"
        : Pure + Terminator,
        verify = verify_switch;
    /// Goes to the case of how many operands an op has.
    "switch_operand_count" SwitchOperandCountOp: SwitchCount;
    /// Goes to the case of how many results an op has.
    "switch_result_count" SwitchResultCountOp: SwitchCount;

    /// Notes that a pattern matches, with the arguments for its rewriter.
    "record_match" RecordMatchOp(inputs: [HANDLE], matched_ops: [operation()])
        {rewriter: SymbolPath, rootKind?: Ident, generatedOps?: Strings, benefit: Benefit} successors(dest)
        "$rewriter (`(` $inputs^ `:` type($inputs) `)`)? `:` `benefit` `(` $benefit `)` `,` \
         (`generatedOps` `(` $generatedOps^ `)` `,`)? `loc` `(` `[` $matched_ops `]` `)` \
         (`,` `root` `(` $rootKind^ `)`)? attr-dict `->` $dest" : Terminator;

    /// An attribute of an op.
    "get_attribute" GetAttributeOp(input: operation()) {attr_name "name": Ident} -> (result: attribute())
        "$attr_name `of` $input attr-dict" : Pure;
    /// The type of an attribute.
    "get_attribute_type" GetAttributeTypeOp(input: attribute()) -> (result: ty()) "`of` $input attr-dict" : Pure;
    /// The op that defines a value, or the first of a range.
    "get_defining_op" GetDefiningOpOp(input: VALUES) -> (result: operation())
        "`of` $input `:` type($input) attr-dict" : Pure;
    /// The ops that use a value, or those of a range.
    "get_users" GetUsersOp(input: VALUES) -> (result: operation_range())
        "`of` $input `:` type($input) attr-dict" : Pure;
    /// The type of a value, or those of a range.
    "get_value_type" GetValueTypeOp<T: TYPES>(input: values_for(T)) -> (result: T)
        "`of` $input `:` type($result) attr-dict" : Pure;
    /// An element of a range.
    "extract" ExtractOp<T: HANDLE>(input: range_of(T)) {index: Count} -> (result: T)
        "$index `of` $input `:` type($result) attr-dict" : Pure;

    shape One(input: operation()) {index: Count} -> (result: value()) "$index `of` $input attr-dict" : Pure;
    /// An operand of an op.
    "get_operand" GetOperandOp: One;
    /// A result of an op.
    "get_result" GetResultOp: One;

    shape Group(input: operation()) {index?: Count} -> (result: VALUES)
        "($index^)? `of` $input `:` type($result) attr-dict" : Pure;
    /// A group of operands of an op, or all.
    "get_operands" GetOperandsOp: Group;
    /// A group of results of an op, or all.
    "get_results" GetResultsOp: Group;

    /// A given attribute.
    "create_attribute" CreateAttributeOp {constant "value": Attr} -> (result: attribute())
        "$constant attr-dict-with-keyword" : Pure;
    /// A given type.
    "create_type" CreateTypeOp {constant "value": Type} -> (result: ty()) "$constant attr-dict" : Pure;
    /// Given types.
    "create_types" CreateTypesOp {constant "value": TypeArray} -> (result: type_range()) "$constant attr-dict" : Pure;
    /// Joins values or types, and ranges of them.
    "create_range" CreateRangeOp(arguments: [HANDLE]) -> (result: BUILT_RANGE)
        "($arguments^ `:` type($arguments))? custom<RangeType>(ref(type($arguments)), type($result)) attr-dict" : Pure,
        verify = check_range;

    /// Builds an op.
    "create_operation" CreateOperationOp(inputs: [VALUES], attributes: [attribute()], result_types: [TYPES])
        {op_name "name": Ident, inputAttributeNames: Strings, inferredResultTypes: Flag} -> (result: operation())
        "$op_name (`(` $inputs^ `:` type($inputs) `)`)? `` custom<NamedOperands>($attributes, $inputAttributeNames) \
         custom<ResultTypes>($result_types, type($result_types), $inferredResultTypes) attr-dict",
        verify = verify_create;
    /// Calls a function of the host.
    "apply_rewrite" ApplyRewriteOp(args: [HANDLE]) {callee "name": Ident} -> (outputs: [HANDLE])
        "$callee (`(` $args^ `:` type($args) `)`)? (`:` type($outputs)^)? attr-dict";
    /// Erases an op.
    "erase" EraseOp(input: operation()) "$input attr-dict";
    /// Replaces an op by values.
    "replace" ReplaceOp(input: operation(), new_values: [VALUES])
        "$input `with` ` ` `(` ($new_values^ `:` type($new_values))? `)` attr-dict";
}

const FUNCTION_LIKE: Function = Function { signature: |ir, op| FuncOp::wrap(op).function_type(ir) };

fn values_for(cx: &Context, types: Type) -> Option<Type> {
    Some(if types == type_range(cx) { pdl::value_range(cx) } else { value(cx) })
}

fn range_of(cx: &Context, element: Type) -> Option<Type> {
    pdl::range_element(cx, element).is_none().then(|| pdl::range(cx, element))
}

fn verify_foreach(op: ForEachOp, ir: &Scope<'_>) -> Result {
    if op.body_region(ir).args(ir).types().eq(pdl::range_element(ir, op.values(ir).ty(ir))) {
        return Ok(());
    }
    Err(op.error(ir, "needs a block whose one argument is an element of its range"))
}

fn verify_switch(op: Op, ir: &Scope<'_>) -> Result {
    let cases = op.prop(ir, SwitchTypeOp::CASE_VALUES);
    let count =
        cases.and_then(|cases| cases.as_array(ir).map(<[Attr]>::len).or(cases.as_dense(ir).map(|it| it.len(ir))));
    if count == Some(op.successors(ir).len() - 1) { Ok(()) } else { Err(op.error(ir, "needs one block for each case")) }
}

fn verify_create(op: CreateOperationOp, ir: &Scope<'_>) -> Result {
    if op.input_attribute_names(ir).len() != op.attributes(ir).len() {
        return Err(op.error(ir, "needs one name for each of its attributes"));
    }
    if op.inferred_result_types(ir) && !op.result_types(ir).is_empty() {
        return Err(op.error(ir, "infers the types of its results, so it cannot list them"));
    }
    Ok(())
}
