//! The `hornbill` command.

mod cli;

#[cfg(not(windows))]
fn main() {
    std::process::exit(cli::main());
}

#[cfg(windows)]
fn main() -> std::io::Result<()> {
    // Asking turns them on: until then, a console shows escape sequences as text.
    crossterm::ansi_support::supports_ansi();
    // The first thread has as little as 1 MB.
    let thread = std::thread::Builder::new().stack_size(cli::STACK_BYTES).spawn(cli::main)?;
    std::process::exit(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
}
