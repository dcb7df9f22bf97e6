//! The rows that a view shows of a transcript.
