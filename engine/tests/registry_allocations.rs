//! What must not allocate. It is a program of its own, because counting replaces the global allocator.

use tessir_engine::registry::LoadReason;
use tessir_engine::{Context, DialectDef, Extension, Registry};

static DIALECT: DialectDef = DialectDef::new("demo");

#[test]
fn subsets_and_remembered_loads_allocate_nothing() {
    let subset = || Registry::from(Extension::new("idle").needs(&[&DIALECT])).add_dialect(&DIALECT).clone();
    let cx = Context::new(subset().add_extension(Extension::new("other")));
    cx.base_view().require(&cx, &DIALECT, LoadReason::Parsed).unwrap();
    let subset = subset();
    let counted = allocation_counter::measure(|| {
        cx.append(&subset).unwrap();
        let mut view = cx.base_view();
        view.append(&cx, &subset).unwrap();
        view.require(&cx, &DIALECT, LoadReason::Parsed).unwrap();
    });
    assert_eq!(counted.count_total, 0);
}
