"""Judging a whole NQ-open submission, against the model card's loop on the same weights.

    python -m bench.judge --judge FOLDER            speed, in each precision that this machine has
    python -m bench.judge --judge FOLDER --check    the fast path's verdicts against a plain loop's, on NQ301

Use a trained judge: how many references are tried, and how many pairs are near the threshold, depend on its verdicts.
"""

import argparse
import multiprocessing
import random
import resource
import sys
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import torch

from grading.judge.audit.labels import read_labels
from grading.judge.bem.checkpoints import find_checkpoint
from grading.judge.bem.classifier import TorchClassifier, best_device, has_bfloat16, suits_integers
from grading.judge.bem.encoding import THREE_SEGMENTS, Encoded
from grading.judge.bem.judging import THRESHOLD, Judge
from grading.judge.bem.models import make_encoder, read_model, read_tokenizer
from grading.judge.bem.packed import Dense
from grading.judge.cases import DEFAULT_JUDGE, Case
from grading.limits import GIB
from grading.scorers.open_qa import OpenQAScorer
from tests.needs import REFERENCE_DATA

DATA = REFERENCE_DATA / "open-qa"
SYSTEMS = ("FiD-KD", "R2D2", "EMDR2", "FiD", "ANCE-plus_FiD", "DPR")
SAMPLED_PAIRS = 16
TARGETS = {torch.bfloat16: 100, torch.int8: 45, torch.float32: 45}


class Memory:
    def __init__(self) -> None:
        self.known: dict[str, bool] = {}

    def get(self, keys: Collection[str]) -> Mapping[str, bool]:
        return {key: self.known[key] for key in keys if key in self.known}

    def put(self, verdicts: Mapping[str, bool]) -> None:
        self.known |= verdicts


class Metered:
    """Counts what goes through a forward pass."""

    def __init__(self, forward: Callable[[Sequence[Encoded]], torch.Tensor]) -> None:
        self.forward, self.pairs, self.tokens = forward, 0, 0

    def __call__(self, batch: Sequence[Encoded]) -> torch.Tensor:
        self.pairs += len(batch)
        self.tokens += sum(map(len, batch))
        return self.forward(batch)


def submission(system: str) -> list[Case]:
    scorer = OpenQAScorer()
    dataset = scorer.read_dataset(DATA / "NQ-open.dev.jsonl").dataset
    answers = scorer.read_predictions(DATA / f"predictions/NQ_{system}.jsonl", dataset.questions).answers
    return scorer.judge_cases(dataset, answers)


def plain_model(name: str) -> tuple[Any, Any]:
    checkpoint = find_checkpoint(name)
    model, _ = read_model(checkpoint)
    return model.to(best_device()), read_tokenizer(checkpoint, model)


def fast_judge(name: str, dtype: torch.dtype) -> tuple[Judge, Any]:
    model, tokenizer = plain_model(name)
    encoder = make_encoder(tokenizer, model)
    sample = encoder.sample() if dtype == torch.int8 else ()
    return Judge(name, encoder, TorchClassifier(model, bfloat16=dtype == torch.bfloat16, sample=sample)), model.config


def one_pair(
    model: Any, tokenizer: Any, case: Case, reference: str, padding: str | bool, three_segments: bool = False
) -> bool:
    """As the model card does it, with none of the judge's own code."""
    inputs = tokenizer(
        f"[CLS] {case.candidate} [SEP]",
        f"{reference} [SEP] {case.question} [SEP]",
        add_special_tokens=False,
        padding=padding,
        max_length=512,
        truncation="only_first",
        return_tensors="pt",
    )
    if three_segments:
        ends = inputs["input_ids"] == tokenizer.sep_token_id
        inputs["token_type_ids"] = (ends.cumsum(-1) - ends.long()) * inputs["attention_mask"]
    return model(**inputs.to(model.device)).logits.softmax(-1)[0, 1].item() > THRESHOLD


def timed(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def card_seconds(name: str) -> float:
    """Every pair is padded to 512 tokens and so costs the same: a sample gives the whole."""
    model, tokenizer = plain_model(name)
    pairs = [(case, reference) for case in submission(SYSTEMS[0]) for reference in case.references]
    sample = random.Random(0).sample(pairs, SAMPLED_PAIRS + 1)
    times = sorted([timed(lambda pair=pair: one_pair(model, tokenizer, *pair, "max_length")) for pair in sample][1:])
    each = times[len(times) // 2]
    print(f"The card's loop: {1 / each:.2f} pairs a second, so {each * len(pairs):,.0f} s for {len(pairs):,} pairs")
    return each * len(pairs)


def peak_flops(dtype: torch.dtype) -> float:
    """The best rate of one large product, by torch's default library or by the one that the judge uses."""
    if dtype == torch.int8:
        rows = torch.randint(-127, 127, (2048, 2048), dtype=dtype)
        products = [lambda rows: torch._int_mm(rows, rows.T)]
    else:
        rows, layer = torch.randn(2048, 2048, dtype=dtype), torch.nn.Linear(2048, 2048, dtype=dtype)
        products = [layer, Dense([layer], dtype)]
    with torch.inference_mode():
        return 2 * 2048**3 / min(timed(lambda run=run: run(rows)) for run in products for _ in range(16))


def measure(name: str, dtype: torch.dtype, card: float, further: int) -> list[bool]:
    judge, config = fast_judge(name, dtype)
    classifier: Any = judge.classifier
    first = classifier.exact = Metered(classifier.exact)
    if classifier.rough:
        first = classifier.rough = Metered(classifier.rough)
    store, cases = Memory(), submission(SYSTEMS[0])
    seconds = timed(lambda: judge.verdicts(cases, store))
    # Only the products that were done: in the last layer, all but the projection is for one token of each pair.
    project = 6 * config.hidden_size**2
    rest = 2 * config.hidden_size * (config.hidden_size + 2 * config.intermediate_size)
    flops = first.tokens * (config.num_hidden_layers * (project + rest) - rest) + first.pairs * rest
    print(f"{str(dtype).removeprefix('torch.')}: {SYSTEMS[0]} with an empty cache in {seconds:.1f} s")
    print(f"  {card / seconds:.0f} times the card's loop (target {TARGETS[dtype]})")
    again = f", {classifier.exact.pairs} of them again in float32" if classifier.rough else ""
    print(f"  {first.pairs:,} pairs of {first.tokens / first.pairs:.1f} tokens judged{again}")
    print(f"  the same submission again: {timed(lambda: judge.verdicts(cases, store)):.2f} s")
    for system in SYSTEMS[1 : further + 1]:
        before, others = first.pairs, submission(system)
        took = timed(lambda others=others: judge.verdicts(others, store))
        print(f"  then {system}: {took:.1f} s for {first.pairs - before:,} new pairs")
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"  peak memory {memory / GIB:.2f} GiB (target: under 2)")
    if best_device() == "cpu":
        peak = peak_flops(dtype)
        print(f"  {flops / seconds / 1e9:.0f} GOP/s: {flops / seconds / peak:.0%} of the peak of {peak / 1e9:.0f}")
    return judge.verdicts(cases, store)


def check(name: str, dtypes: Sequence[torch.dtype]) -> bool:
    cases = [a.case for a in read_labels(DATA / "labels/NQ301_human.tsv", DATA / "NQ-open.dev.jsonl").answers]
    model, tokenizer = plain_model(name)
    three = make_encoder(tokenizer, model).version == THREE_SEGMENTS
    with torch.inference_mode():
        plain = [
            bool(case.candidate)
            and any(one_pair(model, tokenizer, case, each, False, three) for each in case.references)
            for case in cases
        ]
    same = [sum(map(bool.__eq__, plain, fast_judge(name, dtype)[0].verdicts(cases))) for dtype in dtypes]
    for dtype, count in zip(dtypes, same, strict=True):
        print(f"{dtype}: {count:,} of {len(cases):,} verdicts are the plain float32 loop's ({sum(plain):,} accepted)")
    return set(same) == {len(cases)}


def apart(function: Callable[..., Any], *arguments: Any) -> Any:
    """In a process of its own, whose peak memory is its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def precisions(name: str) -> list[torch.dtype]:
    """The one that a site would use here comes first."""
    there = {torch.bfloat16: has_bfloat16(best_device()), torch.int8: suits_integers(plain_model(name)[0])}
    return [*filter(there.get, there), torch.float32]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--judge", default=DEFAULT_JUDGE)
    parser.add_argument("--check", action="store_true")
    parser.add_argument("--further", type=int, default=2, help="submissions after the first, up to 5")
    options = parser.parse_args()
    dtypes = apart(precisions, options.judge)
    if options.check:
        sys.exit(not check(options.judge, dtypes))
    print(f"{best_device()}, {torch.get_num_threads()} threads. Loading the model is not timed.", flush=True)
    card = apart(card_seconds, options.judge)
    verdicts = [apart(measure, options.judge, each, card, options.further * (each == dtypes[0])) for each in dtypes]
    if any(each != verdicts[-1] for each in verdicts):
        sys.exit("The verdicts differ between precisions.")
    print(f"All {len(verdicts[0]):,} verdicts are the same in each precision.")


if __name__ == "__main__":
    main()
