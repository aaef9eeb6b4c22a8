//! The store: use lists and order survive random edits, and bad handles are caught.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tessir::arena::{Event, Observer, OpState};
use tessir::dialects::func::FuncOp;
use tessir::*;
use tessir_tests::follower::Follower;
use tessir_tests::store::{assert_consistent, blocks, values};

static DIALECT: DialectDef = DialectDef::new("test").ops(&[&[&ANY]]);
static ANY: OpDef = OpDef::new(&DIALECT, "test.any");

fn context() -> Context {
    let cx = Context::new(all_dialects().add_dialect(&DIALECT));
    cx.allow_unregistered_dialects(true);
    cx
}

fn add(ir: &mut Body, position: Position, operands: &[Value], results: usize, regions: usize) -> Op {
    let op = ir.create(
        &OpState::new(&ANY).operands(operands).results(&vec![Type::I32; results]).regions(regions),
        Location::UNKNOWN,
    );
    ir.move_op(op, position);
    for region in op.regions(ir).collect::<Vec<_>>() {
        ir.append_block(region, &[Type::I32]);
    }
    op
}

fn edit(ir: &mut Body, [kind, a, b, c]: [usize; 4], erased: &mut Vec<Op>) {
    let (ops, blocks, values): (Vec<Op>, _, _) = (ir.walk().collect(), blocks(ir), values(ir));
    let op = ops[a % ops.len()];
    let block = blocks[b % blocks.len()];
    let value = |pick: usize| values[pick % values.len()];
    let position = if c % 3 == 0 { Position::End(block) } else { Position::Before(ops[b % ops.len()]) };
    let is_outside = position.block(ir).parent(ir).is_none_or(|parent| !op.contains(ir, parent));
    match kind % 14 {
        0..=2 => _ = add(ir, position, &[value(a), value(c), value(a)][..b % 4], c % 3, usize::from(a % 5 == 0)),
        3 => ir.replace_uses(value(a), value(b)),
        4 => ir.set_operands(op, &[value(b), value(c)][..c % 3]),
        5 if is_outside => ir.move_op(op, position),
        6 if op.walk(ir).count() < 8 => _ = ir.clone_op(op, position, &mut Mapping::default()),
        7 if a % 4 == 0 => _ = ir.split_block(position),
        8 | 9 if op != ops[0] && !op.contains(ir, ops[0]) => {
            let inner: Vec<Value> = values
                .iter()
                .copied()
                .filter(|value| {
                    value
                        .defining_op(ir)
                        .or_else(|| value.parent_block(ir)?.parent(ir))
                        .is_some_and(|owner| op.contains(ir, owner))
                })
                .collect();
            for dying in inner {
                ir.replace_uses(dying, values[0]);
            }
            erased.extend(op.walk(ir));
            ir.erase(op);
        }
        10 => ir.set_type(value(a), [Type::I32, Type::I64][b % 2]),
        11 => ir.set_attr(op, "mark", (b % 2 == 0).then_some(Attr::UNIT)),
        12 if op != ops[0] && op.regions(ir).len() == 0 => {
            let new = add(ir, Position::Before(op), &[], op.results(ir).len(), 0);
            ir.replace_op_with(op, new);
            erased.push(op);
        }
        13 => _ = ir.add_arg(block, Type::I32, Location::UNKNOWN),
        _ => {}
    }
}

proptest! {
    #![proptest_config(Config { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None,
        ..Config::default() })]

    #[test]
    fn use_lists_survive_random_edits(edits in proptest::collection::vec(any::<[u16; 4]>(), 200)) {
        let mut module = Module::new(&context());
        let ir = module.body_mut();
        let entry = ir.entry().unwrap();
        ir.add_arg(entry, Type::I32, Location::UNKNOWN);
        add(ir, Position::End(entry), &[], 1, 0);
        let mut erased = Vec::new();
        for numbers in edits {
            edit(ir, numbers.map(usize::from), &mut erased);
            assert_consistent(ir);
        }
        prop_assert!(erased.iter().all(|op| !op.is_live(ir)));
    }

    #[test]
    fn a_follower_keeps_up_with_random_edits(edits in proptest::collection::vec(any::<[u16; 4]>(), 200)) {
        let mut module = Module::new(&context());
        let ir = module.body_mut();
        let entry = ir.entry().unwrap();
        ir.add_arg(entry, Type::I32, Location::UNKNOWN);
        add(ir, Position::End(entry), &[], 1, 0);
        let mut follower = Follower::new(ir);
        let patient = Observer::new();
        ir.observe(&patient);
        let mut heard = Vec::new();
        for numbers in edits {
            edit(module.body_mut(), numbers.map(usize::from), &mut Vec::new());
            heard.extend(follower.check(module.ir_mut()));
        }
        prop_assert_eq!(module.body_mut().take_events(&patient), heard);
    }

    #[test]
    fn dominance_is_what_removing_a_block_shows(edges in proptest::collection::vec(proptest::collection::vec(1usize..9,
        0..3), 9)) {
        let mut module = Module::new(&context());
        let ir = module.body_mut();
        let region = ir.roots().next().unwrap();
        let blocks: Vec<Block> = ir.entry().into_iter().chain((1..9).map(|_| ir.append_block(region, &[]))).collect();
        for (&block, targets) in blocks.iter().zip(&edges) {
            let branch = add(ir, Position::End(block), &[], 0, 0);
            ir.set_successors(branch, &targets.iter().map(|&target| blocks[target]).collect::<Vec<_>>());
        }
        let dominance = Dominance::new(ir);
        for removed in 0..9 {
            let mut reached = [false; 9];
            let mut pending = vec![0];
            while let Some(block) = pending.pop() {
                if block != removed && !std::mem::replace(&mut reached[block], true) {
                    pending.extend(&edges[block]);
                }
            }
            for later in 0..9 {
                prop_assert_eq!(dominance.block_dominates(blocks[removed], blocks[later]), !reached[later]);
            }
        }
    }
}

#[test]
fn a_reused_row_does_not_revive_old_handles() {
    let mut module = Module::new(&context());
    let ir = module.body_mut();
    let end = Position::End(ir.entry().unwrap());
    let mut old = Vec::new();
    for _ in 0..200 {
        let op = add(ir, end, &[], 1, 0);
        assert!(old.iter().all(|&(op, value): &(Op, Value)| !op.is_live(ir) && !value.is_live(ir)));
        old.push((op, op.result_at(ir, 0)));
        ir.erase(op);
    }
}

fn two_functions() -> (Module, FuncOp, FuncOp) {
    let text = "func.func @f(%x: i32) -> i32 { %0 = arith.addi %x, %x : i32 return %0 : i32 }
                func.func @g(%x: i32) -> i32 { return %x : i32 }";
    let module = Module::parse(&context(), text).unwrap();
    let functions: Vec<FuncOp> = module.body().walk().filter_map(|op| op.cast(module.body())).collect();
    (module, functions[0], functions[1])
}

#[test]
#[should_panic(expected = "this op was erased, or belongs to another body")]
fn a_handle_from_another_body_is_caught() {
    let (module, f, g) = two_functions();
    f.body(module.body()).walk().next().unwrap().def(g.body(module.body()));
}

#[test]
#[should_panic(expected = "'arith.addi' was erased while its result is still used")]
fn erasing_a_used_op_is_caught() {
    let (mut module, f, _) = two_functions();
    let body = f.body_mut(module.body_mut());
    let add = body.walk().next().unwrap();
    body.erase(add);
}

#[test]
fn handles_follow_a_body_that_moves() {
    let (mut module, f, g) = two_functions();
    let add = f.body(module.body()).walk().next().unwrap();
    module.body_mut().swap_bodies(*f, *g);
    assert_eq!(add.name(g.body(module.body())), "arith.addi");
    module.verify().unwrap();
}

#[test]
fn an_observer_hears_all_that_the_drivers_do() {
    let text = "func.func @f(%x: i32, %c: i1) -> i32 {
        %zero = arith.constant 0 : i32
        %0 = arith.addi %x, %zero : i32
        %1 = scf.if %c -> i32 { %2 = arith.muli %0, %0 : i32 scf.yield %2 : i32 } else { scf.yield %0 : i32 }
        return %1 : i32 }";
    let mut module = Module::parse(&Context::new(&full_registry()), text).unwrap();
    let function = module.body().walk().next().unwrap();
    let mut follower = Follower::new(function.body_mut(module.body_mut()));
    let optimise = Pipeline::parse("builtin.module(func.func(canonicalize,cse))", passes::PASSES).unwrap();
    for pipeline in [optimise, passes::to_llvm::full_pipeline()] {
        PassManager::new(pipeline).run(&mut module).unwrap();
        assert!(follower.check(module.ir_mut()).iter().any(|event| matches!(event, Event::Erased(_))));
    }
}

#[test]
fn a_move_between_bodies_returns_its_mapping() {
    let (mut source, f, _) = two_functions();
    let mut target = Module::new(source.ir());
    let mut mapping = Mapping::default();
    let end = Position::End(target.body().entry().unwrap());
    target.body_mut().move_from(source.body_mut(), &[*f], end, &mut mapping);
    assert!(!f.is_live(source.body()));
    assert!(mapping.op(*f).unwrap().symbol_name(target.body()).unwrap().is(target.ir(), "f"));
    assert!(target.to_string().contains("arith.addi") && !source.to_string().contains("arith.addi"));
    target.verify().unwrap();
}

#[test]
fn a_clone_of_a_module_is_its_own() {
    let (module, f, _) = two_functions();
    let copy = module.clone();
    assert_eq!(copy.to_string(), module.to_string());
    assert!(!f.is_live(copy.body()));
}

#[test]
fn order_survives_many_insertions_in_one_place() {
    let mut module = Module::new(&context());
    let ir = module.body_mut();
    let block = ir.entry().unwrap();
    let ends = [(); 2].map(|()| add(ir, Position::End(block), &[], 0, 0));
    for step in 0..9000 {
        let position = [Position::start(ir, block), Position::after(ir, ends[0]), Position::Before(ends[1])][step % 3];
        let op = add(ir, position, &[], 0, 0);
        assert!(op.is_before(ir, op.next(ir).unwrap()) && op.prev(ir).is_none_or(|prev| prev.is_before(ir, op)));
    }
    assert_consistent(ir);
}
