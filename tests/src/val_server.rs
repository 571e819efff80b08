//! spirv-val as a server, `tools/val-serve.c`, for judging thousands of modules.

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command};
use std::sync::LazyLock;
use std::time::Duration;

use crate::locate::judge_or_skip;
use crate::process::{Servers, build_tool};

pub struct ValServer {
    program: PathBuf,
    servers: Servers,
}

pub struct Verdict {
    /// spirv-val's message, if it refuses the module.
    pub refusal: Option<String>,
    pub time: Duration,
}

impl ValServer {
    /// The judge, or `None` with a note that the test was skipped.
    pub fn find() -> Option<&'static Self> {
        static JUDGE: LazyLock<Result<ValServer, String>> = LazyLock::new(|| {
            let program = build_tool("val-serve.c", &["SPIRV-Tools-shared"])
                .map_err(|error| format!("the SPIRV-Tools library is not usable: {error}"))?;
            Ok(ValServer { program, servers: Servers::default() })
        });
        judge_or_skip(&JUDGE)
    }

    /// `None` if spirv-val crashes, which some invalid modules make it do.
    pub fn judge(&self, words: &[u32], target_env: &str) -> Option<Verdict> {
        let start = || Command::new(&self.program);
        self.servers.ask(start, |server| exchange(server, words, target_env)).ok()
    }
}

fn exchange(server: &mut Child, words: &[u32], target_env: &str) -> io::Result<Verdict> {
    let count = (words.len() as u32).to_ne_bytes();
    let name = format!("{target_env:\0<32}");
    let request = [name.as_bytes(), &count, bytemuck::cast_slice(words)].concat();
    server.stdin.as_mut().expect("the input is piped").write_all(&request)?;

    let replies = server.stdout.as_mut().expect("the output is piped");
    let (mut nanoseconds, mut length) = ([0; 8], [0; 4]);
    replies.read_exact(&mut nanoseconds)?;
    replies.read_exact(&mut length)?;
    let mut message = vec![0; u32::from_ne_bytes(length) as usize];
    replies.read_exact(&mut message)?;
    Ok(Verdict {
        refusal: (!message.is_empty()).then(|| String::from_utf8_lossy(&message).into_owned()),
        time: Duration::from_nanos(u64::from_ne_bytes(nanoseconds)),
    })
}
