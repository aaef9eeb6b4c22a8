//! The lowerings of subgroup matrices to NVIDIA's `wmma`. A matrix becomes a struct of the registers that a lane holds.

use tessir_engine::arena::{TypeList, ValueList};
use tessir_engine::interned::Signedness;
use tessir_engine::*;
use tessir_gpu_dialects::gpu::{self, ElementwiseKind, MatrixRole, MatrixType};
use tessir_llvm_dialects::llvm;
use tessir_llvm_dialects::nvvm::{self, MmaFragment, MmaLayout, MmaType};

use super::super::{Lowering, Table, lowerings};

pub(super) const WMMA: Table = lowerings! {
    gpu::MmaLoadOp => |op, c| {
        let fragment = Fragment::of(c, op.res(c).ty(c))?;
        let ty = c.result_type(*op, 0)?;
        let layout = layout(op.transpose(c));
        let [m, n, k] = fragment.sizes;
        let [address, stride] = place(c, op.memref(c), &op.indices(c).to_list(), op.lead_dimension(c))?;
        let matrix = nvvm::WmmaLoadOp::emit(c, ty, address, stride, m, n, k, layout, fragment.element, fragment.role);
        c.finish_with(*op, matrix)
    },
    gpu::MmaStoreOp => |op, c| {
        let fragment = Fragment::of(c, op.src(c).ty(c))?;
        let layout = layout(op.transpose(c));
        let [m, n, k] = fragment.sizes;
        let [address, stride] = place(c, op.memref(c), &op.indices(c).to_list(), op.lead_dimension(c))?;
        let registers = unpack(c, op.src(c))?;
        nvvm::WmmaStoreOp::build(c, address, &registers, stride, m, n, k, layout, fragment.element);
        c.erase(*op);
        Some(())
    },
    gpu::MmaComputeOp => compute,
    gpu::MmaConstantOp => constant,
    gpu::MmaElementwiseOp => elementwise,
};

/// How the instructions see a matrix.
struct Fragment {
    /// The sizes `[m, n, k]` of the first product that it fits in.
    sizes: [i32; 3],
    element: MmaType,
    role: MmaFragment,
    register: Type,
    count: usize,
}

impl Fragment {
    fn of(cx: &Context, ty: Type) -> Option<Self> {
        let matrix = MatrixType::of(cx, ty)?;
        let (role, axes) = match matrix.role {
            MatrixRole::A => (MmaFragment::A, [0, 2]),
            MatrixRole::B => (MmaFragment::B, [2, 1]),
            MatrixRole::C => (MmaFragment::C, [0, 1]),
        };
        let element = match matrix.element {
            Type::F16 => MmaType::F16,
            Type::F32 if role == MmaFragment::C => MmaType::F32,
            Type::F32 => MmaType::Tf32,
            Type::F64 => MmaType::F64,
            Type::I32 => MmaType::S32,
            byte if byte == Type::integer(8, Signedness::Signed) => MmaType::S8,
            _ => MmaType::U8,
        };
        let products = [[16, 16, 16], [32, 8, 16], [8, 32, 16], [16, 16, 8], [8, 8, 4]];
        products.into_iter().filter(|sizes| axes.map(|axis| i64::from(sizes[axis])) == matrix.shape).find_map(|sizes| {
            nvvm::wmma_registers(cx, sizes, element, role).map(|(register, count)| Self {
                sizes,
                element,
                role,
                register,
                count,
            })
        })
    }

    /// A lone `f64` is not put in a struct.
    fn is_bare(&self) -> bool {
        self.count == 1 && self.element == MmaType::F64
    }
}

pub(super) fn convert(cx: &Context, ty: Type) -> Option<Type> {
    let fragment = Fragment::of(cx, ty)?;
    Some(if fragment.is_bare() {
        fragment.register
    } else {
        llvm::structure(cx, &TypeList::from_elem(fragment.register, fragment.count))
    })
}

fn layout(is_transposed: bool) -> MmaLayout {
    if is_transposed { MmaLayout::Col } else { MmaLayout::Row }
}

/// The address of a matrix in memory, and the distance between its rows.
fn place(c: &mut Lowering<'_>, memref: Value, indices: &[Value], stride: i64) -> Option<[Value; 2]> {
    let fits = memref.ty(c).shape(c)?.len() == indices.len() && i32::try_from(stride).is_ok();
    let address = fits.then(|| c.address(memref, indices, false))??;
    let stride = Attr::int(c, Type::INDEX, stride);
    Some([address, llvm::ConstantOp::emit(c, Type::I32, stride)])
}

fn unpack(c: &mut Lowering<'_>, matrix: Value) -> Option<ValueList> {
    let fragment = Fragment::of(c, matrix.ty(c))?;
    let registers = c.value(matrix);
    Some(
        (0..fragment.count as i64)
            .map(|field| if fragment.is_bare() { registers } else { c.field(registers, &[field]) })
            .collect(),
    )
}

fn finish(op: Op, c: &mut Lowering<'_>, registers: &[Value]) -> Option<()> {
    let ty = c.result_type(op, 0)?;
    let matrix = if ty.is_number() { registers[0] } else { c.pack(ty, registers) };
    c.finish_with(op, matrix)
}

fn compute(op: gpu::MmaComputeOp, c: &mut Lowering<'_>) -> Option<()> {
    let [a, b, sum] = [0, 1, 2].map(|index| Fragment::of(c, op.operand(c, index).ty(c)));
    let ty = c.result_type(*op, 0)?;
    let a = a.filter(|a| b.is_some_and(|b| b.element == a.element))?;
    let sum = sum?;
    let mut registers = ValueList::new();
    let [m, n, k] = a.sizes;
    for matrix in op.operands(c).to_list() {
        registers.extend(unpack(c, matrix)?);
    }
    let a_layout = layout(op.a_transpose(c));
    let b_layout = layout(op.b_transpose(c));
    let product = nvvm::WmmaMmaOp::emit(c, ty, &registers, m, n, k, a_layout, b_layout, a.element, sum.element);
    c.finish_with(*op, product)
}

fn constant(op: gpu::MmaConstantOp, c: &mut Lowering<'_>) -> Option<()> {
    let fragment = Fragment::of(c, op.res(c).ty(c))?;
    let mut register = c.adapt(op, gpu::MmaConstantOp::value);
    let element = register.ty(c);
    if let Some(width @ ..32) = element.width() {
        let count = i64::from(32 / width);
        let ty = Type::vector(c, &[count], element);
        register = (0..count).fold(llvm::PoisonOp::emit(c, ty), |vector, position| {
            let position = c.word(position);
            llvm::InsertElementOp::emit(c, vector, register, position)
        });
    }
    let register = c.bits_as(register, fragment.register);
    finish(*op, c, &ValueList::from_elem(register, fragment.count))
}

fn elementwise(op: gpu::MmaElementwiseOp, c: &mut Lowering<'_>) -> Option<()> {
    let ty = op.res(c).ty(c);
    let fragment = Fragment::of(c, op.res(c).ty(c))?;
    let (def, arity) = match (op.op_type(c), fragment.element) {
        (ElementwiseKind::AddI, MmaType::S32) => (llvm::AddOp::DEF, 2),
        (ElementwiseKind::SubI, MmaType::S32) => (llvm::SubOp::DEF, 2),
        (ElementwiseKind::MulI, MmaType::S32) => (llvm::MulOp::DEF, 2),
        (ElementwiseKind::DivS, MmaType::S32) => (llvm::SDivOp::DEF, 2),
        (ElementwiseKind::DivU, MmaType::S32) => (llvm::UDivOp::DEF, 2),
        _ if fragment.register == Type::I32 => return None,
        (ElementwiseKind::AddF, _) => (llvm::FAddOp::DEF, 2),
        (ElementwiseKind::SubF, _) => (llvm::FSubOp::DEF, 2),
        (ElementwiseKind::MulF, _) => (llvm::FMulOp::DEF, 2),
        (ElementwiseKind::DivF, _) => (llvm::FDivOp::DEF, 2),
        (ElementwiseKind::MaxF, _) => (llvm::MaximumOp::DEF, 2),
        (ElementwiseKind::MinF, _) => (llvm::MinimumOp::DEF, 2),
        (ElementwiseKind::NegateF, _) => (llvm::FNegOp::DEF, 1),
        _ => return None,
    };
    let matrices = Some(op.args(c).to_list()).filter(|_| op.args(c).types().eq(std::iter::repeat_n(ty, arity)))?;
    let inputs: Vec<ValueList> = matrices.into_iter().map(|matrix| unpack(c, matrix)).collect::<Option<_>>()?;
    let registers: ValueList = (0..fragment.count)
        .map(|field| c.apply(def, &inputs.iter().map(|input| input[field]).collect::<ValueList>()))
        .collect();
    finish(*op, c, &registers)
}
