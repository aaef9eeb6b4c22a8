//! Fusing a consumer into loops, which only Rust can ask for.

use tessir_core_dialects::{func, scf};
use tessir_engine::*;
use tessir_tensor_dialects::linalg::{self, LinalgOp};
use tessir_tensor_systems::tiling::{Division, Nest, TileOptions, fuse_consumer, tile};

const PROGRAM: &str = "
func.func @f(%a: tensor<5x6xf32>, %b: tensor<5xf32>) -> tensor<5xf32> {
  %e = linalg.exp ins(%a : tensor<5x6xf32>) outs(%a : tensor<5x6xf32>) -> tensor<5x6xf32>
  %s = linalg.reduce { arith.addf } ins(%e : tensor<5x6xf32>) outs(%b : tensor<5xf32>) dimensions = [1]
  return %s : tensor<5xf32>
}";

/// Tiles the producer and fuses its consumer. Gives the program, or why the consumer stays.
fn fused(sizes: &[i64], nest: Nest) -> Result<String, String> {
    let mut registry = tessir_tensor_systems::extensions();
    registry.append(&tessir_core_systems::extensions());
    registry.add_dialect(&func::DIALECT).add_dialect(&linalg::DIALECT).add_dialect(&scf::DIALECT);
    let cx = Context::new(&registry);
    let mut module = Module::parse(&cx, PROGRAM).unwrap();
    let outer = module.body_mut();
    let function = outer.walk().next().unwrap();
    let ir = function.body_mut(outer);
    let ops: Vec<LinalgOp> = ir.walk().filter_map(|op| LinalgOp::of(ir, op)).collect();
    let options = TileOptions { nest, division: Division::Sizes, ..TileOptions::sizes(&cx, sizes) };
    tile(&mut Builder::before(&cx, ir, *ops[0]), *ops[0], &options).unwrap();
    let nest = fuse_consumer(&cx, ir, ops[1], 0)?;
    assert_eq!(nest.op.parent(ir), nest.loops.last().copied());
    module.verify().unwrap();
    Ok(module.to_string())
}

#[test]
fn rows_are_summed_in_the_loop() {
    for nest in [Nest::For, Nest::Forall(Vec::new())] {
        let text = fused(&[2], nest).unwrap();
        assert!(text.contains(": tensor<?xf32>) dimensions = [1]"), "{text}");
        assert!(text.contains("return %0#1"), "{text}");
    }
}

#[test]
fn a_cut_reduction_is_refused() {
    assert_eq!(fused(&[2, 3], Nest::For), Err("the loops cut one of its reductions".into()));
}
