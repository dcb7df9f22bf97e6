//! Tests against real OpenCode, a real window and a real browser: see `tests/real`.
