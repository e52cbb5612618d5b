//! The `kmers` command.

fn main() -> std::process::ExitCode {
    kmers::exit_code(kmers::run())
}
