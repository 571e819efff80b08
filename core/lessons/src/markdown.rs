//! Markdown as HTML that is safe to show, whoever wrote it.
//!
//! The only tags are those that the converter writes itself. HTML in the text stays text, an image
//! is its description, and a link must be one to the web, which is followed only at a click.

use pulldown_cmark::{
    Alignment, CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd, html,
};

pub fn to_html(markdown: &str) -> String {
    // Links don't nest, so this is of the one that is open.
    let mut is_link_kept = false;
    let parser = Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH);
    let events = parser.filter_map(|event| {
        Some(match event {
            Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
            Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
            Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
            Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => return None,
            Event::Start(Tag::Link { ref dest_url, .. }) => {
                is_link_kept = ["https://", "http://"].iter().any(|it| dest_url.starts_with(it));
                is_link_kept.then_some(event)?
            }
            Event::End(TagEnd::Link) => std::mem::take(&mut is_link_kept).then_some(event)?,
            // The lesson's title is the heading above these.
            Event::Start(Tag::Heading { .. }) => Event::Start(Tag::Heading {
                level: HeadingLevel::H3,
                id: None,
                classes: Vec::new(),
                attrs: Vec::new(),
            }),
            Event::End(TagEnd::Heading(_)) => Event::End(TagEnd::Heading(HeadingLevel::H3)),
            // A language would become a class, and an alignment a style.
            Event::Start(Tag::CodeBlock(_)) => {
                Event::Start(Tag::CodeBlock(CodeBlockKind::Indented))
            }
            Event::Start(Tag::Table(columns)) => {
                Event::Start(Tag::Table(vec![Alignment::None; columns.len()]))
            }
            event => event,
        })
    });
    let mut text = String::new();
    html::push_html(&mut text, events);
    // Any `<` of the author's has been escaped, so these are the converter's own.
    text.replace("<a href=", "<a target=\"_blank\" rel=\"noopener noreferrer\" href=")
}
