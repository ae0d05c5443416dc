/** The demo writes this to a file and loads it, as `--plugin` would. */
export const SAMPLE_PLUGIN = {
  name: 'guide',
  source: `export default {
  name: 'guide',
  extract: ({ $ }) => ({ name: $('h1').text(), opens: $('.opens').text(), price: Number($('.price').text()) }),
};
`,
};
