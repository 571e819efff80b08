//! The pane around the control-flow graph.

mod canvas;
mod drawing;
mod legend;
mod menu;

use spvlab_protocol::{Change, FunctionEntry, Graph, Sides, Step};
use yew::prelude::*;

use self::canvas::Canvas;
use self::legend::legend;
use self::menu::menu;
use super::Sender;
use super::widgets::{Menu, maximize_button, segments};
use crate::state::{Action, GraphAction, Pane, State};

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
                {menu(&view.graph_options, send)}
                {maximize_button(state, send, Pane::Graph)}
            </header>
            <Canvas drawing={drawing.clone()} document={state.graph.documents} selected={view.selected} send={send.clone()} />
            {legend(view)}
        </section>
    }
}

fn function_menu(graph: &Graph, send: &Sender) -> Html {
    let option = |function: &FunctionEntry| match function.change {
        Change::Same => function.name.clone(),
        change => format!("{} ({})", function.name, change.name()),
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
