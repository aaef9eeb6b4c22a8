//! The parts of the extension that name a GPU's threads and memories.

use tessir_engine::{Context, PassDef, Pipeline, text};
use tessir_gpu_dialects::gpu::{self, AddressSpace, BarrierOp};
use tessir_tensor_dialects::linalg::CopyOp;
use tessir_tensor_dialects::tensor::PadOp;
use tessir_tensor_systems::schedule::Promotion;
use tessir_tensor_systems::tiling::{self, Division, Nest, TileOptions};

use crate::prelude::*;

ops! { DIALECT = "transform";
    /// Shares each copy or pad of a static shape among the threads of a block, with wide accesses to neighbours.
    "structured.gpu.map_copy_to_threads" MapCopyToThreadsOp(target: OP_HANDLE)
        {total_num_threads: i64, desired_bit_alignment: i64} -> (forall_op: OP_HANDLE, tiled_op: OP_HANDLE)
        "$target `total_num_threads` `=` $total_num_threads `desired_bit_alignment` `=` $desired_bit_alignment \
         attr-dict `:` functional-type(operands, results)",
        effects = [Free(target), Write],
        names = declared_names, implements = [apply!(map_copy)];
}

/// The mapping is made of attributes alone, and only building an op loads a dialect.
static LOAD: PassDef = PassDef::new("load-gpu", "Load the gpu dialect", |_| Ok(())).builds(&[&gpu::DIALECT]);

fn map_copy(op: MapCopyToThreadsOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    t.pass().load_pipeline(Pipeline::new().add(&LOAD))?;
    let thread = |dim: usize| text::parse_attr(t.cx(), &format!("#gpu.thread<linear_dim_{dim}>"));
    let threads = [thread(2)?, thread(1)?, thread(0)?];
    t.each(op.target(script), op.results(script), |target, b| {
        let written = match target.def(b) {
            def if def == CopyOp::DEF => target.operand(b, 1),
            def if def == PadOp::DEF => target.result_at(b, 0),
            _ => return Err("it is no copy and no pad".into()),
        };
        let ty = written.ty(b);
        let bits = ty.element_or_self(b).constant_width().or(ty.element_or_self(b).width()).unwrap_or(0);
        let shape = ty.shape(b).unwrap_or_default();
        let counts = tiling::copy_threads(shape, bits, op.total_num_threads(script), op.desired_bit_alignment(script))?;
        let nest = Nest::Forall(threads[threads.len() - counts.len()..].to_vec());
        let options = TileOptions { division: Division::Threads, nest, ..TileOptions::sizes(b, &counts) };
        let tiled = tiling::tile(b, target, &options)?;
        Ok([tiled.loops[0], tiled.op])
    })
}

/// `plain` for the memory that the mapping `space` names, if it is that of a workgroup or of a thread.
pub(super) fn promotion_to(cx: &Context, space: Attr, plain: Promotion) -> Option<Promotion> {
    let names = |name: &str| text::parse_attr(cx, &format!("#gpu.memory_space<{name}>")).ok() == Some(space);
    if names("workgroup") {
        let memory_space = Some(AddressSpace::Workgroup.attr(cx));
        let fence: fn(&mut Builder<'_>) = |b| _ = BarrierOp::build(b);
        return Some(Promotion { memory_space, is_on_stack: false, is_static: true, fence: Some(fence), ..plain });
    }
    names("private").then(|| Promotion {
        memory_space: Some(AddressSpace::Private.attr(cx)),
        is_on_stack: true,
        ..plain
    })
}
