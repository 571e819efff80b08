//! Between a worker's JavaScript and a viewer or a checker.

use std::cell::OnceCell;

use spvlab::protocol::{Request, Response};
use wasm_bindgen::prelude::*;

/// Defines the class `Engine`, which a worker holds for as long as it lives.
#[macro_export]
macro_rules! export_engine {
    ($inner:ty) => {
        use wasm_bindgen::prelude::*;

        #[wasm_bindgen]
        pub struct Engine($inner);

        #[wasm_bindgen]
        impl Engine {
            /// After `on_panic` has been called, the engine must be thrown away.
            #[wasm_bindgen(constructor)]
            pub fn new(on_panic: $crate::bridge::PanicListener) -> Engine {
                $crate::bridge::report_panics(on_panic);
                Engine(<$inner>::new($crate::bridge::now))
            }

            /// Takes a `Request` of `spvlab-protocol`, and gives its `Response`.
            pub fn answer(&mut self, request: JsValue) -> Result<JsValue, JsValue> {
                $crate::bridge::relay(request, |request| self.0.answer(request))
            }
        }
    };
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance)]
    pub fn now() -> f64;

    #[wasm_bindgen(typescript_type = "(message: string) => void")]
    pub type PanicListener;

    #[wasm_bindgen(method)]
    fn call(this: &PanicListener, receiver: JsValue, message: &str);
}

thread_local! {
    static PANIC_LISTENER: OnceCell<PanicListener> = const { OnceCell::new() };
}

pub fn report_panics(listener: PanicListener) {
    PANIC_LISTENER.with(|cell| _ = cell.set(listener));
    std::panic::set_hook(Box::new(|panic| {
        let message = panic.to_string().replace('\n', " ");
        PANIC_LISTENER.with(|cell| {
            cell.get().inspect(|listener| listener.call(JsValue::NULL, &message));
        });
    }));
}

pub fn relay(
    request: JsValue,
    answer: impl FnOnce(Request) -> Response,
) -> Result<JsValue, JsValue> {
    Ok(serde_wasm_bindgen::to_value(&answer(serde_wasm_bindgen::from_value(request)?))?)
}
