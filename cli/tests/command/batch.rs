//! `spvlab opt` on many files and on folders.

use std::fs;

use walkdir::WalkDir;

use crate::{Directory, SHADER, assert_has};

impl Directory {
    fn add(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        self.write(name, contents);
    }

    pub fn add_binaries(&self, names: &[&str]) -> Vec<u8> {
        let binary = self.run("as in.spvasm -o -").succeeds().stdout;
        names.iter().for_each(|name| self.add(name, &binary));
        binary
    }

    pub fn files_under(&self, folder: &str) -> Vec<String> {
        let root = self.path(folder);
        let entries = WalkDir::new(&root).sort_by_file_name().into_iter().flatten();
        let files = entries.filter(|entry| !entry.file_type().is_dir());
        files.map(|file| file.path().strip_prefix(&root).unwrap().display().to_string()).collect()
    }
}

#[test]
fn a_folder_is_mirrored_with_the_results_of_single_runs() {
    let directory = Directory::new();
    directory.add_binaries(&["src/a.spv", "src/deep/er/b.frag.bin", "src/.cache/c.spv"]);
    directory.add("src/deep/text.SPVASM", SHADER);
    directory.add("src/README.md", "# Shaders");

    let outcome = directory.run("opt -O src -o out");
    let outcome = outcome.exits(0, &["optimized 3 of 3, from ", "passed over 1 with no SPIR-V"]);
    assert_eq!(outcome.stderr.lines().count(), 1, "there is no progress without a terminal");
    let names = directory.files_under("out");
    assert_eq!(names, ["a.spv", "deep/er/b.frag.bin", "deep/text.SPVASM"]);
    for name in names {
        let single = name.replace('/', "-");
        directory.run(&format!("opt -O src/{name} -o {single}")).succeeds();
        assert_eq!(directory.read(&format!("out/{name}")), directory.read(&single));
    }
}

#[test]
fn named_files_go_into_the_folder_even_when_there_is_one() {
    let directory = Directory::new();
    directory.add_binaries(&["src/a.spv"]);
    directory.add("src/listing.txt", SHADER);
    directory.run("opt -O src/a.spv src/listing.txt ./src/a.spv -o out").exits(0, &["2 of 2"]);
    directory.run("opt -O in.spvasm -o out").succeeds();
    assert_eq!(directory.files_under("out"), ["a.spv", "in.spvasm", "listing.txt.spv"]);
    directory.run("opt -O in.spvasm -o new/").succeeds();
    assert_eq!(directory.files_under("new"), ["in.spvasm"]);
}

#[test]
fn bad_files_stop_no_others_and_keep_their_old_results() {
    let directory = Directory::new();
    let binary = directory.add_binaries(&["src/a.spv", "src/z.spv"]);
    directory.add("src/cut.spv", &binary[..binary.len() / 2]);
    directory.add("src/empty.spv", "");
    directory.add("out/cut.spv", "old");
    let failed = "failed: src/cut.spv\nfailed: src/empty.spv\nfailed: missing.spv\n";
    directory.run("opt -O src missing.spv -o out").exits(1, &["optimized 2 of 5", failed]);
    assert_eq!(directory.files_under("out"), ["a.spv", "cut.spv", "z.spv"]);
    assert_eq!(directory.text("out/cut.spv"), "old");
}

#[test]
fn the_messages_of_each_file_stay_together() {
    let directory = Directory::new();
    let broken = SHADER.replace("OpStore", "OpStare").replace("OpLoad", "OpLaod");
    (10..60).for_each(|number| directory.add(&format!("src/{number}.spvasm"), &broken));
    let alone = directory.run("opt -O src/10.spvasm -o out.spv").exits(1, &[]).stderr;
    assert!(alone.matches("error").count() > 1, "{alone}");

    let together = directory.run("opt -O -j 8 src -o out").exits(1, &["0 of 50"]).stderr;
    for number in 10..60 {
        assert_has(&together, &[&alone.replace("10.spvasm", &format!("{number}.spvasm"))]);
    }
}

#[test]
fn results_are_not_read_again_unless_the_folder_is_optimized_in_place() {
    let directory = Directory::new();
    directory.add_binaries(&["src/a.spv"]);
    for output in ["src/out", "./src/../src/out/"] {
        directory.run(&format!("opt -O src -o {output}")).exits(0, &["1 of 1"]);
    }
    assert_eq!(directory.files_under("src"), ["a.spv", "out/a.spv"]);
    assert_ne!(directory.read("src/a.spv"), directory.read("src/out/a.spv"));

    let optimized = directory.read("src/out/a.spv");
    directory.run("opt -O src -o src").exits(0, &["2 of 2"]);
    assert_eq!(directory.read("src/a.spv"), optimized);
}

#[test]
fn no_result_replaces_another_or_an_input() {
    let directory = Directory::new();
    let binary = directory.add_binaries(&["one/a.spv", "two/a.spv", "two/b.spv", "two/two/b.spv"]);
    let message = "one/a.spv: its result, out/a.spv, would replace the result of two/a.spv";
    directory.run("opt -O one two -o out").exits(1, &[message, "2 of 4"]);
    assert_eq!(directory.files_under("out"), ["b.spv", "two/b.spv"]);

    let message = "would replace the input two/b.spv";
    directory.run("opt -O two -o absent/..").exits(1, &[message, "2 of 3"]);
    assert_eq!(directory.read("two/b.spv"), binary);
}

#[cfg(unix)]
#[test]
fn links_are_followed_and_a_loop_of_them_ends() {
    use std::os::unix::fs::symlink;

    let directory = Directory::new();
    directory.add_binaries(&["src/a.spv"]);
    symlink("a.spv", directory.path("src/same.spv")).unwrap();
    symlink(".", directory.path("src/loop")).unwrap();
    directory.run("opt -O src -o out").exits(0, &["2 of 2"]);
    assert_eq!(directory.files_under("out"), ["a.spv", "same.spv"]);
    directory.run("opt -O src -o src").exits(0, &["1 of 1"]);

    symlink("nowhere", directory.path("src/broken.spv")).unwrap();
    directory.run("opt -O src -o out").exits(1, &["src/broken.spv: can't read it", "2 of 3"]);
}

#[cfg(unix)]
#[test]
fn no_link_leads_a_result_out_of_its_folder() {
    use std::os::unix::fs::symlink;

    let directory = Directory::new();
    directory.add_binaries(&["src/a.spv", "other/b.spv", "c.spv"]);
    let original = directory.read("c.spv");
    symlink("../other", directory.path("src/folder")).unwrap();
    symlink("../c.spv", directory.path("src/file.spv")).unwrap();
    directory.run("opt -O src -o out").exits(0, &["3 of 3"]);
    directory.run("opt -O src -o src").exits(1, &["a link leads its result out of src", "1 of 3"]);
    assert_eq!([directory.read("other/b.spv"), directory.read("c.spv")], [&original[..]; 2]);
}

#[test]
fn a_folder_can_be_checked_without_an_output() {
    let directory = Directory::new();
    directory.add_binaries(&["src/a.spv", "src/b.spv"]);
    directory.run("opt -O --check-after-all src").exits(0, &["src/b.spv: after every pass"]);
    directory.run("opt --broken-store-cache --check-after-all src").exits(1, &["0 of 2"]);
}

#[test]
fn what_suits_only_one_module_is_refused() {
    let directory = Directory::new();
    directory.add_binaries(&["src/a.spv"]);
    directory.add("empty/notes.txt", "");
    directory.run("opt -O src -o -").exits(2, &["stands for one module"]);
    directory.run("opt -O - in.spvasm -o out").exits(2, &["stands for one module"]);
    directory.run("opt -O --diff src").exits(2, &["name one file"]);
    directory.run("opt -O src -o in.spvasm").exits(2, &["must be a folder"]);
    directory.run("opt -O src/a.spv in.spvasm -o out.spv").exits(2, &["must be a folder"]);
    directory.run("opt -O empty -o out").exits(1, &["there is no SPIR-V here"]);
    assert_eq!(directory.files_under(""), ["empty/notes.txt", "in.spvasm", "src/a.spv"]);
}
