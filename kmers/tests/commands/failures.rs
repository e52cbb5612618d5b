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
fn only_an_empty_file_or_one_of_the_same_kind_is_replaced() {
    let folder = Folder::new();
    folder.count("t", "-k 3", &["GATTACA".into()]);
    folder.run("index -o index t");
    folder.write("r_1.fa", ">a\nACGT\n");
    for (command, own, other) in
        [("count -k 3 t.fa", "t", "index"), ("merge t", "t", "index"), ("index t", "index", "t")]
    {
        for name in ["r_1.fa", other] {
            let old = folder.read(name);
            folder.refuses(&format!("{command} -o {name}"), "will not be replaced");
            assert_eq!(folder.read(name), old);
        }
        folder.write("empty", "");
        folder.run(&format!("{command} -o empty"));
        folder.run(&format!("{command} -o {own}"));
        assert_eq!(folder.read("empty"), folder.read(own));
    }
    folder.refuses("filter t -o r_1.fa t.fa", "r_1.fa exists; --force replaces it");
    folder.refuses("filter t t.fa --force -o t", "the output is also an input");
    folder.run("filter t t.fa --force -o r_1.fa");
    assert_eq!(folder.read("r_1.fa"), folder.read("t.fa"));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = Folder::new();
    folder.count("t", "-k 21", &[genome(1, 10_000)]);
    folder.run("index -o index t");
    for line in [
        "stats t",
        "histo t",
        "dump t",
        "query t -s t.fa",
        "search index t.fa",
        "filter t t.fa",
        "compare t t",
        "info t",
        "merge t -o -",
    ] {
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
    fn a_write_that_fails_leaves_the_old_file() {
        let folder = Folder::new();
        folder.count("t", "-k 21", &[genome(1, 10_000)]);
        let old = folder.read("t");
        let (status, message) = limited(&folder, "ulimit -f 8", "count -k 20 -o t t.fa");
        assert!(
            status == Some(1) && message.contains("cannot write t: File too large"),
            "{message}"
        );
        assert_eq!(folder.path(".").read_dir().unwrap().count(), 2);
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
        folder.write("u", folder.read("t"));
        folder.run("merge t u -o link");
        assert_eq!(folder.run("dump t"), "AAA 2\n");
        assert_eq!(folder.path("t").metadata().unwrap().permissions().mode() & 0o777, 0o640);
        let script = "mkfifo pipe; timeout 60 cat pipe >&2 & \"$0\" merge t -o pipe; test -p pipe";
        let mut shell = Command::new("sh");
        let output =
            shell.current_dir(folder.path(".")).args(["-c", script, KMERS]).output().unwrap();
        assert!(output.status.success() && output.stderr == folder.read("t"));
    }

    #[test]
    fn links_are_written_through() {
        let folder = Folder::new();
        folder.count("t", "-k 3", &["AAA".into()]);
        std::fs::create_dir(folder.path("in")).unwrap();
        for (link, target) in
            [("first", "in/second"), ("in/second", "new"), ("own", "/dev/stdout"), ("loop", "loop")]
        {
            symlink(target, folder.path(link)).unwrap();
        }
        folder.run("merge t -o first");
        assert!(folder.path("first").is_symlink() && folder.read("in/new") == folder.read("t"));
        folder.refuses("merge t -o loop", "too many links");
        for output in
            ["- >>log", "own >>log", "/dev/stdout >>log", "/dev/fd/3 3>>log", "/dev/stderr 2>>log"]
        {
            folder.write("log", "old");
            assert_eq!(
                limited(&folder, ":", &format!("merge t -o {output}")),
                (Some(0), "".into())
            );
            assert!(folder.read("log") == [&b"old"[..], &folder.read("t")].concat(), "{output}");
        }
        assert!(limited(&folder, ":", "filter t t.fa >>t.fa").1.contains("also an input"));
    }

    #[test]
    fn one_file_under_two_names_is_refused() {
        let folder = Folder::new();
        folder.count("t", "-k 3", &["AAA".into()]);
        folder.write("u", folder.read("t"));
        for (file, commands) in [
            ("t.fa", &["count -k 3 -o out", "filter t"][..]),
            ("t", &["merge -o out", "subtract --counts -o out u", "index -o out"]),
        ] {
            let [soft, hard] = ["soft", "hard"].map(|kind| format!("{kind}-{file}"));
            symlink(file, folder.path(&soft)).unwrap();
            std::fs::hard_link(folder.path(file), folder.path(&hard)).unwrap();
            for command in commands {
                folder.refuses(&format!("{command} {file} {file}"), "is named twice");
                for other in [&format!("./{file}"), &soft, &hard] {
                    folder.refuses(&format!("{command} {file} {other}"), "are the same file");
                }
            }
        }
        assert!(
            limited(&folder, ":", "count -k 3 -o out - t.fa <t.fa").1.contains("the same file")
        );
    }

    #[test]
    fn a_pair_of_pipes_may_be_written_and_read_in_step() {
        let folder = Folder::new();
        folder.count("t", "-k 3", &["AAA".into()]);
        let script = "mkfifo a b c d
            awk 'BEGIN { for (i = 0; i < 200000; i++) { r = \">\" i \"\\nAAAA\"; print r >\"a\"; print r >\"b\" } }' &
            paste c d | wc -l >&2 &
            timeout 60 \"$0\" filter t a b -o c -o d; wait";
        let output =
            Command::new("sh").current_dir(folder.path(".")).args(["-c", script, KMERS]).output();
        assert_eq!(text(output.unwrap().stderr), "400000\n");
    }

    /// The limit that a refusal names.
    fn named_limit(folder: &Folder, line: &str, limit: &str) -> Option<String> {
        let (status, message) = limited(folder, ":", &format!("{line} -m {limit}"));
        (status != Some(0))
            .then(|| message.split_once("--memory ").expect(&message).1.trim().into())
    }

    #[test]
    #[ignore = "slow: needs many k-mers"]
    fn the_memory_that_a_refusal_names_is_enough() {
        let (folder, genome) = (Folder::new(), genome(1, 4_000_000));
        folder.count("fine", "-k 41", std::slice::from_ref(&genome));
        folder.run("count -k 41 --rate 0.01 -o coarse fine.fa");
        // Nearly each of these k-mers has its own set of samples.
        let (mut names, mut random) = (String::new(), fastrand::Rng::with_seed(2));
        for sample in 0..20 {
            let kmers = (0..300_000).filter(|_| random.bool()).map(|at| genome[at..at + 15].into());
            folder.count(&sample.to_string(), "-k 15", &Vec::from_iter(kmers));
            names += &format!(" {sample}");
        }
        for line in [
            "intersect fine fine fine coarse --rate 0.01 -o out",
            &format!("index -o index{names}"),
        ] {
            let limit = named_limit(&folder, line, "64M").expect(line);
            assert_eq!(named_limit(&folder, line, &limit), None, "{line}");
        }
    }

    /// The command waits for more reads, with its output begun.
    #[test]
    fn a_signal_leaves_no_file_unless_it_is_ignored() {
        use std::io::Write;
        use std::os::unix::process::ExitStatusExt;
        let folder = Folder::new();
        folder.count("t", "-k 3", &["AAA".into()]);
        let files = || folder.path(".").read_dir().unwrap().count();
        for (setting, signal, ends_by) in
            [(":", "TERM", Some(15)), (":", "USR1", Some(10)), ("trap '' HUP", "HUP", None)]
        {
            let mut shell = Command::new("sh");
            shell.args(["-c", &format!("{setting}; exec \"$0\" filter t - -o out"), KMERS]);
            let mut child =
                shell.current_dir(folder.path(".")).stdin(Stdio::piped()).spawn().unwrap();
            let mut input = child.stdin.take().unwrap();
            // This is more than a pipe holds, so the command has started on it by the time it returns.
            input.write_all(">r\nAAAA\n".repeat(1 << 17).as_bytes()).unwrap();
            assert_eq!(files(), 3);
            let kill = format!("kill -{signal} {}", child.id());
            assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
            let _open_until_it_ends = ends_by.map(|_| input);
            assert_eq!(child.wait().unwrap().signal(), ends_by);
            assert_eq!(
                (files(), folder.path("out").exists()),
                (2 + usize::from(ends_by.is_none()), ends_by.is_none())
            );
        }
    }

    /// `.ci/kmers` measures the memory.
    #[test]
    fn what_does_not_fit_in_memory_goes_to_disk() {
        let (folder, genome) = (Folder::new(), genome(1, 6_000_000));
        folder.count("a", "-k 31", &[genome[..1_000_000].into(), genome]);
        folder.count("b", "-k 31", &["A".repeat(1000)]);
        std::fs::create_dir(folder.path("tmp")).unwrap();
        for command in ["count -k 31 a.fa", "count -k 31 --min-count 2 a.fa", "index a b"] {
            let run = |options: &str| folder.output(&format!("{command} -o - {options}")).stdout;
            let expected = run("--memory 1G");
            assert!(!expected.is_empty() && run("--memory 64M --temp-dir tmp") == expected);
        }
        let old = folder.read("b");
        let (status, message) = limited(&folder, "ulimit -f 2000", "count -k 31 -m 64M -o b a.fa");
        assert!(
            status == Some(1) && message.contains("(see --temp-dir): File too large"),
            "{message}"
        );
        assert_eq!(limited(&folder, "ulimit -f 2000", "count -k 31 -m 64M -o - a.fa").0, Some(1));
        assert!(folder.read("b") == old && folder.path(".").read_dir().unwrap().count() == 5);
        assert_eq!(folder.path("tmp").read_dir().unwrap().count(), 0);
        folder.refuses("count -k 31 -o b b.fa --temp-dir missing", "temporary file in missing");
        folder.refuses("count -k 31 -o b b.fa --memory 512", "at least 64M");
        folder.refuses(
            &format!("intersect -o b -m 64M{}", " a".repeat(9)),
            "these 9 files need --memory 89M",
        );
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
            "index a b -o index",
            "compare a b >/dev/null",
            "filter a a.fa -t 2 -fo found.gz",
        ] {
            let (mut megabytes, remedy) =
                (12, if line.starts_with("count") { "--memory" } else { "memory" });
            loop {
                match limited(&folder, &format!("ulimit -v {}", megabytes << 10), line) {
                    (Some(0), _) => break,
                    (Some(1), message) if message.contains(remedy) => {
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
