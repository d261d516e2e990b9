// The journal, a day at a time.

import { latestOnly } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { dayName } from "../lib/format.js";
import { badge, empty, header, markCurrent, prose } from "../lib/widgets.js";

// Only the Markdown that the journal itself writes is given a look. All else, links and HTML included, stays text.
function line(text) {
  const [, hashes, title] = text.match(/^(#{1,6}) (.*)/) ?? [];
  if (hashes) return hashes.length > 1 && h("h3", title);
  const [, indent, item] = text.match(/^( *)[-*] (.*)/) ?? [];
  const [, label, rest = item ?? text] = (item ?? text).match(/^\*\*?([^*]{1,60}):\*\*? (.*)/) ?? [];
  if (indent) return h(".line", h("span"), h("span.follows", prose(rest)));
  return label ? h(".line", h("span.label", label), h("span", prose(rest))) : text.trim() && h("p", prose(text));
}

export default async function journal(page) {
  const [days, article] = [h(".days"), h("article.card.day-page")];
  const load = latestOnly(
    (day) => page.api.get("journal", { day }),
    ({ dates, day, pages }) => {
      const choose = (date) => () => (page.remember({ day: date }), load(date));
      if (!days.childElementCount)
        fill(
          days,
          dates.map((date) => h("button.row", { "data-id": date, onclick: choose(date) }, dayName(date))),
        );
      markCurrent(days, day);
      const parts = pages.map(({ project, markdown }) => [
        !page.project && h("p.whose", badge(page.projectName(project) || "global", "accent")),
        markdown.split("\n").map(line),
      ]);
      fill(article, day && [h("h2", dayName(day)), parts]).scrollTop = 0;
    },
  );
  await load(page.params.day);
  const how = "When a session ends or goes quiet, hookd writes down what was asked, changed and learnt.";
  const body = days.childElementCount
    ? h(".book", days, article)
    : h(".card", empty("journal", "The journal is empty", how));
  fill(page.root, header("Journal"), body);
}
