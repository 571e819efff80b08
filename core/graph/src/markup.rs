//! A graph as SVG elements, for the page and for an exported file alike.
//!
//! All text from a module passes through [`Escaped`]. The classes are those of `drawing.css`.

use std::fmt::{self, Display, Formatter, Write};
use std::ops::Range;

use spvlab_timeline::{DiffKind, DiffLine, Mark};

use crate::{BLOCK_PADDING, Caption, Edge, Frame, Graph, Node, Overlay, Point, Rect, Relation};

/// From the top of a line to its text's baseline.
pub(crate) const BASELINE: i32 = 12;
/// The same for a title or a footer.
pub(crate) const STRIP_BASELINE: i32 = 14;
/// From a block's side to its small text.
pub(crate) const INSET: i32 = 2 * BLOCK_PADDING;
/// From a frame's side to its label, which leaves room for the edge that enters it.
const LABEL_INSET: i32 = 62;
const RELATION_WIDTH: i32 = 64;
const ARROW_LENGTH: i32 = 6;
const CORNER_RADIUS: i32 = 5;

/// The class of the element that holds the rest.
pub fn drawing_class(overlay: Overlay) -> &'static str {
    if overlay == Overlay::Dominators { "drawing with-tree" } else { "drawing" }
}

/// Everything but the blocks, which go on top.
pub fn backdrop(graph: &Graph) -> impl Display {
    fmt::from_fn(move |out| {
        for Frame { rect, kind, .. } in &graph.frames {
            rectangle(out, &format!("construct of-{}", kind.name()), *rect)?;
        }
        graph.edges.iter().try_for_each(|it| edge(out, it))?;
        for Frame { rect, kind, label } in &graph.frames {
            let class = format!("construct-label of-{}", kind.name());
            text(out, &class, Point(rect.x + LABEL_INSET, rect.y + BASELINE), label)?;
        }
        graph.captions.iter().try_for_each(|Caption { at, text: it }| text(out, "caption", *at, it))
    })
}

/// The whole of a graph that is seen from too far to be read, in two elements.
pub fn sketch(graph: &Graph) -> impl Display {
    fmt::from_fn(move |out| {
        out.write_str(r#"<path class="sketched-edges" d=""#)?;
        for edge in graph.edges.iter().filter(|edge| edge.kind.is_branch()) {
            out.write_char('M')?;
            edge.points.iter().try_for_each(|Point(x, y)| write!(out, "{x} {y} "))?;
        }
        out.write_str(r#""/><path class="sketched-blocks" d=""#)?;
        for Rect { x, y, width, height } in graph.nodes.iter().map(|node| node.rect) {
            write!(out, "M{x} {y}h{width}v{height}H{x}z")?;
        }
        out.write_str(r#""/>"#)
    })
}

/// With only those of its instructions that have these indices.
pub fn block(node: &Node, lines: Range<usize>) -> impl Display {
    fmt::from_fn(move |out| {
        let relation = match node.relation {
            Some(Relation::Itself) => "itself",
            relation => relation.map_or("", Relation::name),
        };
        let (change, label) = (node.change.name(), Escaped(&node.description()));
        write!(out, r#"<g class="block {change} {relation}" role="group" aria-label="{label}">"#)?;
        if node.summary().is_some() {
            rectangle(out, "fold-stack", node.rect.moved(Point(6, 6)))?;
            rectangle(out, "fold-stack", node.rect.moved(Point(3, 3)))?;
        }
        rectangle(out, "body", node.rect)?;
        if node.heat > 0 {
            rectangle(out, &format!("heat heat-{}", node.heat), node.rect)?;
        }
        title(out, node)?;
        for (_, (place, line)) in
            (node.first_line..).zip(node.placed_lines()).filter(|(index, _)| lines.contains(index))
        {
            instruction(out, place, line)?;
            if node.flagged.contains(&line.inst) {
                rectangle(out, "flag", Rect { width: 4, ..place })?;
            }
        }
        footers(out, node)?;
        rectangle(out, "border", node.rect)?;
        out.write_str("</g>")
    })
}

fn title(out: &mut Formatter, node: &Node) -> fmt::Result {
    let (x, y) = (node.rect.x + BLOCK_PADDING, node.rect.y + STRIP_BASELINE);
    let (sign, name) = (node.change.sign(), Escaped(&node.name));
    write!(out, r#"<g data-inst="{}">"#, node.inst)?;
    rectangle(out, "title", node.rect.title())?;
    write!(
        out,
        r#"<text x="{x}" y="{y}">{sign} <tspan data-token="{name}">{name}</tspan></text></g>"#
    )?;

    let end = node.toggle().map_or(node.rect.right() - INSET, |toggle| toggle.x);
    text(out, "roles", Point(end, y), &node.roles)?;
    let Some((fold, toggle)) = node.fold.as_ref().zip(node.toggle()) else { return Ok(()) };
    let (kind, is_open) = (fold.kind.name(), fold.summary.is_none());
    let (verb, chevron) =
        if is_open { ("Fold", "m7 8 4 4 4-4") } else { ("Unfold", "m9 6 4 4-4 4") };
    write!(out, r#"<g class="fold-toggle" role="button" aria-expanded="{is_open}">"#)?;
    write!(out, "<title>{verb} the {kind} at {name}</title>")?;
    rectangle(out, "", toggle.grown(-2, -2))?;
    write!(out, r#"<path d="M{} {}{chevron}"/></g>"#, toggle.x, toggle.y)
}

fn instruction(out: &mut Formatter, place: Rect, line: &DiffLine) -> fmt::Result {
    write!(out, r#"<g class="{}" data-inst="{}">"#, line.change.name(), line.inst)?;
    if line.change != DiffKind::Same {
        rectangle(out, "tint", place)?;
    }
    let (x, y) = (place.x + BLOCK_PADDING, place.y + BASELINE);
    let sign = line.change.sign().to_string();
    write!(out, r#"<text x="{x}" y="{y}"><tspan class="sign">{} </tspan>"#, Escaped(&sign))?;
    for token in &line.tokens {
        let (class, text) = (token.class.css_class(), Escaped(&token.text));
        let mark = if token.mark == Mark::Both { "" } else { " marked" };
        let (gap, id) = (line.gap(token), token.id.as_deref().map_or(text, Escaped));
        write!(out, r#"<tspan class="{class}{mark}" data-token="{id}">{text}</tspan>{gap}"#)?;
    }
    out.write_str("</text></g>")
}

fn footers(out: &mut Formatter, node: &Node) -> fmt::Result {
    let last = node.rect.footer(0);
    let summary = node.summary().map(|(place, summary)| ("fold-summary", place, summary));
    let note = (!node.note.is_empty()).then_some(("overlay-note", last, &*node.note));
    for (class, place, words) in summary.into_iter().chain(note) {
        write!(out, r#"<g class="{class}">"#)?;
        rectangle(out, "", place)?;
        text(out, "", Point(place.x + INSET, place.y + STRIP_BASELINE - 1), words)?;
        out.write_str("</g>")?;
    }
    let Some(relation) = node.relation else { return Ok(()) };
    let pill = Rect { x: last.right() - RELATION_WIDTH - 6, width: RELATION_WIDTH + 6, ..last };
    out.write_str(r#"<g class="relation">"#)?;
    rectangle(out, "", pill.grown(-3, -3))?;
    text(out, "", Point(pill.x + pill.width / 2, pill.y + STRIP_BASELINE - 1), relation.name())?;
    out.write_str("</g>")
}

fn edge(out: &mut Formatter, edge: &Edge) -> fmt::Result {
    let &[.., before, end @ Point(x, y)] = &edge.points[..] else { return Ok(()) };
    let start = edge.points[0];
    let tree = if edge.is_in_tree { " tree" } else { "" };
    write!(out, r#"<g class="edge {}{tree}"><path d="M{} {}"#, edge.kind.name(), start.0, start.1)?;
    for &[from, corner, to] in edge.points.array_windows() {
        let room = |other: Point| ((other.0 - corner.0).abs() + (other.1 - corner.1).abs()) / 2;
        let radius = CORNER_RADIUS.min(room(from)).min(room(to));
        let [Point(x1, y1), Point(x2, y2)] = [from, to].map(|it| toward(corner, it, radius));
        write!(out, "L{x1} {y1}Q{} {} {x2} {y2}", corner.0, corner.1)?;
    }
    // An edge ends going down, or, if it led upward, going right.
    let head = if before.0 == x { "l-4-7h8z" } else { "l-7-4v8z" };
    let stop = toward(end, before, ARROW_LENGTH);
    write!(out, r#"L{} {}"/><path class="head" d="M{x} {y}{head}"/>"#, stop.0, stop.1)?;
    text(out, "", Point(start.0 + 4, start.1 + BASELINE), &edge.label)?;
    out.write_str("</g>")
}

/// The two points are on one horizontal or vertical line.
fn toward(from: Point, to: Point, distance: i32) -> Point {
    Point(
        from.0 + (to.0 - from.0).signum() * distance,
        from.1 + (to.1 - from.1).signum() * distance,
    )
}

pub(crate) fn rectangle(
    out: &mut Formatter,
    class: &str,
    Rect { x, y, width, height }: Rect,
) -> fmt::Result {
    write!(
        out,
        r#"<rect class="{class}" x="{x}" y="{y}" width="{width}" height="{height}" rx="3"/>"#
    )
}

pub(crate) fn text(
    out: &mut Formatter,
    class: &str,
    Point(x, y): Point,
    text: &str,
) -> fmt::Result {
    if text.is_empty() {
        return Ok(());
    }
    write!(out, r#"<text class="{class}" x="{x}" y="{y}">{}</text>"#, Escaped(text))
}

/// Text that stays text in XML or HTML, between tags or in double quotes.
///
/// XML has no way to write most control characters, so each is shown as its symbol.
#[derive(Clone, Copy)]
pub struct Escaped<'a>(pub &'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '&' => out.write_str("&amp;"),
            '<' => out.write_str("&lt;"),
            '>' => out.write_str("&gt;"),
            '"' => out.write_str("&quot;"),
            ..' ' => out.write_char(('␀'..).nth(character as usize).unwrap_or('␀')),
            '\u{7f}'..='\u{9f}' | '\u{fffe}' | '\u{ffff}' => out.write_char('\u{fffd}'),
            _ => out.write_char(character),
        })
    }
}
