/** The demo writes this to a file and loads it, as `--plugin` would. */
export const SAMPLE_PLUGIN = {
  name: 'guide',
  source: `export default {
  name: 'guide',
  extract({ $ }) {
    const [name, opens, price] = ['h1', '.opens', '.price'].map((selector) => $(selector).text() || undefined);
    return price && { name, opens, price: Number(price) };
  },
};
`,
};
