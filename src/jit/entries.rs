//! The functions of a module that the host will call, with the types that they had before lowering.

use tessir_engine::interned::NamedAttr;
use tessir_engine::{
    Attr, Body, Builder, Context, Diagnostic, FunctionType, HashMap, HashSet, Ident, Location, Module, Position,
    Result, Type,
};

use super::AnyTensor;
use crate::dialects::bufferization::WRITABLE;
use crate::dialects::func::{CallOp, FuncOp, ReturnOp};

/// Some `func.func`s of a module.
pub struct Entries {
    pub(super) cx: Context,
    location: Location,
    functions: HashMap<String, Function>,
    /// The symbol to call for each.
    pub(super) symbols: Vec<String>,
}

pub(super) struct Function {
    pub(super) index: usize,
    pub(super) location: Location,
    pub(super) inputs: Vec<Type>,
    pub(super) results: Vec<Type>,
}

impl Entries {
    /// The functions at the top of `module` that have a body and a name that `is_wanted` accepts. It comes before
    /// lowering, and adds to the module what keeps their tensor arguments unchanged.
    pub fn select(module: &mut Module, is_wanted: impl Fn(&str) -> bool) -> Self {
        let location = module.op().location(module.ir());
        let ir = module.body();
        let cx = ir.context().clone();
        let top_level = || ir.entry().into_iter().flat_map(|block| block.ops(ir));
        let mut taken: HashSet<Ident> = top_level().filter_map(|op| op.symbol_name(ir)).collect();
        let wanted = top_level().filter_map(|op| op.cast::<FuncOp>(ir));
        let wanted: Vec<FuncOp> =
            wanted.filter(|func| !func.is_declaration(ir) && is_wanted(&func.sym_name(ir).text(ir))).collect();

        let mut entries = Self { cx, location, functions: HashMap::default(), symbols: Vec::new() };
        for (index, func) in wanted.into_iter().enumerate() {
            let ir = module.body();
            let name = func.sym_name(ir).text(ir).to_string();
            let signature = func.function_type(ir);
            let inputs = signature.inputs.to_vec();
            let function = Function { index, location: func.location(ir), inputs, results: signature.results.to_vec() };
            let mut symbol = name.clone();
            if function.inputs.iter().any(|ty| ty.is_tensor(ir)) {
                while !taken.insert(Ident::new(ir, &symbol)) {
                    symbol += ".entry";
                }
                add_wrapper(&entries.cx, module.body_mut(), func, &function, &symbol);
            }
            entries.symbols.push(symbol);
            entries.functions.insert(name, function);
        }
        entries
    }

    /// The types of the function called `name`, if it is among these.
    pub fn signature(&self, name: &str) -> Option<FunctionType<'_>> {
        self.functions.get(name).map(|function| FunctionType { inputs: &function.inputs, results: &function.results })
    }

    /// Checks, with no need to compile, that [`call_any`](super::Executable::call_any) can pass `arguments`.
    ///
    /// # Errors
    /// If it cannot.
    pub fn check(&self, name: &str, arguments: &[AnyTensor]) -> Result {
        let function = self.function(name)?;
        let words = super::any::pack(&self.cx, arguments, &function.inputs, &mut Vec::new());
        words.map(drop).map_err(|problem| function.refusal(name, &problem))
    }

    pub(super) fn function(&self, name: &str) -> Result<&Function> {
        let missing = || Diagnostic::error(self.location, format!("the module defines no 'func.func' called @{name}"));
        self.functions.get(name).ok_or_else(missing)
    }
}

impl Function {
    pub(super) fn refusal(&self, name: &str, problem: &str) -> Diagnostic {
        Diagnostic::error(self.location, format!("cannot call @{name}: {problem}"))
    }
}

/// Adds a function that calls `func`, and whose tensors are read-only. Bufferization copies those that `func` writes.
fn add_wrapper(cx: &Context, ir: &mut Body, func: FuncOp, function: &Function, name: &str) {
    let b = &mut Builder::before(cx, ir, *func);
    let callee = func.sym_name(b);
    let signature = FunctionType { inputs: &function.inputs, results: &function.results };
    let wrapper = FuncOp::build(b, Ident::new(cx, name), signature);
    let read_only = [NamedAttr::new(cx, WRITABLE, Attr::bool(false))];
    let hints = function.inputs.iter().map(|ty| Attr::dict(cx, if ty.is_tensor(cx) { &read_only } else { &[] }));
    b.set_prop(*wrapper, FuncOp::ARG_ATTRS, Some(Attr::array(cx, &hints.collect::<Vec<_>>())));

    let region = wrapper.body_region(b);
    let body = wrapper.body_mut(b);
    let block = body.append_block(region, &function.inputs);
    let b = &mut Builder::new(cx, body, Position::End(block), function.location);
    let arguments = block.args(b).to_list();
    let results = CallOp::build(b, &function.results, &arguments, callee).results(b).to_list();
    ReturnOp::build(b, &results);
}
