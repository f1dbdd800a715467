//! Assertions about the list of problems.

use serde_json::Value;

use super::House;

impl House {
    /// The list that was last published.
    #[track_caller]
    pub fn problems(&self) -> Vec<Value> {
        let last = self.messages("hearth/problems").pop();
        let last = last.expect("the list of problems was published");
        assert!(last.retain, "the list of problems is not retained");
        serde_json::from_str(&last.payload).expect("the problems are a JSON list")
    }

    /// The list has a problem with this code and subject, whose text holds each of `words`.
    #[track_caller]
    pub fn problem(&self, code: &str, subject: &str, words: &[&str]) {
        let problems = self.problems();
        let is_it = |it: &Value| {
            let text = it["text"].as_str().expect("a text");
            it["code"] == code
                && it["subject"] == subject
                && words.iter().all(|it| text.contains(it))
        };
        assert!(
            problems.iter().any(is_it),
            "at minute {}, no {code} of {subject} with {words:?} in {problems:?}",
            self.now
        );
    }

    /// The subject and text of each problem with this code.
    pub fn raised(&self, code: &str) -> Vec<String> {
        let text = |value: &Value| value.as_str().expect("a text").to_owned();
        let matching = self.problems().into_iter().filter(|it| it["code"] == code);
        matching
            .map(|it| format!("{}: {}", text(&it["subject"]), text(&it["text"])))
            .collect()
    }

    #[track_caller]
    pub fn no_problem(&self, code: &str) {
        let problems = self.problems();
        assert!(
            problems.iter().all(|it| it["code"] != code),
            "at minute {}, {code} in {problems:?}",
            self.now
        );
    }
}
