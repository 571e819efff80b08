use std::fs::read_to_string;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::Value;
use spvlab::graph::Sides;
use spvlab::permalink::{LinkError, MAX_PASSES, MAX_UNPACKED_BYTES, pack, unpack};
use spvlab::session::{PassChoice, Session, Tab, View};
use spvlab::timeline::Step;

fn session() -> Session {
    let pass = |name: &str, enabled| PassChoice { name: name.into(), enabled };
    Session {
        engine: "0.1.0".into(),
        name: "größe.spvasm".into(),
        source: "OpCapability Shader\nOpName %x \"<b>π</b>\"\n".into(),
        passes: vec![pass("ssa-rewrite", true), pass("merge-blocks", false)],
        view: View {
            step: Step::Pass(1),
            tab: Tab::LISTING,
            graph: Sides::Both,
            selected: Some(2),
            ..View::default()
        },
        ..Session::default()
    }
}

fn link_to(json: &[u8]) -> String {
    format!("v1.{}", URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec_zlib(json, 1)))
}

#[test]
fn a_session_survives_its_link_however_it_is_pasted() {
    let fragment = pack(&session()).unwrap();
    for link in [fragment.clone(), format!("https://example.org/lab/#{fragment}).\n")] {
        assert_eq!(unpack(&link), Ok(session()));
    }
    for after in [">", "%20", "%3E", "%22%3e.%20", "”!", "%E2%80%8B"] {
        assert_eq!(unpack(&format!("{fragment}{after}")), Ok(session()), "{after}");
    }
}

#[test]
fn missing_fields_take_defaults_and_unknown_ones_are_ignored() {
    let link = link_to(br#"{"source":"x","passes":[],"later":1,"view":{"later":[2]}}"#);
    assert_eq!(unpack(&link), Ok(Session { source: "x".into(), ..Session::default() }));
}

#[test]
fn every_truncation_is_named_as_one() {
    let fragment = pack(&session()).unwrap();
    for length in 2..fragment.len() {
        assert_eq!(unpack(&fragment[..length]), Err(LinkError::CutShort), "at {length}");
    }
}

#[test]
fn no_changed_character_gives_another_session() {
    let fragment = pack(&session()).unwrap();
    for at in 3..fragment.len() {
        let mut damaged = fragment.clone();
        damaged.replace_range(at..=at, if &fragment[at..=at] == "A" { "Q" } else { "A" });
        assert!(unpack(&damaged).ok().is_none_or(|opened| opened == session()), "at {at}");
    }
}

#[test]
fn other_faults_name_their_cause() {
    assert_eq!(unpack("#introduction"), Err(LinkError::NotALink));
    assert_eq!(unpack("v2.AAAA"), Err(LinkError::NewerFormat(2)));
    assert_eq!(unpack("v1.AA%20AAA"), Err(LinkError::StrayCharacter(6)));
    assert_eq!(unpack("v1.AAAAAAAA"), Err(LinkError::Damaged));
    let error = unpack(&link_to(br#"{"passes":[]}"#)).unwrap_err();
    assert!(error.to_string().contains("missing field `source`"), "{error}");
}

#[test]
fn limits_hold_in_both_directions() {
    let source = " ".repeat(MAX_UNPACKED_BYTES + 1);
    assert_eq!(unpack(&link_to(source.as_bytes())), Err(LinkError::TooLarge));
    assert_eq!(pack(&Session { source: source.into(), ..session() }), Err(LinkError::TooLarge));

    let long = Session { passes: vec![session().passes.remove(0); MAX_PASSES + 1], ..session() };
    assert_eq!(
        unpack(&link_to(&serde_json::to_vec(&long).unwrap())),
        Err(LinkError::TooManyPasses)
    );
    assert_eq!(pack(&long), Err(LinkError::TooManyPasses));
}

/// Every value that a released link holds must still come out of it, under the same name.
#[test]
fn released_links_still_open() {
    fn assert_holds(session: &Value, expected: &Value) {
        match expected.as_object() {
            Some(fields) => {
                fields.iter().for_each(|(key, value)| assert_holds(&session[key], value))
            }
            None => assert_eq!(session, expected),
        }
    }

    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/links");
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let links: Vec<_> = files.filter(|path| path.extension().unwrap() == "link").collect();
    assert!(!links.is_empty());
    for link in links {
        let session = unpack(&read_to_string(&link).unwrap()).unwrap();
        let expected = serde_json::from_str(&read_to_string(link.with_extension("json")).unwrap());
        assert_holds(&serde_json::to_value(session).unwrap(), &expected.unwrap());
    }
}
