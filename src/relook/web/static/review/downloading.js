/** Saving the corrected tags, or the report, as a file. */

import { request } from "../base/api.js";
import { h, toast } from "../base/dom.js";
import { notice } from "./notices.js";
import { state } from "./state.js";

/** @param {string} path */
async function download(path) {
  try {
    const response = await request(path);
    const { name, lost } = JSON.parse(response.headers.get("relook-download"));
    const href = URL.createObjectURL(await response.blob());
    h("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    notice("download", lost.join(" "), { bad: false });
    toast(state.marks.size ? `Downloaded ${name}, without this page’s unsaved marks.` : `Downloaded ${name}.`);
  } catch (error) {
    notice("download", `Nothing was downloaded. ${error.message}`);
  }
}

export const downloadTags = () => download("api/download");
export const downloadReport = () => download("api/report");
