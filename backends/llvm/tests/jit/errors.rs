//! Bad programs give errors, and the process lives on.

use tessir_llvm::inkwell::context::Context;
use tessir_llvm::jit::{Error, OptLevel, Program, Value};

use crate::{LEVELS, compile, run, run_at, run_in_child};

crate::tests! {
    unresolved_symbols_are_listed_before_anything_runs,
    symbols_from_code_generation_are_checked,
    entry_points_are_checked,
    invalid_modules_are_refused,
    unavailable_intrinsics_are_named,
    thread_locals_are_named,
    bad_assembly_is_an_error,
    fatal_errors_are_contained,
    missing_libraries_are_named,
}

fn names(names: &[&str]) -> Vec<String> {
    names.iter().map(|name| name.to_string()).collect()
}

fn unresolved_symbols_are_listed_before_anything_runs() {
    let text = "
        @absent_global = external global i32
        declare void @printNewline()
        declare void @never_called()
        declare void @absent_function(ptr)
        define void @main() {
          call void @printNewline()
          call void @absent_function(ptr @absent_global)
          ret void
        }";
    for level in LEVELS {
        assert_eq!(
            run_at(text, level, &[]),
            Err(Error::UnresolvedSymbols(names(&["absent_function", "absent_global"])))
        );
    }
    let (status, out, _) = run_in_child(text, &[]);
    assert_eq!((status, out.as_str()), (Some(1), ""));
}

fn symbols_from_code_generation_are_checked() {
    let text = "
        define void @main() {
          %p = alloca [64 x i8], align 8
          call void @llvm.memset.element.unordered.atomic.p0.i64(ptr align 4 %p, i8 0, i64 64, i32 4)
          ret void
        }";
    assert_eq!(run(text), Err(Error::UnresolvedSymbols(names(&["__llvm_memset_element_unordered_atomic_4"]))));
}

fn entry_points_are_checked() {
    let text = "
        declare void @declared()
        define void @takes(i32 %x) { ret void }
        define i8 @narrow() { ret i8 0 }";
    for name in ["main", "declared", "", "takes\0"] {
        assert_eq!(compile(text, name, OptLevel::O0).unwrap_err(), Error::NoEntryPoint(name.into()));
    }
    for (name, found) in [("takes", "void (i32)"), ("narrow", "i8 ()")] {
        let expected = Error::EntryPointType { name: name.into(), found: found.into() };
        assert_eq!(compile(text, name, OptLevel::O0).unwrap_err(), expected);
    }
}

fn invalid_modules_are_refused() {
    let context = Context::create();
    let module = context.create_module("unfinished");
    context.append_basic_block(module.add_function("main", context.void_type().fn_type(&[], false), None), "");
    let error = Program::compile(&module, "main", OptLevel::O0).unwrap_err();
    assert!(matches!(&error, Error::InvalidModule(message) if message.contains("terminator")), "{error}");
}

fn unavailable_intrinsics_are_named() {
    let text = "
        declare void @llvm.no.such.thing()
        define i32 @main() {
          call void @llvm.no.such.thing()
          %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
          ret i32 %x
        }";
    let expected = names(&["llvm.no.such.thing", "llvm.nvvm.read.ptx.sreg.tid.x"]);
    assert_eq!(run(text), Err(Error::UnavailableIntrinsics(expected)));
}

fn thread_locals_are_named() {
    let text = "@mine = thread_local global i32 1 define void @main() { ret void }";
    assert_eq!(run(text), Err(Error::ThreadLocal("mine".into())));
}

fn bad_assembly_is_an_error() {
    let error = run(r#"define void @main() { call void asm sideeffect "nonsense", ""() ret void }"#).unwrap_err();
    assert!(matches!(&error, Error::CodeGeneration(message) if message.contains("nonsense")), "{error}");
}

fn fatal_errors_are_contained() {
    let text = r#"define void @main() gc "no-such-collector" { ret void }"#;
    for level in LEVELS {
        let error = run_at(text, level, &[]).unwrap_err();
        assert!(matches!(&error, Error::CodeGeneration(message) if message.contains("no-such-collector")), "{error}");
    }
    assert_eq!(run("define i32 @main() { ret i32 1 }"), Ok(Value::I32(1)));
}

fn missing_libraries_are_named() {
    let error = run_at("define void @main() { ret void }", OptLevel::O0, &["absent.so".into()]).unwrap_err();
    assert!(
        error.to_string().starts_with("cannot load the shared library 'absent.so': absent.so: cannot open"),
        "{error}"
    );
}
