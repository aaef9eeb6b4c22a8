//! `transform.match.structured`, and the declarations of the conditions that it holds.

mod conditions;

use tessir_engine::def::TypeConstraint;
use tessir_tensor_dialects::linalg::LinalgOp;
use tessir_transform_dialects::transform::{AffineMapParamType, HandleKind, TRANSFORM_MATCH_DIMS, check_positions};

use self::conditions::*;
use super::syntax::{ONE_TO_ONE, SEMI_FUNCTION_TYPE};
use crate::Transform;
use crate::prelude::*;

const CAPTURE: TypeConstraint =
    TypeConstraint::new("a handle to ops or values, or a `!transform.affine_map`", |cx, ty| {
        OP_OR_VALUE_HANDLE.accepts(cx, ty) || AffineMapParamType::of(cx, ty).is_some()
    });

ops! { DIALECT = "transform";
    /// Matches one structured op that meets the conditions in its region.
    "match.structured" MatchStructuredOp(current: OP_HANDLE) {failure_propagation_mode?: FailureMode}
        -> (outputs: [ANY_HANDLE]) regions(body_region: OneBlock)
        "(`failures` `(` $failure_propagation_mode^ `)`)? $current `:` \
         custom<SemiFunctionType>(type($current), type($outputs)) attr-dict-with-keyword $body_region"
        : SingleBlock, terminator = YieldOp, verify = verify_structured,
        effects = [Write], implements = [Matcher, apply!(match_structured)];

    /// Ends the conditions, and gives what they have captured.
    "match.structured.yield" YieldOp(handles: [ANY_HANDLE]) "$handles attr-dict (`:` type($handles)^)?"
        : Terminator, effects = [Read];

    /// Checks what the body computes.
    "match.structured.body" BodyOp(current: OP_HANDLE)
        {reduction_position?: i64, passthrough: Flag, elementwise: Flag, contraction?: Strings}
        "$current attr-dict `:` type($current)",
        verify = verify_body, effects = [Write], implements = [Matcher, apply!(body)];

    /// Gives the loops of a contraction by their roles.
    "match.structured.classify_contraction_dims" ContractionDimsOp(current: OP_HANDLE)
        -> (batch: PARAM, m: PARAM, n: PARAM, k: PARAM) "$current attr-dict `:` functional-type(operands, results)",
        verify = verify_condition, effects = [Write],
        names = declared_names, implements = [Matcher, Transform(contraction_dims)];

    /// Gives the loops of a convolution by their roles, and its strides and dilations.
    "match.structured.classify_convolution_dims" ConvolutionDimsOp(current: OP_HANDLE) -> (
        batch: PARAM, output_image: PARAM, output_channel: PARAM, filter_loop: PARAM, input_channel: PARAM,
        depth: PARAM, strides: PARAM, dilations: PARAM,
    ) "$current attr-dict `:` functional-type(operands, results)",
        verify = verify_condition, effects = [Write],
        names = declared_names, implements = [Matcher, Transform(convolution_dims)];

    /// Checks the kinds of some loops, and gives their sizes.
    "match.structured.dim" DimOp(current: OP_HANDLE)
        {raw_dim_list: I64Array, is_inverted: Flag, is_all: Flag, parallel: Flag, reduction: Flag} -> (sizes?: PARAM)
        "$current `[` custom<TransformMatchDims>($raw_dim_list, $is_inverted, $is_all) `]` attr-dict `:` \
         custom<SemiFunctionType>(type($current), type($sizes))",
        verify = verify_dim, effects = [Write], implements = [Matcher, apply!(dim)];

    /// Gives the width of the elements of a value.
    "match.structured.elemental_bitwidth" BitwidthOp(current: VALUE_HANDLE) -> (width: PARAM)
        "$current attr-dict `:` functional-type(operands, results)",
        effects = [Write], implements = [Matcher, apply!(bitwidth)];

    shape Operands(current: OP_HANDLE) {
        raw_position_list: I64Array, is_inverted: Flag, is_all: Flag, permutation: Flag, projected_permutation: Flag,
    } -> (captured?: CAPTURE)
        "$current `[` custom<TransformMatchDims>($raw_position_list, $is_inverted, $is_all) `]` attr-dict `:` \
         custom<SemiFunctionType>(type($current), type($captured))", verify = verify_operands, effects = [Write];

    /// Checks the maps of some inputs, and gives those inputs, their ops or their maps.
    "match.structured.input" InputOp: Operands, implements = [Matcher, Transform(operands)];

    /// As `match.structured.input`, for inits.
    "match.structured.init" InitOp: Operands, implements = [Matcher, Transform(operands)];

    shape Count(current: OP_HANDLE) -> (count: PARAM) "$current attr-dict `:` functional-type(operands, results)",
        verify = verify_condition, effects = [Write];

    /// Gives the number of inputs.
    "match.structured.num_inputs" NumInputsOp: Count, implements = [Matcher, Transform(num_inputs)];

    /// Gives the number of inits.
    "match.structured.num_inits" NumInitsOp: Count, implements = [Matcher, Transform(num_inits)];

    /// Gives the number of loops.
    "match.structured.rank" RankOp(current: OP_HANDLE) -> (count: PARAM)
        "$current attr-dict `:` custom<OneToOne>(type($current), type($count))",
        verify = verify_condition, effects = [Write], implements = [Matcher, Transform(rank)];

    /// Gives a result, or any user of it, or its single user.
    "match.structured.result" ResultOp(current: OP_HANDLE) {position: i64, any: Flag, single: Flag}
        -> (captured: OP_OR_VALUE_HANDLE)
        "$current `[` $position `]` (`any` $any^)? (`single` $single^)? attr-dict `:` \
         functional-type(operands, results)",
        verify = verify_result, effects = [Write], implements = [Matcher, apply!(result)];
}

fn verify_structured(op: MatchStructuredOp, ir: &Scope<'_>) -> Result {
    let region = op.body_region(ir);
    if region.args(ir).len() != 1 || !OP_HANDLE.accepts(ir, region.args(ir).at(0).ty(ir)) {
        return Err(op.error(ir, "needs its region to take one handle to ops"));
    }
    match region.ops(ir).find(|inner| !inner.is::<YieldOp>(ir) && inner.interface::<Matcher>(ir).is_none()) {
        Some(other) => Err(op.error(ir, "may hold only matchers").with_note(other.location(ir), "this is none")),
        None => Ok(()),
    }
}

fn verify_condition(op: Op, ir: &Scope<'_>) -> Result {
    let parent = op.parent(ir).and_then(|parent| parent.cast::<MatchStructuredOp>(ir));
    match parent.and_then(|parent| parent.body_region(ir).args(ir).get(0)) == Some(op.operand(ir, 0)) {
        true => Ok(()),
        false => Err(op.error(ir, "must be directly inside 'transform.match.structured', and take its argument")),
    }
}

fn verify_body(op: BodyOp, ir: &Scope<'_>) -> Result {
    let asked =
        [op.reduction_position(ir).is_some(), op.passthrough(ir), op.elementwise(ir), op.contraction(ir).is_some()];
    if asked.into_iter().filter(|&is_asked| is_asked).count() > 1 {
        return Err(
            op.error(ir, "can have only one of `reduction_position`, `passthrough`, `elementwise` and `contraction`")
        );
    }
    if op.contraction(ir).is_some_and(|names| names.len() != 2) {
        return Err(op.error(ir, "needs the names of two ops for `contraction`"));
    }
    verify_condition(*op, ir)
}

fn verify_dim(op: DimOp, ir: &Scope<'_>) -> Result {
    if op.parallel(ir) && op.reduction(ir) {
        return Err(op.error(ir, "cannot ask for both `parallel` and `reduction`"));
    }
    check_positions(ir, *op, op.raw_dim_list(ir), op.is_inverted(ir), op.is_all(ir))?;
    verify_condition(*op, ir)
}

/// Both ops of the shape have the slots of `InputOp`.
fn verify_operands(op: Op, ir: &Scope<'_>) -> Result {
    let op = InputOp::wrap(op);
    if op.permutation(ir) && op.projected_permutation(ir) {
        return Err(op.error(ir, "cannot ask for both `permutation` and `projected_permutation`"));
    }
    if op.raw_position_list(ir).len() > 1 && op.captured(ir).is_some() {
        return Err(op.error(ir, "cannot capture several listed operands in one handle"));
    }
    check_positions(ir, *op, op.raw_position_list(ir), op.is_inverted(ir), op.is_all(ir))?;
    verify_condition(*op, ir)
}

fn verify_result(op: ResultOp, ir: &Scope<'_>) -> Result {
    let gives_op = HandleKind::of(ir, op.captured(ir).ty(ir)) == Some(HandleKind::Op);
    if usize::from(op.any(ir)) + usize::from(op.single(ir)) != usize::from(gives_op) {
        return Err(op.error(ir, "needs one of `any` and `single` to give an op, and neither to give a value"));
    }
    verify_condition(*op, ir)
}

/// If a failure is suppressed, the results have what was captured before it.
fn match_structured(op: MatchStructuredOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let suppresses = op.failure_propagation_mode(script) == Some(FailureMode::Suppress);
    let target = t.single_op(op.current(script))?;
    let (ir, found) = t.get(target)?;
    if LinalgOp::of(ir, found).is_none() {
        return if suppresses { Ok(()) } else { Err(t.refuse_at(target, "finds no structured op")) };
    }
    let region = op.body_region(script);
    let argument = region.args(script).at(0);
    t.set(argument, [target]);
    t.seal(script, argument)?;
    for captured in region.ops(script).flat_map(|inner| inner.results(script)) {
        t.set(captured, None::<Item>);
    }
    let outcome = region
        .ops(script)
        .filter(|inner| !inner.is::<YieldOp>(script))
        .try_for_each(|inner| tessir_engine::recurse(|| t.apply(script, inner)));
    match outcome {
        Err(Failure::Silenceable(_)) if suppresses => {}
        outcome => outcome?,
    }
    if let Some(end) = region.ops(script).last() {
        let lists = t.lists(end.operands(script));
        t.set_lists(op.results(script), lists);
    }
    Ok(())
}
