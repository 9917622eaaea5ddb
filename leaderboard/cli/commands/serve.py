"""Running the site."""

import os
import signal
import socket
import threading
from enum import StrEnum
from typing import Annotated, Any

import typer

from grading.problems import BadInput
from leaderboard.cli.judge_option import JudgeOption
from leaderboard.cli.site import open_site
from leaderboard.cli.supervisor import die_with_supervisor, exit_on_signals, supervised_workers

app = typer.Typer()
PANEL = "Run a site"
Port = Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")]


class Queue(StrEnum):
    RUN = "run"
    SCORE = "score"
    JUDGE = "judge"
    SLOW = "slow"


@app.command(rich_help_panel=PANEL)
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1", port: Port = 8000
) -> None:
    """Migrate, then run the site and its workers until stopped."""
    from environ import Env

    names = ["localhost", "127.0.0.1", "[::1]", socket.gethostname(), f"[{host}]" if ":" in host else host]
    if not Env().bool("PROCTOR_PRODUCTION", False):
        os.environ.setdefault("PROCTOR_ALLOWED_HOSTS", ",".join(names))
    open_site()
    greeting = f"Proctor is at http://{names[-1]}:{port}/"
    if host in ("0.0.0.0", "::"):
        greeting += f"\nIt answers to the names in PROCTOR_ALLOWED_HOSTS: {os.environ['PROCTOR_ALLOWED_HOSTS']}"
    _run(_listen(host, port), greeting)


@app.command(rich_help_panel=PANEL)
def demo(port: Port = 8000, judge: JudgeOption = None) -> None:
    """Run the site with sample benchmarks and entries. Without --judge, it downloads nothing."""
    open_site()
    from leaderboard.catalogue.demo import set_up_demo

    server = _listen("127.0.0.1", port)
    made, site = set_up_demo(judge), f"http://127.0.0.1:{port}"
    lines = [f"Proctor's demo is at {site}/"]
    lines += ["All of it is sample data. Grading takes a few seconds, so reload a board that is still empty.", ""]
    for number, (path, sight) in enumerate(made.tour, 1):
        lines += [f"  {number}. {sight}", f"     {site}{path}"]
    if not made.tour:
        lines += ["An earlier demo's samples are here. For the new ones, set PROCTOR_DATA_DIR to an empty folder."]
    lines += ["", "To upload, organise or mark, log in as:"]
    lines += [f"  {name:16}  {password}" for name, password in made.passwords.items()]
    lines += ["", "Files to try uploading:", *(f"  {track:35}  {path}" for track, path in made.files_to_try.items())]
    _run(server, "\n".join(lines))


@app.command(rich_help_panel=PANEL)
def worker(
    queue: Annotated[Queue | None, typer.Option(help="The queue to serve. Without it, one process for each.")] = None,
) -> None:
    """Run a Celery worker alone."""
    exit_on_signals()
    if queue is None:
        open_site()
        with supervised_workers(Queue):
            signal.pause()
        return
    die_with_supervisor()
    # By default torch's threads spin while they wait for each other, which is very slow on cores that are shared.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    open_site(migrate=False)
    from leaderboard.operations.scheduler import LOCAL_CHORES, start_in_thread
    from leaderboard.queue.worker import run_worker

    start_in_thread(LOCAL_CHORES)
    run_worker(queue.value)


@app.command(rich_help_panel=PANEL)
def scheduler() -> None:
    """Send notices and clean up, until stopped. `serve` does this by itself."""
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())
    open_site()
    from leaderboard.operations.scheduler import CHORES, run

    run(CHORES, stop)


def _listen(host: str, port: int) -> Any:
    from leaderboard.operations.web_server import listening
    from leaderboard.wsgi import application

    try:
        return listening(application, host, port)
    except (OSError, ValueError) as error:
        raise BadInput(f"Cannot listen on {host}:{port}: {error}. Choose another with --port.") from None


def _run(server: Any, greeting: str) -> None:
    from leaderboard.evaluating.warming import warm_web_process
    from leaderboard.operations.scheduler import CHORES, start_in_thread

    exit_on_signals()
    start_in_thread(CHORES)
    warm_web_process()
    with supervised_workers(Queue):
        print(f"{greeting}\n\nStop it with Ctrl-C.", flush=True)
        server.run()
