//! The root component: it owns the state, and hands effects to the browser.

use wasm_bindgen::{JsValue, UnwrapThrowExt};
use web_sys::js_sys::Function;
use yew::prelude::*;

use crate::components;
use crate::state::{Action, Effect, Event, GraphAction, News, State};

#[derive(PartialEq, Properties)]
pub struct AppProps {
    pub perform: Function,
}

pub struct App {
    state: State,
    /// Made once, so that components which hold it do not see their properties change.
    send: Callback<Action>,
}

impl Component for App {
    type Message = Action;
    type Properties = AppProps;

    fn create(context: &Context<Self>) -> Self {
        App { state: State::default(), send: context.link().callback(|action| action) }
    }

    fn update(&mut self, context: &Context<Self>, action: Action) -> bool {
        // Where the visitor looks changes only what to ask for.
        let is_glance =
            matches!(action, Action::Scrolled(_) | Action::Graph(GraphAction::Panned(_)));
        let was_looking_ahead = self.state.is_looking_ahead()
            && matches!(action, Action::Event(Event::Heard(_, News::Answered(_))));
        let effects = self.state.reduce(action);
        effects.iter().for_each(|effect| perform(context, effect));
        let is_unseen = (is_glance && effects.is_empty())
            || (was_looking_ahead && self.state.is_looking_ahead());
        !is_unseen
    }

    fn view(&self, _: &Context<Self>) -> Html {
        components::page(&self.state, &self.send)
    }

    fn rendered(&mut self, context: &Context<Self>, first_render: bool) {
        if first_render {
            perform(context, &Effect::MountEditor);
        }
    }
}

fn perform(context: &Context<App>, effect: &Effect) {
    let effect = serde_wasm_bindgen::to_value(effect).expect_throw("effects are plain data");
    context.props().perform.call1(&JsValue::NULL, &effect).expect_throw("effects do not throw");
}
