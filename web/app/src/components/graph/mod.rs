//! The pane around the control-flow graph.

mod canvas;
mod drawing;

use spvlab_protocol::{Change, EdgeKind, FunctionEntry, Graph, Sides, Step};
use yew::prelude::*;

use self::canvas::Canvas;
use self::drawing::edge_class;
use super::Sender;
use super::widgets::{Menu, maximize_button, segments};
use crate::state::{Action, GraphAction, Pane, State};

/// Each kind of edge, with the label that it carries.
const LEGEND: [(EdgeKind, &str); 6] = {
    use EdgeKind::{Back, Case, Continue, False, Merge, True};
    [(True, "T"), (False, "F"), (Case, "7"), (Back, ""), (Merge, ""), (Continue, "")]
};

pub fn graph(state: &State, send: &Sender) -> Html {
    let view = &state.session.view;
    let sides = [(Sides::Before, "Before"), (Sides::After, "After"), (Sides::Both, "Both")];
    let drawing = &state.graph.drawing;
    html! {
        <section class={classes!("pane", "graph", state.is_stale().then_some("stale"))} aria-label="Control-flow graph">
            <header>
                <h2>{"Graph"}</h2>
                {drawing.as_ref().map(|drawing| function_menu(&drawing.graph, send))}
                <span class="spacer" />
                if view.step != Step::Input {
                    {segments("Graph to show", &sides, view.graph, send.reform(|sides| Action::Graph(GraphAction::ShowSides(sides))))}
                }
                {maximize_button(state, send, Pane::Graph)}
            </header>
            <Canvas drawing={drawing.clone()} document={state.graph.documents} selected={view.selected} send={send.clone()} />
            <ul class="legend" aria-label="Kinds of edge">
                for (class, label) in LEGEND.map(|(kind, label)| (edge_class(kind), label)) {
                    <li>
                        <svg class={classes!("edge", class)} width="20" height="12" aria-hidden="true">
                            <path d={if label.is_empty() { "M0 6h20" } else { "M9 6h11" }} />
                            <text y="10">{label}</text>
                        </svg>
                        {class}
                    </li>
                }
            </ul>
        </section>
    }
}

fn function_menu(graph: &Graph, send: &Sender) -> Html {
    let option = |function: &FunctionEntry| match function.change {
        Change::Same => function.name.clone(),
        change => format!("{} ({})", function.name, super::line::change_class(change)),
    };
    let handles: Vec<_> = graph.functions.iter().map(|function| function.inst).collect();
    html! {
        <Menu
            label="Function"
            placeholder="No function"
            options={graph.functions.iter().map(option).collect::<Vec<_>>()}
            current={handles.iter().position(|&inst| Some(inst) == graph.function)}
            choose={send.reform(move |index: usize| Action::Graph(GraphAction::ShowFunction(handles[index])))}
        />
    }
}
