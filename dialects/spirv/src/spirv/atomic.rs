//! Atomic operations and barriers. An atomic operation gives the value that it found.

use tessir_engine::{Op, Result, ops};

use super::constraints::*;
use super::spec::{MemorySemantics, Scope};
use super::{Case, DIALECT, Enumerant, pointee};

ops! { DIALECT = "spirv";
    shape Update<T: INT_POINTER>(pointer: T, value: pointee(T))
        {memory_scope: Case<Scope>, semantics: Case<MemorySemantics>} -> (result: pointee(T))
        "$memory_scope $semantics $pointer `,` $value attr-dict `:` type($pointer)",
        verify = verify_order;
    shape Step<T: INT_POINTER>(pointer: T) {memory_scope: Case<Scope>, semantics: Case<MemorySemantics>}
        -> (result: pointee(T))
        "$memory_scope $semantics $pointer attr-dict `:` type($pointer)",
        verify = verify_order;
    shape Compare<T: INT_POINTER>(pointer: T, value: pointee(T), comparator: pointee(T))
        {memory_scope: Case<Scope>, equal_semantics: Case<MemorySemantics>, unequal_semantics: Case<MemorySemantics>}
        -> (result: pointee(T))
        "$memory_scope $equal_semantics $unequal_semantics $pointer `,` $value `,` $comparator attr-dict `:` \
         type($pointer)";
    shape Split {execution_scope: Case<Scope>, memory_scope: Case<Scope>, memory_semantics: Case<MemorySemantics>}
        "$execution_scope $memory_scope $memory_semantics attr-dict";

    /// Keeps the bits that a value also has.
    "AtomicAnd" AtomicAndOp: Update;
    /// Sets the bits that a value has.
    "AtomicOr" AtomicOrOp: Update;
    /// Flips the bits that a value has.
    "AtomicXor" AtomicXorOp: Update;
    /// Adds an integer.
    "AtomicIAdd" AtomicIAddOp: Update;
    /// Subtracts an integer.
    "AtomicISub" AtomicISubOp: Update;
    /// Keeps the greater signed integer.
    "AtomicSMax" AtomicSMaxOp: Update;
    /// Keeps the lesser signed integer.
    "AtomicSMin" AtomicSMinOp: Update;
    /// Keeps the greater unsigned integer.
    "AtomicUMax" AtomicUMaxOp: Update;
    /// Keeps the lesser unsigned integer.
    "AtomicUMin" AtomicUMinOp: Update;
    /// Adds one.
    "AtomicIIncrement" AtomicIIncrementOp: Step;
    /// Subtracts one.
    "AtomicIDecrement" AtomicIDecrementOp: Step;
    /// Writes a value if it finds the comparator.
    "AtomicCompareExchange" AtomicCompareExchangeOp: Compare;
    /// As `AtomicCompareExchange`; SPIR-V 1.4 dropped it.
    "AtomicCompareExchangeWeak" AtomicCompareExchangeWeakOp: Compare;
    /// Writes a value.
    "AtomicExchange" AtomicExchangeOp<T: NUMBER_POINTER>(pointer: T, value: pointee(T))
        {memory_scope: Case<Scope>, semantics: Case<MemorySemantics>} -> (result: pointee(T))
        "$memory_scope $semantics $pointer `,` $value attr-dict `:` type($pointer)";
    /// Adds a float.
    "EXT.AtomicFAdd" ExtAtomicFAddOp<T: FLOAT_POINTER>(pointer: T, value: pointee(T))
        {memory_scope: Case<Scope>, semantics: Case<MemorySemantics>} -> (result: pointee(T))
        "$memory_scope $semantics $pointer `,` $value attr-dict `:` type($pointer)",
        verify = verify_order;
    /// Only reads. MLIR has no such op.
    "AtomicLoad" AtomicLoadOp<T: NUMBER_POINTER>(pointer: T)
        {memory_scope: Case<Scope>, semantics: Case<MemorySemantics>} -> (result: pointee(T))
        "$memory_scope $semantics $pointer attr-dict `:` type($pointer)",
        verify = verify_order;
    /// Only writes. MLIR has no such op.
    "AtomicStore" AtomicStoreOp<T: NUMBER_POINTER>(pointer: T, value: pointee(T))
        {memory_scope: Case<Scope>, semantics: Case<MemorySemantics>}
        "$memory_scope $semantics $pointer `,` $value attr-dict `:` type($pointer)",
        verify = verify_order;

    /// Waits for the other invocations of a scope, and orders accesses to memory.
    "ControlBarrier" ControlBarrierOp
        {execution_scope: Case<Scope>, memory_scope: Case<Scope>, memory_semantics: Case<MemorySemantics>}
        "$execution_scope `,` $memory_scope `,` $memory_semantics attr-dict",
        verify = verify_order;
    /// Orders accesses to memory.
    "MemoryBarrier" MemoryBarrierOp {memory_scope: Case<Scope>, memory_semantics: Case<MemorySemantics>}
        "$memory_scope `,` $memory_semantics attr-dict", verify = verify_order;
    /// The first half of a barrier: says that this invocation has come.
    "INTEL.ControlBarrierArrive" IntelControlBarrierArriveOp: Split;
    /// The second half of a barrier: waits until all have come.
    "INTEL.ControlBarrierWait" IntelControlBarrierWaitOp: Split;
}

fn verify_order(op: Op, ir: &tessir_engine::Scope<'_>) -> Result {
    let orders = MemorySemantics::ACQUIRE
        | MemorySemantics::RELEASE
        | MemorySemantics::ACQUIRE_RELEASE
        | MemorySemantics::SEQUENTIALLY_CONSISTENT;
    let mut semantics = op.props(ir).iter().flatten().filter_map(|&attr| MemorySemantics::of(ir, attr));
    let has_one = semantics.all(|semantics| (semantics & orders).bits().count_ones() <= 1);
    ensure!(op, ir, has_one, "can have only one of Acquire, Release, AcquireRelease and SequentiallyConsistent");
    Ok(())
}
