"""Asking for every address that the site has, as one person, and leaving the site as it was."""

import io
import itertools
import re
import zipfile
from contextlib import contextmanager
from dataclasses import dataclass, field
from unittest.mock import patch
from urllib.parse import urlencode

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.http import QueryDict
from django.test import Client
from django.urls import URLResolver, get_resolver
from django.urls.resolvers import RoutePattern
from django.utils.regex_helper import normalize

from leaderboard.accounts.tokens import create_token
from leaderboard.api.root import api
from tests.leaderboard import making
from tests.leaderboard.leaks.planted import ANY_QUERY, PARAMETERS, QUERIES

FORM = {
    **dict.fromkeys(["name", "title", "system", "source", "standing_reason", "team", "username"], "rival"),
    "accept_rules": "true",
    "visibility": "named",
    "standing": "hidden",
    "source_language": "bg",
    "cohort": "bg",
}
# A form's CSRF token and request key, a new API token, and the time of day.
_NEW_EACH_TIME = re.compile(r'value="(\w{64}|[0-9a-f]{32})"|proctor_[-\w]+|\d\d:\d\d(:\d\d(\.\d+)?)?')
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_WRITE = re.compile(r'(?:INSERT(?: OR IGNORE)? INTO|UPDATE|DELETE FROM) "(?!django_session|accounts_tally)(\w+)"')
_TOKEN_USE = '"accounts_token" SET "used_on"'


@dataclass(frozen=True)
class Route:
    name: str
    template: str
    parameters: tuple[str, ...]

    @property
    def is_guarded_whole(self):
        """Its guard is the same in every track, so one address of it is enough."""
        return self.template.startswith(("/console/", "/admin/"))

    def paths(self, place):
        values = []
        for parameter in self.parameters:
            fill = PARAMETERS.get(f"{self.name}:{parameter}") or PARAMETERS.get(parameter)
            assert fill, f"The route {self.template} has a parameter <{parameter}>. Add it to PARAMETERS in planted.py."
            values.append(list(fill(place)))
        return [self.template % dict(zip(self.parameters, each, strict=True)) for each in itertools.product(*values)]


@dataclass(frozen=True)
class Reply:
    status: int
    text: str
    tables_written: tuple[str, ...] = field(compare=False)
    query_keys: frozenset[str] = field(compare=False)
    used_database: bool = field(compare=False)

    @property
    def is_blind(self):
        """It was turned away before anything that its address names was looked up, so it depends on no secret."""
        return self.status == 405 or (self.status >= 300 and not self.used_database)


def routes(patterns=None, prefix="/", outer=()):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(each.pattern, RoutePattern):
            template = re.sub(r"<(?:\w+:)?(\w+)>", r"%(\1)s", str(each.pattern))
            parameters = list(each.pattern.converters)
        else:
            template, parameters = normalize(each.pattern.regex.pattern)[-1]
        if isinstance(each, URLResolver):
            yield from routes(each.url_patterns, prefix + template, (*outer, *parameters))
        else:
            yield Route(each.name or "", prefix + template, (*outer, *parameters))


def addresses(places):
    """Each route's paths, each with the place that it is in."""
    for route in routes():
        found = {path: place for place in places for path in route.paths(place)}
        assert found, f"Nothing is planted that fills the route {route.template}. Add it in planted.py."
        yield route, dict(itertools.islice(found.items(), 1)) if route.is_guarded_whole else found


class Walker:
    def __init__(self, who, places):
        self.who, self.places = who or "a visitor", places
        self.known = {str(entry.pk) for place in places for entry in place.entries}
        self.token = who and create_token(making.user(who), "walking")
        self.session = who and making.browser_of(who).cookies["sessionid"].value
        self.client = Client(raise_request_exception=False)

    def walk(self, *, varies=lambda path: False):
        """Each route, method and path, to its reply. The paths that `varies` chooses are asked for with queries too."""
        declared = _api_query_keys()
        replies = {}
        for route, paths in addresses(self.places):
            for method, (path, place) in itertools.product(("GET", "POST"), paths.items()):
                if (first := replies.get((route, method, next(iter(paths))))) and first.is_blind:
                    continue
                reply = replies[route, method, path] = self.ask(method, path)
                if method == "GET" and reply.status in (200, 422) and varies(path):
                    keys = declared.get(re.sub(r"%\((\w+)\)s", r"{\1}", route.template))
                    for query in _queries(sorted(reply.query_keys if keys is None else keys), place):
                        replies[route, method, f"{path}?{query}"] = self.ask(method, f"{path}?{query}")
        return replies

    def public_pages(self):
        """The replies of the routes that the places fill and that answer this walker. Quick enough to repeat."""
        asked = [
            (route, "GET", path)
            for route in routes()
            if not (route.is_guarded_whole or route.template.startswith("/accounts/"))
            for path in dict.fromkeys(path for place in self.places for path in route.paths(place))
        ]
        return {key: reply for key in asked if (reply := self.ask(*key[1:])).status == 200}

    def ask(self, method, path):
        self.client.cookies.clear()
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        if self.session:
            self.client.cookies["sessionid"] = self.session
        with transaction.atomic(), _watching() as (statements, written, keys):
            if method == "GET":
                response = self.client.get(path, headers=headers)
            else:
                file = SimpleUploadedFile("sent.json", b'{"q0": "A", "q1": "B", "d0": "A"}')
                response = self.client.post(path, FORM | {"file": file}, headers=headers)
            text = _text(response)
            transaction.set_rollback(True)
        text = _UUID.sub(lambda found: found[0] if found[0] in self.known else "", _NEW_EACH_TIME.sub("", text))
        return Reply(response.status_code, text, tuple(written), frozenset(keys), bool(statements))


def _queries(keys, place):
    """One key at a time. A page's keys are found by watching what it reads, and the API's in its schema."""
    # The API's comparison needs both of its entries.
    needed = {"second": place.entries[-1].pk} if "second" in keys and place.entries else {}
    for key in keys:
        for value in QUERIES.get(key, lambda place: ANY_QUERY)(place):
            yield urlencode(needed | {key: value}, doseq=True)


def _api_query_keys():
    return {
        path: {each["name"] for each in methods["get"].get("parameters", []) if each["in"] == "query"}
        for path, methods in api.get_openapi_schema()["paths"].items()
        if "get" in methods
    }


def _text(response):
    content = response.getvalue()
    if content.startswith(b"PK\x03\x04"):
        archive = zipfile.ZipFile(io.BytesIO(content))
        content = b"".join(name.encode() + archive.read(name) for name in archive.namelist())
    headers = [response.get(name, "") for name in ("Location", "Content-Disposition")]
    return "\n".join([*headers, content.decode(errors="replace"), *map(str, response.wsgi_request._messages)])


@contextmanager
def _watching():
    statements, written, keys = [], [], set()

    def note_statement(execute, sql, parameters, many, context):
        statements.append(sql)
        result = execute(sql, parameters, many, context)
        write = _WRITE.match(sql)
        if write and _TOKEN_USE not in sql and (sql.startswith("INSERT") or context["cursor"].rowcount):
            written.append(write[1])
        return result

    def noting(read):
        def noted(self, key, *rest, **named):
            keys.add(key)
            return read(self, key, *rest, **named)

        return noted

    reads = {name: noting(getattr(QueryDict, name)) for name in ("__getitem__", "getlist")}
    with connection.execute_wrapper(note_statement), patch.multiple(QueryDict, **reads):
        yield statements, written, keys
