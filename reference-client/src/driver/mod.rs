//! The client with nobody at the keyboard: a tour of all that a server offers, or a scenario of the official
//! conformance suite.

mod auth;
mod official;
mod tour;
mod unattended;

use std::sync::Arc;

pub use official::{Scenario, ScenarioError};
pub use unattended::Unattended;

use self::tour::Tour;
use crate::{Client, Error, Options, Server};

/// One thing that the driver tried.
#[derive(Clone, Debug)]
pub struct Step {
    /// The method, and the name or URI that it was used on. That part is the server's text.
    pub action: String,
    pub outcome: Outcome,
}

#[derive(Clone, Debug)]
pub enum Outcome {
    /// With a few words on the result, or none.
    Worked(String),
    /// Nothing went wrong, but it was not done, for this reason.
    Skipped(String),
    Failed(Error),
}

#[derive(Clone)]
pub struct Driver {
    pub options: Options,
    /// With none, it takes the tour.
    pub scenario: Option<Scenario>,
    /// Calls only the tools that are marked `readOnlyHint`.
    pub read_only: bool,
}

impl Default for Driver {
    fn default() -> Self {
        let options = Options { host: Arc::new(Unattended::new(|_| {})), ..Options::default() };
        Self { options, scenario: None, read_only: false }
    }
}

impl Driver {
    /// Connects, acts and disconnects, going on after a failed step. Gives the number of steps that failed,
    /// or the error that kept it from connecting.
    pub async fn run(mut self, mut server: Server, mut on_step: impl FnMut(Step) + Send) -> Result<usize, Error> {
        if let Some(scenario) = &self.scenario {
            scenario.adjust(&mut self.options);
            scenario.authorize(&mut server);
        }
        let client = Client::connect(server, self.options).await?;
        let mut failures = 0;
        let mut record = |step: Step| {
            failures += usize::from(matches!(step.outcome, Outcome::Failed(_)));
            on_step(step);
        };
        let mut tour = Tour::begin(&client, self.read_only, &mut record);
        match &self.scenario {
            Some(scenario) => scenario.act(&mut tour).await,
            None => tour.everything().await,
        }
        client.close().await;
        Ok(failures)
    }
}
