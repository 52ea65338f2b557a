// Calls the server. Every failure becomes an Error whose message can be shown as it is.

const UNREACHABLE = "The server cannot be reached. Start it again, or check your connection.";

export async function call(path, options = {}) {
  return (await request(path, options)).json();
}

export async function request(path, options = {}) {
  let response;
  try {
    response = await fetch(path, options);
  } catch {
    throw new Error(UNREACHABLE);
  }
  if (!response.ok) throw refusal(response.status, await response.text());
  return response;
}

// Unlike fetch, XMLHttpRequest reports how much of an upload has been sent.
export function upload(path, form, onProgress) {
  return new Promise((resolve, reject) => {
    const sending = new XMLHttpRequest();
    sending.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    sending.onerror = sending.onabort = () =>
      reject(Object.assign(new Error(UNREACHABLE), { mayHaveArrived: true }));
    sending.onload = () => {
      if (sending.status === 200) resolve(JSON.parse(sending.responseText));
      else reject(refusal(sending.status, sending.responseText));
    };
    sending.open("POST", path);
    sending.send(form);
  });
}

function refusal(status, body) {
  let message = body;
  try {
    message = JSON.parse(body).detail;
  } catch {
    // The access checks answer in plain text.
  }
  // A proxy in front of a stopped server answers with a page of its own.
  if (status >= 500) message = UNREACHABLE;
  if (typeof message !== "string") message = `The server refused that (HTTP ${status}).`;
  return Object.assign(new Error(message), { status, mayHaveArrived: status >= 500 });
}
