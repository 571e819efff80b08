//! Sends each action to the part of the state that it concerns.

use spvlab_protocol::Request;

use super::action::Origin;
use super::{Action, Effect, Event, Pane, PipelineAction, State};

impl State {
    pub(super) fn apply(&mut self, action: Action) {
        let Some(action) = self.after_flags(action) else { return };
        match action {
            Action::Event(event) => self.handle(event),

            Action::LoadExample(index) => self.load_example(index),
            Action::ShowRecent => self.effects.push(Effect::ShowRecent),
            Action::SetStage(stage) => self.set_stage(stage),
            Action::Pipeline(action) => self.apply_to_pipeline(action),
            Action::Pin => self.pin_pipeline(),
            Action::Unpin => self.pin(None),

            Action::SelectStep(step) => self.select_step(step),
            Action::MoveStep { forward, skip_idle } => self.move_step(forward, skip_idle),
            Action::ShowRewrite(number) => self.show_rewrite(number),
            Action::MoveRewrite { forward } => self.move_rewrite(forward),
            Action::ShowTab(tab) => self.show_tab(tab),
            Action::ToggleSideBySide => self.relist(|view| view.side_by_side ^= true),
            Action::ToggleReasons => self.relist(|view| view.hide_reasons ^= true),
            Action::ToggleCompact => self.relist(|view| view.compact ^= true),
            Action::Graph(action) => self.apply_to_graph(action),
            Action::Maximize(pane) => self.maximized = pane,
            Action::ShowDialog(dialog) => self.show_dialog(dialog),
            Action::ShowLesson(lesson, page) => self.show_lesson(lesson, page),
            Action::CloseLesson => self.close_lesson(),

            Action::SelectRow { row, inst } => self.select_row(row, inst),
            Action::MoveRow { forward } => self.move_row(forward),
            Action::SelectInGraph(inst) => self.select_in_graph(inst),
            Action::Deselect => self.deselect(),
            Action::Unfold(inst) => self.listing.unfold(inst),
            Action::Scrolled(rows) => self.listing.show(rows),
            Action::Search(text) => self.search(text),
            Action::MoveMatch { forward } => self.move_match(forward),

            Action::ShowFailure(step, aspect) => self.show_failure(step, aspect),
            Action::Reveal(inst) => self.reveal(inst),
            Action::RevealIn(step, inst) => self.show_event(step, inst),
            Action::EditInputs(edit) => self.edit_inputs(edit),
            Action::FindFields(name) => self.trial.search = name,
            Action::RestoreInputs => self.restore_inputs(),
            Action::ResetInputs => self.set_inputs(None),
            Action::Reduce(action) => self.apply_to_reduction(action),

            Action::Share(sharing) => self.share.wanted = self.has_session.then_some(sharing),
            Action::Export(export) => self.want_export(export),
            Action::GoToSource { line, column } => {
                self.maximized = self.maximized.filter(|&pane| pane == Pane::Input);
                self.effects.push(Effect::GoToSource { line, column });
            }
            Action::ToggleTheme => self.effects.push(Effect::ToggleTheme),
            Action::Retry => self.failure = None,
            Action::Reload => self.effects.push(Effect::Reload),
            Action::DismissAlert => self.alert = None,
            Action::DismissUnstored => self.is_unstored = false,
            Action::DismissCaution => {
                (self.caution, self.share.long_link, self.export.saved) = Default::default()
            }
        }
    }

    fn handle(&mut self, event: Event) {
        match event {
            Event::Started(start) => self.start(*start),
            Event::Navigated(fragment) => self.follow_link(fragment),
            Event::Reading => self.is_busy = true,
            Event::Typing => {
                self.is_busy = true;
                self.work_changed();
            }
            Event::Edited(source) => self.edit(source),
            Event::Replaced(source) => self.replace(source),
            Event::Restored(Some(session)) => self.load(*session, Origin::Stored),
            Event::Restored(None) => self.has_session = false,
            Event::Stored(is_stored) => self.is_unstored = !is_stored,
            Event::FileRead(file) => self.take_errand(Request::Open(file)),
            Event::FileToPinRead(file) => self.take_errand(Request::OpenToPin(file)),
            Event::LessonsLoaded(lessons) => self.lessons.all = lessons,
            Event::Compiled(compiled) => self.accept_compiled(compiled),
            Event::Decompiled(decompiled) => self.accept_wgsl(decompiled),

            Event::Lit(name) => self.session.view.lit = name,
            Event::Hovered(hover) => self.inspect.hover = hover,
            Event::SourceLineClicked(line) => self.search_line(line),

            Event::PassDragged { from, to } => {
                self.apply_to_pipeline(PipelineAction::Move { from, to })
            }

            Event::Problem(message) => {
                (self.is_busy, self.lessons.wanted, self.dialog) = (false, None, None);
                self.alert = Some(message);
            }
            Event::Published(is_copied) => {
                let place = if is_copied { "on the clipboard and " } else { "" };
                self.notice = Some(format!("The link is {place}in the address bar."));
            }
            Event::Copied(true) => self.notice = Some("Copied to the clipboard.".into()),
            Event::Copied(false) => {
                self.notice =
                    Some("The clipboard is not available, so that was saved as a file.".into());
            }
            Event::NewRelease => self.has_new_release = true,

            Event::Heard(ticket, news) => self.hear(ticket, news),
        }
    }

    fn take_errand(&mut self, request: Request) {
        self.is_busy = false;
        self.errands.push_back(request);
    }
}
