//! The mcpassay harness. Data flows one way: target, discover, plan, run, transcript, judge, results, report.

pub mod baseline;
pub mod cli;
pub mod fuzz;
pub mod interrupt;
pub mod mcp_json;
pub mod process;
pub mod report;
pub mod results;
pub mod secrets;
