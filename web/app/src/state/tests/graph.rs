//! The graph
