//! Draws TeX formulas and Mermaid diagrams into pixels. It has no API for hosts.

#![doc(hidden)]
#![cfg(any(feature = "diagrams", feature = "formulas"))]

#[cfg(feature = "diagrams")]
pub mod diagram;
mod fonts;
#[cfg(feature = "formulas")]
pub mod formula;
mod ink;

pub use fonts::Font;
