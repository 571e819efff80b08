//! What a debugger or a playback says of instructions and edges. It lies over a graph or a listing,
//! which stay as they are from one step to the next.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};
use spvlab_timeline::{Handle, cut};
use strum::IntoStaticStr;

use crate::markup::{BASELINE, Escaped, INSET, STRIP_BASELINE, rectangle, text};
use crate::{Graph, Node, Point, Rect};

/// The room that a played graph leaves beside each line, in characters.
pub(crate) const MARK_LENGTH: usize = 28;

/// Those of one version of the module.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Marks {
    /// Sorted by instruction. A label's mark is its block's.
    pub insts: Vec<InstMark>,
    /// The labels at the two ends of each, sorted.
    pub edges: Vec<([Handle; 2], Tone)>,
    /// The instruction that the step is at, and then what stands in where that has no line: the
    /// statement that it is folded into, and its block's label.
    pub current: Vec<Handle>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InstMark {
    pub inst: Handle,
    pub text: String,
    pub tone: Tone,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, IntoStaticStr,
)]
#[strum(prefix = "tone-", serialize_all = "kebab-case")]
pub enum Tone {
    Plain,
    /// It held earlier, or is no longer of interest.
    Faded,
    Good,
    Bad,
    /// It is on a worklist, or is what the step looks at.
    Pending,
}

impl Tone {
    pub fn css_class(self) -> &'static str {
        self.into()
    }
}

impl Marks {
    pub fn of(&self, inst: Handle) -> Option<&InstMark> {
        Some(&self.insts[self.insts.binary_search_by_key(&inst, |it| it.inst).ok()?])
    }

    /// Where the step is, if that is in this block.
    pub fn current_row(&self, node: &Node) -> Option<Rect> {
        self.current.last().filter(|&&label| label == node.inst)?;
        self.current.iter().find_map(|&inst| node.row_of(inst))
    }
}

/// The marks of the sides before and after, and the breakpoints, as far as they are `seen`.
pub fn marks_over(
    graph: &Graph,
    sides: &[Marks; 2],
    breakpoints: &[Handle],
    seen: Rect,
) -> impl Display {
    fmt::from_fn(move |out| {
        for edge in graph.edges.iter().filter(|edge| edge.kind.is_branch()) {
            let edges = &sides[usize::from(!edge.is_before)].edges;
            let Ok(index) = edges.binary_search_by_key(&edge.ends, |it| it.0) else { continue };
            write!(out, r#"<path class="taken {}" d="M"#, edges[index].1.css_class())?;
            edge.points.iter().try_for_each(|Point(x, y)| write!(out, "{x} {y} "))?;
            out.write_str(r#""/>"#)?;
        }
        for node in graph.nodes.iter().filter(|node| node.rect.overlaps(seen)) {
            let marks = &sides[usize::from(!node.is_before)];
            marks.current_row(node).iter().try_for_each(|&row| rectangle(out, "current", row))?;
            for (row, inst) in node.rows().filter(|(row, _)| row.overlaps(seen)) {
                if breakpoints.contains(&inst) {
                    let (x, y) = (row.x + INSET - 1, row.y + row.height / 2);
                    write!(out, r#"<circle class="breakpoint" cx="{x}" cy="{y}" r="4"/>"#)?;
                }
                let Some(mark) = marks.of(inst).filter(|_| inst != node.inst) else { continue };
                let mut words = mark.text.clone();
                cut(&mut words, MARK_LENGTH);
                let at = Point(row.right() - INSET, row.y + BASELINE);
                text(out, &format!("value {}", mark.tone.css_class()), at, &words)?;
            }
            let Some(mark) = marks.of(node.inst) else { continue };
            let (tone, footer) = (mark.tone.css_class(), node.rect.footer(0));
            let (x, y, mut words) =
                (footer.x + INSET, footer.y + STRIP_BASELINE - 1, mark.text.clone());
            cut(&mut words, node.rect.width as usize / 7);
            rectangle(out, &format!("visited {tone}"), node.rect)?;
            write!(out, r#"<text class="{tone}" x="{x}" y="{y}">{}</text>"#, Escaped(&words))?;
        }
        Ok(())
    })
}
