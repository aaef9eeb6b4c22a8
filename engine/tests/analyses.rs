//! Analyses give the right facts, and are kept exactly until an edit.

use std::sync::Arc;

use tessir_engine::analysis::{Cycles, Liveness, SymbolUses};
use tessir_engine::{Context, Dominance, Module, Registry};

fn parse(text: &str) -> Module {
    let cx = Context::new(&Registry::new());
    cx.allow_unregistered_dialects(true);
    Module::parse(&cx, text).unwrap()
}

#[test]
fn an_edit_drops_the_analyses_that_read_it() {
    let mut module = parse("module @a { module @b attributes {x.y = @b} {} }\nmodule attributes {x.y = @a::@b} {}");
    let ir = module.op().body_mut(module.ir_mut());
    let dominance = ir.analysis::<Dominance>();
    let uses = ir.analysis::<SymbolUses>();
    assert_eq!(Vec::from_iter(uses.symbols().map(|symbol| uses.uses(symbol).len())), [0, 2]);
    assert!(Arc::ptr_eq(&uses, &ir.analysis()));

    let (body, inner) = uses.symbols().next_back().unwrap().get_mut(ir).unwrap();
    body.erase(inner);
    assert_eq!(ir.analysis::<SymbolUses>().symbols().len(), 1);
    assert!(Arc::ptr_eq(&dominance, &ir.analysis()));

    ir.erase(uses.symbols().next().unwrap().handle());
    assert!(!Arc::ptr_eq(&dominance, &ir.analysis()));
}

#[test]
fn a_value_is_live_around_the_cycle_that_uses_it() {
    let mut module = parse(
        r#""x.f"() ({
          %0 = "x.make"() : () -> i32
          "x.br"()[^head] : () -> ()
        ^head:
          "x.br"(%0)[^latch, ^exit] : (i32) -> ()
        ^latch:
          "x.br"()[^head] : () -> ()
        ^exit:
          "x.end"() : () -> ()
        }) : () -> ()"#,
    );
    let ir = module.op().body_mut(module.ir_mut());
    let live = ir.analysis::<Liveness>();
    let cycles = ir.analysis::<Cycles>();
    let blocks = ir.walk().next().unwrap().region(ir, 0).blocks(ir);
    let facts = blocks.map(|block| (live.live_in(block).len(), live.live_out(block).len(), cycles.contains(block)));
    assert_eq!(Vec::from_iter(facts), [(0, 1, false), (1, 1, true), (1, 1, true), (0, 0, false)]);
}
