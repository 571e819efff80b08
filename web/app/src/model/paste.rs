//! A text that takes the place of the editor's: a new version of the same shader, or another one.
//!
//! Only a new version keeps the name, the stage and the view. Another shader is opened as a file is.

use std::sync::Arc;

use spvlab_protocol::Language;

use super::Model;

/// How many lines of the longer text are looked for in the other.
const SAMPLE: usize = 64;

impl Model {
    pub(super) fn replace(&mut self, source: Arc<str>) {
        let is_answer = self.lesson.is_some() && self.is_shader_an_answer;
        let mut unsound = None;
        if !is_answer && !is_version_of(&self.session.source, &source) {
            // Undo, or a paste after a cut, brings back the shader before this one.
            let earlier = self.documents.replaced.take_if(|it| is_version_of(&it.source, &source));
            unsound = self.unsound_pass().filter(|_| earlier.is_none());
            let session =
                earlier.unwrap_or_else(|| self.session_for(String::new(), source.clone()));
            let old = self.switch_to(session);
            if !old.source.trim().is_empty() {
                self.documents.replaced = Some(old);
            }
        }
        self.edit(source);
        self.say_pipeline_was_reset(unsound);
    }
}

/// Whether two texts have over two thirds of their lines in common, and the same signs of a stage.
fn is_version_of(old: &str, new: &str) -> bool {
    let mut texts = [old, new].map(distinctive_lines);
    if texts[0].len() < texts[1].len() {
        texts.reverse();
    }
    let [longer, shorter] = texts;
    let sample = longer.iter().step_by(longer.len() / SAMPLE + 1);
    let common = sample.clone().filter(|line| shorter.contains(line)).count();
    3 * common > 2 * sample.len()
        && Language::compiled().all(|it| it.stage_of_text(old) == it.stage_of_text(new))
}

/// The statements, instructions and comments. Braces, `#version` and `void main()` are in any shader.
fn distinctive_lines(text: &str) -> Vec<&str> {
    let is_distinctive = |line: &&str| line.contains([';', '%']) || line.starts_with("Op");
    text.lines().map(str::trim).filter(is_distinctive).collect()
}
