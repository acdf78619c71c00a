//! Registration, changes to the catalog, and resources.

use std::future::ready;

use futures_util::{FutureExt, future::BoxFuture};
use mcpassay_protocol::meta;
use mcpassay_reference_server::{
    Call, Decision, Error, Identity, Output, Provider, Resource, Result, Template, Tool, content,
};
use serde_json::{Value, json};

use crate::support::*;

async fn names(client: &Client) -> Vec<Value> {
    client.list("tools/list", "tools").await.iter().map(|tool| tool["name"].clone()).collect()
}

#[test]
fn a_faulty_definition_is_refused_with_its_cause() {
    let with_property = |schema| tool("t").input(json!({"type": "object", "properties": {"p": schema}}));
    let template = |text| Template::new(text, "t", |_| ready(Ok(Output::contents([]))));
    for (builder, cause) in [
        (builder().tool(tool("two words")), "name"),
        (builder().tool(tool("t")).tool(tool("t")), "twice"),
        (builder().tool(tool("t").input(json!({"type": "array"}))), "/inputSchema/type"),
        (builder().tool(with_property(json!({"$ref": "#/$defs/missing"}))), "inputSchema is unusable"),
        (builder().tool(with_property(json!({"description": "x".repeat(70_000)}))), "inputSchema is unusable"),
        (builder().tool(with_property(json!({"type": "number", "x-mcp-header": "P"}))), "x-mcp-header"),
        (builder().tool(tool("t").icons(json!([{"src": "file:///icon.png"}]))), "/icons/0"),
        (builder().resource(Resource::text("no scheme", "r", "text/plain", "")), "not a URI"),
        (builder().template(template("a://{+path}")), "plain variable"),
        (builder().template(template("a://{x}/{x}")), "twice"),
        (builder().template(template("a://fixed")), "no variable"),
        (builder().server_info(json!({"name": "n"})), "/version"),
        (builder().secret("short"), "32 bytes"),
        (builder().anonymous_resources(), "authorizer"),
    ] {
        let error = builder.build().unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[tokio::test]
async fn a_recursive_schema_is_advertised_as_written_and_enforced() {
    let schema = json!({"type": "object", "properties": {"next": {"$ref": "#", "description": "A sibling"}}});
    let client = Client::new(&builder().tool(tool("t").input(schema.clone())).build().unwrap());
    assert_eq!(client.list("tools/list", "tools").await[0]["inputSchema"], schema);
    assert_eq!(text(&client.call("t", json!({"next": {"next": {}}})).await), "done");
    assert!(text(&client.call("t", json!({"next": {"next": 1}})).await).contains("/next/next"));
}

#[tokio::test]
async fn capabilities_follow_the_catalog() {
    let gateway = builder().build().unwrap();
    let client = Client::new(&gateway);
    assert_eq!(client.request("server/discover", json!({})).await["result"]["capabilities"], json!({}));
    assert_eq!(code(&client.request("tools/list", json!({})).await), -32601);
    gateway.catalog().tools.upsert(tool("t")).unwrap();
    gateway.catalog().tools.clear();
    let declared = client.request("server/discover", json!({})).await;
    assert_eq!(declared["result"]["capabilities"], json!({"tools": {"listChanged": true}, "logging": {}}));
    assert!(names(&client).await.is_empty());
}

#[tokio::test]
async fn changes_are_atomic_and_a_sync_happens_only_when_something_differs() {
    let gateway = builder().tool(tool("a").gate(|_| ready(Ok(Decision::Proceed(Value::Null))))).build().unwrap();
    let (client, tools) = (Client::new(&gateway), &gateway.catalog().tools);
    assert!(tools.replace([tool("b"), tool("bad name")]).is_err());
    assert!(tools.upsert(tool("a")).unwrap_err().reason.contains("gate"));
    assert_eq!(names(&client).await, ["a"]);

    assert_eq!(tools.sync([tool("c"), tool("b")]), Ok(true));
    assert!(tools.remove("c"));
    assert_eq!(tools.sync([tool("b"), tool("c")]), Ok(false));
    assert_eq!(names(&client).await, ["b"]);
    assert_eq!(tools.sync([tool("b"), tool("c").metadata(json!(2))]), Ok(true));
    tools.clear();
    assert_eq!(tools.sync([tool("b"), tool("c").metadata(json!(2))]), Ok(true));
    assert_eq!(names(&client).await, ["b", "c"]);
}

#[tokio::test]
async fn a_listener_hears_only_what_it_asked_for() {
    let gateway = demo();
    let client = Client::new(&gateway);
    let filter = json!({"toolsListChanged": true, "resourceSubscriptions": ["demo://notes"]});
    let request = client.message("subscriptions/listen", json!({"notifications": filter}));
    let mut stream = client.post(&request).await;
    assert_eq!(stream.message().await.unwrap()["params"]["notifications"], filter);
    gateway.catalog().prompts.clear();
    gateway.resource_updated("demo://about");
    client.call("notes_create", json!({"text": "hi"})).await;
    gateway.catalog().tools.remove("add");
    for method in ["notifications/resources/updated", "notifications/tools/list_changed"] {
        let heard = stream.message().await.unwrap();
        assert_eq!(
            (&heard["method"], meta::of_request(&heard, meta::SUBSCRIPTION_ID)),
            (&method.into(), request.get("id"))
        );
    }
}

#[tokio::test]
async fn a_malformed_result_never_reaches_the_client() {
    let giving = |name, output: Output| Tool::new(name, "A tool.", move |_| ready(Ok(output.clone())));
    let schema = json!({"type": "object", "required": ["sum"]});
    let gateway = builder()
        .tool(giving("unstructured", Output::text("3")).output(schema.clone()))
        .tool(giving("mismatched", Output::structured(json!({"total": 3}))).output(schema))
        .tool(giving("shapeless", Output::content([json!({"type": "image", "data": "AAAA"})])))
        .build();
    let client = Client::new(&gateway.unwrap());
    for name in ["unstructured", "mismatched", "shapeless"] {
        let response = client.call(name, json!({})).await;
        assert_eq!((text(&response), &response["result"]["isError"]), ("Internal error", &json!(true)));
    }
}

/// Has `a://2` and `a://3`, and crashes on `a://crash`.
struct Files;

impl Provider for Files {
    fn list<'a>(&'a self, _: Option<&'a Identity>) -> BoxFuture<'a, Result<Vec<Value>>> {
        ready(Ok(vec![json!({"uri": "a://3", "name": "provided"}), json!({"uri": "a://2", "name": "provided"})]))
            .boxed()
    }

    fn read(&self, call: Call) -> BoxFuture<'_, Result<Output>> {
        ready(match call.target.as_str() {
            "a://2" | "a://3" => Ok(Output::contents([content::text_contents(&call.target, "text/plain", "provided")])),
            "a://crash" => Err(Error::crashed("disk on fire")),
            _ => Ok(Output::contents([])),
        })
        .boxed()
    }
}

#[tokio::test]
async fn providers_merge_with_the_registry_and_take_precedence() {
    let registered = |uri| Resource::text(uri, "registered", "text/plain", "registered");
    let builder = ["a://1", "a://2", "a://4"].map(registered).into_iter().fold(builder(), |all, one| all.resource(one));
    let client = Client::new(&builder.provider(Files).page_size(1).build().unwrap());
    let listed = client.list("resources/list", "resources").await;
    assert_eq!(
        listed.iter().map(|it| &it["name"]).collect::<Vec<_>>(),
        ["registered", "provided", "provided", "registered"]
    );
    for resource in listed {
        let read = client.request("resources/read", json!({"uri": resource["uri"]})).await;
        assert_eq!(read["result"]["contents"][0]["text"], resource["name"]);
    }
    assert_eq!(code(&client.request("resources/read", json!({"uri": "a://5"})).await), -32602);
    let crashed = client.request("resources/read", json!({"uri": "a://crash"})).await;
    assert_eq!(crashed["error"], json!({"code": -32603, "message": "Internal error"}));
}

#[tokio::test]
async fn templates_match_and_complete() {
    let client = Client::new(&demo());
    let read = client.request("resources/read", json!({"uri": "demo://journeys/a%20b/c"})).await;
    assert_eq!(read["result"]["contents"][0]["text"], "a%20b c");
    assert_eq!(code(&client.request("resources/read", json!({"uri": "demo://journeys/a/b/c"})).await), -32602);

    let complete = async |uri: &str, name: &str, value: &str| {
        let (reference, argument) =
            (json!({"type": "ref/resource", "uri": uri}), json!({"name": name, "value": value}));
        let params = json!({"ref": reference, "argument": argument, "context": {"arguments": {"from": "mars"}}});
        client.request("completion/complete", params).await["result"]["completion"].take()
    };
    assert_eq!(complete("demo://journeys/{from}/{to}", "to", "m").await["values"], json!(["mercury"]));
    let many = complete("demo://numbers/{number}", "number", "").await;
    assert_eq!(
        (many["values"].as_array().unwrap().len(), &many["total"], &many["hasMore"]),
        (100, &json!(1000), &json!(true))
    );
}
