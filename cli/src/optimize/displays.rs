//! Shows what the driver tells: `--print-all`, `--diff`, `--time-report`, notes and errors.

use spvlab::driver::{DriverError, Event, PassReport};
use spvlab::flags::Config;
use spvlab::ir::Module;
use spvlab::text::{DisassembleOptions, disassemble};
use spvlab::timeline::names_for;

use crate::files::{self, Loaded};
use crate::report::{self, Failure};
use crate::{check, diff, validate};

pub struct Displays<'a> {
    pub config: &'a Config,
    pub loaded: &'a Loaded,
    /// The module has first claim on standard output.
    pub is_stdout_taken: bool,
    /// One for each pass that has run, if diffs or times were asked for.
    pub rows: Vec<Row>,
}

pub struct Row {
    name: String,
    seconds: f64,
    changed: bool,
    /// Before and after.
    instructions: [usize; 2],
}

impl Displays<'_> {
    pub fn show(&mut self, event: Event) -> Result<(), Failure> {
        let (name, reports) = (&self.loaded.name, self.config.reports);
        match event {
            Event::BeforePass(step, module) => {
                self.print_module(["before pass", step.pass.name], module)?
            }
            Event::AfterPass(report) if reports.diffs || reports.times => self.note_pass(report)?,
            Event::AfterPass(_) => {}
            Event::AfterLastPass(module) => {
                self.print_module(["after", "last pass"], module)?;
                if reports.times {
                    report::log(&self.time_report(module));
                }
            }
            Event::Note(text) => report::log(&format!("{name}: {text}\n")),
            Event::Warning(text) => report::warning(format_args!("{name}: {text}")),
        }
        Ok(())
    }

    fn note_pass(&mut self, pass: PassReport) -> Result<(), Failure> {
        let PassReport { index, step, changed, time, instructions, timeline } = pass;
        self.rows.push(Row { name: step.label(), seconds: time, changed, instructions });
        let Some(timeline) = timeline.filter(|_| self.config.reports.diffs) else { return Ok(()) };
        let text = diff::of_pass(
            timeline,
            index,
            self.rows.len(),
            step.label(),
            self.config.reports.as_code,
        );
        if self.is_stdout_taken {
            report::log(&text);
            return Ok(());
        }
        files::print(&text)
    }

    /// In the format of `spirv-opt --print-all`.
    fn print_module(&self, banner: [&str; 2], module: &Module) -> Result<(), Failure> {
        if !self.config.reports.modules {
            return Ok(());
        }
        let options =
            DisassembleOptions { no_header: true, no_indent: true, ..self.config.listing };
        let names = names_for(module, &self.loaded.input.names);
        let text = disassemble(&module.to_words(), &names, &options);
        let text = text.map_err(|error| self.loaded.refuse(error))?;
        report::log(&format!("; IR {}\n{text}\n", banner.join(" ")));
        Ok(())
    }

    fn time_report(&self, output: &Module) -> String {
        let line = |name: &str, time: &str, instructions: &str, change: &str| {
            format!("{name:<40} {time:>12} {instructions:>12} {change:>8}\n")
        };
        let measured =
            |&Row { ref name, seconds, changed, instructions: [before, after] }: &Row| {
                let change = format!("{:+}", after as isize - before as isize);
                let time = format!("{:.1}", seconds * 1e6);
                line(name, &time, &after.to_string(), if changed { &change } else { "idle" })
            };

        let after = output.inst_count();
        let total = Row {
            name: "total".into(),
            seconds: self.rows.iter().fold(0.0, |sum, row| sum + row.seconds),
            changed: true,
            instructions: [self.rows.first().map_or(after, |row| row.instructions[0]), after],
        };
        let rows = String::from_iter(self.rows.iter().chain([&total]).map(measured));
        line("pass", "microseconds", "instructions", "change") + &rows
    }

    /// Quotes the source or the instruction of each problem.
    pub fn fail(&self, error: DriverError) -> Failure {
        match error {
            DriverError::InvalidInput { problems, advice } => {
                validate::show(self.loaded, &problems);
                advice.iter().for_each(|advice| report::log(&format!("help: {advice}\n")));
            }
            DriverError::InvalidResult { pass, result, problems } => {
                self.loaded.refuse(format_args!("the module is invalid after {pass}"));
                let name = format!("the result of {pass}");
                validate::show(&Loaded { name, input: *result }, &problems);
            }
            DriverError::Miscompile { pass, culprit, difference } => {
                self.loaded.refuse(format_args!("{pass} changes behaviour"));
                culprit.inspect(|culprit| report::log(&format!("{culprit}\n")));
                report::log(&format!("{difference}\n{}", check::inputs_of(&difference)));
            }
            error => _ = self.loaded.refuse(error),
        }
        Failure::Refused
    }
}
