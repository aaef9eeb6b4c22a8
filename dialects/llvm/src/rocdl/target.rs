//! `#rocdl.target`.

use tessir_engine::*;

use super::DIALECT;
use tessir_core_dialects::schema::param::{Array, Dict, I32, Text, defaults};
use tessir_gpu_dialects::gpu;

/// The descriptor of `#rocdl.target`, to which the extension `rocdl-target` attaches [`gpu::Target`].
pub const TARGET: &AttrDef = Settings::ATTR;

defaults! {
    Level: I32 = |cx| Attr::int(cx, Type::I32, 2);
    Triple: Text = |cx| Attr::string(cx, "amdgcn-amd-amdhsa");
    Chip: Text = |cx| Attr::string(cx, "gfx900");
    Features: Text = |cx| Attr::string(cx, "");
    Abi: Text = |cx| Attr::string(cx, "600");
}

tessir_core_dialects::records! { DIALECT;
    Settings = "rocdl.target" {
        [level "O"]: Level,
        [triple]: Triple,
        [chip]: Chip,
        [features]: Features,
        [abi]: Abi,
        [flags]: Dict,
        [link]: Array,
    }.or_nothing().checked(|cx, attr| Target::of(cx, attr).map_or(Ok(()), |target| target.check(cx)));
}

/// The parts of `#rocdl.target`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Target {
    /// The optimization level, from 0 to 3.
    pub level: i32,
    /// LLVM's target triple.
    pub triple: Ident,
    /// The chip, such as `gfx90a`.
    pub chip: Ident,
    /// LLVM's target features, such as `+xnack`.
    pub features: Ident,
    /// The version of the code object: `400`, `500` or `600`.
    pub abi: Ident,
    /// A dictionary, which may have `no_wave64`, `fast`, `daz`, `finite_only`, `unsafe_math` and `unsafe_sqrt`.
    pub flags: Option<Attr>,
    /// An array of the paths of bitcode files to link in.
    pub link: Option<Attr>,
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
            abi: settings.abi(cx)?,
            flags: settings.flags(cx),
            link: settings.link(cx),
        })
    }

    /// The attribute with these parts.
    pub fn attr(self, cx: &Context) -> Attr {
        let Self { level, triple, chip, features, abi, flags, link } = self;
        Settings::build(cx, Some(level), Some(triple), Some(chip), Some(features), Some(abi), flags, link).attr()
    }

    /// Checks the parts.
    ///
    /// # Errors
    /// What is wrong with them.
    pub fn check(self, cx: &Context) -> Result<(), String> {
        gpu::check_settings(cx, self.level, self.triple, self.chip, self.link)?;
        match self.abi.bytes(cx) {
            b"400" | b"500" | b"600" => Ok(()),
            _ => Err(format!("a target's `abi` is 400, 500 or 600, not '{}'", self.abi.text(cx))),
        }
    }
}
