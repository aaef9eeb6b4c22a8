//! The `ops!` macro and its manual.

/// Declares ops. Each gets a typed view with accessors and a builder, a parser, a printer and structural checks. The
/// block also defines `OPS`, for [`DialectDef::ops`](crate::DialectDef::ops).
///
/// ```
/// use tessir_engine::{constraint::*, *};
///
/// static DIALECT: DialectDef = DialectDef::new("toy").ops(&[OPS]);
///
/// ops! { DIALECT = "toy";
///     shape Binary<T: FLOAT>(lhs: T, rhs: T) -> (result: T) "$lhs `,` $rhs attr-dict `:` type($result)" : Pure;
///
///     /// The larger of two numbers.
///     "max" MaxOp: Binary + Commutative, fold = fold_max;
///     /// Prints numbers.
///     "print" PrintOp(values: [FLOAT]) {label?: Ident} "($label^)? $values attr-dict `:` type($values)",
///         effects = [Write];
/// }
///
/// fn fold_max(op: MaxOp, f: &mut Folder<'_>) -> Option<Folded> {
///     (op.lhs(f) == op.rhs(f)).then(|| op.lhs(f).into())
/// }
///
/// let cx = Context::new(Registry::new().add_dialect(&DIALECT));
/// let module = Module::parse(&cx, "%0 = toy.max %0,%0:f32").unwrap();
/// assert!(module.to_string().contains("%0 = toy.max %0, %0 : f32"));
/// ```
///
/// A declaration is `"mnemonic" Name` or `shape Name`, and then these parts, each optional, in this order:
///
/// - `<T: CONSTRAINT>`: Type variables. All values of one variable have one type.
/// - `(a: T, b?: RULE, c: [RULE])`: Operands: single, optional, variadic. A rule is a variable, a
///   [`TypeConstraint`](crate::def::TypeConstraint), a fixed `Type::I1`, `function()` for one type that needs the
///   context, or `function(T)`.
/// - `{a: P, b?: P, c: P = x, d?: P = x}`: Properties of a [`Property`](crate::Property) type: required, optional, with
///   a default that the generic form shows, and with one that it does not; `x` may use the context `cx`. `a: P of T`
///   ties the attribute's type to `T`. `a "text-name": P` gives another name in text.
/// - `-> (r: T)`: Results, as operands.
/// - `regions(a, b: OneBlock, c: [Any])`: Regions: `Any`, `OneBlock`, `AtMostOneBlock` or `NotEmpty`. The last may be
///   variadic.
/// - `successors(a, b: [Any])`: Successors. The last may be variadic.
/// - `"format"`: MLIR's declarative assembly format: literals, `$x`, `operands`, `results`, `type`, `functional-type`,
///   `qualified`, `attr-dict`, `attr-dict-with-keyword`, optional groups, `oilist`, and `custom` with a
///   [`Directive`](crate::text::ops::Directive).
/// - `: Shape + Trait`: A shape to take the parts above from, and [`Traits`](crate::Traits) in camel case. An op with
///   several optional or variadic groups gets segment sizes, unless it has `SameVariadicSize`; `Segments` forces them.
/// - `, key = value`: The options below.
///
/// A hook's first parameter is the typed view or a plain [`Op`](crate::Op). The options and their values:
///
/// - `parse`, `print`: `fn(&mut OpParser, &mut ParsedOp) -> Result` and `fn(op, &mut Printer)`, for what follows the
///   op's name. They run for every op, unless it has the trait `ContextFreeSyntax`.
/// - `infer`: `fn(&OpInputs) -> Result<TypeList, String>`: the types of all results.
/// - `arguments`: `fn(op, &Body, usize) -> TypeList`: those of the region with that index. Checked after `verify`.
/// - `verify`: `fn(op, &Scope) -> Result`. Every op of the body matches its declaration, and the parents have been
///   verified.
/// - `verify_regions`: The same, after the ops in its regions have been verified.
/// - `verify_symbols`: The same, for checks that look up symbols.
/// - `fold`: `fn(op, &mut Folder) -> Option<Folded>`.
/// - `canonicalize`: A list of `fn(op, &mut Builder) -> Option<()>`. One that returns `None` has changed nothing.
/// - `names`: `fn(op, &mut ValueNames)`, to name results in text.
/// - `effects`: A list such as `[Read(source), Write(target), Allocate(result), Write]`.
/// - `implements`: A list of constants that are [interfaces](crate::Interface).
/// - `parent`: The ops that it may be directly inside.
/// - `terminator`: The op that ends its regions, which its custom form may leave out.
/// - `default_dialect`: The prefix that ops in its regions may leave out.
///
/// The builder is `Name::build(b, result types that do not follow from the rest, operands, required properties,
/// successors)`; `Name::emit` returns the one result. Both panic if no result type follows from their arguments, and
/// leave the regions empty. With `arguments` or `NoRegionArgs`, a region `body` has the method `build_body`, which is
/// [`Builder::build_region`](crate::Builder::build_region).
///
/// With `infer`, the result types follow from the [`OpInputs`](crate::def::OpInputs): the builder takes none, the
/// custom form may leave them all out, and the verifier checks them.
///
/// A property `fooBar` has the accessor `foo_bar`, the setter `set_foo_bar` and the slot `FOO_BAR`; an operand `a` has
/// the group number `A`.
#[macro_export]
macro_rules! ops {
    ($($declarations:tt)*) => {
        $crate::declare_ops! { $crate $($declarations)* }
    };
}
