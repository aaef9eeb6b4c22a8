//! What the engine remembers of text and of verdicts changes no result.

use std::path::Path;

use tessir::dialects::func;
use tessir::interned::AttrKind;
use tessir::text::PrintOptions;
use tessir::text::ops::{OpParser, ParsedOp, Printer};
use tessir::{constraint::*, *};
use tessir_tests::generate::{self, Size};
use tessir_tests::{compare, file_test};

static DIALECT: DialectDef = DialectDef::new("nosy").ops(&[OPS]).attrs(&[&HERE]);

/// `#nosy.here` is read as its own location.
static HERE: AttrDef =
    AttrDef::new(&DIALECT, "nosy.here", |p| Ok(Attr::new(p, AttrKind::Location(p.location()))), |_, _| {});

ops! { DIALECT = "nosy";
    /// Keeps the name of its operand, and prints the name of the op that defines that.
    "use" UseOp(input: Type::I32) {label: Ident}, parse = parse_use, print = print_use;
    /// Holds any attribute.
    "hold" HoldOp {held: Attr} "$held attr-dict";
    /// Needs an op around it with the attribute `a.host`.
    "guest" GuestOp "attr-dict", verify = verify_guest;
    /// Needs the function after it to be one op.
    "before" BeforeOp(unused: [ANY]) "attr-dict ($unused^ `:` type($unused))?", verify = verify_before;
}

fn parse_use(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let operand = p.operand()?;
    op.set(UseOp::LABEL, Ident::new(p, p.operand_name(operand).0).into());
    p.add_operands(op, &[operand], Type::I32)
}

fn print_use(op: UseOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    p.char(b' ');
    p.value(op.input(ir));
    p.str(" // ");
    p.str(&op.input(ir).defining_op(ir).map_or("argument".into(), |source| source.name(ir)));
}

fn verify_guest(op: GuestOp, ir: &Scope<'_>) -> Result {
    let has_host = ir.ancestors(*op).any(|outer| outer.op.attr(outer.ir, "a.host").is_some());
    if has_host { Ok(()) } else { Err(op.error(ir, "has no host")) }
}

fn verify_before(op: BeforeOp, ir: &Scope<'_>) -> Result {
    let is_short = op.next(ir).is_some_and(|next| next.body(ir).walk().count() == 1);
    if is_short { Ok(()) } else { Err(op.error(ir, "stands before a long function")) }
}

fn context(uses_caches: bool) -> Context {
    let cx = Context::new(all_dialects().append(&all_extensions()).add_dialect(&DIALECT));
    cx.allow_unregistered_dialects(true);
    if !uses_caches {
        cx.disable_caches();
    }
    cx
}

/// Both forms of `source` before and after some passes, up to the first error.
fn transcript(source: &[u8], uses_caches: bool) -> String {
    let cx = context(uses_caches);
    let mut text = Vec::new();
    let mut work = || -> Result {
        let mut module = Module::parse(&cx, source)?;
        for passes in ["builtin.module()", "builtin.module(inline,canonicalize,cse)"] {
            PassManager::new(Pipeline::parse(passes, passes::PASSES).unwrap()).run(&mut module)?;
            for generic in [false, true] {
                let mut options = PrintOptions::default();
                options.generic = generic;
                options.debug_info = true;
                module.write(&options, &mut text).unwrap();
            }
        }
        Ok(())
    };
    let error = work().err().map(|error| render(&cx, &error).to_string());
    String::from_utf8_lossy(&text).into_owned() + &error.unwrap_or_default()
}

#[test]
fn test_files_and_programs_come_out_the_same_without_caches() {
    let mut sources = Vec::new();
    for file in file_test::find(&Path::new(env!("CARGO_MANIFEST_DIR")).join("files")).unwrap() {
        let text = String::from_utf8_lossy(&std::fs::read(&file).unwrap()).into_owned();
        sources.extend(text.split("// -----").map(|part| (file.display().to_string(), part.to_owned())));
    }
    let size = Size { functions: 12, statements: 40 };
    sources.extend((0..3).map(|seed| (format!("seed {seed}"), generate::program(seed, size))));
    assert!(sources.len() > 100);
    for (name, source) in sources {
        compare(&name, &transcript(source.as_bytes(), false), &transcript(source.as_bytes(), true)).unwrap();
    }
}

#[test]
fn hand_written_syntax_sees_each_op() {
    let source = b"func.func @f(%a: i32) {
      %b = arith.addi %a, %a : i32
      %c = arith.muli %a, %a : i32
      nosy.use %a
      nosy.use %b
      nosy.use %c
      nosy.use %a
      nosy.hold #nosy.here
      nosy.hold #nosy.here
      nosy.hold #nosy.here
      // The last bytes of a file are never looked up.
      return
    }";
    let text = transcript(source, true);
    for expected in [r#"label = "%b""#, r#"label = "%c""#, "// arith.muli", "// argument", ":9:7)", ":10:7)"] {
        assert!(text.contains(expected), "{expected} in {text}");
    }
    assert_eq!(text, transcript(source, false));
}

#[test]
fn a_printer_sees_the_source_of_each_operand() {
    let source = r#"func.func @f(%a: i32) {
      %b = arith.addi %a, %a : i32
      "nosy.use"(%a) <{label = ""}> : (i32) -> ()
      "nosy.use"(%b) <{label = ""}> : (i32) -> ()
      return
    }"#;
    let text = Module::parse(&context(true), source).unwrap().to_string();
    assert!(text.contains("%arg0 // argument") && text.contains("%0 // arith.addi"), "{text}");
}

/// The error of `pass` on `source`, which must not depend on caches or on verifying a second time.
fn failure(source: &str, pass: Pass) -> String {
    let [cached, uncached] = [true, false].map(|uses_caches| {
        let mut module = Module::parse(&context(uses_caches), source).unwrap();
        let error = PassManager::new(Pipeline::new().add(pass.clone()).clone()).run(&mut module).unwrap_err();
        assert_eq!(module.verify().unwrap_err().message(), error.message());
        error.message().to_owned()
    });
    assert_eq!(cached, uncached);
    cached
}

fn removal(name: &'static str) -> Pass {
    Pass::from_fn("remove", move |pass| {
        pass.ir.set_attr(pass.op, name, None);
        Ok(())
    })
}

#[test]
fn a_verdict_does_not_outlive_what_was_read_outside() {
    let launch = "module attributes {gpu.container_module} {
      gpu.module @kernels { gpu.func @k() kernel { gpu.return } }
      func.func @f(%n: index) {
        gpu.launch_func @kernels::@k blocks in (%n, %n, %n) threads in (%n, %n, %n)
        return
      }
    }";
    assert!(failure(launch, removal("gpu.container_module")).contains("gpu.container_module"));
    let guest = "module attributes {a.host} { module { module { func.func @f() { nosy.guest return } } } }";
    assert!(failure(guest, removal("a.host")).contains("has no host"));
}

#[test]
fn a_verdict_does_not_outlive_what_was_read_inside() {
    static ADD_ARGUMENT: PassDef = PassDef::per_body("add-argument", "", |pass| {
        if pass.owner().op.is::<func::FuncOp>(pass.owner().ir) {
            pass.ir.add_arg(pass.ir.entry().unwrap(), Type::I32, Location::UNKNOWN);
        }
        Ok(())
    });
    static LENGTHEN: PassDef = PassDef::per_body("lengthen", "", |pass| {
        if pass.owner().op.is::<func::FuncOp>(pass.owner().ir) {
            let start = Position::start(pass.ir, pass.ir.entry().unwrap());
            HoldOp::build(&mut Builder::new(pass.cx(), pass.ir, start, Location::UNKNOWN), Attr::UNIT);
        }
        Ok(())
    });
    let source = "module { module { nosy.before {}\n func.func @f() { return } } }";
    assert!(failure(source, (&ADD_ARGUMENT).into()).contains("'func.func' op"));
    assert!(failure(source, (&LENGTHEN).into()).contains("stands before a long function"));
}

#[test]
fn the_later_of_two_bodies_of_a_struct_is_refused_on_any_number_of_threads() {
    let function = |number: usize| {
        let field = if number == 0 { "i32" } else { "f32" };
        let ty = format!("!llvm.struct<\"s\", ({field})>");
        let padding = format!("// {}", "-".repeat(if number == 0 { 40_000 } else { 4_000 }));
        let body = format!("%0 = llvm.mlir.poison : {ty} %1 = llvm.extractvalue %0[0] : {ty} llvm.return %1 : {field}");
        format!("llvm.func @f{number}() -> {field} {{ {padding}\n{body} }}\n")
    };
    let source: String = (0..40).map(function).collect();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(8).build().unwrap();
    for _ in 0..20 {
        let cx = context(true);
        let error = pool.install(|| Module::parse(&cx, &source)).err().unwrap();
        assert!(error.message().contains("has other fields elsewhere"), "{error}");
        assert_eq!(error.location().first_file(&cx).unwrap().line, 4);
        // The failed file has left neither body in the context.
        Module::parse(&cx, r#"llvm.func @g(!llvm.struct<"s", (i8)>)"#).unwrap();
    }
}
