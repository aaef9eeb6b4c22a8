//! `--arith-emulate-unsupported-floats`.

use tessir_core_dialects::arith::{self, *};
use tessir_engine::math::FloatKind;
use tessir_engine::pass::{OptionValue, PassOption};
use tessir_engine::*;
use tessir_vector_dialects::vector;

/// Computes with some float types in a wider one, and rounds each result back.
pub static ARITH_EMULATE_UNSUPPORTED_FLOATS: PassDef =
    PassDef::per_body("arith-emulate-unsupported-floats", "Compute with some float types in a wider one", run)
        .options(&[&SOURCES, &TARGET])
        .builds(&[&arith::DIALECT]);

static SOURCES: PassOption<Vec<Format>> = PassOption::new("source-types", "", "The types that have no arithmetic");
static TARGET: PassOption<Format> = PassOption::new("target-type", "f32", "The type to compute in");

struct Format(FloatKind);

impl OptionValue for Format {
    fn parse(text: &str) -> Result<Self, String> {
        FloatKind::from_name(text).map(Self).ok_or_else(|| "a float type, such as `bf16`".into())
    }
}

fn computes(ir: &Body, op: Op) -> bool {
    let only_moves = [
        BitcastOp::DEF,
        ConstantOp::DEF,
        ExtFOp::DEF,
        ScalingExtFOp::DEF,
        ScalingTruncFOp::DEF,
        SelectOp::DEF,
        TruncFOp::DEF,
    ];
    let of_vectors = [
        vector::ContractionOp::DEF,
        vector::FMAOp::DEF,
        vector::MultiDimReductionOp::DEF,
        vector::OuterProductOp::DEF,
        vector::ReductionOp::DEF,
        vector::ScanOp::DEF,
    ];
    let def = op.def(ir);
    std::ptr::eq(def.dialect(), &arith::DIALECT) && !only_moves.contains(&def) || of_vectors.contains(&def)
}

fn run(pass: &mut BodyContext<'_>) -> Result {
    let cx = pass.cx();
    let target = pass.option(&TARGET).0;
    let sources = pass.option(&SOURCES);
    if let Some(source) = sources.iter().find(|source| source.0.width() >= target.width()) {
        let owner = pass.owner();
        let message = format!("cannot emulate {} in {}, which is not wider", source.0.name(), target.name());
        return Err(owner.op.error(owner.ir, message));
    }
    let widened = |ty: Type| {
        let kind = ty.element_or_self(cx).as_float()?;
        sources.iter().any(|source| source.0 == kind).then(|| ty.with_element(cx, Type::float(target)))
    };
    let ir = &mut *pass.ir;
    let mut extended = HashMap::<(Value, Option<Block>), Value>::default();
    for op in ir.walk().filter(|&op| computes(ir, op) && !super::is_prescribed(ir, op)).collect::<Vec<_>>() {
        // Nothing else can stand in a `vector.mask`, whose results then have the wider type too.
        let outer = op.parent(ir).filter(|parent| parent.is::<vector::MaskOp>(ir)).unwrap_or(op);
        let b = &mut Builder::before(cx, ir, outer);
        for (index, operand) in op.operands(b).to_list().into_iter().enumerate() {
            if let Some(ty) = widened(operand.ty(b)) {
                let wide = *extended.entry((operand, outer.block(b))).or_insert_with(|| ExtFOp::emit(b, ty, operand));
                b.set_operand(op, index, wide);
            }
        }
        b.position = Position::after(b, outer);
        for (own, result) in op.results(b).zip(outer.results(b)).collect::<Vec<_>>() {
            let narrow = result.ty(b);
            let Some(ty) = widened(narrow) else { continue };
            b.set_type(own, ty);
            b.set_type(result, ty);
            let round = TruncFOp::build(b, narrow, result);
            let rounded = round.out(b);
            b.replace_uses_if(result, rounded, |_, operand| operand.op != *round);
        }
    }
    Ok(())
}
