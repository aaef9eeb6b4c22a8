//! Has each dialect check the attributes that carry its prefix.

use crate::def::Common;
use crate::interfaces::{AttrSite, VerifyAttribute};
use crate::interned::NamedAttr;
use crate::{Function, Op, Result, Scope};

#[inline]
pub(super) fn check_own(scope: &Scope<'_>, op: Op) -> Result {
    op.attrs(scope).iter().try_for_each(|&entry| check(scope, op, AttrSite::Op, entry))
}

/// Checks the attributes of a function's arguments and results.
pub(super) fn check_signature(scope: &Scope<'_>, op: Op) -> Result {
    if op.interface::<Function>(scope).is_none() {
        return Ok(());
    }
    let sites =
        [(Common::ArgAttrs, AttrSite::Argument as fn(usize) -> AttrSite), (Common::ResultAttrs, AttrSite::Result)];
    for (name, site) in sites {
        let dicts = op.common_attr(scope, name).and_then(|dicts| dicts.as_array(scope)).unwrap_or_default();
        for (position, dict) in dicts.iter().enumerate() {
            let entries = dict.as_dict(scope).unwrap_or_default();
            entries.iter().try_for_each(|&entry| check(scope, op, site(position), entry))?;
        }
    }
    Ok(())
}

fn check(scope: &Scope<'_>, op: Op, site: AttrSite, entry: NamedAttr) -> Result {
    let view = scope.view();
    let name = entry.name.bytes(scope);
    let dialect = memchr::memchr(b'.', name).and_then(|dot| view.dialect(&name[..dot]));
    match dialect.and_then(|dialect| view.interface::<VerifyAttribute>(dialect)) {
        Some(verify) => verify.0(op, site, entry, scope),
        None => Ok(()),
    }
}
