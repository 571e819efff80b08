//! The validator and the interpreter. They would double the first load, so they come after it.

spvlab_lab::export_engine!(spvlab_lab::Checker);
