//! `--spirv-attach-target`.

use tessir_engine::pass::{OptionValue, PassOption};
use tessir_engine::*;
use tessir_gpu_systems::attach::{MODULE, attach};
use tessir_spirv_dialects::spirv::spec::Capability;
use tessir_spirv_dialects::spirv::{self, ClientApi, DeviceType, Enumerant, TargetEnv, Vce, Vendor, Version};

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
    ClientApi = "Vulkan, OpenCL, Metal, WebGPU or Unknown", |text| by_keyword(
        text, ClientApi::from_bits, ClientApi::keyword,
    );
    Vendor = "a vendor such as AMD, Intel or NVIDIA", |text| by_keyword(text, Vendor::from_bits, Vendor::keyword);
    DeviceType = "CPU, DiscreteGPU, IntegratedGPU, Other or Unknown", |text| by_keyword(
        text, DeviceType::from_bits, DeviceType::keyword,
    );
    Capability = "a capability such as Shader", |text| Capability::from_word(Capability::DEF.lookup(text)?);
    String = "an extension such as SPV_KHR_8bit_storage", |text| Vce::is_extension_name(text).then(|| text.into());
}

static VERSION: PassOption<Keyword<Version>> = PassOption::new("ver", "v1.0", "The version of SPIR-V");
static CAPABILITIES: PassOption<Vec<Keyword<Capability>>> = PassOption::new("caps", "", "The capabilities");
static EXTENSIONS: PassOption<Vec<Keyword<String>>> = PassOption::new("exts", "", "The extensions");
static CLIENT_API: PassOption<Keyword<ClientApi>> =
    PassOption::new("client_api", "Unknown", "How the device is driven");
static VENDOR: PassOption<Keyword<Vendor>> = PassOption::new("vendor", "Unknown", "Who made the device");
static DEVICE_TYPE: PassOption<Keyword<DeviceType>> = PassOption::new("device_type", "Unknown", "What the device is");
static DEVICE_ID: PassOption<u32> =
    PassOption::new("device_id", "2147483647", "The vendor's number for the device; the default stands for none");

/// Adds a `#spirv.target_env` to GPU modules.
pub static SPIRV_ATTACH_TARGET: PassDef =
    PassDef::new("spirv-attach-target", "Add a SPIR-V target to GPU modules", |pass| {
        let mut env = TargetEnv::new(Vce {
            version: pass.option(&VERSION).0,
            capabilities: pass.option(&CAPABILITIES).iter().map(|own| own.0).collect(),
            extensions: pass.option(&EXTENSIONS).iter().map(|own| own.0.clone()).collect(),
        });
        env.client_api = pass.option(&CLIENT_API).0;
        env.vendor = pass.option(&VENDOR).0;
        env.device_type = pass.option(&DEVICE_TYPE).0;
        env.device_id = Some(*pass.option(&DEVICE_ID)).filter(|&id| id != i32::MAX as u32);
        attach(pass, env.attr(pass.cx()))
    })
    .builds(&[&spirv::DIALECT])
    .options(&[&MODULE, &VERSION, &CAPABILITIES, &EXTENSIONS, &CLIENT_API, &VENDOR, &DEVICE_TYPE, &DEVICE_ID]);
