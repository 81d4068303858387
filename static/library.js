// Refuses an upload that is over a limit before it is sent, and shows that one is being sent.
const input = document.querySelector("input[data-most-files]");
const sending = input.form.querySelector("progress");

input.addEventListener("change", () => {
  const { mostFiles, mostMegabytes } = input.dataset;
  const megabytes = [...input.files].reduce((sum, file) => sum + file.size, 0) / 2 ** 20;
  let problem = "";
  if (input.files.length > mostFiles) {
    problem = `The limit is ${mostFiles} files at a time. Put them in a ZIP archive.`;
  } else if (megabytes > mostMegabytes) {
    problem = `These are ${Math.ceil(megabytes)} MB, and the limit is ${mostMegabytes} MB at a time.`;
  }
  input.setCustomValidity(problem);
  input.reportValidity();
});
input.form.addEventListener("submit", () => (sending.hidden = false));
addEventListener("pageshow", () => (sending.hidden = true));
