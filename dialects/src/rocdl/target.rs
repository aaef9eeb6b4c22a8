//! `#rocdl.target`.

use tessir_engine::text::Parser;
use tessir_engine::*;

use super::DIALECT;
use crate::gpu;
use crate::record::{self, Field};

/// The descriptor of `#rocdl.target`, to which the extension `rocdl-target` attaches [`gpu::Target`].
pub static TARGET: AttrDef =
    AttrDef::new(&DIALECT, "rocdl.target", parse, |p, attr| record::print(p, &FIELDS, attr.params(p.cx(), &TARGET)));

static FIELDS: [Field; 7] = [
    Field::int("O").or(|cx| Some(Attr::int(cx, Type::I32, 2))),
    Field::string("triple").or(|cx| Some(Attr::string(cx, "amdgcn-amd-amdhsa"))),
    Field::string("chip").or(|cx| Some(Attr::string(cx, "gfx900"))),
    Field::string("features").or(|cx| Some(Attr::string(cx, ""))),
    Field::string("abi").or(|cx| Some(Attr::string(cx, "600"))),
    Field::dict("flags"),
    Field::array("link"),
];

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
        Self::from_params(cx, &[None; 7]).expect("the defaults are of the right kinds")
    }

    /// The parts of `attr`, if it is such a target.
    pub fn of(cx: &Context, attr: Attr) -> Option<Self> {
        Self::from_params(cx, attr.params(cx, &TARGET)?.try_into().ok()?)
    }

    fn from_params(cx: &Context, params: &[Option<Attr>; 7]) -> Option<Self> {
        let [level, texts @ .., flags, link] = record::values(cx, &FIELDS, params);
        let [triple, chip, features, abi] = texts.map(|text| text?.as_string(cx));
        Some(Self {
            level: i32::get(cx, level?)?,
            triple: triple?,
            chip: chip?,
            features: features?,
            abi: abi?,
            flags,
            link,
        })
    }

    /// The attribute with these parts.
    pub fn attr(self, cx: &Context) -> Attr {
        let [triple, chip, features, abi] =
            [self.triple, self.chip, self.features, self.abi].map(|text| Some(text.into()));
        let values = [Some(i32::make(cx, self.level)), triple, chip, features, abi, self.flags, self.link];
        Attr::dialect(cx, &TARGET, &record::stored(cx, &FIELDS, &values))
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

fn parse(p: &mut Parser<'_>) -> Result<Attr> {
    let (offset, params) = (p.offset(), record::parse(p, &FIELDS)?);
    Target::from_params(p, &params)
        .map_or(Ok(()), |target| target.check(p))
        .map_err(|fault| p.error_at(offset, fault))?;
    Ok(Attr::dialect(p, &TARGET, &params))
}
