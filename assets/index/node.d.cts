/** The folder of the model that rewrites English reviews to `positive` or to `negative`. */
export const sentiment: URL;
/** The folder of the model that rewrites toxic English to `neutral`. */
export const detox: URL;
