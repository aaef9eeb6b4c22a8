//! The translations of `nvvm`'s matrix ops, whose intrinsics spell shapes, layouts and types in their names.

use tessir_engine::*;
use tessir_llvm_dialects::llvm;
use tessir_llvm_dialects::nvvm::*;

use super::super::raw::Val;
use super::super::{Table, Translator, translations};
use super::when;

pub(super) const ALL: Table = translations! {
    WmmaLoadOp => |op, t| {
        let ir = t.ir;
        let fragment = op.frag(ir).keyword();
        let layout = op.layout(ir).keyword();
        let element = op.eltype(ir).keyword();
        call(
            *op,
            t,
            &format!("wmma.{}.load.{fragment}.{layout}.stride.{element}", shape([op.m(ir), op.n(ir), op.k(ir)])),
        )
    },
    WmmaStoreOp => |op, t| {
        let ir = t.ir;
        let layout = op.layout(t.ir).keyword();
        let element = op.eltype(t.ir).keyword();
        call(*op, t, &format!("wmma.{}.store.d.{layout}.stride.{element}", shape([op.m(ir), op.n(ir), op.k(ir)])))
    },
    WmmaMmaOp => |op, t| {
        let ir = t.ir;
        let a = op.layout_a(t.ir).keyword();
        let b = op.layout_b(t.ir).keyword();
        let types = match op.eltype_a(ir) {
            MmaType::F16 => [op.eltype_b(ir).keyword(); 2].join("."),
            factor => factor.keyword().into(),
        };
        call(*op, t, &format!("wmma.{}.mma.{a}.{b}.{types}", shape([op.m(ir), op.n(ir), op.k(ir)])))
    },
    MmaOp => |op, t| call(*op, t, &mma_name(t.ir, op)),
    LdMatrixOp => |op, t| {
        call(*op, t, &tile_name("ldmatrix", op.sizes(t.ir), op.num(t.ir) as usize, op.layout(t.ir), op.elt_type(t.ir)))
    },
    StMatrixOp => |op, t| {
        call(*op, t, &tile_name("stmatrix", op.sizes(t.ir), op.sources(t.ir).len(), op.layout(t.ir), op.elt_type(t.ir)))
    },
};

fn call(op: Op, t: &mut Translator<'_, '_>, name: &str) -> Result<Val> {
    let arguments = t.get_all(op.operands(t.ir))?;
    t.nvvm(op, name, &arguments)
}

fn shape([m, n, k]: [i32; 3]) -> String {
    format!("m{m}n{n}k{k}")
}

fn tile_name(action: &str, [m, n]: [i32; 2], count: usize, layout: MmaLayout, element: TileElement) -> String {
    format!("{action}.sync.aligned.m{m}n{n}.x{count}{}.{}", when(layout == MmaLayout::Col, ".trans"), element.keyword())
}

fn mma_name(ir: &Body, op: MmaOp) -> String {
    use MmaType::*;
    let [a, b] = [op.a_type(ir), op.b_type(ir)].map(|element| element.unwrap_or(F16));
    let sum = |register: Option<Type>| if register == Some(Type::F32) { "f32" } else { "f16" };
    let types = match a {
        // Products of `f16` are named by the types of the result and of the addend.
        F16 => [llvm::element_at(ir, op.res(ir).ty(ir), &[0]), op.operand_c(ir).types().next()].map(sum).join("."),
        _ if a == b => a.keyword().into(),
        _ => [a.keyword(), b.keyword()].join("."),
    };
    let bits = match op.bit_op(ir).filter(|_| a == B1) {
        Some(MmaBitOp::XorPopc) => ".xor.popc",
        Some(MmaBitOp::AndPopc) => ".and.popc",
        _ => "",
    };
    let saturates = matches!(a, S8 | U8 | S4 | U4) && op.int_overflow_behavior(ir) == Some(MmaOverflow::Satfinite);
    let layouts = [op.layout_a(ir).keyword(), op.layout_b(ir).keyword()].join(".");
    format!("mma{bits}.{}.{layouts}{}.{types}", shape(op.sizes(ir)), when(saturates, ".satfinite"))
}
