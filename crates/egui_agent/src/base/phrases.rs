//! Remembers short texts as they were laid out. egui forgets a layout after one frame without it,
//! and titles, numbers and the cells of a table come back, above all when the width changes.

use std::sync::Arc;

use egui::{Color32, FontId, Galley, Id, Ui, text::LayoutJob};

use super::bidi;

const LONGEST: usize = 160;
const PLACES: usize = 509;

/// Each has one place, by its hash, and takes it from whatever was there.
#[derive(Clone, Default)]
struct Phrases {
    witness: Option<Arc<Galley>>,
    places: Vec<Option<Arc<Galley>>>,
}

/// Galleys point into the font atlas. When egui rebuilds that, it also forgets this galley.
pub(crate) fn witness(ui: &Ui) -> Arc<Galley> {
    ui.painter().layout_no_wrap(String::new(), FontId::proportional(11.0), Color32::RED)
}

pub(crate) fn layout(ui: &Ui, job: LayoutJob) -> Arc<Galley> {
    if job.text.len() > LONGEST {
        return bidi::layout(ui, job);
    }
    let (witness, place) = (witness(ui), egui::util::hash(&job) as usize % PLACES);
    let known = ui.data_mut(|data| {
        let phrases = data.get_temp_mut_or_default::<Phrases>(Id::NULL);
        if !phrases.witness.as_ref().is_some_and(|it| Arc::ptr_eq(it, &witness)) {
            *phrases = Phrases { witness: Some(witness), places: vec![None; PLACES] };
        }
        phrases.places[place].as_ref().filter(|galley| *galley.job == job).cloned()
    });
    known.unwrap_or_else(|| {
        let galley = bidi::layout(ui, job);
        ui.data_mut(|data| {
            let places = &mut data.get_temp_mut_or_default::<Phrases>(Id::NULL).places;
            places.get_mut(place).map(|place| place.replace(galley.clone()))
        });
        galley
    })
}
