// The turns of the open conversation, which it follows while a question runs.

import { patch } from "./dom.js";
import { call } from "./server.js";

export class Conversation {
  // `onChange(hasEnded)` is called after each update.
  constructor(root, note, onChange) {
    this.note = note;
    this.onChange = onChange;
    this.scroller = root.querySelector(".scroller");
    this.element = root.querySelector(".turns");
    this.welcome = root.querySelector(".welcome");
    this.announcer = root.querySelector(".announcer");
    this.refreshSeconds = 1;
    this.id = "";
    this.last = null; // the last turn, as the server described it
    this.requests = 0;
    // A toggle does not bubble.
    this.element.addEventListener("toggle", ({ target }) => this.loadSteps(target), true);
  }

  async open(id) {
    this.id = id;
    this.last = null;
    this.element.replaceChildren();
    this.welcome.hidden = Boolean(id);
    this.onChange(false);
    await this.refresh();
  }

  // What is on show stays if the server cannot be reached.
  async refresh() {
    clearTimeout(this.timer);
    const request = ++this.requests;
    if (!this.id) return;
    try {
      const { turns } = await call(`ask/conversations/${this.id}?start=${this.last?.number ?? 1}`);
      if (request !== this.requests) return;
      if (this.problem) this.note.clear(this.problem);
      this.problem = null;
      this.show(turns);
    } catch (error) {
      if (request !== this.requests) return;
      this.note.show((this.problem = error.message));
      if (error.status < 500) return this.giveUp();
    }
    if (this.last?.running || this.problem) {
      const seconds = this.problem ? 4 * this.refreshSeconds : this.refreshSeconds;
      this.timer = setTimeout(() => this.refresh(), 1000 * seconds);
    }
  }

  // The server has refused, as when the conversation is deleted, so asking again is no use.
  giveUp() {
    this.element.querySelector(".working")?.remove();
    if (this.last) this.last.running = false;
    this.onChange(false);
  }

  show(turns) {
    const before = this.last;
    for (const turn of turns) this.showTurn(turn, turn.number === before?.number ? before : null);
    this.last = turns.at(-1) ?? before;
    if (!this.last) return;
    const article = this.element.lastElementChild;
    const hasEnded = Boolean(before?.running) && !this.last.running;
    const hasMoved = before?.number !== this.last.number || before.running !== this.last.running;
    // Someone who has scrolled back to read an earlier turn is left there.
    const isReading = hasEnded && article.offsetTop > this.scroller.scrollTop + this.scroller.clientHeight;
    if (hasMoved && !isReading) this.scroller.scrollTop = article.offsetTop;
    if (hasEnded) this.announce(article.querySelectorAll(".verdict > :not(button)"));
    this.revealConfirmation(article.querySelector(".confirmation"));
    this.onChange(hasEnded);
  }

  showTurn(turn, before) {
    let article = this.element.children[turn.number - 1];
    if (!article) {
      article = Object.assign(document.createElement("article"), { className: "turn", tabIndex: -1 });
      article.ariaLabel = `Turn ${turn.number}`;
      this.element.append(article);
    }
    patch(article, turn.html);
    article.classList.toggle("running", turn.running);
    const steps = article.querySelector(".steps");
    // The steps are open while it runs, and fold away when it is done.
    if (turn.running !== Boolean(before?.running)) steps.open = turn.running;
    else if (turn.events !== before?.events || (turn.running && !turn.events)) this.loadSteps(steps);
  }

  // For a screen reader.
  announce(elements) {
    this.announcer.textContent = [...elements].map((each) => each.innerText).join(" ");
  }

  revealConfirmation(confirmation) {
    if (confirmation && confirmation !== this.confirmation) confirmation.scrollIntoView({ block: "nearest" });
    this.confirmation = confirmation;
  }

  async loadSteps(steps) {
    if (!steps.matches(".steps") || !steps.open) return;
    const list = steps.querySelector("ol");
    const request = (steps.request = {});
    try {
      const { html } = await call(steps.dataset.url);
      if (request !== steps.request) return;
      const isAtEnd = list.scrollTop + list.clientHeight >= list.scrollHeight - 8;
      patch(list, html);
      if (isAtEnd && !list.querySelector("[open]")) list.scrollTop = list.scrollHeight;
    } catch (error) {
      this.note.show((this.problem = error.message));
    }
  }
}
