"""Where the modules and names of earlier releases are now. `grading.moves` explains the table."""

_TABLE = {
    "bundles.archives:Entry": "archives:ArchiveEntry",
    "bundles.archives:TooFar": "archives:TooFar",
    "bundles.sandbox": "sandbox",
    **{f"bundles.starters.{task}": f"scorers.{task}.starter" for task in ("exams", "expmrc", "open_qa")},
    **{
        f"judge.{module}": f"judge.{package}.{module}"
        for package, modules in {
            "audit": ("auditing", "audits", "labels", "reports", "tricks"),
            "bem": ("checkpoints", "classifier", "encoding", "judging", "models", "packed"),
            "training": ("cards", "examples", "fitting", "recipes"),
        }.items()
        for module in modules
    },
    "judge.audit.tricks:EMPTY_ANSWER": "judge.audit.forms:EMPTY_ANSWER",
    **{
        f"judge.training:{name}": f"judge.training.trainer:{name}"
        for name in ("MIN_QUESTIONS", "Split", "split_labels", "train_judge")
    },
    "reading.answers:HARNESS_RESPONSES": "reading.logs:HARNESS_RESPONSES",
    "reading.answers:Entry": "reading.answers:Match",
    **{f"reading.archives:{name}": f"archives:{name}" for name in ("DAMAGE", "DECOMPRESSORS", "UNSUPPORTED")},
    "reading.text:MARKS": "retired:MARKS",
    **{
        f"scorers.choices:{name}": f"scorers.choices.{module}:{name}"
        for module, names in {
            "reader": ("ANSWER_NAMES", "COLUMN_NAMES", "NUMBER_TYPES", "ChoiceReader", "plain_choice"),
            "scores": ("SCORE_COLUMNS", "SCORE_WORDS"),
        }.items()
        for name in names
    },
    "scorers.official": "",
    **{f"scorers.official:{name}": f"scorers.exams.command:{name}" for name in ("EXAMS_GRANULARITIES", "exams_output")},
    "scorers.official:expmrc_output": "scorers.expmrc.command:expmrc_output",
    "scorers.official:percent": "statistics.intervals:percent",
    "scorers.open_qa:REFERENCE_FIELD": "scorers.open_qa.rows:REFERENCE_FIELD",
}
MOVED = {f"grading.{old}": new and f"grading.{new}" for old, new in _TABLE.items()}
