use crate::output;

/// Each formula, and the list of its answers for `X`.
fn check(cases: &[(&str, &str)]) {
    for (formula, answers) in cases {
        let program =
            format!("n(2). n(1). n(2)[again]. !go. +!go <- .findall(X, {formula}, L); .print(L).");
        assert_eq!(output(&program), [*answers], "{formula}");
    }
}

#[test]
fn lists_are_cut_joined_and_compared() {
    check(&[
        (".delete(a, [a,b,a], X)", "[[b]]"),
        (".delete(1, [a,b,c], X)", "[[a,c]]"),
        (".delete(0, 2, [a,b,c], X)", "[[c]]"),
        (".reverse([a,b], X)", "[[b,a]]"),
        (".prefix(X, [a,b])", "[[a,b],[a],[]]"),
        (".suffix(X, [a,b])", "[[a,b],[b],[]]"),
        (".sublist(X, [a,b])", "[[a,b],[a],[b],[]]"),
        (".sublist([b,X], [a,b,c])", "[c]"),
        (".nth(X, [a,b,a], a)", "[0,2]"),
        (".range(X, 5, 1, -2)", "[5,3,1]"),
        (".member(X, [0, 2, 5.5, 6]) & .range(X, 1, 5, 2)", "[2,5.5]"),
        (".union([c,a], [b,a], X)", "[[a,b,c]]"),
        (".intersection([c,a], [b,a], X)", "[[a]]"),
        (".difference([c,a], [b,a], X)", "[[c]]"),
        (".setof(N, .member(N, [2,1,2]), X)", "[[1,2]]"),
        (".shuffle([1,2,3], S) & .sort(S, X)", "[[1,2,3]]"),
        (".member(X, [[], [a], \"\"]) & .empty(X)", "[[],\"\"]"),
        (
            ".sort([b, ~a, a(1), [a,b], [c], \"s\", 3], X)",
            "[[3,\"s\",[c],[a,b],a(1),b,~a]]",
        ),
    ]);
}

#[test]
fn strings_are_counted_in_characters() {
    check(&[
        (".length(\"°C\", X)", "[2]"),
        (".nth(1, \"°C\", X)", "[\"C\"]"),
        (".substring(\"aa\", \"°aaa\", X)", "[1,2]"),
        (".substring(X, \"°abc\", 1, 3)", "[\"ab\"]"),
        (
            r#".substring("ab", "°abab", S, E) & X = [S,E]"#,
            "[[1,2],[3,4]]",
        ),
        (".reverse(hall, X)", r#"["llah"]"#),
        (r#".replace("1.5", "\\.", "\\$", X)"#, r#"["1$5"]"#),
        (r#".delete("\\(", "f(", X)"#, r#"["f"]"#),
        (r#"P = "." & .replace("1.5", P, ",", X)"#, "[]"),
        (r#"N = 2 & .puts("n is #{N}", X)"#, r#"["n is 2"]"#),
        (".reverse(\"é!\", X)", "[\"!é\"]"),
        (".upper_case(\"é\", X)", "[\"É\"]"),
        (".replace(\"a-b-c\", \"-\", \"/\", X)", "[\"a/b/c\"]"),
        (".delete(\"a\", \"banana\", X)", "[\"bnn\"]"),
    ]);
}

#[test]
fn terms_are_taken_apart_and_put_together() {
    check(&[
        ("p(1)[a] =.. X", "[[default,p,[1],[a]]]"),
        ("p(1)[a] =.. [X, [1], [a]]", "[p]"),
        ("p(1)[a] =.. L & X =.. L", "[p(1)[a]]"),
        ("X =.. [p, [1]]", "[p(1)]"),
        ("X =.. [~p, [1], [a]]", "[~p(1)[a]]"),
        (".term2string(p(1), X)", "[\"p(1)\"]"),
        (".term2string(X, \"p(1)\")", "[p(1)]"),
        (".term2string(X, \".stopMAS\")", "[]"),
        (".add_annot([a, b[c]], z, X)", "[[a[z],b[c,z]]]"),
        (".add_annot([[a], 1], z, X)", "[[[a[z]],1]]"),
        (
            ".add_nested_source(a[b, source(c)], d, X)",
            "[a[b,source(d)[source(c)]]]",
        ),
        (".remove_source_annot([a[b, source(c)]], X)", "[[a[b]]]"),
        ("n(2)[|X]", "[[again,source(self)]]"),
        (".eval(true, n(N)) & .type(N, X)", "[free]"),
        ("p[b|X] = p[a,b,c]", "[[a,c]]"),
        ("p[a,b,c] = p[x,b|X]", "[[a,c]]"),
        ("p[a] = p[a|X]", "[[]]"),
        ("T = [a,z] & p[a] = p[b|T] & X = a", "[a]"),
        ("T = [a] & p[c] = p[b|T]", "[]"),
        ("p[a|L] = p[b|R] & X = [L,R]", "[[[b],[a]]]"),
        ("~X = ~p(1)", "[p(1)]"),
        ("~p(1)[a] = ~X[a]", "[p(1)]"),
        ("~X = p(1)", "[]"),
        ("P = p(1) & X = ~P", "[~p(1)]"),
        ("P = 1 & ~P = ~p", "[]"),
        ("X[again]", "[n(2)]"),
        ("G = n(X) & G", "[2,1]"),
        (".type(a, X)", "[atom,literal,ground]"),
        (".eval(X, n(3) | 1 > 2)", "[false]"),
        ("X = f(X)", "[]"),
    ]);
}

#[test]
fn a_sum_without_a_value_is_false() {
    check(&[
        ("X = 1 / 0", "[]"),
        ("X = 1 mod 0.5", "[]"),
        ("X = math.sqrt(-1)", "[]"),
        ("X = \"off\" + 1", "[]"),
        ("X = math.mean([1, a])", "[]"),
        (
            "X = [math.sum([3, a, 5]), math.average([1, a, 3])]",
            "[[8,2]]",
        ),
        ("Y + 1 > 0", "[]"),
        (".member(N, [0, 2]) & X = 1 / N", "[0.5]"),
        (
            "X = [math.median([1,9,3,5]), math.std_dev([1,3,5]), 2 ** 3 ** 2]",
            "[[4,2,512]]",
        ),
        (
            "X = [0.0001, 12345678.5, 1e21]",
            "[[1.0E-4,1.23456785E7,1.0E21]]",
        ),
    ]);
}

#[test]
fn printing_can_be_formatted() {
    let program = r#"!go. +!go <- X = 2.5; .printf("%05.2f|%-3s|%3d%%", X, a, 7); .puts("x is #{X}"); .log(fine, no)."#;
    assert_eq!(output(program), ["02.50|a  |  7%", "x is 2.5"]);
    let halves = r#"!go. +!go <- .printf("%.0f %.1f %.2f %.1f %s %s %.2s", 20.5, -0.25, 1.005, 0.149, 7, 1e7, hall)."#;
    assert_eq!(output(halves), ["21 -0.3 1.01 0.1 7.0 1.0E7 ha"]);
}
