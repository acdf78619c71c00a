//! The resolver on the schemas of `fuzz schema`. The input makes the generator's choices.

use mcpassay::fuzz::schema::generate;
use mcpassay_protocol::json::{self, JsonError};

use crate::{input::Choices, resolver_raw::resolves_soundly};

pub fn check(data: &[u8]) {
    let case = generate::case(&mut Choices::new(data));
    match json::parse(case.text().as_bytes()) {
        Ok(schema) => resolves_soundly(&schema),
        Err(error) => assert_eq!(error, JsonError::TooDeep, "{}", case.shown()),
    }
}
