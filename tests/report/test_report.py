import html
import json
import os
import re
import shutil
import subprocess

import pandas as pd
import pytest

import farkle_sim as fs
from farkle_sim.report.shop import QUICK

NAME = "=<script>$x^$</script>{{ 1 }}" + "n" * 50
FRAME = """<pre></pre><iframe src="%s" width="%d" height="800" onload="
const page = this.contentDocument, all = (query) => [...page.querySelectorAll(query)];
document.querySelector('pre').textContent = JSON.stringify({
  overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
  images: all('img').map((image) => image.naturalWidth && image.width),
  lost: all('a').filter((link) => link.hash && !page.getElementById(link.hash.slice(1))).length,
  scripts: page.scripts.length,
  headings: all('h2').map((heading) => heading.textContent),
  text: page.body.textContent,
})"></iframe>"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return fs.write_report(tmp_path_factory.mktemp("report"), quick=True)


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """A designer's files, with names that a page, a plot or a spreadsheet might act on."""
    folder = tmp_path_factory.mktemp("own")
    small = {"shop.turn_limit": 4, "shop.banks": 2, "shop.max_extra_dice": 0, "dice": 4}
    shop = fs.ShopGame().set(small | {"name": NAME, "shop.perks.multiplier.name": NAME})
    fight = fs.Combat().set({"name": NAME, "enemy.name": NAME, "enemy.health": 150})
    files = [folder / "shop.toml", folder / "fight.toml"]
    for file, game in zip(files, (shop, fight), strict=True):
        file.write_text(game.rules.to_toml())
    return fs.write_report(folder / "out", rules=files, only="shop,combat", quick=True)


def in_browser(page, width, folder):
    """What the page is like in a frame of that width. A window cannot be as narrow as a phone."""
    browser = shutil.which("chromium") or pytest.skip("chromium is not installed")
    (folder / "frame.html").write_text(FRAME % (page.as_uri(), width))
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync allow-file-access-from-files dump-dom"
    flags += " no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    options = [*(f"--{flag}" for flag in flags.split()), f"--user-data-dir={folder / 'profile'}"]
    command = [browser, *options, (folder / "frame.html").as_uri()]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    return json.loads(html.unescape(re.search("<pre>(.+)</pre>", shown)[1]))


@pytest.mark.parametrize("width", [360, 1200])
def test_in_a_browser_the_page_fits_and_is_whole(report, width, tmp_path):
    seen = in_browser(report.page, width, tmp_path)
    assert seen["overflow"] <= 0 and not seen["lost"] and not seen["scripts"]
    assert len(seen["images"]) > 20 and all(0 < wide <= width for wide in seen["images"])
    assert seen["headings"][0] == "Findings" and len(seen["headings"]) == 7
    assert all(finding in seen["text"] for finding in report.findings)


def test_in_a_browser_a_users_names_are_text(own, tmp_path):
    seen = in_browser(own.page, 360, tmp_path)
    assert seen["overflow"] <= 0 and not seen["scripts"]
    assert seen["headings"][1:] == [f"The ten-bank game: {NAME}", f"Dice combat: {NAME}"]


def test_a_report_on_own_rules_is_about_those(own):
    win, usual = (fs.Combat().set({"enemy.health": 150}).solve().win, fs.Combat().solve().win)
    assert any(f"from {usual:.2%} to {win:.2%}" in finding for finding in own.findings)
    assumed = fs.ShopGame(own.page.parent / "shop" / "rules.toml")
    assert assumed.rules.dice_count == 4 and f"{assumed.solve().expected:,.0f}" in own.findings[0]
    assert f"'{NAME}" in list(pd.read_csv(own.page.parent / "shop" / "audit.csv")["name"])


@pytest.mark.slow
def test_what_own_rules_do_not_allow_is_left_out_with_the_reason(tmp_path):
    zilch = fs.write_report(tmp_path, rules="zilch", only="shop,farkle", quick=True)
    assert "Left out: the ten-bank game has no third-farkle" in zilch.page.read_text()
    kept = zilch.page.read_bytes()
    with pytest.raises(fs.InputError, match=r"nothing to report.*third-farkle"):
        fs.write_report(tmp_path, rules="zilch", only="shop", quick=True)
    assert zilch.page.read_bytes() == kept
    endless = {"dice": 1, "scoring": {"singles": [50] * 6}}
    assert "no bound" in fs.write_report(tmp_path, rules=endless, quick=True).page.read_text()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("only", "rules"),
    [
        ("lux", {"light": 1, "max_turns": 1}),
        ("lux", {"start": "4k3/4p3/8/8/8/8/4P3/4K3 b", "max_turns": 60}),
        ("shop", {"scoring": {"singles": [0] * 6, "triples": [0] * 6}, "dice": 2}),
    ],
)
def test_a_figure_that_does_not_exist_makes_no_finding(only, rules, tmp_path):
    written = fs.write_report(tmp_path, rules=rules, only=only, quick=True)
    assert not re.search(r"\bnan\b|unknown|handicap", " ".join(written.findings))
    assert "nan%" not in written.page.read_text()


def test_a_faulty_file_gets_the_message_of_its_own_game(cli, tmp_path):
    (tmp_path / "fight.toml").write_text("[hero]\nhealth = 20\nrols = 2")
    assert "rolls" in cli.error("report", "--rules", tmp_path / "fight.toml", "--out", tmp_path)


def test_the_page_stands_alone_and_its_links_lead_to_files(report):
    page = report.page.read_text()
    sources = re.findall(r'src="([^"]*)"', page)
    assert len(sources) >= 5 and all(source.startswith("data:image/png") for source in sources)
    links = {report.page.parent / link for link in re.findall(r'href="([^"#]+)"', page)}
    assert links == set(report.files) - {report.page}
    assert all(file.stat().st_size for file in report.files)


def test_each_preset_has_a_card(report):
    for preset in fs.Farkle.presets():
        card = (report.page.parent / "farkle" / f"card-{preset}.html").read_text()
        assert f"{fs.Farkle(preset).solve().expected:.2f}" in card


@pytest.mark.parametrize("name", ["presets", "habits"])
def test_simulated_figures_stand_beside_exact_ones(report, name):
    table = pd.read_csv(report.page.parent / "farkle" / f"{name}.csv")
    gaps = (table["simulated"] - table["exact"]).abs() / table["stderr"]
    assert len(table) >= 7 and gaps.between(1e-9, 4).all()


def test_the_ten_bank_game_leads_with_a_verdict_on_each_perk(report):
    perks = pd.read_csv(report.page.parent / "shop" / "perks.csv")
    lead = perks.query("strategy == 'optimal' and turn_limit == turn_limit.max()")
    game = fs.ShopGame().set(QUICK)
    assert f"{game.solve().expected:,.0f}" in report.findings[0]
    for row in lead.itertuples():
        name = game.rules.shop.title(row.perk)
        assert any(f.startswith(name) and row.verdict in f for f in report.findings)
    switches = pd.read_csv(report.page.parent / "shop" / "switches.csv").set_index("switch")
    expiring = game.set({"shop.dice_expire": True}).solve().expected
    assert switches.loc["dice_expire", "expected"] == pytest.approx(expiring)


def test_findings_quote_the_solver(report):
    assert any(f"{fs.Farkle().solve().expected:.2f}" in finding for finding in report.findings)


def test_relics_and_dice_are_ranked(report):
    relics, dice = (
        pd.read_csv(report.page.parent / "tavern" / f"{n}.csv") for n in ("relics", "dice")
    )
    assert relics.win_gain.is_monotonic_decreasing and len(relics) >= 20
    assert dice.expected.round(6).is_monotonic_decreasing and len(dice) == len(fs.Catalog())
    assert all(any(best.name[0] in f for f in report.findings) for best in (relics, dice))


def test_whites_edge_is_stated_with_its_interval(report):
    row = pd.read_csv(report.page.parent / "lux" / "skill.csv").set_index("player").loc["search"]
    (finding,) = (f for f in report.findings if "strong play White has" in f)
    assert f"{row.low:.1%} to {row.high:.1%}" in finding
    assert ("no clear edge" in finding) == (row.low <= 0.5 <= row.high)


def test_yahtzee_and_combat_quote_their_solvers(report):
    told, fight = " ".join(report.findings), fs.Combat().solve()
    assert f"{fs.Yahtzee().solve().expected:.2f}" in told
    assert f"{fight.win:.1%} of fights, and playing for damage {fight.win_for_damage:.1%}" in told
    for name in ("yahtzee/habits", "combat/holds"):
        table = pd.read_csv(report.page.parent / f"{name}.csv")
        assert ((table.simulated - table.exact).abs() / table.stderr).between(1e-9, 4).all()
