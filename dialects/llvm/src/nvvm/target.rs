//! `#nvvm.target`.

use tessir_engine::*;

use super::{Chips, DIALECT};
use tessir_core_dialects::schema::param::{Array, Bool, Dict, I32, Text, defaults};
use tessir_gpu_dialects::gpu;

/// The descriptor of `#nvvm.target`, to which the extension `nvvm-target` attaches [`gpu::Target`].
pub const TARGET: &AttrDef = Settings::ATTR;

defaults! {
    Level: I32 = |cx| Attr::int(cx, Type::I32, 2);
    Triple: Text = |cx| Attr::string(cx, "nvptx64-nvidia-cuda");
    Chip: Text = |cx| Attr::string(cx, "sm_50");
    Features: Text = |cx| Attr::string(cx, "");
    Verifies: Bool = |_cx| Attr::bool(true);
}

tessir_core_dialects::records! { DIALECT;
    Settings = "nvvm.target" {
        [level "O"]: Level, [triple]: Triple, [chip]: Chip, [features]: Features, [flags]: Dict, [link]: Array,
        [verifies_ops "verifyTarget"]: Verifies,
    }.or_nothing().checked(check).implements(&[Implementation::of(&gpu::VerifyTarget(verify_module))]);
}

/// The parts of `#nvvm.target`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Target {
    /// The optimization level, from 0 to 3.
    pub level: i32,
    /// LLVM's target triple.
    pub triple: Ident,
    /// The chip, such as `sm_80`.
    pub chip: Ident,
    /// LLVM's target features, such as `+ptx76`.
    pub features: Ident,
    /// A dictionary, which may have `fast`, `ftz` and `ptxas-cmd-options`.
    pub flags: Option<Attr>,
    /// An array of the paths of bitcode files to link in.
    pub link: Option<Attr>,
    /// Whether the verifier checks that the chip has a module's ops.
    pub verifies_ops: bool,
}

impl Target {
    /// The target with all defaults.
    pub fn new(cx: &Context) -> Self {
        Self::of(cx, Settings::new(cx, &[]).attr()).expect("the defaults are of the right kinds")
    }

    /// The parts of `attr`, if it is such a target.
    pub fn of(cx: &Context, attr: Attr) -> Option<Self> {
        let settings = Settings::of(cx, attr)?;
        Some(Self {
            level: settings.level(cx),
            triple: settings.triple(cx)?,
            chip: settings.chip(cx)?,
            features: settings.features(cx)?,
            flags: settings.flags(cx),
            link: settings.link(cx),
            verifies_ops: settings.verifies_ops(cx),
        })
    }

    /// The attribute with these parts.
    pub fn attr(self, cx: &Context) -> Attr {
        let Self { level, triple, chip, features, flags, link, verifies_ops } = self;
        Settings::build(cx, Some(level), Some(triple), Some(chip), Some(features), flags, link, Some(verifies_ops))
            .attr()
    }
}

fn check(cx: &Context, attr: Attr) -> Result<(), String> {
    Target::of(cx, attr)
        .map_or(Ok(()), |target| gpu::check_settings(cx, target.level, target.triple, target.chip, target.link))
}

fn verify_module(attr: Attr, module: gpu::ModuleOp, ir: &Scope<'_>) -> Result {
    let Some(target) = Target::of(ir, attr).filter(|target| target.verifies_ops) else { return Ok(()) };
    let chip = target.chip.text(ir);
    let digits =
        chip.strip_prefix("sm_").unwrap_or_default().trim_end_matches(|letter: char| letter.is_ascii_alphabetic());
    let Some(version) = digits.parse::<u32>().ok().filter(|&version| version >= 20) else {
        return Err(module.error(
            ir,
            format_args!("has a target with the chip '{chip}', but needs one such as sm_80, from sm_20 on"),
        ));
    };
    let mut result = Ok(());
    module.body(ir).walk_nested(&mut |ir, op| {
        let needed = match op.interface::<Chips>(ir) {
            Some(&Chips::From(first)) if version < first => format!("sm_{first} or later"),
            Some(&Chips::Only(only)) if version != only || !chip.ends_with('a') => format!("sm_{only}a"),
            _ => return,
        };
        if result.is_ok() {
            result = Err(op.error(ir, format_args!("is not supported on {chip}; it needs {needed}")));
        }
    });
    result
}
