//! Makes Ctrl-C, SIGTERM and SIGHUP wait while a temporary file exists.
//!
//! They then do what they would have done: the command dies of the signal, so that a shell's loop
//! ends too, or goes on if it was started to ignore it, as by `nohup`.

use std::io;
use std::sync::{RwLock, RwLockReadGuard};

#[cfg(unix)]
use nix::sys::signal::{SigSet, SigmaskHow, Signal, raise};

/// Each writer shares it, and an interrupt takes it whole.
static WRITING: RwLock<()> = RwLock::new(());

/// No interrupt ends the command while this lives. With several threads that needs [`watch`].
pub struct Hold {
    _writing: Option<RwLockReadGuard<'static, ()>>,
    #[cfg(unix)]
    earlier_mask: Option<SigSet>,
}

pub fn hold() -> Hold {
    Hold {
        _writing: WRITING.read().ok(),
        #[cfg(unix)]
        earlier_mask: signals().thread_swap_mask(SigmaskHow::SIG_BLOCK).ok(),
    }
}

#[cfg(unix)]
impl Drop for Hold {
    fn drop(&mut self) {
        let _ = self.earlier_mask.map(|mask| mask.thread_set_mask());
    }
}

#[cfg(unix)]
fn signals() -> SigSet {
    SigSet::from_iter([Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP])
}

/// Has one thread take every interrupt. Call it before any other thread starts.
#[cfg(unix)]
pub fn watch() -> io::Result<()> {
    signals().thread_block()?;
    let deliver = |signal| {
        let _no_writer = WRITING.write();
        signals().thread_unblock()?;
        raise(signal)?;
        signals().thread_block()
    };
    let watcher = move || while signals().wait().and_then(deliver).is_ok() {};
    std::thread::Builder::new().spawn(watcher).map(drop)
}

#[cfg(not(unix))]
pub fn watch() -> io::Result<()> {
    let end = || {
        let _no_writer = WRITING.write();
        std::process::exit(crate::report::Failure::Interrupted as i32)
    };
    ctrlc::set_handler(end).map_err(io::Error::other)
}
