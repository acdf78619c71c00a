//! Which scenarios share a launch, and how a launch that went wrong is taken apart.

use mcpassay_protocol::Revision;

use super::{Company, Contract, Official, Scenario, Visit};

/// What one launch stages.
#[derive(Clone, Debug)]
pub struct Launch {
    pub revision: Revision,
    pub scenarios: Vec<&'static Scenario>,
    /// A scenario that changes only the opening.
    pub rider: Option<&'static Scenario>,
}

impl Launch {
    pub fn of(revision: Revision, scenarios: Vec<&'static Scenario>) -> Self {
        Self { revision, scenarios, rider: None }
    }

    fn has_room_for(&self, newcomer: &Scenario, contract: Contract) -> bool {
        let gets_along = |other: &&Scenario| {
            let suits_driver = other.official.name() == newcomer.official.name()
                && (other.official, newcomer.official) != (Official::OwnTool, Official::OwnTool);
            other.company == Company::Shares && (contract == Contract::Plain || suits_driver)
        };
        newcomer.company == Company::Shares && self.scenarios.iter().all(gets_along)
    }

    /// A rider needs an ordinary server on the lane's revision to open for.
    fn can_carry_rider(&self, revision: Revision) -> bool {
        let is_ordinary =
            |scenario: &&Scenario| scenario.company == Company::Shares || scenario.official == Official::OwnTool;
        self.rider.is_none() && self.revision == revision && self.scenarios.iter().all(is_ordinary)
    }

    /// Each suspect by itself and the others together; without suspects, two halves.
    pub fn split(&self, visit: &Visit) -> Vec<Self> {
        let is_suspect = |scenario: &&Scenario| visit.suspects().any(|suspect| suspect.name == scenario.name);
        let (suspects, others): (Vec<_>, Vec<_>) = self.scenarios.iter().copied().partition(is_suspect);
        let parts = match suspects.is_empty() {
            true => others.chunks(others.len().div_ceil(2)).collect(),
            false => suspects.chunks(1).chain([others.as_slice()]).filter(|part| !part.is_empty()).collect::<Vec<_>>(),
        };
        parts.into_iter().map(|part| Self::of(self.revision, part.to_vec())).collect()
    }
}

/// As few launches as hold all of `scenarios`, each on the revision that comes with it.
pub fn pack(scenarios: impl IntoIterator<Item = (&'static Scenario, Revision)>, contract: Contract) -> Vec<Launch> {
    let (riders, others): (Vec<_>, Vec<_>) =
        scenarios.into_iter().partition(|(scenario, _)| scenario.company == Company::Opens);
    let mut launches: Vec<Launch> = Vec::new();
    for (scenario, revision) in others {
        match launches.iter_mut().find(|launch| launch.revision == revision && launch.has_room_for(scenario, contract))
        {
            Some(launch) => launch.scenarios.push(scenario),
            None => launches.push(Launch::of(revision, vec![scenario])),
        }
    }
    for (rider, revision) in riders {
        match launches.iter_mut().find(|launch| launch.can_carry_rider(revision)) {
            Some(launch) => launch.rider = Some(rider),
            None => launches.push(Launch { rider: Some(rider), ..Launch::of(revision, Vec::new()) }),
        }
    }
    launches
}
