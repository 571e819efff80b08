//! `spvlab link`.
