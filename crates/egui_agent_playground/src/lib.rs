//! A scripted backend in the same process, for demos without a server and for hosts' tests.

#[doc(hidden)]
pub mod scripts;
