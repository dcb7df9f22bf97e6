//! Markdown, diffs and terminal output, parsed for drawing.
