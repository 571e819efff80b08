//! WGSL to SPIR-V.

use naga::back::pipeline_constants::{PipelineConstantError, process_overrides};
use naga::back::spv::{self, DebugInfo, Options, SourceLanguage, WriterFlags};
use naga::front::wgsl::{ParseError, parse_str};
use naga::valid::{EntryPointError, ValidationError};
use naga::{Expression, Module, ShaderStage};
use spvlab_text::{Diagnostic, Span};

use crate::guard::guarded;
use crate::tidy::tidy;
use crate::workgroup::separate_types;
use crate::{describe, validate};

const LONGEST_SOURCE: usize = 1 << 20;
/// naga takes quadratic time on a chain of operators.
const MOST_OPERATORS: usize = 10_000;

/// A module for Vulkan, with names and every entry point. An `override` takes its default.
pub fn compile(source: &str) -> Result<Vec<u32>, Vec<Diagnostic>> {
    compile_text(source, false)
}

/// Like [`compile`], with an `OpLine` before the code of each statement.
pub fn compile_with_lines(source: &str) -> Result<Vec<u32>, Vec<Diagnostic>> {
    compile_text(source, true)
}

/// A message, and where in the source it points.
type Fault = (String, naga::Span);

fn compile_text(source: &str, has_lines: bool) -> Result<Vec<u32>, Vec<Diagnostic>> {
    // WGSL allows no byte-order mark. As many spaces keep every offset.
    let text = source.strip_prefix('\u{feff}').map_or(source.to_owned(), |it| format!("   {it}"));
    // Every level of nesting has a bracket or an operator.
    let levels = text.bytes().filter(u8::is_ascii_punctuation).count();
    let outcome = check_limits(&text)
        .and_then(|()| guarded(levels, || translate(&text, has_lines)).map_err(unplaced)?);
    outcome.map_err(|(message, span)| {
        let range = span.to_range().filter(|it| source.get(it.clone()).is_some()).unwrap_or(0..0);
        let line = source[..range.start].matches('\n').count() as u32 + 1;
        vec![Diagnostic::error(source, Span { line, start: range.start, end: range.end }, message)]
    })
}

fn check_limits(source: &str) -> Result<(), Fault> {
    if source.len() > LONGEST_SOURCE {
        return Err(unplaced(format!(
            "the source is too long: the limit is {} MiB",
            LONGEST_SOURCE >> 20
        )));
    }
    let is_operator = |byte: &u8| b"+-*/%&|^.[".contains(byte);
    let mut start = 0;
    for expression in source.split_inclusive([';', ',', '{', '}']) {
        // A run counts once, since comments are ruled with them.
        let runs = expression.as_bytes().split(is_operator).filter(|it| !it.is_empty());
        let end = start + expression.len();
        if runs.count() > MOST_OPERATORS {
            let message =
                format!("this expression has more than {MOST_OPERATORS} operators: split it");
            return Err((message, (end - expression.trim_start().len()..end).into()));
        }
        start = end;
    }
    Ok(())
}

fn translate(source: &str, has_lines: bool) -> Result<Vec<u32>, Fault> {
    let module = parse_str(source).map_err(|error| parse_fault(&error))?;
    let info = validate(&module, spv::supported_capabilities()).map_err(|error| {
        // They go from the function inward.
        let span = error.spans().last().map(|&(span, _)| span);
        let span = span.or_else(|| place_in_signature(&module, source, error.as_inner()));
        (describe(error.as_inner()), span.unwrap_or_default())
    })?;
    if module.entry_points.is_empty() {
        let message =
            "there is no entry point: mark a function `@vertex`, `@fragment` or `@compute`";
        return Err(unplaced(message.to_owned()));
    }
    let (module, info) = process_overrides(&module, &info, None, &Default::default())
        .map_err(|error| override_fault(&module, &error))?;

    let lines = DebugInfo { source_code: source, file_name: "", language: SourceLanguage::WGSL };
    let options = Options {
        lang_version: (1, if needs_spirv_1_4(&module) { 4 } else { 3 }),
        flags: WriterFlags::DEBUG | WriterFlags::LABEL_VARYINGS | WriterFlags::CLAMP_FRAG_DEPTH,
        // A 64-bit counter in every loop would bury the code that was written.
        force_loop_bounding: false,
        debug_info: has_lines.then_some(lines),
        ..Options::default()
    };
    let words =
        spv::write_vec(&module, &info, &options, None).map_err(|it| unplaced(describe(&it)))?;
    let load = |words| spvlab_ir::Module::from_words(words).map_err(|it| unplaced(describe(&it)));
    let module = load(&words)?;
    match separate_types(&module) {
        Some(separated) => Ok(tidy(&load(&separated)?)),
        None => Ok(tidy(&module)),
    }
}

fn unplaced(message: String) -> Fault {
    (message, naga::Span::UNDEFINED)
}

/// naga gives no place for a fault in an entry point's arguments, result or attributes.
fn place_in_signature(
    module: &Module,
    source: &str,
    error: &ValidationError,
) -> Option<naga::Span> {
    let ValidationError::EntryPoint { name, source: cause, .. } = error else { return None };
    if let &EntryPointError::Argument(index, _) = cause {
        let code = &module.entry_points.iter().find(|it| it.name == *name)?.function.expressions;
        let argument = code.fetch_if(|it| *it == Expression::FunctionArgument(index))?;
        return Some(code.get_span(argument));
    }
    let is_declared = |&(start, _): &(usize, &str)| {
        source[..start].trim_end().ends_with("fn")
            && source[start + name.len()..].trim_start().starts_with('(')
    };
    let (start, _) = source.match_indices(name.as_str()).find(is_declared)?;
    Some((start..start + name.len()).into())
}

fn parse_fault(error: &ParseError) -> Fault {
    let (span, label) = error.labels().next().unwrap_or_default();
    let label = Some(label).filter(|label| !error.message().contains(label));
    let parts = [error.message()].into_iter().chain(label).chain(error.notes());
    (Vec::from_iter(parts).join("; "), span)
}

fn override_fault(module: &Module, error: &PipelineConstantError) -> Fault {
    let PipelineConstantError::MissingValue(key) = error else {
        return unplaced(describe(error));
    };
    let is_meant = |it: &naga::Override| {
        it.id.map(|id| id.to_string()).or(it.name.clone()).as_ref() == Some(key)
    };
    let span = module.overrides.fetch_if(is_meant).map(|it| module.overrides.get_span(it));
    let message = "give this `override` a default value, since there is no pipeline to set one";
    (message.to_owned(), span.unwrap_or_default())
}

/// Mesh shading and ray tracing do.
fn needs_spirv_1_4(module: &Module) -> bool {
    use ShaderStage::{Compute, Fragment, Vertex};
    module.special_types.ray_desc.is_some()
        || module.uses_mesh_shaders()
        || module.entry_points.iter().any(|it| !matches!(it.stage, Vertex | Fragment | Compute))
}
