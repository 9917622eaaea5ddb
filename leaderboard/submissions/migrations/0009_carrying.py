from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("submissions", "0008_entering"),
    ]

    operations = [
        migrations.AddField(
            model_name="submission",
            name="carried",
            field=models.BooleanField(default=False, help_text="The site brought it from the phase before."),
        ),
        migrations.AddField(
            model_name="submission",
            name="to_carry",
            field=models.BooleanField(default=False, help_text="Its team chose it to be run in the next phase."),
        ),
    ]
