//! The ops that every script has.

use tessir_engine::def::prop::{DictArray, Flag, I64Array, Signature, SymbolName, SymbolPath};
use tessir_engine::interfaces::{Callee, Cast};
use tessir_engine::*;

use super::effects::FOLLOWS_REGION;
use super::sequences::*;
use super::syntax::*;
use super::verify::*;
use super::{ANY_HANDLE, Comparison, ConversionPart, DIALECT, Dict, FailureMode, Matcher, OP_HANDLE, PARAM};
use super::{PatternSource, Strings, SymbolPaths, VALUE_HANDLE};

ops! { DIALECT = "transform";
    shape OnTarget(target: OP_HANDLE) "`to` $target attr-dict `:` type($target)";

    /// Applies its ops in order. With no operands it is an entry point, and gets the payload's root.
    "sequence" SequenceOp(root?: OP_HANDLE, extra_bindings: [ANY_HANDLE]) {failure_propagation_mode: FailureMode}
        -> (yielded: [OP_HANDLE]) regions(body_region: OneBlock)
        "custom<SequenceOperands>($root, type($root), $extra_bindings, type($extra_bindings)) (`->` type($yielded)^)? \
         `failures` `(` $failure_propagation_mode `)` attr-dict-with-keyword $body_region"
        : SingleBlock + RecursiveEffects, terminator = YieldOp, verify_regions = verify_sequence,
        default_dialect = "transform", implements = [Matcher, FOLLOWS_REGION];

    /// A sequence that others can name, or with no body the declaration of one that a library defines.
    "named_sequence" NamedSequenceOp {
        sym_name: SymbolName, function_type: Signature, sym_visibility?: Ident,
        arg_attrs?: DictArray, res_attrs?: DictArray,
    } regions(body_region: AtMostOneBlock) : Isolated + Symbol,
        parse = parse_named_sequence, print = print_named_sequence, verify = verify_named_sequence,
        verify_regions = verify_named_sequence_body, implements = [FUNCTION_LIKE];

    /// Applies a named sequence.
    "include" IncludeOp(arguments: [ANY_HANDLE]) {
        target: SymbolPath, failure_propagation_mode: FailureMode, arg_attrs?: DictArray, res_attrs?: DictArray,
    } -> (yielded: [ANY_HANDLE])
        "$target `failures` `(` $failure_propagation_mode `)` `(` $arguments `)` attr-dict `:` \
         functional-type($arguments, $yielded)", verify_symbols = verify_include, implements = [Matcher, CALL];

    /// Ends a sequence, and gives its results.
    "yield" YieldOp(handles: [ANY_HANDLE]) "$handles attr-dict (`:` type($handles)^)?" : Terminator, effects = [Read];

    /// Tries each region on a copy of the scope, and keeps the work of the first that succeeds.
    "alternatives" AlternativesOp(scope?: OP_HANDLE) -> (yielded: [OP_HANDLE]) regions(alternatives: [OneBlock])
        "($scope^ `:` type($scope))? (`->` type($yielded)^)? attr-dict-with-keyword $alternatives"
        : Isolated + SingleBlock, terminator = YieldOp, verify_regions = verify_alternatives,
        effects = [Free(scope), Write];

    /// Applies its body once for each position of its handles, and joins what that yields.
    "foreach" ForeachOp(targets: [ANY_HANDLE]) {with_zip_shortest: Flag} -> (yielded: [ANY_HANDLE])
        regions(body_region: OneBlock)
        "$targets oilist(`with_zip_shortest` $with_zip_shortest) `:` type($targets) (`->` type($yielded)^)? \
         $body_region attr-dict"
        : SingleBlock + RecursiveEffects, terminator = YieldOp, verify_regions = verify_foreach,
        implements = [FOLLOWS_REGION];

    /// Applies to each op inside the root the action of the first matcher that accepts it.
    "foreach_match" ForeachMatchOp(root: OP_HANDLE, forwarded_inputs: [ANY_HANDLE])
        {restrict_root: Flag, flatten_results: Flag, matchers: SymbolPaths, actions: SymbolPaths}
        -> (updated: OP_HANDLE, forwarded_outputs: [ANY_HANDLE])
        "oilist(`restrict_root` $restrict_root | `flatten_results` $flatten_results) `in` $root \
         (`,` $forwarded_inputs^)? custom<MatcherPairs>($matchers, $actions) attr-dict `:` \
         functional-type(operands, results)",
        verify = verify_foreach_match, verify_symbols = verify_matcher_pairs, names = name_updated,
        effects = [Free(root), Write];

    /// Joins what a matcher yields for the ops inside the root that it accepts.
    "collect_matching" CollectMatchingOp(root: OP_HANDLE) {matcher: SymbolPath} -> (collected: [ANY_HANDLE])
        "$matcher `in` $root attr-dict `:` functional-type($root, $collected)",
        verify_symbols = verify_collect_matching, effects = [Read];

    /// Sets an attribute on ops: a parameter, or else `unit`.
    "annotate" AnnotateOp(target: OP_HANDLE, param?: PARAM) {attr_name "name": Ident}
        "$target $attr_name attr-dict (`=` $param^)? `:` type($target) (`,` type($param)^)?", effects = [Write];

    /// Eliminates the common subexpressions inside ops.
    "apply_cse" ApplyCseOp: OnTarget, effects = [Write];
    /// Erases the dead code inside ops.
    "apply_dce" ApplyDceOp: OnTarget, effects = [Write];
    /// Moves what loops do not change to before them.
    "apply_licm" ApplyLicmOp: OnTarget, effects = [Write];

    /// Applies the patterns that its region names inside ops, until nothing changes.
    "apply_patterns" ApplyPatternsOp(target: OP_HANDLE) {
        apply_cse: Flag, max_iterations: i64 = -1, max_num_rewrites: i64 = -1,
    } regions(patterns: AtMostOneBlock) "`to` $target $patterns attr-dict `:` type($target)"
        : SingleBlock + NoTerminator + Graph, verify = verify_apply_patterns, effects = [Write];

    /// The canonicalization patterns of all ops.
    "apply_patterns.canonicalization" CanonicalizationPatternsOp "attr-dict",
        implements = [PatternSource(|_, _, _| {})];

    /// Applies the conversions that its region names, and checks that no illegal op stays.
    "apply_conversion_patterns" ApplyConversionPatternsOp(target: OP_HANDLE) {
        legal_ops?: Strings, illegal_ops?: Strings, legal_dialects?: Strings, illegal_dialects?: Strings,
        partial_conversion: Flag, preserve_handles: Flag,
    } regions(patterns: AtMostOneBlock, type_converters: [AtMostOneBlock])
        "`to` $target $patterns (`with` `type_converter` $type_converters^)? attr-dict `:` type($target)"
        : SingleBlock + NoTerminator + Graph, verify = verify_apply_conversion_patterns,
        implements = [super::effects::CONSUMES_UNLESS_PRESERVED];

    /// The conversions of a dialect's ops to the `llvm` dialect.
    "apply_conversion_patterns.dialect_to_llvm" DialectToLlvmOp {dialect_name: Ident} "$dialect_name attr-dict",
        verify = verify_dialect_to_llvm, implements = [ConversionPart::Patterns];

    /// Runs a pass on ops, by its name.
    "apply_registered_pass" ApplyRegisteredPassOp(target: OP_HANDLE, dynamic_options: [PARAM])
        {pass_name: Ident, options: Dict = [].as_slice()} -> (result: OP_HANDLE)
        "$pass_name (`with` `options` `=` custom<PassOptions>($options, $dynamic_options)^)? `to` $target attr-dict \
         `:` functional-type(operands, results)", verify = verify_pass_options, effects = [Free(target), Write];

    /// The same ops under another type. It fails silenceably if they do not fit that.
    "cast" CastOp(input: OP_HANDLE) -> (output: OP_HANDLE) "$input attr-dict `:` type($input) `to` type($output)",
        effects = [Read], implements = [Cast(|_, _, _| true)];

    /// How many entries a handle has.
    "num_associations" NumAssociationsOp(handle: ANY_HANDLE) -> (num: PARAM)
        "$handle attr-dict `:` functional-type(operands, results)",
        verify = verify_num_associations, effects = [Read], implements = [Matcher];

    /// The users of one result of an op.
    "get_consumers_of_result" GetConsumersOfResultOp(target: OP_HANDLE) {result_number: i64} -> (consumers: OP_HANDLE)
        "$target `[` $result_number `]` attr-dict `:` functional-type(operands, results)", effects = [Read];

    /// The ops that define values.
    "get_defining_op" GetDefiningOp(target: VALUE_HANDLE) -> (result: OP_HANDLE)
        "$target attr-dict `:` functional-type(operands, results)", effects = [Read], implements = [Matcher];

    /// For each op, the nearest one around it that meets the conditions.
    "get_parent_op" GetParentOp(target: OP_HANDLE) {
        isolated_from_above: Flag, allow_empty_results: Flag, op_name?: Ident, deduplicate: Flag, nth_parent: i64 = 1,
    } -> (found: OP_HANDLE) "$target attr-dict `:` functional-type(operands, results)",
        verify = verify_get_parent, effects = [Read], implements = [Matcher];

    /// For each op, the one that defines an operand.
    "get_producer_of_operand" GetProducerOfOperandOp(target: OP_HANDLE) {operand_number: i64} -> (producer: OP_HANDLE)
        "$target `[` $operand_number `]` attr-dict `:` functional-type(operands, results)",
        effects = [Read], implements = [Matcher];

    shape AtPositions(target: OP_HANDLE) {raw_position_list: I64Array, is_inverted: Flag, is_all: Flag}
        -> (result: VALUE_HANDLE)
        "$target `[` custom<TransformMatchDims>($raw_position_list, $is_inverted, $is_all) `]` attr-dict `:` \
         functional-type(operands, results)";

    /// Operands of ops, by position.
    "get_operand" GetOperandOp: AtPositions, verify = verify_get_operand, effects = [Read], implements = [Matcher];
    /// Results of ops, by position.
    "get_result" GetResultOp: AtPositions, verify = verify_get_result, effects = [Read];

    /// The types of values, or of their elements.
    "get_type" GetTypeOp(value: VALUE_HANDLE) {elemental: Flag} -> (type_param: PARAM)
        "(`elemental` $elemental^)? $value attr-dict `:` functional-type(operands, results)",
        effects = [Read], implements = [Matcher];

    /// Matches a handle with no ops.
    "match.operation_empty" MatchEmptyOp(operand_handle: OP_HANDLE)
        "$operand_handle attr-dict `:` type($operand_handle)", effects = [Write], implements = [Matcher];

    /// Matches an op that has one of the names.
    "match.operation_name" MatchNameOp(operand_handle: OP_HANDLE) {op_names: Strings}
        "$operand_handle $op_names attr-dict `:` type($operand_handle)", effects = [Write], implements = [Matcher];

    /// Matches if integers compare with their references as the predicate says.
    "match.param.cmpi" MatchCmpIOp<T: PARAM>(param: T, reference: T) {predicate: Comparison}
        "$predicate $param `,` $reference attr-dict `:` type($param)", effects = [Write], implements = [Matcher];

    /// The entries of all its handles, in order.
    "merge_handles" MergeHandlesOp<T: ANY_HANDLE>(handles: [T]) {deduplicate: Flag} -> (result: T)
        "(`deduplicate` $deduplicate^)? $handles attr-dict `:` type($result)",
        verify = verify_merge, fold = fold_merge, effects = [Read], implements = [Matcher];

    /// A handle for each entry.
    "split_handle" SplitHandleOp(handle: ANY_HANDLE) {
        pass_through_empty_handle: bool = true, fail_on_payload_too_small: bool = true, overflow_result?: i64,
    } -> (parts: [ANY_HANDLE]) "$handle attr-dict `:` functional-type(operands, results)",
        verify = verify_split, effects = [Read];

    /// A parameter with one attribute.
    "param.constant" ParamConstantOp {value: Attr} -> (param: PARAM) "$value attr-dict `->` type($param)",
        effects = [Read], implements = [Matcher];

    /// Prints ops, or the whole payload.
    "print" PrintOp(target?: OP_HANDLE) {
        label "name"?: Ident, assume_verified: Flag, use_local_scope: Flag, skip_regions: Flag,
    } "$target attr-dict (`:` type($target)^)?", effects = [Write], implements = [Matcher];

    /// Repeats the entries of each handle as often as `pattern` has ops.
    "replicate" ReplicateOp(pattern: OP_HANDLE, handles: [ANY_HANDLE]) -> (replicated: [ANY_HANDLE])
        "`num` `(` $pattern `)` $handles attr-dict `:` type($pattern) `,` type($handles)",
        infer = infer_replicate, effects = [Read];

    /// Those of the ops that have a name.
    "select" SelectOp(target: OP_HANDLE) {op_name: Ident} -> (result: OP_HANDLE)
        "$op_name `in` $target attr-dict `:` functional-type(operands, results)", effects = [Read];

    /// Verifies ops.
    "verify" VerifyOp(target: OP_HANDLE) "$target attr-dict `:` type($target)", effects = [Write];
}

const FUNCTION_LIKE: Function = Function { signature: |ir, op| NamedSequenceOp::wrap(op).function_type(ir) };

const CALL: Call = Call {
    callee: |ir, op| Callee::Symbol(IncludeOp::wrap(op).target(ir)),
    arguments: |ir, op| 0..op.operands(ir).len(),
};

fn name_updated(op: ForeachMatchOp, names: &mut text::ops::ValueNames<'_>) {
    let ir = names.ir();
    names.name(op.updated(ir), "updated_root");
    if let Some(first) = op.forwarded_outputs(ir).get(0) {
        names.name(first, "yielded");
    }
}

fn fold_merge(op: MergeHandlesOp, f: &mut Folder<'_>) -> Option<Folded> {
    let handles = op.handles(f);
    (handles.len() == 1 && !op.deduplicate(f)).then(|| handles.at(0).into())
}

fn infer_replicate(inputs: &def::OpInputs<'_>) -> Result<arena::TypeList, String> {
    Ok(inputs.operands(ReplicateOp::HANDLES).iter().copied().collect())
}
