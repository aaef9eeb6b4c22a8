//! The translations of the ops inside functions.

use inkwell::llvm_sys::LLVMOpcode::{self, *};
use inkwell::llvm_sys::*;
use tessir_dialects::llvm::*;
use tessir_engine::math::ApInt;
use tessir_engine::{Attr, DialectDef, Op, OpDef, OpKind, Property, Result, Subject, Type, Values};

use super::raw::{self, Ty, Val};
use super::{TranslateToLlvmIr, Translator};

/// A table of translations: `OpType => |op, t| ...`, which gives the value of the op's result.
macro_rules! translations {
    ($($op:ty => $translate:expr),* $(,)?) => {
        &[$((<$op>::DEF, TranslateToLlvmIr(|op, t| {
            let translate: fn($op, &mut Translator<'_, '_>) -> Result<Val> = $translate;
            let value = translate(<$op>::wrap(op), t)?;
            t.finish(op, value);
            Ok(())
        }))),*]
    };
}

/// The translations of all ops that have one here. An intrinsic with none of its own is overloaded on its result.
pub(super) fn all() -> impl Iterator<Item = (&'static OpDef, TranslateToLlvmIr)> {
    let plain = TranslateToLlvmIr(|op, t| {
        let ty = t.result_type(op)?;
        t.intrinsic(op, &[ty], &[]).map(|value| t.finish(op, value))
    });
    let is_plain = |def: &&'static OpDef| def.name().starts_with("llvm.intr.") && !OWN.iter().any(|own| own.0 == *def);
    let ops = DialectDef::definitions(&DIALECT)
        .filter_map(|subject| if let Subject::Op(def) = subject { Some(def) } else { None });
    OWN.iter().copied().chain(ops.filter(is_plain).map(move |def| (def, plain)))
}

const OWN: &[(&OpDef, TranslateToLlvmIr)] = translations! {
    ConstantOp => |op, t| t.constant(*op, op.value(t.ir), op.res(t.ir).ty(t.ir)),
    UndefOp => |op, t| t.result_type(*op).map(raw::undefined),
    PoisonOp => |op, t| t.result_type(*op).map(raw::poison),
    ZeroOp => |op, t| t.sized_type(op.res(t.ir).ty(t.ir), op.location(t.ir)).map(raw::zero),
    AddressOfOp => |op, t| t.symbol(*op, op.global_name(t.ir)),

    AddOp => |op, t| t.binary(*op, LLVMAdd).map(|value| no_wrap(value, op.overflow_flags(t.ir))),
    SubOp => |op, t| t.binary(*op, LLVMSub).map(|value| no_wrap(value, op.overflow_flags(t.ir))),
    MulOp => |op, t| t.binary(*op, LLVMMul).map(|value| no_wrap(value, op.overflow_flags(t.ir))),
    ShlOp => |op, t| t.binary(*op, LLVMShl).map(|value| no_wrap(value, op.overflow_flags(t.ir))),
    UDivOp => |op, t| t.binary(*op, LLVMUDiv).map(|value| flag(value, op.is_exact(t.ir), raw::set_exact)),
    SDivOp => |op, t| t.binary(*op, LLVMSDiv).map(|value| flag(value, op.is_exact(t.ir), raw::set_exact)),
    LShrOp => |op, t| t.binary(*op, LLVMLShr).map(|value| flag(value, op.is_exact(t.ir), raw::set_exact)),
    AShrOp => |op, t| t.binary(*op, LLVMAShr).map(|value| flag(value, op.is_exact(t.ir), raw::set_exact)),
    OrOp => |op, t| t.binary(*op, LLVMOr).map(|value| flag(value, op.is_disjoint(t.ir), raw::set_disjoint)),
    URemOp => |op, t| t.binary(*op, LLVMURem),
    SRemOp => |op, t| t.binary(*op, LLVMSRem),
    AndOp => |op, t| t.binary(*op, LLVMAnd),
    XOrOp => |op, t| t.binary(*op, LLVMXor),
    FAddOp => |op, t| t.binary(*op, LLVMFAdd),
    FSubOp => |op, t| t.binary(*op, LLVMFSub),
    FMulOp => |op, t| t.binary(*op, LLVMFMul),
    FDivOp => |op, t| t.binary(*op, LLVMFDiv),
    FRemOp => |op, t| t.binary(*op, LLVMFRem),
    FNegOp => |op, t| t.operands(*op).map(|[value]| raw::negate(t.b(), value)),
    FreezeOp => |op, t| t.operands(*op).map(|[value]| raw::freeze(t.b(), value)),
    ICmpOp => |op, t| t.operands(*op).map(|[lhs, rhs]| raw::compare_ints(t.b(), int_predicate(op.predicate(t.ir)), lhs, rhs)),
    FCmpOp => |op, t| t.operands(*op).map(|[lhs, rhs]| raw::compare_floats(t.b(), float_predicate(op.predicate(t.ir)), lhs, rhs)),
    SelectOp => |op, t| t.operands(*op).map(|[condition, then, otherwise]| raw::select(t.b(), condition, then, otherwise)),

    TruncOp => |op, t| t.cast(*op, LLVMTrunc),
    ZExtOp => |op, t| t.cast(*op, LLVMZExt).map(|value| flag(value, op.non_neg(t.ir), raw::set_not_negative)),
    UIToFPOp => |op, t| t.cast(*op, LLVMUIToFP).map(|value| flag(value, op.non_neg(t.ir), raw::set_not_negative)),
    SExtOp => |op, t| t.cast(*op, LLVMSExt),
    SIToFPOp => |op, t| t.cast(*op, LLVMSIToFP),
    FPToSIOp => |op, t| t.cast(*op, LLVMFPToSI),
    FPToUIOp => |op, t| t.cast(*op, LLVMFPToUI),
    FPExtOp => |op, t| t.cast(*op, LLVMFPExt),
    FPTruncOp => |op, t| t.cast(*op, LLVMFPTrunc),
    PtrToIntOp => |op, t| t.cast(*op, LLVMPtrToInt),
    IntToPtrOp => |op, t| t.cast(*op, LLVMIntToPtr),
    AddrSpaceCastOp => |op, t| t.cast(*op, LLVMAddrSpaceCast),
    BitcastOp => |op, t| t.cast(*op, LLVMBitCast),

    ExtractValueOp => |op, t| t.operands(*op).map(|[whole]| op.position(t.ir).iter().fold(whole, |whole, &index| raw::extract_value(t.b(), whole, index as u32))),
    InsertValueOp => |op, t| t.operands(*op).map(|[whole, part]| t.insert(whole, part, op.position(t.ir))),
    ExtractElementOp => |op, t| t.operands(*op).map(|[whole, index]| raw::extract_element(t.b(), whole, index)),
    InsertElementOp => |op, t| t.operands(*op).map(|[whole, part, index]| raw::insert_element(t.b(), whole, part, index)),
    ShuffleVectorOp => shuffle,

    AllocaOp => alloca,
    GepOp => address,
    LoadOp => |op, t| {
        let (ty, [address]) = (t.sized_type(op.res(t.ir).ty(t.ir), op.location(t.ir))?, t.operands(*op)?);
        t.access(*op, raw::load(t.b(), ty, address), op.ordering(t.ir))
    },
    StoreOp => |op, t| {
        let (_, [value, address]) = (t.sized_type(op.value(t.ir).ty(t.ir), op.location(t.ir))?, t.operands(*op)?);
        t.access(*op, raw::store(t.b(), value, address), op.ordering(t.ir))
    },
    AtomicRmwOp => |op, t| {
        let ([address, value], order) = (t.operands(*op)?, op.ordering(t.ir));
        t.access(*op, raw::atomic(t.b(), atomic_op(op.bin_op(t.ir)), address, value, ordering(order)), order)
    },
    AtomicCmpXchgOp => |op, t| {
        let ([address, old, new], orderings) = (t.operands(*op)?, [op.success_ordering(t.ir), op.failure_ordering(t.ir)].map(ordering));
        t.access(*op, flag(raw::exchange(t.b(), address, old, new, orderings), op.weak(t.ir), raw::set_weak), AtomicOrdering::NotAtomic)
    },

    BrOp => |op, t| t.successors(*op).map(|to| raw::branch(t.b(), to[0])),
    CondBrOp => |op, t| {
        let ([condition], to) = (t.operands(*op)?, t.successors(*op)?);
        Ok(raw::branch_if(t.b(), condition, to[0], to[1]))
    },
    SwitchOp => |op, t| {
        let (ir, [value], to) = (t.ir, t.operands(*op)?, t.successors(*op)?);
        let cases: Vec<_> = op.cases(ir).zip(&to[1..]).map(|(case, &to)| (raw::int(raw::type_of(value), case.words()), to)).collect();
        Ok(raw::switch(t.b(), value, to[0], &cases))
    },
    ReturnOp => |op, t| op.arg(t.ir).map(|value| t.get(value)).transpose().map(|value| raw::ret(t.b(), value)),
    UnreachableOp => |_, t| Ok(raw::unreachable(t.b())),
    CallOp => call,

    PowIOp => |op, t| t.overloaded_intrinsic(*op, 2, &[]),
    SincosOp => |op, t| t.overloaded_intrinsic(*op, 1, &[]),
    UAddWithOverflowOp => |op, t| t.overloaded_intrinsic(*op, 1, &[]),
    StackRestoreOp => |op, t| t.overloaded_intrinsic(*op, 1, &[]),
    IsFpClassOp => |op, t| t.overloaded_intrinsic(*op, 1, &[IsFpClassOp::BIT]),
    AbsOp => |op, t| t.overloaded_intrinsic(*op, 1, &[AbsOp::IS_INT_MIN_POISON]),
    CountLeadingZerosOp => |op, t| t.overloaded_intrinsic(*op, 1, &[CountLeadingZerosOp::IS_ZERO_POISON]),
    CountTrailingZerosOp => |op, t| t.overloaded_intrinsic(*op, 1, &[CountTrailingZerosOp::IS_ZERO_POISON]),
    MemcpyOp => |op, t| t.overloaded_intrinsic(*op, 3, &[MemcpyOp::IS_VOLATILE]),
    PrefetchOp => |op, t| t.overloaded_intrinsic(*op, 1, &[PrefetchOp::RW, PrefetchOp::HINT, PrefetchOp::CACHE]),
    AssumeOp => |op, t| {
        let (ir, condition, callee) = (t.ir, t.operands::<1>(*op)?, raw::intrinsic(t.raw_module(), "llvm.assume", &[]));
        let bundles = t.bundles(op.op_bundle_operands(ir), op.op_bundle_sizes(ir), op.op_bundle_tags(ir))?;
        Ok(raw::call(t.b(), raw::value_type(callee), callee, &condition, bundles))
    },
};

/// Sets a flag on `value`, unless the builder has folded it to a constant.
fn flag(value: Val, is_set: bool, set: fn(Val)) -> Val {
    if is_set && raw::is_instruction(value) {
        set(value);
    }
    value
}

fn no_wrap(value: Val, flags: Overflow) -> Val {
    if flags != Overflow::NONE && raw::is_instruction(value) {
        raw::set_no_wrap(value, flags.contains(Overflow::NSW), flags.contains(Overflow::NUW));
    }
    value
}

impl Translator<'_, '_> {
    /// Makes `value` stand for the result of `op`, and gives it the op's fast-math flags.
    fn finish(&mut self, op: Op, value: Val) {
        let ir = self.ir;
        let Some(result) = op.results(ir).get(0) else { return };
        self.values.insert(result, value);
        let flags = op.props(ir).iter().flatten().find_map(|&prop| FastMath::get(ir, prop));
        if let Some(flags) = flags.filter(|_| raw::is_instruction(value)) {
            let pairs = [
                (FastMath::REASSOC, LLVMFastMathAllowReassoc),
                (FastMath::NNAN, LLVMFastMathNoNaNs),
                (FastMath::NINF, LLVMFastMathNoInfs),
                (FastMath::NSZ, LLVMFastMathNoSignedZeros),
                (FastMath::ARCP, LLVMFastMathAllowReciprocal),
                (FastMath::CONTRACT, LLVMFastMathAllowContract),
                (FastMath::AFN, LLVMFastMathApproxFunc),
            ];
            raw::set_fast_math(value, pairs.into_iter().filter(|pair| flags.contains(pair.0)).map(|pair| pair.1).sum());
        }
    }

    fn result_type(&mut self, op: Op) -> Result<Ty> {
        self.type_of(op.result_at(self.ir, 0))
    }

    fn binary(&mut self, op: Op, opcode: LLVMOpcode) -> Result<Val> {
        self.operands(op).map(|[lhs, rhs]| raw::binary(self.b(), opcode, lhs, rhs))
    }

    /// LLVM folds a cast of a constant without checking it, so a cast that it does not have is refused here.
    fn cast(&mut self, op: Op, opcode: LLVMOpcode) -> Result<Val> {
        let (ir, [value], ty) = (self.ir, self.operands(op)?, self.result_type(op)?);
        let (from, to) = (op.operand(ir, 0).ty(ir), op.result_at(ir, 0).ty(ir));
        let (from_width, to_width) = (scalar(ir, from).width(), scalar(ir, to).width());
        let bits = |ty: Type, width: Option<u32>| {
            Some(i128::from(width?) * i128::from(ty.shape(ir).map_or(1, |shape| shape[0])))
        };
        let is_valid = match opcode {
            LLVMBitCast => bits(from, from_width) == bits(to, to_width),
            _ if from.shape(ir) != to.shape(ir) => false,
            LLVMTrunc | LLVMFPTrunc => from_width > to_width,
            LLVMFPExt => from_width < to_width,
            _ => true,
        };
        if from == to || is_valid {
            return Ok(raw::cast(self.b(), opcode, value, ty));
        }
        Err(op.error(ir, format_args!("cannot cast '{}' to '{}' in LLVM IR", from.display(ir), to.display(ir))))
    }

    /// LLVM's C interface takes one index at a time, so the enclosing parts are taken out and put back.
    fn insert(&self, whole: Val, part: Val, position: &[i64]) -> Val {
        let mut enclosing = vec![whole];
        for &index in position.split_last().map_or(&[][..], |split| split.1) {
            enclosing.push(raw::extract_value(self.b(), enclosing[enclosing.len() - 1], index as u32));
        }
        enclosing
            .into_iter()
            .zip(position)
            .rev()
            .fold(part, |part, (whole, &index)| raw::insert_value(self.b(), whole, part, index as u32))
    }

    /// Gives a load, store or atomic op what `op` says of it.
    fn access(&self, op: Op, access: Val, order: AtomicOrdering) -> Result<Val> {
        let ir = self.ir;
        flag(access, op.attr(ir, "volatile_").is_some(), raw::set_volatile);
        if order != AtomicOrdering::NotAtomic {
            raw::set_ordering(access, ordering(order));
        }
        if let Some(scope) = op.attr(ir, "syncscope").and_then(|scope| scope.as_string(ir)) {
            raw::set_sync_scope(self.cx(), access, scope.bytes(ir));
        }
        if op.attr(ir, "nontemporal").is_some() {
            raw::set_nontemporal(self.cx(), access);
        }
        self.set_alignment(op, access).map(|()| access)
    }

    /// Calls the intrinsic that `op` is named after, on its operands and then the properties in `slots`.
    fn intrinsic(&mut self, op: Op, overloads: &[Ty], slots: &[usize]) -> Result<Val> {
        let ir = self.ir;
        let mut arguments = self.get_all(op.operands(ir))?;
        for attr in slots.iter().filter_map(|&slot| op.prop(ir, slot)) {
            arguments.push(self.constant(op, attr, attr.ty(ir).unwrap_or(Type::NONE))?);
        }
        let callee = raw::intrinsic(self.raw_module(), &op.def(ir).name().replacen("intr.", "", 1), overloads);
        let call = raw::call(self.b(), raw::value_type(callee), callee, &arguments, Vec::new());
        match op.results(ir).get(0).map(|result| self.type_of(result)).transpose()? {
            Some(ty) if ty != raw::type_of(call) => {
                Err(op.error(ir, "does not have the result type that LLVM's intrinsic has"))
            }
            _ => Ok(call),
        }
    }

    /// As [`Self::intrinsic`], for one that is overloaded on its first `count` operands.
    fn overloaded_intrinsic(&mut self, op: Op, count: usize, slots: &[usize]) -> Result<Val> {
        let overloads: Vec<Ty> =
            op.operands(self.ir).take(count).map(|operand| self.type_of(operand)).collect::<Result<_>>()?;
        self.intrinsic(op, &overloads, slots)
    }

    fn bundles(
        &mut self,
        operands: Values<'_>,
        sizes: &[i32],
        tags: Option<&[Attr]>,
    ) -> Result<Vec<prelude::LLVMOperandBundleRef>> {
        let (ir, values) = (self.ir, self.get_all(operands)?);
        let mut rest = &values[..];
        let bundle = |(tag, &size): (&Attr, &i32)| {
            Some(raw::bundle(tag.as_string(ir)?.bytes(ir), rest.split_off(..size as usize)?))
        };
        Ok(tags.unwrap_or_default().iter().zip(sizes).filter_map(bundle).collect())
    }

    fn i32(&self, value: i32) -> Val {
        raw::int(raw::int_type(self.cx(), 32), ApInt::from_i64(32, value.into()).words())
    }
}

fn shuffle(op: ShuffleVectorOp, t: &mut Translator<'_, '_>) -> Result<Val> {
    let (ir, [first, second]) = (t.ir, t.operands(*op)?);
    let lanes = op
        .v1(ir)
        .ty(ir)
        .as_vector(ir)
        .filter(|vector| vector.scalable == [false])
        .map_or(0, |vector| 2 * vector.shape[0]);
    if op.mask(ir).iter().any(|&lane| i64::from(lane) >= lanes)
        || op.res(ir).ty(ir).shape(ir) != Some(&[op.mask(ir).len() as i64])
    {
        return Err(
            op.error(ir, "needs fixed-size vectors, a mask that names their lanes, and a result as long as the mask")
        );
    }
    let mask: Vec<Val> = op
        .mask(ir)
        .iter()
        .map(|&lane| if lane < 0 { raw::poison(raw::int_type(t.cx(), 32)) } else { t.i32(lane) })
        .collect();
    Ok(raw::shuffle(t.b(), first, second, raw::vector(&mask)))
}

fn alloca(op: AllocaOp, t: &mut Translator<'_, '_>) -> Result<Val> {
    let (element, [count]) = (t.sized_type(op.elem_type(t.ir), op.location(t.ir))?, t.operands(*op)?);
    let slot = raw::alloca(t.b(), element, count);
    t.set_alignment(*op, slot)?;
    Ok(raw::cast(t.b(), LLVMAddrSpaceCast, slot, t.result_type(*op)?))
}

fn address(op: GepOp, t: &mut Translator<'_, '_>) -> Result<Val> {
    let (ir, [base]) = (t.ir, t.operands(*op)?);
    let element = t.sized_type(op.elem_type(ir), op.location(ir))?;
    let index = |index| match index {
        GepIndex::Constant(number) => Ok(t.i32(number)),
        GepIndex::Value(value) => t.get(value),
    };
    let indices: Vec<Val> = op.indices(ir).map(index).collect::<Result<_>>()?;
    // The dialect's flags have LLVM's numbers.
    Ok(raw::address(t.b(), element, base, &indices, op.no_wrap_flags(ir).bits() as u32))
}

fn call(op: CallOp, t: &mut Translator<'_, '_>) -> Result<Val> {
    let (ir, location) = (t.ir, op.location(t.ir));
    let callee = match op.callee(ir) {
        Some(name) => t.symbol(*op, name)?,
        None => t.get(op.operand(ir, 0))?,
    };
    let own = || function(ir, op.result(ir).map(|result| result.ty(ir)), &op.arguments(ir).type_list(), false);
    let signature = signature(ir, op.var_callee_type(ir).unwrap_or_else(own))
        .ok_or_else(|| op.error(ir, "needs a function type"))?;
    let (ty, arguments) = (t.function_type(signature, location)?, t.get_all(op.arguments(ir))?);
    let bundles = t.bundles(op.op_bundle_operands(ir), op.op_bundle_sizes(ir), op.op_bundle_tags(ir))?;
    let call = raw::call(t.b(), ty, callee, &arguments, bundles);
    raw::set_call_convention(call, op.convention(ir).bits() as u32);
    match op.tail_call(ir) {
        TailCallKind::Tail => raw::set_tail_call(call, LLVMTailCallKind::LLVMTailCallKindTail),
        TailCallKind::MustTail => raw::set_tail_call(call, LLVMTailCallKind::LLVMTailCallKindMustTail),
        TailCallKind::NoTail => raw::set_tail_call(call, LLVMTailCallKind::LLVMTailCallKindNoTail),
        _ => {}
    }
    t.for_each_attribute(*op, &|index, attribute| raw::add_call_attribute(call, index, attribute)).map(|()| call)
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

correspondence!(int_predicate: ICmpPredicate => LLVMIntPredicate {
    Eq => LLVMIntEQ, Ne => LLVMIntNE, Slt => LLVMIntSLT, Sle => LLVMIntSLE, Sgt => LLVMIntSGT, Sge => LLVMIntSGE,
    Ult => LLVMIntULT, Ule => LLVMIntULE, Ugt => LLVMIntUGT, _ => LLVMIntUGE
});

correspondence!(float_predicate: FCmpPredicate => LLVMRealPredicate {
    False => LLVMRealPredicateFalse, Oeq => LLVMRealOEQ, Ogt => LLVMRealOGT, Oge => LLVMRealOGE, Olt => LLVMRealOLT,
    Ole => LLVMRealOLE, One => LLVMRealONE, Ord => LLVMRealORD, Ueq => LLVMRealUEQ, Ugt => LLVMRealUGT, Uge => LLVMRealUGE,
    Ult => LLVMRealULT, Ule => LLVMRealULE, Une => LLVMRealUNE, Uno => LLVMRealUNO, _ => LLVMRealPredicateTrue
});

correspondence!(ordering: AtomicOrdering => LLVMAtomicOrdering {
    NotAtomic => LLVMAtomicOrderingNotAtomic, Unordered => LLVMAtomicOrderingUnordered, Monotonic => LLVMAtomicOrderingMonotonic,
    Acquire => LLVMAtomicOrderingAcquire, Release => LLVMAtomicOrderingRelease, AcqRel => LLVMAtomicOrderingAcquireRelease,
    _ => LLVMAtomicOrderingSequentiallyConsistent
});

correspondence!(atomic_op: AtomicOp => LLVMAtomicRMWBinOp {
    Xchg => LLVMAtomicRMWBinOpXchg, Add => LLVMAtomicRMWBinOpAdd, Sub => LLVMAtomicRMWBinOpSub, And => LLVMAtomicRMWBinOpAnd,
    Nand => LLVMAtomicRMWBinOpNand, Or => LLVMAtomicRMWBinOpOr, Xor => LLVMAtomicRMWBinOpXor, Max => LLVMAtomicRMWBinOpMax,
    Min => LLVMAtomicRMWBinOpMin, UMax => LLVMAtomicRMWBinOpUMax, UMin => LLVMAtomicRMWBinOpUMin, FAdd => LLVMAtomicRMWBinOpFAdd,
    FSub => LLVMAtomicRMWBinOpFSub, FMax => LLVMAtomicRMWBinOpFMax, FMin => LLVMAtomicRMWBinOpFMin,
    UIncWrap => LLVMAtomicRMWBinOpUIncWrap, UDecWrap => LLVMAtomicRMWBinOpUDecWrap, USubCond => LLVMAtomicRMWBinOpUSubCond,
    USubSat => LLVMAtomicRMWBinOpUSubSat, FMaximum => LLVMAtomicRMWBinOpFMaximum, _ => LLVMAtomicRMWBinOpFMinimum
});
