//! Decides where the camera looks.

use spvlab_protocol::{GraphQuery, LINE_HEIGHT, Marks, Point, Rect};

use super::Drawing;
use super::camera::Camera;
use crate::widgets::hooks::Pixels;

/// A line that reaches no further than this into the screen does not count as seen.
const EDGE: Point = Point(60, LINE_HEIGHT);

/// A camera that frames each new graph by itself, until the visitor takes over.
#[derive(Default)]
pub struct Framing {
    pub camera: Camera,
    is_steered: bool,
    drawing: Option<Drawing>,
    screen: Pixels,
    /// The row that it last went to for a frame, and how wide the screen was.
    pursued: (Rect, f64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Move {
    Pan(Pixels),
    /// By a factor, around a point or else the middle of the screen.
    Zoom(f64, Option<Pixels>),
    Fit,
}

impl Framing {
    pub fn follow(&mut self, drawing: &Drawing, screen: Pixels) {
        let is_resized = screen.0 != self.screen.0;
        if screen.0 == 0.0 || (self.drawing.as_ref() == Some(drawing) && !is_resized) {
            self.screen.1 = screen.1;
            return;
        }
        let (graph, query) = (&drawing.graph, &drawing.query);
        let old = self.drawing.replace(drawing.clone());
        let old =
            old.filter(|old| (old.graph.function, old.module) == (graph.function, drawing.module));
        self.screen = screen;
        // A window was fetched for where the camera already is, and new marks move nothing.
        let is_remarked = |old: &Drawing| {
            old.query != *query
                && GraphQuery { selected: query.selected, ..old.query.clone() } == *query
        };
        if query.window.is_some() || old.as_ref().is_some_and(is_remarked) {
            return;
        }
        self.pursued = Default::default();
        // An overlay changes the size of everything, so the graph is framed anew.
        let overlay = query.subject.options.overlay;
        let alike = old
            .as_ref()
            .filter(|old| self.is_steered || old.query.subject.options.overlay == overlay);
        if !is_resized && alike.is_some_and(|old| self.hold_in_place(old, drawing)) {
            return;
        }

        let same = old.filter(|old| old.query.subject.sides == query.subject.sides);
        self.is_steered &= same.is_some() && self.camera.viewport(screen).overlaps(graph.bounds);
        let is_reshaped = same.is_none_or(|old| old.graph.bounds != graph.bounds);
        if !self.is_steered && (is_reshaped || is_resized) {
            self.camera = Camera::home(graph.bounds, screen);
        }
        if let Some(focus) = graph.focus.filter(|focus| !self.is_steered || focus.is_wanted) {
            self.camera = self.camera.showing(focus.line, screen);
        }
    }

    /// If the wanted block was on screen, keeps it at that place, and says whether it was.
    fn hold_in_place(&mut self, old: &Drawing, new: &Drawing) -> bool {
        let was_at = new.query.around.iter().find_map(|&inst| old.graph.node_of(inst));
        let was_at = was_at
            .map(|node| node.rect)
            .filter(|&rect| self.camera.viewport(self.screen).overlaps(rect));
        let Some((was_at, focus)) = was_at.zip(new.graph.focus.filter(|it| it.is_wanted)) else {
            return false;
        };
        let shift = |old: i32, new: i32| f64::from(old - new) * self.camera.scale;
        let held =
            self.camera.panned((shift(was_at.x, focus.block.x), shift(was_at.y, focus.block.y)));
        let is_seen = held.viewport(self.screen).grown(-EDGE.0, -EDGE.1).overlaps(focus.line);
        self.camera = if is_seen { held } else { held.showing(focus.line, self.screen) };
        true
    }

    /// Brings the current row on screen each time that it is another, after the step if that has one.
    pub fn pursue(&mut self, sides: &[Marks; 2]) {
        let nodes = self.drawing.iter().flat_map(|it| it.graph.nodes.iter().rev());
        let mut rows =
            nodes.filter_map(|node| sides[usize::from(!node.is_before)].current_row(node));
        let Some(row) = rows.next() else { return };
        if std::mem::replace(&mut self.pursued, (row, self.screen.0)) != self.pursued {
            self.camera = self.camera.showing(row, self.screen);
        }
    }

    pub fn steer(&mut self, movement: Move) {
        let Some(drawing) = &self.drawing else { return };
        let middle = (self.screen.0 / 2.0, self.screen.1 / 2.0);
        self.is_steered = true;
        self.camera = match movement {
            Move::Pan(by) => self.camera.panned(by),
            Move::Zoom(factor, center) => self.camera.zoomed(factor, center.unwrap_or(middle)),
            Move::Fit => Camera::fit(drawing.graph.bounds, self.screen),
        };
    }
}
