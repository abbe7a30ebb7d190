"""What holds for every report page."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

FRAME = """<pre></pre><iframe src="%s" width="%d" height="800" onload="
const page = this.contentDocument, all = (query) => [...page.querySelectorAll(query)];
document.querySelector('pre').textContent = JSON.stringify({
  overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
  images: all('img').map((image) => image.naturalWidth && image.width),
  lost: all('a').filter((link) => link.hash && !page.getElementById(link.hash.slice(1))).length,
  scripts: page.scripts.length,
  headings: all('h2').map((heading) => heading.textContent),
  text: page.body.textContent,
  questions: all('section h3').map((heading) => heading.textContent),
  headlines: all('.game').map((game) => game.querySelectorAll('p').length),
  advice: all('.game .advice').length,
  firstScreen: page.getElementById('findings').getBoundingClientRect().bottom,
  contents: (this.contentWindow.scrollTo(0, 2000), all('nav')[0].getBoundingClientRect().top),
})"></iframe>"""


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


def check_in_browser(report, width, folder):
    """The page fits and is whole. Returns what was seen."""
    seen = in_browser(report.page, width, folder)
    assert seen["overflow"] <= 0 and not seen["lost"] and not seen["scripts"]
    assert seen["images"] and all(0 < wide <= width for wide in seen["images"])
    assert seen["headings"][0] == "Findings" and seen["contents"] == 0
    assert all(heading.endswith("?") for heading in seen["questions"])
    assert all(finding in seen["text"] for finding in report.findings)
    return seen


def check_links(report):
    """The page stands alone, and its links lead to files."""
    page = report.page.read_text()
    sources = re.findall(r'src="([^"]*)"', page)
    assert sources and all(source.startswith("data:image/png") for source in sources)
    links = {report.page.parent / link for link in re.findall(r'href="([^"#]+)"', page)}
    assert links == set(report.files) - {report.page}
    assert all(file.stat().st_size for file in report.files)
