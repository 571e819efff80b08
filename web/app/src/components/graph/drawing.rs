//! A laid-out graph, as SVG.
//!
//! The elements come as markup, which an exported file shares and a browser builds in one call.

use std::fmt::Display;

use spvlab_protocol::markup::{self, Escaped};
use spvlab_protocol::{Graph, Handle, Node, Rect};
use yew::prelude::*;

use crate::shared::Shared;

/// A window of more blocks is seen from too far to read their names.
const MAX_DETAILED_BLOCKS: usize = 250;
/// The same, once the window is too large to have instructions.
const MAX_COARSE_BLOCKS: usize = 130;

#[derive(PartialEq, Properties)]
pub struct PictureProps {
    pub graph: Shared<Graph>,
}

#[component]
pub fn Picture(PictureProps { graph }: &PictureProps) -> Html {
    let limit = if graph.is_coarse { MAX_COARSE_BLOCKS } else { MAX_DETAILED_BLOCKS };
    if graph.window.is_some() && graph.nodes.len() > limit {
        return elements(markup::sketch(graph));
    }
    // Keyed by their places, the blocks that two windows share are built once.
    let block = |node: &Node| {
        let place = i64::from(node.rect.x) << 32 | i64::from(node.rect.y);
        html! { <Block key={place} node={node.clone()} /> }
    };
    let blocks: Html = graph.nodes.iter().map(block).collect();
    Html::from_iter([elements(markup::backdrop(graph)), blocks])
}

#[derive(PartialEq, Properties)]
struct BlockProps {
    node: Node,
}

#[component]
fn Block(BlockProps { node }: &BlockProps) -> Html {
    elements(markup::block(node))
}

/// Outlines an instruction wherever it is drawn. Also gives the id of the outline that names it.
pub fn cursor(graph: &Graph, selected: Handle) -> Option<(String, Html)> {
    let node = graph.node_of(selected)?;
    let line = node.lines.iter().find(|line| line.inst == selected);
    let label = line.map_or_else(
        || node.description(),
        |line| format!("{}, {}, in block {}", line.to_text(), line.change.name(), node.name),
    );
    let (id, label) = (format!("graph-{selected}"), Escaped(&label));
    let rows = graph.nodes.iter().flat_map(Node::rows).filter(|&(_, inst)| inst == selected);
    let outline = |(Rect { x, y, width, height }, _)| {
        format!(r#"<path class="selected" d="M{x} {y}h{width}v{height}H{x}z"/>"#)
    };
    let outlines: String = rows.map(outline).collect();
    let html = elements(format!(r#"<g id="{id}" role="img" aria-label="{label}">{outlines}</g>"#));
    Some((id, html))
}

/// Whatever the markup has of a module's text must be [`Escaped`].
pub fn elements(markup: impl Display) -> Html {
    Html::from_html_unchecked(markup.to_string().into())
}
