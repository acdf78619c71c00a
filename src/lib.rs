//! The mcpassay harness. Data flows one way: target, discover, plan, run, transcript, judge, results, report.

pub mod baseline;
pub mod cases;
pub mod catalogue;
pub mod cli;
pub mod client;
pub mod config;
pub mod discover;
pub mod faults;
pub mod fuzz;
pub mod interrupt;
pub mod limits;
pub mod mcp_json;
pub mod probe;
pub mod process;
pub mod reference;
pub mod report;
pub mod results;
pub mod rules;
pub mod run;
pub mod secrets;
pub mod snapshot;
pub mod suggest;
pub mod tap;
pub mod target;
pub mod transcript;
pub mod verdict;
