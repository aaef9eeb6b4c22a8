//! The binary encodings that MLIR's bytecode has for some of the dialect's attributes: each parameter in turn.

use tessir_engine::bytecode::{AttrEncoding, Reader, Writer};
use tessir_engine::interned::AttrKind;
use tessir_engine::{Attr, AttrDef, Context, Result};

use super::debug::{is_node, is_scope, is_type};
use super::*;
use tessir_core_dialects::schema::param::{bits, number};

pub(super) const ENCODING: AttrEncoding = AttrEncoding { read, write };

type Accepts = fn(&Context, Attr) -> bool;

/// How one parameter is encoded.
#[derive(Clone, Copy)]
enum Field {
    /// A number up to this.
    Number(u64),
    OptionalNumber,
    Numbers,
    Bool,
    Text,
    Required(Accepts),
    Optional(Accepts),
    List(Accepts),
    /// A parameter that the encoding has no place for.
    Omitted,
}

struct Layout {
    def: &'static AttrDef,
    make: fn(&Context, &[Option<Attr>]) -> Attr,
    fields: &'static [Field],
}

macro_rules! is {
    ($record:ident) => {
        |cx, attr| $record::of(cx, attr).is_some()
    };
}

macro_rules! layouts {
    ($($record:ident $fields:expr;)*) => {
        &[$(Layout { def: $record::ATTR, make: |cx, params| $record::new(cx, params).attr(), fields: &$fields }),*]
    };
}

use Field::{Bool, List, Number, Numbers, Omitted, Optional, OptionalNumber, Required, Text};

const U32: Field = Number(u32::MAX as u64);
const U64: Field = Number(u64::MAX);
const ANY: Field = Optional(|_, _| true);
const SWITCH: Field = Optional(|_, attr| attr.as_bool().is_some());
const NAME: Field = Optional(|cx, attr| attr.as_string(cx).is_some());
const IS_ID: Accepts = |cx, attr| matches!(attr.kind(cx), AttrKind::Distinct(..));
const ID: Field = Optional(IS_ID);
const LOCATION: Field = Optional(|cx, attr| matches!(attr.kind(cx), AttrKind::Location(_)));
const FILE: Field = Optional(is!(DiFile));
const SCOPE: Field = Optional(is_scope);
const TYPE: Field = Optional(is_type);
const EXPRESSION: Field = Optional(is!(DiExpression));
const NODES: Field = List(is_node);

/// By their codes.
const LAYOUTS: &[Layout] = layouts! {
    DiBasicType [U32, Text, U64, U32];
    DiCompileUnit [Required(IS_ID), U32, Required(is!(DiFile)), NAME, Bool, Number(3), Number(3), Omitted];
    DiCompositeType [
        ID, Bool, U32, NAME, FILE, U32, SCOPE, TYPE, U32, U64, U64, EXPRESSION, EXPRESSION, EXPRESSION, EXPRESSION,
        NODES,
    ];
    DiDerivedType [U32, NAME, TYPE, U64, U32, U64, OptionalNumber, Optional(is_node)];
    DiExpressionElem [U32, Numbers];
    DiExpression [List(is!(DiExpressionElem))];
    DiFile [Text, Text];
    DiGlobalVariable [SCOPE, NAME, NAME, Required(is!(DiFile)), U32, Required(is_type), Bool, Bool, U32];
    DiGlobalVariableExpression [Required(is!(DiGlobalVariable)), EXPRESSION];
    DiImportedEntity [U32, Required(is_scope), Required(is_node), FILE, U32, NAME, NODES];
    DiLabel [Required(is_scope), NAME, FILE, U32];
    DiLexicalBlock [Required(is_scope), FILE, U32, U32];
    DiLexicalBlockFile [Required(is_scope), FILE, U32];
    DiLocalVariable [Required(is_scope), NAME, FILE, U32, U32, U32, TYPE, U32];
    DiNamespace [NAME, SCOPE, Bool];
    DiSubprogram [
        ID, Bool, ID, Optional(is!(DiCompileUnit)), SCOPE, NAME, NAME, FILE, U32, U32, U32,
        Optional(is!(DiSubroutineType)), NODES, NODES,
    ];
    DiSubrange [ANY, ANY, ANY, ANY];
    DiSubroutineType [U32, List(is_type)];
    LoopAnnotation [
        SWITCH, Optional(is!(LoopVectorize)), Optional(is!(LoopInterleave)), Optional(is!(LoopUnroll)),
        Optional(is!(LoopUnrollAndJam)), Optional(is!(LoopLicm)), Optional(is!(LoopDistribute)),
        Optional(is!(LoopPipeline)), Optional(is!(LoopPeeled)), Optional(is!(LoopUnswitch)), SWITCH, SWITCH, LOCATION,
        LOCATION, List(is!(AccessGroup)),
    ];
};

fn read(r: &mut Reader<'_>) -> Result<Attr> {
    let layout = usize::try_from(r.number()?).ok().and_then(|code| LAYOUTS.get(code));
    let layout = layout.ok_or_else(|| r.error("the dialect 'llvm' has no attribute with this code"))?;
    let unfit = |r: &Reader<'_>| r.error(format_args!("this cannot be a parameter of `#{}`", layout.def.name()));
    let checked = |r: &Reader<'_>, attr, accepts: Accepts| if accepts(r, attr) { Ok(attr) } else { Err(unfit(r)) };
    let cx = r.cx();
    let param = |&field: &Field| match field {
        Number(most) => {
            r.number().and_then(|value| if value <= most { Ok(Some(number(cx, value))) } else { Err(unfit(r)) })
        }
        OptionalNumber => {
            r.number().map(|value| (value & 1 == 1).then(|| number(cx, value >> 1 & u64::from(u32::MAX))))
        }
        Numbers => optional_list(r, |r| r.number().map(|value| number(cx, value))),
        Bool => r.bool().map(|value| Some(Attr::bool(value))),
        Text => r.string().map(|text| Some(text.into())),
        Required(accepts) => r.attr().and_then(|attr| checked(r, attr, accepts)).map(Some),
        Optional(accepts) => r.optional_attr()?.map(|attr| checked(r, attr, accepts)).transpose(),
        List(accepts) => {
            optional_list(r, |r| r.optional_attr()?.filter(|&attr| accepts(cx, attr)).ok_or_else(|| unfit(r)))
        }
        Omitted => Ok(None),
    };
    Ok((layout.make)(cx, &layout.fields.iter().map(param).collect::<Result<Vec<_>>>()?))
}

fn optional_list(r: &mut Reader<'_>, item: impl FnMut(&mut Reader<'_>) -> Result<Attr>) -> Result<Option<Attr>> {
    if r.bool()? { Ok(Some(Attr::array(r.cx(), &r.list::<_, Vec<_>>(item)?))) } else { Ok(None) }
}

fn write(w: &mut Writer<'_>, attr: Attr) -> Option<()> {
    let cx = w.cx();
    let (code, layout, params) =
        (0..).zip(LAYOUTS).find_map(|(code, layout)| Some((code, layout, attr.params(cx, layout.def)?)))?;
    w.number(code);
    for (&field, &param) in layout.fields.iter().zip(params) {
        match field {
            Number(_) => w.number(bits(cx, param)),
            OptionalNumber => w.number(bits(cx, param) << 1 | u64::from(param.is_some())),
            Bool => w.bool(param == Some(Attr::bool(true))),
            Text => w.string(param?.as_string(cx)?),
            Required(_) => w.attr(param?),
            Optional(_) => w.optional_attr(param),
            Numbers | List(_) => {
                w.bool(param.is_some());
                if let Some(items) = param.and_then(|list| list.as_array(cx)) {
                    w.list(items, |w, item| {
                        if let Numbers = field { w.number(bits(cx, Some(item))) } else { w.optional_attr(Some(item)) }
                    });
                }
            }
            Omitted if param.is_some() => return None,
            Omitted => {}
        }
    }
    Some(())
}
