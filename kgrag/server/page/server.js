// Calls the server, and writes the links that stand for views.

const query = (fields) => new URLSearchParams(Object.entries(fields).filter(([, value]) => value));

export const link = (view, fields = {}) => `#/${view}?${query(fields)}`;

// Keeps the address current without a step in the history for each key.
export const remember = (view, fields) => history.replaceState(null, "", link(view, fields));

let asking;

function askForToken() {
  asking ??= new Promise((resolve) => {
    const dialog = document.querySelector("dialog");
    const field = dialog.querySelector("input");
    dialog.onclose = () => {
      sessionStorage.setItem("token", field.value);
      field.value = "";
      asking = undefined;
      resolve();
    };
    dialog.showModal();
  });
  return asking;
}

export async function call(path, options = {}) {
  const token = sessionStorage.getItem("token");
  const headers = { ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(path, { ...options, headers });
  if (response.status === 401) return askForToken().then(() => call(path, options));
  if (!response.ok) throw new Error((await response.json().catch(() => ({}))).error ?? response.statusText);
  return response;
}

export const get = async (name, fields = {}) => (await call(`api/${name}?${query(fields)}`)).json();

// Runs `work` for the newest arguments, never twice at once, so that answers cannot arrive out of order.
export function newest(work) {
  let due, isBusy;
  return async (...given) => {
    due = given;
    if (isBusy) return;
    for (isBusy = true; due; ) {
      const own = due;
      due = undefined;
      await work(...own);
    }
    isBusy = false;
  };
}
