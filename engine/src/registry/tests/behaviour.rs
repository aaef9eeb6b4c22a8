//! One test for each guarantee that needs no second thread.

use super::*;
use crate::registry::{ExtensionError, LoadReason};

static C: DialectDef = DialectDef::new("gamma").depends_on(&[&A, &C]);
static OTHER_A: DialectDef = DialectDef::new("alpha");
static ADDED_OP: OpDef = OpDef::new(&A, "alpha.added").implements(&[Implementation::of(&Cost(7))]);
static RIVAL_OP: OpDef = OpDef::new(&A, "alpha.added");
static SHADOWING_OP: OpDef = OpDef::new(&A, "alpha.one");
static MISNAMED_OP: OpDef = OpDef::new(&A, "beta.stray");
static ADDED_TYPE: TypeDef =
    TypeDef::new(&A, "alpha.added", |p| Ok(crate::Type::dialect(p, &ADDED_TYPE, &[])), |_, _| {});
static ADDED_ATTR: AttrDef =
    AttrDef::new(&A, "alpha.added", |p| Ok(crate::Attr::dialect(p, &ADDED_ATTR, &[])), |_, _| {});

fn parse(cx: &Context, view: &mut View, name: &str) -> Result<Option<&'static DialectDef>, RegistryError> {
    view.load(cx, name.as_bytes(), LoadReason::Parsed)
}

fn cost(id: &str, value: u32) -> Extension {
    extension(id, &[&A], move |changes| _ = changes.attach(&A_ONE, Cost(value)))
}

#[test]
fn registering_is_not_loading() {
    let cx = Context::new(Registry::new().add_dialect(&C).add_dialect(&B));
    let mut view = cx.base_view();
    assert_eq!(view.dialects(), [&builtin::DIALECT]);
    assert_eq!((view.op(b"alpha.two"), view.interface::<Cost>(&A_TWO)), (None, None));
    assert_eq!(parse(&cx, &mut view, "gamma"), Ok(Some(&C)));
    assert_eq!(view.dialects(), [&A, &builtin::DIALECT, &C]);
    assert_eq!((view.op(b"alpha.two"), view.interface(&A_TWO)), (Some(&A_TWO), Some(&Cost(2))));
    assert_eq!(parse(&cx, &mut view, "delta"), Ok(None));
    assert!(!cx.base_view().has(&A));
}

#[test]
fn misspelt_names_get_the_nearest_match() {
    let view = context([cost("alpha-costs", 1)]).base_view();
    assert_eq!(
        view.registry().dialect("alhpa").unwrap_err().to_string(),
        "the dialect `alhpa` is not registered; did you mean `alpha`? If not, register it with `Registry::add_dialect`"
    );
    assert_eq!(view.registry().nearest_dialect("omega"), None);
    let error = view.registry().extension("alpha-cost").unwrap_err();
    assert_eq!(error.to_string(), "there is no extension `alpha-cost`; did you mean `alpha-costs`?");
}

#[test]
fn an_extension_runs_once_when_its_last_dialect_loads() {
    let runs = Counter::default();
    let cx = context([runs.lower(&[&A, &B])]);
    let mut left = cx.base_view();
    let mut right = cx.base_view();
    parse(&cx, &mut left, "alpha").unwrap();
    parse(&cx, &mut right, "beta").unwrap();
    assert_eq!(runs.get(), 0);
    let mut joined = left.clone();
    joined.merge(&cx, &right).unwrap();
    assert!(lowers(&joined) && !lowers(&left));
    parse(&cx, &mut right, "alpha").unwrap();
    assert!(right.is_same(&joined));
    assert_eq!(runs.get(), 1);
}

#[test]
fn an_extension_without_needs_runs_for_each_dialect() {
    let cx = context([]);
    cx.load(&A).unwrap();
    let each = extension("each", &[], |changes| {
        let dialect = changes.dialects()[0];
        changes.attach(dialect, Lower(dialect.name().len() as u32));
    });
    cx.append(&each.into()).unwrap();
    cx.load(&B).unwrap();
    let view = cx.base_view();
    let lengths = [&A, &B, &builtin::DIALECT, &C].map(|dialect| view.interface::<Lower>(dialect).map(|lower| lower.0));
    assert_eq!(lengths, [Some(5), Some(4), Some(7), None]);
}

#[test]
fn contexts_share_nothing() {
    let runs = Counter::default();
    let registry = runs.lower(&[&A]).into();
    let [first, second] = [(); 2].map(|()| Context::new(&registry));
    first.load(&A).unwrap();
    assert!(!second.base_view().has(&A));
    second.load(&A).unwrap();
    assert_eq!(runs.get(), 2);
    assert_eq!(first.base_view().require(&second, &B, LoadReason::Built), Err(RegistryError::ForeignView));
    assert_eq!(first.base_view().merge(&first, &second.base_view()), Err(RegistryError::ForeignView));
}

#[test]
fn an_existing_view_changes_only_when_refreshed() {
    let cx = context([]);
    let mut view = cx.base_view();
    parse(&cx, &mut view, "alpha").unwrap();
    cx.append(&cost("cost", 1).into()).unwrap();
    assert_eq!(view.interface::<Cost>(&A_ONE), None);
    view.refresh(&cx).unwrap();
    assert_eq!(view.interface(&A_ONE), Some(&Cost(1)));
}

#[test]
fn an_extension_adds_definitions_dialects_and_extensions() {
    let cx = context([extension("outer", &[&A], |changes| {
        changes.add_ops(&[&ADDED_OP]).add_type(&ADDED_TYPE).add_attr(&ADDED_ATTR).load(&C);
        changes.add_extension(extension("inner", &[&C], |changes| _ = changes.attach(&ADDED_TYPE, Cost(3))));
    })]);
    cx.load(&A).unwrap();
    let view = cx.base_view();
    let name = b"alpha.added";
    assert_eq!(
        (view.op(name), view.type_def(name), view.attr_def(name)),
        (Some(&ADDED_OP), Some(&ADDED_TYPE), Some(&ADDED_ATTR))
    );
    assert_eq!([view.interface(&ADDED_OP), view.interface(&ADDED_TYPE)], [Some(&Cost(7)), Some(&Cost(3))]);
    assert!(view.has(&C) && view.defines(&ADDED_OP) && !view.defines(&RIVAL_OP));
}

#[test]
fn generated_dialects_load_on_demand_unless_build_only() {
    let registry = cost("cost", 1).generates(&[&B]).into();
    for (cx, loads) in [(Context::new(&registry), true), (Context::build_only(&registry).unwrap(), false)] {
        cx.load(&A).unwrap();
        let mut view = cx.base_view();
        assert!(!view.has(&B));
        assert_eq!(view.registry().dialect("beta").is_ok(), loads);
        view.load_generated(&cx).unwrap();
        assert_eq!(view.has(&B), loads);
    }
}

#[test]
fn an_id_is_an_identity() {
    let cx = context([cost("cost", 1), cost("cost", 2)]);
    cx.append(&cost("cost", 3).into()).unwrap();
    cx.load(&A).unwrap();
    let before = cx.base_view();
    assert_eq!(before.interface(&A_ONE), Some(&Cost(1)));

    let mut clashing = Registry::from(cost("cost", 1).needs(&[&B]));
    assert_eq!(
        cx.append(clashing.add_dialect(&C)).unwrap_err().to_string(),
        "the extension `cost` was added twice with different dialects, [alpha] and [alpha, beta]; \
         give one of them another ID"
    );
    assert_eq!(cx.load(&OTHER_A), Err(RegistryError::DialectClash { name: "alpha" }));
    assert!(cx.base_view().is_same(&before));
    assert!(matches!(
        Context::try_new(clashing.add_extension(cost("cost", 1))),
        Err(RegistryError::ExtensionClash { .. })
    ));
}

#[test]
fn subsets_compare_ids_and_needed_dialects() {
    let mut all = Registry::from(cost("cost", 1).needs(&[&B]));
    all.add_dialect(&C);
    assert!(Registry::new().add_dialect(&A).add_extension(Extension::new("cost").needs(&[&B, &A])).is_subset_of(&all));
    assert!(!Registry::from(cost("cost", 1)).is_subset_of(&all));
    assert!(!Registry::new().add_dialect(&B).is_subset_of(&all));
    assert!(!Registry::new().add_dialect(&OTHER_A).is_subset_of(&all));
}

#[test]
fn conflicts_name_both_extensions() {
    let expected =
        "the extensions `first` and `second` both attach `Cost` to the op `alpha.one`; leave one of them out";
    let cx = context([cost("second", 2), cost("first", 1)]);
    assert_eq!(cx.load(&A).unwrap_err().to_string(), expected);
    assert_eq!(cx.base_view().interface(&A_ONE), Some(&Cost(1)));

    let cx = context([]);
    cx.load(&A).unwrap();
    let [mut left, right] = [cost("second", 2), cost("first", 1)].map(|extension| {
        let mut view = cx.base_view();
        view.append(&cx, &extension.into()).unwrap();
        view
    });
    assert_eq!(left.merge(&cx, &right).unwrap_err().to_string(), expected);

    let adding = |id, op| extension(id, &[&A], move |changes| _ = changes.add_ops(&[op]));
    let error = context([adding("x", &ADDED_OP), adding("y", &RIVAL_OP)]).load(&A).unwrap_err();
    assert_eq!(error.to_string(), "the extensions `x` and `y` both define the op `alpha.added`; leave one of them out");
}

#[test]
fn a_failed_extension_leaves_nothing_and_stops_nothing_else() {
    type Ending = fn(&mut Changes) -> Result<&mut Changes, ExtensionError>;
    let endings: [(Ending, &str); 6] = [
        (|_| Err("no licence".into()), "no licence"),
        (|_| panic!("out of {}", "luck"), "it panicked: out of luck"),
        (|x| Ok(x.attach(&A_TWO, Cost(0))), "it attaches `Cost` to the op `alpha.two`, which implements that itself"),
        (|x| Ok(x.attach(&A_ONE, Lower(0))), "it attaches `Lower` to the op `alpha.one` twice"),
        (|x| Ok(x.add_ops(&[&SHADOWING_OP])), "it adds the op `alpha.one`, which the dialect already has"),
        (|x| Ok(x.add_ops(&[&MISNAMED_OP])), "it adds the op `beta.stray`, whose name must start with `alpha.`"),
    ];
    for (ending, message) in endings {
        let bad =
            Extension::new("bad").needs(&[&A]).run(move |x| ending(x.attach(&A_ONE, Lower(1)).load(&B)).map(drop));
        let cx = context([bad, cost("good", 1)]);
        let expected = RegistryError::ExtensionFailed { id: "bad".into(), message: message.into() };
        // The second view follows the remembered step, and gets the same error.
        for mut view in [cx.base_view(), cx.base_view()] {
            assert_eq!(parse(&cx, &mut view, "alpha"), Err(expected.clone()));
            assert!(!lowers(&view) && !view.has(&B) && view.interface(&A_ONE) == Some(&Cost(1)));
            cx.base_view().merge(&cx, &view).unwrap();
            view.append(&cx, &Counter::default().lower(&[&A]).into()).unwrap();
            assert!(lowers(&view));
        }
    }
}

#[test]
fn a_body_that_uses_its_context_gets_an_error() {
    let cx = context([]);
    let captured = cx.clone();
    cx.append(&Extension::new("loop").needs(&[&A]).run(move |_| Ok(captured.load(&A)?)).into()).unwrap();
    assert!(cx.load(&A).unwrap_err().to_string().ends_with(&RegistryError::InsideExtension.to_string()));
}

#[test]
fn an_excluded_id_stays_out_whoever_brings_it() {
    let runs = Counter::default();
    let inner = runs.lower(&[&A]);
    let mut registry =
        Registry::from(extension("outer", &[&A], move |changes| _ = changes.add_extension(inner.clone())));
    let cx = Context::new(registry.without_extension("lower"));
    let mut view = cx.base_view();
    view.require(&cx, &A, LoadReason::Built).unwrap();
    view.append(&cx, &runs.lower(&[&A]).into()).unwrap();
    assert_eq!((runs.get(), view.registry().extensions().len()), (0, 1));
    assert!(view.promised_interface::<Lower>(&A_ONE).unwrap_err().to_string().contains("was left out"));
}

#[test]
fn an_unkept_promise_says_what_to_do() {
    let unkept = |extension: Option<Extension>| {
        let cx = context(extension);
        _ = cx.load(&A);
        let view = cx.base_view();
        assert!(view.promises_or_implements::<Lower>(&A_ONE) && !view.promises_or_implements::<Cost>(&A_ONE));
        assert_eq!(view.promised_interface::<Cost>(&A_ONE), Ok(None));
        view.promised_interface::<Lower>(&A_ONE).err().map(|error| error.to_string())
    };
    let lower = Extension::new("lower").needs(&[&A]);
    for (extension, cause) in [
        (None, "is not registered; add it to the registry"),
        (Some(lower.clone().needs(&[&B])), "waits for the dialect `beta`; load that dialect"),
        (Some(lower.clone().run(|_| Err("no".into()))), "failed; see its earlier error"),
        (Some(lower), "ran without attaching it; attach it there"),
    ] {
        let expected =
            format!("the interface `Lower` of the op `alpha.one` comes from the extension `lower`, which {cause}");
        assert_eq!(unkept(extension), Some(expected));
    }
    assert_eq!(unkept(Some(Counter::default().lower(&[&A]))), None);
}

#[test]
fn the_registry_explains_itself() {
    let idle = extension("idle", &[&B], |changes| _ = changes.attach(&B_ONE, Cost(1)).add_ops(&[&ADDED_OP]));
    let cx = context([idle, Counter::default().lower(&[&A]).generates(&[&B])]);
    cx.base_view().require(&cx, &C, LoadReason::Pass("tidy")).unwrap();
    parse(&cx, &mut cx.base_view(), "alpha").unwrap();
    assert_eq!(
        cx.explain().to_string(),
        "dialect alpha: met by the parser, a dependency of gamma
dialect builtin: always loaded
dialect gamma: declared by the pass tidy
extension lower: needs alpha
  attaches Lower to ops alpha.one, alpha.two
"
    );
    assert_eq!(
        cx.base_view().registry().describe_extensions().iter().map(ToString::to_string).collect::<String>(),
        "extension idle: needs beta
  attaches Cost to op beta.one
  adds op alpha.added
extension lower: needs alpha
  generates beta
  attaches Lower to ops alpha.one, alpha.two
"
    );
}

#[test]
fn a_long_series_of_appends_drops_on_a_small_stack() {
    let work = || {
        let cx = context([]);
        let mut view = cx.base_view();
        for index in 0..5000 {
            view.append(&cx, &Extension::new(format!("idle-{index}")).needs(&[&B]).into()).unwrap();
        }
        assert_eq!(view.registry().extensions().len(), 5000);
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(work).unwrap().join().unwrap();
}
