// A round of practice: the server marks, hints and solves; this only shows what it says.

const round = byId("round");
const status = byId("status");
const attempt = () => ({ ...JSON.parse(round.dataset.round), answers: form.read() });
const groupOf = (element) => element?.closest("[data-step]");
let edited = null; // the group being filled in, which is marked once the student leaves it
let asked = 0;

const form = new AnswerForm(round, (field) => {
  edited = groupOf(field);
  if (field.matches("[role=radiogroup]")) check(false);
});

async function check(everything) {
  edited = null;
  const mine = ++asked;
  const marking = await ask("check", attempt());
  if (!marking || mine !== asked) return;
  for (const old of round.querySelectorAll(".verdict")) old.remove();
  for (const step of marking.steps) {
    const isExplained = step.message !== round.dataset.blank;
    if (step.status === "blank" && !(everything && isExplained)) continue;
    const group = [step.anchor, step.id.split(".")[0]].map((name) => round.querySelector(`[data-step="${name}"]`)).find(Boolean);
    const verdict = Object.assign(document.createElement("p"), { className: "verdict" });
    const label = Object.assign(document.createElement("span"), { className: `status ${step.status}`, textContent: step.label });
    verdict.append(`${step.title} · `, label, step.status === "correct" ? "" : ` · ${step.message}`);
    group.append(verdict);
  }
  status.textContent = marking.text;
}

// Marking waits for the click to end, because a verdict that appears sooner would move its target.
for (const type of ["click", "keyup"]) {
  round.addEventListener(type, ({ target }) => {
    if (edited && groupOf(target) !== edited && !target.matches("button")) check(false);
  }, true);
}

byId("check").addEventListener("click", () => check(true));

byId("hint").addEventListener("click", async () => {
  asked++;
  status.textContent = (await ask("hint", attempt()))?.text ?? "";
});

byId("solve").addEventListener("click", async () => {
  const solution = await ask("solution", attempt());
  if (!solution) return;
  byId("solution").innerHTML = solution.html;
  byId("solution").focus();
});
