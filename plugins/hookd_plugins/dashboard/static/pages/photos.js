// The photos, newest first. They are fetched with the token, which an image's own request could not carry.

import { fill, h } from "../lib/dom.js";
import { moment } from "../lib/format.js";
import { button, dialog, empty, header } from "../lib/widgets.js";

function tile(page, photo) {
  const image = h("img", { alt: photo.caption || "Photo" });
  page.api.blob("photo", { project: photo.project, file: photo.file }).then(
    (blob) => {
      image.src = URL.createObjectURL(blob);
      page.signal.addEventListener("abort", () => URL.revokeObjectURL(image.src));
    },
    () => (image.alt = "This file cannot be shown"),
  );
  const when = [moment(`${photo.date}T${photo.time}`), !page.project && page.projectName(photo.project)]
    .filter(Boolean)
    .join(" · ");
  const caption = () => h("span.caption", photo.caption, h("span.note", when));
  const close = () => h("form.actions", { method: "dialog" }, caption(), h("button.button", "Close"));
  return h(
    "button.row.opens.photo",
    { type: "button", onclick: () => dialog(image.cloneNode(), close()) },
    image,
    caption(),
  );
}

export default async function photos(page) {
  const album = h(".album");
  const more = button("Show more", load, { tone: "more" });

  async function load() {
    const found = await page.api.get("photos", { offset: album.childElementCount });
    album.append(...found.photos.map((photo) => tile(page, photo)));
    if (album.childElementCount >= found.total) more.remove();
  }

  const body = h(".scroll", album, more);
  await load();
  const how = 'Add one with `hookd photo add FILE --caption "Launch day"`. hookd never opens a camera.';
  fill(page.root, header("Photos"), album.childElementCount ? body : h(".card", empty("photos", "No photos yet", how)));
}
