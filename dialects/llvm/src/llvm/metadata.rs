//! The attributes that tell the optimiser about memory and loops, and those of functions and modules.

use tessir_engine::interned::{AttrKind, LocationKind};
use tessir_engine::text::{AttrPrinter, Parser, TokenKind};
use tessir_engine::{Attr, Context, Location, Result, property};

use super::{ComdatKind, DIALECT, FlagBehavior, ModRef, Overflow, ProfileFormat};
use tessir_core_dialects::schema::param::*;
use tessir_core_dialects::{keyword_params, params, records};

keyword_params!(ComdatKind, FlagBehavior, ModRef, Overflow, ProfileFormat);

/// A switch that may be on, off or left to LLVM.
type Switch = Given<Bool>;

records! { DIALECT;
    /// A value that may be anything.
    UndefAttr = "llvm.undef" {};
    /// A poison value.
    PoisonAttr = "llvm.poison" {};
    /// The value whose bits are all zero.
    ZeroAttr = "llvm.zero" {};
    /// An address space.
    AddressSpace = "llvm.address_space" { number: U32 }.listed("");
    /// The kinds of wrap-around that give poison, as an attribute.
    OverflowAttr = "llvm.overflow" { flags: Overflow }.listed("");
    /// How the linker picks among sections, as an attribute.
    ComdatAttr = "llvm.comdat" { kind: ComdatKind }.bare(" ");
    /// A function that stands for another in the same shared object.
    DsoLocalEquivalent = "llvm.dso_local_equivalent" { function: Symbol }.bare(" ");
    /// Names a block within its function.
    BlockTag = "llvm.blocktag" { id: U32 };
    /// Names a block of a function.
    BlockAddress = "llvm.blockaddress" { function: Symbol, tag: BlockTag };
    /// The integers from `lower` up to, but without, `upper`. It may wrap around.
    ConstantRange = "llvm.constant_range" {
        lower: Integer,
        upper: Integer,
    }.parsed_by(parse_range).printed_by(print_range);
    /// How many bytes can be read through a pointer.
    Dereferenceable = "llvm.dereferenceable" { bytes: U64, [may_be_null "mayBeNull"]: Bool };

    /// A set of alias scopes that are compared with each other.
    AliasScopeDomain = "llvm.alias_scope_domain" { id: Any, [description]: Text }.aliased();
    /// A set of accesses, which others can say that they do not alias.
    AliasScope = "llvm.alias_scope" {
        id: Any,
        domain: AliasScopeDomain,
        [description]: Text,
    }.aliased().checked(check_scope);
    /// A set of accesses, which a loop can say are independent between its iterations.
    AccessGroup = "llvm.access_group" { id: Distinct }.aliased();
    /// The root of a tree of types for type-based alias analysis.
    TbaaRoot = "llvm.tbaa_root" { [id]: Text }.or_nothing().aliased();
    /// A part of a [`TbaaTypeDescriptor`].
    TbaaMember = "llvm.tbaa_member" { type_desc: TbaaNode, offset: I64 }.listed(", ");
    /// A type for type-based alias analysis.
    TbaaTypeDescriptor = "llvm.tbaa_type_desc" { id: Text, members: List<TbaaMember, '{'> }.aliased();
    /// Which part of which type an access touches.
    TbaaTag = "llvm.tbaa_tag" {
        base_type: TbaaTypeDescriptor,
        access_type: TbaaTypeDescriptor,
        offset: I64,
        [constant]: Bool,
    }.aliased();
    /// A tag that relaxes the memory model.
    MmraTag = "llvm.mmra_tag" { prefix: Text, suffix: Text }.listed(":").aliased();

    /// Hints for the loop that a branch closes.
    LoopAnnotation = "llvm.loop_annotation" {
        [disable_nonforced "disableNonforced"]: Switch,
        [vectorize]: LoopVectorize,
        [interleave]: LoopInterleave,
        [unroll]: LoopUnroll,
        [unroll_and_jam "unrollAndJam"]: LoopUnrollAndJam,
        [licm]: LoopLicm,
        [distribute]: LoopDistribute,
        [pipeline]: LoopPipeline,
        [peeled]: LoopPeeled,
        [unswitch]: LoopUnswitch,
        [must_progress "mustProgress"]: Switch,
        [is_vectorized "isVectorized"]: Switch,
        [start_loc "startLoc"]: FusedLocation,
        [end_loc "endLoc"]: FusedLocation,
        [parallel_accesses "parallelAccesses"]: List<AccessGroup>,
    }.aliased();
    /// Hints for vectorising.
    LoopVectorize = "llvm.loop_vectorize" {
        [disable]: Switch,
        [predicate_enable "predicateEnable"]: Switch,
        [scalable_enable "scalableEnable"]: Switch,
        [width]: Integer,
        [followup_vectorized "followupVectorized"]: LoopAnnotation,
        [followup_epilogue "followupEpilogue"]: LoopAnnotation,
        [followup_all "followupAll"]: LoopAnnotation,
    }.aliased();
    /// Hints for interleaving.
    LoopInterleave = "llvm.loop_interleave" { count: Integer }.aliased();
    /// Hints for unrolling.
    LoopUnroll = "llvm.loop_unroll" {
        [disable]: Switch,
        [count]: Integer,
        [runtime_disable "runtimeDisable"]: Switch,
        [full]: Switch,
        [followup_unrolled "followupUnrolled"]: LoopAnnotation,
        [followup_remainder "followupRemainder"]: LoopAnnotation,
        [followup_all "followupAll"]: LoopAnnotation,
    }.aliased();
    /// Hints for unrolling an outer loop into an inner one.
    LoopUnrollAndJam = "llvm.loop_unroll_and_jam" {
        [disable]: Switch,
        [count]: Integer,
        [followup_outer "followupOuter"]: LoopAnnotation,
        [followup_inner "followupInner"]: LoopAnnotation,
        [followup_remainder_outer "followupRemainderOuter"]: LoopAnnotation,
        [followup_remainder_inner "followupRemainderInner"]: LoopAnnotation,
        [followup_all "followupAll"]: LoopAnnotation,
    }.aliased();
    /// Hints for moving invariant code.
    LoopLicm = "llvm.loop_licm" { [disable]: Switch, [versioning_disable "versioningDisable"]: Switch }.aliased();
    /// Hints for splitting a loop into several.
    LoopDistribute = "llvm.loop_distribute" {
        [disable]: Switch,
        [followup_coincident "followupCoincident"]: LoopAnnotation,
        [followup_sequential "followupSequential"]: LoopAnnotation,
        [followup_fallback "followupFallback"]: LoopAnnotation,
        [followup_all "followupAll"]: LoopAnnotation,
    }.aliased();
    /// Hints for software pipelining.
    LoopPipeline = "llvm.loop_pipeline" {
        [disable]: Switch,
        [initiation_interval "initiationinterval"]: Integer,
    }.aliased();
    /// How many iterations have been peeled.
    LoopPeeled = "llvm.loop_peeled" { [count]: Integer }.aliased();
    /// Hints for unswitching.
    LoopUnswitch = "llvm.loop_unswitch" { [partial_disable "partialDisable"]: Switch }.aliased();

    /// What a function may do to each kind of memory.
    MemoryEffectsAttr = "llvm.memory_effects" {
        other: ModRef,
        arg_mem "argMem": ModRef,
        inaccessible_mem "inaccessibleMem": ModRef,
        errno_mem "errnoMem": ModRef,
        target_mem0 "targetMem0": ModRef,
        target_mem1 "targetMem1": ModRef,
    };
    /// The features of a processor that are switched on or off.
    TargetFeatures = "llvm.target_features" { features: List<Text, '['> }.listed("").checked(check_features);
    /// A processor.
    Target = "llvm.target" { triple: Text, chip: Text, [features]: TargetFeatures };
    /// The bounds of `vscale`.
    VScaleRange = "llvm.vscale_range" { min_range "minRange": Integer, max_range "maxRange": Integer };
    /// OpenCL's hint of the type that a kernel computes with.
    VecTypeHint = "llvm.vec_type_hint" { hint: AnyType, [is_signed]: Bool };
    /// The size of the workgroup memory that an argument points at.
    WorkgroupAttribution = "llvm.mlir.workgroup_attribution" {
        num_elements: Integer,
        element_type: AnyType,
    }.listed(", ");

    /// The libraries that a module needs.
    DependentLibraries = "llvm.dependent_libraries" { [libs]: List<Text> }.listed("");
    /// A fact about a module, and how the linker merges it.
    ModuleFlag = "llvm.mlir.module_flag" {
        behavior: FlagBehavior,
        key: Text,
        value: Any,
    }.listed(", ").checked(check_flag);
    /// How often one function called another.
    CallGraphProfileEntry = "llvm.cgprofile_entry" { [from]: Symbol, [to]: Symbol, count: U64 };
    /// The totals of a profile.
    ProfileSummary = "llvm.profile_summary" {
        format: ProfileFormat,
        total_count: U64,
        max_count: U64,
        max_internal_count: U64,
        max_function_count: U64,
        num_counts: U64,
        num_functions: U64,
        [is_partial_profile]: Given<U64>,
        [partial_profile_ratio]: Real,
        detailed_summary: List<ProfileSummaryDetail>,
    };
    /// One percentile of a profile.
    ProfileSummaryDetail = "llvm.profile_summary_detailed" { cut_off: U32, min_count: U64, num_counts: U32 };
}

params! {
    /// A [`TbaaRoot`] or a [`TbaaTypeDescriptor`].
    TbaaNode => Option<Attr>,
        Syntax::new(|p| parse_if(p, "a TBAA root or type", is_tbaa_node), |p, attr| p.attr(attr))
            .accepting(is_tbaa_node),
        |_, stored| stored;
    /// `loc(fused[...])`.
    FusedLocation => Option<Location>,
        Syntax::new(|p| parse_if(p, "a fused location", is_fused), |p, attr| p.attr(attr)).accepting(is_fused),
        |cx, stored| fused(cx, stored?),
        Location => |cx, location| Attr::new(cx, AttrKind::Location(location));
}

fn is_fused(cx: &Context, attr: Attr) -> bool {
    fused(cx, attr).is_some()
}

fn is_tbaa_node(cx: &Context, attr: Attr) -> bool {
    TbaaRoot::of(cx, attr).is_some() || TbaaTypeDescriptor::of(cx, attr).is_some()
}

fn fused(cx: &Context, attr: Attr) -> Option<Location> {
    let AttrKind::Location(location) = attr.kind(cx) else { return None };
    matches!(location.kind(cx), LocationKind::Fused(..)).then_some(location)
}

macro_rules! arrays {
    ($($name:ident = $summary:literal, $item:expr;)*) => {$(
        #[doc = concat!("A property that is ", $summary, ".")]
        pub enum $name {}

        property!($name => &'a [Attr], $summary, |cx, attr| {
            let is_item: fn(&Context, Attr) -> bool = $item;
            attr.as_array(cx).filter(|items| items.iter().all(|&item| is_item(cx, item)))
        }, Attr::array);
    )*};
}

arrays! {
    AccessGroups = "an array of #llvm.access_group", |cx, item| AccessGroup::of(cx, item).is_some();
    AliasScopes = "an array of #llvm.alias_scope", |cx, item| AliasScope::of(cx, item).is_some();
    TbaaTags = "an array of #llvm.tbaa_tag", |cx, item| TbaaTag::of(cx, item).is_some();
    ModuleFlags = "an array of #llvm.mlir.module_flag", |cx, item| ModuleFlag::of(cx, item).is_some();
    GlobalExpressions = "an array of #llvm.di_global_variable_expression",
    |cx, item| super::DiGlobalVariableExpression::of(cx, item).is_some();
    Strings = "an array of strings", |cx, item| item.as_string(cx).is_some();
    Symbols = "an array of flat symbol references", |_, item| item.as_symbol().is_some();
    Priorities = "an array of i32", |cx, item| item.as_int(cx).is_some_and(|int| int.ty() == tessir_engine::Type::I32);
}

impl ConstantRange {
    /// The range from `lower` up to `upper` of the integer type `ty`.
    pub fn between(cx: &Context, ty: tessir_engine::Type, lower: i64, upper: i64) -> Self {
        Self::build(cx, Attr::int(cx, ty, lower), Attr::int(cx, ty, upper))
    }
}

fn parse_range(p: &mut Parser<'_>) -> Result<Attr> {
    p.expect(TokenKind::Less)?;
    let start = p.offset();
    let ty = p.ty()?;
    let width = ty.width().filter(|_| ty.is_integer()).ok_or_else(|| p.error_at(start, "expected an integer type"))?;
    let mut bound = || {
        p.expect(TokenKind::Comma)?;
        // A bound that does not fit wraps around.
        let wide = tessir_engine::Type::int(width.clamp(128, 1 << 23) + 1);
        let value = p.attr_of_type(wide)?.as_int(p).ok_or_else(|| p.expected("an integer"))?.value();
        let value = if value.width() > width { value.trunc(width) } else { value.sext(width) };
        Ok(Some(Attr::ap_int(p, tessir_engine::Type::int(width), &value)))
    };
    let bounds = [bound()?, bound()?];
    p.expect(TokenKind::Greater)?;
    Ok(ConstantRange::new(p, &bounds).attr())
}

fn print_range(p: &mut AttrPrinter<'_>, attr: Attr) {
    use std::fmt::Write;
    let cx = p.cx();
    let bound =
        |slot: usize| attr.params(cx, ConstantRange::ATTR)?.get(slot).copied()??.as_int(cx).map(|int| int.value());
    if let Some((lower, upper)) = bound(0).zip(bound(1)) {
        _ = write!(p, "<i{}, {}, {}>", lower.width(), lower.display(true), upper.display(true));
    }
}

fn check_scope(cx: &Context, attr: Attr) -> Result<(), String> {
    match AliasScope::of(cx, attr).and_then(|scope| scope.id(cx)).map(|id| id.kind(cx)) {
        Some(AttrKind::String(..) | AttrKind::Distinct(..)) => Ok(()),
        _ => Err("the id of an alias scope must be a string or a distinct attribute".into()),
    }
}

fn check_features(cx: &Context, attr: Attr) -> Result<(), String> {
    let features = TargetFeatures::of(cx, attr).map_or(&[][..], |list| list.features(cx));
    let is_wrong = |text: &std::borrow::Cow<'_, str>| !text.starts_with(['+', '-']) || text.contains(',');
    match features.iter().filter_map(|feature| Some(feature.as_string(cx)?.text(cx))).find(is_wrong) {
        Some(text) => Err(format!("the feature \"{text}\" must start with + or -, and have no comma")),
        None => Ok(()),
    }
}

fn check_flag(cx: &Context, attr: Attr) -> Result<(), String> {
    let Some((key, value)) = ModuleFlag::of(cx, attr).and_then(|flag| flag.key(cx).zip(flag.value(cx))) else {
        return Ok(());
    };
    let is_entry = |&entry: &Attr| CallGraphProfileEntry::of(cx, entry).is_some();
    let (fits, what) = match key.bytes(cx) {
        b"CG Profile" => (
            value.as_array(cx).is_some_and(|entries| entries.iter().all(is_entry)),
            "an array of #llvm.cgprofile_entry",
        ),
        b"ProfileSummary" => (ProfileSummary::of(cx, value).is_some(), "an #llvm.profile_summary"),
        _ => (matches!(value.kind(cx), AttrKind::Int(_) | AttrKind::String(..)), "an integer or a string"),
    };
    if fits { Ok(()) } else { Err(format!("the value of the flag \"{}\" must be {what}", key.text(cx))) }
}
