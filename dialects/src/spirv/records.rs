//! The attributes that are written as `<name = value, ...>`. Each has one parameter for each of its fields.

use tessir_engine::prop::I32Array;
use tessir_engine::text::{AttrPrinter, Parser, TokenKind};
use tessir_engine::{Attr, AttrDef, Context, Ident, Property, Result, Type};

use super::enums::{parse_case, print_case};
use super::{DIALECT, Enumerant, spec};
use crate::record::{self, Field};

pub(super) const SHARED_MEMORY: i64 = 16384;
pub(super) const INVOCATIONS: i64 = 128;
pub(super) const WORKGROUP_SIZE: [i64; 3] = [128, 128, 64];
pub(super) const SUBGROUP_SIZE: i64 = 32;

fn int(cx: &Context, value: i64) -> Attr {
    Attr::int(cx, Type::I32, value)
}

const fn number(name: &'static str) -> Field {
    Field::int(name).required()
}

const fn ty(name: &'static str) -> Field {
    Field::new(name, |p| Ok(p.ty()?.into()), |p, attr| p.attr(attr)).required()
}

/// A case as a bare keyword.
const fn keyword<T: Enumerant>(name: &'static str) -> Field {
    Field::new(
        name,
        |p| Ok(parse_case::<T>(p)?.attr(p)),
        |p, attr| T::of(p, attr).into_iter().for_each(|case| print_case(p, case)),
    )
    .required()
}

/// A case in `<>`.
const fn case<T: Enumerant>(name: &'static str) -> Field {
    Field::new(name, |p| T::DEF.parse_stripped(p), |p, attr| p.stripped_attr(attr)).required()
}

fn parse_sizes(p: &mut Parser<'_>) -> Result<Attr> {
    let mut sizes = Vec::new();
    p.list(TokenKind::LSquare, TokenKind::RSquare, |p| {
        let offset = p.offset();
        sizes.push(i32::try_from(p.integer()?).map_err(|_| p.error_at(offset, "expected a size that fits 32 bits"))?);
        Ok(())
    })?;
    Ok(I32Array::make(p, &sizes))
}

fn print_sizes(p: &mut AttrPrinter<'_>, sizes: Attr) {
    p.char(b'[');
    p.separated(sizes.as_i32_array(p.cx()).unwrap_or_default(), ", ", |p, &size| p.int(size.into()));
    p.char(b']');
}

macro_rules! records {
    ($($name:ident $text:literal [$($field:expr),* $(,)?])*) => {$(
        pub(super) static $name: AttrDef = {
            static FIELDS: [Field; [$(stringify!($field)),*].len()] = [$($field),*];
            AttrDef::new(
                &DIALECT,
                $text,
                |p| p.expect(TokenKind::Less).and_then(|()| record::parse_rest(p, &FIELDS)).map(|values| Attr::dialect(p, &$name, &values)),
                |p, attr| {
                    p.char(b'<');
                    record::print_after(p, "", &FIELDS, attr.params(p.cx(), &$name).unwrap_or_default());
                    p.char(b'>');
                },
            )
        };
    )*};
}

records! {
    ENTRY_POINT_ABI "spirv.entry_point_abi" [
        Field::new("workgroup_size", parse_sizes, print_sizes), Field::int("subgroup_size"), Field::int("target_width"),
    ]
    LINKAGE "spirv.linkage_attributes" [Field::string("linkage_name").required(), case::<spec::LinkageType>("linkage_type")]
    LOAD_CACHE "spirv.cache_control_load_intel" [number("cache_level"), keyword::<spec::LoadCacheControl>("load_cache_control")]
    STORE_CACHE "spirv.cache_control_store_intel" [number("cache_level"), keyword::<spec::StoreCacheControl>("store_cache_control")]
    MATRIX_KHR "spirv.coop_matrix_props_khr" [
        number("m_size"), number("n_size"), number("k_size"), ty("a_type"), ty("b_type"), ty("c_type"), ty("result_type"),
        Field::bool("acc_sat").required(), case::<spec::Scope>("scope"),
    ]
    MATRIX_NV "spirv.coop_matrix_props_nv" [
        number("m_size"), number("n_size"), number("k_size"), ty("a_type"), ty("b_type"), ty("c_type"), ty("result_type"),
        case::<spec::Scope>("scope"),
    ]
    RESOURCE_LIMITS "spirv.resource_limits" [
        Field::int("max_compute_shared_memory_size").or(|cx| Some(int(cx, SHARED_MEMORY))),
        Field::int("max_compute_workgroup_invocations").or(|cx| Some(int(cx, INVOCATIONS))),
        Field::array("max_compute_workgroup_size").or(|cx| Some(Attr::array(cx, &WORKGROUP_SIZE.map(|size| int(cx, size))))),
        Field::int("subgroup_size").or(|cx| Some(int(cx, SUBGROUP_SIZE))),
        Field::int("min_subgroup_size"),
        Field::int("max_subgroup_size"),
        Field::array("cooperative_matrix_properties_khr"),
        Field::array("cooperative_matrix_properties_nv"),
    ]
}

/// `#spirv.linkage_attributes`: the name under which a function or variable is imported or exported.
pub fn linkage(cx: &Context, name: Ident, kind: spec::LinkageType) -> Attr {
    Attr::dialect(cx, &LINKAGE, &[Some(name.into()), Some(kind.attr(cx))])
}

/// The parts of a `#spirv.linkage_attributes`.
pub fn linkage_parts(cx: &Context, attr: Attr) -> Option<(Ident, spec::LinkageType)> {
    let [Some(name), Some(kind)] = attr.params(cx, &LINKAGE)? else { return None };
    Some((name.as_string(cx)?, Enumerant::of(cx, *kind)?))
}

/// `#spirv.cache_control_load_intel` or its twin for stores, whichever takes the attribute `control`.
pub fn cache_control(cx: &Context, level: u32, control: Attr) -> Attr {
    let def = if spec::LoadCacheControl::of(cx, control).is_some() { &LOAD_CACHE } else { &STORE_CACHE };
    Attr::dialect(cx, def, &[Some(int(cx, (level as i32).into())), Some(control)])
}
