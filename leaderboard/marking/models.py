from django.db import models

from leaderboard.accounts.models import User
from leaderboard.benchmarks.models import Track
from leaderboard.submissions.models import Evaluation


class Answer(models.Model):
    """One answer to one sampled question, whichever entries gave it. Its key is a hash of all that a marker sees."""

    key = models.CharField(max_length=24, primary_key=True)
    track = models.ForeignKey(Track, on_delete=models.CASCADE, related_name="+")
    question_key = models.CharField(max_length=24, help_text="Of the question and its references.")
    question = models.TextField()
    references = models.JSONField()
    text = models.TextField()
    draw = models.PositiveSmallIntegerField(help_text="From 0 to 99. The lowest go to two markers.")

    # These follow from its standing marks.
    verdict = models.FloatField(null=True, help_text="The settlement, or else the share of markers who accept it.")
    opinions = models.PositiveSmallIntegerField(default=0)
    settled = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.key


class Mark(models.Model):
    """The log of verdicts. Only `stands` ever changes: it is cleared when the marker gives another verdict."""

    answer = models.ForeignKey(Answer, on_delete=models.CASCADE, related_name="marks")
    user = models.ForeignKey(User, null=True, on_delete=models.SET_NULL, related_name="+")
    user_name = models.CharField(max_length=150, help_text="Outlives the account.")
    on_behalf_of = models.CharField(max_length=150, blank=True, help_text="Whose spreadsheet an organiser sent in.")
    correct = models.BooleanField(null=True, help_text="Null where a mark was taken back.")
    settles = models.BooleanField(default=False)
    stands = models.BooleanField(default=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"mark of {self.answer_id}"

    @property
    def who(self) -> str:
        return f"{self.on_behalf_of} (sent in by {self.user_name})" if self.on_behalf_of else self.user_name


class Paper(models.Model):
    """An evaluation's answers to the sample of one share. It follows from the entry's file and the marks."""

    evaluation = models.ForeignKey(Evaluation, on_delete=models.CASCADE, related_name="papers")
    private = models.BooleanField()
    source = models.CharField(max_length=200, help_text="The `items_file` that the evaluation had when it was read.")
    automatic_mean = models.FloatField(help_text="Over the whole share.")
    residuals = models.BinaryField(default=b"", help_text="For paired tests. Empty until every answer is marked.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["evaluation", "private"], name="one_paper_per_share")]

    def __str__(self) -> str:
        return f"paper of evaluation {self.evaluation_id}"


class Response(models.Model):
    """What a paper has for one question. A blank has no `answer`: it is wrong, and nobody is asked."""

    paper = models.ForeignKey(Paper, on_delete=models.CASCADE, related_name="responses")
    row = models.PositiveIntegerField(help_text="The question's place in the test set.")
    answer = models.ForeignKey(Answer, null=True, on_delete=models.CASCADE, related_name="responses")
    automatic = models.FloatField(help_text="The judge's verdict, or else token recall.")

    def __str__(self) -> str:
        return f"response {self.row} of paper {self.paper_id}"
