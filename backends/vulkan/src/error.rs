//! What can go wrong with a device.

use ash::vk;

/// Why a device cannot be opened, or cannot do something.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system has no Vulkan loader.
    #[error("cannot load Vulkan: {0}; install its loader and a driver, on Debian libvulkan1 and mesa-vulkan-drivers")]
    NoLoader(String),
    /// No driver offers a device that can compute.
    #[error(
        "found no Vulkan 1.1 device that can compute; install a driver, such as Debian's mesa-vulkan-drivers, \
         which has one that runs on the CPU"
    )]
    NoDevice,
    /// The work exceeds one of the device's limits.
    #[error("needs {needed} {what}, but the Vulkan device allows at most {most}")]
    Limit {
        /// What is counted.
        what: &'static str,
        /// How many the work needs.
        needed: u64,
        /// How many the device allows.
        most: u64,
    },
    /// The words are not SPIR-V, or have no such compute entry point.
    #[error("the binary is not SPIR-V with a compute entry point called '{0}'")]
    NoEntryPoint(String),
    /// A call of the driver failed.
    #[error("the Vulkan driver cannot {action}: {reason}")]
    Driver {
        /// What it was asked to do.
        action: &'static str,
        /// Its answer.
        reason: String,
    },
}

impl Error {
    pub(crate) fn when(action: &'static str) -> impl Fn(vk::Result) -> Self {
        move |code| Self::Driver { action, reason: format!("{code:?}") }
    }

    pub(crate) fn check(what: &'static str, needed: u64, most: u32) -> Result<(), Self> {
        if needed > most.into() { Err(Self::Limit { what, needed, most: most.into() }) } else { Ok(()) }
    }
}
