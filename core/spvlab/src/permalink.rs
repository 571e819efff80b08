//! Packs a session into a URL's fragment and back. `docs/permalinks.md` describes the format.

use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use base64::{DecodeError, Engine};
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use spvlab_player::Playing;

use crate::session::Session;

const FORMAT: u32 = 1;
const COMPRESSION_LEVEL: u8 = 7;
/// The most that a link may unpack to, in bytes.
pub const MAX_UNPACKED_BYTES: usize = 32 << 20;
/// The most entries that a link's pipeline may have.
pub const MAX_PASSES: usize = 1000;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum LinkError {
    #[error("this is not a spvlab link: the part after # should start with \"v{FORMAT}.\"")]
    NotALink,
    #[error("the link has format {0}, from a newer spvlab; this one reads format {FORMAT}")]
    NewerFormat(u32),
    #[error("the link has a stray character at position {0} after the #")]
    StrayCharacter(usize),
    #[error("the link is cut short; some chats and issue trackers truncate long links")]
    CutShort,
    #[error("the link is damaged: some of its characters have been changed")]
    Damaged,
    #[error("a link holds at most {} MiB once unpacked", MAX_UNPACKED_BYTES >> 20)]
    TooLarge,
    #[error("a link holds at most {MAX_PASSES} passes")]
    TooManyPasses,
    #[error("the link's contents are malformed: {0}")]
    Malformed(String),
    #[error(
        "the link holds a lesson or a hand-in: open it in the playground, or give it to `spvlab grade`"
    )]
    Lesson,
}

/// Makes the fragment, without its `#`. Refuses what [`unpack`] would refuse.
pub fn pack(session: &Session) -> Result<String, LinkError> {
    check_passes(session)?;
    pack_json(session)
}

/// The same for other contents than a session, such as a lesson.
pub fn pack_json(contents: &impl Serialize) -> Result<String, LinkError> {
    let json = without_unused_stepping(contents).map_err(malformed)?;
    if json.len() > MAX_UNPACKED_BYTES {
        return Err(LinkError::TooLarge);
    }
    let compressed = compress_to_vec_zlib(json.as_bytes(), COMPRESSION_LEVEL);
    Ok(format!("v{FORMAT}.{}", URL_SAFE_NO_PAD.encode(compressed)))
}

/// The JSON of a link. Most links are not of stepping, and its defaults would lengthen each by 90
/// characters. The types can't skip them, since the page's wire format needs every field.
fn without_unused_stepping(contents: &impl Serialize) -> serde_json::Result<String> {
    let unused = format!(r#","playing":{}"#, serde_json::to_string(&Playing::default())?);
    // Within a string each quote is escaped, so only the fields themselves can match.
    Ok(serde_json::to_string(contents)?.replace(&unused, "").replace(r#","is_played":false"#, ""))
}

/// The format's number, and what follows it.
fn split(link: &str) -> Option<(u32, &str)> {
    let fragment = link.split_once('#').map_or(link, |(_, fragment)| fragment);
    let fragment = without_trailing_marks(fragment.trim());
    let (prefix, payload) = fragment.split_once('.').unwrap_or((fragment, ""));
    Some((prefix.strip_prefix('v')?.parse().ok()?, payload))
}

/// A link is often copied with the punctuation or space after it, which a browser may spell as `%20`.
fn without_trailing_marks(mut text: &str) -> &str {
    loop {
        text = text.trim_end_matches(|it: char| !it.is_ascii_alphanumeric() && !"-_".contains(it));
        match text.as_bytes() {
            [.., b'%', high, low] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                text = &text[..text.len() - 3]
            }
            _ => return text,
        }
    }
}

/// Reads a whole link, or only its fragment.
pub fn unpack(link: &str) -> Result<Session, LinkError> {
    #[derive(Deserialize)]
    struct OfLesson {
        #[serde(rename = "purpose")]
        _purpose: IgnoredAny,
    }
    let is_lesson = || unpack_json::<OfLesson>(link).is_ok();
    let session =
        unpack_json(link).map_err(|error| if is_lesson() { LinkError::Lesson } else { error })?;
    check_passes(&session)?;
    Ok(session)
}

/// Undoes [`pack_json`].
pub fn unpack_json<T: DeserializeOwned>(link: &str) -> Result<T, LinkError> {
    let payload = match split(link) {
        Some((FORMAT, payload)) => payload,
        Some((format, _)) if format > FORMAT => return Err(LinkError::NewerFormat(format)),
        _ => return Err(LinkError::NotALink),
    };
    let compressed = URL_SAFE_NO_PAD.decode(payload).map_err(|error| match error {
        DecodeError::InvalidByte(offset, _) => LinkError::StrayCharacter("v1.".len() + offset + 1),
        _ => LinkError::CutShort,
    })?;
    let json =
        decompress_to_vec_zlib_with_limit(&compressed, MAX_UNPACKED_BYTES).map_err(|error| {
            match error.status {
                TINFLStatus::HasMoreOutput => LinkError::TooLarge,
                TINFLStatus::FailedCannotMakeProgress => LinkError::CutShort,
                _ => LinkError::Damaged,
            }
        })?;
    serde_json::from_slice(&json).map_err(malformed)
}

/// Refuses a session with more passes than a link may have.
pub fn check_passes(session: &Session) -> Result<(), LinkError> {
    let pinned = session.pinned.as_ref().map_or(0, |pinned| pinned.plan.passes.len());
    if session.passes.len().max(pinned) > MAX_PASSES {
        Err(LinkError::TooManyPasses)
    } else {
        Ok(())
    }
}

fn malformed(error: serde_json::Error) -> LinkError {
    LinkError::Malformed(error.to_string())
}
