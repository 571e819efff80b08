//! `spvlab link`, and `spvlab opt` on what it prints.

use spvlab::permalink::{pack, unpack};
use spvlab::session::Session;

use crate::{Directory, SHADER, assert_has};

fn link(directory: &Directory, arguments: &str) -> String {
    directory.run(&format!("link {arguments}")).succeeds().text().trim().to_owned()
}

#[test]
fn a_link_holds_the_file_and_the_passes() {
    let link =
        link(&Directory::new(), "in.spvasm --ccp --preserve-bindings --site http://localhost/lab/");
    assert!(link.starts_with("http://localhost/lab/#v1."), "{link}");
    let session = unpack(&link).unwrap();
    assert_eq!((session.name.as_str(), &*session.source), ("in.spvasm", SHADER));
    assert_eq!(Vec::from_iter(session.passes.iter().map(|pass| &pass.name)), ["ccp"]);
    assert_eq!(session.options, ["preserve-bindings"]);
}

#[test]
fn the_site_comes_from_the_flag_or_else_from_the_environment() {
    let site = |flags: &str, setting: &str| {
        let directory = Directory::new();
        let mut command = directory.command(&format!("link in.spvasm {flags}"));
        let link = command.env("SPVLAB_SITE", setting).output().unwrap().stdout;
        String::from_utf8(link).unwrap().split('#').next().unwrap().to_owned()
    };
    assert_eq!(site("", "http://localhost/set/"), "http://localhost/set/");
    assert_eq!(site("--site http://localhost/a/", "http://localhost/set/"), "http://localhost/a/");
    assert_eq!(site("", ""), "http://127.0.0.1:8000/");
}

#[test]
fn opt_takes_a_link_or_a_saved_session_with_its_passes() {
    let directory = Directory::new();
    let link = link(&directory, "in.spvasm");
    directory.write("saved.spvlab", format!("\u{feff}{link}\r\n"));
    let output =
        |arguments: &str| directory.run(&format!("opt {arguments} -o -")).succeeds().stdout;
    let optimized = output("-O in.spvasm");
    assert_eq!(output(&link), optimized);
    assert_eq!(output("saved.spvlab"), optimized);

    assert_ne!(output("--strip-debug in.spvasm"), optimized);
    assert_eq!(output(&format!("--strip-debug {link}")), output("--strip-debug in.spvasm"));
}

#[test]
fn glsl_keeps_its_text_and_its_stage() {
    let directory = Directory::new();
    directory.write("light.frag", "#version 450\nvoid main() {}\n");
    let link = link(&directory, "light.frag");
    let session = unpack(&link).unwrap();
    assert_eq!(
        (session.language.map(|it| it.name), session.stage.as_deref()),
        (Some("glsl"), Some("fragment"))
    );
    directory.run(&format!("opt {link} -o -")).exits(1, &["GLSL"]);
}

#[test]
fn a_link_that_cannot_be_followed_names_the_cause() {
    let directory = Directory::new();
    let link = link(&directory, "in.spvasm");
    directory.run(&format!("opt {} -o out.spv", &link[..link.len() - 40])).exits(1, &["cut short"]);

    let mut session = unpack(&link).unwrap();
    session.passes[0].name = "from-the-future".into();
    let future = format!("#{}", pack(&session).unwrap());
    directory.run(&format!("opt {future} -o out.spv")).exits(1, &["from-the-future"]);
    assert!(!directory.path("out.spv").exists());
}

#[test]
fn a_link_from_another_version_warns_only_if_the_output_has_changed() {
    let directory = Directory::new();
    let old = Session { engine: "0.0.1".into(), ..unpack(&link(&directory, "in.spvasm")).unwrap() };
    let warnings = |session: &Session| {
        directory.run(&format!("opt #{} -o out.spv", pack(session).unwrap())).succeeds().stderr
    };
    assert_eq!(warnings(&old), "");
    assert_has(&warnings(&Session { digest: "0".into(), ..old }), &["changed since spvlab 0.0.1"]);
}

#[test]
fn a_link_to_a_log_gives_its_first_module() {
    let directory = Directory::new();
    directory.write(
        "opt.log",
        directory.run("opt --ssa-rewrite --ccp --print-all in.spvasm").succeeds().stderr,
    );
    let diff =
        directory.run(&format!("opt --diff {}", link(&directory, "opt.log"))).succeeds().text();
    assert_has(&diff, &["ssa-rewrite", "- %early = OpLoad"]);
}

#[test]
fn a_damaged_binary_is_passed_on_with_a_warning() {
    let directory = Directory::new();
    directory.run("as in.spvasm").succeeds();
    let cut = &directory.read("out.spv")[..32];
    directory.write("cut.spv", cut);
    directory.run("link cut.spv").exits(0, &["its binary is damaged"]);
    directory.write("cut.txt", String::from_iter(cut.iter().map(|byte| format!("{byte},"))));
    directory.run("as cut.txt").exits(0, &["warning", "the module is cut short"]);
}
