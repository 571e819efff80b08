//! Files as people bring them. The page's and the package's tests read `tests/forms` too.

use std::collections::BTreeMap;
use std::process::Command;
use std::{env, fs};

use spvlab::grammar::{Header, bytes_from_words};
use spvlab::passes::Pipeline;
use spvlab::{Input, optimize};
use spvlab_tests::{Khronos, check_all, corpus, process, program, project_root};

type Files = BTreeMap<String, Vec<u8>>;

#[test]
fn every_form_gives_the_clean_files_module() {
    let forms = stored("same");
    let clean = module(Input::from_binary(&forms["clean.spv"]).unwrap());
    check_all(&Vec::from_iter(forms.keys()), |name| {
        let input = Input::read(&forms[*name], &Input::KEEP_IDS).map_err(|it| it.to_string())?;
        assert!(input.source.iter().all(|source| source.warnings.is_empty()));
        assert_eq!(module(input), clean);

        // The page opens a file as text, and text can also be pasted there.
        let opened = Input::read_as_text(&forms[*name]).unwrap();
        let pasted = String::from_utf8(forms[*name].clone()).ok().filter(|it| !it.contains('\0'));
        for text in pasted.into_iter().chain([opened]) {
            assert_eq!(module(Input::from_text(text, &Input::KEEP_IDS).unwrap()), clean);
        }
        Ok(())
    });
}

#[test]
fn other_files_are_named() {
    let messages = fs::read(project_root().join("tests/forms/messages.json")).unwrap();
    let messages: BTreeMap<String, String> = serde_json::from_slice(&messages).unwrap();
    let files = stored("other");
    assert!(files.keys().eq(messages.keys()));
    for (name, bytes) in files {
        let message = Input::read(&bytes, &Input::KEEP_IDS).unwrap_err().to_string();
        assert!(message.contains(&messages[&name]), "{name}: {message}");
    }
}

#[test]
fn the_stored_forms_are_what_the_tools_write() {
    let Some(tools) = Khronos::find() else { return };
    let source = project_root().join("tests/forms/tint.frag");
    let (words, printed) = tools.compile(&source, &["-H"]).unwrap();
    let dump = printed.replace(source.to_str().unwrap(), "tint.frag");
    let glslang = |flags: &[&str]| {
        let output = tempfile::NamedTempFile::new().unwrap();
        let mut command = Command::new(program("glslang").unwrap());
        command.arg("-V").args(flags).arg("-o").arg(output.path()).arg(&source);
        process::run(&mut command, &[]).unwrap();
        fs::read(output).unwrap()
    };

    let mut forms = forms(tools, &words);
    forms.extend(resaved("glslang-H", &dump));
    forms.insert("glslang-x.txt".into(), glslang(&["-x"]));
    forms.insert("glslang-vn.h".into(), glslang(&["--vn", "tint"]));
    if env::var_os("BLESS").is_some() {
        let folder = project_root().join("tests/forms/same");
        forms.iter().for_each(|(name, bytes)| fs::write(folder.join(name), bytes).unwrap());
    }
    let stored = stored("same");
    assert!(stored.keys().eq(forms.keys()), "the forms are {:?}", forms.keys());
    for (name, bytes) in forms {
        assert!(stored[&name] == bytes, "{name} differs: if that is right, run with BLESS=1");
    }
}

#[test]
fn the_forms_of_corpus_modules_give_those_modules() {
    let (Some(tools), Some(cases)) = (Khronos::find(), corpus::cases(&["shaders"])) else { return };
    check_all(&Vec::from_iter(cases.into_iter().step_by(25)), |case| {
        let words = case.words(tools);
        let clean = module(Input::from_binary(&bytes_from_words(&words)).unwrap());
        // Blocks in another order make another module, and so do tabs in a string of many lines.
        let is_same = |name: &str| !name.contains("reorder") && !name.contains("tabs");
        for (name, bytes) in forms(tools, &words).into_iter().filter(|(name, _)| is_same(name)) {
            let input = Input::read(&bytes, &Input::KEEP_IDS).map_err(|it| format!("{name}: {it}"));
            assert!(module(input?) == clean, "{name} gives another module");
        }
        Ok(())
    });
}

/// The instructions, whatever numbers their ids had.
fn module(input: Input) -> Vec<u32> {
    let compacted = optimize(&input.words, &Pipeline::from_flags(["--compact-ids"]).unwrap());
    compacted.unwrap().words.split_off(Header::WORDS)
}

pub fn stored(folder: &str) -> Files {
    let files = fs::read_dir(project_root().join("tests/forms").join(folder)).unwrap().flatten();
    files.map(|it| (it.file_name().into_string().unwrap(), fs::read(it.path()).unwrap())).collect()
}

fn forms(tools: &Khronos, words: &[u32]) -> Files {
    let listing = |flags: &[&str]| tools.disassemble(words, flags).unwrap();
    let bytes = bytes_from_words(words);
    let swapped = Vec::from_iter(words.iter().flat_map(|word| word.to_be_bytes()));
    let mut forms = resaved("dis", &listing(&[]));

    let flags =
        ["--comment", "--offsets", "--raw-id", "--no-header", "--no-indent", "--nested-indent"];
    for flag in flags.into_iter().chain(["--color", "--reorder-blocks"]) {
        forms.insert(format!("dis{}.txt", &flag[1..]), listing(&[flag]).into());
    }
    let all = listing(&[&flags[..], &["--color"]].concat());
    forms.insert("dis-all-flags-utf16.txt".into(), utf16(&all, u16::to_le_bytes));
    let renamed = listing(&[]).replace("%main", "%मुख्य").replace("%void", "%größe_空");
    forms.insert("dis-non-ascii-names.txt".into(), renamed.into());

    // The layouts of `glslc -mfmt=num` and `-mfmt=c`, and of `xxd -i` and `xxd -p`.
    let list = rows(words, 4, |word| format!("{word:#010x}"), ",", ",\n");
    let array = rows(&bytes, 12, |byte| format!("{byte:#04x}"), ", ", ",\n  ");
    let (name, length) = ("clean_spv", bytes.len());
    let lists = [
        ("glslc-num.txt", format!("{list}\n")),
        ("glslc-c.inc", format!("{{{list}}}\n")),
        (
            "xxd-i.h",
            format!(
                "unsigned char {name}[] = {{\n  {array}\n}};\nunsigned int {name}_len = {length};\n"
            ),
        ),
        ("xxd-p.txt", rows(&bytes, 30, |byte| format!("{byte:02x}"), "", "\n") + "\n"),
    ];
    forms.extend(lists.map(|(name, text)| (name.into(), text.into())));
    forms.extend([("clean.spv".into(), bytes), ("big-endian.spv".into(), swapped)]);
    forms
}

/// A listing as editors, shells, web pages and chats leave it.
fn resaved(tool: &str, text: &str) -> Files {
    let crlf = text.replace('\n', "\r\n");
    let tabbed = |line: &str| match line.split_once('"') {
        Some((code, string)) => format!("{}\"{string}", code.replace(' ', "\t")),
        None => line.replace(' ', "\t"),
    };
    let forms: [(&str, Vec<u8>); 9] = [
        ("", text.into()),
        ("-crlf", crlf.clone().into()),
        ("-bom", format!("\u{feff}{text}").into()),
        ("-utf16", utf16(&crlf, u16::to_le_bytes)),
        ("-utf16-big-endian", utf16(text, u16::to_be_bytes)),
        ("-tabs", String::from_iter(text.split_inclusive('\n').map(tabbed)).into()),
        ("-no-break-spaces", text.replace(' ', "\u{a0}").into()),
        ("-fence", format!("```spirv\n{text}```\n").into()),
        ("-issue", format!("Here's the module:\n\n```\n{text}```\n\nIs it valid?\n").into()),
    ];
    forms.into_iter().map(|(form, bytes)| (format!("{tool}{form}.txt"), bytes)).collect()
}

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(to_bytes).collect()
}

fn rows<T>(items: &[T], width: usize, write: fn(&T) -> String, gap: &str, end: &str) -> String {
    let row = |items: &[T]| Vec::from_iter(items.iter().map(write)).join(gap);
    Vec::from_iter(items.chunks(width).map(row)).join(end)
}
