//! spvlab's library as the engine in the page's workers.

mod catalog;
mod checks;
mod inputs;
mod lab;
mod outputs;
mod run;
mod trial;

use wasm_bindgen::prelude::*;

pub use crate::lab::Lab;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance)]
    fn now() -> f64;

    #[wasm_bindgen(typescript_type = "(message: string) => void")]
    pub type PanicListener;

    #[wasm_bindgen(method)]
    fn call(this: &PanicListener, receiver: JsValue, message: &str);
}

thread_local! {
    static PANIC_LISTENER: std::cell::OnceCell<PanicListener> = const { std::cell::OnceCell::new() };
}

/// Answers the page's requests, and keeps the last run's timeline between them.
#[wasm_bindgen]
pub struct Engine(Lab);

#[wasm_bindgen]
impl Engine {
    /// After `on_panic` has been called, the engine must be thrown away.
    #[wasm_bindgen(constructor)]
    pub fn new(on_panic: PanicListener) -> Engine {
        PANIC_LISTENER.with(|listener| _ = listener.set(on_panic));
        std::panic::set_hook(Box::new(|panic| {
            let message = panic.to_string().replace('\n', " ");
            PANIC_LISTENER.with(|listener| {
                listener.get().inspect(|listener| listener.call(JsValue::NULL, &message));
            });
        }));
        Engine(Lab::new(now))
    }

    /// Takes a `Request` of `spvlab-protocol`, and gives its `Response`.
    pub fn answer(&mut self, request: JsValue) -> Result<JsValue, JsValue> {
        let response = self.0.answer(serde_wasm_bindgen::from_value(request)?);
        Ok(serde_wasm_bindgen::to_value(&response)?)
    }
}
