//! The translations of constants, arithmetic, memory accesses and branches.

use inkwell::llvm_sys::LLVMOpcode::{self, *};
use inkwell::llvm_sys::*;
use smallvec::SmallVec;
use tessir_engine::{Op, OpKind, Result, Type};
use tessir_llvm_dialects::llvm::*;

use super::raw::{self, Val, correspondence};
use super::{List, Table, Translator, translations};

pub(super) const ALL: Table = translations! {
    ConstantOp => |op, t| t.raw_constant(*op, op.value(t.ir), op.res(t.ir).ty(t.ir)),
    UndefOp => |op, t| t.result_type(*op).map(raw::undefined),
    PoisonOp => |op, t| t.result_type(*op).map(raw::poison),
    ZeroOp =>
        |op, t| t.zero(op.res(t.ir).ty(t.ir)).ok_or_else(|| t.no_value_type(op.res(t.ir).ty(t.ir), op.location(t.ir))),
    NoneTokenOp => |op, t| t.result_type(*op).map(raw::zero),
    AddressOfOp => |op, t| t.raw_symbol(*op, op.global_name(t.ir)).and_then(|address| t.typed(*op, address)),
    DsoLocalEquivalentOp => |op, t| {
        t.raw_symbol(*op, op.function_name(t.ir)).and_then(|function| t.typed(*op, raw::local_equivalent(function)))
    },
    BlockAddressOp => |op, t| t.block_address(op).and_then(|address| t.typed(*op, address)),
    BlockTagOp => |op, t| Ok(t.tag_block(op)),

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
    FAddOp => |op, t| t.binary(*op, LLVMFAdd).map(|value| fast_math(value, op.fastmath_flags(t.ir))),
    FSubOp => |op, t| t.binary(*op, LLVMFSub).map(|value| fast_math(value, op.fastmath_flags(t.ir))),
    FMulOp => |op, t| t.binary(*op, LLVMFMul).map(|value| fast_math(value, op.fastmath_flags(t.ir))),
    FDivOp => |op, t| t.binary(*op, LLVMFDiv).map(|value| fast_math(value, op.fastmath_flags(t.ir))),
    FRemOp => |op, t| t.binary(*op, LLVMFRem).map(|value| fast_math(value, op.fastmath_flags(t.ir))),
    FNegOp => |op, t| t.operands(*op).map(|[value]| fast_math(raw::negate(t.b(), value), op.fastmath_flags(t.ir))),
    FreezeOp => |op, t| t.operands(*op).map(|[value]| raw::freeze(t.b(), value)),
    ICmpOp =>
        |op, t| t.operands(*op).map(|[lhs, rhs]| raw::compare_ints(t.b(), int_predicate(op.predicate(t.ir)), lhs, rhs)),
    FCmpOp => |op, t| {
        t.operands(*op).map(|[lhs, rhs]| {
            fast_math(
                raw::compare_floats(t.b(), float_predicate(op.predicate(t.ir)), lhs, rhs),
                op.fastmath_flags(t.ir),
            )
        })
    },
    SelectOp => select,

    TruncOp => |op, t| {
        t.cast(*op, LLVMTrunc).map(|value| match op.arg(t.ir).ty(t.ir) == op.res(t.ir).ty(t.ir) {
            true => value,
            false => no_wrap(value, op.overflow_flags(t.ir)),
        })
    },
    ZExtOp => |op, t| t.cast(*op, LLVMZExt).map(|value| flag(value, op.non_neg(t.ir), raw::set_not_negative)),
    UIToFPOp => |op, t| t.cast(*op, LLVMUIToFP).map(|value| flag(value, op.non_neg(t.ir), raw::set_not_negative)),
    SExtOp => |op, t| t.cast(*op, LLVMSExt),
    SIToFPOp => |op, t| t.cast(*op, LLVMSIToFP),
    FPToSIOp => |op, t| t.cast(*op, LLVMFPToSI),
    FPToUIOp => |op, t| t.cast(*op, LLVMFPToUI),
    FPExtOp => |op, t| t.cast(*op, LLVMFPExt),
    FPTruncOp => |op, t| t.cast(*op, LLVMFPTrunc),
    PtrToIntOp => |op, t| t.cast(*op, LLVMPtrToInt),
    IntToPtrOp =>
        |op, t| t.cast(*op, LLVMIntToPtr).inspect(|&address| t.add_dereferenceable(address, op.dereferenceable(t.ir))),
    AddrSpaceCastOp => |op, t| t.cast(*op, LLVMAddrSpaceCast),
    BitcastOp => |op, t| t.cast(*op, LLVMBitCast),

    ExtractValueOp => |op, t| {
        Ok(match (t.operands(*op)?, &t.path(*op, op.position(t.ir))?[..]) {
            ([whole], []) => whole,
            ([whole], path) => raw::extract_value(t.b(), whole, path),
        })
    },
    InsertValueOp => super::aggregates::insert_value,
    ExtractElementOp => |op, t| t.operands(*op).map(|[whole, index]| raw::extract_element(t.b(), whole, index)),
    InsertElementOp => super::aggregates::insert_element,
    ShuffleVectorOp => shuffle,

    AllocaOp => alloca,
    GepOp => address,
    LoadOp => load,
    StoreOp => store,
    AtomicRmwOp => |op, t| {
        let ir = t.ir;
        let [address, value] = t.operands(*op)?;
        let access = raw::atomic(t.b(), atomic_op(op.bin_op(ir)), address, value, ordering(op.ordering(ir)));
        t.access(*op, access, op.alignment(ir), op.volatile(ir))
    },
    AtomicCmpXchgOp => |op, t| {
        let ir = t.ir;
        let [address, old, new] = t.operands(*op)?;
        let access =
            raw::exchange(t.b(), address, old, new, [op.success_ordering(ir), op.failure_ordering(ir)].map(ordering));
        t.access(*op, flag(access, op.weak(ir), raw::set_weak), op.alignment(ir), op.volatile(ir))
    },
    FenceOp => |op, t| t.access(*op, raw::fence(t.b(), ordering(op.ordering(t.ir))), None, false),

    BrOp => |op, t| t.add_loop(*op, raw::branch(t.b(), t.successor(*op, 0)), op.loop_annotation(t.ir)),
    CondBrOp => |op, t| {
        let branch = raw::branch_if(t.b(), t.get(op.condition(t.ir))?, t.successor(*op, 0), t.successor(*op, 1));
        t.add_loop(*op, t.add_weights(branch, op.branch_weights(t.ir)), op.loop_annotation(t.ir))
    },
    SwitchOp => |op, t| {
        let ir = t.ir;
        let [value] = t.operands(*op)?;
        let cases: Vec<_> = op
            .cases(ir)
            .zip(1..)
            .map(|(case, to)| (raw::int(raw::type_of(value), case.words()), t.successor(*op, to)))
            .collect();
        Ok(t.add_weights(raw::switch(t.b(), value, t.successor(*op, 0), &cases), op.branch_weights(ir)))
    },
    IndirectBrOp => |op, t| {
        let targets: Vec<_> = (0..op.dests(t.ir).len()).map(|position| t.successor(*op, position)).collect();
        t.operands(*op).map(|[address]| raw::branch_to_address(t.b(), address, &targets))
    },
    ReturnOp => |op, t| op.arg(t.ir).map(|value| t.get(value)).transpose().map(|value| raw::ret(t.b(), value)),
    UnreachableOp => |_, t| Ok(raw::unreachable(t.b())),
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

#[inline]
pub(super) fn fast_math(value: Val, flags: FastMath) -> Val {
    const PAIRS: [(FastMath, LLVMFastMathFlags); 7] = [
        (FastMath::REASSOC, LLVMFastMathAllowReassoc),
        (FastMath::NNAN, LLVMFastMathNoNaNs),
        (FastMath::NINF, LLVMFastMathNoInfs),
        (FastMath::NSZ, LLVMFastMathNoSignedZeros),
        (FastMath::ARCP, LLVMFastMathAllowReciprocal),
        (FastMath::CONTRACT, LLVMFastMathAllowContract),
        (FastMath::AFN, LLVMFastMathApproxFunc),
    ];
    if flags != FastMath::NONE && raw::is_instruction(value) {
        raw::set_fast_math(value, PAIRS.into_iter().filter(|pair| flags.contains(pair.0)).map(|pair| pair.1).sum());
    }
    value
}

impl Translator<'_, '_> {
    /// Checks that `value` has the type of the result of `op`, where the verifier has not.
    fn typed(&mut self, op: Op, value: Val) -> Result<Val> {
        if raw::type_of(value) == self.result_type(op)? {
            return Ok(value);
        }
        Err(op.error(
            self.ir,
            format_args!("gives a {} in LLVM IR, which is not its result's type", raw::type_text(raw::type_of(value))),
        ))
    }

    fn binary(&mut self, op: Op, opcode: LLVMOpcode) -> Result<Val> {
        self.operands(op).map(|[lhs, rhs]| raw::binary(self.b(), opcode, lhs, rhs))
    }

    /// LLVM folds a cast of a constant without checking it, so a cast that it does not have is refused here.
    fn cast(&mut self, op: Op, opcode: LLVMOpcode) -> Result<Val> {
        let ir = self.ir;
        let [value] = self.operands(op)?;
        let ty = self.result_type(op)?;
        let from = op.operand(ir, 0).ty(ir);
        let to = op.result_at(ir, 0).ty(ir);
        let width = |ty: Type| match LlvmType::of(ir, scalar(ir, ty)) {
            Some(LlvmType::PpcFp128) => Some(128),
            Some(LlvmType::X86Amx) => Some(8192),
            _ => scalar(ir, ty).width(),
        };
        let bits = |ty: Type| {
            let (count, is_scalable) = lanes(ir, ty).unwrap_or((1, false));
            Some((i128::from(width(ty)?) * i128::from(count), is_scalable))
        };
        let is_valid = match opcode {
            LLVMBitCast => bits(from).is_some() && bits(from) == bits(to),
            _ if lanes(ir, from) != lanes(ir, to) => false,
            LLVMTrunc | LLVMFPTrunc => width(from) > width(to),
            LLVMFPExt => width(from) < width(to),
            _ => true,
        };
        if from == to || is_valid {
            return Ok(raw::cast(self.b(), opcode, value, ty));
        }
        Err(op.error(ir, format_args!("cannot cast '{}' to '{}' in LLVM IR", from.display(ir), to.display(ir))))
    }

    #[inline]
    pub(super) fn path(&self, op: Op, position: &[i64]) -> Result<SmallVec<[u32; 4]>> {
        position
            .iter()
            .map(|&index| u32::try_from(index).map_err(|_| op.error(self.ir, "has a position beyond LLVM's 32 bits")))
            .collect()
    }

    /// Gives an access or a fence what `op` says of it.
    fn access(&mut self, op: Op, access: Val, alignment: Option<i64>, is_volatile: bool) -> Result<Val> {
        if let Some(scope) = op.attr(self.ir, "syncscope").and_then(|scope| scope.as_string(self.ir)) {
            raw::set_sync_scope(self.cx(), access, scope.bytes(self.ir));
        }
        self.add_memory_metadata(op, access);
        self.set_alignment(op, access, alignment).map(|()| flag(access, is_volatile, raw::set_volatile))
    }

    pub(super) fn set_nontemporal(&self, access: Val, is_set: bool) {
        if is_set {
            self.set_metadata(access, "nontemporal", self.tuple(&[self.number_node(32, 1)]));
        }
    }

    fn set_marker(&self, access: Val, kind: &str, is_set: bool) {
        if is_set {
            self.set_metadata(access, kind, self.tuple(&[]));
        }
    }
}

/// The length of a vector, and whether that scales.
fn lanes(cx: &tessir_engine::Context, ty: Type) -> Option<(i64, bool)> {
    ty.as_vector(cx).and_then(|vector| Some((*vector.shape.first()?, *vector.scalable.first()?)))
}

fn select(op: SelectOp, t: &mut Translator<'_, '_>) -> Result<Val> {
    let ir = t.ir;
    let [condition, then, otherwise] = t.operands(*op)?;
    if lanes(ir, op.condition(ir).ty(ir)).is_some_and(|own| Some(own) != lanes(ir, op.res(ir).ty(ir))) {
        return Err(op.error(ir, "needs a condition that is an i1, or a vector as long as its result"));
    }
    Ok(fast_math(raw::select(t.b(), condition, then, otherwise), op.fastmath_flags(ir)))
}

fn shuffle(op: ShuffleVectorOp, t: &mut Translator<'_, '_>) -> Result<Val> {
    let ir = t.ir;
    let [first, second] = t.operands(*op)?;
    let limit = lanes(ir, op.v1(ir).ty(ir)).map_or(0, |(count, _)| 2 * count);
    if op.mask(ir).is_empty() || op.mask(ir).iter().any(|&lane| !(-1..limit).contains(&lane.into())) {
        return Err(op.error(ir, "needs a mask that names lanes of its operands, or has -1"));
    }
    t.typed(*op, raw::shuffle(t.b(), first, second, op.mask(ir)))
}

fn alloca(op: AllocaOp, t: &mut Translator<'_, '_>) -> Result<Val> {
    let ir = t.ir;
    let [count] = t.operands(*op)?;
    let element = t.sized_type(op.elem_type(ir), op.location(ir))?;
    let _ = t.result_type(*op)?;
    let slot = raw::alloca(t.b(), element, address_space(ir, op.res(ir).ty(ir)).unwrap_or(0), count, op.inalloca(ir));
    t.set_alignment(*op, slot, op.alignment(ir)).map(|()| slot)
}

fn address(op: GepOp, t: &mut Translator<'_, '_>) -> Result<Val> {
    let ir = t.ir;
    let [base] = t.operands(*op)?;
    let mut indices = List::new();
    let element = t.sized_type(op.elem_type(ir), op.location(ir))?;
    let mut vectors = op.operands(ir).types().filter_map(|ty| lanes(ir, ty));
    if vectors.next().is_some_and(|first| vectors.any(|other| other != first)) {
        return Err(op.error(ir, "needs its vectors to have one length"));
    }
    for index in op.indices(ir) {
        indices.push(match index {
            GepIndex::Constant(number) => t.int(32, number.into()),
            GepIndex::Value(value) => t.get(value)?,
        });
    }
    // The dialect's flags have LLVM's numbers.
    t.typed(*op, raw::address(t.b(), element, base, &indices, op.no_wrap_flags(ir).bits() as u32))
}

fn load(op: LoadOp, t: &mut Translator<'_, '_>) -> Result<Val> {
    let ir = t.ir;
    let [address] = t.operands(*op)?;
    let load = raw::load(t.b(), t.sized_type(op.res(ir).ty(ir), op.location(ir))?, address);
    if op.props(ir).iter().all(Option::is_none) {
        return Ok(load);
    }
    raw::set_ordering(load, ordering(op.ordering(ir)));
    t.set_marker(load, "invariant.load", op.invariant(ir));
    t.set_marker(load, "invariant.group", op.invariant_group(ir));
    t.set_nontemporal(load, op.nontemporal(ir));
    t.add_dereferenceable(load, op.dereferenceable(ir));
    t.access(*op, load, op.alignment(ir), op.volatile(ir))
}

fn store(op: StoreOp, t: &mut Translator<'_, '_>) -> Result<Val> {
    let ir = t.ir;
    let [value, address] = t.operands(*op)?;
    t.sized_type(op.value(ir).ty(ir), op.location(ir))?;
    let store = raw::store(t.b(), value, address);
    if op.props(ir).iter().all(Option::is_none) {
        return Ok(store);
    }
    raw::set_ordering(store, ordering(op.ordering(ir)));
    t.set_marker(store, "invariant.group", op.invariant_group(ir));
    t.set_nontemporal(store, op.nontemporal(ir));
    t.access(*op, store, op.alignment(ir), op.volatile(ir))
}

correspondence!(int_predicate: ICmpPredicate => LLVMIntPredicate {
    Eq => LLVMIntEQ, Ne => LLVMIntNE, Slt => LLVMIntSLT, Sle => LLVMIntSLE, Sgt => LLVMIntSGT, Sge => LLVMIntSGE,
    Ult => LLVMIntULT, Ule => LLVMIntULE, Ugt => LLVMIntUGT, _ => LLVMIntUGE
});

correspondence!(float_predicate: FCmpPredicate => LLVMRealPredicate {
    False => LLVMRealPredicateFalse, Oeq => LLVMRealOEQ, Ogt => LLVMRealOGT, Oge => LLVMRealOGE, Olt => LLVMRealOLT,
    Ole => LLVMRealOLE, One => LLVMRealONE, Ord => LLVMRealORD, Ueq => LLVMRealUEQ, Ugt => LLVMRealUGT,
    Uge => LLVMRealUGE,
    Ult => LLVMRealULT, Ule => LLVMRealULE, Une => LLVMRealUNE, Uno => LLVMRealUNO, _ => LLVMRealPredicateTrue
});

correspondence!(ordering: AtomicOrdering => LLVMAtomicOrdering {
    NotAtomic => LLVMAtomicOrderingNotAtomic, Unordered => LLVMAtomicOrderingUnordered,
    Monotonic => LLVMAtomicOrderingMonotonic,
    Acquire => LLVMAtomicOrderingAcquire, Release => LLVMAtomicOrderingRelease,
    AcqRel => LLVMAtomicOrderingAcquireRelease,
    _ => LLVMAtomicOrderingSequentiallyConsistent
});

correspondence!(atomic_op: AtomicOp => LLVMAtomicRMWBinOp {
    Xchg => LLVMAtomicRMWBinOpXchg, Add => LLVMAtomicRMWBinOpAdd, Sub => LLVMAtomicRMWBinOpSub,
    And => LLVMAtomicRMWBinOpAnd,
    Nand => LLVMAtomicRMWBinOpNand, Or => LLVMAtomicRMWBinOpOr, Xor => LLVMAtomicRMWBinOpXor,
    Max => LLVMAtomicRMWBinOpMax,
    Min => LLVMAtomicRMWBinOpMin, UMax => LLVMAtomicRMWBinOpUMax, UMin => LLVMAtomicRMWBinOpUMin,
    FAdd => LLVMAtomicRMWBinOpFAdd,
    FSub => LLVMAtomicRMWBinOpFSub, FMax => LLVMAtomicRMWBinOpFMax, FMin => LLVMAtomicRMWBinOpFMin,
    UIncWrap => LLVMAtomicRMWBinOpUIncWrap, UDecWrap => LLVMAtomicRMWBinOpUDecWrap,
    USubCond => LLVMAtomicRMWBinOpUSubCond,
    USubSat => LLVMAtomicRMWBinOpUSubSat, FMaximum => LLVMAtomicRMWBinOpFMaximum, _ => LLVMAtomicRMWBinOpFMinimum
});
