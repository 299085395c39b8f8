import { Html, markup } from './html.js';

const STYLE = new Html(`
:root { color-scheme: light dark; --page: #fff; --ink: #1c2128; --faint: #5d6772; --rule: #dde2e7; --panel: #f5f7f9;
  --accent: #2563c9; --added: #d3f3db; --removed: #ffdfdc; --warning: #fff3cd; }
@media (prefers-color-scheme: dark) {
  :root { --page: #14181d; --ink: #e3e8ee; --faint: #9aa5b1; --rule: #323a44; --panel: #1c222a;
    --accent: #6ea8ff; --added: #1c4a2b; --removed: #5c2424; --warning: #4a3c10; }
}
body { max-width: 62rem; margin: 0 auto; padding: 2rem 1rem 4rem; background: var(--page); color: var(--ink);
  font: 15px/1.5 system-ui, sans-serif; overflow-wrap: break-word; }
h1 { margin: 0 0 1.5rem; font-size: 1.7rem; }
h2 { margin: 2.5rem 0 0.5rem; font-size: 1.25rem; }
h3 { margin: 1.5rem 0 0.5rem; font-size: 1rem; }
small, .note, figcaption { color: var(--faint); }
.note, figcaption { font-size: 0.875rem; }
ul.note { padding-left: 1.2rem; }
.warning { padding: 0.6rem 0.9rem; border-radius: 6px; background: var(--warning); }
.scroll { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; }
th, td { padding: 0.35rem 0.6rem; text-align: left; vertical-align: top; }
tbody th { font-weight: 500; }
.figures { font-variant-numeric: tabular-nums; white-space: nowrap; }
.figures tr { border-bottom: 1px solid var(--rule); }
.figures tbody tr:hover { background: var(--panel); }
.figures td, .figures thead th + th { text-align: right; }
details { margin: 0.75rem 0; }
summary { cursor: pointer; font-weight: 600; }
figure { margin: 0; }
svg { font-size: 12px; max-width: 100%; height: auto; --plot-background: var(--page) !important; }
.scroll > svg { min-width: 40rem; }
.curves { display: grid; grid-template-columns: repeat(auto-fill, minmax(17rem, 1fr)); gap: 1rem; }
.sample { margin: 0.75rem 0; table-layout: fixed; outline: 1px solid var(--rule); border-radius: 6px; }
.sample thead { background: var(--panel); }
.sample th { width: 22%; color: var(--faint); font-size: 0.875rem; font-weight: 400; }
.sample td { padding-block: 0.2rem; white-space: pre-wrap; }
.sample th { padding-block: 0.25rem; }
.sample td:last-child { width: 1rem; color: var(--faint); }
ins, del { padding: 0 0.15em; border-radius: 3px; }
ins { background: var(--added); }
del { background: var(--removed); }
`);

/** A whole page that loads nothing and runs no script. */
export function page(title: string, body: Html[]): string {
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}</title>
<style>${STYLE}</style>
</head>
<body>
<h1>${title}</h1>
${body}
</body>
</html>
`.markup;
}
