//! Drafts, and the rules for what they turn into.

mod chip;
mod content;
mod draft;
mod drafts;

pub use chip::Chip;
pub use content::Content;
pub use draft::{Draft, Editing, MAX_EXPANDED_BYTES, MAX_PASTE_BYTES, PasteTooLarge};
pub use drafts::{Drafts, Offer, OfferCause};
