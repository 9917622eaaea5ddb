"""Pages that were written for another site, in HTML or in Markdown with HTML in it, as the Markdown of this one."""

import html
import re
from typing import Any

import nh3
from markdown_it import MarkdownIt
from markdownify import ATX, MarkdownConverter

from grading.problems import BadInput
from leaderboard.web import maths

_BRACKETED = re.compile(r"\\\((?P<inline>(?:[^\\]|\\[^()])+)\\\)|\\\[(?P<display>(?:[^\\]|\\[^][])+)\\\]")
_MOST_TAGS = 20_000


def as_markdown(text: str, *, is_html: bool = False) -> str:
    """Markdown that holds no HTML comes back as it is. Scripts, styles, frames and forms are dropped.

    `is_html` is for a text with no Markdown in it, where an indented line is no code. Raises `BadInput`.
    """
    if text.count("<") > _MOST_TAGS:
        raise BadInput(f"This page has over {_MOST_TAGS:,} HTML tags. Split it.")
    if not is_html:
        tokens = [each for block in _parser.parse(text) for each in (block, *(block.children or ()))]
        if not any(token.type.startswith("html_") for token in tokens):
            return text
        text = _parser.render(text)
    safe = nh3.clean(
        text,
        clean_content_tags={"script", "style", "title"},
        url_schemes=nh3.ALLOWED_URL_SCHEMES | {"data"},
    )
    converter = _Converter(heading_style=ATX, escape_misc=True, table_infer_header=True)
    try:
        # The converter drops a no-break space at the edge of emphasis, and so joins two words.
        return converter.convert(safe.replace("&nbsp;", " ")).strip() + "\n"
    except RecursionError:
        raise BadInput("This page's HTML is nested too deeply.") from None


class _Converter(MarkdownConverter):
    def escape(self, text: str, parent_tags: Any) -> str:
        """Escapes Markdown's special characters, except in formulas."""
        text = _BRACKETED.sub(lambda m: f"${m['inline'].strip()}$" if m["inline"] else f"$${m['display']}$$", text)
        parts, done = [], 0
        for found in maths.FORMULA.finditer(text):
            parts += [super().escape(text[done : found.start()], parent_tags), found[0]]  # type: ignore[misc]
            done = found.end()
        return "".join([*parts, super().escape(text[done:], parent_tags)])  # type: ignore[misc]

    def convert_img(self, el: Any, text: str, parent_tags: Any) -> str:
        """Unlike the library's, this keeps images in cells and headings, and allows spaces in their names."""
        words = re.sub(r"[\[\]\s]+", " ", el.get("alt", "")).strip()
        return f"![{words}](<{el['src']}>)" if el.get("src") else words

    def convert_sup(self, el: Any, text: str, parent_tags: Any) -> str:
        """As maths, since Markdown has no superscript or subscript, and 10<sup>6</sup> must not become 106."""
        words = re.sub(r"[{}$`\\]", "", el.get_text()).strip()
        return f"${'^' if el.name == 'sup' else '_'}{{\\text{{{words}}}}}$" if words else ""

    convert_sub = convert_sup


_parser = MarkdownIt("commonmark", {"html": True}).enable(["table", "strikethrough"]).use(maths.plugin)
_parser.add_render_rule(
    "maths", lambda _, tokens, at, *__: html.escape(tokens[at].markup + tokens[at].content + tokens[at].markup)
)
