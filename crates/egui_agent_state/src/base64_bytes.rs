//! File contents in saved state: JSON would spend up to four characters on each byte.

use std::sync::Arc;

use base64::{Engine, engine::general_purpose::STANDARD};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

pub fn serialize<S: Serializer>(data: &Option<Arc<[u8]>>, to: S) -> Result<S::Ok, S::Error> {
    data.as_ref().map(|data| STANDARD.encode(data)).serialize(to)
}

pub fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<Option<Arc<[u8]>>, D::Error> {
    Option::<String>::deserialize(from)?
        .map(|text| STANDARD.decode(text).map(Arc::from).map_err(D::Error::custom))
        .transpose()
}
