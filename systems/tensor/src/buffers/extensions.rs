//! The extensions that attach the interfaces of buffers to the ops of the core dialects and of `bufferization`.

use smallvec::smallvec;
use tessir_core_dialects::arith::{self, SelectOp};
use tessir_core_dialects::memref::{self, *};
use tessir_core_dialects::promises::{Deallocates, HasAllocation, HasViewFlow};
use tessir_core_dialects::{cf, scf};
use tessir_engine::{Builder, Extension, Op, OpKind, Registry, Value};
use tessir_tensor_dialects::bufferization::{self, CloneOp};

use super::{Allocation, Deallocation, Origin, ViewFlow};

const PINNED: Allocation =
    Allocation { is_on_heap: true, leaves_loops: false, leaves_branches: false, build_on_stack: None };

pub(crate) fn extensions() -> Registry {
    let mut registry = Registry::new();
    registry.add_extension(Extension::new("arith-deallocation").needs(&[&arith::DIALECT]).run(|changes| {
        changes.attach(&arith::DIALECT, Deallocates);
        changes.attach(SelectOp::DEF, Deallocation::Choice(|ir, op| [0, 1, 2].map(|index| op.operand(ir, index))));
        Ok(())
    }));
    registry.add_extension(Extension::new("cf-deallocation").needs(&[&cf::DIALECT]).run(|changes| {
        changes.attach(&cf::DIALECT, Deallocates);
        let branch = Deallocation::Branch(|b, values, block| _ = cf::BranchOp::build(b, values, block));
        changes.attach_all([cf::CondBranchOp::DEF, cf::SwitchOp::DEF], branch);
        Ok(())
    }));
    registry.add_extension(Extension::new("scf-deallocation").needs(&[&scf::DIALECT]).run(|changes| {
        changes.attach(&scf::DIALECT, Deallocates);
        changes.attach_all([scf::InParallelOp::DEF, scf::ReduceOp::DEF, scf::ReduceReturnOp::DEF], Deallocation::Exit);
        Ok(())
    }));
    registry.add_extension(Extension::new("arith-view-flow").needs(&[&arith::DIALECT]).run(|changes| {
        changes.attach(&arith::DIALECT, HasViewFlow);
        changes.attach(SelectOp::DEF, ViewFlow(|ir, op, _| Origin::OneOf(op.operands(ir).slice(1..).to_list())));
        Ok(())
    }));
    registry.add_extension(memref_view_flow());
    registry.add_extension(memref_allocation());
    registry.add_extension(Extension::new("bufferization-allocation").needs(&[&bufferization::DIALECT]).run(
        |changes| {
            changes.attach(&bufferization::DIALECT, HasAllocation);
            changes.attach(CloneOp::DEF, PINNED);
            Ok(())
        },
    ));
    registry
}

fn memref_view_flow() -> Extension {
    Extension::new("memref-view-flow").needs(&[&memref::DIALECT]).run(|changes| {
        changes.attach(&memref::DIALECT, HasViewFlow);
        let views = [
            AssumeAlignmentOp::DEF,
            CastOp::DEF,
            CollapseShapeOp::DEF,
            DistinctObjectsOp::DEF,
            ExpandShapeOp::DEF,
            ExtractStridedMetadataOp::DEF,
            MemorySpaceCastOp::DEF,
            ReinterpretCastOp::DEF,
            ReshapeOp::DEF,
            SubViewOp::DEF,
            TransposeOp::DEF,
            ViewOp::DEF,
        ];
        changes.attach_all(views, ViewFlow(|ir, op, result| Origin::View(op.operand(ir, result))));
        changes.attach(ReallocOp::DEF, ViewFlow(|ir, op, _| Origin::OneOf(smallvec![op.operand(ir, 0)])));
        changes.attach(GetGlobalOp::DEF, ViewFlow(|_, _, _| Origin::External));
        Ok(())
    })
}

fn memref_allocation() -> Extension {
    Extension::new("memref-allocation").needs(&[&memref::DIALECT]).run(|changes| {
        changes.attach(&memref::DIALECT, HasAllocation);
        let movable = Allocation { leaves_loops: true, leaves_branches: true, build_on_stack: Some(alloca), ..PINNED };
        changes.attach(AllocOp::DEF, movable);
        changes.attach(AllocaOp::DEF, Allocation { is_on_heap: false, leaves_loops: true, ..PINNED });
        changes.attach(ReallocOp::DEF, PINNED);
        Ok(())
    })
}

fn alloca(b: &mut Builder<'_>, op: Op) -> Value {
    let alloc = AllocOp::wrap(op);
    let ty = alloc.memref(b).ty(b);
    let sizes = alloc.dynamic_sizes(b).to_list();
    let symbols = alloc.symbol_operands(b).to_list();
    let alignment = alloc.prop(b, AllocOp::ALIGNMENT);
    let new = AllocaOp::build(b, ty, &sizes, &symbols);
    b.set_prop(*new, AllocaOp::ALIGNMENT, alignment);
    new.memref(b)
}
