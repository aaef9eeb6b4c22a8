//! The dialect's enumerations and flags.

use tessir_engine::{enumeration, flags};

use super::DIALECT;

flags! {
    /// What a float op may assume.
    pub struct FastMath as DIALECT["llvm.fastmath"], ", " {
        NONE = 0 "none", FAST = 127 "fast", NNAN = 1 "nnan", NINF = 2 "ninf", NSZ = 4 "nsz", ARCP = 8 "arcp",
        CONTRACT = 16 "contract", AFN = 32 "afn", REASSOC = 64 "reassoc",
    }
}

flags! {
    /// The kinds of wrap-around that make an integer op's result poison.
    pub struct Overflow as Type::I32, ", " { NONE = 0 "none", NSW = 1 "nsw", NUW = 2 "nuw" }
}

flags! {
    /// What `llvm.getelementptr` may assume of the address.
    pub struct NoWrap as Type::I32, "|" {
        NONE = 0 "none", INBOUNDS = 3 "inbounds", INBOUNDS_FLAG = 1 "inbounds_flag", NUSW = 2 "nusw", NUW = 4 "nuw",
    }
}

enumeration! {
    /// How a symbol links with others of its name.
    pub enum Linkage as DIALECT["llvm.linkage"] {
        External = 0 "external", AvailableExternally = 1 "available_externally", Linkonce = 2 "linkonce",
        LinkonceOdr = 3 "linkonce_odr", Weak = 4 "weak", WeakOdr = 5 "weak_odr", Appending = 6 "appending",
        Internal = 7 "internal", Private = 8 "private", ExternWeak = 9 "extern_weak", Common = 10 "common",
    }
}

enumeration! {
    /// A calling convention, with LLVM's number for it.
    pub enum CallingConvention as DIALECT["llvm.cconv"] {
        C = 0 "ccc", Fast = 8 "fastcc", Cold = 9 "coldcc", Ghc = 10 "cc_10", Hipe = 11 "cc_11", AnyReg = 13 "anyregcc",
        PreserveMost = 14 "preserve_mostcc", PreserveAll = 15 "preserve_allcc", Swift = 16 "swiftcc",
        CxxFastTls = 17 "cxx_fast_tlscc", Tail = 18 "tailcc", CfGuardCheck = 19 "cfguard_checkcc",
        SwiftTail = 20 "swifttailcc", X86StdCall = 64 "x86_stdcallcc", X86FastCall = 65 "x86_fastcallcc",
        ArmApcs = 66 "arm_apcscc", ArmAapcs = 67 "arm_aapcscc", ArmAapcsVfp = 68 "arm_aapcs_vfpcc",
        Msp430Interrupt = 69 "msp430_intrcc", X86ThisCall = 70 "x86_thiscallcc", PtxKernel = 71 "ptx_kernelcc",
        PtxDevice = 72 "ptx_devicecc", SpirFunc = 75 "spir_funccc", SpirKernel = 76 "spir_kernelcc",
        IntelOclBuiltin = 77 "intel_ocl_bicc", X8664SysV = 78 "x86_64_sysvcc", Win64 = 79 "win64cc",
        X86VectorCall = 80 "x86_vectorcallcc", Hhvm = 81 "hhvmcc", HhvmC = 82 "hhvm_ccc",
        X86Interrupt = 83 "x86_intrcc", AvrInterrupt = 84 "avr_intrcc", AvrBuiltin = 86 "avr_builtincc",
        AmdgpuVs = 87 "amdgpu_vscc", AmdgpuGs = 88 "amdgpu_gscc", AmdgpuCs = 90 "amdgpu_cscc",
        AmdgpuKernel = 91 "amdgpu_kernelcc", X86RegCall = 92 "x86_regcallcc", AmdgpuHs = 93 "amdgpu_hscc",
        Msp430Builtin = 94 "msp430_builtincc", AmdgpuLs = 95 "amdgpu_lscc", AmdgpuEs = 96 "amdgpu_escc",
        Aarch64VectorCall = 97 "aarch64_vectorcallcc", Aarch64SveVectorCall = 98 "aarch64_sve_vectorcallcc",
        WasmEmscriptenInvoke = 99 "wasm_emscripten_invokecc", AmdgpuGfx = 100 "amdgpu_gfxcc",
        M68kInterrupt = 101 "m68k_intrcc",
    }
}

enumeration! {
    /// Whether a call may, must or must not be a tail call.
    pub enum TailCallKind as DIALECT["llvm.tailcallkind"] {
        None = 0 "none", Tail = 1 "tail", MustTail = 2 "musttail", NoTail = 3 "notail",
    }
}

enumeration! {
    /// Where a symbol's address carries no meaning.
    pub enum UnnamedAddr as Type::I64 { None = 0 "", Local = 1 "local_unnamed_addr", Global = 2 "unnamed_addr" }
}

enumeration! {
    /// Whether a symbol is seen outside its shared object.
    pub enum SymbolVisibility as Type::I64 { Default = 0 "", Hidden = 1 "hidden", Protected = 2 "protected" }
}

enumeration! {
    /// What `llvm.atomicrmw` does.
    pub enum AtomicOp as Type::I64 {
        Xchg = 0 "xchg", Add = 1 "add", Sub = 2 "sub", And = 3 "_and", Nand = 4 "nand", Or = 5 "_or", Xor = 6 "_xor",
        Max = 7 "max", Min = 8 "min", UMax = 9 "umax", UMin = 10 "umin", FAdd = 11 "fadd", FSub = 12 "fsub",
        FMax = 13 "fmax", FMin = 14 "fmin", UIncWrap = 15 "uinc_wrap", UDecWrap = 16 "udec_wrap",
        USubCond = 17 "usub_cond", USubSat = 18 "usub_sat", FMaximum = 19 "fmaximum", FMinimum = 20 "fminimum",
    }
}

enumeration! {
    /// How an access is ordered with those of other threads.
    pub enum AtomicOrdering as Type::I64 {
        NotAtomic = 0 "not_atomic", Unordered = 1 "unordered", Monotonic = 2 "monotonic", Acquire = 4 "acquire",
        Release = 5 "release", AcqRel = 6 "acq_rel", SeqCst = 7 "seq_cst",
    }
}

enumeration! {
    /// How `llvm.icmp` compares.
    pub enum ICmpPredicate as Type::I64 {
        Eq = 0 "eq", Ne = 1 "ne", Slt = 2 "slt", Sle = 3 "sle", Sgt = 4 "sgt", Sge = 5 "sge", Ult = 6 "ult",
        Ule = 7 "ule", Ugt = 8 "ugt", Uge = 9 "uge",
    }
}

enumeration! {
    /// How `llvm.fcmp` compares.
    pub enum FCmpPredicate as Type::I64 {
        False = 0 "_false", Oeq = 1 "oeq", Ogt = 2 "ogt", Oge = 3 "oge", Olt = 4 "olt", Ole = 5 "ole", One = 6 "one",
        Ord = 7 "ord", Ueq = 8 "ueq", Ugt = 9 "ugt", Uge = 10 "uge", Ult = 11 "ult", Ule = 12 "ule", Une = 13 "une",
        Uno = 14 "uno", True = 15 "_true",
    }
}

enumeration! {
    /// Which functions keep a frame pointer.
    pub enum FramePointer as DIALECT["llvm.framePointerKind"] {
        None = 0 "none", NonLeaf = 1 "non-leaf", All = 2 "all", Reserved = 3 "reserved",
        NonLeafNoReserve = 4 "non-leaf-no-reserve",
    }
}

enumeration! {
    /// Which tables for unwinding a function has.
    pub enum UnwindTable as DIALECT["llvm.uwtableKind"] { None = 0 "none", Sync = 1 "sync", Async = 2 "async" }
}

enumeration! {
    /// The syntax of x86 assembly code.
    pub enum AsmDialect as Type::I64 { Att = 0 "att", Intel = 1 "intel" }
}

enumeration! {
    /// How the linker picks among comdats of one name.
    pub enum ComdatKind as Type::I64 {
        Any = 0 "any", ExactMatch = 1 "exactmatch", Largest = 2 "largest", NoDeduplicate = 3 "nodeduplicate",
        SameSize = 4 "samesize",
    }
}

enumeration! {
    /// How the linker merges module flags of one key.
    pub enum FlagBehavior as Type::I64 {
        Error = 1 "error", Warning = 2 "warning", Require = 3 "require", Override = 4 "override", Append = 5 "append",
        AppendUnique = 6 "append_unique", Max = 7 "max", Min = 8 "min",
    }
}

enumeration! {
    /// What may be done to a kind of memory.
    pub enum ModRef as Type::I64 { None = 0 "none", Read = 1 "read", Write = 2 "write", ReadWrite = 3 "readwrite" }
}

enumeration! {
    /// How a profile was taken.
    pub enum ProfileFormat as Type::I64 {
        Sample = 0 "SampleProfile", Instrumented = 1 "InstrProf", ContextSensitive = 2 "CSInstrProf",
    }
}

enumeration! {
    /// How a constrained float op rounds.
    pub enum RoundingMode as Type::I64 {
        TowardZero = 0 "towardzero", ToNearest = 1 "tonearest", Upward = 2 "upward", Downward = 3 "downward",
        ToNearestAway = 4 "tonearestaway", Dynamic = 7 "dynamic",
    }
}

enumeration! {
    /// Whether a constrained float op must keep its exceptions.
    pub enum ExceptionBehavior as Type::I64 { Ignore = 0 "ignore", MayTrap = 1 "maytrap", Strict = 2 "strict" }
}
