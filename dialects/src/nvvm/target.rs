//! `#nvvm.target`.

use tessir_engine::text::Parser;
use tessir_engine::*;

use super::{Chips, DIALECT};
use crate::gpu;
use crate::record::{self, Field};

/// The descriptor of `#nvvm.target`, to which the extension `nvvm-target` attaches [`gpu::Target`].
pub static TARGET: AttrDef =
    AttrDef::new(&DIALECT, "nvvm.target", parse, |p, attr| record::print(p, &FIELDS, attr.params(p.cx(), &TARGET)))
        .implements(&[Implementation::of(&gpu::VerifyTarget(verify_module))]);

static FIELDS: [Field; 7] = [
    Field::int("O").or(|cx| Some(Attr::int(cx, Type::I32, 2))),
    Field::string("triple").or(|cx| Some(Attr::string(cx, "nvptx64-nvidia-cuda"))),
    Field::string("chip").or(|cx| Some(Attr::string(cx, "sm_50"))),
    Field::string("features").or(|cx| Some(Attr::string(cx, ""))),
    Field::dict("flags"),
    Field::array("link"),
    Field::bool("verifyTarget").or(|_| Some(Attr::bool(true))),
];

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
        Self::from_params(cx, &[None; 7]).expect("the defaults are of the right kinds")
    }

    /// The parts of `attr`, if it is such a target.
    pub fn of(cx: &Context, attr: Attr) -> Option<Self> {
        Self::from_params(cx, attr.params(cx, &TARGET)?.try_into().ok()?)
    }

    fn from_params(cx: &Context, params: &[Option<Attr>; 7]) -> Option<Self> {
        let [level, triple, chip, features, flags, link, verifies] = record::values(cx, &FIELDS, params);
        let (triple, chip, features) = (triple?.as_string(cx)?, chip?.as_string(cx)?, features?.as_string(cx)?);
        Some(Self {
            level: i32::get(cx, level?)?,
            triple,
            chip,
            features,
            flags,
            link,
            verifies_ops: verifies?.as_bool()?,
        })
    }

    /// The attribute with these parts.
    pub fn attr(self, cx: &Context) -> Attr {
        let [triple, chip, features] = [self.triple, self.chip, self.features].map(|text| Some(text.into()));
        let values = [
            Some(i32::make(cx, self.level)),
            triple,
            chip,
            features,
            self.flags,
            self.link,
            Some(Attr::bool(self.verifies_ops)),
        ];
        Attr::dialect(cx, &TARGET, &record::stored(cx, &FIELDS, &values))
    }
}

fn parse(p: &mut Parser<'_>) -> Result<Attr> {
    let (offset, params) = (p.offset(), record::parse(p, &FIELDS)?);
    if let Some(target) = Target::from_params(p, &params) {
        gpu::check_settings(p, target.level, target.triple, target.chip, target.link)
            .map_err(|fault| p.error_at(offset, fault))?;
    }
    Ok(Attr::dialect(p, &TARGET, &params))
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
