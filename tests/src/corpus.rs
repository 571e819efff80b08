//! The modules of `../shared/corpus`, read in place.

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use spvlab::Input;

use crate::khronos::to_words;
use crate::{Khronos, VULKAN, shared};

#[derive(Clone)]
pub struct Case {
    /// The path inside the corpus, such as `shaders/naga-boids.spvasm`.
    pub name: String,
    pub path: PathBuf,
    /// What to give `--target-env`, such as `spv1.3`.
    pub target_env: String,
}

/// Every module of the given folders, or `None` with a note that the test was skipped.
pub fn cases(folders: &[&str]) -> Option<Vec<Case>> {
    let root = shared("corpus")?;
    let index = fs::read_to_string(root.join("index.tsv")).expect("the corpus has an index");
    let mut cases = Vec::new();
    for folder in folders {
        let entries = match *folder {
            "traps" | "large" => unindexed_entries(&root, folder),
            _ => indexed_entries(&index, folder),
        };
        assert!(!entries.is_empty(), "the corpus has no modules in {folder}");
        cases.extend(entries.into_iter().map(|(name, target_env)| Case {
            path: root.join(&name),
            name,
            target_env: target_env.to_owned(),
        }));
    }
    Some(cases)
}

fn indexed_entries<'a>(index: &'a str, folder: &str) -> Vec<(String, &'a str)> {
    let prefix = format!("{folder}/");
    let rows = index.lines().filter(|line| line.starts_with(&prefix));
    rows.map(|row| {
        let columns: Vec<&str> = row.split('\t').collect();
        (columns[0].to_owned(), columns[2])
    })
    .collect()
}

fn unindexed_entries(root: &Path, folder: &str) -> Vec<(String, &'static str)> {
    let files = fs::read_dir(root.join(folder)).expect("the corpus has this folder").flatten();
    let mut entries: Vec<_> =
        files.map(|file| (format!("{folder}/{}", file.file_name().display()), VULKAN)).collect();
    entries.sort();
    entries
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
}

impl fmt::Display for Case {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.name)
    }
}
