//! Inputs and outputs under their names and declared types, on what real compilers make.

mod buffers;
mod round_trips;
mod stages;
mod verdicts;

use spvlab_ir::Module;
use spvlab_run::Data;
use spvlab_run::fields::{Query, Table};
use spvlab_tests::{Khronos, corpus};
use spvlab_text::Names;

const PREAMBLE: &str = "#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : enable
#extension GL_EXT_scalar_block_layout : enable
#extension GL_EXT_buffer_reference : enable
#extension GL_EXT_nonuniform_qualifier : enable
#extension GL_EXT_ray_tracing : enable
";

/// A module, and inputs that are edited field by field.
struct Form {
    module: Module,
    inputs: Data,
}

impl Form {
    fn of(words: &[u32]) -> Form {
        Form { module: Module::from_words(words).unwrap(), inputs: Data::from_seed(0) }
    }

    fn page_case(name: &str) -> Option<Form> {
        Some(Form::of(&corpus::own_case(&format!("page/{name}")).words(Khronos::find()?)))
    }

    fn glsl(stage: &str, source: &str) -> Option<Form> {
        Form::glsl_with(stage, source, &[])
    }

    fn glsl_with(stage: &str, source: &str, flags: &[&str]) -> Option<Form> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(format!("shader.{stage}"));
        std::fs::write(&path, [PREAMBLE, source].concat()).unwrap();
        let flags = [&["-V", "--target-env", "vulkan1.2"], flags].concat();
        Some(Form::of(&Khronos::find()?.compile_glsl_with(&path, &flags).unwrap()))
    }

    fn search(&self, search: &str) -> Table {
        let query = Query { names: &Names::default(), search, is_limited: true };
        Table::new(&self.module, None, &self.inputs, query).unwrap()
    }

    fn table(&self) -> Table {
        self.search("")
    }

    /// As the page does it: on the inputs of the last run.
    #[track_caller]
    fn try_to_set(&mut self, label: &str, text: &str) -> Result<(), String> {
        let (inputs, found) = (self.table().inputs, self.search(label));
        let Some(field) = found.fields.iter().find(|field| field.label == label) else {
            panic!("no {label} in {:#?}", self.fields());
        };
        self.inputs = field.target.set(&inputs, text).map_err(|error| error.to_string())?;
        Ok(())
    }

    /// Takes lines of `label = text`.
    #[track_caller]
    fn set(&mut self, lines: &str) -> &mut Form {
        for (label, text) in lines.lines().filter_map(|line| line.split_once(" =")) {
            self.try_to_set(label.trim(), text).unwrap();
        }
        self
    }

    fn fields(&self) -> Vec<String> {
        let fields = self.table().fields.into_iter();
        fields
            .map(|it| format!("{} = {}{}", it.label, it.text.replace('\n', " "), it.hint))
            .collect()
    }

    #[track_caller]
    fn has_fields(&self, lines: &str) {
        let fields = self.fields();
        for line in lines.lines().map(str::trim) {
            assert!(fields.iter().any(|field| field == line), "no `{line}` in {fields:#?}");
        }
    }

    #[track_caller]
    fn gives(&self, lines: &str) {
        let table = self.table();
        assert_eq!(table.endings[0].as_ref().unwrap().undefined_behaviour, None);
        assert_eq!(outputs(&table), Vec::from_iter(lines.lines().map(str::trim)));
    }
}

fn outputs(table: &Table) -> Vec<String> {
    let line = |output: &spvlab_run::fields::Output| {
        let values = Vec::from_iter(output.values.iter().map(|value| &*value.texts[0]));
        format!("{} = {}", output.label, values.join(" "))
    };
    table.outputs.iter().map(line).collect()
}
