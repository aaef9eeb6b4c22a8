//! Calls of functions, intrinsics and inline assembly, and exceptions.

use smallvec::SmallVec;
use tessir_engine::arena::{OpRef, TypeList, Values};
use tessir_engine::def::prop::{Array, DictArray, Flag, I32Array, Symbol};
use tessir_engine::interfaces::{Callee, EffectKind, MemoryEffects};
use tessir_engine::text::TokenKind;
use tessir_engine::text::ops::{OpParser, Operand, OperandList, ParsedOp, Printer, function};
use tessir_engine::*;

use super::control::{check_sizes, check_weights};
use super::types::{POINTER, VALUE};
use super::*;

ops! { DIALECT = "llvm";
    /// Calls a function by name or, with no name, through the pointer that is its first operand.
    "call" CallOp(callee_operands: [VALUE], op_bundle_operands: [VALUE]) {
        callee?: Symbol, op_bundle_sizes: I32Array, op_bundle_tags?: Array, var_callee_type?: Type,
        convention "CConv": CallingConvention = CallingConvention::C, arg_attrs?: DictArray, res_attrs?: DictArray,
        tail_call "TailCallKind": TailCallKind = TailCallKind::None, fastmathFlags: FastMath = FastMath::NONE,
        memory_effects?: MemoryEffectsAttr, convergent: Flag, no_unwind: Flag, will_return: Flag, no_inline: Flag,
        always_inline: Flag, inline_hint: Flag, access_groups?: AccessGroups, alias_scopes?: AliasScopes,
        noalias_scopes?: AliasScopes, tbaa?: TbaaTags,
    } -> (result?: VALUE) : ContextFreeSyntax, parse = parse_call, print = print_call, verify = verify_call,
        verify_symbols = verify_callee, implements = [CALL];

    /// A call that goes on in one block if it returns, and in another if it throws.
    "invoke" InvokeOp(
        callee_operands: [VALUE], normal_operands: [VALUE], unwind_operands: [VALUE], op_bundle_operands: [VALUE],
    )
        {
            callee?: Symbol, op_bundle_sizes: I32Array, op_bundle_tags?: Array, var_callee_type?: Type,
            convention "CConv": CallingConvention = CallingConvention::C, arg_attrs?: DictArray, res_attrs?: DictArray,
            branch_weights?: I32Array,
        } -> (result?: VALUE) successors(normal_dest, unwind_dest) : Terminator, parse = parse_call, print = print_call,
        verify = verify_invoke, implements = [CALL, INVOKE];

    /// Receives an exception. Each operand is a type to catch or, if it is an array, a filter.
    "landingpad" LandingpadOp(clauses: [VALUE]) {cleanup: Flag} -> (res: VALUE), parse = parse_landingpad,
        print = print_landingpad, verify = verify_landingpad;

    /// Lets an exception go on.
    "resume" ResumeOp(value: VALUE) "$value attr-dict `:` type($value)" : Terminator;

    /// Calls any of LLVM's intrinsics by its name.
    "call_intrinsic" CallIntrinsicOp(args: [VALUE], op_bundle_operands: [VALUE]) {
        intrin: Ident, op_bundle_sizes: I32Array, op_bundle_tags?: Array, arg_attrs?: DictArray, res_attrs?: DictArray,
        fastmathFlags: FastMath = FastMath::NONE,
    } -> (result?: VALUE), parse = parse_intrinsic, print = print_intrinsic, verify = verify_intrinsic;

    /// Assembly code of the target, with the constraints that bind its operands.
    "inline_asm" InlineAsmOp(args: [VALUE]) {
        asm_string: Ident, constraints: Ident, has_side_effects: Flag, is_align_stack: Flag,
        tail_call_kind: TailCallKind = TailCallKind::None, asm_dialect?: AsmDialect, operand_attrs?: Array,
    } -> (res?: VALUE)
        "(`has_side_effects` $has_side_effects^)? (`is_align_stack` $is_align_stack^)? \
         (`tail_call_kind` `=` $tail_call_kind^)? (`asm_dialect` `=` $asm_dialect^)? \
         (`operand_attrs` `=` $operand_attrs^)? attr-dict $asm_string `,` $constraints operands `:` \
         functional-type(operands, results)",
        verify = verify_asm, implements = [ASM_EFFECTS];

    /// Takes the next of a function's variadic arguments.
    "va_arg" VaArgOp(arg: POINTER) -> (res: VALUE) "$arg attr-dict `:` functional-type($arg, $res)";
}

// `llvm.call` and `llvm.invoke` share their first slots, and all ops with bundles those of the sizes and tags.
const SHARED: [usize; 7] = [
    CallOp::CALLEE,
    CallOp::OP_BUNDLE_SIZES,
    CallOp::OP_BUNDLE_TAGS,
    CallOp::VAR_CALLEE_TYPE,
    CallOp::CONVENTION,
    CallOp::ARG_ATTRS,
    CallOp::RES_ATTRS,
];
const _: () =
    assert!(InvokeOp::RES_ATTRS == CallOp::RES_ATTRS && CallIntrinsicOp::OP_BUNDLE_TAGS == CallOp::OP_BUNDLE_TAGS);

const CALL: Call = Call {
    callee: |ir, op| op.prop(ir, CallOp::CALLEE).map_or_else(|| Callee::Value(op.operand(ir, 0)), Callee::Symbol),
    arguments: |ir, op| {
        let end = op.operand_range(ir, CallOp::CALLEE_OPERANDS).end;
        usize::from(op.prop(ir, CallOp::CALLEE).is_none()).min(end)..end
    },
};

const INVOKE: Branch = Branch {
    operands: |ir, op, successor| op.operand_range(ir, InvokeOp::NORMAL_OPERANDS + successor),
    set_operands: |ir, op, successor, values| ir.set_operand_group(op, InvokeOp::NORMAL_OPERANDS + successor, values),
    taken: |_, _, _| None,
};

/// Assembly reaches memory if it says so, has an operand in memory, or is given a pointer.
const ASM_EFFECTS: MemoryEffects = MemoryEffects(|ir, op, report| {
    let op = InlineAsmOp::wrap(op);
    let constraints = op.constraints(ir).bytes(ir);
    let is_memory = |constraint: &[u8]| constraint.eq_ignore_ascii_case(b"~{memory}") || constraint.contains(&b'*');
    if op.has_side_effects(ir)
        || constraints.split(|&byte| byte == b',').any(is_memory)
        || op.args(ir).types().any(|ty| address_space(ir, scalar(ir, ty)).is_some())
    {
        for kind in [EffectKind::Write, EffectKind::Read] {
            report(Effect { kind, value: None });
        }
    }
});

fn arguments(ir: &Body, op: Op) -> Values<'_> {
    op.operands(ir).slice((CALL.arguments)(ir, op))
}

impl CallOp {
    /// Builds a call of the function called `name`.
    pub fn direct(b: &mut Builder<'_>, result: Option<Type>, name: Ident, arguments: &[Value]) -> Self {
        Self::build(b, result, arguments, &[], &[]).set_callee(b, Some(name))
    }

    /// The operands that the function gets.
    pub fn arguments(self, ir: &Body) -> Values<'_> {
        arguments(ir, *self)
    }
}

impl InvokeOp {
    /// The operands that the function gets.
    pub fn arguments(self, ir: &Body) -> Values<'_> {
        arguments(ir, *self)
    }
}

impl CallIntrinsicOp {
    /// Builds a call of the intrinsic `name`, which starts with `llvm.`.
    pub fn named(b: &mut Builder<'_>, result: Option<Type>, name: &str, arguments: &[Value]) -> Self {
        Self::build(b, result, arguments, &[], Ident::new(b, name), &[])
    }
}

/// Reads `["tag"(%a : t), ...]`, if it is there, into the op's operands and the property `sizes` and the one after it.
fn parse_bundles(p: &mut OpParser<'_>, op: &mut ParsedOp, sizes: usize) -> Result {
    let mut counts = SmallVec::<[i32; 2]>::new();
    let mut names = Vec::new();
    if p.at(TokenKind::LSquare) {
        p.list(TokenKind::LSquare, TokenKind::RSquare, |p| {
            names.push(p.string()?.into());
            p.expect(TokenKind::LParen)?;
            let operands = p.operand_list()?;
            let mut types = TypeList::new();
            if p.eat(TokenKind::Colon) {
                p.type_list(&mut types)?;
            }
            counts.push(operands.len() as i32);
            p.add_typed_operands(op, &operands, &types)?;
            p.expect(TokenKind::RParen)
        })?;
    }
    op.set(sizes, Attr::i32_array(p, &counts));
    if !names.is_empty() {
        op.set(sizes + 1, Attr::array(p, &names));
    }
    Ok(())
}

/// The sizes and tags of the bundles, from the slot `sizes` and the one after it.
fn bundle_parts(ir: &Body, op: Op, sizes: usize) -> (&[i32], &[Attr]) {
    let tags = op.prop(ir, sizes + 1).and_then(|tags| tags.as_array(ir));
    (op.prop(ir, sizes).and_then(|sizes| sizes.as_i32_array(ir)).unwrap_or_default(), tags.unwrap_or_default())
}

fn print_bundles(op: Op, p: &mut Printer<'_>, sizes: usize) {
    let ir = p.ir();
    let (sizes, tags) = bundle_parts(p.ir(), op, sizes);
    if sizes.is_empty() {
        return;
    }
    let mut operands = op.operands(ir).slice(op.operands(ir).len() - sizes.iter().sum::<i32>() as usize..);
    p.str(" [");
    p.list(tags.iter().zip(sizes), |p, (&tag, &size)| {
        let own = operands.slice(..size as usize);
        operands = operands.slice(size as usize..);
        p.attr(tag);
        p.char(b'(');
        p.values(own.clone());
        p.str(if size > 0 { " : " } else { "" });
        p.types(own.types());
        p.char(b')');
    });
    p.char(b']');
}

fn check_bundles(op: Op, ir: &Body, sizes: usize, operands: Values<'_>) -> Result {
    let (sizes, tags) = bundle_parts(ir, op, sizes);
    if tags.iter().any(|tag| tag.as_string(ir).is_none()) {
        return Err(op.error(ir, "needs strings in 'op_bundle_tags'"));
    }
    check_sizes(op, ir, "op_bundle_sizes", sizes, tags.len(), operands.len())
}

pub(super) fn parse_assume(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let condition = p.operand()?;
    p.add_operands(op, &[condition], Type::I1)?;
    parse_bundles(p, op, AssumeOp::OP_BUNDLE_SIZES)?;
    p.expect(TokenKind::Colon)?;
    p.expect_keyword("i1")?;
    p.op_attrs(op)
}

pub(super) fn print_assume(op: AssumeOp, p: &mut Printer<'_>) {
    p.char(b' ');
    p.value(op.cond(p.ir()));
    print_bundles(*op, p, AssumeOp::OP_BUNDLE_SIZES);
    p.str(" : i1");
    p.op_attrs(*op, &[AssumeOp::OP_BUNDLE_SIZES, AssumeOp::OP_BUNDLE_TAGS]);
}

pub(super) fn verify_assume(op: AssumeOp, ir: &Scope<'_>) -> Result {
    check_bundles(*op, ir, AssumeOp::OP_BUNDLE_SIZES, op.op_bundle_operands(ir))
}

/// Reads the attributes and types that end a call, and puts its pointer and arguments before the operands that `op` has
/// so far. `arg_attrs` is the slot before that of `res_attrs`. Returns how many operands it added.
fn parse_call_end(
    p: &mut OpParser<'_>,
    op: &mut ParsedOp,
    pointer: Option<Operand>,
    arguments: &OperandList,
    arg_attrs: usize,
) -> Result<usize> {
    let later = std::mem::take(&mut op.operands);
    p.op_attrs(op)?;
    p.expect(TokenKind::Colon)?;
    if let Some(pointer) = pointer {
        let ty = p.ty()?;
        p.add_operands(op, &[pointer], ty)?;
        p.expect(TokenKind::Comma)?;
    }
    let offset = p.offset();
    let signature = function::parse_signature(p, false)?;
    if signature.results.len() > 1
        || signature.results.first().is_some_and(|&ty| matches!(LlvmType::of(p, ty), Some(LlvmType::Void)))
    {
        return Err(p.error_at(offset, "a call has one result that is not void, or `-> ()`"));
    }
    p.add_typed_operands(op, arguments, &signature.inputs)?;
    op.results = signature.results;
    if let Some(dicts) = signature.arg_attrs {
        op.set(arg_attrs, dicts);
    }
    if let Some(dicts) = signature.res_attrs {
        op.set(arg_attrs + 1, dicts);
    }
    let added = op.operands.len();
    op.operands.extend(later);
    Ok(added)
}

fn print_call_type(op: Op, p: &mut Printer<'_>, arguments: Values<'_>) {
    let results = op.results(p.ir());
    function::print_signature(op, p, &arguments.type_list(), &results.type_list(), false);
    p.str(if results.is_empty() { " -> ()" } else { "" });
}

fn parse_call(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let is_invoke = op.def() == InvokeOp::DEF;
    if p.at(TokenKind::BareIdent) && CallingConvention::starts(p) {
        op.set(CallOp::CONVENTION, CallingConvention::parse(p)?.attr(p));
    }
    if !is_invoke && p.at(TokenKind::BareIdent) && TailCallKind::starts(p) {
        op.set(CallOp::TAIL_CALL, TailCallKind::parse(p)?.attr(p));
    }
    let pointer = if p.at_operand() { Some(p.operand()?) } else { None };
    if pointer.is_none() {
        op.set(CallOp::CALLEE, Attr::symbol(p.symbol_name()?));
    }
    let arguments = p.operands_in(TokenKind::LParen, TokenKind::RParen)?;
    let mut sizes = SmallVec::<[usize; 4]>::from_slice(&[0]);
    for keyword in ["to", "unwind"].into_iter().filter(|_| is_invoke) {
        p.expect_keyword(keyword)?;
        sizes.push(p.successor_with_operands(op)?);
    }
    if p.eat_keyword("vararg") {
        p.expect(TokenKind::LParen)?;
        op.set(CallOp::VAR_CALLEE_TYPE, p.ty()?.into());
        p.expect(TokenKind::RParen)?;
    }
    let passed = op.operands.len();
    parse_bundles(p, op, CallOp::OP_BUNDLE_SIZES)?;
    sizes.push(op.operands.len() - passed);
    sizes[0] = parse_call_end(p, op, pointer, &arguments, CallOp::ARG_ATTRS)?;
    op.set_segments(p, &sizes);
    Ok(())
}

fn print_call(op: Op, p: &mut Printer<'_>) {
    let ir = p.ir();
    let call = CallOp::wrap(op);
    let invoke = op.cast::<InvokeOp>(ir);
    let convention = op.prop(ir, CallOp::CONVENTION).and_then(|attr| CallingConvention::get(ir, attr));
    let tail = op.prop(ir, CallOp::TAIL_CALL).and_then(|attr| TailCallKind::get(ir, attr));
    for keyword in [convention.map(CallingConvention::keyword), tail.map(TailCallKind::keyword)].into_iter().flatten() {
        p.char(b' ');
        p.str(keyword);
    }
    p.char(b' ');
    let callee = op.prop(ir, CallOp::CALLEE);
    match callee {
        Some(name) => p.attr(name),
        None => p.value(op.operand(ir, 0)),
    }
    p.char(b'(');
    p.values(call.arguments(ir));
    p.char(b')');
    if let Some(invoke) = invoke {
        p.str(" to ");
        p.successor_with_operands(invoke.normal_dest(ir), invoke.normal_operands(ir));
        p.str(" unwind ");
        p.successor_with_operands(invoke.unwind_dest(ir), invoke.unwind_operands(ir));
    }
    if let Some(ty) = op.prop(ir, CallOp::VAR_CALLEE_TYPE) {
        p.str(" vararg(");
        p.attr(ty);
        p.char(b')');
    }
    print_bundles(op, p, CallOp::OP_BUNDLE_SIZES);
    let mut elided = SmallVec::<[usize; 8]>::from_slice(&SHARED);
    elided.extend(invoke.is_none().then_some(CallOp::TAIL_CALL));
    p.op_attrs(op, &elided);
    p.str(" : ");
    if callee.is_none() {
        p.ty(op.operand(ir, 0).ty(ir));
        p.str(", ");
    }
    print_call_type(op, p, call.arguments(ir));
}

fn verify_call(op: Op, ir: &Scope<'_>) -> Result {
    let pointer = op.operand_group(ir, CallOp::CALLEE_OPERANDS).get(0);
    if op.prop(ir, CallOp::CALLEE).is_none() && pointer.is_none_or(|pointer| !POINTER.accepts(ir, pointer.ty(ir))) {
        return Err(op.error(ir, "needs a 'callee', or a pointer as its first operand"));
    }
    if let Some(ty) = op.prop(ir, CallOp::VAR_CALLEE_TYPE).and_then(Attr::as_type) {
        if signature(ir, ty).is_none_or(|signature| !signature.variadic) {
            return Err(
                op.error(ir, format_args!("needs a variadic !llvm.func in `vararg`, but has '{}'", ty.display(ir)))
            );
        }
        check_signature(op, ir, ty)?;
    }
    let bundled = if op.is::<InvokeOp>(ir) { InvokeOp::OP_BUNDLE_OPERANDS } else { CallOp::OP_BUNDLE_OPERANDS };
    check_bundles(op, ir, CallOp::OP_BUNDLE_SIZES, op.operand_group(ir, bundled))
}

fn check_signature(op: Op, ir: &Body, callee: Type) -> Result {
    let arguments = arguments(ir, op);
    let result = op.results(ir).types().next();
    let fits = |signature: Signature<'_>| {
        let fixed = if signature.variadic { signature.params.iter().len() } else { usize::MAX };
        arguments.types().take(fixed).eq(signature.params.iter()) && result == signature.result
    };
    match signature(ir, callee).filter(|&signature| fits(signature)) {
        Some(signature) if signature.variadic && op.prop(ir, CallOp::VAR_CALLEE_TYPE).is_none() => {
            Err(op.error(ir, format_args!("calls a variadic function, so it needs `vararg({})`", callee.display(ir))))
        }
        Some(_) => Ok(()),
        None => {
            let used = Type::function(ir, &arguments.type_list(), result.as_slice());
            Err(op
                .error(ir, format_args!("uses its callee as {}, but it is '{}'", used.display(ir), callee.display(ir))))
        }
    }
}

fn verify_callee(op: CallOp, ir: &Scope<'_>) -> Result {
    let Some(name) = op.callee(ir) else { return Ok(()) };
    let missing =
        || op.error(ir, format_args!("calls @{}, but the nearest module has no such 'llvm.func'", name.text(ir)));
    let OpRef { ir: outer, op: callee } = ir.lookup(*op, Attr::symbol(name)).ok_or_else(missing)?;
    if let Some(ifunc) = callee.cast::<IFuncOp>(outer) {
        return check_signature(*op, ir, ifunc.i_func_type(outer));
    }
    if !callee.is::<FuncOp>(outer) {
        return if callee.is_registered(outer) { Err(missing()) } else { Ok(()) };
    }
    let is_described = |func: OpRef<'_>| subprogram_of(ir, func.op.location(func.ir)).is_some();
    if op.location(ir) == Location::UNKNOWN
        && callee.body(outer).entry().is_some()
        && is_described(OpRef { ir: outer, op: callee })
        && ir.ancestors(*op).find(|parent| parent.op.is::<FuncOp>(parent.ir)).is_some_and(is_described)
    {
        return Err(op.error(ir, "needs a location, because both its function and its callee have debug info"));
    }
    check_signature(*op, ir, callee.prop(outer, FuncOp::FUNCTION_TYPE).and_then(Attr::as_type).unwrap_or(Type::NONE))
}

fn verify_invoke(op: InvokeOp, ir: &Scope<'_>) -> Result {
    verify_call(*op, ir)?;
    if op.unwind_dest(ir).first(ir).is_none_or(|first| !first.is::<LandingpadOp>(ir)) {
        return Err(op.error(ir, "must unwind to a block that starts with an 'llvm.landingpad'"));
    }
    check_weights(*op, ir, op.branch_weights(ir))
}

fn is_filter(ir: &Body, clause: Value) -> bool {
    matches!(LlvmType::of(ir, clause.ty(ir)), Some(LlvmType::Array(..)))
}

fn parse_landingpad(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    if p.eat_keyword("cleanup") {
        op.set(LandingpadOp::CLEANUP, Attr::UNIT);
    }
    while p.eat(TokenKind::LParen) {
        if !p.eat_keyword("catch") && !p.eat_keyword("filter") {
            return Err(p.expected("`catch` or `filter`"));
        }
        let clause = p.operand()?;
        let ty = p.colon_type()?;
        p.add_operands(op, &[clause], ty)?;
        p.expect(TokenKind::RParen)?;
    }
    p.op_attrs(op)?;
    p.colon_type().map(|ty| op.results.push(ty))
}

fn print_landingpad(op: LandingpadOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    p.str(if op.cleanup(ir) { " cleanup " } else { " " });
    for clause in op.clauses(ir) {
        p.str(if is_filter(ir, clause) { "(filter " } else { "(catch " });
        p.value(clause);
        p.str(" : ");
        p.ty(clause.ty(ir));
        p.str(") ");
    }
    p.op_attrs(*op, &[LandingpadOp::CLEANUP]);
    p.str(": ");
    p.ty(op.res(ir).ty(ir));
}

fn verify_landingpad(op: LandingpadOp, ir: &Scope<'_>) -> Result {
    let has_personality = ir
        .ancestors(*op)
        .find_map(|parent| Some(parent.op.cast::<FuncOp>(parent.ir)?.personality(parent.ir).is_some()));
    if has_personality == Some(false) {
        return Err(op.error(ir, "must be in a function that has a 'personality'"));
    }
    if !op.cleanup(ir) && op.clauses(ir).is_empty() {
        return Err(op.error(ir, "needs `cleanup` or at least one clause"));
    }
    let is_known = |clause: Value| {
        let source = clause.defined_by::<BitcastOp>(ir).map_or(clause, |cast| cast.arg(ir));
        is_filter(ir, clause)
            || clause.defined_by::<ZeroOp>(ir).is_some()
            || source.defined_by::<AddressOfOp>(ir).is_some()
    };
    match op.clauses(ir).position(|clause| !is_known(clause)) {
        Some(position) => {
            Err(op
                .error(ir, format_args!("must catch a null pointer or the address of a global in clause #{position}")))
        }
        None => Ok(()),
    }
}

fn parse_intrinsic(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    op.set(CallIntrinsicOp::INTRIN, p.string()?.into());
    let arguments = p.operands_in(TokenKind::LParen, TokenKind::RParen)?;
    parse_bundles(p, op, CallIntrinsicOp::OP_BUNDLE_SIZES)?;
    let bundled = op.operands.len();
    let passed = parse_call_end(p, op, None, &arguments, CallIntrinsicOp::ARG_ATTRS)?;
    op.set_segments(p, &[passed, bundled]);
    Ok(())
}

fn print_intrinsic(op: CallIntrinsicOp, p: &mut Printer<'_>) {
    use CallIntrinsicOp as This;
    let ir = p.ir();
    p.char(b' ');
    p.string(op.intrin(ir).bytes(ir));
    p.char(b'(');
    p.values(op.args(ir));
    p.char(b')');
    print_bundles(*op, p, This::OP_BUNDLE_SIZES);
    p.op_attrs(*op, &[This::INTRIN, This::OP_BUNDLE_SIZES, This::OP_BUNDLE_TAGS, This::ARG_ATTRS, This::RES_ATTRS]);
    p.str(" : ");
    print_call_type(*op, p, op.args(ir));
}

fn verify_intrinsic(op: CallIntrinsicOp, ir: &Scope<'_>) -> Result {
    if !op.intrin(ir).bytes(ir).starts_with(b"llvm.") {
        return Err(op.error(ir, "needs the name of an intrinsic, which starts with 'llvm.'"));
    }
    check_bundles(*op, ir, CallIntrinsicOp::OP_BUNDLE_SIZES, op.op_bundle_operands(ir))
}

fn verify_asm(op: InlineAsmOp, ir: &Scope<'_>) -> Result {
    if op.tail_call_kind(ir) == TailCallKind::MustTail { Err(op.error(ir, "cannot be 'musttail'")) } else { Ok(()) }
}
