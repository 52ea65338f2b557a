// Starts the Ask tab. The address names the open conversation, so each browser tab has its own.

import { Composer } from "./composer.js";
import { Conversation } from "./conversation.js";
import { copyAnswer, showTimes } from "./dom.js";
import { Note } from "./note.js";
import { call, request } from "./server.js";
import { Sidebar } from "./sidebar.js";
import { Viewer } from "./viewer.js";

const CLOCK_MS = 5000;
// Each of these can take the place of another button, and get the second click of a double one.
const ONLY_ONCE = ["confirm", "detach", "resume", "stop"];
const POST = { method: "POST" };

export function start(root) {
  const tab = new AskTab(root);
  tab.attempt(() => tab.load());
}

class AskTab {
  constructor(root) {
    this.root = root;
    this.note = new Note(root);
    this.composer = new Composer(root, this.note);
    this.sidebar = new Sidebar(root, this.note);
    this.viewer = new Viewer(root);
    this.conversation = new Conversation(root, this.note, (hasEnded) => this.onTurns(hasEnded));
    root.addEventListener("click", (event) => this.onClick(event));
    root.addEventListener("keydown", (event) => this.onKey(event));
    root.addEventListener("submit", (event) => {
      event.preventDefault();
      this.attempt(() => this.ask());
    });
    addEventListener("hashchange", () => this.attempt(() => this.openFromAddress()));
    // Another browser tab may have asked or deleted something meanwhile.
    document.addEventListener("visibilitychange", () => document.hidden || this.attempt(() => this.refresh()));
    setInterval(() => showTimes(root), CLOCK_MS);
    new ResizeObserver(() => this.fillWindow()).observe(root.closest(".gradio-container"));
    new IntersectionObserver(() => this.fillWindow()).observe(root);
  }

  // By a button's `data-action`.
  actions = {
    "close-list": () => this.sidebar.setOpen(false),
    "close-picture": () => this.viewer.lightbox.close(),
    "close-viewer": () => this.viewer.close(),
    "open-list": () => this.sidebar.setOpen(true),
    "pick-files": () => this.root.querySelector(".file-picker").click(),
    "pick-folder": () => this.root.querySelector(".folder-picker").click(),
    confirm: (button) => this.post(button.dataset.url),
    delete: (button) => this.delete(button.dataset),
    detach: (button) => this.composer.detach(button.dataset.group),
    example: (button) => this.composer.useExample(button.dataset),
    more: (button) => this.sidebar.showMore(button.dataset.rows),
    new: () => this.goTo(""),
    page: (button) => this.viewer.turnTo(Number(button.dataset.page)),
    resume: (button) => this.resume(button),
    skip: () => this.composer.text.focus(),
    stop: () => this.post(`${this.conversation.last.url}/stop`),
    view: (button) => this.viewer.open(button),
    zoom: () => this.viewer.zoom(!this.viewer.isZoomed),
  };

  async attempt(action) {
    try {
      await action();
    } catch (error) {
      this.note.show(error.message);
    }
  }

  async load() {
    this.root.inert = false;
    const [{ running }] = await Promise.all([this.loadOptions(), this.openFromAddress()]);
    const isUntouched = !this.conversation.id && !this.composer.draft.text;
    if (running && isUntouched) await this.goTo(running);
  }

  async loadOptions() {
    const options = await call("ask/options");
    this.composer.setOptions(options);
    this.conversation.refreshSeconds = options.refresh_seconds;
    this.root.querySelector("#local-model").innerHTML = options.banner;
    return options;
  }

  async goTo(id) {
    const address = location.pathname + location.search + (id ? `#conversation=${id}` : "");
    if (id !== this.conversation.id) history.pushState(null, "", address);
    await this.openFromAddress();
  }

  async openFromAddress() {
    const id = location.hash.match(/^#conversation=(\w+)$/)?.[1] ?? "";
    this.note.clear();
    this.viewer.close();
    this.sidebar.setOpen(false);
    this.sidebar.mark(id);
    this.composer.showDraft(id);
    this.composer.focus();
    await Promise.all([this.conversation.open(id), this.sidebar.refresh()]);
  }

  async refresh() {
    await Promise.all([this.conversation.refresh(), this.sidebar.refresh()]);
  }

  onTurns(hasEnded) {
    this.composer.setLastTurn(this.conversation.last);
    if (hasEnded) {
      this.note.clear(this.refusal);
      this.attempt(() => this.sidebar.refresh());
    }
  }

  async ask() {
    const from = this.conversation.id;
    // Only its turns say whether a follow-up must keep to the files.
    if (from && !this.conversation.last) {
      await this.conversation.refresh();
      if (!this.conversation.last || this.conversation.id !== from) {
        throw new Error(`Not sent. ${this.conversation.problem ?? "The conversation was still opening."}`);
      }
    }
    if (this.conversation.last?.running) {
      this.refusal = "The last question is still running. Wait for it, or stop it.";
      throw new Error(this.refusal);
    }
    this.note.clear();
    const reply = await this.composer.send();
    if (!reply) return;
    // The user may have opened another conversation during the upload.
    if (!from && !this.conversation.id) await this.goTo(reply.conversation);
    else await this.refresh();
    if (reply.note) this.note.show(reply.note, "warn");
    await this.loadOptions();
  }

  async resume(button) {
    button.ariaDisabled = true;
    try {
      await this.post(button.dataset.url);
    } finally {
      button.ariaDisabled = null;
    }
  }

  // A refusal often means that the page is behind, so it is refreshed either way.
  async post(url) {
    this.note.clear();
    try {
      await call(url, POST);
    } finally {
      await this.refresh();
    }
  }

  async delete({ id, asks }) {
    if (!confirm(asks)) return;
    await call(`ask/conversations/${id}`, { method: "DELETE" });
    if (id === this.conversation.id) return this.goTo("");
    await this.sidebar.refresh();
    this.root.querySelector(".new").focus();
  }

  // A browser says little when a download fails, so the server is asked first.
  async download(link) {
    const probe = new AbortController();
    await request(link.href, { signal: probe.signal });
    probe.abort();
    Object.assign(document.createElement("a"), { href: link.href, download: "" }).click();
  }

  onClick(event) {
    const control = event.target.closest("a, button");
    if (!control || control.ariaDisabled === "true") return;
    if (event.detail > 1 && ONLY_ONCE.includes(control.dataset.action)) return;
    if (control.dataset.action) {
      this.attempt(() => this.actions[control.dataset.action](control));
    } else if (control.matches("[data-copy]")) {
      copyAnswer(control);
    } else if (control.matches("[download]")) {
      event.preventDefault();
      this.attempt(() => this.download(control));
    } else if (control.matches(".pictures a")) {
      event.preventDefault();
      this.viewer.showPicture(control);
    } else if (control.matches(".conversations a[aria-current]")) {
      this.sidebar.setOpen(false);
    }
  }

  onKey(event) {
    if (event.key !== "Escape" || this.viewer.lightbox.open) return;
    if (this.sidebar.isOpen) this.sidebar.setOpen(false);
    else this.viewer.close();
  }

  // The tab takes the rest of the window, so the question box and Stop never scroll away.
  fillWindow() {
    if (!this.root.offsetParent) return;
    this.root.style.setProperty("--top", `${this.root.getBoundingClientRect().top + scrollY}px`);
  }
}
