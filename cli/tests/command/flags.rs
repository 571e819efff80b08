//! The table of flags, in all three fronts. `tests/package` gives the same flags to the built package.

use spvlab::flags::{Config, ConfigError, Front, OPT, VALIDATION, from_line, parse, to_line};
use spvlab::grammar::bytes_from_words;
use spvlab::{Input, drive, permalink};

use crate::{Directory, SHADER};

const COMMAND_ONLY: [&str; 9] =
    ["-Oconfig", "--rules", "-j", "--jobs", "-h", "--help", "-V", "--version", "--raw-id"];
const REFUSED_BY_PACKAGE: [&str; 5] = ["-o", "--diff", "--code", "--print-all", "--time-report"];
const REFUSED_BY_PAGE: [&str; 1] = ["--preserve-numeric-ids"];
const IMPLIED_BY_PAGE: [&str; 8] = [
    "-o",
    "--code",
    "--diff",
    "--print-all",
    "--time-report",
    "--validate-after-all",
    "--check-after-all",
    "--skip-validation",
];

/// Its vector is aligned only as its scalars are.
const SCALAR_LAYOUT: &str = include_str!("../../../core/spvlab/tests/scalar-layout.spvasm");

/// Each flag that the help lists, with the whole of a use of it.
fn flags_of_help(directory: &Directory) -> Vec<(String, String)> {
    let help = directory.run("opt -h").succeeds().text();
    let heads = help.lines().filter_map(|line| {
        let line = line.trim_start();
        line.strip_prefix("Also ")
            .unwrap_or(line)
            .split("  ")
            .next()
            .filter(|it| it.starts_with('-'))
    });
    let mut flags = Vec::new();
    for head in heads {
        let value = match head.rsplit([' ', '=']).next() {
            Some("<OUT>") => " out.spv",
            Some("<N>") => " 2",
            Some("<ENV>") => " spv1.5",
            Some("<LIMIT>") => " 1000",
            Some("<SIZE:ALIGN>") => " 32:16",
            Some("FILE") if head.starts_with("--rules") => "=rules",
            Some("FILE") => "=flags",
            Some("RULES") => "=IMul(x,2)=>IAdd(x,x)",
            _ if head.starts_with(spvlab::flags::TWO_WORDS) => " 0:1",
            _ => "",
        };
        for name in head.split(", ").filter_map(|it| it.split([' ', '[', '=']).next()) {
            flags.push((name.to_owned(), format!("{name}{value}")));
        }
    }
    flags
}

fn optimized(config: &Config) -> Vec<u8> {
    let input = Input::read(SHADER.as_bytes(), &config.reading()).unwrap();
    bytes_from_words(&drive(&input, config, &|| 0.0, &mut |_| {}).unwrap().words)
}

#[track_caller]
fn assert_refused<T>(outcome: Result<T, ConfigError>, name: &str) {
    let is_explained = |flag, why: &str| flag == name && !why.is_empty();
    let is_refused =
        matches!(outcome, Err(ConfigError::Refused { flag, why, .. }) if is_explained(flag, why));
    assert!(is_refused, "{name}");
}

#[test]
fn every_flag_of_the_help_works_in_each_front_or_is_refused_for_a_reason() {
    let directory = Directory::new();
    directory.write("flags", "--ccp");
    directory.write("rules", "IMul(x, 2) => IAdd(x, x)");
    let flags = flags_of_help(&directory);
    assert!(flags.len() > spvlab::passes::PASSES.len() + 30, "{flags:?}");

    for (name, typed) in &flags {
        let (name, line) = (name.as_str(), format!("--ssa-rewrite {typed}"));
        directory.run(&format!("opt {line} in.spvasm -o out.spv")).succeeds();
        let of_command = directory.read("out.spv");
        let is_among = |lists: &[&[&str]]| lists.concat().contains(&name);

        let in_package = parse(line.split(' '), OPT, Front::Package);
        if is_among(&[&COMMAND_ONLY, &REFUSED_BY_PACKAGE]) {
            assert_refused(in_package, name);
        } else {
            assert_eq!(optimized(&in_package.expect(name)), of_command, "{name}");
        }

        let in_page = from_line(&line);
        if is_among(&[&COMMAND_ONLY, &REFUSED_BY_PAGE]) {
            assert_refused(in_page, name);
            continue;
        }
        let plan = in_page.expect(name);
        assert_eq!(optimized(&Config::from_plan(&plan).0), of_command, "{name}");
        // What the page applies, it stores and shows.
        let shown = to_line(&plan);
        assert_eq!(shown == "--ssa-rewrite", is_among(&[&IMPLIED_BY_PAGE]), "{name}");
        assert_eq!(to_line(&from_line(&shown).unwrap()), shown);
    }
}

#[test]
fn each_rule_sets_the_option_of_its_name_and_no_other() {
    for flag in VALIDATION.flags.iter().filter(|flag| flag.value().is_none()) {
        let (config, _) = Config::from_plan(&from_line(flag.spelling).unwrap());
        let rules = format!("{:?}", config.rules);
        assert!(rules.contains(&format!(" {}: true", flag.name().replace('-', "_"))), "{rules}");
        assert_eq!(rules.matches("true").count(), 1, "{rules}");
    }
}

#[test]
fn each_limit_and_layout_sets_the_option_of_its_name_and_no_other() {
    for flag in VALIDATION.flags {
        let (value, shown) = match flag.value() {
            Some("LIMIT") => ("77", "77"),
            Some("SIZE:ALIGN") => ("77:4", "Some(DescriptorLayout { size: 77, alignment: 4 })"),
            _ => continue,
        };
        let plan = from_line(&format!("{} {value}", flag.spelling)).unwrap();
        let rules = format!("{:?}", Config::from_plan(&plan).0.rules);
        let field = flag.name().trim_start_matches("max-").replace('-', "_");
        assert!(rules.contains(&format!(" {field}: {shown}")), "{rules}");
        assert_eq!(rules.matches("77").count(), 1, "{rules}");
        for wrong in ["-1", "many", "0:0", "4:"] {
            assert!(from_line(&format!("{}={wrong}", flag.spelling)).is_err(), "{wrong}");
        }
    }
}

#[test]
fn a_link_carries_the_rules_and_flags_outweigh_them() {
    let directory = Directory::new();
    directory.write("in.spvasm", SCALAR_LAYOUT);
    let link = |flags| directory.run(&format!("link in.spvasm {flags}")).succeeds().text();
    let (strict, scalar) =
        (link("--target-env vulkan1.1"), link("--scalar-block-layout --target-env vulkan1.1"));
    let options = permalink::unpack(&scalar).unwrap().options;
    assert_eq!(options, ["target-env=vulkan1.1", "scalar-block-layout"]);

    let optimize = |words: String| directory.run(&format!("opt {words} -o out.spv"));
    optimize(scalar).succeeds();
    optimize(strict.clone()).exits(1, &["%Data"]);
    optimize(format!("--scalar-block-layout {strict}")).succeeds();
    optimize(format!("--target-env spv1.6 {strict}")).succeeds();
}

#[test]
fn the_later_of_color_and_no_color_counts() {
    let directory = Directory::new();
    let has_color =
        |flags| directory.run(&format!("dis in.spvasm {flags}")).succeeds().text().contains('\x1b');
    assert_eq!(["--no-color --color", "--color --no-color"].map(has_color), [true, false]);
}

#[test]
fn only_an_error_and_the_completions_list_every_target() {
    let directory = Directory::new();
    assert!(!directory.run("val -h").succeeds().text().contains("opencl1.2embedded"));
    directory.run("val --target-env nope").exits(2, &["opencl1.2embedded"]);
    assert!(directory.run("completions bash").succeeds().text().contains("opencl1.2embedded"));
}
