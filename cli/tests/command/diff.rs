//! `spvlab diff`.
