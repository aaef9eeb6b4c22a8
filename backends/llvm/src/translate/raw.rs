//! The calls of LLVM's C interface and of `shim.cpp` that translation makes.
//!
//! LLVM checks nothing here. The functions are private to translation, which passes only live objects of one LLVM
//! context, with the types that the verified ops have, and has LLVM verify the module before anything else sees it.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_uint, c_void};
use std::io;
use std::mem::ManuallyDrop;

use inkwell::basic_block::BasicBlock;
use inkwell::builder::Builder;
use inkwell::llvm_sys::comdat::*;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::debuginfo::*;
use inkwell::llvm_sys::prelude::*;
use inkwell::llvm_sys::target::{LLVMABIAlignmentOfType, LLVMGetModuleDataLayout};
use inkwell::llvm_sys::target_machine::{LLVMNormalizeTargetTriple, LLVMTargetRef};
use inkwell::llvm_sys::*;
use inkwell::module::Module;
use inkwell::types::BasicTypeEnum;
use inkwell::values::{BasicValueEnum, CallSiteValue, FunctionValue, GlobalValue};

pub(super) type Val = LLVMValueRef;
pub(super) type Ty = LLVMTypeRef;
pub(super) type Bb = LLVMBasicBlockRef;
pub(super) type Meta = LLVMMetadataRef;
pub(super) type Attribute = LLVMAttributeRef;
pub(super) type Cx = LLVMContextRef;
pub(super) type Md = LLVMModuleRef;
pub(super) type B = LLVMBuilderRef;
type Di = LLVMDIBuilderRef;
/// Adds the record of a value, with its variable, expression and location, at the end of a block.
pub(super) type Record = fn(Di, Val, [Meta; 3], Bb) -> LLVMDbgRecordRef;

/// The indices of the attributes of a function itself and of its result. Those of parameters count from 1.
pub(super) const FUNCTION: u32 = LLVMAttributeFunctionIndex;
pub(super) const RESULT: u32 = LLVMAttributeReturnIndex;

/// A kind of debug info node, in the order of the shim's.
#[derive(Clone, Copy)]
#[repr(u32)]
#[rustfmt::skip]
pub(crate) enum Node {
    File, CompileUnit, BasicType, CompositeType, DerivedType, StringType, SubroutineType, Subprogram, LexicalBlock,
    LexicalBlockFile,
    Module, Namespace, CommonBlock, LocalVariable, GlobalVariable, GlobalExpression, Label, ImportedEntity, Subrange,
    GenericSubrange,
    Location,
}

unsafe extern "C" {
    fn tessir_new_builder(module: Md, has_whole_layout: bool) -> B;
    fn tessir_free_builder(b: B);
    fn tessir_track(b: B, node: Meta) -> usize;
    fn tessir_tracked(b: B, number: usize) -> Meta;
    fn tessir_extract(b: B, whole: Val, path: *const u32, len: usize) -> Val;
    fn tessir_insert(b: B, whole: Val, part: Val, path: *const u32, len: usize) -> Val;
    fn tessir_shuffle(b: B, first: Val, second: Val, mask: *const i32, len: usize) -> Val;
    fn tessir_alloca(b: B, element: Ty, space: u32, count: Val, inalloca: bool) -> Val;
    fn tessir_move_to_start(instruction: Val, block: Bb);
    fn tessir_splat(ty: Ty, element: Val) -> Val;
    fn tessir_local_equivalent(function: Val) -> Val;
    fn tessir_set_dso_local(global: Val);
    fn tessir_set_thread_local(global: Val);
    fn tessir_add_global_attribute(global: Val, attribute: Attribute);
    fn tessir_computes_bf16(module: Md) -> bool;
    fn tessir_is_flag(kind: u32) -> bool;
    fn tessir_takes_number(kind: u32) -> bool;
    fn tessir_set_layout(module: Md, text: *const u8, len: usize) -> bool;
    fn tessir_fits_constraints(ty: Ty, text: *const u8, len: usize) -> bool;
    fn tessir_target_type(
        cx: Cx,
        name: *const u8,
        len: usize,
        types: *const Ty,
        type_count: usize,
        ints: *const u32,
        int_count: usize,
    ) -> Ty;
    fn tessir_intrinsic(module: Md, id: u32, ty: Ty) -> Val;
    fn tessir_has_cpu(target: LLVMTargetRef, triple: *const c_char, cpu: *const c_char) -> bool;
    fn tessir_has_feature(target: LLVMTargetRef, triple: *const c_char, feature: *const c_char) -> bool;
    fn tessir_enables_feature(
        target: LLVMTargetRef,
        triple: *const c_char,
        cpu: *const c_char,
        features: *const c_char,
        feature: *const c_char,
    ) -> bool;
    fn tessir_print(module: Md, write: extern "C" fn(*mut c_void, *const u8, usize), sink: *mut c_void);
    fn tessir_distinct(cx: Cx, items: *const Meta, len: usize, starts_with_itself: bool) -> Meta;
    fn tessir_merge_locations(first: Meta, second: Meta) -> Meta;
    fn tessir_debug_node(cx: Cx, kind: Node, distinct: bool, nodes: *const Meta, numbers: *const u64) -> Meta;
}

/// A function from one of the dialect's enumerations to LLVM's. The last case also stands for any added later.
macro_rules! correspondence {
    ($name:ident: $from:ident => $to:ident { $($case:ident => $twin:ident,)* _ => $last:ident }) => {
        fn $name(value: $from) -> $to {
            match value {
                $($from::$case => $to::$twin,)*
                _ => $to::$last,
            }
        }
    };
}
pub(super) use correspondence;

const NO_NAME: *const c_char = c"".as_ptr();

macro_rules! calls {
    ($($name:ident($($arg:ident: $ty:ty),* $(,)?) $(-> $result:ty)? = $call:expr;)*) => {$(
        #[inline]
        pub(crate) fn $name($($arg: $ty),*) $(-> $result)? {
            // SAFETY: see the module's comment. A slice is passed with its own length, and LLVM only reads it.
            unsafe { $call }
        }
    )*};
}

fn start<T>(items: &[T]) -> *mut T {
    items.as_ptr().cast_mut()
}

fn count<T>(items: &[T]) -> c_uint {
    items.len() as c_uint
}

calls! {
    int_type(cx: Cx, width: u32) -> Ty = LLVMIntTypeInContext(cx, width);
    void_type(cx: Cx) -> Ty = LLVMVoidTypeInContext(cx);
    pointer_type(cx: Cx, space: u32) -> Ty = LLVMPointerTypeInContext(cx, space);
    array_type(element: Ty, len: u64) -> Ty = LLVMArrayType2(element, len);
    vector_type(element: Ty, len: u32, scalable: bool) -> Ty =
        if scalable { LLVMScalableVectorType(element, len) } else { LLVMVectorType(element, len) };
    struct_type(cx: Cx, fields: &[Ty], packed: bool) -> Ty =
        LLVMStructTypeInContext(cx, start(fields), count(fields), packed.into());
    named_struct_type(cx: Cx, name: &CStr) -> Ty = LLVMStructCreateNamed(cx, name.as_ptr());
    set_fields(ty: Ty, fields: &[Ty], packed: bool) =
        LLVMStructSetBody(ty, start(fields), count(fields), packed.into());
    function_type(result: Ty, params: &[Ty], variadic: bool) -> Ty =
        LLVMFunctionType(result, start(params), count(params), variadic.into());
    token_type(cx: Cx) -> Ty = LLVMTokenTypeInContext(cx);
    label_type(cx: Cx) -> Ty = LLVMLabelTypeInContext(cx);
    amx_type(cx: Cx) -> Ty = LLVMX86AMXTypeInContext(cx);
    target_type(cx: Cx, name: &[u8], types: &[Ty], ints: &[u32]) -> Ty =
        tessir_target_type(cx, name.as_ptr(), name.len(), types.as_ptr(), types.len(), ints.as_ptr(), ints.len());
    type_kind(ty: Ty) -> LLVMTypeKind = LLVMGetTypeKind(ty);
    type_text(ty: Ty) -> String = taken(LLVMPrintTypeToString(ty)).to_string_lossy().into_owned();
    alignment_of(module: Md, ty: Ty) -> u32 = LLVMABIAlignmentOfType(LLVMGetModuleDataLayout(module), ty);
    type_of(value: Val) -> Ty = LLVMTypeOf(value);
    is_sized(ty: Ty) -> bool = LLVMTypeIsSized(ty) != 0;

    zero(ty: Ty) -> Val = LLVMConstNull(ty);
    undefined(ty: Ty) -> Val = LLVMGetUndef(ty);
    poison(ty: Ty) -> Val = LLVMGetPoison(ty);
    int(ty: Ty, words: &[u64]) -> Val = LLVMConstIntOfArbitraryPrecision(ty, count(words), words.as_ptr());
    small_int(ty: Ty, bits: u64) -> Val = LLVMConstInt(ty, bits, 0);
    splat(ty: Ty, element: Val) -> Val = tessir_splat(ty, element);
    pointer_cast(constant: Val, ty: Ty) -> Val = LLVMConstPointerCast(constant, ty);
    local_equivalent(function: Val) -> Val = tessir_local_equivalent(function);
    block_address(function: Val, block: Bb) -> Val = LLVMBlockAddress(function, block);
    reinterpreted(constant: Val, ty: Ty) -> Val = LLVMConstBitCast(constant, ty);
    array(element: Ty, items: &[Val]) -> Val = LLVMConstArray2(element, start(items), items.len() as u64);
    data_array(element: Ty, data: &[u8]) -> Val = LLVMConstDataArray(element, data.as_ptr().cast(), data.len());
    vector(items: &[Val]) -> Val = LLVMConstVector(start(items), count(items));
    structure(ty: Ty, fields: &[Val]) -> Val = LLVMConstNamedStruct(ty, start(fields), count(fields));
    is_constant(value: Val) -> bool = LLVMIsConstant(value) != 0;
    constant_part(whole: Val, index: u32) -> Val = LLVMGetAggregateElement(whole, index);
    small_constant(value: Val) -> Option<u64> =
        (!LLVMIsAConstantInt(value).is_null() && LLVMGetIntTypeWidth(LLVMTypeOf(value)) <= 64)
            .then(|| LLVMConstIntGetZExtValue(value));
    is_instruction(value: Val) -> bool = !LLVMIsAInstruction(value).is_null();

    set_layout(module: Md, text: &[u8]) -> bool = tessir_set_layout(module, text.as_ptr(), text.len());
    append_assembly(module: Md, text: &[u8]) = LLVMAppendModuleInlineAsm(module, text.as_ptr().cast(), text.len());
    module_flag(module: Md, key: &str) -> Meta = LLVMGetModuleFlag(module, key.as_ptr().cast(), key.len());
    normalized_triple(triple: &CStr) -> CString = taken(LLVMNormalizeTargetTriple(triple.as_ptr()));
    has_cpu(target: LLVMTargetRef, triple: &CStr, cpu: &CStr) -> bool =
        tessir_has_cpu(target, triple.as_ptr(), cpu.as_ptr());
    has_feature(target: LLVMTargetRef, triple: &CStr, feature: &CStr) -> bool =
        tessir_has_feature(target, triple.as_ptr(), feature.as_ptr());
    enables_feature(target: LLVMTargetRef, triple: &CStr, cpu: &CStr, features: &CStr, feature: &CStr) -> bool =
        tessir_enables_feature(target, triple.as_ptr(), cpu.as_ptr(), features.as_ptr(), feature.as_ptr());
    computes_bf16(module: Md) -> bool = tessir_computes_bf16(module);
    link(module: Md, library: Module<'_>) -> bool =
        linker::LLVMLinkModules2(module, ManuallyDrop::new(library).as_mut_ptr()) == 0;

    alias(module: Md, ty: Ty, space: u32, aliasee: Val) -> Val = LLVMAddAlias2(module, ty, space, aliasee, NO_NAME);
    set_aliasee(alias: Val, aliasee: Val) = LLVMAliasSetAliasee(alias, aliasee);
    ifunc(module: Md, ty: Ty, space: u32, resolver: Val) -> Val =
        LLVMAddGlobalIFunc(module, NO_NAME, 0, ty, space, resolver);
    set_resolver(ifunc: Val, resolver: Val) = LLVMSetGlobalIFuncResolver(ifunc, resolver);
    named_global(module: Md, name: &CStr) -> Val = LLVMGetNamedGlobal(module, name.as_ptr());
    delete_global(global: Val) = LLVMDeleteGlobal(global);
    set_dso_local(global: Val) = tessir_set_dso_local(global);
    set_personality(function: Val, personality: Val) = LLVMSetPersonalityFn(function, personality);
    set_collector(function: Val, name: &CStr) = LLVMSetGC(function, name.as_ptr());
    set_comdat(module: Md, global: Val, name: &CStr, kind: LLVMComdatSelectionKind) = {
        let comdat = LLVMGetOrInsertComdat(module, name.as_ptr());
        LLVMSetComdatSelectionKind(comdat, kind);
        LLVMSetComdat(global, comdat);
    };
    function(module: Md, name: &[u8], ty: Ty) -> Val =
        LLVMGetOrInsertFunction(module, name.as_ptr().cast(), name.len(), ty);
    global(module: Md, ty: Ty, space: u32) -> Val = LLVMAddGlobalInAddressSpace(module, ty, NO_NAME, space);
    set_name(value: Val, name: &[u8]) = LLVMSetValueName2(value, name.as_ptr().cast(), name.len());
    set_initializer(global: Val, value: Val) = LLVMSetInitializer(global, value);
    set_constant(global: Val, constant: bool) = LLVMSetGlobalConstant(global, constant.into());
    set_thread_local(global: Val) = tessir_set_thread_local(global);
    set_externally_initialized(global: Val, external: bool) = LLVMSetExternallyInitialized(global, external.into());
    set_linkage(global: Val, linkage: LLVMLinkage) = LLVMSetLinkage(global, linkage);
    set_visibility(global: Val, visibility: LLVMVisibility) = LLVMSetVisibility(global, visibility);
    set_unnamed_address(global: Val, unnamed: LLVMUnnamedAddr) = LLVMSetUnnamedAddress(global, unnamed);
    set_section(global: Val, section: &CStr) = LLVMSetSection(global, section.as_ptr());
    set_alignment(value: Val, bytes: u32) = LLVMSetAlignment(value, bytes);
    set_convention(function: Val, convention: u32) = LLVMSetFunctionCallConv(function, convention);
    set_call_convention(call: Val, convention: u32) = LLVMSetInstructionCallConv(call, convention);
    set_tail_call(call: Val, kind: LLVMTailCallKind) = LLVMSetTailCallKind(call, kind);
    attribute_kind(name: &[u8]) -> u32 = LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len());
    attribute(cx: Cx, kind: u32, value: u64) -> LLVMAttributeRef = LLVMCreateEnumAttribute(cx, kind, value);
    type_attribute(cx: Cx, kind: u32, ty: Ty) -> LLVMAttributeRef = LLVMCreateTypeAttribute(cx, kind, ty);
    string_attribute(cx: Cx, key: &[u8], value: &[u8]) -> Attribute =
        LLVMCreateStringAttribute(cx, key.as_ptr().cast(), count(key), value.as_ptr().cast(), count(value));
    range_attribute(cx: Cx, width: u32, lower: &[u64], upper: &[u64]) -> Attribute =
        LLVMCreateConstantRangeAttribute(cx, attribute_kind(b"range"), width, lower.as_ptr(), upper.as_ptr());
    is_flag(kind: u32) -> bool = tessir_is_flag(kind);
    takes_number(kind: u32) -> bool = tessir_takes_number(kind);
    add_global_attribute(global: Val, attribute: Attribute) = tessir_add_global_attribute(global, attribute);
    add_attribute(function: Val, index: u32, attribute: LLVMAttributeRef) =
        LLVMAddAttributeAtIndex(function, index, attribute);
    add_call_attribute(call: Val, index: u32, attribute: LLVMAttributeRef) =
        LLVMAddCallSiteAttribute(call, index, attribute);
    param(function: Val, index: u32) -> Val = LLVMGetParam(function, index);
    value_type(global: Val) -> Ty = LLVMGlobalGetValueType(global);
    intrinsic_id(name: &[u8]) -> u32 = LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len());
    intrinsic(module: Md, id: u32, ty: Ty) -> Val = tessir_intrinsic(module, id, ty);
    fits_constraints(ty: Ty, constraints: &[u8]) -> bool =
        tessir_fits_constraints(ty, constraints.as_ptr(), constraints.len());
    assembly(ty: Ty, code: &[u8], constraints: &[u8], flags: [bool; 3]) -> Val = {
        let [has_side_effects, aligns_stack, is_intel] = flags;
        let dialect = if is_intel { LLVMInlineAsmDialect::LLVMInlineAsmDialectIntel } else {
            LLVMInlineAsmDialect::LLVMInlineAsmDialectATT };
        let text = code.as_ptr().cast();
        let rules = constraints.as_ptr().cast();
        LLVMGetInlineAsm(ty, text, code.len(), rules, constraints.len(), has_side_effects.into(), aligns_stack.into(),
            dialect, 0)
    };

    append_block(cx: Cx, function: Val) -> Bb = LLVMAppendBasicBlockInContext(cx, function, NO_NAME);
    append_named_block(cx: Cx, function: Val, name: &CStr) -> Bb =
        LLVMAppendBasicBlockInContext(cx, function, name.as_ptr());
    move_to_start(instruction: Val, block: Bb) = tessir_move_to_start(instruction, block);
    first_block(function: Val) -> Bb = LLVMGetFirstBasicBlock(function);
    next_block(block: Bb) -> Bb = LLVMGetNextBasicBlock(block);
    current_block(b: B) -> Bb = LLVMGetInsertBlock(b);
    function_of(block: Bb) -> Val = LLVMGetBasicBlockParent(block);
    delete_function(function: Val) = LLVMDeleteFunction(function);

    binary(b: B, opcode: LLVMOpcode, lhs: Val, rhs: Val) -> Val = LLVMBuildBinOp(b, opcode, lhs, rhs, NO_NAME);
    cast(b: B, opcode: LLVMOpcode, value: Val, ty: Ty) -> Val = LLVMBuildCast(b, opcode, value, ty, NO_NAME);
    negate(b: B, value: Val) -> Val = LLVMBuildFNeg(b, value, NO_NAME);
    freeze(b: B, value: Val) -> Val = LLVMBuildFreeze(b, value, NO_NAME);
    compare_ints(b: B, predicate: LLVMIntPredicate, lhs: Val, rhs: Val) -> Val =
        LLVMBuildICmp(b, predicate, lhs, rhs, NO_NAME);
    compare_floats(b: B, predicate: LLVMRealPredicate, lhs: Val, rhs: Val) -> Val =
        LLVMBuildFCmp(b, predicate, lhs, rhs, NO_NAME);
    select(b: B, condition: Val, then: Val, otherwise: Val) -> Val =
        LLVMBuildSelect(b, condition, then, otherwise, NO_NAME);
    extract_value(b: B, whole: Val, path: &[u32]) -> Val = tessir_extract(b, whole, path.as_ptr(), path.len());
    insert_value(b: B, whole: Val, part: Val, path: &[u32]) -> Val =
        tessir_insert(b, whole, part, path.as_ptr(), path.len());
    extract_element(b: B, whole: Val, index: Val) -> Val = LLVMBuildExtractElement(b, whole, index, NO_NAME);
    insert_element(b: B, whole: Val, part: Val, index: Val) -> Val =
        LLVMBuildInsertElement(b, whole, part, index, NO_NAME);
    shuffle(b: B, first: Val, second: Val, mask: &[i32]) -> Val =
        tessir_shuffle(b, first, second, mask.as_ptr(), mask.len());
    alloca(b: B, element: Ty, space: u32, count: Val, inalloca: bool) -> Val =
        tessir_alloca(b, element, space, count, inalloca);
    address(b: B, element: Ty, base: Val, indices: &[Val], flags: u32) -> Val =
        LLVMBuildGEPWithNoWrapFlags(b, element, base, start(indices), count(indices), NO_NAME, flags);
    load(b: B, ty: Ty, address: Val) -> Val = LLVMBuildLoad2(b, ty, address, NO_NAME);
    store(b: B, value: Val, address: Val) -> Val = LLVMBuildStore(b, value, address);
    atomic(b: B, kind: LLVMAtomicRMWBinOp, address: Val, value: Val, ordering: LLVMAtomicOrdering) -> Val =
        LLVMBuildAtomicRMW(b, kind, address, value, ordering, 0);
    exchange(b: B, address: Val, old: Val, new: Val, orderings: [LLVMAtomicOrdering; 2]) -> Val = {
        let [success, failure] = orderings;
        LLVMBuildAtomicCmpXchg(b, address, old, new, success, failure, 0)
    };
    fence(b: B, ordering: LLVMAtomicOrdering) -> Val = LLVMBuildFence(b, ordering, 0, NO_NAME);
    call(b: B, ty: Ty, callee: Val, arguments: &[Val], bundles: &[Bundle]) -> Val = LLVMBuildCallWithOperandBundles(
        b, ty, callee, start(arguments), count(arguments), start(bundles).cast(), count(bundles), NO_NAME,
    );
    invoke(b: B, ty: Ty, callee: Val, arguments: &[Val], to: [Bb; 2], bundles: &[Bundle]) -> Val = {
        let first = start(arguments);
        let len = count(arguments);
        LLVMBuildInvokeWithOperandBundles(b, ty, callee, first, len, to[0], to[1], start(bundles).cast(),
            count(bundles), NO_NAME)
    };
    landing_pad(b: B, ty: Ty, is_cleanup: bool, clauses: &[Val]) -> Val = {
        let pad = LLVMBuildLandingPad(b, ty, std::ptr::null_mut(), count(clauses), NO_NAME);
        LLVMSetCleanup(pad, is_cleanup.into());
        clauses.iter().for_each(|&clause| LLVMAddClause(pad, clause));
        pad
    };
    resume(b: B, exception: Val) -> Val = LLVMBuildResume(b, exception);
    va_arg(b: B, list: Val, ty: Ty) -> Val = LLVMBuildVAArg(b, list, ty, NO_NAME);
    branch_to_address(b: B, address: Val, targets: &[Bb]) -> Val = {
        let branch = LLVMBuildIndirectBr(b, address, count(targets));
        targets.iter().for_each(|&target| LLVMAddDestination(branch, target));
        branch
    };
    phi(b: B, ty: Ty) -> Val = LLVMBuildPhi(b, ty, NO_NAME);
    add_incoming(phi: Val, value: Val, from: Bb) = LLVMAddIncoming(phi, start(&[value]), start(&[from]), 1);
    branch(b: B, to: Bb) -> Val = LLVMBuildBr(b, to);
    branch_if(b: B, condition: Val, then: Bb, otherwise: Bb) -> Val = LLVMBuildCondBr(b, condition, then, otherwise);
    switch(b: B, value: Val, default: Bb, cases: &[(Val, Bb)]) -> Val = {
        let switch = LLVMBuildSwitch(b, value, default, count(cases));
        cases.iter().for_each(|&(value, to)| LLVMAddCase(switch, value, to));
        switch
    };
    ret(b: B, value: Option<Val>) -> Val = match value {
        Some(value) => LLVMBuildRet(b, value),
        None => LLVMBuildRetVoid(b),
    };
    unreachable(b: B) -> Val = LLVMBuildUnreachable(b);

    set_no_wrap(instruction: Val, signed: bool, unsigned: bool) = {
        LLVMSetNSW(instruction, signed.into());
        LLVMSetNUW(instruction, unsigned.into());
    };
    set_exact(instruction: Val) = LLVMSetExact(instruction, 1);
    set_disjoint(instruction: Val) = LLVMSetIsDisjoint(instruction, 1);
    set_not_negative(instruction: Val) = LLVMSetNNeg(instruction, 1);
    set_fast_math(instruction: Val, flags: u32) = if LLVMCanValueUseFastMathFlags(instruction) != 0 {
        LLVMSetFastMathFlags(instruction, flags);
    };
    set_volatile(access: Val) = LLVMSetVolatile(access, 1);
    set_weak(exchange: Val) = LLVMSetWeak(exchange, 1);
    set_ordering(access: Val, ordering: LLVMAtomicOrdering) = LLVMSetOrdering(access, ordering);
    set_sync_scope(cx: Cx, access: Val, scope: &[u8]) =
        LLVMSetAtomicSyncScopeID(access, LLVMGetSyncScopeID(cx, scope.as_ptr().cast(), scope.len()));

    string(cx: Cx, text: &[u8]) -> Meta = LLVMMDStringInContext2(cx, text.as_ptr().cast(), text.len());
    tuple(cx: Cx, items: &[Meta]) -> Meta = LLVMMDNodeInContext2(cx, start(items), items.len());
    distinct(cx: Cx, items: &[Meta], starts_with_itself: bool) -> Meta =
        tessir_distinct(cx, items.as_ptr(), items.len(), starts_with_itself);
    value_node(value: Val) -> Meta = LLVMValueAsMetadata(value);
    node_value(cx: Cx, node: Meta) -> Val = LLVMMetadataAsValue(cx, node);
    metadata_kind(cx: Cx, name: &str) -> u32 = LLVMGetMDKindIDInContext(cx, name.as_ptr().cast(), name.len() as c_uint);
    set_metadata(cx: Cx, instruction: Val, kind: &str, node: Meta) =
        LLVMSetMetadata(instruction, metadata_kind(cx, kind), node_value(cx, node));
    add_global_metadata(cx: Cx, global: Val, kind: &str, node: Meta) =
        LLVMGlobalAddMetadata(global, metadata_kind(cx, kind), node);
    add_named(module: Md, name: &CStr, node: Val) = LLVMAddNamedMetadataOperand(module, name.as_ptr(), node);
    set_operand(cx: Cx, node: Meta, index: u32, operand: Meta) =
        LLVMReplaceMDNodeOperandWith(node_value(cx, node), index, operand);

    debug_node(cx: Cx, kind: Node, distinct: bool, nodes: &[Meta], numbers: &[u64]) -> Meta =
        tessir_debug_node(cx, kind, distinct, nodes.as_ptr(), numbers.as_ptr());
    expression(di: Di, numbers: &[u64]) -> Meta = LLVMDIBuilderCreateExpression(di, start(numbers), numbers.len());
    temporary(cx: Cx) -> Meta = LLVMTemporaryMDNode(cx, std::ptr::null_mut(), 0);
    replace_temporary(temporary: Meta, node: Meta) = LLVMMetadataReplaceAllUsesWith(temporary, node);
    track(b: B, node: Meta) -> usize = tessir_track(b, node);
    tracked(b: B, number: usize) -> Meta = tessir_tracked(b, number);
    merge_locations(first: Meta, second: Meta) -> Meta = tessir_merge_locations(first, second);
    set_location(b: B, location: Meta) = LLVMSetCurrentDebugLocation2(b, location);
    current_location(b: B) -> Meta = LLVMGetCurrentDebugLocation2(b);
    subprogram(function: Val) -> Meta = LLVMGetSubprogram(function);
    set_subprogram(function: Val, subprogram: Meta) = LLVMSetSubprogram(function, subprogram);
    record_address(di: Di, value: Val, nodes: [Meta; 3], block: Bb)
        -> LLVMDbgRecordRef = LLVMDIBuilderInsertDeclareRecordAtEnd(di, value, nodes[0], nodes[1], nodes[2], block);
    record_value(di: Di, value: Val, nodes: [Meta; 3], block: Bb)
        -> LLVMDbgRecordRef = LLVMDIBuilderInsertDbgValueRecordAtEnd(di, value, nodes[0], nodes[1], nodes[2], block);
    record_label(di: Di, label: Meta, location: Meta, block: Bb) =
        LLVMDIBuilderInsertLabelAtEnd(di, label, location, block);
}

/// Copies and frees a message of LLVM's.
unsafe fn taken(message: *mut c_char) -> CString {
    // SAFETY: The caller passes a string that LLVM has just allocated.
    unsafe { (CStr::from_ptr(message).to_owned(), LLVMDisposeMessage(message)).0 }
}

/// Whether an instruction or a constant can have the type `ty`.
#[inline]
pub(super) fn has_values(ty: Ty) -> bool {
    use LLVMTypeKind::*;
    !matches!(type_kind(ty), LLVMVoidTypeKind | LLVMFunctionTypeKind | LLVMLabelTypeKind | LLVMMetadataTypeKind)
}

pub(super) fn is_scalable(ty: Ty) -> bool {
    type_kind(ty) == LLVMTypeKind::LLVMScalableVectorTypeKind
}

/// A type as `inkwell` sees it, if that knows its kind.
pub(super) fn wrap_type<'ctx>(ty: Ty) -> Option<BasicTypeEnum<'ctx>> {
    use LLVMTypeKind::*;
    let is_basic =
        has_values(ty) && !matches!(type_kind(ty), LLVMTokenTypeKind | LLVMX86_AMXTypeKind | LLVMTargetExtTypeKind);
    // SAFETY: The type is live, and of a kind that `BasicTypeEnum` can hold.
    is_basic.then(|| unsafe { BasicTypeEnum::new(ty) })
}

pub(super) fn wrap<'ctx>(value: Val) -> Option<BasicValueEnum<'ctx>> {
    // SAFETY: The value is live, and of a type that `BasicValueEnum` can hold.
    wrap_type(type_of(value)).map(|_| unsafe { BasicValueEnum::new(value) })
}

pub(super) fn wrap_function<'ctx>(value: Val) -> Option<FunctionValue<'ctx>> {
    // SAFETY: The value is live, and is wrapped only if it is a function.
    unsafe {
        Some(LLVMIsAFunction(value))
            .filter(|function| !function.is_null())
            .and_then(|function| FunctionValue::new(function))
    }
}

pub(super) fn wrap_global<'ctx>(global: Val) -> GlobalValue<'ctx> {
    // SAFETY: Callers pass a live symbol.
    unsafe { GlobalValue::new(global) }
}

pub(super) fn wrap_call<'ctx>(call: Val) -> CallSiteValue<'ctx> {
    // SAFETY: Callers pass a call that they have just built.
    unsafe { CallSiteValue::new(call) }
}

/// The values that a call has under a tag.
#[repr(transparent)]
pub(crate) struct Bundle(LLVMOperandBundleRef);

impl Bundle {
    pub(super) fn new(tag: &[u8], values: &[Val]) -> Self {
        // SAFETY: Each slice is passed with its own length, and LLVM copies it.
        Self(unsafe { LLVMCreateOperandBundle(tag.as_ptr().cast(), tag.len(), start(values), count(values)) })
    }
}

impl Drop for Bundle {
    fn drop(&mut self) {
        // SAFETY: It is freed once, and a call keeps a copy.
        unsafe { LLVMDisposeOperandBundle(self.0) }
    }
}

/// The builders of one module, which must outlive them.
pub(super) struct Builders<'ctx> {
    /// The shim's builder, which `inkwell` must not free.
    pub(super) code: ManuallyDrop<Builder<'ctx>>,
    pub(super) debug: Di,
}

impl<'ctx> Builders<'ctx> {
    /// Unless the module `has_whole_layout`, constants are folded under that of its triple or this machine.
    pub(super) fn new(module: &Module<'ctx>, has_whole_layout: bool) -> Self {
        let module = module.as_mut_ptr();
        // SAFETY: The module is live, and the shim's builder works with all of the C interface but its disposal.
        unsafe {
            Self {
                code: ManuallyDrop::new(Builder::new(tessir_new_builder(module, has_whole_layout))),
                debug: LLVMCreateDIBuilder(module),
            }
        }
    }

    /// Has instructions go to the end of `block`.
    pub(super) fn place(&self, block: Bb) {
        // SAFETY: The block is live.
        if let Some(block) = unsafe { BasicBlock::new(block) } {
            self.code.position_at_end(block);
        }
    }
}

impl Drop for Builders<'_> {
    fn drop(&mut self) {
        // SAFETY: Each is freed once, by the side that made it.
        unsafe {
            tessir_free_builder(self.code.as_mut_ptr());
            LLVMDisposeDIBuilder(self.debug);
        }
    }
}

pub(super) fn print(module: &Module<'_>, sink: &mut dyn io::Write) -> io::Result<()> {
    type State<'a> = (&'a mut dyn io::Write, io::Result<()>);
    extern "C" fn write(state: *mut c_void, text: *const u8, len: usize) {
        // SAFETY: `state` is the pointer below, which nothing else uses meanwhile, and LLVM passes `len` bytes.
        let ((sink, status), text) =
            unsafe { (&mut *state.cast::<State<'_>>(), std::slice::from_raw_parts(text, len)) };
        if status.is_ok() {
            *status = sink.write_all(text);
        }
    }
    let mut state: State<'_> = (sink, Ok(()));
    // SAFETY: The module and the state are live during the call.
    unsafe { tessir_print(module.as_mut_ptr(), write, (&raw mut state).cast()) };
    state.1
}
