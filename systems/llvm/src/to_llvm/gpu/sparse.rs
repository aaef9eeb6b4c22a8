//! The lowerings of sparse ops to the `mgpu` functions that wrap cuSPARSE, and cuSPARSELt for 2:4 sparsity.

use tessir_engine::arena::ValueList;
use tessir_engine::*;
use tessir_gpu_dialects::gpu;
use tessir_llvm_dialects::llvm::{self, GepIndex};

use super::super::descriptor::ALLOCATED;
use super::super::{Lowering, Table, lowerings};

/// The bytes of cuSPARSELt's descriptions of a dense and of a sparse matrix, which the caller provides.
const DENSE_BYTES: i64 = 11032;
const SPARSE_BYTES: i64 = 44104;

/// The properties that all kinds of product have, each in a slot of its own.
const COMPUTE_TYPE: &str = "computeType";
const MODE_A: &str = "modeA";
const MODE_B: &str = "modeB";

/// What the names of the library's functions start with.
const PREFIX: &str = "mgpu";
/// The function that makes a dense vector. Its call tells a vector's handle from a matrix's.
const CREATE_VECTOR: &str = "CreateDnVec";

/// An argument of a call, before the stream. Operands are counted after the dependencies.
#[derive(Clone, Copy)]
enum Arg {
    /// An operand; for a memref, its data.
    At(usize),
    /// The operands from one position up to another.
    Span(usize, usize),
    /// cuSPARSE's code for the indices in a memref.
    IndexType(usize),
    /// CUDA's code for the values in a memref.
    ValueType(usize),
    ModeA,
    ModeB,
    ComputeType,
    Number(i64),
    /// Stack memory of some bytes, which is the op's result.
    Handle(i64),
    /// Stack memory for three numbers, which are the op's results, as one address or as three.
    Three {
        apart: bool,
    },
}

use Arg::*;

pub(super) const SPARSE: Table = lowerings! {
    gpu::CreateCooOp => |op, c| call(*op, c, "CreateCoo", &[Span(0, 6), IndexType(4), ValueType(5)]),
    gpu::CreateCooAosOp => |op, c| call(*op, c, "CreateCooAoS", &[Span(0, 5), IndexType(3), ValueType(4)]),
    gpu::CreateCsrOp => |op, c| call(*op, c, "CreateCsr", &[Span(0, 6), IndexType(3), IndexType(4), ValueType(5)]),
    gpu::CreateCscOp => |op, c| call(*op, c, "CreateCsc", &[Span(0, 6), IndexType(3), IndexType(4), ValueType(5)]),
    gpu::CreateBsrOp => |op, c| call(*op, c, "CreateBsr", &[Span(0, 8), IndexType(5), IndexType(6), ValueType(7)]),
    gpu::Create2To4SpMatOp =>
        |op, c| call(*op, c, "CusparseLtCreate2To4SpMat", &[Handle(SPARSE_BYTES), Span(0, 3), ValueType(2)]),
    gpu::CreateDnTensorOp => |op, c| match (op.dims(c).len(), is_in_structured_product(c, op.dn_tensor(c))) {
        (1, _) => call(*op, c, CREATE_VECTOR, &[At(1), At(0), ValueType(0)]),
        (2, false) => call(*op, c, "CreateDnMat", &[Span(1, 3), At(0), ValueType(0)]),
        (2, true) => call(*op, c, "CreateCuSparseLtDnMat", &[Handle(DENSE_BYTES), Span(1, 3), At(0), ValueType(0)]),
        _ => None,
    },
    gpu::DestroyDnTensorOp => |op, c| {
        let handle = op.handle(c);
        let maker = c.value(handle).defining_op(c)?;
        let create_vector = Ident::new(c, format!("{PREFIX}{CREATE_VECTOR}"));
        let is_vector = maker.cast::<llvm::CallOp>(c).map(|call| call.callee(c) == Some(create_vector));
        let name = if is_structured(c, handle) {
            "DestroyCuSparseLtDnMat"
        } else if is_vector? {
            "DestroyDnVec"
        } else {
            "DestroyDnMat"
        };
        call(*op, c, name, &[At(0)])
    },
    gpu::DestroySpMatOp => |op, c| {
        let name = if is_structured(c, op.handle(c)) { "DestroyCuSparseLtSpMat" } else { "DestroySpMat" };
        call(*op, c, name, &[At(0)])
    },
    gpu::SpMatGetSizeOp => |op, c| call(*op, c, "SpMatGetSize", &[At(0), Three { apart: true }]),
    gpu::SetCsrPointersOp => |op, c| call(*op, c, "SetCsrPointers", &[Span(0, 4)]),
    gpu::SpMvBufferSizeOp => |op, c| call(*op, c, "SpMVBufferSize", &[ModeA, Span(0, 3), ComputeType]),
    gpu::SpMvOp => |op, c| call(*op, c, "SpMV", &[ModeA, Span(0, 3), ComputeType, At(3)]),
    gpu::SpMmBufferSizeOp => |op, c| match (is_structured(c, op.a(c)), op.buffer_szs(c).len()) {
        (false, 1) => call(*op, c, "SpMMBufferSize", &[ModeA, ModeB, Span(0, 3), ComputeType]),
        (true, 3) => {
            let compute = [Type::F16, Type::I32].iter().position(|&ty| ty == op.compute_type(c)).unwrap_or(1) as i64;
            let prune = op.attr(c, PRUNE).and_then(|flag| gpu::PruneFlag::get(c, flag))?.bits() as i64;
            call(
                *op,
                c,
                "CuSparseLtSpMMBufferSize",
                &[Three { apart: false }, ModeA, ModeB, Span(0, 3), Number(compute), Number(prune)],
            )
        }
        _ => None,
    },
    gpu::SpMmOp => |op, c| match (is_structured(c, op.a(c)), op.buffers(c).len()) {
        (false, 1..) => call(*op, c, "SpMM", &[ModeA, ModeB, Span(0, 3), ComputeType, At(3)]),
        (true, 3) => call(*op, c, "CuSparseLtSpMM", &[Span(0, 6)]),
        _ => None,
    },
    gpu::SddmmBufferSizeOp => |op, c| call(*op, c, "SDDMMBufferSize", &[ModeA, ModeB, Span(0, 3), ComputeType]),
    gpu::SddmmOp => |op, c| call(*op, c, "SDDMM", &[ModeA, ModeB, Span(0, 3), ComputeType, At(3)]),
    gpu::SpGemmCreateDescrOp => |op, c| call(*op, c, "SpGEMMCreateDescr", &[]),
    gpu::SpGemmDestroyDescrOp => |op, c| call(*op, c, "SpGEMMDestroyDescr", &[At(0)]),
    gpu::SpGemmStepOp => |op, c| {
        let name = if op.kind(c) == gpu::SpGemmPhase::Compute { "SpGEMMCompute" } else { "SpGEMMWorkEstimation" };
        call(*op, c, name, &[At(0), ModeA, ModeB, Span(1, 4), ComputeType, Span(4, 6)])
    },
    gpu::SpGemmCopyOp => |op, c| call(*op, c, "SpGEMMCopy", &[At(0), ModeA, ModeB, Span(1, 4), ComputeType]),
};

/// A 2:4 matrix leaves its flag on the ops that size its products, as it is gone when they are lowered.
const PRUNE: &str = "pruneFlag";

/// Whether `handle` is one of cuSPARSELt, before or after its op is lowered.
fn is_structured(ir: &Body, handle: Value) -> bool {
    let source = handle.defined_by::<builtin::UnrealizedConversionCastOp>(ir).and_then(|cast| cast.inputs(ir).get(0));
    handle.defined_by::<gpu::Create2To4SpMatOp>(ir).is_some()
        || source.is_some_and(|source| source.defined_by::<llvm::AllocaOp>(ir).is_some())
}

fn is_in_structured_product(ir: &Body, handle: Value) -> bool {
    handle.users(ir).filter_map(|user| user.cast::<gpu::SpMmOp>(ir)).any(|product| is_structured(ir, product.a(ir)))
}

/// The number that `cudaDataType_t` has for `ty`.
fn value_code(cx: &Context, ty: Type) -> Option<i64> {
    let codes = [
        (Type::F32, 0, 4),
        (Type::F64, 1, 5),
        (Type::F16, 2, 6),
        (Type::I8, 3, 7),
        (Type::I32, 10, 11),
        (Type::BF16, 14, 15),
        (Type::I16, 20, 21),
    ];
    let (part, is_complex) = ty.as_complex(cx).map_or((ty, false), |part| (part, true));
    codes.into_iter().find(|code| code.0 == part).map(|(_, real, complex)| if is_complex { complex } else { real })
}

/// The number that `arg` is, if it is one, or `None` if the library has none for it.
fn resolve(ir: &Body, op: Op, operands: &[Value], arg: Arg) -> Option<Arg> {
    let element = |index: usize| operands[index].ty(ir).element_or_self(ir);
    let mode = |name| {
        op.attr(ir, name).and_then(|mode| gpu::TransposeMode::get(ir, mode)).map_or(0, |mode| mode.bits() as i64)
    };
    Some(match arg {
        IndexType(index) => Number(
            [Type::I16, Type::I32]
                .iter()
                .position(|&ty| ty == element(index))
                .map_or(3, |position| position as i64 + 1),
        ),
        ValueType(index) => Number(value_code(ir, element(index))?),
        ComputeType => Number(value_code(ir, op.attr(ir, COMPUTE_TYPE)?.as_type()?)?),
        ModeA => Number(mode(MODE_A)),
        ModeB => Number(mode(MODE_B)),
        At(index) => Span(index, index + 1),
        other => other,
    })
}

fn stack(c: &mut Lowering<'_>, element: Type, count: i64) -> Value {
    let count = c.index(count);
    let pointer = llvm::pointer(c, 0);
    llvm::AllocaOp::build(c, pointer, count, element).set_alignment(c, Some(16)).res(c)
}

fn call(op: Op, c: &mut Lowering<'_>, name: &str, args: &[Arg]) -> Option<()> {
    let operands = op.operands(c).slice(op.operand_range(c, 0).end..).to_list();
    let args: Vec<Arg> = args.iter().map(|&arg| resolve(c, op, &operands, arg)).collect::<Option<_>>()?;
    if let Some(matrix) = op.cast::<gpu::Create2To4SpMatOp>(c) {
        let flag = matrix.prune_flag(c).attr(c);
        let users = matrix.sp_mat(c).users(c).filter(|user| user.is::<gpu::SpMmBufferSizeOp>(c));
        for user in users.collect::<Vec<_>>() {
            c.set_attr(user, PRUNE, Some(flag));
        }
    }
    let has_result = op.results(c).len() > gpu::Async::token(c, op).iter().len();
    let result = has_result
        .then(|| c.result_type(op, 0))
        .flatten()
        .filter(|_| !args.iter().any(|arg| matches!(arg, Handle(_) | Three { .. })));
    c.on_stream(op, &mut |c, stream| {
        let mut arguments = ValueList::new();
        let mut handle = None;
        let mut slots = ValueList::new();
        for &arg in &args {
            match arg {
                Span(start, end) => arguments.extend(
                    operands[start..end]
                        .iter()
                        .map(|&value| if value.ty(c).is_memref(c) { c.data(value, ALLOCATED) } else { c.value(value) }),
                ),
                Number(number) => arguments.push(c.word(number)),
                Handle(bytes) => arguments.push(*handle.insert(stack(c, Type::I8, bytes))),
                Three { apart } => {
                    let first = stack(c, Type::I64, 3);
                    slots =
                        (0..3).map(|index| c.element_address(Type::I64, first, GepIndex::Constant(index))).collect();
                    arguments.extend_from_slice(if apart { &slots } else { &slots[..1] });
                }
                _ => {}
            }
        }
        arguments.push(stream);
        let mut results = c.runtime(&format!("{PREFIX}{name}"), result, &arguments);
        results.extend(handle);
        results.extend(slots.into_iter().map(|slot| llvm::LoadOp::emit(c, Type::I64, slot)));
        results
    })
}
