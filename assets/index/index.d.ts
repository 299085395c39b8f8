/** A bundle's folder in Node, and the URL of each of its files in a bundled app. `loadModel` takes either. */
export type ModelLocation = URL | Readonly<Record<string, string>>;

/** Rewrites English reviews to `positive` or to `negative`. */
export const sentiment: ModelLocation;
/** Rewrites toxic English to `neutral`. */
export const detox: ModelLocation;
