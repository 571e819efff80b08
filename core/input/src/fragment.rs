//! Tells a piece of a listing from a whole one. A piece still assembles, as it does in `spirv-as`.

use spvlab_text::{Diagnostic, PartialListing, Severity, Span};

use super::scan;

/// If the text in `listing` lacks its start or its end, says so before the other `diagnostics`,
/// and in place of the warnings about the ids that went missing with it.
pub fn explain(text: &str, listing: Span, diagnostics: &mut Vec<Diagnostic>) {
    let Some(message) = damage(text).or_else(|| symptom(&text[listing.start..listing.end])) else {
        return;
    };
    diagnostics.retain(|it| it.severity == Severity::Error);
    let warning = Diagnostic::error(text, listing, message);
    diagnostics.insert(0, Diagnostic { severity: Severity::Warning, ..warning });
}

/// The listing of a damaged binary ends by saying why it stops.
pub fn damage(text: &str) -> Option<String> {
    let fault = text.trim_end().lines().next_back()?.strip_prefix(PartialListing::DAMAGE)?;
    Some(format!("this listing stops where its binary is damaged, at {fault}"))
}

fn symptom(code: &str) -> Option<String> {
    let symptom = if !code.contains("MemoryModel") && !code.contains("Capability") {
        "it lacks the OpCapability and OpMemoryModel that start one"
    } else if is_cut_short(code) {
        "it ends before its last OpFunctionEnd"
    } else {
        return None;
    };
    Some(format!(
        "this seems to be a fragment of a module, since {symptom}: copy the whole listing"
    ))
}

fn is_cut_short(code: &str) -> bool {
    let mut words = scan::listing_lines(code).rev().flat_map(|line| line.split_whitespace().rev());
    let verdict = words.find_map(|word| match word {
        "OpFunctionEnd" | "FunctionEnd" | "OpGraphEndARM" => Some(false),
        "OpLabel" | "Label" | "OpEntryPoint" | "EntryPoint" => Some(true),
        _ => None,
    });
    verdict.unwrap_or(false)
}
