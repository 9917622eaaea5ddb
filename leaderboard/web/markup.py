"""Markdown as HTML that runs nothing and loads nothing from another host. HTML in it stays text."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any
from urllib.parse import unquote, urlsplit

import nh3
from django.utils.html import format_html
from django.utils.text import slugify
from markdown_it import MarkdownIt
from markdown_it.token import Token

from leaderboard.web import maths

_RELATIVE = re.compile(r"(?![A-Za-z][A-Za-z0-9+.-]*:|[/#?])(.+)")
_IN_PLACE = re.compile(r"data:image/(png|jpeg|gif|webp);base64,")
_TAGS = nh3.ALLOWED_TAGS | maths.TAGS
_ATTRIBUTES = nh3.ALLOWED_ATTRIBUTES | dict.fromkeys(maths.TAGS, maths.ATTRIBUTES) | {"img": {"src", "alt", "title"}}
_ATTRIBUTES |= {f"h{level}": {"id"} for level in range(1, 7)}
_ALIGNED = {"text-align:right": "number", "text-align:center": "centred"}


@dataclass(frozen=True)
class Places:
    """What relative names can mean: pairs of a name and its address on this site."""

    images: tuple[tuple[str, str], ...] = ()
    links: tuple[tuple[str, str], ...] = ()


NOWHERE = Places()


def render(text: str, places: Places = NOWHERE) -> str:
    tokens = _parser.parse(text)
    return nh3.clean(
        _parser.renderer.render(tokens, _parser.options, {"places": places, "anchors": _name_headings(tokens)}),
        tags=_TAGS,
        attributes=_ATTRIBUTES,
        attribute_filter=_unless_data_link,
        url_schemes=nh3.ALLOWED_URL_SCHEMES | {"data"},
        tag_attribute_values={
            **{cell: {"class": set(_ALIGNED.values())} for cell in ("td", "th")},
            "math": {"tabindex": {"0"}},
            "div": {"class": {"scroll"}, "tabindex": {"0"}},
        },
    )


def images_in(text: str) -> list[str]:
    """What each image names: a path as it is written, or an address elsewhere, which is shown as a link."""
    sources = _addresses(text, "image", "src")
    return list(dict.fromkeys(path_in(each) or each for each in sources if not _IN_PLACE.match(each)))


def links_in(text: str, places: Places) -> dict[str, str]:
    """The links that lead to this site without naming it, each with its path here."""
    found = {}
    for written in _addresses(text, "link_open", "href"):
        if path := written if re.match("/(?!/)", written) else find(path_in(written), places.links):
            found[unquote(written)] = path
    return found


def formulas_in(text: str) -> list[str]:
    return list(dict.fromkeys(token.content for token in _tokens(text, "maths")))


def _addresses(text: str, kind: str, attribute: str) -> list[str]:
    return [str(token.attrs[attribute]) for token in _tokens(text, kind)]


def _tokens(text: str, kind: str) -> list[Token]:
    return [token for block in _parser.parse(text) for token in block.children or [block] if token.type == kind]


def path_in(address: str) -> str:
    """The path of a relative address, and blank for any other."""
    return unquote(urlsplit(address).path) if _RELATIVE.match(address) else ""


def find(path: str, named: Sequence[tuple[str, str]]) -> str | None:
    """The address of the one name that fits a relative path: exactly, or by its ending, or by the file's name."""
    parts = [part for part in path.split("/") if part not in ("", ".", "..")]
    if not parts:
        return None
    whole = "/".join(parts)
    for fitting in (
        {address for name, address in named if name == whole},
        {address for name, address in named if name.endswith(f"/{whole}")},
        {address for name, address in named if name.rpartition("/")[2] == parts[-1]},
    ):
        if len(fitting) == 1:
            return fitting.pop()
    return None


def _unless_data_link(tag: str, attribute: str, value: str) -> str | None:
    return None if attribute == "href" and value.lower().startswith("data:") else value


def _image(renderer: Any, tokens: list[Token], at: int, options: Any, env: Any) -> str:
    token = tokens[at]
    source = str(token.attrs["src"])
    if address := source if _IN_PLACE.match(source) else find(path_in(source), env["places"].images):
        token.attrs["src"] = address
        return renderer.image(tokens, at, options, env)
    words = renderer.renderInlineAsText(token.children, options, env) or source
    linked = at > 0 and tokens[at - 1].type == "link_open"
    return html.escape(words) if linked or path_in(source) else format_html('<a href="{}">{}</a>', source, words)


def _link(renderer: Any, tokens: list[Token], at: int, options: Any, env: Any) -> str:
    written, _, part = str(tokens[at].attrs["href"]).partition("#")
    anchor = _anchor(unquote(part))
    if address := find(path_in(written), env["places"].links):
        tokens[at].attrs["href"] = f"{address}#{anchor}" if part else address
    elif not written and anchor in env["anchors"]:
        tokens[at].attrs["href"] = f"#{anchor}"
    return renderer.renderToken(tokens, at, options, env)


def _name_headings(tokens: list[Token]) -> set[str]:
    """Gives the first heading of each wording an id, and returns those."""
    anchors = set()
    for opening, inside in pairwise(tokens):
        if opening.type == "heading_open":
            anchor = _anchor("".join(each.content for each in inside.children or ()))
            if anchor not in anchors:
                opening.attrs["id"] = anchor
                anchors.add(anchor)
    return anchors


def _anchor(heading: str) -> str:
    """The prefix keeps a text from taking an id that the page around it uses."""
    return f"section-{slugify(heading, allow_unicode=True)}"


def _cell(renderer: Any, tokens: list[Token], at: int, options: Any, env: Any) -> str:
    """The content security policy forbids the parser's `style`."""
    tokens[at].attrs = {"class": _ALIGNED.get(str(tokens[at].attrs.get("style")), "")}
    return renderer.renderToken(tokens, at, options, env)


def _maths(renderer: Any, tokens: list[Token], at: int, options: Any, env: Any) -> str:
    latex, dollars = tokens[at].content, tokens[at].markup
    return maths.mathml(latex, display=dollars == "$$") or format_html("<code>{}</code>", dollars + latex + dollars)


_parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).use(maths.plugin)
_parser.add_render_rule("image", _image)
_parser.add_render_rule("link_open", _link)
_parser.add_render_rule("th_open", _cell)
_parser.add_render_rule("td_open", _cell)
_parser.add_render_rule("maths", _maths)
_parser.add_render_rule("table_open", lambda *_: '<div class="scroll" tabindex="0"><table>')
_parser.add_render_rule("table_close", lambda *_: "</table></div>")
