from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("benchmarks", "0007_materials"),
    ]

    operations = [
        migrations.AddField(
            model_name="edition",
            name="macro_average",
            field=models.CharField(blank=True, help_text="The dimension whose slices weigh equally.", max_length=200),
        ),
        migrations.AddField(
            model_name="edition",
            name="sub_tracks",
            field=models.CharField(
                blank=True, help_text="The dimension whose slices are entered apart.", max_length=200
            ),
        ),
    ]
