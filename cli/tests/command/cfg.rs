//! `spvlab cfg`.
