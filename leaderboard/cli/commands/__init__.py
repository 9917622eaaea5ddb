"""Each module here has a Typer `app`, whose commands `proctor` offers.

They are all imported at the start, so each imports what is slow (Django, NumPy, httpx, torch) inside its commands.
"""
