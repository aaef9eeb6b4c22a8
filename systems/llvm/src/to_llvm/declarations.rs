//! The functions and strings that lowered code needs in its module.

use tessir_engine::arena::{Address, TypeList};
use tessir_engine::interned::{AttrKind, DenseElements};
use tessir_engine::*;
use tessir_llvm_dialects::llvm::{self, GepIndex};

use super::Lowering;

type BuildBody = fn(&mut Builder<'_>, Block);

enum Need {
    /// A function's name and type, and whether it is declared at the end of the module.
    Function(Ident, Type, bool),
    /// An internal function's name and type, and what builds its body from the first block on.
    Helper(Ident, Type, BuildBody),
    /// An internal global, with its user as for a string.
    Global { naming: Naming, global: Global, user: Address },
    /// A constant string whose name starts with `stem`. `user` is the `addressof` that names it once it has a name.
    String { stem: &'static str, bytes: Attr, ty: Type, user: Address },
}

/// A global. One with a value is constant. It is internal, but for an array of no bytes, which the launch provides.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Global {
    pub(super) ty: Type,
    pub(super) value: Option<Attr>,
    pub(super) space: u32,
    pub(super) alignment: Option<i64>,
}

#[derive(Clone, Copy)]
pub(super) enum Naming {
    /// Equal globals are one, at the start of the module, named by this stem and a number.
    Numbered(&'static str),
    /// It is its user's own, just before that one's function, and has this name if that is free.
    Own(Ident),
}

/// What a body and those inside it need, in source order.
#[derive(Default)]
pub(super) struct Needs(Vec<(Need, Location)>);

impl FromIterator<Needs> for Needs {
    fn from_iter<I: IntoIterator<Item = Needs>>(all: I) -> Self {
        let mut functions = HashSet::default();
        let is_new = |need: &(Need, Location)| !matches!(need.0, Need::Function(name, ..) if !functions.insert(name));
        Self(all.into_iter().flat_map(|needs| needs.0).filter(is_new).collect())
    }
}

impl Needs {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds what is missing to the start of the symbol table `ir`.
    pub(super) fn declare(self, cx: &Context, ir: &mut Body) {
        let Some(block) = ir.entry().filter(|_| !self.is_empty()) else { return };
        let mut taken: HashSet<Ident> = block.ops(ir).filter_map(|op| op.symbol_name(ir)).collect();
        let mut suffixes = HashMap::<Ident, usize>::default();
        let mut shared = HashMap::default();
        let mut unused_name = |taken: &mut HashSet<Ident>, stem: Ident, is_numbered: bool| {
            let mut name = Some(stem).filter(|_| !is_numbered);
            let suffix = suffixes.entry(stem).or_default();
            loop {
                match name {
                    Some(name) if taken.insert(name) => return name,
                    _ => name = Some(Ident::new(cx, format!("{}_{suffix}", stem.text(cx)))),
                }
                *suffix += 1;
            }
        };
        for (need, location) in self.0 {
            let position = Position::start(ir, block);
            let mut b = Builder::new(cx, ir, position, location);
            match need {
                Need::Function(name, ty, is_last) => {
                    b.position = if is_last { Position::End(block) } else { position };
                    if taken.insert(name) {
                        llvm::FuncOp::declare(&mut b, name, ty);
                    }
                }
                Need::Helper(name, ty, build) => {
                    if taken.insert(name) {
                        define_helper(&mut b.at(Position::End(block)), name, ty, build);
                    }
                }
                Need::Global { naming: Naming::Own(stem), global, user } => {
                    let function =
                        b.op_around(user.body()).ok().flatten().filter(|owner| owner.block(&b) == Some(block));
                    b.position = function.map_or(position, Position::Before);
                    let name = global.define(&mut b, unused_name(&mut taken, stem, false));
                    name_user(ir, user, name);
                }
                Need::Global { naming: Naming::Numbered(stem), global, user } => {
                    let define = || global.define(&mut b, unused_name(&mut taken, Ident::new(cx, stem), true));
                    let name = *shared.entry((stem, global)).or_insert_with(define);
                    name_user(ir, user, name);
                }
                Need::String { stem, bytes, ty, user } => {
                    let name = unused_name(&mut taken, Ident::new(cx, stem), false);
                    let global = llvm::GlobalOp::build(&mut b, name, ty, llvm::Linkage::Private);
                    global.set_constant(ir, true).set_value(ir, Some(bytes));
                    name_user(ir, user, name);
                }
            }
        }
    }
}

impl Global {
    fn define(self, b: &mut Builder<'_>, name: Ident) -> Ident {
        let is_empty = self.value.is_none() && self.ty == llvm::array(b, 0, Type::I8);
        let linkage = if is_empty { llvm::Linkage::External } else { llvm::Linkage::Internal };
        let global = llvm::GlobalOp::build(b, name, self.ty, linkage);
        global.set_constant(b, self.value.is_some()).set_value(b, self.value);
        global.set_addr_space(b, self.space as i32).set_alignment(b, self.alignment);
        name
    }
}

fn define_helper(b: &mut Builder<'_>, name: Ident, ty: Type, build: BuildBody) {
    let function = llvm::FuncOp::declare(b, name, ty).set_linkage(b, llvm::Linkage::Internal);
    let params: TypeList = function.function_type(b).params.iter().collect();
    let region = function.body_region(b);
    let entry = function.body_mut(b).append_block(region, &params);
    build(&mut b.inside(*function, entry), entry);
}

/// Makes the `addressof` at `user` name its global, unless a later rewrite has erased it.
fn name_user(ir: &mut Body, user: Address, name: Ident) {
    if let Ok((body, user)) = user.get_mut(ir) {
        llvm::AddressOfOp::wrap(user).set_global_name(body, name);
    }
}

impl Lowering<'_> {
    /// Builds a call of the external function `name`, which is declared in the module if nothing there has that name.
    pub fn call(&mut self, name: &str, result: Option<Type>, arguments: &[Value]) -> Option<Value> {
        let name = Ident::new(self, name);
        let params: TypeList = arguments.iter().map(|argument| argument.ty(self)).collect();
        self.declare(name, llvm::function(self, result, &params, false), false);
        llvm::CallOp::direct(self, result, name, arguments).result(self)
    }

    /// Has the function `name` declared at the start or the end of the module, if nothing there has that name.
    pub(super) fn declare(&mut self, name: Ident, ty: Type, is_last: bool) {
        if !self.needs.0.iter().rev().take(32).any(|need| matches!(need.0, Need::Function(known, ..) if known == name))
        {
            let need = (Need::Function(name, ty, is_last), self.location);
            self.needs.0.push(need);
        }
    }

    /// Has the internal function `name` defined in the module, if nothing there has that name.
    pub(super) fn define(&mut self, name: Ident, ty: Type, build: BuildBody) {
        let need = (Need::Helper(name, ty, build), self.location);
        self.needs.0.push(need);
    }

    /// Builds the address of `global`.
    pub(super) fn global(&mut self, naming: Naming, global: Global) -> Value {
        let pointer = llvm::pointer(self, global.space);
        let unnamed = Ident::new(self, "");
        let location = self.location;
        let user = llvm::AddressOfOp::build(self, pointer, unnamed);
        let address_of = Body::address(self, *user);
        self.needs.0.push((Need::Global { naming, global, user: address_of }, location));
        user.res(self)
    }

    /// Builds the address of a new constant that holds `text` and a zero byte. Its name starts with `stem`.
    pub fn c_string(&mut self, stem: &'static str, text: &[u8]) -> Value {
        let cx = self.cx();
        let data = [text, &[0]].concat();
        let bytes = Attr::new(
            cx,
            AttrKind::Dense(DenseElements { ty: Type::tensor(cx, &[data.len() as i64], Type::I8), data: &data }),
        );
        let ty = llvm::array(cx, data.len() as u64, Type::I8);
        let user = llvm::AddressOfOp::build(self, llvm::pointer(cx, 0), Ident::new(cx, stem));
        let address = user.res(self);
        let location = self.location;
        let address_of = Body::address(self, *user);
        self.needs.0.push((Need::String { stem, bytes, ty, user: address_of }, location));
        self.element_address(ty, address, GepIndex::Constant(0))
    }
}
