//! The global variables that functions ask their module for.

use tessir_dialects::spirv::spec::{BuiltIn, StorageClass};
use tessir_dialects::spirv::{self, AddressOfOp, Enumerant, GlobalVariableOp, LoadOp};
use tessir_engine::*;

use super::Lowering;

struct Request {
    ty: Type,
    /// Workgroup memory, where it is no built-in.
    built_in: Option<BuiltIn>,
    /// The op that takes its address, and then the isolated ops around that.
    path: Vec<Op>,
}

/// Requests, in source order.
#[derive(Default)]
pub(super) struct Globals(Vec<Request>);

impl FromIterator<Self> for Globals {
    fn from_iter<I: IntoIterator<Item = Self>>(all: I) -> Self {
        Self(all.into_iter().flat_map(|own| own.0).collect())
    }
}

impl Globals {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn seen_from_outside(mut self, owner: Op) -> Self {
        self.0.iter_mut().for_each(|request| request.path.push(owner));
        self
    }

    /// Adds the variables to the start of a module's body, under names that are free, and tells their users.
    pub fn declare(self, cx: &Context, ir: &mut Body) {
        let Some(block) = ir.entry().filter(|_| !self.is_empty()) else { return };
        let mut taken: HashSet<Ident> = block.ops(ir).filter_map(|op| op.symbol_name(ir)).collect();
        let variables = block.ops(ir).filter_map(|op| op.cast::<GlobalVariableOp>(ir));
        let mut built_ins: HashMap<(Ident, Type), Ident> =
            variables.filter_map(|own| Some(((own.built_in(ir)?, own.r#type(ir)), own.sym_name(ir)))).collect();
        let mut next = 0;
        for Request { ty, built_in, path } in self.0 {
            let keyword = built_in.map(|built_in| Ident::new(cx, built_in.keyword()));
            let known = keyword.and_then(|keyword| built_ins.get(&(keyword, ty)).copied());
            let name = known.unwrap_or_else(|| {
                let mut name = built_in.map(|built_in| format!("__builtin__{}__", built_in.keyword()));
                let name = loop {
                    let text = name.take().unwrap_or_else(|| {
                        next += 1;
                        format!("{}{}", if built_in.is_some() { "__builtin__" } else { "__workgroup_mem__" }, next - 1)
                    });
                    if taken.insert(Ident::new(cx, &text)) {
                        break Ident::new(cx, text);
                    }
                };
                let (start, location) = (Position::start(ir, block), path[path.len() - 1].location(ir));
                let b = &mut Builder::new(cx, ir, start, location);
                GlobalVariableOp::build(b, ty, name).set_built_in(b, keyword);
                built_ins.extend(keyword.map(|keyword| ((keyword, ty), name)));
                name
            });
            let body = path[1..].iter().rev().fold(&mut *ir, |ir, owner| owner.body_mut(ir));
            body.set_prop(path[0], AddressOfOp::VARIABLE, Some(Attr::symbol(name)));
        }
    }
}

impl Lowering<'_> {
    fn address(&mut self, ty: Type, built_in: Option<BuiltIn>) -> Value {
        let unnamed = Ident::new(self, "");
        let op = AddressOfOp::build(self, ty, unnamed);
        self.globals.0.push(Request { ty, built_in, path: vec![*op] });
        op.pointer(self)
    }

    /// The address of new workgroup memory, as a pointer of the type `ty`.
    pub(super) fn workgroup_memory(&mut self, ty: Type) -> Value {
        self.address(ty, None)
    }

    /// Reads a built-in variable of the type `ty`.
    pub(super) fn built_in(&mut self, built_in: BuiltIn, ty: Type) -> Value {
        let address = self.address(spirv::pointer(self, ty, StorageClass::Input), Some(built_in));
        LoadOp::emit(self, address)
    }
}
