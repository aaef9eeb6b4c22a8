//! Matrices that the lanes of a warp load, multiply and store together.

use tessir_engine::arena::{TypeList, Values};
use tessir_engine::constraint::ANY;
use tessir_engine::def::TypeConstraint;
use tessir_engine::text::TokenKind;
use tessir_engine::text::ops::{OpParser, OperandList, ParsedOp, Printer};
use tessir_engine::*;

use super::{DIALECT, MmaBitOp, MmaFragment, MmaLayout, MmaOverflow, MmaShape, MmaType, TileElement, TileShape};
use crate::intrinsic::{STRUCT, VALUE, shared_pointer};
use crate::llvm;
use tessir_gpu_dialects::gpu::require;

const MEMORY: TypeConstraint = TypeConstraint::new("a generic, global or shared pointer", |cx, ty| {
    matches!(llvm::address_space(cx, ty), Some(0 | 1 | 3))
});

ops! { DIALECT = "nvvm";
    /// Loads this lane's part of a matrix.
    "wmma.load" WmmaLoadOp(ptr: MEMORY, stride: Type::I32)
        {m: i32, n: i32, k: i32, layout: MmaLayout, eltype: MmaType, frag: MmaFragment} -> (res: VALUE)
        "$ptr `,` $stride attr-dict `:` functional-type($ptr, $res)",
        verify = verify_load;
    /// Stores this lane's part of an accumulator.
    "wmma.store" WmmaStoreOp(ptr: MEMORY, args: [VALUE], stride: Type::I32)
        {m: i32, n: i32, k: i32, layout: MmaLayout, eltype: MmaType}
        "$ptr `,` $stride `,` $args attr-dict `:` type($ptr) `,` type($args)",
        verify = verify_store;
    /// `A * B + C`, from the registers of the three. `eltypeA` is that of the factors, and `eltypeB` that of the sum.
    "wmma.mma" WmmaMmaOp(args: [VALUE])
        {m: i32, n: i32, k: i32, layoutA: MmaLayout, layoutB: MmaLayout, eltypeA: MmaType, eltypeB: MmaType}
        -> (res: STRUCT)
        "$args attr-dict `:` functional-type($args, $res)",
        verify = verify_wmma;

    /// `A * B + C`, with elements in the registers that the instruction set defines.
    "mma.sync" MmaOp(operandA: [VALUE], operandB: [VALUE], operandC: [VALUE]) {
        sizes "shape": MmaShape, bit_op "b1Op"?: MmaBitOp, intOverflowBehavior?: MmaOverflow, layoutA: MmaLayout,
        layoutB: MmaLayout, a_type "multiplicandAPtxType"?: MmaType, b_type "multiplicandBPtxType"?: MmaType,
    } -> (res: STRUCT), parse = parse_mma, print = print_mma, verify = verify_mma;

    /// Loads tiles from shared memory into the registers that `nvvm.mma.sync` takes.
    "ldmatrix" LdMatrixOp(ptr: shared_pointer())
        {num: i32, layout: MmaLayout, sizes "shape": TileShape, eltType: TileElement} -> (res: ANY)
        "$ptr attr-dict `:` functional-type($ptr, $res)",
        verify = verify_ldmatrix;
    /// Stores tiles to shared memory.
    "stmatrix" StMatrixOp(ptr: shared_pointer(), sources: [Type::I32])
        {layout: MmaLayout, sizes "shape": TileShape, eltType: TileElement}
        "$ptr `,` $sources attr-dict `:` type(operands)",
        verify = verify_stmatrix;
}

fn half_pair(cx: &Context) -> Type {
    Type::vector(cx, &[2], Type::F16)
}

/// The type and number of the registers in which a lane holds a `wmma` fragment, if there is one for the product of the
/// sizes `[m, n, k]`.
pub fn wmma_registers(cx: &Context, sizes: [i32; 3], element: MmaType, fragment: MmaFragment) -> Option<(Type, usize)> {
    let is_sum = fragment == MmaFragment::C;
    let is_usual = matches!(sizes, [16, 16, 16] | [32, 8, 16] | [8, 32, 16]);
    Some(match element {
        MmaType::F16 if is_usual => (half_pair(cx), if is_sum { 4 } else { 8 }),
        MmaType::F32 if is_sum && (is_usual || sizes == [16, 16, 8]) => (Type::F32, 8),
        MmaType::Tf32 if !is_sum && sizes == [16, 16, 8] => (Type::I32, 4),
        MmaType::S8 | MmaType::U8 if !is_sum && is_usual => (Type::I32, sizes[fragment as usize] as usize / 8),
        MmaType::S32 if is_sum && is_usual => (Type::I32, 8),
        MmaType::F64 if sizes == [8, 8, 4] => (Type::F64, if is_sum { 2 } else { 1 }),
        _ => return None,
    })
}

/// The first three properties of these ops are the sizes.
fn registers_of(ir: &Body, op: Op, element: MmaType, fragment: MmaFragment) -> Result<TypeList> {
    let sizes @ [m, n, k] = [0, 1, 2].map(|slot| op.prop(ir, slot).and_then(|size| i32::get(ir, size)).unwrap_or(0));
    let (ty, count) = wmma_registers(ir, sizes, element, fragment).ok_or_else(|| {
        op.error(
            ir,
            format_args!(
                "has no instruction for a fragment `{}` of {} in the shape m{m}n{n}k{k}",
                fragment.keyword(),
                element.keyword()
            ),
        )
    })?;
    Ok(TypeList::from_elem(ty, count))
}

fn check_operands(ir: &Body, op: Op, values: Values<'_>, needed: &[Type]) -> Result {
    if values.types().eq(needed.iter().copied()) {
        return Ok(());
    }
    Err(op.error(
        ir,
        format_args!(
            "needs the registers {}, but has {}",
            ir.type_list_text(needed),
            ir.type_list_text(&values.type_list())
        ),
    ))
}

/// With `may_be_bare`, one register is not put in a struct.
fn check_result(ir: &Body, op: Op, registers: &[Type], may_be_bare: bool) -> Result {
    let own = op.result_at(ir, 0).ty(ir);
    let needed = if may_be_bare && registers.len() == 1 { registers[0] } else { llvm::structure(ir, registers) };
    require(ir, op, own == needed, format_args!("must give {}, but gives {}", needed.display(ir), own.display(ir)))
}

fn verify_load(op: WmmaLoadOp, ir: &Scope<'_>) -> Result {
    check_result(ir, *op, &registers_of(ir, *op, op.eltype(ir), op.frag(ir))?, op.eltype(ir) == MmaType::F64)
}

fn verify_store(op: WmmaStoreOp, ir: &Scope<'_>) -> Result {
    check_operands(ir, *op, op.args(ir), &registers_of(ir, *op, op.eltype(ir), MmaFragment::C)?)
}

fn verify_wmma(op: WmmaMmaOp, ir: &Scope<'_>) -> Result {
    use MmaType::*;
    let factor = op.eltype_a(ir);
    let sum = op.eltype_b(ir);
    let is_pair = matches!((factor, sum), (F16, F16 | F32) | (Tf32, F32) | (S8 | U8, S32) | (F64, F64));
    require(
        ir,
        *op,
        is_pair,
        format_args!("has no instruction that sums products of {} in {}", factor.keyword(), sum.keyword()),
    )?;
    let a = registers_of(ir, *op, factor, MmaFragment::A)?;
    let b = registers_of(ir, *op, factor, MmaFragment::B)?;
    let c = registers_of(ir, *op, sum, MmaFragment::C)?;
    check_operands(ir, *op, op.args(ir), &[&a[..], &b, &c].concat())?;
    check_result(ir, *op, &c, false)
}

/// The elements of a factor, where its registers' type tells.
fn implied_type(cx: &Context, register: Type) -> Option<MmaType> {
    let known = [
        (Type::F64, MmaType::F64),
        (Type::F16, MmaType::F16),
        (half_pair(cx), MmaType::F16),
        (Type::F32, MmaType::Tf32),
    ];
    known.into_iter().find(|known| known.0 == register).map(|known| known.1)
}

fn parse_mma(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let mut groups = <[OperandList; 3]>::default();
    for (group, name) in groups.iter_mut().zip(["A", "B", "C"]) {
        p.expect_keyword(name)?;
        *group = p.operands_in(TokenKind::LSquare, TokenKind::RSquare)?;
    }
    p.op_attrs(op)?;
    let offset = p.offset();
    let signature = p.colon_type()?.as_function(p.cx()).filter(|signature| signature.inputs.len() == 3);
    let signature = signature
        .ok_or_else(|| p.error_at(offset, "expected `(A, B, C) -> result`, with the type of each one's registers"))?;
    groups.iter().zip(signature.inputs).try_for_each(|(group, &ty)| p.add_operands(op, group, ty))?;
    op.results.extend_from_slice(signature.results);
    op.set_segments(p, &groups.each_ref().map(|group| group.len()));
    for (slot, &register) in [MmaOp::A_TYPE, MmaOp::B_TYPE].into_iter().zip(signature.inputs) {
        let name = op.def().props[slot].name;
        if !op.attrs.iter().any(|entry| entry.name.is(p, name)) {
            let implied = implied_type(p, register)
                .ok_or_else(|| p.error_at(offset, format!("these registers' type does not imply '{name}'; give it")))?;
            op.set(slot, implied.attr(p));
        }
    }
    Ok(())
}

fn print_mma(op: MmaOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    let registers: TypeList = (0..3).filter_map(|group| op.operand_group(ir, group).types().next()).collect();
    for (group, opening) in [" A[", " B[", " C["].into_iter().enumerate() {
        p.str(opening);
        p.values(op.operand_group(ir, group));
        p.str("] ");
    }
    let factors = [(MmaOp::A_TYPE, op.a_type(ir)), (MmaOp::B_TYPE, op.b_type(ir))].into_iter().zip(&registers);
    let implied: Vec<usize> =
        factors.filter(|&((_, own), &register)| implied_type(ir, register) == own).map(|((slot, _), _)| slot).collect();
    p.op_attrs(*op, &implied);
    p.str(" : ");
    p.function_type(&registers, &[op.res(ir).ty(ir)]);
}

fn verify_mma(op: MmaOp, ir: &Scope<'_>) -> Result {
    use MmaType::*;
    let element = op
        .b_type(ir)
        .and(op.a_type(ir))
        .ok_or_else(|| op.error(ir, "needs 'multiplicandAPtxType' and 'multiplicandBPtxType'"))?;
    let sizes @ [m, n, k] = op.sizes(ir);
    let pair = half_pair(ir);
    let is_integer = matches!(element, S8 | U8 | S4 | U4 | B1);
    // The depth that one register of each factor covers.
    let depth = match element {
        Tf32 => 4,
        F16 | Bf16 => 8,
        S8 | U8 => 16,
        S4 | U4 => 32,
        B1 => 128,
        _ => 0,
    };
    let register = if element == F16 { pair } else { Type::I32 };
    let steps = if k == depth { 1 } else { 2 };
    let (register, counts, sums): (_, _, &[(Type, usize)]) = match (sizes, element) {
        ([8, 8, 4], F16) => (pair, [2, 2], &[(pair, 4), (Type::F32, 8)]),
        ([8, 8, 4], F64) => (Type::F64, [1, 1], &[(Type::F64, 2)]),
        ([8, 8, _], _) if is_integer && k == depth => (register, [1, 1], &[(Type::I32, 2)]),
        ([16, 8, _], _) if depth > 0 && (k == depth || k == 2 * depth) => (
            register,
            [2 * steps, steps],
            match element {
                F16 => &[(pair, 2), (Type::F32, 4)],
                _ if is_integer => &[(Type::I32, 4)],
                _ => &[(Type::F32, 4)],
            },
        ),
        _ => {
            return Err(
                op.error(ir, format_args!("has no instruction for {} in the shape m{m}n{n}k{k}", element.keyword()))
            );
        }
    };
    (0..2).try_for_each(|group| {
        check_operands(ir, *op, op.operand_group(ir, group), &TypeList::from_elem(register, counts[group]))
    })?;
    let sum_of = |first: Option<Type>| sums.iter().find(|sum| Some(sum.0) == first).map_or(sums[0], |&sum| sum);
    let given = sum_of(op.operand_c(ir).types().next());
    let made = sum_of(llvm::element_at(ir, op.res(ir).ty(ir), &[0]));
    check_operands(ir, *op, op.operand_c(ir), &TypeList::from_elem(given.0, given.1))?;
    check_result(ir, *op, &TypeList::from_elem(made.0, made.1), false)?;
    require(ir, *op, element != B1 || op.bit_op(ir).is_some(), "multiplies single bits, so it needs 'b1Op'")?;
    require(
        ir,
        *op,
        !is_integer || element == B1 || op.int_overflow_behavior(ir).is_some(),
        "multiplies integers, so it needs 'intOverflowBehavior'",
    )?;
    let is_usual = (op.layout_a(ir), op.layout_b(ir)) == (MmaLayout::Row, MmaLayout::Col);
    require(ir, *op, is_usual || (sizes, element) == ([8, 8, 4], F16), "needs A by rows and B by columns in this shape")
}

fn verify_ldmatrix(op: LdMatrixOp, ir: &Scope<'_>) -> Result {
    use TileElement::*;
    let count = match (op.sizes(ir), op.num(ir), op.layout(ir), op.elt_type(ir)) {
        ([8, 8], count @ (1 | 2 | 4), _, B16) | ([8, 16], count @ (1 | 2 | 4), MmaLayout::Row, PaddedB6 | PaddedB4) => {
            count
        }
        ([16, 16], count @ (1 | 2), MmaLayout::Col, B8 | PaddedB6 | PaddedB4) => 2 * count,
        _ => return Err(op.error(
            ir,
            "loads 1, 2 or 4 tiles of 8x8 b16 or of 8x16 padded elements by rows, or 1 or 2 of 16x16 bytes by columns",
        )),
    };
    check_result(ir, *op, &TypeList::from_elem(Type::I32, count as usize), true)
}

fn verify_stmatrix(op: StMatrixOp, ir: &Scope<'_>) -> Result {
    let fits = matches!(
        (op.sizes(ir), op.layout(ir), op.elt_type(ir)),
        ([8, 8], _, TileElement::B16) | ([16, 8], MmaLayout::Col, TileElement::B8)
    );
    require(
        ir,
        *op,
        fits && matches!(op.sources(ir).len(), 1 | 2 | 4),
        "stores 1, 2 or 4 tiles of 8x8 b16, or of 16x8 b8 by columns",
    )
}
