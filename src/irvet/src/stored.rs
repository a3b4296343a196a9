//! The JSON files that outlive a run. Each carries the version of its format.

use std::io;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::files::{self, FileError};

/// Raised when an older release would misread a file. Every older format stays readable.
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format: u32,
    #[serde(flatten)]
    contents: T,
}

pub(crate) fn to_json(contents: &impl Serialize) -> String {
    let json = serde_json::to_string_pretty(&Versioned { format: FORMAT, contents });
    json.expect("stored types have string keys") + "\n"
}

pub(crate) fn read<T: DeserializeOwned>(path: &Path) -> Result<T, FileError> {
    let bytes = files::read_bytes(path)?;
    let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let parse = || -> io::Result<T> {
        let Versioned { format, contents: () } = serde_json::from_slice(json)?;
        if format > FORMAT {
            let why = format!(
                "it has format {format}, from a later release of irvet; this one reads up to {FORMAT}"
            );
            return Err(io::Error::other(why));
        }
        Ok(serde_json::from_slice(json)?)
    };
    parse().map_err(FileError::reading(path))
}

/// Stores a type by its `Display` and `FromStr`.
pub(crate) mod as_text {
    use std::fmt::Display;
    use std::str::FromStr;

    use serde::{Deserialize, Deserializer, Serializer, de};

    pub(crate) fn serialize<S: Serializer>(value: &impl Display, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(value)
    }

    pub(crate) fn deserialize<'de, T, D>(from: D) -> Result<T, D::Error>
    where
        T: FromStr<Err: Display>,
        D: Deserializer<'de>,
    {
        String::deserialize(from)?.parse().map_err(de::Error::custom)
    }
}

/// Eight hexadecimal digits that stand for `text` in a file name.
pub(crate) fn short_hash(text: &str) -> String {
    format!("{:08x}", crc32fast::hash(text.as_bytes()))
}
