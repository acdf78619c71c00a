//! Whole listings, through all their pages.

use mcpassay_protocol::jsonrpc::code;
use serde_json::{Value, json};

use crate::{Client, Error, limits};

impl Client {
    pub async fn list_resources(&self) -> Result<Vec<Value>, Error> {
        self.list("resources/list", "resources").await
    }

    pub async fn list_resource_templates(&self) -> Result<Vec<Value>, Error> {
        self.list("resources/templates/list", "resourceTemplates").await
    }

    pub async fn list_prompts(&self) -> Result<Vec<Value>, Error> {
        self.list("prompts/list", "prompts").await
    }

    /// The items under `member` on every page. If a cursor has gone stale, it starts over once.
    pub(crate) async fn list(&self, method: &str, member: &str) -> Result<Vec<Value>, Error> {
        let mut listing = Listing::default();
        match self.read_pages(method, member, &mut listing).await {
            Err(error) if listing.pages > 0 && error.has_code(code::INVALID_PARAMS) => {
                self.peer().cache.forget(method);
                listing = Listing::default();
                self.read_pages(method, member, &mut listing).await?;
            }
            outcome => outcome?,
        }
        Ok(listing.items)
    }

    async fn read_pages(&self, method: &str, member: &str, listing: &mut Listing) -> Result<(), Error> {
        let mut params = json!({});
        while let Some(cursor) = listing.add(self.cached(method, params).await?, member)? {
            params = json!({"cursor": cursor});
        }
        Ok(())
    }
}

#[derive(Default)]
struct Listing {
    items: Vec<Value>,
    pages: usize,
    bytes: usize,
}

impl Listing {
    /// Takes in a page, and gives the cursor of the next. The empty string is a cursor like any other.
    fn add(&mut self, mut page: Value, member: &str) -> Result<Option<String>, Error> {
        self.pages += 1;
        self.bytes += page.to_string().len();
        if self.bytes > limits::LISTING_BYTES {
            return Err(Error::Limit { limit: limits::LISTING_BYTES, of: "bytes in a listing" });
        }
        let Value::Array(items) = page[member].take() else {
            return Err(Error::invalid(format!("`{member}` is not an array")));
        };
        self.items.extend(items);
        match page["nextCursor"].take() {
            Value::Null => Ok(None),
            Value::String(_) if self.pages == limits::PAGES => Err(Error::Limit { limit: limits::PAGES, of: "pages" }),
            Value::String(cursor) => Ok(Some(cursor)),
            _ => Err(Error::invalid("`nextCursor` is not a string")),
        }
    }
}
