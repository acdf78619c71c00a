//! The test tools that SDKs already offer for the official conformance suite.

use globset::Glob;

use crate::discover::{List, Offer};

/// What `--fixtures` allows.
const TOOLS: [&str; 33] = [
    "confirm_delete",
    "failing_job",
    "greet",
    "json_schema_2020_12_tool",
    "multi_input",
    "protocol_error_job",
    "slow_compute",
    "test_audio_content",
    "test_elicitation",
    "test_elicitation_sep1034_defaults",
    "test_elicitation_sep1330_enums",
    "test_embedded_resource",
    "test_error_handling",
    "test_image_content",
    "test_input_required_result_capabilities",
    "test_input_required_result_elicitation",
    "test_input_required_result_list_roots",
    "test_input_required_result_multi_round",
    "test_input_required_result_multiple_inputs",
    "test_input_required_result_request_state",
    "test_input_required_result_sampling",
    "test_input_required_result_tampered_state",
    "test_logging_tool",
    "test_missing_capability",
    "test_multiple_content_types",
    "test_reconnection",
    "test_sampling",
    "test_simple_text",
    "test_streaming_elicitation",
    "test_tool_with_logging",
    "test_tool_with_progress",
    "test_tool_with_task",
    TOOL_TRIGGER,
];
/// These two announce a change of their list. Servers need not list them.
pub const TOOL_TRIGGER: &str = "test_trigger_tool_change";
pub const PROMPT_TRIGGER: &str = "test_trigger_prompt_change";

/// A few of the names are ordinary, so one or two prove nothing.
const RECOGNISED_FROM: usize = 4;

pub fn globs() -> impl Iterator<Item = Glob> {
    TOOLS.into_iter().chain([PROMPT_TRIGGER]).filter_map(|name| Glob::new(name).ok())
}

pub fn are_offered(offer: &Offer) -> bool {
    offer.catalog.listing(List::Tools).keys().filter(|name| TOOLS.contains(name)).count() >= RECOGNISED_FROM
}
