//! What the test suite stands on: the corpus, and the outside judges.
//!
//! Whatever may be absent comes as an `Option`. `None` has already told the reader that the test
//! was skipped, so the test only returns:
//!
//! ```ignore
//! let (Some(tools), Some(cases)) = (Khronos::find(), corpus::cases(&["shaders"])) else { return };
//! check_all(&cases, |case| tools.validate(&case.words(tools), &case.target_env));
//! ```

mod bless;
pub mod corpus;
pub mod figures;
pub mod generator;
mod khronos;
mod lavapipe;
mod locate;
pub mod mutants;
mod parallel;
pub mod process;
pub mod shapes;
mod val_server;

pub use bless::expect_file;
pub use khronos::Khronos;
pub use lavapipe::{BUFFER_WORDS, Bindings, Lavapipe, initial_words};
pub use locate::{program, project_root, shared};
pub use parallel::{check_all, map_all, without_panic};
pub use val_server::ValServer;

/// The environment of every module that lavapipe runs: the traps, `large` and generated programs.
pub const VULKAN: &str = "vulkan1.1";
