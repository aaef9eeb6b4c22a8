//! Links compiled code, its data and a run time of its own into a shared library, with the system's `cc`.

use std::collections::HashSet;
use std::ffi::{CString, OsStr};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use inkwell::module::{Linkage, Module};

use super::libraries::Libraries;
use super::{Error, compile, library, run};
use crate::native::Machine;
use crate::target::tools::Workshop;

/// What `runtime.c` defines for compiled code.
const RUN_TIME: &[&str] = &["memrefCopy", "tessirKeepArena", "tessirLaunch", "tessirTakeArena"];
/// The kernels are in this many object files on any number of threads, so that the library is the same.
const SHARES: usize = 4;
/// Code reaches data by offsets of 32 bits.
const MOST_DATA: usize = 2_000_000_000;

/// A constant that a module only declares.
#[derive(Clone, Copy)]
pub struct Data<'a> {
    /// The name of the global.
    pub name: &'a str,
    /// Its value.
    pub bytes: &'a [u8],
    /// A power of two.
    pub alignment: usize,
}

/// What a shared library is made of. `tessir::jit::SharedLibrary` adds MLIR's types to it.
pub struct SharedObject<'a> {
    /// A processor of the host's kind.
    pub machine: &'a Machine,
    /// The functions that `tessirCall` can call, each with the number of words that it takes and returns.
    pub functions: &'a [(String, (usize, usize))],
    /// The constants, which do not pass through LLVM.
    pub data: &'a [Data<'a>],
    /// C code that defines the exports. It may include `runtime.h`, which declares `tessirCall` and its helpers.
    pub source: &'a str,
    /// The only symbols that other programs see. Each is an identifier of C.
    pub exports: &'a [String],
    /// The name under which programs will look for the library.
    pub file_name: &'a OsStr,
}

/// Whether the C library or Tessir's run time has a symbol called `name`.
pub fn is_system_name(name: &str) -> bool {
    CString::new(name).is_ok_and(|name| Libraries::default().find(&name).is_some())
}

impl SharedObject<'_> {
    /// Compiles `module`, whose declarations of the data get new names, and gives a file with the library.
    ///
    /// # Errors
    /// If it cannot be compiled, calls a function that the library would lack, or `cc` is absent or fails.
    pub fn link(&self, module: &Module<'_>) -> Result<File, Error> {
        compile::check_valid(module)?;
        let total: usize = self.data.iter().map(|data| data.bytes.len() + data.alignment).sum();
        if total > MOST_DATA {
            return Err(Error::Link(format!("the constants take {total} bytes, and a library holds {MOST_DATA}")));
        }
        for (name, words) in self.functions {
            if library::defined(module, name).and_then(|it| library::words_of(it.get_type())) != Some(*words) {
                return Err(Error::Link(format!("@{name} was not lowered with the default calling convention")));
            }
        }
        let data = self.rename_data(module)?;
        let functions: Vec<Option<String>> = self.functions.iter().map(|(name, _)| Some(name.clone())).collect();
        let objects = compile::objects_for(module, self.machine, SHARES, |module| {
            // So none of the program's names meets one of the C code.
            let symbols = compile::definitions(module).filter(|symbol| symbol.get_linkage() != Linkage::Appending);
            symbols.for_each(|symbol| symbol.set_linkage(Linkage::Internal));
            library::add_table(module, &functions).map_err(|error| error.to_string())
        })?;
        check_imports(&objects, &data)?;

        let unwritten = |error: io::Error| Error::Link(format!("cannot write a temporary file: {error}"));
        let folder = Workshop::with("runtime.h", include_bytes!("runtime.h")).map_err(Error::Link)?;
        let inputs = self.write_inputs(folder.path(), &objects, &data).map_err(unwritten)?;
        self.run_cc(folder.path(), &inputs)?;
        File::open(folder.path().join("library")).map_err(unwritten)
    }

    /// The data that `module` declares, under names that need no quoting.
    fn rename_data(&self, module: &Module<'_>) -> Result<Vec<(String, Data<'_>)>, Error> {
        let globals: Vec<_> =
            self.data.iter().filter_map(|data| Some((module.get_global(data.name)?, *data))).collect();
        let mut renamed = Vec::new();
        for (number, (global, data)) in globals.into_iter().enumerate() {
            let name = format!("tessir.data.{number}");
            global.set_name(&name);
            if global.get_name().to_bytes() != name.as_bytes() {
                return Err(Error::Link(format!("the name '{name}' is reserved; rename that symbol")));
            }
            renamed.push((name, data));
        }
        Ok(renamed)
    }

    /// Gives the names of the files to compile and link.
    fn write_inputs(&self, folder: &Path, objects: &[Vec<u8>], data: &[(String, Data<'_>)]) -> io::Result<Vec<String>> {
        let mut assembly = String::from(".section .note.GNU-stack,\"\",%progbits\n.section .rodata\n");
        let mut bytes = File::create(folder.join("data.bin"))?;
        let mut start = 0;
        for (name, data) in data {
            let len = data.bytes.len();
            assembly += &format!(".globl {name}\n.balign {}\n{name}:\n", data.alignment);
            assembly += &format!(".incbin \"data.bin\",{start},{len}\n");
            bytes.write_all(data.bytes)?;
            start += len;
        }
        let exports: String = self.exports.iter().map(|name| format!("{name}; ")).collect();
        fs::write(folder.join("exports.map"), format!("{{ global: {exports}local: *; }};\n"))?;

        let sources = [("exports.c", self.source), ("runtime.c", include_str!("runtime.c")), ("data.s", &assembly)];
        let sources = sources.into_iter().map(|(name, text)| (name.to_owned(), text.as_bytes()));
        let objects = objects.iter().enumerate().map(|(number, object)| (format!("code{number}.o"), &object[..]));
        sources.chain(objects).map(|(name, contents)| fs::write(folder.join(&name), contents).map(|()| name)).collect()
    }

    fn run_cc(&self, folder: &Path, inputs: &[String]) -> Result<(), Error> {
        let mut command = Command::new("cc");
        command.args(["-std=c11", "-O1", "-fPIC", "-shared", "-pthread", "-o", "library"]).args(inputs);
        command.args(["-lm", "-Wl,-z,defs,-z,noexecstack,--version-script=exports.map"]);
        command.args(["-Xlinker", "-soname", "-Xlinker"]).arg(self.file_name);
        let output = command.current_dir(folder).stdin(Stdio::null()).output().map_err(|error| {
            Error::Link(format!(
                "a shared library needs the C compiler 'cc', which cannot be started: {error}; \
                                 install GCC or Clang"
            ))
        })?;
        if output.status.success() {
            return Ok(());
        }
        Err(Error::Link(format!("'cc' failed ({}): {}", output.status, String::from_utf8_lossy(&output.stderr).trim())))
    }
}

/// Refuses by name what the library would lack.
fn check_imports(objects: &[Vec<u8>], data: &[(String, Data<'_>)]) -> Result<(), Error> {
    let own: HashSet<&str> = data.iter().map(|(name, _)| name.as_str()).chain(RUN_TIME.iter().copied()).collect();
    let imports = run::imports(objects)?.into_iter().filter(|import| !import.weak);
    // `cc` brings the routines of the code generator, whose names start with two underscores.
    let is_missing = |name: &String| {
        !own.contains(&**name)
            && !name.starts_with("__")
            && (tessir_runtime::lookup(name).is_some() || !is_system_name(name))
    };
    let missing: Vec<String> = imports.map(|it| it.name.to_string_lossy().into_owned()).filter(is_missing).collect();
    if missing.is_empty() { Ok(()) } else { Err(Error::NotInLibrary(missing)) }
}
