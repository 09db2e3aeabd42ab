// Keeps a student's report current, as decisions are saved in another tab.

new BroadcastChannel("saved").onmessage = () => location.reload();
document.addEventListener("visibilitychange", () => {
  if (!document.hidden) location.reload();  // another tutor may have decided something meanwhile
});
