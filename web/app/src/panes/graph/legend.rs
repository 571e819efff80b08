//! Says what the edges mean, and what the overlay shows.

use spvlab_protocol::{EdgeKind, Overlay, View};
use yew::prelude::*;

use super::drawing::elements;

pub fn legend(view: &View, is_played: bool) -> Html {
    use EdgeKind::{Back, Case, Continue, False, Merge, True};
    let overlay = view.graph_options.overlay;
    if overlay == Overlay::None || is_played {
        let edges =
            [(True, "T"), (False, "F"), (Case, "7"), (Back, ""), (Merge, ""), (Continue, "")];
        let items = edges.map(sample).concat();
        return elements(format!(r#"<ul class="legend" aria-label="Kinds of edge">{items}</ul>"#));
    }
    let invitation = match overlay {
        _ if view.selected.is_some() => "",
        Overlay::Dominators => " Select a block to mark its dominators and what it dominates.",
        Overlay::Frontiers => " Select a block to mark its frontier.",
        _ => "",
    };
    html! {
        <p class="overlay-legend" role="status">
            <strong>{overlay.title()}</strong>
            {format!(" {}{invitation}", overlay.legend())}
        </p>
    }
}

/// A kind of edge, with the label that it carries.
fn sample((kind, label): (EdgeKind, &str)) -> String {
    let (name, start) = (kind.name(), if label.is_empty() { 0 } else { 9 });
    format!(
        r#"<li><svg class="edge {name}" width="20" height="12" aria-hidden="true"><path d="M{start} 6H20"/><text y="10">{label}</text></svg>{name}</li>"#
    )
}
