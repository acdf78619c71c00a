//! One thing that a server may do to a client, and the checks that judge the client's part.

use mcpassay_protocol::{Revision, Revisions};

use super::{Official, Stage, Visit};
use crate::{
    catalogue::{self, Check},
    verdict::Outcome,
};

pub type Judge = fn(&Visit) -> Outcome;

/// It runs on the revisions and transports of its first check: in each era, on the newest that the client speaks.
#[derive(Debug)]
pub struct Scenario {
    pub name: &'static str,
    pub setup: fn(&mut Stage),
    /// By the id of their check.
    pub judges: &'static [(&'static str, Judge)],
    pub company: Company,
    pub official: Official,
    /// Looks at a launch that went well. Unless it passes, this scenario is not worth a launch.
    pub needs: Judge,
    /// A failure counts only if the first judge of this other scenario passes, which is tried only then.
    pub premise: Option<&'static Scenario>,
    /// The server's revision, where it is not that of the checks.
    pub served: Option<Revision>,
    /// How many origins it needs besides the server's.
    pub origins: usize,
    /// Its judges make nothing of a hang, so the client is not waited for long.
    pub is_brief: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Company {
    /// A sound client works through it and exits 0, so it shares a launch with others of this kind.
    Shares,
    /// It provokes a failure, or would disturb others.
    Alone,
    /// It only changes how the connection opens, and its judges read only that. It joins any one launch.
    Opens,
    /// It asks for a login. It runs alone, after an ordinary login, which is the launch that its `needs` looks at.
    LogsIn,
}

impl Scenario {
    pub const fn new(name: &'static str, setup: fn(&mut Stage), judges: &'static [(&'static str, Judge)]) -> Self {
        Self {
            name,
            setup,
            judges,
            company: Company::Shares,
            official: Official::AnyCall,
            needs: |_| Ok(()),
            premise: None,
            served: None,
            origins: 0,
            is_brief: false,
        }
    }

    pub const fn alone(self) -> Self {
        Self { company: Company::Alone, ..self }
    }

    pub const fn opens(self) -> Self {
        Self { company: Company::Opens, ..self }
    }

    pub const fn official(self, official: Official) -> Self {
        Self { official, ..self }
    }

    /// It is about one tool of its own, which the client must call.
    pub const fn with_tool(self) -> Self {
        self.official(Official::OwnTool).needs(Visit::calls_tools)
    }

    pub const fn needs(self, needs: Judge) -> Self {
        Self { needs, ..self }
    }

    pub const fn given(self, premise: &'static Scenario) -> Self {
        Self { premise: Some(premise), ..self }
    }

    pub const fn served(self, revision: Revision) -> Self {
        Self { served: Some(revision), ..self }
    }

    pub const fn origins(self, origins: usize) -> Self {
        Self { origins, ..self }
    }

    pub const fn brief(self) -> Self {
        Self { is_brief: true, ..self }
    }

    pub fn checks(&self) -> impl Iterator<Item = (&'static Check, Judge)> {
        self.judges.iter().filter_map(|(id, judge)| Some((catalogue::find(id)?, *judge)))
    }

    pub fn lead(&self) -> Option<&'static Check> {
        self.checks().next().map(|(check, _)| check)
    }

    /// The revisions that it may be staged on.
    pub fn revisions(&self) -> Revisions {
        self.served.map(Revisions::only).or(self.lead().map(|check| check.revisions)).unwrap_or_default()
    }
}
