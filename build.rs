//! Embeds `suites/` as JSON, which the binary reads far faster than YAML.

use std::{env, error::Error, fs, path::Path};

use serde_json::Value;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=suites");
    let out = env::var("OUT_DIR")?;
    for (name, folders) in [("checks", ["server", "client"]), ("ledger", ["ledger/server", "ledger/client"])] {
        let mut entries = Vec::new();
        for folder in folders {
            entries.extend(read_folder(&Path::new("suites").join(folder))?);
        }
        fs::write(Path::new(&out).join(format!("{name}.json")), serde_json::to_vec(&entries)?)?;
    }
    Ok(())
}

fn read_folder(folder: &Path) -> Result<Vec<Value>, Box<dyn Error>> {
    let mut files: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|file| file.path()).collect();
    files.sort();
    let mut entries = Vec::new();
    for file in files {
        let options = serde_saphyr::options! { strict_booleans: true };
        match serde_saphyr::from_str_with_options::<Vec<Value>>(&fs::read_to_string(&file)?, options) {
            Ok(list) => entries.extend(list),
            Err(error) => panic!("{}: {error}", file.display()),
        }
    }
    Ok(entries)
}
