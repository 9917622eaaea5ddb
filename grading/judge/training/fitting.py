"""The training loop."""

import random
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import torch

from grading.judge.bem.classifier import best_device, has_bfloat16
from grading.judge.bem.encoding import Encoded, Encoder
from grading.judge.cases import Labelled
from grading.judge.training.examples import Example, draw_examples, generate_examples
from grading.judge.training.passes import training_pass
from grading.judge.training.recipes import Recipe
from grading.problems import BadInput

PAIRS_PER_STEP = 32
WARM_UP = 0.08

Batch = list[tuple[Encoded, Example]]


def fit(
    model: Any, encoder: Encoder, answers: Sequence[Labelled], recipe: Recipe, progress: Callable[[int, int], None]
) -> Counter[bool]:
    """Fine-tunes the model in place, and counts the generated examples by their label. `progress` hears of steps."""
    chance = random.Random(recipe.seed)
    work: list[Batch] = []
    counts: Counter[bool] = Counter()
    for _ in range(recipe.epochs):
        generated = generate_examples(answers, chance) if recipe.tricks else []
        counts.update(example.correct for example in generated)
        work += _epoch(encoder, draw_examples(answers, chance) + generated, chance)
    if not work:
        raise BadInput(
            f"No question and reference leave room for an answer in the model's {encoder.max_length} tokens."
        )
    steps = len(work)
    device = best_device()
    in_bfloat16 = has_bfloat16(device)
    # No dropout: over a few passes it holds back more than it helps, and it is slow on a CPU.
    logits_of = training_pass(model.to(device).eval(), torch.bfloat16 if in_bfloat16 else torch.float32)
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(weights, lr=recipe.learning_rate, weight_decay=0.01, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (WARM_UP * steps + 1), (steps - step) / ((1 - WARM_UP) * steps))
    )
    for step, batch in enumerate(work):
        with torch.autocast(device, torch.bfloat16, enabled=in_bfloat16):
            logits = logits_of([tokens for tokens, _ in batch])
        _loss(logits.float(), [example for _, example in batch]).backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0, foreach=True)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        progress(step + 1, steps)
    return counts


def _epoch(encoder: Encoder, examples: list[Example], chance: random.Random) -> list[Batch]:
    """Steps are not grouped by length, since length is correlated with the label."""
    chance.shuffle(examples)
    encoded = encoder.encode([example.pair for example in examples])
    usable = [(tokens, example) for tokens, example in zip(encoded, examples, strict=True) if tokens is not None]
    starts = range(0, len(usable), PAIRS_PER_STEP)
    return [sorted(usable[start : start + PAIRS_PER_STEP], key=lambda pair: len(pair[0])) for start in starts]


def _loss(logits: torch.Tensor, examples: Sequence[Example]) -> torch.Tensor:
    labels = torch.tensor([int(example.correct) for example in examples], device=logits.device)
    weights = torch.tensor([example.weight for example in examples], device=logits.device)
    return (torch.nn.functional.cross_entropy(logits, labels, reduction="none") * weights).sum() / PAIRS_PER_STEP
