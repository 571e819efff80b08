//! The module after a step, taken out of the engine: to be saved, decompiled or edited.

use serde::Deserialize;
use spvlab_protocol::{ByteBuf, Format, Request, Session, Step, Tab};

use super::{Effect, Fetched, State};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Export {
    Download(Format),
    /// The module after the selected step, as a binary.
    DownloadStep,
    /// The first module of a log, as the input of spvlab's own passes.
    AdoptInput,
}

#[derive(Default)]
pub struct ExportState {
    pub wgsl: Option<Decompiled>,
    wanted: Option<Export>,
    /// What the engine's next answer is for. Without one, it is for the decompiler.
    asked: Option<Export>,
    pub(super) decompiled: Fetched<()>,
    pub(super) is_decompiling: bool,
}

#[derive(Debug, Deserialize)]
pub struct Decompiled {
    pub compiler: String,
    pub text: Option<String>,
    pub error: Option<String>,
}

impl State {
    /// While a reduction is on screen, a download is of its result, which the page has.
    pub(super) fn want_export(&mut self, export: Export) {
        let stage = self.replayed().and_then(|reduction| reduction.stages.last());
        match (export, stage.zip(self.reduced_session())) {
            (Export::Download(format), Some((stage, Session { name, source, .. }))) => {
                let (name, bytes) = match format {
                    Format::Binary => (name.replace(".spvasm", ".spv"), stage.binary.clone()),
                    Format::Text => (name, source.as_bytes().to_vec().into()),
                };
                self.effects.push(Effect::SaveFile { name, bytes });
            }
            _ => self.export.wanted = Some(export),
        }
    }

    pub(super) fn missing_export(&mut self) -> Option<Request> {
        self.export.asked = self.export.wanted.take().filter(|_| !self.is_stale());
        let view = &self.session.view;
        match self.export.asked {
            Some(Export::Download(format)) => Some(Request::Export(Step::Output, format)),
            Some(Export::DownloadStep) => Some(Request::Export(view.step, Format::Binary)),
            Some(Export::AdoptInput) => Some(Request::Export(Step::Input, Format::Text)),
            None if self.export.is_decompiling => None,
            None => {
                let wanted =
                    (view.tab == Tab::Wgsl).then_some(Request::Export(view.step, Format::Binary));
                self.export.wgsl.take_if(|_| wanted.is_none());
                self.export.decompiled.missing(wanted)
            }
        }
    }

    pub(super) fn accept_export(&mut self, request: Request, result: Result<ByteBuf, String>) {
        match (self.export.asked, result) {
            (Some(Export::Download(format)), Ok(bytes)) => {
                let extension = if format == Format::Binary { "spv" } else { "spvasm" };
                let name = format!("{}.opt.{extension}", self.stem());
                self.effects.push(Effect::SaveFile { name, bytes });
            }
            (Some(Export::DownloadStep), Ok(bytes)) => {
                let step = match request {
                    Request::Export(Step::Pass(index), _) => format!("pass-{}", index + 1),
                    Request::Export(Step::Input, _) => "input".into(),
                    _ => "opt".into(),
                };
                self.effects
                    .push(Effect::SaveFile { name: format!("{}.{step}.spv", self.stem()), bytes });
            }
            (Some(Export::AdoptInput), Ok(bytes)) => self.adopt_input(&bytes),
            (Some(_), Err(cause)) => {
                self.alert = Some(format!("Could not save the module: {cause}"))
            }
            (None, result) => {
                self.export.decompiled.accept(request, None);
                self.export.is_decompiling = result.is_ok();
                match result {
                    Ok(bytes) => self.effects.push(Effect::Decompile { bytes }),
                    Err(cause) => self.accept_wgsl(Decompiled {
                        compiler: "spvlab".into(),
                        text: None,
                        error: Some(cause),
                    }),
                }
            }
        }
    }

    pub(super) fn accept_wgsl(&mut self, decompiled: Decompiled) {
        (self.export.wgsl, self.export.is_decompiling) = (Some(decompiled), false);
    }

    /// The log stays pinned, so that the two optimizers stand side by side.
    fn adopt_input(&mut self, text: &[u8]) {
        self.pin_pipeline();
        self.open_file(format!("{}.spvasm", self.stem()), String::from_utf8_lossy(text).into());
    }

    /// The input's name without its extension.
    pub(super) fn stem(&self) -> &str {
        let name = self.session.name.as_str();
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        if stem.is_empty() { "module" } else { stem }
    }
}
