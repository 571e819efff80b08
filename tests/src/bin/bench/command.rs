//! The command beside the Khronos commands, from the start of each process to its end.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use spvlab_tests::figures::{Table, best_of, duration, factor, geometric_mean, megabytes, seconds};
use spvlab_tests::process::{self, build_tool};
use spvlab_tests::{map_all, program};

use crate::{Bench, Result};

/// Small modules mostly measure start-up, so a sample of them will do.
const STRIDE: usize = 10;

/// Each has its subcommand, the extension of its input, and the flags of both sides.
const FEATURES: [(&str, &str, &[&str]); 5] = [
    ("opt", "spv", &["-O", "--skip-validation"]),
    ("opt", "spv", &["-O"]),
    ("as", "spvasm", &[]),
    ("dis", "spv", &[]),
    ("val", "spv", &[]),
];

#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    bytes: f64,
}

pub fn run(bench: &Bench) -> Result<()> {
    let meter = build_tool("process-cost.c", &[])?;
    let output = bench.scratch.path().join("output");
    let headings = [
        "Command",
        "Modules",
        "Count",
        "spvlab",
        "SPIRV-Tools",
        "Speed-up",
        "Peak memory",
        "SPIRV-Tools'",
        "Share",
    ];
    let table = Table::new("The command", 2, headings);
    for (subcommand, extension, flags) in FEATURES {
        let peer = program(&format!("spirv-{subcommand}"))?;
        for (label, inputs) in bench.rows(STRIDE) {
            let mut costs = Vec::new();
            for path in inputs.iter().map(|input| input.path(extension)) {
                let mut rest = Vec::from_iter(flags.iter().map(OsStr::new).chain([path.as_ref()]));
                if subcommand != "val" {
                    rest.extend(["-o".as_ref(), output.as_os_str()]);
                }
                // A module on which the peer fails is left out.
                let Ok(theirs) = cost(Command::new(&meter).arg(&peer).args(&rest)) else {
                    continue;
                };
                let mut ours = Command::new(&meter);
                costs.push([cost(ours.arg(&bench.spvlab).arg(subcommand).args(&rest))?, theirs]);
            }
            let title = format!("`{}`", [&[subcommand], flags].concat().join(" "));
            print_row(&table, &title, &label, &costs);
        }
    }
    Ok(())
}

fn cost(metered: &mut Command) -> Result<Cost> {
    let mut measure = || -> Result<Cost> {
        let report = String::from_utf8(process::run(metered, &[])?)?;
        let (seconds, bytes) = report.trim().split_once(' ').ok_or("the meter gave no figures")?;
        Ok(Cost { seconds: seconds.parse()?, bytes: bytes.parse()? })
    };
    let first = measure()?;
    Ok(Cost { seconds: best_of(|| measure().unwrap_or(first).seconds), ..first })
}

fn print_row(table: &Table<9>, title: &str, label: &str, costs: &[[Cost; 2]]) {
    let [ours, peer] = [0, 1].map(|side| Cost {
        seconds: geometric_mean(costs.iter().map(|pair| pair[side].seconds)),
        bytes: geometric_mean(costs.iter().map(|pair| pair[side].bytes)),
    });
    table.row([
        &title,
        &label,
        &costs.len(),
        &duration(ours.seconds),
        &duration(peer.seconds),
        &factor(peer.seconds / ours.seconds),
        &megabytes(ours.bytes),
        &megabytes(peer.bytes),
        &format!("{:.3}", ours.bytes / peer.bytes),
    ]);
}

/// `spirv-opt` takes one file, so its side is a process for each, as many at a time as cores.
pub fn run_batch(bench: &Bench) -> Result<()> {
    let (peer, folder) = (program("spirv-opt")?, bench.scratch.path());
    let paths = Vec::from_iter(bench.set(bench.half).iter().map(|input| input.path("spv")));
    let optimize = |path: &Path| {
        let output = folder.join(path.file_name().unwrap_or_default());
        process::run(Command::new(&peer).arg("-O").arg(path).arg("-o").arg(output), &[])
    };
    let theirs = best_of(|| seconds(|| map_all(&paths, |path| optimize(path))));

    let headings = ["Command", "Files", "Cores", "spvlab", "`spirv-opt` on all cores", "Speed-up"];
    let table = Table::new("Many files", 1, headings);
    for cores in [1, rayon::current_num_threads()] {
        let mut ours = Command::new(&bench.spvlab);
        ours.args(["opt", "-O", &format!("-j{cores}"), "-o"]).arg(folder).args(&paths);
        process::run(&mut ours, &[])?;
        let time = best_of(|| seconds(|| process::run(&mut ours, &[])));
        let (title, speed_up) = (format!("`opt -O -j{cores}`"), factor(theirs / time));
        table.row([&title, &paths.len(), &cores, &duration(time), &duration(theirs), &speed_up]);
    }
    Ok(())
}
