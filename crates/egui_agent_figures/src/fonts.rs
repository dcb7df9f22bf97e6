//! Finds a font for each character.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use skrifa::{FontRef, MetadataProvider, Tag};

/// A font file, and the index of a face in it.
pub type Font = (Arc<dyn AsRef<[u8]> + Send + Sync>, u32);

/// The caller's fonts, and those of the system that have been needed.
pub(crate) struct Fonts(Mutex<Vec<Font>>);

impl Fonts {
    pub fn new(own: &[Font]) -> Self {
        Self(Mutex::new(own.to_vec()))
    }

    fn all(&self) -> MutexGuard<'_, Vec<Font>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn get(&self, place: usize) -> Option<Font> {
        self.all().get(place).cloned()
    }

    pub fn place_of_one_with(&self, character: char) -> Option<usize> {
        let mut all = self.all();
        all.iter().position(|(file, face)| has((**file).as_ref(), *face, character)).or_else(|| {
            all.push(of_system(character)?);
            Some(all.len() - 1)
        })
    }
}

fn has(file: &[u8], face: u32, character: char) -> bool {
    FontRef::from_index(file, face).is_ok_and(|font| {
        // Emoji that are stored as pictures would leave a blank.
        let has_pictures =
            [b"CBDT", b"sbix"].iter().any(|it| font.table_data(Tag::new(it)).is_some());
        !has_pictures && font.charmap().map(character).is_some()
    })
}

#[cfg(not(target_arch = "wasm32"))]
fn of_system(character: char) -> Option<Font> {
    static INSTALLED: std::sync::LazyLock<fontdb::Database> = std::sync::LazyLock::new(|| {
        let mut fonts = fontdb::Database::new();
        fonts.load_system_fonts();
        fonts
    });
    let mut faces: Vec<_> = INSTALLED.faces().collect();
    faces.sort_by_key(|it| {
        (it.style != fontdb::Style::Normal, it.weight.0.abs_diff(400), it.monospaced)
    });
    faces.into_iter().find_map(|face| {
        let copy = |file: &[u8], index| {
            has(file, index, character).then(|| (Arc::new(file.to_vec()) as _, index))
        };
        INSTALLED.with_face_data(face.id, copy)?
    })
}

#[cfg(target_arch = "wasm32")]
fn of_system(_: char) -> Option<Font> {
    None
}
