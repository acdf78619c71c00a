//! `mcpassay schema` and `mcpassay fuzz schema` as a user runs them.

mod commands;
#[cfg(unix)]
mod fuzzing;
mod properties;
#[path = "../support/mod.rs"]
mod support;

use std::{
    io::Write,
    process::{Child, Command, Stdio},
};

use support::Ran;

fn start(arguments: &[&str]) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mcpassay"));
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn finish(child: Child) -> Ran {
    child.wait_with_output().unwrap().into()
}

fn run(arguments: &[&str], input: impl Into<Vec<u8>>) -> Ran {
    let mut child = start(arguments);
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.into());
    std::thread::spawn(move || stdin.write_all(&input));
    finish(child)
}
