//! Tells the stage of a GLSL source from the words that only one stage may use.

/// The last row is for the stages that don't compile here, some of which write `gl_Position` too.
const WORDS: [(Option<&str>, &str); 4] = [
    (Some("vertex"), "gl_Position gl_PointSize gl_VertexIndex gl_InstanceIndex"),
    (
        Some("fragment"),
        "gl_FragCoord gl_FragDepth gl_FrontFacing gl_PointCoord gl_SampleID discard subpassLoad",
    ),
    (Some("compute"), "local_size_x local_size_x_id"),
    (None, "gl_in gl_out gl_TessCoord EmitVertex SetMeshOutputsEXT EmitMeshTasksEXT"),
];

/// `None` if the source has the words of no stage, or of several.
pub(super) fn stage_of(source: &str) -> Option<&'static str> {
    let (mut found, mut rest) = (None, source);
    while let Some(first) = rest.chars().next() {
        let is_in_word = |it: char| it.is_ascii_alphanumeric() || it == '_';
        let length = match rest.as_bytes() {
            [b'/', b'/', ..] => rest.find('\n'),
            [b'/', b'*', ..] => rest.find("*/").map(|end| end + 2),
            _ if is_in_word(first) => rest.find(|it| !is_in_word(it)),
            _ => Some(first.len_utf8()),
        };
        let word;
        (word, rest) = rest.split_at(length.unwrap_or(rest.len()));
        // The source may be megabytes of assembly, of which few words get past the first test.
        if matches!(first, 'g' | 'd' | 's' | 'l' | 'E' | 'S')
            && let Some(&(stage, _)) = WORDS.iter().find(|it| it.1.split(' ').any(|it| it == word))
            && *found.get_or_insert(stage) != stage
        {
            return None;
        }
    }
    found?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_word_names_its_stage() {
        for (stage, words) in WORDS {
            for word in words.split(' ') {
                assert_eq!(stage_of(&format!("é {word}; // discard")), stage, "{word}");
                assert_eq!(stage_of(&format!("gl_Position; discard; {word}")), None);
            }
        }
        assert_eq!(stage_of("gl_Position = p; EmitVertex();"), None);
    }

    #[test]
    fn comments_and_longer_words_say_nothing() {
        assert_eq!(stage_of("/* gl_Position\n*/ discarded my_gl_FragCoord /* discard"), None);
    }
}
