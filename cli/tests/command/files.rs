//! How files are read, and results written.

use std::fs;

use crate::{Directory, SHADER};

#[test]
fn the_input_is_replaced_only_on_success() {
    let directory = Directory::new();
    directory
        .run("opt --broken-store-cache --check-after-all in.spvasm -o in.spvasm")
        .exits(1, &[]);
    assert_eq!(directory.text("in.spvasm"), SHADER);

    directory.run("opt -O in.spvasm -o in.spvasm").succeeds();
    assert!(directory.text("in.spvasm").starts_with("; SPIR-V\n"));
    assert_eq!(fs::read_dir(directory.path("")).unwrap().count(), 1);
}

#[test]
fn an_output_that_cannot_be_written_is_an_error() {
    Directory::new()
        .run("as in.spvasm -o nowhere/out.spv")
        .exits(1, &["can't write nowhere/out.spv"]);
}

#[test]
fn a_closed_pipe_is_no_error() {
    let directory = Directory::new();
    for arguments in ["dis in.spvasm", "opt -O --diff --print-all in.spvasm -o out.spv"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = directory.command(arguments);
        assert!(
            command.stderr(writer.try_clone().unwrap()).stdout(writer).status().unwrap().success()
        );
    }
    assert!(directory.path("out.spv").exists());
}

#[cfg(unix)]
#[test]
fn links_permissions_and_pipes_stay_what_they_are() {
    use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};

    let directory = Directory::new();
    let mode = |name| fs::metadata(directory.path(name)).unwrap().permissions().mode();
    directory.run("as in.spvasm -o real.spv").succeeds();
    assert_eq!(mode("real.spv"), mode("in.spvasm"));

    fs::set_permissions(directory.path("real.spv"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("real.spv", directory.path("link.spv")).unwrap();
    let expected = directory.run("opt -O real.spv -o -").succeeds().stdout;
    directory.run("opt -O link.spv -o link.spv").succeeds();
    assert!(directory.path("link.spv").is_symlink());
    assert_eq!((directory.read("real.spv"), mode("real.spv") & 0o777), (expected, 0o640));

    // A named pipe stands for every file that is not regular, such as /dev/null.
    let pipe = directory.path("pipe");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let reader = std::thread::spawn(|| fs::read(pipe).unwrap());
    directory.run("opt real.spv -o pipe").succeeds();
    assert!(fs::metadata(directory.path("pipe")).unwrap().file_type().is_fifo());
    assert_eq!(reader.join().unwrap(), directory.read("real.spv"));
}

#[cfg(unix)]
#[test]
fn endless_and_huge_inputs_are_refused() {
    let directory = Directory::new();
    fs::File::create(directory.path("sparse.spv")).unwrap().set_len(10 << 30).unwrap();
    for arguments in ["val sparse.spv", "dis /dev/zero", "run in.spvasm --inputs sparse.spv"] {
        directory.run(arguments).exits(1, &["too large: the limit is 128 MiB"]);
    }
    let endless = directory.command("as").stdin(fs::File::open("/dev/zero").unwrap()).output();
    assert!(String::from_utf8(endless.unwrap().stderr).unwrap().contains("too large"));
}
