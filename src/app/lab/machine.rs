//! Where a run was measured. Timings are pooled only among runs whose machines are equal.

use crate::engine::config::cores;
use crate::services::formats::BUILD;
use serde::{Deserialize, Serialize};
use std::process::Command;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Machine {
    pub host: String,
    pub cpu: String,
    /// Those that the process was allowed to use.
    pub cores: usize,
    pub os: String,
    /// Of SynQuake, with a checksum of the program. Another build is as good as another machine.
    pub version: String,
}

impl Machine {
    pub fn this() -> Self {
        let unknown = || "unknown".to_owned();
        Self {
            host: host().unwrap_or_else(unknown),
            cpu: cpu().unwrap_or_else(unknown),
            cores: cores(),
            os: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
            version: BUILD.clone(),
        }
    }

    /// All but its name: what the nodes of a cluster have in common.
    pub fn kind(&self) -> String {
        let cores = if self.cores == 1 { "core" } else { "cores" };
        format!("{}, {} {cores}, {}, SynQuake {}", self.cpu, self.cores, self.os, self.version)
    }
}

fn host() -> Option<String> {
    let name = if cfg!(windows) {
        std::env::var("COMPUTERNAME").ok()
    } else {
        linux_file("/proc/sys/kernel/hostname").or_else(|| output_of("hostname", &[]))
    };
    Some(name?.trim().to_owned())
}

fn cpu() -> Option<String> {
    let name = if cfg!(windows) {
        std::env::var("PROCESSOR_IDENTIFIER").ok()?
    } else if cfg!(target_os = "macos") {
        output_of("sysctl", &["-n", "machdep.cpu.brand_string"])?
    } else {
        let info = linux_file("/proc/cpuinfo")?;
        info.lines().find(|line| line.starts_with("model name"))?.split_once(':')?.1.to_owned()
    };
    Some(name.trim().to_owned())
}

fn linux_file(path: &str) -> Option<String> {
    if cfg!(target_os = "linux") { std::fs::read_to_string(path).ok() } else { None }
}

fn output_of(program: &str, arguments: &[&str]) -> Option<String> {
    let output = Command::new(program).args(arguments).output().ok()?;
    String::from_utf8(output.stdout).ok().filter(|_| output.status.success())
}
