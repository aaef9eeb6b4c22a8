//! Compiles a module ahead of time, to a shared library with a C header.

mod c_types;
mod function;

use std::ffi::OsStr;
use std::fs::File;

use tessir_engine::interfaces::Visibility;
use tessir_engine::{Diagnostic, Module, Pass, PassManager, Pipeline, Result};
use tessir_llvm::jit::{Error, OptLevel, SharedObject, is_system_name};
use tessir_llvm::native::Machine;

use self::function::Export;
use super::{Entries, Weights};
use crate::dialects::func::FuncOp;
use crate::passes::{kernels, tensor_programs, to_llvm};

/// What every library exports besides the module's functions, after its prefix.
const OWN_FUNCTIONS: [&str; 2] = ["prepare", "set_threads"];
/// The keywords of C and C++ that have an inner underscore, and do not end in `_t` as the names of types do.
const KEYWORDS: &str = "and_eq co_await co_return co_yield const_cast contract_assert dynamic_cast not_eq or_eq \
                        reinterpret_cast static_assert static_cast thread_local typeof_unqual xor_eq";

/// How to make a shared library that needs nothing of Tessir.
pub struct SharedLibrary<'a> {
    /// What each C name starts with, before an underscore.
    pub prefix: &'a str,
    /// The name under which programs will look for the library, such as `libmodel.so`.
    pub file_name: &'a OsStr,
    /// The one function to export. With `None`, it is each public function that has a body.
    pub function: Option<&'a str>,
    /// A processor of the host's kind, and how hard to optimise.
    pub machine: &'a Machine,
}

impl SharedLibrary<'_> {
    /// Lowers `module` and compiles it. Gives the text of the header, and a temporary file with the library. `locate`
    /// makes a diagnostic of an error of the back end.
    ///
    /// # Errors
    /// If C cannot have a name or a type, the module cannot be compiled, or the system's `cc` is absent or fails.
    pub fn compile(
        &self,
        module: &mut Module,
        locate: impl FnOnce(&Module, Error) -> Diagnostic,
    ) -> Result<(String, File)> {
        module.verify()?;
        #[cfg(feature = "transform-dialects")]
        crate::passes::transform::erase_scripts(module.body_mut());
        let names = self.choose(module)?;
        let entries = Entries::select(module, |name| names.iter().any(|own| own == name));
        let export = |name: &String| {
            let function = entries.function(name)?;
            let export = self.c_name(name).and_then(|c_name| Export::new(&entries.cx, c_name, function));
            export.map_err(|problem| Diagnostic::error(function.location, format!("cannot export @{name}: {problem}")))
        };
        let exports: Vec<Export> = names.iter().map(export).collect::<Result<_>>()?;
        let header = self.header(&exports);

        PassManager::new(self.pipeline()).run(module)?;
        let weights = Weights::take(module);
        PassManager::new(to_llvm::full_pipeline()).run(module)?;
        Weights::flatten_rest(module);
        let llvm = tessir_llvm::inkwell::context::Context::create();
        let translated = self.machine.translate(module, &llvm)?;
        let own = OWN_FUNCTIONS.map(|name| format!("{}_{name}", self.prefix));
        let object = SharedObject {
            machine: self.machine,
            functions: &entries.symbols.iter().cloned().zip(exports.iter().map(Export::words)).collect::<Vec<_>>(),
            data: &weights.data().collect::<Vec<_>>(),
            source: &self.source(&header, &exports),
            exports: &exports.iter().map(|export| export.name.clone()).chain(own).collect::<Vec<_>>(),
            file_name: self.file_name,
        };
        Ok((header, object.link(&translated).map_err(|error| locate(module, error))?))
    }

    /// Whether `prefix` can start names of C.
    pub fn is_prefix(prefix: &str) -> bool {
        prefix.starts_with(|first: char| first.is_ascii_alphabetic()) && is_word(prefix)
    }

    /// The names of the functions to export, in the module's order.
    fn choose(&self, module: &Module) -> Result<Vec<String>> {
        let refuse = |message: String| Err(Diagnostic::error(module.op().location(module.ir()), message));
        if !Self::is_prefix(self.prefix) {
            return refuse(format!("the prefix '{}' is not a letter and then letters, digits and '_'", self.prefix));
        }
        let ir = module.body();
        let functions = ir.entry().into_iter().flat_map(|block| block.ops(ir)).filter_map(|op| op.cast::<FuncOp>(ir));
        let is_wanted = |function: &FuncOp| match self.function {
            Some(name) => function.sym_name(ir).is(ir, name),
            None => function.visibility(ir) == Visibility::Public,
        };
        let wanted = functions.filter(|function| !function.is_declaration(ir)).filter(is_wanted);
        let names: Vec<String> = wanted.map(|function| function.sym_name(ir).text(ir).to_string()).collect();
        match self.function {
            _ if !names.is_empty() => Ok(names),
            Some(name) => refuse(format!("the module defines no 'func.func' called @{name}")),
            None => refuse("the module defines no public 'func.func' to export".into()),
        }
    }

    fn c_name(&self, name: &str) -> Result<String, String> {
        let c_name = format!("{}_{name}", self.prefix);
        if !is_word(name) {
            return Err("a name in C has only letters, digits and '_'; rename the function".into());
        }
        let is_taken = OWN_FUNCTIONS.contains(&name)
            || c_name.ends_with("_t")
            || KEYWORDS.split(' ').any(|keyword| keyword == c_name)
            || is_system_name(&c_name);
        if is_taken { Err(format!("the C name '{c_name}' is taken; rename the function")) } else { Ok(c_name) }
    }

    fn pipeline(&self) -> Pipeline {
        let mut pipeline = Pipeline::new();
        if self.machine.level() == OptLevel::O0 {
            pipeline.add(&tensor_programs::LOWER_TENSORS);
            return pipeline;
        }
        let plans = [("avx512f", "avx512"), ("avx", "avx2"), ("neon", "neon")];
        let vectors = plans.iter().find(|(feature, _)| self.machine.has_feature(feature)).map_or("sse", |plan| plan.1);
        let kernels = Pass::with_options(&kernels::COMPILE_TENSORS, &format!("vectors={vectors}"));
        pipeline.add(kernels.expect("the pass has this option")).add(&kernels::PARALLEL_LOOPS_TO_THREADS);
        pipeline
    }

    fn header(&self, exports: &[Export]) -> String {
        let (triple, cpu) = self.machine.names();
        let declarations: String = exports.iter().map(Export::declaration).collect();
        format!(include_str!("header.h.in"), prefix = self.prefix, triple = triple, cpu = cpu, functions = declarations)
    }

    fn source(&self, header: &str, exports: &[Export]) -> String {
        let prefix = self.prefix;
        let definitions: String = exports.iter().enumerate().map(|(index, export)| export.definition(index)).collect();
        format!(
            "#include \"runtime.h\"\n{header}\n\
             int {prefix}_prepare(void) {{ return tessirPrepare(); }}\n\
             void {prefix}_set_threads(int count) {{ tessirSetThreads(count); }}\n\
             {definitions}"
        )
    }
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}
