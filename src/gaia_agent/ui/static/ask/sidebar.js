// The list of past conversations, and its search.

import { patch } from "./dom.js";
import { call } from "./server.js";

const TYPING_PAUSE_MS = 150;
const RUNNING_REFRESH_MS = 3000;

export class Sidebar {
  constructor(root, note) {
    this.root = root;
    this.note = note;
    this.list = root.querySelector(".conversations");
    this.search = root.querySelector(".search");
    this.opener = root.querySelector("[data-action=open-list]");
    this.rows = null; // how many to show, once more were asked for
    this.currentId = "";
    this.requests = 0;
    this.search.addEventListener("input", () => {
      this.rows = null;
      this.refreshAfter(TYPING_PAUSE_MS);
    });
  }

  async refresh() {
    clearTimeout(this.timer);
    const request = ++this.requests;
    const query = new URLSearchParams({ search: this.search.value });
    if (this.rows) query.set("rows", this.rows);
    const { html, running } = await call(`ask/conversations?${query}`);
    if (request !== this.requests) return;
    patch(this.list, html);
    this.mark(this.currentId);
    // The open conversation tells of its own end.
    if (running && running !== this.currentId) this.refreshAfter(RUNNING_REFRESH_MS);
  }

  refreshAfter(milliseconds) {
    clearTimeout(this.timer);
    const refresh = () => this.refresh().catch((error) => this.note.show(error.message));
    this.timer = setTimeout(refresh, milliseconds);
  }

  async showMore(rows) {
    const shown = this.list.children.length - 1;
    this.rows = rows;
    await this.refresh();
    this.list.children[shown]?.querySelector("a")?.focus();
  }

  mark(id) {
    this.currentId = id;
    for (const link of this.list.querySelectorAll("a")) {
      link.ariaCurrent = link.parentElement.dataset.key === id ? "true" : null;
    }
  }

  // Where there is no room for it at the side, it slides over the conversation.
  get isOpen() {
    return this.root.classList.contains("list-open");
  }

  setOpen(isOpen) {
    if (isOpen === this.isOpen) return;
    this.root.classList.toggle("list-open", isOpen);
    this.opener.ariaExpanded = isOpen;
    (isOpen ? this.root.querySelector(".new") : this.opener).focus();
  }
}
