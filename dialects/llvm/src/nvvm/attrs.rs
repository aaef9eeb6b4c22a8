//! The dialect's enumerations and shapes.

use tessir_engine::*;

use super::{DIALECT, TARGET};

macro_rules! enumerations {
    ($($(#[$doc:meta])* $name:ident $($bare:ident)? [$attr:literal] { $($cases:tt)* })*) => {
        $(enumeration! { $(#[$doc])* pub enum $name as DIALECT$(::$bare)?[$attr] { $($cases)* } })*

        pub(super) const ATTRS: &[&AttrDef] = &[$($name::ATTR,)* stored::MmaShape::ATTR, stored::TileShape::ATTR,
            TARGET];
    };
}

enumerations! {
    /// How a barrier combines a predicate from each thread.
    BarrierReduction ["nvvm.reduction"] { Popc = 0 "popc", And = 1 "and", Or = 2 "or" }
    /// What a kernel does about the kernels that depend on it, or that it depends on.
    GridDependency bare ["nvvm.grid_dep_action"] { Wait = 0 "wait", LaunchDependents = 1 "launch_dependents" }
    /// Which caches a load goes through.
    CacheModifier bare ["nvvm.load_cache_modifier"] { Ca = 0 "ca", Cg = 1 "cg", Cs = 2 "cs", Lu = 3 "lu", Cv = 4 "cv" }
    /// Whether the bytes of a dot product are signed.
    DotSign ["nvvm.dot_accumulate_type"] { Unsigned = 0 "unsigned", Signed = 1 "signed" }
    /// The elements that `ldmatrix` and `stmatrix` move.
    TileElement ["nvvm.ld_st_matrix_elt_type"] { B16 = 0 "b16", B8 = 1 "b8", PaddedB6 = 2 "b8x16.b6x16_p32",
        PaddedB4 = 3 "b8x16.b4x16_p64" }
    /// How matrices of single bits are multiplied.
    MmaBitOp ["nvvm.mma_b1op"] { None = 0 "none", XorPopc = 1 "xor_popc", AndPopc = 2 "and_popc" }
    /// The place of a matrix in `C += A * B`.
    MmaFragment ["nvvm.mma_frag"] { A = 0 "a", B = 1 "b", C = 2 "c" }
    /// What a product of integer matrices does when it overflows.
    MmaOverflow ["nvvm.mma_int_overflow"] { Wrapped = 0 "wrapped", Satfinite = 1 "satfinite" }
    /// Whether the elements of a row or of a column are adjacent.
    MmaLayout ["nvvm.mma_layout"] { Row = 0 "row", Col = 1 "col" }
    /// The elements of a matrix.
    MmaType ["nvvm.mma_type"] {
        F16 = 0 "f16", F32 = 1 "f32", Tf32 = 2 "tf32", U8 = 3 "u8", S8 = 4 "s8", S32 = 5 "s32", B1 = 6 "b1", U4 = 7
            "u4", S4 = 8 "s4",
        Bf16 = 9 "bf16", F64 = 10 "f64", E4m3 = 11 "e4m3", E5m2 = 12 "e5m2", E3m2 = 13 "e3m2", E2m3 = 14 "e2m3",
        E2m1 = 15 "e2m1",
    }
    /// What `match.sync` asks.
    MatchKind bare ["nvvm.match_sync_kind"] { Any = 0 "any", All = 1 "all" }
    /// The threads that an ordering of memory concerns.
    MemoryScope ["nvvm.mem_scope"] { Cta = 0 "cta", Cluster = 1 "cluster", Gpu = 2 "gpu", Sys = 3 "sys" }
    /// An address space by name.
    MemorySpace ["nvvm.memory_space"] {
        Generic = 0 "generic", Global = 1 "global", Shared = 3 "shared", Constant = 4 "constant", Local = 5 "local",
        Tensor = 6 "tensor",
        SharedCluster = 7 "shared_cluster",
    }
    /// How `prmt` picks bytes.
    PermuteMode ["nvvm.permute_mode"] { Default = 0 "default", F4e = 1 "f4e", B4e = 2 "b4e", Rc8 = 3 "rc8", Ecl = 4
        "ecl", Ecr = 5 "ecr", Rc16 = 6 "rc16" }
    /// How `redux.sync` combines values.
    ReduxKind bare ["nvvm.redux_kind"] {
        Add = 1 "add", And = 2 "and", Max = 3 "max", Min = 4 "min", Or = 5 "or", UMax = 6 "umax", UMin = 7 "umin",
        Xor = 8 "xor",
        FMin = 9 "fmin", FMax = 10 "fmax",
    }
    /// Whether a warp takes or gives up registers.
    RegisterAction bare ["nvvm.action"] { Increase = 0 "increase", Decrease = 1 "decrease" }
    /// How a shuffle finds the lane to read.
    ShflKind bare ["nvvm.shfl_kind"] { Bfly = 0 "bfly", Up = 1 "up", Down = 2 "down", Idx = 3 "idx" }
    /// What `vote.sync` asks.
    VoteKind bare ["nvvm.vote_sync_kind"] { Any = 0 "any", All = 1 "all", Ballot = 2 "ballot", Uni = 3 "uni" }
}

mod stored {
    use tessir_core_dialects::schema::param::I32;

    tessir_core_dialects::records! { super::DIALECT;
        MmaShape = "nvvm.shape" { m: I32, n: I32, k: I32 };
        TileShape = "nvvm.ld_st_matrix_shape" { m: I32, n: I32 };
    }
}

/// The sizes `[m, n, k]` of a product of matrices.
pub enum MmaShape {}

property!(MmaShape => [i32; 3], "nvvm.shape",
    |cx, attr| stored::MmaShape::of(cx, attr).map(|shape| [shape.m(cx), shape.n(cx), shape.k(cx)]),
    |cx, [m, n, k]| stored::MmaShape::build(cx, m, n, k).attr());

/// The sizes `[m, n]` of what `ldmatrix` and `stmatrix` move.
pub enum TileShape {}

property!(TileShape => [i32; 2], "nvvm.ld_st_matrix_shape",
    |cx, attr| stored::TileShape::of(cx, attr).map(|shape| [shape.m(cx), shape.n(cx)]),
    |cx, [m, n]| stored::TileShape::build(cx, m, n).attr());
