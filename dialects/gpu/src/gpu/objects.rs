//! Compiled code as attributes: `#gpu.object`, its table of kernels, and the handler that selects one object.

use tessir_engine::def::prop;
use tessir_engine::text::{AttrPrinter, Parser, TokenKind};
use tessir_engine::*;

use super::target::not_a_target;
use super::{DIALECT, Offloading, Target};
use tessir_core_dialects::schema::Param;
use tessir_core_dialects::schema::param::{Array, Dict, parse_if};

enumeration! {
    /// How far an object has been compiled: to LLVM bitcode, to assembly, to code for one chip, or to a bundle.
    pub enum ObjectFormat as Type::I32 {
        Offload = 1 "offload", Assembly = 2 "assembly", Binary = 3 "bin", Fatbin = 4 "fatbin",
    }
}

#[expect(clippy::derivable_impls, reason = "`enumeration!` takes no attributes on its cases")]
impl Default for ObjectFormat {
    fn default() -> Self {
        Self::Fatbin
    }
}

/// The parts of `#gpu.object`: one module compiled for one target.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Object {
    /// What it was compiled for.
    pub target: Attr,
    /// What its bytes are.
    pub format: ObjectFormat,
    /// The code.
    pub bytes: Ident,
    /// A dictionary of facts for the loader, such as `O` or `section`.
    pub properties: Option<Attr>,
    /// The kernels in it, if they are listed.
    pub kernels: Option<Vec<KernelMetadata>>,
}

/// The parts of `#gpu.kernel_metadata`: what is known of one compiled kernel.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct KernelMetadata {
    /// The kernel's name.
    pub name: Ident,
    /// Its type.
    pub function_type: Type,
    /// An array with a dictionary for each argument.
    pub arg_attrs: Option<Attr>,
    /// A dictionary of other facts, such as the registers that it uses.
    pub metadata: Option<Attr>,
}

impl KernelMetadata {
    /// A kernel of which nothing else is known.
    pub fn new(name: Ident, function_type: Type) -> Self {
        Self { name, function_type, arg_attrs: None, metadata: None }
    }

    fn of(cx: &Context, attr: Attr) -> Option<Self> {
        let &[Some(name), Some(ty), arg_attrs, metadata] = attr.params(cx, &KERNEL_METADATA)? else { return None };
        Some(Self { name: name.as_string(cx)?, function_type: ty.as_type()?, arg_attrs, metadata })
    }

    fn attr(self, cx: &Context) -> Attr {
        Attr::dialect(
            cx,
            &KERNEL_METADATA,
            &[Some(self.name.into()), Some(self.function_type.into()), self.arg_attrs, self.metadata],
        )
    }
}

impl Object {
    /// An object with no properties and no list of kernels.
    pub fn new(cx: &Context, target: Attr, format: ObjectFormat, bytes: &[u8]) -> Self {
        Self { target, format, bytes: Ident::new(cx, bytes), properties: None, kernels: None }
    }

    /// The parts of `attr`, if it is an object.
    pub fn of(cx: &Context, attr: Attr) -> Option<Self> {
        let &[Some(target), Some(format), Some(bytes), properties, table] = attr.params(cx, &OBJECT)? else {
            return None;
        };
        let kernels = table.and_then(|table| table.params(cx, &KERNEL_TABLE));
        let kernels =
            kernels.map(|kernels| kernels.iter().filter_map(|&kernel| KernelMetadata::of(cx, kernel?)).collect());
        Some(Self { target, format: ObjectFormat::get(cx, format)?, bytes: bytes.as_string(cx)?, properties, kernels })
    }

    /// The attribute with these parts.
    pub fn attr(&self, cx: &Context) -> Attr {
        let kernels = self.kernels.clone().map(|kernels| kernel_table(cx, kernels));
        Attr::dialect(
            cx,
            &OBJECT,
            &[Some(self.target), Some(self.format.attr(cx)), Some(self.bytes.into()), self.properties, kernels],
        )
    }
}

/// `#gpu.select_object`, which picks the first object, or the one with the index or the target `choice`.
pub fn select_object(cx: &Context, choice: Option<Attr>) -> Attr {
    Attr::dialect(cx, &SELECT_OBJECT, &[choice])
}

/// The descriptor of `#gpu.select_object`, to which an extension attaches its translation.
pub static SELECT_OBJECT: AttrDef = AttrDef::new(&DIALECT, "gpu.select_object", parse_selection, print_selection)
    .implements(&[Implementation::of(&Offloading)]);
pub(super) static OBJECT: AttrDef = AttrDef::new(&DIALECT, "gpu.object", parse_object, print_object);
pub(super) static KERNEL_TABLE: AttrDef = AttrDef::new(&DIALECT, "gpu.kernel_table", parse_table, print_table);
pub(super) static KERNEL_METADATA: AttrDef = AttrDef::new(&DIALECT, "gpu.kernel_metadata", parse_kernel, print_kernel);

/// What is wrong with `choice` as the parameter of `#gpu.select_object`.
pub(super) fn selection_fault(cx: &Context, view: &View, choice: Attr) -> Option<String> {
    match choice.as_int(cx) {
        Some(index) if index.to_i64().is_none_or(|index| index < 0) => {
            Some(format!("an object's index counts from 0, but this one is {}", choice.display(cx)))
        }
        None if !Target::is_target(cx, view, choice) => {
            Some(format!("an object is selected by index or by target, but {}", not_a_target(cx, choice)))
        }
        _ => None,
    }
}

fn parse_selection(p: &mut Parser<'_>) -> Result<Attr> {
    if !p.eat(TokenKind::Less) {
        return Ok(select_object(p, None));
    }
    let offset = p.offset();
    let choice = p.attr()?;
    p.expect(TokenKind::Greater)?;
    selection_fault(p, p.view(), choice)
        .map_or_else(|| Ok(select_object(p, Some(choice))), |fault| Err(p.error_at(offset, fault)))
}

fn print_selection(p: &mut AttrPrinter<'_>, attr: Attr) {
    if let Some(&[Some(choice)]) = attr.params(p.cx(), &SELECT_OBJECT) {
        p.char(b'<');
        p.attr(choice);
        p.char(b'>');
    }
}

fn parse_object(p: &mut Parser<'_>) -> Result<Attr> {
    p.expect(TokenKind::Less)?;
    let offset = p.offset();
    let target = p.attr()?;
    if !Target::is_target(p, p.view(), target) {
        return Err(p.error_at(offset, not_a_target(p, target)));
    }
    p.expect(TokenKind::Comma)?;
    let mut clause = |keyword, parse: fn(&mut Parser<'_>) -> Result<Attr>| -> Result<Option<Attr>> {
        if !p.eat_keyword(keyword) {
            return Ok(None);
        }
        p.expect(TokenKind::Equal)?;
        let value = parse(p)?;
        p.expect(TokenKind::Comma).map(|()| Some(value))
    };
    let properties = clause("properties", Dict::SYNTAX.parse)?;
    let kernels = clause("kernels", |p| p.stripped_attr(&KERNEL_TABLE))?;
    let mut format = ObjectFormat::Fatbin;
    if p.at(TokenKind::BareIdent) {
        format = ObjectFormat::parse(p)?;
        p.expect(TokenKind::Equal)?;
    }
    let bytes = parse_if(p, "the object's bytes as a string", |cx, attr| attr.as_string(cx).is_some())?;
    p.expect(TokenKind::Greater)?;
    Ok(Attr::dialect(p, &OBJECT, &[Some(target), Some(format.attr(p)), Some(bytes), properties, kernels]))
}

fn print_object(p: &mut AttrPrinter<'_>, attr: Attr) {
    let Some(&[Some(target), Some(format), Some(bytes), properties, kernels]) = attr.params(p.cx(), &OBJECT) else {
        return;
    };
    p.char(b'<');
    p.attr(target);
    for (keyword, value) in [(", properties = ", properties), (", kernels = ", kernels)] {
        if let Some(value) = value {
            p.str(keyword);
            p.stripped_attr(value);
        }
    }
    p.str(", ");
    if let Some(format) = ObjectFormat::get(p.cx(), format).filter(|&format| format != ObjectFormat::Fatbin) {
        format.print(p);
        p.str(" = ");
    }
    p.attr(bytes);
    p.char(b'>');
}

/// A table is sorted by name.
fn kernel_table(cx: &Context, mut kernels: Vec<KernelMetadata>) -> Attr {
    kernels.sort_by_key(|kernel| kernel.name.bytes(cx));
    Attr::dialect(cx, &KERNEL_TABLE, &kernels.iter().map(|kernel| Some(kernel.attr(cx))).collect::<Vec<_>>())
}

fn parse_table(p: &mut Parser<'_>) -> Result<Attr> {
    let mut kernels = Vec::new();
    let mut names = HashSet::default();
    p.expect(TokenKind::Less)?;
    if p.at(TokenKind::LSquare) {
        p.list(TokenKind::LSquare, TokenKind::RSquare, |p| {
            let offset = p.offset();
            let attr = p.stripped_attr(&KERNEL_METADATA)?;
            let kernel = KernelMetadata::of(p, attr).filter(|kernel| names.insert(kernel.name));
            kernel
                .map(|kernel| kernels.push(kernel))
                .ok_or_else(|| p.error_at(offset, "the table already has a kernel with this name"))
        })?;
    }
    p.expect(TokenKind::Greater)?;
    Ok(kernel_table(p, kernels))
}

fn print_table(p: &mut AttrPrinter<'_>, attr: Attr) {
    let kernels = attr.params(p.cx(), &KERNEL_TABLE).unwrap_or_default();
    p.char(b'<');
    for (index, &kernel) in kernels.iter().flatten().enumerate() {
        p.str(if index == 0 { "[" } else { ", " });
        p.attr(kernel);
    }
    p.str(if kernels.is_empty() { ">" } else { "]>" });
}

fn parse_kernel(p: &mut Parser<'_>) -> Result<Attr> {
    p.expect(TokenKind::Less)?;
    let offset = p.offset();
    let name = p.string()?;
    p.expect(TokenKind::Comma)?;
    let function_type = p.ty()?;
    let mut arg_attrs = None;
    let mut metadata = None;
    while p.eat(TokenKind::Comma) {
        let (value, syntax) = if arg_attrs.is_none() && p.eat_keyword("arg_attrs") {
            (&mut arg_attrs, Array::SYNTAX)
        } else if metadata.is_none() && p.eat_keyword("metadata") {
            (&mut metadata, Dict::SYNTAX)
        } else {
            return Err(p.expected("`arg_attrs` or `metadata`, each at most once"));
        };
        p.expect(TokenKind::Equal)?;
        *value = Some((syntax.parse)(p)?);
    }
    p.expect(TokenKind::Greater)?;
    if name.bytes(p).is_empty() {
        return Err(p.error_at(offset, "a kernel's name cannot be empty"));
    }
    if arg_attrs.is_some_and(|dicts| prop::DictArray::get(p, dicts).is_none()) {
        return Err(p.error_at(offset, "a kernel's `arg_attrs` holds only dictionaries"));
    }
    Ok(KernelMetadata { name, function_type, arg_attrs, metadata }.attr(p))
}

fn print_kernel(p: &mut AttrPrinter<'_>, attr: Attr) {
    let Some(kernel) = KernelMetadata::of(p, attr) else { return };
    p.char(b'<');
    p.attr(kernel.name.into());
    p.str(", ");
    p.ty(kernel.function_type);
    for (keyword, value) in [(", arg_attrs = ", kernel.arg_attrs), (", metadata = ", kernel.metadata)] {
        if let Some(value) = value {
            p.str(keyword);
            p.attr(value);
        }
    }
    p.char(b'>');
}
