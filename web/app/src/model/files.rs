//! The input's tabs. After the source come the files that it may include or, for a module, the
//! sources that it carries.

use spvlab_protocol::query::GetDebugInfo;
use spvlab_protocol::{Session, SourceFile, View};

use super::Model;
use crate::ports::{Origin, ShownFile};

impl Model {
    pub(super) fn fetch_debug_info(&mut self) {
        let has_any = self.run().is_some_and(|run| run.summary.has_debug_code);
        let mut info = self.debug_info.take().filter(|_| !self.build.is_new_document);
        self.refresh(&mut info, has_any.then_some(GetDebugInfo {}));
        self.debug_info = info;
    }

    /// What the pass in this row loses of the debug information, in a sentence.
    pub fn debug_loss(&self, pass: usize) -> Option<&str> {
        self.debug_info.as_ref()?.losses.iter().find(|it| it.0 == pass).map(|it| it.1.as_str())
    }

    pub fn embedded_sources(&self) -> &[SourceFile] {
        let info = self.debug_info.as_ref().filter(|_| self.session.language.is_none());
        info.map_or(&[], |info| &info.sources)
    }

    /// Those of tab 1 and later.
    pub fn other_files(&self) -> &[SourceFile] {
        match self.embedded_sources() {
            [] => &self.session.files,
            embedded => embedded,
        }
    }

    /// A module that carries its source opens on that.
    pub fn shown_tab(&self) -> usize {
        let first = usize::from(!self.embedded_sources().is_empty());
        self.session.view.file.filter(|&tab| tab <= self.other_files().len()).unwrap_or(first)
    }

    pub fn other_file(&self, tab: usize) -> Option<&SourceFile> {
        self.other_files().get(tab.checked_sub(1)?)
    }

    pub(super) fn shown_file(&self) -> Option<ShownFile> {
        let (tab, is_editable) = (self.shown_tab(), self.embedded_sources().is_empty());
        Some(ShownFile { tab, file: self.other_file(tab)?.clone(), is_editable })
    }

    pub(super) fn edit_file(&mut self, file: SourceFile) {
        if let Some(known) = self.session.files.iter_mut().find(|it| it.name == file.name) {
            *known = file;
            self.recompile();
        }
    }

    /// A file takes the place of one with its name. That makes a new document, so nothing is lost.
    pub(super) fn add_files(&mut self, files: &[SourceFile]) {
        let (mut session, mut replaces) = (self.session.clone(), false);
        for file in files {
            let known = session.files.iter_mut().map(|it| (&it.name, &mut it.text));
            let source = (&session.name, &mut session.source);
            let namesake = known.chain([source]).find(|it| *it.0 == file.name);
            match namesake {
                Some((_, text)) => {
                    replaces |= std::mem::replace(text, file.text.clone()) != file.text
                }
                None => session.files.push(file.clone()),
            }
        }
        if replaces {
            self.start_work(session, Origin::Opened);
            return self.notify(
                "A file of the same name was replaced. The document before is under Recent.",
            );
        }
        self.session.files = session.files;
        self.recompile();
    }

    pub fn remove_shown_file(&mut self) {
        if let Some(ShownFile { tab, is_editable: true, .. }) = self.shown_file() {
            // It becomes another document, so that the one with the file stays under Recent.
            let mut session = self.session.clone();
            session.files.remove(tab - 1);
            session.view = View { file: Some(tab - 1), ..session.view.preferences() };
            self.start_work(session, Origin::Opened);
        }
    }

    /// The shown file and the source change places.
    pub fn compile_shown_file(&mut self) {
        let Some(ShownFile { tab, file, .. }) = self.shown_file() else { return };
        let mut files = self.other_files().to_vec();
        files.remove(tab - 1);
        if self.embedded_sources().is_empty() {
            let Session { name, source, .. } = self.session.clone();
            files.insert(tab - 1, SourceFile { name, text: source });
        }
        let defines = self.session.defines.clone();
        let session = Session { files, defines, ..self.session_for(file.name, file.text) };
        self.start_work(session, Origin::Opened);
    }

    /// `count` files were read to find these sources, of which the first is the shader.
    pub(super) fn open_sources(&mut self, sources: &[SourceFile], count: usize) {
        let Some((SourceFile { name, text }, files)) = sources.split_first() else { return };
        let session =
            Session { files: files.to_vec(), ..self.session_for(name.clone(), text.clone()) };
        let unsound = self.unsound_pass();
        self.start_work(session, Origin::Opened);
        self.say_left_out(count - sources.len());
        self.say_pipeline_was_reset(unsound);
    }

    pub(super) fn say_left_out(&mut self, count: usize) {
        match count {
            0 => {}
            1 => self.notify("1 file is no GLSL or HLSL source, and was left out."),
            _ => self
                .notify(format!("{count} files are no GLSL or HLSL sources, and were left out.")),
        }
    }
}
