/** Shows an image's maps side by side: the universal one, each person's, and their differences. */

import { get, post } from "../base/api.js";
import { fill, h, svg } from "../base/dom.js";

/**
 * @typedef {{title: string, kind: "map" | "difference", dots: number[][]}} Panel
 * @typedef {{id: string, name: string, size: [number, number], panels: Panel[]}} View
 */

const LARGEST_UPLOAD_BYTES = 3.5 * 2 ** 20;
const SHRUNK_SIDE = 1600;
const LEGENDS = { map: ["Few looks", "Many"], difference: ["Less than others", "More"] };

const element = (id) => document.getElementById(id);
const maps = element("maps");
let latest = 0;

/** @param {View} view @param {Panel} panel @param {number} number */
function figure({ id, name, size: [width, height] }, { title, kind, dots }, number) {
  const radius = Math.max(width, height) / 180;
  const [low, high] = LEGENDS[kind];
  return h(
    "figure",
    { class: kind },
    h("figcaption", {}, h("h2", {}, title), h("span", { class: "legend muted" }, low, h("i"), high)),
    h(
      "div",
      { class: "layers" },
      h("img", { src: `api/view/${id}/picture`, alt: name, width, height }),
      h("img", { class: "heat", src: `api/view/${id}/layers/${number}`, alt: `Map: ${title}` }),
      svg(
        "svg",
        { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${dots.length} real fixations` },
        dots.map(([cx, cy]) => svg("circle", { cx, cy, r: radius })),
      ),
    ),
  );
}

/** A slower, earlier image never replaces a later one. @param {string} name @param {() => Promise<View>} load */
async function show(name, load) {
  const turn = ++latest;
  element("status").textContent = `Predicting for ${name}…`;
  const view = await load().catch((error) => error);
  if (turn !== latest) return;
  const failed = view instanceof Error;
  element("problem").hidden = !failed;
  element("status").textContent = failed ? "" : name;
  if (failed) return fill(element("problem"), view.message);
  fill(maps, view.panels.map((panel, number) => figure(view, panel, number)));
  maps.style.setProperty("--shape", view.size[0] / view.size[1]);
  element("dots-label").hidden = !view.panels.some((panel) => panel.dots.length);
  element("hint").hidden = view.panels.length > 1;
}

/** The server takes only small requests, and a map needs few pixels. @param {File} file */
async function upload(file) {
  const address = (more) => `api/view?${new URLSearchParams({ name: file.name, ...more })}`;
  if (!file.size) throw new Error(`${file.name} is empty.`);
  if (file.size <= LARGEST_UPLOAD_BYTES) return post(address(), file);
  const bitmap = await createImageBitmap(file).catch(() => {
    throw new Error(`${file.name} is too large to send, and the browser cannot shrink it. Pass its folder as --images.`);
  });
  const { width, height } = bitmap;
  const scale = Math.min(1, SHRUNK_SIDE / Math.max(width, height));
  const canvas = new OffscreenCanvas(Math.ceil(width * scale), Math.ceil(height * scale));
  const pen = canvas.getContext("2d");
  pen.fillStyle = "white";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  return post(address({ width, height }), await canvas.convertToBlob({ type: "image/jpeg", quality: 0.92 }));
}

/** @param {FileList} files */
function take([file]) {
  if (!file) return;
  element("listed").selectedIndex = -1;
  show(file.name, () => upload(file));
}

element("choose").onclick = () => element("file").click();
element("file").onchange = ({ target }) => {
  take(target.files);
  target.value = "";
};
element("strength").oninput = ({ target }) => maps.style.setProperty("--strength", target.value);
element("dots").onchange = ({ target }) => maps.classList.toggle("no-dots", !target.checked);
document.onpaste = (event) => take(event.clipboardData.files);
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  event.preventDefault();
  take(event.dataTransfer.files);
};

const { images } = await get("api/view");
const list = element("listed");
for (const name of images) list.append(h("option", {}, name));
list.hidden = !images.length;
list.onchange = () => show(images[list.selectedIndex], () => get(`api/view/listed/${list.selectedIndex}`));
if (images.length) list.onchange();
