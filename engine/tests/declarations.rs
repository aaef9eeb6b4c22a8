//! Declared types, inferred results, built regions, and how IR and errors print themselves.

use tessir_engine::arena::{OpRef, TypeList};
use tessir_engine::constraint::ANY;
use tessir_engine::def::OpInputs;
use tessir_engine::text::parse_type;
use tessir_engine::*;

static DIALECT: DialectDef = DialectDef::new("my").ops(&[OPS]).types(TYPES);

types! { DIALECT = "my";
    /// Some numbers.
    "vec" VecType {len: i64, element: Type}, verify = verify_vec;
    /// A vector that may have a name, and then a size.
    "boxed" BoxedType {content: VecType, name?: Ident, size?: i32};
    /// It has no parameters.
    "token" TokenType, element_of = [MemRef];
    /// It may have none.
    "tag" TagType {name?: Ident};
}

ops! { DIALECT = "my";
    /// Any value.
    "some" SomeOp -> (result: ANY) "attr-dict `:` type($result)";
    /// A vector several times over.
    "repeat" RepeatOp(input: VecType::ANY) {times: i64 = 2} -> (result: VecType::ANY)
        "$input attr-dict `:` type($input)", infer = infer_repeat;
    /// Runs its region for each element.
    "each" EachOp(input: VecType::ANY) regions(step: OneBlock) "$input `:` type($input) $step attr-dict" : SingleBlock,
        arguments = element_argument, terminator = EndOp;
    /// Runs its region apart.
    "apart" ApartOp regions(work: OneBlock) "$work attr-dict" : Isolated + NoRegionArgs, terminator = EndOp;
    /// Ends a region.
    "end" EndOp(values: [ANY]) "attr-dict ($values^ `:` type($values))?" : Terminator;
}

fn verify_vec(ty: VecType, cx: &Context) -> Result<(), String> {
    if ty.len(cx) > 0 { Ok(()) } else { Err("its length must be positive".into()) }
}

fn infer_repeat(inputs: &OpInputs<'_>) -> Result<TypeList, String> {
    let input = VecType::of(inputs, inputs.operand(RepeatOp::INPUT)).ok_or("needs a vector")?;
    let len = input.len(inputs).checked_mul(inputs.prop::<i64>(RepeatOp::TIMES)?).ok_or("gives too long a vector")?;
    Ok(TypeList::from_slice(&[VecType::build(inputs, len, input.element(inputs)).ty()]))
}

fn element_argument(op: EachOp, ir: &Body, _: usize) -> TypeList {
    VecType::of(ir, op.input(ir).ty(ir)).iter().map(|vec| vec.element(ir)).collect()
}

fn context() -> Context {
    Context::new(Registry::new().add_dialect(&DIALECT))
}

fn built(cx: &Context, fill: impl FnOnce(&mut Builder<'_>)) -> Module {
    let mut module = Module::new(cx);
    let block = module.body().entry().unwrap();
    fill(&mut Builder::new(cx, module.body_mut(), Position::End(block), Location::UNKNOWN));
    module
}

fn some_vec(b: &mut Builder<'_>) -> Value {
    let ty = VecType::build(b, 4, Type::F32).ty();
    SomeOp::emit(b, ty)
}

const VEC: &str = "%v = my.some : !my.vec<4, f32>\n";

fn error_in(text: &str) -> String {
    format!("{:?}", Module::parse(&context(), format!("{VEC}{text}")).err().unwrap())
}

#[test]
fn a_declared_type_reads_what_it_prints() {
    let cx = context();
    let vec = VecType::build(&cx, 4, Type::F32);
    let name = Ident::new(&cx, "a");
    let token = TokenType::build(&cx).ty();
    let cases = [
        ("!my.vec<4, f32>", vec.ty()),
        ("!my.boxed<!my.vec<4, f32>>", BoxedType::build(&cx, vec, None, None).ty()),
        (r#"!my.boxed<!my.vec<4, f32>, "a", -1>"#, BoxedType::build(&cx, vec, Some(name), Some(-1)).ty()),
        ("memref<2x!my.token>", Type::memref(&cx, &[2], token, None, None)),
        ("!my.tag", TagType::build(&cx, None).ty()),
        (r#"!my.tag<"a">"#, TagType::build(&cx, Some(name)).ty()),
    ];
    for (text, ty) in cases {
        assert_eq!(parse_type(&cx, text), Ok(ty));
        assert_eq!(ty.display(&cx).to_string(), text);
    }
    let boxed = BoxedType::of(&cx, cases[2].1).unwrap();
    assert_eq!((boxed.content(&cx), boxed.name(&cx), boxed.size(&cx)), (vec, Some(name), Some(-1)));
    assert_eq!(VecType::of(&cx, token), None);
}

#[test]
fn the_text_of_a_malformed_type_is_refused_at_its_place() {
    let cases = [
        ("!my.vec<0, f32>", "1:8: error: this `!my.vec` is malformed: its length must be positive"),
        ("!my.vec<4>", "1:10: error: expected `,` and the parameter `element`"),
        ("!my.vec<true, f32>", "1:9: error: this `!my.vec` is malformed: its parameter `len` must be an i64"),
        ("!my.boxed<f32>", "1:11: error: this `!my.boxed` is malformed: its parameter `content` must be a `!my.vec`"),
        ("!my.vec<4, f32, 1>", "1:15: error: expected `>`"),
    ];
    for (text, expected) in cases {
        let error = format!("{:?}", parse_type(&context(), text).unwrap_err());
        assert!(error.starts_with(&format!("<string>:{expected}")), "{error}");
    }
}

#[test]
fn a_malformed_type_that_is_built_does_not_verify() {
    let cx = context();
    let vec = VecType::build(&cx, 4, Type::F32);
    let empty = VecType::build(&cx, 0, Type::F32);
    assert_eq!(empty.len(&cx), 0);
    let cases = [
        (empty.ty(), "`!my.vec`: its length must be positive"),
        (BoxedType::build(&cx, empty, None, None).ty(), "`!my.vec`: its length must be positive"),
        (BoxedType::build(&cx, vec, None, Some(1)).ty(), "`!my.boxed`: it needs the parameter `name`"),
        (Type::dialect(&cx, VecType::DEF, &[]), "it has 2 parameters, but is given 0"),
    ];
    for (ty, expected) in cases {
        let error = built(&cx, |b| _ = SomeOp::build(b, ty)).verify().unwrap_err();
        assert!(error.message().contains(expected), "{error}");
    }
}

#[test]
fn the_builder_and_the_parser_infer_results() {
    let cx = context();
    let mut module = built(&cx, |b| {
        let input = some_vec(b);
        assert_eq!(RepeatOp::emit(b, input).ty(b), VecType::build(b, 8, Type::F32).ty());
    });
    module.verify().unwrap();

    let line = "my.repeat %v {times = 3} : !my.vec<4, f32>\n";
    let module = Module::parse(&cx, format!("{VEC}{}", line.repeat(3))).unwrap();
    let types = module.body().map_ops(|ir, op: RepeatOp| op.result(ir).ty(ir));
    assert_eq!(types, [VecType::build(&cx, 12, Type::F32).ty(); 3]);
}

#[test]
fn results_that_do_not_follow_are_refused() {
    assert_eq!(
        error_in(r#""my.repeat"(%v) : (!my.vec<4, f32>) -> !my.vec<4, f32>"#),
        "<string>:2:1: error: 'my.repeat' op needs the result type '!my.vec<8, f32>', but has '!my.vec<4, f32>'"
    );
    assert!(error_in("%f = my.some : f32 my.repeat %f : f32").ends_with("'my.repeat' op needs a vector"));
    assert!(error_in("my.repeat %v {times = unit} : !my.vec<4, f32>").ends_with("the attribute 'times', an i64"));
    let inferred = RepeatOp::DEF.infer_results(&context(), &[], &[None]);
    assert_eq!(inferred, Some(Err("has no value for the operand 'input'".into())));
}

#[test]
fn a_built_region_has_its_arguments_and_one_terminator() {
    let mut module = built(&context(), |b| {
        ApartOp::build(b).build_work(b, |b, _| {
            let input = some_vec(b);
            EachOp::build(b, input).build_step(b, EndOp::build);
            let second = EachOp::build(b, input);
            b.position = b.open_region(*second, 0);
            SomeOp::build(b, Type::I1);
        });
    });
    module.verify().unwrap();
    let expected = "module {
  my.apart {
    %0 = my.some : !my.vec<4, f32>
    my.each %0 : !my.vec<4, f32> {
    ^bb0(%arg0: f32):
      my.end %arg0 : f32
    }
    my.each %0 : !my.vec<4, f32> {
    ^bb0(%arg0: f32):
      %1 = my.some : i1
    }
  }
}";
    assert_eq!(module.to_string().trim_end(), expected);
}

#[test]
fn a_region_with_other_arguments_is_refused() {
    let error = error_in("my.each %v : !my.vec<4, f32> { ^bb0(%x: i32): }");
    assert!(error.ends_with("'my.each' op needs its region 'step' to take (f32), but it takes (i32)"), "{error}");
}

#[test]
fn ops_values_and_blocks_display() {
    for uses_caches in [true, false] {
        let cx = context();
        if !uses_caches {
            cx.disable_caches();
        }
        let mut module = Module::parse(&cx, "my.apart { %x = my.some : i1 }").unwrap();
        let apart = module.body().walk().next().unwrap();
        assert_eq!(apart.display(module.body()).to_string(), "my.apart {\n  %0 = my.some : i1\n}");

        let ir = apart.body_mut(module.body_mut());
        let some = ir.walk().next().unwrap();
        assert_eq!(some.result_at(ir, 0).display(ir).to_string(), "%0 : i1");
        assert_eq!(ir.entry().unwrap().display(ir).to_string(), "^bb0:\n  %0 = my.some : i1\n  my.end");

        ir.morph(some, RepeatOp::DEF, &[]);
        assert_eq!(some.display(ir).to_string(), r#"%0 = "my.repeat"() <{times = 2 : i64}> : () -> i1"#);
        ir.erase(some);
        assert_eq!(some.display(ir).to_string(), "<<not in this body>>");
    }
}

#[test]
fn a_pass_displays_the_owner_of_its_body_and_its_error_has_places() {
    static COMPLAIN: PassDef = PassDef::per_body("complain", "", |pass| {
        let OpRef { ir, op } = pass.owner();
        let location = op.location(ir);
        Err(Diagnostic::error(location, op.display(ir).to_string()).with_note(location, "\x1b[0m"))
    });
    let mut module = Module::parse(&context(), "\n my.apart {}").unwrap();
    let error = PassManager::new(Pipeline::new().add(&COMPLAIN).clone()).run(&mut module).unwrap_err();
    let expected = "<string>:2:2: error: \"my.apart\"() : () -> ()\n<string>:2:2: note: \\u{1b}[0m";
    assert_eq!(format!("{error:?}"), expected);
    assert_eq!(format!("{:?}", Diagnostic::error(error.location(), "no")), "line 2, column 2: error: no");
}
