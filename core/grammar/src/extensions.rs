//! The SPIR-V versions that extensions need.

use crate::Version;

/// Extensions that are written against a version later than 1.0, with its minor number.
const EXTENSIONS: [(&str, u8); 11] = [
    ("SPV_KHR_vulkan_memory_model", 3),
    ("SPV_QCOM_cooperative_matrix_conversion", 3),
    ("SPV_EXT_mesh_shader", 4),
    ("SPV_EXT_shader_invocation_reorder", 4),
    ("SPV_KHR_opacity_micromap", 4),
    ("SPV_KHR_workgroup_memory_explicit_layout", 4),
    ("SPV_NV_cluster_acceleration_structure", 4),
    ("SPV_NV_linear_swept_spheres", 4),
    ("SPV_NV_shader_invocation_reorder", 4),
    ("SPV_QCOM_image_processing", 4),
    ("SPV_QCOM_image_processing2", 4),
];

/// The first version that may declare an extension.
pub fn extension_version(name: &str) -> Version {
    Version::new(1, EXTENSIONS.iter().find(|known| known.0 == name).map_or(0, |known| known.1))
}
