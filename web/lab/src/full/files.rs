//! Files in and out.

use spvlab::grammar::bytes_from_words;
use spvlab::protocol::{File, Format, Response, Step};
use spvlab::text::{DisassembleOptions, disassemble};
use spvlab::{Input, ReadError, permalink};

use super::Result;
use crate::run::Run;

/// What the editor can take opens there, errors and all.
pub fn open(file: &File) -> Result<Response> {
    match Input::read_as_text(&file.bytes).or_else(ReadError::into_session_text) {
        Ok(text) => Ok(Response::Opened(text)),
        Err(ReadError::Link { text }) => Ok(Response::Unpacked(permalink::unpack(&text)?)),
        Err(error) => Err(error.into()),
    }
}

pub fn open_to_pin(file: &File) -> Result<Response> {
    Ok(Response::Opened(match Input::read(&file.bytes, &Input::KEEP_IDS) {
        Err(ReadError::Log { text }) => spvlab::import_log(&text).map(|_| text)?,
        Err(ReadError::Uncompiled { language, .. }) if language.in_playground().is_some() => {
            return Err(format!(
                "only SPIR-V can be pinned: open this {language}, and download a step of it"
            )
            .into());
        }
        read => read?.into_text()?,
    }))
}

pub fn export(run: &Run, step: Step, format: Format) -> Result<Vec<u8>> {
    let snapshot = run.after(step);
    let words = if step == Step::Output { &run.output } else { &snapshot.to_words() };
    Ok(match format {
        Format::Binary => bytes_from_words(words),
        Format::Text => {
            disassemble(words, run.timeline().names(snapshot), &DisassembleOptions::default())?
                .into()
        }
    })
}
