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

/// `name` is that of the session's file. No command writes to it.
pub fn script(session: &Session, run: &Run, name: &str, pinned: Option<&Pinned>) -> String {
    if run.summary.imported.is_some() {
        return logging(run, name);
    }
    let (mut lines, mut file) = (Vec::new(), path(name));
    if run.job.compiled.is_some() && session.language == Some(Language::Glsl) {
        let stage = session.stage.as_deref().unwrap_or_default();
        let stage = quoted(STAGES.iter().find(|it| it.0 == stage).map_or(stage, |it| it.1));
        let binary = path(&format!("{name}.spv"));
        lines.push(format!("glslang -V --target-env vulkan1.1 -S {stage} {file} -o {binary}"));
        file = binary;
    }
    match pinned {
        Some(pinned) => lines.extend(comparing(session, name, &file, pinned)),
        None => lines.push(format!("spvlab opt {} --diff {file}", run.summary.flags)),
    }
    lines.join("\n")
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

fn comparing(session: &Session, name: &str, file: &str, pinned: &Pinned) -> Vec<String> {
    let [mut theirs, ours] = ["pinned", "yours"].map(|side| path(&format!("{name}.{side}.spv")));
    let mut lines = Vec::new();
    match &pinned.source {
        None => lines.push(format!("spvlab opt {} {file} -o {theirs}", to_line(&pinned.plan))),
        Some(text) if spvlab::is_log(text) => {
            theirs = "pinned.spv".into();
            lines.push(format!("# {theirs} is the last module of the pinned log."));
        }
        Some(_) => theirs = path(&pinned.name),
    }
    let Plan { mut passes, options } = session.plan();
    match session.view.step {
        Step::Input => passes.clear(),
        Step::Pass(index) => passes.truncate(index.saturating_add(1)),
        Step::Output => {}
    }
    lines.push(format!("spvlab opt {} {file} -o {ours}", to_line(&Plan { passes, options })));
    lines.extend(["diff", "check"].map(|command| format!("spvlab {command} {theirs} {ours}")));
    lines
}

/// One word for a shell, which no command takes for a flag.
fn path(name: &str) -> String {
    quoted(&if name.starts_with('-') { format!("./{name}") } else { name.into() })
}
