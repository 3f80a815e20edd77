//! The one moment at which everything in a release seems to have been made.

use std::env;

use time::OffsetDateTime;

use crate::Error;

/// The start of 1980, which is the earliest time that a zip file can hold.
const DEFAULT: u32 = 315_532_800;

/// Seconds since the start of 1970.
#[derive(Debug, Clone, Copy)]
pub struct Epoch(pub u32);

impl Epoch {
    /// The variable by which builds agree on the time.
    pub const VARIABLE: &str = "SOURCE_DATE_EPOCH";

    /// That variable's value, or the start of 1980 if it is unset or empty.
    pub fn from_environment() -> Result<Epoch, Error> {
        let text = env::var_os(Epoch::VARIABLE).unwrap_or_default();
        match text.to_string_lossy().trim() {
            "" => Ok(Epoch(DEFAULT)),
            text => text
                .parse()
                .map(Epoch)
                .map_err(|_| Error::Epoch(text.to_owned())),
        }
    }

    pub(crate) fn for_zip(self) -> zip::DateTime {
        let at = OffsetDateTime::from_unix_timestamp(self.0.into()).expect("it is before 2107");
        let (year, month, day) = (at.year() as u16, at.month().into(), at.day());
        let (hour, minute, second) = at.to_hms();
        // The default is the start of 1980.
        zip::DateTime::from_date_and_time(year, month, day, hour, minute, second)
            .unwrap_or_default()
    }
}
