"""What becomes of an organiser's text."""

import pytest
from bs4 import BeautifulSoup

from grading.problems import BadInput
from leaderboard.web.html_pages import as_markdown
from leaderboard.web.markup import Places, images_in, render

PLACES = Places((("images/a b.png", "/one"), ("x/same.png", "/x"), ("y/same.png", "/y")), (("data.md", "/data"),))


def shown(text):
    return BeautifulSoup(render(text, PLACES), "html.parser")


@pytest.mark.parametrize(
    "text",
    [
        "Prizes of $5 and $10, or $5-$10, US$5/AU$7, and 5$ or 10$.",
        "Set $HOME/$USER, $PATH:$HOME and ${A}/${B}.",
        "Prices: $, $$, $$$",
        "It costs $5 (or 5$).",
        "Write <answer>A</answer> & <script>alert(1)</script>",
    ],
)
def test_prices_variables_and_tags_stay_text(text):
    assert [(tag.name, tag.string) for tag in shown(text).find_all()] == [("p", text)]


@pytest.mark.parametrize(
    ("text", "tag", "display"),
    [
        (r"It costs $5, and $\frac{a*b}{c*d}$ is paid.", "mfrac", "inline"),
        ("Win $10. Rank by F$_1$", "msub", "inline"),
        (r"Win $10 ($\sqrt{2}$)", "msqrt", "inline"),
        (r"$$\begin{aligned} a &= b \\ c &= d \end{aligned}$$", "mtable", "block"),
        ("其中$x^2$是", "msup", "inline"),
        ("So\n$$\na\n- \\sqrt{b}\n$$\nholds.", "msqrt", "block"),
        ("- item\n\n  $$x_i$$", "msub", "block"),
        ("|a|\n|-|\n|$x_i$|", "msub", "inline"),
    ],
)
def test_maths_becomes_mathml(text, tag, display):
    (formula,) = shown(text).find_all("math")
    assert formula["display"] == display and formula.find(tag)


@pytest.mark.parametrize("text", [r"$\frac{$", r"$\def\a{\a\a}\a$", "$" + "{" * 990 + "x" + "}" * 990 + "$", "`$x$`"])
def test_what_cannot_be_set_is_shown_as_it_was_typed(text):
    assert shown(text).code.string == text.strip("`")


def test_a_formula_carries_no_markup_link_or_style():
    page = shown(r"$\text{<img src=x onerror=y>} \href{javascript:x}{y} \style{background:url(//e.org)}{z}$")
    assert {name for tag in page.find_all() for name in tag.attrs} == {"display"}
    assert not page.img


def test_only_hosted_images_are_shown_and_others_become_links():
    text = "![a](<../images/a b.png>) ![b](a%20b.png) ![c](y/same.png) ![d](same.png) ![e](//e.org/a%20b.png) ![f](/z)"
    page = shown(f"{text} [g](./data.md) [h](data:image/png;base64,AA) [i](https://e.org/data.md)")
    assert [(each["alt"], each["src"]) for each in page("img")] == [("a", "/one"), ("b", "/one"), ("c", "/y")]
    links = {each.string: each["href"] for each in page("a", href=True)}
    assert links == {"e": "//e.org/a%20b.png", "f": "/z", "g": "/data", "i": "https://e.org/data.md"}
    assert images_in(text)[:2] == ["../images/a b.png", "a b.png"]


def test_a_page_in_html_keeps_its_tables_images_and_maths_and_loses_its_scripts():
    page = shown(
        as_markdown(
            """<style>p {}</style><h2 onclick="x()">Task</h2>

            <p>a_b_c &lt;i&gt; \\(x_1\\) 10<sup>6</sup> <a href="javascript:x()">z</a></p><script>x()</script>
            <table><tr><td>Name</td></tr><tr><td><img src="images/a b.png" width="5"></td></tr></table>""",
            is_html=True,
        )
    )
    assert (page.h2.string, page.th.string, page.td.img["src"]) == ("Task", "Name", "/one")
    assert page.p.contents[0] == "a_b_c <i> " and page.msub and page.msup
    assert "x()" not in str(page) and "{}" not in str(page)


def test_a_no_break_space_inside_emphasis_still_parts_words():
    assert as_markdown("<p><b>one&nbsp;</b>two</p>", is_html=True) == "**one** two\n"


def test_markdown_is_converted_only_if_it_holds_html():
    plain = "Title\n=====\n\n+ `<b>` and $a<b$\n"
    assert as_markdown(plain) == plain
    page = shown(as_markdown(f'{plain}\n<center><img src="a b.png"></center>'))
    assert (page.h1.string, page.li.code.string, page.mo.string, page.img["src"]) == ("Title", "<b>", "<", "/one")
    with pytest.raises(BadInput, match="nested"):
        as_markdown("<div>" * 2000, is_html=True)


def test_a_link_finds_a_heading_of_its_own_page_or_another():
    page = shown("## Данни & *rules*\n[a](#данни--rules) [b](data.md#Format) [c](https://example.org/#top) [d](#rules)")
    links = [each["href"] for each in page("a")]
    assert links == [f"#{page.h2['id']}", "/data#section-format", "https://example.org/#top", "#rules"]
