// Asking the server, and showing why if it will not answer.
"use strict";

const byId = (id) => document.getElementById(id);

async function ask(action, body) {
  const problem = byId("error");
  try {
    const address = `api/${action}?language=${document.documentElement.lang}`;
    const response = await fetch(address, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
    const answer = await response.json();
    problem.textContent = response.ok ? "" : answer.error;
    return response.ok ? answer : null;
  } catch {
    problem.textContent = problem.dataset.offline;
    return null;
  }
}
