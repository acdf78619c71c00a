//! A notebook server on rmcp, which serves both eras.

use std::{
    error::Error,
    sync::{LazyLock, Mutex},
    time::Duration,
};

use rmcp::{
    Json, RoleServer, ServerHandler, ServiceExt,
    handler::server::{
        router::{prompt::PromptRouter, tool::ToolRouter},
        tool::InputResponses,
        wrapper::Parameters,
    },
    model::*,
    prompt, prompt_handler, prompt_router,
    schemars::{self, JsonSchema},
    service::RequestContext,
    tool, tool_handler, tool_router,
    transport::streamable_http_server::{StreamableHttpService, session::local::LocalSessionManager},
};
use serde::{Deserialize, Serialize};

const ICON: &str = "data:image/png;base64,\
    iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const LANGUAGES: [&str; 3] = ["javascript", "python", "rust"];

// A modern request gets a handler of its own, so what they share is built once.
static TOOLS: LazyLock<ToolRouter<Notebook>> = LazyLock::new(Notebook::tool_router);
static PROMPTS: LazyLock<PromptRouter<Notebook>> = LazyLock::new(Notebook::prompt_router);
static NOTES: LazyLock<Mutex<Vec<String>>> = LazyLock::new(|| Mutex::new(vec!["Buy milk.".into()]));

type Context = RequestContext<RoleServer>;

#[derive(Deserialize, JsonSchema)]
struct Terms {
    a: f64,
    b: f64,
}

#[derive(Serialize, JsonSchema)]
struct Sum {
    sum: f64,
}

#[derive(Deserialize, JsonSchema)]
struct Place {
    #[schemars(extend("x-mcp-header" = "Region"))]
    region: String,
}

#[derive(Deserialize, JsonSchema)]
struct Count {
    #[schemars(range(min = 1, max = 10))]
    to: u8,
}

#[derive(Deserialize, JsonSchema)]
struct Note {
    note: String,
}

#[derive(Deserialize, JsonSchema)]
struct Review {
    language: String,
}

#[derive(Clone)]
struct Notebook;

fn internal(error: impl ToString) -> ErrorData {
    ErrorData::internal_error(error.to_string(), None)
}

#[tool_router]
impl Notebook {
    /// Adds two numbers.
    #[tool(annotations(read_only_hint = true))]
    fn add(&self, Parameters(Terms { a, b }): Parameters<Terms>) -> Json<Sum> {
        Json(Sum { sum: a + b })
    }

    /// Tells the weather in a region.
    #[tool(annotations(read_only_hint = true))]
    fn weather(&self, Parameters(Place { region }): Parameters<Place>) -> String {
        format!("It is sunny in {region}.")
    }

    /// Counts, with progress.
    #[tool(annotations(read_only_hint = true))]
    async fn count(&self, Parameters(Count { to }): Parameters<Count>, context: Context) -> Result<String, ErrorData> {
        for step in 1..=to {
            if let Some(token) = context.meta.get_progress_token() {
                let progress = ProgressNotificationParam::new(token, step.into()).with_total(to.into());
                context.peer.notify_progress(progress).await.map_err(internal)?;
            }
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        Ok(format!("Counted to {to}."))
    }

    /// Asks for your name and greets you.
    #[tool(annotations(read_only_hint = true))]
    async fn greet(
        &self,
        InputResponses(given): InputResponses,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let question = ElicitRequest::new(ElicitRequestParams::FormElicitationParams {
            meta: None,
            message: "What is your name?".into(),
            requested_schema: ElicitationSchema::builder().required_string("name").build().map_err(internal)?,
        });
        let answer = if context.protocol_version().is_some_and(|version| version < ProtocolVersion::V_2026_07_28) {
            let reply = context.peer.send_request(ServerRequest::ElicitRequest(question)).await.map_err(internal)?;
            rmcp::serde_json::to_value(reply).map_err(internal)?
        } else if let Some(answer) = given.and_then(|mut given| given.remove("person")) {
            answer
        } else {
            let requests = InputRequests::from([("person".into(), InputRequest::Elicitation(question))]);
            return Ok(InputRequiredResult::new(Some(requests), None).into());
        };
        let name = answer["content"]["name"].as_str().unwrap_or("stranger");
        Ok(CallToolResult::success(vec![ContentBlock::text(format!("Hello, {name}!"))]).into())
    }

    /// Saves a note.
    #[tool]
    fn add_note(&self, Parameters(Note { note }): Parameters<Note>) -> Result<String, ErrorData> {
        let mut notes = NOTES.lock().map_err(internal)?;
        notes.push(note);
        Ok(format!("Saved as note {}.", notes.len() - 1))
    }
}

#[prompt_router]
impl Notebook {
    /// Asks for a code review.
    #[prompt]
    async fn review(&self, Parameters(Review { language }): Parameters<Review>) -> Vec<PromptMessage> {
        vec![PromptMessage::new_text(Role::User, format!("Review my {language} code."))]
    }
}

#[tool_handler(router = TOOLS)]
#[prompt_handler(router = PROMPTS)]
impl ServerHandler for Notebook {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder().enable_completions().enable_prompts().enable_resources();
        let icon = Icon::new(ICON).with_mime_type("image/png").with_sizes(vec!["1x1".into()]);
        ServerConfig::new(capabilities.enable_tools().build())
            .with_server_info(Implementation::new("notebook", "1.0.0").with_icons(vec![icon]))
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListResourcesResult, ErrorData> {
        Ok(ListResourcesResult::with_all_items(vec![
            Resource::new("notes://all", "notes").with_mime_type("text/plain"),
        ]))
    }

    async fn list_resource_templates(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        Ok(ListResourceTemplatesResult::with_all_items(vec![ResourceTemplate::new("notes://note/{id}", "note")]))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let notes = NOTES.lock().map_err(internal)?;
        let text = match request.uri.strip_prefix("notes://note/") {
            Some(id) => id.parse().ok().and_then(|id: usize| notes.get(id).cloned()),
            None => (request.uri == "notes://all").then(|| notes.join("\n")),
        };
        let text = text.ok_or_else(|| ErrorData::resource_not_found("No such note", None))?;
        Ok(ReadResourceResult::new(vec![ResourceContents::text(text, request.uri)]).into())
    }

    async fn complete(&self, request: CompleteRequestParams, _: Context) -> Result<CompleteResult, ErrorData> {
        let argument = request.argument;
        let names =
            LANGUAGES.into_iter().filter(|name| argument.name == "language" && name.starts_with(&argument.value));
        Ok(CompleteResult::new(CompletionInfo::new(names.map(String::from).collect()).map_err(internal)?))
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [] => drop(Notebook.serve(rmcp::transport::stdio()).await?.waiting().await?),
        [option, port] if option == "--port" => {
            let sessions = LocalSessionManager::default().into();
            let service = StreamableHttpService::new(|| Ok(Notebook), sessions, Default::default());
            let listener = tokio::net::TcpListener::bind(("127.0.0.1", port.parse()?)).await?;
            // Or each answer in two pieces waits for an acknowledgment, which would be unfair in the benchmark.
            let listener = axum::serve::ListenerExt::tap_io(listener, |stream| drop(stream.set_nodelay(true)));
            axum::serve(listener, axum::Router::new().route_service("/mcp", service)).await?;
        }
        _ => return Err("usage: rmcp-server [--port N]".into()),
    }
    Ok(())
}
