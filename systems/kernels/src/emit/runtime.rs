//! The functions of Tessir's run time that the generated code calls.

use tessir_engine::{Builder, Context, Ident, Type, Value};
use tessir_llvm_dialects::llvm;

#[derive(Clone, Copy)]
pub(crate) enum Runtime {
    /// `(kernel, arguments, units, shares)`
    Launch,
    /// `(kernel, arguments, units, shares, label, operations)`
    LaunchProfiled,
    /// `(keeper, bytes) -> start`
    TakeArena,
    /// `(keeper, start)`
    KeepArena,
}

impl Runtime {
    pub(crate) fn name(self, cx: &Context) -> Ident {
        let name = match self {
            Self::Launch => "tessirLaunch",
            Self::LaunchProfiled => "tessirLaunchProfiled",
            Self::TakeArena => "tessirTakeArena",
            Self::KeepArena => "tessirKeepArena",
        };
        Ident::new(cx, name)
    }

    fn result(self, cx: &Context) -> Option<Type> {
        matches!(self, Self::TakeArena).then(|| llvm::pointer(cx, 0))
    }

    pub(crate) fn ty(self, cx: &Context) -> Type {
        let pointer = llvm::pointer(cx, 0);
        let parameters: &[Type] = match self {
            Self::Launch => &[pointer, pointer, Type::I64, Type::I64],
            Self::LaunchProfiled => &[pointer, pointer, Type::I64, Type::I64, pointer, Type::I64],
            Self::TakeArena => &[pointer, Type::I64],
            Self::KeepArena => &[pointer, pointer],
        };
        llvm::function(cx, self.result(cx), parameters, false)
    }

    pub(crate) fn call(self, b: &mut Builder<'_>, arguments: &[Value]) -> Option<Value> {
        let cx = b.cx();
        llvm::CallOp::direct(b, self.result(cx), self.name(cx), arguments).result(b)
    }
}
