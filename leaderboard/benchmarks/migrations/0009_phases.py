from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("benchmarks", "0008_admissions_and_contacts"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="track",
            name="one_track_per_address",
        ),
        migrations.AddField(
            model_name="track",
            name="carries_bundles",
            field=models.BooleanField(
                default=False, verbose_name="run each team's chosen bundle from the phase before"
            ),
        ),
        migrations.AddField(
            model_name="track",
            name="keeps_test_set",
            field=models.BooleanField(default=False, editable=False, help_text="That of the phase before it."),
        ),
        migrations.AddField(
            model_name="track",
            name="phase",
            field=models.SlugField(
                blank=True, help_text="The short name in links, such as evaluation.", verbose_name="phase's address"
            ),
        ),
        migrations.AddField(
            model_name="track",
            name="phase_description",
            field=models.TextField(blank=True, help_text="Markdown.", verbose_name="phase's description"),
        ),
        migrations.AddField(
            model_name="track",
            name="phase_title",
            field=models.CharField(blank=True, max_length=100, verbose_name="phase's title"),
        ),
        migrations.AddField(
            model_name="track",
            name="position",
            field=models.PositiveSmallIntegerField(default=0, editable=False),
        ),
        migrations.AddField(
            model_name="track",
            name="releases_labels",
            field=models.BooleanField(default=False, verbose_name="release the test labels at the close"),
        ),
        migrations.AlterField(
            model_name="track",
            name="listing",
            field=models.CharField(
                choices=[
                    ("all", "Every published entry"),
                    ("best", "Each team's best"),
                    ("last", "Each team's last"),
                    ("picked", "Those that each team picks"),
                ],
                default="all",
                max_length=10,
            ),
        ),
        migrations.AddConstraint(
            model_name="track",
            constraint=models.UniqueConstraint(fields=("benchmark", "slug", "phase"), name="one_phase_per_address"),
        ),
    ]
