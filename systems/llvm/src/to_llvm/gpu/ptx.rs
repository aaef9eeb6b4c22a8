//! `--convert-nvvm-to-llvm`: the `nvvm` ops that LLVM has no intrinsic for, as inline PTX.

use tessir_engine::arena::ValueList;
use tessir_engine::*;
use tessir_llvm_dialects::{llvm, nvvm};

use super::super::types::Options;
use super::super::{Lowering, Table, lowering, lowering_extension, lowerings};

/// Lowers the `nvvm` ops that have no intrinsic to `llvm.inline_asm`.
pub static CONVERT_NVVM_TO_LLVM: PassDef =
    PassDef::new("convert-nvvm-to-llvm", "Lower the nvvm ops that have no intrinsic to inline PTX", |pass| {
        lowering::run(pass, Options::default(), &lowering::target_for(&[&nvvm::DIALECT]))
    })
    .builds(&[&llvm::DIALECT])
    .brings(extension);

pub(in super::super) fn extension() -> Registry {
    Registry::new().add_extension(lowering_extension("nvvm-to-llvm", &nvvm::DIALECT, &[PTX])).clone()
}

const PTX: Table = lowerings! {
    nvvm::MbarrierInitOp =>
        |op, c| op.predicate(c).and_then(|_| on_barrier(*op, c, "@$2 mbarrier.init", ".b64 [$0], $1;")),
    nvvm::MbarrierArriveExpectOp =>
        |op, c| op.predicate(c).and_then(|_| on_barrier(*op, c, "@$2 mbarrier.arrive.expect_tx", ".b64 _, [$0], $1;")),
    nvvm::MbarrierWaitParityOp => |op, c| {
        on_barrier(
            *op,
            c,
            "{\n\t.reg .pred done;\n\tAGAIN:\n\tmbarrier.try_wait.parity",
            ".b64 done, [$0], $1, $2;\n\t@!done bra.uni AGAIN;\n\t}",
        )
    },
    nvvm::InlinePtxOp => inline_ptx,
};

/// The letter for the kind of register that holds a value of type `ty`.
fn register_class(cx: &Context, ty: Type) -> Option<&'static str> {
    Some(
        match (
            ty,
            llvm::address_space(cx, ty)
                .map(|space| if space == super::SHARED { 32 } else { 64 })
                .or(super::lanes::bit_count(cx, ty))?,
        ) {
            (Type::F32, _) => "f",
            (Type::F64, _) => "d",
            (_, 1) => "b",
            (_, 16) => "h",
            (_, 32) => "r",
            (_, 64) => "l",
            _ => return None,
        },
    )
}

/// Builds the assembly, whose operands are numbered from the outputs on. The inputs at the positions `tied` share
/// the registers of the first outputs.
fn assemble(
    c: &mut Lowering<'_>,
    code: &str,
    outputs: &[Type],
    inputs: &[Value],
    tied: std::ops::Range<usize>,
) -> Option<ValueList> {
    let written = outputs.iter().map(|&ty| Some(format!("={}", register_class(c, ty)?)));
    let read = inputs.iter().enumerate().map(|(position, input)| {
        if tied.contains(&position) {
            Some((position - tied.start).to_string())
        } else {
            register_class(c, input.ty(c)).map(String::from)
        }
    });
    let constraints = Ident::new(c, written.chain(read).collect::<Option<Vec<_>>>()?.join(","));
    let code = Ident::new(c, code);
    let ty = if outputs.len() > 1 { Some(llvm::structure(c, outputs)) } else { outputs.first().copied() };
    let assembly = llvm::InlineAsmOp::build(c, ty, inputs, code, constraints).set_has_side_effects(c, true);
    let result = assembly.set_asm_dialect(c, Some(llvm::AsmDialect::Att)).res(c);
    (0..outputs.len() as i64)
        .map(|field| result.map(|all| if outputs.len() > 1 { c.field(all, &[field]) } else { all }))
        .collect()
}

/// The instruction names its address space between `before` and `after`, unless that is generic.
fn on_barrier(op: Op, c: &mut Lowering<'_>, before: &str, after: &str) -> Option<()> {
    let inputs = c.operands(op);
    let is_shared = llvm::address_space(c, op.operand(c, 0).ty(c)) == Some(super::SHARED);
    assemble(c, &[before, if is_shared { ".shared" } else { "" }, after].concat(), &[], &inputs, 0..0)?;
    c.erase(op);
    Some(())
}

fn inline_ptx(op: nvvm::InlinePtxOp, c: &mut Lowering<'_>) -> Option<()> {
    let read = op.read_only_args(c).len();
    let updated = op.read_write_args(c).to_list();
    let written = op.write_only_args(c).len();
    let inputs = op.operands(c).to_list();
    let outputs = [op.read_write_args(c).type_list(), op.write_only_args(c).type_list()].concat();
    let mut code = op.ptx_code(c).text(c).into_owned();
    for (stem, first, count) in [("rw", 0, updated.len()), ("w", updated.len(), written), ("r", outputs.len(), read)] {
        let opening = format!("{{${stem}");
        let mut replaced = String::new();
        for (position, piece) in code.split(&opening).enumerate() {
            let operand = piece
                .split_once('}')
                .and_then(|(digits, rest)| Some((digits.parse::<usize>().ok().filter(|&index| index < count)?, rest)));
            match operand {
                _ if position == 0 => replaced += piece,
                Some((index, rest)) => replaced += &format!("${}{rest}", first + index),
                None => replaced += &format!("{opening}{piece}"),
            }
        }
        code = replaced;
    }
    if op.predicate(c).is_some() {
        code = format!("@${} {code}", outputs.len() + inputs.len() - 1);
    }
    let results = assemble(c, &code, &outputs, &inputs, read..read + updated.len())?;
    let block = op.block(c);
    for (&old, &new) in updated.iter().zip(&results) {
        let is_later = |ir: &Body, user: Op| user.block(ir) == block && op.is_before(ir, user);
        c.replace_uses_if(old, new, |ir, used| used.op.ancestors(ir).chain([used.op]).any(|user| is_later(ir, user)));
    }
    c.replace(*op, &results[updated.len()..]);
    Some(())
}
