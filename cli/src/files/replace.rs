//! Replaces a file in one step, and leaves nothing else behind.
//!
//! The new contents go to a temporary file beside the old, which is then renamed. A signal that
//! can be caught waits for that. Against one that can't, on Linux the file has no name until it is
//! complete, and a new result is never called anything else. What is left even so, [`sweep`] finds.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::path::Path;

use tempfile::Builder;

use super::interrupts;

const PREFIX: &str = ".spvlab-";
const SUFFIX: &str = ".tmp";

pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    // A device, a pipe or a link that leads nowhere must stay what it is.
    if existing.as_ref().map_or(path.is_symlink(), |metadata| !metadata.is_file()) {
        return fs::write(path, bytes);
    }
    let permissions = existing.map(|metadata| metadata.permissions());
    if permissions.as_ref().is_some_and(Permissions::readonly) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }

    let target = if permissions.is_some() { fs::canonicalize(path)? } else { path.to_owned() };
    let folder = target.parent().filter(|&it| it != "").unwrap_or(Path::new("."));
    let fill = |mut file: &File| {
        // The lock tells `sweep` that the file is in use. Some file systems have none.
        let _ = file.try_lock();
        permissions.clone().map_or(Ok(()), |it| file.set_permissions(it))?;
        file.write_all(bytes)
    };
    let mut builder = Builder::new();
    builder.prefix(PREFIX).suffix(SUFFIX);

    #[cfg(target_os = "linux")]
    if let Ok(file) = unnamed::create(folder) {
        fill(&file)?;
        if permissions.is_none() && unnamed::link(&file, &target).is_ok() {
            return Ok(());
        }
        // A link can't take the place of another file.
        let _hold = interrupts::hold();
        if let Ok(named) = builder.make_in(folder, |name| unnamed::link(&file, name)) {
            return named.persist(&target).map_err(|failure| failure.error);
        }
    }
    let _hold = interrupts::hold();
    // Opened as any new file is, since a temporary one would be private to its owner.
    let named = builder.make_in(folder, |name| File::create_new(name))?;
    fill(named.as_file())?;
    named.persist(&target).map(drop).map_err(|failure| failure.error)
}

/// Removes the temporary files that a killed run left in a folder.
pub fn sweep(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_ours = entry
            .file_name()
            .to_str()
            .is_some_and(|name| name.starts_with(PREFIX) && name.ends_with(SUFFIX));
        let is_abandoned = || File::open(entry.path()).is_ok_and(|file| file.try_lock().is_ok());
        if is_ours && entry.file_type().is_ok_and(|it| it.is_file()) && is_abandoned() {
            // If this fails, so will writing the results, which is reported.
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// Files that vanish with the process, unless they are given a name. Some file systems lack them.
#[cfg(target_os = "linux")]
mod unnamed {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;
    use std::path::Path;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};

    pub fn create(folder: &Path) -> io::Result<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        Ok(open(folder, flags, Mode::from_raw_mode(0o666))?.into())
    }

    pub fn link(file: &File, name: &Path) -> io::Result<()> {
        let descriptor = format!("/proc/self/fd/{}", file.as_raw_fd());
        Ok(linkat(CWD, descriptor, CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }
}
