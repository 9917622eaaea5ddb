"""LaTeX between dollars in Markdown, as MathML, which browsers set by themselves."""

import html
import re
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

TAGS = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mstyle", "mpadded", "mphantom", "menclose", "mfrac"),
    *("msqrt", "mroot", "msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd"),
}
ATTRIBUTES = {
    *("display", "displaystyle", "scriptlevel", "mathvariant", "stretchy", "fence", "form", "accent", "linethickness"),
    *("movablelimits", "minsize", "maxsize", "lspace", "rspace", "width", "columnalign", "notation"),
}
# A lone dollar hugs its formula and touches no word outside it, so "$5 and $10" and "$HOME/$USER" are text.
# Only a subscript or a superscript, as in "F$_1$", may touch one.
FORMULA = re.compile(
    r"(?<![$\\])\$\$(?P<display>[^$`]{1,2000})\$\$(?!\$)"
    r"|(?<![A-Za-z0-9$\\])\$(?![\s$]|[\d.,]+\s+\(?[A-Za-z]{2})"
    r"(?P<inline>(?:[^$`\\]|\\.){1,2000})(?<![\s(])\$(?![A-Za-z0-9${(_^\\])"
    r"|\$(?P<script>[_^](?:\w|\{[^$`]{1,100}\}))\$"
)
# Macros that call each other can take any time to expand.
_DEFINITION = re.compile(r"\\(?:(?:re)?new(?:command|environment)|def|let|DeclareMathOperator)(?![A-Za-z])")
# The library would print these with their ampersands, on one line.
_ALIGNED = re.compile(r"(\\(?:begin|end))\{(?:aligned|gathered|gather\*?|eqnarray\*?)\}")


def plugin(parser: MarkdownIt) -> None:
    """Adds tokens of the type `maths`, whose `markup` is their dollars."""
    parser.inline.ruler.before("escape", "maths", _inline)
    parser.block.ruler.before("fence", "maths", _block, {"alt": ["paragraph"]})


def mathml(latex: str, *, display: bool) -> str | None:
    """The caller must sanitise the result. None if the formula cannot be converted."""
    if _DEFINITION.search(latex):
        return None
    try:
        formula = convert_to_element(
            _ALIGNED.sub(r"\1{align*}", latex.strip()), display="block" if display else "inline"
        )
    except Exception:  # Its errors have no common class.
        return None
    if display:
        # One that is wider than the page scrolls, by keyboard too.
        formula.set("tabindex", "0")
    # The library leaves character references in the text. Its own way of writing them would let markup through.
    for part in formula.iter():
        part.text = html.unescape(part.text or "")
        if part.tag == "mi" and re.fullmatch("[a-z]{2,}", part.text):
            part.text += "\N{THIN SPACE}"  # After a function's name, as in "log p".
    return tostring(formula, encoding="unicode", short_empty_elements=False)


def _inline(state: StateInline, silent: bool) -> bool:
    if not (found := FORMULA.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        token = state.push("maths", "math", 0)
        token.content, token.markup = found[str(found.lastgroup)], "$$" if found["display"] else "$"
    state.pos = found.end()
    return True


def _block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A formula on lines of its own. As a block, so that a line which begins with a minus starts no list."""
    begins = state.bMarks[start] + state.tShift[start]
    if state.is_code_block(start) or not state.src.startswith("$$", begins):
        return False
    closes, last = state.src.find("$$", begins + 2), start
    while last + 1 < end and state.eMarks[last] < closes and not state.isEmpty(last + 1):
        last += 1
    if not (found := FORMULA.fullmatch(state.getLines(start, last + 1, state.blkIndent, False).strip())):
        return False
    if not silent:
        token = state.push("maths", "math", 0)
        token.content, token.markup, state.line = found["display"], "$$", last + 1
    return True
