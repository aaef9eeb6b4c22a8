//! What a device offers to compute shaders, in Vulkan's words and in SPIR-V's.

use ash::vk;
use tessir_spirv_dialects::spirv::spec::{Capability, ExecutionMode};
use tessir_spirv_dialects::spirv::{ClientApi, TargetEnv, Vce, Version};

use super::Instance;

/// The features that are turned on.
pub(super) struct Features {
    core: vk::PhysicalDeviceFeatures,
    storage16: vk::PhysicalDevice16BitStorageFeatures<'static>,
    /// Only on Vulkan 1.2 and later.
    newer: Option<vk::PhysicalDeviceVulkan12Features<'static>>,
    subgroups: vk::PhysicalDeviceSubgroupProperties<'static>,
    /// All false before Vulkan 1.2.
    floats: vk::PhysicalDeviceFloatControlsProperties<'static>,
}

/// What a shader can ask for so that floats of one width behave as IEEE 754 says.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FloatMode {
    pub(crate) mode: ExecutionMode,
    pub(crate) capability: Capability,
    pub(crate) width: i32,
}

impl Features {
    pub(super) fn of(
        instance: &Instance,
        physical: vk::PhysicalDevice,
        properties: &vk::PhysicalDeviceProperties,
    ) -> Self {
        let is_newer = properties.api_version >= vk::API_VERSION_1_2;
        let mut storage16 = vk::PhysicalDevice16BitStorageFeatures::default();
        let mut newer = vk::PhysicalDeviceVulkan12Features::default();
        let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
        let mut floats = vk::PhysicalDeviceFloatControlsProperties::default();
        let mut all = vk::PhysicalDeviceFeatures2::default().push_next(&mut storage16);
        let mut more_properties = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroups);
        if is_newer {
            all = all.push_next(&mut newer);
            more_properties = more_properties.push_next(&mut floats);
        }
        // SAFETY: The handle comes from the instance, and the device's version has each structure of the chains.
        unsafe {
            instance.raw.get_physical_device_features2(physical, &mut all);
            instance.raw.get_physical_device_properties2(physical, &mut more_properties);
        }
        let core = vk::PhysicalDeviceFeatures {
            // An access out of bounds then stays inside its buffer.
            robust_buffer_access: all.features.robust_buffer_access,
            shader_float64: all.features.shader_float64,
            shader_int64: all.features.shader_int64,
            shader_int16: all.features.shader_int16,
            ..Default::default()
        };
        let newer = vk::PhysicalDeviceVulkan12Features {
            shader_float16: newer.shader_float16,
            shader_int8: newer.shader_int8,
            storage_buffer8_bit_access: newer.storage_buffer8_bit_access,
            shader_buffer_int64_atomics: newer.shader_buffer_int64_atomics,
            shader_shared_int64_atomics: newer.shader_shared_int64_atomics,
            shader_subgroup_extended_types: newer.shader_subgroup_extended_types,
            ..Default::default()
        };
        let storage16 = vk::PhysicalDevice16BitStorageFeatures {
            storage_buffer16_bit_access: storage16.storage_buffer16_bit_access,
            ..Default::default()
        };
        Self { core, storage16, newer: is_newer.then_some(newer), subgroups, floats }
    }

    /// Whether subgroup ops can work on other types than those of 32 bits, `f64` and `i1`.
    pub(super) fn has_extended_subgroup_types(&self) -> bool {
        self.newer.is_some_and(|newer| newer.shader_subgroup_extended_types == vk::TRUE)
    }

    /// All that can be asked for together.
    pub(super) fn float_modes(&self) -> Vec<FloatMode> {
        use vk::ShaderFloatControlsIndependence as Independence;
        let floats = &self.floats;
        let special_values = [
            floats.shader_signed_zero_inf_nan_preserve_float16,
            floats.shader_signed_zero_inf_nan_preserve_float32,
            floats.shader_signed_zero_inf_nan_preserve_float64,
        ];
        let denormals = [
            floats.shader_denorm_preserve_float16,
            floats.shader_denorm_preserve_float32,
            floats.shader_denorm_preserve_float64,
        ];
        let rounding = [
            floats.shader_rounding_mode_rte_float16,
            floats.shader_rounding_mode_rte_float32,
            floats.shader_rounding_mode_rte_float64,
        ];
        let kinds = [
            (
                ExecutionMode::SignedZeroInfNanPreserve,
                Capability::SignedZeroInfNanPreserve,
                special_values,
                Independence::ALL,
            ),
            (ExecutionMode::DenormPreserve, Capability::DenormPreserve, denormals, floats.denorm_behavior_independence),
            (ExecutionMode::RoundingModeRTE, Capability::RoundingModeRTE, rounding, floats.rounding_mode_independence),
        ];
        let mut modes = Vec::new();
        for (mode, capability, offers, independence) in kinds {
            let [half, single, double] = offers.map(|offer| offer == vk::TRUE);
            let usable = match independence {
                Independence::ALL => [half, single, double],
                Independence::TYPE_32_ONLY => [half && double, single, half && double],
                _ => [half && single && double; 3],
            };
            let widths = [16, 32, 64].into_iter().zip(usable).filter(|&(_, is_usable)| is_usable);
            modes.extend(widths.map(|(width, _)| FloatMode { mode, capability, width }));
        }
        modes
    }

    pub(super) fn enable<'a>(&'a mut self, description: vk::DeviceCreateInfo<'a>) -> vk::DeviceCreateInfo<'a> {
        let description = description.enabled_features(&self.core).push_next(&mut self.storage16);
        self.newer.iter_mut().fold(description, |description, newer| description.push_next(newer))
    }

    pub(super) fn target(&self, properties: &vk::PhysicalDeviceProperties) -> TargetEnv {
        use vk::SubgroupFeatureFlags as Subgroups;
        let newer = self.newer.unwrap_or_default();
        let subgroups = |flag| {
            let computes = self.subgroups.supported_stages.contains(vk::ShaderStageFlags::COMPUTE);
            vk::Bool32::from(computes && self.subgroups.supported_operations.contains(flag))
        };
        let offers = [
            (Capability::Shader, vk::TRUE),
            (Capability::Float16, newer.shader_float16),
            (Capability::Float64, self.core.shader_float64),
            (Capability::Int8, newer.shader_int8),
            (Capability::Int16, self.core.shader_int16),
            (Capability::Int64, self.core.shader_int64),
            (Capability::Int64Atomics, newer.shader_buffer_int64_atomics & newer.shader_shared_int64_atomics),
            (Capability::StorageBuffer8BitAccess, newer.storage_buffer8_bit_access),
            (Capability::StorageBuffer16BitAccess, self.storage16.storage_buffer16_bit_access),
            (Capability::GroupNonUniform, subgroups(Subgroups::BASIC)),
            (Capability::GroupNonUniformVote, subgroups(Subgroups::VOTE)),
            (Capability::GroupNonUniformArithmetic, subgroups(Subgroups::ARITHMETIC)),
            (Capability::GroupNonUniformBallot, subgroups(Subgroups::BALLOT)),
            (Capability::GroupNonUniformShuffle, subgroups(Subgroups::SHUFFLE)),
            (Capability::GroupNonUniformShuffleRelative, subgroups(Subgroups::SHUFFLE_RELATIVE)),
            (Capability::GroupNonUniformClustered, subgroups(Subgroups::CLUSTERED)),
            (Capability::GroupNonUniformQuad, subgroups(Subgroups::QUAD)),
        ];
        let capabilities = offers.into_iter().filter(|offer| offer.1 == vk::TRUE).map(|offer| offer.0).collect();
        // These are part of the version, but types and ops may ask for them by name.
        let mut extensions = vec!["SPV_KHR_storage_buffer_storage_class".into(), "SPV_KHR_16bit_storage".into()];
        extensions.extend(self.newer.map(|_| "SPV_KHR_8bit_storage".into()));
        let version = if self.newer.is_some() { Version::V1_5 } else { Version::V1_3 };
        let mut target = TargetEnv::new(Vce { version, capabilities, extensions });
        let limits = &properties.limits;
        target.client_api = ClientApi::Vulkan;
        target.limits.max_compute_shared_memory_size = limits.max_compute_shared_memory_size.into();
        target.limits.max_compute_workgroup_invocations = limits.max_compute_work_group_invocations.into();
        target.limits.max_compute_workgroup_size = limits.max_compute_work_group_size.map(i64::from).into();
        target.limits.subgroup_size = self.subgroups.subgroup_size.into();
        target
    }
}
