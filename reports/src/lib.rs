//! The result model and its console, JUnit, JSON and HTML reports.
