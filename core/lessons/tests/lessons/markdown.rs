use spvlab_lessons::to_html;

#[test]
fn markdown_is_formatted() {
    assert_eq!(to_html("A *phi*, as `a < b`"), "<p>A <em>phi</em>, as <code>a &lt; b</code></p>\n");
    assert_eq!(to_html("# One\n- two"), "<h3>One</h3>\n<ul>\n<li>two</li>\n</ul>\n");
    let link = r#"<p><a target="_blank" rel="noopener noreferrer" href="https://example.org/">spec</a></p>"#;
    assert_eq!(to_html("[spec](https://example.org/)").trim(), link);
}

#[test]
fn a_strangers_text_makes_no_tag_that_runs_or_fetches_anything() {
    for (markdown, html) in [
        ("<script>alert(1)</script>", "<p>&lt;script&gt;alert(1)&lt;/script&gt;</p>"),
        ("a <img src=x onerror=alert(1)>", "<p>a &lt;img src=x onerror=alert(1)&gt;</p>"),
        ("![a cat](https://example.org/cat.png)", "<p>a cat</p>"),
        (
            "[press](javascript:alert(1)) <data:text/html,x> [here](?lesson=x)",
            "<p>press data:text/html,x here</p>",
        ),
        ("```alert\nx\n```", "<pre><code>x\n</code></pre>"),
    ] {
        assert_eq!(to_html(markdown).trim(), html);
    }
    assert!(!to_html("|a|\n|-:|\n|b|").contains("style"));
}
