from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("benchmarks", "0010_verified_addresses"),
    ]

    operations = [
        migrations.AddField(
            model_name="edition",
            name="declared_sub_tracks",
            field=models.JSONField(default=dict, help_text="By cohort, their names."),
        ),
    ]
