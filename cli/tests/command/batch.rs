//! `spvlab batch`.
