"""A form as a browser holds it: read from the page once, and sent later."""

from tests.leaderboard.making import browser_of
from tests.pages import Page

_SENT = "input[name]:not([type=file], [type=checkbox], [type=radio]), input[checked], textarea, option[selected]"


def _fields_of(form):
    fields = {}
    for each in form.select(_SENT):
        if each.name == "textarea":
            value = each.get_text().removeprefix("\n")
        else:
            value = each.get("value", "on" if each.has_attr("checked") else "")
        name = (each.find_parent("select") or each)["name"]
        fields.setdefault(name, []).append(value.replace("\n", "\r\n"))
    return fields


class OpenForm:
    """The form at `path` that has the field `having`."""

    def __init__(self, who, path, having):
        self.client, self.path, self.having = browser_of(who), path, having
        self._read(self.client.get(path))

    def _read(self, response):
        self.page = Page(response, response.status_code)
        self.fields = _fields_of(self.page.root.select_one(f'form:has([name="{self.having}"])'))

    def save(self, **typed):
        """Whether it was taken. If not, the form is now the one that came back. None unticks a box."""
        sent = {name: value for name, value in (self.fields | typed).items() if value is not None}
        response = self.client.post(self.path, sent)
        if response.status_code != 302:
            self._read(response)
        return response.status_code == 302
