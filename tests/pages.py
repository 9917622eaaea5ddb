"""A page by its roles, so that a test names the part that it means and survives a change to the rest."""

from bs4 import BeautifulSoup


def words(element):
    return " ".join(element.get_text().split())


class Page:
    def __init__(self, response, status=200):
        assert response.status_code == status, response.text
        self.root = BeautifulSoup(response.text, "html.parser")

    def all(self, selector):
        return [words(each) for each in self.root.select(selector)]

    def one(self, selector):
        (found,) = self.all(selector)
        return found

    @property
    def heading(self):
        return self.one("h1")

    @property
    def statuses(self):
        return self.all("[role=status]")

    @property
    def alerts(self):
        """Warnings, and a form's errors."""
        return self.all("[role=alert], .errorlist li")

    @property
    def buttons(self):
        return self.all("main button")

    def links(self, within="main"):
        return {words(each): each["href"] for each in self.root.select(f"{within} a[href]")}

    def facts(self, within="main"):
        """Each term of the description lists, with its value."""
        return {words(term): words(term.find_next("dd")) for term in self.root.select(f"{within} dt")}

    def rows(self, table="table"):
        """The cells of each row in the body of a table."""
        return [[words(cell) for cell in row.select("th, td")] for row in self.root.select(f"{table} tbody tr")]
