"""A competition's description, terms, pages and images."""

import posixpath
import re
from typing import Any

from grading.limits import MIB, describe_size
from grading.problems import BadInput
from grading.reading.report import examples, quote
from leaderboard.benchmarks.images import check_image
from leaderboard.benchmarks.pages import MOST_PAGES
from leaderboard.catalogue.codabench.bundle import Bundle
from leaderboard.catalogue.codabench.keys import Keys
from leaderboard.web.html_pages import as_markdown
from leaderboard.web.markup import images_in

_LARGEST_PAGE = 2 * MIB
_DROPPED = re.compile(r"<(script|style|iframe|form|video|audio|object|embed|svg|canvas)\b", re.IGNORECASE)
_MARKDOWN = re.compile(r"^(#{1,6} |```)", re.MULTILINE)


def texts_of(bundle: Bundle, top: Keys) -> dict[str, Any]:
    """Keys of benchmark.toml."""
    images: list[str] = []
    summary, whole = top.line("description", 300, ""), top.text("description", "")
    facts = {"Reward": top.line("reward", 300, ""), "Contact": top.line("contact_email", 300, "")}
    paragraphs = [whole if summary.endswith("…") else "", *(f"{name}: {text}" for name, text in facts.items() if text)]
    found: dict[str, Any] = {"title": top.line("title", 200), "summary": summary}
    found["description"] = as_markdown("\n\n".join(filter(None, paragraphs)))
    if logo := bundle.optional(top, "image"):
        found["logo"] = _image(bundle, logo, images)
    found["rules"] = _text(bundle, top, "terms", "terms.md", images)
    found["pages"] = []
    for page in top.parts("pages", MOST_PAGES):
        slug = bundle.slug("page", title := page.line("title", 100))
        if text := _text(bundle, page, "file", f"pages/{slug}.md", images):
            found["pages"].append({"slug": slug, "title": title, "text": text})
    return {key: value for key, value in (found | {"images": images}).items() if value}


def _text(bundle: Bundle, keys: Keys, key: str, target: str, images: list[str]) -> dict[str, str]:
    if not (name := bundle.optional(keys, key)):
        return {}
    if not (path := bundle.file(name)) or path.stat().st_size > _LARGEST_PAGE:
        raise keys.fault(key, f"{quote(name)} must be a file of at most {describe_size(_LARGEST_PAGE)}.")
    given = _decoded(path.read_bytes())
    try:
        # Codabench reads every page as Markdown, whatever its ending.
        text = as_markdown(given, is_html=name.lower().endswith((".html", ".htm")) and not _MARKDOWN.search(given))
    except BadInput as bad:
        raise keys.fault(key, bad.problems[0].message) from None
    if tags := sorted({tag.lower() for tag in _DROPPED.findall(given)} if text != given else ()):
        bundle.left_out.append(f"In {quote(name)}, these HTML elements: {', '.join(tags)}.")
    lacking = []
    for source in images_in(text):
        places = (posixpath.normpath(posixpath.join(folder, source)) for folder in (posixpath.dirname(name), ""))
        if place := next(filter(bundle.file, places), ""):
            _image(bundle, place, images)
        else:
            lacking.append(source)
    if lacking:
        bundle.left_out.append(f"In {quote(name)}, images from outside the bundle: {examples(lacking)}.")
    return {"file": bundle.write(target, text)}


def _decoded(content: bytes) -> str:
    try:
        text = content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeError:
        text = content.decode("cp1252", errors="replace")
    return text.replace("\0", "").replace("\r\n", "\n")


def _image(bundle: Bundle, name: str, images: list[str]) -> str:
    """Its name on the site, or blank if it cannot be shown."""
    try:
        if not (path := bundle.file(name)):
            raise BadInput(f"{quote(name)} is a folder.")
        check_image(kept := f"images/{name}", path)
    except BadInput as bad:
        bundle.left_out.append(f"An image: {bad.problems[0].message}")
        return ""
    if kept not in images:
        images.append(bundle.write(kept, path))
    return kept
