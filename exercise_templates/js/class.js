// The class page: a student's id opens their pass, and the key in the pass opens their sheet. See class_page.py.

const byId = (id) => document.getElementById(id);
const { salt, rounds, passes, pages } = JSON.parse(byId("data").textContent);
const [TAG_BYTES, KEY_BYTES, NONCE_BYTES] = [16, 16, 12];

const encoded = (text) => new TextEncoder().encode(text);
const fromBase64 = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));

async function unsealed(rawKey, sealed) {
  const bytes = fromBase64(sealed);
  const key = await crypto.subtle.importKey("raw", rawKey, "AES-GCM", false, ["decrypt"]);
  return crypto.subtle.decrypt({ name: "AES-GCM", iv: bytes.slice(0, NONCE_BYTES) }, key, bytes.slice(NONCE_BYTES));
}

async function passFor(alias) {
  const typed = await crypto.subtle.importKey("raw", encoded(alias), "PBKDF2", false, ["deriveBits"]);
  const method = { name: "PBKDF2", hash: "SHA-256", salt: encoded(salt), iterations: rounds };
  const secret = new Uint8Array(await crypto.subtle.deriveBits(method, typed, 8 * (TAG_BYTES + KEY_BYTES)));
  const sealed = passes[btoa(String.fromCharCode(...secret.slice(0, TAG_BYTES)))];
  return sealed && new Response(await unsealed(secret.slice(TAG_BYTES), sealed)).json();
}

async function exercisesOf(pass) {
  const packed = await unsealed(fromBase64(pass.key), pages[pass.page]);
  return new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

function show(pass, student, exercises) {
  const sheet = byId("sheet");
  byId("exercises").innerHTML = exercises;
  Object.assign(sheet.dataset, { sheet: pass.sheet, student });
  byId("who").querySelector("span").textContent = pass.name ? `${pass.name} (${student})` : student;
  byId("who").querySelector("b").textContent = pass.sheet;
  byId("finder").hidden = true;
  sheet.hidden = false;
  startSheet(sheet);
  byId("who").focus();
}

byId("finder").addEventListener("submit", async (event) => {
  event.preventDefault();
  const problem = byId("problem");
  const student = byId("id").value.trim().normalize("NFC");
  const pass = crypto.subtle && student && ((await passFor(student)) ?? (await passFor(student.toLowerCase())));
  problem.textContent = pass ? "" : problem.dataset[crypto.subtle ? "unknown" : "insecure"];
  const exercises = pass && (await exercisesOf(pass));
  if (exercises && byId("sheet").hidden) show(pass, student, exercises);
});

byId("other").addEventListener("click", () => location.reload());
