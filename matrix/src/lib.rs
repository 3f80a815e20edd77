//! From config to cases to verdicts, as a stream of events.
