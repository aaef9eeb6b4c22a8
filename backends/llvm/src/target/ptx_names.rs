//! The names that symbols have in PTX, which allows fewer than MLIR does.

use std::fmt::Write;

use inkwell::module::{Linkage, Module};

/// Words that have the form of a name, but that `ptxas` takes for something else.
const RESERVED: [&[u8]; 5] = [b"_", b"$", b"WARP_SZ", b"function_name", b"inlined_at"];

/// `name` with each byte that PTX does not allow at its place as `$` and two hexadecimal digits.
pub(crate) fn ptx_name(name: &[u8]) -> String {
    let has_bad_start = RESERVED.contains(&name) || name.first().is_some_and(u8::is_ascii_digit);
    let mut text = String::new();
    for (position, &byte) in name.iter().enumerate() {
        let is_allowed = byte.is_ascii_alphanumeric() || b"_$".contains(&byte);
        if is_allowed && !(position == 0 && has_bad_start) {
            text.push(byte.into());
        } else {
            _ = write!(text, "${byte:02X}");
        }
    }
    text
}

/// Gives each symbol of `module` its name in PTX.
///
/// # Errors
/// If two symbols that the host can ask for would get the same name.
pub(super) fn rename_symbols(module: &Module<'_>) -> Result<(), String> {
    for symbol in super::link::symbols(module) {
        let old = symbol.get_name().to_owned();
        let new = ptx_name(old.as_bytes());
        if new.as_bytes() == old.as_bytes() || old.as_bytes().starts_with(b"llvm.") {
            continue;
        }
        symbol.set_name(&new);
        let is_local = matches!(symbol.get_linkage(), Linkage::Internal | Linkage::Private);
        if !is_local && symbol.get_name().to_bytes() != new.as_bytes() {
            return Err(format!("PTX has one name for '{}' and '{new}'; rename one of them", old.to_string_lossy()));
        }
    }
    Ok(())
}
