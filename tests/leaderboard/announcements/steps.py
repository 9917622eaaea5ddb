from leaderboard.accounts.models import User
from tests.leaderboard import making

CONSOLE, API = "/console/announcements/quiz/", "/api/v1/benchmarks/quiz/announcements"


def announce(title="News", text="Some **news**.", **more):
    return making.browser_of("organiser").post(CONSOLE, {"title": title, "text": text, "mail": "on"} | more)


def entrants(track, *names):
    for name in names:
        making.user(name, email=f"{name}@example.org")
        making.enter(name, track, making.exam_answers(5))


def verified_user(name):
    user = User.objects.create(username=name, email=f"{name}@example.org")
    user.emailaddress_set.create(email=user.email, verified=True)
    return user


def progress():
    """The counts of the latest announcement's messages, without the zeros."""
    mail = making.api_of("organiser").get(API).json()[0]["mail"]
    return {name: count for name, count in mail.items() if count}
