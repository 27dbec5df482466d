/** Starts the review page. Its parts draw themselves when `state.js` tells them of a change. */

import { get } from "../base/api.js";
import "./attention.js";
import { buildBar } from "./bar.js";
import { startExtensions } from "./extension.js";
import { followIndexing } from "./indexing.js";
import { showKeys } from "./keys.js";
import { notice } from "./notices.js";
import "./progress.js";
import { state } from "./state.js";
import { refreshStatus, reload } from "./turning.js";

async function start() {
  [state.project] = await Promise.all([get("api/project"), refreshStatus()]);
  const { name, reviewer, modules } = state.project;
  document.title = `${name} – Relook`;
  document.getElementById("collection").textContent = reviewer ? `${name} · ${reviewer}` : name;
  buildBar(showKeys);
  await reload();
  followIndexing();
  startExtensions(modules);
}

start().catch((error) => notice("turn", `The page could not be loaded. ${error.message}`));
