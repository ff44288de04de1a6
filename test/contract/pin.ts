// `npm run api:pin`: adds new names to pinned/. It removes none, so it cannot make a break pass.
import { presentFacts } from './facts';
import { addPins, onlyIn, PINNED, readPins } from './pins';

void presentFacts().then((facts) => {
  const pinned = readPins(PINNED);
  const lost = onlyIn(pinned, facts);
  if (lost.length > 0) {
    console.error(`Nothing was pinned. Users rely on these, so bring them back first:\n${lost.join('\n')}`);
    process.exitCode = 1;
    return;
  }
  addPins(PINNED, facts);
  console.log(`Pinned ${onlyIn(facts, pinned).length} more.`);
});
