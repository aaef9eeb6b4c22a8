//! The translations of `nvvm`'s attributes, registers, barriers and single instructions.

use inkwell::llvm_sys::{LLVMIntPredicate, LLVMOpcode};
use inkwell::values::AsValueRef;
use tessir_engine::interned::NamedAttr;
use tessir_engine::*;
use tessir_llvm_dialects::llvm::TranslatesToLlvmIr;
use tessir_llvm_dialects::nvvm::*;

use super::super::raw::{self, Val};
use super::super::{Table, TranslateAttribute, TranslateToLlvmIr, Translated, Translator, translations};
use super::{PTX_KERNEL, function_with, nvvm_matrix, nvvm_memory, when, wrong_value};

pub(super) fn extension() -> Extension {
    Extension::new(TRANSLATION).needs(&[&DIALECT]).run(|changes| {
        changes.attach(&DIALECT, TranslatesToLlvmIr).attach(&DIALECT, TranslateAttribute(translate_attribute));
        let own: HashMap<_, _> = [ALL, nvvm_matrix::ALL, nvvm_memory::ALL].concat().into_iter().collect();
        for subject in DIALECT.definitions() {
            if let Subject::Op(def) = subject {
                changes.attach(def, own.get(def).copied().unwrap_or(NAMESAKE));
            }
        }
        Ok(())
    })
}

/// Calls the intrinsic that the op is named after.
const NAMESAKE: TranslateToLlvmIr = TranslateToLlvmIr(|op, t| {
    let name = op.def(t.ir).name()["nvvm.".len()..].replace(".smem.size", "_smem_size");
    t.nvvm_plain(op, &name).map(|call| t.finish(op, call))
});

const ALL: Table = translations! {
    Barrier0Op => |op, t| t.nvvm(*op, "barrier.cta.sync.aligned.all", &[t.word(0)]),
    BarrierOp => barrier,
    BarrierArriveOp => |op, t| {
        let arguments = [t.word_or(op.barrier_id(t.ir), 0)?, t.get(op.number_of_threads(t.ir))?];
        t.nvvm(*op, "barrier.cta.arrive.aligned.count", &arguments)
    },
    ClusterArriveOp => |op, t| cluster_barrier(*op, t, "arrive", op.aligned(t.ir)),
    ClusterArriveRelaxedOp => |op, t| cluster_barrier(*op, t, "arrive.relaxed", op.aligned(t.ir)),
    ClusterWaitOp => |op, t| cluster_barrier(*op, t, "wait", op.aligned(t.ir)),
    MemoryBarrierOp => |op, t| {
        t.nvvm_plain(
            *op,
            match op.scope(t.ir) {
                MemoryScope::Cta => "membar.cta",
                MemoryScope::Cluster => "fence.sc.cluster",
                MemoryScope::Gpu => "membar.gl",
                _ => "membar.sys",
            },
        )
    },
    FenceMbarrierInitOp => |op, t| t.nvvm_plain(*op, "fence.mbarrier_init.release.cluster"),
    WgmmaFenceOp => |op, t| t.nvvm_plain(*op, "wgmma.fence.sync.aligned"),
    WgmmaCommitOp => |op, t| t.nvvm_plain(*op, "wgmma.commit_group.sync.aligned"),
    WgmmaWaitOp => |op, t| t.nvvm_plain(*op, "wgmma.wait_group.sync.aligned"),

    ShflOp => |op, t| {
        let kind = op.kind(t.ir).keyword();
        let ty = op.val(t.ir).ty(t.ir).display(t.ir);
        t.nvvm_plain(*op, &format!("shfl.sync.{kind}.{ty}{}", when(op.return_value_and_is_valid(t.ir), "p")))
    },
    VoteOp => |op, t| t.nvvm_plain(*op, &format!("vote.{}.sync", op.kind(t.ir).keyword())),
    MatchOp => |op, t| {
        let kind = op.kind(t.ir);
        let ty = op.val(t.ir).ty(t.ir).display(t.ir);
        t.nvvm_plain(*op, &format!("match.{}.sync.{ty}{}", kind.keyword(), when(kind == MatchKind::All, "p")))
    },
    ReduxOp => |op, t| {
        let ir = t.ir;
        let arguments = t.operands::<2>(*op)?;
        let name = ["redux.sync.", op.kind(ir).keyword(), when(op.abs(ir), ".abs"), when(op.nan(ir), ".NaN")];
        t.nvvm(*op, &name.concat(), &arguments)
    },
    ElectOp => |op, t| {
        let mask = t.word_or(op.membermask(t.ir), -1)?;
        let pair = [32, 1].map(|width| raw::int_type(t.cx(), width));
        let leader = t.device_call(*op, "llvm.nvvm.elect.sync", &[mask], raw::struct_type(t.cx(), &pair, false))?;
        Ok(raw::extract_value(t.b(), leader, &[1]))
    },

    PermuteOp => |op, t| match op.mode(t.ir) {
        PermuteMode::Default => t.nvvm_plain(*op, "prmt"),
        mode => t.nvvm_plain(*op, &format!("prmt.{}", mode.keyword())),
    },
    Dot4Op => |op, t| dot(*op, t, [op.a_type(t.ir), op.b_type(t.ir)], None),
    Dot2Op => |op, t| dot(*op, t, [op.a_type(t.ir), op.b_type(t.ir)], Some(op.b_hi(t.ir))),

    BreakpointOp => |op, t| t.device_op(*op, "llvm.debugtrap", &[]),
    EventOp => |op, t| {
        let mask = op.masked_event_id(t.ir).unwrap_or_else(|| 1 << op.event_id(t.ir).unwrap_or(0));
        t.nvvm(*op, "pm.event.mask", &[t.int(16, mask.into())])
    },
    GridDependencyOp =>
        |op, t| t.nvvm_plain(*op, &format!("griddepcontrol.{}", op.kind(t.ir).keyword().replace('_', "."))),
    SetMaxRegisterOp => |op, t| {
        let action = if op.action(t.ir) == RegisterAction::Increase { "inc" } else { "dec" };
        t.nvvm_plain(*op, &format!("setmaxnreg.{action}.sync.aligned.u32"))
    },
    InlinePtxOp => |op, t| Err(t.needs_inline_ptx(*op)),
};

impl Translator<'_, '_> {
    /// Translates `op` as a call of `llvm.nvvm.NAME`.
    pub(super) fn nvvm(&mut self, op: Op, name: &str, arguments: &[Val]) -> Result<Val> {
        self.device_op(op, &format!("llvm.nvvm.{name}"), arguments)
    }

    /// As [`Self::nvvm`], on the op's operands and numbers.
    pub(super) fn nvvm_plain(&mut self, op: Op, name: &str) -> Result<Val> {
        let arguments = self.operands_and_numbers(op)?;
        self.nvvm(op, name, &arguments)
    }

    /// An optional `i32` operand.
    pub(super) fn word_or(&mut self, operand: Option<Value>, default: i32) -> Result<Val> {
        operand.map_or(Ok(self.word(default)), |operand| self.get(operand))
    }

    pub(super) fn needs_inline_ptx(&self, op: Op) -> Diagnostic {
        op.error(self.ir, "has no intrinsic in this form; lower it to inline PTX with --convert-nvvm-to-llvm first")
    }
}

fn cluster_barrier(op: Op, t: &mut Translator<'_, '_>, step: &str, is_aligned: bool) -> Result<Val> {
    t.nvvm(op, &format!("barrier.cluster.{step}{}", when(is_aligned, ".aligned")), &[])
}

fn barrier(op: BarrierOp, t: &mut Translator<'_, '_>) -> Result<Val> {
    let ir = t.ir;
    let id = t.word_or(op.barrier_id(t.ir), 0)?;
    let Some((kind, predicate)) = op.reduction_op(ir).zip(op.reduction_predicate(ir)) else {
        return match op.number_of_threads(ir).map(|count| t.get(count)).transpose()? {
            Some(count) => t.nvvm(*op, "barrier.cta.sync.aligned.count", &[id, count]),
            None => t.nvvm(*op, "barrier.cta.sync.aligned.all", &[id]),
        };
    };
    let holds = raw::compare_ints(t.b(), LLVMIntPredicate::LLVMIntNE, t.get(predicate)?, t.word(0));
    let name = format!("llvm.nvvm.barrier.cta.red.{}.aligned.all", kind.keyword());
    let width = if kind == BarrierReduction::Popc { 32 } else { 1 };
    let combined = t.device_call(*op, &name, &[id, holds], raw::int_type(t.cx(), width))?;
    Ok(raw::cast(t.b(), LLVMOpcode::LLVMZExt, combined, raw::int_type(t.cx(), 32)))
}

/// A product of two half words says whether it takes the upper two bytes of the other factor.
fn dot(op: Op, t: &mut Translator<'_, '_>, signs: [DotSign; 2], takes_upper: Option<bool>) -> Result<Val> {
    let [a, b, sum] = t.operands(op)?;
    let [a, b] = [a, b].map(|factor| raw::cast(t.b(), LLVMOpcode::LLVMBitCast, factor, raw::int_type(t.cx(), 32)));
    let [x, y] = signs.map(|sign| if sign == DotSign::Signed { 's' } else { 'u' });
    match takes_upper {
        Some(upper) => t.nvvm(op, &format!("idp2a.{x}.{y}"), &[a, b, t.int(1, upper.into()), sum]),
        None => t.nvvm(op, &format!("idp4a.{x}.{y}"), &[a, b, sum]),
    }
}

fn translate_attribute<'ctx>(
    op: Op,
    entry: NamedAttr,
    translated: Translated<'_, 'ctx>,
    t: &mut Translator<'_, 'ctx>,
) -> Result {
    let ir = t.ir;
    let name = &*entry.name.text(t.ir);
    if let Translated::Parameter(function, position) = translated {
        if name == "nvvm.grid_constant" {
            t.set_text_attribute(function.as_value_ref(), 1 + position, name, "");
        }
        return Ok(());
    }
    let function = || function_with(ir, op, entry, translated);
    let number = || {
        let number = entry.value.as_i64(ir).and_then(|number| u32::try_from(number).ok());
        number.map(|number| number.to_string()).ok_or_else(|| wrong_value(ir, op, entry, "from 0 to 2^32 - 1"))
    };
    let (key, value) = match name {
        KERNEL => return function().map(|function| raw::set_convention(function, PTX_KERNEL)),
        MAX_BLOCK_SIZE | REQUIRED_BLOCK_SIZE | CLUSTER_SIZE => {
            let sizes = entry.value.as_i32_array(ir).filter(|sizes| sizes.iter().all(|&size| size >= 0));
            let sizes = sizes.ok_or_else(|| wrong_value(ir, op, entry, "sizes that are not negative"))?;
            (name, sizes.iter().map(i32::to_string).collect::<Vec<_>>().join(","))
        }
        "nvvm.minctasm" | "nvvm.maxnreg" => (name, number()?),
        "nvvm.cluster_max_blocks" => ("nvvm.maxclusterrank", number()?),
        "nvvm.blocksareclusters" => (name, String::new()),
        _ => return Ok(()),
    };
    function().map(|function| t.set_text_attribute(function, raw::FUNCTION, key, &value))
}
