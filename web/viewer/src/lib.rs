//! The engine that the page needs for its first paint.

spvlab_lab::export_engine!(spvlab_lab::Viewer);
