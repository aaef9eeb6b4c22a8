//! `--nvvm-attach-target` and `--rocdl-attach-target`.

use tessir_engine::interned::NamedAttr;
use tessir_engine::pass::{OptionValue, PassOption};
use tessir_engine::*;
use tessir_gpu_systems::attach::{MODULE, attach};
use tessir_llvm_dialects::{nvvm, rocdl};

struct Level(i32);

impl OptionValue for Level {
    fn parse(text: &str) -> Result<Self, String> {
        text.parse().ok().filter(|level| (0..=3).contains(level)).map(Self).ok_or_else(|| "0, 1, 2 or 3".into())
    }
}

struct Name(String);

impl OptionValue for Name {
    fn parse(text: &str) -> Result<Self, String> {
        if text.is_empty() { Err("a name".into()) } else { Ok(Self(text.into())) }
    }
}

static LEVEL: PassOption<Level> = PassOption::new("O", "2", "The optimization level");
static FEATURES: PassOption<String> = PassOption::new("features", "", "LLVM's target features");
static LINK: PassOption<Vec<String>> = PassOption::new("l", "", "Bitcode files to link in");
static FAST: PassOption<bool> = PassOption::new("fast", "false", "Allow fast, less exact maths");
static NVVM_TRIPLE: PassOption<Name> = PassOption::new("triple", "nvptx64-nvidia-cuda", "The target triple");
static NVVM_CHIP: PassOption<Name> = PassOption::new("chip", "sm_50", "The chip");
static FTZ: PassOption<bool> = PassOption::new("ftz", "false", "Flush denormal numbers to zero");
static PTXAS: PassOption<String> = PassOption::new("ptxas-cmd-options", "", "A command line for `ptxas`");
static ROCDL_TRIPLE: PassOption<Name> = PassOption::new("triple", "amdgcn-amd-amdhsa", "The target triple");
static ROCDL_CHIP: PassOption<Name> = PassOption::new("chip", "gfx900", "The chip");
static ABI: PassOption<String> = PassOption::new("abi", "600", "The version of the code object: 400, 500 or 600");
static WAVE64: PassOption<bool> = PassOption::new("wave64", "true", "Use wavefronts of 64 lanes");
static DAZ: PassOption<bool> = PassOption::new("daz", "false", "Treat denormal numbers as zero");
static FINITE_ONLY: PassOption<bool> =
    PassOption::new("finite-only", "false", "Assume that no number is infinite or NaN");
static UNSAFE_MATH: PassOption<bool> =
    PassOption::new("unsafe-math", "false", "Allow optimizations that change results");
static CORRECT_SQRT: PassOption<bool> = PassOption::new("correct-sqrt", "true", "Round square roots correctly");

/// Adds a `#nvvm.target` to GPU modules.
pub static NVVM_ATTACH_TARGET: PassDef =
    PassDef::new("nvvm-attach-target", "Add an NVIDIA target to GPU modules", |pass| {
        let cx = pass.cx();
        let mut target = nvvm::Target::new(pass.cx());
        let words: Vec<Attr> = pass.option(&PTXAS).split_whitespace().map(|word| Attr::string(cx, word)).collect();
        let words = (!words.is_empty()).then(|| NamedAttr::new(cx, "ptxas-cmd-options", Attr::array(cx, &words)));
        target.triple = Ident::new(cx, &pass.option(&NVVM_TRIPLE).0);
        target.chip = Ident::new(cx, &pass.option(&NVVM_CHIP).0);
        (target.level, target.features, target.link) = shared(pass);
        target.flags = flags(cx, &[("fast", *pass.option(&FAST)), ("ftz", *pass.option(&FTZ))], words);
        attach(pass, target.attr(cx))
    })
    .builds(&[&nvvm::DIALECT])
    .options(&[&MODULE, &NVVM_TRIPLE, &NVVM_CHIP, &FEATURES, &LEVEL, &FAST, &FTZ, &LINK, &PTXAS]);

/// Adds a `#rocdl.target` to GPU modules.
pub static ROCDL_ATTACH_TARGET: PassDef =
    PassDef::new("rocdl-attach-target", "Add an AMD target to GPU modules", |pass| {
        let cx = pass.cx();
        let mut target = rocdl::Target::new(pass.cx());
        let is = |option| *pass.option::<bool>(option);
        target.triple = Ident::new(cx, &pass.option(&ROCDL_TRIPLE).0);
        target.chip = Ident::new(cx, &pass.option(&ROCDL_CHIP).0);
        (target.level, target.features, target.link) = shared(pass);
        target.abi = Ident::new(cx, pass.option(&ABI));
        let chosen = [
            ("no_wave64", !is(&WAVE64)),
            ("fast", is(&FAST)),
            ("daz", is(&DAZ)),
            ("finite_only", is(&FINITE_ONLY)),
            ("unsafe_math", is(&UNSAFE_MATH)),
            ("unsafe_sqrt", !is(&CORRECT_SQRT)),
        ];
        target.flags = flags(cx, &chosen, None);
        target.check(cx).map_err(|fault| Diagnostic::error(pass.op.location(pass.ir), fault))?;
        attach(pass, target.attr(cx))
    })
    .builds(&[&rocdl::DIALECT])
    .options(&[
        &MODULE,
        &ROCDL_TRIPLE,
        &ROCDL_CHIP,
        &FEATURES,
        &ABI,
        &LEVEL,
        &WAVE64,
        &FAST,
        &DAZ,
        &FINITE_ONLY,
        &UNSAFE_MATH,
        &CORRECT_SQRT,
        &LINK,
    ]);

/// The level, the features and the files to link.
fn shared(pass: &PassContext<'_>) -> (i32, Ident, Option<Attr>) {
    let cx = pass.cx();
    let files: Vec<Attr> = pass.option(&LINK).iter().map(|file| Attr::string(cx, file)).collect();
    (
        pass.option(&LEVEL).0,
        Ident::new(cx, pass.option(&FEATURES)),
        (!files.is_empty()).then(|| Attr::array(cx, &files)),
    )
}

fn flags(cx: &Context, chosen: &[(&str, bool)], other: Option<NamedAttr>) -> Option<Attr> {
    let entries: Vec<_> =
        chosen.iter().filter(|flag| flag.1).map(|flag| NamedAttr::new(cx, flag.0, Attr::UNIT)).chain(other).collect();
    (!entries.is_empty()).then(|| Attr::dict(cx, &entries))
}
