//! `--transform-interpreter` and `--transform-preload-library`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tessir_engine::arena::Fragment;
use tessir_engine::builtin::ModuleOp;
use tessir_engine::pass::PassOption;
use tessir_engine::text::ParseOptions;
use tessir_engine::{Diagnostic, Module, PassContext, PassDef};
use tessir_transform_dialects::transform::{
    CONSUMED, NamedSequenceOp, READ_ONLY, TARGET_TAG, WITH_NAMED_SEQUENCE, consumers,
};

use crate::interpreter::{Library, Script, Sequence};
use crate::prelude::*;

/// Applies the named sequence `@__transform_main`, of the IR itself or of a library.
pub static TRANSFORM_INTERPRETER: PassDef =
    PassDef::new("transform-interpreter", "Apply a transform script", interpret)
        .builds(&[&DIALECT])
        .brings(|| crate::core_ops::extension().into())
        .options(&[&TRAILING_ARGUMENTS, &ROOT_TAG, &DISABLE_CHECKS, &ENTRY_POINT]);

/// Reads named sequences from files, for a later [`TRANSFORM_INTERPRETER`].
pub static TRANSFORM_PRELOAD_LIBRARY: PassDef =
    PassDef::new("transform-preload-library", "Read named sequences for a later --transform-interpreter", preload)
        .builds(&[&DIALECT])
        .options(&[&LIBRARY_PATHS]);

/// Marks each argument of each named sequence as consumed or read-only, by what its body does.
pub static TRANSFORM_INFER_EFFECTS: PassDef =
    PassDef::new("transform-infer-effects", "Mark the arguments of named sequences as consumed or read-only", infer);

const MAIN: &str = "__transform_main";

static ENTRY_POINT: PassOption<String> = PassOption::new("entry-point", MAIN, "The named sequence to apply");
static ROOT_TAG: PassOption<String> =
    PassOption::new("debug-payload-root-tag", "", "Start at the op that has this `transform.target_tag`");
static TRAILING_ARGUMENTS: PassOption<Vec<String>> = PassOption::new(
    "debug-bind-trailing-args",
    "",
    "For each further argument: the ops of a name, with ^ their results, or with # integers such as #1;2",
);
static DISABLE_CHECKS: PassOption<bool> =
    PassOption::new("disable-expensive-checks", "false", "Has no effect: handles are always checked");
static LIBRARY_PATHS: PassOption<Vec<String>> =
    PassOption::new("transform-library-paths", "", "Files with named sequences, or folders of .mlir files");

fn infer(pass: &mut PassContext<'_>) -> Result {
    let cx = pass.cx();
    let marks = pass.map_bodies(|body| {
        let owner = body.owner();
        let sequence = owner.op.cast::<NamedSequenceOp>(owner.ir);
        let (Some(sequence), Some(entry)) = (sequence, body.ir.entry()) else { return Ok(None) };
        let scope = body.scope();
        let mark = |(position, argument): (usize, Value)| {
            let old = sequence.arg_attrs(owner.ir).and_then(|dicts| dicts[position].as_dict(cx));
            let mut entries = old.unwrap_or_default().to_vec();
            entries.retain(|entry| !entry.name.is(cx, CONSUMED) && !entry.name.is(cx, READ_ONLY));
            let name = if consumers(&scope, argument).is_empty() { READ_ONLY } else { CONSUMED };
            entries.push(tessir_engine::interned::NamedAttr::new(cx, name, Attr::UNIT));
            Attr::dict(cx, &entries)
        };
        let dicts: Vec<Attr> = entry.args(body.ir).enumerate().map(mark).collect();
        Ok((!dicts.is_empty()).then(|| (owner.ir.address(owner.op), Attr::array(cx, &dicts))))
    })?;
    for (sequence, dicts) in marks.into_iter().flatten() {
        let (ir, sequence) = sequence.get_mut(pass.ir).expect("nothing has been erased");
        ir.set_prop(sequence, NamedSequenceOp::ARG_ATTRS, Some(dicts));
    }
    Ok(())
}

fn files_at(path: &Path) -> std::io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut files = path.read_dir()?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "mlir"));
    files.sort();
    Ok(files)
}

/// Reads the module in the file at `path`, which an option of `pass` names.
pub(crate) fn read_module(pass: &PassContext<'_>, path: &Path) -> Result<Module> {
    let text = std::fs::read(path).map_err(|error| unreadable(pass, path, &error))?;
    let mut options = ParseOptions::default();
    options.file_name = path.display().to_string();
    Module::parse_with(pass.cx(), &text, &options)
}

fn unreadable(pass: &PassContext<'_>, path: &Path, error: &std::io::Error) -> Diagnostic {
    Diagnostic::error(pass.op.location(pass.ir), format!("cannot read '{}': {error}", path.display()))
}

fn preload(pass: &mut PassContext<'_>) -> Result {
    let mut library = pass.ir.component::<Library>(pass.op).cloned().unwrap_or_default();
    for path in pass.option(&LIBRARY_PATHS).iter().map(Path::new) {
        for file in files_at(path).map_err(|error| unreadable(pass, path, &error))? {
            library.0.push(Arc::new(read_module(pass, &file)?));
        }
    }
    let mut script = Script::default();
    library.0.iter().try_for_each(|module| script.add_library(module.body()))?;
    pass.ir.set_component(pass.op, library);
    Ok(())
}

/// The first sequence called `name` that has a body, in `ir` or inside it.
fn find_entry(ir: &Body, name: Ident) -> Option<Sequence<'_>> {
    let mut found = None;
    let is_entry = |table: &Body, op: &NamedSequenceOp| op.sym_name(table) == name && !op.is_declaration(table);
    // A module's own sequence comes before those of the modules inside it.
    let own = ir.walk().filter_map(|op| op.cast(ir)).find(|op| is_entry(ir, op));
    if let Some(op) = own {
        return Some(Sequence { table: ir, op });
    }
    for op in ir.walk().filter(|op| op.has(ir, tessir_engine::Traits::ISOLATED)) {
        found = found.or_else(|| tessir_engine::recurse(|| find_entry(op.body(ir), name)));
    }
    found
}

fn interpret(pass: &mut PassContext<'_>) -> Result {
    let name = pass.option(&ENTRY_POINT);
    let entry = Ident::new(pass.cx(), name);
    let copy: Option<Fragment> = find_entry(pass.body(), entry).map(|found| Script::copy(found.table));
    let scope = pass.scope();
    let own = pass.ir.component::<Library>(pass.op);
    let library = own.or_else(|| scope.ancestors(pass.op).find_map(|outer| outer.ir.component(outer.op)));
    let library = library.cloned().unwrap_or_default();
    drop(scope);

    let mut script = Script::default();
    copy.iter().for_each(|copy| script.add_table(copy));
    library.0.iter().try_for_each(|module| script.add_library(module.body()))?;
    let Some(entry) = copy.as_ref().and_then(|copy| find_entry(copy, entry)).or_else(|| script.exported(entry)) else {
        return Err(pass.op.error(pass.ir, format_args!("has no `transform.named_sequence @{name}` to apply")));
    };
    let root = tagged_root(pass)?;
    let trailing = pass.option(&TRAILING_ARGUMENTS);
    run(pass, root, &script, entry, trailing)
}

/// Applies `@__transform_main` of the module `schedule` to the op of `pass`.
pub fn apply_script(pass: &mut PassContext<'_>, schedule: &Module) -> Result {
    let mut script = Script::default();
    script.add_table(schedule.body());
    let Some(entry) = find_entry(schedule.body(), Ident::new(pass.cx(), MAIN)) else {
        return Err(schedule.op().error(schedule.ir(), format_args!("has no `transform.named_sequence @{MAIN}`")));
    };
    let mut registry = Registry::from(crate::core_ops::extension());
    registry.add_dialect(&DIALECT);
    pass.append(&registry)?;
    pass.run_pipeline(tessir_engine::Pipeline::new().add(&LOAD))?;
    let root = pass.ir.address(pass.op);
    run(pass, root, &script, entry, &[])
}

/// The pass that applies `@__transform_main` of the file at `path`.
pub fn schedule(path: &Path) -> tessir_engine::Pass {
    let path = path.to_owned();
    tessir_engine::Pass::from_fn("schedule", move |pass| {
        let script = read_module(pass, &path)?;
        apply_script(pass, &script)
    })
}

/// Erases the scripts in `ir`: its ops of the `transform` dialect, and the modules that hold nothing else.
pub fn erase_scripts(ir: &mut Body) {
    let is_pattern = |ir: &Body, op: Op| op.def(ir).dialect() == &tessir_transform_dialects::pdl::DIALECT;
    let is_script = |ir: &Body, op: Op| op.def(ir).dialect() == &DIALECT || is_pattern(ir, op);
    for op in ir.roots().flat_map(|region| region.ops(ir)).collect::<Vec<_>>() {
        let holds_script = op.is::<ModuleOp>(ir) && op.attr(ir, WITH_NAMED_SEQUENCE).is_some();
        if op.is::<ModuleOp>(ir) {
            tessir_engine::recurse(|| erase_scripts(op.body_mut(ir)));
        }
        let is_emptied = holds_script && op.body(ir).walk().next().is_none();
        if is_emptied || is_script(ir, op) && op.is_unused(ir) {
            ir.erase(op);
        }
    }
}

static LOAD: PassDef = PassDef::new("load-transform", "Load the transform dialect", |_| Ok(())).builds(&[&DIALECT]);

fn run(pass: &mut PassContext<'_>, root: Address, script: &Script<'_>, entry: Sequence<'_>, more: &[String]) -> Result {
    let wanted = entry.op.function_type(entry.table).inputs.len();
    if wanted != 1 + more.len() {
        let message =
            format!("takes {wanted} arguments, but gets the root and {} of `debug-bind-trailing-args`", more.len());
        return Err(entry.op.error(entry.table, message));
    }
    let mut t = Interpreter::new(pass.reborrow(), root, script, entry.table);
    t.enter(entry.table, *entry.op);
    let mut arguments = vec![vec![root.into()]];
    for binding in more {
        arguments.push(bind(&t, binding).map_err(Failure::into_diagnostic)?);
    }
    t.call(entry, arguments, FailureMode::Propagate).map(drop).map_err(Failure::into_diagnostic)
}

fn tagged_root(pass: &PassContext<'_>) -> Result<Address> {
    let tag = pass.option(&ROOT_TAG);
    if tag.is_empty() {
        return Ok(pass.ir.address(pass.op));
    }
    let mut tagged = Vec::new();
    pass.ir.walk_nested(&mut |ir, op| {
        if op.attr(ir, TARGET_TAG).and_then(|own| own.as_string(ir)).is_some_and(|own| own.is(ir, tag)) {
            tagged.push(ir.address(op));
        }
    });
    match tagged[..] {
        [root] => Ok(root),
        _ => Err(pass.op.error(pass.ir, format_args!("needs one op with the tag \"{tag}\", but has {}", tagged.len()))),
    }
}

/// The entries that one item of `debug-bind-trailing-args` stands for.
fn bind(t: &Interpreter<'_>, binding: &str) -> Applied<Vec<Item>> {
    if let Some(numbers) = binding.strip_prefix('#') {
        let read = |text: &str| match text.parse() {
            Ok(number) => Ok(Attr::int(t.cx(), Type::I64, number).into()),
            Err(_) => Err(t.fail(format_args!("cannot get '{text}' as an argument, since that is no integer"))),
        };
        return numbers.split(';').map(read).collect();
    }
    let mut items = Vec::new();
    for address in t.walk(t.root())? {
        let (ir, op) = t.get(address)?;
        match binding.strip_prefix('^') {
            Some(name) if op.name(ir) == name => items.extend(op.results(ir).map(|it| Item::Value(ir.address(it)))),
            None if op.name(ir) == binding => items.push(address.into()),
            _ => {}
        }
    }
    Ok(items)
}
