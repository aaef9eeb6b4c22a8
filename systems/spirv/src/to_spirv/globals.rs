//! The global variables that functions ask their module for.

use tessir_engine::arena::Address;
use tessir_engine::*;
use tessir_spirv_dialects::spirv::spec::{BuiltIn, StorageClass};
use tessir_spirv_dialects::spirv::{
    self, AddressOfOp, BitcastOp, Enumerant, GlobalVariableOp, LoadOp, SpecConstantCompositeOp, SpecConstantOp,
    SpirvType,
};

use super::Lowering;

#[derive(Clone, Copy)]
enum Contents {
    Scratch,
    BuiltIn(BuiltIn),
    /// These bytes, and a zero.
    Text(Ident),
}

struct Request {
    ty: Type,
    contents: Contents,
    /// The op that takes its address.
    user: Address,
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

    /// Adds the variables to the start of a module's body, under names that are free, and tells their users.
    pub fn declare(self, cx: &Context, ir: &mut Body) {
        let Some(block) = ir.entry().filter(|_| !self.is_empty()) else { return };
        let mut taken: HashSet<Ident> = block.ops(ir).filter_map(|op| op.symbol_name(ir)).collect();
        let variables = block.ops(ir).filter_map(|op| op.cast::<GlobalVariableOp>(ir));
        let mut built_ins: HashMap<(Ident, Type), Ident> =
            variables.filter_map(|own| Some(((own.built_in(ir)?, own.r#type(ir)), own.sym_name(ir)))).collect();
        let mut counts: HashMap<String, usize> = HashMap::default();
        let mut free_name = |stem: &str, is_numbered: bool| loop {
            let count = counts.entry(stem.into()).or_default();
            let name = Ident::new(cx, if is_numbered || *count > 0 { format!("{stem}{count}") } else { stem.into() });
            *count += 1;
            if taken.insert(name) {
                break name;
            }
        };
        for Request { ty, contents, user } in self.0 {
            // A later rewrite may have erased the user.
            let Ok((_, op)) = user.get(ir) else { continue };
            let location = ir.op_around(user.body()).ok().flatten().unwrap_or(op).location(ir);
            let start = Position::start(ir, block);
            let b = &mut Builder::new(cx, ir, start, location);
            let name = match contents {
                Contents::Scratch => GlobalVariableOp::build(b, ty, free_name("__workgroup_mem__", true)).sym_name(b),
                Contents::BuiltIn(built_in) => {
                    let keyword = Ident::new(cx, built_in.keyword());
                    *built_ins.entry((keyword, ty)).or_insert_with(|| {
                        let name = free_name(&format!("__builtin__{}__", built_in.keyword()), false);
                        GlobalVariableOp::build(b, ty, name).set_built_in(b, Some(keyword)).sym_name(b)
                    })
                }
                // A global variable can start only with a specialization constant.
                Contents::Text(text) => {
                    let name = free_name("printfMsg", true);
                    let letter = |&byte: &u8| {
                        let own = free_name(&format!("{}_sc", name.text(cx)), true);
                        let value = Attr::int(cx, Type::I8, (byte as i8).into());
                        SpecConstantOp::build(b, own, value).sym_name(b)
                    };
                    let letters = text.bytes(cx).iter().chain(&[0]).map(letter).collect();
                    let whole = free_name(&format!("{}_scc", name.text(cx)), false);
                    SpecConstantCompositeOp::build(b, spirv::pointee(cx, ty).unwrap_or(ty), whole, letters);
                    GlobalVariableOp::build(b, ty, name).set_initializer(b, Some(whole)).sym_name(b)
                }
            };
            if let Ok((body, op)) = user.get_mut(ir) {
                body.set_prop(op, AddressOfOp::VARIABLE, Some(Attr::symbol(name)));
            }
        }
    }
}

impl Lowering<'_> {
    fn address(&mut self, ty: Type, contents: Contents) -> Value {
        let unnamed = Ident::new(self, "");
        let op = AddressOfOp::build(self, ty, unnamed);
        let user = Body::address(self, *op);
        self.globals.0.push(Request { ty, contents, user });
        op.pointer(self)
    }

    /// The address of new workgroup memory, as a pointer of the type `ty`.
    pub(super) fn workgroup_memory(&mut self, ty: Type) -> Value {
        self.address(ty, Contents::Scratch)
    }

    /// The address of the first byte of a constant string.
    pub(super) fn c_string(&mut self, text: Ident) -> Value {
        let array = SpirvType::Array(Type::I8, text.bytes(self).len() as u32 + 1, 0).get(self);
        let [whole, first] = [array, Type::I8].map(|ty| spirv::pointer(self, ty, StorageClass::UniformConstant));
        let address = self.address(whole, Contents::Text(text));
        BitcastOp::emit(self, first, address)
    }

    /// Reads a built-in variable of the type `ty`.
    pub(super) fn built_in(&mut self, built_in: BuiltIn, ty: Type) -> Value {
        let address = self.address(spirv::pointer(self, ty, StorageClass::Input), Contents::BuiltIn(built_in));
        LoadOp::emit(self, address)
    }
}
