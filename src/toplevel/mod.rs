//! The toplevel: runs what a user types, and shows the answers and errors as the prompt does.
//!
//! A [`Session`] is an engine that reports to its user. Answers go to `user_output` and messages to
//! `user_error`, through the engine's own streams, so that they keep their order with the program's
//! output. Line editing and the command line are the client's business.

mod answer;
pub mod compare;
mod fixture;
mod forbidden;
mod goal;
mod input;
mod monitor;
mod notices;
pub mod qa;
mod qualified;
mod query;
mod session;
mod sliced;
mod trial;
mod turbo;

pub use crate::builtins::system::coverage::CoverageReport;
pub use crate::host::{Content, Terminal};
pub use fixture::{Comparison, TRANSCRIPT_LIMIT, Transcript, UnitTestCounts};
pub use forbidden::Forbidden;
pub use goal::Outcome;
pub use input::{is_blank, query_end};
pub use query::Paging;
pub use session::{MessageCounts, Session, Settings, allows_colour};
pub use sliced::{Asked, Progress, Step};
pub use trial::{Allowance, Cause, Complaint, Ending, Limit, Reply, Trial};
pub use turbo::TurboProgram;
