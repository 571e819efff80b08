use super::{Camera, Pixels};
use crate::state::Drawing;

/// A camera that frames each new graph by itself, until the visitor takes over.
#[derive(Default)]
pub struct Rig {
    pub camera: Camera,
    is_steered: bool,
    drawing: Option<Drawing>,
    document: u32,
    screen: Pixels,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Move {
    Pan(Pixels),
    /// By a factor, around a point or else the middle of the screen.
    Zoom(f64, Option<Pixels>),
    Fit,
}

impl Rig {
    pub fn follow(&mut self, drawing: &Drawing, document: u32, screen: Pixels) {
        let is_resized = screen.0 != self.screen.0;
        if screen.0 == 0.0 || (self.drawing.as_ref() == Some(drawing) && !is_resized) {
            self.screen.1 = screen.1;
            return;
        }
        let (graph, query) = (&drawing.graph, &drawing.query);
        let old = self.drawing.replace(drawing.clone());
        let same = old.filter(|old| {
            (old.graph.function, old.query.subject.sides, self.document)
                == (graph.function, query.subject.sides, document)
        });
        (self.document, self.screen) = (document, screen);
        // A window was fetched for where the camera already is.
        if query.window.is_some() {
            return;
        }

        self.is_steered &= same.is_some() && self.camera.viewport(screen).overlaps(graph.bounds);
        let is_reshaped = same.is_none_or(|old| old.graph.bounds != graph.bounds);
        if !self.is_steered && (is_reshaped || is_resized) {
            self.camera = Camera::home(graph.bounds, screen);
        }
        if let Some(focus) = graph.focus.filter(|_| !self.is_steered || query.around.is_some()) {
            self.camera = self.camera.showing(focus, screen);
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
