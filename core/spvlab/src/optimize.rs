//! Words in, words out.

use spvlab_ir::{BinaryError, Editor, Module, Obstacle};
use spvlab_passes::{Manager, Pipeline};

/// Runs a pipeline on a binary, which is trusted to be valid.
///
/// ```
/// use spvlab::{Input, optimize, passes::Pipeline, text};
///
/// let source = r#"
///     OpCapability Shader
///     OpMemoryModel Logical GLSL450
///     OpEntryPoint GLCompute %main "main"
///     OpExecutionMode %main LocalSize 1 1 1
///     %void = OpTypeVoid
///     %type = OpTypeFunction %void
///     %main = OpFunction %void None %type
///     %first = OpLabel
///     OpBranch %second
///     %second = OpLabel
///     OpReturn
///     OpFunctionEnd"#;
/// let input = Input::read(source.as_bytes(), &Input::KEEP_IDS)?;
/// assert_eq!(spvlab::validate::validate(&input.words, &Default::default()), []);
///
/// let output = optimize(&input.words, &Pipeline::from_flags(["-O"])?)?;
/// let listing = text::disassemble(&output.words, &input.names, &Default::default())?;
/// assert!(listing.contains("%first") && !listing.contains("%second"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn optimize(words: &[u32], pipeline: &Pipeline) -> Result<Optimized, OptimizeError> {
    let mut editor = match Editor::new(Module::from_words(words)?) {
        Ok(editor) => editor,
        Err(refusal) => return Ok(Optimized::unchanged(words, refusal.1)?),
    };
    Manager::run_all(&mut editor, pipeline)?;
    Ok(Optimized { words: editor.to_words(), skipped: None })
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Optimized {
    pub words: Vec<u32>,
    /// Why no pass ran, if the module holds something that the grammar lacks.
    pub skipped: Option<Obstacle>,
}

impl Optimized {
    /// The result for a module that can't be edited: itself, unless it is certainly invalid.
    pub fn unchanged(words: &[u32], obstacle: Obstacle) -> Result<Optimized, Obstacle> {
        match obstacle {
            Obstacle::UnknownWords { .. } => {
                Ok(Optimized { words: words.to_vec(), skipped: Some(obstacle) })
            }
            _ => Err(obstacle),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum OptimizeError {
    #[error(transparent)]
    Binary(#[from] BinaryError),
    #[error(transparent)]
    Obstacle(#[from] Obstacle),
}
