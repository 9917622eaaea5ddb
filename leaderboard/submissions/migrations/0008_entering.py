import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("submissions", "0007_field_values"),
    ]

    operations = [
        migrations.AddField(
            model_name="check",
            name="entered",
            field=models.JSONField(default=list, help_text="The sub-tracks in which it has answers."),
        ),
        migrations.AddField(
            model_name="evaluation",
            name="entered",
            field=models.JSONField(
                default=list, help_text="Its sub-tracks. Unless that is all, it has no totals above."
            ),
        ),
        migrations.CreateModel(
            name="SubTrackTotal",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                ("scores", models.JSONField()),
                ("private_scores", models.JSONField()),
                ("notes", models.JSONField()),
                (
                    "evaluation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sub_tracks",
                        to="submissions.evaluation",
                    ),
                ),
            ],
        ),
    ]
