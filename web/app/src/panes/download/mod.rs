//! The module after a step, taken out of the engine to be saved or edited.

use spvlab_protocol::query::ExportModule;
use spvlab_protocol::{Aspect, ByteBuf, Engine, Format, ModuleFile, Session, Step};
use yew::Html;

use super::Pane;
use crate::model::{Change, Command, Model};
use crate::ports::{Effect, Origin};
use crate::widgets::{Sender, caution, on};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Output(Format),
    /// The module after the selected step, as a binary.
    Step,
    /// The first module of a log, as the input of spvlab's own passes or of the log's, in spirv-opt.
    AdoptInput(Engine),
}

#[derive(Default)]
pub struct DownloadPane {
    /// With the step that was selected then, and the rewrite that was shown.
    wanted: Option<(Action, Step, Option<usize>)>,
    /// The last download, until the work changes.
    saved: Option<Saved>,
}

struct Saved {
    name: String,
    /// The step whose checks speak of it, if it is of the run on screen.
    step: Option<Step>,
    /// Whether it has only some of that step's rewrites, and so has had no check of its own.
    is_partial: bool,
    warnings: Vec<String>,
}

impl DownloadPane {
    /// While a reduction is on screen, a download is of its result, which the page has.
    pub fn update(&mut self, action: Action, model: &mut Model) {
        let reduced = model.reduction.as_ref().and_then(|reduction| reduction.result.clone());
        let (Action::Output(format), Some((best, Session { name, source, .. }))) =
            (action, reduced)
        else {
            return self.wanted = Some((action, model.session.view.step, model.shown_rewrite()));
        };
        let (name, bytes) = match format {
            Format::Binary => (name.replace(".spvasm", ".spv"), best.binary.clone()),
            Format::Text => (name, source.as_bytes().to_vec().into()),
        };
        let warnings = vec!["It is a reduced test case, not an optimized shader.".into()];
        self.save(Saved { name, step: None, is_partial: false, warnings }, bytes, model);
    }

    fn save(&mut self, saved: Saved, bytes: ByteBuf, model: &mut Model) {
        model.perform(Effect::SaveFile { name: saved.name.clone(), bytes });
        self.saved = Some(saved);
    }

    /// What is known against the last download. A check that ends after it still counts.
    pub fn warning(&self, model: &Model) -> Option<String> {
        let Saved { name, step, is_partial, warnings } = self.saved.as_ref()?;
        let mut text = String::new();
        if let &Some(last) = step {
            if model.has_failed(last, Aspect::Validity) {
                text += if *is_partial {
                    " The result of the whole pass is invalid."
                } else {
                    " It is invalid."
                };
            }
            match model.steps().find(|&it| it <= last && model.has_failed(it, Aspect::Behaviour)) {
                Some(step) if step == last && *is_partial => {
                    text += " The whole pass changes behaviour."
                }
                Some(Step::Pass(index)) => {
                    text += &format!(" {} changed its behaviour.", model.pass_name(index))
                }
                Some(_) => text += " It does not behave like the input.",
                None => {}
            }
        }
        text.extend(warnings.iter().flat_map(|warning| [" ", warning]));
        (!text.is_empty()).then(|| format!("Warning about {name}:{text}"))
    }
}

impl Pane for DownloadPane {
    fn hear(&mut self, change: Change, _: &mut Model) {
        self.wanted.take_if(|_| change == Change::Opened);
        self.saved.take_if(|_| change == Change::CautionsCleared);
    }

    fn fetch(&mut self, model: &mut Model) {
        self.wanted.take_if(|_| model.is_stale());
        // While an edit is on its way to a run, the last run is of the module before that edit.
        let is_due = !model.is_working() && model.current_run().is_some();
        let Some((action, step, rewrite)) = self.wanted.filter(|_| is_due) else { return };
        let query = match action {
            Action::Output(format) if rewrite.is_some() => ExportModule { step, rewrite, format },
            Action::Output(format) => ExportModule { step: Step::Output, rewrite, format },
            Action::Step => ExportModule { step, rewrite, format: Format::Binary },
            Action::AdoptInput(_) => {
                ExportModule { step: Step::Input, rewrite: None, format: Format::Text }
            }
        };
        match model.want(&query) {
            Some(Ok(module)) if let Action::AdoptInput(engine) = action => {
                adopt_input(&module, engine, model)
            }
            Some(Ok(module)) => {
                self.save(describe(&query, &module, &model.session), module.bytes.clone(), model)
            }
            Some(Err(error)) => model.report("save the module", &error),
            None => return,
        }
        self.wanted = None;
    }

    fn view(&self, model: &Model, send: &Sender) -> Html {
        let show = |text: String| caution(&text, None, on(send, || Command::DismissCautions));
        self.warning(model).map(show).unwrap_or_default()
    }
}

fn describe(
    &ExportModule { step, rewrite, format }: &ExportModule,
    module: &ModuleFile,
    session: &Session,
) -> Saved {
    let place = match step {
        Step::Input => "input".into(),
        Step::Pass(index) if let Some(number) = rewrite => {
            format!("pass-{}-rewrite-{number}", index + 1)
        }
        Step::Pass(index) => format!("pass-{}", index + 1),
        Step::Output if module.is_damaged => "damaged".into(),
        Step::Output => "opt".into(),
    };
    let extension = if format == Format::Binary { "spv" } else { "spvasm" };
    let mut warnings = module.warnings.clone();
    if let Some(number) = rewrite {
        warnings.insert(
            0,
            format!(
                "It is the module after rewrite {number} of the pass on screen, and not the output."
            ),
        );
    }
    // Many a fragment shader compiles as a vertex shader too.
    if let Some(language) = session.language
        && let Some(stage) =
            language.stages.iter().find(|it| session.stage.as_deref() == Some(it.name))
        && let Some(word) = stage.expected_word.filter(|word| !session.source.contains(word))
    {
        warnings.push(format!("It is compiled as a {} shader, but has no {word}.", stage.name));
    }
    Saved {
        name: format!("{}.{place}.{extension}", session.stem()),
        step: Some(step),
        is_partial: rewrite.is_some(),
        warnings,
    }
}

/// The log stays pinned, so that the two optimizers stand side by side.
fn adopt_input(module: &ModuleFile, engine: Engine, model: &mut Model) {
    let text = String::from_utf8_lossy(&module.bytes);
    // A guess must not pass for the module's own version from here on.
    let is_guess = |line: &&str| module.is_version_guessed && line.starts_with("; Version:");
    let text = String::from_iter(text.split_inclusive('\n').filter(|line| !is_guess(line)));
    let passes = match (engine, model.log()) {
        (Engine::SpirvOpt, Some(log)) => Some(log.again.clone()),
        _ => (model.engine() != engine).then(|| model.passes_on(engine)),
    };
    model.pin_work();
    let session = model.session_for(format!("{}.spvasm", model.session.stem()), text.into());
    model.start_work(
        Session { passes: passes.unwrap_or(session.passes), ..session },
        Origin::Opened,
    );
}
