from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("benchmarks", "0012_switch_allowance"),
    ]

    operations = [
        migrations.AddField(
            model_name="admission",
            name="to_mail",
            field=models.BooleanField(default=False, editable=False, help_text="Its approval is still to be mailed."),
        ),
    ]
