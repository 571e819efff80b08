//! The commands that give what the page shows.

use spvlab::flags::{quoted, to_line};
use spvlab::protocol::{Language, Pinned, Plan, STAGES, Session, Step};

use crate::run::Run;

/// The passes that spirv-opt logs under another name than their flag's, or that have no flag.
const LOGGED_AS: [(&str, Option<&str>); 5] = [
    ("dedupe-interlock-invocation", None),
    ("descriptor-compososite-scalar-replacement", Some("descriptor-composite-scalar-replacement")),
    ("fix-for-funcall-param", Some("fix-func-call-param")),
    ("interp-fixup", None),
    ("remove-unused-interface-variables-pass", Some("remove-unused-interface-variables")),
];

pub fn flag_of_logged(pass: &str) -> Option<String> {
    let name = LOGGED_AS.iter().find(|it| it.0 == pass).map_or(Some(pass), |it| it.1)?;
    Some(quoted(&format!("--{name}")))
}

/// What a report is about.
pub struct Case<'a> {
    pub session: &'a Session,
    pub run: &'a Run,
    /// That of the session's file. No command writes to it.
    pub name: &'a str,
    pub pinned: Option<&'a Pinned>,
    pub is_valid: bool,
}

pub fn script(case: &Case) -> String {
    let Case { session, run, name, .. } = *case;
    let (mut lines, mut file) = (Vec::new(), path(name));
    if run.job.compiled.is_some() && session.language == Some(Language::Glsl) {
        let stage = session.stage.as_deref().unwrap_or_default();
        let stage = quoted(STAGES.iter().find(|it| it.0 == stage).map_or(stage, |it| it.1));
        let binary = path(&format!("{name}.spv"));
        lines.push(format!("glslang -V --target-env vulkan1.1 -S {stage} {file} -o {binary}"));
        file = binary;
    }
    match (case.pinned, &run.summary.imported) {
        (Some(pinned), _) => lines.extend(comparing(case, &file, pinned)),
        (None, Some(_)) => lines.push(logging(run, name)),
        (None, None) => lines.push(format!("{} --diff {file}", opt(case, &run.job.plan))),
    }
    lines.join("\n")
}

/// The page runs passes on an invalid module too.
fn opt(case: &Case, plan: &Plan) -> String {
    let leave = if case.is_valid { "" } else { " --skip-validation" };
    format!("spvlab opt{leave} {}", to_line(plan))
}

fn logging(run: &Run, name: &str) -> String {
    let is_whole = run.passes().iter().all(|pass| flag_of_logged(&pass.name).is_some());
    let gap = if is_whole { "" } else { " Passes that have no flag are left out." };
    format!(
        "spirv-opt --version\n# input.spv is the first module of the log.{gap}\n\
        spirv-opt {} --print-all input.spv -o output.spv 2> {}",
        run.summary.flags,
        path(&format!("{name}.new"))
    )
}

fn comparing(case: &Case, file: &str, pinned: &Pinned) -> Vec<String> {
    let Case { session, run, name, .. } = *case;
    let [mut theirs, ours] = ["pinned", "yours"].map(|side| path(&format!("{name}.{side}.spv")));
    let mut lines = Vec::new();
    // A name may hold a line break, so no comment has one.
    let by_hand = |side: &str, what: &str| format!("# The .{side}.spv file is {what}.");
    match &pinned.source {
        None if run.summary.imported.is_none() => {
            lines.push(format!("{} {file} -o {theirs}", opt(case, &pinned.plan)))
        }
        Some(text) if !spvlab::is_log(text) && pinned.name != name => theirs = path(&pinned.name),
        Some(text) if !spvlab::is_log(text) => {
            lines.push(by_hand("pinned", "the other file of the same name"))
        }
        _ => lines.push(by_hand("pinned", "the last module of the pinned log")),
    }
    let Plan { mut passes, options } = session.plan();
    match session.view.step {
        Step::Input => passes.clear(),
        Step::Pass(index) => passes.truncate(index.saturating_add(1)),
        Step::Output => {}
    }
    lines.push(match run.summary.imported {
        Some(_) => by_hand("yours", "what \"Download this step\" saves"),
        None => format!("{} {file} -o {ours}", opt(case, &Plan { passes, options })),
    });
    lines.extend(["diff", "check"].map(|command| format!("spvlab {command} {theirs} {ours}")));
    lines
}

/// One word for a shell, which no command takes for a flag.
fn path(name: &str) -> String {
    quoted(&if name.starts_with('-') { format!("./{name}") } else { name.into() })
}
