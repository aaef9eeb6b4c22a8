//! `--nvvm-attach-target`, `--rocdl-attach-target` and `--spirv-attach-target`.

use regex_lite::Regex;
use tessir_dialects::spirv::spec::Capability;
use tessir_dialects::spirv::{self, ClientApi, DeviceType, Enumerant, TargetEnv, Vce, Vendor, Version};
use tessir_dialects::{gpu, nvvm, rocdl};
use tessir_engine::*;

struct Matcher(Regex);

impl OptionValue for Matcher {
    fn parse(text: &str) -> Result<Self, String> {
        Regex::new(text).map(Self).map_err(|error| format!("a regular expression ({error})"))
    }
}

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

/// A case of one of the `spirv` dialect's enumerations.
struct Keyword<T>(T);

macro_rules! keywords {
    ($($ty:ty = $expected:literal, $lookup:expr;)*) => {$(
        impl OptionValue for Keyword<$ty> {
            fn parse(text: &str) -> Result<Self, String> {
                let lookup: fn(&str) -> Option<$ty> = $lookup;
                lookup(text).map(Self).ok_or_else(|| $expected.into())
            }
        }
    )*};
}

/// The case called `text`, of an enumeration whose numbers have no gaps.
fn by_keyword<T: Copy>(text: &str, case: fn(u64) -> Option<T>, keyword: fn(T) -> &'static str) -> Option<T> {
    (0..).map_while(case).find(|&own| keyword(own) == text)
}

keywords! {
    Version = "a version from v1.0 to v1.6", |text| by_keyword(text, Version::from_bits, Version::keyword);
    ClientApi = "Vulkan, OpenCL, Metal, WebGPU or Unknown", |text| by_keyword(text, ClientApi::from_bits, ClientApi::keyword);
    Vendor = "a vendor such as AMD, Intel or NVIDIA", |text| by_keyword(text, Vendor::from_bits, Vendor::keyword);
    DeviceType = "CPU, DiscreteGPU, IntegratedGPU, Other or Unknown", |text| by_keyword(text, DeviceType::from_bits, DeviceType::keyword);
    Capability = "a capability such as Shader", |text| Capability::from_word(Capability::DEF.lookup(text)?);
    String = "an extension such as SPV_KHR_8bit_storage", |text| Vce::is_extension_name(text).then(|| text.into());
}

macro_rules! options {
    ($($name:ident: $ty:ty = $flag:literal, $default:literal, $help:literal;)*) => {$(
        static $name: PassOption<$ty> = PassOption::new($flag, $default, $help);
    )*};
}

options! {
    MODULE: Matcher = "module", "", "A regular expression for the names of the modules that get the target";
    LEVEL: Level = "O", "2", "The optimization level";
    FEATURES: String = "features", "", "LLVM's target features";
    LINK: Vec<String> = "l", "", "Bitcode files to link in";
    FAST: bool = "fast", "false", "Allow fast, less exact maths";
    NVVM_TRIPLE: Name = "triple", "nvptx64-nvidia-cuda", "The target triple";
    NVVM_CHIP: Name = "chip", "sm_50", "The chip";
    FTZ: bool = "ftz", "false", "Flush denormal numbers to zero";
    PTXAS: String = "ptxas-cmd-options", "", "A command line for `ptxas`";
    ROCDL_TRIPLE: Name = "triple", "amdgcn-amd-amdhsa", "The target triple";
    ROCDL_CHIP: Name = "chip", "gfx900", "The chip";
    ABI: String = "abi", "600", "The version of the code object: 400, 500 or 600";
    WAVE64: bool = "wave64", "true", "Use wavefronts of 64 lanes";
    DAZ: bool = "daz", "false", "Treat denormal numbers as zero";
    FINITE_ONLY: bool = "finite-only", "false", "Assume that no number is infinite or NaN";
    UNSAFE_MATH: bool = "unsafe-math", "false", "Allow optimizations that change results";
    CORRECT_SQRT: bool = "correct-sqrt", "true", "Round square roots correctly";
    VERSION: Keyword<Version> = "ver", "v1.0", "The version of SPIR-V";
    CAPABILITIES: Vec<Keyword<Capability>> = "caps", "", "The capabilities";
    EXTENSIONS: Vec<Keyword<String>> = "exts", "", "The extensions";
    CLIENT_API: Keyword<ClientApi> = "client_api", "Unknown", "How the device is driven";
    VENDOR: Keyword<Vendor> = "vendor", "Unknown", "Who made the device";
    DEVICE_TYPE: Keyword<DeviceType> = "device_type", "Unknown", "What the device is";
    DEVICE_ID: u32 = "device_id", "2147483647", "The vendor's number for the device; the default stands for none";
}

/// Adds a `#spirv.target_env` to GPU modules.
pub static SPIRV_ATTACH_TARGET: PassDef =
    PassDef::new("spirv-attach-target", "Add a SPIR-V target to GPU modules", |pass| {
        let mut env = TargetEnv::new(Vce {
            version: pass.option(&VERSION).0,
            capabilities: pass.option(&CAPABILITIES).iter().map(|own| own.0).collect(),
            extensions: pass.option(&EXTENSIONS).iter().map(|own| own.0.clone()).collect(),
        });
        (env.client_api, env.vendor) = (pass.option(&CLIENT_API).0, pass.option(&VENDOR).0);
        env.device_type = pass.option(&DEVICE_TYPE).0;
        env.device_id = Some(*pass.option(&DEVICE_ID)).filter(|&id| id != i32::MAX as u32);
        attach(pass, env.attr(pass.cx()))
    })
    .builds(&[&spirv::DIALECT])
    .options(&[&MODULE, &VERSION, &CAPABILITIES, &EXTENSIONS, &CLIENT_API, &VENDOR, &DEVICE_TYPE, &DEVICE_ID]);

/// Adds a `#nvvm.target` to GPU modules.
pub static NVVM_ATTACH_TARGET: PassDef =
    PassDef::new("nvvm-attach-target", "Add an NVIDIA target to GPU modules", |pass| {
        let (cx, mut target) = (pass.cx(), nvvm::Target::new(pass.cx()));
        let words: Vec<Attr> = pass.option(&PTXAS).split_whitespace().map(|word| Attr::string(cx, word)).collect();
        let words = (!words.is_empty()).then(|| NamedAttr::new(cx, "ptxas-cmd-options", Attr::array(cx, &words)));
        (target.triple, target.chip) =
            (Ident::new(cx, &pass.option(&NVVM_TRIPLE).0), Ident::new(cx, &pass.option(&NVVM_CHIP).0));
        (target.level, target.features, target.link) = shared(pass);
        target.flags = flags(cx, &[("fast", *pass.option(&FAST)), ("ftz", *pass.option(&FTZ))], words);
        attach(pass, target.attr(cx))
    })
    .builds(&[&nvvm::DIALECT])
    .options(&[&MODULE, &NVVM_TRIPLE, &NVVM_CHIP, &FEATURES, &LEVEL, &FAST, &FTZ, &LINK, &PTXAS]);

/// Adds a `#rocdl.target` to GPU modules.
pub static ROCDL_ATTACH_TARGET: PassDef =
    PassDef::new("rocdl-attach-target", "Add an AMD target to GPU modules", |pass| {
        let (cx, mut target, is) = (pass.cx(), rocdl::Target::new(pass.cx()), |option| *pass.option::<bool>(option));
        (target.triple, target.chip) =
            (Ident::new(cx, &pass.option(&ROCDL_TRIPLE).0), Ident::new(cx, &pass.option(&ROCDL_CHIP).0));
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

fn attach(pass: &mut PassContext<'_>, target: Attr) -> Result {
    let (matcher, regions) = (&pass.option(&MODULE).0, pass.op.regions(pass.ir).collect::<Vec<_>>());
    let ir = pass.body_mut();
    let modules = regions.iter().flat_map(|region| region.ops(ir)).filter_map(|op| op.cast::<gpu::ModuleOp>(ir));
    for module in modules.filter(|module| matcher.is_match(&module.sym_name(ir).text(ir))).collect::<Vec<_>>() {
        let mut targets = [module.targets(ir).unwrap_or_default(), &[target]].concat();
        targets.dedup();
        module.set_targets(ir, Some(&targets));
    }
    Ok(())
}
