//! MQTT's topic filters.

/// Whether a subscription to `filter` receives `topic`, by section 4.7 of MQTT 3.1.1.
pub fn topic_matches(filter: &str, topic: &str) -> bool {
    if topic.starts_with('$') && filter.starts_with(['+', '#']) {
        return false;
    }
    let mut levels = topic.split('/');
    for wanted in filter.split('/') {
        match (wanted, levels.next()) {
            ("#", _) => return true,
            (_, Some(level)) if wanted == "+" || wanted == level => {}
            _ => return false,
        }
    }
    levels.next().is_none()
}

#[cfg(test)]
mod tests {
    use super::topic_matches;

    #[test]
    fn a_plain_filter_matches_only_itself() {
        assert!(topic_matches("a/b", "a/b"));
        for other in ["a", "a/b/", "a/b/c", "/a/b", "A/b"] {
            assert!(!topic_matches("a/b", other), "{other}");
        }
    }

    #[test]
    fn a_plus_is_exactly_one_level_which_may_be_empty() {
        assert!(topic_matches("a/+/c", "a/b/c"));
        assert!(topic_matches("a/+", "a/"));
        assert!(!topic_matches("a/+", "a"));
        assert!(!topic_matches("a/+", "a/b/c"));
    }

    #[test]
    fn a_hash_is_the_parent_and_all_below_it() {
        assert!(topic_matches("a/#", "a"));
        assert!(topic_matches("a/#", "a/b/c"));
        assert!(!topic_matches("a/#", "ab"));
    }

    #[test]
    fn a_leading_wildcard_leaves_out_the_brokers_own_topics() {
        assert!(!topic_matches("#", "$SYS/load"));
        assert!(!topic_matches("+/load", "$SYS/load"));
        assert!(topic_matches("$SYS/#", "$SYS/load"));
    }
}
