//! The calls of LLVM's C interface that translation makes, for what `inkwell` lacks or spreads over many types.
//!
//! LLVM checks nothing here. The functions are private to translation, which passes only live objects of one LLVM
//! context, with the types that the verified ops have, and has LLVM verify the module before anything else sees it.
#![allow(unsafe_code)]

use std::ffi::{c_char, c_uint};

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::*;
use inkwell::llvm_sys::*;
use inkwell::values::BasicValueEnum;

pub(super) type Val = LLVMValueRef;
pub(super) type Ty = LLVMTypeRef;
pub(super) type Bb = LLVMBasicBlockRef;
type Cx = LLVMContextRef;
type Md = LLVMModuleRef;
type B = LLVMBuilderRef;

const NO_NAME: *const c_char = c"".as_ptr();

macro_rules! calls {
    ($($name:ident($($arg:ident: $ty:ty),*) $(-> $result:ty)? = $call:expr;)*) => {$(
        pub(super) fn $name($($arg: $ty),*) $(-> $result)? {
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
    vector_type(element: Ty, len: u32, scalable: bool) -> Ty = if scalable { LLVMScalableVectorType(element, len) } else { LLVMVectorType(element, len) };
    struct_type(cx: Cx, fields: &[Ty], packed: bool) -> Ty = LLVMStructTypeInContext(cx, start(fields), count(fields), packed.into());
    named_struct_type(cx: Cx, name: &std::ffi::CStr) -> Ty = LLVMStructCreateNamed(cx, name.as_ptr());
    set_fields(ty: Ty, fields: &[Ty], packed: bool) = LLVMStructSetBody(ty, start(fields), count(fields), packed.into());
    function_type(result: Ty, params: &[Ty], variadic: bool) -> Ty = LLVMFunctionType(result, start(params), count(params), variadic.into());
    type_of(value: Val) -> Ty = LLVMTypeOf(value);
    is_sized(ty: Ty) -> bool = LLVMTypeIsSized(ty) != 0;

    zero(ty: Ty) -> Val = LLVMConstNull(ty);
    undefined(ty: Ty) -> Val = LLVMGetUndef(ty);
    poison(ty: Ty) -> Val = LLVMGetPoison(ty);
    int(ty: Ty, words: &[u64]) -> Val = LLVMConstIntOfArbitraryPrecision(ty, count(words), words.as_ptr());
    reinterpreted(constant: Val, ty: Ty) -> Val = LLVMConstBitCast(constant, ty);
    array(element: Ty, items: &[Val]) -> Val = LLVMConstArray2(element, start(items), items.len() as u64);
    data_array(element: Ty, data: &[u8]) -> Val = LLVMConstDataArray(element, data.as_ptr().cast(), data.len());
    vector(items: &[Val]) -> Val = LLVMConstVector(start(items), count(items));
    structure(ty: Ty, fields: &[Val]) -> Val = LLVMConstNamedStruct(ty, start(fields), count(fields));
    is_constant(value: Val) -> bool = LLVMIsConstant(value) != 0;
    is_instruction(value: Val) -> bool = !LLVMIsAInstruction(value).is_null();

    function(module: Md, name: &[u8], ty: Ty) -> Val = LLVMGetOrInsertFunction(module, name.as_ptr().cast(), name.len(), ty);
    global(module: Md, ty: Ty, space: u32) -> Val = LLVMAddGlobalInAddressSpace(module, ty, NO_NAME, space);
    set_name(value: Val, name: &[u8]) = LLVMSetValueName2(value, name.as_ptr().cast(), name.len());
    set_initializer(global: Val, value: Val) = LLVMSetInitializer(global, value);
    set_constant(global: Val, constant: bool) = LLVMSetGlobalConstant(global, constant.into());
    set_thread_local(global: Val, local: bool) = LLVMSetThreadLocal(global, local.into());
    set_externally_initialized(global: Val, external: bool) = LLVMSetExternallyInitialized(global, external.into());
    set_linkage(global: Val, linkage: LLVMLinkage) = LLVMSetLinkage(global, linkage);
    set_visibility(global: Val, visibility: LLVMVisibility) = LLVMSetVisibility(global, visibility);
    set_unnamed_address(global: Val, unnamed: LLVMUnnamedAddr) = LLVMSetUnnamedAddress(global, unnamed);
    set_section(global: Val, section: &std::ffi::CStr) = LLVMSetSection(global, section.as_ptr());
    set_alignment(value: Val, bytes: u32) = LLVMSetAlignment(value, bytes);
    set_convention(function: Val, convention: u32) = LLVMSetFunctionCallConv(function, convention);
    set_call_convention(call: Val, convention: u32) = LLVMSetInstructionCallConv(call, convention);
    set_tail_call(call: Val, kind: LLVMTailCallKind) = LLVMSetTailCallKind(call, kind);
    attribute_kind(name: &str) -> u32 = LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len());
    attribute(cx: Cx, kind: u32, value: u64) -> LLVMAttributeRef = LLVMCreateEnumAttribute(cx, kind, value);
    type_attribute(cx: Cx, kind: u32, ty: Ty) -> LLVMAttributeRef = LLVMCreateTypeAttribute(cx, kind, ty);
    add_attribute(function: Val, index: u32, attribute: LLVMAttributeRef) = LLVMAddAttributeAtIndex(function, index, attribute);
    add_call_attribute(call: Val, index: u32, attribute: LLVMAttributeRef) = LLVMAddCallSiteAttribute(call, index, attribute);
    param(function: Val, index: u32) -> Val = LLVMGetParam(function, index);
    value_type(global: Val) -> Ty = LLVMGlobalGetValueType(global);
    intrinsic(module: Md, name: &str, overloads: &[Ty]) -> Val =
        LLVMGetIntrinsicDeclaration(module, LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len()), start(overloads), overloads.len());

    append_block(cx: Cx, function: Val) -> Bb = LLVMAppendBasicBlockInContext(cx, function, NO_NAME);
    position_at_end(b: B, block: Bb) = LLVMPositionBuilderAtEnd(b, block);
    current_block(b: B) -> Bb = LLVMGetInsertBlock(b);
    function_of(block: Bb) -> Val = LLVMGetBasicBlockParent(block);
    delete_function(function: Val) = LLVMDeleteFunction(function);

    binary(b: B, opcode: LLVMOpcode, lhs: Val, rhs: Val) -> Val = LLVMBuildBinOp(b, opcode, lhs, rhs, NO_NAME);
    cast(b: B, opcode: LLVMOpcode, value: Val, ty: Ty) -> Val = LLVMBuildCast(b, opcode, value, ty, NO_NAME);
    negate(b: B, value: Val) -> Val = LLVMBuildFNeg(b, value, NO_NAME);
    freeze(b: B, value: Val) -> Val = LLVMBuildFreeze(b, value, NO_NAME);
    compare_ints(b: B, predicate: LLVMIntPredicate, lhs: Val, rhs: Val) -> Val = LLVMBuildICmp(b, predicate, lhs, rhs, NO_NAME);
    compare_floats(b: B, predicate: LLVMRealPredicate, lhs: Val, rhs: Val) -> Val = LLVMBuildFCmp(b, predicate, lhs, rhs, NO_NAME);
    select(b: B, condition: Val, then: Val, otherwise: Val) -> Val = LLVMBuildSelect(b, condition, then, otherwise, NO_NAME);
    extract_value(b: B, whole: Val, index: u32) -> Val = LLVMBuildExtractValue(b, whole, index, NO_NAME);
    insert_value(b: B, whole: Val, part: Val, index: u32) -> Val = LLVMBuildInsertValue(b, whole, part, index, NO_NAME);
    extract_element(b: B, whole: Val, index: Val) -> Val = LLVMBuildExtractElement(b, whole, index, NO_NAME);
    insert_element(b: B, whole: Val, part: Val, index: Val) -> Val = LLVMBuildInsertElement(b, whole, part, index, NO_NAME);
    shuffle(b: B, first: Val, second: Val, mask: Val) -> Val = LLVMBuildShuffleVector(b, first, second, mask, NO_NAME);
    alloca(b: B, element: Ty, count: Val) -> Val = LLVMBuildArrayAlloca(b, element, count, NO_NAME);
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
    bundle(tag: &[u8], values: &[Val]) -> LLVMOperandBundleRef = LLVMCreateOperandBundle(tag.as_ptr().cast(), tag.len(), start(values), count(values));
    call(b: B, ty: Ty, callee: Val, arguments: &[Val], bundles: Vec<LLVMOperandBundleRef>) -> Val = {
        let call = LLVMBuildCallWithOperandBundles(b, ty, callee, start(arguments), count(arguments), start(&bundles), count(&bundles), NO_NAME);
        bundles.into_iter().for_each(|bundle| LLVMDisposeOperandBundle(bundle));
        call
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
    set_sync_scope(cx: Cx, access: Val, scope: &[u8]) = LLVMSetAtomicSyncScopeID(access, LLVMGetSyncScopeID(cx, scope.as_ptr().cast(), scope.len()));
    set_nontemporal(cx: Cx, access: Val) = {
        let (name, one) = ("nontemporal", LLVMValueAsMetadata(LLVMConstInt(LLVMInt32TypeInContext(cx), 1, 0)));
        let node = LLVMMetadataAsValue(cx, LLVMMDNodeInContext2(cx, start(&[one]), 1));
        LLVMSetMetadata(access, LLVMGetMDKindIDInContext(cx, name.as_ptr().cast(), name.len() as c_uint), node);
    };
}

/// A value of a first-class type, as `inkwell` sees it.
pub(super) fn wrap<'ctx>(value: Val) -> BasicValueEnum<'ctx> {
    // SAFETY: the value is live, and translation gives types only to values that `BasicValueEnum` can hold.
    unsafe { BasicValueEnum::new(value) }
}
