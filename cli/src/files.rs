//! Reads modules and writes results. `-` is a standard stream.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use spvlab::ir::Module;
use spvlab::text::AssembleOptions;
use spvlab::{Input, MAX_FILE_BYTES, ReadError};

use crate::report::{self, Failure};

/// A module, with the name that messages give its file.
pub struct Loaded {
    pub name: String,
    pub input: Input,
}

impl Loaded {
    pub fn module(&self) -> Result<Module, Failure> {
        Module::from_words(&self.input.words).map_err(|error| self.refuse(error))
    }

    pub fn refuse(&self, why: impl Display) -> Failure {
        Failure::Refused.because(format_args!("{}: {why}", self.name))
    }
}

/// Reads a module, and shows the assembler's errors and warnings.
pub fn load(path: &Path, options: &AssembleOptions) -> Result<Loaded, Failure> {
    accept(path, Input::read(&read(path)?, options))
}

/// Tells the user how the reading of `path` went.
pub fn accept(path: &Path, outcome: Result<Input, ReadError>) -> Result<Loaded, Failure> {
    let name = input_name(path);
    match outcome {
        Ok(input) => {
            if let Some(source) = &input.source {
                report::diagnostics(&name, &source.text, &source.warnings);
            }
            Ok(Loaded { name, input })
        }
        #[cfg(feature = "wgsl")]
        Err(ReadError::Uncompiled { language: spvlab::Language::Wgsl, text }) => {
            let compiled = spvlab_wgsl::compile(&text).map(|words| Input {
                words,
                names: Default::default(),
                source: None,
            });
            accept(path, compiled.map_err(|diagnostics| ReadError::Text { text, diagnostics }))
        }
        Err(ReadError::Text { text, diagnostics }) => {
            report::diagnostics(&name, &text, &diagnostics);
            Err(Failure::Refused)
        }
        Err(error) => Err(Failure::Refused.because(format_args!("{name}: {error}"))),
    }
}

pub fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    let bytes = match is_stream(path) {
        true => read_up_to_limit(io::stdin(), 0),
        false => File::open(path).and_then(|file| read_up_to_limit(&file, file.metadata()?.len())),
    };
    let name = input_name(path);
    bytes.map_err(|why| Failure::Refused.because(format_args!("can't read {name}: {why}")))
}

/// A pipe or a device states a size of 0, and may never end.
fn read_up_to_limit(source: impl Read, stated_size: u64) -> io::Result<Vec<u8>> {
    let limit = MAX_FILE_BYTES as u64;
    if stated_size <= limit {
        let mut bytes = Vec::with_capacity(stated_size as usize);
        if source.take(limit + 1).read_to_end(&mut bytes)? <= MAX_FILE_BYTES {
            return Ok(bytes);
        }
    }
    Err(io::Error::other(ReadError::FileTooLarge))
}

pub fn print(text: &str) -> Result<(), Failure> {
    write(Path::new("-"), text.as_bytes())
}

/// Writes all of `bytes` or, to a regular file, none.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    let to_stream = || io::stdout().write_all(bytes).and_then(|()| io::stdout().flush());
    match if is_stream(path) { to_stream() } else { replace(path, bytes) } {
        // A reader such as `head` has seen all that it wants.
        Err(why) if why.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        Err(why) => {
            let name = name(path, "<stdout>");
            Err(Failure::Refused.because(format_args!("can't write {name}: {why}")))
        }
        Ok(()) => Ok(()),
    }
}

pub fn input_name(path: &Path) -> String {
    name(path, "<stdin>")
}

fn name(path: &Path, stream: &str) -> String {
    if is_stream(path) { stream.into() } else { path.display().to_string() }
}

pub fn is_stream(path: &Path) -> bool {
    path == "-" || path == "/dev/stdout"
}

/// Writes beside the file and renames, so that a failure leaves the old contents whole.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    // A device, a pipe or a link that leads nowhere must stay what it is.
    if existing.as_ref().map_or(path.is_symlink(), |metadata| !metadata.is_file()) {
        return fs::write(path, bytes);
    }
    if existing.as_ref().is_some_and(|metadata| metadata.permissions().readonly()) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }

    let target = if existing.is_some() { fs::canonicalize(path)? } else { path.to_owned() };
    let directory = target.parent().unwrap_or(Path::new("."));
    // Opened as any new file is, since a temporary one would be private to its owner.
    let create = |path: &Path| File::create_new(path);
    let mut file = tempfile::Builder::new().prefix(".spvlab").make_in(directory, create)?;
    if let Some(metadata) = existing {
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.write_all(bytes)?;
    file.persist(target).map(drop).map_err(|failure| failure.error)
}
