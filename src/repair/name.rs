//! Matches a tool name that is nearly right.

/// What ends a namespace: `functions.search`, `tools:search`, `web/search`, `mcp__web__search`.
const SEPARATORS: [&str; 4] = [".", ":", "/", "__"];

/// The tool that `called` names: exactly, or else but for ASCII case, surrounding white space and a
/// namespace prefix. A near miss that fits several tools names none.
///
/// ```
/// use toolrun::repair::nearest_name;
///
/// let names = ["search".to_owned(), "fetch".to_owned()];
/// assert_eq!(nearest_name("functions.Search", &names), Some("search"));
/// assert_eq!(nearest_name("research", &names), None);
/// ```
pub fn nearest_name<'a>(called: &str, names: &'a [String]) -> Option<&'a str> {
    if let Some(exact) = names.iter().find(|name| *name == called) {
        return Some(exact);
    }
    let mut near = names.iter().filter(|name| is_near(called.trim_ascii(), name));
    let first = near.next()?;
    near.next().is_none().then_some(first)
}

fn is_near(called: &str, name: &str) -> bool {
    let split = called.len().checked_sub(name.len()).and_then(|at| called.split_at_checked(at));
    split.is_some_and(|(prefix, bare)| {
        bare.eq_ignore_ascii_case(name)
            && (prefix.is_empty() || SEPARATORS.iter().any(|end| prefix.ends_with(end)))
    })
}
