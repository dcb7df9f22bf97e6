//! The rows of the model picker.

use std::collections::BTreeMap;

use egui_agent_state::model::{Model, ModelRef};

use crate::base::collate::{Query, SortKey};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Group {
    Favourites,
    Provider(String),
    Hidden,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ModelRow {
    Heading(Group),
    /// An index into the catalogue's models.
    Model(usize),
}

/// Everything besides the models that decides what is listed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ModelFilter {
    pub search: String,
    pub favourites: Vec<ModelRef>,
    pub hidden: Vec<ModelRef>,
    pub show_hidden: bool,
}

pub fn provider_name(model: &Model) -> &str {
    if model.provider_name.is_empty() { &model.reference.provider } else { &model.provider_name }
}

pub fn model_name(model: &Model) -> &str {
    if model.name.is_empty() { &model.reference.id } else { &model.name }
}

impl ModelFilter {
    /// Each matching model once: favourites, then by provider, then the hidden ones if wanted.
    pub fn rows(&self, models: &[Model]) -> Vec<ModelRow> {
        let query = Query::new(&self.search);
        let mut providers = BTreeMap::<_, Vec<usize>>::new();
        let (mut favourites, mut hidden) = (Vec::new(), Vec::new());
        for (index, model) in models.iter().enumerate() {
            let (provider, reference) = (provider_name(model), &model.reference);
            let words =
                format!("{} {provider} {}/{}", model.name, reference.provider, reference.id);
            if !query.matches(&words) {
                continue;
            }
            let group = if self.hidden.contains(reference) {
                &mut hidden
            } else if self.favourites.contains(reference) {
                &mut favourites
            } else {
                providers
                    .entry((SortKey::new(provider), &reference.provider, provider))
                    .or_default()
            };
            group.push(index);
        }
        let mut groups = vec![(Group::Favourites, favourites)];
        groups.extend(providers.into_iter().map(|(key, of)| (Group::Provider(key.2.into()), of)));
        groups.extend(self.show_hidden.then_some((Group::Hidden, hidden)));
        let mut rows = Vec::new();
        for (group, mut members) in groups.into_iter().filter(|(_, members)| !members.is_empty()) {
            members.sort_by_cached_key(|&index| SortKey::new(model_name(&models[index])));
            rows.push(ModelRow::Heading(group));
            rows.extend(members.into_iter().map(ModelRow::Model));
        }
        rows
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listed(filter: &ModelFilter) -> String {
        let models = [("zeta", "GPT-10"), ("zeta", "GPT-5"), ("alpha", "GPT-5"), ("alpha", "Opus")]
            .map(|(provider, name)| Model::new(ModelRef::new(provider, name), name));
        let rows = filter.rows(&models).into_iter().map(|row| match row {
            ModelRow::Heading(Group::Provider(name)) => name,
            ModelRow::Heading(group) => format!("{group:?}"),
            ModelRow::Model(index) => index.to_string(),
        });
        rows.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn one_name_under_two_providers_stays_two_models() {
        let searching =
            |text: &str| listed(&ModelFilter { search: text.into(), ..Default::default() });
        assert_eq!(searching(""), "alpha 2 3 zeta 1 0");
        assert_eq!(searching("gpt5"), "alpha 2 zeta 1");
        assert_eq!(searching("Zeta gpt 5"), "zeta 1");
        assert_eq!(searching("alpha/gpt-5"), "alpha 2");
    }

    #[test]
    fn favourites_lead_and_hidden_models_show_only_on_request() {
        let mut filter = ModelFilter {
            favourites: vec![ModelRef::new("zeta", "GPT-5")],
            hidden: vec![ModelRef::new("zeta", "GPT-10")],
            ..ModelFilter::default()
        };
        assert_eq!(listed(&filter), "Favourites 1 alpha 2 3");
        filter.show_hidden = true;
        assert_eq!(listed(&filter), "Favourites 1 alpha 2 3 Hidden 0");
    }
}
