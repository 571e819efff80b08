//! Packs a session into a URL's fragment and back. `docs/permalinks.md` describes the format.

use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use base64::{DecodeError, Engine};
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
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
}

/// Makes the fragment, without its `#`. Refuses what [`unpack`] would refuse.
pub fn pack(session: &Session) -> Result<String, LinkError> {
    check_passes(session)?;
    let json = without_unused_stepping(session).map_err(malformed)?;
    if json.len() > MAX_UNPACKED_BYTES {
        return Err(LinkError::TooLarge);
    }
    let compressed = compress_to_vec_zlib(json.as_bytes(), COMPRESSION_LEVEL);
    Ok(format!("v{FORMAT}.{}", URL_SAFE_NO_PAD.encode(compressed)))
}

/// The session's JSON. Most links are not of stepping, and its defaults would lengthen each by 90
/// characters. The types can't skip them, since the page's wire format needs every field.
fn without_unused_stepping(session: &Session) -> serde_json::Result<String> {
    let unused = format!(r#","playing":{}"#, serde_json::to_string(&Playing::default())?);
    // Within a string each quote is escaped, so only the fields themselves can match.
    Ok(serde_json::to_string(session)?.replace(&unused, "").replace(r#","is_played":false"#, ""))
}

/// The format's number, and what follows it.
fn split(link: &str) -> Option<(u32, &str)> {
    let fragment = link.split_once('#').map_or(link, |(_, fragment)| fragment);
    // A link that ends a sentence is often copied with the punctuation after it.
    let fragment = fragment.trim().trim_end_matches([')', ']', '>', '.', ',', ';']);
    let (prefix, payload) = fragment.split_once('.').unwrap_or((fragment, ""));
    Some((prefix.strip_prefix('v')?.parse().ok()?, payload))
}

/// Reads a whole link, or only its fragment.
pub fn unpack(link: &str) -> Result<Session, LinkError> {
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
    let session = serde_json::from_slice(&json).map_err(malformed)?;
    check_passes(&session)?;
    Ok(session)
}

fn check_passes(session: &Session) -> Result<(), LinkError> {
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
