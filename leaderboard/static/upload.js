// Shows how much of an upload has been sent, and keeps the form true. Without this script it is sent as any other is.
const OUT_OF_DATE = "You have logged in or out since you opened this page. Reload it.";

// A browser refuses to send a file that was saved again after it was chosen, and calls that a network error.
async function whyNotSent(input) {
  try {
    await input.files[0]?.slice(0, 1).arrayBuffer();
    return "The connection broke.";
  } catch {
    input.value = "";
    return "The file has changed since you chose it. Choose it again.";
  }
}

function whyRefused(request) {
  return request.status === 403 ? OUT_OF_DATE : `The site answered with error ${request.status}.`;
}

function verdict(text, className = "note") {
  const line = Object.assign(document.createElement("p"), { textContent: text, className });
  document.getElementById("check").replaceChildren(line);
}

function onCheck(name, act) {
  document.addEventListener(name, ({ detail }) => detail.target?.id === "check" && act(detail));
}

onCheck("htmx:beforeSend", ({ requestConfig }) => requestConfig.verb === "post" && verdict("Checking the file."));
onCheck("htmx:afterSwap", () => document.getElementById("refusal")?.remove());
onCheck("htmx:responseError", ({ xhr }) => verdict(`Nothing was checked. ${whyRefused(xhr)}`, "banner error"));
onCheck("htmx:sendError", async () => {
  verdict(`Nothing was checked. ${await whyNotSent(document.querySelector("[name=file]"))}`, "banner error");
});

document.addEventListener("change", ({ target }) => {
  // What was asked about one file must not be answered for the next.
  if (target.matches("[name=file]")) {
    document.querySelectorAll("#menus [data-asked]").forEach((menu) => menu.parentElement.remove());
    document.querySelectorAll("#menus [selected]").forEach((option) => (option.parentElement.value = ""));
    document.getElementById("refusal")?.remove();
    // Its links load the page again, which would drop the file.
    document.getElementById("earlier")?.remove();
  }
  if (target.matches("[name=file], [name=cohort], [name=field]") && document.querySelector("#check .banner")) verdict("");
});

// Back brings the page as it was left. What is sent from it then is a new submission.
addEventListener("pageshow", (event) => {
  const form = document.getElementById("send")?.form;
  const fromHistory = performance.getEntriesByType("navigation")[0]?.type === "back_forward";
  if (!form || !(event.persisted || fromHistory)) return;
  form.elements.request_key.value = crypto.getRandomValues(new Uint32Array(4)).join("-");
  form.elements.send.disabled = false;
  // A choice of field stays with the file that it was made for, and goes when another is chosen.
  for (const menu of form.querySelectorAll("[name=field]")) {
    if (event.persisted) menu.selectedOptions[0].defaultSelected = true;
    else menu.value = "";
  }
  document.getElementById("sending").hidden = true;
  htmx.ajax("GET", location.href, { target: "#quota", select: "#quota", swap: "outerHTML" });
});

function sendWithProgress(event) {
  const form = event.target;
  if (event.defaultPrevented || event.submitter?.id !== "send" || !form.elements.file.files.length) return;
  event.preventDefault();
  const button = event.submitter;
  const panel = document.getElementById("sending");
  const bar = panel.querySelector("progress");
  const words = panel.querySelector("[role=status]");
  const request = new XMLHttpRequest();

  function stopped(reason) {
    button.disabled = false;
    bar.hidden = true;
    words.textContent = `${reason} Sending it again will not count twice.`;
  }

  request.upload.onprogress = ({ loaded, total }) => {
    bar.value = loaded / total;
    words.textContent = loaded < total ? `Sent ${Math.floor((100 * loaded) / total)}%.` : "Checking and storing it.";
  };
  request.onerror = async () => stopped(await whyNotSent(form.elements.file));
  request.onload = () => {
    if (request.status === 200) return leftToLogIn(request) || location.assign(request.responseURL);
    const page = request.response?.querySelector("main");
    if (request.status !== 422 || !page) return stopped(whyRefused(request));
    const chosen = form.elements.file;
    document.querySelector("main").replaceWith(page);
    page.querySelector("[name=file]")?.replaceWith(chosen);
    htmx.process(page);
    (page.querySelector(".banner.error, .errorlist") ?? page).scrollIntoView({ block: "center" });
  };
  request.open("POST", form.action);
  request.responseType = "document";
  request.send(new FormData(form));
  button.disabled = true;
  panel.hidden = bar.hidden = false;
}

document.addEventListener("submit", sendWithProgress);
