use super::{PrintOptions, TokenKind, check, check_errors, context, parse_attr, reprint};
use crate::{Attr, AttrDef, DialectDef, Type, TypeDef};

pub static TOY: DialectDef = DialectDef::new("toy").types(&[&UNIT, &NAMED]).attrs(&[&AXIS, &NODE, &BOXED]);
pub static PART: DialectDef = DialectDef::new("part").partial();

static UNIT: TypeDef = TypeDef::new(&TOY, "toy.unit", |p| Ok(Type::dialect(p, &UNIT, &[])), |_, _| {}).vector_element();

/// `!toy.named<"name" type>`, and `!toy.named<"name">` inside itself.
static NAMED: TypeDef = TypeDef::new(
    &TOY,
    "toy.named",
    |p| {
        p.expect(TokenKind::Less)?;
        let ty = Type::dialect(p.cx(), &NAMED, &[Some(p.string()?.into())]);
        if p.enter_cycle(ty) {
            let body = p.ty();
            p.leave_cycle();
            p.set_type_body(ty, body?.into()).then_some(()).ok_or_else(|| p.error("the name has another body"))?;
        }
        p.expect(TokenKind::Greater).map(|()| ty)
    },
    |p, ty| {
        p.char(b'<');
        p.attr(ty.params(p, &NAMED).unwrap()[0].unwrap());
        if p.enter_cycle(ty) {
            p.char(b' ');
            p.attr(ty.body(p).unwrap());
            p.leave_cycle();
        }
        p.char(b'>');
    },
);

/// `#toy<axis 1>`.
static AXIS: AttrDef = AttrDef::new(
    &TOY,
    "toy.axis",
    |p| p.attr_of_type(Type::I8).map(|axis| Attr::dialect(p, &AXIS, &[Some(axis)])),
    |p, attr| {
        p.char(b' ');
        p.attr_without_type(attr.params(p, &AXIS).unwrap()[0].unwrap());
    },
);

/// `#toy.node<attribute>`. A string gives its alias a name.
static NODE: AttrDef = AttrDef::new(
    &TOY,
    "toy.node",
    |p| {
        p.expect(TokenKind::Less)?;
        let held = p.attr()?;
        p.expect(TokenKind::Greater).map(|()| Attr::dialect(p, &NODE, &[Some(held)]))
    },
    |p, attr| {
        p.char(b'<');
        p.attr(attr.params(p, &NODE).unwrap()[0].unwrap());
        p.char(b'>');
    },
)
.alias(|cx, attr| Some(attr.params(cx, &NODE)?[0]?.as_string(cx).map_or("node".into(), |name| name.text(cx).into())));

/// `#toy.boxed<stripped node>`.
static BOXED: AttrDef = AttrDef::new(
    &TOY,
    "toy.boxed",
    |p| {
        p.expect(TokenKind::Less)?;
        let node = p.stripped_attr(&NODE)?;
        p.expect(TokenKind::Greater).map(|()| Attr::dialect(p, &BOXED, &[Some(node)]))
    },
    |p, attr| {
        p.char(b'<');
        p.stripped_attr(attr.params(p, &BOXED).unwrap()[0].unwrap());
        p.char(b'>');
    },
);

#[test]
fn both_spellings() {
    check(
        r#"
        !toy<unit> ==> !toy.unit
        vector<2x!toy.unit>
        #toy<axis 1>
        #toy<node<i32>> ==> #toy.node<i32>
        #toy.boxed<#toy.node<unit>> ==> #toy.boxed<<unit>>
        [!toy.named<"a" tuple<!toy.named<"a">>>, tuple<!toy.named<"a" tuple<!toy.named<"a">>>>]
        "#,
    );
}

#[test]
fn opaque_text_is_kept() {
    check(
        r#"
        !x<y<z>> ==> !x.y<z>
        #x.a-b ==> #x<a-b>
        #x. ==> #x<>
        #x<  a.b<c>d >
        #x.y<(a) -> {">"}> : i32
        [#part.other<1>, !part<a b>]
        memref<2x!x.y, #x.layout, #x.space>
        "#,
    );
}

#[test]
fn bad_dialect_text() {
    check_errors(
        r#"
        !toy.other ==> 1:1: the dialect `toy` has no type `toy.other`
        #toy<other 1> ==> has no attribute `toy.other`
        #builtin.x ==> the dialect `builtin` has no attribute
        #toy.node <1> ==> 1:10: expected `<` right after `toy.node`
        #toy<axis 1 2> ==> expected `>`, found `2`
        #toy.boxed<#toy<axis 1>> ==> expected a `#toy.node`, found `#toy<axis 1>`
        memref<2x!toy.unit> ==> a memref cannot have elements
        [!toy.named<"a" !toy.named<"a">>, !toy.named<"a">] ==> expected a type, found `>`
        #x.y<(>)> ==> 1:7: expected `)` to balance the brackets, found `>`
        #x.y<a ==> found the end of the input
        !a-b.c ==> not a valid name for a dialect
        "#,
    );
}

#[test]
fn unregistered_text_needs_the_flag() {
    let cx = context();
    cx.allow_unregistered_dialects(false);
    for text in ["!x.y", "#x<y>", "#part.other"] {
        assert!(parse_attr(&cx, text).unwrap_err().message().contains("--allow-unregistered-dialect"));
    }
}

#[test]
fn dialects_name_aliases() {
    let text = br#"op [#toy.boxed<<#toy.node<"a">>>, #toy.node<"a1">, #toy.node<"1 ."> , #toy.node<"a" : i1>]"#;
    let expected = r#"#_1_2E = #toy.node<"1 .">
#a = #toy.node<"a">
#a1 = #toy.node<"a" : i1>
#a1_1 = #toy.node<"a1">
#node = #toy.node<#a>
op [#toy.boxed<#node>, #a1_1, #_1_2E, #a1]
"#;
    assert_eq!(reprint(text, &PrintOptions::default()).unwrap(), expected);
}
