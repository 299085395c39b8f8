// `npm run demo`: trains on the sample corpus, then rewrites sentences that are not in it.
import { loadModel } from '../runtime/src/node.js';
import { packagePath } from '../train/paths.js';
import { runTraining } from './train/run.js';

const RUN = 'runs/demo';
const SENTENCES = {
  formal: [
    "Hey, can you send Zoë's invoice today?",
    'The telescope in the attic is busted.',
    'We gotta book the ferry before Sunday.',
    'The kids enjoyed the picnic in the park.',
  ],
  casual: ['Thank you for the flowers.', 'Could we discuss the trip on Friday?', 'Apologies, I missed the 7:45 ferry.'],
};

await runTraining({
  corpus: packagePath('assets/sample'),
  out: RUN,
  overwrite: true,
  // Counted in steps, so that a slow machine writes as well as a fast one.
  steps: 900,
  overrides: new Map([['validation.times', 1]]),
});

if (!process.exitCode) {
  const model = await loadModel(`${RUN}/model`);
  for (const [to, texts] of Object.entries(SENTENCES)) {
    console.log(`\nTo ${to}:`);
    const results = await model.transfer(texts, { to, force: true });
    results.forEach(({ text }, at) => console.log(`    ${texts[at]}\n  > ${text}`));
  }
  await model.dispose();
  console.log(`\nTry your own: npm run -s tst -- transfer --model ${RUN}/model --to formal "Hey, thanks for the tea."`);
}
