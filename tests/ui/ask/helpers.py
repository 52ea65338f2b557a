"""Saved conversations and invented files for the Ask tab's tests, and steps in its page."""

import hashlib
import io
from pathlib import Path

import pytest
from playwright.sync_api import expect
from reportlab.pdfgen.canvas import Canvas

from gaia_agent.answer import Answer
from gaia_agent.history.record import SavedAttachment, SavedQuestion
from gaia_agent.history.store import ConversationStore
from tests.support.needs import needs_program

expect.set_options(timeout=60_000)

COOKIE = "a" * 32
VISITOR = hashlib.sha256(COOKIE.encode()).hexdigest()[:32]
PHONE = {"viewport": {"width": 390, "height": 700}, "is_mobile": True, "has_touch": True}
MARKUP = "<img src=/loaded onerror=window.ran=1> ![a](/loaded) ${window.ran=1} {{x}}"


def in_chromium(test):
    return needs_program("chromium")(pytest.mark.slow(test))


def saved_turn(question, answer="42", *, attached=(), **fields):
    """`attached` are pairs of a name and its bytes."""
    return SavedQuestion(
        question=question,
        attachments=[SavedAttachment(name=name, digest=digest(data)) for name, data in attached],
        effort="normal",
        output_schema=None,
        run_name="main",
        answer=Answer(**{"answer": answer, "status": "answered"} | fields),
        can_resume=False,
    )


def save(*turns, stored=()):
    """A conversation of the browser that has `COOKIE`, with these contents among its files."""
    conversation = ConversationStore(Path("home/conversations").resolve(), VISITOR).new()
    conversation.write(turns, str)
    for content in stored:
        conversation.stored_files().add(content)
    return conversation


def digest(content):
    return hashlib.sha256(content).hexdigest()


def pdf_of(*pages, rotation=0):
    """Each page is a list of `(x, y, text)`, in points from the lower left of 600 by 800."""
    content = io.BytesIO()
    canvas = Canvas(content, pagesize=(600, 800))
    for texts in pages:
        canvas.setPageRotation(rotation)
        for x, y, text in texts:
            canvas.drawString(x, y, text)
        canvas.showPage()
    canvas.save()
    return content.getvalue()


def open_page(context, url, conversation=""):
    context.add_cookies([{"name": "gaia_browser", "value": COOKIE, "url": url}])
    page = context.new_page()
    page.set_default_timeout(60_000)
    page.goto(f"{url}/#conversation={conversation}" if conversation else url)
    expect(page.get_by_label("Effort")).to_have_value("normal")
    return page


def question_box(page):
    return page.get_by_role("textbox", name="Question")


def attach(page, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.locator(".file-picker").set_input_files(file)


def ask(page, question):
    question_box(page).fill(question)
    page.get_by_role("button", name="Ask", exact=True).click()


def last_answer(page):
    return page.locator(".turn:last-child .value")


def listed(page, words):
    return page.locator(".conversations a", has_text=words)
