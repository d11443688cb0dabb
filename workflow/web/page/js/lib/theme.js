// The system chooses between light and dark, until someone chooses the other one here.

const key = "osf.theme";
const systemTheme = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");

export function applyTheme() {
  document.documentElement.style.colorScheme = localStorage.getItem(key) ?? "";
}

export function switchTheme() {
  const next = (localStorage.getItem(key) ?? systemTheme()) === "dark" ? "light" : "dark";
  if (next === systemTheme()) localStorage.removeItem(key);
  else localStorage.setItem(key, next);
  applyTheme();
}
