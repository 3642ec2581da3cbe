// A sheet's page: saves as the student types, and downloads, copies or reopens the submission.

function startSheet(root) {
  const { sheet, student } = root.dataset;
  const part = (id) => root.querySelector(`#${id}`);
  const [status, name] = [part("status"), part("name")];
  const storageKey = `grader:${sheet}`;
  const form = new AnswerForm(root, save);

  const submission = () => JSON.stringify({ sheet, student, name: name?.value, saved: new Date(), answers: form.read() }, null, 1);
  const say = (key, more = "") => { status.textContent = status.dataset[key] + more; };

  function save() {
    try {
      localStorage.setItem(storageKey, submission());
    } catch {
      say("not_saved");
    }
  }

  function load(saved) {
    form.fill(saved.answers);
    if (name) name.value = saved.name ?? "";
  }

  function unanswered() {
    const blank = [...root.querySelectorAll(".exercise")].filter((section) => form.isBlank(section));
    return blank.length ? ` ${status.dataset.unanswered} ${blank.map((s) => s.querySelector("h2").dataset.name).join("; ")}.` : "";
  }

  name?.addEventListener("input", save);

  part("download").addEventListener("click", () => {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([submission()], { type: "application/json" }));
    link.download = `answers-${sheet}.json`;
    link.click();
    say("downloaded", unanswered());
  });

  part("copy").addEventListener("click", async () => {
    const text = Object.assign(part("text"), { hidden: false, value: submission() });
    try {
      await navigator.clipboard.writeText(text.value);
      say("copied", unanswered());
    } catch {
      text.select();
      say("copy_by_hand", unanswered());
    }
  });

  part("reopen").addEventListener("click", () => part("file").click());
  part("file").addEventListener("change", async ({ target }) => {
    try {
      const saved = JSON.parse(await target.files[0].text());
      if (!saved.answers) throw new TypeError();
      if (saved.sheet !== sheet) return say("other_sheet");
      load(saved);
      say("reopened");
      save();
    } catch {
      say("not_a_file");
    } finally {
      target.value = "";
    }
  });

  try {
    const saved = localStorage.getItem(storageKey);
    if (saved) load(JSON.parse(saved));
  } catch {
    say("not_saved");
  }
}
