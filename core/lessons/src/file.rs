//! A lesson as JSON. A new field needs a default, and none is ever renamed or removed.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use spvlab::passes::Recipe;
use spvlab::permalink::{MAX_PASSES, MAX_UNPACKED_BYTES};
use spvlab::session::{PassChoice, Pinned, Plan, Session, View};
use spvlab::timeline::Step;

use crate::course::example;
use crate::validity::Size;
use crate::{Goal, Lesson, Page, Result, Work};

#[derive(Serialize, Deserialize)]
pub(crate) struct LessonFile {
    title: String,
    #[serde(default)]
    summary: String,
    pages: Vec<PageFile>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    shaders: BTreeMap<String, Text>,
}

/// Lines are easier to read and to compare than one string.
#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "a shader must be a string, or a list of its lines")]
enum Text {
    Whole(String),
    Lines(Vec<String>),
}

/// A view is a `session`, as the page captures it, or else the fields that a person would write.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct PageFile {
    text: String,
    #[serde(rename = "try", skip_serializing_if = "String::is_empty")]
    task: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    goal: Option<Goal>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    hints: Vec<String>,

    shader: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    compiled: Option<String>,
    session: Option<Session>,

    #[serde(skip_serializing)]
    example: Option<String>,
    /// Names of passes, and flags of recipes.
    #[serde(skip_serializing)]
    passes: Vec<String>,
    #[serde(skip_serializing)]
    options: Vec<String>,
    #[serde(skip_serializing)]
    pinned: Option<Vec<String>>,
    #[serde(skip_serializing)]
    pinned_shader: Option<String>,
    /// `input`, `output`, or the name of a pass.
    #[serde(skip_serializing)]
    step: Option<String>,
    #[serde(skip_serializing)]
    view: View,
}

/// Whether a file is meant to be a lesson, however damaged.
pub fn is_lesson_file(bytes: &[u8]) -> bool {
    let decoded = |bytes| encoding_rs::UTF_8.decode(bytes).0;
    decoded(&bytes[..bytes.len().min(1024)]).trim_start().starts_with('{') && {
        let text = decoded(bytes);
        text.contains("\"pages\"") || text.contains("\"title\"")
    }
}

impl Lesson {
    /// Reads a file in UTF-8, or what its byte-order mark says.
    pub fn read(bytes: &[u8]) -> Result<Lesson> {
        if bytes.len() > MAX_UNPACKED_BYTES {
            return Err(format!("a lesson's file has at most {} MiB", MAX_UNPACKED_BYTES >> 20));
        }
        let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
        if is_damaged {
            return Err("the lesson is not in UTF-8: save it in that encoding".into());
        }
        let file: LessonFile = serde_json::from_str(&text)
            .map_err(|error| format!("the lesson is damaged: {error}"))?;
        let lesson = file.into_lesson()?;
        lesson.validate().map(|()| lesson)
    }

    /// Refuses what [`Lesson::read`] would refuse.
    pub fn write(&self) -> Result<String> {
        self.validate()?;
        let json = serde_json::to_string_pretty(&LessonFile::of(self));
        Ok(json.map_err(|error| error.to_string())? + "\n")
    }
}

type Shaders = BTreeMap<String, Arc<str>>;

impl LessonFile {
    /// It may still be unfinished, as a draft is.
    pub fn into_lesson(self) -> Result<Lesson> {
        let joined = |(name, text)| match text {
            Text::Whole(text) => (name, text.into()),
            Text::Lines(lines) => (name, lines.join("\n").into()),
        };
        let shaders = Shaders::from_iter(self.shaders.into_iter().map(joined));
        let (mut pages, mut size) = (Vec::new(), Size::default());
        for (number, page) in (1..).zip(self.pages) {
            let page = page.into_page(&shaders).map_err(|why| format!("page {number} {why}"))?;
            size.add(&page)?;
            pages.push(page);
        }
        Ok(Lesson { title: self.title, summary: self.summary, pages })
    }

    /// Pages that have the same shader share one copy.
    pub fn of(lesson: &Lesson) -> LessonFile {
        let mut shaders = Shaders::new();
        let mut store = |name: &str, text: &Arc<str>| {
            let numbered = (2..).map(|number| format!("{name} ({number})"));
            let mut keys = [name.to_owned()].into_iter().chain(numbered);
            let key = keys.find(|key| shaders.get(key).is_none_or(|known| known == text));
            key.inspect(|key| _ = shaders.insert(key.clone(), text.clone()))
        };
        let page = |Page { text, task, hints, work: Work { session, compiled }, goal }: &Page| {
            let name = if session.name.is_empty() { "shader" } else { &session.name };
            PageFile {
                text: text.clone(),
                task: task.clone(),
                goal: goal.clone(),
                hints: hints.clone(),
                shader: store(name, &session.source),
                // Only a goal needs it.
                compiled: goal
                    .as_ref()
                    .and(compiled.as_ref())
                    .and_then(|it| store(&format!("{name}, compiled"), it)),
                session: Some(Session { source: Arc::default(), ..session.clone() }),
                ..PageFile::default()
            }
        };
        let pages = lesson.pages.iter().map(page).collect();
        let lines = |(name, text): (String, Arc<str>)| {
            (name, Text::Lines(text.split('\n').map(Into::into).collect()))
        };
        let (title, summary) = (lesson.title.clone(), lesson.summary.clone());
        LessonFile { title, summary, pages, shaders: shaders.into_iter().map(lines).collect() }
    }
}

impl PageFile {
    /// An error follows "page 2".
    fn into_page(self, shaders: &Shaders) -> Result<Page> {
        let own = |name: &String| {
            let missing = || format!("names the shader `{name:.100}`, which the lesson lacks");
            shaders.get(name).cloned().ok_or_else(missing)
        };
        let (name, source) = match (&self.shader, &self.example) {
            (Some(name), _) => (name, own(name)?),
            (_, Some(name)) => {
                let missing = || format!("names the example `{name:.100}`, which spvlab lacks");
                (name, example(name).ok_or_else(missing)?.into())
            }
            _ => return Err("has neither a `shader` nor an `example`".into()),
        };
        let session = match self.session.clone() {
            Some(session) => Session { source, ..session },
            None => {
                let pinned = self.pinned_shader.as_ref();
                let text = pinned
                    .map(|name| own(name).or_else(|why| example(name).map(Into::into).ok_or(why)));
                self.written_session(Session::of_file(name.clone(), source), text.transpose()?)?
            }
        };
        let work = Work { session, compiled: self.compiled.as_ref().map(own).transpose()? };
        Ok(Page { text: self.text, task: self.task, hints: self.hints, work, goal: self.goal })
    }

    fn written_session(&self, input: Session, pinned_source: Option<Arc<str>>) -> Result<Session> {
        let passes = choices(&self.passes);
        let step = match self.step.as_deref() {
            Some("input") => Step::Input,
            Some("output") | None => Step::Output,
            Some(name) => {
                let index =
                    passes.iter().position(|pass| pass.label() == name || pass.name == name);
                Step::Pass(index.ok_or_else(|| {
                    format!("shows the step `{name:.100}`, which is none of its passes")
                })?)
            }
        };
        let pinned = (self.pinned.is_some() || pinned_source.is_some()).then(|| Pinned {
            name: self.pinned_shader.clone().unwrap_or_default(),
            source: pinned_source,
            plan: Plan {
                passes: choices(self.pinned.as_deref().unwrap_or_default()),
                options: Vec::new(),
            },
        });
        let (options, view) = (self.options.clone(), View { step, ..self.view.clone() });
        Ok(Session { passes, options, pinned: pinned.map(Arc::new), view, ..input })
    }
}

/// It stops one past the limit, which is checked later.
fn choices(names: &[String]) -> Vec<PassChoice> {
    let expand = |name: &String| match Recipe::find(name) {
        Some(recipe) => PassChoice::all_of(&recipe.pipeline()),
        None => vec![PassChoice { name: name.clone(), enabled: true }],
    };
    names.iter().flat_map(expand).take(MAX_PASSES + 1).collect()
}
