from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("workflows", "0005_scoring_programs"),
    ]

    operations = [
        migrations.AddField(
            model_name="draft",
            name="macro_average",
            field=models.JSONField(help_text="The key of a dimension, or blank.", null=True),
        ),
        migrations.AddField(
            model_name="draft",
            name="sub_tracks",
            field=models.JSONField(help_text="The key of a dimension, or blank.", null=True),
        ),
    ]
