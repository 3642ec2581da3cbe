// Confirming or correcting what was read in scanned boxes, by keyboard.

function confirmCrops(root) {
  const cards = all(".crop", root);
  const isDone = (card) => card.matches(".saved, .sending, .followed");
  let sending = Promise.resolve(); // one at a time, since a correction settles what follows from it

  function enter(card) {
    const control = card?.querySelector("input:not([type=hidden])") ?? card;
    control?.focus({ preventScroll: true });
    control?.select?.();
    card?.scrollIntoView({ block: "nearest" });
  }

  const enterNext = (card) => enter([...cards.slice(cards.indexOf(card) + 1), ...cards].find((each) => !isDone(each)));

  function settleWhatFollows(card, unsettled) {
    const isTheirs = (other) => other.elements.student.value === card.elements.student.value;
    for (const other of all(".crop:not(.saved)", root).filter(isTheirs)) {
      const isBeingEdited = other.matches(":focus-within") && other.dataset.edited;
      other.classList.toggle("followed", !isBeingEdited && !unsettled.includes(other.elements.field.value));
    }
  }

  async function deliver(card, body) {
    const reply = await send(card.dataset.action, body);
    card.classList.remove("sending", "followed");
    card.classList.toggle("saved", Boolean(reply));
    card.classList.toggle("refused", !reply);
    if (reply?.unsettled) settleWhatFollows(card, reply.unsettled);
    const isFinished = cards.every(isDone) && !root.querySelector(".sending");
    if (reply && (root.dataset.view === "student" ? !body.has("text") : isFinished)) location.reload();
    else if (!reply && !root.matches(":focus-within")) enter(card);
  }

  function save(card, body) {
    card.classList.add("sending");
    sending = sending.then(() => deliver(card, body));
    enterNext(card);
  }

  function saveAs(card, text) {
    const body = new FormData(card);
    if (text === null) body.delete("text");
    else body.set("text", (card.elements.text.value = text));
    save(card, body);
  }

  function offerAnother(card, step) {
    const guesses = JSON.parse(card.dataset.guesses);
    const input = card.querySelector("input:not([type=hidden])");
    if (guesses.length) input.value = guesses.at((guesses.indexOf(input.value) + step) % guesses.length);
    input.select();
  }

  for (const card of cards) {
    card.addEventListener("input", () => (card.dataset.edited = "yes"));
    card.addEventListener("submit", (event) => {
      event.preventDefault();
      for (const each of all("[aria-pressed]", card)) each.ariaPressed = String(each === event.submitter);
      save(card, new FormData(card, event.submitter));
    });
    card.addEventListener("keydown", (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (event.repeat && !step && (event.key === "Enter" || card.matches(".drawing"))) return event.preventDefault();
      if (card.matches(".drawing")) return all("button", card)[Number.parseInt(event.key)]?.click();
      if (!step || (card.dataset.edited && event.target.list)) return;
      event.preventDefault();
      offerAnother(card, step);
    });
    card.querySelector("[data-blank]")?.addEventListener("click", () => saveAs(card, ""));
    card.querySelector("[data-undo]")?.addEventListener("click", () => saveAs(card, null));
  }
  enter(cards.find((card) => !isDone(card)));
}

if (byId("crops")) confirmCrops(byId("crops"));
