//! Times the reduction of miscompiles, and reduces modules side by side with `spirv-reduce`.
//!
//! Usage: `bench_reduce PATH-TO-SPVLAB [miscompiles | peer]`. `./x bench` builds that and runs both.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use spvlab::grammar::{bytes_from_words, instruction, words_from_bytes};
use spvlab::ir::{Module, Op};
use spvlab_tests::generator::generate;
use spvlab_tests::process::run;
use spvlab_tests::{Khronos, corpus, program, project_root};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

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

fn main() -> Result<()> {
    let mut arguments = env::args().skip(1);
    let spvlab = PathBuf::from(arguments.next().ok_or("usage: bench_reduce PATH-TO-SPVLAB")?);
    let (only, folder) = (arguments.next(), tempfile::tempdir()?);
    if only.as_deref() != Some("peer") {
        miscompiles(&spvlab, folder.path())?;
    }
    if only.as_deref() != Some("miscompiles") {
        beside_peer(&spvlab, folder.path())?;
    }
    Ok(())
}

fn miscompiles(spvlab: &Path, folder: &Path) -> Result<()> {
    println!("\nReducing generated programs that `--broken-store-cache -O` miscompiles");
    println!(
        "{:>6} {:>12} {:>8} {:>7} {:>6} {:>8}",
        "seed", "instructions", "reduced", "passes", "tests", "seconds"
    );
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
                println!("{seed:>6} {from:>12} {to:>8} {passes:>7} {tests:>6} {seconds:>8.2}");
            }
            _ if log.contains("not interesting") => println!("{seed:>6}  is not miscompiled"),
            _ => return Err(log.into()),
        }
    }
    Ok(())
}

fn beside_peer(spvlab: &Path, folder: &Path) -> Result<()> {
    let tools = Khronos::find().ok_or("SPIRV-Tools is missing")?;
    let Some(cases) = corpus::cases(&["shaders"]) else { return Ok(()) };
    let is_middling = |case: &&corpus::Case| {
        let input = spvlab::Input::read(&case.bytes(), &Default::default());
        let module = input.ok().and_then(|input| Module::from_words(&input.words).ok());
        module.is_some_and(|module| INSTRUCTIONS.contains(&module.inst_count()))
    };
    let cases = Vec::from_iter(cases.iter().filter(is_middling));
    let (input, script) = (folder.join("input.spv"), folder.join("test.sh"));
    fs::write(&script, SCRIPT)?;

    println!("\nReducing beside spirv-reduce: ours, then the peer's");
    println!(
        "{:<44} {:<52} {:>6} {:>13} {:>13} {:>11}",
        "module", "test", "input", "instructions", "bytes", "calls"
    );
    let mut totals = [[0; 3]; 2];
    // The search was tuned on the modules at the start of each stride, so these are from its middle.
    let stride = cases.len() / MODULES;
    for (index, case) in cases.iter().skip(stride / 2).step_by(stride).take(MODULES).enumerate() {
        let words = case.words(tools);
        fs::write(&input, bytes_from_words(&words))?;
        let test = test_for(index, &input)?;
        let mut ours = Command::new(spvlab);
        let mut peer = Command::new(program("spirv-reduce")?);
        peer.arg("--step-limit=1000000");
        peer.arg(format!("--temp-file-prefix={}/peer_", folder.display()));
        let results = [
            reduce(ours.arg("reduce"), &input, &script, &test, tools)?,
            reduce(&mut peer, &input, &script, &test, tools)?,
        ];
        let name = case.path.file_stem().unwrap_or_default().display().to_string();
        print_row(
            &name,
            &test.join(" "),
            &Module::from_words(&words)?.inst_count().to_string(),
            results,
        );
        let sums = totals.as_flattened_mut().iter_mut().zip(results.as_flattened());
        sums.for_each(|(sum, figure)| *sum += figure);
    }
    print_row("total", "", "", totals);
    let [size, bytes, calls] = [0, 1, 2].map(|at| totals[0][at] as f64 / totals[1][at] as f64);
    println!(
        "Ours over the peer's: {size:.2} of the instructions, {bytes:.2} of the bytes, {calls:.3} of the calls"
    );
    Ok(())
}

fn print_row(name: &str, test: &str, input: &str, [ours, peer]: [[usize; 3]; 2]) {
    let [size, bytes, calls] = [0, 1, 2].map(|at| format!("{} / {}", ours[at], peer[at]));
    println!("{name:<44.44} {test:<52} {input:>6} {size:>13} {bytes:>13} {calls:>11}");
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
        _ => run(Command::new(program("spirv-opt")?).args(["-O", "-o", "-"]).arg(input), &[])?,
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

/// The instructions and bytes of a reducer's result, which must be valid and interesting, and how
/// often it called the test.
fn reduce(
    reducer: &mut Command,
    input: &Path,
    script: &Path,
    test: &[String],
    tools: &Khronos,
) -> Result<[usize; 3]> {
    let (output, calls) = (input.with_file_name("output.spv"), input.with_file_name("calls"));
    let variables = [
        ("CALLS", calls.clone()),
        ("SPIRV_OPT", program("spirv-opt")?),
        ("SPIRV_DIS", program("spirv-dis")?),
    ];
    fs::write(&calls, "")?;
    reducer.arg(input).arg("-o").arg(&output).args(["--", "sh"]).arg(script).args(test);
    run(reducer.envs(variables.clone()), &[])?;
    let count = fs::read(&calls)?.len();

    run(Command::new("sh").arg(script).args(test).arg(&output).envs(variables), &[])?;
    let words = words_from_bytes(&fs::read(&output)?)?;
    tools.validate(&words, "spv1.6")?;
    Ok([Module::from_words(&words)?.inst_count(), 4 * words.len(), count])
}
