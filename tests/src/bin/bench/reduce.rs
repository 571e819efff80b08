//! Times the reduction of miscompiles, and reduces modules side by side with `spirv-reduce`.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use spvlab::grammar::{instruction, instructions, words_from_bytes};
use spvlab::ir::{Module, Op};
use spvlab_tests::figures::{Table, duration};
use spvlab_tests::generator::generate;
use spvlab_tests::{Khronos, process, program, project_root};

use crate::inputs::{Input, Set};
use crate::{Bench, Result};

const MODULES: usize = 20;

/// Larger modules take `spirv-reduce` many minutes each.
const INSTRUCTIONS: std::ops::Range<usize> = 150..600;

/// Takes the way to list a candidate, the least count of each opcode, the opcodes and the candidate.
const SCRIPT: &str = r#"#!/bin/sh
echo >> "$CALLS"
for candidate; do :; done
case $1 in
  optimized) text=$("$SPIRV_OPT" -O "$candidate" -o - | "$SPIRV_DIS" -) ;;
  *) text=$("$SPIRV_DIS" "$candidate") ;;
esac
count=$2
shift 2
while [ $# -gt 1 ]; do
  [ "$(echo "$text" | grep -cw "$1")" -ge "$count" ] || exit 1
  shift
done
"#;

pub fn run(bench: &Bench) -> Result<()> {
    miscompiles(&bench.spvlab, bench.scratch.path())?;
    beside_peer(bench)
}

fn miscompiles(spvlab: &Path, folder: &Path) -> Result<()> {
    let title = "Reducing programs that `--broken-store-cache -O` miscompiles";
    let table = Table::new(title, 1, ["Seed", "Instructions", "Left", "Passes", "Tests", "Time"]);
    let input = folder.join("generated.spvasm");
    let of_page = fs::read_to_string(project_root().join("tests/browser/generated.spvasm"))?;
    let generated = (101..=110).map(|seed| (seed.to_string(), generate(seed, 100)));
    for (seed, text) in [("page".to_owned(), of_page)].into_iter().chain(generated) {
        fs::write(&input, text)?;
        let mut command = Command::new(spvlab);
        command.args(["reduce", "--broken-store-cache", "-O", "--changes-behaviour", "-o", "-"]);
        let start = Instant::now();
        let output = command.arg(&input).output()?;
        let (seconds, log) = (start.elapsed().as_secs_f64(), String::from_utf8(output.stderr)?);
        let figures = |start: &str| -> Vec<usize> {
            let line = log.lines().find(|line| line.starts_with(start)).unwrap_or_default();
            line.split([' ', ':']).filter_map(|word| word.parse().ok()).collect()
        };
        match (&figures("done")[..], &figures("passes")[..]) {
            ([from, to, _, _, tests], [passes, _]) => {
                table.row([&seed, from, to, passes, tests, &duration(seconds)]);
            }
            _ if log.contains("not interesting") => {}
            _ => return Err(log.into()),
        }
    }
    Ok(())
}

fn beside_peer(bench: &Bench) -> Result<()> {
    let is_middling = |input: &&Input| {
        input.set != Set::Large && INSTRUCTIONS.contains(&instructions(&input.words).count())
    };
    let inputs = Vec::from_iter(bench.inputs.iter().filter(is_middling));
    let folder = bench.scratch.path();
    let (path, script) = (folder.join("input.spv"), folder.join("test.sh"));
    fs::write(&script, SCRIPT)?;

    let mut results = Vec::new();
    // The search was tuned on the modules at the start of each stride, so these are from its middle.
    let stride = (inputs.len() / MODULES).max(1);
    for (index, input) in inputs.iter().skip(stride / 2).step_by(stride).take(MODULES).enumerate() {
        fs::copy(input.path("spv"), &path)?;
        let test = test_for(index, &path)?;
        let mut ours = Command::new(&bench.spvlab);
        let mut peer = Command::new(program("spirv-reduce")?);
        peer.arg("--step-limit=1000000");
        peer.arg(format!("--temp-file-prefix={}/peer_", folder.display()));
        results.push([
            reduce(ours.arg("reduce"), &path, &script, &test, bench.tools)?,
            reduce(&mut peer, &path, &script, &test, bench.tools)?,
        ]);
    }

    let title = format!("Reducing {} shaders", results.len());
    let table = Table::new(&title, 1, ["In total", "spvlab", "`spirv-reduce`", "Ratio"]);
    let figures = ["Instructions left", "Bytes left", "Calls of the test", "Milliseconds"];
    for (index, name) in figures.iter().enumerate() {
        let [ours, peer] =
            [0, 1].map(|side| results.iter().map(|it| it[side][index]).sum::<usize>());
        table.row([name, &ours, &peer, &format!("{:.2}", ours as f64 / peer as f64)]);
    }
    Ok(())
}

/// The script's arguments. Four kinds of test take turns, on opcodes from fixed places in the code.
fn test_for(index: usize, input: &Path) -> Result<Vec<String>> {
    let (listing, count, places): (_, _, &[usize]) = match index % 4 {
        0 => ("plain", 1, &[50]),
        1 => ("plain", 1, &[20, 55, 90]),
        2 => ("plain", 3, &[70]),
        _ => ("optimized", 1, &[60]),
    };
    let bytes = match listing {
        "plain" => fs::read(input)?,
        _ => process::run(
            Command::new(program("spirv-opt")?).args(["-O", "-o", "-"]).arg(input),
            &[],
        )?,
    };
    let module = Module::from_words(&words_from_bytes(&bytes)?)?;
    let all =
        Vec::from_iter(module.funcs().flat_map(|func| module.body(func)).map(|it| module.op(it)));
    let is_common = |op: &&Op| all.iter().filter(|other| other == op).count() >= count;
    let code = Vec::from_iter(all.iter().filter(is_common));
    let name = |&percent: &usize| {
        Some(instruction(**code.get(code.len() * percent / 100)? as u16)?.name.to_owned())
    };
    Ok([listing.to_owned(), count.to_string()]
        .into_iter()
        .chain(places.iter().filter_map(name))
        .collect())
}

/// The instructions and bytes of a reducer's result, which must be valid and interesting, how
/// often it called the test, and its milliseconds.
fn reduce(
    reducer: &mut Command,
    input: &Path,
    script: &Path,
    test: &[String],
    tools: &Khronos,
) -> Result<[usize; 4]> {
    let (output, calls) = (input.with_file_name("output.spv"), input.with_file_name("calls"));
    let variables = [
        ("CALLS", calls.clone()),
        ("SPIRV_OPT", program("spirv-opt")?),
        ("SPIRV_DIS", program("spirv-dis")?),
    ];
    fs::write(&calls, "")?;
    reducer.arg(input).arg("-o").arg(&output).args(["--", "sh"]).arg(script).args(test);
    let start = Instant::now();
    process::run(reducer.envs(variables.clone()), &[])?;
    let (time, count) = (start.elapsed(), fs::read(&calls)?.len());

    process::run(Command::new("sh").arg(script).args(test).arg(&output).envs(variables), &[])?;
    let words = words_from_bytes(&fs::read(&output)?)?;
    tools.validate(&words, "spv1.6")?;
    Ok([
        Module::from_words(&words)?.inst_count(),
        4 * words.len(),
        count,
        time.as_millis() as usize,
    ])
}
