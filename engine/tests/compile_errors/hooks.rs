use tessir_engine::*;

static DIALECT: DialectDef = DialectDef::new("toy").ops(&[OPS]);

ops! { DIALECT = "toy";
    "a" AOp(input: Type::I32) -> (result: Type::I32),
        fold = returns_a_value; //~ make this function return `Option<Folded>`
    "b" BOp(input: Type::I32) -> (result: Type::I32),
        fold = takes_a_builder; //~ write it as `fn(op, &mut Folder<'_>) -> Option<Folded>`
    "c" COp(input: Type::I32) -> (result: Type::I32),
        fold = takes_another_op; //~ make this function's first parameter `COp` or `Op`
    "d" DOp,
        verify = returns_a_bool; //~ expected `Result<(), Diagnostic>`, found `bool`
    "e" EOp,
        canonicalize = [returns_nothing]; //~ expected `Option<()>`, found `()`
}

fn returns_a_value(op: AOp, f: &mut Folder<'_>) -> Option<Value> {
    Some(op.input(f))
}

fn takes_a_builder(op: BOp, b: &mut Builder<'_>) -> Option<Folded> {
    Some(op.input(b).into())
}

fn takes_another_op(op: AOp, f: &mut Folder<'_>) -> Option<Folded> {
    Some(op.input(f).into())
}

fn returns_a_bool(_: DOp, _: &Scope<'_>) -> bool {
    true
}

fn returns_nothing(_: EOp, _: &mut Builder<'_>) {}
