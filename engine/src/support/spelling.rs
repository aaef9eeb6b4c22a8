//! Suggests what a misspelt name meant.

/// The candidate that `name` is most likely a misspelling of, if any is close.
pub(crate) fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let close = |candidate: &'a str| {
        let limit = (candidate.len() / 3).max(1);
        let comparable = name.len().abs_diff(candidate.len()) <= limit;
        let distance = comparable.then(|| strsim::osa_distance(name, candidate))?;
        (distance <= limit).then_some((distance, candidate))
    };
    candidates.into_iter().filter_map(close).min().map(|(_, candidate)| candidate)
}
