"""How values look on pages. Every template has these filters and tags without loading them."""

from datetime import UTC, datetime

from django import template
from django.conf import settings
from django.forms.renderers import TemplatesSetting
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from grading.limits import MIB, describe_size
from grading.scorers.base import Metric
from grading.statistics import SHARE, Estimate, Total
from leaderboard.files.memory import Memory
from leaderboard.web import markup

register = template.Library()

NOT_ENTERED = "not entered"


class FormRenderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"


@register.filter
@Memory(4 * MIB).keeps
def markdown(text: str, places: markup.Places = markup.NOWHERE) -> SafeString:
    return mark_safe(markup.render(text, places))


@register.filter
def score(value: float | None, metric: Metric = SHARE) -> str:
    return metric.text(value) if isinstance(value, int | float) else "–"


@register.filter
def brief(value: float | None, metric: Metric) -> str:
    return metric.text(value, brief=True) if isinstance(value, int | float) else "–"


@register.filter
def interval(total: Total | Estimate | None, metric: Metric = SHARE) -> str:
    """Blank for a score that has none."""
    ends = vars(total) if isinstance(total, Estimate) else total
    if not ends or ends["low"] is None:
        return ""
    return ("–" if ends["low"] >= 0 else " to ").join(brief(ends[end], metric) for end in ("low", "high"))


def span_text(span: tuple[int, int] | None) -> str:
    """A rank range."""
    return "–".join(map(str, dict.fromkeys(span or ())))


@register.filter
def signed(points: float, metric: Metric = SHARE) -> str:
    text = f"{points:+.{min(metric.digits, 2) if metric.in_percent else metric.digits}f}"
    return text.replace("-", "−") if float(text) else text[1:]


@register.filter
def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


@register.filter
def day(when: datetime) -> str:
    when = when.astimezone(UTC)
    return f"{when.day} {when:%b %Y}"


@register.filter
def moment(when: datetime | None) -> str:
    """In UTC; site.js rewrites it in the reader's time zone."""
    if not when:
        return ""
    return format_html('<time datetime="{}" data-local>{}</time>', when.isoformat(), in_utc(when))


def in_utc(when: datetime) -> str:
    when = when.astimezone(UTC)
    return f"{when.day} {when:%b %Y, %H:%M} UTC"


@register.filter
def size(count: int) -> str:
    return describe_size(count)


@register.simple_tag
def term(anchor: str, text: object = "") -> SafeString:
    """A word that leads to its explanation in the guide."""
    return format_html('<a class="term" href="{}#{}">{}</a>', reverse("guide"), anchor, text or anchor)


@register.simple_tag
def site_name() -> str:
    return str(settings.SITE_NAME)
