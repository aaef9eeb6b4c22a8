//! The globals that constant tensors become.

use tessir_core_dialects::memref::{GetGlobalOp, GlobalOp};
use tessir_engine::arena::Address;
use tessir_engine::interfaces::Visibility;
use tessir_engine::{Attr, Body, Builder, Context, HashMap, HashSet, Ident, Op, OpKind, Position, Type};

/// A `memref.get_global` that has no name yet, and the value of its global.
pub(super) type Constant = (Address<Op>, Attr);

/// Gives each of `constants` a global in the symbol table whose body is `ir`. Equal values share one.
pub(super) fn define(cx: &Context, ir: &mut Body, constants: &[Constant], alignment: Option<i64>) {
    let Some(block) = ir.entry().filter(|_| !constants.is_empty()) else { return };
    let mut names = Names { taken: block.ops(ir).filter_map(|op| op.symbol_name(ir)).collect(), ..Names::default() };
    let reusable = block.ops(ir).filter_map(|op| op.cast::<GlobalOp>(ir));
    let reusable = reusable.filter(|global| global.constant(ir) && global.alignment(ir) == alignment);
    let mut globals: HashMap<(Attr, Type), Ident> =
        reusable.filter_map(|old| Some(((old.initial_value(ir)?, old.ty(ir)), old.sym_name(ir)))).collect();
    for &(address, value) in constants {
        // What nothing uses has been erased.
        let Ok((body, user)) = address.get(ir) else { continue };
        let ty = user.result_at(body, 0).ty(body);
        let location = user.location(body);
        let name = *globals.entry((value, ty)).or_insert_with(|| {
            let name = names.fresh(cx, ty);
            let start = Position::start(ir, block);
            let b = &mut Builder::new(cx, ir, start, location);
            let global = GlobalOp::build(b, name, ty).set_initial_value(b, Some(value));
            global.set_constant(b, true).set_alignment(b, alignment);
            b.set_visibility(*global, Visibility::Private);
            name
        });
        let (body, user) = address.get_mut(ir).expect("it has just been found");
        GetGlobalOp::wrap(user).set_global(body, name);
    }
}

#[derive(Default)]
struct Names {
    taken: HashSet<Ident>,
    /// The next suffix to try for each type.
    suffixes: HashMap<Type, usize>,
}

impl Names {
    fn fresh(&mut self, cx: &Context, ty: Type) -> Ident {
        let sizes: Vec<String> = ty.shape(cx).unwrap_or_default().iter().map(i64::to_string).collect();
        let stem = format!("__constant_{}x{}", sizes.join("x"), ty.element_or_self(cx).display(cx));
        let mut name = Ident::new(cx, &stem);
        while !self.taken.insert(name) {
            let suffix = self.suffixes.entry(ty).or_default();
            name = Ident::new(cx, format!("{stem}_{suffix}"));
            *suffix += 1;
        }
        name
    }
}
