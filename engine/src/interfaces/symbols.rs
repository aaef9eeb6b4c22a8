//! The visibility of symbols. [`Scope`](crate::Scope) looks them up.

use crate::def::Common;
use crate::{Attr, Body, Context, Op};

/// Who may refer to a symbol.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Visibility {
    /// Anyone, also from outside the IR.
    Public,
    /// Only ops in its own symbol table.
    Private,
    /// Only ops in the IR.
    Nested,
}

impl Visibility {
    pub(crate) fn from_attr(cx: &Context, attr: Attr) -> Option<Self> {
        let name = attr.as_string(cx)?;
        [Self::Public, Self::Private, Self::Nested].into_iter().find(|visibility| name.is(cx, visibility.keyword()))
    }

    /// Its keyword.
    pub const fn keyword(self) -> &'static str {
        match self {
            Self::Public => "public",
            Self::Private => "private",
            Self::Nested => "nested",
        }
    }
}

impl Op {
    /// The name of the property or attribute that has a symbol's name.
    pub const SYMBOL_NAME: &str = Common::SymbolName.name();
    /// The name of the property or attribute that has a symbol's visibility.
    pub const SYMBOL_VISIBILITY: &str = Common::Visibility.name();

    /// Who may refer to the symbol that the op defines.
    pub fn visibility(self, ir: &Body) -> Visibility {
        self.common_attr(ir, Common::Visibility)
            .and_then(|attr| Visibility::from_attr(ir, attr))
            .unwrap_or(Visibility::Public)
    }
}

impl Body {
    /// Sets who may refer to the symbol that `op` defines.
    pub fn set_visibility(&mut self, op: Op, visibility: Visibility) {
        let attr = (visibility != Visibility::Public).then(|| Attr::string(self, visibility.keyword()));
        self.set_attr(op, Common::Visibility.name(), attr);
    }
}
