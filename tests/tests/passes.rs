//! The pass manager, and the registry as passes see it.

use std::sync::atomic::{AtomicUsize, Ordering};

use tessir::arena::OpState;
use tessir::dialects::{arith, func, scf, ub};
use tessir::pass::Report;
use tessir::*;

struct Label(&'static str);
interface!(Label);

fn functions(count: usize) -> String {
    (0..count).map(|index| format!("func.func @f{index}() {{ return }}\n")).collect()
}

fn on_functions(passes: impl IntoIterator<Item = Pass>) -> PassManager {
    let mut outer = Pipeline::on("builtin.module");
    let mut inner = Pipeline::on("func.func");
    for pass in passes {
        inner.add(pass);
    }
    outer.nest(inner);
    PassManager::new(outer)
}

fn number(pass: &PassContext<'_>) -> usize {
    pass.op.symbol_name(pass.ir).unwrap().text(pass.ir)[1..].parse().unwrap()
}

#[test]
fn a_thousand_functions_append_from_inside_their_pass_with_one_output() {
    static RUNS: AtomicUsize = AtomicUsize::new(0);
    const LABELS: [(&str, &OpDef); 3] =
        [("a", func::CallOp::DEF), ("b", func::ReturnOp::DEF), ("c", func::FuncOp::DEF)];
    let append = Pass::from_fn("append", |pass| {
        let (id, def) = LABELS[number(pass) % 3];
        let extension = Extension::new(id).needs(&[&func::DIALECT]).run(move |changes| {
            RUNS.fetch_add(1, Ordering::Relaxed);
            changes.attach(def, Label(id));
            Ok(())
        });
        pass.append(&extension.into())
    });
    let record = |name: &'static str| {
        Pass::from_fn("record", move |pass| {
            let seen: String = LABELS
                .iter()
                .filter_map(|label| pass.ir.view().interface::<Label>(label.1))
                .map(|label| label.0)
                .collect();
            let seen = Attr::string(pass.ir, seen);
            pass.ir.set_attr(pass.op, name, Some(seen));
            Ok(())
        })
    };
    let mut manager = on_functions([append, record("test.own")]);
    manager.pipeline.add(record("test.joined"));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(8).build().unwrap();
    let text = functions(1000);
    let run = || {
        let mut module = Module::parse(&Context::new(&all_dialects()), &text).unwrap();
        manager.run(&mut module).unwrap();
        module.to_string()
    };
    let first = pool.install(run);
    assert!(first.contains(r#"test.joined = "abc""#) && first.contains(r#"@f998() attributes {test.own = "c"}"#));
    (1..100).for_each(|_| assert!(pool.install(run) == first));
    assert_eq!(RUNS.load(Ordering::Relaxed), 3 * 100);
}

#[test]
fn reports_and_the_error_come_in_source_order() {
    let pass = Pass::from_fn("complain", |pass| {
        let number = number(pass);
        let location = pass.op.location(pass.ir);
        pass.report(Diagnostic::new(Severity::Remark, location, number.to_string()));
        if number % 100 == 37 { Err(Diagnostic::error(location, number.to_string())) } else { Ok(()) }
    });
    let mut module = Module::parse(&Context::new(&all_dialects()), functions(500)).unwrap();
    let mut report = Report::default();
    assert_eq!(on_functions([pass]).run_reporting(&mut module, &mut report).unwrap_err().message(), "37");
    assert!(report.diagnostics.iter().map(|remark| remark.message().parse::<usize>().unwrap()).eq(0..500));
}

#[test]
fn a_panic_names_the_pass_and_the_function() {
    let pass = Pass::from_fn("fragile", |pass| if number(pass) == 2 { panic!("oh no") } else { Ok(()) });
    let mut module = Module::parse(&Context::new(&all_dialects()), functions(4)).unwrap();
    let error = on_functions([pass]).run(&mut module).unwrap_err();
    assert!(error.message().starts_with("the pass 'fragile' panicked on 'func.func' @f2: oh no"), "{error}");
    assert_eq!(module.to_string().matches("return").count(), 4);
}

#[test]
fn a_changed_header_is_verified_against_its_callers() {
    let rename = Pass::from_fn("rename", |pass| {
        let name = Ident::new(pass.ir, format!("g{}", number(pass)));
        func::FuncOp::wrap(pass.op).set_sym_name(pass.ir, name);
        Ok(())
    });
    let text = "func.func @f0() { return } func.func @f1() { call @f0() : () -> () return }";
    let error =
        on_functions([rename]).run(&mut Module::parse(&Context::new(&all_dialects()), text).unwrap()).unwrap_err();
    assert!(error.message().contains("refers to @f0"), "{error}");
}

#[test]
fn a_worker_reads_the_headers_of_its_siblings() {
    let pass = Pass::from_fn("look", |pass| {
        let scope = pass.scope();
        let last = Attr::symbol(Ident::new(pass.ir, "f299"));
        let found = scope.lookup(pass.op, last).ok_or_else(|| pass.op.error(pass.ir, "finds no @f299"))?;
        assert!(found.op.is::<func::FuncOp>(found.ir));
        Ok(())
    });
    on_functions([pass]).run(&mut Module::parse(&Context::new(&all_dialects()), functions(300)).unwrap()).unwrap();
}

#[test]
fn dialects_load_when_parsed_declared_or_built() {
    static DECLARES: PassDef = PassDef::new("declares", "", |_| Ok(())).builds(&[&scf::DIALECT]);
    let cx = Context::new(Registry::new().add_dialect(&func::DIALECT).add_dialect(&ub::DIALECT));
    let mut module = Module::parse(&cx, functions(1)).unwrap();
    assert!(module.ir().view().has(&func::DIALECT) && !module.ir().view().has(&ub::DIALECT));

    let end = Position::End(module.body().entry().unwrap());
    let b = &mut Builder::new(&cx, module.body_mut(), end, Location::UNKNOWN);
    ub::PoisonOp::build(b, Type::I1);
    assert!(b.view().has(&ub::DIALECT));
    let error = b.try_build(&OpState::new(arith::ConstantOp::DEF)).unwrap_err();
    assert!(error.message().contains("add_dialect(&arith::DIALECT)"), "{error}");

    PassManager::new(Pipeline::new().add(&DECLARES).clone()).run(&mut module).unwrap();
    assert!(cx.explain().to_string().lines().any(|line| line.starts_with("dialect scf") && line.contains("declares")));
}

#[test]
fn the_bundles_stay_apart() {
    let extensions = all_extensions();
    let translations = llvm::all_translations();
    assert!(
        all_dialects().extensions().is_empty()
            && extensions.dialects().is_empty()
            && translations.dialects().is_empty()
    );
    let mut ids = dialects::llvm::TRANSLATION_IDS.to_vec();
    ids.sort_unstable();
    assert!(translations.extensions().iter().map(|extension| extension.id()).eq(ids.iter().copied()));
    assert!(ids.iter().all(|id| extensions.extension(id).is_err()));
    let targets = llvm::gpu_targets();
    assert!(targets.extensions().iter().map(|target| target.id()).eq(["nvvm-target", "rocdl-target"]));
    assert!(targets.extensions().iter().all(|own| extensions.extension(own.id()).is_err() && !ids.contains(&own.id())));
}

#[test]
fn pipelines_read_back_and_explain_their_faults() {
    let parse = |text: &str| {
        Pipeline::parse(text, passes::PASSES).map(|pipeline| pipeline.to_string()).map_err(|error| error.to_string())
    };
    let printed =
        parse("builtin.module( any(canonicalize{top-down=false}) , convert-to-llvm{filter-dialects={arith,cf}})")
            .unwrap();
    assert!(printed.contains("top-down=false") && printed.contains("filter-dialects={arith,cf}"));
    assert_eq!(parse(&printed).unwrap(), printed);
    for (text, expected) in [
        ("canonicalize", "`builtin.module(...)`"),
        ("builtin.module(canonicalise)", "did you mean 'canonicalize'?"),
        ("builtin.module(canonicalize{topdown})", "did you mean 'top-down'?"),
        ("builtin.module(canonicalize{top-down=maybe})", "must be true or false"),
        ("builtin.module(canonicalize", "a closing `)`"),
    ] {
        assert!(parse(text).unwrap_err().contains(expected), "{text}: {:?}", parse(text));
    }
}
