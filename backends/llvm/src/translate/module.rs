//! The module: its target, the order of its parts, and its named metadata.

use std::ffi::CStr;

use inkwell::module::Module as LlvmModule;
use inkwell::targets::TargetTriple;
use tessir_engine::interned::AttrKind;
use tessir_engine::*;
use tessir_llvm_dialects::dlti::{DataLayout, FunctionPointerAlignment};
use tessir_llvm_dialects::llvm::*;

use super::raw::{self, Meta, Val};
use super::types::c_string;
use super::{Table, TargetLayout, Translated, Translator, translations};

pub(super) const ALL: Table = translations! {
    LinkerOptionsOp => |op, t| {
        let options: Vec<Meta> = op.options(t.ir).iter().map(|option| t.text_node(option.as_string(t.ir))).collect();
        Ok(t.add_named(c"llvm.linker.options", t.tuple(&options)))
    },
    ModuleFlagsOp => |op, t| {
        for flag in op.flags(t.ir).iter().filter_map(|&flag| ModuleFlag::of(t.ir, flag)) {
            let value = t
                .flag_value(flag.value(t.ir))
                .ok_or_else(|| op.error(t.ir, "has a flag whose value has no translation"))?;
            t.add_flag(flag.behavior(t.ir).unwrap_or(FlagBehavior::Error), t.text_node(flag.key(t.ir)), value);
        }
        Ok(std::ptr::null_mut())
    },
};

/// Gives `output` the triple, the data layout and the assembly code of the module `op`.
pub(super) fn set_target(ir: &Scope<'_>, op: Op, target: Option<&TargetLayout>, output: &LlvmModule<'_>) -> Result {
    let text = |name: &str, attr: Attr| {
        attr.as_string(ir)
            .map(|text| text.text(ir))
            .ok_or_else(|| op.error(ir, format_args!("needs a string in '{name}'")))
    };
    let own = |name| op.attr(ir, name).map(|attr| text(name, attr)).transpose();
    let (triple, layout) = match (target, own("llvm.data_layout")?) {
        (Some(target), _) => (Some(target.triple.as_str().into()), target.data_layout.clone()),
        (None, Some(layout)) => (own("llvm.target_triple")?, layout.into_owned()),
        (None, None) => (own("llvm.target_triple")?, layout_text(ir, op)?),
    };
    if !raw::set_layout(output.as_mut_ptr(), layout.as_bytes()) {
        return Err(op.error(ir, format_args!("has the data layout \"{layout}\", which LLVM does not accept")));
    }
    if let Some(triple) = triple {
        output.set_triple(&TargetTriple::create(&c_string(triple.as_bytes()).to_string_lossy()));
    }
    if let Some(lines) = op.attr(ir, "llvm.module_asm") {
        for &line in
            lines.as_array(ir).ok_or_else(|| op.error(ir, "needs 'llvm.module_asm' to be an array of strings"))?
        {
            raw::append_assembly(output.as_mut_ptr(), text("llvm.module_asm", line)?.as_bytes());
        }
    }
    Ok(())
}

/// Whether the module `op` gives a data layout in LLVM's notation, which leaves nothing open.
pub(super) fn names_layout(ir: &Body, op: Op) -> bool {
    op.attr(ir, "llvm.data_layout").and_then(|layout| layout.as_string(ir)).is_some_and(|text| !text.is(ir, ""))
}

/// LLVM's notation for the module's `#dlti.dl_spec`.
fn layout_text(ir: &Body, op: Op) -> Result<String> {
    let layout = DataLayout::of(ir, op);
    let mut parts = Vec::new();
    let (names, types): (Vec<_>, Vec<_>) = layout.entries(ir).partition(|entry| entry.0.as_type().is_none());
    for (key, value) in names.into_iter().chain(types) {
        let part = match key.as_type() {
            Some(ty) => type_layout(ir, ty, value),
            None => key.as_string(ir).and_then(|name| named_layout(ir, name.bytes(ir), value)),
        };
        let fault =
            || op.error(ir, format_args!("has a data layout whose entry for {} LLVM cannot express", key.display(ir)));
        parts.extend(Some(part.ok_or_else(fault)?).filter(|part| !part.is_empty()));
    }
    Ok(parts.join("-"))
}

fn joined(numbers: impl IntoIterator<Item = impl ToString>) -> String {
    numbers.into_iter().map(|number| number.to_string()).collect::<Vec<_>>().join(":")
}

fn named_layout(cx: &Context, name: &[u8], value: Attr) -> Option<String> {
    let unless_zero = |letter: char| {
        value.as_i64(cx).map(|number| if number == 0 { String::new() } else { format!("{letter}{number}") })
    };
    match name.strip_prefix(b"dlti.")? {
        b"endianness" => Some(if value.as_string(cx)?.is(cx, "little") { "e" } else { "E" }.into()),
        b"mangling_mode" => Some(format!("m:{}", value.as_string(cx)?.text(cx))),
        b"program_memory_space" => unless_zero('P'),
        b"global_memory_space" => unless_zero('G'),
        b"alloca_memory_space" => unless_zero('A'),
        b"stack_alignment" => unless_zero('S'),
        b"legal_int_widths" => Some(format!("n{}", joined(value.as_i32_array(cx)?))),
        b"function_pointer_alignment" => FunctionPointerAlignment::of(cx, value).map(|own| match own.alignment(cx) {
            0 => String::new(),
            bits => format!("F{}{bits}", if own.function_dependent(cx) { 'n' } else { 'i' }),
        }),
        _ => Some(String::new()),
    }
}

fn type_layout(cx: &Context, ty: Type, value: Attr) -> Option<String> {
    if ty.is_index() {
        return Some(String::new());
    }
    let mut numbers: Vec<u64> =
        value.as_dense(cx)?.ints(cx)?.take(4).map(|number| number.to_u64()).collect::<Option<_>>()?;
    if let Some(space) = address_space(cx, ty) {
        numbers.resize(4, *numbers.first()?);
        return Some(format!("p{space}:{}", joined(numbers)));
    }
    numbers.dedup();
    let letter = if ty.is_float() { Some('f') } else { ty.is_signless_integer().then_some('i') };
    Some(format!("{}{}:{}", letter?, ty.width()?, joined(numbers)))
}

impl Translator<'_, '_> {
    /// Translates the module `root`, an op of the current body, whose contents are `block`.
    pub(super) fn translate_module(&mut self, root: Op, block: Block) -> Result {
        let outer = self.ir;
        let ir = self.top.body();
        self.dialect_attributes(root, root.attrs(outer), Translated::Module)?;
        self.ir = ir;
        let is_own = |op: &Op| op.def(ir).dialect() == &DIALECT;
        if let Some(op) =
            block.ops(ir).find(is_own).filter(|_| ir.view().interface::<TranslatesToLlvmIr>(&DIALECT).is_none())
        {
            return Err(self.untranslatable(op));
        }
        let functions = || block.ops(ir).filter_map(|op| op.cast::<FuncOp>(ir));
        functions().try_for_each(|op| self.declare_func(op))?;
        let others: Vec<Op> =
            block.ops(ir).filter(|op| !op.is::<FuncOp>(ir) && !op.has(ir, Traits::TERMINATOR)).collect();
        self.define_globals(&others)?;
        self.add_identity(outer, root);
        let is_defined = |op: &Op| {
            is_own(op) && op.has(ir, Traits::SYMBOL) || op.is::<GlobalCtorsOp>(ir) || op.is::<GlobalDtorsOp>(ir)
        };
        self.translate_others(others.iter().copied().filter(|op| !is_defined(op)))?;
        functions().try_for_each(|op| self.define_func(op))?;
        let triple = self.module.get_triple().as_str().to_string_lossy().into_owned();
        let defaults = [("Debug Info Version", 3), ("CodeView", 1)];
        for (key, value) in defaults.into_iter().take(if triple.ends_with("windows-msvc") { 2 } else { 1 }) {
            if raw::module_flag(self.raw_module(), key).is_null() {
                self.add_flag(FlagBehavior::Warning, self.string(key), self.number_node(32, value));
            }
        }
        Ok(())
    }

    /// Values that are computed outside any function are never used, so they go into a function that is then deleted.
    fn translate_others(&mut self, ops: impl Iterator<Item = Op>) -> Result {
        let ir = self.ir;
        let scratch = raw::function(self.raw_module(), b"", raw::function_type(raw::void_type(self.cx()), &[], false));
        let block = raw::append_block(self.cx(), scratch);
        for op in ops {
            let is_code = op.results(ir).len() + op.operands(ir).len() > 0
                || op.def(ir).dialect() == &DIALECT && !op.is::<LinkerOptionsOp>(ir) && !op.is::<ModuleFlagsOp>(ir);
            if is_code && op.interface::<super::TranslateToLlvmIr>(ir).is_some() {
                if !op.has(ir, Traits::NO_EFFECTS) && !op.is::<AllocaOp>(ir) {
                    return Err(self.outside_function(op));
                }
                self.builders.place(block);
            }
            self.op(op)?;
            self.leave_function();
        }
        raw::delete_function(scratch);
        Ok(())
    }

    pub(super) fn outside_function(&self, op: Op) -> Diagnostic {
        op.error(self.ir, "must be inside a function to be translated to LLVM IR")
    }

    /// Adds what the module says of the tool that made it and of the libraries that it needs.
    fn add_identity(&self, ir: &Body, root: Op) {
        for (name, list) in [("llvm.ident", c"llvm.ident"), ("llvm.commandline", c"llvm.commandline")] {
            if let Some(text) = root.attr(ir, name).and_then(|text| text.as_string(ir)) {
                self.add_named(list, self.tuple(&[self.text_node(Some(text))]));
            }
        }
        let libraries = root.attr(ir, "llvm.dependent_libraries");
        let libraries =
            libraries.and_then(|list| list.as_array(ir).or_else(|| Some(DependentLibraries::of(ir, list)?.libs(ir))));
        for library in libraries.unwrap_or_default() {
            self.add_named(c"llvm.dependent-libraries", self.tuple(&[self.text_node(library.as_string(ir))]));
        }
    }

    /// Adds `node` to the module's list `name`. There is no value, so the result is null.
    pub(super) fn add_named(&self, name: &CStr, node: Meta) -> Val {
        raw::add_named(self.raw_module(), name, raw::node_value(self.cx(), node));
        std::ptr::null_mut()
    }

    fn add_flag(&self, behavior: FlagBehavior, key: Meta, value: Meta) {
        self.add_named(c"llvm.module.flags", self.tuple(&[self.number_node(32, behavior.bits()), key, value]));
    }

    fn flag_value(&mut self, value: Option<Attr>) -> Option<Meta> {
        let ir = self.ir;
        Some(match value?.kind(ir) {
            AttrKind::String(text, _) => self.text_node(Some(text)),
            AttrKind::Int(int) => self.number_node(32, int.to_i64()? as u64),
            AttrKind::Array(entries) => {
                let function = |name: Option<Ident>| {
                    name.and_then(|name| self.symbols.get(&name))
                        .map_or(std::ptr::null_mut(), |&own| raw::value_node(own))
                };
                let edges = entries.iter().filter_map(|&entry| CallGraphProfileEntry::of(ir, entry));
                let edges = edges.map(|edge| {
                    self.tuple(&[function(edge.from(ir)), function(edge.to(ir)), self.number_node(64, edge.count(ir))])
                });
                raw::distinct(self.cx(), &edges.collect::<Vec<_>>(), false)
            }
            _ => self.profile_summary(ProfileSummary::of(ir, value?)?)?,
        })
    }

    fn profile_summary(&mut self, summary: ProfileSummary) -> Option<Meta> {
        let ir = self.ir;
        let ratio = summary.partial_profile_ratio(ir).and_then(|ratio| self.try_constant(ratio, ratio.ty(ir)?));
        let count = |number: u64| Some(self.number_node(64, number));
        let details =
            summary.detailed_summary(ir).iter().filter_map(|&detail| ProfileSummaryDetail::of(ir, detail)).map(
                |detail| {
                    self.tuple(
                        &[detail.cut_off(ir).into(), detail.min_count(ir), detail.num_counts(ir).into()]
                            .map(|number| self.number_node(64, number)),
                    )
                },
            );
        let entries = [
            ("ProfileFormat", Some(self.string(summary.format(ir)?.keyword()))),
            ("TotalCount", count(summary.total_count(ir))),
            ("MaxCount", count(summary.max_count(ir))),
            ("MaxInternalCount", count(summary.max_internal_count(ir))),
            ("MaxFunctionCount", count(summary.max_function_count(ir))),
            ("NumCounts", count(summary.num_counts(ir))),
            ("NumFunctions", count(summary.num_functions(ir))),
            ("IsPartialProfile", summary.is_partial_profile(ir).and_then(count)),
            ("PartialProfileRatio", ratio.map(raw::value_node)),
            ("DetailedSummary", Some(self.tuple(&details.collect::<Vec<_>>()))),
        ];
        Some(
            self.tuple(
                &entries
                    .into_iter()
                    .filter_map(|(key, value)| Some(self.tuple(&[self.string(key), value?])))
                    .collect::<Vec<_>>(),
            ),
        )
    }
}
