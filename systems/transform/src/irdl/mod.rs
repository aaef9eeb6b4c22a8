//! Dialects that are defined at run time, in the `irdl` dialect.

mod extension;
mod read;
mod rules;

pub use extension::extension;
use rules::Rules;
use tessir_engine::constraint::ANY;
use tessir_engine::interned::AttrKind;
use tessir_engine::text::{AttrPrinter, Parser, TokenKind};
use tessir_engine::*;
use tessir_transform_dialects::irdl::{AttributeOp, DialectOp, OperationOp, TypeOp};

/// A registry of the dialects that the `irdl.dialect` ops of `module` define. Each comes with the extension
/// `irdl-NAME`, which adds its ops, types and attributes. Any thread may append it to any context.
///
/// ```
/// use tessir_engine::{Context, Module, Registry};
///
/// let cx = Context::new(Registry::new().add_dialect(&tessir_transform_dialects::irdl::DIALECT));
/// let text = "irdl.dialect @dsp { irdl.operation @zero { %0 = irdl.is f32  irdl.results(sample: %0) } }";
/// cx.append(&tessir_transform_systems::irdl::load(&Module::parse(&cx, text)?)?).unwrap();
///
/// assert!(Module::parse(&cx, r#"%0 = "dsp.zero"() : () -> f32"#).is_ok());
/// let error = Module::parse(&cx, r#"%0 = "dsp.zero"() : () -> i8"#).err().unwrap();
/// assert_eq!(error.message(), "'dsp.zero' op has i8 for its result 'sample', which must be f32");
/// # Ok::<(), tessir_engine::Diagnostic>(())
/// ```
///
/// # Errors
/// If it defines none, or has a constraint that cannot be checked at run time.
pub fn load(module: &Module) -> Result<Registry> {
    let mut dialects = Vec::new();
    module.ir().walk_nested(&mut |ir, op| dialects.extend(op.cast::<DialectOp>(ir).map(|op| (ir, op))));
    if dialects.is_empty() {
        return Err(module.op().error(module.ir(), "holds no 'irdl.dialect'"));
    }
    let mut bases: HashMap<Attr, String> = HashMap::default();
    for &(outer, dialect) in &dialects {
        let ir = dialect.body(outer);
        for op in ir.walk().filter(|op| op.is::<TypeOp>(ir) || op.is::<AttributeOp>(ir)) {
            let path = [op.symbol_name(ir).expect("a definition has a name")];
            let sigil = if op.is::<TypeOp>(ir) { '!' } else { '#' };
            let name = format!("{sigil}{}.{}", dialect.sym_name(outer).text(ir), read::plain_name(ir, op));
            bases.insert(Attr::new(ir, AttrKind::SymbolRef(dialect.sym_name(outer), &path)), name);
        }
    }
    let mut registry = Registry::new();
    for (outer, op) in dialects {
        let dialect = DialectDef::at_run_time(&op.sym_name(outer).text(outer));
        let definitions = define(op.body(outer), dialect, &|symbol| bases.get(&symbol).cloned())?;
        let extension = Extension::new(format!("irdl-{}", dialect.name())).needs(&[dialect]).run(move |changes| {
            for &definition in &definitions {
                match definition {
                    Subject::Op(def) => changes.add_ops(&[def]),
                    Subject::Type(def) => changes.add_type(def),
                    Subject::Attr(def) => changes.add_attr(def),
                    _ => changes,
                };
            }
            Ok(())
        });
        registry.add_dialect(dialect).add_extension(extension);
    }
    Ok(registry)
}

fn define(ir: &Body, dialect: &'static DialectDef, base_of: &dyn Fn(Attr) -> Option<String>) -> Result<Vec<Subject>> {
    let copy = |op: Op| {
        if !op.is::<OperationOp>(ir) && !op.is::<TypeOp>(ir) && !op.is::<AttributeOp>(ir) {
            return Err(op.error(ir, "defines no op, type or attribute"));
        }
        let name = format!("{}.{}", dialect.name(), read::plain_name(ir, op));
        let rules = read::read(ir, op, base_of)?;
        Ok(if op.is::<TypeOp>(ir) {
            TYPE.at_run_time(dialect, &name, rules).into()
        } else if op.is::<AttributeOp>(ir) {
            ATTRIBUTE.at_run_time(dialect, &name, rules).into()
        } else {
            template::DefinedOp::DEF.at_run_time(dialect, &name, rules).into()
        })
    };
    ir.roots().flat_map(|region| region.ops(ir)).map(copy).collect()
}

/// Only holds the descriptors that are copied.
static TEMPLATES: DialectDef = DialectDef::new("irdl_template");

static TYPE: TypeDef = TypeDef::new(&TEMPLATES, "irdl_template.type", parse_type, |p, ty| {
    print_parameters(p, ty.params(p.cx(), ty.def(p.cx())).unwrap_or_default());
});

static ATTRIBUTE: AttrDef = AttrDef::new(&TEMPLATES, "irdl_template.attribute", parse_attr, |p, attr| {
    if let AttrKind::Dialect(_, parameters) = attr.kind(p.cx()) {
        print_parameters(p, parameters);
    }
});

#[allow(dead_code, reason = "only the descriptor is used")]
mod template {
    use super::*;

    ops! { TEMPLATES = "irdl_template";
        /// An op whose descriptor has its rules.
        "op" DefinedOp(inputs: [ANY]) -> (outputs: [ANY]) regions(held: [Any]), verify = verify_op;
    }
}

fn verify_op(op: Op, ir: &Scope<'_>) -> Result {
    op.def(ir).data::<Rules>().expect("a copy has its rules").check_op(ir, op).map_err(|fault| op.error(ir, fault))
}

fn parse_parameters(p: &mut Parser<'_>, name: &str, rules: Option<&Rules>) -> Result<Vec<Option<Attr>>> {
    let offset = p.offset();
    let mut parameters = Vec::new();
    if p.at(TokenKind::Less) {
        p.list(TokenKind::Less, TokenKind::Greater, |p| p.attr().map(|parameter| parameters.push(parameter)))?;
    }
    let checked = rules.expect("a copy has its rules").check_parameters(p, &parameters);
    checked.map_err(|fault| p.error_at(offset, format!("'{name}' {fault}")))?;
    Ok(parameters.into_iter().map(Some).collect())
}

fn parse_type(p: &mut Parser<'_>) -> Result<Type> {
    let def = p.type_def().expect("a type is being read");
    let parameters = parse_parameters(p, def.name(), def.data())?;
    Ok(Type::dialect(p, def, &parameters))
}

fn parse_attr(p: &mut Parser<'_>) -> Result<Attr> {
    let def = p.attr_def().expect("an attribute is being read");
    let parameters = parse_parameters(p, def.name(), def.data())?;
    Ok(Attr::dialect(p, def, &parameters))
}

fn print_parameters(p: &mut AttrPrinter<'_>, parameters: &[Option<Attr>]) {
    if !parameters.is_empty() {
        p.char(b'<');
        p.separated(parameters.iter().flatten(), ", ", |p, &parameter| p.attr(parameter));
        p.char(b'>');
    }
}
