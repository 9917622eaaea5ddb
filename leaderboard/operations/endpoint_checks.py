"""The doctor's look at each endpoint. It sends one fixed question to each model, and nothing of any track."""

from collections.abc import Iterator

from grading.endpoints.client import complete, connect
from grading.endpoints.models import RemoteModel, endpoint_names, read_endpoint
from grading.judge.endpoint import TRIAL, EndpointJudge, chat_about
from grading.judge.rulings import read_ruling
from grading.problems import Finding, Unavailable


def check_endpoints() -> Iterator[Finding]:
    if not endpoint_names():
        yield Finding("ok", "None is set.")
    for name in endpoint_names():
        try:
            endpoint = read_endpoint(name)
        except Unavailable as fault:
            yield Finding("failed", f"The endpoint {name} is not offered.", str(fault))
        else:
            yield from (_tried(RemoteModel(endpoint, model)) for model in endpoint.models)


def _tried(model: RemoteModel) -> Finding:
    with connect(model) as http:
        reply = complete(http, EndpointJudge(model).model, chat_about(TRIAL))
    if not reply.problem and read_ruling(reply.text):
        return Finding("ok", f"{model.name} answers at {model.endpoint.host}, and gives verdicts.")
    said = f" It said: {reply.text[:300]!r}" if reply.text else ""
    return Finding(
        "failed" if reply.outage else "warning",
        f"{model.name} cannot judge: {reply.problem or 'the reply is no verdict'}.{said}",
        f"Check the server, and the variables PROCTOR_ENDPOINT_{model.endpoint.name.upper()}_*. See docs/judge.md.",
    )
