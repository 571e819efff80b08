//! The comments that stand for a binary's header.

use spvlab_grammar::{Header, Version};

use crate::{Diagnostic, Span};

/// The tools in Khronos's registry, one a line, in the order of their numbers.
const GENERATORS: &str = include_str!("generators.txt");

/// Tells the assembler that raw words may refer to ids, which therefore can't be renumbered.
pub const FIXED_IDS: &str = "; Ids: fixed, since raw words may refer to them";

pub fn write(header: &Header) -> String {
    let Header { version, generator, bound, schema } = *header;
    let (tool, tool_version) = (generator >> 16, generator & 0xffff);
    let name = GENERATORS.lines().nth(tool as usize);
    let name = name.map_or_else(|| format!("Unknown({tool})"), String::from);
    format!(
        "; SPIR-V\n; Version: {version}\n; Generator: {name}; {tool_version}\n\
         ; Bound: {bound}\n; Schema: {schema}\n"
    )
}

/// What the comments before the first instruction say.
#[derive(Default)]
pub struct Stated {
    pub version: Option<Result<Version, Diagnostic>>,
    pub generator: Option<u32>,
    pub bound: Option<u32>,
    pub schema: Option<u32>,
    pub fixed_ids: bool,
}

impl Stated {
    pub fn read(source: &str, comments: impl Iterator<Item = Span>) -> Stated {
        let mut stated = Stated::default();
        for span in comments {
            let comment = &source[span.start..span.end];
            stated.fixed_ids |= has_same_words(comment, FIXED_IDS);
            let Some((key, value)) = comment[1..].split_once(':') else { continue };
            let value = value.trim();
            match key.trim() {
                "Version" if stated.version.is_none() => {
                    stated.version = version(source, span, value)
                }
                "Generator" => stated.generator = generator(value),
                "Bound" => stated.bound = value.parse().ok(),
                "Schema" => stated.schema = value.parse().ok(),
                _ => {}
            }
        }
        stated
    }
}

/// `None` for a comment that is about the version of something else.
fn version(source: &str, span: Span, value: &str) -> Option<Result<Version, Diagnostic>> {
    let minor = value.split_whitespace().next()?.strip_prefix("1.")?.parse().ok()?;
    let (version, latest) = (Version::new(1, minor), Version::LATEST);
    if version > latest {
        let message = format!("there is no SPIR-V {version}: the versions are 1.0 to {latest}");
        return Some(Err(Diagnostic::error(source, span, message)));
    }
    Some(Ok(version))
}

fn generator(value: &str) -> Option<u32> {
    let (name, tool_version) = value.rsplit_once(';')?;
    let tool: u16 = match name.strip_prefix("Unknown(") {
        Some(number) => number.strip_suffix(')')?.parse().ok()?,
        None => GENERATORS.lines().position(|known| has_same_words(known, name))? as u16,
    };
    Some(u32::from(tool) << 16 | u32::from(tool_version.trim().parse::<u16>().ok()?))
}

/// Spaces may have become tabs or no-break spaces on the way.
fn has_same_words(one: &str, other: &str) -> bool {
    one.split_whitespace().eq(other.split_whitespace())
}
