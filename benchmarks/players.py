"""Models of people beside best play, a long playtest log, and a tuning of four prices."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import farkle_sim as fs

from .measure import Row, command, seconds

PLAYERS, COPIES = 1000, 440  # of the sample log, which makes a million rows
PRICES = "extra_bank", "insurance", "multiplier", "extra_die"
TARGETS = (
    "expected@novice=6000:9000",
    "expected@expert/expected@novice=:3",
    "buyers.*@regular=25%:75%",
)


def _rate(game: fs.Farkle | fs.ShopGame, strategy: str, count: int) -> float:
    game.simulate(strategy, 1000)
    return count / seconds(lambda: game.simulate(strategy, count, seed=1, workers=1), 2)


def model_speed() -> Iterator[Row]:
    for unit, game, count in (
        ("turns", fs.Farkle(), 10**7),
        ("ten-bank games", fs.ShopGame(), 200_000),
    ):
        best, own = (_rate(game, strategy, count) for strategy in ("optimal", "regular"))
        job = f"{unit} of `regular` a CPU second, in a run of {count:,}"
        yield Row(job, f"{own:,.0f}", f"`optimal`: {best:,.0f}", f"{own / best:.2f}")


def _write_long_log(path: Path) -> int:
    """Copies of the sample log, under many names. Returns the rows."""
    header, *rows = fs.sample_log().read_text(encoding="utf-8").splitlines()
    with path.open("w", encoding="utf-8") as file:
        print(header, file=file)
        for copy in range(COPIES):
            for row in rows:
                name, game, rest = row.split(",", 2)
                print(f"{name}{copy % (PLAYERS // 3)},{copy}-{game},{rest}", file=file)
    return COPIES * len(rows)


def long_log() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        rows = _write_long_log(log := Path(folder, "log.csv"))
        for name in ("review", "fit"):
            command(name, "sample")  # to compile
            used = command(name, str(log))
            job = f"`{name}` of {rows:,} rows from about {PLAYERS:,} players"
            yield Row(job, f"{used.wall:.0f} s wall clock, {used.mebibytes:.0f} MiB")


def four_prices() -> Iterator[Row]:
    command("shop", "simulate", "--strategy", "regular", "--games", "100")  # to compile
    vary = [f"--vary=shop.prices.{perk}=100:8000" for perk in PRICES]
    used = command("tune", "shop", *vary, *(f"--target={each}" for each in TARGETS), "--seed=1")
    yield Row("`tune` of four prices to six targets", f"{used.wall:.0f} s wall clock")


COMMANDS = [long_log, four_prices]
IN_PROCESS = [model_speed]
