//! What an embed shows in place of the editor.

use spvlab_protocol::Diagnostic;
use yew::prelude::*;

use crate::model::Model;
use crate::widgets::{counted, prose};

const LONGEST_LINE: usize = 200;

/// Why there is no result: the first error, with its line of the source.
pub fn source_problem(model: &Model) -> Option<Html> {
    if !model.documents.is_embed {
        return None;
    }
    let errors = &model.build.errors;
    let problem = match errors.first() {
        Some(&Diagnostic { file, line, ref message, .. }) => {
            let text = model.other_file(file).map_or(&model.session.source, |it| &it.text);
            let quoted = text.lines().nth(line.saturating_sub(1)).unwrap_or_default().trim();
            html! {
                <>
                    {format!("The input has {}. Line {line}: ", counted(errors.len(), "error"))}
                    {prose(message)}<br />
                    <code>{String::from_iter(quoted.chars().take(LONGEST_LINE))}</code>
                </>
            }
        }
        None if model.needs_stage() => {
            "The input has no stage. Open it in spvlab to choose one.".into()
        }
        None => return None,
    };
    Some(html! { <div class="alert" role="alert"><p>{problem}</p></div> })
}
