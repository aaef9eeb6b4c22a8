//! The `dlti` dialect: attributes that describe a target's data layout and devices, and [`DataLayout`], which reads
//! them.

mod check;
mod layout;

pub use layout::DataLayout;

use tessir_engine::interned::AttrKind;
use tessir_engine::text::{AttrPrinter, Parser, TokenKind};
use tessir_engine::{Attr, Context, DialectDef, HashSet, Implementation, Result};

use tessir_core_dialects::schema::param::{Any, Bool, List, Param, Syntax, U64};
use tessir_core_dialects::{params, records};

/// The dialect's descriptor.
pub static DIALECT: DialectDef =
    DialectDef::new("dlti").attrs(RECORDS).implements(&[Implementation::of(&check::VERIFY)]);

records! { DIALECT;
    /// A value for a type or a name.
    Entry = "dlti.dl_entry" { key: Key, value: Any }.listed(", ");
    /// A data layout: a list of [`Entry`].
    Spec = "dlti.dl_spec" { [entries]: Entries }.listed("").checked(check_keys);
    /// Any facts about a target: a list of [`Entry`].
    Map = "dlti.map" { [entries]: Entries }.listed("").checked(check_keys);
    /// The facts about one device: a list of [`Entry`] with names as keys.
    DeviceSpec = "dlti.target_device_spec" { entries: Entries }.listed("").checked(check_device);
    /// A [`DeviceSpec`] for the name of each device.
    SystemSpec = "dlti.target_system_spec" { entries: Entries }.listed("").checked(check_system);
    /// The alignment of pointers to functions, in bits.
    FunctionPointerAlignment = "dlti.function_pointer_alignment" {
        alignment: U64,
        function_dependent: Bool,
    }.listed(", function_dependent = ");
}

params! {
    /// A type or a string.
    Key => Option<Attr>,
        Syntax::new(parse_key, |p, attr| p.attr(attr))
            .accepting(|cx, key| key.as_type().is_some() || key.as_string(cx).is_some()),
        |_, stored| stored;
    /// Entries, each written as `key = value`.
    Entries => &'a [Attr],
        Syntax::new(parse_entries, print_entries).accepting(<List<Entry>>::SYNTAX.accepts).zero_by_default(),
        <List<Entry>>::get,
        &'a [Entry] => <List<Entry>>::store;
}

/// The keys and values of one of the dialect's lists of entries; nothing for another attribute.
pub fn entries(cx: &Context, list: Attr) -> impl Iterator<Item = (Attr, Attr)> + Clone {
    let items = match list.kind(cx) {
        AttrKind::Dialect(def, &[items]) if def.dialect() == &DIALECT => Entries::get(cx, items),
        _ => &[],
    };
    items.iter().filter_map(|&item| Entry::of(cx, item)).filter_map(|entry| entry.key(cx).zip(entry.value(cx)))
}

/// The value that `keys` lead to through nested lists of entries.
pub fn query(cx: &Context, list: Attr, keys: &[Attr]) -> Option<Attr> {
    keys.iter().try_fold(list, |list, &key| Some(entries(cx, list).find(|entry| entry.0 == key)?.1))
}

fn parse_key(p: &mut Parser<'_>) -> Result<Attr> {
    match p.kind() {
        TokenKind::String => Ok(p.string()?.into()),
        _ if p.at_type() => Ok(p.ty()?.into()),
        _ => Err(p.expected("a type or a string as a key")),
    }
}

fn parse_entries(p: &mut Parser<'_>) -> Result<Attr> {
    let mut items = Vec::new();
    while items.is_empty() || p.eat(TokenKind::Comma) {
        items.push(if p.at(TokenKind::HashIdent) {
            p.stripped_attr(Entry::ATTR)?
        } else {
            let key = parse_key(p)?;
            p.expect(TokenKind::Equal)?;
            let value = p.attr()?;
            Entry::build(p, key, value).attr()
        });
    }
    Ok(Attr::array(p, &items))
}

fn print_entries(p: &mut AttrPrinter<'_>, list: Attr) {
    let cx = p.cx();
    p.separated(
        Entries::get(cx, Some(list)).iter().filter_map(|item| item.params(cx, Entry::ATTR)),
        ", ",
        |p, parts| {
            p.separated(parts.iter().flatten(), " = ", |p, &part| p.attr(part));
        },
    );
}

fn check_keys(cx: &Context, list: Attr) -> Result<(), String> {
    let mut seen = HashSet::default();
    entries(cx, list).try_for_each(|(key, _)| match key.as_string(cx) {
        Some(name) if name.bytes(cx).is_empty() => Err("a key cannot be the empty string".into()),
        _ if !seen.insert(key) => Err(format!("the key {} is given twice", key.display(cx))),
        _ => Ok(()),
    })
}

fn check_device(cx: &Context, list: Attr) -> Result<(), String> {
    match entries(cx, list).find_map(|(key, _)| key.as_type()) {
        Some(ty) => Err(format!("expected a string as a key, found the type '{}'", ty.display(cx))),
        None => check_keys(cx, list),
    }
}

fn check_system(cx: &Context, list: Attr) -> Result<(), String> {
    match entries(cx, list).find(|&(_, value)| DeviceSpec::of(cx, value).is_none()) {
        Some((key, _)) => Err(format!("the device {} needs a #dlti.target_device_spec", key.display(cx))),
        None => check_device(cx, list),
    }
}
