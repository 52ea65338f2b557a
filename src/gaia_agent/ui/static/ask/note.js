// The line above the question box that tells of a problem.

export class Note {
  constructor(root) {
    this.element = root.querySelector("#ask-note");
  }

  show(text, tone = "bad") {
    this.element.textContent = text;
    this.element.className = `note ${tone}`;
    this.element.hidden = !text;
  }

  // With a text, only if that is still what it says.
  clear(text) {
    if (text === undefined || text === this.element.textContent) this.show("");
  }
}
