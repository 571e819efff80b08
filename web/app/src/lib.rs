//! The playground's page.
//!
//! `state` is a reducer with no DOM in it. The components draw it and send it actions. What only
//! the browser can do (workers, the editor, storage) is asked of `www/main.ts` as effects.

mod app;
mod camera;
mod components;
mod examples;
mod shared;
mod state;

use wasm_bindgen::prelude::*;
use web_sys::js_sys::Function;
use yew::AppHandle;

use crate::app::{App, AppProps};
use crate::state::Action;

/// The running page.
#[wasm_bindgen]
pub struct Page(AppHandle<App>);

#[wasm_bindgen]
impl Page {
    /// Draws the page in `root`. `perform` is called with each `Effect`.
    #[wasm_bindgen(constructor)]
    pub fn new(root: web_sys::Element, perform: Function) -> Page {
        Page(yew::Renderer::with_root_and_props(root, AppProps { perform }).render())
    }

    /// Delivers an `Event`.
    pub fn dispatch(&self, event: JsValue) -> Result<(), JsValue> {
        self.0.send_message(Action::Event(serde_wasm_bindgen::from_value(event)?));
        Ok(())
    }
}
