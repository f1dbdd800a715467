use agentspeak::{Program, Source};

fn mistake(text: &str) -> String {
    Program::parse("a.asl", text, &[("set_target", 2)])
        .expect_err("it has a mistake")
        .to_string()
}

#[test]
fn a_mistake_is_reported_with_its_place_and_the_nearest_name() {
    for (text, expected) in [
        (
            "+a <-\n  set_targt(hall, 1).",
            "2:3: unknown action `set_targt`; did you mean `set_target`?",
        ),
        (
            "+a <- set_target(1).",
            "1:7: `set_target` takes 2 arguments, not 1",
        ),
        (
            "+a <- print(1).",
            "1:7: unknown action `print`; did you mean `.print`?",
        ),
        (
            "+a <- .pritn(1).",
            "1:7: unknown internal action or function `.pritn`; did you mean `.print`?",
        ),
        (
            "+a <- X = math.flor(1).",
            "1:11: unknown internal action or function `math.flor`; did you mean `math.floor`?",
        ),
        (
            "+a <- X = mth.abs(1).",
            "1:11: unknown internal action or function `mth.abs`; did you mean `math.abs`?",
        ),
        ("+a <- .my_name.", "1:7: `.my_name` takes 1 argument, not 0"),
        (
            "+a <- .print(\"°\") .print(2).",
            "1:19: expected `;` or `.`, found `.print`",
        ),
        ("+a <- !b", "1:9: expected `;` or `.`, found the end"),
        ("a(\"b).", "1:3: this \" is not closed on its line"),
        (
            "a. /* b",
            "1:4: expected a belief, goal or plan, whose name starts with a small letter, found a comment that is never closed",
        ),
        (
            "+a : .wait(1).",
            "1:6: `.wait` can only be a step of a plan, not part of a condition",
        ),
        (
            "+a <- .send(b, achive, c).",
            "1:7: unknown performative \"achive\"; did you mean `achieve`?",
        ),
        ("ns::a.", "1:3: namespaces are not supported"),
    ] {
        assert_eq!(mistake(text), format!("a.asl:{expected}"));
    }
}

#[test]
fn what_jason_has_and_is_not_supported_is_refused_by_name() {
    for (text, named) in [
        (
            "+!kqml_received(S, tell, C, _).",
            "`kqml_received` are not supported",
        ),
        (
            r#"+a <- .replace(S, "1.5", "x", R)."#,
            r#"regular expression, and those are not supported; for a plain `.`, write "\\.""#,
        ),
        (r#"+a <- .replace(S, "\\s", "", R)."#, "regular expression"),
        (r#"+a <- .replace(S, "a", "$1", R)."#, "regular expression"),
        (r#"+a <- .delete("a+", "baa", R)."#, "regular expression"),
        (
            r#"+a <- .printf("%,.1f", 1)."#,
            r#"the format "%,.1f" is not supported"#,
        ),
        (
            r#"+a <- .printf("%e", 1)."#,
            r#"the format "%e" is not supported"#,
        ),
        (
            "+a <- .findall(X, b(X) & .send(c, tell, X), L).",
            "`.send` can only be a step",
        ),
        (
            "+a <- N = .count(.abolish(b)).",
            "`.abolish` can only be a step",
        ),
        ("+!g <: done <- true.", "goal conditions are not supported"),
        (
            "+!g : a <: done <- true.",
            "goal conditions are not supported",
        ),
        ("+!g { <- true. }", "plans within plans are not supported"),
        ("^!g[state(S)].", "meta-events are not supported"),
        (
            "+!g <- !h. { +!h. }",
            "plans within plans are not supported",
        ),
        (
            "+a <- .send(b, askHow, {+!g}).",
            r#""askHow": plans as terms are not supported"#,
        ),
        (
            "+a <- my.plot(1).",
            "`my.plot`: libraries written in Java are not supported",
        ),
        ("+a <- !b |&| !c.", "forks are not supported"),
        (
            "{ begin ebdg(g) }",
            "the directive `begin` is not supported",
        ),
        (r#"{ include("a", ns) }"#, "namespaces are not supported"),
        (
            "+a <- .signal({+b}).",
            "`.signal`: write `.send(self, signal, event)`",
        ),
    ] {
        let mistake = mistake(text);
        assert!(mistake.contains(named), "{text}: {mistake}");
    }
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    assert_eq!(
        crate::output("\u{feff}!go. // c\r\n+!go <-\r\n\t.print(hi);\r\n.\r\n"),
        ["hi"]
    );
}

#[test]
fn a_mistake_in_an_include_names_that_file_and_a_cycle_is_refused() {
    let load = |text: &str| {
        let resolve = |_: &str, path: &str| {
            Ok::<_, String>(Source {
                name: path.into(),
                text: text.into(),
            })
        };
        Program::load("a", "{include(\"b\")}", &[], resolve)
            .unwrap_err()
            .to_string()
    };
    assert_eq!(load("x y"), "b:1:3: expected `.` or `:-`, found `y`");
    assert_eq!(
        load("{include(\"a\")}"),
        "b:1:10: cannot include \"a\": it includes itself"
    );
}

#[test]
fn nothing_nests_fifty_thousand_deep() {
    let forms = [
        ("f(", ")"),
        ("[", "]"),
        ("(", ")"),
        ("-", ""),
        ("not ", ""),
        ("1+", ""),
        ("a&", ""),
        ("a[", "]"),
        ("[a|", "]"),
        ("{+a(", ")}"),
        (".count(", ")"),
    ];
    for (open, close) in forms {
        let text = format!("p({}X{}).", open.repeat(50_000), close.repeat(50_000));
        assert!(
            mistake(&text).ends_with("nested more than 200 deep"),
            "{open}"
        );
    }
    assert!(
        mistake(&format!("+a <- {}", "if (a) {".repeat(50_000)))
            .ends_with("nested more than 200 deep")
    );
}

#[test]
fn a_step_is_not_taken_for_an_action_because_of_a_wrong_operator() {
    assert!(mistake("+!go <- a != b.").ends_with(r"did you mean `\==`?"));
}

#[test]
fn an_initial_belief_cannot_be_a_negated_variable() {
    assert!(mistake("~X.").starts_with("a.asl:1:1: a variable can be negated only"));
}
