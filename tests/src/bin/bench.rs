//! Times `-O` beside spirv-opt's, both in process, and compares what they leave.
//!
//! Usage: `bench PATH-TO-SPVLAB`. `./x bench` builds that and runs this.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use spvlab_tests::generator::generate;
use spvlab_tests::process::{build_tool, run};
use spvlab_tests::{Khronos, VULKAN, corpus, map_all, project_root};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The two optimizers take turns after this many modules, so both meet the same machine.
const MODULES_PER_TURN: usize = 25;

struct Input {
    name: String,
    /// The table row that it counts toward, beside the total. A large module has its own.
    group: Option<String>,
    words: Vec<u32>,
}

/// One line of either tool's table.
#[derive(Clone, Copy)]
struct Timing {
    microseconds: f64,
    instructions_in: f64,
    instructions_out: f64,
    words_out: f64,
}

#[derive(Clone, Copy)]
struct Pair {
    ours: Timing,
    peer: Timing,
}

fn main() -> Result<()> {
    let spvlab = env::args_os().nth(1).ok_or("usage: bench PATH-TO-SPVLAB")?;
    let tools = Khronos::find().ok_or("SPIRV-Tools is missing")?;
    let peer = build_tool("peer-time.cpp", &["SPIRV-Tools-opt", "SPIRV-Tools"])?;
    let (inputs, growth) = match corpus::cases(&["shaders", "large"]) {
        Some(cases) => (corpus_inputs(tools, &cases), ["stages-10", "stages-100"]),
        None => {
            println!("Without the corpus, this times the page's examples and generated programs.");
            (own_inputs(tools)?, ["generated-300", "generated-3000"])
        }
    };

    let folder = tempfile::tempdir()?;
    let mut results = Vec::new();
    for turn in inputs.chunks(MODULES_PER_TURN) {
        let files = write_files(folder.path(), turn)?;
        let ours = timings(spvlab.as_ref(), &["bench", "-O"], &files)?;
        let theirs = timings(&peer, &["-O"], &files)?;
        for ((input, ours), peer) in turn.iter().zip(ours).zip(theirs) {
            match (ours, peer) {
                (Some(ours), Some(peer)) => results.push((input, Pair { ours, peer })),
                (None, _) => return Err(format!("spvlab failed on {}", input.name).into()),
                (_, None) => println!("Left out, since spirv-opt failed on it: {}", input.name),
            }
        }
    }
    print_table(&results);
    print_growth(&results, growth)
}

fn corpus_inputs(tools: &Khronos, cases: &[corpus::Case]) -> Vec<Input> {
    map_all(cases, |case| {
        let name = case.path.file_stem().unwrap_or_default().display().to_string();
        let compiler = name.split('-').next().filter(|_| case.name.starts_with("shaders/"));
        Input { group: compiler.map(str::to_owned), name, words: case.words(tools) }
    })
}

fn own_inputs(tools: &Khronos) -> Result<Vec<Input>> {
    let mut inputs = Vec::new();
    let mut add = |name, group: Option<&str>, text: String| -> Result<()> {
        let words = tools.assemble(&text, &["--target-env", VULKAN])?;
        inputs.push(Input { name, group: group.map(str::to_owned), words });
        Ok(())
    };
    for entry in fs::read_dir(project_root().join("www/examples"))? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "spvasm") {
            add(path.display().to_string(), Some("examples"), fs::read_to_string(&path)?)?;
        }
    }
    for seed in 0..100 {
        add(format!("seed {seed}"), Some("generated"), generate(seed, 40))?;
    }
    for size in [300, 3000] {
        add(format!("generated-{size}"), None, generate(0, size))?;
    }
    Ok(inputs)
}

fn write_files(folder: &Path, inputs: &[Input]) -> Result<Vec<PathBuf>> {
    let write = |(index, input): (usize, &Input)| {
        let path = folder.join(format!("{index}.spv"));
        fs::write(&path, bytemuck::cast_slice(&input.words))?;
        Ok(path)
    };
    inputs.iter().enumerate().map(write).collect()
}

/// A timing for each file, or `None` where the tool fails.
fn timings(tool: &Path, flags: &[&str], files: &[PathBuf]) -> Result<Vec<Option<Timing>>> {
    let table = match run(Command::new(tool).args(flags).args(files), &[]) {
        Ok(table) => String::from_utf8(table)?,
        Err(_) if files.len() == 1 => return Ok(vec![None]),
        // spirv-opt crashes on some modules, which must not cost the others their timings.
        Err(_) => {
            let alone = files.chunks(1).map(|file| timings(tool, flags, file));
            return Ok(alone.collect::<Result<Vec<_>>>()?.concat());
        }
    };
    if table.lines().count() != files.len() {
        return Err(format!("expected one line a module, but got:\n{table}").into());
    }
    let parse = |line: &str| {
        let numbers: Vec<f64> =
            line.split('\t').skip(1).map_while(|cell| cell.parse().ok()).collect();
        let [microseconds, instructions_in, instructions_out, _, words_out] = numbers[..] else {
            return None;
        };
        Some(Timing { microseconds, instructions_in, instructions_out, words_out })
    };
    Ok(table.lines().map(parse).collect())
}

fn print_table(results: &[(&Input, Pair)]) {
    let mut groups: BTreeMap<&str, Vec<Pair>> = BTreeMap::new();
    for (input, pair) in results {
        if let Some(group) = &input.group {
            groups.entry(group).or_default().push(*pair);
        }
    }
    println!(
        "\nEvery figure is a geometric mean over the row's modules. The peer is spirv-opt -O.\n"
    );
    println!(
        "{:24}{:-^30}  {:-^25}  {:-^25}",
        "", " microseconds ", " instructions ", " words out "
    );
    print_cells([
        "", "modules", "spvlab", "peer", "speed-up", "in", "spvlab", "peer", "spvlab", "peer",
        "ratio",
    ]);
    for (name, pairs) in &groups {
        print_row(name, pairs);
    }
    print_row("all of these", &groups.into_values().flatten().collect::<Vec<_>>());
    let mut large: Vec<_> = results.iter().filter(|(input, _)| input.group.is_none()).collect();
    large.sort_by_key(|(input, _)| input.words.len());
    for (input, pair) in large {
        print_row(&input.name, &[*pair]);
    }
}

fn print_row(name: &str, pairs: &[Pair]) {
    let mean = |figure: fn(&Pair) -> f64| {
        (pairs.iter().map(|pair| figure(pair).ln()).sum::<f64>() / pairs.len() as f64).exp()
    };
    let whole = |figure| format!("{:.0}", mean(figure));
    print_cells([
        name,
        &pairs.len().to_string(),
        &whole(|pair| pair.ours.microseconds),
        &whole(|pair| pair.peer.microseconds),
        &format!("{:.1}x", mean(|pair| pair.peer.microseconds / pair.ours.microseconds)),
        &whole(|pair| pair.peer.instructions_in),
        &whole(|pair| pair.ours.instructions_out),
        &whole(|pair| pair.peer.instructions_out),
        &whole(|pair| pair.ours.words_out),
        &whole(|pair| pair.peer.words_out),
        &format!("{:.3}", mean(|pair| pair.ours.words_out / pair.peer.words_out)),
    ]);
}

fn print_cells([name, cells @ ..]: [&str; 11]) {
    let widths = [8, 10, 10, 10, 9, 9, 9, 9, 9, 9];
    let cells = cells.iter().zip(widths).map(|(cell, width)| format!("{cell:>width$}"));
    println!("{name:16}{}", cells.collect::<String>());
}

fn print_growth(results: &[(&Input, Pair)], names: [&str; 2]) -> Result<()> {
    let find = |name| results.iter().find(|(input, _)| input.name == name).map(|(_, pair)| pair);
    let [Some(small), Some(large)] = names.map(find) else {
        return Err(format!("growth needs timings of {}", names.join(" and ")).into());
    };
    println!(
        "\nFrom {}, {:.1}x the instructions take spvlab {:.1}x the time and the peer {:.1}x.",
        names.join(" to "),
        large.peer.instructions_in / small.peer.instructions_in,
        large.ours.microseconds / small.ours.microseconds,
        large.peer.microseconds / small.peer.microseconds,
    );
    Ok(())
}
