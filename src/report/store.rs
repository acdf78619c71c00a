//! Files that mcpassay writes and reads back: versioned JSON, replaced atomically.

use std::{
    fs::{self, File},
    io::{Read, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tempfile::NamedTempFile;

use super::words::is_hidden;

/// Larger files are refused.
pub const MAX_FILE_BYTES: u64 = 256 << 20;

/// Indented JSON with a final line break, safe to print on a terminal.
pub fn to_json(value: &impl Serialize) -> serde_json::Result<String> {
    let json = serde_json::to_string_pretty(value)?;
    let mut text = String::with_capacity(json.len() + 1);
    for character in json.chars() {
        // serde_json leaves C1 controls and direction marks as they are. They can only be inside a string.
        if character != '\n' && is_hidden(character) {
            text += &format!("\\u{:04x}", u32::from(character));
        } else {
            text.push(character);
        }
    }
    Ok(text + "\n")
}

/// A UTF-8 file's text, without a byte order mark.
pub fn read_text(path: &Path) -> anyhow::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_FILE_BYTES, "it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20);
    let text = str::from_utf8(&bytes).context("it is not UTF-8 text; save it as UTF-8")?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

/// Reads a JSON object whose `format` member is at most `newest`.
pub fn read_json<T: DeserializeOwned>(path: &Path, newest: u32) -> anyhow::Result<T> {
    #[derive(Deserialize)]
    #[serde(expecting = "an object with a `format` number")]
    struct Versioned {
        format: u32,
    }

    let text = read_text(path)?;
    let Versioned { format } = serde_json::from_str(&text).map_err(|error| match error.is_data() {
        true => anyhow::Error::new(error),
        false => anyhow::Error::new(error).context("it is not plain JSON, which has no comments or trailing commas"),
    })?;
    ensure!(
        format <= newest,
        "it has format {format}, and this mcpassay reads up to format {newest}; upgrade mcpassay"
    );
    Ok(serde_json::from_str(&text)?)
}

/// A file's new contents, on disk beside it under a temporary name. Dropping it leaves the file as it was.
pub struct Staged {
    file: NamedTempFile,
    path: PathBuf,
}

impl Staged {
    pub fn new(path: &Path, contents: &str) -> anyhow::Result<Self> {
        let stage = || -> std::io::Result<Self> {
            // Following a link here keeps it a link.
            let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
            let create = |name: &Path| File::create_new(name);
            let mut file =
                tempfile::Builder::new().prefix(".mcpassay-").make_in(path.parent().unwrap_or(&path), create)?;
            file.as_file_mut().write_all(contents.as_bytes())?;
            file.as_file().sync_data()?;
            Ok(Self { file, path })
        };
        stage().with_context(|| format!("cannot write {}", path.display()))
    }

    pub fn commit(self) -> anyhow::Result<()> {
        let Self { file, path } = self;
        file.persist(&path)
            .map(drop)
            .map_err(|failed| failed.error)
            .with_context(|| format!("cannot write {}", path.display()))
    }
}

/// Replaces a file whole, or not at all.
pub fn write(path: &Path, contents: &str) -> anyhow::Result<()> {
    Staged::new(path, contents)?.commit()
}
