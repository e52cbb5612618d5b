//! Output that cannot be written, and memory that cannot be had.

use crate::support::*;
use std::process::Stdio;

#[test]
fn a_failed_run_leaves_the_old_file_and_nothing_else() {
    let folder = Folder::new();
    folder.count("t", "-k 3", &["GATTACA".into()]);
    folder.write("bad.fa", ">a\nACGT\n>b\n123\n");
    let old = folder.read("t");
    folder.refuses("count -k 3 -o t bad.fa", "bad.fa: ");
    folder.refuses("count -k 3 -o t.fa t.fa", "t.fa: the output is also an input");
    folder.refuses("count -k 3 -o . t.fa", "the output is a folder");
    // Before the input is even read.
    folder.refuses("count -k 3 -o missing/t bad.fa", "cannot write missing/t");
    assert_eq!(folder.read("t"), old);
    assert_eq!(folder.path(".").read_dir().unwrap().count(), 3);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = Folder::new();
    folder.count("t", "-k 21", &[genome(1, 10_000)]);
    folder.run("index -o index t");
    for line in ["stats t", "histo t", "dump t", "query t -s t.fa", "search index t.fa"] {
        let (_, closed) = std::io::pipe().map(|(reader, writer)| (drop(reader), writer)).unwrap();
        let output = folder.command(line).stdout(closed).stderr(Stdio::piped()).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{line}: {output:?}");
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use super::*;
    use std::os::unix::fs::{PermissionsExt, symlink};
    use std::process::Command;

    /// The exit status and the message of a command that runs after `setting`.
    fn limited(folder: &Folder, setting: &str, line: &str) -> (Option<i32>, String) {
        let mut shell = Command::new("sh");
        shell.current_dir(folder.path(".")).args([
            "-c",
            &format!("{setting}; exec \"$0\" {line}"),
            KMERS,
        ]);
        let output = shell.output().unwrap();
        (output.status.code(), text(output.stderr))
    }

    #[test]
    fn a_write_that_fails_or_is_killed_leaves_the_old_file() {
        let folder = Folder::new();
        folder.count("t", "-k 21", &[genome(1, 10_000)]);
        let old = folder.read("t");
        let (status, message) =
            limited(&folder, "trap '' XFSZ; ulimit -f 8", "count -k 20 -o t t.fa");
        assert!(
            status == Some(1) && message.contains("cannot write t: File too large"),
            "{message}"
        );
        assert_eq!(folder.path(".").read_dir().unwrap().count(), 2);
        assert_eq!(limited(&folder, "ulimit -c 0; ulimit -f 8", "merge t t -o t").0, None);
        assert!(folder.read("t") == old);
        let (status, message) = limited(&folder, "exec >/dev/full", "dump t");
        assert!(status == Some(1) && message.contains("No space left"), "{message}");
    }

    #[test]
    fn links_pipes_and_permissions_stay() {
        let folder = Folder::new();
        folder.count("t", "-k 3", &["AAA".into()]);
        std::fs::set_permissions(folder.path("t"), PermissionsExt::from_mode(0o640)).unwrap();
        symlink("t", folder.path("link")).unwrap();
        folder.run("merge t t -o link");
        assert_eq!(folder.run("dump t"), "AAA 2\n");
        assert_eq!(folder.path("t").metadata().unwrap().permissions().mode() & 0o777, 0o640);
        let script = "mkfifo pipe; timeout 60 cat pipe >&2 & \"$0\" merge t -o pipe; test -p pipe";
        let mut shell = Command::new("sh");
        let output =
            shell.current_dir(folder.path(".")).args(["-c", script, KMERS]).output().unwrap();
        assert!(output.status.success() && output.stderr == folder.read("t"));
    }

    #[test]
    #[ignore = "slow: runs each command under many limits"]
    fn too_little_memory_is_an_error() {
        let folder = Folder::new();
        folder.count("a", "-k 31", &reads(1, &genome(1, 3_000_000), 30_000, 100));
        folder.write("long.fa", fasta(&["ACGT".repeat(3_000_000)]));
        folder.write("b", folder.read("a"));
        for line in [
            "count -k 31 -t 1 -o out a.fa",
            "count -k 31 -t 3 -o out a.fa",
            "query a -s long.fa >/dev/null",
            "merge a b -o out",
            "index a b -o out",
        ] {
            let mut megabytes = 12;
            loop {
                match limited(&folder, &format!("ulimit -v {}", megabytes << 10), line) {
                    (Some(0), _) => break,
                    (Some(1), message) if message.contains("memory") => {
                        megabytes += 2 + megabytes / 30
                    }
                    other => panic!("{line} in {megabytes} MiB: {other:?}"),
                }
                assert!(megabytes < 1000, "{line} never had enough");
            }
            assert!(megabytes > 20, "{line} never ran short");
        }
    }
}
