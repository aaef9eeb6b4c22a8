//! `--verify-diagnostics`: holds diagnostics against comments such as `// expected-error @+1 {{text}}`.

use std::sync::LazyLock;

use regex_lite::Regex;
use tessir::{Context, Diagnostic, Ident, Location, Severity};

use crate::input::Chunk;

static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r"expected-(error|note|remark|warning)(-re)? *(?:@([+-][0-9]+|above|below|unknown))? *\{\{(.*)\}\}\s*$";
    Regex::new(pattern).expect("the pattern is valid")
});

const SEVERITIES: [Severity; 4] = [Severity::Error, Severity::Warning, Severity::Remark, Severity::Note];

struct Expectation {
    severity: Severity,
    /// `None` for a diagnostic with no place in a file.
    line: Option<i64>,
    text: String,
    pattern: Regex,
    comment: Location,
    met: bool,
}

/// In a `-re` expectation, the parts between `{{` and `}}` are regular expressions.
fn pattern_of(text: &str, has_regexes: bool) -> Result<Regex, regex_lite::Error> {
    let mut pattern = String::new();
    let mut rest = text;
    while let Some((plain, (regex, after))) =
        rest.split_once("{{").and_then(|(plain, tail)| Some((plain, tail.split_once("}}")?))).filter(|_| has_regexes)
    {
        pattern += &format!("{}({regex})", regex_lite::escape(plain));
        rest = after;
    }
    Regex::new(&(pattern + &regex_lite::escape(rest)))
}

fn read_expectations(cx: &Context, file: Ident, chunk: Chunk<'_>, faults: &mut Vec<Diagnostic>) -> Vec<Expectation> {
    let text = String::from_utf8_lossy(chunk.text);
    let comments: Vec<_> =
        text.lines().map(|line| line.contains("expected-").then(|| COMMENT.captures(line)).flatten()).collect();
    let mut expectations = Vec::new();
    for (index, captures) in
        comments.iter().enumerate().filter_map(|(index, captures)| Some((index, captures.as_ref()?)))
    {
        let own_line = chunk.first_line + index as u32;
        let comment = Location::file(cx, file, own_line, captures.get(0).map_or(0, |all| all.start() as u32) + 1);
        let offset = match captures.get(3).map(|place| place.as_str()) {
            None => Some(0),
            Some("above") => Some(-1 - comments[..index].iter().rev().take_while(|line| line.is_some()).count() as i64),
            Some("below") => Some(comments[index..].iter().take_while(|line| line.is_some()).count() as i64),
            Some(number) => number.parse::<i32>().ok().map(i64::from),
        };
        let severity =
            SEVERITIES.into_iter().find(|severity| severity.to_string() == captures[1]).unwrap_or(Severity::Error);
        let line = offset.map(|offset| i64::from(own_line) + offset);
        let text = captures[4].to_owned();
        match pattern_of(&text, captures.get(2).is_some()) {
            Ok(pattern) => expectations.push(Expectation { severity, line, text, pattern, comment, met: false }),
            Err(error) => {
                faults.push(Diagnostic::error(comment, format!("this is not a valid regular expression: {error}")))
            }
        }
    }
    expectations
}

/// The diagnostics that no comment expects, and the comments that no diagnostic meets. A note need not be expected.
pub(crate) fn mismatches(
    cx: &Context,
    file_name: &str,
    chunk: Chunk<'_>,
    diagnostics: &[Diagnostic],
) -> Vec<Diagnostic> {
    let mut faults = Vec::new();
    let mut expectations = read_expectations(cx, Ident::new(cx, file_name), chunk, &mut faults);
    for diagnostic in diagnostics.iter().flat_map(|diagnostic| std::iter::once(diagnostic).chain(diagnostic.notes())) {
        let line = diagnostic.location().first_file(cx).map(|place| i64::from(place.line));
        let matching = expectations.iter_mut().filter(|expected| {
            expected.severity == diagnostic.severity()
                && expected.line == line
                && expected.pattern.is_match(diagnostic.message())
        });
        match matching.min_by_key(|expected| expected.met) {
            Some(expected) => expected.met = true,
            None if diagnostic.severity() == Severity::Note => {}
            None => faults.push(Diagnostic::error(
                diagnostic.location(),
                format!("unexpected {}: {}", diagnostic.severity(), diagnostic.message()),
            )),
        }
    }
    let unmet = expectations.iter().filter(|expected| !expected.met);
    faults.extend(unmet.map(|expected| {
        Diagnostic::error(
            expected.comment,
            format!("expected {} \"{}\" was not produced", expected.severity, expected.text),
        )
    }));
    faults
}
