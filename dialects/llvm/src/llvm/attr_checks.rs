//! The checks of the attributes that carry the prefix `llvm.`, on any op and on the arguments and results of functions.

use tessir_engine::interfaces::{AttrSite, VerifyAttribute};
use tessir_engine::interned::{AttrKind, NamedAttr};
use tessir_engine::{Function, Op, Result, Scope};

use super::types::POINTER;

pub(super) const VERIFY: VerifyAttribute = VerifyAttribute(|op, site, entry, ir| match site {
    AttrSite::Op => check_op(op, entry, ir),
    _ => check_parameter(op, site, entry, ir),
});

/// What a [`ParamAttr`] holds.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum ParamValue {
    /// Nothing.
    Unit,
    /// An integer.
    Number,
    /// An integer that is a power of 2.
    Alignment,
    /// A type.
    Type,
    /// A [`ConstantRange`](super::ConstantRange).
    Range,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum On {
    Pointer,
    Integer,
    Any,
    /// MLIR checks neither it nor its value.
    Unchecked,
}

/// An attribute of parameters that LLVM knows.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct ParamAttr {
    /// Its name after `llvm.`, which is its name in LLVM IR.
    pub name: &'static str,
    /// What it holds.
    pub value: ParamValue,
    on: On,
    on_results: bool,
}

impl ParamAttr {
    /// The attribute with the full name `name`.
    pub fn named(name: &[u8]) -> Option<Self> {
        use ParamValue::{Alignment, Number, Range, Type, Unit};
        #[rustfmt::skip]
        const GROUPS: &[(&[&str], ParamValue, On, bool)] = &[
            (&["noalias", "nonnull"], Unit, On::Pointer, true),
            (&["align"], Alignment, On::Pointer, true),
            (&["dereferenceable", "dereferenceable_or_null"], Number, On::Pointer, true),
            (&["noundef", "inreg"], Unit, On::Any, true),
            (&["signext", "zeroext"], Unit, On::Integer, true),
            (&["readonly", "readnone", "writeonly", "nest", "nocapture", "nofree"], Unit, On::Pointer, false),
            (&["sret", "byval", "byref", "inalloca", "preallocated"], Type, On::Pointer, false),
            (&["elementtype"], Type, On::Pointer, true),
            (&["returned"], Unit, On::Any, false),
            (&["alignstack"], Alignment, On::Any, false),
            (&["allocalign", "allocptr"], Unit, On::Unchecked, false),
            (&["range"], Range, On::Unchecked, true),
        ];
        let name = name.strip_prefix(b"llvm.")?;
        GROUPS.iter().find_map(|&(names, value, on, on_results)| {
            Some(Self { name: names.iter().find(|known| known.as_bytes() == name)?, value, on, on_results })
        })
    }
}

fn check_parameter(op: Op, site: AttrSite, entry: NamedAttr, ir: &Scope<'_>) -> Result {
    let Some((known, function)) = ParamAttr::named(entry.name.bytes(ir)).zip(op.interface::<Function>(ir)) else {
        return Ok(());
    };
    let signature = (function.signature)(ir, op);
    let fail = |fault: &str| Err(op.error(ir, format_args!("has 'llvm.{}', which {fault}", known.name)));
    let ty = match site {
        AttrSite::Result(_) if !known.on_results => return fail("cannot be on a result"),
        AttrSite::Result(position) => signature.results.get(position),
        AttrSite::Argument(position) => signature.inputs.get(position),
        AttrSite::Op => None,
    };
    // A type that has yet to be lowered may still become the right one.
    let ty = ty.copied().filter(|&ty| super::is_compatible(ir, ty));
    match (known.value, entry.value.kind(ir), known.on) {
        (.., On::Unchecked) => Ok(()),
        (ParamValue::Unit, kind, _) if !matches!(kind, AttrKind::Unit) => fail("takes no value"),
        (ParamValue::Number | ParamValue::Alignment, kind, _) if !matches!(kind, AttrKind::Int(_)) => {
            fail("must be an integer")
        }
        (ParamValue::Type, kind, _) if !matches!(kind, AttrKind::Type(_)) => fail("must be a type"),
        (.., On::Pointer) if ty.is_some_and(|ty| !POINTER.accepts(ir, ty)) => fail("can be only on a pointer"),
        (.., On::Integer) if ty.is_some_and(|ty| !ty.is_integer()) => fail("can be only on an integer"),
        _ => Ok(()),
    }
}

fn check_op(op: Op, entry: NamedAttr, ir: &Scope<'_>) -> Result {
    if !entry.name.is(ir, super::attr_names::DATA_LAYOUT) {
        return Ok(());
    }
    let text =
        entry.value.as_string(ir).ok_or_else(|| op.error(ir, "needs 'llvm.data_layout' to be a string"))?.text(ir);
    match text.split('-').find(|part| !text.is_empty() && !is_layout_part(part)) {
        Some(part) => Err(
            op.error(ir, format_args!("has \"{part}\" in 'llvm.data_layout', which is no part of LLVM's data layouts"))
        ),
        None => Ok(()),
    }
}

/// Whether `part` is one specification of a data layout, as LLVM's language reference has them.
fn is_layout_part(part: &str) -> bool {
    let (kind, rest) = part.split_at(part.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(part.len()));
    let number = |text: &str| text.parse::<u32>().ok().filter(|&number| number < 1 << 24 && !text.starts_with('+'));
    let fields: Vec<Option<u32>> = rest.split(':').map(number).collect();
    let is_alignment = |bits: u32| bits < 1 << 16 && bits.is_multiple_of(8) && bits.is_power_of_two();
    let aligns = |abi: u32, preferred: &[Option<u32>]| match *preferred {
        [] => is_alignment(abi),
        [Some(preferred)] => is_alignment(abi) && is_alignment(preferred) && preferred >= abi,
        _ => false,
    };
    let has_no_head = rest.starts_with(':');
    match (kind, &fields[..]) {
        ("e" | "E", _) => rest.is_empty(),
        ("m", _) => matches!(rest, ":e" | ":l" | ":o" | ":m" | ":x" | ":w" | ":a"),
        ("A" | "P" | "G", [Some(_)]) => true,
        ("S" | "Fi" | "Fn", &[Some(bits)]) => is_alignment(bits),
        ("n", widths) => widths.iter().all(|width| width.is_some_and(|width| width > 0)),
        ("ni", [_, spaces @ ..]) => has_no_head && spaces.iter().all(|space| space.is_some_and(|space| space > 0)),
        ("i" | "f" | "v", &[Some(size @ 1..), Some(abi), ref preferred @ ..]) => {
            aligns(abi, preferred) && (kind != "i" || size != 8 || abi == 8)
        }
        ("a", &[size, Some(abi), ref preferred @ ..]) => {
            (has_no_head || size == Some(0)) && aligns(abi.max(8), preferred)
        }
        ("p" | "pu" | "pe" | "pue" | "peu", &[space, Some(size @ 1..), Some(abi), ref more @ ..]) => {
            let (preferred, index) = more.split_at(more.len().min(1));
            let has_index = matches!(*index, []) || matches!(*index, [Some(index @ 1..)] if index <= size);
            (has_no_head || space.is_some() || rest.contains('(')) && aligns(abi, preferred) && has_index
        }
        _ => false,
    }
}
