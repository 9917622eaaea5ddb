"""`proctor judge audit` and `proctor judge train`."""

from pathlib import Path
from typing import Annotated

import typer

from grading.judge.cases import DEFAULT_JUDGE, SEND_HELP
from grading.judge.training.recipes import Recipe
from grading.terminal import naming, progress_bar, show_problems, tell

app = typer.Typer()
judge_app = typer.Typer(help="Check or train a judge of open-ended answers.", no_args_is_help=True)
app.add_typer(judge_app, name="judge")

LABELS = "A table with the columns question, reference, candidate and label; or NQ301, EVOUNA or EfficientQA."
References = Annotated[
    Path | None,
    typer.Option(help="An open-QA dataset, for labels that come without references.", exists=True, dir_okay=False),
]


@judge_app.command()
def audit(
    labels: Annotated[Path, typer.Argument(help=LABELS, exists=True, dir_okay=False)],
    judge: Annotated[str, typer.Option(help="A hub name, a folder, or endpoint:NAME/MODEL.")] = DEFAULT_JUDGE,
    references: References = None,
    against: Annotated[
        list[Path] | None,
        typer.Option(help="Another judge's verdicts on the same answers, to compare.", exists=True, dir_okay=False),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, which can be attached to a track.")] = False,
    send_references: Annotated[bool, typer.Option("--send-references", help=SEND_HELP)] = False,
) -> None:
    """Measure a judge's agreement with labelled answers, and how often it falls for cheap tricks."""
    from grading.judge.audit.auditing import audit_judge
    from grading.judge.audit.labels import read_labels, read_verdicts
    from grading.judge.audit.reports import audit_markdown
    from grading.judge.loading import load_judge

    with naming(labels):
        found = read_labels(labels, references)
    show_problems(found.warnings)
    others = {}
    for path in against or ():
        with naming(path):
            others[path.name] = read_verdicts(path, found.answers)
    loaded = load_judge(judge, send_references=send_references)
    with progress_bar("Judging") as progress:
        result = audit_judge(loaded, found.answers, found.name, others, progress)
    print(result.to_json() if as_json else audit_markdown(result))


@judge_app.command()
def train(
    labels: Annotated[list[Path], typer.Argument(help=LABELS, exists=True, dir_okay=False)],
    base: Annotated[str, typer.Option(help="A BERT-like encoder: a name on the model hub, or a folder.")],
    output: Annotated[Path, typer.Option(help="A new folder for the judge and its model card.")],
    exclude: Annotated[
        list[Path] | None,
        typer.Option(help="Leave out every question of this file. May be repeated.", exists=True, dir_okay=False),
    ] = None,
    references: References = None,
    name: Annotated[str, typer.Option(help="What signatures call the judge.", show_default="from the base")] = "",
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the labels.")] = Recipe.epochs,
    learning_rate: Annotated[float, typer.Option(min=1e-7, max=0.1, help="At its peak.")] = Recipe.learning_rate,
    held_out: Annotated[
        float, typer.Option(min=0.01, max=0.5, help="The share of questions kept for the card's scores.")
    ] = Recipe.held_out,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="For the split and the training.")] = Recipe.seed,
    tricks: Annotated[
        bool, typer.Option(help="Add generated lists, hedges, negations, echoes and padding. They are in English.")
    ] = Recipe.tricks,
) -> None:
    """Fine-tune an encoder into a judge, and score it on questions that it did not see."""
    from grading.judge.audit.labels import read_labels, read_questions
    from grading.judge.audit.reports import audit_markdown
    from grading.judge.training.trainer import split_labels, train_judge

    files, excluded = [], set()
    for path in labels:
        with naming(path):
            files.append(read_labels(path, references))
        show_problems(files[-1].warnings)
    for path in exclude or ():
        with naming(path):
            excluded |= read_questions(path)
    recipe = Recipe(base, name, epochs, learning_rate, held_out, seed, tricks)
    split = split_labels(files, excluded, recipe)
    left_out = sum(share.excluded for share in split.shares)
    tell(f"Answers: {len(split.training):,} to train on, {len(split.held_out):,} held out, {left_out:,} excluded.")
    with progress_bar("Training") as progress:
        result = train_judge(split, recipe, output, progress)
    print(audit_markdown(result))
    tell(f"The judge and its model card are in {output}.")
