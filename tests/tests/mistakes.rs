//! The mistakes of a dialect's or a pass's author are reported.

use tessir::dialects::func;
use tessir::dialects::schema::param::{List, Text, U32};
use tessir::pass::Report;
use tessir::passes::transforms::{CANONICALIZE, SCCP};
use tessir::*;

static DIALECT: DialectDef = DialectDef::new("slip").ops(&[OPS]).attrs(RECORDS);

records! { DIALECT;
    /// A chip.
    Chip = "slip.chip" { name: Text, [cores]: U32 }.checked(check_chip);
    /// Some chips.
    Board = "slip.board" { chips: List<Chip> };
}

ops! { DIALECT = "slip";
    /// Folds to a constant, which the dialect cannot build.
    "seven" SevenOp -> (result: Type::I32) "attr-dict" : Pure, fold = fold_seven;
}

fn check_chip(cx: &Context, attr: Attr) -> Result<(), String> {
    if Chip::of(cx, attr).is_some_and(|chip| chip.cores(cx) == 13) { Err("13 is unlucky".into()) } else { Ok(()) }
}

fn fold_seven(_: SevenOp, f: &mut Folder<'_>) -> Option<Folded> {
    Some(Attr::int(f, Type::I32, 7).into())
}

const SEVEN: &str = "func.func @f() -> i32 {\n %0 = slip.seven\n return %0 : i32 }";

fn context() -> Context {
    Context::new(all_dialects().add_dialect(&DIALECT))
}

fn run(pass: impl Into<Pass>) -> Result<Report> {
    PassManager::new(Pipeline::new().add(pass).clone()).run(&mut Module::parse(&context(), SEVEN)?)
}

#[test]
fn a_reported_error_fails_the_pass() {
    static PER_BODY: PassDef = PassDef::per_body("complain", "", |pass| {
        pass.report(Diagnostic::error(Location::UNKNOWN, "first"));
        Ok(())
    });
    assert_eq!(run(&PER_BODY).unwrap_err().message(), "first");
    let whole = Pass::from_fn("complain", |pass| {
        pass.report(Diagnostic::error(Location::UNKNOWN, "first"));
        pass.report(Diagnostic::error(Location::UNKNOWN, "second"));
        Ok(())
    });
    let error = run(whole).unwrap_err();
    assert_eq!((error.message(), error.notes()[0].message()), ("first", "second"));
}

#[test]
fn a_constant_that_cannot_be_built_is_an_error() {
    for pass in [&CANONICALIZE, &SCCP] {
        let error = run(pass).unwrap_err();
        assert!(
            error.message().starts_with("'slip.seven' op folds to 7 : i32, but the dialect 'slip' cannot"),
            "{error}"
        );
    }
}

#[test]
fn an_op_that_is_left_over_fails_a_conversion() {
    let cx = context();
    let convert = |visit: fn(&mut Converter<'_>)| {
        let mut module = Module::parse(&cx, SEVEN).unwrap();
        let function = module.body().walk().find(|op| op.is::<func::FuncOp>(module.body())).unwrap();
        let types = |_: &Context, ty| Some(ty);
        let ir = function.body_mut(module.body_mut());
        let mut converter = Converter::new(&cx, ir, &types, |ir, op| op.is::<SevenOp>(ir)).unwrap();
        visit(&mut converter);
        converter.finish()
    };
    assert!(convert(|_| {}).unwrap_err().message().contains("'slip.seven' op is left over"));
    assert!(convert(|c| while c.next_op().is_some() {}).is_err());
    let keep = |c: &mut Converter<'_>| {
        let op = c.next_op().unwrap();
        c.keep(op);
    };
    assert_eq!(convert(keep), Ok(()));
    let replace = |c: &mut Converter<'_>| {
        let op = c.next_op().unwrap();
        let seven = dialects::arith::ConstantOp::int(c, Type::I32, 7);
        c.replace(op, &[seven]);
    };
    assert_eq!(convert(replace), Ok(()));
}

#[test]
fn a_record_verifies_only_if_it_reads_back() {
    let cx = context();
    let name = Some(Attr::string(&cx, "a"));
    let number = |value| Some(Attr::int(&cx, Type::I64, value));
    let chip = |params: &[Option<Attr>]| Chip::new(&cx, params).attr();
    let board = |chips: &[Attr]| Board::new(&cx, &[Some(Attr::array(&cx, chips))]).attr();
    let verify = |attr| {
        let mut module = Module::new(&cx);
        let op = module.op();
        module.ir_mut().set_attr(op, "a.b", Some(attr));
        module.verify().map(|()| module.to_string())
    };
    let text = verify(board(&[chip(&[name]), chip(&[name, number(4)])])).unwrap();
    assert_eq!(Module::parse(&cx, &text).unwrap().to_string(), text);
    let typed = [None, Some(4)].map(|cores| Chip::build(&cx, Ident::new(&cx, "a"), cores));
    assert_eq!(verify(Board::build(&cx, &typed).attr()), Ok(text));
    let faults = [
        (chip(&[]), "needs the parameter `name`"),
        (chip(&[number(1)]), "parameter `name` cannot be `1 : i64`"),
        (chip(&[name, number(1 << 40)]), "parameter `cores` cannot be"),
        (chip(&[name, number(1), name]), "has 2 parameters, but is given 3"),
        (chip(&[name, number(13)]), "13 is unlucky"),
        (Attr::dialect(&cx, Chip::ATTR, &[]), "has 2 parameters, but is given 0"),
        (board(&[]), "parameter `chips` cannot be `[]`"),
        (board(&[Attr::UNIT]), "parameter `chips` cannot be"),
        (Attr::array(&cx, &[board(&[chip(&[])])]), "malformed `#slip.chip`"),
    ];
    for (attr, expected) in faults {
        let error = verify(attr).unwrap_err();
        assert!(error.message().contains(expected), "{error}");
    }
}
