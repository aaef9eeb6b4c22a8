//! Conversions between numbers, and between pointers.

use tessir_engine::{Op, Result, Scope, Type, ops};

use super::constraints::*;
use super::spec::{AddressingModel, StorageClass};
use super::{DIALECT, ModuleOp, SpirvType, fold, pointee, storage_class};

ops! { DIALECT = "spirv";
    shape FromFloat(operand: FLOAT_MATH) -> (result: INT_MATH)
        "$operand attr-dict `:` type($operand) `to` type($result)"
        : Pure, verify = verify_shape, implements = [tessir_engine::interfaces::Precondition::UNPROVEN];
    shape ToFloat(operand: INT_MATH) -> (result: FLOAT_MATH)
        "$operand attr-dict `:` type($operand) `to` type($result)"
        : Pure, verify = verify_shape;
    shape Resize(operand: INT_MATH) -> (result: INT_MATH)
        "$operand attr-dict `:` type($operand) `to` type($result)"
        : Pure, verify = verify_resize;
    shape Pointers(pointer: POINTER) -> (result: POINTER)
        "$pointer attr-dict `:` type($pointer) `to` type($result)"
        : Pure, verify = verify_generic;

    /// A float as a signed integer, rounded toward zero.
    "ConvertFToS" ConvertFToSOp: FromFloat;
    /// A float as an unsigned integer, rounded toward zero.
    "ConvertFToU" ConvertFToUOp: FromFloat;
    /// A signed integer as a float.
    "ConvertSToF" ConvertSToFOp: ToFloat;
    /// An unsigned integer as a float.
    "ConvertUToF" ConvertUToFOp: ToFloat;
    /// An integer cut, or extended with its sign.
    "SConvert" SConvertOp: Resize;
    /// An integer cut, or extended with zeros.
    "UConvert" UConvertOp: Resize;
    /// A float in another width.
    "FConvert" FConvertOp(operand: FLOAT_MATH) -> (result: FLOAT_MATH)
        "$operand attr-dict `:` type($operand) `to` type($result)"
        : Pure, verify = verify_resize;
    /// The same bits as another type.
    "Bitcast" BitcastOp(operand: BITS) -> (result: BITS)
        "$operand attr-dict `:` type($operand) `to` type($result)"
        : Pure, verify = verify_bitcast, fold = fold::bitcast;
    /// The address in a physical pointer.
    "ConvertPtrToU" ConvertPtrToUOp(pointer: POINTER) -> (result: UINT)
        "$pointer attr-dict `:` type($pointer) `to` type($result)",
        verify = verify_address;
    /// The physical pointer to an address.
    "ConvertUToPtr" ConvertUToPtrOp(operand: UINT) -> (result: POINTER)
        "$operand attr-dict `:` type($operand) `to` type($result)",
        verify = verify_address;
    /// A pointer in the storage class `Generic`.
    "PtrCastToGeneric" PtrCastToGenericOp: Pointers;
    /// A generic pointer in the storage class that it came from.
    "GenericCastToPtr" GenericCastToPtrOp: Pointers;
    /// As `GenericCastToPtr`, but null if it came from another.
    "GenericCastToPtrExplicit" GenericCastToPtrExplicitOp: Pointers;
    /// The bits of a `bf16` as an `f32`.
    "INTEL.ConvertBF16ToF" IntelConvertBf16ToFOp(operand: I16S) -> (result: F32S)
        "$operand attr-dict `:` type($operand) `to` type($result)"
        : SameShape;
    /// An `f32` as the bits of a `bf16`.
    "INTEL.ConvertFToBF16" IntelConvertFToBf16Op(operand: F32S) -> (result: I16S)
        "$operand attr-dict `:` type($operand) `to` type($result)"
        : SameShape;
    /// An `f32` rounded to the precision of `tf32`.
    "INTEL.RoundFToTF32" IntelRoundFToTf32Op(operand: F32S) -> (result: F32S)
        "$operand attr-dict `:` type($operand) `to` type($result)"
        : SameShape;
    /// An `f32` rounded to the precision of `f16`. MLIR has no such op.
    "QuantizeToF16" QuantizeToF16Op<T: F32S>(operand: T) -> (result: T) "$operand attr-dict `:` type($result)" : Pure;
}

fn types(op: Op, ir: &Scope<'_>) -> [Type; 2] {
    [op.operand(ir, 0).ty(ir), op.result_at(ir, 0).ty(ir)]
}

fn verify_shape(op: Op, ir: &Scope<'_>) -> Result {
    let [from, to] = types(op, ir);
    let shape = |ty| match SpirvType::of(ir, ty) {
        Some(SpirvType::CooperativeMatrix(_, shape, ..)) => Err(shape),
        _ => Ok(length(ir, ty)),
    };
    ensure!(
        op,
        ir,
        shape(from) == shape(to),
        "must keep its shape, but converts '{}' to '{}'",
        from.display(ir),
        to.display(ir)
    );
    Ok(())
}

fn verify_resize(op: Op, ir: &Scope<'_>) -> Result {
    let [from, to] = types(op, ir).map(|ty| number(ir, ty));
    ensure!(
        op,
        ir,
        from.width() != to.width(),
        "must change the width, but converts '{}' to '{}'",
        from.display(ir),
        to.display(ir)
    );
    verify_shape(op, ir)
}

fn verify_bitcast(op: Op, ir: &Scope<'_>) -> Result {
    let [from, to] = types(op, ir);
    // A pointer has no width here, so it goes only with another pointer.
    let bits = |ty| component(ir, ty).width().map(|width| i64::from(width) * length(ir, ty));
    ensure!(op, ir, from != to, "must change the type, but keeps '{}'", from.display(ir));
    ensure!(
        op,
        ir,
        bits(from) == bits(to),
        "needs two pointers or two types of one size, but casts '{}' to '{}'",
        from.display(ir),
        to.display(ir)
    );
    Ok(())
}

fn verify_address(op: Op, ir: &Scope<'_>) -> Result {
    let class = types(op, ir).into_iter().find_map(|ty| storage_class(ir, ty));
    let model =
        ir.ancestors(op).find_map(|outer| Some(outer.op.cast::<ModuleOp>(outer.ir)?.addressing_model(outer.ir)));
    let is_physical = match model {
        Some(AddressingModel::Logical) => false,
        Some(AddressingModel::PhysicalStorageBuffer64) => class == Some(StorageClass::PhysicalStorageBuffer),
        _ => true,
    };
    ensure!(op, ir, is_physical, "needs a physical pointer, which this one is not in the module's addressing model");
    Ok(())
}

fn verify_generic(op: Op, ir: &Scope<'_>) -> Result {
    let [from, to] = types(op, ir);
    let [specific, generic] = if op.is::<PtrCastToGenericOp>(ir) { [from, to] } else { [to, from] };
    let is_specific = matches!(
        storage_class(ir, specific),
        Some(StorageClass::Workgroup | StorageClass::CrossWorkgroup | StorageClass::Function)
    );
    ensure!(
        op,
        ir,
        is_specific,
        "needs '{}' to point to Workgroup, CrossWorkgroup or Function storage",
        specific.display(ir)
    );
    ensure!(
        op,
        ir,
        storage_class(ir, generic) == Some(StorageClass::Generic),
        "needs '{}' to point to Generic storage",
        generic.display(ir)
    );
    ensure!(op, ir, pointee(ir, from) == pointee(ir, to), "must keep the type that is pointed to");
    Ok(())
}
