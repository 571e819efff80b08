//! `spvlab rule`, and files of rules.

use std::path::{Path, PathBuf};

use spvlab::input::decode_text;
use spvlab::passes::APPLY_RULES;
use spvlab::rules::notation::{ParseError, parse};
use spvlab::{CheckedRule, RuleVerdict, check_rules};

use crate::files;
use crate::report::Failure;

/// Prove a peephole rule, or refute it with values
///
/// A rule is such as 'IMul(x, 8) => ShiftLeftLogical(x, 3)'. `opt --rules FILE` applies rules.
/// The gravest verdict sets the exit status:
///
///   proved    0  wherever the left side is defined, the right side has the same bits
///   refuted:  1  values, and what the two sides give for them
///   unknown:  3  neither, and why
///
/// The status is 2 if the text is no rule.
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Arguments {
    /// Each is a line of the notation
    #[arg(value_name = "RULE", required_unless_present = "rules", conflicts_with = "rules")]
    lines: Vec<String>,

    /// Check the rules in FILE
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let (text, place) = match &arguments.rules {
        Some(path) => (read(path)?, files::input_name(path) + ": "),
        None => (arguments.lines.join("\n"), String::new()),
    };
    let checked = check_rules(&text);
    if checked.is_empty() {
        return Err(Failure::Usage.because(format_args!("{place}there is no rule to check")));
    }
    let mut errors = None;
    for line in &checked {
        match line {
            Ok(CheckedRule { verdict, .. }) if checked.len() == 1 => {
                files::print(&format!("{verdict}\n"))?
            }
            Ok(CheckedRule { rule, verdict, .. }) => {
                files::print(&format!("{}\n  {verdict}\n", rule.line))?
            }
            Err(error) => errors = Some(refuse(&place, error)),
        }
    }
    let failures = checked.iter().flatten().filter_map(|it| match it.verdict {
        RuleVerdict::Proved => None,
        RuleVerdict::Refuted(_) => Some(Failure::Refused),
        RuleVerdict::Unknown(_) => Some(Failure::Inconclusive),
    });
    errors.or(failures.min_by_key(|&it| it as u8)).map_or(Ok(()), Err)
}

/// The flag of the pass that applies the rules in a file.
pub fn flag_for(path: &Path) -> Result<String, Failure> {
    let text = read(path)?;
    parse(&text).map_err(|error| refuse(&(files::input_name(path) + ": "), &error))?;
    Ok(format!("--{}={text}", APPLY_RULES.name))
}

fn read(path: &Path) -> Result<String, Failure> {
    // Status 1 would say that a rule is refuted.
    let bytes = files::read(path).map_err(|_| Failure::Usage)?;
    Ok(decode_text(&bytes).replace("\r\n", "\n").replace('\r', "\n"))
}

fn refuse(place: &str, error: &ParseError) -> Failure {
    Failure::Usage.because(format_args!("{place}{error}"))
}
