//! Runs the binary as a user does, in a scratch folder.

#![allow(dead_code, reason = "each test binary uses a part")]

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Output},
};

use mcpassay::{
    faults::{Layer, Reply},
    reference::{self, Served},
    results::{CheckResult, Report, Status},
};
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_mcpassay");

pub struct Folder(TempDir);

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// The demo gateway under a layer, on threads of its own so that a test can block on the binary.
pub struct Server {
    served: Served,
    pub runtime: tokio::runtime::Runtime,
}

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `program` in this folder, with the binary on its PATH as `mcpassay`.
    pub fn program(&self, program: &str) -> Command {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let folders = Path::new(BINARY).parent().map(PathBuf::from).into_iter().chain(std::env::split_paths(&path));
        let mut command = Command::new(program);
        command
            .current_dir(self.0.path())
            .env("PATH", std::env::join_paths(folders).unwrap())
            .env_remove("CLICOLOR_FORCE");
        command
    }

    /// `mcpassay` with arguments split as a shell would.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(BINARY);
        command.args(shell_words::split(arguments).unwrap());
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        self.command(arguments).output().unwrap().into()
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Ran {
    #[track_caller]
    pub fn ends(self, code: i32, saying: &str) -> Self {
        let printed = format!("{}{}", self.stdout, self.stderr);
        assert!(self.code == code && printed.contains(saying), "exit {}, and printed:\n{printed}", self.code);
        self
    }

    /// What `--format json` printed.
    #[track_caller]
    pub fn report(&self) -> Report {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    #[track_caller]
    pub fn failures(&self) -> Vec<CheckResult> {
        self.report().results.into_iter().filter(|result| result.status == Status::Fail).collect()
    }
}

impl Server {
    pub fn under(layer: Layer) -> Self {
        let runtime = tokio::runtime::Runtime::new().unwrap();
        Self { served: runtime.block_on(reference::serve_demo(&layer)).unwrap(), runtime }
    }

    pub fn origin(&self) -> &str {
        self.served.origin()
    }

    pub fn url(&self) -> String {
        format!("{}/mcp", self.origin())
    }
}

/// An answer with this status and header, and no body.
pub fn with_header(status: u16, name: &'static str, value: &str) -> Reply {
    let mut response = mcpassay_protocol::http::empty_response(status.try_into().unwrap());
    response.headers_mut().insert(name, value.parse().unwrap());
    Reply::Http(response)
}

/// A port that nothing listened on a moment ago.
pub fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}
