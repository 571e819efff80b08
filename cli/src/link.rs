//! `spvlab link`, and links in place of files.

use std::path::{Path, PathBuf};

use spvlab::flags::Config;
use spvlab::input::{Compiler, Language};
use spvlab::passes::{Pipeline, RECIPES};
use spvlab::session::{Plan, Session};
use spvlab::text::AssembleOptions;
use spvlab::{Input, ReadError, permalink};

use crate::files::{self, Loaded};
use crate::report::{self, Failure};

/// That of `./x serve`.
const LOCAL_SITE: &str = "http://127.0.0.1:8000/";

/// Print a link that opens a file in the playground
///
/// The link holds the file, the options and the passes, which are -O unless any are given, after --legalize-hlsl for HLSL. Nothing is uploaded.
#[derive(clap::Args)]
#[command(override_usage = "spvlab link [FILE] [-O | --PASS]... [OPTIONS]")]
pub struct Arguments {
    /// A module, GLSL, HLSL, WGSL, or a log of `spirv-opt --print-all`
    #[arg(default_value = "-")]
    file: PathBuf,

    /// Where the playground is served [default: $SPVLAB_SITE, or else http://127.0.0.1:8000/]
    #[arg(long, value_name = "URL")]
    site: Option<String>,
}

pub fn run(arguments: &Arguments, given: &Config) -> Result<(), Failure> {
    let path = &arguments.file;
    let name =
        path.file_name().filter(|_| !files::is_stream(path)).unwrap_or_default().to_string_lossy();
    let source = match Input::read_as_text(&files::read(path)?)
        .or_else(|it| it.in_file(&name).into_session_text())
    {
        Ok(text) => text,
        Err(error) => return files::accept(path, Err(error)).map(drop),
    };
    let mut session = Session::of_file(name.into(), source.as_str().into());
    session.language = Language::of_text(&source).or(session.language);
    let mut config = given.clone();
    if config.pipeline.steps.is_empty() {
        let needs_legalization = session.language.is_some_and(|it| it.needs_legalization);
        let legalization =
            RECIPES.iter().filter(|it| needs_legalization && it.flag == "--legalize-hlsl");
        config.pipeline.steps.extend(legalization.flat_map(|it| it.steps()));
        config.pipeline.steps.extend(RECIPES[0].steps());
    }
    let Plan { passes, options } = config.plan();
    let input = Input::from_text(source.clone(), &Input::KEEP_IDS).ok();
    let loaded = input.map(|input| files::accept(path, Ok(input))).transpose()?;
    let session = Session {
        engine: spvlab::VERSION.into(),
        digest: loaded.and_then(|it| digest(&it.input, &config.pipeline)).unwrap_or_default(),
        passes,
        options,
        ..session
    };
    let fragment = permalink::pack(&session).map_err(|why| Failure::Refused.because(why))?;
    let setting = || std::env::var("SPVLAB_SITE").ok().filter(|site| !site.is_empty());
    let site = arguments.site.clone().or_else(setting).unwrap_or_else(|| LOCAL_SITE.into());
    let site = site.split('#').next().unwrap_or_default();
    files::print(&format!("{site}#{fragment}\n"))
}

fn digest(input: &Input, pipeline: &Pipeline) -> Option<String> {
    spvlab::digest_words(&spvlab::optimize(&input.words, pipeline).ok()?.words).ok()
}

/// The link that stands in place of a path, if one does.
pub fn typed(path: &Path) -> Option<&str> {
    path.to_str().filter(|text| text.contains("#v") && !path.exists())
}

/// What messages call a link that was typed.
pub const TYPED: &str = "<link>";

/// Loads a module. The path may be a link, or name a file that holds one.
pub fn load_module(path: &Path) -> Result<Loaded, Failure> {
    Ok(load_session(path, &Input::KEEP_IDS)?.0)
}

fn load_session(
    path: &Path,
    options: &AssembleOptions,
) -> Result<(Loaded, Option<Session>), Failure> {
    let (path, link) = match typed(path) {
        Some(link) => (Path::new(TYPED), link.to_owned()),
        None => match Input::read(&files::read(path)?, options) {
            Err(ReadError::Link { text }) => (path, text),
            outcome => return Ok((files::accept(path, outcome)?, None)),
        },
    };
    let refuse = |why: String| Failure::Refused.because(format_args!("{}: {why}", path.display()));
    let session = permalink::unpack(&link).map_err(|why| refuse(why.to_string()))?;
    let read = match Input::read(session.source.as_bytes(), options) {
        Err(ReadError::Log { text }) => spvlab::import_log(&text).map(|log| log.input),
        Err(ReadError::Uncompiled { language, .. })
            if language.compiler == Some(Compiler::Glslang) =>
        {
            let advice = "open it there, select Input, and choose \"Download this step\"";
            return Err(refuse(format!(
                "it holds {language}, which only the playground compiles: {advice}"
            )));
        }
        read => read,
    };
    Ok((files::accept(path, read)?, Some(session)))
}

/// Loads a module, with what to do to it. Where no passes are given, a link's passes and options
/// stand in.
pub fn load(path: &Path, given: &Config) -> Result<(Loaded, Config), Failure> {
    let (loaded, session) = load_session(path, &given.reading())?;
    let Some(session) = session.filter(|_| given.pipeline.steps.is_empty()) else {
        return Ok((loaded, given.clone()));
    };

    let (config, skipped) = given.clone().with_plan(&session.plan());
    if let Some((_, why)) = skipped.iter().find(|(index, _)| session.passes[*index].enabled) {
        return Err(loaded.refuse(why));
    }
    let is_changed = |now: String| !session.digest.is_empty() && now != session.digest;
    if session.engine != spvlab::VERSION
        && let Ok(input) = Input::from_text(session.source.to_string(), &Input::KEEP_IDS)
        && digest(&input, &config.pipeline).is_some_and(is_changed)
    {
        let engine = session.engine.escape_debug();
        report::warning(format_args!(
            "the output has changed since spvlab {engine} made this link"
        ));
    }
    Ok((loaded, config))
}
