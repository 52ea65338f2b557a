"""Makes web-ui.png: `python -m docs.screenshot`. It needs Chromium.

The files are invented and the model's replies are scripted, as the model's name in the
picture says. The rest is the real product: it reads the files and checks the quotes.
"""

import tempfile
from contextlib import chdir
from pathlib import Path

from playwright.sync_api import expect

from gaia_agent.settings import Settings
from tests.evaluation.helpers import environ_for
from tests.support.scripted import Scripted
from tests.ui.ask import orchard
from tests.ui.ask.helpers import ask, open_page
from tests.ui.serving import chromium, serving

PICTURE = Path(__file__).resolve().with_name("web-ui.png")


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        chdir(folder),
        Scripted(*orchard.replies()) as model,
        serving(
            Settings.load(environ=environ_for(model) | {"MODEL_ID": "scripted-replies"})
        ) as url,
        chromium() as browser,
    ):
        orchard.write_reports("reports")
        page = open_page(browser.new_context(viewport={"width": 1280, "height": 930}), url)
        page.locator(".folder-picker").set_input_files("reports")
        ask(page, orchard.QUESTION)
        page.get_by_role("button", name="Citation 3").click()
        expect(page.locator(".viewer mark").first).to_be_visible()
        expect(page.get_by_text("scripted-replies")).to_be_in_viewport()
        page.screenshot(path=PICTURE)


if __name__ == "__main__":
    main()
