//! The attributes that are written as `<name = value, ...>`.

use std::marker::PhantomData;

use tessir_engine::def::prop::I32Array;
use tessir_engine::text::{AttrPrinter, Parser, TokenKind};
use tessir_engine::{Attr, Context, Ident, Property, Result, Type};

use super::enums::{parse_case, print_case};
use super::{DIALECT, Enumerant, spec};
use tessir_core_dialects::schema::param::{AnyType, Array, Bool, I32, Text, defaults};
use tessir_core_dialects::schema::{Param, Syntax};

pub(super) const SHARED_MEMORY: i64 = 16384;
pub(super) const INVOCATIONS: i64 = 128;
pub(super) const WORKGROUP_SIZE: [i64; 3] = [128, 128, 64];
pub(super) const SUBGROUP_SIZE: i64 = 32;

fn int(cx: &Context, value: i64) -> Attr {
    Attr::int(cx, Type::I32, value)
}

/// A case as a bare keyword, or with `BRACKETS` in `<>`.
pub struct Keyword<T, const BRACKETS: bool = false>(PhantomData<T>);

impl<T: Enumerant, const BRACKETS: bool> Param for Keyword<T, BRACKETS> {
    type Value<'a> = Option<T>;
    type Argument<'a> = T;
    const SYNTAX: Syntax = if BRACKETS {
        Syntax::new(|p| T::DEF.parse_stripped(p), |p, attr| p.stripped_attr(attr))
    } else {
        Syntax::new(
            |p| Ok(parse_case::<T>(p)?.attr(p)),
            |p, attr| {
                if let Some(case) = T::of(p, attr) {
                    print_case(p, case);
                }
            },
        )
    }
    .accepting(|cx, attr| T::of(cx, attr).is_some());

    fn get(cx: &Context, stored: Option<Attr>) -> Option<T> {
        T::of(cx, stored?)
    }

    fn store(cx: &Context, case: Self::Argument<'_>) -> Attr {
        case.attr(cx)
    }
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

tessir_core_dialects::params! {
    Sizes => Option<&'a [i32]>,
        Syntax::new(parse_sizes, print_sizes).accepting(|cx, attr| attr.as_i32_array(cx).is_some()),
        |cx, stored| stored?.as_i32_array(cx),
        &'a [i32] => Attr::i32_array;
}

defaults! {
    SharedMemory: I32 = |cx| int(cx, SHARED_MEMORY);
    Invocations: I32 = |cx| int(cx, INVOCATIONS);
    WorkgroupSize: Array = |cx| Attr::array(cx, &WORKGROUP_SIZE.map(|size| int(cx, size)));
    SubgroupSize: I32 = |cx| int(cx, SUBGROUP_SIZE);
}

tessir_core_dialects::records! { DIALECT;
    EntryPointAbi = "spirv.entry_point_abi" { [workgroup_size]: Sizes, [subgroup_size]: I32, [target_width]: I32 };
    Linkage = "spirv.linkage_attributes" { linkage_name: Text, linkage_type: Keyword<spec::LinkageType, true> };
    LoadCache = "spirv.cache_control_load_intel" {
        cache_level: I32,
        load_cache_control: Keyword<spec::LoadCacheControl>,
    };
    StoreCache = "spirv.cache_control_store_intel" {
        cache_level: I32,
        store_cache_control: Keyword<spec::StoreCacheControl>,
    };
    MatrixKhr = "spirv.coop_matrix_props_khr" {
        m_size: I32, n_size: I32, k_size: I32, a_type: AnyType, b_type: AnyType, c_type: AnyType, result_type: AnyType,
        acc_sat: Bool, scope: Keyword<spec::Scope, true>,
    };
    MatrixNv = "spirv.coop_matrix_props_nv" {
        m_size: I32, n_size: I32, k_size: I32, a_type: AnyType, b_type: AnyType, c_type: AnyType, result_type: AnyType,
        scope: Keyword<spec::Scope, true>,
    };
    Limits = "spirv.resource_limits" {
        [max_compute_shared_memory_size]: SharedMemory, [max_compute_workgroup_invocations]: Invocations,
        [max_compute_workgroup_size]: WorkgroupSize, [subgroup_size]: SubgroupSize, [min_subgroup_size]: I32,
        [max_subgroup_size]: I32, [cooperative_matrix_properties_khr]: Array, [cooperative_matrix_properties_nv]: Array,
    };
}

/// `#spirv.linkage_attributes`: the name under which a function or variable is imported or exported.
pub fn linkage(cx: &Context, name: Ident, kind: spec::LinkageType) -> Attr {
    Linkage::build(cx, name, kind).attr()
}

/// The parts of a `#spirv.linkage_attributes`.
pub fn linkage_parts(cx: &Context, attr: Attr) -> Option<(Ident, spec::LinkageType)> {
    let linkage = Linkage::of(cx, attr)?;
    linkage.linkage_name(cx).zip(linkage.linkage_type(cx))
}

/// `#spirv.cache_control_load_intel` or its twin for stores, whichever takes the attribute `control`.
pub fn cache_control(cx: &Context, level: u32, control: Attr) -> Attr {
    let def = if spec::LoadCacheControl::of(cx, control).is_some() { LoadCache::ATTR } else { StoreCache::ATTR };
    Attr::dialect(cx, def, &[Some(int(cx, (level as i32).into())), Some(control)])
}
