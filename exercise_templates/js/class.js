// The class page: finds a student's sheet from a hash of their id, and unpacks it.

const byId = (id) => document.getElementById(id);
const { salt, rounds, codes, pages } = JSON.parse(byId("data").textContent);

async function codeFor(alias) {
  const bytes = (text) => new TextEncoder().encode(text);
  const key = await crypto.subtle.importKey("raw", bytes(alias), "PBKDF2", false, ["deriveBits"]);
  const bits = await crypto.subtle.deriveBits({ name: "PBKDF2", hash: "SHA-256", salt: bytes(salt), iterations: rounds }, key, 96);
  return codes[[...new Uint8Array(bits)].map((byte) => byte.toString(16).padStart(2, "0")).join("")];
}

function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

byId("finder").addEventListener("submit", async (event) => {
  event.preventDefault();
  const [problem, sheet] = [byId("problem"), byId("sheet")];
  const student = byId("id").value.trim().normalize("NFC");
  const code = crypto.subtle && student && ((await codeFor(student)) ?? (await codeFor(student.toLowerCase())));
  problem.textContent = code ? "" : problem.dataset[crypto.subtle ? "unknown" : "insecure"];
  if (!code) return;
  byId("exercises").innerHTML = await unpack(pages[code]);
  Object.assign(sheet.dataset, { sheet: code, student });
  byId("who").querySelector("span").textContent = student;
  byId("who").querySelector("b").textContent = code;
  byId("finder").hidden = true;
  sheet.hidden = false;
  startSheet(sheet);
  byId("who").focus();
});
