//! Tessir on one thread with a small stack, and with no pool.

use tessir::passes::transforms::{CANONICALIZE, CSE, INLINE, SCCP};
use tessir::prelude::*;

fn nest(open: &str, middle: &str, close: &str, depth: usize) -> String {
    format!("{}{middle}{}", open.repeat(depth), close.repeat(depth))
}

/// Regions, isolated ops, types, attributes and expressions, each `depth` deep.
fn deep_inputs(depth: usize) -> [String; 5] {
    let regions = nest("scf.if %c {\n", "func.call @f(%c) : (i1) -> ()\n", "}\n", depth);
    [
        format!("func.func @f(%c: i1) {{\n{regions}return\n}}"),
        nest("module {\n", "", "}\n", depth),
        format!("func.func private @f({})", nest("tuple<", "i32", ">", depth)),
        format!("module attributes {{a.b = {}}} {{}}", nest("[", "1", "]", depth)),
        format!(
            "module attributes {{a.b = affine_map<(d0) -> ({})>}} {{}}",
            nest("(", "d0", " floordiv 3 + d0)", depth / 2)
        ),
    ]
}

/// Debug info in which each alias holds the one before it, `length` times.
fn alias_chains(length: usize) -> String {
    let mut text = String::from("#type0 = #llvm.di_null_type\n#loc0 = loc(\"a\":1:1)\n");
    for before in 0..length {
        let own = before + 1;
        text += &format!("#type{own} = #llvm.di_derived_type<baseType = #type{before}>\n");
        text += &format!("#loc{own} = loc(callsite(#loc0 at #loc{before}))\n");
    }
    text + &format!("module attributes {{a.b = #type{length}, a.c = #loc{length}}} {{}}")
}

fn work() -> Result {
    assert!(tessir::stay_on_this_thread());
    let cx = Context::new(&tessir::full_registry());
    let mut pipeline = Pipeline::on("builtin.module");
    pipeline.add(&INLINE).add(&SCCP).add(&CANONICALIZE).add(&CSE);
    let wide = (0..1000).map(|number| format!("func.func @f{number}() {{\n  return\n}}\n")).collect();
    for input in deep_inputs(1000).into_iter().chain([wide, alias_chains(20_000)]) {
        let mut module = Module::parse(&cx, input)?;
        let text = module.to_string();
        let mut bytecode = Vec::new();
        module.clone().write_bytecode(&Default::default(), &mut bytecode).unwrap();
        assert!(Module::parse(&cx, bytecode)?.to_string() == text);
        PassManager::new(pipeline.clone()).run(&mut module)?;
    }
    for input in deep_inputs(10 * tessir::MAX_NESTING) {
        let error = Module::parse(&cx, input).err().unwrap();
        assert!(error.message().contains("levels deep") && error.location().first_file(&cx).is_some(), "{error}");
    }
    let chain: String = (0..=tessir::MAX_CHAIN).map(|before| format!("#a{} = [#a{before}]\n", before + 1)).collect();
    let error = Module::parse(&cx, format!("#a0 = 1\n{chain}")).err().unwrap();
    assert!(error.message().contains("ends a chain of more than"), "{error}");
    Ok(())
}

#[test]
fn a_small_stack_takes_deep_input_and_no_pool_starts() {
    std::thread::Builder::new().stack_size(256 << 10).spawn(work).unwrap().join().unwrap().unwrap();
    assert!(tessir::rayon::ThreadPoolBuilder::new().build_global().is_ok(), "the global pool has started");
}
