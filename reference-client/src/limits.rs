//! How much a server can make the client hold or do. The times that a caller may want to change are in
//! [`Options`](crate::Options).

use std::time::Duration;

/// One JSON body, line or event.
pub const MESSAGE_BYTES: usize = 16 << 20;
/// The pages of one listing.
pub const PAGES: usize = 100;
/// The pages of one listing together.
pub const LISTING_BYTES: usize = 32 << 20;
/// The times that one call may ask for input.
pub const ROUNDS: usize = 32;
/// The input requests of one round, or of a task's whole life.
pub const INPUT_REQUESTS: usize = 256;
/// The server's requests that are being answered at once. Further ones wait unread.
pub const SERVER_REQUESTS: usize = 32;
/// The notifications that a subscriber may fall behind by.
pub const UNREAD_NOTIFICATIONS: usize = 256;
/// The reconnections of an event stream in a row that bring no event.
pub const IDLE_RECONNECTIONS: usize = 3;
/// All cached results together.
pub const CACHE_BYTES: usize = 16 << 20;
/// The longest that a result stays fresh, whatever its hint says.
pub const CACHE_TTL: Duration = Duration::from_secs(24 * 60 * 60);
/// The shortest wait before polling or reconnecting, whatever the server asks for.
pub const MIN_PAUSE: Duration = Duration::from_millis(20);
/// The time for a cancellation to be sent.
pub const NOTICE_TIME: Duration = Duration::from_secs(1);
/// The time for a session to be ended.
pub const CLOSE_TIME: Duration = Duration::from_secs(5);
