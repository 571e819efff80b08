//! The form in which a lesson is written. It stands above the live panes, whose view a page captures.

use spvlab_protocol::lessons::{Behaviour, Goal, Part};
use yew::prelude::*;

use super::view::{PARTS, press};
use super::{Action, Edit, Export, LessonsPane};
use crate::model::Model;
use crate::widgets::text_field::{Field, text_field};
use crate::widgets::{Menu, Sender, icon_button, icons, note, on, with};

const BEHAVIOURS: [(Behaviour, &str); 5] = [
    (Behaviour::Same, "The same behaviour"),
    (Behaviour::Close, "The same, up to rounding"),
    (Behaviour::Pinned, "Behaves as the pinned module"),
    (Behaviour::Miscompiled, "Is miscompiled"),
    (Behaviour::Any, "Any behaviour"),
];

impl LessonsPane {
    pub(super) fn editor(&self, model: &Model, send: &Sender) -> Option<Html> {
        let (lesson, page) = (&self.study.as_ref()?.lesson, self.open_page()?);
        let field = |label, rows, example, text: &str, edit| {
            text_field(Field { label, rows, example }, text, send, edit)
        };
        let edit = |class, label, edit| press(class, label, Action::Edit(edit), send);
        let pages = (1..=lesson.pages.len())
            .map(|number| format!("Page {number} of {}", lesson.pages.len()));
        let goals = ["No goal"].into_iter().chain(PARTS.map(|it| it.1)).map(Into::into);
        let change = page.goal.as_ref().map_or(0, |goal| goal.change as usize + 1);
        let is_captured = page.work.session == model.session;
        let removal = if self.removing.is_some() { "Remove for good" } else { "Remove page" };

        let heading = [
            field("Title", 1, "", &lesson.title, |text| Edit::Title(text).into()),
            field("Summary", 1, "", &lesson.summary, |text| Edit::Summary(text).into()),
            edit("", "Preview", Edit::Preview),
            press("", "Save as a file", Action::Export(Export::LessonFile), send),
            press("primary", "Copy the lesson's link", Action::Export(Export::LessonLink), send),
            icon_button(icons::CROSS, "Close the editor", on(send, || Action::Close)),
        ];
        let tools = [
            menu("Page", pages.collect(), self.page, Action::Turn, send),
            edit("", "Add a page", Edit::AddPage),
            if self.page > 0 {
                edit("quiet", "Move earlier", Edit::MoveUp)
            } else {
                Html::default()
            },
            if lesson.pages.len() > 1 {
                edit("quiet", removal, Edit::RemovePage)
            } else {
                Html::default()
            },
            edit(if is_captured { "" } else { "primary" }, "Capture this view", Edit::Capture),
            match (is_captured, page.work.session.source == model.session.source) {
                (true, _) => note("This page has the view below."),
                (_, true) => note("The view below is not this page's yet."),
                _ => html! {
                    <strong class="uncaptured" role="status">
                        {"Students will not get the shader below until you capture it."}
                    </strong>
                },
            },
        ];
        let task = [
            field("Task", 2, "What to try", &page.task, |text| Edit::Task(text).into()),
            field("Hints, one a line", 3, "", &page.hints.join("\n"), |text| {
                Edit::Hints(text).into()
            }),
        ];
        let choose_goal =
            |index: usize| Action::Edit(Edit::Goal(index.checked_sub(1).map(|it| PARTS[it].0)));
        let mut goal = vec![menu("Goal", goals.collect(), change, choose_goal, send)];
        if let Some(Goal { behaviour, require, .. }) =
            page.goal.as_ref().filter(|it| it.change != Part::Inputs)
        {
            let choose = |index: usize| Action::Edit(Edit::Behaviour(BEHAVIOURS[index].0));
            let example =
                "under 40 instructions\nat most 5 passes\nno %x = OpLoad\nat least 1 OpPhi";
            goal.extend([
                menu(
                    "Behaviour",
                    BEHAVIOURS.map(|it| it.1.into()).into(),
                    *behaviour as usize,
                    choose,
                    send,
                ),
                field("Requirements, one a line", 4, example, &require.join("\n"), |text| {
                    Edit::Requirements(text).into()
                }),
            ]);
        }
        Some(html! {
            <section class="lesson-editor" aria-label="Lesson editor">
                <div class="editor-row">{for heading}</div>
                <div class="editor-row">{for tools}</div>
                {field("Text, in Markdown", 6, "", &page.text, |text| Edit::Text(text).into())}
                <div class="editor-part">{for task}</div>
                <div class="editor-part">{for goal}</div>
                {page.goal.as_ref().map(|goal| self.goal(goal, send))}
            </section>
        })
    }
}

fn menu(
    label: &'static str,
    options: Vec<String>,
    current: usize,
    choose: fn(usize) -> Action,
    send: &Sender,
) -> Html {
    html! { <Menu {label} {options} current={Some(current)} choose={with(send, choose)} /> }
}
