//! The control-flow graphs of corpus modules, valid or not.
