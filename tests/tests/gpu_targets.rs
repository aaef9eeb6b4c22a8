//! A kind of GPU and an offloading handler, as another crate would add them.

use tessir::passes::gpu::GPU_MODULE_TO_BINARY;
use tessir::{all_dialects, dialects::gpu};
use tessir_engine::*;

static DSP: DialectDef = DialectDef::new("dsp")
    .attrs(&[&TARGET, &LOADER])
    .promises(&[Promise::new::<gpu::Target>(Subject::Attr(&TARGET), "dsp-target")]);
static TARGET: AttrDef = AttrDef::new(&DSP, "dsp.target", |p| Ok(Attr::dialect(p, &TARGET, &[])), |_, _| {});
static LOADER: AttrDef = AttrDef::new(&DSP, "dsp.loader", |p| Ok(Attr::dialect(p, &LOADER, &[])), |_, _| {})
    .implements(&[Implementation::of(&gpu::Offloading)]);

/// The object lists the module's functions and the options. A module with no function is an error.
fn compile(job: &gpu::Serialization<'_>) -> Result<gpu::Object> {
    let ir = job.scope;
    let body = job.module.body(job.scope);
    let names: Vec<_> = body.walk().filter_map(|op| Some(op.symbol_name(body)?.text(ir))).collect();
    if names.is_empty() {
        return Err(job.module.error(ir, format_args!("@{} is empty", job.module.sym_name(ir).text(ir))));
    }
    let text = format!("{} {} {}", names.join("+"), job.options.tool_options, job.options.link.len());
    Ok(gpu::Object::new(ir, job.target, job.options.format, text.as_bytes()))
}

fn parse(text: &str, has_extension: bool) -> Module {
    let mut registry = all_dialects();
    registry.add_dialect(&DSP);
    if has_extension {
        registry.add_extension(Extension::new("dsp-target").needs(&[&DSP]).run(|changes| {
            changes.attach(&TARGET, gpu::Target(compile));
            Ok(())
        }));
    }
    Module::parse(&Context::new(&registry), text).unwrap()
}

fn serialize(text: &str, has_extension: bool, threads: usize) -> Result<String> {
    let mut module = parse(text, has_extension);
    let mut pipeline = Pipeline::on("builtin.module");
    pipeline.add(Pass::with_options(&GPU_MODULE_TO_BINARY, "format=isa opts=-v l=a,b").unwrap());
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    pool.install(|| PassManager::new(pipeline).run(&mut module).map(|_| module.to_string()))
}

fn modules(is_empty: impl Fn(usize) -> bool) -> String {
    let body =
        |index| if is_empty(index) { String::new() } else { format!("gpu.func @k{index}() kernel {{ gpu.return }}") };
    (0..64)
        .map(|index| format!("gpu.module @m{index} <#dsp.loader> [#dsp.target, #dsp.target] {{ {} }}\n", body(index)))
        .collect()
}

#[test]
fn objects_are_in_source_order_on_any_number_of_threads() {
    let serial = serialize(&modules(|_| false), true, 1).unwrap();
    let object = r#"#gpu.object<#dsp.target, assembly = "k7 -v 2">"#;
    assert_eq!(serial.lines().nth(8).unwrap().trim(), format!("gpu.binary @m7 <#dsp.loader> [{object}, {object}]"));
    assert_eq!(serialize(&modules(|_| false), true, 8).unwrap(), serial);
}

#[test]
fn the_first_failure_in_source_order_is_reported() {
    let error = serialize(&modules(|index| index >= 21), true, 8).unwrap_err();
    assert!(error.message().contains("@m21 is empty"), "{}", error.message());
}

#[test]
fn a_promised_target_verifies_but_names_its_extension_when_compiled() {
    for (target, extension) in
        [("#dsp.target", "dsp-target"), ("#nvvm.target", "nvvm-target"), ("#rocdl.target", "rocdl-target")]
    {
        let error = serialize(&format!("gpu.module @m [{target}] {{}}"), false, 1).unwrap_err();
        assert!(error.message().contains(&format!("`{extension}`")), "{}", error.message());
    }
}

#[test]
fn an_object_is_selected_by_default_by_index_or_by_target() {
    let select = |handler: &str| {
        let module = parse(
            &format!(r#"gpu.binary @b {handler} [#gpu.object<#nvvm.target, "a">, #gpu.object<#dsp.target, "b">]"#),
            false,
        );
        let ir = module.body();
        let binary = ir.walk().find_map(|op| op.cast::<gpu::BinaryOp>(ir)).unwrap();
        binary
            .selected_object(ir)
            .map_or_else(|error| error.message().to_owned(), |object| object.bytes.text(ir).into_owned())
    };
    assert_eq!(["", "<#gpu.select_object<1>>", "<#gpu.select_object<#dsp.target>>"].map(select), ["a", "b", "b"]);
    assert!(select("<#gpu.select_object<2>>").contains("has only 2"));
    assert!(select("<#gpu.select_object<#rocdl.target>>").contains("has none for it"));
    assert!(select("<#dsp.loader>").contains("selects no object"));
}
