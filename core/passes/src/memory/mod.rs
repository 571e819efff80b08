//! Passes on variables, loads and stores.

pub mod access_chains;
pub mod copy_propagation;
pub mod dead_stores;
pub mod load_size;
pub mod local_access_chains;
pub mod private_to_local;
pub mod scalar_replacement;
pub mod ssa;
pub mod store_cache;
