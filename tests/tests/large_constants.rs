//! A large constant is freed with the last module that has it, and no sooner.

mod heap;

use tessir::dialects::arith::ConstantOp;
use tessir::*;

const BYTES: usize = 1 << 20;

fn weights(cx: &Context, seed: u8) -> Module {
    let digits = format!("{seed:02X}{}", "FF".repeat(BYTES - 1));
    Module::parse(cx, format!("%0 = arith.constant dense<\"0x{digits}\"> : tensor<{BYTES}xi8>")).unwrap()
}

fn constant(module: &Module) -> Attr {
    let ir = module.body();
    ir.walk().find_map(|op| op.cast::<ConstantOp>(ir)).unwrap().prop(ir, ConstantOp::VALUE).unwrap()
}

fn first_byte(module: &Module) -> u8 {
    constant(module).as_dense(module.body()).unwrap().data[0]
}

#[test]
fn large_constants_go_with_their_last_module() {
    let cx = Context::new(&full_registry());
    drop(weights(&cx, 0));
    let start = heap::live_bytes();
    let alive = || (heap::live_bytes() + BYTES / 2 - start) / BYTES;

    for seed in 1..5 {
        assert_eq!(first_byte(&weights(&cx, seed)), seed);
    }
    assert_eq!(alive(), 0);

    let first = weights(&cx, 7);
    let equal = weights(&cx, 7);
    assert_eq!(constant(&first), constant(&equal));
    assert_eq!(alive(), 1);
    drop(first);
    assert_eq!(first_byte(&equal), 7);

    let snapshot = Snapshot::of_ops(equal.body(), equal.body().walk());
    drop(equal);
    let mut copy = Module::new(&cx);
    let end = Position::End(copy.body().entry().unwrap());
    snapshot.insert_at(copy.body_mut(), end, &mut Mapping::default());
    drop(snapshot);
    assert_eq!(first_byte(&copy), 7);

    let mut marked = Module::new(&cx);
    let op = marked.op();
    marked.ir_mut().set_attr(op, "a.weights", Some(Attr::array(&cx, &[constant(&copy)])));
    drop(copy);
    assert!(marked.to_string().contains("dense<\"0x07FF"));
    assert_eq!(alive(), 1);
    drop(marked);
    assert_eq!(alive(), 0);
}
