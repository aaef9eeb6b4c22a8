//! The functions and strings that lowered code needs in its module.

use tessir_dialects::llvm::{self, GepIndex};
use tessir_engine::*;

use super::Lowering;

enum Need {
    /// A function's name and type.
    Function(Ident, Type),
    /// A constant string whose name starts with `stem`. `user` is the `addressof` that names it once it has a name, and
    /// `owners` are the isolated ops that hold `user`, innermost first.
    String { stem: &'static str, bytes: Attr, ty: Type, user: Op, owners: Vec<Op> },
}

/// What a body and those inside it need, in source order.
#[derive(Default)]
pub(super) struct Needs(Vec<(Need, Location)>);

impl FromIterator<Needs> for Needs {
    fn from_iter<I: IntoIterator<Item = Needs>>(all: I) -> Self {
        let mut functions = HashSet::default();
        let is_new = |need: &(Need, Location)| !matches!(need.0, Need::Function(name, _) if !functions.insert(name));
        Self(all.into_iter().flat_map(|needs| needs.0).filter(is_new).collect())
    }
}

impl Needs {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The same needs, for the body that holds `owner`.
    pub(super) fn seen_from_outside(mut self, owner: Op) -> Self {
        for (need, _) in &mut self.0 {
            if let Need::String { owners, .. } = need {
                owners.push(owner);
            }
        }
        self
    }

    /// Adds what is missing to the start of the symbol table `ir`.
    pub(super) fn declare(self, cx: &Context, ir: &mut Body) {
        let Some(block) = ir.entry().filter(|_| !self.is_empty()) else { return };
        let mut taken: HashSet<Ident> = block.ops(ir).filter_map(|op| op.symbol_name(ir)).collect();
        let mut suffixes = HashMap::<&str, usize>::default();
        for (need, location) in self.0 {
            let position = Position::start(ir, block);
            let mut b = Builder::new(cx, ir, position, location);
            match need {
                Need::Function(name, ty) => _ = taken.insert(name).then(|| llvm::FuncOp::declare(&mut b, name, ty)),
                Need::String { stem, bytes, ty, user, owners } => {
                    let (mut name, suffix) = (Ident::new(cx, stem), suffixes.entry(stem).or_default());
                    while !taken.insert(name) {
                        name = Ident::new(cx, format!("{stem}_{suffix}"));
                        *suffix += 1;
                    }
                    let global = llvm::GlobalOp::build(&mut b, name, ty, llvm::Linkage::Private);
                    global.set_constant(ir, true).set_value(ir, Some(bytes));
                    let body = owners.iter().rev().fold(&mut *ir, |body, owner| owner.body_mut(body));
                    llvm::AddressOfOp::wrap(user).set_global_name(body, name);
                }
            }
        }
    }
}

impl Lowering<'_> {
    /// Builds a call of the external function `name`, which is declared in the module if nothing there has that name.
    pub fn call(&mut self, name: &str, result: Option<Type>, arguments: &[Value]) -> Option<Value> {
        let name = Ident::new(self, name);
        if !self.needs.0.iter().rev().take(32).any(|need| matches!(need.0, Need::Function(known, _) if known == name)) {
            let params: TypeList = arguments.iter().map(|argument| argument.ty(self)).collect();
            let need = (Need::Function(name, llvm::function(self, result, &params, false)), self.location);
            self.needs.0.push(need);
        }
        llvm::CallOp::direct(self, result, name, arguments).result(self)
    }

    /// Builds the address of a new constant that holds `text` and a zero byte. Its name starts with `stem`.
    pub fn c_string(&mut self, stem: &'static str, text: &[u8]) -> Value {
        let (cx, data) = (self.cx(), [text, &[0]].concat());
        let bytes = Attr::new(
            cx,
            AttrKind::Dense(DenseElements { ty: Type::tensor(cx, &[data.len() as i64], Type::I8), data: &data }),
        );
        let (ty, user) = (
            llvm::array(cx, data.len() as u64, Type::I8),
            llvm::AddressOfOp::build(self, llvm::pointer(cx, 0), Ident::new(cx, stem)),
        );
        let (address, location) = (user.res(self), self.location);
        self.needs.0.push((Need::String { stem, bytes, ty, user: *user, owners: Vec::new() }, location));
        self.element_address(ty, address, GepIndex::Constant(0))
    }
}
