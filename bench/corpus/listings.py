"""What tools read and print: code, commands, logs and tracebacks. Sizes are in characters."""

from collections.abc import Callable

from .prose import Prose


def path(prose: Prose) -> str:
    return prose.vocabulary.paths.one(prose.random)


def name(prose: Prose) -> str:
    return prose.vocabulary.identifiers.one(prose.random)


def command(prose: Prose) -> str:
    return prose.random.choice(
        (
            f"uv run pytest {path(prose)} -k {name(prose)} -x",
            f"git diff --stat main -- {path(prose)}",
            f"grep -rn {name(prose)} src/ | head -50",
            f"docker compose logs --tail 200 {prose.vocabulary.topics.one(prose.random)}",
            "npm run build && npm test",
        )
    )


def code(prose: Prose, size: int) -> str:
    return _fill(
        size,
        lambda: (
            f"def {name(prose)}({name(prose)}, {name(prose)}=None):\n"
            f'    """{prose.sentence(8)}"""\n'
            f"    return {name(prose)}.{name(prose)}({prose.random.randrange(100)})\n"
        ),
    )


def log(prose: Prose, size: int) -> str:
    random = prose.random

    def line() -> str:
        moment = f"2026-03-14T09:{random.randrange(60):02}:{random.randrange(60):02}Z"
        return random.choice(
            (
                f"{path(prose)}::{name(prose)} PASSED [{random.randrange(100):3}%]",
                f"{moment} INFO {prose.sentence(7)} request_id={prose.token(16)} status=200",
                f"{path(prose)}:{random.randrange(900)}: warning: {prose.sentence(9)}",
                f"{moment} GET https://shop.example/api/{name(prose)}?page=2 {random.random():.3}s",
            )
        )

    return _fill(size, line)


def traceback(prose: Prose, size: int) -> str:
    frames = _fill(
        size,
        lambda: (
            f'  File "/srv/shop/{path(prose)}", line {prose.random.randrange(900)},'
            f" in {name(prose)}\n    {name(prose)} = self.{name(prose)}({name(prose)})"
        ),
    )
    return f"Traceback (most recent call last):\n{frames}\nValueError: {prose.sentence(9)}"


def credentials(prose: Prose) -> dict[str, str]:
    """Lines of an environment file, by the made-up secret that each holds."""
    lines = {
        "GITHUB_TOKEN={}": "ghp_" + prose.token(36),
        "AWS_ACCESS_KEY_ID={}": "AKIA" + "".join(prose.random.choices("BCDFGHJKLMNP234567", k=16)),
        "STRIPE_KEY={}": "sk_live_" + prose.token(24),
        "DATABASE_URL=postgres://shop:{}@db.example/shop": prose.token(14),
        "SMTP_PASSWORD={}": "Zq" + prose.token(16),
    }
    return {secret: line.format(secret) for line, secret in lines.items()}


def _fill(size: int, make: Callable[[], str]) -> str:
    pieces = []
    while size > 0:
        pieces.append(make())
        size -= len(pieces[-1]) + 1
    return "\n".join(pieces)
