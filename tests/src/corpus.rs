//! Test modules: the project's own in `tests/cases`, and the public ones of `../shared/corpus`.

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use spvlab::Input;

use crate::khronos::to_words;
use crate::{Khronos, VULKAN, project_root, shared};

#[derive(Clone)]
pub struct Case {
    /// The folder and the file, such as `shaders/naga-boids.spvasm`.
    pub name: String,
    pub path: PathBuf,
    /// What to give `--target-env`, such as `spv1.3`.
    pub target_env: String,
}

/// Every module of the given folders. Without `../shared`, its folders are left out with a note,
/// and if that leaves none the result is `None`.
pub fn cases(folders: &[&str]) -> Option<Vec<Case>> {
    let (own, public): (Vec<&str>, Vec<&str>) =
        folders.iter().partition(|folder| own_root().join(folder).is_dir());
    let mut cases = Vec::from_iter(own.into_iter().flat_map(own_cases));
    if !public.is_empty()
        && let Some(root) = shared("corpus")
    {
        cases.extend(public.into_iter().flat_map(|folder| public_cases(&root, folder)));
    }
    (!cases.is_empty()).then_some(cases)
}

/// Every file of a folder of `tests/cases`.
pub fn own_cases(folder: &str) -> Vec<Case> {
    names_in(&own_root(), folder).iter().map(|name| own_case(name)).collect()
}

/// A file of `tests/cases`, such as `traps/lost-copy.comp`, for the environment that its first
/// line names.
pub fn own_case(name: &str) -> Case {
    let path = own_root().join(name);
    let text = fs::read_to_string(&path).unwrap_or_else(|error| panic!("{name}: {error}"));
    let mut words = text.lines().next().unwrap_or_default().split([' ', ';', ')']);
    let named = words.find(|&word| word == "--target-env").and_then(|_| words.next());
    let target_env = named.unwrap_or(VULKAN).trim_end_matches('.').to_owned();
    Case { name: name.to_owned(), path, target_env }
}

fn own_root() -> PathBuf {
    project_root().join("tests/cases")
}

/// As [`cases`], with only every fourth public module unless `SPVLAB_WHOLE_CORPUS` is set. It is for slow
/// tests of what is shown. Those of what the passes do take all.
pub fn sample(folders: &[&str]) -> Option<Vec<Case>> {
    let stride = if std::env::var_os("SPVLAB_WHOLE_CORPUS").is_some() { 1 } else { 4 };
    let (own, public): (Vec<_>, Vec<_>) =
        cases(folders)?.into_iter().partition(|case| case.path.starts_with(own_root()));
    Some(own.into_iter().chain(public.into_iter().step_by(stride)).collect())
}

fn public_cases(root: &Path, folder: &str) -> Vec<Case> {
    let case = |name: &str, target_env: &str| Case {
        name: name.to_owned(),
        path: root.join(name),
        target_env: target_env.to_owned(),
    };
    if folder == "large" {
        return names_in(root, folder).iter().map(|name| case(name, VULKAN)).collect();
    }
    let index = fs::read_to_string(root.join("index.tsv")).expect("the corpus has an index");
    let prefix = format!("{folder}/");
    let rows = index.lines().filter(|line| line.starts_with(&prefix));
    let columns = rows.map(|row| Vec::from_iter(row.split('\t')));
    let cases = Vec::from_iter(columns.map(|columns| case(columns[0], columns[2])));
    assert!(!cases.is_empty(), "the corpus has no modules in {folder}");
    cases
}

fn names_in(root: &Path, folder: &str) -> Vec<String> {
    let files = fs::read_dir(root.join(folder)).expect("the folder exists").flatten();
    let mut names =
        Vec::from_iter(files.map(|file| format!("{folder}/{}", file.file_name().display())));
    names.sort();
    names
}

impl Case {
    /// The file as it is stored.
    pub fn bytes(&self) -> Vec<u8> {
        fs::read(&self.path).unwrap_or_else(|error| panic!("{self}: {error}"))
    }

    /// The module as spvlab reads it.
    pub fn input(&self) -> Result<Input, String> {
        Input::read(&self.bytes(), &Input::KEEP_IDS).map_err(|error| error.to_string())
    }

    /// The assembly text, if that is how the module is stored.
    pub fn assembly(&self) -> Option<String> {
        self.name.ends_with(".spvasm").then(|| String::from_utf8_lossy(&self.bytes()).into_owned())
    }

    /// The module in binary form, made by the Khronos tools if it is stored as assembly or GLSL.
    pub fn words(&self, tools: &Khronos) -> Vec<u32> {
        let words = match self.assembly() {
            Some(text) => tools.assemble(&text, &["--target-env", &self.target_env]),
            None if self.name.ends_with(".spv") => Ok(to_words(&self.bytes())),
            None => tools.compile_glsl(&self.path, &self.target_env),
        };
        words.unwrap_or_else(|error| panic!("{self}: {error}"))
    }

    /// The two modules of a file of `pairs`.
    pub fn pair(&self, tools: &Khronos) -> [Vec<u32>; 2] {
        let (name, source) = (self.path.file_name().unwrap(), self.bytes());
        compile_pair(tools, name.as_ref(), &String::from_utf8(source).unwrap())
    }
}

/// The two modules of a GLSL source in which `«first¦second»` marks what differs. The file's name
/// gives the stage.
pub fn compile_pair(tools: &Khronos, name: &Path, source: &str) -> [Vec<u32>; 2] {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    [1, 2].map(|side| {
        // The parts take turns: shared, first, second.
        let parts = source.split(['«', '¦', '»']).enumerate();
        let kept = parts.filter(|(index, _)| [0, side].contains(&(index % 3)));
        fs::write(&path, String::from_iter(kept.map(|(_, part)| part))).unwrap();
        let words = tools.compile_glsl(&path, "vulkan1.2");
        words.unwrap_or_else(|error| panic!("{}: {error}", name.display()))
    })
}

impl fmt::Display for Case {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.name)
    }
}
