//! `spvlab installed`.
