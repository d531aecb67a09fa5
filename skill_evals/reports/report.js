const form = document.getElementById("filters");
if (form) {
  const rows = [...document.querySelectorAll("#findings tbody tr")];
  const texts = rows.map((row) => row.textContent.toLowerCase());
  const filter = () => {
    const chosen = new FormData(form);
    const words = chosen.get("text").toLowerCase().split(/\s+/);
    const severities = chosen.getAll("severity");
    const rule = chosen.get("rule");
    rows.forEach((row, at) => {
      row.hidden =
        !severities.includes(row.dataset.severity) ||
        (rule !== "" && rule !== row.dataset.rule) ||
        !words.every((word) => texts[at].includes(word));
    });
    form.elements.shown.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
  };
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.hidden = false;
  filter();
}
