//! Addresses and observers hold while bodies are made, moved, swapped, erased and lent to workers.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tessir_engine::arena::{Address, AddressError, Event, Fragment, Observer};
use tessir_engine::builtin::ModuleOp;
use tessir_engine::*;

fn add_module(b: &mut Builder<'_>, name: &str) -> Op {
    let op = *ModuleOp::build(b);
    let name = Attr::string(b, name);
    b.set_attr(op, "sym_name", Some(name));
    let region = op.region(b, 0);
    op.body_mut(b).append_block(region, &[]);
    op
}

fn name(ir: &Body, op: Op) -> String {
    op.symbol_name(ir).unwrap().text(ir).to_string()
}

fn end(ir: &Body) -> Position {
    Position::End(ir.entry().unwrap())
}

fn run_nested(module: &mut Module, pass: Pass) {
    let mut pipeline = Pipeline::on("builtin.module");
    let mut nested = Pipeline::on("builtin.module");
    nested.add(pass);
    pipeline.nest(nested);
    PassManager::new(pipeline).run(module).unwrap();
}

/// The address of each op under the top one, by its name, as a walk finds them.
fn survey(module: &Module) -> Vec<(String, Address)> {
    let mut found = Vec::new();
    module.body().walk_nested(&mut |ir, op| found.push((name(ir, op), ir.address(op))));
    found
}

/// Two modules, and the address that each op had when it was last heard of.
struct Forest {
    modules: [Module; 2],
    observer: Observer,
    known: HashMap<String, Address>,
}

impl Forest {
    fn edit(&mut self, name: &str, [kind, side, place, other]: [usize; 4]) {
        let [module, second] = self.modules.get_disjoint_mut([side % 2, 1 - side % 2]).unwrap();
        let cx = module.ir().context().clone();
        let ops = survey(module);
        let ir = match ops.get(place % (ops.len() + 1)) {
            Some((_, address)) => address.get_mut(module.ir_mut()).map(|(ir, op)| op.body_mut(ir)).unwrap(),
            None => module.body_mut(),
        };
        let children: Vec<Op> = ir.walk().collect();
        let position = end(ir);
        match (kind % 8, &children[..]) {
            (0, [first, .., last]) => ir.swap_bodies(*first, *last),
            (1, [first, ..]) if other % 2 == 0 => ir.erase(*first),
            (2, [first, ..]) => {
                let target = second.body_mut();
                target.move_from(ir, &[*first], end(target), &mut Mapping::default());
            }
            (3, _) => run_nested(module, Pass::from_fn("look", look_up_all)),
            (4, _) => {
                let mut fragment = Fragment::new(&cx);
                let op = add_module(&mut fragment.builder(Location::UNKNOWN), name);
                let op = fragment.insert(ir, position, &[]).op(op).unwrap();
                self.known.insert(name.into(), ir.address(op));
            }
            _ => {
                let op = add_module(&mut Builder::new(&cx, ir, position, Location::UNKNOWN), name);
                self.known.insert(name.into(), ir.address(op));
            }
        }
    }

    fn follow_transfers(&mut self) {
        for (body, events) in self.modules.iter_mut().flat_map(|own| own.ir_mut().take_nested_events(&self.observer)) {
            for event in events {
                let Event::Transferred(old, new) = event else { continue };
                let known = self.known.values_mut().find(|known| known.body() == body && known.handle() == old);
                *known.unwrap() = new;
            }
        }
    }

    fn check(&self) {
        let surveys = self.modules.each_ref().map(|module| HashMap::from_iter(survey(module)));
        for (name, &address) in &self.known {
            let is_alive = surveys.iter().any(|survey| survey.contains_key(name));
            for (module, survey) in self.modules.iter().zip(&surveys) {
                match address.get(module.ir()) {
                    Ok((ir, op)) => assert_eq!(survey.get(name), Some(&ir.address(op))),
                    Err(error) => {
                        assert!(!survey.contains_key(name), "@{name} is lost: {error}");
                        assert!(!is_alive || error == AddressError::Elsewhere);
                    }
                }
            }
            let is_erased = |module: &Module| address.get(module.ir()).err() == Some(AddressError::Erased);
            assert_eq!(self.modules.iter().any(is_erased), !is_alive);
        }
    }
}

/// Looks up each op from the stand-in that a nested pass gets.
fn look_up_all(pass: &mut PassContext<'_>) -> Result {
    for address in pass.ir.map_ops(|ir, op: ModuleOp| ir.address(*op)) {
        address.get_mut(pass.ir).map_err(|error| error.at(Location::UNKNOWN))?;
    }
    Ok(())
}

proptest! {
    #![proptest_config(Config { cases: 32, rng_seed: RngSeed::Fixed(1), failure_persistence: None,
        ..Config::default() })]

    #[test]
    fn an_address_leads_to_its_op_or_says_why_not(edits in proptest::collection::vec(any::<[u8; 4]>(), 60)) {
        let cx = Context::new(&Registry::new());
        let modules = [Module::new(&cx), Module::new(&cx)];
        let mut forest = Forest { modules, observer: Observer::new(), known: HashMap::default() };
        for module in &mut forest.modules {
            module.ir_mut().observe_nested(&forest.observer);
        }
        for (step, numbers) in edits.into_iter().enumerate() {
            forest.edit(&format!("m{step}"), numbers.map(usize::from));
            forest.follow_transfers();
            forest.check();
        }
    }
}

#[test]
fn a_body_that_a_worker_has_is_elsewhere_until_the_join() {
    let cx = Context::new(&Registry::new());
    let mut module = Module::parse(&cx, "module @a { module @x {} }\nmodule @b { module @y {} }").unwrap();
    let inner = survey(&module)[1].1;
    let look = Pass::from_fn("look", move |pass| {
        let scope = pass.scope();
        let parent = scope.ancestors(pass.op).next().unwrap();
        assert_eq!(inner.get(parent.ir).err(), Some(AddressError::Elsewhere));
        assert_eq!(inner.get(pass.ir).is_ok(), name(pass.ir, pass.op) == "a");
        Ok(())
    });
    run_nested(&mut module, look);
    let (ir, op) = inner.get(module.ir()).unwrap();
    assert_eq!(name(ir, op), "x");
    assert_eq!(module.body().op_around(inner.body()), Ok(module.body().walk().next()));
    assert_eq!(inner.get(module.clone().ir()).err(), Some(AddressError::Elsewhere));
}

#[test]
fn a_replacement_names_its_heir_and_each_observer_hears_of_it() {
    let cx = Context::new(&Registry::new());
    cx.allow_unregistered_dialects(true);
    let text = r#"%0 = "x.old"() : () -> i32  %1 = "x.new"() : () -> i32  "x.use"(%0) : (i32) -> ()"#;
    let mut module = Module::parse(&cx, text).unwrap();
    let ir = module.body_mut();
    let [old, new, user] = Vec::from_iter(ir.walk())[..] else { panic!("there are three ops") };
    let [old_value, new_value] = [old, new].map(|op| op.result_at(ir, 0));
    let [outer, inner, dropped] = [(); 3].map(|()| Observer::new());
    for observer in [&outer, &dropped, &inner] {
        ir.observe(observer);
    }
    drop(dropped);
    ir.replace_op(old, &[new_value]);
    let expected = [
        Event::ValueReplaced { old: old_value, new: new_value },
        Event::Released(old_value),
        Event::Changed(user),
        Event::Replaced { old, new },
        Event::Erased(old),
    ];
    assert_eq!(ir.take_events(&inner), expected);
    ir.unobserve(&inner);
    ir.detach(user);
    assert_eq!(ir.take_events(&inner), []);
    assert_eq!(ir.take_events(&outer), [&expected[..], &[Event::Detached(user)]].concat());
}
