//! An allowance of work.

#[derive(Debug)]
pub struct Meter(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exhausted;

impl Meter {
    pub fn new(allowance: usize) -> Self {
        Self(allowance)
    }

    pub fn spend(&mut self, amount: usize) -> Result<(), Exhausted> {
        self.0 = self.0.checked_sub(amount).ok_or(Exhausted)?;
        Ok(())
    }
}
