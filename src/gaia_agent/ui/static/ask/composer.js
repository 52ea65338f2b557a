// The box for a question, its files and its effort. Each conversation has a draft of its own.

import { request, upload } from "./server.js";

export class Composer {
  constructor(root, note) {
    this.note = note;
    this.form = root.querySelector(".composer");
    this.text = this.form.querySelector("textarea");
    this.effort = this.form.querySelector("select");
    this.filesOnly = this.form.querySelector("[type=checkbox]");
    this.chips = this.form.querySelector(".chips");
    this.sendButton = this.form.querySelector(".send");
    this.stopButton = this.form.querySelector(".stop");
    this.details = root.querySelector("#effort-details");
    this.drafts = new Map();
    this.options = null;
    this.lastTurn = null;
    this.text.addEventListener("input", () => this.edit({ text: this.text.value }));
    this.text.addEventListener("keydown", (event) => this.sendOnEnter(event));
    this.text.addEventListener("paste", (event) => this.attachPasted(event));
    this.effort.addEventListener("change", () => this.edit({ effort: this.effort.value }));
    this.filesOnly.addEventListener("change", () => this.edit({ filesOnly: this.filesOnly.checked }));
    for (const picker of this.form.querySelectorAll("[type=file]")) {
      picker.addEventListener("change", () => {
        this.attach([...picker.files].map((file) => named(file)));
        picker.value = "";
      });
    }
    // Anywhere on the page, or the browser would open the file in its place.
    const takes = (event) => root.offsetParent && event.dataTransfer.types.includes("Files");
    document.addEventListener("dragover", (event) => takes(event) && event.preventDefault());
    document.addEventListener("drop", (event) => takes(event) && this.attachDropped(event));
  }

  setOptions(options) {
    this.options = options;
    const choices = options.efforts.map((each) => new Option(each.label, each.effort));
    this.effort.replaceChildren(...choices);
    this.draw();
  }

  // `id` is empty for a new conversation.
  showDraft(id) {
    if (!this.drafts.has(id)) this.drafts.set(id, this.restore(id));
    this.draft = this.drafts.get(id);
    this.text.placeholder = id ? "Ask a follow-up" : "Ask a question";
    this.draw();
  }

  // A reload keeps the text. A browser does not let a page keep files, so those are named.
  restore(id) {
    const saved = JSON.parse(storage()?.getItem(`draft:${id}`) ?? "{}");
    const { text = "", effort = "", filesOnly = null, key = "", names = [] } = saved;
    if (names.length) this.note.show(`Attach again: ${names.join(", ")}.`, "warn");
    return { id, text, effort, filesOnly, key, files: [], sent: null };
  }

  edit(changes, draft = this.draft) {
    Object.assign(draft, changes);
    const names = [...groups(draft.files).keys()];
    const { text, effort, filesOnly, key } = draft;
    try {
      storage()?.setItem(`draft:${draft.id}`, JSON.stringify({ text, effort, filesOnly, key, names }));
    } catch {
      // The storage is full. The draft lasts until a reload.
    }
    this.draw();
  }

  draw() {
    const { text, effort, files, sent } = this.draft;
    if (this.text.value !== text) this.text.value = text;
    this.text.readOnly = sent !== null;
    this.text.style.height = "auto";
    if (text) this.text.style.height = `${this.text.scrollHeight}px`;
    this.effort.value = effort || this.options?.effort;
    this.filesOnly.checked = this.draft.filesOnly ?? Boolean(this.lastTurn?.files_only);
    const choice = this.options?.efforts.find((each) => each.effort === this.effort.value);
    this.details.textContent = choice?.details ?? "";
    this.sendButton.ariaDisabled = sent !== null;
    if (sent === null) this.sendButton.textContent = "Ask";
    else this.sendButton.textContent = sent < 1 ? `${Math.floor(100 * sent)}%` : "Sending";
    if (this.drawnFiles !== files) {
      this.chips.replaceChildren(...[...groups(files)].map(([name, count]) => chip(name, count)));
      this.drawnFiles = files;
    }
  }

  // A follow-up keeps to the files if the last turn did. Stop takes Ask's place while that runs.
  setLastTurn(turn) {
    this.lastTurn = turn;
    const isRunning = Boolean(turn?.running);
    const hadFocus = [this.sendButton, this.stopButton].includes(document.activeElement);
    const changes = this.stopButton.hidden === isRunning;
    this.stopButton.hidden = !isRunning;
    this.stopButton.ariaDisabled = !turn?.can_stop;
    this.sendButton.hidden = isRunning;
    if (hadFocus && changes) this.focus();
    this.draw();
  }

  // On a phone that would bring up the keyboard over the answer.
  focus() {
    if (!isTouch()) this.text.focus({ preventScroll: true });
  }

  sendOnEnter(event) {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || isTouch()) return;
    event.preventDefault();
    this.form.requestSubmit();
  }

  attach(added) {
    if (this.draft.sent !== null) return this.note.show("Wait until the question is sent.", "warn");
    // A folder's hidden files, such as all of .git, never leave this computer.
    const shown = added.filter(({ name }) => !name.includes("/."));
    const hidden = added.length - shown.length;
    this.note.show(hidden ? `Hidden files are left out of a folder: ${hidden}.` : "", "info");
    // Two files of one name may come from two folders. A folder that is chosen again is replaced.
    const folders = new Set(shown.map(groupOf).filter((name) => name.endsWith("/")));
    const identities = new Set(shown.map(identityOf));
    const kept = this.draft.files.filter(
      (each) => !folders.has(groupOf(each)) && !identities.has(identityOf(each)),
    );
    shown.sort((a, b) => a.name.localeCompare(b.name, [], { numeric: true }));
    this.edit({ files: [...kept, ...shown] });
  }

  attachPasted(event) {
    // A spreadsheet's cells come as both text and a picture, and the text is meant.
    if (!event.clipboardData.files.length || event.clipboardData.getData("text/plain")) return;
    event.preventDefault();
    this.attach([...event.clipboardData.files].map((file) => named(file)));
  }

  async attachDropped(event) {
    event.preventDefault();
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const reading = items.map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry ? readEntry(entry) : named(item.getAsFile());
    });
    try {
      this.attach((await Promise.all(reading)).flat());
    } catch {
      this.note.show("What was dropped cannot be read. Use the buttons to attach it.");
    }
  }

  detach(group) {
    if (this.draft.sent !== null) return;
    this.edit({ files: this.draft.files.filter((each) => groupOf(each) !== group) });
    this.focus();
  }

  // It only fills the box, and never over the user's own text or files.
  async useExample({ question, file }) {
    const draft = this.draft;
    const isOwn = draft.text.trim() && draft.text !== draft.example;
    if (isOwn || draft.files.some((each) => !each.isSample)) {
      return this.note.show("Your own question is in the box. Clear it to use an example.", "info");
    }
    const files = [];
    if (file) {
      const content = await (await request(`ask/samples/${file}`)).blob();
      files.push({ ...named(new File([content], file)), isSample: true });
    }
    this.edit({ text: question, example: question, files }, draft);
    this.focus();
  }

  // The draft is dropped only once the server has started its question. Until then it keeps its key,
  // by which the server knows a question that is sent again after its reply was lost.
  async send() {
    const draft = this.draft;
    if (draft.sent !== null) return null;
    const key = draft.key || crypto.getRandomValues(new Uint32Array(4)).join("-");
    const form = new FormData();
    form.set("key", key);
    form.set("question", draft.text);
    form.set("conversation", draft.id);
    if (this.effort.value) form.set("effort", this.effort.value);
    if (this.filesOnly.checked) form.set("files_only", "yes");
    form.set("names", JSON.stringify(draft.files.map(({ name }) => name)));
    for (const { file } of draft.files) form.append("files", file, "file");
    try {
      this.edit({ sent: 1, key }, draft);
      await this.check(draft);
      const reply = await upload("ask/questions", form, (sent) => this.edit({ sent }, draft));
      this.edit({ text: "", files: [], key: "" }, draft);
      if (!draft.id) {
        this.drafts.set(reply.conversation, this.restore(reply.conversation));
        this.edit({ effort: draft.effort }, this.drafts.get(reply.conversation));
        this.edit({ effort: "", filesOnly: null }, draft);
      }
      return reply;
    } catch (error) {
      if (error.mayHaveArrived) {
        throw new Error(`${error.message} Then press Ask: a question that did arrive is not asked twice.`);
      }
      throw new Error(`Not sent. ${error.message}`);
    } finally {
      this.edit({ sent: null }, draft);
    }
  }

  // The server checks the limits too, but only after a long upload.
  async check({ files }) {
    const { upload_mb = Infinity, most_files = Infinity } = this.options ?? {};
    if (files.reduce((sum, { file }) => sum + file.size, 0) > upload_mb * 1e6) {
      throw new Error(`That is over ${upload_mb} MB. Attach less at once, or raise ui.upload_mb.`);
    }
    if (files.length > most_files) {
      throw new Error(`That is over ${most_files} files. Attach fewer, or raise limits.attachments.`);
    }
    for (const { name, file } of files) {
      await file.slice(0, 1).arrayBuffer().catch(() => {
        throw new Error(`${name} has changed or moved since you chose it. Attach it again.`);
      });
    }
  }
}

const isTouch = () => matchMedia("(pointer: coarse)").matches;
const named = (file, name = file.webkitRelativePath || file.name) => ({ file, name });
const identityOf = ({ name, file }) => `${name}/${file.size}/${file.lastModified}`;

// A file's own name, or `folder/` for one in a folder.
const groupOf = ({ name }) => name.match(/^[^/]*\/?/)[0];

function groups(files) {
  const counts = new Map();
  for (const name of files.map(groupOf)) counts.set(name, (counts.get(name) ?? 0) + 1);
  return counts;
}

function chip(name, count) {
  const button = Object.assign(document.createElement("button"), { type: "button", className: "chip" });
  const label = document.createElement("span");
  const isSeveral = count > 1 || name.endsWith("/");
  label.textContent = isSeveral ? `${name} (${count} ${count > 1 ? "files" : "file"})` : name;
  button.ariaLabel = button.title = `Remove ${label.textContent}`;
  Object.assign(button.dataset, { action: "detach", group: name });
  button.append(label, "×");
  const item = document.createElement("li");
  item.append(button);
  return item;
}

async function readEntry(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [named(file, entry.fullPath.slice(1))];
  }
  const reader = entry.createReader();
  const files = [];
  while (true) {
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!batch.length) return files;
    files.push(...(await Promise.all(batch.map(readEntry))).flat());
  }
}

// A browser may deny it to a page in a frame, as on a Space.
function storage() {
  try {
    return sessionStorage;
  } catch {
    return null;
  }
}
