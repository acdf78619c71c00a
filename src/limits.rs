//! How much of a target's output the harness takes in. Past a limit, the finding names it.

/// Everything that comes back for one request, in bytes.
pub const EXCHANGE_BYTES: usize = 32 << 20;
/// The same once parsed, by estimate.
pub const EXCHANGE_MEMORY: usize = 160 << 20;
/// Messages and events that come back for one request.
pub const EXCHANGE_MESSAGES: usize = 20_000;
/// Pages of one list.
pub const PAGES: usize = 2_500;
/// Entries of one list.
pub const LIST_ENTRIES: usize = 25_000;
/// Redirects followed for one request.
pub const REDIRECTS: usize = 5;
/// An OAuth metadata document, or an answer of an authorization server, in bytes.
pub const DOCUMENT_BYTES: usize = 256 << 10;
/// The authorization servers of one resource that are judged.
pub const ISSUERS: usize = 4;
/// Ids and other values that the rules remember for one connection.
pub const REMEMBERED_VALUES: usize = 50_000;
/// Messages that a client may send in one launch.
pub const VISIT_MESSAGES: usize = 500;
/// All that a client may send in one launch, in bytes.
pub const VISIT_BYTES: usize = 32 << 20;
