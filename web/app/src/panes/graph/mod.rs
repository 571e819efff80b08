//! The control-flow graph: which part of it is on screen, and which part the page has.

mod actions;
mod camera;
mod canvas;
mod drawing;
mod framing;
mod gesture;
mod legend;
mod menu;
mod view;

use spvlab_protocol::query::{ExportGraph, GetDetail, GetGraph};
use spvlab_protocol::{
    Graph, GraphExport, GraphOptions, GraphQuery, GraphSubject, Handle, Node, Overlay, Rect, Step,
    View,
};
use yew::Html;

pub use self::actions::Action;
pub use self::view::sides;
use super::Pane;
use crate::model::{Change, Model};
use crate::ports::Effect;
use crate::shared::Shared;
use crate::widgets::Sender;

#[derive(Default)]
pub struct GraphPane {
    pub drawing: Option<Drawing>,
    /// Counts the modules that have been opened or replayed. Each resets the camera.
    modules: u32,
    /// Counts the times that the graph was sent to an instruction, which may be where it was.
    jumps: u32,
    /// The step on screen, and the number of its timeline.
    place: (Step, u32),
    /// The number of the run that `window` is for.
    run: Option<u32>,
    /// The part to fetch of a large graph. Without one, the engine chooses.
    window: Option<Rect>,
    is_waiting: bool,
    around: Option<Handle>,
    home: Option<Home>,
    /// An instruction that another pane has selected, until the graph has set out for it.
    target: Option<Handle>,
    /// Whether to turn to the function of `around`, once that is known.
    follows: bool,
    /// Whether to open the folds that hide `around`.
    reveals: bool,
    export: Option<GraphExport>,
}

/// Where the instruction to look at was last drawn. If a pass removes it, the view stays there.
struct Home {
    function: Option<Handle>,
    /// The block's label and, in case that is merged away, its first instruction.
    landmarks: Vec<Handle>,
}

#[derive(Clone, PartialEq)]
pub struct Drawing {
    pub graph: Shared<Graph>,
    query: GraphQuery,
    module: u32,
    jump: u32,
}

impl GraphPane {
    /// Lets the engine say where to look: at `around`, or else at the first change.
    fn restart(&mut self, around: Option<Handle>) {
        self.window = None;
        self.aim(around);
    }

    /// The same, for an instruction that is on screen already.
    fn aim(&mut self, around: Option<Handle>) {
        let home = around.and_then(|inst| self.node_of(inst)).map(|node| Home {
            function: self.drawing.as_ref().and_then(|drawing| drawing.graph.function),
            landmarks: node.rows().take(2).map(|(_, inst)| inst).collect(),
        });
        self.home = home.or(self.home.take().filter(|_| around == self.around));
        (self.around, self.reveals) = (around, false);
    }

    fn follow_view(&mut self, model: &Model) {
        let selected = model.session.view.selected;
        let place = (model.session.view.step, model.timeline.wanted.number);
        if std::mem::replace(&mut self.place, place) != place {
            // The graph of a reduction shrinks with its module, so it is fitted afresh.
            self.modules += u32::from(model.is_replaying());
            self.restart(selected);
        }
        let run = model.run().map(|run| run.number);
        if std::mem::replace(&mut self.run, run) != run {
            self.window = None;
            self.drawing.take_if(|_| run.is_none());
        }
        if self.target.take().is_some_and(|inst| selected == Some(inst)) {
            self.restart(selected);
            (self.follows, self.reveals, self.jumps) = (true, true, self.jumps + 1);
        }
    }

    /// Turns to the frame's function, and to its part of a large graph. The canvas does the panning.
    fn follow_frame(&mut self, model: &mut Model) {
        let Some(frame) = model.frame.clone().filter(|it| it.function.is_some()) else { return };
        let graph =
            self.drawing.as_ref().map(|it| &it.graph).filter(|it| it.function == frame.function);
        let is_drawn = |graph: &Shared<Graph>| {
            graph.window.is_none()
                || frame.current().first().is_some_and(|&it| graph.node_of(it).is_some())
        };
        if !graph.is_some_and(is_drawn) {
            (self.window, self.around) = (None, None);
            self.home =
                Some(Home { function: frame.function, landmarks: frame.current().to_vec() });
        }
        model.session.view.function = frame.function;
    }

    fn fetch_graph(&mut self, model: &mut Model) -> Option<()> {
        let View { step, selected, .. } = model.session.view;
        if let Some(inst) = selected.filter(|_| self.follows) {
            let function =
                model.need(&GetDetail { step, inst })?.as_ref().and_then(|it| it.function);
            model.session.view.function = function.or(model.session.view.function);
        }
        self.follows = false;

        let mut query = self.query(&model.session.view, model.shows_code());
        let subject = &mut query.subject;
        ((subject.step, subject.sides), subject.options.is_played) =
            (model.shown_step(), model.is_stepping());
        if model.is_stepping() {
            (subject.options.overlay, query.selected) = (Overlay::None, None);
        }
        let graph = model.need(&GetGraph { query: query.clone() })?;
        let focus = graph.focus.filter(|focus| focus.is_wanted && self.reveals);
        match focus.and_then(|focus| focus.hidden_by) {
            Some(header) => model.session.view.graph_options.folded.retain(|&it| it != header),
            None => {
                self.drawing =
                    Some(Drawing { graph, query, module: self.modules, jump: self.jumps })
            }
        }
        Some(())
    }

    fn fetch_export(&mut self, model: &mut Model) -> Option<()> {
        let export = self.export.clone()?;
        let name = format!("{}.{}", model.session.stem(), export.format.extension());
        match model.want(&ExportGraph { export })? {
            Ok(bytes) => model.perform(Effect::SaveFile { name, bytes: (*bytes).clone() }),
            Err(error) => model.report("save the graph", &error),
        }
        self.export.take().map(drop)
    }

    fn query(&self, view: &View, shows_code: bool) -> GraphQuery {
        let function = view.function.or(self.home.as_ref().and_then(|home| home.function));
        let options = GraphOptions {
            hides_debug: !view.shows_debug,
            shows_code,
            ..view.graph_options.clone()
        };
        let landmarks = self.home.iter().flat_map(|home| home.landmarks.iter().copied());
        GraphQuery {
            selected: view.selected.filter(|_| options.overlay.follows_selection()),
            subject: GraphSubject { step: view.step, sides: view.graph, function, options },
            window: self.window,
            around: self.around.into_iter().chain(landmarks).collect(),
        }
    }

    /// The drawing on screen is of no help if it is another module's.
    fn node_of(&self, inst: Handle) -> Option<&Node> {
        self.drawing.as_ref().filter(|it| it.module == self.modules)?.graph.node_of(inst)
    }
}

impl Pane for GraphPane {
    fn hear(&mut self, change: Change, model: &mut Model) {
        match change {
            Change::Opened | Change::Renumbered => {
                self.modules += u32::from(change == Change::Opened);
                (self.around, self.window) = (model.session.view.selected, None);
                (self.home, self.export, self.follows, self.reveals) = Default::default();
            }
            Change::Stepped => self.follow_frame(model),
            Change::SelectedInListing(inst) | Change::Revealed(inst) => self.target = Some(inst),
            _ => {}
        }
    }

    fn fetch(&mut self, model: &mut Model) {
        self.follow_view(model);
        self.fetch_export(model);
        self.is_waiting = self.fetch_graph(model).is_none();
        for step in model.likely_steps() {
            let view = View { step, ..model.session.view.clone() };
            let query = GraphPane::default().query(&view, model.shows_code());
            model.prefetch(&GetGraph { query });
        }
    }

    fn view(&self, model: &Model, send: &Sender) -> Html {
        view::graph(self.drawing.as_ref(), model, send)
    }
}
