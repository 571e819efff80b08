//! A laid-out graph, as SVG.

use std::fmt::Write;

use spvlab_protocol::{BLOCK_PADDING, Change, Edge, EdgeKind, Graph, Handle, LINE_HEIGHT, Line};
use spvlab_protocol::{Mark, Node, Point, Rect, Token, TokenClass};
use yew::prelude::*;

use crate::components::line::{change_class, token_class};
use crate::shared::Shared;

const TITLE_HEIGHT: i32 = LINE_HEIGHT + BLOCK_PADDING;
/// From the top of a line to its text's baseline.
const BASELINE: i32 = 12;
const ARROW_LENGTH: i32 = 6;

#[derive(PartialEq, Properties)]
pub struct PictureProps {
    pub graph: Shared<Graph>,
}

#[component]
pub fn Picture(PictureProps { graph }: &PictureProps) -> Html {
    html! {
        <>
            <g>
                for caption in &graph.captions {
                    <text class="caption" x={caption.at.0.to_string()} y={caption.at.1.to_string()}>{&caption.text}</text>
                }
            </g>
            <g>{for graph.edges.iter().map(edge)}</g>
            <g>
                for node in &graph.nodes {
                    <Block node={node.clone()} />
                }
            </g>
        </>
    }
}

/// Outlines an instruction wherever it is drawn.
pub fn highlights(graph: &Graph, selected: Handle) -> Html {
    let places = selectable(graph).filter(|&(_, inst)| inst == selected);
    html! { <g>{for places.map(|(place, _)| rectangle("selected", place))}</g> }
}

/// Each title and line, with its instruction.
pub fn selectable(graph: &Graph) -> impl Iterator<Item = (Rect, Handle)> {
    graph.nodes.iter().flat_map(|node| {
        let lines = placed_lines(node).map(|(place, line)| (place, line.inst));
        [(title_of(node), node.inst)].into_iter().chain(lines)
    })
}

fn placed_lines(node: &Node) -> impl Iterator<Item = (Rect, &Line)> {
    (node.first_line..).map(|index| node.rect.line(index)).zip(&node.lines)
}

fn title_of(node: &Node) -> Rect {
    Rect { height: TITLE_HEIGHT, ..node.rect }
}

#[derive(PartialEq, Properties)]
struct BlockProps {
    node: Node,
}

#[component]
fn Block(BlockProps { node }: &BlockProps) -> Html {
    let Rect { x, y, .. } = node.rect;
    let baseline = (y + BASELINE + BLOCK_PADDING / 2).to_string();
    html! {
        <g class={classes!("block", change_class(node.change))}>
            {rectangle("body", node.rect)}
            {rectangle("title", title_of(node))}
            <text class="name" x={(x + BLOCK_PADDING).to_string()} y={baseline.clone()} data-inst={node.inst.to_string()}>
                {format!("{} ", node.change.sign())}
                <tspan data-token={node.name.clone()}>{&node.name}</tspan>
            </text>
            <text class="roles" x={(node.rect.right() - 2 * BLOCK_PADDING).to_string()} y={baseline}>{&node.roles}</text>
            {for placed_lines(node).map(|(place, line)| instruction(place, line))}
            {rectangle("border", node.rect)}
        </g>
    }
}

fn instruction(place: Rect, line: &Line) -> Html {
    html! {
        <g class={change_class(line.change)} data-inst={line.inst.to_string()}>
            if line.change != Change::Same {
                {rectangle("tint", place)}
            }
            <text x={(place.x + BLOCK_PADDING).to_string()} y={(place.y + BASELINE).to_string()}>
                <tspan class="sign">{format!("{} ", line.change.sign())}</tspan>
                {for line.tokens.iter().map(token)}
            </text>
        </g>
    }
}

fn token(token: &Token) -> Html {
    let class = classes!(token_class(token.class), (token.mark != Mark::Both).then_some("marked"));
    let gap = if token.class == TokenClass::Result { " = " } else { " " };
    html! { <><tspan {class} data-token={token.text.clone()}>{&token.text}</tspan>{gap}</> }
}

fn rectangle(class: &'static str, Rect { x, y, width, height }: Rect) -> Html {
    let [x, y, width, height] = [x, y, width, height].map(|length| length.to_string());
    html! { <rect {class} {x} {y} {width} {height} /> }
}

fn edge(edge: &Edge) -> Html {
    let &[start, .., Point(x, y)] = &edge.points[..] else { return Html::default() };
    let Point(previous_x, _) = edge.points[edge.points.len() - 2];
    // An edge ends going down, or, if it led upward, going right.
    let (stop, head) = match previous_x == x {
        true => (Point(x, y - ARROW_LENGTH), format!("M{x} {y}l-3.5-{ARROW_LENGTH}h7z")),
        false => (Point(x - ARROW_LENGTH, y), format!("M{x} {y}l-{ARROW_LENGTH}-3.5v7z")),
    };
    let mut path = String::from("M");
    for Point(x, y) in edge.points[..edge.points.len() - 1].iter().chain([&stop]) {
        _ = write!(path, "{x} {y} ");
    }
    html! {
        <g class={classes!("edge", edge_class(edge.kind))}>
            <path d={path} />
            <path class="head" d={head} />
            if !edge.label.is_empty() {
                <text x={(start.0 + 4).to_string()} y={(start.1 + BASELINE).to_string()}>{&edge.label}</text>
            }
        </g>
    }
}

pub fn edge_class(kind: EdgeKind) -> &'static str {
    match kind {
        EdgeKind::Jump => "jump",
        EdgeKind::True => "true",
        EdgeKind::False => "false",
        EdgeKind::Case => "case",
        EdgeKind::Back => "back",
        EdgeKind::Merge => "merge",
        EdgeKind::Continue => "continue",
    }
}
