//! Drafts, and what sending one turns into.
