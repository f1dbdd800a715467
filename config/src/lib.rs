//! The house file: types with units, and validation that names file, line and key.
//!
//! `reader` walks the TOML and knows nothing of heating. `sections` has a file for each table, which
//! asks the reader for its keys: a key that no section asks for is a mistake.
//!
//! ```
//! use hearth_config::House;
//!
//! let errors = House::parse("[mqtt]\nhots = \"pi\"", "hearth.toml".as_ref()).unwrap_err();
//! assert_eq!(errors.to_string(), "hearth.toml:2: mqtt.hots: unknown key; did you mean `host`?");
//! ```

mod advice;
mod compat;
mod duration;
mod errors;
mod id;
mod load;
mod model;
mod reader;
mod sections;
mod source;
mod spelling;
mod units;
mod url;

pub use compat::*;
pub use duration::{BadDuration, parse_duration};
pub use errors::Errors;
pub use id::{BadId, Id};
pub use model::*;
pub use sections::has_thermostat_profile;
pub use source::Source;
pub use spelling::nearest;
pub use units::{Delta, Temperature, Units};
pub use url::{BadUrl, Url};
