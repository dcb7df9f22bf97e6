//! Keeps the layouts of the rows that a list has shown lately.

use std::{collections::BTreeMap, hash::Hash, sync::Arc};

use egui::{Color32, FontId, Galley, Ui, util::hash};

use super::Sheet;
use crate::base::Theme;

/// Beyond this many, values that were not used in the last frame are dropped.
const KEPT: usize = 64;

/// A value for each row, which is dropped some time after the row has left the view.
pub(crate) struct Recent<K, V> {
    /// Each with the frame in which it was last used.
    values: BTreeMap<K, (V, u64)>,
    frame: u64,
}

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Self { values: BTreeMap::new(), frame: 0 }
    }
}

impl<K: Copy + Ord, V> Recent<K, V> {
    pub fn begin_frame(&mut self) {
        // Only the excess goes, since freeing many layouts at once would stall a frame.
        while self.values.len() > KEPT
            && let Some((&row, (_, used))) = self.values.iter().min_by_key(|(_, (_, used))| *used)
            && *used < self.frame
        {
            self.values.remove(&row);
        }
        self.frame += 1;
    }

    pub fn get(&mut self, row: K) -> Option<&mut V> {
        let (value, used) = self.values.get_mut(&row)?;
        *used = self.frame;
        Some(value)
    }

    pub fn insert(&mut self, row: K, value: V) -> &mut V {
        &mut self.values.entry(row).insert_entry((value, self.frame)).into_mut().0
    }
}

/// The sheets of a list's rows. Each is kept until its content, its line breaks or the style change.
pub(crate) struct Sheets<K> {
    kept: Recent<K, Kept>,
    style: Option<Style>,
    width: f32,
    generation: u64,
}

struct Kept {
    sheet: Sheet,
    version: u64,
    /// That of the list. The sheet itself may be narrower.
    width: f32,
}

/// All that the layouts depend on, besides their content and the width.
struct Style {
    theme: Theme,
    options: u64,
    /// Galleys point into egui's font atlas. egui hands out this same empty galley until it
    /// rebuilds the atlas.
    atlas_probe: Arc<Galley>,
}

impl<K> Default for Sheets<K> {
    fn default() -> Self {
        Self { kept: Recent::default(), style: None, width: 0.0, generation: 0 }
    }
}

impl<K: Copy + Ord> Sheets<K> {
    /// Drops all sheets if the theme, the fonts or the owner's `options` have changed.
    pub fn begin_frame(&mut self, ui: &Ui, width: f32, options: impl Hash) {
        let (theme, options) = (Theme::of(ui), hash(options));
        let atlas_probe =
            ui.painter().layout_no_wrap(String::new(), FontId::default(), Color32::RED);
        let is_same = self.style.as_ref().is_some_and(|old| {
            Arc::ptr_eq(&old.atlas_probe, &atlas_probe)
                && (&old.theme, old.options) == (&theme, options)
        });
        if !is_same {
            self.style = Some(Style { theme, options, atlas_probe });
            self.clear();
        }
        self.width = width;
        self.kept.begin_frame();
    }

    pub fn clear(&mut self) {
        self.kept = Recent::default();
        self.generation += 1;
    }

    /// Changes whenever all sheets are dropped, so that the owner can drop its own layouts too.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// A row's sheet. It is laid out again when `version` changes.
    pub fn get(
        &mut self,
        row: K,
        version: impl Hash,
        lay_out: impl FnOnce() -> Option<Sheet>,
    ) -> Option<&mut Sheet> {
        let (version, width) = (hash(version), self.width);
        let is_current = self.kept.get(row).is_some_and(|kept| {
            let growth = width - std::mem::replace(&mut kept.width, width);
            kept.version == version
                && !kept.sheet.is_outdated()
                && (growth == 0.0 || kept.sheet.stretch(growth))
        });
        if !is_current {
            self.kept.values.remove(&row);
            self.kept.insert(row, Kept { sheet: lay_out()?, version, width });
        }
        self.laid_out(row)
    }

    /// The sheet that [`Self::get`] has last returned for a row.
    pub fn laid_out(&mut self, row: K) -> Option<&mut Sheet> {
        self.kept.get(row).map(|kept| &mut kept.sheet)
    }
}
