// The panel that shows a source beside the answer, and the box that shows a picture at full size.

import { call } from "./server.js";

export class Viewer {
  constructor(root) {
    this.root = root;
    this.element = root.querySelector(".viewer");
    this.lightbox = root.querySelector(".lightbox");
    this.requests = 0;
    this.element.addEventListener("change", ({ target }) => this.turnTo(target.valueAsNumber));
    // A failure to play does not bubble.
    this.element.addEventListener("error", () => this.showUnplayable(), true);
    this.lightbox.addEventListener("click", ({ target }) => {
      if (target === this.lightbox) this.lightbox.close(); // its backdrop
    });
  }

  get isOpen() {
    return !this.element.hidden;
  }

  async open(button) {
    this.opener = button;
    this.url = button.dataset.url;
    this.isZoomed = false;
    this.showMessage("Opening…", "quiet");
    this.setOpen(true);
    this.element.focus({ preventScroll: true });
    await this.load(this.url);
  }

  close() {
    if (!this.isOpen) return;
    this.requests++;
    this.element.replaceChildren(); // which also ends a recording
    this.setOpen(false);
    this.opener.focus({ preventScroll: true });
  }

  // The conversation changes its width, and must not scroll away from the citation.
  setOpen(isOpen) {
    const scroller = this.root.querySelector(".scroller");
    const offset = () => this.opener.getBoundingClientRect().top - scroller.getBoundingClientRect().top;
    const before = offset();
    this.element.hidden = !isOpen;
    this.root.classList.toggle("viewing", isOpen);
    scroller.scrollTop += offset() - before;
  }

  async turnTo(page) {
    if (Number.isInteger(page)) await this.load(`${this.url}?page=${page}`);
  }

  async load(url) {
    const request = ++this.requests;
    try {
      const { html } = await call(url);
      if (request === this.requests) this.show(html);
    } catch (error) {
      if (request === this.requests) this.showMessage(error.message, "note bad");
    }
  }

  show(html) {
    const hadFocus = this.element.contains(document.activeElement);
    const control = document.activeElement.dataset.focus;
    this.element.innerHTML = html;
    if (hadFocus) (this.element.querySelector(`[data-focus=${control}]`) ?? this.element).focus();
    this.zoom(this.isZoomed);
  }

  showMessage(text, className) {
    const hadFocus = this.element.contains(document.activeElement);
    this.element.innerHTML = `<div class="viewer-head"><h2>Source</h2>
      <button class="action" data-action="close-viewer">Close</button></div>
      <div class="viewer-notes"><p class="${className}" role="status"></p></div>`;
    this.element.querySelector("p").textContent = text;
    if (hadFocus) this.element.focus();
  }

  // Also brings the quote to the middle.
  zoom(isZoomed) {
    this.isZoomed = isZoomed;
    this.element.classList.toggle("zoomed", isZoomed);
    this.element.querySelector(".zoom")?.setAttribute("aria-pressed", isZoomed);
    const body = this.element.querySelector(".viewer-body");
    const mark = body.querySelector("mark")?.getBoundingClientRect();
    if (!mark) return;
    const view = body.getBoundingClientRect();
    const left = mark.right > view.right || mark.left < view.left ? mark.left - view.left - 40 : 0;
    body.scrollBy(left, mark.top - view.top - view.height / 3);
  }

  showUnplayable() {
    this.element.querySelector(".unplayable")?.removeAttribute("hidden");
  }

  showPicture(link) {
    Object.assign(this.lightbox.querySelector("img"), { src: link.href, alt: link.querySelector("img").alt });
    this.lightbox.showModal();
  }
}
