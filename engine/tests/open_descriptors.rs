//! What can be added to descriptors from outside, and descriptors that are made at run time.

use tessir_engine::builtin::{self, UnrealizedConversionCastOp};
use tessir_engine::constraint::ANY;
use tessir_engine::rewrite::Greedy;
use tessir_engine::text::TokenKind;
use tessir_engine::*;

static TEMPLATES: DialectDef = DialectDef::new("templates");

ops! { TEMPLATES = "templates";
    /// Takes as many operands as its data says.
    "counted" CountedOp(values: [ANY]), verify = verify_count;
}

fn verify_count(op: Op, ir: &Scope<'_>) -> Result {
    let wanted = *op.def(ir).data::<usize>().expect("a copy has its count");
    if op.operands(ir).len() == wanted { Ok(()) } else { Err(op.error(ir, format_args!("needs {wanted} operands"))) }
}

/// Takes one parameter, which must be the keyword that its data says.
static TAGGED: TypeDef = TypeDef::new(
    &TEMPLATES,
    "templates.tagged",
    |p| {
        let def = p.type_def().expect("a type is being read");
        p.expect(TokenKind::Less)?;
        p.expect_keyword(def.data::<String>().expect("a copy has its tag"))?;
        p.expect(TokenKind::Greater)?;
        Ok(Type::dialect(p, def, &[]))
    },
    |p, ty| p.str(&format!("<{}>", ty.def(p.cx()).data::<String>().expect("a copy has its tag"))),
);

fn made_dialect() -> Registry {
    let dialect = DialectDef::at_run_time("made");
    let ops =
        [("made.none", 0usize), ("made.pair", 2)].map(|(name, count)| CountedOp::DEF.at_run_time(dialect, name, count));
    let types =
        [("made.a", "red"), ("made.b", "blue")].map(|(name, tag)| TAGGED.at_run_time(dialect, name, tag.to_owned()));
    let definitions = Extension::new("made-definitions").needs(&[dialect]).run(move |changes| {
        changes.add_ops(&ops).add_type(types[0]).add_type(types[1]);
        Ok(())
    });
    Registry::new().add_dialect(dialect).add_extension(definitions).clone()
}

#[test]
fn a_dialect_made_at_run_time_reads_verifies_and_prints() {
    let cx = Context::new(&made_dialect());
    let text = |types: &str, op: &str| format!("%a, %b = unrealized_conversion_cast to {types}\n{op}");
    let good = "!made.a<red>, !made.b<blue>";
    let pair = format!(r#""made.pair"(%a, %b) : ({good}) -> ()"#);
    let printed = Module::parse(&cx, text(good, &pair)).unwrap().to_string();
    assert!(printed.contains(&format!(r#""made.pair"(%0#0, %0#1) : ({good})"#)), "{printed}");

    let error = Module::parse(&cx, text(good, &pair.replace("pair", "none"))).err().unwrap();
    assert_eq!(error.message(), "'made.none' op needs 0 operands");
    let error = Module::parse(&cx, text("!made.a<blue>, i32", "")).err().unwrap();
    assert!(error.message().contains("red"), "{error}");
}

#[test]
fn equal_definitions_give_one_descriptor() {
    let dialect = DialectDef::at_run_time("again");
    assert_eq!(dialect, DialectDef::at_run_time("again"));
    let make = |count: usize| CountedOp::DEF.at_run_time(dialect, "again.op", count);
    assert_eq!(make(1), make(1));
    assert_ne!(make(1), make(2));
    assert_eq!((make(2).data::<usize>(), make(2).data::<String>()), (Some(&2), None));
}

#[test]
fn a_builtin_type_gets_an_interface() {
    struct Rank(fn(&Context, Type) -> usize);
    interface!(Rank);

    let ranks = Extension::new("ranks").needs(&[&builtin::DIALECT]).run(|changes| {
        let shaped = [&builtin::types::TENSOR, &builtin::types::MEMREF];
        changes.attach_all(shaped, Rank(|cx, ty| ty.shape(cx).map_or(0, <[i64]>::len)));
        Ok(())
    });
    let cx = Context::new(&ranks.into());
    let module = Module::new(&cx);
    let rank = |ty: Type| ty.interface::<Rank>(module.ir()).map(|rank| rank.0(&cx, ty));
    assert_eq!(rank(Type::tensor(&cx, &[2, 3], Type::F32)), Some(2));
    assert_eq!(rank(Type::vector(&cx, &[2], Type::F32)), None);
    let error = Module::parse(&cx, "%0 = unrealized_conversion_cast to !builtin.tensor").err().unwrap();
    assert!(error.message().contains("without `!builtin.`"), "{error}");
}

/// An extension whose pattern `name` appends its name to the attribute `x.log` of each cast, once.
fn logging(id: &str, name: &'static str) -> Extension {
    Extension::new(id).needs(&[&builtin::DIALECT]).run(move |changes| {
        changes.attach_pattern(UnrealizedConversionCastOp::DEF, name, move |op, b| {
            let log = op.attr(b, "x.log").and_then(|log| log.as_string(b)).map(|log| log.text(b).into_owned());
            let log = Some(log.unwrap_or_default()).filter(|log| !log.contains(name))?;
            let longer = Attr::string(b, format!("{log}{name};"));
            b.set_attr(op, "x.log", Some(longer));
            Some(())
        });
        Ok(())
    })
}

#[test]
fn attached_patterns_run_in_the_order_of_their_names_and_can_be_filtered() {
    let canonicalized = |driver: Greedy<'_>| {
        let cx = Context::new(&logging("first", "zulu").into());
        cx.append(&logging("second", "alfa").into()).unwrap();
        cx.allow_unregistered_dialects(true);
        let text = r#"%0 = unrealized_conversion_cast to i32  "x.use"(%0) : (i32) -> ()"#;
        let mut module = Module::parse(&cx, text).unwrap();
        driver.run(&cx, module.body_mut());
        assert!(
            cx.explain().to_string().contains("attaches the pattern zulu to op builtin.unrealized_conversion_cast")
        );
        module.to_string()
    };
    assert!(canonicalized(Greedy::canonicalizer()).contains(r#""alfa;zulu;""#));
    let mut filtered = Greedy::canonicalizer();
    filtered.pattern_filter = Some(&|_, name| name != "alfa");
    assert!(canonicalized(filtered).contains(r#""zulu;""#));
}

#[test]
fn two_patterns_of_one_op_need_two_names() {
    let cx = Context::new(&logging("second", "same").into());
    assert_eq!(
        cx.append(&logging("first", "same").into()).unwrap_err().to_string(),
        "the extensions `first` and `second` both define the pattern `same` of the op \
         `builtin.unrealized_conversion_cast`; leave one of them out"
    );
}
