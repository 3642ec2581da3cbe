// Reads and fills an answer form. It knows fields and their paths, and nothing about clustering or marks.
"use strict";

class AnswerForm {
  constructor(root, onChange) {
    this.fields = [...root.querySelectorAll("[data-path]")];
    // Text from a reopened file that the chips cannot show. It is kept until the student changes that field.
    this.typed = new Map();
    for (const field of this.fields) {
      field.addEventListener("input", (event) => {
        this.typed.delete(field);
        if (event.target.checked) this.untickRivals(field, event.target);
        onChange(field);
      });
    }
  }

  // "None" excludes every label, and a label belongs to one cluster.
  untickRivals(field, ticked) {
    for (const box of field.querySelectorAll("input[type=checkbox]")) {
      if ((box.value === "") !== (ticked.value === "")) box.checked = false;
    }
    for (const other of this.fields) {
      if (other === field || !field.dataset.rivals || other.dataset.rivals !== field.dataset.rivals) continue;
      for (const box of other.querySelectorAll("input")) if (box.value === ticked.value) box.checked = false;
    }
  }

  valueOf(field) {
    if (this.typed.has(field)) return this.typed.get(field);
    if (field.matches("input")) return field.value;
    const ticked = [...field.querySelectorAll("input:checked")];
    if (!ticked.length) return "";
    return ticked[0].type === "radio" ? ticked[0].value : ticked.map((box) => box.value).filter(Boolean);
  }

  read() {
    const answers = Object.create(null);
    for (const field of this.fields) {
      const path = JSON.parse(field.dataset.path);
      let node = answers;
      path.slice(0, -1).forEach((part, depth) => {
        node = node[part] ??= typeof path[depth + 1] === "number" ? [] : Object.create(null);
      });
      node[path.at(-1)] = this.valueOf(field);
    }
    return answers;
  }

  fill(answers) {
    this.typed.clear();
    for (const field of this.fields) {
      // One value where a list of boxes is expected, such as "(2; 3)" for a point, goes in the first box.
      const step = (node, part) => (node !== null && typeof node === "object" ? node[part] : part === 0 ? node : undefined);
      const value = JSON.parse(field.dataset.path).reduce(step, answers) ?? "";
      if (field.matches("input")) field.value = typeof value === "object" ? JSON.stringify(value) : value;
      else this.tick(field, value);
    }
  }

  tick(field, value) {
    const words = typeof value === "boolean" ? [value ? "yes" : "no"]
      : Array.isArray(value) ? value.map(String) : String(value).split(/[\s,;]+/).filter(Boolean);
    const boxes = [...field.querySelectorAll("input")];
    const boxFor = (word) => boxes.find((box) => box.value === word) ?? boxes.find((box) => box.value.toLowerCase() === word.toLowerCase());
    const found = words.map(boxFor);
    const none = Array.isArray(value) && !value.length;
    for (const box of boxes) box.checked = found.includes(box) || (none && box.value === "");
    if (found.includes(undefined)) this.typed.set(field, value);
  }

  isBlank(root) {
    return this.fields.every((field) => !root.contains(field) || this.valueOf(field) === "");
  }
}
