//! Lists the texts in `shaders`, a link to the page's examples, so that a lesson can name any of them.

use std::path::Path;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=shaders");
    let folder = fs::read_dir("shaders").expect("`shaders` is a symbolic link to www/examples");
    let mut names =
        Vec::from_iter(folder.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
    names.retain(|name| !name.ends_with(".spv"));
    names.sort();
    let row = |name: &String| {
        format!(
            "({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/shaders/\", {name:?}))),\n"
        )
    };
    let table = format!("&[\n{}]", String::from_iter(names.iter().map(row)));
    fs::write(Path::new(&env::var("OUT_DIR").unwrap()).join("examples.rs"), table).unwrap();
}
