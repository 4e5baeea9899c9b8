//! A host with clocks and standard streams, and no files, shell, environment or halt.

use std::io::{Read, Write};
use std::time::Duration;

use super::{Host, SystemHost};

#[derive(Default)]
pub struct SandboxHost(SystemHost);

impl SandboxHost {
    pub fn new() -> SandboxHost {
        SandboxHost::default()
    }
}

impl Host for SandboxHost {
    fn monotonic(&self) -> Duration {
        self.0.monotonic()
    }

    fn clock(&self) -> Box<dyn Fn() -> Duration + Send> {
        self.0.clock()
    }

    fn wall_time(&self) -> f64 {
        self.0.wall_time()
    }

    fn cpu_time(&self) -> Duration {
        self.0.cpu_time()
    }

    fn process_cpu_time(&self) -> Duration {
        self.0.process_cpu_time()
    }

    fn sleep(&self, duration: Duration) {
        self.0.sleep(duration);
    }

    fn entropy(&self) -> u64 {
        self.0.entropy()
    }

    /// Empty: the process's input is not the program's to take.
    fn standard_input(&self) -> Box<dyn Read + Send> {
        Box::new(std::io::empty())
    }

    fn standard_output(&self) -> Box<dyn Write + Send> {
        self.0.standard_output()
    }

    fn standard_error(&self) -> Box<dyn Write + Send> {
        self.0.standard_error()
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::host::OpenMode;

    #[test]
    fn files_shell_environment_and_halt_are_refused() {
        let mut host = SandboxHost::new();
        assert!(host.open(Path::new("Cargo.toml"), OpenMode::Read).is_err());
        assert!(host.list_directory(Path::new(".")).is_err());
        assert!(host.start("exit 0", None).is_err());
        assert!(
            host.signal(i32::MAX, "cont", false)
                .is_err_and(|it| it.to_string().contains("sandbox"))
        );
        assert!(host.set_env("NAME", Some("value")).is_err());
        assert_eq!(host.env("PATH"), None);
        assert!(!host.may_halt());
    }
}
