//! `mcpassay reference audit`: the audit log in a gateway's database.

use std::{io::Write, path::PathBuf};

use clap::builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser};
use mcpassay_reference_server::audit::{Category, Log, MAX_QUERY_ROWS, Outcome, Query};
use serde::de::DeserializeOwned;

use super::Exit;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The file given to `reference server --db`
    #[arg(long, value_name = "FILE")]
    db: PathBuf,
    /// Only rows about this kind of thing
    #[arg(long, value_parser = one_of::<Category>(&["tool", "resource", "task"]))]
    category: Option<Category>,
    /// Only rows about this tool name, resource URI or task id
    #[arg(long)]
    target: Option<String>,
    /// Only rows of this caller
    #[arg(long)]
    subject: Option<String>,
    /// Only rows that ended this way
    #[arg(long, value_parser = one_of::<Outcome>(&["allowed", "denied", "error", "cancelled"]))]
    outcome: Option<Outcome>,
    /// Print at most this many rows
    #[arg(long, default_value_t = 100, value_parser = RangedU64ValueParser::<usize>::new().range(1..=MAX_QUERY_ROWS as u64))]
    limit: usize,
}

impl Args {
    pub async fn run(self) -> anyhow::Result<Exit> {
        let Self { db, category, target, subject, outcome, limit } = self;
        let rows = Log::open(&db)?.query(Query { category, target, subject, outcome, limit: Some(limit) }).await?;
        let mut stdout = std::io::stdout().lock();
        for row in rows {
            writeln!(stdout, "{}", serde_json::to_string(&row)?)?;
        }
        Ok(Exit::Passed)
    }
}

/// Parses a value by the name that it has in a row.
fn one_of<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    names: &[&'static str],
) -> impl TypedValueParser<Value = T> + use<T> {
    PossibleValuesParser::new(names).try_map(|name| serde_json::from_value(name.into()))
}
