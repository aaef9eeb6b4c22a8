//! The `llvm` dialect.

use tessir_engine::{DialectDef, enumeration};

/// The dialect's descriptor.
pub static DIALECT: DialectDef = DialectDef::new("llvm").partial().attrs(&[Linkage::ATTR]);

enumeration! {
    /// How the linker treats a symbol.
    pub enum Linkage as DIALECT["llvm.linkage"] {
        External = 0 "external", AvailableExternally = 1 "available_externally", Linkonce = 2 "linkonce",
        LinkonceODR = 3 "linkonce_odr", Weak = 4 "weak", WeakODR = 5 "weak_odr", Appending = 6 "appending",
        Internal = 7 "internal", Private = 8 "private", ExternWeak = 9 "extern_weak", Common = 10 "common",
    }
}
