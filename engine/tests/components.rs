//! Components follow clones and moves, scratch ends with its pass, and queries keep to source order.

use tessir_engine::arena::{Carrier, Component};
use tessir_engine::builtin::ModuleOp;
use tessir_engine::*;

#[derive(Clone, PartialEq, Debug)]
struct Cloned<H>(H, u32);

impl<H: Carrier> Component for Cloned<H> {
    type On = H;
    const CLONE: Option<fn(&Self) -> Self> = Some(Self::clone);
}

struct Unique(u32);

impl Component for Unique {
    type On = Op;
}

struct Scratch(u32);

impl Component for Scratch {
    type On = Op;
    const IS_SCRATCH: bool = true;
}

fn parse(text: &str) -> Module {
    let cx = Context::new(&Registry::new());
    cx.allow_unregistered_dialects(true);
    Module::parse(&cx, text).unwrap()
}

fn first(ir: &Body) -> Op {
    ir.walk().next().unwrap()
}

fn numbers<H: Carrier>(ir: &Body) -> Vec<u32> {
    ir.column::<Cloned<H>>().iter().map(|(_, cloned)| cloned.1).collect()
}

fn pipeline_of(passes: impl IntoIterator<Item = Pass>) -> Pipeline {
    let mut pipeline = Pipeline::on("builtin.module");
    for pass in passes {
        pipeline.add(pass);
    }
    pipeline
}

/// An op with a region, whose block, argument and self have components.
fn tagged() -> (Module, Op) {
    let mut module = parse(r#""x.outer"() ({ ^entry(%0: i32): "x.use"(%0) : (i32) -> () }) : () -> ()"#);
    let ir = module.body_mut();
    let op = first(ir);
    let block = op.region(ir, 0).entry(ir).unwrap();
    let value = block.arg(ir, 0);
    ir.set_component(op, Cloned(op, 1));
    ir.set_component(block, Cloned(block, 2));
    ir.set_component(value, Cloned(value, 3));
    ir.set_component(op, Unique(4));
    (module, op)
}

#[test]
fn a_clone_gets_the_components_that_can_be_cloned() {
    let (mut module, op) = tagged();
    let ir = module.body_mut();
    let copy = ir.clone_op(op, Position::Before(op), &mut Mapping::default());
    let block = copy.region(ir, 0).entry(ir).unwrap();
    assert_eq!(ir.component::<Cloned<Op>>(copy), Some(&Cloned(op, 1)));
    assert_eq!(ir.component::<Cloned<Block>>(block).unwrap().1, 2);
    assert_eq!(ir.component::<Cloned<Value>>(block.arg(ir, 0)).unwrap().1, 3);
    assert!(ir.column::<Unique>().contains(op) && !ir.column::<Unique>().contains(copy));

    let whole = module.clone();
    assert_eq!(whole.ir().map_ops_with(|_, _, cloned: &Cloned<Op>| cloned.1), [1, 1]);
    assert_eq!(numbers::<Value>(whole.body()), [3, 3]);
    assert_eq!(whole.body().column::<Unique>().iter().count(), 0);
}

#[test]
fn all_components_move_with_their_op() {
    let (mut source, op) = tagged();
    let mut target = Module::new(source.ir());
    let end = Position::End(target.body().entry().unwrap());
    target.body_mut().move_from(source.body_mut(), &[op], end, &mut Mapping::default());
    let ir = target.body();
    assert_eq!([numbers::<Op>(ir), numbers::<Block>(ir), numbers::<Value>(ir)], [[1], [2], [3]]);
    assert_eq!(ir.component::<Unique>(first(ir)).unwrap().0, 4);
    assert_eq!(numbers::<Op>(source.body()), []);

    target.ir_mut().clear_components::<Unique>();
    assert_eq!(target.ir().map_ops_with(|_, _, unique: &Unique| unique.0), []);
}

#[test]
#[should_panic(expected = "this op was erased")]
fn an_erased_op_takes_no_component() {
    let (mut module, op) = tagged();
    module.body_mut().erase(op);
    module.body_mut().set_component(op, Unique(0));
}

fn scratch(ir: &Body) -> Vec<u32> {
    ir.map_ops_with(|_, _, scratch: &Scratch| scratch.0)
}

static MARK_EACH_BODY: PassDef = PassDef::per_body("mark", "", |pass| {
    assert_eq!(scratch(pass.ir), []);
    let op = first(pass.ir);
    pass.ir.set_component(op, Scratch(2));
    pass.ir.set_component(op, Unique(2));
    Ok(())
});

#[test]
fn scratch_belongs_to_one_run_of_a_pass() {
    let mut module = parse(r#"module { module { "x.leaf"() : () -> () } }"#);
    let outer = Pass::from_fn("outer", |pass| {
        pass.map_bodies(|body| Ok(body.ir.set_component(first(body.ir), Scratch(1))))?;
        let mut inner = Pipeline::on("builtin.module");
        inner.add(&MARK_EACH_BODY);
        inner.add(&MARK_EACH_BODY);
        pass.run_pipeline(&inner)?;
        assert_eq!(scratch(pass.ir), [1, 1]);
        Err(pass.op.error(pass.ir, "ends here"))
    });
    let error = PassManager::new(pipeline_of([Pass::new(&MARK_EACH_BODY), outer])).run(&mut module).unwrap_err();
    assert_eq!(error.message(), "'builtin.module' op ends here");
    assert_eq!(scratch(module.ir()), []);
    assert_eq!(module.ir().map_ops_with(|_, _, unique: &Unique| unique.0), [2, 2]);
}

#[test]
fn a_nested_pass_reads_and_sets_the_components_of_its_op() {
    let mut module = parse("module {}\nmodule {}");
    let ir = module.body_mut();
    for (op, number) in Vec::from_iter(ir.walk().zip(1..)) {
        ir.set_component(op, Cloned(op, number));
    }
    let exchange = Pass::from_fn("exchange", |pass| {
        let cloned = pass.ir.remove_component::<Cloned<Op>>(pass.op).unwrap();
        pass.ir.set_component(pass.op, Unique(10 * cloned.1));
        Ok(())
    });
    let mut pipeline = pipeline_of([]);
    pipeline.nest(pipeline_of([exchange]));
    PassManager::new(pipeline).run(&mut module).unwrap();
    assert_eq!(numbers::<Op>(module.body()), []);
    assert_eq!(module.ir().map_ops_with(|_, _, unique: &Unique| unique.0), [10, 20]);
}

#[test]
fn a_query_gives_source_order_on_any_number_of_threads() {
    let text: String =
        (0..400).map(|number| format!("module @m{number} {{ module @a {{}} module @b {{}} }}\n")).collect();
    let mut module = parse(&text);
    // The order of the rows now differs from that of the text.
    let ir = module.body_mut();
    let op = first(ir);
    ir.move_op(op, Position::End(ir.entry().unwrap()));
    let mut expected = Vec::new();
    module.ir().walk_nested(&mut |ir, op| expected.push(ir.address(op)));
    assert_eq!(expected.len(), 1201);
    for (address, number) in expected.iter().zip(0..).step_by(7) {
        let (ir, op) = address.get_mut(module.ir_mut()).unwrap();
        ir.set_component(op, Unique(number));
    }
    for threads in [1, 4] {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            assert_eq!(module.ir().map_ops(|ir, op: ModuleOp| ir.address(*op)), expected);
            assert_eq!(
                module.ir().map_ops_with(|_, _, unique: &Unique| unique.0),
                Vec::from_iter((0..1201).step_by(7))
            );
        });
    }
}
