async () => {
  // A question must not go out without a file that is still on its way.
  while (document.querySelector("#attachments .uploading")) {
    await new Promise((wake) => setTimeout(wake, 100));
  }
}
