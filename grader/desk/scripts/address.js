// The address follows what is on screen, and never the other way round. Back and Forward change the
// browser's address at once, so nothing else reads that.

let shown = location.href;

const withoutHash = (url) => url.split("#")[0];

export const shownAddress = () => shown;
export const isShown = (url) => withoutHash(url) === withoutHash(shown);

// Makes the browser show the address of this page, after a page is drawn or a Back is refused.
export function showAddress(url = shown) {
  shown = url;
  if (!isShown(location.href)) history.pushState(null, "", url);
}

// The same, for other contents of the page that is already there.
export function keepAddress(url) {
  const isInStep = isShown(location.href);
  if (!isShown(url)) shown = url;
  if (isInStep && !isShown(location.href)) history.replaceState(null, "", url);
}
