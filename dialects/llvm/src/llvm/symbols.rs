//! Functions, globals and their addresses.

use tessir_engine::arena::{OpRef, OpState, TypeList};
use tessir_engine::def::prop::{Array, DictArray, Flag, I32Array, Symbol, SymbolName, SymbolPath};
use tessir_engine::interned::AttrKind;
use tessir_engine::text::TokenKind;
use tessir_engine::text::ops::{OpParser, ParsedOp, Printer, RegionStyle, function};
use tessir_engine::*;

use super::types::{POINTER, VALUE};
use super::*;

property!(Signature<'_> => Signature<'a>, "an !llvm.func", |cx, attr| super::signature(cx, attr.as_type()?),
    |cx, parts| super::function(cx, parts.result, &parts.params.iter().collect::<TypeList>(), parts.variadic).into());

ops! { DIALECT = "llvm";
    /// A function, or with no body the declaration of one.
    "func" FuncOp {
        sym_name: SymbolName, function_type: Signature<'static>, sym_visibility?: Ident, arg_attrs?: DictArray,
        res_attrs?: DictArray, linkage: Linkage = Linkage::External,
        convention "CConv": CallingConvention = CallingConvention::C,
        link_visibility "visibility_": SymbolVisibility = SymbolVisibility::Default, unnamed_addr?: UnnamedAddr,
        comdat?: SymbolPath, dso_local: Flag, convergent: Flag, personality?: Symbol, garbageCollector?: Ident,
        passthrough?: Array, function_entry_count?: i64, memory_effects?: MemoryEffectsAttr, arm_streaming: Flag,
        arm_locally_streaming: Flag, arm_streaming_compatible: Flag, arm_new_za: Flag, arm_in_za: Flag,
        arm_out_za: Flag, arm_inout_za: Flag, arm_preserves_za: Flag, section?: Ident, alignment?: i64,
        vscale_range?: VScaleRange, frame_pointer?: FramePointer, target_cpu?: Ident, tune_cpu?: Ident,
        reciprocal_estimates?: Ident, prefer_vector_width?: Ident, target_features?: TargetFeatures,
        no_infs_fp_math?: bool, no_nans_fp_math?: bool, no_signed_zeros_fp_math?: bool, denormal_fp_math?: Ident,
        denormal_fp_math_f32?: Ident, fp_contract?: Ident, instrument_function_entry?: Ident,
        instrument_function_exit?: Ident, no_inline: Flag, always_inline: Flag, inline_hint: Flag, no_unwind: Flag,
        will_return: Flag, optimize_none: Flag, vec_type_hint?: VecTypeHint, work_group_size_hint?: I32Array,
        reqd_work_group_size?: I32Array, intel_reqd_sub_group_size?: i32, uwtable_kind?: UnwindTable,
    } regions(body_region) : Isolated + Symbol + AffineScope + AllocationScope, parse = parse_func, print = print_func,
        verify = verify_func, verify_regions = verify_body, verify_symbols = verify_comdat,
        implements = [FUNCTION, CONVERT_SIGNATURE, reliance::OF_LLVM_FUNC];

    /// A global variable or constant, with a value, a region that computes one, or neither.
    "mlir.global" GlobalOp {
        sym_name: SymbolName, global_type: Type, linkage: Linkage, constant: Flag, value?: Attr,
        link_visibility "visibility_": SymbolVisibility = SymbolVisibility::Default, unnamed_addr?: UnnamedAddr,
        comdat?: SymbolPath, thread_local "thread_local_": Flag, addr_space: i32 = 0, dso_local: Flag,
        externally_initialized: Flag, alignment?: i64, section?: Ident, dbg_exprs?: GlobalExpressions,
        target_specific_attrs?: Array,
    } regions(initializer: AtMostOneBlock) : Isolated + Symbol, parse = parse_global, print = print_global,
        verify = verify_global, verify_regions = verify_initializer, verify_symbols = verify_comdat,
        implements = [GLOBAL];

    /// The address of a global or a function.
    "mlir.addressof" AddressOfOp {global_name: Symbol} -> (res: POINTER)
        "$global_name attr-dict `:` type($res)"
        : Constant + Pure, verify_symbols = verify_address;
}

const GLOBAL: tessir_gpu_dialects::gpu::Global = tessir_gpu_dialects::gpu::Global {
    is_mutable: |ir, op| {
        const WORKGROUP_SPACE: i32 = 3;
        let global = GlobalOp::wrap(op);
        !global.constant(ir) && global.addr_space(ir) != WORKGROUP_SPACE
    },
    is_exported: |ir, op| ![Linkage::Private, Linkage::Internal].contains(&GlobalOp::wrap(op).linkage(ir)),
};

const FUNCTION: Function = Function {
    signature: |ir, op| {
        let parts = FuncOp::wrap(op).function_type(ir);
        let ty = Type::function(ir, &parts.params.iter().collect::<TypeList>(), parts.result.as_slice());
        ty.as_function(ir).expect("it was made as a function type")
    },
};

const CONVERT_SIGNATURE: interfaces::ConvertSignature = interfaces::ConvertSignature(|ir, op, signature| {
    if signature.results.len() > 1 {
        return Err("an 'llvm.func' has at most one result");
    }
    if !signature.inputs.iter().chain(signature.results).all(|&ty| is_compatible(ir, ty)) {
        return Err("an 'llvm.func' takes and returns only types that LLVM has");
    }
    let is_variadic = FuncOp::wrap(op).function_type(ir).variadic;
    let ty = super::function(ir, signature.results.first().copied(), signature.inputs, is_variadic);
    ir.set_prop(op, FuncOp::FUNCTION_TYPE, Some(ty.into()));
    Ok(())
});

impl FuncOp {
    /// Builds the declaration of a function of the `!llvm.func` type `ty`.
    pub fn declare(b: &mut Builder<'_>, name: Ident, ty: Type) -> Self {
        Self::wrap(b.build(&OpState::new(Self::DEF).props(&[Some(name.into()), Some(ty.into())])))
    }
}

/// Reads the keyword of an enumeration into `slot`, if one is there.
macro_rules! parse_keyword {
    ($p:ident, $op:ident, $kind:ty, $slot:expr) => {
        if $p.at(TokenKind::BareIdent) && <$kind>::starts($p) {
            $op.set($slot, <$kind>::parse($p)?.attr($p));
        }
    };
}

/// Reads a symbol's linkage, visibility and kind of address into `slots`, and `thread_local` into its slot.
pub(super) fn parse_keywords(
    p: &mut OpParser<'_>,
    op: &mut ParsedOp,
    slots: [usize; 3],
    thread_local: Option<usize>,
) -> Result {
    let [linkage, visibility, unnamed] = slots;
    op.set(linkage, Linkage::External.attr(p));
    op.set(unnamed, UnnamedAddr::None.attr(p));
    parse_keyword!(p, op, Linkage, linkage);
    parse_keyword!(p, op, SymbolVisibility, visibility);
    if let Some(slot) = thread_local.filter(|_| p.eat_keyword("thread_local")) {
        op.set(slot, Attr::UNIT);
    }
    parse_keyword!(p, op, UnnamedAddr, unnamed);
    Ok(())
}

fn parse_comdat(p: &mut OpParser<'_>, op: &mut ParsedOp, slot: usize) -> Result {
    if p.eat_keyword("comdat") {
        p.expect(TokenKind::LParen)?;
        op.set(slot, p.attr()?);
        p.expect(TokenKind::RParen)?;
    }
    Ok(())
}

fn print_comdat(p: &mut Printer<'_>, comdat: Option<Attr>) {
    if let Some(comdat) = comdat {
        p.str(" comdat(");
        p.attr(comdat);
        p.char(b')');
    }
}

pub(super) fn print_keywords(p: &mut Printer<'_>, keywords: &[Option<&str>]) {
    for keyword in keywords.iter().flatten().filter(|keyword| !keyword.is_empty()) {
        p.char(b' ');
        p.str(keyword);
    }
    p.char(b' ');
}

fn parse_func(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    parse_keywords(p, op, [FuncOp::LINKAGE, FuncOp::LINK_VISIBILITY, FuncOp::UNNAMED_ADDR], None)?;
    parse_keyword!(p, op, CallingConvention, FuncOp::CONVENTION);
    op.set(FuncOp::SYM_NAME, p.symbol_name()?.into());
    let offset = p.offset();
    let signature = function::parse_signature(p, true)?;
    if signature.results.len() > 1 {
        return Err(p.error_at(offset, "an 'llvm.func' has at most one result; return several in an !llvm.struct"));
    }
    if let Some(ty) = signature.inputs.iter().chain(&signature.results).find(|&&ty| !super::is_compatible(p, ty)) {
        return Err(p.error_at(offset, format!("LLVM has no type '{}'", ty.display(p))));
    }
    if signature.inputs.iter().any(|&ty| matches!(LlvmType::of(p, ty), Some(LlvmType::Void | LlvmType::Function(_)))) {
        return Err(p.error_at(offset, "a parameter cannot be void or a function"));
    }
    signature.results.iter().try_for_each(|&ty| super::type_syntax::check_result(p, offset, ty))?;
    op.set(
        FuncOp::FUNCTION_TYPE,
        super::function(p, signature.results.first().copied(), &signature.inputs, signature.variadic).into(),
    );
    if p.eat_keyword("vscale_range") {
        let mut bounds = Vec::new();
        p.list(TokenKind::LParen, TokenKind::RParen, |p| {
            p.attr_of_type(Type::I32).map(|bound| bounds.push(Some(bound)))
        })?;
        if bounds.len() != 2 || bounds.iter().flatten().any(|bound| bound.as_int(p).is_none()) {
            return Err(p.error_at(offset, "`vscale_range` takes two integers"));
        }
        op.set(FuncOp::VSCALE_RANGE, VScaleRange::new(p, &bounds).attr());
    }
    parse_comdat(p, op, FuncOp::COMDAT)?;
    p.op_attrs_with_keyword(op)?;
    // As in MLIR, empty braces make a declaration.
    if signature.arguments.is_empty() && p.at(TokenKind::LBrace) && p.next_is(TokenKind::RBrace) {
        p.advance();
        p.advance();
    }
    function::parse_attrs_and_body(p, op, &signature)
}

fn print_func(op: FuncOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    let signature = op.function_type(p.ir());
    let linkage = op.prop(ir, FuncOp::LINKAGE).map(|_| op.linkage(ir).keyword());
    let convention = op.prop(ir, FuncOp::CONVENTION).map(|_| op.convention(ir).keyword());
    print_keywords(
        p,
        &[linkage, Some(op.link_visibility(ir).keyword()), op.unnamed_addr(ir).map(UnnamedAddr::keyword), convention],
    );
    p.symbol_name(op.sym_name(ir));
    function::print_signature(
        *op,
        p,
        &signature.params.iter().collect::<TypeList>(),
        signature.result.as_slice(),
        signature.variadic,
    );
    if let Some(range) = op.vscale_range(ir) {
        p.str(" vscale_range(");
        p.list([range.min_range(ir), range.max_range(ir)].into_iter().flatten(), |p, bound| p.attr_without_type(bound));
        p.char(b')');
    }
    print_comdat(p, op.comdat(ir));
    const ELIDED: [usize; 10] = [
        FuncOp::VSCALE_RANGE,
        FuncOp::SYM_NAME,
        FuncOp::FUNCTION_TYPE,
        FuncOp::ARG_ATTRS,
        FuncOp::RES_ATTRS,
        FuncOp::LINKAGE,
        FuncOp::CONVENTION,
        FuncOp::LINK_VISIBILITY,
        FuncOp::UNNAMED_ADDR,
        FuncOp::COMDAT,
    ];
    p.op_attrs_with_keyword(*op, &ELIDED);
    if op.body(ir).entry().is_some() {
        p.char(b' ');
        p.region(*op, op.body_region(ir), RegionStyle::NO_ARGUMENTS);
    }
}

fn verify_func(op: FuncOp, ir: &Scope<'_>) -> Result {
    let body = op.body(ir);
    if body.entry().is_some() && op.no_inline(ir) && op.always_inline(ir) {
        return Err(op.error(ir, "cannot be both 'no_inline' and 'always_inline'"));
    }
    if body.entry().is_some() && op.optimize_none(ir) && !op.no_inline(ir) {
        return Err(op.error(ir, "is 'optimize_none', so it must be 'no_inline' too"));
    }
    if body.entry().is_some() && !op.function_type(ir).params.iter().all(|ty| is_compatible(ir, ty)) {
        return Err(op.error(ir, "has a body, so its parameters need types that LLVM has"));
    }
    match op.linkage(ir) {
        Linkage::Common => Err(op.error(ir, "cannot have 'common' linkage")),
        Linkage::External | Linkage::ExternWeak => Ok(()),
        _ if body.entry().is_none() => {
            Err(op.error(ir, "has no body, so its linkage must be 'external' or 'extern_weak'"))
        }
        _ => Ok(()),
    }
}

/// Checks that exceptions have one type, and that no two blocks have the same tag.
fn verify_body(op: FuncOp, ir: &Scope<'_>) -> Result {
    let body = op.body(ir);
    let mut exception = None;
    let mut tags = HashSet::default();
    for inner in body.live_ops() {
        let def = inner.def(body);
        if def == LandingpadOp::DEF || def == ResumeOp::DEF {
            let ty = inner.results(body).types().chain(inner.operands(body).types()).next();
            if *exception.get_or_insert(ty) != ty {
                return Err(op.error(ir, "needs one type for all its 'llvm.landingpad' and 'llvm.resume' ops"));
            }
        } else if def == BlockTagOp::DEF && !tags.insert(inner.prop(body, BlockTagOp::TAG)) {
            return Err(inner.error(body, "has the same tag as another in its function"));
        }
    }
    Ok(())
}

fn verify_comdat(op: Op, ir: &Scope<'_>) -> Result {
    match op.prop(ir, if op.is::<FuncOp>(ir) { FuncOp::COMDAT } else { GlobalOp::COMDAT }) {
        Some(name) if ir.lookup(op, name).is_none_or(|found| !found.op.is::<ComdatSelectorOp>(found.ir)) => {
            Err(op.error(ir, format_args!("needs {} to be an 'llvm.comdat_selector'", name.display(ir))))
        }
        _ => Ok(()),
    }
}

fn parse_global(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    parse_keywords(
        p,
        op,
        [GlobalOp::LINKAGE, GlobalOp::LINK_VISIBILITY, GlobalOp::UNNAMED_ADDR],
        Some(GlobalOp::THREAD_LOCAL),
    )?;
    if p.eat_keyword("constant") {
        op.set(GlobalOp::CONSTANT, Attr::UNIT);
    }
    op.set(GlobalOp::SYM_NAME, p.symbol_name()?.into());
    p.expect(TokenKind::LParen)?;
    if !p.at(TokenKind::RParen) {
        op.set(GlobalOp::VALUE, p.attr()?);
    }
    p.expect(TokenKind::RParen)?;
    parse_comdat(p, op, GlobalOp::COMDAT)?;
    p.op_attrs(op)?;
    let ty = match op.get(GlobalOp::VALUE).and_then(|value| value.as_string(p)) {
        Some(text) if !p.at(TokenKind::Colon) => super::array(p, text.bytes(p).len() as u64, Type::I8),
        _ => p.colon_type()?,
    };
    op.set(GlobalOp::GLOBAL_TYPE, ty.into());
    if p.at(TokenKind::LBrace) {
        return p.bare_region(op, &[]);
    }
    p.empty_region(op);
    Ok(())
}

fn print_global(op: GlobalOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    let linkage = Some(op.linkage(ir).keyword());
    let visibility = Some(op.link_visibility(ir).keyword());
    let thread_local = op.thread_local(ir).then_some("thread_local");
    let constant = op.constant(ir).then_some("constant");
    print_keywords(p, &[linkage, visibility, thread_local, op.unnamed_addr(ir).map(UnnamedAddr::keyword), constant]);
    p.symbol_name(op.sym_name(ir));
    p.char(b'(');
    if let Some(value) = op.value(ir) {
        p.attr(value);
    }
    p.char(b')');
    print_comdat(p, op.comdat(ir));
    // The address space is written even when it is the default.
    let later = [
        "dso_local",
        "externally_initialized",
        "alignment",
        "section",
        "dbg_exprs",
        "target_specific_attrs",
        "addr_space",
    ];
    let props = later.into_iter().filter_map(|name| Some((name.as_bytes(), op.attr(ir, name)?)));
    let mut entries: Vec<_> =
        props.chain(op.attrs(ir).iter().map(|entry| (entry.name.bytes(ir), entry.value))).collect();
    entries.sort_by_key(|entry| entry.0);
    p.entries(" {", &entries);
    if op.value(ir).and_then(|value| value.as_string(ir)).is_none() {
        p.str(" : ");
        p.ty(op.global_type(ir));
    }
    if op.body(ir).entry().is_some() {
        p.char(b' ');
        p.region(*op, op.initializer(ir), RegionStyle::NO_ARGUMENTS);
    }
}

/// Checks that `op` is directly in a module.
pub(super) fn check_at_top(op: Op, ir: &Scope<'_>) -> Result {
    match ir.parent_header(op) {
        Some(parent) if !parent.op.has(parent.ir, Traits::SYMBOL_TABLE | Traits::ISOLATED) => {
            Err(op.error(ir, "must be directly in a module"))
        }
        _ => Ok(()),
    }
}

pub(super) fn check_holdable(op: Op, ir: &Scope<'_>, ty: Type) -> Result {
    use LlvmType::{Label, Metadata, Token, Void};
    if !VALUE.accepts(ir, ty) || matches!(LlvmType::of(ir, ty), Some(Void | Token | Metadata | Label)) {
        return Err(op.error(ir, format_args!("cannot hold the type '{}'", ty.display(ir))));
    }
    check_at_top(op, ir)
}

fn is_zero(cx: &Context, value: Attr) -> bool {
    match value.kind(cx) {
        AttrKind::Int(int) => int.value().is_zero(),
        AttrKind::Float(float) => float.is_zero(),
        AttrKind::Dense(dense) => dense.data.iter().all(|&byte| byte == 0),
        AttrKind::Sparse { values, .. } => is_zero(cx, values),
        AttrKind::Array(items) => recurse(|| items.iter().all(|&item| is_zero(cx, item))),
        _ => false,
    }
}

fn verify_global(op: GlobalOp, ir: &Scope<'_>) -> Result {
    let ty = op.global_type(ir);
    check_holdable(*op, ir, ty)?;
    match (LlvmType::of(ir, ty), op.linkage(ir)) {
        (Some(LlvmType::Target(target)), _) if !target.is_spirv(ir) || op.value(ir).is_some() => {
            return Err(op.error(ir, "can hold a target's type only if that is SPIR-V's, and then has no value"));
        }
        (_, Linkage::Common) if op.value(ir).is_some_and(|value| !is_zero(ir, value)) => {
            return Err(op.error(ir, "has 'common' linkage, so its value must be zero"));
        }
        (parts, Linkage::Appending) if !matches!(parts, Some(LlvmType::Array(..))) => {
            return Err(op.error(ir, "has 'appending' linkage, so it must be an array"));
        }
        _ => {}
    }
    let len = op.value(ir).and_then(|value| value.as_string(ir)).map(|text| text.bytes(ir).len() as u64);
    if len.is_some_and(|len| !matches!(LlvmType::of(ir, ty), Some(LlvmType::Array(own, Type::I8)) if own == len)) {
        return Err(op.error(ir, "holds a string, so its type must be an array of as many i8"));
    }
    if op.alignment(ir).is_some_and(|alignment| !(alignment as u64).is_power_of_two()) || op.addr_space(ir) < 0 {
        return Err(op.error(ir, "needs an alignment that is a power of 2, and an address space that is not negative"));
    }
    Ok(())
}

/// The type that the region of a global or an alias returns. Its ops may have no effects.
pub(super) fn constant_result(op: Op, ir: &Body) -> Result<Option<Type>> {
    let body = op.body(ir);
    let Some(entry) = body.entry() else { return Ok(None) };
    if let Some(inner) = entry.ops(body).find(|inner| !inner.has(body, Traits::NO_EFFECTS)) {
        return Err(inner.error(body, "may have effects, so it cannot be part of a constant"));
    }
    Ok(entry.last(body).and_then(|last| last.cast::<ReturnOp>(body)?.arg(body)).map(|value| value.ty(body)))
}

fn verify_initializer(op: GlobalOp, ir: &Scope<'_>) -> Result {
    if op.body(ir).entry().is_none() {
        return Ok(());
    }
    if op.value(ir).is_some() || constant_result(*op, ir)? != Some(op.global_type(ir)) {
        return Err(
            op.error(ir, "has a region, so that must return the global's type, and it can have no value besides")
        );
    }
    Ok(())
}

fn verify_address(op: AddressOfOp, ir: &Scope<'_>) -> Result {
    let name = op.global_name(ir);
    let found = ir.lookup(*op, Attr::symbol(name));
    let global = found.and_then(|OpRef { ir, op }| match op.cast::<GlobalOp>(ir) {
        Some(global) => Some(global.addr_space(ir) as u32),
        None => op.cast::<AliasOp>(ir)?.address_space(ir),
    });
    let is_addressable = |def| [FuncOp::DEF, GlobalOp::DEF, AliasOp::DEF, IFuncOp::DEF].contains(&def);
    match found {
        _ if global.is_some() && global != super::address_space(ir, op.res(ir).ty(ir)) => {
            Err(op.error(ir, format_args!("needs a result in the address space of @{}", name.text(ir))))
        }
        Some(OpRef { ir, op }) if is_addressable(op.def(ir)) || !op.is_registered(ir) => Ok(()),
        _ => Err(op.error(
            ir,
            format_args!(
                "refers to @{}, but the nearest module has no such 'llvm.mlir.global' or 'llvm.func'",
                name.text(ir)
            ),
        )),
    }
}
