//! `spvlab wgsl`.
