//! A module, as JavaScript holds one.

use js_sys::{ArrayBuffer, DataView, Uint8Array};
use spvlab::Input;
use spvlab::text::AssembleOptions;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "ModuleFile")]
    pub type ModuleFile;
}

pub fn read(file: &ModuleFile, options: &AssembleOptions) -> Result<Input, JsError> {
    let input = Input::read(&bytes(file)?, options)?;
    for warning in input.source.iter().flat_map(|source| &source.warnings) {
        crate::warn(&format!("spvlab: {warning}"));
    }
    Ok(input)
}

fn bytes(file: &JsValue) -> Result<Vec<u8>, JsError> {
    if let Some(text) = file.as_string() {
        return Ok(text.into_bytes());
    }
    if file.is_instance_of::<ArrayBuffer>() {
        return Ok(Uint8Array::new(file).to_vec());
    }
    if !ArrayBuffer::is_view(file) {
        return Err(JsError::new("a module must be a string, a typed array or an ArrayBuffer"));
    }
    // Every kind of view has these three properties.
    let view: &DataView = file.unchecked_ref();
    let (offset, length) = (view.byte_offset() as u32, view.byte_length() as u32);
    Ok(Uint8Array::new_with_byte_offset_and_length(&view.buffer(), offset, length).to_vec())
}
